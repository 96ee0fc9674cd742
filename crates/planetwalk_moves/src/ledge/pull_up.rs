//! The scripted move over a ledge, which mantling, climbing and swimming share.
//!
//! The walker rises straight up, rounds the edge in a quarter circle, and continues horizontally. That path was checked
//! for room when the move began. The walker follows it with a limited acceleration.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    math::move_toward,
    relocation::{Relocate, Relocation},
};
use planetwalk_movement::{MoveSave, SavedMove, WalkMode, WalkTravel, WalkerQuery};

use super::detection::Ledge;
use crate::{
    mode_priorities,
    planned_walker::{ActiveWalker, PlannedWalker, PlannedWalkerItem},
};

/// How fast the walker's speed along the path changes, in m/s².
const ACCELERATION: f32 = 25.0;

/// A pull-up ends if a light ledge is knocked away from the walker faster than this, in m/s.
const MAX_SLIP_SPEED: f32 = 2.5;
/// How high above its feet a hanging walker holds a ledge at most, in walker heights.
const ARM_REACH_HEIGHTS: f32 = 1.5;
/// The speed of a pull-up that the game asks for, in m/s.
const REQUESTED_SPEED: f32 = 3.0;

/// A walker's progress in pulling itself up onto a ledge: in a [`Mantle`](crate::Mantle), at the top of a
/// [`Climb`](crate::Climb), or out of a [`Swim`](crate::Swim).
///
/// Each of those components adds this one, and [`PullUp::toward`] starts one without them. Its values are zero unless the walker's mode is [`PullUp::MODE`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::pull_up"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "ledge climb")]
pub struct PullUp {
    /// The horizontal direction over the ledge, in the walker's local frame of reference.
    direction: Vec3,
    /// The height of the path, in metres.
    rise: f32,
    /// The horizontal length of the path, in metres.
    run: f32,
    /// The radius of the quarter circle between the vertical and the horizontal part, in metres.
    corner_radius: f32,
    /// How far along the path the walker is, in metres.
    distance: f32,
    /// The current speed along the path, in m/s.
    speed: f32,
    /// The speed that the walker accelerates or slows down to, in m/s.
    target_speed: f32,
    crouches: bool,
    /// The collider that the walker will stand on.
    #[entities]
    #[reflect(default)]
    ledge: Option<Entity>,
    /// The move that began the pull-up.
    #[reflect(default)]
    source: Option<PullUpSource>,
    /// The direction in world space in which the game has asked for a pull-up that has yet to begin.
    #[reflect(default)]
    request: Option<Vec3>,
}

/// The moves that end in a [`PullUp`].
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum PullUpSource {
    Mantle,
    Climb,
    Swim,
}

/// Ends a pull-up that `source` began, when the component `Move` is removed.
pub(crate) fn end_with_source<Move: Component>(
    source: PullUpSource,
) -> impl Fn(On<Remove, Move>, Query<&mut PullUp>) {
    move |removed, mut pull_ups| {
        if let Ok(mut pull_up) = pull_ups.get_mut(removed.entity)
            && pull_up.source == Some(source)
        {
            *pull_up = default();
        }
    }
}

impl PullUp {
    /// The mode of a walker that is pulling itself up.
    pub const MODE: WalkMode = mode_priorities::PULL_UP;

    /// Insert this on any walker to have it pull itself up, as from a ledge hang of your own. The ledge must be within a
    /// body's width along `direction`, and no higher above the head than an arm reaches. If there is none, or no room on
    /// it, nothing happens.
    ///
    /// ```
    /// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_moves::*};
    /// fn climb_up(mut commands: Commands, walker: Entity, motion: &WalkerMotion) {
    ///     commands.entity(walker).insert(PullUp::toward(motion.forward));
    /// }
    /// ```
    pub fn toward(direction: Vec3) -> Self {
        Self { request: direction.try_normalize(), ..default() }
    }

    /// The fraction of the path that the walker has covered, from 0 to 1.
    pub fn progress(&self) -> f32 {
        (self.distance / self.path_length().max(1e-6)).min(1.0)
    }

    /// How far the walker rises in the whole move, in metres. Use it to tell a low vault from a full pull-up.
    pub fn height(&self) -> f32 {
        self.rise
    }

    /// The collider that the walker will stand on.
    pub(crate) fn ledge(&self) -> Option<Entity> {
        self.ledge
    }

    fn path_length(&self) -> f32 {
        self.rise + self.run + (FRAC_PI_2 - 2.0) * self.corner_radius
    }

    /// The point `distance` metres along the path, relative to its start and in the walker's local frame of reference.
    /// Past its end, the path continues horizontally.
    fn point_at(&self, distance: f32) -> Vec3 {
        let radius = self.corner_radius;
        let vertical = distance.min(self.rise - radius);
        let arc = (distance - vertical).min(FRAC_PI_2 * radius);
        let (sin, cos) = ops::sin_cos(arc / radius.max(1e-6));
        Vec3::Y * (vertical + radius * sin)
            + self.direction * (radius * (1.0 - cos) + distance - vertical - arc)
    }

    /// Starts the move over `ledge`, unless a mode with a higher priority has claimed the walker. `initial_speed` is
    /// how fast the walker is already rising.
    pub(crate) fn begin(
        &mut self,
        source: Option<PullUpSource>,
        ledge: Ledge,
        walker: &mut PlannedWalkerItem,
        initial_speed: f32,
        target_speed: f32,
    ) {
        if walker.plan.claim(Self::MODE) {
            let Ledge { ground, direction, rise, run, corner_radius, needs_crouch, .. } = ledge;
            // Cap the speed so that the walker can slow down to the target speed before it reaches the corner.
            let vertical = rise - corner_radius;
            let max_speed = (target_speed * target_speed + 2.0 * ACCELERATION * vertical).sqrt();
            *self = Self {
                direction,
                rise,
                run,
                corner_radius,
                distance: 0.0,
                speed: initial_speed.max(0.0).min(max_speed),
                target_speed,
                crouches: needs_crouch,
                ledge: Some(ground.collider),
                source,
                request: None,
            };
            self.advance(walker, Some(ground.body));
        }
    }

    /// Plans one tick along the path, relative to `carrier`, and lands the walker at the path's end.
    fn advance(&mut self, walker: &mut PlannedWalkerItem, carrier: Option<Entity>) {
        let (seconds, from) = (walker.plan.seconds, self.point_at(self.distance));
        self.speed = move_toward(self.speed, self.target_speed, ACCELERATION * seconds);
        self.distance += self.speed * seconds;
        let velocity = walker.state.frame() * (self.point_at(self.distance) - from) / seconds;
        let plan = &mut *walker.plan;
        (plan.travel, plan.velocity, plan.gravity) = (WalkTravel::Free, velocity, false);
        (plan.carrier, plan.crouch, plan.leaning) = (carrier, Some(self.crouches), false);
        // Hold the walker's up vector fixed, because the path was checked for obstacles only in that orientation.
        plan.up = Dir3::new(walker.state.up()).ok();
        plan.facing = Dir3::new(walker.state.frame() * self.direction).ok();
        plan.consume_jump();
        if self.distance >= self.path_length() {
            walker.end_on_ground(velocity);
        }
    }
}

/// Begins each pull-up that the game has asked for, if there is a ledge.
pub(crate) fn start_requested_pull_ups(
    mut walkers: Query<(PlannedWalker, &mut PullUp), ActiveWalker>,
    query: WalkerQuery,
) {
    for (mut walker, mut pull_up) in &mut walkers {
        let Some((direction, body)) =
            pull_up.request.and_then(|it| Some((it, walker.body(&query)?)))
        else {
            continue;
        };
        pull_up.request = None;
        let max_height = ARM_REACH_HEIGHTS * body.with_crouch(false).height();
        if let Some(ledge) = Ledge::find(&walker, &query, &body, -direction, max_height) {
            pull_up.begin(None, ledge, &mut walker, 0.0, REQUESTED_SPEED);
        }
    }
}

/// Advances each pull-up that began in an earlier tick. Clears one that has ended, been interrupted or lost its ledge.
pub(crate) fn continue_pull_ups(
    mut walkers: Query<(PlannedWalker, &mut PullUp), ActiveWalker>,
    colliders: Query<&ColliderOf, (With<Collider>, Without<ColliderDisabled>)>,
    query: WalkerQuery,
) {
    for (mut walker, mut pull_up) in &mut walkers {
        if walker.plan.mode() == Some(PullUp::MODE) {
            continue;
        }
        let carrier = walker.state.carrier();
        // A save may not have found the ledge again.
        let has_ledge = |ledge| colliders.get(ledge).is_ok_and(|it| Some(it.body) == carrier);
        let slips = |held| {
            let body = walker.body(&query).filter(|body| !query.is_firm(body, held));
            body.is_some_and(|body| {
                let velocity = query.velocity_of(held, Some(body.position()));
                velocity.distance(walker.plan.frame_velocity()) > MAX_SLIP_SPEED
            })
        };
        if walker.is_still_in(PullUp::MODE)
            && pull_up.distance < pull_up.path_length()
            && pull_up.ledge.is_none_or(has_ledge)
            && !carrier.is_some_and(slips)
            && walker.plan.claim(PullUp::MODE)
        {
            pull_up.advance(&mut walker, carrier);
        } else {
            pull_up.set_if_neq(default());
        }
    }
}

impl Relocate for PullUp {
    fn relocate(&mut self, by: &Relocation) {
        self.request = self.request.map(|direction| by.direction(direction));
    }
}

impl SavedMove for PullUp {
    const NAME: &str = "pull up";

    fn from_version_1(save: &MoveSave) -> Option<Self> {
        let [x, z, rise, run, corner_radius, distance, speed, target_speed, crouches] =
            save.numbers[..]
        else {
            return None;
        };
        let (direction, crouches) = (vec3(x, 0.0, z), crouches != 0.0);
        Some(Self {
            direction,
            rise,
            run,
            corner_radius,
            distance,
            speed,
            target_speed,
            crouches,
            ..default()
        })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}
