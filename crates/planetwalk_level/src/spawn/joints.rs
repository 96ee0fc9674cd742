//! Adds the joints between a level's rigid bodies.

use avian3d::prelude::*;
use bevy::{math::Affine3A, prelude::*};

use super::{
    instance::{LevelInstance, NodeFrame},
    uneven_scale::unshearing,
};
use crate::{
    colliders::MIRROR,
    physics_description::{JointKind, JointPlan},
    simulation::{Constraint, GenericJoint, JointedPart, KeepsMoving, Measure},
};

/// The object that the joint's end `node` is attached to: the nearest body in the file, or else the nearest solid, or
/// else the node itself.
fn object_of(instance: &LevelInstance, node: usize) -> usize {
    let nodes = &instance.plan.nodes;
    let body = instance.lineage(node).find(|it| nodes[*it].motion.is_some());
    body.or_else(|| instance.lineage(node).find(|it| nodes[*it].solid.is_some())).unwrap_or(node)
}

/// The nodes that are no bodies in the file, but must be static ones because a joint ends on them. There are none if
/// the level is inside another body.
///
/// A joint can disable collisions between its two bodies. If the static end were the level's root, that would disable
/// collisions with all of the level's ground.
pub(super) fn static_ends(
    instance: &LevelInstance,
    nodes: impl Iterator<Item = usize>,
) -> Vec<usize> {
    let plan = instance.plan;
    let ends = nodes.filter_map(|node| Some([Some(node), plan.nodes[node].joint.as_ref()?.other]));
    let objects = ends.flatten().flatten().map(|end| object_of(instance, end));
    objects.filter(|it| instance.enclosing.is_none() && plan.nodes[*it].motion.is_none()).collect()
}

/// Gives each of the [`static_ends`] its rigid body.
pub(super) fn add_static_ends(instance: &mut LevelInstance) {
    for node in static_ends(instance, instance.physics_nodes.iter().copied()) {
        if let Some(frame) = instance.frames[node] {
            instance.insert(frame.entity, RigidBody::Static);
        }
    }
}

/// The scale that mirrors a node's axes as they are in the world, or 1 if they aren't mirrored.
fn mirroring(frame: &NodeFrame) -> Vec3 {
    if frame.node_to_world.matrix3.determinant() < 0.0 { MIRROR } else { Vec3::ONE }
}

/// A node's world pose as a joint frame: without its scale, its shear and its [`mirroring`].
fn joint_pose(frame: &NodeFrame) -> Isometry3d {
    let axes = frame.node_to_world.matrix3 * Mat3A::from_diagonal(mirroring(frame));
    let unshear = unshearing(axes);
    let rotation = Affine3A::from_mat3((axes * unshear).into()).to_scale_rotation_translation().1
        * Quat::from_mat3a(&unshear).inverse();
    Isometry3d::new(frame.node_to_world.translation, rotation.normalize())
}

/// The rigid body that `node` is part of, or the level's own for `None`, with its world pose. `enclosing` is the world
/// pose of the body that the level is in.
fn body_of(
    instance: &LevelInstance,
    node: Option<usize>,
    enclosing: Option<Transform>,
) -> Option<(Entity, Isometry3d)> {
    let lineage = node.into_iter().flat_map(|node| instance.lineage(node));
    let mut frames_upward = lineage.filter_map(|node| instance.frames[node]).chain([instance.root]);
    let body = frames_upward.find(|frame| instance.world.get::<RigidBody>(frame.entity).is_some());
    let (body, pose) = body.map(|it| (it.entity, it.pose)).or(instance.enclosing.zip(enclosing))?;
    Some((body, pose.to_isometry()))
}

/// Converts a constraint from the file's axes and lengths to those of the joint frame.
fn in_joint_frame(mut constraint: Constraint, mirroring: Vec3, level_scale: f32) -> Constraint {
    let factor = match constraint.measure {
        Measure::Along(axis) => mirroring[axis] * level_scale,
        Measure::Distance(_) => level_scale,
        Measure::Twist(axis) => mirroring[axis] * mirroring.x,
        Measure::Swing(_) | Measure::Angle => 1.0,
    };
    let (a, b) = (constraint.min * factor, constraint.max * factor);
    (constraint.min, constraint.max) = (a.min(b), a.max(b));
    constraint.spring.iter_mut().for_each(|spring| spring.target_velocity *= factor.signum());
    constraint
}

/// Turns off collisions between the two objects that the `joint` connects. `ends` are its two nodes, with their bodies.
fn disable_collisions(instance: &mut LevelInstance, joint: Entity, ends: [(usize, Entity); 2]) {
    let [first, second] = ends;
    let on_enclosing = [(first, second), (second, first)]
        .into_iter()
        .find(|((_, body), _)| Some(*body) == instance.enclosing);
    match on_enclosing {
        None => instance.insert(joint, JointCollisionDisabled),
        Some(((node, whole), (_, body))) => {
            if let Some(part) = instance.frames[object_of(instance, node)] {
                instance.insert(joint, JointedPart { body, whole, part: part.entity });
            }
        }
    }
}

/// Scales a force-based motor by the length of a substep, because avian applies the motor's force as an impulse in each
/// substep.
fn per_substep(model: MotorModel, world: &World) -> MotorModel {
    let MotorModel::ForceBased { stiffness, damping } = model else {
        return model;
    };
    let tick = world.get_resource::<Time<Fixed>>().copied().unwrap_or_default().timestep();
    let substeps = world.get_resource::<SubstepCount>().copied().unwrap_or_default();
    let seconds = tick.as_secs_f32() / substeps.0.max(1) as f32;
    MotorModel::ForceBased { stiffness: stiffness * seconds, damping: damping * seconds }
}

/// Spawns a node's joint, on a child entity. `enclosing` is the world pose of the body that the level is in.
pub(super) fn add_joint(
    instance: &mut LevelInstance,
    node: usize,
    frame: &NodeFrame,
    joint: &JointPlan,
    enclosing: Option<Transform>,
) {
    let other_frame = joint.other.map_or(Some(*frame), |other| instance.frames[other]);
    let bodies =
        body_of(instance, Some(node), enclosing).zip(body_of(instance, joint.other, enclosing));
    let Some((other_frame, ((first, pose1), (second, pose2)))) =
        other_frame.zip(bodies.filter(|((first, _), (second, _))| first != second))
    else {
        return instance
            .warn(node, "It has no joint: its other end is on the same body, or not in the scene");
    };
    // Avian panics on a joint between two static bodies.
    if [first, second].iter().all(|it| instance.world.get(*it) == Some(&RigidBody::Static)) {
        return instance.warn(node, "It has no joint: both of its ends are static");
    }
    let frames =
        [pose1.inverse_mul(joint_pose(frame)), pose2.inverse_mul(joint_pose(&other_frame))];
    let ([mut frame1, mut frame2], mirroring) = (frames, mirroring(frame));
    let linear_axis = |axis: Vec3| axis * mirroring;
    // Mirroring reverses the direction of a rotation.
    let angular_axis = |axis: Vec3| axis * mirroring * mirroring.x;
    // Lengths scale with the level but not with the node, whose scale is usually just that of its mesh.
    let level_scale = instance.root.pose.scale.max_element();
    let scaled = |limit: DistanceLimit| DistanceLimit {
        min: limit.min * level_scale,
        max: limit.max * level_scale,
    };
    frame1.translation += frame1.rotation * Vec3A::from(linear_axis(joint.offset) * level_scale);
    frame2.rotation *= Quat::from_scaled_axis(-angular_axis(joint.turn));
    if let JointKind::Ball { axis, .. } = joint.kind {
        // Avian centres the swing cone on a vector that it picks perpendicular to the twist axis. Rotate both joint
        // frames so that this vector is the file's axis.
        let rotation =
            Quat::from_rotation_arc(Vec3::Y.any_orthonormal_vector(), angular_axis(axis));
        (frame1.rotation, frame2.rotation) =
            (frame1.rotation * rotation, frame2.rotation * rotation);
    }
    if let JointKind::Slider { .. } = joint.kind {
        // Avian's motor is weaker the further its anchor is from the body. A slider doesn't rotate, so both anchors can
        // be moved to the driven body's origin.
        let is_dynamic = instance.world.get::<RigidBody>(second).is_some_and(RigidBody::is_dynamic);
        let driven = if is_dynamic { frame2 } else { frame1 };
        let shift = Isometry3d::from_translation(driven.inverse().translation);
        (frame1, frame2) = (frame1 * shift, frame2 * shift);
    }
    let (anchor1, anchor2) = (Vec3::from(frame1.translation), Vec3::from(frame2.translation));
    let (frame1, frame2) = (JointFrame::local(frame1), JointFrame::local(frame2));

    let entity = instance.spawn_child(node, frame, Vec3::ZERO);
    if let Some(other) = joint.other.filter(|_| !joint.collides) {
        disable_collisions(instance, entity, [(node, first), (other, second)]);
    }
    let mut entity = instance.world.entity_mut(entity);
    if joint.is_driven {
        entity.insert(KeepsMoving(vec![first, second]));
    }
    if !joint.constraints.is_empty() {
        let constraints =
            joint.constraints.iter().map(|it| in_joint_frame(*it, mirroring, level_scale));
        entity.insert(GenericJoint {
            bodies: [first, second],
            frames,
            constraints: constraints.collect(),
        });
    }
    let rope =
        DistanceJoint::new(first, second).with_local_anchor1(anchor1).with_local_anchor2(anchor2);
    match joint.kind {
        JointKind::Fixed => {
            entity.insert(FixedJoint { frame1, frame2, ..FixedJoint::new(first, second) })
        }
        JointKind::Hinge { axis, limit, motor } => {
            let defaults = RevoluteJoint::new(first, second);
            let motor = motor.map(|it| AngularMotor {
                motor_model: per_substep(it.motor_model, entity.world()),
                ..it
            });
            entity.insert(RevoluteJoint {
                frame1,
                frame2,
                hinge_axis: angular_axis(axis),
                angle_limit: limit,
                motor: motor.unwrap_or(defaults.motor),
                ..defaults
            })
        }
        JointKind::Slider { axis, limit, motor } => {
            let defaults = PrismaticJoint::new(first, second);
            let motor = motor.map(|it| LinearMotor {
                target_position: it.target_position * level_scale,
                motor_model: per_substep(it.motor_model, entity.world()),
                ..it
            });
            entity.insert(PrismaticJoint {
                frame1,
                frame2,
                slider_axis: linear_axis(axis),
                limits: limit.map(scaled),
                motor: motor.unwrap_or(defaults.motor),
                ..defaults
            })
        }
        JointKind::Ball { swing, twist, .. } => entity.insert(SphericalJoint {
            frame1,
            frame2,
            twist_axis: Vec3::Y,
            swing_limit: swing,
            twist_limit: twist,
            ..SphericalJoint::new(first, second)
        }),
        JointKind::Rope(limit) => entity.insert(DistanceJoint { limits: scaled(limit), ..rope }),
        // A rope that is never taut, so that avian knows the bodies to be jointed.
        JointKind::Free => entity.insert(rope.with_limits(0.0, f32::MAX)),
    };
}
