//! The components and the event of holding a prop.

use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, POSITIVE, slider};

/// Puts a dynamic body in a walker's hands. Remove it to drop the prop, or insert [`Thrown`].
///
/// The prop follows a point before the walker's eye, with the limited force of the walker's [`HoldSettings`], and turns
/// with its heading. With `Facing::Movement` that point is straight ahead of the body, wherever the walker looks. The prop
/// collides with everything but its holder. A walker holds one prop at a time.
///
/// This component is removed when the prop can't be held any longer, and [`PropDropped`] says why.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_moves::*};
/// fn pick_up(player: Single<(Entity, &Gaze, &GazeFocus)>, mut commands: Commands) {
///     let (player, gaze, focus) = *player;
///     if let Some(hit) = focus.hit.filter(|hit| hit.point.distance(gaze.eye) < 2.5) {
///         commands.entity(hit.body).insert(HeldBy(player));
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_moves::hold"]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("pick up", "pickup", "carry", "grab", "gravity gun", "physics handle"))]
pub struct HeldBy(#[entities] pub Entity);

/// Throws a [held](HeldBy) prop in the direction that it is held in, in the next tick, and is then removed.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::hold"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Thrown {
    /// The speed in m/s, relative to the holder. A heavy prop is slower: it gets no more than the holder's
    /// [`max_force`](HoldSettings::max_force) gives it in a quarter of a second. Default: 10.
    pub speed: f32,
}

impl Default for Thrown {
    fn default() -> Self {
        Self { speed: 10.0 }
    }
}

/// How a walker holds props. A walker without this component gets the default one when it first picks something up.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::hold"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct HoldSettings {
    /// The distance from the eye to the near side of the prop, in metres. Default: 0.9.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "m"))]
    pub distance: f32,
    /// How far below the line of sight the prop's centre is held, in metres. Default: 0.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "m"))]
    pub below_sight: f32,
    /// The greatest force on the prop, in newtons. A prop that weighs more can't be lifted. Default: 1000.
    #[reflect(@NON_NEGATIVE, @slider(5000.0, "N"))]
    pub max_force: f32,
    /// The smoothing time in seconds with which a light prop follows the view. Default: 0.05.
    #[reflect(@NON_NEGATIVE, @slider(0.5, "s"))]
    pub follow_time: f32,
    /// A prop is stuck while it is further than this from its place, in metres, and not catching up. Default: 0.6.
    #[reflect(@POSITIVE, @slider(3.0, "m"))]
    pub stuck_distance: f32,
    /// A prop is dropped when it has been stuck for this many seconds. Default: 0.5.
    #[reflect(@NON_NEGATIVE, @slider(3.0, "s"))]
    pub stuck_time: f32,
}

impl Default for HoldSettings {
    fn default() -> Self {
        Self {
            distance: 0.9,
            below_sight: 0.0,
            max_force: 1000.0,
            follow_time: 0.05,
            stuck_distance: 0.6,
            stuck_time: 0.5,
        }
    }
}

/// Triggered on a prop when its hold ends, or can't begin.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PropDropped {
    /// The prop.
    pub entity: Entity,
    /// The walker that held it, which may have been despawned.
    pub holder: Entity,
    /// Why the hold ended.
    pub cause: DropCause,
}

/// Why a prop is no longer held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DropCause {
    /// The game removed [`HeldBy`], gave the prop to another walker, or gave the walker another prop.
    Released,
    /// The game inserted [`Thrown`].
    Thrown,
    /// The prop couldn't follow: it is caught on something, is too heavy, or was put somewhere else.
    Stuck,
    /// The holder stands on the prop, sits in it, hangs from it or is in its gravity. Or the prop bears a walker who
    /// holds the holder's ground.
    SupportsHolder,
    /// The holder is limp, is gone or is no walker, or the prop is not a dynamic body.
    Unable,
}

/// The state of a prop that is held, or has been dropped and still overlaps its holder.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::hold"]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct HoldState {
    #[entities]
    pub holder: Entity,
    /// `None` once the prop has been dropped.
    pub grip: Option<Grip>,
}

/// What a hold remembers. All of it is relative to the holder, so a relocation changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Grip {
    /// The prop's rotation relative to the holder's heading.
    pub rotation: Quat,
    /// The distance in metres from the prop to its holder in the latest tick.
    pub separation: f32,
    /// The seconds for which the prop has been stuck.
    pub stuck_time: f32,
}
