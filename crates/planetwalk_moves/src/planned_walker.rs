//! The walker components that every move uses, and the checks that several moves share.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::SurfaceHit;
use planetwalk_movement::{
    Limp, WalkIntent, WalkMode, WalkPlan, WalkTravel, Walker, WalkerBody, WalkerQuery, WalkerState,
};

/// A knock-back of at least this many m/s interrupts a move.
const INTERRUPTING_IMPULSE: f32 = 1.0;
/// The cosine of the angle (60°) within which a walker's movement input counts as pushing toward a surface.
const PUSH_COSINE: f32 = 0.5;
/// A surface is a wall if its normal's up component is smaller than this in magnitude.
const WALL_MAX_UP: f32 = 0.35;
/// The downward speed in m/s with which a move ends on the ground. There may be no gravity to bring the walker down.
const TOUCHDOWN_SPEED: f32 = 0.5;
/// Gravity weaker than this, in m/s², defines no up direction.
const MIN_GRAVITY: f32 = 1e-4;

/// The default for the highest speed at which a walker can catch hold of something, in m/s: that of a fall of 5 m.
pub(crate) const MAX_GRAB_SPEED: f32 = 10.0;

/// A walker with its plan for this tick, which a move may claim and edit.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct PlannedWalker {
    pub entity: Entity,
    pub settings: &'static Walker,
    pub state: &'static WalkerState,
    pub intent: &'static WalkIntent,
    pub plan: &'static mut WalkPlan,
}

/// Leaves out seated, limp and disabled walkers, which get no plan.
pub(crate) type ActiveWalker = (Without<RigidBodyDisabled>, Without<Limp>);

/// Clamps an input axis to the range from -1 to 1. NaN and infinity become zero.
pub(crate) fn clamp_axis(input: f32) -> f32 {
    if input.is_finite() { input.clamp(-1.0, 1.0) } else { 0.0 }
}

impl PlannedWalkerItem<'_, '_> {
    /// The walker's body at the start of this tick. Its up vector comes from the walker's state, because just after a
    /// spawn or a teleport the `Rotation` component isn't upright yet.
    pub fn body(&self, query: &WalkerQuery) -> Option<WalkerBody> {
        Some(query.body(self.entity)?.with_up(Dir3::new(self.state.up()).ok()?))
    }

    /// Whether `mode` controlled the walker in the previous tick.
    pub fn was_in(&self, mode: WalkMode) -> bool {
        self.plan.previous_mode() == Some(mode)
    }

    /// Whether `mode` controlled the walker in the previous tick, and no knock-back has interrupted it.
    pub fn is_still_in(&self, mode: WalkMode) -> bool {
        self.was_in(mode) && !self.is_knocked_back()
    }

    /// Whether the walker has been knocked back in this tick, hard enough to interrupt a move.
    pub fn is_knocked_back(&self) -> bool {
        self.plan.impulse().length() >= INTERRUPTING_IMPULSE
    }

    /// Whether a mode that beats `mode` has already claimed this tick's plan.
    pub fn is_outranked(&self, mode: WalkMode) -> bool {
        self.plan.mode().is_some_and(|holder| holder.beats(mode))
    }

    pub fn is_grounded(&self) -> bool {
        self.state.ground().is_some()
    }

    /// The direction opposite to the walker's gravity, or `None` if it is weightless. The walker's own up vector may
    /// still be rotating toward this direction.
    pub fn gravity_up(&self) -> Option<Vec3> {
        let (down, strength) = self.plan.local_gravity().normalize_and_length();
        (strength > MIN_GRAVITY).then_some(-down)
    }

    /// The vertical input, from -1 (sink) to 1 (rise).
    pub fn rise_input(&self) -> f32 {
        clamp_axis(self.intent.rise)
    }

    /// Whether the movement input points into a surface with this normal.
    pub fn pushes_toward(&self, normal: Vec3) -> bool {
        let away = normal.reject_from_normalized(self.state.up()).normalize_or_zero();
        self.plan.movement().normalize_or_zero().dot(away) < -PUSH_COSINE
    }

    /// The walker's velocity, before this tick's input, relative to a point on a surface that may be moving.
    pub fn velocity_relative_to(&self, surface: &SurfaceHit, query: &WalkerQuery) -> Vec3 {
        let coasting = self.plan.coasting();
        if self.state.carrier() == Some(surface.body) && !self.state.turns_freely() {
            return coasting;
        }
        coasting + self.plan.frame_velocity() - query.velocity_of(surface.body, Some(surface.point))
    }

    /// Whether the walker can catch hold of `surface`, if its grip is good for `max_speed` m/s. The speeds of its own
    /// run and jump never count against that.
    pub fn can_grab(&self, surface: &SurfaceHit, query: &WalkerQuery, max_speed: f32) -> bool {
        let (relative, up) = (self.velocity_relative_to(surface, query), self.state.up());
        let Walker { walk_speed, run_speed, jump_height, .. } = *self.settings;
        let sideways = relative.reject_from_normalized(up).length() - run_speed.max(walk_speed);
        let jump_speed = (2.0 * self.plan.local_gravity().length() * jump_height).sqrt();
        ops::hypot(relative.dot(up), sideways.max(0.0)) <= max_speed.max(jump_speed)
    }

    /// The nearest wall within `max_distance` metres. Sensors, other walkers and bodies that the walker could push
    /// don't count.
    pub fn nearest_wall(&self, query: &WalkerQuery, max_distance: f32) -> Option<SurfaceHit> {
        let body = self.body(query)?;
        let near = query.surfaces(&body, max_distance, |_| true);
        let mut solid = near.iter().filter(|near| !near.is_sensor).map(|near| near.hit);
        solid.find(|hit| {
            hit.normal.dot(body.up()).abs() < WALL_MAX_UP && query.is_firm(&body, hit.body)
        })
    }

    /// Ends a claimed move by landing the walker on the ground just below it, moving on at `velocity`.
    pub fn end_on_ground(&mut self, velocity: Vec3) {
        self.plan.travel = WalkTravel::OnGround;
        self.plan.velocity = velocity - self.state.up() * TOUCHDOWN_SPEED;
        self.plan.consume_jump();
    }
}
