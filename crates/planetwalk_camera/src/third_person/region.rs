//! Camera zones: volumes that override a third-person camera's distance, pitch or heading.

use std::f32::consts::FRAC_PI_2;

use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_core::{
    math::damped_spring,
    settings::{NON_NEGATIVE, slider},
};
use planetwalk_gravity::GravityRegion;

/// A camera zone: overrides the distance, pitch or heading of each [`ChaseCam`](crate::ChaseCam) whose target is
/// inside. The region is centred on its entity, and moves, rotates and scales with that entity.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*, planetwalk_gravity::*};
/// let maze = ChaseRegion {
///     shape: GravityRegion::Cuboid { size: Vec3::new(20.0, 6.0, 20.0) },
///     distance: Some(9.0),
///     pitch: Some(-1.0),
///     ..default()
/// };
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_camera::chase::region"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform)]
#[doc(alias = "camera zone", alias = "camera volume")]
pub struct ChaseRegion {
    /// The volume in which the region applies. Default: a sphere with a radius of 5 m.
    pub shape: GravityRegion,
    /// The camera's distance from its target in metres. Default: `None`, which keeps the camera's own distance.
    #[reflect(@NON_NEGATIVE, @slider(30.0, "m"))]
    pub distance: Option<f32>,
    /// The camera's pitch in radians, negative to look down. Default: `None`, which leaves the pitch to the player.
    #[reflect(@-FRAC_PI_2..=FRAC_PI_2, @slider(90.0, "°"))]
    pub pitch: Option<f32>,
    /// Whether to turn the target's look, and so the camera, to face along this entity's −Z. Default: false.
    pub sets_heading: bool,
    /// Like `sets_heading`, and the mouse and the stick can't turn the camera left or right. Default: false.
    pub locks_heading: bool,
    /// Where regions overlap, the highest priority wins. Between equal priorities, the region with the nearest centre
    /// wins. Default: 0.
    pub priority: i32,
    /// The smoothing time in seconds with which the camera blends into and out of the region's values. Default: 0.5.
    #[reflect(@NON_NEGATIVE, @slider(3.0, "s"))]
    pub blend_time: f32,
}

impl Default for ChaseRegion {
    fn default() -> Self {
        Self {
            shape: GravityRegion::Sphere { radius: 5.0 },
            distance: None,
            pitch: None,
            sets_heading: false,
            locks_heading: false,
            priority: 0,
            blend_time: 0.5,
        }
    }
}

/// The region that applies to a camera in this frame.
#[derive(Clone, Copy)]
pub(super) struct ActiveRegion<'a> {
    pub settings: &'a ChaseRegion,
    /// The region's −Z axis in world space, not normalised.
    pub heading: Vec3,
}

/// Finds the [`ChaseRegion`] at a point.
#[derive(SystemParam)]
pub(crate) struct Regions<'w, 's> {
    regions: Query<'w, 's, (Entity, &'static ChaseRegion)>,
    transforms: TransformHelper<'w, 's>,
}

impl Regions<'_, '_> {
    /// Of the regions that contain a rendered position, the one with the highest priority, and then the nearest.
    pub(super) fn active_at(&self, point: Vec3) -> Option<ActiveRegion<'_>> {
        let containing = self.regions.iter().filter_map(|(entity, settings)| {
            let pose = self.transforms.compute_global_transform(entity).ok()?.affine();
            let is_inside = settings.shape.contains(pose.inverse().transform_point3(point));
            let nearness = -point.distance(pose.translation.into());
            let heading = pose.transform_vector3(Vec3::NEG_Z);
            is_inside.then_some((ActiveRegion { settings, heading }, nearness))
        });
        let best = containing.max_by(|(a, a_nearness), (b, b_nearness)| {
            a.settings.priority.cmp(&b.settings.priority).then(a_nearness.total_cmp(b_nearness))
        });
        best.map(|(region, _)| region)
    }
}

/// Blends a camera's distance and pitch as its target enters and leaves regions.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RegionBlend {
    distance: SmoothedOverride,
    pitch: SmoothedOverride,
    /// The blend time in seconds of the latest region, which also applies while the camera blends out of that region.
    blend_time: f32,
}

impl RegionBlend {
    /// Advances the blend. Takes the camera's own distance and pitch, and returns them with the regions applied.
    pub fn advance(
        &mut self,
        own_distance: f32,
        own_pitch: f32,
        region: Option<&ChaseRegion>,
        delta_secs: f32,
    ) -> (f32, f32) {
        self.blend_time = region.map_or(self.blend_time, |region| region.blend_time);
        self.distance.advance(region.and_then(|it| it.distance), self.blend_time, delta_secs);
        self.pitch.advance(region.and_then(|it| it.pitch), self.blend_time, delta_secs);
        (self.distance.apply_to(own_distance), self.pitch.apply_to(own_pitch))
    }
}

/// An override of one number that fades in and out on a damped spring.
///
/// Smoothing the override's weight, and not the result, lets the camera's own value change without lag.
#[derive(Clone, Copy, Debug, Default)]
struct SmoothedOverride {
    /// `x` is the override's weight from 0 to 1, and `y` is its value multiplied by that weight.
    weighted: Vec2,
    /// The rate of change of `weighted`, per second.
    velocity: Vec2,
}

impl SmoothedOverride {
    /// Fades toward `value`, or fades out if that is `None`.
    fn advance(&mut self, value: Option<f32>, smoothing_time: f32, delta_secs: f32) {
        let goal = value.map_or(Vec2::ZERO, |value| vec2(1.0, value));
        let (offset, velocity) =
            damped_spring(self.weighted - goal, self.velocity, smoothing_time, delta_secs);
        *self = Self { weighted: goal + offset, velocity };
    }

    fn apply_to(&self, own_value: f32) -> f32 {
        own_value * (1.0 - self.weighted.x) + self.weighted.y
    }
}
