//! Trajectory prediction: simulates a coasting body and the moving fields, without changing the world.
//!
//! 1. **Select the bodies** that matter: the predicted body, the body of its frame of reference, every body that has a
//!    field, and the moving kinematic bodies. Each gets a motion model, such as "on rails" or "free fall".
//! 2. **Copy the fields**, and resolve the orbits.
//! 3. **Step** the bodies and the copied fields by the rules of a real tick, with the same gravity blending.
//! 4. **Sweep** the predicted body's colliders along that step. The first hit ends the path.
//! 5. **Record** a point, in the world and in the requested frame of reference. Repeat from step 3 until the time is
//!    up.
//!
//! The files:
//!
//! - [`predictor`]: [`BodyPredictor`], which runs the steps above.
//! - [`body_path`]: the result of a prediction.
//! - [`simulated_body`]: a body in a prediction, and the motion models.
//! - [`body_selection`]: step 1.
//! - [`simulation`]: steps 2 and 3.
//! - [`sweep`]: step 4.

mod body_path;
mod body_selection;
mod predictor;
mod simulated_body;
mod simulation;
mod sweep;

pub use body_path::{BodyPath, BodyPathHit, BodyPathPoint, PathFrame};
pub use predictor::BodyPredictor;
