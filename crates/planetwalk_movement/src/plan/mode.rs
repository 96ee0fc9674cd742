//! Movement modes, which take the place of walking.

use std::{cmp::Ordering, fmt};

use bevy::prelude::*;
use planetwalk_core::saves::SavedAsText;

const NAME_BYTES: usize = 16;

/// A movement mode, such as swimming, that can [claim](crate::WalkPlan::claim) a walker's plan.
///
/// The higher priority wins. Between equal priorities, the name that comes first in the alphabet wins, so the order of
/// systems never matters.
///
/// ```
/// # use planetwalk_movement::*;
/// const GLIDE: WalkMode = WalkMode::new("glide", 10);
/// assert!(GLIDE.beats(WalkMode::new("swim", 10)));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Reflect)]
#[type_path = "planetwalk_movement::mode"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("movement mode"))]
pub struct WalkMode {
    /// The name, padded with zeros. It is not a `&str`, because it is sent over the network with the walker's state.
    #[reflect(@SavedAsText)]
    name: [u8; NAME_BYTES],
    priority: i32,
}

impl WalkMode {
    /// Makes a mode. Only the first 16 bytes of the name count.
    pub const fn new(name: &str, priority: i32) -> Self {
        let (mut bytes, mut index) = ([0; NAME_BYTES], 0);
        while index < name.len() && index < NAME_BYTES {
            bytes[index] = name.as_bytes()[index];
            index += 1;
        }
        Self { name: bytes, priority }
    }

    /// The mode's name.
    pub fn name(&self) -> &str {
        self.name.utf8_chunks().next().map_or("", |chunk| chunk.valid().trim_end_matches('\0'))
    }

    /// The mode's priority.
    pub fn priority(self) -> i32 {
        self.priority
    }

    /// Reads the priority in little-endian order and then the name, as saves of version 1 store them.
    pub(crate) fn from_bytes([a, b, c, d, name @ ..]: [u8; NAME_BYTES + 4]) -> Self {
        Self { name, priority: i32::from_le_bytes([a, b, c, d]) }
    }

    /// Whether this mode takes a plan away from `other`.
    pub fn beats(self, other: Self) -> bool {
        self.priority.cmp(&other.priority).then(other.name.cmp(&self.name)) == Ordering::Greater
    }
}

impl fmt::Debug for WalkMode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("WalkMode").field(&self.name()).field(&self.priority).finish()
    }
}

/// How a [`WalkPlan`](crate::WalkPlan) is carried out. The walker collides in every case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::mode"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum WalkTravel {
    /// The walker stands on ground, climbs steps, jumps and lands. The default.
    #[default]
    OnGround,
    /// The walker moves with the plan's velocity in all three dimensions, and never stands or jumps.
    Free,
    /// The walker moves straight until its origin is at this point in world space, and has no speed left when it gets
    /// there. The point is for the start of the tick, and moves with the carrier during the tick.
    To(Vec3),
}
