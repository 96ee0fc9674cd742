//! Spawns a scene below a level's entity, with all its physics in the same frame.
//!
//! 1. Copy the scene's entities into the world, and attach its root to the level.
//! 2. Let observers, such as bevy_skein's, add their components, which take precedence over ours.
//! 3. Add markers, and compute the frame of reference of each node that has physics.
//! 4. Add the rigid bodies, then the colliders, water and gravity fields, and last the joints.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, math::Affine3A, prelude::*};
use planetwalk_core::Lineage;

use super::{
    bodies, components,
    instance::{LevelInstance, NodeFrame},
    joints,
    layers::CollisionGroupLayers,
    transforms,
};
use crate::{
    GltfLevelError, colliders::snap_to_uniform, loader::LoadedScene, physics_description::LevelPlan,
};

/// The result of spawning a level's scene.
pub(crate) struct SpawnedScene {
    /// The child of the level's entity that holds the whole scene.
    pub top: Entity,
    /// The entities of the spawn points, sorted by name.
    pub spawn_points: Vec<Entity>,
    /// The file's uniform gravity, in world space.
    pub gravity: Option<Vec3>,
    pub warnings: Vec<String>,
}

/// The rigid body that the entity `level` is, or else the nearest one among its ancestors.
pub(crate) fn enclosing_body(world: &World, level: Entity) -> Option<Entity> {
    world.lineage(level).find(|entity| world.get::<RigidBody>(*entity).is_some())
}

/// An entity's world pose, from the `Transform`s of its lineage. An entity that was spawned in this frame has no valid
/// `GlobalTransform` yet.
pub(crate) fn world_pose(world: &World, entity: Entity) -> Transform {
    let locals = world.lineage(entity).filter_map(|entity| world.get::<Transform>(entity).copied());
    locals.reduce(|child, parent| parent * child).unwrap_or_default()
}

/// Spawns `scene` below the entity `level`, with the physics in `plan`. After an error, nothing is left behind.
pub(crate) fn spawn(
    world: &mut World,
    level: Entity,
    plan: &LevelPlan,
    scene: &LoadedScene,
) -> Result<SpawnedScene, GltfLevelError> {
    let level_pose = world_pose(world, level);
    if !level_pose.is_finite() || level_pose.scale.abs().min_element() == 0.0 {
        return Err(GltfLevelError::InvalidTransform);
    }
    let (types, mut copies) = (world.resource::<AppTypeRegistry>().clone(), EntityHashMap::new());
    let written = scene.world.write_to_world_with(world, &mut copies, &types);
    let Some(&root) = copies.get(&scene.root).filter(|_| written.is_ok()) else {
        copies.values().for_each(|entity| _ = world.try_despawn(*entity));
        let message = written.err().map(|error| error.to_string()).unwrap_or_default();
        return Err(GltfLevelError::unregistered_type(message));
    };
    let (top, root_frame) = attach(world, level, root, level_pose);
    // Let observers of the scene's components, such as bevy_skein's, apply their commands first.
    world.flush();

    let nodes = scene.nodes.iter().filter_map(|(node, entity)| Some((*node, *copies.get(entity)?)));
    for (_, entity) in nodes.clone().filter(|(node, _)| plan.nodes[*node].is_left_out) {
        _ = world.try_despawn(entity);
    }
    let nodes: Vec<_> = nodes.filter(|(_, entity)| world.get_entity(*entity).is_ok()).collect();
    let enclosing = enclosing_body(world, level);
    let enclosing_pose = enclosing.map(|body| world_pose(world, body));
    let layers = world.resource_mut::<CollisionGroupLayers>().assign(&plan.filters);
    let (physics_nodes, frames, warnings) =
        (Vec::new(), vec![None; plan.nodes.len()], plan.warnings.clone());
    let mut instance =
        LevelInstance { world, plan, root: root_frame, enclosing, physics_nodes, frames, warnings };
    if layers.is_none() {
        instance
            .warnings
            .push("Its collision filters are left out: levels can have 16 systems".into());
    }
    for &(node, entity) in &nodes {
        plan.nodes[node].warnings.iter().for_each(|text| instance.warn(node, text));
        components::add_markers(&mut instance, node, entity);
    }
    transforms::compute_frames(&mut instance, &nodes);
    bodies::add_bodies(&mut instance);
    joints::add_static_ends(&mut instance);
    let physics_frames: Vec<_> =
        instance.physics_nodes.iter().filter_map(|it| Some((*it, instance.frames[*it]?))).collect();
    for (node, frame) in &physics_frames {
        components::add_components(
            &mut instance,
            *node,
            frame,
            layers.as_deref().unwrap_or_default(),
        );
    }
    super::compound_triggers::add_compound_triggers(
        &mut instance,
        layers.as_deref().unwrap_or_default(),
    );
    super::mass::add_masses(&mut instance);
    for (node, frame) in &physics_frames {
        if let Some(joint) = &plan.nodes[*node].joint {
            joints::add_joint(&mut instance, *node, frame, joint, enclosing_pose);
        }
    }

    let mut points: Vec<_> =
        physics_frames.iter().filter(|(node, _)| plan.nodes[*node].is_spawn_point).collect();
    points.sort_by_key(|(node, _)| (&plan.nodes[*node].name, *node));
    let to_world =
        |it: Vec3| root_frame.node_to_world.transform_vector3(it).normalize_or_zero() * it.length();
    Ok(SpawnedScene {
        top,
        spawn_points: points.into_iter().map(|(_, frame)| frame.entity).collect(),
        gravity: plan.gravity.map(to_world),
        warnings: instance.warnings,
    })
}

/// Attaches the scene's `root` to `level`, whose world pose is `level_pose`. Returns the level's new child, and the
/// root's frame of reference.
///
/// If the level is mirrored, an extra entity between the level and the root undoes the mirroring. The mirroring and
/// the root's own transform move into the frame's `node_to_entity`, and are applied to the root's children later.
fn attach(
    world: &mut World,
    level: Entity,
    root: Entity,
    level_pose: Transform,
) -> (Entity, NodeFrame) {
    let (signs, root_transform) =
        (level_pose.scale.signum(), world.get::<Transform>(root).copied().unwrap_or_default());
    let pose = level_pose.with_scale(snap_to_uniform(level_pose.scale.abs()));
    let mut parent = level;
    if signs != Vec3::ONE {
        let unmirroring = (Transform::from_scale(signs), GlobalTransform::from(pose));
        parent = world.spawn((unmirroring, Visibility::default(), ChildOf(level))).id();
    }
    world.entity_mut(root).insert((
        Transform::IDENTITY,
        GlobalTransform::from(pose),
        ChildOf(parent),
    ));
    let node_to_entity = Affine3A::from_scale(signs) * root_transform.compute_affine();
    let frame = NodeFrame {
        entity: root,
        node_to_world: pose.compute_affine() * node_to_entity,
        pose,
        node_to_entity,
    };
    (if parent == level { root } else { parent }, frame)
}
