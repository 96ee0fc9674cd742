//! Puts feet on the ground, after animation.
//!
//! All of it is worked out in the *level frame*: upright, in metres, with its origin where the owner's feet
//! would be on level ground. There each foot has a [`Print`](ground::Print) on the real ground, and a
//! [`Track`](track::Track) that eases it from one print to the next. The body goes to the mean of its feet, and
//! lower if a leg can't reach. Then each leg is bent.

mod anatomy;
mod bend;
mod cues;
mod finding;
mod ground;
mod posing;
mod settings;
mod standing;
mod state;
mod takeoffs;
mod track;

pub(crate) use finding::find_legs;
pub(crate) use posing::pose_legs;
pub use settings::LegIk;
pub(crate) use state::Legs;
pub(crate) use takeoffs::note_takeoffs;
#[cfg(feature = "animation")]
pub(crate) use {
    anatomy::Anatomy,
    cues::{Cue, Cues, Step},
};
