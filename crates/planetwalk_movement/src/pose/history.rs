//! Keeps a walker's last two poses, for frames that fall between ticks.

use avian3d::prelude::*;
use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};
use bevy_transform_interpolation::TranslationEasingState;
use planetwalk_core::math::wrap_angle;

use crate::{Foot, Gait, Gaze, Lean, WalkerState, state::Placement};

/// Whether the simulation runs on fixed ticks, between which frames fall.
#[derive(Resource, Default)]
pub(crate) struct FixedTicks(pub bool);

impl FixedTicks {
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

#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub position: Vec3,
    pub frame: Quat,
    pub body_yaw: f32,
    pub local_eye: Vec3,
    pub eye_height: f32,
    pub lean: f32,
    pub room: f32,
    pub stride: f32,
    pub pace: f32,
}

impl Sample {
    /// A walker that has not had a tick yet.
    pub fn at_rest(eye_height: f32) -> Self {
        Self { local_eye: Vec3::Y * eye_height, eye_height, room: 1.0, ..default() }
    }

    pub fn between(self, later: Self, share: f32) -> Self {
        let stridden = (later.stride - self.stride + 1.0).rem_euclid(2.0) - 1.0;
        Self {
            position: self.position + (later.position - self.position) * share,
            frame: self.frame.slerp(later.frame, share),
            body_yaw: self.body_yaw + wrap_angle(later.body_yaw - self.body_yaw) * share,
            local_eye: self.local_eye.lerp(later.local_eye, share),
            eye_height: self.eye_height.lerp(later.eye_height, share),
            lean: self.lean.lerp(later.lean, share),
            room: self.room.lerp(later.room, share),
            stride: (self.stride + stridden * share).rem_euclid(2.0),
            pace: self.pace.lerp(later.pace, share),
        }
    }
}

/// The poses of the last two ticks. Presentation only.
#[derive(Component, Default)]
pub(crate) struct PoseHistory {
    pub(super) samples: Option<[Sample; 2]>,
    /// How far the carrier took the walker between the two.
    pub(super) carried: Vec3,
}

impl PoseHistory {
    /// Keeps the next pose from being eased into.
    pub fn cut(&mut self) {
        self.samples = None;
    }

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
    easing: Res<FixedTicks>,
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
