//! Undoes what Godot's add-on does to a joint when it exports `OMI_physics_joint`.
//!
//! The add-on copies the parameters of Godot's joints into the extension's fields, whose meanings differ. See
//! `gltf_physics_joint_settings.gd` in the `omigroup/omi-godot` repository.

use super::json::{JointSettings, Limit};

/// The greatest value that Godot's editor allows for a joint's softness.
const MAX_SOFTNESS: f32 = 16.0;
/// The greatest of Godot's default biases and softnesses. No real spring is this weak: it would let 1 kg sag by 10 m.
const MAX_DEFAULT_SOFTNESS: f32 = 1.0;
/// Godot's default number of physics steps in a second.
const STEPS_PER_SECOND: f32 = 60.0;

/// Rewrites `joint` so that it means by the standard what it meant in Godot. `generator` is the file's. It is not relied
/// on, because an optimiser that the file went through replaces it.
pub(super) fn correct(joint: &mut JointSettings, generator: Option<&str>) {
    let is_godot = generator.is_some_and(|name| name.starts_with("Godot"));
    let max_softness = if is_godot { MAX_SOFTNESS } else { MAX_DEFAULT_SOFTNESS };
    for mut limit in std::mem::take(&mut joint.limits) {
        // The stiffness is the solver's bias or softness: the fraction of a hard limit's error that one step corrects.
        limit.stiffness = limit.stiffness.filter(|stiffness| *stiffness > max_softness);
        match limit.min.zip(limit.max) {
            // This is how Godot says that an axis is free.
            Some((min, max)) if min > max && is_godot => {}
            // Axes with equal ranges are merged into one limit, which by the standard would be a distance or a cone.
            Some((min, _)) if min < 0.0 => {
                let alone = || Limit { linear_axes: vec![], angular_axes: vec![], ..limit };
                let linear = limit
                    .linear_axes
                    .iter()
                    .map(|axis| Limit { linear_axes: vec![*axis], ..alone() });
                let angular = limit
                    .angular_axes
                    .iter()
                    .map(|axis| Limit { angular_axes: vec![*axis], ..alone() });
                joint.limits.extend(linear.chain(angular));
            }
            _ => joint.limits.push(limit),
        }
    }
    for drive in &mut joint.drives {
        // Every drive is written as a linear one.
        let locks_axis = |limit: &Limit| {
            limit.linear_axes.contains(&drive.axis)
                && limit.min.is_some()
                && limit.min == limit.max
                && limit.stiffness.is_none()
        };
        let is_mistyped = drive.r#type == "linear" && joint.limits.iter().any(locks_axis);
        if is_mistyped {
            drive.r#type = "angular".into();
        }
        // A motor is written without the damping that would give it any force. An angular one has an impulse as its
        // limit.
        if drive.stiffness == 0.0 && drive.damping == 0.0 && drive.velocity_target != 0.0 {
            (drive.mode, drive.damping) = ("acceleration".into(), 1.0);
            drive.max_force =
                drive.max_force.map(|it| if is_mistyped { it * STEPS_PER_SECOND } else { it });
        }
    }
}
