//! Ball physics with drag, spin (the Magnus effect), bounces and rolling, in any gravity, with trajectory prediction
//! and aiming. Add [`MagnusProjectilePlugin`] to use it.
//!
//! - A [`Ball`] is a dynamic rigid body with aerodynamics. Insert a [`Launch`] to throw it, and observe
//!   [`BallImpact`] to hear of its bounces.
//! - [`Air`], [`PlanetAtmosphere`] and [`CustomWind`] describe what it flies through, and [`BallSurface`] what it
//!   lands on.
//! - [`BallPredictor`] predicts a trajectory, or aims a [`BallShot`] at a target, with the code that moves real balls.
//!
//! # Source layout
//!
//! | Folder | Job |
//! |---|---|
//! | `ball` | A ball's components: settings, state, launch and lifetime |
//! | `air` | Air density and wind, and the forces that the air puts on a ball |
//! | `flight` | A ball's tick: integration, collision sweeps and the sync with avian. Start reading here |
//! | `contact` | Bouncing, rolling and resting, and impact events |
//! | `prediction` | Trajectory prediction and the aim solvers |

mod air;
mod ball;
mod contact;
mod flight;
mod plugin;
mod prediction;

pub use air::{
    atmosphere::{Air, PlanetAtmosphere},
    coefficients::{AeroCoefficients, Aerodynamics},
    custom_wind::CustomWind,
    sampler::{AirSample, AirSampler},
    seams::{Knuckle, SeamWake},
};
pub use ball::{
    launch::Launch,
    lifetime::BallLifetime,
    settings::{Ball, FlightModel},
    spin::Spin,
    state::BallFlight,
};
pub use contact::{impact_event::BallImpact, surface::BallSurface};
pub use planetwalk_collision::IgnoredBody;
pub use plugin::{MagnusProjectilePlugin, MagnusSystems, register_state};
pub use prediction::{
    aim::{AimArc, AimError},
    path::{BallPath, PathBounce, PathPoint, PathSensor},
    predictor::BallPredictor,
    shot::BallShot,
};
