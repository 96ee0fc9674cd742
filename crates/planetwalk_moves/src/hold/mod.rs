//! Picking up, carrying and throwing props. A held prop stays a dynamic body, which a limited force pulls along.
//!
//! 1. Before walkers move, [`update`] starts and ends holds, throws props, and has each prop pass through its holder.
//!    That lasts until a dropped prop is clear of the holder.
//! 2. After all other forces, [`pull`] finds the point along each holder's [`aim`], and pulls the prop there with a
//!    velocity [`servo`]. The opposite force goes to the holder's ground, so no stack of props can lift itself.

mod aim;
mod components;
mod pull;
mod servo;
mod update;

pub(crate) use components::HoldState;
pub use components::{DropCause, HeldBy, HoldSettings, PropDropped, Thrown};
pub(crate) use pull::pull_held_props;
pub(crate) use update::{has_holds, pass_through_holders, update_holds};
