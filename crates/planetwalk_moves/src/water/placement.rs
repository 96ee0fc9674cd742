//! Copies each water volume into world space, where depth and velocity are cheap to query.

use bevy::prelude::*;
use planetwalk_collision::{Bodies, WorldPoses};
use planetwalk_core::relocation::Relocations;

use super::{
    motion::WaterMotion,
    volume::{WaterShape, WaterVolume},
};

/// Two waters touch if one lies on the other with a gap of less than this, in metres.
const SEAM_WIDTH: f32 = 0.05;
/// A pool reaches this many metres past its sides, so that rounding leaves no dry slit between two that touch.
const SIDE_TOLERANCE: f32 = 1e-3;

/// A [`WaterVolume`] in world space, with its pose and velocity in this tick.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PlacedWater {
    pub entity: Entity,
    /// The rigid body that the water is nested in.
    pub body: Option<Entity>,
    /// The shape, with the entity's scale applied.
    shape: WaterShape,
    center: Vec3,
    rotation: Quat,
    /// The velocity of the water's centre, without the current.
    velocity: Vec3,
    angular_velocity: Vec3,
    current: Vec3,
    swirl: Vec3,
    pub density: f32,
    pub drag: f32,
}

impl PlacedWater {
    /// The depth of `point` below the surface, and the surface's normal. Returns `None` beside or below a pool.
    pub fn depth_at(&self, point: Vec3) -> Option<(f32, Vec3)> {
        match self.shape {
            WaterShape::Ocean { radius } => {
                let (up, distance) = (point - self.center).normalize_and_length();
                Some((radius - distance, up))
            }
            WaterShape::Pool { size } => {
                let (local, half) = (self.rotation.inverse() * (point - self.center), 0.5 * size);
                let is_over =
                    local.xz().abs().cmple(half.xz() + SIDE_TOLERANCE).all() && local.y >= -half.y;
                is_over.then(|| (half.y - local.y, self.rotation * Vec3::Y))
            }
        }
    }

    /// Whether a sphere may overlap the water. The test is conservative.
    pub fn is_near(&self, center: Vec3, radius: f32) -> bool {
        let offset = center - self.center;
        let outside = match self.shape {
            WaterShape::Ocean { radius } => offset.length() - radius,
            WaterShape::Pool { size } => {
                ((self.rotation.inverse() * offset).abs() - 0.5 * size).max_element()
            }
        };
        outside < radius
    }

    /// The water's velocity at `point`, including its current and swirl. `up` is the surface's normal there.
    pub fn velocity_at(&self, point: Vec3, up: Vec3) -> Vec3 {
        let current = match self.shape {
            WaterShape::Ocean { .. } => self.current.reject_from_normalized(up),
            WaterShape::Pool { .. } => self.current,
        };
        self.velocity + self.total_angular_velocity().cross(point - self.center) + current
    }

    /// The angular velocity of the water itself: that of its entity, plus the swirl.
    pub fn total_angular_velocity(&self) -> Vec3 {
        self.angular_velocity + self.swirl
    }

    /// The centripetal acceleration that keeps the water at `point` circling. The pressure that causes it also acts on
    /// any body that floats there.
    pub fn centripetal_acceleration(&self, point: Vec3) -> Vec3 {
        let angular_velocity = self.total_angular_velocity();
        angular_velocity.cross(angular_velocity.cross(point - self.center))
    }
}

/// Every water in world space, sorted by entity.
#[derive(Resource, Default)]
pub(crate) struct PlacedWaters {
    pub(super) current: Vec<PlacedWater>,
    /// The waters as they were when buoyancy was last computed. A difference from `current` wakes the bodies in them.
    pub(super) previous: Vec<PlacedWater>,
}

/// Whether there is any water. This stays true for a tick after the last water has gone, so that the bodies that were
/// in it become dry.
pub(crate) fn has_water(waters: Query<(), With<WaterVolume>>, placed: Res<PlacedWaters>) -> bool {
    !waters.is_empty() || !placed.previous.is_empty() || !placed.current.is_empty()
}

/// Rebuilds the list of waters in world space. A water whose pose isn't finite is left out.
pub(crate) fn place_waters(
    waters: Query<(Entity, &WaterVolume, &WaterMotion)>,
    poses: WorldPoses,
    bodies: Bodies,
    mut placed: ResMut<PlacedWaters>,
) {
    placed.current.clear();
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
        placed.current.push(PlacedWater {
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
    placed.current.sort_unstable_by_key(|water| water.entity);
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

/// The water in which `point` is deepest, or whose surface it is least far above. The depth counts from the open surface:
/// where other water lies on top, as a lake does on a pit, it goes on through that.
pub(super) fn deepest_water(waters: &[PlacedWater], point: Vec3) -> Option<WaterDepth<'_>> {
    let deepest_at = |point: Vec3| {
        let depths = waters.iter().filter_map(|water| {
            water.depth_at(point).map(|(depth, up)| WaterDepth { water, depth, up })
        });
        depths.max_by(|a, b| a.depth.total_cmp(&b.depth))
    };
    let mut found = deepest_at(point)?;
    for _ in (1..waters.len()).take_while(move |_| found.depth > -SEAM_WIDTH) {
        let past_surface = found.depth + SEAM_WIDTH;
        match deepest_at(point + found.up * past_surface).filter(|above| above.depth > 0.0) {
            Some(above) => found.depth = past_surface + above.depth,
            None => break,
        }
    }
    Some(found)
}

/// Keeps the lists right after a shift of the origin, for samples before the next tick, and so that nothing is woken.
pub(crate) fn relocate_waters(world: &mut World, relocations: &Relocations) {
    let Relocations::Everything { by, .. } = relocations else {
        return;
    };
    let PlacedWaters { current, previous } = world.resource_mut::<PlacedWaters>().into_inner();
    current.iter_mut().chain(previous).for_each(|water| water.center = by.point(water.center));
}
