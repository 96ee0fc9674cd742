//! Where a walker's eye is.

use bevy::prelude::*;
use planetwalk_core::{
    math::damped_spring,
    settings::{NON_NEGATIVE, POSITIVE, slider},
};

use super::posed::Posed;
use crate::{Lean, capsule::Capsule};

/// Where a walker's eye sits, and how far it sees.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct GazeSettings {
    /// How far the eye is below the top of the head, in metres. Default: 0.15.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "m"))]
    pub eye_depth: f32,
    /// How far the eye stays from walls when it leans, in metres. Default: 0.12.
    #[reflect(@POSITIVE, @slider(0.5, "m"))]
    pub head_radius: f32,
    /// The smoothing time in seconds of the eye's height, over steps and into a crouch.
    /// Default: 0.12.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub height_time: f32,
    /// How far the gaze reaches for its [`GazeFocus`](crate::GazeFocus), in metres. Default: 100.
    #[reflect(@NON_NEGATIVE, @slider(500.0, "m"))]
    pub reach: f32,
}

impl Default for GazeSettings {
    fn default() -> Self {
        Self { eye_depth: 0.15, head_radius: 0.12, height_time: 0.12, reach: 100.0 }
    }
}

impl GazeSettings {
    /// The eye's height above the walker's origin.
    pub(super) fn eye_height(&self, capsule: Capsule) -> f32 {
        capsule.feet + (capsule.height - self.eye_depth).max(capsule.radius)
    }
}

/// A walker's eye and line of sight in the latest tick, for aiming and interaction.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Gaze {
    /// The eye in the world, with crouch and lean.
    pub eye: Vec3,
    /// The eye's rotation in the world, with the roll of the lean. It looks along −Z.
    pub rotation: Quat,
    /// The eye relative to the walker's origin and heading.
    pub(super) local_eye: Vec3,
    /// The share of the lean for which the head has room.
    pub(super) room: f32,
    /// The eye's smoothed height above the origin, and its speed.
    pub(super) height: Option<(f32, f32)>,
}

impl Gaze {
    /// The ray from the eye along the line of sight.
    pub fn ray(&self) -> Ray3d {
        Ray3d::new(self.eye, (self.rotation * Dir3::NEG_Z).fast_renormalize())
    }

    pub(super) fn update(
        &mut self,
        body: &Posed,
        settings: &GazeSettings,
        lean: &Lean,
        spine_share: f32,
    ) {
        let Posed { state, shape, look, heading, filter, solids, seconds, is_suspended, .. } =
            *body;
        let capsule = shape.capsule(state.stance);
        let resting = settings.eye_height(capsule);
        let (height, speed) = self.height.unwrap_or((resting, 0.0));
        // A step moves the body at once, and the eye follows.
        let lift = if seconds > 0.0 { state.step_lift } else { 0.0 };
        let (offset, speed) =
            damped_spring(height - lift - resting, speed, settings.height_time, seconds);
        let height =
            resting + offset.clamp(-0.5 * shape.standing.height, 0.5 * shape.standing.height);
        self.height = Some((height, speed));

        let roll = Quat::from_rotation_z(-lean.total());
        let spine = Vec3::Y * (spine_share * capsule.height);
        let wanted = Vec3::Y * height + roll * spine - spine;
        // The capsule is free, so only the part of the way that leaves it needs a cast.
        let core = Vec3::Y * wanted.y.min(capsule.top()).max(capsule.bottom());
        let head_radius = settings.head_radius.min(capsule.radius);
        self.room = if is_suspended || wanted.distance(core) + head_radius <= capsule.radius {
            1.0
        } else {
            solids.free_fraction(
                state.position + heading * core,
                head_radius,
                heading * (wanted - core),
                &filter,
            )
        };
        self.local_eye = core.lerp(wanted, self.room);
        self.eye = state.position + heading * self.local_eye;
        self.rotation = (state.frame * look.rotation() * roll).normalize();
    }
}
