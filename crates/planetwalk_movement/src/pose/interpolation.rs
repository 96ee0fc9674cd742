//! A walker's pose between two ticks, for whatever draws it.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::avian_compat::Interpolation;

use super::history::{FixedTicks, PoseHistory, Sample};
use crate::{
    Gaze, GazeFocus, GazeSettings, Look, Suspended, Walker, WalkerState,
    carrier::{CarrierPose, Grip},
    shape::BodyShape,
};

/// A walker's pose as it should be drawn in this frame: eased between ticks, with the latest look.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EasedPose {
    /// The walker's origin in the world.
    pub position: Vec3,
    /// Its [frame](WalkerState::frame).
    pub frame: Quat,
    /// Its look, with finite angles.
    pub look: Look,
    /// The upright rotation in the world that its left and right are taken from.
    pub heading: Quat,
    /// Its eye in the world.
    pub eye: Vec3,
    /// The point on its axis that is nearest to the eye and has the body's whole radius free.
    pub neck: Vec3,
    /// A point on its axis, a body's radius below the top of its head, that neither leans nor jolts.
    pub shoulders: Vec3,
    /// How far above its origin the eye would be without a lean, in metres.
    pub eye_height: f32,
    /// The radius of its body in metres.
    pub radius: f32,
    /// The sum of its leans, in radians to the right.
    pub lean: f32,
    /// The part of that for which its head has room.
    pub free_lean: f32,
    /// From 0 to 2 over two steps: the left foot comes down at 1, and the right one at 2.
    pub stride: f32,
    /// Its [pace](crate::Gait::pace).
    pub pace: f32,
    /// The distance in metres from its eye to its [`GazeFocus`], or without one the gaze's reach.
    pub focus_distance: f32,
    /// Colliders are where the latest tick left them, which on moving ground is ahead of what is
    /// drawn. Add this to a drawn point near the walker before casting from it.
    pub physics_offset: Vec3,
    /// The centre of its capsule's lower end. [`shoulders`](Self::shoulders) is that of the upper.
    #[doc(hidden)]
    pub shins: Vec3,
    /// Whether it is in the air at any time between the two ticks.
    pub is_airborne: bool,
    /// This changes whenever it is put somewhere else, so that what follows it can cut too.
    pub teleports: u32,
    /// Its carrier's frame, as that is drawn.
    ride: Option<CarrierPose>,
}

impl EasedPose {
    /// The body that it moves with: its ground, or in the air the world that it is over.
    pub fn carrier(&self) -> Option<Entity> {
        self.ride.map(|ride| ride.body)
    }

    /// The rotation in the world of its line of sight, which is along −Z, without roll.
    pub fn gaze(&self) -> Quat {
        self.frame * self.look.rotation()
    }
}

/// Gives the [`EasedPose`] of walkers, for a camera or a rig of your own.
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
            &'static Walker,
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
    easing: Res<'w, FixedTicks>,
}

impl EasedPoses<'_, '_> {
    /// The pose of `walker`, or `None` if it is not a walker.
    pub fn get(&self, walker: Entity) -> Option<EasedPose> {
        let (settings, state, shape, look, (gaze, focus), gaze_settings) =
            self.walkers.get(walker).ok()?;
        let capsule = shape.capsule(state.stance);
        let resting_height = gaze_settings.eye_height(capsule);
        let (pose, physics_offset) = self.sample(walker, resting_height)?;

        let history = self.histories.get(walker).ok()?.0;

        let look = look.normalized();
        let yaw = settings.facing.heading_yaw(look, pose.body_yaw);
        let heading = pose.frame * Quat::from_rotation_y(yaw);
        let on_core = |height: f32| {
            pose.position + heading * Vec3::Y * height.min(capsule.top()).max(capsule.bottom())
        };
        Some(EasedPose {
            position: pose.position,
            frame: pose.frame,
            look,
            heading,
            eye: pose.position + heading * pose.local_eye,
            neck: on_core(pose.local_eye.y),
            shoulders: on_core(pose.eye_height - resting_height + capsule.top()),
            eye_height: pose.eye_height,
            radius: capsule.radius,
            lean: pose.lean,
            free_lean: pose.lean * pose.room,
            stride: pose.stride,
            pace: pose.pace,
            focus_distance: focus
                .filter(|focus| focus.hit.is_some())
                .map_or(gaze_settings.reach, |focus| gaze.eye.distance(focus.point)),
            physics_offset,
            shins: on_core(capsule.bottom()),
            is_airborne: pose.is_airborne,
            ride: history.ride.map(|ride| {
                let (position, rotation) = self.drawn_frame(&ride);
                CarrierPose { position, rotation, ..ride }
            }),
            teleports: history.cuts,
        })
        .filter(|pose| pose.eye.is_finite())
    }

    /// How far a walker's carrier has shifted and turned it since it had the `earlier` pose. The rest
    /// of its move is its own, and only that should be smoothed.
    pub fn carried_since(&self, earlier: &EasedPose) -> (Vec3, Quat) {
        earlier.ride.map_or(default(), |ride| {
            ride.ride_to(self.drawn_frame(&ride), earlier.position, earlier.frame * Vec3::Y)
        })
    }

    /// The walker between its last two ticks and on its ground as that is drawn, and its physics offset.
    fn sample(&self, walker: Entity, resting_height: f32) -> Option<(Sample, Vec3)> {
        let (history, state, shape, easing, is_suspended) = self.histories.get(walker).ok()?;
        let overstep = self.easing.0.then(|| self.time.overstep_fraction().clamp(0.0, 1.0));
        let mut pose = history.samples.map_or(Sample::at_rest(resting_height), |[from, to]| {
            let share = overstep.map_or(1.0, |overstep| easing.fraction(overstep));
            let position = from.position + (to.position - from.position) * share;
            Sample { position, ..from.between(to, overstep.unwrap_or(1.0)) }
        });
        // Before its first tick, and in a seat, a walker is wherever it is drawn.
        if is_suspended || history.samples.is_none() {
            let drawn = self.transforms.compute_global_transform(walker).ok()?.compute_transform();
            pose.position = drawn.translation;
            pose.frame = drawn.rotation * Quat::from_rotation_y(-pose.body_yaw);
            return Some((
                pose,
                history.samples.map_or(Vec3::ZERO, |_| state.position - drawn.translation),
            ));
        }
        let shift =
            history.ride.map(|ride| pose.ride(&ride, self.drawn_frame(&ride), shape.standing.feet));
        pose.frame = history.waiting_turn.map_or(pose.frame, |turn| pose.frame * turn);
        Some((pose, -shift.unwrap_or_default()))
    }

    pub(super) fn body_pose(&self, walker: Entity) -> Option<Transform> {
        let (pose, _) = self.sample(walker, 0.0)?;
        let rotation = pose.frame * Quat::from_rotation_y(pose.body_yaw);
        Some(Transform::from_translation(pose.position).with_rotation(rotation.normalize()))
    }

    /// Where a carrier's frame is drawn.
    pub(super) fn drawn_frame(&self, ride: &CarrierPose) -> (Vec3, Quat) {
        let drawn = self.grounds.get(ride.body).ok().and_then(|(local, center, is_nested)| {
            let global = || {
                Some(self.transforms.compute_global_transform(ride.body).ok()?.compute_transform())
            };
            let pose = if is_nested { global()? } else { *local };
            pose.is_finite().then(|| match ride.grip {
                Grip::Centre => (pose.translation + pose.rotation * center.0, Quat::IDENTITY),
                _ => (pose.translation, pose.rotation),
            })
        });
        drawn.unwrap_or((ride.position, ride.rotation))
    }
}
