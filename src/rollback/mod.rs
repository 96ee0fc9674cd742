//! Going back to an earlier tick. See [`TickSnapshot`] and [`list_rollback_state`].

#[doc(inline)]
pub use planetwalk_core::register::{RollbackList, RollbackRole, RollbackState, TickSnapshot};

/// Hands `list` every component that the library keeps from one tick to the next.
///
/// ```
/// # use {bevy::prelude::*, bevy_planetwalk::prelude::*};
/// struct Names(Vec<&'static str>);
///
/// impl RollbackList for Names {
///     fn roll_back<T: RollbackState>(&mut self, role: RollbackRole) {
///         self.0.extend((role == RollbackRole::Input).then(std::any::type_name::<T>));
///     }
/// }
///
/// let mut inputs = Names(Vec::new());
/// list_rollback_state(&mut inputs);
/// assert!(inputs.0.iter().any(|name| name.ends_with("WalkIntent")));
/// ```
pub fn list_rollback_state(list: &mut impl RollbackList) {
    planetwalk_core::register::list_body_state(list);
    planetwalk_gravity::list_state(list);
    planetwalk_movement::list_state(list);
    planetwalk_moves::list_state(list);
    #[cfg(feature = "navigation")]
    planetwalk_navigation::list_state(list);
    planetwalk_magnus::list_state(list);
}
