//! Reads a [`WalkerSave`] of any version, also from a binary format.
//!
//! A text format names its fields, and those that an older version lacks get their defaults. A binary format has only a
//! sequence of values, so there the version says how many to read.

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{
        DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};

use crate::WalkerSave;

const FIELDS: &[&str] = &[
    "version",
    "pose",
    "look_yaw",
    "look_pitch",
    "body_yaw",
    "looks_by_itself",
    "velocity",
    "crouching",
    "curl",
    "mode",
    "footing",
    "support",
    "intent",
    "turns_freely",
    "moves",
    "state",
    "entities",
    "origin",
    "anchor",
    "capsule",
];
/// Version 1 has this many of the [`FIELDS`].
const VERSION_1_FIELDS: usize = 15;

impl Serialize for WalkerSave {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for WalkerSave {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("WalkerSave", FIELDS, AnyVersion)
    }
}

struct AnyVersion;

impl<'de> Visitor<'de> for AnyVersion {
    type Value = WalkerSave;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a walker's save")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<WalkerSave, A::Error> {
        WalkerSave::deserialize(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<WalkerSave, A::Error> {
        let version = values.next_element()?;
        let left = if version == Some(1) { VERSION_1_FIELDS } else { FIELDS.len() } - 1;
        WalkerSave::deserialize(SeqAccessDeserializer::new(OneVersion { version, values, left }))
    }
}

/// The values of one save: its version, which has been read already, and then `left` more.
struct OneVersion<A> {
    version: Option<u32>,
    values: A,
    left: usize,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for OneVersion<A> {
    type Error = A::Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, A::Error> {
        if let Some(version) = self.version.take() {
            return seed.deserialize(version.into_deserializer()).map(Some);
        }
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        self.values.next_element_seed(seed)
    }
}
