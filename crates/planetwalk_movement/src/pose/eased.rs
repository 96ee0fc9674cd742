//! A walker's pose between two ticks, for whatever draws it.

use avian3d::prelude::*;
use bevy::{
    ecs::{
        schedule::{InternedScheduleLabel, ScheduleLabel},
        system::SystemParam,
    },
    prelude::*,
};
use bevy_transform_interpolation::TranslationEasingState;
use planetwalk_core::math::wrap_angle;

use crate::{
    Facing, Foot, Gait, Gaze, GazeFocus, GazeSettings, Lean, Look, Suspended, Walker, WalkerState,
    shape::BodyShape, state::Placement,
};

/// Whether the simulation runs on fixed ticks, between which frames fall.
#[derive(Resource)]
pub(crate) struct Easing(bool);

impl Easing {
    pub fn for_schedule(schedule: InternedScheduleLabel) -> Self {
        let fixed = [
            FixedFirst.intern(),
            FixedPreUpdate.intern(),
            FixedUpdate.intern(),
            FixedPostUpdate.intern(),
            FixedLast.intern(),
        ];
        Self(fixed.contains(&schedule))
    }
}

#[derive(Clone, Copy)]
struct Sample {
    position: Vec3,
    frame: Quat,
    body_yaw: f32,
    local_eye: Vec3,
    eye_height: f32,
    lean: f32,
    room: f32,
    stride: f32,
    pace: f32,
}

/// The poses of the last two ticks. Presentation only.
#[derive(Component, Default)]
pub(crate) struct PoseHistory {
    samples: Option<[Sample; 2]>,
    /// How far the carrier took the walker between the two.
    carried: Vec3,
}

impl PoseHistory {
    /// Keeps the next pose from being eased into.
    pub fn cut(&mut self) {
        self.samples = None;
    }
}

impl PoseHistory {
    pub(super) fn record(
        &mut self,
        state: &WalkerState,
        gaze: &Gaze,
        lean: &Lean,
        gait: &Gait,
        seconds: f32,
    ) {
        let sample = Sample {
            position: state.position,
            frame: state.frame,
            body_yaw: state.body_yaw,
            local_eye: gaze.local_eye,
            eye_height: gaze.height.map_or(0.0, |(height, _)| height),
            lean: lean.total(),
            room: gaze.room,
            stride: gait.phase + f32::from(gait.foot == Foot::Right),
            pace: gait.pace,
        };
        let previous = self.samples.filter(|_| state.placement == Placement::Settled);
        self.carried = previous.map_or(Vec3::ZERO, |_| state.frame_velocity() * seconds);
        self.samples = Some([previous.map_or(sample, |[_, last]| last), sample]);
    }
}

/// Has avian ease the transforms of walkers, and of their moving ground: drawn in steps, that ground
/// would shake under an eased walker.
pub(crate) fn ease_transforms(
    walkers: Query<(Entity, &WalkerState, Has<TranslationEasingState>)>,
    uneased: Query<(), (With<Transform>, Without<TranslationEasingState>)>,
    easing: Res<Easing>,
    mut commands: Commands,
) {
    // Without fixed ticks, easing would undo the simulation's own moves.
    if !easing.0 {
        return;
    }
    for (walker, state, is_eased) in &walkers {
        let moving_ground = state.carrier.filter(|_| state.frame_velocity() != Vec3::ZERO);
        for body in moving_ground
            .map(|carrier| carrier.body)
            .into_iter()
            .chain((!is_eased).then_some(walker))
        {
            if uneased.contains(body) {
                commands.entity(body).try_insert((TranslationInterpolation, RotationInterpolation));
            }
        }
    }
}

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
    /// Its [pace](Gait::pace).
    pub pace: f32,
    /// The distance in metres from its eye to its [`GazeFocus`], or without one the gaze's range.
    pub focus_distance: f32,
    /// Colliders are where the latest tick left them, which on moving ground is ahead of what is
    /// drawn. Add this to a drawn point near the walker before casting from it.
    pub physics_offset: Vec3,
}

impl EasedPose {
    /// The rotation in the world of its line of sight, which is along −Z, without roll.
    pub fn gaze(&self) -> Quat {
        self.frame * self.look.rotation()
    }
}

/// Gives the [`EasedPose`] of walkers, for a camera or a rig of your own.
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
            &'static PoseHistory,
            Has<Suspended>,
        ),
    >,
    transforms: TransformHelper<'w, 's>,
    time: Res<'w, Time<Fixed>>,
    easing: Res<'w, Easing>,
}

impl EasedPoses<'_, '_> {
    /// The pose of `walker`, or `None` if it is not a walker.
    pub fn get(&self, walker: Entity) -> Option<EasedPose> {
        let (settings, state, shape, look, (gaze, focus), gaze_settings, history, suspended) =
            self.walkers.get(walker).ok()?;
        let share = if self.easing.0 { self.time.overstep_fraction().clamp(0.0, 1.0) } else { 1.0 };
        let capsule = shape.capsule(state.crouching);
        let resting_height = gaze_settings.eye_height(capsule);
        let mut pose = history.samples.map_or(
            Sample {
                position: Vec3::ZERO,
                frame: Quat::IDENTITY,
                body_yaw: 0.0,
                local_eye: Vec3::Y * resting_height,
                eye_height: resting_height,
                lean: 0.0,
                room: 1.0,
                stride: 0.0,
                pace: 0.0,
            },
            |[from, to]| Sample {
                position: from.position + (to.position - from.position) * share,
                frame: from.frame.slerp(to.frame, share),
                body_yaw: from.body_yaw + wrap_angle(to.body_yaw - from.body_yaw) * share,
                local_eye: from.local_eye.lerp(to.local_eye, share),
                eye_height: from.eye_height.lerp(to.eye_height, share),
                lean: from.lean.lerp(to.lean, share),
                room: from.room.lerp(to.room, share),
                stride: (from.stride
                    + ((to.stride - from.stride + 1.0).rem_euclid(2.0) - 1.0) * share)
                    .rem_euclid(2.0),
                pace: from.pace.lerp(to.pace, share),
            },
        );
        let mut physics_offset = history.carried * (1.0 - share);
        // Before its first tick, and in a seat, a walker is wherever it is drawn.
        if suspended || history.samples.is_none() {
            let drawn = self.transforms.compute_global_transform(walker).ok()?.compute_transform();
            physics_offset =
                history.samples.map_or(Vec3::ZERO, |_| state.position - drawn.translation);
            pose.position = drawn.translation;
            pose.frame = drawn.rotation * Quat::from_rotation_y(-pose.body_yaw);
        }

        let look = look.normalized();
        let yaw = if settings.facing == Facing::View { look.yaw } else { pose.body_yaw };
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
                .map_or(gaze_settings.range, |focus| gaze.eye.distance(focus.point)),
            physics_offset,
        })
        .filter(|pose| pose.eye.is_finite())
    }
}
