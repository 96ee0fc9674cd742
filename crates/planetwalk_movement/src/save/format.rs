//! The stored form of a walker. Its types are its own, so that the walker's inside can change while
//! they stay. A later version adds fields that have defaults.

use bevy::prelude::*;
use planetwalk_core::settings::{FINITE, FRACTION, NON_NEGATIVE, out_of_range};

use super::error::WalkerSaveError;

/// The version that is written, and the newest that is read.
pub(super) const VERSION: u32 = 1;

/// A walker as a saved game stores it: its place, look, velocity, crouch, intent and moves, and the
/// ground or the seat that it is on. Its settings are not part of it.
///
/// With the `serde` feature it is `Serialize` and `Deserialize`, in a format that every later release
/// reads. One from a later release fails to deserialize, with a message that says so.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn carry_over(old: &World, hero: Entity, new: &mut World) -> Result {
///     let save = WalkerSave::capture(old, hero)?;
///     let hero = new.spawn(Walker::default()).id();
///     Ok(save.restore(new, hero)?)
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct WalkerSave {
    /// First, so that a newer save is refused for what it is.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "known_version"))]
    pub(super) version: u32,
    /// The body in the world.
    pub(super) pose: SavedPose,
    /// The angles of the look, and the body's yaw in the same frame.
    pub(super) look_yaw: f32,
    pub(super) look_pitch: f32,
    pub(super) body_yaw: f32,
    /// It turns its own head, where it is told to walk.
    pub(super) looks_by_itself: bool,
    /// Relative to its support. This and all other directions are along the body's own axes.
    pub(super) velocity: Vec3,
    pub(super) crouching: bool,
    #[reflect(@FRACTION)]
    pub(super) curl: f32,
    /// The mode's name and priority.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "given"))]
    pub(super) mode: Option<(String, i32)>,
    pub(super) footing: SavedFooting,
    pub(super) support: SavedSupport,
    pub(super) intent: SavedIntent,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) turns_freely: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) moves: Vec<StoredMove>,
}

/// What one [`SavedMove`](super::SavedMove) gave.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct StoredMove {
    pub name: String,
    pub numbers: Vec<f32>,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "given"))]
    pub entity: Option<SavedEntity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct SavedPose {
    pub position: Vec3,
    pub rotation: Quat,
}

/// Whether it stands, and if not, how its jump is going.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct SavedFooting {
    pub grounded: bool,
    pub above_foothold: f32,
    pub thrown: bool,
    #[reflect(@NON_NEGATIVE)]
    #[cfg_attr(feature = "serde", serde(default))]
    pub given_speed: f32,
    #[reflect(@NON_NEGATIVE)]
    pub air_time: f32,
    pub coyote_left: f32,
    pub jump_speed: f32,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "given"))]
    pub jump_waiting: Option<f32>,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "given"))]
    pub weightless_up: Option<Vec3>,
}

/// What it moves with.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) enum SavedSupport {
    World,
    /// It was just spawned or teleported, and has had no tick there.
    Arriving,
    /// It is `Suspended` without a parent.
    Suspended,
    Seat {
        seat: SavedEntity,
        pose: SavedPose,
    },
    /// The body that it stands on, holds on to or flies over.
    Ground {
        body: SavedEntity,
        pose: SavedPose,
        riding: SavedRiding,
    },
}

#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct SavedEntity {
    /// Its name, and then those of the named entities above it. Empty if it has none itself.
    pub names: Vec<String>,
    /// Its `Entity` then, for a map that the game gives.
    pub id: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct SavedRiding {
    pub grip: SavedGrip,
    pub held: bool,
    /// The ground's velocity from being moved by hand, and its steady acceleration.
    pub by_hand: Vec3,
    pub acceleration: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum SavedGrip {
    Whole,
    Upright,
    Raft,
    Loose,
    Centre,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct SavedIntent {
    pub movement: Vec2,
    pub frame: SavedFrame,
    pub run: bool,
    pub crouch: bool,
    pub lean: f32,
    pub jump: bool,
    pub cut_jump: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    pub rise: f32,
    #[cfg_attr(feature = "serde", serde(default))]
    pub brake: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    pub turn: Vec3,
}

/// In the world.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum SavedFrame {
    Look,
    Camera(Quat),
    CameraAt(Vec3, Quat),
    Toward(Vec3),
}

impl WalkerSave {
    pub(super) fn check(&self) -> Result<(), WalkerSaveError> {
        let local = match self.support {
            SavedSupport::Seat { pose, .. } | SavedSupport::Ground { pose, .. } => pose,
            _ => self.pose,
        };
        let is_rotation = |pose: &SavedPose| (pose.rotation.length() - 1.0).abs() < 0.01;
        let cause = out_of_range(self, &FINITE).or_else(|| {
            (!is_rotation(&self.pose) || !is_rotation(&local))
                .then(|| "has a rotation whose length is not 1".to_owned())
        });
        cause.map_or(Ok(()), |cause| Err(WalkerSaveError::Damaged(cause)))
    }
}

#[cfg(feature = "serde")]
fn known_version<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match serde::Deserialize::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(serde::de::Error::custom(format!(
            "the walker's save has format version {other}, and this build reads version {VERSION}"
        ))),
    }
}

/// Serde would take an `Option` whose line is lost for `None`.
#[cfg(feature = "serde")]
fn given<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    serde::Deserialize::deserialize(deserializer)
}
