//! What a player, an AI or the network asks of a walker.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::screen::way_on_ground;

/// What a walker is asked to do. It reads nothing else, apart from its [`Look`](crate::Look).
///
/// Everything stays as it was set, except [`jump`](Self::jump) and [`turn`](Self::turn). Numbers that
/// are not finite count as zero. The default is to stand still.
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
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct WalkIntent {
    /// +X is to the right and +Y is forward, as seen in [`frame`](Self::frame). A length of 1 or
    /// more is full speed.
    pub movement: Vec2,
    /// What "forward" means. Input devices leave this alone.
    pub frame: MovementFrame,
    /// Move at running speed.
    pub run: bool,
    /// Crouch. The walker stands up again once there is headroom.
    pub crouch: bool,
    /// Lean, from −1 for fully left to 1 for fully right. In free flight it rolls.
    pub lean: f32,
    /// A press of jump. Set it and leave it: the walker clears it in the tick that sees it, and
    /// drops it while the game is paused.
    pub jump: bool,
    /// End the rise of a jump early, as letting go of the button does.
    pub cut_jump: bool,
    /// Swim or fly along up, from −1 to 1. Devices give 1 while jump is held, and −1 for crouch.
    pub rise: f32,
    /// In flight, match the velocity of the ground or of a chosen body.
    pub brake: bool,
    /// A turn of the whole body, as a scaled axis in its [frame](crate::WalkerState::frame). It counts
    /// only while the walker [turns freely](crate::WalkerState::turns_freely), and the tick that sees
    /// it clears it.
    pub turn: Vec3,
}

/// What "forward" means in [`WalkIntent::movement`]. It is always flattened across the walker's up.
///
/// In all but `Toward`, a movement that is held while up turns over keeps its way until it changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum MovementFrame {
    /// The way the walker looks. The default.
    #[default]
    Look,
    /// Up the screen of a camera with this world rotation: the walker goes the stick's way as that
    /// camera shows it. Where it sees the ground edge-on or from below, forward is away from it.
    Camera(Quat),
    /// The same for a camera at this place in the world, which also allows for its perspective. That
    /// matters where the walker can be far from the middle of the picture.
    CameraAt(Vec3, Quat),
    /// This direction in the world. One that is straight up or down gives no movement.
    Toward(Vec3),
}

impl WalkIntent {
    /// Walks at full speed toward a direction in the world, of any length. Zero stops.
    pub fn walk_toward(&mut self, direction: Vec3) {
        self.movement = Vec2::Y;
        self.frame = MovementFrame::Toward(direction);
    }

    /// The asked-for movement in the world, at most 1 long, for a walker at `position` that looks
    /// along `heading`.
    #[inline]
    pub(crate) fn world_movement(&self, position: Vec3, heading: Quat) -> Vec3 {
        if !self.movement.length_squared().is_finite() {
            return Vec3::ZERO;
        }
        let (movement, up) = (self.movement.clamp_length_max(1.0), heading * Vec3::Y);
        let on_screen = |camera: Quat, sight: Vec3| {
            let camera = Quat::from_vec4(Vec4::from(camera).normalize_or(Vec4::from(heading)));
            let view = camera * Vec3::NEG_Z;
            let sight = sight.try_normalize().filter(|it| it.dot(view) > 0.1).unwrap_or(view);
            way_on_ground(movement, camera, sight, up) * movement.length()
        };
        let forward = match self.frame {
            MovementFrame::Look => heading * Vec3::NEG_Z,
            MovementFrame::Toward(direction) => direction.normalize_or_zero(),
            MovementFrame::Camera(camera) => return on_screen(camera, Vec3::ZERO),
            MovementFrame::CameraAt(place, camera) => return on_screen(camera, position - place),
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

pub(crate) fn is_paused(physics: &Time<Physics>, game: &Time<Virtual>) -> bool {
    physics.is_paused()
        || physics.relative_speed() == 0.0
        || game.is_paused()
        || game.relative_speed() == 0.0
}

pub(crate) fn is_paused_now(physics: Res<Time<Physics>>, game: Res<Time<Virtual>>) -> bool {
    is_paused(&physics, &game)
}

pub(crate) fn drop_paused_presses(mut intents: Query<&mut WalkIntent>) {
    for mut intent in intents.iter_mut().filter(|intent| intent.jump) {
        intent.jump = false;
    }
}
