//! Footstep sounds. Needs the `audio` feature.
//!
//! `sounds` plays a random sound for each `Footstep` event of a walker. `stereo_panning` makes sure that a spatial
//! footstep is louder in the nearer ear.

pub(crate) mod sounds;
pub(crate) mod stereo_panning;
