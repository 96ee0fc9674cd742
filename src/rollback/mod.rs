//! Rollback: going back to an earlier tick, for networking or replays.
#![doc = page!("rollback")]

mod snapshot;

use planetwalk_core::rollback::RollbackOnly;
#[doc(inline)]
pub use planetwalk_core::rollback::{ReplicatedState, RollbackList, RollbackRole, RollbackState};
pub use snapshot::TickSnapshot;
pub(crate) use snapshot::rewound;

/// Passes every component type that the library keeps from one tick to the next to `list`.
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
    let registry = &mut RollbackOnly(list);
    planetwalk_core::rollback::register_body_state(registry);
    planetwalk_gravity::register_state(registry);
    planetwalk_movement::register_state(registry);
    planetwalk_moves::register_state(registry);
    #[cfg(feature = "navigation")]
    planetwalk_navigation::register_state(registry);
    planetwalk_magnus::register_state(registry);
    #[cfg(feature = "gltf")]
    planetwalk_level::register_state(registry);
}
