//! Keeps a walker's poses from the last two ticks, for the rendered frames that fall between ticks.

use bevy::prelude::*;
use planetwalk_collision::avian_compat::{IncompleteInterpolation, Interpolation};
use planetwalk_core::{
    math::{wrap_angle, y_axis},
    relocation::{Relocate, Relocation},
};

use crate::{
    Gait, Gaze, Lean, WalkerState,
    avian_sync::state::Placement,
    limp::components::Fallen,
    platform::coupling::{CarrierPose, Coupling},
    rest::state::Resting,
};

/// Whether the simulation runs in a fixed-timestep schedule, so that rendered frames fall between its ticks.
#[derive(Resource, Default)]
pub(crate) struct UsesFixedTicks(pub bool);

/// Everything about a walker's pose in one tick that is interpolated.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct PoseSample {
    pub position: Vec3,
    pub frame: Quat,
    /// For a fallen walker, `frame` relative to the upright one.
    pub tumble: Option<Quat>,
    pub body_yaw: f32,
    pub local_eye: Vec3,
    pub eye_height: f32,
    pub lean: f32,
    pub obstacle_lean: f32,
    pub free_lean_fraction: f32,
    pub stride: f32,
    pub pace: f32,
    pub is_airborne: bool,
}

impl PoseSample {
    /// The pose of a walker that has not had a tick yet.
    pub fn at_rest(eye_height: f32) -> Self {
        Self { local_eye: Vec3::Y * eye_height, eye_height, free_lean_fraction: 1.0, ..default() }
    }

    /// Moves this pose with a carrier that goes `from` one pose `to` another, and returns the displacement. The pose
    /// rotates about the feet, which are `feet` above its origin.
    #[inline]
    pub fn carry(&mut self, from: &CarrierPose, to: &CarrierPose, feet: f32) -> Vec3 {
        let up = y_axis(self.frame);
        let (displacement, rotation) =
            from.rider_motion_to(to.position, to.rotation, self.position + up * feet, up);
        let displacement = displacement + (up - rotation * up) * feet;
        (self.position, self.frame) = (self.position + displacement, rotation * self.frame);
        displacement
    }

    /// The pose that is `fraction` of the time from this one to `later`.
    #[inline]
    pub fn interpolate(self, later: Self, fraction: f32) -> Self {
        let stride_change = (later.stride - self.stride + 1.0).rem_euclid(2.0) - 1.0;
        Self {
            position: self.position + (later.position - self.position) * fraction,
            frame: self.frame.slerp(later.frame, fraction),
            tumble: self.tumble.or(later.tumble).map(|_| {
                self.tumble.unwrap_or_default().slerp(later.tumble.unwrap_or_default(), fraction)
            }),
            body_yaw: self.body_yaw + wrap_angle(later.body_yaw - self.body_yaw) * fraction,
            local_eye: self.local_eye.lerp(later.local_eye, fraction),
            eye_height: self.eye_height.lerp(later.eye_height, fraction),
            lean: self.lean.lerp(later.lean, fraction),
            obstacle_lean: self.obstacle_lean.lerp(later.obstacle_lean, fraction),
            free_lean_fraction: self.free_lean_fraction.lerp(later.free_lean_fraction, fraction),
            stride: (self.stride + stride_change * fraction).rem_euclid(2.0),
            pace: self.pace.lerp(later.pace, fraction),
            is_airborne: self.is_airborne || later.is_airborne,
        }
    }
}

/// A walker's poses in the last two ticks. Only rendering reads this.
#[derive(Component, Default)]
pub(crate) struct PoseHistory {
    /// The older and the newer pose. The older has been moved along with the carrier, so the two differ only by the
    /// walker's own move.
    pub(super) samples: Option<[PoseSample; 2]>,
    /// The carrier's pose in the latest tick.
    pub(super) carrier: Option<CarrierPose>,
    /// Whether the carrier moved or changed between the two ticks.
    pub(super) has_carrier_moved: bool,
    /// The number of times that the history has been cleared, as by a teleport.
    pub(super) cuts: u32,
    /// A player's rotation of the body that no tick has applied yet. It is rendered immediately, as the look is.
    pub pending_rotation: Option<Quat>,
}

impl PoseHistory {
    /// Clears the history, so that the next pose is not interpolated from the old position.
    pub fn cut(&mut self) {
        *self = Self { cuts: self.cuts.wrapping_add(1), ..default() };
    }

    /// Moves an interpolated `pose` onto the carrier as that is `rendered`, and adds the player's pending rotation. Returns
    /// the displacement.
    #[inline]
    pub(super) fn put_on_carrier(
        &self,
        pose: &mut PoseSample,
        rendered: Option<&CarrierPose>,
        feet: f32,
    ) -> Vec3 {
        let displacement =
            self.carrier.as_ref().zip(rendered).map(|(from, to)| pose.carry(from, to, feet));
        pose.frame = self.pending_rotation.map_or(pose.frame, |turn| pose.frame * turn);
        displacement.unwrap_or_default()
    }

    /// Whether the walker had the same pose in both ticks.
    pub(super) fn is_still(&self) -> bool {
        !self.has_carrier_moved && self.samples.is_some_and(|[older, newer]| older == newer)
    }

    /// Adds this tick's pose, and moves the previous one along with the carrier.
    #[inline]
    pub(super) fn record(
        &mut self,
        state: &WalkerState,
        fallen: Option<&Fallen>,
        gaze: &Gaze,
        lean: &Lean,
        gait: &Gait,
        feet: f32,
        seconds: f32,
    ) {
        let sample = PoseSample {
            position: state.position,
            frame: state.orientation.frame,
            tumble: fallen.map(|it| it.upright.inverse() * state.orientation.frame),
            body_yaw: state.orientation.body_yaw,
            local_eye: gaze.local_eye,
            eye_height: gaze.smoothed_height(),
            lean: lean.total(),
            obstacle_lean: lean.obstacle,
            free_lean_fraction: gaze.free_lean_fraction,
            stride: gait.stride(),
            pace: gait.pace,
            is_airborne: state.contacts.ground.is_none()
                && state.suspension.is_none()
                && fallen.is_none(),
        };
        let previous =
            self.samples.filter(|_| !matches!(state.sync.placement, Placement::Teleported { .. }));
        let carrier = state.carrier.as_ref().map(|carrier| carrier.pose());
        let old_carrier = std::mem::replace(&mut self.carrier, carrier);
        self.has_carrier_moved = old_carrier != carrier;
        let rendered = self.pending_rotation.take_if(|_| seconds > 0.0);
        let Some([_, mut last]) = previous else {
            self.samples = Some([sample; 2]);
            return;
        };
        last.frame = rendered.map_or(last.frame, |rotation| last.frame * rotation);
        let space_of =
            |carrier: &CarrierPose| (carrier.body, carrier.coupling == Coupling::CentreOfMass);
        match old_carrier.zip(carrier).filter(|(old, new)| space_of(old) == space_of(new)) {
            Some((old, new)) if old == new => {}
            Some((old, new)) => _ = last.carry(&old, &new, feet),
            None if carrier.is_some() => last.position += state.frame_velocity() * seconds,
            None => {}
        }
        self.samples = Some([last, sample]);
    }
}

/// Enables avian's transform interpolation for walkers, and for their moving ground. Ground that was rendered in steps
/// would shake its riders.
pub(crate) fn enable_interpolation(
    walkers: Query<&WalkerState, Without<Resting>>,
    incomplete: Query<Interpolation, (With<WalkerState>, IncompleteInterpolation)>,
    grounds: Query<Interpolation, With<Transform>>,
    ticks: Res<UsesFixedTicks>,
    mut commands: Commands,
) {
    // Without fixed ticks, interpolation would undo the simulation's own moves.
    if !ticks.0 {
        return;
    }
    incomplete
        .iter()
        .for_each(|interpolation| interpolation.ensure_interpolated(true, &mut commands));
    for state in &walkers {
        if state.frame_velocity() != Vec3::ZERO
            && let Some(Ok(ground)) =
                state.carrier.as_ref().map(|carrier| grounds.get(carrier.body))
        {
            ground.ensure_interpolated(false, &mut commands);
        }
    }
}

impl Relocate for PoseHistory {
    fn relocate(&mut self, by: &Relocation) {
        if !by.includes_carrier() {
            return self.cut();
        }
        for sample in self.samples.iter_mut().flatten() {
            (sample.position, sample.frame) =
                (by.point(sample.position), by.rotation(sample.frame));
        }
        self.carrier.relocate(by);
    }
}
