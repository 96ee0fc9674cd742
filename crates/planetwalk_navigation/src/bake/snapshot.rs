//! Copies the stationary colliders, the cost regions and gravity around an area into a [`BakeScene`].

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::{
    Bodies, Solid, Solids, SolidsFilter, StaticScene, StaticSolid, WorldPoses,
};
use planetwalk_core::{SettingError, Warnings, settings::repair};
use planetwalk_gravity::GravitySampler;
use planetwalk_movement::{Walker, WalkerBody};

use super::{changes::is_same_pose, error::NavBakeError};
use crate::{
    NavArea, NavCost,
    graph::{BakeScene, CELLS_PER_CHUNK, CostRegion},
};

/// The longest that a side of an area may be, in chunks.
const MAX_AREA_CHUNKS: f32 = 512.0;
/// A body is stationary if its speed (m/s) and angular speed (rad/s) relative to the area are both below this.
const MAX_STATIONARY_SPEED: f32 = 0.05;
/// The least mass of a body that is baked, in kilograms. A walker pushes aside dynamic bodies lighter than itself.
const MIN_OBSTACLE_MASS: f32 = 80.0;

/// Read access to everything in the world that a bake depends on.
#[derive(SystemParam)]
pub(crate) struct SceneSource<'w, 's> {
    solids: Solids<'w, 's>,
    bodies: Bodies<'w, 's>,
    poses: WorldPoses<'w, 's>,
    gravity: GravitySampler<'w>,
    colliders: Query<'w, 's, &'static Collider>,
    hierarchy: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
    walkers: Query<'w, 's, (), With<Walker>>,
    costs: Query<'w, 's, (Entity, &'static NavCost)>,
    pub warnings: Warnings<'w, 's>,
}

/// The local pose that each movable collider had in the previous snapshot. Comparing poses detects a collider that is
/// being moved through its `Transform`, and so has no velocity.
pub(super) type ColliderPoses = EntityHashMap<Isometry3d>;

impl SceneSource<'_, '_> {
    /// Copies the scene around the `area` on `entity`, and replaces `collider_poses` with the current ones.
    pub(super) fn snapshot(
        &self,
        entity: Entity,
        area: &NavArea,
        collider_poses: &mut ColliderPoses,
    ) -> Result<BakeScene, NavBakeError> {
        let ((pose, area_body), mut area) = (self.poses.get(entity), area.clone());
        area.shape = area.shape.scaled(pose.scale);
        repair(&mut area.walker);
        let body = WalkerBody::new(&area.walker, Vec3::ZERO, Dir3::Y);
        let width = 2.0 * area.shape.half_size().max_element();
        let limit = MAX_AREA_CHUNKS * CELLS_PER_CHUNK as f32 * BakeScene::cell_size_for(&body);
        if !pose.is_finite() {
            return Err(NavBakeError::NonFinitePose);
        } else if !area.shape.is_valid() {
            return Err(NavBakeError::InvalidShape { shape: area.shape });
        } else if width > limit {
            return Err(NavBakeError::TooWide { width, limit });
        }

        // Colliders just outside the area can still obstruct an agent inside it, so copy two chunks further out.
        let pose = pose.to_isometry();
        let margin = Vec3::splat(2.0 * CELLS_PER_CHUNK as f32 * BakeScene::cell_size_for(&body));
        let world_bounds = area.shape.bounds(pose).grow(margin);
        let local_bounds = area.shape.bounds(default()).grow(margin);
        let (previous_poses, mut copies) = (std::mem::take(collider_poses), Vec::new());
        let filter = SolidsFilter::new(None, area.layers);
        self.solids.for_each_solid(world_bounds, &filter, |solid| {
            let attached_pose = area_body
                .and_then(|area_body| self.pose_through_hierarchy(area_body, solid.entity, entity))
                .filter(|_| solid.is_static || Some(solid.body) == area_body);
            // A collider that isn't fixed to the area's own body is baked only while it is at rest.
            let Some(local) = attached_pose.or_else(|| {
                let local = pose.inverse_mul(Isometry3d::new(solid.position, solid.rotation));
                self.is_stationary_obstacle(&solid, area_body).then_some(())?;
                collider_poses.insert(solid.entity, local);
                previous_poses
                    .get(&solid.entity)
                    .is_none_or(|previous| is_same_pose(*previous, local, 1.0))
                    .then_some(local)
            }) else {
                return;
            };
            let shape = self.colliders.get(solid.entity).map(|it| it.shape_scaled().clone());
            copies.extend(
                shape.ok().and_then(|shape| StaticSolid::new(&solid, shape, local, local_bounds)),
            );
        });
        copies.sort_by_key(|copy| copy.entity);
        let cost_regions = self.cost_regions(pose, local_bounds);
        Ok(BakeScene {
            area,
            body,
            solids: StaticScene::new(copies),
            cost_regions,
            gravity: self.gravity.frozen(),
            pose,
        })
    }

    /// The pose of `collider` relative to `area`, if each is `body` or one of its descendants. Only local transforms
    /// are used, so the result has the same bits wherever the body has moved.
    fn pose_through_hierarchy(
        &self,
        body: Entity,
        collider: Entity,
        area: Entity,
    ) -> Option<Isometry3d> {
        let scale = Transform::from_scale(self.poses.get(body).0.scale);
        let [collider, area] = [collider, area].map(|mut entity| {
            let mut pose = Transform::IDENTITY;
            while entity != body {
                let (local, parent) = self.hierarchy.get(entity).ok()?;
                (pose, entity) = (*local * pose, parent?.parent());
            }
            Some((scale * pose).to_isometry())
        });
        Some(area?.inverse_mul(collider?))
    }

    /// Whether the body of `solid` is too heavy to push, is not a walker, and is at rest relative to `area_body` (or to
    /// the world, if the area is on no body).
    fn is_stationary_obstacle(&self, solid: &Solid, area_body: Option<Entity>) -> bool {
        let Some(body) = self.bodies.get(solid.body).filter(|_| !self.walkers.contains(solid.body))
        else {
            return false;
        };
        let area_body = area_body.and_then(|entity| self.bodies.get(entity));
        let (velocity, angular_velocity) =
            area_body.map_or(default(), |it| (it.velocity_at(body.center), it.angular_velocity));
        body.mass >= MIN_OBSTACLE_MASS
            && body.velocity.distance(velocity) < MAX_STATIONARY_SPEED
            && body.angular_velocity.distance(angular_velocity) < MAX_STATIONARY_SPEED
    }

    /// The valid cost regions that touch `local_bounds`, in the area's local space and sorted by entity.
    fn cost_regions(&self, area_pose: Isometry3d, local_bounds: ColliderAabb) -> Vec<CostRegion> {
        let mut regions = Vec::from_iter(self.costs.iter().filter_map(|(entity, cost)| {
            let pose = self.poses.get(entity).0;
            let (shape, pose) =
                (cost.shape.scaled(pose.scale), area_pose.inverse_mul(pose.to_isometry()));
            if !shape.is_valid() || cost.factor.is_nan() {
                let error =
                    SettingError::new("", "needs a size above zero, and a factor that is a number");
                self.warnings.once::<NavCost>(entity, error, "It is ignored.");
                return None;
            }
            let (factor, unbaked) = cost.baked_and_unbaked();
            let region = CostRegion { shape, pose, factor, unbaked };
            shape.bounds(pose).intersects(&local_bounds).then_some((entity, region))
        }));
        regions.sort_by_key(|(entity, _)| *entity);
        regions.into_iter().map(|(_, region)| region).collect()
    }
}
