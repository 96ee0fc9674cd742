//! Spawns a scene below a level, with all its physics at once.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, math::Affine3A, prelude::*};

use super::{
    bodies, frames,
    instance::{Frame, Instance},
    joints,
    layers::SystemLayers,
    parts,
};
use crate::{file::LoadedScene, plan::LevelPlan, shapes::evened};

pub(crate) struct SpawnedScene {
    /// The level's child that holds it all.
    pub top: Entity,
    pub spawn_points: Vec<Entity>,
    /// The file's uniform gravity, in the world.
    pub gravity: Option<Vec3>,
    pub warnings: Vec<String>,
}

fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |entity| world.get(*entity).map(ChildOf::parent))
}

/// The rigid body that a level is, or is nested in.
pub(crate) fn enclosing_body(world: &World, level: Entity) -> Option<Entity> {
    lineage(world, level).find(|entity| world.get::<RigidBody>(*entity).is_some())
}

/// It needs no `GlobalTransform`, which an entity of this frame doesn't have yet.
fn world_pose(world: &World, entity: Entity) -> Transform {
    let locals =
        lineage(world, entity).filter_map(|entity| world.get::<Transform>(entity).copied());
    locals.reduce(|below, above| above * below).unwrap_or_default()
}

pub(crate) fn spawn(
    world: &mut World,
    level: Entity,
    (plan, scene): (&LevelPlan, &LoadedScene),
) -> Result<SpawnedScene, String> {
    let placing = world_pose(world, level);
    if !placing.is_finite() || placing.scale.abs().min_element() == 0.0 {
        return Err("the level's `Transform` has a scale of zero, or is not finite".into());
    }
    let (types, mut copies) = (world.resource::<AppTypeRegistry>().clone(), EntityHashMap::new());
    let written = scene.world.write_to_world_with(world, &mut copies, &types);
    let Some(&root) = copies.get(&scene.root).filter(|_| written.is_ok()) else {
        copies.values().for_each(|entity| _ = world.try_despawn(*entity));
        return Err(written.err().map(|error| error.to_string()).unwrap_or_default());
    };
    let (top, root_frame, root_mirror) = attach(world, level, root, placing);
    // Observers of the scene's components, such as bevy_skein's, have their turn.
    world.flush();

    let nodes = scene.nodes.iter().filter_map(|(node, entity)| Some((*node, *copies.get(entity)?)));
    let nodes: Vec<_> = nodes.filter(|(_, entity)| world.get_entity(*entity).is_ok()).collect();
    let enclosing = enclosing_body(world, level);
    let enclosing_pose = enclosing.map(|body| world_pose(world, body));
    let layers = world.resource_mut::<SystemLayers>().of(&plan.filters);
    let (order, frames, warnings) =
        (Vec::new(), vec![None; plan.nodes.len()], plan.warnings.clone());
    let mut instance =
        Instance { world, plan, root: root_frame, enclosing, order, frames, warnings };
    if layers.is_none() {
        instance
            .warnings
            .push("Its collision filters are left out: levels can have 16 systems".into());
    }
    for &(node, entity) in &nodes {
        plan.nodes[node].warnings.iter().for_each(|text| instance.warn(node, text));
        parts::add_markers(&mut instance, node, entity);
    }
    frames::find_frames(&mut instance, &nodes, root_mirror);
    bodies::add_bodies(&mut instance);
    joints::add_anchors(&mut instance);
    let framed: Vec<_> =
        instance.order.iter().filter_map(|it| Some((*it, instance.frames[*it]?))).collect();
    for (node, frame) in &framed {
        parts::add_parts(&mut instance, *node, frame, layers.as_deref().unwrap_or_default());
    }
    for (node, frame) in &framed {
        if let Some(joint) = &plan.nodes[*node].joint {
            joints::add_joint(&mut instance, (*node, frame), joint, enclosing_pose);
        }
    }

    let mut points: Vec<_> = framed.iter().filter(|it| plan.nodes[it.0].is_spawn_point).collect();
    points.sort_by_key(|(node, _)| (&plan.nodes[*node].name, *node));
    let turned =
        |it: Vec3| root_frame.true_map.transform_vector3(it).normalize_or_zero() * it.length();
    Ok(SpawnedScene {
        top,
        spawn_points: points.into_iter().map(|(_, frame)| frame.entity).collect(),
        gravity: plan.gravity.map(turned),
        warnings: instance.warnings,
    })
}

/// Hangs the scene's root below the level, in a frame without a mirror. Returns the level's new child, that
/// frame, and what the root passes on to its children instead.
fn attach(
    world: &mut World,
    level: Entity,
    root: Entity,
    placing: Transform,
) -> (Entity, Frame, Affine3A) {
    let (signs, own) =
        (placing.scale.signum(), world.get::<Transform>(root).copied().unwrap_or_default());
    let pose = placing.with_scale(evened(placing.scale.abs()));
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
    let correction = Affine3A::from_scale(signs) * own.compute_affine();
    let frame =
        Frame { entity: root, true_map: pose.compute_affine() * correction, pose, correction };
    (if parent == level { root } else { parent }, frame, correction)
}
