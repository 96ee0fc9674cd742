//! Keeps each hull's shape up to date with its colliders, and puts it into the world.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::{Bodies, WorldPoses};
use planetwalk_core::PhysicsStep;

use super::{Flooding, PlacedHull, SettledPoses, Watertight, shape::HullShape, walls::Walls};
use crate::water::placement::PlacedWaters;

/// A collider, with its pose in a hull's space.
struct Part {
    collider: Collider,
    pose: Transform,
}

/// Everything that a hull's shape is made from.
struct Blueprint {
    parts: Vec<Part>,
    is_sensor: bool,
}

impl Blueprint {
    fn has_same_shapes(&self, other: &Self) -> bool {
        let is_same =
            |(a, b): (&Part, &Part)| Arc::ptr_eq(&a.collider.shape().0, &b.collider.shape().0);
        (self.is_sensor, self.parts.len()) == (other.is_sensor, other.parts.len())
            && self.parts.iter().zip(&other.parts).all(is_same)
    }

    fn matches(&self, other: &Self) -> bool {
        self.has_same_shapes(other)
            && self.parts.iter().zip(&other.parts).all(|(a, b)| a.pose == b.pose)
    }

    fn build(&self) -> Option<Arc<HullShape>> {
        let walls = Walls::new(self.parts.iter().map(|part| (&part.collider, part.pose)));
        let shape =
            if self.is_sensor { HullShape::filling(walls) } else { HullShape::enclosed_by(walls) };
        shape.map(Arc::new)
    }
}

struct CachedHull {
    built_from: Blueprint,
    /// `None` if the colliders enclose nothing.
    shape: Option<Arc<HullShape>>,
    colliders: Arc<[Entity]>,
}

/// The shape of each [`Watertight`] entity.
#[derive(Resource, Default)]
pub(crate) struct HullCache(EntityHashMap<CachedHull>);

/// Finds the colliders of a hull.
#[derive(SystemParam)]
pub(crate) struct HullColliders<'w, 's> {
    colliders: Query<'w, 's, (&'static Collider, Has<Sensor>), Without<ColliderDisabled>>,
    children: Query<'w, 's, &'static Children>,
    members: Query<'w, 's, Option<&'static Transform>, (Without<RigidBody>, Without<Watertight>)>,
}

impl HullColliders<'_, '_> {
    fn of(&self, hull: Entity, scale: Vec3) -> (Blueprint, Vec<Entity>) {
        let is_sensor = self.colliders.get(hull).is_ok_and(|(_, is_sensor)| is_sensor);
        let (mut parts, mut entities) = (Vec::new(), Vec::new());
        let mut stack = vec![(hull, Transform::from_scale(scale))];
        while let Some((entity, pose)) = stack.pop() {
            if let Some((collider, _)) =
                self.colliders.get(entity).ok().filter(|it| it.1 == is_sensor)
            {
                // A pose that isn't finite never equals itself. One without a size makes no wall either.
                let pose = if pose.is_finite() { pose } else { Transform::from_scale(Vec3::ZERO) };
                parts.push(Part { collider: collider.clone(), pose });
                entities.push(entity);
            }
            let children = self.children.get(entity).into_iter().flatten().filter(|_| !is_sensor);
            stack.extend(children.filter_map(|&child| {
                Some((child, pose * self.members.get(child).ok()?.copied().unwrap_or_default()))
            }));
        }
        (Blueprint { parts, is_sensor }, entities)
    }
}

/// Makes the shape of each hull that is new or has changed. Hulls that are clones of each other share one.
pub(crate) fn shape_hulls(
    mut hulls: Query<(Entity, &mut SettledPoses), With<Watertight>>,
    colliders: HullColliders,
    poses: WorldPoses,
    step: Res<PhysicsStep>,
    mut cache: ResMut<HullCache>,
) {
    cache.0.retain(|hull, _| hulls.contains(*hull));
    for (hull, mut settled) in &mut hulls {
        let (mut blueprint, entities) = colliders.of(hull, poses.get(hull).0.scale);
        let cached = cache
            .0
            .get(&hull)
            .filter(|it| it.built_from.has_same_shapes(&blueprint) && *it.colliders == *entities);
        let current = Vec::from_iter(blueprint.parts.iter().map(|part| part.pose));
        settled.update(current, cached.is_none(), step.seconds);
        blueprint.parts.iter_mut().zip(settled.poses()).for_each(|(part, pose)| part.pose = *pose);
        if cached.is_some_and(|it| it.built_from.matches(&blueprint)) {
            continue;
        }
        let twin = cache.0.values().find(|it| it.built_from.matches(&blueprint));
        let shape = twin.map_or_else(|| blueprint.build(), |twin| twin.shape.clone());
        cache
            .0
            .insert(hull, CachedHull { built_from: blueprint, shape, colliders: entities.into() });
    }
}

/// Rebuilds the list of hulls in world space. A hull whose pose isn't finite is left out.
pub(crate) fn place_hulls(
    hulls: Query<(Entity, &Flooding), With<Watertight>>,
    cache: Res<HullCache>,
    poses: WorldPoses,
    bodies: Bodies,
    mut placed: ResMut<PlacedWaters>,
) {
    let placed = &mut placed.current.hulls;
    placed.clear();
    placed.extend(hulls.iter().filter_map(|(entity, flooding)| {
        let (cached, (pose, body)) = (cache.0.get(&entity)?, poses.get(entity));
        (pose.is_finite() && pose.rotation.is_normalized()).then_some(PlacedHull {
            entity,
            body,
            pose: pose.to_isometry(),
            colliders: cached.colliders.clone(),
            is_dynamic: body.and_then(|it| bodies.get(it)).is_some_and(|it| it.kind.is_dynamic()),
            shape: cached.shape.clone()?,
            flooding: flooding.clone(),
        })
    }));
    placed.sort_unstable_by_key(|hull| hull.entity);
}
