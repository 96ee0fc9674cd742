//! Lets a walker that stands still skip its whole tick.
//!
//! A tick that changed nothing will change nothing the next time either, as long as all its inputs are the same.
//!
//! 1. When a walker seems idle, copy its state and its inputs, and run one more tick as a trial ([`trial`]).
//! 2. If that leaves the state as it was, mark the walker as [`Resting`](state::Resting). Every stage then leaves it out
//!    of its query, and marks none of its components as changed. Its pose is skipped too, once that has settled.
//! 3. Before each stage, wake the walker if one of the stage's inputs has changed ([`waking`]). That includes the
//!    colliders around it ([`surroundings`]). The stages that it skipped earlier in the tick would have done nothing.
//!
//! So resting never changes a result, and needs no saving or rollback. It does change the order in which queries
//! visit walkers, on which no result may depend.

mod fingerprint;
pub(crate) mod state;
pub(crate) mod surroundings;
pub(crate) mod trial;
pub(crate) mod waking;
