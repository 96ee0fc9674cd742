//! Copies each water volume into world space, and finds the one that a point is in.

use bevy::prelude::*;
use planetwalk_collision::{Bodies, WorldPoses};
use planetwalk_core::relocation::Relocations;

use super::{
    hull::PlacedHull,
    motion::WaterMotion,
    placed_water::PlacedWater,
    volume::{WaterShape, WaterVolume},
};

/// Two waters touch if one lies on the other with a gap of less than this, in metres.
const SEAM_WIDTH: f32 = 0.05;

/// Waters in world space and the hulls that keep them out, each sorted by entity.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Waters {
    pub(super) volumes: Vec<PlacedWater>,
    pub(super) hulls: Vec<PlacedHull>,
}

/// Every water and hull.
#[derive(Resource, Default)]
pub(crate) struct PlacedWaters {
    pub(super) current: Waters,
    /// The waters as they were when buoyancy was last computed. A difference from `current` wakes the bodies in them.
    pub(super) previous: Waters,
}

/// Whether there is any water. This stays true for a tick after the last water has gone, so that the bodies that were
/// in it become dry, and until flooded hulls have drained.
pub(crate) fn has_water(waters: Query<(), With<WaterVolume>>, placed: Res<PlacedWaters>) -> bool {
    !waters.is_empty()
        || !placed.previous.volumes.is_empty()
        || !placed.current.volumes.is_empty()
        || placed.current.hulls.iter().any(PlacedHull::is_flooded)
}

/// Rebuilds the list of waters in world space. A water whose pose isn't finite is left out.
pub(crate) fn place_waters(
    waters: Query<(Entity, &WaterVolume, &WaterMotion)>,
    poses: WorldPoses,
    bodies: Bodies,
    mut placed: ResMut<PlacedWaters>,
) {
    let placed = &mut placed.current.volumes;
    placed.clear();
    for (entity, volume, transform_motion) in &waters {
        let (Transform { translation: center, rotation, scale }, body) = poses.get(entity);
        if !(center + scale).length_squared().is_finite() || !rotation.is_normalized() {
            continue;
        }
        let shape = match volume.shape {
            WaterShape::Ocean { radius } => {
                WaterShape::Ocean { radius: radius * scale.abs().max_element() }
            }
            WaterShape::Pool { size } => WaterShape::Pool { size: size * scale.abs() },
        };
        let motion = body.and_then(|body| bodies.get(body));
        placed.push(PlacedWater {
            entity,
            body,
            shape,
            center,
            rotation,
            velocity: transform_motion.velocity
                + motion.map_or(Vec3::ZERO, |it| it.velocity_at(center)),
            angular_velocity: transform_motion.angular_velocity
                + motion.map_or(Vec3::ZERO, |it| it.angular_velocity),
            current: rotation * volume.current,
            swirl: rotation * volume.swirl,
            density: volume.density,
            drag: volume.drag,
        });
    }
    placed.sort_unstable_by_key(|water| water.entity);
}

/// How deep a point is in one water.
#[derive(Clone, Copy)]
pub(super) struct WaterDepth<'a> {
    pub water: &'a PlacedWater,
    /// The distance below the surface in metres, which is negative above it.
    pub depth: f32,
    /// The surface's normal.
    pub up: Vec3,
}

impl Waters {
    /// The water in which `point` is deepest, or whose surface it is least far above. The depth counts from the open
    /// surface: where other water lies on top, as a lake does on a pit, it goes on through that.
    pub(super) fn deepest(&self, point: Vec3) -> Option<WaterDepth<'_>> {
        let deepest_at = |point: Vec3| {
            let depths = self.volumes.iter().filter_map(|water| {
                let (open_depth, up) = water.depth_at(point)?;
                let depth = self.hulls.iter().try_fold(open_depth, |depth, hull| {
                    Some(depth.min(hull.shelter(water, point, open_depth, up)?))
                })?;
                Some(WaterDepth { water, depth, up })
            });
            depths.max_by(|a, b| a.depth.total_cmp(&b.depth))
        };
        let mut found = deepest_at(point)?;
        for _ in (1..self.volumes.len()).take_while(move |_| found.depth > -SEAM_WIDTH) {
            let past_surface = found.depth + SEAM_WIDTH;
            match deepest_at(point + found.up * past_surface).filter(|above| above.depth > 0.0) {
                Some(above) => found.depth = past_surface + above.depth,
                None => break,
            }
        }
        Some(found)
    }

    /// Replaces these waters with the part of `all` that matters within a sphere.
    pub(super) fn gather(&mut self, all: &Self, center: Vec3, radius: f32) {
        self.volumes.clear();
        self.hulls.clear();
        self.volumes.extend(all.volumes.iter().filter(|water| water.is_near(center, radius)));
        if !self.volumes.is_empty() {
            self.hulls.extend(all.hulls.iter().filter(|it| it.is_near(center, radius)).cloned());
        }
    }
}

/// Keeps the lists right after a shift of the origin, for samples before the next tick, and so that nothing is woken.
pub(crate) fn relocate_waters(world: &mut World, relocations: &Relocations) {
    let Relocations::Everything { by, .. } = relocations else {
        return;
    };
    let PlacedWaters { current, previous } = world.resource_mut::<PlacedWaters>().into_inner();
    for Waters { volumes, hulls } in [&mut *current, previous] {
        volumes.iter_mut().for_each(|water| water.center = by.point(water.center));
        for hull in hulls {
            hull.pose.translation = by.point(hull.pose.translation.into()).into();
        }
    }
    let fluids = current.to_fluids();
    world.insert_resource(fluids);
}
