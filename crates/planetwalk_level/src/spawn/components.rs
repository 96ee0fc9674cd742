//! Gives a node its colliders, its gravity field, its water and its marker components.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::Lineage;
use planetwalk_gravity::{CustomRegion, GravityShape};
use planetwalk_moves::{Climbable, OneWayPlatform, Watertight};

use super::instance::{LevelInstance, NodeFrame};
use crate::{
    GltfSpawnPoint,
    colliders::{transformed, transformed_with_pose},
    physics_description::{ColliderPlan, FieldPlan},
};

/// A water volume or a gravity field goes on its node's own entity if its centre is within this many metres of the
/// node. Otherwise it gets a child entity.
const MAX_CENTER_OFFSET: f32 = 1e-4;

/// Adds the components that don't depend on the node's pose.
pub(super) fn add_markers(instance: &mut LevelInstance, node: usize, entity: Entity) {
    let (plan, mut entity) = (&instance.plan.nodes[node], instance.world.entity_mut(entity));
    plan.is_ladder.then(|| entity.insert(Climbable));
    plan.is_one_way.then(|| entity.insert(OneWayPlatform));
    plan.is_watertight.then(|| entity.insert(Watertight));
    plan.is_spawn_point.then(|| entity.insert(GltfSpawnPoint));
    plan.is_hidden.then(|| entity.insert(Visibility::Hidden));
    let children = entity.get::<Children>().filter(|_| plan.is_mesh_hidden).map(|it| it.to_vec());
    for child in children.unwrap_or_default() {
        if instance.world.get::<Mesh3d>(child).is_some() {
            instance.world.entity_mut(child).insert(Visibility::Hidden);
        }
    }
}

/// Adds a node's collider, trigger, water and gravity field. `layers` has the collision layers of each of the file's
/// filters.
pub(super) fn add_components(
    instance: &mut LevelInstance,
    node: usize,
    frame: &NodeFrame,
    layers: &[CollisionLayers],
) {
    let plan = &instance.plan.nodes[node];
    if let Some(solid) = &plan.solid {
        if !(solid.is_implied && has_game_collider(instance.world, frame.entity)) {
            add_collider(instance, node, frame, frame.entity, solid, layers);
        }
        let surface = instance.lineage(node).find_map(|it| instance.plan.nodes[it].surface);
        if let Some(surface) = surface {
            instance.insert(frame.entity, surface.for_balls);
            instance.insert(frame.entity, surface.for_walkers());
        }
    }
    if let Some(trigger) = plan.trigger.as_ref().filter(|_| !plan.is_trigger_part) {
        // An entity can have only one collider, so the trigger of a node that has one goes on a child.
        let has_solid_collider = instance.world.get::<Collider>(frame.entity).is_some();
        let entity = if has_solid_collider {
            instance.spawn_child(node, frame, Vec3::ZERO)
        } else {
            frame.entity
        };
        instance.insert(entity, (Sensor, CollisionEventsEnabled));
        add_collider(instance, node, frame, entity, trigger, layers);
    }
    if let Some((center, water)) = &plan.water {
        let entity = entity_at(instance, node, frame, *center);
        instance.insert(entity, water.clone());
    }
    if let Some(field) = &plan.field {
        add_field(instance, node, frame, field);
    }
}

/// An entity at `center` in the node's space: the node's own if that is at the same position, or else a new child.
fn entity_at(instance: &mut LevelInstance, node: usize, frame: &NodeFrame, center: Vec3) -> Entity {
    let offset = frame.node_to_entity.transform_point3(center) * frame.pose.scale;
    if offset.length() < MAX_CENTER_OFFSET {
        frame.entity
    } else {
        instance.spawn_child(node, frame, center)
    }
}

/// Whether the game has given this node a collider, or has asked avian to construct one.
///
/// The node's mesh children count too, because bevy_skein puts a mesh's components on the entities that render it.
fn has_game_collider(world: &World, node: Entity) -> bool {
    let has_collider = |entity: Entity| {
        world.get::<Collider>(entity).is_some()
            || world.get::<ColliderConstructor>(entity).is_some()
    };
    let node_children =
        world.get::<Children>(node).into_iter().flat_map(|children| children.iter());
    has_collider(node)
        || node_children.filter(|child| world.get::<Mesh3d>(*child).is_some()).any(has_collider)
        || world
            .lineage(node)
            .any(|entity| world.get::<ColliderConstructorHierarchy>(entity).is_some())
}

/// Adds a collider to `entity`, with its layers, material and density.
fn add_collider(
    instance: &mut LevelInstance,
    node: usize,
    frame: &NodeFrame,
    entity: Entity,
    solid: &ColliderPlan,
    layers: &[CollisionLayers],
) {
    let Some(collider) = transformed(&solid.collider, frame.node_to_entity) else {
        return instance.warn(node, "It has no collider: its transform leaves its shape no area");
    };
    let layers = solid.filter.and_then(|filter| layers.get(filter)).copied();
    layers.into_iter().for_each(|layers| instance.insert(entity, layers));
    solid.material.into_iter().for_each(|material| instance.insert(entity, material));
    solid.density.into_iter().for_each(|density| instance.insert(entity, ColliderDensity(density)));
    instance.insert(entity, collider);
}

/// Adds a node's gravity field, with the shape that it pulls toward and the region where it acts.
fn add_field(instance: &mut LevelInstance, node: usize, frame: &NodeFrame, field: &FieldPlan) {
    let mut settings = field.settings.clone();
    match &mut settings.shape {
        GravityShape::Direction(down) => {
            // A field's direction is multiplied by its entity's scale, but the file's is not, so divide that scale out.
            *down = frame.node_to_entity.transform_vector3(*down) / frame.pose.scale;
        }
        GravityShape::Polyline(points) => {
            points
                .iter_mut()
                .for_each(|point| *point = frame.node_to_entity.transform_vector3(*point));
        }
        _ => {}
    }
    let entity =
        match field.shape.as_ref().and_then(|shape| transformed(shape, frame.node_to_entity)) {
            Some(shape) => {
                let entity = instance.spawn_child(node, frame, Vec3::ZERO);
                instance.insert(entity, (Sensor, ColliderDisabled, shape));
                entity
            }
            None => entity_at(instance, node, frame, field.center),
        };
    if !field.volume.is_empty() {
        let into_field = frame.node_to_entity * frame.node_to_world.inverse();
        let region_part = |&member: &usize| {
            let trigger = instance.plan.nodes[member].trigger.as_ref()?;
            let transform = if member == node {
                frame.node_to_entity
            } else {
                into_field * instance.frames[member]?.node_to_world
            };
            transformed_with_pose(&trigger.collider, transform)
        };
        let region = CustomRegion::new(field.volume.iter().filter_map(region_part));
        instance.insert(entity, region);
    }
    instance.insert(entity, settings);
}
