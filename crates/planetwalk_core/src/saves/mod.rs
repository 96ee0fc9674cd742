//! What all saved games are made of.
//!
//! - `value`: any reflected value, in a form that every serde format can store.
//! - `depth`: refuses a stored value that nests too deeply.
//! - `entity`: describes an entity, and finds it again in another world.
//! - `state`: the components that are saved, by name.

#[cfg(feature = "serde")]
mod depth;
mod entity;
mod state;
mod value;

pub use entity::{EntityFinder, EntityNotes, SavedEntity, SessionId, Traits, add_describer};
pub use state::{LoadedState, SaveScope, SavedState, SavedType, in_range};
pub use value::{SavedAsText, SavedValue};

/// Deserializes the version of a stored format, and fails unless it is from 1 to `newest`.
///
/// # Errors
/// If the version is another, with a message that begins with `what`.
#[cfg(feature = "serde")]
pub fn known_version<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
    what: &str,
    newest: u32,
) -> Result<u32, D::Error> {
    match serde::Deserialize::deserialize(deserializer)? {
        version if (1..=newest).contains(&version) => Ok(version),
        other => Err(serde::de::Error::custom(format!(
            "{what} has format version {other}, and the newest that this build reads is {newest}"
        ))),
    }
}
