//! Adds the joints between a level's rigid bodies.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::instance::{LevelInstance, NodeFrame};
use crate::physics_description::{JointKind, JointPlan};

/// Gives the static end of each joint a rigid body of its own, unless the level is inside another body.
///
/// A joint can disable collisions between its two bodies. If the static end were the level's root, that would disable
/// collisions with all of the level's ground.
pub(super) fn add_static_ends(instance: &mut LevelInstance) {
    let plan = instance.plan;
    let joints = instance
        .physics_nodes
        .iter()
        .filter_map(|node| Some([*node, plan.nodes[*node].joint.as_ref()?.other]));
    for end in joints.flatten().filter(|_| instance.enclosing.is_none()).collect::<Vec<_>>() {
        if instance.lineage(end).all(|node| plan.nodes[node].motion.is_none()) {
            let solid = instance.lineage(end).find(|node| plan.nodes[*node].solid.is_some());
            if let Some(frame) = instance.frames[solid.unwrap_or(end)] {
                instance.insert(frame.entity, RigidBody::Static);
            }
        }
    }
}

/// The rigid body that `node` is part of, and the node's pose relative to that body. `enclosing` is the world pose of
/// the body that the level is in.
fn joint_end(
    instance: &LevelInstance,
    node: usize,
    enclosing: Option<Transform>,
) -> Option<(Entity, Isometry3d)> {
    let frame = instance.frames[node]?;
    let mut frames_upward = instance.lineage(node).filter_map(|node| instance.frames[node]);
    let body_frame =
        frames_upward.find(|frame| instance.world.get::<RigidBody>(frame.entity).is_some());
    let (body, pose) =
        body_frame.map(|it| (it.entity, it.pose)).or(instance.enclosing.zip(enclosing))?;
    let node_pose = Isometry3d::new(frame.node_to_world.translation, frame.pose.rotation);
    Some((body, pose.to_isometry().inverse_mul(node_pose)))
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
    let ends =
        joint_end(instance, node, enclosing).zip(joint_end(instance, joint.other, enclosing));
    let Some(((first, mut frame1), (second, mut frame2))) =
        ends.filter(|((first, _), (second, _))| first != second)
    else {
        return instance
            .warn(node, "It has no joint: its other end is on the same body, or not in the scene");
    };
    let linear_axis = |axis: Vec3| frame.node_to_entity.transform_vector3(axis).normalize_or(axis);
    // Mirroring reverses the direction of a rotation.
    let angular_axis =
        |axis: Vec3| linear_axis(axis) * frame.node_to_entity.matrix3.determinant().signum();
    // Lengths scale with the level but not with the node, whose scale is usually just that of its mesh.
    let level_scale = instance.root.pose.scale.max_element();
    let scaled = |limit: DistanceLimit| DistanceLimit {
        min: limit.min * level_scale,
        max: limit.max * level_scale,
    };
    let offset = linear_axis(joint.offset) * joint.offset.length() * level_scale;
    frame1.translation += frame1.rotation * Vec3A::from(offset);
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
    let (frame1, frame2, compliance) =
        (JointFrame::local(frame1), JointFrame::local(frame2), joint.compliance);

    let entity = instance.spawn_child(node, frame, Vec3::ZERO);
    let mut entity = instance.world.entity_mut(entity);
    if !joint.collides {
        entity.insert(JointCollisionDisabled);
    }
    match joint.kind {
        JointKind::Fixed => entity.insert(FixedJoint {
            frame1,
            frame2,
            point_compliance: compliance.point,
            angle_compliance: compliance.angle,
            ..FixedJoint::new(first, second)
        }),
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
                point_compliance: compliance.point,
                limit_compliance: compliance.limit,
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
                angle_compliance: compliance.angle,
                limit_compliance: compliance.limit,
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
            point_compliance: compliance.point,
            swing_compliance: compliance.limit,
            twist_compliance: compliance.limit,
            ..SphericalJoint::new(first, second)
        }),
        JointKind::Rope(limit) => entity.insert(DistanceJoint {
            limits: scaled(limit),
            compliance: compliance.point,
            ..DistanceJoint::new(first, second)
                .with_local_anchor1(anchor1)
                .with_local_anchor2(anchor2)
        }),
    };
}
