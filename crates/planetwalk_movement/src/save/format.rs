//! The stored form of a walker.
//!
//! The format has types of its own, so that the walker's internals can change while saves stay readable. The names and
//! the order of the fields must not change. A later version adds fields that have defaults.

use bevy::{math::DVec3, prelude::*};
use planetwalk_core::{
    saves::{SavedEntity, SavedState},
    settings::{FINITE, FRACTION, NON_NEGATIVE, out_of_range},
};

use crate::WalkerSaveError;

/// The version that is written, and the newest that is read.
pub(super) const VERSION: u32 = 2;

/// A walker as a saved game stores it: its pose, look, velocity, crouch, intent and moves, and the ground or the seat
/// that it is on. The walker's settings are not included.
///
/// With the `serde` feature this is `Serialize` and `Deserialize`, in a format that every later release reads. A save
/// from a later release fails to deserialize, with a message that says so.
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
#[cfg_attr(feature = "serde", serde(remote = "Self", deny_unknown_fields))]
pub struct WalkerSave {
    /// The format's version. It comes first, so that a newer save fails with that reason and not on an unknown field.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "known_version"))]
    pub(super) version: u32,
    /// The walker's body in world space.
    pub(super) pose: SavedPose,
    /// The look's yaw and pitch and the body's yaw, all in radians in the walker's frame of reference.
    pub(super) look_yaw: f32,
    pub(super) look_pitch: f32,
    pub(super) body_yaw: f32,
    /// Whether nobody sets the walker's look, so that it looks where it is told to walk.
    pub(super) looks_by_itself: bool,
    /// The velocity relative to the support. This and all other directions are along the axes of the walker's body.
    pub(super) velocity: Vec3,
    pub(super) crouching: bool,
    #[reflect(@FRACTION)]
    pub(super) curl: f32,
    /// The mode's name and priority.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "required"))]
    pub(super) mode: Option<(String, i32)>,
    pub(super) footing: SavedFooting,
    pub(super) support: SavedSupport,
    pub(super) intent: SavedIntent,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) turns_freely: bool,
    /// The moves of a save of version 1. They are migrated on restoring, when their types are known.
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) moves: Vec<StoredMove>,
    /// The moves. This and the fields below are new in version 2.
    #[cfg_attr(feature = "serde", serde(default))]
    #[reflect(default)]
    pub(super) state: SavedState,
    /// The entities that the rest of the save refers to.
    #[cfg_attr(feature = "serde", serde(default))]
    #[reflect(default)]
    pub(super) entities: Vec<SavedEntity>,
    /// The absolute position of the origin that world space is measured from.
    #[cfg_attr(feature = "serde", serde(default))]
    #[reflect(default)]
    pub(super) origin: DVec3,
    /// The planet or ship that the walker was on or over, for when its ground can't be found.
    #[cfg_attr(feature = "serde", serde(default))]
    #[reflect(default)]
    pub(super) anchor: Option<SavedAnchor>,
    /// The radius, the height of the feet and the height of a body that has neither its standing nor its crouching size.
    #[cfg_attr(feature = "serde", serde(default))]
    #[reflect(default)]
    pub(super) capsule: Option<Vec3>,
}

/// A body with a gravity field or an orbit, and the walker's pose relative to it.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct SavedAnchor {
    pub id: u64,
    pub pose: SavedPose,
    pub is_on_rails: bool,
}

/// The data of one [`SavedMove`](crate::SavedMove) in version 1.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct StoredMove {
    pub name: String,
    pub numbers: Vec<f32>,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "required"))]
    pub entity: Option<NamedEntity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct SavedPose {
    pub position: Vec3,
    pub rotation: Quat,
}

/// Whether the walker stands on the ground, and the state of its jump or flight.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct SavedFooting {
    pub grounded: bool,
    pub above_foothold: f32,
    /// Whether the flight is ballistic.
    pub thrown: bool,
    /// The horizontal speed that didn't come from walking, in m/s.
    #[reflect(@NON_NEGATIVE)]
    #[cfg_attr(feature = "serde", serde(default))]
    pub given_speed: f32,
    #[reflect(@NON_NEGATIVE)]
    pub air_time: f32,
    pub coyote_left: f32,
    /// The upward speed that still comes from the walker's own jump, in m/s.
    pub jump_speed: f32,
    /// The age in seconds of a buffered press of jump.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "required"))]
    pub jump_waiting: Option<f32>,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "required"))]
    pub weightless_up: Option<Vec3>,
}

/// What the walker moves with.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) enum SavedSupport {
    /// The walker has no carrier.
    World,
    /// The walker was just spawned or teleported, and has had no tick there.
    Arriving,
    /// The walker is `Suspended` without a parent.
    Suspended,
    /// The walker is `Suspended`, with this pose relative to its parent.
    Seat { seat: NamedEntity, pose: SavedPose },
    /// The walker stands on, holds on to or flies over this body, with this pose relative to it.
    Ground { body: NamedEntity, pose: SavedPose, riding: SavedRiding },
}

/// A reference to an entity, as version 1 has them. From version 2, `entities` says more about it.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct NamedEntity {
    /// The entity's name, and then those of its named ancestors. Empty if the entity itself has no name.
    pub names: Vec<String>,
    /// The bits of the `Entity` when it was saved, for looking it up in a map that the game gives.
    pub id: u64,
}

/// How the walker is attached to its carrier.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct SavedRiding {
    pub grip: SavedGrip,
    /// Whether the walker follows even a sudden change of the carrier's velocity.
    pub held: bool,
    /// The carrier's velocity from the game writing its pose.
    pub by_hand: Vec3,
    /// The carrier's steady acceleration.
    pub acceleration: Vec3,
}

/// The stored form of a `Coupling`. `Raft` and `Loose` are friction with and without turning.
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

/// The stored form of a `MovementFrame`. Its values are in world space.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum SavedFrame {
    Look,
    Camera(Quat),
    CameraAt(Vec3, Quat),
    Toward(Vec3),
    SideView(Vec3),
}

impl WalkerSave {
    /// Fails if a number is out of range or not finite, or if a rotation is not normalised.
    pub(super) fn check(&self) -> Result<(), WalkerSaveError> {
        let local = match self.support {
            SavedSupport::Seat { pose, .. } | SavedSupport::Ground { pose, .. } => pose,
            _ => self.pose,
        };
        let is_rotation = |pose: SavedPose| (pose.rotation.length() - 1.0).abs() < 0.01;
        let mut poses =
            [self.pose, local].into_iter().chain(self.anchor.as_ref().map(|it| it.pose));
        // A move's own numbers and the traits of entities may be of any size.
        let own = Self { state: default(), entities: default(), ..self.clone() };
        let cause = out_of_range(&own, &FINITE)
            .or_else(|| {
                (!poses.all(is_rotation)).then(|| "has a rotation whose length is not 1".to_owned())
            })
            .or_else(|| {
                (!self.origin.as_vec3().is_finite())
                    .then(|| "has an origin that is not finite".to_owned())
            });
        cause.map_or(Ok(()), |cause| Err(WalkerSaveError::Damaged(cause)))
    }
}

/// Deserializes the version. An older save is a valid newer one, and is written as such.
#[cfg(feature = "serde")]
fn known_version<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    planetwalk_core::saves::known_version(deserializer, "the walker's save", VERSION)
        .map(|_| VERSION)
}

/// Deserializes an `Option` that must be present. By default, serde would read a missing field as `None`.
#[cfg(feature = "serde")]
fn required<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    serde::Deserialize::deserialize(deserializer)
}
