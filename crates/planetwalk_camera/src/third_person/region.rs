//! Places that set a chase camera's distance and angle.

use std::f32::consts::FRAC_PI_2;

use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_core::{
    math::damped_spring,
    settings::{NON_NEGATIVE, slider},
};
use planetwalk_gravity::GravityRegion;

/// Sets the distance and the angle of each [`ChaseCam`](crate::ChaseCam) whose target is inside. It lies
/// round its entity, and moves, turns and scales with that.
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
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform)]
pub struct ChaseRegion {
    /// Where it acts. Default: within 5 m.
    pub shape: GravityRegion,
    /// The camera's distance in metres. Default: `None`, which keeps its own.
    #[reflect(@NON_NEGATIVE, @slider(30.0, "m"))]
    pub distance: Option<f32>,
    /// The camera's pitch in radians, negative to look down. Default: `None`, which keeps the look's.
    #[reflect(@-FRAC_PI_2..=FRAC_PI_2, @slider(90.0, "°"))]
    pub pitch: Option<f32>,
    /// Turn the look to head along this entity's −Z. Default: false.
    pub sets_heading: bool,
    /// Where regions overlap the highest wins, and between equal ones the nearest. Default: 0.
    pub priority: i32,
    /// The smoothing time in seconds with which the camera enters and leaves it. Default: 0.5.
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
            priority: 0,
            blend_time: 0.5,
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct Regions<'w, 's> {
    regions: Query<'w, 's, (Entity, &'static ChaseRegion)>,
    transforms: TransformHelper<'w, 's>,
}

impl Regions<'_, '_> {
    /// The region that rules at a drawn point, and its −Z in the world.
    pub fn at(&self, point: Vec3) -> Option<(&ChaseRegion, Vec3)> {
        let holding = self.regions.iter().filter_map(|(entity, region)| {
            let pose = self.transforms.compute_global_transform(entity).ok()?.affine();
            let is_inside = region.shape.holds(pose.inverse().transform_point3(point));
            let nearness = -point.distance(pose.translation.into());
            is_inside.then(|| (region, pose.transform_vector3(Vec3::NEG_Z), nearness))
        });
        let ruling =
            holding.max_by(|a, b| a.0.priority.cmp(&b.0.priority).then(a.2.total_cmp(&b.2)));
        ruling.map(|(region, forward, _)| (region, forward))
    }
}

/// Eases a camera from one region's values to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RegionBlend {
    /// For distance and pitch: how much a region counts, and its value times that. With their rates.
    springs: [(Vec2, Vec2); 2],
    /// That of the latest region, which also holds for leaving it.
    blend_time: f32,
}

impl RegionBlend {
    /// Takes the camera's own distance and pitch, and returns those that it is to have.
    pub fn advance(
        &mut self,
        own: [f32; 2],
        region: Option<&ChaseRegion>,
        elapsed: f32,
    ) -> [f32; 2] {
        self.blend_time = region.map_or(self.blend_time, |region| region.blend_time);
        let asked = region.map_or([None; 2], |region| [region.distance, region.pitch]);
        std::array::from_fn(|index| {
            let goal = asked[index].map_or(Vec2::ZERO, |value| vec2(1.0, value));
            let (now, rate) = &mut self.springs[index];
            let offset;
            (offset, *rate) = damped_spring(*now - goal, *rate, self.blend_time, elapsed);
            *now = goal + offset;
            own[index] * (1.0 - now.x) + now.y
        })
    }
}
