//! The transition between the first-person and the third-person camera.

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

use super::{
    target::Target,
    view::{CameraView, ViewKind},
};
use crate::third_person::wall_collision::wall_query::{WallParams, WallQuery};

/// A transition in progress between first and third person. Holds the view that the camera is leaving.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ViewBlend {
    /// The camera's pose at the switch, relative to [`look_pose`], so that it keeps moving and turning with the target.
    pub start_pose: Transform,
    pub start_fov: f32,
    pub start_lens_strength: f32,
    pub wall_params: WallParams,
    /// The real time since the switch, in seconds.
    pub age: f32,
    /// The length of the whole transition, in seconds.
    pub duration: f32,
}

/// The world-space pose at the target's pivot (a walker's shoulders) that faces where the target looks.
fn look_pose(target: &Target) -> Transform {
    let rotation = target.reference_frame * target.look.unwrap_or_default().rotation();
    Transform::from_translation(target.pivot()).with_rotation(rotation.normalize())
}

impl ViewBlend {
    /// Starts a blend from `previous`. Returns `None` if both views come from the same kind of camera.
    pub fn on_switch(previous: &CameraView, requested: &CameraView) -> Option<Self> {
        let ((ViewKind::ThirdPerson { blend_time, wall_params }, ViewKind::FirstPerson)
        | (ViewKind::FirstPerson, ViewKind::ThirdPerson { blend_time, wall_params })) =
            (previous.kind, requested.kind)
        else {
            return None;
        };
        let look = look_pose(&previous.target);
        let to_local = look.rotation.inverse();
        let start_pose =
            Transform::from_translation(to_local * (previous.pose.translation - look.translation))
                .with_rotation(to_local * previous.pose.rotation);
        Some(Self {
            start_pose,
            start_fov: previous.fov,
            start_lens_strength: previous.lens_strength,
            wall_params,
            age: 0.0,
            duration: blend_time,
        })
    }

    /// Interpolates from the view that the camera is leaving to `view`, by the blend's current progress, and writes
    /// the result to `view`.
    pub fn mix_into(&self, view: &mut CameraView, wall_query: &WallQuery) {
        let (look, progress) = (look_pose(&view.target), smooth_step(self.age / self.duration));
        let start = look * self.start_pose;
        let offset = start.translation.lerp(view.pose.translation, progress) - look.translation;
        // The blended position can be inside a wall even if both ends of the blend are clear. So sweep the camera's
        // sphere from the target to that position, and stop at the first wall.
        let free_fraction = wall_query
            .walls(&view.target, self.wall_params)
            .free_fraction(look.translation, offset);
        view.pose.translation = look.translation + offset * free_fraction;
        view.pose.rotation = start.rotation.slerp(view.pose.rotation, progress).normalize();
        view.fov = self.start_fov.lerp(view.fov, progress);
        view.lens_strength = self.start_lens_strength.lerp(view.lens_strength, progress);
    }
}
