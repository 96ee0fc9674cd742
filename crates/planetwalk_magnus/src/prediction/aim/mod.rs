//! The aim solvers, which find the launch that takes a ball to a target.
//!
//! With drag, spin and curved gravity there is no formula for this, so both solvers use the shooting method:
//!
//! 1. Take the next of a short list of initial guesses.
//! 2. Predict the shot, and measure the *miss*: the vector from the target to the ball.
//! 3. Estimate how the miss changes with each unknown, by predicting a slightly different shot (finite differences).
//! 4. Solve for the step that would cancel the miss, and shorten it until the miss really shrinks ([`line_search`]).
//! 5. Repeat from step 3 until the miss is small enough. If that fails, go back to step 1.
//!
//! [`airborne`] aims a flight, and [`putt`] aims a roll along the ground.

mod airborne;
mod line_search;
mod putt;

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

use self::{airborne::AirborneSolver, putt::PuttSolver};
use crate::{BallPredictor, BallShot, Launch};

/// Which kind of path to a target [`BallPredictor::aim`] looks for. If only one of `Low` and `High` is unobstructed,
/// both give that one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_magnus::aim"]
#[non_exhaustive]
pub enum AimArc {
    /// The flat, quick arc. The default.
    #[default]
    Low,
    /// The high arc: a lob.
    High,
    /// A roll along the ground that passes over the target, at the shot's speed.
    Roll,
    /// A roll along the ground, at whatever speed makes the ball stop on the target.
    RollToRest,
}

/// Why [`BallPredictor::aim`] found no launch.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AimError {
    /// No direction reaches the target with the shot's speed and spin, in the time allowed.
    #[error("the target is out of reach")]
    OutOfReach,
    /// Every path to the target is obstructed. The value is what the preferred path hits.
    #[error("the way is blocked by {}", .0.collider)]
    Blocked(SurfaceHit),
}

impl BallPredictor<'_, '_> {
    /// Aims a shot: returns its launch, turned so that the ball's centre passes through `target`.
    ///
    /// The target is a world-space point at the present time, and moves with the planet that the shot starts on. It
    /// may lie on a surface, or just inside the thing to hit.
    ///
    /// # Errors
    /// If the target is out of reach, or every path to it is blocked.
    pub fn aim(&self, shot: &BallShot, target: Vec3, arc: AimArc) -> Result<Launch, AimError> {
        let shot = shot.repaired();
        if let AimArc::Roll | AimArc::RollToRest = arc {
            let must_stop = arc == AimArc::RollToRest;
            let solver =
                PuttSolver::new(self, &shot, target, must_stop).ok_or(AimError::OutOfReach)?;
            let error = || solver.find_obstacle().map_or(AimError::OutOfReach, AimError::Blocked);
            return solver.solve().ok_or_else(error);
        }
        let solver = AirborneSolver::new(self, &shot, target).ok_or(AimError::OutOfReach)?;
        solver
            .solve(arc == AimArc::High)
            .map_err(|obstacle| obstacle.map_or(AimError::OutOfReach, AimError::Blocked))
    }
}
