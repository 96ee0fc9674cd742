//! Finds the water at a point.

use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{Bodies, WorldPoses};

use super::volume::{WaterMotion, WaterShape, WaterVolume};

/// The water at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterSample {
    /// The entity with the [`WaterVolume`].
    pub water: Entity,
    /// The rigid body that it is nested in.
    pub body: Option<Entity>,
    /// How far the point is below the surface, in metres. It is negative above it.
    pub depth: f32,
    /// The unit normal of the surface there.
    pub up: Vec3,
    /// The water's velocity in the world in m/s, its current included.
    pub velocity: Vec3,
    /// Its density in kg/m³.
    pub density: f32,
}

/// A [`WaterVolume`] in the world.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PlacedWater {
    pub entity: Entity,
    pub body: Option<Entity>,
    /// With the entity's scale.
    shape: WaterShape,
    center: Vec3,
    rotation: Quat,
    /// Of its centre, and without the current.
    velocity: Vec3,
    spin: Vec3,
    current: Vec3,
    swirl: Vec3,
    pub density: f32,
    pub drag: f32,
}

impl PlacedWater {
    /// How deep `point` is, and the surface's normal. A pool has none beside or below it.
    pub fn depth_at(&self, point: Vec3) -> Option<(f32, Vec3)> {
        match self.shape {
            WaterShape::Ocean { radius } => {
                let (up, distance) = (point - self.center).normalize_and_length();
                Some((radius - distance, up))
            }
            WaterShape::Pool { size } => {
                let (local, half) = (self.rotation.inverse() * (point - self.center), 0.5 * size);
                let is_over = local.xz().abs().cmple(half.xz()).all() && local.y >= -half.y;
                is_over.then(|| (half.y - local.y, self.rotation * Vec3::Y))
            }
        }
    }

    /// Whether a ball may reach into it.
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

    pub fn velocity_at(&self, point: Vec3, up: Vec3) -> Vec3 {
        let current = match self.shape {
            WaterShape::Ocean { .. } => self.current.reject_from_normalized(up),
            WaterShape::Pool { .. } => self.current,
        };
        self.velocity + self.spin_with_swirl().cross(point - self.center) + current
    }

    pub fn spin_with_swirl(&self) -> Vec3 {
        self.spin + self.swirl
    }

    /// What keeps the water at `point` going round. The same pressure acts on what floats there.
    pub fn centripetal(&self, point: Vec3) -> Vec3 {
        let spin = self.spin_with_swirl();
        spin.cross(spin.cross(point - self.center))
    }
}

#[derive(Resource, Default)]
pub(crate) struct PlacedWaters {
    pub(super) now: Vec<PlacedWater>,
    /// As the bodies in them last felt them.
    pub(super) felt: Vec<PlacedWater>,
}

/// It stays true for a tick after the last water has gone, so that what was in it dries.
pub(crate) fn has_water(waters: Query<(), With<WaterVolume>>, placed: Res<PlacedWaters>) -> bool {
    !waters.is_empty() || !placed.felt.is_empty() || !placed.now.is_empty()
}

pub(crate) fn place_waters(
    waters: Query<(Entity, &WaterVolume, &WaterMotion)>,
    (poses, bodies): (WorldPoses, Bodies),
    mut placed: ResMut<PlacedWaters>,
) {
    placed.now.clear();
    for (entity, volume, by_hand) in &waters {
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
        placed.now.push(PlacedWater {
            entity,
            body,
            shape,
            center,
            rotation,
            velocity: by_hand.velocity + motion.map_or(Vec3::ZERO, |it| it.velocity_at(center)),
            spin: by_hand.spin + motion.map_or(Vec3::ZERO, |it| it.spin),
            current: rotation * volume.current,
            swirl: rotation * volume.swirl,
            density: volume.density,
            drag: volume.drag,
        });
    }
    placed.now.sort_unstable_by_key(|water| water.entity);
}

/// Samples the [`WaterVolume`]s, where the latest tick left them.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_moves::*};
/// fn is_submerged(camera: Single<&GlobalTransform>, waters: WaterSampler) -> bool {
///     waters.sample(camera.translation()).is_some()
/// }
/// ```
#[derive(SystemParam)]
pub struct WaterSampler<'w> {
    placed: Res<'w, PlacedWaters>,
}

impl WaterSampler<'_> {
    /// The water that `point` is in. Where several overlap, that in which it is deepest counts.
    pub fn sample(&self, point: Vec3) -> Option<WaterSample> {
        self.sample_near(point, 0.0)
    }

    /// The same, also for a point up to `above` metres over the surface.
    pub fn sample_near(&self, point: Vec3, above: f32) -> Option<WaterSample> {
        let (water, depth, up) = deepest(&self.placed.now, point)?;
        (depth >= -above).then(|| WaterSample {
            water: water.entity,
            body: water.body,
            depth,
            up,
            velocity: water.velocity_at(point, up),
            density: water.density,
        })
    }
}

/// The water in which `point` is deepest, with that depth and the surface's normal.
pub(super) fn deepest(waters: &[PlacedWater], point: Vec3) -> Option<(&PlacedWater, f32, Vec3)> {
    let depths = waters
        .iter()
        .filter_map(|water| water.depth_at(point).map(|(depth, up)| (water, depth, up)));
    depths.max_by(|a, b| a.1.total_cmp(&b.1))
}
