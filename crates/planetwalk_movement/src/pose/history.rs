//! Keeps a walker's last two poses, for frames that fall between ticks.

use bevy::prelude::*;
use planetwalk_collision::avian_compat::{IncompleteInterpolation, Interpolation};
use planetwalk_core::math::wrap_angle;

use crate::{
    Gait, Gaze, Lean, WalkerState,
    carrier::{CarrierPose, Grip},
    state::Placement,
};

/// Whether the simulation runs on fixed ticks, between which frames fall.
#[derive(Resource, Default)]
pub(crate) struct FixedTicks(pub bool);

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
    pub is_airborne: bool,
}

impl Sample {
    /// A walker that has not had a tick yet.
    pub fn at_rest(eye_height: f32) -> Self {
        Self { local_eye: Vec3::Y * eye_height, eye_height, room: 1.0, ..default() }
    }

    /// Shifts it, and turns it about its feet, which are `feet` above its origin.
    pub fn ride(&mut self, from: &CarrierPose, to: (Vec3, Quat), feet: f32) -> Vec3 {
        let up = self.frame * Vec3::Y;
        let (shift, turn) = from.ride_to(to, self.position + up * feet, up);
        let shift = shift + (up - turn * up) * feet;
        (self.position, self.frame) = (self.position + shift, turn * self.frame);
        shift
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
            is_airborne: self.is_airborne || later.is_airborne,
        }
    }
}

/// The poses of the last two ticks. Presentation only.
#[derive(Component, Default)]
pub(crate) struct PoseHistory {
    /// Both are in the carrier's frame as it is now, so they differ only by the walker's own move.
    pub(super) samples: Option<[Sample; 2]>,
    pub(super) ride: Option<CarrierPose>,
    /// Whether the carrier moved between the two.
    pub(super) was_carried: bool,
    pub(super) cuts: u32,
    /// A player's turn of the body that no tick has taken yet. It shows at once, as the look does.
    pub waiting_turn: Option<Quat>,
}

impl PoseHistory {
    /// Keeps the next pose from being eased into.
    pub fn cut(&mut self) {
        *self = Self { cuts: self.cuts.wrapping_add(1), ..default() };
    }

    pub(super) fn record(
        &mut self,
        state: &WalkerState,
        gaze: &Gaze,
        lean: &Lean,
        gait: &Gait,
        feet: f32,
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
            stride: gait.stride(),
            pace: gait.pace,
            is_airborne: state.ground.is_none() && state.suspension.is_none(),
        };
        let previous = self.samples.filter(|_| state.placement == Placement::Settled);
        let ride = state.carrier.as_ref().map(|carrier| carrier.pose());
        let old_ride = std::mem::replace(&mut self.ride, ride);
        self.was_carried = old_ride != ride;
        let shown = self.waiting_turn.take_if(|_| seconds > 0.0);
        let Some([_, mut last]) = previous else {
            self.samples = Some([sample; 2]);
            return;
        };
        last.frame = shown.map_or(last.frame, |turn| last.frame * turn);
        let frame_of = |ride: &CarrierPose| (ride.body, ride.grip == Grip::Centre);
        match old_ride.zip(ride).filter(|(old, new)| frame_of(old) == frame_of(new)) {
            Some((old, new)) if old == new => {}
            Some((old, new)) => _ = last.ride(&old, (new.position, new.rotation), feet),
            None if ride.is_some() => last.position += state.frame_velocity() * seconds,
            None => {}
        }
        self.samples = Some([last, sample]);
    }
}

/// Has avian ease the transforms of walkers, and of their moving ground: drawn in steps, that ground
/// would shake its riders.
pub(crate) fn ease_transforms(
    walkers: Query<&WalkerState>,
    uneased: Query<Interpolation, (With<WalkerState>, IncompleteInterpolation)>,
    grounds: Query<Interpolation, With<Transform>>,
    ticks: Res<FixedTicks>,
    mut commands: Commands,
) {
    // Without fixed ticks, easing would undo the simulation's own moves.
    if !ticks.0 {
        return;
    }
    uneased.iter().for_each(|easing| easing.complete(true, &mut commands));
    for state in &walkers {
        if state.frame_velocity() != Vec3::ZERO
            && let Some(Ok(ground)) =
                state.carrier.as_ref().map(|carrier| grounds.get(carrier.body))
        {
            ground.complete(false, &mut commands);
        }
    }
}
