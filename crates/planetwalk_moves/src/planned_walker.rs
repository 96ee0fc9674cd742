//! What every move reads of a walker, and the questions that several of them ask.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::SurfaceHit;
use planetwalk_movement::{
    WalkIntent, WalkMode, WalkPlan, WalkTravel, Walker, WalkerBody, WalkerQuery, WalkerState,
};

/// A knock-back of this many m/s breaks a hold.
const BREAKS_HOLD: f32 = 1.0;
/// A walker pushes toward a surface if its movement is within the angle with this cosine, 60°.
const TOWARD: f32 = 0.5;
/// A wall's normal has less than this along up, either way.
const UPRIGHT: f32 = 0.35;
/// A move that ends on the ground comes down on it at this speed, in m/s. It may have no weight to do that.
const SETTING_DOWN: f32 = 0.5;
/// Under less gravity than this, in m/s², a walker has no up from it.
const WEIGHTLESS: f32 = 1e-4;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Planned {
    pub entity: Entity,
    pub walker: &'static Walker,
    pub state: &'static WalkerState,
    pub intent: &'static WalkIntent,
    pub plan: &'static mut WalkPlan,
}

/// Seated and disabled walkers get no plan.
pub(crate) type Active = Without<RigidBodyDisabled>;

pub(crate) fn signed_share(number: f32) -> f32 {
    if number.is_finite() { number.clamp(-1.0, 1.0) } else { 0.0 }
}

impl PlannedItem<'_, '_> {
    /// Its body as this tick begins. In a new place it has only just stood upright.
    pub fn body(&self, query: &WalkerQuery) -> Option<WalkerBody> {
        Some(query.body(self.entity)?.with_up(Dir3::new(self.state.up()).ok()?))
    }

    pub fn was(&self, mode: WalkMode) -> bool {
        self.plan.previous_mode() == Some(mode)
    }

    /// Whether `mode` had the tick before, and nothing has knocked the walker out of it.
    pub fn still_holds(&self, mode: WalkMode) -> bool {
        self.was(mode) && self.plan.impulse().length() < BREAKS_HOLD
    }

    pub fn is_outranked(&self, mode: WalkMode) -> bool {
        self.plan.mode().is_some_and(|holder| holder.beats(mode))
    }

    pub fn is_grounded(&self) -> bool {
        self.state.ground().is_some()
    }

    /// The up that its gravity gives, which it may still be turning to.
    pub fn gravity_up(&self) -> Option<Vec3> {
        let (down, strength) = self.plan.local_gravity().normalize_and_length();
        (strength > WEIGHTLESS).then_some(-down)
    }

    pub fn rise(&self) -> f32 {
        signed_share(self.intent.rise)
    }

    pub fn pushes_toward(&self, normal: Vec3) -> bool {
        let away = normal.reject_from_normalized(self.state.up()).normalize_or_zero();
        self.plan.movement().normalize_or_zero().dot(away) < -TOWARD
    }

    /// Its velocity against the material of a surface.
    pub fn velocity_along(&self, surface: &SurfaceHit, query: &WalkerQuery) -> Vec3 {
        let coasting = self.plan.coasting();
        if self.state.carrier() == Some(surface.body) && !self.state.turns_freely() {
            return coasting;
        }
        coasting + self.plan.frame_velocity() - query.velocity_of(surface.body, Some(surface.point))
    }

    /// The nearest firm wall within `reach` metres.
    pub fn wall_beside(&self, query: &WalkerQuery, reach: f32) -> Option<SurfaceHit> {
        let body = self.body(query)?;
        let near = query.surfaces(&body, reach, |_| true);
        let mut solid = near.iter().filter(|near| !near.is_sensor).map(|near| near.hit);
        solid
            .find(|hit| hit.normal.dot(body.up()).abs() < UPRIGHT && query.is_firm(&body, hit.body))
    }

    /// Ends a claimed move on the ground that is just below, going on at `velocity`.
    pub fn set_down(&mut self, velocity: Vec3) {
        self.plan.travel = WalkTravel::OnGround;
        self.plan.velocity = velocity - self.state.up() * SETTING_DOWN;
        self.plan.consume_jump();
    }
}
