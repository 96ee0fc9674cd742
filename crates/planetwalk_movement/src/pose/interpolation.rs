//! A walker's interpolated pose between two ticks, for cameras and rigs.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::avian_compat::{Interpolation, InterpolationItem};
use planetwalk_core::relocation::{Relocate, Relocation};

use super::{
    history::{PoseHistory, PoseSample, UsesFixedTicks},
    hitbox::Hitbox,
};
use crate::{
    Gaze, GazeFocus, GazeSettings, Look, Suspended, Walker, WalkerState,
    platform::coupling::{CarrierPose, Coupling},
    stance::{capsule::Capsule, shape::BodyShape},
};

/// A walker's pose as it should be rendered in this frame: interpolated between ticks, with the latest look.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("InterpolatedPose", "interpolation"))]
pub struct EasedPose {
    /// The walker's origin in world space.
    pub position: Vec3,
    /// The walker's [frame of reference](WalkerState::frame).
    pub frame: Quat,
    /// The same as `frame`, but it stays upright while the walker is [`Limp`](crate::Limp) or getting up.
    pub upright_frame: Quat,
    /// The walker's look, with finite angles.
    pub look: Look,
    /// The upright world-space rotation that defines the walker's left and right.
    pub heading: Quat,
    /// The eye's position in world space.
    pub eye: Vec3,
    /// The point on the walker's axis that is nearest to the eye and has the body's whole radius free around it.
    pub neck: Vec3,
    /// A point on the walker's axis, one radius below the top of its head, that doesn't lean and has the body's whole
    /// radius free around it.
    pub shoulders: Vec3,
    /// How far above `shoulders` they would be if they glided like the eye, in metres. It is positive just after a step
    /// down or a crouch, which drop the capsule at once. There may be a ceiling in the way.
    pub shoulder_glide: f32,
    /// How far above the origin the eye would be without a lean, in metres.
    pub eye_height: f32,
    /// The radius of the walker's body in metres.
    pub radius: f32,
    /// The sum of the walker's leans, in radians to the right.
    pub lean: f32,
    /// The part of `lean` for which the head has room.
    pub free_lean: f32,
    /// The part of `lean` that is the [obstacle lean](crate::Lean::obstacle).
    pub obstacle_lean: f32,
    /// The progress through two steps, from 0 to 2. The left foot comes down at 1, and the right one at 2.
    pub stride: f32,
    /// The walker's [pace](crate::Gait::pace).
    pub pace: f32,
    /// The distance in metres from the eye to the [`GazeFocus`], or the gaze's reach if that hits nothing or is
    /// missing.
    pub focus_distance: f32,
    /// Add this to a rendered point near the walker before casting from it. Colliders are where the latest tick left
    /// them, which on moving ground is ahead of what is rendered.
    pub physics_offset: Vec3,
    /// The centre of the capsule's lower hemisphere. [`shoulders`](Self::shoulders) is that of the upper one.
    #[doc(hidden)]
    pub capsule_bottom: Vec3,
    /// Whether the walker is in the air in either of the two ticks.
    pub is_airborne: bool,
    /// A counter that changes whenever the walker is teleported, so that a camera that follows it can cut too.
    pub teleports: u32,
    /// The carrier's pose as it is rendered.
    carrier: Option<CarrierPose>,
    capsule: Capsule,
    /// Whether the walker's collider is `capsule`.
    is_capsule: bool,
    /// The yaw of the body from `heading`.
    body_yaw: f32,
}

impl EasedPose {
    /// The body that the walker moves with: its ground, or in the air the planet that it is over.
    pub fn carrier(&self) -> Option<Entity> {
        self.carrier.map(|carrier| carrier.body)
    }

    /// The world-space rotation of the line of sight, which is along −Z, without roll.
    pub fn gaze(&self) -> Quat {
        self.frame * self.look.rotation()
    }

    /// Moves an animated `eye` in world space into the walker's `collider`, as the walker's own eye is kept there.
    #[doc(hidden)]
    pub fn confine_eye(&self, eye: Vec3, collider: Option<&Collider>) -> Vec3 {
        let Self { position, heading, capsule, is_capsule, body_yaw, .. } = *self;
        let hitbox = Hitbox { capsule, collider: collider.filter(|_| !is_capsule), body_yaw };
        let mut local = heading.inverse() * (eye - position);
        // Leave out the glide, as far as the eye is above the capsule's top sphere. A clip may have lowered it already.
        local.y -= self.shoulder_glide.min(local.y - capsule.top()).max(0.0);
        eye + heading * (hitbox.confine(local) - local)
    }
}

/// Gives the interpolated [`EasedPose`] of walkers, for a camera or a rig of your own.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// #[derive(Component)]
/// struct Follows(Entity);
///
/// // `EasedPoses` reads every `Transform`, so the two take turns.
/// fn follow(camera: Single<(Entity, &Follows)>, mut access: ParamSet<(EasedPoses, Query<&mut Transform>)>) {
///     if let Some(pose) = access.p0().get(camera.1.0)
///         && let Ok(mut transform) = access.p1().get_mut(camera.0)
///     {
///         *transform = Transform::from_translation(pose.eye).with_rotation(pose.gaze());
///     }
/// }
/// # bevy::ecs::system::assert_is_system(follow);
/// ```
#[derive(SystemParam)]
pub struct EasedPoses<'w, 's> {
    walkers: Query<
        'w,
        's,
        (
            Option<&'static Walker>,
            &'static WalkerState,
            &'static BodyShape,
            &'static Look,
            (&'static Gaze, Option<&'static GazeFocus>),
            &'static GazeSettings,
        ),
    >,
    histories: Query<
        'w,
        's,
        (
            &'static PoseHistory,
            &'static WalkerState,
            &'static BodyShape,
            Interpolation,
            Has<Suspended>,
        ),
    >,
    grounds: Query<'w, 's, (&'static Transform, &'static ComputedCenterOfMass, Has<ChildOf>)>,
    transforms: TransformHelper<'w, 's>,
    time: Res<'w, Time<Fixed>>,
    fixed_ticks: Res<'w, UsesFixedTicks>,
}

impl EasedPoses<'_, '_> {
    /// The pose of `walker`, or `None` if it is not a walker.
    pub fn get(&self, walker: Entity) -> Option<EasedPose> {
        self.walkers.get(walker).ok()?.0.and_then(|_| self.get_even_if_removed(walker))
    }

    /// Like [`get`](Self::get), but also for a body whose `Walker` has been removed. Such a pose follows the body's
    /// `Transform`, and has no carrier and no physics offset.
    #[doc(hidden)]
    pub fn get_even_if_removed(&self, walker: Entity) -> Option<EasedPose> {
        let (settings, state, shape, look, (gaze, focus), gaze_settings) =
            self.walkers.get(walker).ok()?;
        let capsule = shape.capsule(state.stance);
        let resting_height = gaze_settings.eye_height(capsule);
        let (pose, physics_offset) = match settings {
            Some(_) => self.sample(walker, resting_height)?,
            None => {
                let body_yaw = state.orientation.body_yaw;
                let pose = PoseSample { body_yaw, ..PoseSample::at_rest(resting_height) };
                (self.at_transform(walker, pose)?, Vec3::ZERO)
            }
        };

        let history = self.histories.get(walker).ok()?.0;

        let look = look.normalized();
        let yaw = settings.map_or(look.yaw, |it| it.facing.heading_yaw(look, pose.body_yaw));
        let heading = pose.frame * Quat::from_rotation_y(yaw);
        let in_capsule = |height: f32| height.min(capsule.top()).max(capsule.bottom());
        let on_axis = |height: f32| pose.position + heading * Vec3::Y * in_capsule(height);
        let shoulder_height = pose.eye_height - resting_height + capsule.top();
        Some(EasedPose {
            position: pose.position,
            frame: pose.frame,
            upright_frame: pose
                .tumble
                .map_or(pose.frame, |it| (pose.frame * it.inverse()).normalize()),
            look,
            heading,
            eye: pose.position + heading * pose.local_eye,
            neck: on_axis(pose.local_eye.y),
            shoulders: on_axis(shoulder_height),
            shoulder_glide: shoulder_height - in_capsule(shoulder_height),
            eye_height: pose.eye_height,
            radius: capsule.radius,
            lean: pose.lean,
            free_lean: pose.lean * pose.free_lean_fraction,
            obstacle_lean: pose.obstacle_lean,
            stride: pose.stride,
            pace: pose.pace,
            focus_distance: focus
                .filter(|focus| focus.hit.is_some() && settings.is_some())
                .map_or(gaze_settings.reach, |focus| gaze.eye.distance(focus.point)),
            physics_offset,
            capsule_bottom: on_axis(capsule.bottom()),
            is_airborne: pose.is_airborne,
            carrier: settings.and(history.carrier).map(|carrier| self.rendered_pose(&carrier)),
            teleports: history.cuts,
            capsule,
            is_capsule: shape.is_capsule,
            body_yaw: pose.body_yaw - yaw,
        })
        .filter(|pose| pose.eye.is_finite())
    }

    /// The [carrier](EasedPose::carrier) and the count of [teleports](EasedPose::teleports) of `walker`, for a fraction of
    /// the cost of its whole pose.
    #[doc(hidden)]
    pub fn carrier_and_teleports(&self, walker: Entity) -> Option<(Option<Entity>, u32)> {
        let (history, ..) = self.histories.get(walker).ok()?;
        Some((history.carrier.map(|carrier| carrier.body), history.cuts))
    }

    /// How far a walker's carrier has displaced and rotated it since it had the `earlier` pose. The rest of its move is
    /// its own, and a camera should smooth only that.
    pub fn carried_since(&self, earlier: &EasedPose) -> (Vec3, Quat) {
        earlier.carrier.map_or(default(), |carrier| {
            let now = self.rendered_pose(&carrier);
            carrier.rider_motion_to(
                now.position,
                now.rotation,
                earlier.position,
                earlier.frame * Vec3::Y,
            )
        })
    }

    /// Interpolates the walker between its last two ticks, and moves it onto its rendered carrier. Also returns the
    /// [physics offset](EasedPose::physics_offset).
    fn sample(&self, walker: Entity, resting_height: f32) -> Option<(PoseSample, Vec3)> {
        let (history, state, shape, interpolation, is_suspended) =
            self.histories.get(walker).ok()?;
        let mut pose = self
            .between_ticks(history, &interpolation)
            .unwrap_or(PoseSample::at_rest(resting_height));
        // Before its first tick, and while suspended, a walker is wherever its `Transform` says.
        if is_suspended || history.samples.is_none() {
            let pose = self.at_transform(walker, pose)?;
            return Some((
                pose,
                history.samples.map_or(Vec3::ZERO, |_| state.position - pose.position),
            ));
        }
        let rendered = history.carrier.map(|carrier| self.rendered_pose(&carrier));
        let displacement =
            history.put_on_carrier(&mut pose, rendered.as_ref(), shape.standing.feet);
        Some((pose, -displacement))
    }

    /// Moves `pose` to where the `Transform` of `walker` is rendered.
    fn at_transform(&self, walker: Entity, pose: PoseSample) -> Option<PoseSample> {
        let rendered = self.transforms.compute_global_transform(walker).ok()?.compute_transform();
        let frame = rendered.rotation * Quat::from_rotation_y(-pose.body_yaw);
        Some(PoseSample { position: rendered.translation, frame, ..pose })
    }

    /// Interpolates between a walker's last two ticks, on its carrier as the latest tick left that. Returns `None` before
    /// the first tick.
    #[inline]
    pub(super) fn between_ticks(
        &self,
        history: &PoseHistory,
        interpolation: &InterpolationItem,
    ) -> Option<PoseSample> {
        let [from, to] = history.samples?;
        let overstep = self.fixed_ticks.0.then(|| self.time.overstep_fraction().clamp(0.0, 1.0));
        let fraction = overstep.map_or(1.0, |overstep| interpolation.fraction(overstep));
        let position = from.position + (to.position - from.position) * fraction;
        Some(PoseSample { position, ..from.interpolate(to, overstep.unwrap_or(1.0)) })
    }

    /// The pose at which a carrier is rendered in this frame, or its simulated pose if it has no valid `Transform`.
    pub(super) fn rendered_pose(&self, carrier: &CarrierPose) -> CarrierPose {
        let rendered =
            self.grounds.get(carrier.body).ok().and_then(|(local, center, is_nested)| {
                let global = || {
                    Some(
                        self.transforms
                            .compute_global_transform(carrier.body)
                            .ok()?
                            .compute_transform(),
                    )
                };
                let pose = if is_nested { global()? } else { *local };
                pose.is_finite().then(|| match carrier.coupling {
                    Coupling::CentreOfMass => {
                        (pose.translation + pose.rotation * center.0, Quat::IDENTITY)
                    }
                    _ => (pose.translation, pose.rotation),
                })
            });
        rendered.map_or(*carrier, |(position, rotation)| CarrierPose {
            position,
            rotation,
            ..*carrier
        })
    }
}

impl Relocate for EasedPose {
    fn relocate(&mut self, by: &Relocation) {
        let Self { position, eye, neck, shoulders, capsule_bottom, .. } = self;
        for point in [position, eye, neck, shoulders, capsule_bottom] {
            *point = by.point(*point);
        }
        (self.frame, self.heading) = (by.rotation(self.frame), by.rotation(self.heading));
        self.upright_frame = by.rotation(self.upright_frame);
        self.physics_offset = by.direction(self.physics_offset);
        self.carrier.relocate(by);
    }
}
