//! The marker by which the walker's stages skip a limp walker.

use bevy::prelude::*;

/// Marks a walker whose body is dynamic because of [`Limp`](crate::Limp). It changes only as a tick begins, so all
/// stages of a tick agree on who moves the walker.
///
/// This component is added and removed to match `Limp`, so a rollback need not restore it.
#[derive(Component, Reflect)]
#[type_path = "planetwalk_movement::limp"]
#[reflect(Component)]
pub(crate) struct LimpBody {
    /// Whether the walker had no `Mass`, and was given the default one.
    pub has_default_mass: bool,
}
