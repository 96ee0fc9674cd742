//! The [`Walker`] component: the character controller's settings.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{CollisionCache, CustomCollision};
use planetwalk_core::{
    Overlay,
    math::smoothing_time,
    settings::{FRACTION, NON_NEGATIVE, POSITIVE, ValidRange, slider},
};
use planetwalk_gravity::LocalGravity;

use crate::{
    Facing, Gait, GaitSettings, Gaze, GazeSettings, Lean, LeanSettings, Look, WalkIntent, WalkPlan,
    WalkerMotion, WalkerState,
    limp::marker::LimpBody,
    pose::history::PoseHistory,
    rest::state::Resting,
    stance::{
        capsule::Capsule,
        shape::{BodyShape, ConfiguredSize},
    },
    tick::report::TickReport,
};

/// A walker's mass in kilograms, unless it has a `Mass`.
const DEFAULT_MASS: f32 = 80.0;
pub(crate) const SIZE_RANGE: ValidRange = 0.01..=1000.0;
const SLOPE_RANGE: ValidRange = 0.0..=85.0_f32.to_radians();

/// A kinematic character controller for any direction of gravity. The character stands upright against its local
/// gravity, and moves as its [`WalkIntent`] says.
///
/// The walker's origin is the middle of its standing body, so its feet are half its height below. Local +Y is up, and a
/// model that is its child should face local −Z.
///
/// A walker is a kinematic body with a capsule collider. A `Collider` or `ColliderConstructor` of your own is kept,
/// whatever its shape, and then gives the size: the walker moves as the upright capsule of that collider's height and
/// greatest width, and a capsule replaces the collider while the walker crouches.
///
/// A walker counts as 80 kg unless you give it a `Mass`. Its mass weighs on what it stands on, and dynamic bodies that
/// are lighter can't shove it. Remove `Walker`, and a plain rigid body is left.
///
/// If you raise a size where there is no room, the body grows once there is. A setting that is out of range is clamped, and one that is not finite gets its default, with one warning.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// let hero = (
///     Walker { jump_height: 2.0, facing: Facing::Movement, ..default() },
///     Transform::from_xyz(0.0, 31.0, 0.0),
/// );
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::walker"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(
    Transform,
    RigidBody::Kinematic,
    CollisionMargin,
    CustomCollision,
    LocalGravity,
    WalkIntent,
    Look,
    WalkPlan,
    WalkerState,
    WalkerMotion,
    BodyShape,
    Lean,
    LeanSettings,
    Gaze,
    GazeSettings,
    Gait,
    GaitSettings,
    PoseHistory,
    Overlay,
    TickReport,
    CollisionCache
)]
#[doc(alias(
    "character controller",
    "kinematic character controller",
    "CharacterController",
    "KCC",
    "player controller",
    "pawn"
))]
pub struct Walker {
    /// Standing height in metres. Default: 1.8.
    #[reflect(@SIZE_RANGE, @slider(4.0, "m"))]
    pub height: f32,
    /// Crouching height in metres, kept between the body's width and its height. Default: 1.1.
    #[reflect(@SIZE_RANGE, @slider(4.0, "m"))]
    pub crouch_height: f32,
    /// The body's radius in metres, at most half its height. Default: 0.3.
    #[reflect(@SIZE_RANGE, @slider(1.5, "m"))]
    pub radius: f32,
    /// Horizontal walking speed in m/s. Default: 5.
    #[reflect(@NON_NEGATIVE, @slider(15.0, "m/s"))]
    pub walk_speed: f32,
    /// Running speed in m/s. Default: 8.
    #[reflect(@NON_NEGATIVE, @slider(25.0, "m/s"))]
    pub run_speed: f32,
    /// Crouching speed in m/s. Default: 2.5.
    #[reflect(@NON_NEGATIVE, @slider(10.0, "m/s"))]
    pub crouch_speed: f32,
    /// How fast the walker gains speed and changes direction on the ground, in m/s². Default: 40.
    #[reflect(@NON_NEGATIVE, @slider(150.0, "m/s²"))]
    pub acceleration: f32,
    /// How fast the walker sheds unwanted speed on the ground, in m/s². Default: 40.
    #[reflect(@NON_NEGATIVE, @slider(150.0, "m/s²"))]
    pub braking: f32,
    /// The fraction of its acceleration that the walker has in the air. It fades out as gravity falls from 1 m/s² to
    /// none. Default: 0.25.
    #[reflect(@FRACTION)]
    pub air_control: f32,
    /// The height of a full jump in metres, under any strength of gravity. Default: 1.2.
    #[reflect(@NON_NEGATIVE, @slider(8.0, "m"))]
    pub jump_height: f32,
    /// The height in metres of a jump that is [cut](WalkIntent::cut_jump) right after take-off. Default: 0.5.
    #[reflect(@POSITIVE, @slider(4.0, "m"))]
    pub min_jump_height: f32,
    /// For how many seconds after walking off an edge the walker can still jump. Default: 0.1.
    #[reflect(@NON_NEGATIVE, @slider(0.5, "s"))]
    pub coyote_time: f32,
    /// For how many seconds a press of jump is remembered, so that one just before landing counts. Default: 0.15.
    #[reflect(@NON_NEGATIVE, @slider(0.5, "s"))]
    pub jump_buffer: f32,
    /// The steepest ground that the walker can stand on, in radians, up to 85°. Default: 45°.
    #[reflect(@SLOPE_RANGE, @slider(85.0, "°"))]
    pub max_slope: f32,
    /// The highest step that the walker climbs, in metres, and at most three quarters of its height. Default: 0.35.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "m"))]
    pub step_height: f32,
    /// Ground snapping: the deepest step that the walker goes down without falling, in metres. Default: 0.35.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "m"))]
    pub snap_distance: f32,
    /// The force with which the walker pushes dynamic bodies, in newtons. Default: 500.
    #[reflect(@NON_NEGATIVE, @slider(3000.0, "N"))]
    pub push_force: f32,
    /// How fast the walker turns upright when gravity changes direction abruptly, in rad/s. Default: 270°/s.
    #[reflect(@POSITIVE, @slider(1080.0, "°/s"))]
    pub up_turn_rate: f32,
    /// Which way the body faces. Default: with the view.
    pub facing: Facing,
    /// The smoothing time in seconds with which the body follows the view. It never lags by more than 70°. Default: 0.27.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub view_turn_time: f32,
    /// The smoothing time in seconds with which the body follows the movement.
    /// Default: 0.058, which is a quarter of the way in each frame at 60 fps.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub movement_turn_time: f32,
}

impl Default for Walker {
    fn default() -> Self {
        Self {
            height: 1.8,
            crouch_height: 1.1,
            radius: 0.3,
            walk_speed: 5.0,
            run_speed: 8.0,
            crouch_speed: 2.5,
            acceleration: 40.0,
            braking: 40.0,
            air_control: 0.25,
            jump_height: 1.2,
            min_jump_height: 0.5,
            coyote_time: 0.1,
            jump_buffer: 0.15,
            max_slope: 45.0_f32.to_radians(),
            step_height: 0.35,
            snap_distance: 0.35,
            push_force: 500.0,
            up_turn_rate: 270.0_f32.to_radians(),
            facing: Facing::View,
            view_turn_time: 0.27,
            movement_turn_time: smoothing_time(0.25, 60.0),
        }
    }
}

impl Walker {
    /// A fit person: walks at 1.4 m/s, runs at 4.5 m/s and jumps 0.45 m. The default is a game's hero, at 5 and 8 m/s.
    pub fn realistic() -> Self {
        Self {
            walk_speed: 1.4,
            run_speed: 4.5,
            crouch_speed: 0.8,
            acceleration: 8.0,
            braking: 10.0,
            air_control: 0.1,
            jump_height: 0.45,
            min_jump_height: 0.25,
            ..default()
        }
    }

    /// A platformer's hero: quick, with high jumps and strong air control.
    pub fn nimble() -> Self {
        Self {
            walk_speed: 7.0,
            run_speed: 12.0,
            acceleration: 80.0,
            braking: 80.0,
            air_control: 0.6,
            jump_height: 2.5,
            ..default()
        }
    }

    /// A soldier in armour: slow to start and to stop, with low jumps.
    pub fn heavy() -> Self {
        Self {
            walk_speed: 2.5,
            run_speed: 5.0,
            crouch_speed: 1.2,
            acceleration: 12.0,
            braking: 16.0,
            air_control: 0.05,
            jump_height: 0.6,
            ..default()
        }
    }

    /// The size that these settings ask for.
    pub(crate) fn size(&self) -> ConfiguredSize {
        ConfiguredSize {
            standing: Capsule::new(self.radius, -0.5 * self.height, self.height),
            crouch_height: self.crouch_height,
        }
    }
}

/// Converts a `max_slope` in radians to the mover's form, clamped to its range. Returns `None` for NaN.
pub(crate) fn slope_limit(slope: f32) -> Option<Rot2> {
    (!slope.is_nan()).then(|| Rot2::radians(slope.clamp(*SLOPE_RANGE.start(), *SLOPE_RANGE.end())))
}

/// A walker's mass in kilograms. The default is not inserted as a `Mass`, because avian would add that to the mass of a
/// vehicle that the walker sits in.
pub(crate) fn mass_of(own: Option<&Mass>) -> f32 {
    own.map(|mass| mass.0).filter(|mass| *mass > 0.0 && mass.is_finite()).unwrap_or(DEFAULT_MASS)
}

/// A query filter for the walkers that a tick has to simulate: those that are not disabled, resting or limp.
pub(crate) type SimulatedWalker =
    (With<Walker>, Without<RigidBodyDisabled>, Without<Resting>, Without<LimpBody>);
