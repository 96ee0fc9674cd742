//! Gives each node with physics a frame that avian can follow.
//!
//! Avian drops the sign of a scale, and composes scales without shear. So a mirror is pushed down the
//! hierarchy, out of the nodes with physics and into the meshes that they draw, which changes nothing on the
//! screen. What then still parts avian's frame from the file's is baked into the shapes.

use bevy::{ecs::entity::EntityHashSet, math::Affine3A, prelude::*};

use super::instance::{Frame, Instance};
use crate::shapes::{MIRROR, evened};

/// A scale below this, on any axis, leaves a node no volume.
const SMALLEST_SCALE: f32 = 1e-9;

/// `nodes` are the scene's, parents first. `root_mirror` is what its root passes on to them.
pub(super) fn find_frames(
    instance: &mut Instance,
    nodes: &[(usize, Entity)],
    root_mirror: Affine3A,
) {
    let plan = instance.plan;
    let mut is_needed = vec![false; plan.nodes.len()];
    for &(node, _) in nodes.iter().filter(|(node, _)| plan.nodes[*node].is_physical()) {
        let joined = plan.nodes[node].joint.iter().map(|joint| joint.other);
        joined
            .chain([node])
            .flat_map(|it| instance.lineage(it))
            .for_each(|it| is_needed[it] = true);
    }
    let mut mirrors = vec![Affine3A::IDENTITY; plan.nodes.len()];
    for &(node, entity) in nodes.iter().filter(|(node, _)| is_needed[*node]) {
        let (above, incoming) = match plan.nodes[node].parent {
            Some(parent) => (instance.frames[parent], mirrors[parent]),
            None => (Some(instance.root), root_mirror),
        };
        let (Some(above), Some(&local)) = (above, instance.world.get::<Transform>(entity)) else {
            continue;
        };
        let rotation = Vec4::from(local.rotation).try_normalize().map(Quat::from_vec4);
        let Some(rotation) = rotation.filter(|_| local.scale.abs().min_element() > SMALLEST_SCALE)
        else {
            instance.warn(
                node,
                "It and its children have no physics: its scale or its rotation is zero",
            );
            continue;
        };
        let local = local.with_rotation(rotation);
        let (upright, mirror) = unmirrored(incoming, local);
        let true_map = above.true_map * local.compute_affine();
        let mut pose = above.pose * upright;
        if plan.nodes[node].motion.is_some() {
            let (_, rotation, translation) = (true_map * mirror).to_scale_rotation_translation();
            (pose.rotation, pose.translation) = (rotation.normalize(), translation);
        }
        let mut correction = pose.compute_affine().inverse() * true_map;
        // Far from the origin, rounding alone would look like a shift.
        if pose.translation.distance(true_map.translation.into())
            < 1e-4 + 1e-5 * pose.translation.length()
        {
            correction.translation = Vec3A::ZERO;
        }
        if !(correction.is_finite() && pose.is_finite()) {
            instance.warn(node, "It and its children have no physics: its size is not finite");
            continue;
        }
        instance
            .world
            .entity_mut(entity)
            .insert((upright, GlobalTransform::from(true_map * mirror)));
        (instance.frames[node], mirrors[node]) =
            (Some(Frame { entity, true_map, pose, correction }), mirror);
        instance.order.push(node);
    }

    let framed = || {
        instance
            .frames
            .iter()
            .zip(&mirrors)
            .filter_map(|(it, mirror)| Some(((*it)?.entity, *mirror)))
    };
    let has_frame: EntityHashSet = framed().map(|it| it.0).collect();
    let mirrored = framed()
        .chain([(instance.root.entity, root_mirror)])
        .filter(|it| it.1 != Affine3A::IDENTITY);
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

/// `incoming` times `local`, as a transform with a positive scale and the mirror that is left over.
fn unmirrored(incoming: Affine3A, local: Transform) -> (Transform, Affine3A) {
    let mut upright = local;
    if incoming != Affine3A::IDENTITY || local.scale.min_element() < 0.0 {
        upright = Transform::from_matrix((incoming * local.compute_affine()).into());
    }
    let mirror =
        if upright.scale.x < 0.0 { Affine3A::from_scale(MIRROR) } else { Affine3A::IDENTITY };
    (upright.with_scale(evened(upright.scale.abs())), mirror)
}
