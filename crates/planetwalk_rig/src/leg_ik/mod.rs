//! Leg inverse kinematics (IK): foot placement, foot locking and two-bone IK, applied after animation.
//!
//! Everything is computed in *character space*: upright, in metres, with its origin where the character's feet would be
//! on level ground. The *character* (`owner` in the code) is the walker or other entity that the model is attached to.
//!
//! Once a model has loaded, its legs are found in the skeleton (`setup`, `foot_detection`,
//! `bone_chains`, `sole`). Then, in each frame (`pose`):
//!
//! 1. Work out character space from the character's rendered pose (`character_space`).
//! 2. Read each leg's animated pose, and project its foot onto the ground that the animation assumes
//!    (`foot_update`).
//! 3. Foot placement: probe the real ground there, and move a foot out of any step that it would stick in
//!    (`foot_placement`).
//! 4. Foot locking: hold a planted foot where it came down. Smooth each sudden change, such as an edge or a lifted
//!    foot, with a spring (`foot_tracking`).
//! 5. Raise or lower the body by the mean of its feet's offsets, and further down if a leg couldn't reach its foot.
//!    On stairs, smooth that (`hip_glide`).
//!    Keep the ankles from crossing, and the shoes out of stairs (`foot_goals`, `step_clearance`).
//! 6. Two-bone IK: bend each knee and aim each hip, and turn the foot to the slope (`two_bone_ik`).
//!
//! Footfalls, take-offs and landings happen in ticks, and reach the frames as timed events (`foot_events`, `takeoffs`).
//! `settings` holds the [`LegIk`] component, and `state` what it remembers.

mod bone_chains;
mod character_space;
mod foot_detection;
mod foot_events;
mod foot_goals;
mod foot_placement;
mod foot_tracking;
mod foot_update;
mod hip_glide;
mod leg_search;
mod pose;
mod settings;
mod setup;
mod sole;
mod state;
mod step_clearance;
mod takeoffs;
mod two_bone_ik;

pub(crate) use bone_chains::LegChains;
#[cfg(feature = "animation")]
pub(crate) use foot_events::{ClipBody, ClipFoot, FootEvent, FootEvents, GroundTravel};
pub(crate) use pose::pose_legs;
pub use settings::LegIk;
pub(crate) use setup::{count_hierarchy_edits, find_legs};
pub(crate) use state::LegState;
pub(crate) use takeoffs::queue_takeoffs_and_landings;
#[cfg(feature = "animation")]
pub(crate) use two_bone_ik::MAX_EXTENSION;
