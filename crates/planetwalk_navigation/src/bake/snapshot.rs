//! Copies the stationary colliders, the cost regions and gravity around an area into a [`BakeScene`].

use avian3d::prelude::*;
use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        system::SystemParam,
    },
    prelude::*,
};
use planetwalk_collision::{
    Bodies, CollidersPending, OneWay, Solid, Solids, SolidsFilter, StaticScene, StaticSolid,
    WorldPoses,
};
use planetwalk_core::{Lineage, SettingError, Warnings, settings::repair};
use planetwalk_gravity::GravitySampler;
use planetwalk_movement::{Walker, WalkerBody};
use planetwalk_moves::{ClimbableSurfaces, WaterSampler, WaterShape, WaterVolume};

use super::{changes::is_same_pose, error::NavBakeError};
use crate::{
    NavArea, NavCost, NavShape,
    graph::{BakeScene, CELLS_PER_CHUNK, CostRegion, WaterRegion},
};

/// The longest that a side of an area may be, in chunks.
const MAX_AREA_CHUNKS: f32 = 256.0;
/// The upper limit of [`NavArea::max_drop`], in metres.
const MAX_DROP: f32 = 100.0;
/// A one-way collider is a platform if its solid side faces up with at least this cosine. Otherwise it counts as a wall.
const MIN_PLATFORM_COSINE: f32 = 0.5;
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
    children: Query<'w, 's, &'static Children>,
    parents: Query<'w, 's, &'static ChildOf>,
    collider_bodies: Query<'w, 's, &'static ColliderOf, Without<Sensor>>,
    pending: Query<'w, 's, Entity, With<CollidersPending>>,
    one_way: Query<'w, 's, &'static OneWay>,
    climbable: ClimbableSurfaces<'w, 's>,
    waters: Query<'w, 's, (Entity, &'static WaterVolume)>,
    water: Option<WaterSampler<'w>>,
    pub warnings: Warnings<'w, 's>,
}

/// The local pose that each movable collider had in the previous snapshot. Comparing poses detects a collider that is
/// being moved through its `Transform`, and so has no velocity.
pub(super) type ColliderPoses = EntityHashMap<Isometry3d>;

impl SceneSource<'_, '_> {
    /// Whether a level is loading on `entity`, above it or below it.
    pub(super) fn is_waiting(&self, entity: Entity) -> bool {
        let is_within = |inner, outer| self.parents.lineage(inner).any(|it| it == outer);
        self.pending.iter().any(|level| is_within(level, entity) || is_within(entity, level))
    }

    /// Whether any level is loading.
    pub(super) fn is_any_loading(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Copies the scene around the `area` on `entity`, and replaces `collider_poses` with the current ones. A fitted
    /// area keeps its `previous_shape` for as long as its colliders are in that.
    pub(super) fn snapshot(
        &self,
        entity: Entity,
        area: &NavArea,
        previous_shape: Option<NavShape>,
        collider_poses: &mut ColliderPoses,
    ) -> Result<BakeScene, NavBakeError> {
        let ((pose, area_body), mut area) = (self.poses.get(entity), area.clone());
        if !pose.is_finite() {
            return Err(NavBakeError::NonFinitePose);
        }
        repair(&mut area.walker);
        area.max_drop = if area.max_drop > 0.0 { area.max_drop.min(MAX_DROP) } else { 0.0 };
        area.shape = match area.shape {
            NavShape::Fitted => self.fit(entity, &area, previous_shape),
            shape => shape.scaled(pose.scale),
        };
        let body = WalkerBody::new(&area.walker, Vec3::ZERO, Dir3::Y);
        let chunk_size = CELLS_PER_CHUNK as f32 * BakeScene::cell_size_for(&body);
        let (width, limit) =
            (2.0 * area.shape.half_size().max_element(), MAX_AREA_CHUNKS * chunk_size);
        if !area.shape.is_valid() {
            return Err(NavBakeError::InvalidShape { shape: area.shape });
        } else if width > limit {
            return Err(NavBakeError::TooWide { width, limit });
        }

        // Colliders just outside the area can still obstruct an agent inside it, so copy a chunk further out.
        let (pose, margin) = (pose.to_isometry(), Vec3::splat(chunk_size));
        let world_bounds = area.shape.bounds(pose).grow(margin);
        let local_bounds = area.shape.bounds(default()).grow(margin);
        let previous_poses = std::mem::take(collider_poses);
        let mut copy = |solid: &Solid| {
            let attached_pose = area_body
                .and_then(|area_body| self.pose_through_hierarchy(area_body, solid.entity, entity))
                .filter(|_| solid.is_static || Some(solid.body) == area_body);
            // A collider that isn't fixed to the area's own body is baked only while it is at rest.
            let local = attached_pose.or_else(|| {
                let local = pose.inverse_mul(Isometry3d::new(solid.position, solid.rotation));
                self.is_stationary_obstacle(solid, area_body).then_some(())?;
                collider_poses.insert(solid.entity, local);
                previous_poses
                    .get(&solid.entity)
                    .is_none_or(|previous| is_same_pose(*previous, local, 1.0))
                    .then_some(local)
            })?;
            let shape = self.colliders.get(solid.entity).ok()?.shape_scaled().clone();
            StaticSolid::new(solid, shape, local, local_bounds)
        };
        let is_climbable = |it| !self.climbable.is_empty() && self.climbable.is_climbable(it);
        let (mut copies, mut one_way) = (Vec::new(), EntityHashSet::new());
        let filter = SolidsFilter::new(None, area.layers);
        self.solids.for_each_solid(world_bounds, &filter, |solid| {
            copies.extend(copy(&solid));
            one_way.extend(self.is_platform(&solid).then_some(solid.entity));
        });
        let mut ladders =
            Vec::from_iter(copies.iter().filter(|it| is_climbable(it.entity)).cloned());
        self.solids.for_each_sensor(world_bounds, &filter, |sensor| {
            ladders.extend(is_climbable(sensor.entity).then(|| copy(&sensor)).flatten());
        });
        let [solids, ladders] = [copies, ladders].map(|mut copies| {
            copies.sort_by_key(|copy| copy.entity);
            StaticScene::new(copies)
        });
        let waters = self.water_regions(pose, local_bounds);
        let water = self.water.as_ref().filter(|_| !waters.is_empty());
        Ok(BakeScene {
            area,
            body,
            solids,
            one_way,
            ladders,
            cost_regions: self.cost_regions(pose, local_bounds),
            gravity: self.gravity.frozen(),
            water: water.map(WaterSampler::frozen).unwrap_or_default(),
            waters,
            pose,
        })
    }

    /// The box around the colliders at and below `entity`, in its local space. Loose bodies don't count, or a crate
    /// that fell off the level would drag the area after it.
    fn fit(&self, entity: Entity, area: &NavArea, previous: Option<NavShape>) -> NavShape {
        let (pose, area_body) = self.poses.get(entity);
        let everywhere = ColliderAabb::from_min_max(Vec3::MIN, Vec3::MAX);
        let colliders =
            self.children.iter_descendants(entity).chain([entity]).filter_map(|collider| {
                let body = self.collider_bodies.get(collider).ok()?.body;
                let solid = self.solids.collider(collider, Some(body))?;
                let is_fixed = Some(body) == area_body
                    || self.is_stationary_obstacle(&solid, area_body)
                        && self.bodies.get(body)?.mass.is_infinite();
                let local =
                    pose.to_isometry().inverse_mul(Isometry3d::new(solid.position, solid.rotation));
                let shape =
                    self.colliders.get(collider).ok().filter(|_| is_fixed)?.shape_scaled().clone();
                Some(StaticSolid::new(&solid, shape, local, everywhere)?.bounds)
            });
        let bounds = colliders
            .reduce(ColliderAabb::merged)
            .unwrap_or(ColliderAabb::new(Vec3::ZERO, Vec3::ZERO));
        // The margin lets the bake find the links that lead off the colliders' edges.
        let margin = area.walker.height;
        let fits = |shape: &NavShape| shape.depth(bounds.min).min(shape.depth(bounds.max)) > 0.0;
        previous
            .filter(fits)
            .unwrap_or(NavShape::Bounds { min: bounds.min - margin, max: bounds.max + margin })
    }

    /// Whether `solid` is a one-way platform that an agent can stand on.
    fn is_platform(&self, solid: &Solid) -> bool {
        self.one_way.get(solid.entity).is_ok_and(|OneWay(side)| {
            let up = self.gravity.sample(solid.position).up();
            up.is_some_and(|up| up.dot(solid.rotation * *side) >= MIN_PLATFORM_COSINE)
        })
    }

    /// The waters that touch `local_bounds`, in the area's local space and sorted by entity.
    fn water_regions(&self, area_pose: Isometry3d, local_bounds: ColliderAabb) -> Vec<WaterRegion> {
        let regions = self.waters.iter().sort::<Entity>().filter_map(|(entity, water)| {
            let shape = match water.shape {
                WaterShape::Ocean { radius } => NavShape::Sphere { radius },
                WaterShape::Pool { size } => NavShape::Cuboid { size },
                _ => return None,
            };
            let pose = self.poses.get(entity).0;
            let (shape, pose) =
                (shape.scaled(pose.scale), area_pose.inverse_mul(pose.to_isometry()));
            (shape.is_valid() && shape.bounds(pose).intersects(&local_bounds))
                .then_some(WaterRegion { shape, pose })
        });
        regions.collect()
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
            // A sensor needs no body.
            return solid.is_static;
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
