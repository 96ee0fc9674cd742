//! Animation clips, leg IK and the spine.

mod clips;
mod legs;
mod samples;
mod skeletons;
mod support;
