//! Chooses the avian joint for a generic six-degree-of-freedom joint, which glTF describes as a list of limits.
//!
//! 1. Reduce the limits to what each of the three linear and three angular axes may do: move freely, move within a
//!    range, or not move.
//! 2. Match that pattern to one of avian's five joints: fixed, hinge, slider, ball or distance.
//! 3. If none matches exactly, use the nearest one and warn. If two or more linear axes can move and one of them is
//!    unlimited, there is no joint.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::json::{Drive, JointSettings, Limit};
use crate::physics_description::{JointCompliance, JointKind, JointPlan};

/// Stands in for infinity: the end of a range that the file leaves open, and the greatest compliance.
const UNLIMITED: f32 = 1e6;

/// How a joint may move along or about one axis. Values are in metres or radians.
#[derive(Clone, Copy, Default, PartialEq)]
enum AxisMotion {
    #[default]
    Free,
    Locked(f32),
    Between(f32, f32),
}

impl AxisMotion {
    fn range(self) -> Option<(f32, f32)> {
        match self {
            Self::Free => None,
            Self::Locked(value) => Some((value, value)),
            Self::Between(min, max) => Some((min, max)),
        }
    }

    /// The furthest that the axis may move from zero, in either direction.
    fn max_extent(self) -> f32 {
        self.range().map_or(UNLIMITED, |(min, max)| min.abs().max(max.abs()))
    }
}

/// The three linear axes, or the three angular ones.
#[derive(Default)]
struct Axes {
    motion: [AxisMotion; 3],
    /// The latest limit that applies to several of the axes together.
    combined: Option<CombinedLimit>,
    /// The greatest compliance (inverse stiffness) among the limits.
    compliance: f32,
}

/// A limit on several axes together: a distance for linear axes, or a cone for angular ones.
#[derive(Clone, Copy)]
struct CombinedLimit {
    axis_count: usize,
    min: f32,
    max: f32,
}

impl Axes {
    /// Applies `limit` to the `axes` with these indices.
    fn restrict(&mut self, axes: &[usize], limit: &Limit) -> Result<(), String> {
        let (min, max) = (
            limit.min.unwrap_or(-UNLIMITED).max(-UNLIMITED),
            limit.max.unwrap_or(UNLIMITED).min(UNLIMITED),
        );
        if min > max || axes.iter().any(|axis| *axis > 2) {
            return Err(
                "its joint has an axis out of range, or a limit whose `min` is above its `max`"
                    .into(),
            );
        }
        let motion = match axes {
            [] => return Ok(()),
            [_] if min == max => AxisMotion::Locked(min),
            [_] => AxisMotion::Between(min, max),
            _ if max <= 0.0 => AxisMotion::Locked(0.0),
            _ => {
                self.combined =
                    Some(CombinedLimit { axis_count: axes.len(), min: min.max(0.0), max });
                AxisMotion::Between(-max, max)
            }
        };
        axes.iter().for_each(|axis| self.motion[*axis] = motion);
        let stiffness = limit.stiffness.filter(|stiffness| *stiffness >= 0.0);
        self.compliance =
            self.compliance.max(stiffness.map_or(0.0, |it| it.recip().min(UNLIMITED)));
        Ok(())
    }

    /// The indices of the axes that are not locked.
    fn unlocked(&self) -> Vec<usize> {
        (0..3).filter(|axis| !matches!(self.motion[*axis], AxisMotion::Locked(_))).collect()
    }

    /// The value at which each axis is locked, or zero for one that is not.
    fn locked_at(&self) -> Vec3 {
        self.motion.map(|it| if let AxisMotion::Locked(value) = it { value } else { 0.0 }).into()
    }
}

/// Plans a joint to the node with the index `other`. Returns `None`, with a warning, if avian has nothing like it.
pub(super) fn read(
    settings: &JointSettings,
    other: usize,
    collides: bool,
    warnings: &mut Vec<String>,
) -> Result<Option<JointPlan>, String> {
    let (mut linear, mut angular) = (Axes::default(), Axes::default());
    for limit in &settings.limits {
        linear.restrict(&limit.linear_axes, limit)?;
        angular.restrict(&limit.angular_axes, limit)?;
    }
    let Some((kind, is_exact)) = closest_joint(&linear, &angular, &settings.drives) else {
        warnings.push("It has no joint: avian has none that leaves its place so free".into());
        return Ok(None);
    };
    let motors = match &kind {
        JointKind::Hinge { motor, .. } => usize::from(motor.is_some()),
        JointKind::Slider { motor, .. } => usize::from(motor.is_some()),
        _ => 0,
    };
    if !is_exact || angular.locked_at() != Vec3::ZERO {
        warnings.push("Avian has no joint with its limits, so it has the nearest".into());
    } else if motors < settings.drives.len() {
        warnings
            .push("A drive of its joint is left out: avian drives only a hinge or a slider".into());
    }
    let compliance = match kind {
        JointKind::Slider { .. } => {
            JointCompliance { limit: linear.compliance, angle: angular.compliance, ..default() }
        }
        JointKind::Fixed => {
            JointCompliance { point: linear.compliance, angle: angular.compliance, ..default() }
        }
        _ => JointCompliance { point: linear.compliance, limit: angular.compliance, ..default() },
    };
    Ok(Some(JointPlan { other, kind, offset: linear.locked_at(), compliance, collides }))
}

/// The avian joint that is closest to these limits, and whether it matches them exactly.
fn closest_joint(linear: &Axes, angular: &Axes, drives: &[Drive]) -> Option<(JointKind, bool)> {
    let drive = |kind: &str, axis| {
        drives.iter().find(|it| it.r#type == kind && it.axis == axis && has_finite_values(it))
    };
    Some(match (&linear.unlocked()[..], &angular.unlocked()[..]) {
        ([], []) => (JointKind::Fixed, true),
        ([], &[axis]) => {
            let limit = angular.motion[axis].range().map(|(min, max)| angle_limit(min, max));
            let motor = drive("angular", axis).map(|drive| AngularMotor {
                enabled: true,
                target_velocity: drive.velocity_target,
                target_position: drive.position_target,
                max_torque: drive.max_force.unwrap_or(f32::MAX).max(0.0),
                motor_model: motor_model(drive),
            });
            (JointKind::Hinge { axis: Vec3::AXES[axis], limit, motor }, true)
        }
        ([], _) => ball_joint(angular),
        (&[axis], rotating_axes) => {
            let limit = linear.motion[axis].range().map(|(min, max)| DistanceLimit { min, max });
            let motor = drive("linear", axis).map(|drive| LinearMotor {
                enabled: true,
                target_velocity: drive.velocity_target,
                target_position: drive.position_target,
                max_force: drive.max_force.unwrap_or(f32::MAX).max(0.0),
                motor_model: motor_model(drive),
            });
            (JointKind::Slider { axis: Vec3::AXES[axis], limit, motor }, rotating_axes.is_empty())
        }
        _ if linear.motion.contains(&AxisMotion::Free) => return None,
        (unlocked, _) => {
            let longest =
                unlocked.iter().map(|axis| linear.motion[*axis].max_extent()).fold(0.0, f32::max);
            let CombinedLimit { axis_count, min, max } =
                linear.combined.unwrap_or(CombinedLimit { axis_count: 0, min: 0.0, max: longest });
            (
                JointKind::Rope(DistanceLimit { min, max }),
                axis_count == 3 && angular.motion == [AxisMotion::Free; 3],
            )
        }
    })
}

/// A ball joint, and whether it matches the limits exactly.
///
/// The twist axis is the one whose two other axes have equal limits, or else the most tightly limited one.
fn ball_joint(angular: &Axes) -> (JointKind, bool) {
    let others = |axis: usize| [angular.motion[(axis + 1) % 3], angular.motion[(axis + 2) % 3]];
    let tightest = (0..3)
        .min_by(|a, b| angular.motion[*a].max_extent().total_cmp(&angular.motion[*b].max_extent()));
    let axis = (0..3).find(|axis| others(*axis)[0] == others(*axis)[1]).or(tightest).unwrap_or(0);
    let cone = others(axis).map(AxisMotion::max_extent).into_iter().fold(0.0, f32::max);
    let swing = (cone < UNLIMITED).then(|| angle_limit(-cone, cone));
    let twist = angular.motion[axis].range().map(|(min, max)| angle_limit(min, max));
    let is_exact = others(axis) == [AxisMotion::Free; 2]
        || angular.combined.is_some_and(|it| it.axis_count == 2);
    (JointKind::Ball { axis: Vec3::AXES[axis], swing, twist }, is_exact)
}

fn angle_limit(min: f32, max: f32) -> AngleLimit {
    use std::f32::consts::PI;
    AngleLimit { min: min.clamp(-PI, PI), max: max.clamp(-PI, PI) }
}

/// Whether a drive's targets, stiffness and damping are finite.
fn has_finite_values(drive: &Drive) -> bool {
    (drive.position_target + drive.velocity_target + drive.stiffness + drive.damping).is_finite()
}

/// Converts a drive's stiffness and damping to an avian motor model.
///
/// Of avian's models, only the spring-damper has physical units. A force-based model is scaled to the substep when the
/// joint is spawned.
fn motor_model(drive: &Drive) -> MotorModel {
    /// A spring's angular frequency is raised to at least this many rad/s, because the damping ratio is divided by
    /// it. Such a spring is so weak that only its damping has an effect.
    const MIN_ANGULAR_FREQUENCY: f32 = 1e-3;
    let (stiffness, damping) = (drive.stiffness.max(0.0), drive.damping.max(0.0));
    let angular_frequency = stiffness.sqrt().max(MIN_ANGULAR_FREQUENCY);
    match drive.mode.as_str() {
        // Exporters write a plain motor, which is meant to hold its speed, as damping without stiffness.
        "acceleration" if stiffness == 0.0 && damping >= 1.0 => {
            MotorModel::AccelerationBased { stiffness, damping: 1.0 }
        }
        "acceleration" => MotorModel::SpringDamper {
            frequency: angular_frequency / std::f32::consts::TAU,
            damping_ratio: damping / (2.0 * angular_frequency),
        },
        _ => MotorModel::ForceBased { stiffness, damping },
    }
}
