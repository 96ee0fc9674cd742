//! Buoyancy and drag on one dynamic body, by Archimedes' principle.
//!
//! 1. Sum the water that each of the body's cells displaces, and its moment about the centre of mass.
//! 2. The weight of that water gives the lift and the torque.
//! 3. Add drag, with a linear and a quadratic term.
//! 4. At the surface the lift acts as a spring, which for a light body is far too stiff for one tick. So wherever the
//!    spring and the drag would overshoot, they are solved implicitly, for the end of the tick. That doesn't change the
//!    depth at which the body comes to rest.

use bevy::prelude::*;
use planetwalk_collision::BodyMotion;

use super::{
    cells::Cell,
    placed_water::PlacedWater,
    placement::{WaterDepth, Waters},
};

/// The damping ratio of a bobbing body, where 1 is critical damping. It stands for the energy that waves carry away.
const WAVE_DAMPING_RATIO: f32 = 0.6;
/// The rate per second at which slow motion through water dies away, for a body as dense as the water.
const LINEAR_DRAG: f32 = 1.0;
/// The quadratic drag factor: half the drag coefficient of a blunt body, times `cross_section / volume^(2/3)`.
const FORM_DRAG: f32 = 0.3;

/// What buoyancy needs to know about a dynamic body.
pub(super) struct BuoyantBody<'a> {
    pub motion: &'a BodyMotion,
    /// The inverse inertia tensor in world space.
    pub inverse_inertia: Mat3,
    /// The gravity at the body in m/s², with its `GravityScale`.
    pub gravity: Vec3,
    /// The acceleration from the forces that are already applied to the body in this tick, in m/s².
    pub applied_acceleration: Vec3,
}

/// The water that a body displaces, summed over its cells.
#[derive(Default)]
pub(super) struct DisplacedWater<'a> {
    /// The body's whole volume, in m³.
    volume: f32,
    submerged_volume: f32,
    /// The mass of the displaced water, in kg.
    mass: f32,
    /// The displaced mass of each cell times its offset from the body's centre of mass, summed. This gives the
    /// torque.
    moment: Vec3,
    /// How fast the displaced mass grows as the body sinks, in kg/m. This sets the stiffness of its bobbing.
    mass_per_depth: f32,
    /// Like `mass_per_depth`, but with each cell weighted by how easily a force there tilts the body. This sets the
    /// stiffness of its rocking.
    tilt_response: f32,
    /// The water at the deepest submerged cell, or `None` if the body is dry.
    pub deepest: Option<WaterDepth<'a>>,
}

impl<'a> DisplacedWater<'a> {
    /// Adds the cells of one of the body's colliders, which is at `pose`. Only the fraction `sealed` of each cell
    /// keeps water out and so gives lift, but a flooded cell still has form drag.
    pub fn add_cells<'c>(
        &mut self,
        cells: impl IntoIterator<Item = &'c Cell>,
        sealed: f32,
        pose: Isometry3d,
        waters: &'a Waters,
        body: &BuoyantBody,
    ) {
        for cell in cells {
            self.volume += cell.volume;
            let position = pose * cell.center;
            let Some(found @ WaterDepth { water, depth, up }) = waters.deepest(position) else {
                continue;
            };
            let (fraction, fraction_per_depth) =
                cell.submerged(depth, pose.rotation.inverse() * up);
            let (full_mass, arm) =
                (cell.volume * sealed * water.density, position - body.motion.center);
            self.submerged_volume += cell.volume * fraction;
            self.mass += full_mass * fraction;
            self.moment += arm * (full_mass * fraction);
            self.mass_per_depth += full_mass * fraction_per_depth;
            self.tilt_response += full_mass
                * fraction_per_depth
                * arm.cross(up).dot(body.inverse_inertia * arm.cross(up));
            if fraction > 0.0 && self.deepest.is_none_or(|deepest| depth > deepest.depth) {
                self.deepest = Some(found);
            }
        }
    }

    /// The fraction of the body's volume that is under water, from 0 to 1.
    pub fn submerged_fraction(&self) -> f32 {
        (self.submerged_volume / self.volume).min(1.0)
    }

    /// The linear and the angular acceleration that `water` adds to the body in a tick of `seconds`. `up` is the
    /// normal of the water's surface.
    pub fn accelerations(
        &self,
        body: &BuoyantBody,
        water: &PlacedWater,
        up: Vec3,
        seconds: f32,
    ) -> (Vec3, Vec3) {
        let motion = body.motion;
        // The buoyant force for each kilogram of displaced water.
        let lift = water.centripetal_acceleration(motion.center) - body.gravity;
        let velocity = motion.velocity - water.velocity_at(motion.center, up);
        let cross_section = self.submerged_volume / ops::cbrt(self.volume);
        let drag = (LINEAR_DRAG * self.mass
            + FORM_DRAG * water.density * cross_section * velocity.length())
            * (water.drag / motion.mass);

        // Accelerations here are relative to the water, which may itself be moving in a circle. `dry` is the
        // acceleration that the body would have without buoyancy. Buoyancy acts as a spring only on vertical motion.
        let dry = body.applied_acceleration - lift;
        let driving = dry + lift * (self.mass / motion.mass);
        let vertical = |vector: Vec3| up * vector.dot(up);
        let stiffness = self.mass_per_depth * lift.length() / motion.mass;
        let linear = damped(vertical(driving), vertical(velocity), stiffness, drag, seconds)
            + damped(
                driving - vertical(driving),
                velocity - vertical(velocity),
                0.0,
                drag,
                seconds,
            );

        // For rotation, buoyancy acts as a spring only on tilting, and not on spinning about the vertical axis.
        let righting = body.inverse_inertia * self.moment.cross(lift);
        let spin = motion.angular_velocity - water.total_angular_velocity();
        let tilt_stiffness = self.tilt_response * lift.length();
        let angular = damped(vertical(righting), vertical(spin), 0.0, drag, seconds)
            + damped(
                righting - vertical(righting),
                spin - vertical(spin),
                tilt_stiffness,
                drag,
                seconds,
            );
        (linear - dry, angular)
    }
}

/// The acceleration of a damped spring that has this `velocity` and a `driving` acceleration. `stiffness` and `drag`
/// are per unit of mass. The result is limited so that one tick of `seconds` never overshoots the terminal velocity.
fn damped(driving: Vec3, velocity: Vec3, stiffness: f32, drag: f32, seconds: f32) -> Vec3 {
    let resistance = drag + 2.0 * WAVE_DAMPING_RATIO * stiffness.sqrt() + stiffness * seconds;
    (driving - velocity * resistance) / (resistance * seconds).max(1.0)
}
