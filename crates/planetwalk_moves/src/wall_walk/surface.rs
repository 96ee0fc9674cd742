//! Magnetic boots.
//!
//! The walker goes on walking, with an up and a pull of its own. A ball the size of its feet is walked a
//! little way ahead. If that meets a wall, up leans back so that it is half way round on arriving, where floor and
//! wall are equally steep. If it falls off an edge, up follows the feet round that edge.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::SurfaceHit;
use planetwalk_core::{
    math::{angle_between, shortest_arc, smoothing_factor},
    settings::{NON_NEGATIVE, POSITIVE, slider},
};
use planetwalk_movement::{MoveSave, SavedMove, WalkMode, WalkerBody, WalkerQuery};

use crate::{
    Jetpack, modes,
    walkers::{Active, Planned, PlannedItem},
};

/// It starts to lean back at this share of its height from a wall.
const LOOK_AHEAD: f32 = 0.4;
/// Within this many metres it touches a surface.
const TOUCHING: f32 = 0.1;
/// At the wall it leans this many radians past half way, and stands on slopes that much steeper again.
const PAST_HALF: f32 = 0.08;
/// Up follows the ground with this smoothing time in seconds, and by no more than this share in a tick: on
/// an edge each turn of up turns the contact back three times as far.
const FOLLOWING: (f32, f32) = (0.08, 0.18);
/// Round an edge its feet get no further ahead of up than this many radians, or they would slip off.
const MOST_LEAD: f32 = 0.6;
/// It never slows to less than this share of its pace.
const CRAWL: f32 = 0.1;
/// In the air, a surface behind its head counts as this many of its heights further away.
const WRONG_SIDE: f32 = 1.6;
/// The boots catch nothing that it is leaving faster than this, in m/s.
const LEAVING: f32 = 0.2;
/// After letting go they are off for this many seconds.
const PAUSE: f32 = 0.8;

/// Magnetic boots: a walker's up follows the surface under it, through inner and outer corners, with or
/// without gravity.
///
/// A jump comes back to the surface, and crouch with jump lets go. A weightless walker is drawn to what it
/// comes near. It takes corners at its `up_turn_rate`. Loose things and other walkers don't hold it.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(WallWalkState)]
pub struct WallWalk {
    /// The pull toward the surface, in m/s². Default: 9.81.
    #[reflect(@POSITIVE, @slider(40.0, "m/s²"))]
    pub pull: f32,
    /// From how far a surface draws it in, in metres. After a jump, the jump's height is added. Default: 1.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "m"))]
    pub reach: f32,
    /// The boots hold on to members of these collision layers. Default: all.
    pub layers: LayerMask,
}

impl Default for WallWalk {
    fn default() -> Self {
        Self { pull: 9.81, reach: 1.0, layers: LayerMask::ALL }
    }
}

impl WallWalk {
    /// The mode of a walker whose boots hold it, also during a jump.
    pub const MODE: WalkMode = modes::WALL_WALK;
}

/// How a [`WallWalk`] is going.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct WallWalkState {
    /// The collider that holds it.
    #[entities]
    pub on: Option<Entity>,
    /// The seconds until the boots hold again, after it has let go.
    pub pause: f32,
}

#[derive(SystemParam)]
pub(crate) struct Surfaces<'w, 's> {
    query: WalkerQuery<'w, 's>,
    layers: Query<'w, 's, &'static CollisionLayers>,
}

struct Boots<'b, 'w, 's> {
    surfaces: &'b Surfaces<'w, 's>,
    settings: &'b WallWalk,
    body: WalkerBody,
}

/// What the boots ask of one tick.
struct Tread {
    on: SurfaceHit,
    /// The up to turn to, and the share of that turn to make now.
    up: (Vec3, f32),
    max_slope: f32,
    top_speed: f32,
}

impl Tread {
    fn toward(on: SurfaceHit, share: f32) -> Self {
        Self { on, up: (on.normal, share), max_slope: 0.0, top_speed: f32::INFINITY }
    }
}

impl Boots<'_, '_, '_> {
    fn hold_on(&self, surface: &SurfaceHit) -> bool {
        let layers = self.surfaces.layers.get(surface.collider).copied().unwrap_or_default();
        layers.memberships & self.settings.layers != LayerMask::NONE
            && self.surfaces.query.is_firm(&self.body, surface.body)
    }

    fn on_ground(&self, walker: &PlannedItem, ground: SurfaceHit) -> Tread {
        let (body, normal, seconds) = (self.body, ground.normal, walker.plan.seconds);
        let (up, radius, height) = (body.up(), body.radius(), body.with_crouch(false).height());
        let (pace, tilt) = (walker.plan.wanted_velocity.length(), angle_between(up, normal));
        let mut tread =
            Tread::toward(ground, smoothing_factor(FOLLOWING.0, seconds).min(FOLLOWING.1));
        // Speed counts across up, so on a tilt the feet go faster.
        (tread.max_slope, tread.top_speed) = (tilt + 2.0 * PAST_HALF, pace * ops::cos(tilt));
        let way = walker.plan.movement().reject_from_normalized(normal).try_normalize();
        let (Some(way), Ok(upright)) = (way, Dir3::new(normal)) else {
            return Tread { top_speed: f32::INFINITY, ..tread };
        };

        let ball = body.with_height(0.0).with_up(upright);
        let ball = ball.at(ground.point + (ball.position() - ball.feet()) + normal * 0.005);
        let ahead = self.surfaces.query.walk(&ball, way * (LOOK_AHEAD * height + pace * seconds));
        let feet = body.feet() + up * radius;
        let wall = ahead.obstacle.filter(|wall| {
            self.hold_on(wall) && (walker.pushes_toward(wall.normal) || wall.normal.dot(way) < -0.7)
        });
        if let Some(wall) = wall {
            let gap = ((feet - wall.point).dot(wall.normal) - radius).max(0.0);
            let whole = angle_between(normal, wall.normal);
            let nearness = (1.0 - (gap - pace * seconds).max(0.0) / (LOOK_AHEAD * height)).max(0.0);
            let lean = (0.5 * whole + PAST_HALF) * nearness;
            tread.up = (normal.rotate_towards(wall.normal, lean), 1.0);
            tread.max_slope = tread.max_slope.max(0.5 * whole + PAST_HALF);
        } else if ahead.ground.is_none() || (normal - up).dot(way) > PAST_HALF {
            let contact = (feet - ground.point).normalize_or(normal);
            let lead = angle_between(up, contact);
            tread.up.0 = contact;
            tread.max_slope = lead + MOST_LEAD;
            let swing = walker.walker.up_turn_rate * 0.5 * height;
            tread.top_speed = swing.min(radius * (MOST_LEAD - lead) / seconds);
        }
        Tread { top_speed: tread.top_speed.max(CRAWL * pace), ..tread }
    }

    fn in_air(&self, walker: &PlannedItem) -> Option<Tread> {
        let (body, query) = (self.body, &self.surfaces.query);
        let is_held = walker.was(WallWalk::MODE);
        let reach = match (is_held, walker.gravity_up()) {
            (true, _) => self.settings.reach + walker.walker.jump_height,
            (false, None) => self.settings.reach,
            (false, Some(_)) => TOUCHING,
        };
        let near = query.surfaces(&body, reach, |_| true).into_iter();
        let ranked = near.filter(|it| !it.is_sensor && self.hold_on(&it.hit)).filter_map(|near| {
            let facing = near.hit.normal.dot(body.up());
            let is_sought =
                near.gap < TOUCHING && facing.abs() < 0.9 && walker.pushes_toward(near.hit.normal);
            let is_coming = walker.velocity_along(&near.hit, query).dot(near.hit.normal) < LEAVING;
            let draws =
                is_coming && (walker.gravity_up().is_none() || body.can_stand_on(near.hit.normal));
            let distance = near.gap + 0.5 * (1.0 - facing) * WRONG_SIDE * body.height();
            (is_sought || is_held || draws)
                .then_some((if is_sought { facing - 1.0 } else { distance }, near.hit))
        });
        let (_, surface) = ranked.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Tread::toward(surface, smoothing_factor(FOLLOWING.0, walker.plan.seconds)))
    }
}

pub(crate) fn walk_on_walls(
    mut walkers: Query<(Planned, &WallWalk, &mut WallWalkState, Has<Jetpack>), Active>,
    surfaces: Surfaces,
) {
    for (mut walker, settings, mut state, has_jetpack) in &mut walkers {
        let pause = (state.pause - walker.plan.seconds).max(0.0);
        let is_off = pause > 0.0 || (has_jetpack && Jetpack::lifts(&walker));
        let body = walker
            .body(&surfaces.query)
            .filter(|_| !is_off && !walker.is_outranked(WallWalk::MODE));
        let tread = body.and_then(|body| {
            let boots = Boots { surfaces: &surfaces, settings, body };
            match walker.state.ground() {
                Some(ground) if boots.hold_on(&ground) => Some(boots.on_ground(&walker, ground)),
                // On a crate it keeps its up, for as long as there is something firm below that.
                Some(_) => boots.in_air(&walker).filter(|_| walker.was(WallWalk::MODE)),
                None => boots.in_air(&walker),
            }
        });
        let tread = tread.filter(|_| walker.plan.claim(WallWalk::MODE));
        let lets_go = tread.is_some() && walker.intent.crouch && walker.plan.jump;
        let on = tread.as_ref().map(|tread| tread.on.collider);
        state.set_if_neq(WallWalkState { on, pause: if lets_go { PAUSE } else { pause } });
        if let Some(tread) = tread {
            tread_on(&mut walker, &tread, settings.pull);
        }
    }
}

fn tread_on(walker: &mut PlannedItem, tread: &Tread, pull: f32) {
    let (up, (goal, share)) = (walker.state.up(), tread.up);
    let ground = walker.state.ground();
    let plan = &mut *walker.plan;
    // Within its own rate the walker turns by the shortest arc, which carries its heading round a corner.
    let most = 0.99 * (walker.walker.up_turn_rate * plan.seconds).min(0.5);
    let share = share.min(most / angle_between(up, goal).max(1e-9));
    plan.up = Dir3::new(Quat::IDENTITY.slerp(shortest_arc(up, goal), share) * up).ok();
    plan.pull = Some(if ground.is_some() { up } else { tread.on.normal } * -pull);
    plan.max_slope = Some(tread.max_slope.max(walker.walker.max_slope));
    if plan.impulse() == Vec3::ZERO
        && plan.coasting().length() <= 1.01 * walker.walker.run_speed.max(walker.walker.walk_speed)
    {
        plan.velocity = plan.velocity.clamp_length_max(tread.top_speed.max(0.0));
    }
    if ground.is_none_or(|ground| ground.body == tread.on.body) {
        plan.ride(tread.on.body);
    }
}

impl SavedMove for WallWalkState {
    const NAME: &str = "wall walk";

    fn save(&self) -> MoveSave {
        MoveSave { numbers: vec![self.pause], entity: None }
    }

    fn restore(save: &MoveSave) -> Option<Self> {
        let [pause] = save.numbers[..].try_into().ok()?;
        Some(Self { pause, on: None })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}
