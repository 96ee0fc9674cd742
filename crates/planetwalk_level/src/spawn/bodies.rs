//! Adds a level's rigid bodies. They must exist before the colliders are added, since a collider looks for its body
//! when it is inserted.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::Bodies;

use super::instance::{LevelInstance, NodeFrame};
use crate::{nested_bodies::InMovingParent, physics_description::BodyPlan};

/// The mass of a dynamic body that has neither a mass nor a collider, in kg.
const DEFAULT_MASS: f32 = 1.0;

/// Adds each node's rigid body. The scene's root becomes a static body, unless the level is inside another body, whose
/// velocity the new bodies then inherit.
pub(super) fn add_bodies(instance: &mut LevelInstance) {
    let (plan, root) = (instance.plan, instance.root.entity);
    let enclosing_motion = instance.enclosing.and_then(|body| {
        let motion = |In(body): In<Entity>, bodies: Bodies| bodies.get(body);
        instance.world.run_system_cached_with(motion, body).ok()?
    });
    if instance.enclosing.is_none() {
        instance.insert(root, RigidBody::Static);
    }
    let can_move =
        |node: usize| plan.nodes[node].motion.as_ref().is_some_and(|it| !it.kind.is_static());
    let mut has_collider = vec![false; plan.nodes.len()];
    for &node in instance.physics_nodes.iter().filter(|node| plan.nodes[**node].solid.is_some()) {
        let body = instance.lineage(node).find(|it| plan.nodes[*it].motion.is_some());
        body.into_iter().for_each(|body| has_collider[body] = true);
    }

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
        add_mass(instance, &frame, motion, has_collider[node]);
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

/// Adds the mass properties and the gravity scale that the file gives.
fn add_mass(
    instance: &mut LevelInstance,
    frame: &NodeFrame,
    motion: &BodyPlan,
    has_collider: bool,
) {
    let body = frame.entity;
    // Avian would treat a dynamic body without colliders as immovable, so it gets a mass and the inertia of a 1 m cube.
    let fallback_mass =
        (motion.kind.is_dynamic() && !has_collider).then_some(motion.mass.unwrap_or(DEFAULT_MASS));
    let inertia = fallback_mass.map(|mass| AngularInertia::new(Vec3::splat(mass / 6.0)));
    motion.mass.or(fallback_mass).into_iter().for_each(|mass| instance.insert(body, Mass(mass)));
    motion.inertia.or(inertia).into_iter().for_each(|inertia| instance.insert(body, inertia));
    motion.gravity_scale.into_iter().for_each(|scale| instance.insert(body, GravityScale(scale)));
    if let Some(center) = motion.center_of_mass {
        instance.insert(
            body,
            CenterOfMass(frame.node_to_entity.transform_vector3(center) * frame.pose.scale),
        );
    }
}
