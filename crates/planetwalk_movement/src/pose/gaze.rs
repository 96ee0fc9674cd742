//! A walker's eye position and line of sight.

use bevy::prelude::*;
use planetwalk_core::{
    math::damped_spring,
    relocation::{Relocate, Relocation},
    settings::{NON_NEGATIVE, POSITIVE, slider},
};

use super::{
    context::{PoseContext, PoseProbes},
    decay::zero_if_tiny,
    hitbox::Hitbox,
};
use crate::{Lean, stance::capsule::Capsule};

/// Where a walker's eye sits, and how far it sees.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct GazeSettings {
    /// How far the eye is below the top of the head, in metres. Default: 0.15.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "m"))]
    pub eye_depth: f32,
    /// How far the eye stays from walls when the walker leans, in metres. Default: 0.12.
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
    /// The eye's position in world space, including crouch and lean. It is always inside the walker's collider, so
    /// whoever it sees can hit the walker.
    pub eye: Vec3,
    /// The eye's rotation in world space, including the roll of the lean. The eye looks along −Z.
    pub rotation: Quat,
    /// The rendered eye relative to the walker's origin and heading. Unlike `eye`, it glides down from above a collider
    /// that has just dropped by a step or into a crouch.
    pub(super) local_eye: Vec3,
    /// The fraction of the lean for which the head has room.
    pub(super) free_lean_fraction: f32,
    /// The eye's smoothed height above the origin, and the rate at which that changes.
    pub(super) height: Option<(f32, f32)>,
}

impl Gaze {
    /// The ray from the eye along the line of sight.
    pub fn ray(&self) -> Ray3d {
        Ray3d::new(self.eye, (self.rotation * Dir3::NEG_Z).fast_renormalize())
    }

    /// The height of the eye above the walker's origin in metres, without a lean. Use it to pose a model: it is
    /// [smoothed](GazeSettings::height_time) all the way into a crouch, whereas [`eye`](Self::eye) drops with the collider.
    pub fn smoothed_height(&self) -> f32 {
        self.height.map_or(0.0, |(height, _)| height)
    }

    /// Smooths the eye's height, and swings the eye with the lean as far as walls and the walker's collider allow.
    pub(super) fn update(
        &mut self,
        context: &PoseContext,
        settings: &GazeSettings,
        lean: &Lean,
        spine_share: f32,
        probes: &mut PoseProbes,
    ) {
        let PoseContext { state, shape, look, yaw, heading, filter, seconds, is_suspended, .. } =
            *context;
        let capsule = shape.capsule(state.stance);
        let resting = settings.eye_height(capsule);
        let (height, speed) = self.height.unwrap_or((resting, 0.0));
        // A step lifts the body instantly. Subtract that lift, so that the eye catches up smoothly.
        let lift = if seconds > 0.0 { state.contacts.step_lift } else { 0.0 };
        let (offset, speed) =
            damped_spring(height - lift - resting, speed, settings.height_time, seconds);
        let height =
            resting + offset.clamp(-0.5 * shape.standing.height, 0.5 * shape.standing.height);
        self.height = Some((height, zero_if_tiny(speed)));

        let roll = Quat::from_rotation_z(-lean.total());
        let spine = Vec3::Y * (spine_share * capsule.height);
        let wanted = Vec3::Y * height + roll * spine - spine;
        // The inside of the capsule is known to be clear, so a cast is needed only if the head sticks out of it.
        let on_axis = Vec3::Y * wanted.y.min(capsule.top()).max(capsule.bottom());
        let head_radius = settings.head_radius.min(capsule.radius);
        self.free_lean_fraction =
            if is_suspended || wanted.distance(on_axis) + head_radius <= capsule.radius {
                1.0
            } else {
                probes.solids.free_fraction(
                    state.position + heading * on_axis,
                    head_radius,
                    heading * (wanted - on_axis),
                    &filter,
                    probes.cache,
                )
            };
        let free = on_axis.lerp(wanted, self.free_lean_fraction);

        let hitbox = Hitbox {
            capsule,
            collider: context.collider.filter(|_| !shape.is_capsule),
            body_yaw: state.orientation.body_yaw - yaw,
        };
        // The rendered eye keeps the height that smoothing has yet to lose, or stairs and crouches would jolt the camera.
        let glide = (height - resting) - (wanted.y - free.y).max(0.0);
        let eye = hitbox.confine(free);
        self.local_eye = if glide > 0.0 {
            hitbox.confine(free - Vec3::Y * glide) + Vec3::Y * glide
        } else {
            eye
        };
        self.eye = state.position + heading * eye;
        let look = look.normalized();
        let view = match (look.yaw == yaw, look.pitch == 0.0) {
            (true, true) => heading,
            (true, false) => heading * Quat::from_rotation_x(look.pitch),
            (false, _) => state.orientation.frame * look.rotation(),
        };
        self.rotation = (view * roll).normalize();
    }
}

impl Relocate for Gaze {
    fn relocate(&mut self, by: &Relocation) {
        (self.eye, self.rotation) = (by.point(self.eye), by.rotation(self.rotation));
    }
}
