//! A six-degree-of-freedom joint, as a custom constraint of avian's XPBD solver.
//!
//! Each of avian's joints has a fixed set of free axes, one compliance for several axes, and no damping on its limits.
//! glTF gives each limit its own axes, stiffness and damping. In each substep, for each [`Constraint`] in turn:
//!
//! 1. Measure one distance or angle between the two joint frames, with its gradient.
//! 2. Find how far that is outside its range.
//! 3. Move both bodies along the gradient: all the way for a hard limit, or by one substep of a damped spring.
//!
//! See Müller et al., "Detailed Rigid Body Simulation with Extended Position Based Dynamics". Nothing is kept from one
//! step to the next, so there is nothing to roll back or to save.

use std::f32::consts::{PI, TAU};

use avian3d::{
    dynamics::{
        joints::EntityConstraint,
        solver::{
            schedule::SubstepSolverSystems,
            solver_body::{SolverBody, SolverBodyInertia},
            xpbd::{
                XpbdConstraint, XpbdConstraintSolverData, XpbdSolverSystems, prepare_xpbd_joint,
                solve_xpbd_joint,
            },
        },
    },
    prelude::*,
};
use bevy::{ecs::entity::MapEntities, math::ops, prelude::*};

/// Twist has no meaning once an axis has swung round to its opposite. It is left alone when one plus the cosine of the
/// swing is below this, which is from about 162°.
const MIN_TWIST_ALIGNMENT: f32 = 0.05;

/// Constraints between two bodies. The entity also needs one of avian's joints, which puts the bodies in one island.
#[derive(Component, MapEntities)]
#[require(PreparedFrames)]
pub(crate) struct GenericJoint {
    #[entities]
    pub bodies: [Entity; 2],
    /// The joint frames, each relative to its body.
    pub frames: [Isometry3d; 2],
    /// They are solved in order, so a later one wins a conflict.
    pub constraints: Vec<Constraint>,
}

/// Keeps one distance or angle within a range, in metres or radians.
#[derive(Clone, Copy)]
pub(crate) struct Constraint {
    pub measure: Measure,
    pub min: f32,
    pub max: f32,
    /// What pulls the value back into the range. `None` is a hard limit.
    pub spring: Option<Spring>,
}

/// A distance or an angle of the second joint frame, in the axes of the first.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    /// The signed distance along the axis with this index.
    Along(usize),
    /// The distance within these axes: from a line for two of them, and from a point for three.
    Distance(BVec3),
    /// The signed angle about the axis with this index, in a swing-twist decomposition.
    Twist(usize),
    /// The angle between the two frames' axes with this index.
    Swing(usize),
    /// The angle of the whole rotation.
    Angle,
}

/// A damped spring, for a soft limit or a drive.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Spring {
    /// In N/m or N·m/rad.
    pub stiffness: f32,
    /// In N·s/m or N·m·s/rad.
    pub damping: f32,
    /// Whether the stiffness and the damping give an acceleration instead of a force.
    pub ignores_mass: bool,
    /// The speed that the damping pulls toward.
    pub target_velocity: f32,
    /// In N or N·m.
    pub max_force: f32,
}

/// The joint frames in world space.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct PreparedFrames {
    rotations: [Quat; 2],
    /// From each body's centre of mass to its frame.
    arms: [Vec3; 2],
    /// From the first centre of mass to the second.
    center_offset: Vec3,
    /// Each body's linear and angular velocity at the end of the previous substep. Its present velocity has a substep
    /// of gravity in it that the joints have yet to take out, so damping would make a body at rest sag.
    velocities: [(Vec3, Vec3); 2],
}

impl XpbdConstraintSolverData for PreparedFrames {}

/// A measured value. Its rate of change is `linear · (v₂ − v₁) + angular[1] · ω₂ − angular[0] · ω₁`.
struct Measured {
    value: f32,
    linear: Vec3,
    angular: [Vec3; 2],
}

impl PreparedFrames {
    /// The frames after what the bodies have moved in this step so far.
    fn moved_with(&self, bodies: &[&mut SolverBody; 2]) -> Self {
        Self {
            rotations: [0, 1].map(|end| bodies[end].delta_rotation.0 * self.rotations[end]),
            arms: [0, 1].map(|end| bodies[end].delta_rotation.0 * self.arms[end]),
            center_offset: self.center_offset + bodies[1].delta_position - bodies[0].delta_position,
            ..*self
        }
    }

    /// Takes a measurement, or returns `None` where it has no gradient.
    fn measure(&self, measure: Measure) -> Option<Measured> {
        let ([first, second], arms) = (self.rotations, self.arms);
        let offset = self.center_offset + arms[1] - arms[0];
        let distance = |direction: Vec3| Measured {
            value: offset.dot(direction),
            linear: direction,
            angular: [(arms[0] + offset).cross(direction), arms[1].cross(direction)],
        };
        let angle = |value, axis| Measured { value, linear: Vec3::ZERO, angular: [axis; 2] };
        let axes = |axis: usize| (first * Vec3::AXES[axis], second * Vec3::AXES[axis]);
        let relative = first.inverse() * second;
        let relative = if relative.w < 0.0 { -relative } else { relative };
        Some(match measure {
            Measure::Along(axis) => distance(first * Vec3::AXES[axis]),
            Measure::Distance(within) => {
                let local = Vec3::select(within, first.inverse() * offset, Vec3::ZERO);
                distance((first * local).try_normalize()?)
            }
            Measure::Twist(axis) => {
                let (a, b) = axes(axis);
                let alignment = Some(1.0 + a.dot(b)).filter(|it| *it > MIN_TWIST_ALIGNMENT)?;
                angle(2.0 * ops::atan2(relative.xyz()[axis], relative.w), (a + b) / alignment)
            }
            Measure::Swing(axis) => {
                let (a, b) = axes(axis);
                angle(ops::atan2(a.cross(b).length(), a.dot(b)), a.cross(b).try_normalize()?)
            }
            Measure::Angle => {
                let axis = (first * relative.xyz()).try_normalize()?;
                angle(2.0 * ops::atan2(relative.xyz().length(), relative.w), axis)
            }
        })
    }
}

impl Constraint {
    /// By how much `value` is above the range, or, if negative, below it. A twist goes to the nearer end.
    fn excess(&self, mut value: f32) -> f32 {
        if let Measure::Twist(_) = self.measure {
            let middle = self.min.midpoint(self.max);
            value -= TAU * ((value - middle + PI) / TAU).floor();
        }
        value - value.clamp(self.min, self.max)
    }

    /// The positional impulse (XPBD's Δλ) for one substep of length `dt`. `rate` is how fast `value` changes, and
    /// `inverse_mass` is how far a unit impulse changes it.
    fn impulse(&self, value: f32, rate: f32, inverse_mass: f32, dt: f32) -> f32 {
        let excess = self.excess(value);
        let Some(spring) = self.spring else {
            return -excess / inverse_mass;
        };
        let mass = if spring.ignores_mass { inverse_mass.recip() } else { 1.0 };
        let (stiffness, damping) = (spring.stiffness * mass, spring.damping * mass);
        // Each divisor keeps its term from overshooting, as in an implicit Euler step. With a common one, damping would
        // soften the spring wherever another constraint makes the body harder to move than `inverse_mass` says.
        let damping = damping / (1.0 + damping * dt * inverse_mass);
        let force = -(stiffness * excess + damping * (rate - spring.target_velocity))
            / (1.0 + stiffness * dt * dt * inverse_mass);
        // The end of a range only pushes. Its damping must not hold on to a body that is leaving.
        if self.min < self.max && force * excess >= 0.0 {
            return 0.0;
        }
        force.clamp(-spring.max_force, spring.max_force) * dt * dt
    }
}

impl EntityConstraint<2> for GenericJoint {
    fn entities(&self) -> [Entity; 2] {
        self.bodies
    }
}

impl XpbdConstraint<2> for GenericJoint {
    type SolverData = PreparedFrames;

    fn prepare(&mut self, bodies: [&RigidBodyQueryReadOnlyItem; 2], frames: &mut PreparedFrames) {
        let centers = bodies.map(|body| body.rotation.0 * body.center_of_mass.0);
        for (end, (body, frame)) in bodies.iter().zip(self.frames).enumerate() {
            frames.rotations[end] = body.rotation.0 * frame.rotation;
            frames.arms[end] = body.rotation.0 * Vec3::from(frame.translation) - centers[end];
            frames.velocities[end] = (body.linear_velocity.0, body.angular_velocity.0);
        }
        frames.center_offset =
            bodies[1].position.0 - bodies[0].position.0 + centers[1] - centers[0];
    }

    fn solve(
        &mut self,
        mut bodies: [&mut SolverBody; 2],
        inertias: [&SolverBodyInertia; 2],
        frames: &mut PreparedFrames,
        dt: f32,
    ) {
        for constraint in &self.constraints {
            let Some(Measured { value, linear, angular }) =
                frames.moved_with(&bodies).measure(constraint.measure)
            else {
                continue;
            };
            let shifts = inertias.map(|inertia| inertia.effective_inv_mass() * linear);
            let turns =
                [0, 1].map(|end| inertias[end].effective_inv_angular_inertia() * angular[end]);
            let [first_inverse_mass, second_inverse_mass] =
                [0, 1].map(|end| shifts[end].dot(linear) + turns[end].dot(angular[end]));
            let [first_rate, second_rate] = [0, 1].map(|end| {
                let (velocity, angular_velocity) = frames.velocities[end];
                velocity.dot(linear) + angular_velocity.dot(angular[end])
            });
            let inverse_mass = first_inverse_mass + second_inverse_mass;
            let impulse = constraint.impulse(value, second_rate - first_rate, inverse_mass, dt);
            if inverse_mass <= f32::EPSILON || impulse == 0.0 || !impulse.is_finite() {
                continue;
            }
            for (end, (body, impulse)) in bodies.iter_mut().zip([-impulse, impulse]).enumerate() {
                body.delta_position += shifts[end] * impulse;
                let turn = Quat::from_scaled_axis(turns[end] * impulse);
                body.delta_rotation.0 = turn * body.delta_rotation.0;
            }
        }
    }
}

/// Keeps the velocities that the bodies end a substep with.
fn record_velocities(
    mut joints: Query<(&GenericJoint, &mut PreparedFrames)>,
    bodies: Query<&SolverBody>,
) {
    for (joint, mut frames) in &mut joints {
        frames.velocities = joint.bodies.map(|body| {
            bodies
                .get(body)
                .map_or_else(|_| default(), |it| (it.linear_velocity, it.angular_velocity))
        });
    }
}

pub(super) fn install(app: &mut App) {
    let prepare = prepare_xpbd_joint::<GenericJoint>.in_set(SolverSystems::PrepareJoints);
    let solve = solve_xpbd_joint::<GenericJoint>.in_set(XpbdSolverSystems::SolveUserConstraints);
    let record = record_velocities.after(SubstepSolverSystems::Damping);
    app.add_systems(PhysicsSchedule, prepare.ambiguous_with_all())
        .add_systems(SubstepSchedule, (solve, record).ambiguous_with_all());
}
