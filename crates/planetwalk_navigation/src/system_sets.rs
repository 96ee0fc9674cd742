//! The system sets that a game can order its own systems against.

use bevy::prelude::*;

/// The system sets of navigation.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_navigation::*};
/// # let mut app = App::new();
/// fn run_when_far(mut walkers: Query<(&NavigatorState, &mut WalkIntent)>) { /* … */ }
/// let before_the_walker = run_when_far.after(NavigationSystems::Steer).before(WalkerSystems::Plan);
/// app.add_systems(FixedPostUpdate, before_the_walker);
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NavigationSystems {
    /// Advances the navigation graph bakes by one rendered frame's budget. Runs in `PreUpdate`.
    Bake,
    /// Searches for paths, writes each navigator's `WalkIntent`, and then triggers the navigators' events. Runs in
    /// avian's schedule, before `WalkerSystems::Plan`.
    Steer,
}
