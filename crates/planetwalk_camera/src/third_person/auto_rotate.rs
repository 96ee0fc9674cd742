//! Auto-rotation, which the settings call swing: turns the camera in behind the target's direction of travel, or to a
//! region's heading.
//!
//! Auto-rotation changes the yaw of the target's `Look`, as a stick would. So forward on the movement stick stays
//! forward on the screen.

use bevy::prelude::*;
use planetwalk_core::math::{smooth_step, smoothing_factor, wrap_angle};
use planetwalk_movement::Look;

use super::follow::Follow;

/// After the player has turned the camera, it waits this many seconds before auto-rotating toward the direction of
/// travel again.
const INPUT_COOLDOWN: f32 = 1.0;
/// A change of yaw above this many radians between two frames counts as the player's input.
const MIN_INPUT_ANGLE: f32 = 1e-5;
/// Auto-rotation has its full strength when the target's horizontal speed is at least this, in m/s.
const FULL_STRENGTH_SPEED: f32 = 3.0;
/// Auto-rotation starts to fade out when the target travels at this angle to the view direction, in radians. So the
/// camera doesn't swing behind a walker that comes toward it, but shows the walker from the front.
const HEAD_ON_FADE_START: f32 = 2.0;
/// Auto-rotation has faded out completely when the target travels at this angle to the view, in radians.
const HEAD_ON_FADE_END: f32 = 2.4;
/// A region's heading is ignored if its horizontal part is less than this fraction of it. A heading that points
/// straight up or down has no yaw.
const MIN_HORIZONTAL_FRACTION: f32 = 0.01;

/// The direction that auto-rotation turns the camera to face.
pub(super) enum RotateGoal {
    /// The target's direction of travel, even if the target is coming straight at the camera.
    Travel,
    /// The target's direction of travel, unless the target is coming toward the camera.
    TravelUnlessHeadOn,
    /// A fixed direction in world space.
    Heading(Vec3),
}

/// The state of a third-person camera's auto-rotation.
#[derive(Clone, Copy, Debug)]
pub(super) struct AutoRotate {
    /// The look angles after the latest update. For a target with no `Look` component, they are stored only here.
    pub look: Look,
    /// The seconds left until auto-rotation resumes after the player's input.
    cooldown: f32,
}

impl AutoRotate {
    pub fn new(look: Look) -> Self {
        Self { look, cooldown: 0.0 }
    }

    /// Copies the target's `look`, and turns the copy toward `goal`, which comes with its smoothing time in seconds.
    /// Returns whether the look was turned.
    pub fn advance(
        &mut self,
        look: Option<Look>,
        goal: Option<(RotateGoal, f32)>,
        follow: &Follow,
        delta_secs: f32,
    ) -> bool {
        let look = look.unwrap_or(self.look);
        let has_input = wrap_angle(look.yaw - self.look.yaw).abs() > MIN_INPUT_ANGLE;
        self.cooldown = if has_input { INPUT_COOLDOWN } else { self.cooldown - delta_secs };
        self.look = look;
        let Some((goal, smoothing_time)) = goal.filter(|_| delta_secs > 0.0) else {
            return false;
        };
        let direction =
            if let RotateGoal::Heading(heading) = goal { heading } else { follow.velocity };
        let local = follow.reference_frame.inverse() * direction;
        let yaw_error = wrap_angle(ops::atan2(-local.x, -local.z) - look.yaw);
        let speed_factor = smooth_step(local.xz().length() / FULL_STRENGTH_SPEED);
        let strength = match goal {
            RotateGoal::Heading(_) => {
                f32::from(local.xz().length() > MIN_HORIZONTAL_FRACTION * direction.length())
            }
            _ if self.cooldown > 0.0 => 0.0,
            RotateGoal::Travel => speed_factor,
            RotateGoal::TravelUnlessHeadOn => {
                let fade = f32::inverse_lerp(HEAD_ON_FADE_END, HEAD_ON_FADE_START, yaw_error.abs());
                speed_factor * smooth_step(fade)
            }
        };
        let yaw_change = yaw_error * smoothing_factor(smoothing_time, delta_secs * strength);
        // Test `strength` as well as `yaw_change`: with a smoothing time of zero, `smoothing_factor` returns 1 even
        // when `strength` is zero.
        let rotates = strength > 1e-4 && yaw_change.abs() > 1e-6;
        if rotates {
            self.look.turn(yaw_change, 0.0);
        }
        rotates
    }
}
