//! Where a coasting body will go. See [`BodyPredictor`].

mod body_path;
mod forecast;
mod hits;
mod movers;
mod predictor;

pub use body_path::{BodyPath, BodyPathHit, BodyPathPoint, PathFrame};
pub use predictor::BodyPredictor;
