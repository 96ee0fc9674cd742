//! Keeps the world's origin near one entity.

use bevy::{math::DVec3, prelude::*};
use planetwalk_core::{
    Lineage,
    settings::{NON_NEGATIVE, slider},
};

use super::WorldOrigin;

/// Shifts are whole multiples of this many metres along each axis, so that `f32` adds them exactly.
const STEP: f64 = 64.0;

/// Keeps the world's origin near this entity, so that the world around it stays precise however far it travels.
///
/// When the entity is too far from the origin at the start of a tick, every entity without a parent is moved back by
/// the same vector. [`WorldOrigin`] has the total, and [`OriginShifted`](crate::OriginShifted) tells of each shift.
/// If several entities have this component, the origin follows the middle between them.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_collision::*};
/// fn follow(mut commands: Commands, player: Entity) {
///     commands.entity(player).insert(FloatingOrigin::default());
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform)]
#[doc(alias("origin rebasing", "large worlds"))]
pub struct FloatingOrigin {
    /// How far the entity may be from the origin along any axis, in metres. At least 64 is used. Default: 256.
    #[reflect(@NON_NEGATIVE, @slider(2000.0, "m"))]
    pub max_distance: f32,
}

impl Default for FloatingOrigin {
    fn default() -> Self {
        Self { max_distance: 256.0 }
    }
}

/// Shifts the origin if the entities with a [`FloatingOrigin`] are too far from it.
pub(super) fn follow(world: &mut World, followed: &mut QueryState<(Entity, &FloatingOrigin)>) {
    let (mut sum, mut count, mut max_distance) = (DVec3::ZERO, 0.0, f64::INFINITY);
    for (entity, settings) in followed.iter(world) {
        let locals = world.lineage(entity).filter_map(|it| world.get::<Transform>(it));
        let position = locals.fold(Vec3::ZERO, |point, local| local.transform_point(point));
        if position.length_squared().is_finite() {
            (sum, count) = (sum + position.as_dvec3(), count + 1.0);
            max_distance = max_distance.min(f64::from(settings.max_distance).max(STEP));
        }
    }
    if count > 0.0 && (sum / count).abs().max_element() > max_distance {
        WorldOrigin::shift(world, -(sum / count / STEP).round() * STEP);
    }
}
