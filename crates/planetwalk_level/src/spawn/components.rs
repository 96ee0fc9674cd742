//! Gives a node its colliders, its gravity, its water and its markers.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_gravity::{CustomRegion, GravityShape};
use planetwalk_moves::{Climbable, OneWayPlatform};

use super::instance::{Frame, Instance};
use crate::{
    GltfSpawnPoint,
    plan::{Field, Solid},
    shapes::{placed, transformed},
};

/// Those that need no frame.
pub(super) fn add_markers(instance: &mut Instance, node: usize, entity: Entity) {
    let (plan, mut entity) = (&instance.plan.nodes[node], instance.world.entity_mut(entity));
    plan.is_ladder.then(|| entity.insert(Climbable));
    plan.is_one_way.then(|| entity.insert(OneWayPlatform));
    plan.is_spawn_point.then(|| entity.insert(GltfSpawnPoint));
    plan.is_hidden.then(|| entity.insert(Visibility::Hidden));
}

pub(super) fn add_parts(
    instance: &mut Instance,
    node: usize,
    frame: &Frame,
    layers: &[CollisionLayers],
) {
    let plan = &instance.plan.nodes[node];
    if let Some(solid) = &plan.solid {
        if !(solid.is_implied && has_games_collider(instance.world, frame.entity)) {
            add_collider(instance, (node, frame), frame.entity, solid, layers);
        }
        let surface = instance.lineage(node).find_map(|it| instance.plan.nodes[it].surface);
        surface.into_iter().for_each(|surface| instance.insert(frame.entity, surface));
    }
    if let Some(trigger) = &plan.trigger {
        let is_taken = instance.world.get::<Collider>(frame.entity).is_some();
        let entity =
            if is_taken { instance.spawn_part(node, frame, Vec3::ZERO) } else { frame.entity };
        instance.insert(entity, (Sensor, CollisionEventsEnabled));
        add_collider(instance, (node, frame), entity, trigger, layers);
    }
    if let Some((center, water)) = &plan.water {
        let entity = holder_at(instance, node, frame, *center);
        instance.insert(entity, water.clone());
    }
    if let Some(field) = &plan.field {
        add_field(instance, node, frame, field);
    }
}

/// The node's own entity, if that is in the right place.
fn holder_at(instance: &mut Instance, node: usize, frame: &Frame, center: Vec3) -> Entity {
    let offset = frame.correction.transform_point3(center) * frame.pose.scale;
    if offset.length() < 1e-4 { frame.entity } else { instance.spawn_part(node, frame, center) }
}

/// bevy_skein puts a mesh's components on the entities that draw it, which are the node's children.
fn has_games_collider(world: &World, node: Entity) -> bool {
    let has = |entity: Entity| {
        world.get::<Collider>(entity).is_some()
            || world.get::<ColliderConstructor>(entity).is_some()
    };
    let drawn = world.get::<Children>(node).into_iter().flat_map(|children| children.iter());
    let mut above = std::iter::successors(Some(node), |it| world.get(*it).map(ChildOf::parent));
    has(node)
        || drawn.filter(|child| world.get::<Mesh3d>(*child).is_some()).any(has)
        || above.any(|entity| world.get::<ColliderConstructorHierarchy>(entity).is_some())
}

fn add_collider(
    instance: &mut Instance,
    (node, frame): (usize, &Frame),
    entity: Entity,
    solid: &Solid,
    layers: &[CollisionLayers],
) {
    let Some(collider) = transformed(&solid.collider, frame.correction) else {
        return instance.warn(node, "It has no collider: its transform leaves its shape no area");
    };
    let layers = solid.filter.and_then(|filter| layers.get(filter)).copied();
    layers.into_iter().for_each(|layers| instance.insert(entity, layers));
    solid.material.into_iter().for_each(|material| instance.insert(entity, material));
    solid.density.into_iter().for_each(|density| instance.insert(entity, ColliderDensity(density)));
    instance.insert(entity, collider);
}

fn add_field(instance: &mut Instance, node: usize, frame: &Frame, field: &Field) {
    let mut settings = field.settings.clone();
    match &mut settings.shape {
        GravityShape::Direction(down) => {
            // A field stretches its direction by its scale, and the file doesn't.
            *down = frame.correction.transform_vector3(*down) / frame.pose.scale;
        }
        GravityShape::Polyline(points) => {
            points.iter_mut().for_each(|point| *point = frame.correction.transform_vector3(*point));
        }
        _ => {}
    }
    let entity = match field.shape.as_ref().and_then(|shape| transformed(shape, frame.correction)) {
        Some(shape) => {
            let entity = instance.spawn_part(node, frame, Vec3::ZERO);
            instance.insert(entity, (Sensor, ColliderDisabled, shape));
            entity
        }
        None => holder_at(instance, node, frame, field.center),
    };
    if !field.volume.is_empty() {
        let into_field = frame.correction * frame.true_map.inverse();
        let part = |&member: &usize| {
            let trigger = instance.plan.nodes[member].trigger.as_ref()?;
            let map = if member == node {
                frame.correction
            } else {
                into_field * instance.frames[member]?.true_map
            };
            placed(&trigger.collider, map)
        };
        let region = CustomRegion::new(field.volume.iter().filter_map(part));
        instance.insert(entity, region);
    }
    instance.insert(entity, settings);
}
