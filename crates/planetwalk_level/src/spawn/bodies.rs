//! Makes the rigid bodies, before any collider looks for its own.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::Bodies;

use super::instance::{Frame, Instance};
use crate::{nested::InMovingParent, plan::Motion};

pub(super) fn add_bodies(instance: &mut Instance) {
    let (plan, root) = (instance.plan, instance.root.entity);
    let carrier = instance.enclosing.and_then(|body| {
        let motion = |In(body): In<Entity>, bodies: Bodies| bodies.get(body);
        instance.world.run_system_cached_with(motion, body).ok()?
    });
    if instance.enclosing.is_none() {
        instance.insert(root, RigidBody::Static);
    }
    let moves =
        |node: usize| plan.nodes[node].motion.as_ref().is_some_and(|it| !it.kind.is_static());
    let mut has_collider = vec![false; plan.nodes.len()];
    for &node in instance.order.iter().filter(|node| plan.nodes[**node].solid.is_some()) {
        let body = instance.lineage(node).find(|it| plan.nodes[*it].motion.is_some());
        body.into_iter().for_each(|body| has_collider[body] = true);
    }

    for node in instance.order.clone() {
        let (Some(frame), Some(motion)) = (instance.frames[node], &plan.nodes[node].motion) else {
            continue;
        };
        let is_in_mover = instance.lineage(node).skip(1).any(moves);
        // The static ground of a level on a ship is part of that ship.
        if motion.kind.is_static() && instance.enclosing.is_some() && !is_in_mover {
            continue;
        }
        instance.insert(frame.entity, motion.kind);
        if is_in_mover || instance.enclosing.is_some() {
            instance.insert(frame.entity, InMovingParent);
        }
        if motion.kind.is_static() {
            continue;
        }
        let (of_carrier, carriers_spin) =
            carrier.map(|it| (it.velocity_at(frame.pose.translation), it.spin)).unwrap_or_default();
        let (velocity, spin) = velocities(&frame, motion);
        let moving = (LinearVelocity(velocity + of_carrier), AngularVelocity(spin + carriers_spin));
        instance.world.entity_mut(frame.entity).insert(moving);
        add_mass(instance, &frame, motion, has_collider[node]);
    }
}

/// In the world. A scale changes neither, and a mirror turns a spin round.
fn velocities(frame: &Frame, motion: &Motion) -> (Vec3, Vec3) {
    let turned = |vector: Vec3| {
        frame.pose.rotation
            * frame.correction.transform_vector3(vector).normalize_or_zero()
            * vector.length()
    };
    (turned(motion.velocity), turned(motion.spin) * frame.correction.matrix3.determinant().signum())
}

fn add_mass(instance: &mut Instance, frame: &Frame, motion: &Motion, has_collider: bool) {
    let body = frame.entity;
    // With nothing to weigh, avian would take it for immovable.
    let weightless =
        (motion.kind.is_dynamic() && !has_collider).then_some(motion.mass.unwrap_or(1.0));
    let inertia = weightless.map(|mass| AngularInertia::new(Vec3::splat(mass / 6.0)));
    motion.mass.or(weightless).into_iter().for_each(|mass| instance.insert(body, Mass(mass)));
    motion.inertia.or(inertia).into_iter().for_each(|inertia| instance.insert(body, inertia));
    motion.gravity_scale.into_iter().for_each(|scale| instance.insert(body, GravityScale(scale)));
    if let Some(center) = motion.center {
        instance.insert(
            body,
            CenterOfMass(frame.correction.transform_vector3(center) * frame.pose.scale),
        );
    }
}
