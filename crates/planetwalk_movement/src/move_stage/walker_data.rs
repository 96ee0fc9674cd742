//! The components that a walker's move reads.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{FreeAxes, SolidsFilter, avian_compat::ColliderKey};
use planetwalk_gravity::{LocalGravity, SamplePoint};

use super::{gravity::sample_point, surroundings::mover_body};
use crate::{
    Look, WalkPlan, Walker, WalkerState,
    limp::components::Fallen,
    mover::{Freedom, MoverBody},
    stance::{capsule::Capsule, shape::BodyShape},
    walker::settings::{SIZE_RANGE, mass_of, slope_limit},
};

/// A walker's settings and plan, and the optional avian components that affect its move.
#[derive(QueryData)]
pub(crate) struct WalkerData {
    pub entity: Entity,
    pub walker: &'static Walker,
    pub shape: &'static BodyShape,
    pub plan: &'static WalkPlan,
    pub look: &'static Look,
    pub gravity: &'static LocalGravity,
    pub gravity_scale: Option<&'static GravityScale>,
    layers: Option<&'static CollisionLayers>,
    mass: Option<&'static Mass>,
    margin: Option<&'static CollisionMargin>,
    collider_key: Option<&'static ColliderKey>,
    pub locks: Option<&'static LockedAxes>,
    max_speed: Option<&'static MaxLinearSpeed>,
    pub fallen: Option<&'static Fallen>,
    is_sensor: Has<Sensor>,
    is_collider_disabled: Has<ColliderDisabled>,
}

impl WalkerDataItem<'_, '_> {
    /// Selects the colliders that the walker collides with.
    #[inline]
    pub fn filter(&self) -> SolidsFilter {
        SolidsFilter::for_body(self.entity, self.layers)
            .with_margin(self.margin)
            .near(self.collider_key)
    }

    /// Describes the walker to the mover, with the slope limit of its plan.
    #[inline]
    pub fn mover_body(&self, state: &WalkerState) -> MoverBody {
        let mut body =
            mover_body(self.walker, self.shape, state.stance, state.position, state.up());
        body.max_slope = self.plan.max_slope.and_then(slope_limit).unwrap_or(body.max_slope);
        if let Some(planned) = self.planned_capsule() {
            body.tallest = body.tallest.union(planned);
        }
        body
    }

    /// The directions in which the walker may move.
    #[inline]
    pub fn freedom(&self) -> Freedom {
        Freedom::new(FreeAxes::of(self.locks).linear, self.plan.depth_axis())
    }

    /// The capsule with the plan's `height`, if it has a valid one.
    #[inline]
    pub fn planned_capsule(&self) -> Option<Capsule> {
        let height =
            self.plan.height.filter(|height| (0.0..=*SIZE_RANGE.end()).contains(height))?;
        let standing = self.shape.standing;
        Some(Capsule { height: height.max(2.0 * standing.radius), ..standing })
    }

    /// Whether the walker passes through dynamic bodies and other walkers, and has no weight.
    pub fn is_ghost(&self) -> bool {
        self.is_sensor || self.is_collider_disabled
    }

    /// Limits `velocity` so that the world-space speed keeps to avian's `MaxLinearSpeed`. Both `velocity` and the
    /// result are relative to a carrier that moves with `frame_velocity`.
    #[inline]
    pub fn limit_speed(&self, velocity: Vec3, frame_velocity: Vec3) -> Vec3 {
        match self
            .max_speed
            .filter(|max| (0.0..(velocity + frame_velocity).length()).contains(&max.0))
        {
            Some(max) => (velocity + frame_velocity).clamp_length_max(max.0) - frame_velocity,
            None => velocity,
        }
    }

    #[inline]
    pub fn mass(&self) -> f32 {
        mass_of(self.mass)
    }

    /// A request for the gravity that this walker would feel at `point`.
    #[inline]
    pub fn sample_point(&self, point: Vec3) -> SamplePoint {
        sample_point(self.entity, self.layers, self.gravity, point)
    }
}
