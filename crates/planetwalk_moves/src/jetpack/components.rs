//! Flight with thrust and inertia.

use bevy::prelude::*;
use planetwalk_core::{
    math::{angle_between, shortest_arc, smoothing_factor},
    settings::{NON_NEGATIVE, POSITIVE, slider},
};
use planetwalk_gravity::LocalGravity;
use planetwalk_movement::{
    Look, MoveSave, SavedMove, WalkMode, WalkTravel, WalkerBody, WalkerQuery,
};

use crate::{
    WallSlide, modes,
    walkers::{Active, Planned, PlannedItem, signed_share},
};

/// A jump that rises slower than this, in m/s, hands over to the jetpack.
const END_OF_JUMP: f32 = 1.0;
/// It starts to turn upright this many seconds before it would come down to its `upright_height`.
const FORESIGHT: f32 = 1.8;
/// It must rise this many times as high to turn freely again.
const HYSTERESIS: f32 = 1.3;
/// The ground is looked for no further down than this, in metres.
const FURTHEST: f32 = 100.0;
/// Within this many radians of upright, the walker finishes the turn itself.
const UPRIGHT: f32 = 0.01;
/// Leaning further than this, in radians, it doesn't land.
const LANDING_TILT: f32 = 0.7;

/// Lets a walker fly, and steer where it is weightless.
///
/// Hold jump to take off. Movement, jump and crouch then thrust along the body's three axes, and nothing slows
/// it but the [brake](planetwalk_movement::WalkIntent::brake). Away from the ground the look pitches the whole
/// body, and the lean rolls it. Near the ground it turns upright.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(JetpackState)]
pub struct Jetpack {
    /// The thrust along each axis, in m/s². Default: 8.
    #[reflect(@NON_NEGATIVE, @slider(40.0, "m/s²"))]
    pub thrust: f32,
    /// Upward thrust and the brake also make up for gravity, up to this many m/s². Default: 12.
    #[reflect(@NON_NEGATIVE, @slider(40.0, "m/s²"))]
    pub lift: f32,
    /// Whether it pitches and rolls away from the ground. Default: true.
    pub turns_freely: bool,
    /// How fast it rolls, in rad/s. Default: 100°/s.
    #[reflect(@NON_NEGATIVE, @slider(360.0, "°/s"))]
    pub roll_rate: f32,
    /// The smoothing time in seconds with which a roll starts and stops. Default: 0.15.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub roll_time: f32,
    /// Within this many metres of the ground it is upright. Default: 4.
    #[reflect(@NON_NEGATIVE, @slider(30.0, "m"))]
    pub upright_height: f32,
    /// How fast the turn to upright starts and stops, in rad/s². Default: 500°/s².
    #[reflect(@POSITIVE, @slider(2000.0, "°/s²"))]
    pub righting: f32,
}

impl Default for Jetpack {
    fn default() -> Self {
        Self {
            thrust: 8.0,
            lift: 12.0,
            turns_freely: true,
            roll_rate: 100.0_f32.to_radians(),
            roll_time: 0.15,
            upright_height: 4.0,
            righting: 500.0_f32.to_radians(),
        }
    }
}

impl Jetpack {
    /// The mode of a walker that flies, from taking off to landing.
    pub const MODE: WalkMode = modes::JETPACK;

    /// Whether a walker asks to be lifted, rather than to jump.
    pub(crate) fn lifts(walker: &PlannedItem) -> bool {
        let plan = &walker.plan;
        let is_jumping = plan.jump
            || (plan.coasting().dot(walker.state.up()) > END_OF_JUMP
                && !plan.jump_pressed
                && !walker.was(Self::MODE)
                && !walker.was(modes::SWIM));
        walker.rise() > 0.0 && !is_jumping
    }
}

/// The rigid body whose velocity the brake of a walker's [`Jetpack`] matches. Without this, it matches
/// the world that the walker is over.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BrakeTarget(#[entities] pub Entity);

/// How a [`Jetpack`] is going.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct JetpackState {
    /// Its thrust in the world, in m/s²: for flames, sound and fuel.
    pub thrust: Vec3,
    /// How fast it rolls to the right, in rad/s.
    pub roll_rate: f32,
    righting_rate: f32,
}

fn flies(walker: &PlannedItem, settings: &Jetpack) -> bool {
    let lifts = Jetpack::lifts(walker);
    if walker.is_grounded() {
        let gravity = walker.plan.local_gravity().length();
        return lifts && walker.rise() * (settings.thrust + settings.lift.min(gravity)) > gravity;
    }
    let goes_on = walker.was(Jetpack::MODE) || walker.gravity_up().is_none();
    // A press just after an edge is a jump.
    !walker.plan.jump && (lifts || goes_on || walker.intent.brake)
}

/// `matched` is the velocity in the world that the brake tends to.
fn thrust(walker: &PlannedItem, settings: &Jetpack, matched: Vec3) -> Vec3 {
    let (plan, rise) = (&walker.plan, walker.rise());
    let strongest = settings.thrust + settings.lift.min(plan.local_gravity().length());
    if walker.intent.brake {
        let missing = matched - plan.frame_velocity() - plan.coasting();
        let hover = (-plan.local_gravity()).clamp_length_max(strongest);
        let spare = strongest - hover.length();
        return hover + (missing / plan.seconds).clamp_length_max(spare.max(0.0));
    }
    plan.movement() * settings.thrust
        + walker.state.up() * (rise * if rise > 0.0 { strongest } else { settings.thrust })
}

fn nears_ground(
    walker: &PlannedItem,
    settings: &Jetpack,
    (query, body): (&WalkerQuery, &WalkerBody),
    up: Vec3,
) -> bool {
    let falling = (-walker.plan.coasting().dot(up)).max(0.0);
    let slack = if walker.state.turns_freely() { 1.0 } else { HYSTERESIS };
    let reach = (settings.upright_height + falling * FORESIGHT) * slack;
    let below = query.sweep(body, -up * reach.min(FURTHEST)).obstacle;
    below.is_some_and(|below| below.normal.dot(up) > 0.0)
}

pub(crate) fn fly(
    mut walkers: Query<
        (
            Planned,
            (&Jetpack, &mut JetpackState, Option<&BrakeTarget>),
            (&Look, &LocalGravity),
            Has<WallSlide>,
        ),
        Active,
    >,
    query: WalkerQuery,
) {
    for (mut walker, (settings, mut state, target), (look, gravity), slides) in &mut walkers {
        let before = if walker.was(Jetpack::MODE) { *state } else { default() };
        state.set_if_neq(default());
        let Some(body) = flies(&walker, settings).then(|| walker.body(&query)).flatten() else {
            continue;
        };
        let is_idle = walker.rise() <= 0.0 && !walker.intent.brake && !walker.state.turns_freely();
        let yields = slides && is_idle && WallSlide::wall_for(&walker, &query).is_some();
        if yields || !walker.plan.claim(Jetpack::MODE) {
            continue;
        }
        let matched = match target.filter(|target| target.0 != Entity::PLACEHOLDER) {
            Some(target) => query.velocity_of(target.0, None),
            None => gravity
                .carrier
                .map_or(Vec3::ZERO, |world| query.velocity_of(world, Some(body.position()))),
        };
        state.thrust = thrust(&walker, settings, matched);
        let up = walker.gravity_up();
        let is_free = settings.turns_freely
            && !walker.is_grounded()
            && up.is_none_or(|up| !nears_ground(&walker, settings, (&query, &body), up));
        if is_free {
            state.roll_rate = roll(&mut walker, settings, *look, before.roll_rate);
        } else if let Some(up) = up {
            state.righting_rate = turn_upright(&mut walker, settings, up, before.righting_rate);
        }
        let plan = &mut *walker.plan;
        plan.velocity = plan.coasting();
        if walker.state.ground().is_some() {
            // The walker leaves the ground only with a speed.
            plan.velocity += body.up()
                * (state.thrust + plan.local_gravity()).dot(body.up()).max(1.0)
                * plan.seconds;
        }
        plan.pull = Some(plan.local_gravity() + state.thrust);
        (plan.inertia, plan.leaning, plan.crouch) = (true, false, Some(false));
        plan.consume_jump();
    }
}

/// Rolls about the line of sight, and returns the rate.
fn roll(walker: &mut PlannedItem, settings: &Jetpack, look: Look, rate: f32) -> f32 {
    let (wanted, seconds) =
        (signed_share(walker.intent.lean) * settings.roll_rate, walker.plan.seconds);
    let rate = rate.lerp(wanted, smoothing_factor(settings.roll_time, seconds));
    let sight = walker.state.frame() * look.rotation() * Vec3::NEG_Z;
    walker.plan.turn = Some(Quat::from_scaled_axis(sight * (rate * seconds)));
    rate
}

/// Speeds up and slows down again on the way to `goal`, and returns the rate.
fn turn_upright(walker: &mut PlannedItem, settings: &Jetpack, goal: Vec3, rate: f32) -> f32 {
    let (up, seconds) = (walker.state.up(), walker.plan.seconds);
    let angle = angle_between(up, goal);
    if angle < UPRIGHT {
        return 0.0;
    }
    let stopping = (2.0 * settings.righting * angle).sqrt();
    let rate =
        (rate + settings.righting * seconds).min(stopping).min(0.99 * walker.walker.up_turn_rate);
    let share = (rate * seconds / angle).min(1.0);
    walker.plan.up = Dir3::new(Quat::IDENTITY.slerp(shortest_arc(up, goal), share) * up).ok();
    if angle > LANDING_TILT {
        walker.plan.travel = WalkTravel::Free;
    }
    rate
}

impl SavedMove for JetpackState {
    const NAME: &str = "jetpack";

    fn save(&self) -> MoveSave {
        MoveSave { numbers: vec![self.roll_rate, self.righting_rate], entity: None }
    }

    fn restore(save: &MoveSave) -> Option<Self> {
        let [roll_rate, righting_rate] = save.numbers[..].try_into().ok()?;
        Some(Self { roll_rate, righting_rate, thrust: Vec3::ZERO })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}

impl SavedMove for BrakeTarget {
    const NAME: &str = "brake target";

    fn save(&self) -> MoveSave {
        MoveSave { numbers: Vec::new(), entity: Some(self.0) }
    }

    fn restore(save: &MoveSave) -> Option<Self> {
        Some(Self(save.entity.unwrap_or(Entity::PLACEHOLDER)))
    }
}
