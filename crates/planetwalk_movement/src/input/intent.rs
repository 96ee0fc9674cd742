//! What a player, an AI or the network asks of a walker.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    math::y_axis,
    relocation::{Relocate, Relocation},
};

use super::camera_relative::ground_direction;

/// A walker's movement input: what it is asked to do. The walker reads no other input, apart from its
/// [`Look`](crate::Look).
///
/// Every field stays as it was set, except [`jump`](Self::jump) and [`turn`](Self::turn). Numbers that are not finite
/// count as zero. The default is to stand still.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn chase(mut hounds: Query<(&Transform, &mut WalkIntent)>) {
///     for (pose, mut intent) in &mut hounds {
///         intent.walk_toward(Vec3::new(30.0, 0.0, 0.0) - pose.translation);
///         intent.run = true;
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::intent"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[doc(alias("movement input", "CharacterInput"))]
pub struct WalkIntent {
    /// The direction to move in: +X is to the right and +Y is forward, as [`frame`](Self::frame) defines them. A length
    /// of 1 or more is full speed.
    pub movement: Vec2,
    /// What "forward" means. Input devices leave this alone.
    pub frame: MovementFrame,
    /// Move at running speed.
    pub run: bool,
    /// Crouch. The walker stands up again once there is headroom.
    pub crouch: bool,
    /// Lean, from −1 for fully left to 1 for fully right. In free flight this rolls the body.
    pub lean: f32,
    /// A press of jump. Set it and leave it: the walker clears it in the tick that sees it, and
    /// drops it while the game is paused.
    pub jump: bool,
    /// End the rise of a jump early, as releasing the button does. This gives a variable jump height.
    pub cut_jump: bool,
    /// Swim or fly vertically, from −1 for down to 1 for up. Devices give 1 while jump is held, and −1 for crouch.
    pub rise: f32,
    /// In flight, match the velocity of the ground or of a chosen body.
    pub brake: bool,
    /// A rotation of the whole body, as a scaled axis in the walker's [frame](crate::WalkerState::frame). It counts
    /// only while the walker [turns freely](crate::WalkerState::turns_freely), and the tick that sees it clears it.
    pub turn: Vec3,
}

/// What "forward" means in [`WalkIntent::movement`]. Forward is always made horizontal (perpendicular to the walker's
/// up).
///
/// In every case but `Toward`, a movement that is held while gravity flips keeps its world direction until it changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::intent"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum MovementFrame {
    /// The direction in which the walker looks. The default.
    #[default]
    Look,
    /// Camera-relative: up the screen of a camera with this world-space rotation. The walker moves in the stick's
    /// direction as that camera shows it. Where the camera sees the ground edge-on or from below, forward is away from
    /// the camera.
    Camera(Quat),
    /// Like `Camera`, for a camera at this world-space position, which also allows for its perspective. That matters
    /// where the walker can be far from the middle of the picture.
    CameraAt(Vec3, Quat),
    /// This direction in world space. A direction that is straight up or down gives no movement.
    Toward(Vec3),
    /// For 2.5D: the walker stays within a plane, and this is the plane's normal, pointing at the viewer. Right is always the
    /// walker's right as the viewer sees it, so holding it leads clockwise round a planet. Forward and back do nothing.
    /// Nothing pushes the walker out of its plane, even while it is [`Limp`](crate::Limp). The plane moves with its ground.
    #[doc(alias("2.5D", "side-scroller"))]
    SideView(Vec3),
}

impl MovementFrame {
    /// For a side view: the horizontal direction toward the viewer, along which the walker doesn't move. `up` is zero where
    /// there is none.
    #[inline]
    pub fn depth_axis(&self, up: Vec3) -> Option<Dir3> {
        /// Where the view is closer than this to straight up or down, in radians, no direction is the viewer's.
        const MIN_ANGLE: f32 = 0.01;
        let Self::SideView(normal) = *self else {
            return None;
        };
        let (axis, sine) =
            Dir3::new_and_length(normal.try_normalize()?.reject_from_normalized(up)).ok()?;
        (sine > MIN_ANGLE).then_some(axis)
    }
}

impl WalkIntent {
    /// Walks at full speed toward a direction in the world, of any length. Zero stops.
    pub fn walk_toward(&mut self, direction: Vec3) {
        self.movement = Vec2::Y;
        self.frame = MovementFrame::Toward(direction);
    }

    /// The requested movement in world space, at most 1 long, for a walker at `position` that looks along `heading`.
    #[inline]
    pub(crate) fn world_movement(&self, position: Vec3, heading: Quat) -> Vec3 {
        if !self.movement.length_squared().is_finite() {
            return Vec3::ZERO;
        }
        let (movement, up) = (self.movement.clamp_length_max(1.0), y_axis(heading));
        let on_screen = |camera: Quat, sight: Vec3| {
            let camera = Quat::from_vec4(Vec4::from(camera).normalize_or(Vec4::from(heading)));
            let view = camera * Vec3::NEG_Z;
            let sight = sight.try_normalize().filter(|it| it.dot(view) > 0.1).unwrap_or(view);
            ground_direction(movement, camera, sight, up) * movement.length()
        };
        let forward = match self.frame {
            MovementFrame::Look => heading * Vec3::NEG_Z,
            MovementFrame::Toward(direction) => direction.normalize_or_zero(),
            MovementFrame::SideView(normal) => {
                let right = up.cross(normal.normalize_or_zero()).normalize_or_zero();
                return right * self.movement.x.clamp(-1.0, 1.0);
            }
            MovementFrame::Camera(camera) => return on_screen(camera, Vec3::ZERO),
            MovementFrame::CameraAt(camera_position, camera) => {
                return on_screen(camera, position - camera_position);
            }
        };
        let right = forward.cross(up);
        if right.length_squared() < 1e-8 {
            return Vec3::ZERO;
        }
        let right = right.normalize();
        right * movement.x + up.cross(right) * movement.y
    }
}

/// Maps input from a square, such as keys or a d-pad, onto the unit disc, so that diagonals are no
/// faster. A round stick is on the disc already, and mapping it again would slow its diagonals.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// assert!((square_to_disc(Vec2::ONE).length() - 1.0).abs() < 1e-6);
/// ```
pub fn square_to_disc(square: Vec2) -> Vec2 {
    let square = square.clamp(Vec2::NEG_ONE, Vec2::ONE);
    square * (1.0 - 0.5 * square.yx() * square.yx()).sqrt()
}

/// Whether physics or the whole game is paused, or runs at zero speed.
pub(crate) fn is_paused(physics: &Time<Physics>, game: &Time<Virtual>) -> bool {
    physics.is_paused()
        || physics.relative_speed() == 0.0
        || game.is_paused()
        || game.relative_speed() == 0.0
}

/// [`is_paused`] as a run condition.
pub(crate) fn is_paused_now(physics: Res<Time<Physics>>, game: Res<Time<Virtual>>) -> bool {
    is_paused(&physics, &game)
}

/// Drops presses of jump during a pause, so that walkers don't jump when it ends.
pub(crate) fn drop_paused_presses(mut intents: Query<&mut WalkIntent>) {
    for mut intent in intents.iter_mut().filter(|intent| intent.jump) {
        intent.jump = false;
    }
}

impl Relocate for WalkIntent {
    fn relocate(&mut self, by: &Relocation) {
        self.frame = match self.frame {
            MovementFrame::Look => MovementFrame::Look,
            MovementFrame::Camera(rotation) => MovementFrame::Camera(by.rotation(rotation)),
            MovementFrame::CameraAt(position, rotation) => {
                MovementFrame::CameraAt(by.point(position), by.rotation(rotation))
            }
            MovementFrame::Toward(direction) => MovementFrame::Toward(by.direction(direction)),
            MovementFrame::SideView(normal) => MovementFrame::SideView(by.direction(normal)),
        };
    }
}
