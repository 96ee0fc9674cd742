//! The plumbing that all crates of `bevy_planetwalk` share: scheduling, deferred events, settings, rollback, math
//! and pose overlays.
//!
//! A game has no need to depend on this crate: `bevy_planetwalk` re-exports the parts that are
//! meant for games, and the rest may change in any release.

mod events;
mod hierarchy;
pub mod math;
pub mod nesting;
mod parallel;
mod pose_overlay;
pub mod relocation;
pub mod rollback;
pub mod saves;
mod schedule;
pub mod settings;
pub mod spelling;

pub use events::{TickEvents, trigger_events};
pub use hierarchy::Lineage;
pub use parallel::{ParallelQueue, max_item_count, par_for_each, par_for_each_cheap};
pub use pose_overlay::{
    Overlay, Overlays, PoseLayers, add_pose_layers, moved_in_parent_space, rotation_in_space,
};
pub use schedule::{
    OriginSystems, PhysicsStep, PlanetWalkSchedule, PreStepSystems, ReplayingTicks, install,
    require_plugin, stage,
};
pub use settings::warnings::{SettingError, Warnings};
