//! Joins the bodies.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::instance::{Frame, Instance};
use crate::plan::{Joint, JointKind};

/// Gives the static end of each joint a body of its own. A joint can switch off the collisions between its
/// bodies, and that must not be with all of the level's ground.
pub(super) fn add_anchors(instance: &mut Instance) {
    let plan = instance.plan;
    let joints = instance
        .order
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

/// The body that a node is part of, and the node's frame in that body.
fn end_at(
    instance: &Instance,
    node: usize,
    enclosing: Option<Transform>,
) -> Option<(Entity, Isometry3d)> {
    let frame = instance.frames[node]?;
    let mut above = instance.lineage(node).filter_map(|node| instance.frames[node]);
    let own = above.find(|frame| instance.world.get::<RigidBody>(frame.entity).is_some());
    let (body, pose) = own.map(|it| (it.entity, it.pose)).or(instance.enclosing.zip(enclosing))?;
    let place = Isometry3d::new(frame.true_map.translation, frame.pose.rotation);
    Some((body, pose.to_isometry().inverse_mul(place)))
}

/// Avian applies a motor's force as an impulse in each substep.
fn per_substep(model: MotorModel, world: &World) -> MotorModel {
    let MotorModel::ForceBased { stiffness, damping } = model else {
        return model;
    };
    let tick = world.get_resource::<Time<Fixed>>().copied().unwrap_or_default().timestep();
    let substeps = world.get_resource::<SubstepCount>().copied().unwrap_or_default();
    let seconds = tick.as_secs_f32() / substeps.0.max(1) as f32;
    MotorModel::ForceBased { stiffness: stiffness * seconds, damping: damping * seconds }
}

/// `enclosing` is the pose of the body that the level is in.
pub(super) fn add_joint(
    instance: &mut Instance,
    (node, frame): (usize, &Frame),
    joint: &Joint,
    enclosing: Option<Transform>,
) {
    let ends = end_at(instance, node, enclosing).zip(end_at(instance, joint.other, enclosing));
    let Some(((first, mut frame1), (second, mut frame2))) = ends.filter(|it| it.0.0 != it.1.0)
    else {
        return instance
            .warn(node, "It has no joint: its other end is on the same body, or not in the scene");
    };
    let along = |axis: Vec3| frame.correction.transform_vector3(axis).normalize_or(axis);
    // A mirror turns the sense of an angle round.
    let about = |axis: Vec3| along(axis) * frame.correction.matrix3.determinant().signum();
    // Lengths grow with the level, but not with a node, whose scale is usually just that of its mesh.
    let size = instance.root.pose.scale.max_element();
    let scaled =
        |limit: DistanceLimit| DistanceLimit { min: limit.min * size, max: limit.max * size };
    let offset = along(joint.offset) * joint.offset.length() * size;
    frame1.translation += frame1.rotation * Vec3A::from(offset);
    if let JointKind::Ball { axis, .. } = joint.kind {
        // Avian's cone lies round the vector that it picks across its twist axis.
        let turn = Quat::from_rotation_arc(Vec3::Y.any_orthonormal_vector(), about(axis));
        (frame1.rotation, frame2.rotation) = (frame1.rotation * turn, frame2.rotation * turn);
    }
    if let JointKind::Slider { .. } = joint.kind {
        // Avian's motor is the weaker the further its anchor is from the body. Nothing turns, so that can move.
        let is_dynamic = instance.world.get::<RigidBody>(second).is_some_and(RigidBody::is_dynamic);
        let driven = if is_dynamic { frame2 } else { frame1 };
        let shift = Isometry3d::from_translation(driven.inverse().translation);
        (frame1, frame2) = (frame1 * shift, frame2 * shift);
    }
    let (anchor1, anchor2) = (Vec3::from(frame1.translation), Vec3::from(frame2.translation));
    let (frame1, frame2, soft) =
        (JointFrame::local(frame1), JointFrame::local(frame2), joint.compliance);

    let entity = instance.spawn_part(node, frame, Vec3::ZERO);
    let mut entity = instance.world.entity_mut(entity);
    if !joint.collides {
        entity.insert(JointCollisionDisabled);
    }
    match joint.kind {
        JointKind::Fixed => entity.insert(FixedJoint {
            frame1,
            frame2,
            point_compliance: soft.of_place,
            angle_compliance: soft.of_angle,
            ..FixedJoint::new(first, second)
        }),
        JointKind::Hinge { axis, limit, motor } => {
            let plain = RevoluteJoint::new(first, second);
            let motor = motor.map(|it| AngularMotor {
                motor_model: per_substep(it.motor_model, entity.world()),
                ..it
            });
            entity.insert(RevoluteJoint {
                frame1,
                frame2,
                hinge_axis: about(axis),
                angle_limit: limit,
                point_compliance: soft.of_place,
                limit_compliance: soft.of_limit,
                motor: motor.unwrap_or(plain.motor),
                ..plain
            })
        }
        JointKind::Slider { axis, limit, motor } => {
            let plain = PrismaticJoint::new(first, second);
            let motor = motor.map(|it| LinearMotor {
                target_position: it.target_position * size,
                motor_model: per_substep(it.motor_model, entity.world()),
                ..it
            });
            entity.insert(PrismaticJoint {
                frame1,
                frame2,
                slider_axis: along(axis),
                limits: limit.map(scaled),
                angle_compliance: soft.of_angle,
                limit_compliance: soft.of_limit,
                motor: motor.unwrap_or(plain.motor),
                ..plain
            })
        }
        JointKind::Ball { swing, twist, .. } => entity.insert(SphericalJoint {
            frame1,
            frame2,
            twist_axis: Vec3::Y,
            swing_limit: swing,
            twist_limit: twist,
            point_compliance: soft.of_place,
            swing_compliance: soft.of_limit,
            twist_compliance: soft.of_limit,
            ..SphericalJoint::new(first, second)
        }),
        JointKind::Rope(limit) => entity.insert(DistanceJoint {
            limits: scaled(limit),
            compliance: soft.of_place,
            ..DistanceJoint::new(first, second)
                .with_local_anchor1(anchor1)
                .with_local_anchor2(anchor2)
        }),
    };
}
