//! Finds the avian joint for a list of limits.
//!
//! The limits are first sorted into what each of the six axes may do. Avian has five patterns of that. Any
//! other gets the nearest of them, and a warning.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::json::{Drive, JointSettings, Limit};
use crate::plan::{Joint, JointKind, Softness};

/// The end of a range that a file leaves open.
const FAR: f32 = 1e6;

#[derive(Clone, Copy, Default, PartialEq)]
enum Freedom {
    #[default]
    Free,
    Locked(f32),
    Between(f32, f32),
}

impl Freedom {
    fn range(self) -> Option<(f32, f32)> {
        match self {
            Self::Free => None,
            Self::Locked(at) => Some((at, at)),
            Self::Between(min, max) => Some((min, max)),
        }
    }

    fn reach(self) -> f32 {
        self.range().map_or(FAR, |(min, max)| min.abs().max(max.abs()))
    }
}

/// The three linear axes, or the three angular ones.
#[derive(Default)]
struct Axes {
    each: [Freedom; 3],
    /// A range on several axes at once, as a distance or a cone: how many those are, and the range.
    round: Option<(usize, f32, f32)>,
    compliance: f32,
}

impl Axes {
    fn restrict(&mut self, axes: &[usize], limit: &Limit) -> Result<(), String> {
        let (min, max) = (limit.min.unwrap_or(-FAR).max(-FAR), limit.max.unwrap_or(FAR).min(FAR));
        if min > max || axes.iter().any(|axis| *axis > 2) {
            return Err(
                "its joint has an axis out of range, or a limit whose `min` is above its `max`"
                    .into(),
            );
        }
        let freedom = match axes {
            [] => return Ok(()),
            [_] if min == max => Freedom::Locked(min),
            [_] => Freedom::Between(min, max),
            _ if max <= 0.0 => Freedom::Locked(0.0),
            _ => {
                self.round = Some((axes.len(), min.max(0.0), max));
                Freedom::Between(-max, max)
            }
        };
        axes.iter().for_each(|axis| self.each[*axis] = freedom);
        let stiffness = limit.stiffness.filter(|stiffness| *stiffness >= 0.0);
        self.compliance = self.compliance.max(stiffness.map_or(0.0, |it| it.recip().min(FAR)));
        Ok(())
    }

    fn open(&self) -> Vec<usize> {
        (0..3).filter(|axis| !matches!(self.each[*axis], Freedom::Locked(_))).collect()
    }

    fn locked_at(&self) -> Vec3 {
        self.each.map(|it| if let Freedom::Locked(at) = it { at } else { 0.0 }).into()
    }
}

pub(super) fn read(
    settings: &JointSettings,
    other: usize,
    collides: bool,
    warnings: &mut Vec<String>,
) -> Result<Option<Joint>, String> {
    let (mut linear, mut angular) = (Axes::default(), Axes::default());
    for limit in &settings.limits {
        linear.restrict(&limit.linear_axes, limit)?;
        angular.restrict(&limit.angular_axes, limit)?;
    }
    let Some((kind, is_exact)) = nearest(&linear, &angular, &settings.drives) else {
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
            Softness { of_limit: linear.compliance, of_angle: angular.compliance, ..default() }
        }
        JointKind::Fixed => {
            Softness { of_place: linear.compliance, of_angle: angular.compliance, ..default() }
        }
        _ => Softness { of_place: linear.compliance, of_limit: angular.compliance, ..default() },
    };
    Ok(Some(Joint { other, kind, offset: linear.locked_at(), compliance, collides }))
}

/// Also returns whether it is just what was asked for.
fn nearest(linear: &Axes, angular: &Axes, drives: &[Drive]) -> Option<(JointKind, bool)> {
    let drive = |kind: &str, axis| {
        drives.iter().find(|it| it.r#type == kind && it.axis == axis && is_sound(it))
    };
    Some(match (&linear.open()[..], &angular.open()[..]) {
        ([], []) => (JointKind::Fixed, true),
        ([], &[axis]) => {
            let limit = angular.each[axis].range().map(angle_limit);
            let motor = drive("angular", axis).map(|drive| AngularMotor {
                enabled: true,
                target_velocity: drive.velocity_target,
                target_position: drive.position_target,
                max_torque: drive.max_force.unwrap_or(f32::MAX).max(0.0),
                motor_model: model(drive),
            });
            (JointKind::Hinge { axis: Vec3::AXES[axis], limit, motor }, true)
        }
        ([], _) => ball(angular),
        (&[axis], turning) => {
            let limit = linear.each[axis].range().map(|(min, max)| DistanceLimit { min, max });
            let motor = drive("linear", axis).map(|drive| LinearMotor {
                enabled: true,
                target_velocity: drive.velocity_target,
                target_position: drive.position_target,
                max_force: drive.max_force.unwrap_or(f32::MAX).max(0.0),
                motor_model: model(drive),
            });
            (JointKind::Slider { axis: Vec3::AXES[axis], limit, motor }, turning.is_empty())
        }
        _ if linear.each.contains(&Freedom::Free) => return None,
        (open, _) => {
            let longest = open.iter().map(|axis| linear.each[*axis].reach()).fold(0.0, f32::max);
            let (axes, min, max) = linear.round.unwrap_or((0, 0.0, longest));
            (
                JointKind::Rope(DistanceLimit { min, max }),
                axes == 3 && angular.each == [Freedom::Free; 3],
            )
        }
    })
}

/// It twists about the axis whose freedom differs from that of the other two.
fn ball(angular: &Axes) -> (JointKind, bool) {
    let others = |axis: usize| [angular.each[(axis + 1) % 3], angular.each[(axis + 2) % 3]];
    let tightest =
        (0..3).min_by(|a, b| angular.each[*a].reach().total_cmp(&angular.each[*b].reach()));
    let axis = (0..3).find(|axis| others(*axis)[0] == others(*axis)[1]).or(tightest).unwrap_or(0);
    let cone = others(axis).map(Freedom::reach).into_iter().fold(0.0, f32::max);
    let swing = (cone < FAR).then(|| angle_limit((-cone, cone)));
    let twist = angular.each[axis].range().map(angle_limit);
    let is_exact = others(axis) == [Freedom::Free; 2] || angular.round.is_some_and(|it| it.0 == 2);
    (JointKind::Ball { axis: Vec3::AXES[axis], swing, twist }, is_exact)
}

fn angle_limit((min, max): (f32, f32)) -> AngleLimit {
    use std::f32::consts::PI;
    AngleLimit { min: min.clamp(-PI, PI), max: max.clamp(-PI, PI) }
}

fn is_sound(drive: &Drive) -> bool {
    (drive.position_target + drive.velocity_target + drive.stiffness + drive.damping).is_finite()
}

/// Of avian's models only the spring has physical units. A force is put right when the joint is spawned.
fn model(drive: &Drive) -> MotorModel {
    /// In rad/s: a spring so slack that only its damping counts.
    const SLACKEST: f32 = 1e-3;
    let (stiffness, damping) = (drive.stiffness.max(0.0), drive.damping.max(0.0));
    let rate = stiffness.sqrt().max(SLACKEST);
    match drive.mode.as_str() {
        // This is how a plain motor is exported, which is meant to hold its speed.
        "acceleration" if stiffness == 0.0 && damping >= 1.0 => {
            MotorModel::AccelerationBased { stiffness, damping: 1.0 }
        }
        "acceleration" => MotorModel::SpringDamper {
            frequency: rate / std::f32::consts::TAU,
            damping_ratio: damping / (2.0 * rate),
        },
        _ => MotorModel::ForceBased { stiffness, damping },
    }
}
