#![cfg_attr(all(feature = "leafwing", feature = "render"), doc = include_str!("../README.md"))]
#![cfg_attr(
    not(all(feature = "leafwing", feature = "render")),
    doc = "Bevy plugins for games in which down is not one direction."
)]

use bevy::{app::PluginGroupBuilder, ecs::schedule::ScheduleLabel, prelude::*};

#[doc(inline)]
pub use planetwalk_camera as camera;
pub use planetwalk_core::{PlanetWalkSchedule, ReplayingTicks, SurfaceHit, math::smoothing_time};
#[doc(inline)]
pub use planetwalk_gravity as gravity;
#[cfg(feature = "inspector")]
#[doc(inline)]
pub use planetwalk_inspector as inspector;
#[doc(inline)]
pub use planetwalk_magnus as magnus;
#[doc(inline)]
pub use planetwalk_movement as movement;
#[doc(inline)]
pub use planetwalk_slope as slope;

/// Settings in a RON file, reloaded while the game runs. See [`TuningPlugin`](tuning::TuningPlugin).
#[cfg(feature = "tuning")]
pub mod tuning {
    // The rest of that crate is for the inspector.
    #[doc(inline)]
    pub use planetwalk_tuning::{
        RegisterTunable, Tuning, TuningError, TuningPlugin, TuningSystems,
    };
}

/// Everything that a game needs.
pub mod prelude {
    #[cfg(feature = "inspector")]
    #[doc(no_inline)]
    pub use crate::inspector::*;
    #[cfg(feature = "tuning")]
    #[doc(no_inline)]
    pub use crate::tuning::*;
    #[doc(no_inline)]
    pub use crate::{
        PlanetWalkPlugins, PlanetWalkSchedule, ReplayingTicks, SurfaceHit, camera::*, gravity::*,
        magnus::*, movement::*, slope::*, smoothing_time,
    };
}

/// All the plugins but those for tuning. Add avian's `PhysicsPlugins` too.
///
/// They need no window and no GPU: `MinimalPlugins` and `TransformPlugin` are enough. With the
/// `leafwing` feature add `InputPlugin`, and with avian's default features `AssetPlugin` and
/// `MeshPlugin`.
///
/// ```no_run
/// # use {avian3d::prelude::*, bevy::prelude::*, bevy_planetwalk::prelude::*};
/// App::new()
///     .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PlanetWalkPlugins::default()))
///     .run();
/// ```
#[derive(Default)]
pub struct PlanetWalkPlugins {
    schedule: Option<PlanetWalkSchedule>,
}

impl PlanetWalkPlugins {
    /// Runs the simulation in `schedule`, which must be the one given to `PhysicsPlugins`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: Some(PlanetWalkSchedule::new(schedule)) }
    }
}

impl PluginGroup for PlanetWalkPlugins {
    fn build(self) -> PluginGroupBuilder {
        let mut group = PluginGroupBuilder::start::<Self>();
        if let Some(schedule) = self.schedule {
            group = group.add(move |app: &mut App| {
                app.insert_resource(schedule);
            });
        }
        group = group.add(gravity::PlanetGravityPlugin).add(movement::WalkerPlugin);
        #[cfg(feature = "leafwing")]
        {
            group = group.add(movement::MovementInputPlugin);
        }
        group
            .add(camera::BodyCamPlugin)
            .add(magnus::MagnusProjectilePlugin)
            .add(slope::SlopeAlignPlugin)
    }
}

/// Has the code in the manual compiled.
#[cfg(all(doctest, feature = "inspector"))]
#[doc = include_str!("../docs/balls.md")]
#[doc = include_str!("../docs/body_camera.md")]
#[doc = include_str!("../docs/gravity.md")]
#[doc = include_str!("../docs/slopes.md")]
#[doc = include_str!("../docs/tuning.md")]
#[doc = include_str!("../docs/walking.md")]
struct Manual;
