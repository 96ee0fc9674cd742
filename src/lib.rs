#![cfg_attr(
    not(all(doc, not(doctest))),
    doc = "A kinematic character controller with planetary gravity, for Bevy and avian."
)]
#![cfg_attr(all(doc, not(doctest)), doc = include_str!(concat!(env!("OUT_DIR"), "/readme.md")))]

/// A page of the manual, as `build.rs` has prepared it for rustdoc.
#[cfg(all(doc, not(doctest)))]
macro_rules! page {
    ($name:literal) => {
        concat!("\n", include_str!(concat!(env!("OUT_DIR"), "/", $name, ".md")))
    };
}

/// Other builds leave the pages out, so that their pictures don't end up in the compiled library.
#[cfg(not(all(doc, not(doctest))))]
macro_rules! page {
    ($name:literal) => {
        ""
    };
}

/// A badge for an item that needs these features. Rustdoc's own badges need a nightly compiler.
#[allow(unused_macros, reason = "a build without features has no such items")]
macro_rules! needs {
    ($($feature:literal),+) => {
        concat!($("<span class=\"stab portability\">Feature <code>", $feature, "</code></span> "),+)
    };
}

use bevy::{app::PluginGroupBuilder, ecs::schedule::ScheduleLabel, prelude::*};

pub use planetwalk_collision::{PlanetWalkHooks, SurfaceHit, WorldPoses};
pub use planetwalk_core::{PlanetWalkSchedule, ReplayingTicks, math::smoothing_time};

/// A first-person camera with a lens, and a third-person camera.
#[doc = page!("body_camera")]
#[doc = page!("chase_camera")]
pub mod camera {
    pub use crate::body_cam_plugin::BodyCamPlugin;
    #[doc(no_inline)]
    pub use crate::rig::SpineBone;
    #[cfg(feature = "audio")]
    #[doc = needs!("audio")]
    #[doc(inline)]
    pub use planetwalk_camera::FootstepSounds;
    #[doc(inline)]
    pub use planetwalk_camera::{
        BodyCam, BodyCamSystems, CameraOf, CameraOffset, CameraProfile, CameraRig, CameraShake,
        Cameras, ChaseCam, ChaseRegion, ChaseUp, Comfort, RigAnchor,
    };
    #[cfg(feature = "render")]
    #[doc = needs!("render")]
    #[doc(inline)]
    pub use planetwalk_camera::{Lens, LensView, RecordingOverlay};
}

/// Gravity fields of any shape, orbits and trajectory prediction.
#[doc = page!("gravity")]
pub mod gravity {
    #[doc(inline)]
    pub use planetwalk_gravity::{
        BodyPath, BodyPathHit, BodyPathPoint, BodyPredictor, CustomGravity, CustomRegion,
        FieldMotion, FieldSample, GravityBlend, GravityFalloff, GravityField, GravityRegion,
        GravitySample, GravitySampler, GravityShape, GravitySystems, KeplerOrbit, LocalGravity,
        OrbitClock, PathFrame, PlanetGravityPlugin, RulingFieldChanged, SamplePoint,
    };
}

#[cfg(feature = "inspector")]
pub mod inspector;

#[doc = needs!("gltf")]
/// Levels from glTF files, with their colliders, gravity and water.
#[doc = page!("levels")]
#[cfg(feature = "gltf")]
pub mod level {
    #[doc = needs!("gltf")]
    #[doc(inline)]
    pub use planetwalk_level::{
        GltfLevel, GltfLevelError, GltfLevelFailed, GltfLevelPlugin, GltfLevelReady,
        GltfLevelStatus, GltfSpawnPoint,
    };
}

/// Balls with drag, lift and spin, with trajectory prediction and aiming.
#[doc = page!("balls")]
pub mod magnus {
    #[doc(inline)]
    pub use planetwalk_magnus::{
        AeroCoefficients, Aerodynamics, AimArc, AimError, Air, AirSample, AirSampler, Ball,
        BallFlight, BallImpact, BallLifetime, BallPath, BallPredictor, BallShot, BallSurface,
        CustomWind, FlightModel, IgnoredBody, Knuckle, Launch, MagnusProjectilePlugin,
        MagnusSystems, PathBounce, PathPoint, PathSensor, PlanetAtmosphere, SeamWake, Spin,
    };
}

/// A kinematic character controller that walks on anything, and the input that drives it.
#[doc = page!("walking")]
pub mod movement {
    #[cfg(all(feature = "leafwing", feature = "render"))]
    #[doc = needs!("leafwing", "render")]
    #[doc(inline)]
    pub use planetwalk_movement::CursorCapture;
    #[doc(inline)]
    pub use planetwalk_movement::{
        BumpSide, Bumped, Crushed, EasedPose, EasedPoses, Facing, Foot, Footstep, Gait,
        GaitSettings, Gaze, GazeFocus, GazeSettings, HitObstacle, Jumped, Landed, Lean,
        LeanSettings, Limp, Look, MoveSave, MovementFrame, NearSurface, RegisterSavedMove,
        RootCurve, RootKey, RootMotion, SavedMove, Suspended, WalkIntent, WalkMode, WalkPlan,
        WalkSurface, WalkSurfaces, WalkTravel, Walker, WalkerBody, WalkerMotion, WalkerPlace,
        WalkerPlugin, WalkerQuery, WalkerSave, WalkerSaveError, WalkerState, WalkerSystems,
        square_to_disc,
    };
    #[cfg(feature = "leafwing")]
    #[doc = needs!("leafwing")]
    #[doc(inline)]
    pub use planetwalk_movement::{
        InputBlocks, InputSettings, MovementInputPlugin, MovementInputSystems, WalkAction,
    };
}

/// Swimming, climbing, mantling, wall walking and flight; water and one-way platforms.
#[doc = page!("moves")]
pub mod moves {
    #[doc(inline)]
    pub use planetwalk_moves::{
        BrakeTarget, Climb, ClimbState, Climbable, CurveEnded, CurveSettings, DropCause,
        DropThrough, EnteredWater, Flooding, FollowCurve, HeldBy, HoldSettings, Immersion, Jetpack,
        JetpackState, LeftWater, Mantle, MovesPlugin, OneWayPlatform, PropDropped, PullUp,
        Surfaced, Swim, SwimState, Thrown, WallJump, WallJumped, WallSlide, WallWalk,
        WallWalkState, WaterSample, WaterSampler, WaterShape, WaterVolume, Watertight, WentUnder,
    };
}

#[doc = needs!("navigation")]
/// Pathfinding and steering on any ground.
#[doc = page!("navigation")]
#[cfg(feature = "navigation")]
pub mod navigation {
    #[doc = needs!("navigation")]
    #[doc(inline)]
    pub use planetwalk_navigation::{
        NavArea, NavAreaBaked, NavAreaStatus, NavArrived, NavBakeError, NavBudget, NavCost,
        NavFailed, NavFailure, NavGoal, NavGraph, NavLink, NavLinkReached, NavPath, NavQuery,
        NavShape, NavStatus, NavigationPlugin, NavigationSystems, Navigator, NavigatorSettings,
        NavigatorState,
    };
}

/// A floating origin, for worlds that are too large for `f32`.
#[doc = page!("large_worlds")]
pub mod origin {
    #[doc(inline)]
    pub use planetwalk_collision::{FloatingOrigin, OriginShifted, WorldOrigin};
    #[doc(inline)]
    pub use planetwalk_core::relocation::{RegisterRelocate, Relocate, Relocation};
}

/// Animated characters from glTF files, with clips that match a walker's pace and leg inverse kinematics.
#[doc = page!("rigs")]
pub mod rig {
    #[cfg(feature = "animation")]
    #[doc = needs!("animation")]
    #[doc(inline)]
    pub use planetwalk_rig::{
        ActionClip, ClipRole, ClipSource, Locomotion, LocomotionState, ModelFacing, RigClip,
    };
    #[cfg(all(feature = "animation", feature = "gltf"))]
    #[doc = needs!("animation", "gltf")]
    #[doc(inline)]
    pub use planetwalk_rig::{
        CharacterModel, CharacterModelError, CharacterModelReady, CharacterModelState,
    };
    #[doc(inline)]
    pub use planetwalk_rig::{LegIk, RigPlugin, RigSystems, SpineBone};
}

/// Tilts models to lie on the ground.
#[doc = page!("slopes")]
pub mod slope {
    #[doc(inline)]
    pub use planetwalk_slope::{
        ProbeLayout, SlopeAlign, SlopeAlignPlugin, SlopeAlignSystems, SlopeFit, SlopeProbe,
    };
}

#[doc = needs!("tuning")]
/// Settings in a RON file, reloaded while the game runs.
#[doc = page!("tuning")]
#[cfg(feature = "tuning")]
pub mod tuning {
    #[doc = needs!("tuning")]
    #[doc(inline)]
    pub use planetwalk_core::settings::RegisterTunable;
    #[doc = needs!("tuning")]
    #[doc(inline)]
    pub use planetwalk_tuning::{Tuning, TuningError, TuningPlugin, TuningSystems};
}

#[cfg(all(feature = "animation", feature = "gltf"))]
mod animal_tilt;
mod body_cam_plugin;

/// The pages of the manual that belong to no single module. The [front page](crate#manual) lists all of them.
#[cfg(all(doc, not(doctest)))]
pub mod manual {
    include!(concat!(env!("OUT_DIR"), "/manual.rs"));
}

pub mod prelude;
pub mod rollback;
pub mod saves;

/// All the plugins but those for tuning and for glTF levels. Add avian's `PhysicsPlugins` too.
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
        #[cfg(feature = "navigation")]
        {
            group = group.add(navigation::NavigationPlugin);
        }
        #[cfg(all(feature = "animation", feature = "gltf"))]
        {
            group = group.add(animal_tilt::AnimalTiltPlugin);
        }
        group
            .add(moves::MovesPlugin)
            .add(camera::BodyCamPlugin)
            .add(magnus::MagnusProjectilePlugin)
            .add(slope::SlopeAlignPlugin)
            .add(rig::RigPlugin)
    }
}

/// Compiles and runs the code in the README and the manual as doc tests.
#[cfg(all(
    doctest,
    feature = "animation",
    feature = "audio",
    feature = "gltf",
    feature = "inspector",
    feature = "navigation",
    feature = "serde"
))]
mod manual {
    include!(concat!(env!("OUT_DIR"), "/doctests.rs"));
}
