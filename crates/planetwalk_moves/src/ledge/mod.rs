//! Getting over a ledge: out of a jump, at the top of a ladder, or onto a bank from the water.
//!
//! - [`mantle`]: decides when a jumping or swimming walker grabs a ledge.
//! - [`detection`]: finds a ledge, and checks that there is room to get onto it.
//! - [`pull_up`]: moves the walker over the ledge. Mantling, climbing and swimming all end in this move.

mod detection;
mod mantle;
mod pull_up;

pub(crate) use detection::Ledge;
pub(crate) use mantle::start_mantles;
pub use mantle::{Mantle, MantleState};
pub use pull_up::PullUp;
pub(crate) use pull_up::{
    PullUpSource, continue_pull_ups, end_with_source, start_requested_pull_ups,
};
