//! Turns the look by itself: in behind the travel, or to a region's heading.

use bevy::prelude::*;
use planetwalk_core::math::{smooth_step, smoothing_factor, wrap_angle};
use planetwalk_movement::Look;

use super::follow::Follow;

/// After a player has turned the look, it is left alone for this many seconds.
const HANDS_OFF: f32 = 1.0;
/// The speed in m/s from which the swing has its whole strength.
const FULL_SPEED: f32 = 3.0;
/// A walker that comes at the camera is watched from the front: between these angles to its travel,
/// in radians, the swing fades out.
const HEAD_ON: [f32; 2] = [2.0, 2.4];

pub(super) enum Aim {
    /// Behind the travel, also if that is straight at the camera.
    AnyTravel,
    /// Behind the travel, unless it is.
    TravelAway,
    Heading(Vec3),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Swing {
    /// As this left it.
    pub look: Look,
    hands_off: f32,
}

impl Swing {
    pub fn new(look: Look) -> Self {
        Self { look, hands_off: 0.0 }
    }

    /// Takes the target's look, and what to swing to with which smoothing time. Returns whether it did.
    pub fn advance(
        &mut self,
        look: Option<Look>,
        aim: Option<(Aim, f32)>,
        follow: &Follow,
        elapsed: f32,
    ) -> bool {
        let look = look.unwrap_or(self.look);
        let is_turned = wrap_angle(look.yaw - self.look.yaw).abs() > 1e-5;
        self.hands_off = if is_turned { HANDS_OFF } else { self.hands_off - elapsed };
        self.look = look;
        let Some((aim, smoothing)) = aim.filter(|_| elapsed > 0.0) else {
            return false;
        };
        let way = if let Aim::Heading(heading) = aim { heading } else { follow.velocity };
        let local = follow.frame.inverse() * way;
        let gap = wrap_angle(ops::atan2(-local.x, -local.z) - look.yaw);
        let pace = smooth_step(local.xz().length() / FULL_SPEED);
        let strength = match aim {
            Aim::Heading(_) => f32::from(local.xz().length() > 0.01 * way.length()),
            _ if self.hands_off > 0.0 => 0.0,
            Aim::AnyTravel => pace,
            Aim::TravelAway => {
                pace * smooth_step(f32::inverse_lerp(HEAD_ON[1], HEAD_ON[0], gap.abs()))
            }
        };
        let turn = gap * smoothing_factor(smoothing, elapsed * strength);
        let swings = strength > 1e-4 && turn.abs() > 1e-6;
        if swings {
            self.look.turn(turn, 0.0);
        }
        swings
    }
}
