//! Keeps the point that the walker looks at in the centre of the picture.
//!
//! Head bob and offsets move the camera away from the eye, so the camera has to turn slightly to keep aiming at the
//! same point. The angle depends on the distance to that point, the focus distance. If the focus jumped to everything
//! that crosses the line of sight, the picture would twitch. So the distance is smoothed, and a body that can move
//! gets the focus only once it has stopped.

use bevy::prelude::*;
use planetwalk_collision::Bodies;
use planetwalk_core::math::smoothing_factor;
use planetwalk_movement::{EasedPose, GazeFocus};

/// The shortest distance, in metres, of the point that the camera aims at. With a nearer point, head bob would swing
/// the camera about. With a much longer minimum, a crouching walker could no longer focus on its own feet.
const MIN_FOCUS_DISTANCE: f32 = 0.9;
/// The smoothing time in seconds of the focus distance, which jumps whenever the line of sight crosses an edge.
const REFOCUS_TIME: f32 = 0.15;
/// A movable body counts as stopped while it stays within this many metres of one position, relative to the walker.
const SETTLE_DISTANCE: f32 = 0.03;
/// The camera focuses on a movable body in the line of sight once that body has been still for this many seconds.
const SETTLE_TIME: f32 = 0.3;

/// The smoothed distance at which a first-person camera aims.
#[derive(Clone, Copy, Debug)]
pub(super) struct Focus {
    /// One over the focus distance, in 1/m. The reciprocal is smoothed because the aim correction is linear in it.
    inverse_distance: f32,
    /// The value that `inverse_distance` is moving toward.
    goal: f32,
    candidate: Option<FocusCandidate>,
}

/// A movable body in the line of sight, which gets the focus if it stays where it is.
#[derive(Clone, Copy, Debug)]
struct FocusCandidate {
    /// The body's position relative to the walker.
    position: Vec3,
    /// The seconds for which the body has stayed near `position`.
    age: f32,
}

impl Focus {
    pub fn new(distance: f32) -> Self {
        let inverse_distance = distance.max(MIN_FOCUS_DISTANCE).recip();
        Self { inverse_distance, goal: inverse_distance, candidate: None }
    }

    /// Moves the focus toward `distance`, the distance to whatever the walker looks at. `movable_body` is the result
    /// of [`movable_body_in_sight`].
    pub fn advance(&mut self, distance: f32, movable_body: Option<Vec3>, delta_secs: f32) {
        self.candidate = movable_body.map(|position| match self.candidate {
            Some(known) if known.position.distance(position) < SETTLE_DISTANCE => {
                FocusCandidate { age: known.age + delta_secs, ..known }
            }
            _ => FocusCandidate { position, age: 0.0 },
        });
        if self.candidate.is_none_or(|candidate| candidate.age >= SETTLE_TIME) {
            self.goal = distance.max(MIN_FOCUS_DISTANCE).recip();
        }
        self.inverse_distance +=
            (self.goal - self.inverse_distance) * smoothing_factor(REFOCUS_TIME, delta_secs);
    }

    /// The rotation that turns a camera from the line of sight toward the focus point. `from_eye` is the camera's
    /// offset from the eye, in the space in which the line of sight is −Z.
    pub fn aim_correction(&self, from_eye: Vec3) -> Quat {
        let to_focus = Vec3::NEG_Z - from_eye * self.inverse_distance;
        Quat::from_rotation_y(ops::atan2(-to_focus.x, -to_focus.z))
            * Quat::from_rotation_x(ops::atan2(to_focus.y, to_focus.xz().length()))
    }
}

/// The position of the body that the walker looks at, relative to the walker and in its frame of reference. Returns
/// `None` if the walker looks at nothing, at a static body, or at the body that carries it.
pub(super) fn movable_body_in_sight(
    walker: Entity,
    pose: &EasedPose,
    focus: &GazeFocus,
    bodies: &Bodies,
) -> Option<Vec3> {
    let hit = focus.hit.filter(|hit| Some(hit.body) != pose.carrier())?;
    let body = bodies.get(hit.body).filter(|body| !body.kind.is_static())?;
    Some(pose.frame.inverse() * (body.position - bodies.get(walker)?.position))
}
