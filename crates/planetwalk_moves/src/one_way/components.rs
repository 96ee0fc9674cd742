//! The components of one-way platforms, and of the bodies on them.

use bevy::{ecs::entity::MapEntities, prelude::*};
use planetwalk_movement::{MoveSave, SavedMove};

/// A one-way platform: walkers, balls and props pass through it from below and from the sides, and land on it from
/// above.
///
/// Put it on a collider, or on an ancestor of the collider. "Above" is along this entity's +Y. A walker drops through
/// with crouch and jump, and any body does with [`DropThrough`]. A body passes through a whole collider or none of it,
/// so give each storey its own collider.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "planetwalk_moves::one_way"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
#[doc(alias("jump-through platform", "semisolid"))]
pub struct OneWayPlatform;

/// Makes a walker, a ball or a prop fall through the [`OneWayPlatform`] that it rests on. The next tick removes this
/// component.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::one_way"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DropThrough;

/// Tracks which [`OneWayPlatform`]s a body rests on. A body gets this component when it first rests on one.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, MapEntities)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PlatformContacts {
    /// The platform colliders that the body is just above.
    #[entities]
    pub(super) resting_on: Vec<Entity>,
    /// For this many more seconds, the body passes through the platforms that it rests on.
    pub(super) drop_timer: f32,
}

impl PlatformContacts {
    /// Whether the body has begun to drop through a platform.
    pub fn is_dropping(&self) -> bool {
        self.drop_timer > 0.0
    }
}

impl SavedMove for PlatformContacts {
    const NAME: &str = "one-way platform";

    fn from_version_1(save: &MoveSave) -> Option<Self> {
        let [drop_timer] = save.numbers[..].try_into().ok()?;
        Some(Self { drop_timer, resting_on: Vec::new() })
    }
}
