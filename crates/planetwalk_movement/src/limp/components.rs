//! The [`Limp`] marker, and what a fallen walker remembers.

use bevy::prelude::*;
use planetwalk_core::relocation::{Relocate, Relocation};

use crate::SavedMove;

/// Knocks a walker down: from the next tick it is a dynamic body that tumbles, and it ignores its intent. Remove the
/// marker, and the walker gets up where it lies, facing as it did before.
///
/// The walker keeps its settings, its cameras and its place in saves. Its moves end. [`WalkerState`](crate::WalkerState)
/// can still knock it back, launch it and teleport it, and avian's forces and joints act on it too. It weighs 80 kg
/// unless it has a `Mass`. A [`Suspended`](crate::Suspended) walker goes limp only when it is resumed.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn fall_over_on_hard_landings(landed: On<Landed>, mut commands: Commands) {
///     if landed.impact_speed > 15.0 {
///         commands.entity(landed.entity).insert(Limp);
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::limp"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("ragdoll", "knockdown", "stun", "tumble"))]
pub struct Limp;

impl SavedMove for Limp {
    const NAME: &str = "limp";
}

/// The state of a walker that is limp, or is getting up.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::limp"]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Fallen {
    /// The frame of reference that the walker would have if it had stayed on its feet.
    pub upright: Quat,
    /// The body's angular velocity while it is limp, for saves. `None` while it gets up.
    pub spin: Option<Vec3>,
}

impl SavedMove for Fallen {
    const NAME: &str = "fallen";

    fn checked(self) -> Option<Self> {
        self.upright.is_normalized().then_some(self)
    }
}

impl Relocate for Fallen {
    fn relocate(&mut self, by: &Relocation) {
        self.upright = by.rotation(self.upright);
        self.spin = self.spin.map(|spin| by.direction(spin));
    }
}
