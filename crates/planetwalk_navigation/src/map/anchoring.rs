//! Decides which area a point moves with, where several contain it.
//!
//! A ferry's area reaches over its pier, so the ground under the point decides.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{Solids, SolidsFilter};
use planetwalk_gravity::GravitySampler;
use planetwalk_movement::Walker;

use super::{nav_map::NavMap, placed_area::AreaPoint};

// The ray that looks for the ground, in agent radii.
const RAY_START_HEIGHT: f32 = 2.0;
const RAY_LENGTH: f32 = 16.0;

/// Finds what is under a point in the live world.
#[derive(SystemParam)]
pub(crate) struct Anchors<'w, 's> {
    solids: Solids<'w, 's>,
    gravity: GravitySampler<'w>,
    walkers: Query<'w, 's, (), With<Walker>>,
    kinds: Query<'w, 's, &'static RigidBody>,
}

impl Anchors<'_, '_> {
    /// Converts a point in world space to the local space of the area that its ground belongs to.
    pub fn on_ground(&self, map: &NavMap, point: Vec3) -> Option<AreaPoint> {
        let mut areas = map.areas_at(point);
        let smallest = areas.next()?;
        if areas.all(|area| area.body == smallest.body) {
            return Some(smallest.point_at(point));
        }
        let ground = self.gravity.sample(point).up().and_then(|up| {
            let radius = smallest.agent_radius;
            let ray = Ray3d::new(point + up * (RAY_START_HEIGHT * radius), -up);
            let filter = SolidsFilter::new(None, default());
            let is_ground = |body| !self.walkers.contains(body);
            self.solids.cast_ray_among(ray, RAY_LENGTH * radius, &filter, |it| is_ground(it.body))
        });
        ground.map_or(Some(smallest.point_at(point)), |it| self.on_body(map, point, Some(it.body)))
    }

    /// The same for a point that is fixed to `body`, or to the world.
    pub fn on_body(&self, map: &NavMap, point: Vec3, body: Option<Entity>) -> Option<AreaPoint> {
        let can_move = |body: &Entity| self.kinds.get(*body).is_ok_and(|kind| !kind.is_static());
        let alike =
            map.areas_at(point).find(|it| it.body.filter(can_move) == body.filter(can_move));
        Some(alike.or_else(|| map.areas_at(point).next())?.point_at(point))
    }
}
