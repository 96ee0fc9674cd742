//! Gives each node with physics a transform that avian can represent.
//!
//! Avian drops the sign of a scale, and composes scales without shear. So:
//!
//! 1. Find the nodes that have physics on or below them, or that a joint connects to.
//! 2. From the root down, replace each such node's `Transform` by one with a positive scale, and pass the mirroring
//!    that is left over on to its children.
//! 3. Give a rigid body below an uneven scale an unscaled parent (see `uneven_scale`). If the file has the body sheared,
//!    turn its axes to those that it is stretched along, and pass that rotation on to its children too.
//! 4. Record what still differs between avian's pose and the file's, so that it can be baked into the node's shapes.
//! 5. Apply what is left over to the children without physics, such as meshes. Nothing changes on the screen.
//!
//! A node that is neither mirrored nor such a body, nor a child of either, keeps the `Transform` that the file gives it.
//! What was done to any other is recorded as a [`Rebase`], so that the same can be done to what its clips say.

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    math::Affine3A,
    prelude::*,
};

use super::{
    instance::{LevelInstance, NodeFrame},
    joints::static_ends,
    uneven_scale::spawn_unscaled_child,
};
use crate::{
    animation::Rebase,
    colliders::{MIRROR, snap_to_uniform},
    physics_description::{LevelPlan, NodePlan},
    shear::unshearing,
};

/// A node whose scale on any axis is no more than this has no volume, and gets no physics.
const MIN_SCALE: f32 = 1e-9;
/// Avian's position for a node counts as equal to the file's if the two differ by less than this many metres, plus
/// [`RELATIVE_POSITION_TOLERANCE`]. With a smaller tolerance, rounding errors would be baked into shapes as offsets.
const POSITION_TOLERANCE: f32 = 1e-4;
/// The part of the position tolerance that grows with rounding errors, as a fraction of the distance from the origin.
const RELATIVE_POSITION_TOLERANCE: f32 = 1e-5;
/// A rotation counts as none if the sine of half its angle is below this.
const ROTATION_TOLERANCE: f32 = 1e-5;

/// Runs the steps in this module's overview, and fills in the instance's frames. `nodes` are the indices and entities
/// of the scene's nodes, parents first.
pub(super) fn compute_frames(instance: &mut LevelInstance, nodes: &[(usize, Entity)]) {
    let plan = instance.plan;
    // The root entity has no mirroring or transform of its own (see `attach`), so its children must take them on.
    let root_mirror = instance.root.node_to_entity;
    let mut is_needed = vec![false; plan.nodes.len()];
    for &(node, _) in nodes.iter().filter(|(node, _)| plan.nodes[*node].has_physics()) {
        let joined = plan.nodes[node].joint.iter().filter_map(|joint| joint.other);
        joined
            .chain([node])
            .flat_map(|it| instance.lineage(it))
            .for_each(|it| is_needed[it] = true);
    }
    let mut is_body: Vec<_> = plan.nodes.iter().map(|node| node.motion.is_some()).collect();
    static_ends(instance, nodes.iter().map(|it| it.0))
        .into_iter()
        .for_each(|it| is_body[it] = true);
    // Whether each node's entity has an uneven scale above it, and the entities that undo one, by their parent.
    let (mut is_below_uneven, mut unscaled_children) =
        (vec![false; plan.nodes.len()], EntityHashMap::new());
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
        // A node that a clip grows from nothing gets its shapes at full size, and is shrunk again afterward.
        let grows = plan.nodes[node].animation.scales && local.scale == Vec3::ZERO;
        let local = if grows { local.with_scale(Vec3::ONE) } else { local };
        let rotation = Vec4::from(local.rotation).try_normalize().map(Quat::from_vec4);
        let Some(rotation) = rotation.filter(|_| local.scale.abs().min_element() > MIN_SCALE)
        else {
            instance.warn(
                node,
                "It and its children have no physics: its rotation, or its scale along some axis, is zero",
            );
            continue;
        };
        let local = local.with_rotation(rotation);
        let (mut positive, mut mirror) = split_mirror(parent_mirror, local);
        let node_to_world = parent_frame.node_to_world * local.compute_affine();
        let mut pose = parent_frame.pose * positive;
        let parent_scale = parent_frame.pose.scale;
        is_below_uneven[node] = parent_scale != Vec3::splat(parent_scale.x)
            || plan.nodes[node].parent.is_some_and(|parent| is_below_uneven[parent]);
        let (mut new_parent, mut before) = (None, parent_mirror);
        if is_body[node]
            && is_below_uneven[node]
            && !stays_aligned(plan, node, &positive, &is_below_uneven)
        {
            let (_, unscaled) =
                *unscaled_children.entry(parent_frame.entity).or_insert_with(|| {
                    let ancestors = || instance.lineage(node).skip(1);
                    let sheared = ancestors().take_while(|it| is_below_uneven[*it]);
                    let sheared: Vec<_> =
                        sheared.filter_map(|it| Some(instance.frames[it]?.entity)).collect();
                    let top = ancestors().nth(sheared.len()).and_then(|it| instance.frames[it]);
                    let top = top.unwrap_or(instance.root);
                    spawn_unscaled_child(instance, parent_frame.entity, &sheared, &top)
                });
            (positive, mirror) =
                split_shear(unscaled.node_to_world.inverse() * node_to_world, mirror);
            (pose, new_parent) = (unscaled.pose * positive, Some(unscaled.entity));
            before = unscaled.node_to_world.inverse() * parent_frame.node_to_world;
            is_below_uneven[node] = false;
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
            .insert((positive, GlobalTransform::from(node_to_world * mirror.inverse())));
        new_parent
            .into_iter()
            .for_each(|it| _ = instance.world.entity_mut(entity).insert(ChildOf(it)));
        (instance.frames[node], mirrors[node]) =
            (Some(NodeFrame { entity, node_to_world, pose, node_to_entity }), mirror);
        instance.physics_nodes.push(node);
        instance
            .rebases
            .insert(entity, Rebase { before, after: mirror.inverse(), has_physics: true });
    }

    let physics_mirrors = || {
        instance
            .frames
            .iter()
            .zip(&mirrors)
            .filter_map(|(it, mirror)| Some(((*it)?.entity, *mirror)))
    };
    let unscaled = unscaled_children.values().map(|(first, _)| *first);
    let has_frame: EntityHashSet =
        physics_mirrors().map(|(entity, _)| entity).chain(unscaled).collect();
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
                instance.rebases.insert(child, Rebase { before: mirror, ..default() });
            }
        }
    }
}

/// Whether avian can simulate the body `node` below an uneven scale with the transform `local` as it is: the scale is
/// its parent's own, and the body keeps its axes along the parent's. A lift is such a body.
fn stays_aligned(
    plan: &LevelPlan,
    node: usize,
    local: &Transform,
    is_below_uneven: &[bool],
) -> bool {
    let NodePlan { parent, motion, animation, .. } = &plan.nodes[node];
    motion.as_ref().is_none_or(|it| !it.kind.is_dynamic() && it.angular_velocity == Vec3::ZERO)
        && !animation.turns
        && local.rotation.xyz().length() < ROTATION_TOLERANCE
        && !parent.is_some_and(|parent| is_below_uneven[parent])
}

/// Factors `transform` into a `Transform` with a positive scale, and the rotation and mirroring that are left over.
/// `mirror` is the mirroring that it has.
fn split_shear(transform: Affine3A, mirror: Affine3A) -> (Transform, Affine3A) {
    let unshear = Affine3A::from_mat3(unshearing((transform * mirror).matrix3).into());
    let positive = Transform::from_matrix((transform * mirror * unshear).into());
    let positive = positive.with_rotation(positive.rotation.normalize());
    (positive.with_scale(snap_to_uniform(positive.scale)), unshear.inverse() * mirror)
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
