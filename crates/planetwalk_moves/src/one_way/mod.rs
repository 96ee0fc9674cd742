//! One-way platforms, which are solid only from above.
//!
//! Before each physics step:
//!
//! 1. Give each collider of a platform a marker that says which side is its top ([`marking`]).
//! 2. For each body near a platform, measure whether the body is above it, by the rule that predictions use too.
//!    A body that was resting on it stays above, however deeply it is pressed in ([`passing`]).
//! 3. A body that isn't above, or is dropping through, passes through that platform for this tick. The shared
//!    collision filter handles that for walkers and balls, and avian's contacts are removed ([`contact_filter`]).
//!
//! [`components`] has the public components.

mod components;
mod contact_filter;
mod marking;
mod passing;

pub use components::{DropThrough, OneWayPlatform, PlatformContacts};
pub(crate) use contact_filter::{drop_contacts, is_anything_passing, suppress_new_pairs};
pub(crate) use marking::{mark_colliders, unmark_colliders};
pub(crate) use passing::{has_platforms, update_passing};
