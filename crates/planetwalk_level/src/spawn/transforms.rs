//! Gives each node with physics a transform that avian can represent.
//!
//! Avian drops the sign of a scale, and composes scales without shear. So:
//!
//! 1. Find the nodes that have physics on or below them, or that a joint connects to.
//! 2. From the root down, replace each such node's `Transform` by one with a positive scale, and pass the mirroring
//!    that is left over on to its children.
//! 3. Record what still differs between avian's pose and the file's, so that it can be baked into the node's shapes.
//! 4. Apply the leftover mirroring to the children without physics, such as meshes. Nothing changes on the screen.

use bevy::{ecs::entity::EntityHashSet, math::Affine3A, prelude::*};

use super::instance::{LevelInstance, NodeFrame};
use crate::colliders::{MIRROR, snap_to_uniform};

/// A node whose scale on any axis is no more than this has no volume, and gets no physics.
const MIN_SCALE: f32 = 1e-9;
/// Avian's position for a node counts as equal to the file's if the two differ by less than this many metres, plus
/// [`RELATIVE_POSITION_TOLERANCE`]. With a smaller tolerance, rounding errors would be baked into shapes as offsets.
const POSITION_TOLERANCE: f32 = 1e-4;
/// The part of the position tolerance that grows with rounding errors, as a fraction of the distance from the origin.
const RELATIVE_POSITION_TOLERANCE: f32 = 1e-5;

/// Runs the steps in this module's overview, and fills in the instance's frames. `nodes` are the indices and entities
/// of the scene's nodes, parents first.
pub(super) fn compute_frames(instance: &mut LevelInstance, nodes: &[(usize, Entity)]) {
    let plan = instance.plan;
    // The root entity has no mirroring or transform of its own (see `attach`), so its children must take them on.
    let root_mirror = instance.root.node_to_entity;
    let mut is_needed = vec![false; plan.nodes.len()];
    for &(node, _) in nodes.iter().filter(|(node, _)| plan.nodes[*node].has_physics()) {
        let joined = plan.nodes[node].joint.iter().map(|joint| joint.other);
        joined
            .chain([node])
            .flat_map(|it| instance.lineage(it))
            .for_each(|it| is_needed[it] = true);
    }
    let mut mirrors = vec![Affine3A::IDENTITY; plan.nodes.len()];
    for &(node, entity) in nodes.iter().filter(|(node, _)| is_needed[*node]) {
        let (parent_frame, parent_mirror) = match plan.nodes[node].parent {
            Some(parent) => (instance.frames[parent], mirrors[parent]),
            None => (Some(instance.root), root_mirror),
        };
        let (Some(parent_frame), Some(&local)) =
            (parent_frame, instance.world.get::<Transform>(entity))
        else {
            continue;
        };
        let rotation = Vec4::from(local.rotation).try_normalize().map(Quat::from_vec4);
        let Some(rotation) = rotation.filter(|_| local.scale.abs().min_element() > MIN_SCALE)
        else {
            instance.warn(
                node,
                "It and its children have no physics: its scale or its rotation is zero",
            );
            continue;
        };
        let local = local.with_rotation(rotation);
        let (positive, mirror) = split_mirror(parent_mirror, local);
        let node_to_world = parent_frame.node_to_world * local.compute_affine();
        let mut pose = parent_frame.pose * positive;
        // A rigid body has its own position and rotation in avian, so shear among its ancestors doesn't displace it.
        if plan.nodes[node].motion.is_some() {
            let (_, rotation, translation) =
                (node_to_world * mirror).to_scale_rotation_translation();
            (pose.rotation, pose.translation) = (rotation.normalize(), translation);
        }
        let mut node_to_entity = pose.compute_affine().inverse() * node_to_world;
        // Discard an offset between the two positions if it is only rounding error, which grows far from the origin.
        if pose.translation.distance(node_to_world.translation.into())
            < POSITION_TOLERANCE + RELATIVE_POSITION_TOLERANCE * pose.translation.length()
        {
            node_to_entity.translation = Vec3A::ZERO;
        }
        if !(node_to_entity.is_finite() && pose.is_finite()) {
            instance.warn(node, "It and its children have no physics: its size is not finite");
            continue;
        }
        instance
            .world
            .entity_mut(entity)
            .insert((positive, GlobalTransform::from(node_to_world * mirror)));
        (instance.frames[node], mirrors[node]) =
            (Some(NodeFrame { entity, node_to_world, pose, node_to_entity }), mirror);
        instance.physics_nodes.push(node);
    }

    let physics_mirrors = || {
        instance
            .frames
            .iter()
            .zip(&mirrors)
            .filter_map(|(it, mirror)| Some(((*it)?.entity, *mirror)))
    };
    let has_frame: EntityHashSet = physics_mirrors().map(|(entity, _)| entity).collect();
    let mirrored = physics_mirrors()
        .chain([(instance.root.entity, root_mirror)])
        .filter(|(_, mirror)| *mirror != Affine3A::IDENTITY);
    for (parent, mirror) in mirrored.collect::<Vec<_>>() {
        let children =
            instance.world.get::<Children>(parent).map(|it| it.to_vec()).unwrap_or_default();
        for child in children.into_iter().filter(|child| !has_frame.contains(child)) {
            if let Some(mut local) = instance.world.get_mut::<Transform>(child) {
                let mirrored = Transform::from_matrix((mirror * local.compute_affine()).into());
                *local = if mirrored.is_finite() { mirrored } else { *local };
            }
        }
    }
}

/// Factors `parent_mirror * local` into a transform with a positive scale, and the mirroring that is left over.
fn split_mirror(parent_mirror: Affine3A, local: Transform) -> (Transform, Affine3A) {
    let mut positive = local;
    if parent_mirror != Affine3A::IDENTITY || local.scale.min_element() < 0.0 {
        positive = Transform::from_matrix((parent_mirror * local.compute_affine()).into());
    }
    let mirror =
        if positive.scale.x < 0.0 { Affine3A::from_scale(MIRROR) } else { Affine3A::IDENTITY };
    (positive.with_scale(snap_to_uniform(positive.scale.abs())), mirror)
}
