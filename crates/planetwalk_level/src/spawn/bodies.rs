//! Adds a level's rigid bodies. They must exist before the colliders are added, since a collider looks for its body
//! when it is inserted.

use avian3d::{physics_transform::PhysicsTransformConfig, prelude::*};
use bevy::prelude::*;
use planetwalk_collision::Bodies;

use super::instance::{LevelInstance, NodeFrame};
use crate::{
    nested_bodies::InMovingParent, physics_description::BodyPlan, simulation::KeepsMoving,
};

/// Runs `spawn` so that each new body and collider gets its `Position` and `Rotation` from its `Transform`.
///
/// Avian does that only while `transform_to_position` is on. Networking crates such as lightyear turn it off, and then
/// whatever is spawned without a `Position` starts at the origin.
pub(crate) fn with_poses_from_transforms<T>(
    world: &mut World,
    spawn: impl FnOnce(&mut World) -> T,
) -> T {
    let replace = |world: &mut World, is_on: bool| {
        let mut config = world.get_resource_mut::<PhysicsTransformConfig>()?;
        Some(std::mem::replace(&mut config.bypass_change_detection().transform_to_position, is_on))
    };
    let was_on = replace(world, true);
    let spawned = spawn(world);
    was_on.and_then(|was_on| replace(world, was_on));
    spawned
}

/// Adds each node's rigid body. The scene's root becomes a static body, unless the level is inside another body, whose
/// velocity the new bodies then inherit.
pub(super) fn add_bodies(instance: &mut LevelInstance) {
    let (plan, root) = (instance.plan, instance.root.entity);
    let enclosing_motion = instance.enclosing.and_then(|body| {
        let motion = |In(body): In<Entity>, bodies: Bodies| bodies.get(body);
        instance.world.run_system_cached_with(motion, body).ok()?
    });
    match instance.enclosing {
        Some(body) => instance.insert(root, KeepsMoving(vec![body])),
        None => instance.insert(root, RigidBody::Static),
    }
    let can_move =
        |node: usize| plan.nodes[node].motion.as_ref().is_some_and(|it| !it.kind.is_static());
    for node in instance.physics_nodes.clone() {
        let (Some(frame), Some(motion)) = (instance.frames[node], &plan.nodes[node].motion) else {
            continue;
        };
        let has_moving_ancestor = instance.lineage(node).skip(1).any(can_move);
        // If the level is inside another body, such as a ship, a static node becomes part of that body.
        if motion.kind.is_static() && instance.enclosing.is_some() && !has_moving_ancestor {
            continue;
        }
        instance.insert(frame.entity, motion.kind);
        if has_moving_ancestor || instance.enclosing.is_some() {
            instance.insert(frame.entity, InMovingParent);
        }
        if motion.kind.is_static() {
            continue;
        }
        let (inherited_velocity, inherited_angular_velocity) = enclosing_motion
            .map(|it| (it.velocity_at(frame.pose.translation), it.angular_velocity))
            .unwrap_or_default();
        let (velocity, angular_velocity) = world_velocities(&frame, motion);
        let velocities = (
            LinearVelocity(velocity + inherited_velocity),
            AngularVelocity(angular_velocity + inherited_angular_velocity),
        );
        instance.world.entity_mut(frame.entity).insert(velocities);
        motion
            .gravity_scale
            .into_iter()
            .for_each(|it| instance.insert(frame.entity, GravityScale(it)));
        if motion.kind.is_kinematic() || (velocity, angular_velocity) != (Vec3::ZERO, Vec3::ZERO) {
            instance.insert(frame.entity, KeepsMoving(vec![frame.entity]));
        }
    }
}

/// A body's initial linear and angular velocity in world space. Scale changes neither, and mirroring reverses the
/// angular velocity.
fn world_velocities(frame: &NodeFrame, motion: &BodyPlan) -> (Vec3, Vec3) {
    let to_world = |vector: Vec3| {
        frame.pose.rotation
            * frame.node_to_entity.transform_vector3(vector).normalize_or_zero()
            * vector.length()
    };
    (
        to_world(motion.velocity),
        to_world(motion.angular_velocity) * frame.node_to_entity.matrix3.determinant().signum(),
    )
}
