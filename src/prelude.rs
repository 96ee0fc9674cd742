//! Everything that a game needs.

#[cfg(feature = "audio")]
#[doc(no_inline)]
pub use crate::camera::FootstepSounds;
#[doc(no_inline)]
pub use crate::camera::{
    BodyCam, BodyCamPlugin, BodyCamSystems, CameraOf, CameraOffset, CameraProfile, CameraRig,
    CameraShake, Cameras, ChaseCam, ChaseRegion, ChaseUp, Comfort, RigAnchor,
};
#[cfg(feature = "render")]
#[doc(no_inline)]
pub use crate::camera::{Lens, LensView, RecordingOverlay};
#[doc(no_inline)]
pub use crate::gravity::{
    BodyPath, BodyPathHit, BodyPathPoint, BodyPredictor, CustomGravity, CustomRegion, FieldMotion,
    FieldSample, GravityBlend, GravityFalloff, GravityField, GravityRegion, GravitySample,
    GravitySampler, GravityShape, GravitySystems, KeplerOrbit, LocalGravity, OrbitClock, PathFrame,
    PlanetGravityPlugin, RulingFieldChanged, SamplePoint,
};
#[cfg(all(feature = "inspector", feature = "navigation"))]
#[doc(no_inline)]
pub use crate::inspector::NavGizmos;
#[cfg(feature = "inspector")]
#[doc(no_inline)]
pub use crate::inspector::{Inspector, InspectorGizmos, InspectorPlugin, inspector_ui};
#[cfg(feature = "gltf")]
#[doc(no_inline)]
pub use crate::level::{
    GltfLevel, GltfLevelError, GltfLevelFailed, GltfLevelPlugin, GltfLevelReady, GltfLevelStatus,
    GltfSpawnPoint,
};
#[doc(no_inline)]
pub use crate::magnus::{
    AeroCoefficients, Aerodynamics, AimArc, AimError, Air, AirSample, AirSampler, Ball, BallFlight,
    BallImpact, BallLifetime, BallPath, BallPredictor, BallShot, BallSurface, CustomWind,
    FlightModel, IgnoredBody, Knuckle, Launch, MagnusProjectilePlugin, MagnusSystems, PathBounce,
    PathPoint, PathSensor, PlanetAtmosphere, SeamWake, Spin,
};
#[cfg(all(feature = "leafwing", feature = "render"))]
#[doc(no_inline)]
pub use crate::movement::CursorCapture;
#[doc(no_inline)]
pub use crate::movement::{
    BumpSide, Bumped, Crushed, EasedPose, EasedPoses, Facing, Foot, Footstep, Gait, GaitSettings,
    Gaze, GazeFocus, GazeSettings, HitObstacle, Jumped, Landed, Lean, LeanSettings, Limp, Look,
    MoveSave, MovementFrame, NearSurface, RegisterSavedMove, RootCurve, RootKey, RootMotion,
    SavedMove, Suspended, WalkIntent, WalkMode, WalkPlan, WalkSurface, WalkSurfaces, WalkTravel,
    Walker, WalkerBody, WalkerMotion, WalkerPlace, WalkerPlugin, WalkerQuery, WalkerSave,
    WalkerSaveError, WalkerState, WalkerSystems, square_to_disc,
};
#[cfg(feature = "leafwing")]
#[doc(no_inline)]
pub use crate::movement::{
    InputBlocks, InputSettings, MovementInputPlugin, MovementInputSystems, WalkAction,
};
#[doc(no_inline)]
pub use crate::moves::{
    BrakeTarget, Climb, ClimbState, Climbable, CurveEnded, CurveSettings, DropCause, DropThrough,
    EnteredWater, Flooding, FollowCurve, HeldBy, HoldSettings, Immersion, Jetpack, JetpackState,
    LeftWater, Mantle, MovesPlugin, OneWayPlatform, PropDropped, PullUp, Surfaced, Swim, SwimState,
    Thrown, WallJump, WallJumped, WallSlide, WallWalk, WallWalkState, WaterSample, WaterSampler,
    WaterShape, WaterVolume, Watertight, WentUnder,
};
#[cfg(feature = "navigation")]
#[doc(no_inline)]
pub use crate::navigation::{
    NavArea, NavAreaBaked, NavAreaStatus, NavArrived, NavBakeError, NavBudget, NavCost, NavFailed,
    NavFailure, NavGoal, NavGraph, NavLink, NavLinkReached, NavPath, NavQuery, NavShape, NavStatus,
    NavigationPlugin, NavigationSystems, Navigator, NavigatorSettings, NavigatorState,
};
#[doc(no_inline)]
pub use crate::origin::{
    FloatingOrigin, OriginShifted, RegisterRelocate, Relocate, Relocation, WorldOrigin,
};
#[cfg(feature = "animation")]
#[doc(no_inline)]
pub use crate::rig::{ActionClip, ClipRole, Locomotion, LocomotionState, ModelFacing, RigClip};
#[cfg(all(feature = "animation", feature = "gltf"))]
#[doc(no_inline)]
pub use crate::rig::{CharacterModel, CharacterModelReady, CharacterModelState};
#[doc(no_inline)]
pub use crate::rig::{LegIk, RigPlugin, RigSystems, SpineBone};
#[doc(no_inline)]
pub use crate::rollback::{
    ReplicatedState, RollbackList, RollbackRole, RollbackState, TickSnapshot, list_rollback_state,
};
#[doc(no_inline)]
pub use crate::saves::{SimulationSave, SimulationSaveError};
#[doc(no_inline)]
pub use crate::slope::{
    ProbeLayout, SlopeAlign, SlopeAlignPlugin, SlopeAlignSystems, SlopeFit, SlopeProbe,
};
#[cfg(feature = "tuning")]
#[doc(no_inline)]
pub use crate::tuning::{RegisterTunable, Tuning, TuningError, TuningPlugin, TuningSystems};
#[doc(no_inline)]
pub use crate::{
    PlanetWalkHooks, PlanetWalkPlugins, PlanetWalkSchedule, ReplayingTicks, SurfaceHit, WorldPoses,
    smoothing_time,
};
