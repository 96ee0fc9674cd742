#![cfg_attr(all(feature = "leafwing", feature = "render"), doc = include_str!("../README.md"))]
#![cfg_attr(
    not(all(feature = "leafwing", feature = "render")),
    doc = "Bevy plugins for games in which down is not one direction."
)]

use bevy::{app::PluginGroupBuilder, ecs::schedule::ScheduleLabel, prelude::*};

pub use planetwalk_collision::{PlanetWalkHooks, SurfaceHit, WorldPoses};
pub use planetwalk_core::{PlanetWalkSchedule, ReplayingTicks, math::smoothing_time};

/// A first-person body camera with its lens, and a third-person chase camera. See
/// [`BodyCamPlugin`](camera::BodyCamPlugin).
pub mod camera {
    pub use crate::body_cam_plugin::BodyCamPlugin;
    #[doc(no_inline)]
    pub use crate::rig::SpineBone;
    #[cfg(feature = "audio")]
    #[doc(inline)]
    pub use planetwalk_camera::FootstepSounds;
    #[doc(inline)]
    pub use planetwalk_camera::{
        BodyCam, BodyCamSystems, CameraOf, CameraOffset, CameraProfile, CameraRig, CameraShake,
        Cameras, ChaseCam, ChaseRegion, ChaseUp, Comfort, RigAnchor,
    };
    #[cfg(feature = "render")]
    #[doc(inline)]
    pub use planetwalk_camera::{Lens, LensView, RecordingOverlay};
}

/// Gravity fields of any shape, orbits and trajectory prediction. See
/// [`PlanetGravityPlugin`](gravity::PlanetGravityPlugin).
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

/// Levels from glTF files. See [`GltfLevelPlugin`](level::GltfLevelPlugin).
#[cfg(feature = "gltf")]
pub mod level {
    #[doc(inline)]
    pub use planetwalk_level::{
        GltfLevel, GltfLevelError, GltfLevelFailed, GltfLevelPlugin, GltfLevelReady,
        GltfLevelStatus, GltfSpawnPoint,
    };
}

/// Balls with drag, lift and spin, with trajectory prediction and aiming. See
/// [`MagnusProjectilePlugin`](magnus::MagnusProjectilePlugin).
pub mod magnus {
    #[doc(inline)]
    pub use planetwalk_magnus::{
        AeroCoefficients, Aerodynamics, AimArc, AimError, Air, AirSample, AirSampler, Ball,
        BallFlight, BallImpact, BallLifetime, BallPath, BallPredictor, BallShot, BallSurface,
        CustomWind, FlightModel, IgnoredBody, Knuckle, Launch, MagnusProjectilePlugin,
        MagnusSystems, PathBounce, PathPoint, PathSensor, PlanetAtmosphere, SeamWake, Spin,
    };
}

/// A kinematic character controller that walks on anything, and the input that drives it. See
/// [`WalkerPlugin`](movement::WalkerPlugin).
pub mod movement {
    #[cfg(all(feature = "leafwing", feature = "render"))]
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
    #[doc(inline)]
    pub use planetwalk_movement::{
        InputBlocks, InputSettings, MovementInputPlugin, MovementInputSystems, WalkAction,
    };
}

/// Swimming, climbing, mantling, wall walking and flight; water and one-way platforms. See
/// [`MovesPlugin`](moves::MovesPlugin).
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

/// Pathfinding and steering on any ground. See [`NavigationPlugin`](navigation::NavigationPlugin).
#[cfg(feature = "navigation")]
pub mod navigation {
    #[doc(inline)]
    pub use planetwalk_navigation::{
        NavArea, NavAreaBaked, NavAreaStatus, NavArrived, NavBakeError, NavBudget, NavCost,
        NavFailed, NavFailure, NavGoal, NavGraph, NavLink, NavLinkReached, NavPath, NavQuery,
        NavShape, NavStatus, NavigationPlugin, NavigationSystems, Navigator, NavigatorSettings,
        NavigatorState,
    };
}

/// A floating origin, for worlds that are too large for `f32`. See [`FloatingOrigin`](origin::FloatingOrigin).
pub mod origin {
    #[doc(inline)]
    pub use planetwalk_collision::{FloatingOrigin, OriginShifted, WorldOrigin};
    #[doc(inline)]
    pub use planetwalk_core::relocation::{RegisterRelocate, Relocate, Relocation};
}

/// Characters from glTF files, animation clips that match a walker's pace, leg inverse kinematics, and a spine that leans. See
/// [`RigPlugin`](rig::RigPlugin).
pub mod rig {
    #[cfg(feature = "animation")]
    #[doc(inline)]
    pub use planetwalk_rig::{
        ActionClip, ClipRole, ClipSource, Locomotion, LocomotionState, ModelFacing, RigClip,
    };
    #[cfg(all(feature = "animation", feature = "gltf"))]
    #[doc(inline)]
    pub use planetwalk_rig::{
        CharacterModel, CharacterModelError, CharacterModelReady, CharacterModelState,
    };
    #[doc(inline)]
    pub use planetwalk_rig::{LegIk, RigPlugin, RigSystems, SpineBone};
}

/// Tilts models to lie on the ground. See [`SlopeAlignPlugin`](slope::SlopeAlignPlugin).
pub mod slope {
    #[doc(inline)]
    pub use planetwalk_slope::{
        ProbeLayout, SlopeAlign, SlopeAlignPlugin, SlopeAlignSystems, SlopeFit, SlopeProbe,
    };
}

/// Settings in a RON file, reloaded while the game runs. See [`TuningPlugin`](tuning::TuningPlugin).
#[cfg(feature = "tuning")]
pub mod tuning {
    #[doc(inline)]
    pub use planetwalk_core::settings::RegisterTunable;
    #[doc(inline)]
    pub use planetwalk_tuning::{Tuning, TuningError, TuningPlugin, TuningSystems};
}

#[cfg(all(feature = "animation", feature = "gltf"))]
mod animal_tilt;
mod body_cam_plugin;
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

/// Compiles the code in the manual as doc tests.
#[cfg(all(
    doctest,
    feature = "inspector",
    feature = "gltf",
    feature = "animation",
    feature = "navigation"
))]
#[doc = include_str!("../docs/avian.md")]
#[doc = include_str!("../docs/balls.md")]
#[doc = include_str!("../docs/body_camera.md")]
#[doc = include_str!("../docs/chase_camera.md")]
#[doc = include_str!("../docs/custom_moves.md")]
#[doc = include_str!("../docs/first_game.md")]
#[doc = include_str!("../docs/gravity.md")]
#[doc = include_str!("../docs/input.md")]
#[doc = include_str!("../docs/levels.md")]
#[doc = include_str!("../docs/moves.md")]
#[doc = include_str!("../docs/navigation.md")]
#[doc = include_str!("../docs/orbits.md")]
#[doc = include_str!("../docs/props.md")]
#[doc = include_str!("../docs/rigs.md")]
#[doc = include_str!("../docs/saves.md")]
#[doc = include_str!("../docs/slopes.md")]
#[doc = include_str!("../docs/tuning.md")]
#[doc = include_str!("../docs/walking.md")]
struct Manual;
