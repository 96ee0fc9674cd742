//! Characters, animation clips, leg IK and the spine.

mod characters;
mod clips;
mod first_person;
mod gaits;
mod game_clips;
mod head_clearance;
mod legs;
mod limp;
mod samples;
mod skeletons;
mod support;
