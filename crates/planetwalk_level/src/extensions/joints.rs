//! Plans a generic six-degree-of-freedom joint, which glTF describes as a list of limits and drives.
//!
//! 1. Check the limits, and merge those that lock axes equally firmly.
//! 2. Reduce the hard limits to what each of the three linear and three angular axes may do: move freely, move within
//!    a range, or not move.
//! 3. If that pattern is one of avian's five joints (fixed, hinge, slider, ball or distance), use it. A hinge or a
//!    slider also takes the drive on its free axis.
//! 4. Leave all the rest to our own generic joint: the soft limits, the other drives, and hard limits in any other
//!    pattern.

use std::f32::consts::{PI, TAU};

use avian3d::prelude::*;
use bevy::prelude::*;

use super::json::{Drive, JointSettings, Limit};
use crate::{
    physics_description::{JointKind, JointPlan},
    simulation::{Constraint, Measure, Spring},
};

/// Stands in for infinity: the end of a range that the file leaves open, and the damping of a plain motor.
const UNLIMITED: f32 = 1e6;
/// An angle's range leaves at least this many radians of the circle out. A solver sees angles only modulo a turn, so a
/// body that crosses the gap in one substep is not stopped. At avian's default rate, that takes 19 rad/s.
const MIN_ANGLE_GAP: f32 = 0.1;
/// Exporters round half a turn. An angle within this many radians of it counts as that.
const ANGLE_ROUNDING: f32 = 2e-3;

/// A checked limit on linear or on angular axes.
#[derive(Clone, Copy)]
struct AxisLimit {
    is_angular: bool,
    axes: BVec3,
    /// On several axes, this is the range of a distance or of a cone's angle.
    range: (f32, f32),
    spring: Option<Spring>,
}

impl AxisLimit {
    /// Reads the linear or the angular part of `limit`. Returns `None` if that restricts nothing.
    fn read(limit: &Limit, is_angular: bool) -> Result<Option<Self>, String> {
        let listed = if is_angular { &limit.angular_axes } else { &limit.linear_axes };
        let end = |value: f32| value.clamp(-UNLIMITED, UNLIMITED);
        let (min, max) = (limit.min.map_or(-UNLIMITED, end), limit.max.map_or(UNLIMITED, end));
        if min > max || listed.iter().any(|axis| *axis > 2) {
            return Err(
                "its joint has an axis out of range, or a limit whose `min` is above its `max`"
                    .into(),
            );
        }
        let axes = BVec3::from([0, 1, 2].map(|axis| listed.contains(&axis)));
        let range = match indices(axes).count() {
            0 => None,
            1 if is_angular => angle_range(min, max),
            1 => Some((min, max)),
            _ => Some((min.max(0.0), max.max(0.0))),
        };
        let stiffness = limit.stiffness.filter(|stiffness| (0.0..f32::MAX).contains(stiffness));
        let spring = stiffness.map(|stiffness| Spring {
            stiffness,
            damping: limit.damping.clamp(0.0, f32::MAX),
            ignores_mass: false,
            target_velocity: 0.0,
            max_force: f32::MAX,
        });
        Ok(range.map(|range| Self { is_angular, axes, range, spring }))
    }

    fn is_lock(&self) -> bool {
        self.range == (0.0, 0.0)
    }

    /// The same limit, for our generic joint.
    fn constraints(&self) -> Vec<Constraint> {
        let axes: Vec<_> = indices(self.axes).collect();
        let measures = match (self.is_angular, &axes[..]) {
            // One spring for each axis pulls as one for all of them does, and also damps a movement round the centre.
            (false, _) if axes.len() == 1 || self.is_lock() && self.spring.is_some() => {
                axes.into_iter().map(Measure::Along).collect()
            }
            (false, _) => vec![Measure::Distance(self.axes)],
            (true, &[axis]) => vec![Measure::Twist(axis)],
            (true, &[first, second]) => vec![Measure::Swing(3 - first - second)],
            (true, _) => vec![Measure::Angle],
        };
        let ((min, max), spring) = (self.range, self.spring);
        measures.into_iter().map(|measure| Constraint { measure, min, max, spring }).collect()
    }
}

fn indices(axes: BVec3) -> impl Iterator<Item = usize> {
    (0..3).filter(move |axis| axes.test(*axis))
}

/// The range of an angle about one axis, as less than a full turn. Returns `None` if it allows every angle.
fn angle_range(min: f32, max: f32) -> Option<(f32, f32)> {
    if min < ANGLE_ROUNDING - PI && max > PI - ANGLE_ROUNDING {
        return None;
    }
    // An open end is at half a turn, where the angle wraps.
    let min = if min == -UNLIMITED { max.min(-PI) } else { min };
    let max = if max == UNLIMITED { min.max(PI) } else { max };
    let widest = TAU - MIN_ANGLE_GAP;
    Some(if max > -min { (min, max.min(min + widest)) } else { (min.max(max - widest), max) })
}

/// Reads all limits, and merges the locks that are equally firm. Two angles that are locked one by one would have no
/// meaning once the third has made half a turn.
fn read_limits(settings: &JointSettings) -> Result<Vec<AxisLimit>, String> {
    let mut limits: Vec<AxisLimit> = Vec::new();
    for (limit, is_angular) in settings.limits.iter().flat_map(|it| [(it, true), (it, false)]) {
        let Some(new) = AxisLimit::read(limit, is_angular)? else {
            continue;
        };
        let is_alike = |old: &&mut AxisLimit| {
            old.is_lock()
                && new.is_lock()
                && (old.is_angular, old.spring) == (is_angular, new.spring)
        };
        match limits.iter_mut().find(is_alike) {
            Some(old) => old.axes |= new.axes,
            None => limits.push(new),
        }
    }
    Ok(limits)
}

/// What the hard limits leave of the three linear axes, or of the three angular ones.
#[derive(Default)]
struct Axes {
    /// The range of each axis by itself. `None` is free.
    ranges: [Option<(f32, f32)>; 3],
    /// A limit on several axes together that is no lock: a distance, or a cone.
    combined: Option<AxisLimit>,
}

impl Axes {
    /// Returns `None` if two limits are on one axis, which none of avian's joints can express.
    fn new<'l>(limits: impl Iterator<Item = &'l AxisLimit>) -> Option<Self> {
        let (mut all, mut taken) = (Self::default(), BVec3::FALSE);
        for limit in limits {
            if (taken & limit.axes).any() {
                return None;
            }
            taken |= limit.axes;
            if limit.is_lock() || indices(limit.axes).count() == 1 {
                indices(limit.axes).for_each(|axis| all.ranges[axis] = Some(limit.range));
            } else {
                all.combined = Some(*limit);
            }
        }
        Some(all)
    }

    /// The indices of the axes that can move.
    fn unlocked(&self) -> Vec<usize> {
        (0..3).filter(|axis| self.ranges[*axis].is_none_or(|(min, max)| min < max)).collect()
    }

    /// The value at which each axis is locked, or zero for one that is not.
    fn locked_at(&self) -> Vec3 {
        self.ranges.map(|range| range.filter(|(min, max)| min == max).map_or(0.0, |it| it.0)).into()
    }

    /// The middle of each axis's range, or zero for a free one.
    fn middle(&self) -> Vec3 {
        self.ranges.map(|range| range.map_or(0.0, |(min, max)| min.midpoint(max))).into()
    }

    /// The limit on an angle, measured from the middle of its range. Avian's angles wrap at half a turn, so a limit
    /// that ended there would throw its body to the other end.
    fn centered_limit(&self, axis: usize) -> Option<AngleLimit> {
        self.ranges[axis].map(|(min, max)| AngleLimit::new(0.5 * (min - max), 0.5 * (max - min)))
    }
}

/// Plans a joint to the node with the index `other`, or to the level itself.
pub(super) fn read(
    settings: &JointSettings,
    other: Option<usize>,
    collides: bool,
    warnings: &mut Vec<String>,
) -> Result<JointPlan, String> {
    let (mut hard, soft): (Vec<_>, Vec<_>) =
        read_limits(settings)?.into_iter().partition(|limit| limit.spring.is_none());
    let mut drives: Vec<_> = settings.drives.iter().filter(|drive| is_usable(drive)).collect();
    if drives.len() < settings.drives.len() {
        warnings.push(
            "A drive of its joint is left out: its type, its axis or a number is wrong".into(),
        );
    }
    let is_driven = !drives.is_empty();
    let [linear, angular] = [false, true]
        .map(|is_angular| Axes::new(hard.iter().filter(|it| it.is_angular == is_angular)));
    let matched = linear.zip(angular).and_then(|(linear, angular)| {
        let kind = matching_joint(&linear, &angular, &mut drives)?;
        Some((kind, linear.locked_at(), angular.middle()))
    });
    if matched.is_some() {
        hard.clear();
    }
    let (kind, offset, turn) = matched.unwrap_or((JointKind::Free, Vec3::ZERO, Vec3::ZERO));
    // The position comes last, as in avian's joints, because a gap there shows the most.
    hard.sort_by_key(|limit| !limit.is_angular);
    let limits = soft.iter().chain(&hard).flat_map(AxisLimit::constraints);
    let constraints = drives.into_iter().map(drive_constraint).chain(limits).collect();
    Ok(JointPlan { other, kind, offset, turn, constraints, is_driven, collides })
}

/// The avian joint that has exactly these limits, if there is one. A drive that it takes is removed from `drives`.
fn matching_joint(linear: &Axes, angular: &Axes, drives: &mut Vec<&Drive>) -> Option<JointKind> {
    let mut take_drive = |kind: &str, axis| {
        let index = drives.iter().position(|it| it.r#type == kind && it.axis == axis)?;
        Some(drives.remove(index))
    };
    // The joint's frames can be turned about only one axis.
    let turned: Vec<_> = indices(angular.middle().cmpne(Vec3::ZERO)).collect();
    let is_turned_about = |axis| turned.iter().all(|turned| *turned == axis);
    Some(match (&linear.unlocked()[..], &angular.unlocked()[..]) {
        ([], []) if turned.len() < 2 => JointKind::Fixed,
        ([], &[axis]) if is_turned_about(axis) => {
            let motor = take_drive("angular", axis).map(|drive| AngularMotor {
                enabled: true,
                target_velocity: drive.velocity_target,
                target_position: drive.position_target - angular.middle()[axis],
                max_torque: max_force(drive),
                motor_model: motor_model(drive),
            });
            JointKind::Hinge { axis: Vec3::AXES[axis], limit: angular.centered_limit(axis), motor }
        }
        ([], _) => ball_joint(angular)?,
        (&[axis], []) if turned.len() < 2 => {
            let limit = linear.ranges[axis].map(|(min, max)| DistanceLimit { min, max });
            let motor = take_drive("linear", axis).map(|drive| LinearMotor {
                enabled: true,
                target_velocity: drive.velocity_target,
                target_position: drive.position_target,
                max_force: max_force(drive),
                motor_model: motor_model(drive),
            });
            JointKind::Slider { axis: Vec3::AXES[axis], limit, motor }
        }
        _ => {
            let is_free = angular.combined.is_none() && angular.ranges == [None; 3];
            let (min, max) = linear.combined.filter(|it| it.axes.all() && is_free)?.range;
            JointKind::Rope(DistanceLimit { min, max })
        }
    })
}

/// A ball joint, if the limits are no more than a twist about one axis and a cone around it.
fn ball_joint(angular: &Axes) -> Option<JointKind> {
    let is_twist_axis = |axis: &usize| {
        (0..3).all(|other| other == *axis || angular.ranges[other].is_none())
            && angular.combined.is_none_or(|cone| !cone.axes.test(*axis) && cone.range.0 == 0.0)
    };
    let axis = (0..3).find(is_twist_axis)?;
    let swing = angular.combined.map(|cone| AngleLimit::new(-cone.range.1, cone.range.1));
    Some(JointKind::Ball { axis: Vec3::AXES[axis], swing, twist: angular.centered_limit(axis) })
}

/// Whether a drive has a known type and axis, and its targets, stiffness and damping are finite.
fn is_usable(drive: &Drive) -> bool {
    let sum = drive.position_target + drive.velocity_target + drive.stiffness + drive.damping;
    sum.is_finite() && drive.axis < 3 && matches!(&*drive.r#type, "linear" | "angular")
}

fn max_force(drive: &Drive) -> f32 {
    drive.max_force.filter(|force| *force > 0.0).map_or(f32::MAX, |force| force.min(f32::MAX))
}

/// Exporters write a plain motor, which is meant to hold its speed, as damping without stiffness.
fn is_plain_motor(drive: &Drive) -> bool {
    drive.mode == "acceleration" && drive.stiffness <= 0.0 && drive.damping >= 1.0
}

/// Converts a drive for our generic joint.
fn drive_constraint(drive: &Drive) -> Constraint {
    let measure = if drive.r#type == "linear" { Measure::Along } else { Measure::Twist };
    let spring = Spring {
        stiffness: drive.stiffness.max(0.0),
        damping: if is_plain_motor(drive) { UNLIMITED } else { drive.damping.max(0.0) },
        ignores_mass: drive.mode == "acceleration",
        target_velocity: drive.velocity_target,
        max_force: max_force(drive),
    };
    let target = drive.position_target;
    Constraint { measure: measure(drive.axis), min: target, max: target, spring: Some(spring) }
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
        _ if is_plain_motor(drive) => MotorModel::AccelerationBased { stiffness, damping: 1.0 },
        "acceleration" => MotorModel::SpringDamper {
            frequency: angular_frequency / TAU,
            damping_ratio: damping / (2.0 * angular_frequency),
        },
        _ => MotorModel::ForceBased { stiffness, damping },
    }
}
