//! What a walker stores about the body that carries it.
//!
//! The walker's position is an anchor in the carrier's local space, so it follows exactly, however that body is moved.
//! The carrier's velocity is tracked separately, because the walker inherits it when it leaves. That velocity comes
//! from the body's own, and from steady external moves, but never from a teleport.

use bevy::{ecs::entity::MapEntities, math::DVec3, prelude::*};
use planetwalk_collision::BodyMotion;
use planetwalk_core::{
    math::rotated,
    relocation::{Relocate, Relocation},
};

use super::coupling::{CarrierPose, Coupling, Rider};

/// A walker that isn't locked to its carrier follows changes of acceleration up to this, in m/s². That is more than
/// friction gives, and less than any stop or start that a player would call sudden.
const MAX_FOLLOWED_ACCELERATION: f32 = 15.0;
/// The velocity of a body that the game moves by writing its pose may vary from tick to tick by this fraction of its
/// speed, and still count as steady.
const EXTERNAL_SPEED_JITTER: f32 = 0.6;

/// The body that a walker moves with, and the walker's position on it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Carrier {
    #[entities]
    pub body: Entity,
    pub coupling: Coupling,
    /// Whether the walker follows even a sudden change of velocity: it stands on or holds a firm body, or is in
    /// the body's gravity field.
    pub is_locked: bool,
    /// The body's reference pose when the walker last followed it.
    position: Vec3,
    rotation: Quat,
    /// The walker's origin in the local space of that pose. Only moving relative to the body changes it, so rounding
    /// errors don't make a standing walker drift.
    anchor: DVec3,
    /// `None` for a body at rest, which keeps the state small on a network.
    motion: Option<CarrierMotion>,
}

/// What a walker knows of its carrier's velocity, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct CarrierMotion {
    /// The body's simulated velocity at the walker.
    velocity: Vec3,
    /// The linear velocity of the body's centre of mass, before the latest step.
    center_velocity: Vec3,
    /// The body's angular velocity, before the latest step.
    angular_velocity: Vec3,
    /// The body's latest acceleration at the walker.
    acceleration: Vec3,
    /// The part of the acceleration that is steady, which a jumping walker goes on following.
    steady_acceleration: Vec3,
    /// The velocity that is estimated from external moves.
    external_velocity: Vec3,
    /// The two latest unfiltered samples of `external_velocity`, the newer first.
    external_samples: [Vec3; 2],
}

impl Carrier {
    /// Anchors `rider` on `body`, which the game is moving with `external_velocity` by writing its pose.
    pub fn new(
        entity: Entity,
        coupling: Coupling,
        body: &BodyMotion,
        rider: &Rider,
        external_velocity: Vec3,
    ) -> Self {
        let (position, rotation) = coupling.reference_pose(body);
        let offset = rider.origin.as_dvec3() - position.as_dvec3();
        let anchor = rotation.as_dquat().normalize().inverse() * offset;
        let mut carrier = Self {
            body: entity,
            coupling,
            is_locked: true,
            position,
            rotation,
            anchor,
            motion: None,
        };
        carrier.edit_motion(|motion| {
            motion.velocity = coupling.velocity_at_rider(body, rider);
            (motion.center_velocity, motion.angular_velocity) =
                (body.velocity, body.angular_velocity);
            (motion.external_velocity, motion.external_samples) =
                (external_velocity, [external_velocity; 2]);
        });
        carrier
    }

    /// Edits the motion, and stores `None` if that leaves all of it zero.
    fn edit_motion<T>(&mut self, edit: impl FnOnce(&mut CarrierMotion) -> T) -> T {
        let result = edit(self.motion.get_or_insert_default());
        if self.motion == Some(CarrierMotion::default()) {
            self.motion = None;
        }
        result
    }

    pub fn pose(&self) -> CarrierPose {
        CarrierPose {
            body: self.body,
            coupling: self.coupling,
            position: self.position,
            rotation: self.rotation,
        }
    }

    pub fn is_at_rest(&self) -> bool {
        self.motion.is_none()
    }

    /// The velocity at the walker that avian simulates, without that of external moves.
    pub fn velocity(&self) -> Vec3 {
        self.motion.as_ref().map_or(Vec3::ZERO, |motion| motion.velocity)
    }

    pub fn external_velocity(&self) -> Vec3 {
        self.motion.as_ref().map_or(Vec3::ZERO, |motion| motion.external_velocity)
    }

    pub fn steady_acceleration(&self) -> Vec3 {
        self.motion.as_ref().map_or(Vec3::ZERO, |motion| motion.steady_acceleration)
    }

    /// Restores what a saved walker knew of the body's motion, which can't be measured in a single tick.
    pub fn restore_motion(&mut self, external_velocity: Vec3, steady_acceleration: Vec3) {
        self.edit_motion(|motion| {
            (motion.external_velocity, motion.external_samples) =
                (external_velocity, [external_velocity; 2]);
            (motion.acceleration, motion.steady_acceleration) =
                (steady_acceleration, steady_acceleration);
        });
    }

    /// Takes over what an `old` anchor on the same body knew of its external moves.
    pub fn keep_external_motion(&mut self, old: &Self) {
        let CarrierMotion { external_velocity, external_samples, .. } =
            old.motion.unwrap_or_default();
        self.edit_motion(|motion| {
            (motion.external_velocity, motion.external_samples) =
                (external_velocity, external_samples)
        });
    }

    /// Limits the velocity that the rider shares to within `max_change` of `before`.
    pub fn limit_velocity(&mut self, before: Vec3, max_change: f32) {
        self.edit_motion(|motion| {
            motion.velocity = before.move_towards(motion.velocity, max_change)
        });
    }

    /// The distance from the body's origin to the walker's.
    pub fn anchor_distance(&self) -> f32 {
        self.anchor.length() as f32
    }

    /// The walker's origin in world space.
    #[inline]
    pub fn rider_position(&self) -> Vec3 {
        let offset = if self.rotation == Quat::IDENTITY {
            self.anchor
        } else {
            self.rotation.as_dquat().normalize() * self.anchor
        };
        (self.position.as_dvec3() + offset).as_vec3()
    }

    /// Moves the anchor by `offset`, which is along the world's axes.
    #[inline]
    pub fn displace_rider(&mut self, offset: Vec3) {
        self.anchor += rotated(self.rotation.inverse(), offset).as_dvec3();
    }

    /// Whether the body's pose has changed since the walker last followed it.
    #[inline]
    pub fn has_moved(&self, body: &BodyMotion) -> bool {
        self.coupling.reference_pose(body) != (self.position, self.rotation)
    }

    /// Follows whatever the body has done since the last call, and returns the rider's rotation.
    pub fn follow(&mut self, body: &BodyMotion, rider: &Rider) -> Quat {
        let (position, rotation) = self.coupling.reference_pose(body);
        let delta = (rotation * self.rotation.inverse()).normalize();
        let has_rotated = rotation != self.rotation;
        (self.position, self.rotation) = (position, rotation);
        if !has_rotated {
            return Quat::IDENTITY;
        }
        self.displace_rider(delta * rider.pivot - rider.pivot);
        self.coupling.rider_rotation(delta, rider.up)
    }

    /// Predicts how the carrier will move the rider in avian's next step, as an isometry about the rider's origin.
    pub fn predict_step(&self, body: &BodyMotion, rider: &Rider, seconds: f32) -> Isometry3d {
        if self.coupling == Coupling::CentreOfMass {
            return Isometry3d::from_translation(body.velocity * seconds);
        }
        if self.coupling == Coupling::Held {
            return Isometry3d::from_translation(self.velocity() * seconds);
        }
        let step = body.motion_about(rider.origin + rider.pivot, seconds);
        Isometry3d::new(step.translation, self.coupling.rider_rotation(step.rotation, rider.up))
    }

    /// The largest difference, in metres, between the carrier's predicted and real moves that a rider follows if it
    /// isn't locked to the carrier. Beyond that, the carrier slides away under the rider.
    pub fn max_prediction_error(&self, seconds: f32) -> f32 {
        let steady_acceleration =
            self.motion.map_or(0.0, |motion| motion.steady_acceleration.length());
        (MAX_FOLLOWED_ACCELERATION + steady_acceleration) * seconds * seconds
    }

    /// Reads the body's velocity before avian's step. Returns the part of the change in that velocity that is too
    /// sudden for the rider to follow.
    pub fn read_velocity(&mut self, body: &BodyMotion, rider: &Rider, seconds: f32) -> Vec3 {
        if self.is_at_rest() && !body.is_moving() {
            return Vec3::ZERO;
        }
        let (coupling, is_locked) = (self.coupling, self.is_locked);
        self.edit_motion(|motion| {
            if coupling == Coupling::Held {
                let goal = coupling.velocity_at_rider(body, rider);
                motion.velocity =
                    motion.velocity.move_towards(goal, MAX_FOLLOWED_ACCELERATION * seconds);
                return Vec3::ZERO;
            }
            let before = BodyMotion {
                velocity: motion.center_velocity,
                angular_velocity: motion.angular_velocity,
                ..*body
            };
            motion.velocity = coupling.velocity_at_rider(body, rider);
            (motion.center_velocity, motion.angular_velocity) =
                (body.velocity, body.angular_velocity);
            // Both velocities are taken at the same point, so that a steady rotation never counts as a change.
            let change = motion.velocity - coupling.velocity_at_rider(&before, rider);
            let acceleration = change / seconds;
            let previous = std::mem::replace(&mut motion.acceleration, acceleration);
            if is_locked {
                motion.steady_acceleration =
                    if acceleration.distance(previous) <= MAX_FOLLOWED_ACCELERATION {
                        acceleration
                    } else {
                        Vec3::ZERO
                    };
            } else if acceleration.length().min(acceleration.distance(motion.steady_acceleration))
                <= MAX_FOLLOWED_ACCELERATION
            {
                motion.steady_acceleration = acceleration;
            } else {
                return change - motion.steady_acceleration * seconds;
            }
            Vec3::ZERO
        })
    }

    /// Recomputes the carrier's velocity at the rider's position after avian's step. For a rider that isn't locked,
    /// this uses the body's velocities from before the step, and leaves any change in them to
    /// [`Self::read_velocity`].
    pub fn refresh_velocity(&mut self, body: &BodyMotion, rider: &Rider) {
        if self.coupling == Coupling::Held {
            return;
        }
        let (coupling, is_locked) = (self.coupling, self.is_locked);
        self.edit_motion(|motion| {
            let before = BodyMotion {
                velocity: motion.center_velocity,
                angular_velocity: motion.angular_velocity,
                ..*body
            };
            motion.velocity =
                coupling.velocity_at_rider(if is_locked { body } else { &before }, rider);
        });
    }

    /// Whether the game has moved the body by writing its pose in any of the last few ticks.
    pub fn has_external_motion(&self) -> bool {
        self.motion.as_ref().is_some_and(|motion| {
            motion.external_velocity != Vec3::ZERO || motion.external_samples != [Vec3::ZERO; 2]
        })
    }

    /// Whether an external move at the velocity `sample` is an abrupt change after steady motion.
    pub fn is_sudden_external_move(&self, sample: Vec3, seconds: f32) -> bool {
        let CarrierMotion { external_velocity, external_samples, .. } =
            self.motion.unwrap_or_default();
        // A body that is moved in rendered frames goes further in some ticks than in others.
        let allowed = MAX_FOLLOWED_ACCELERATION * seconds
            + EXTERNAL_SPEED_JITTER * external_velocity.length();
        external_samples[0].distance(external_samples[1]) <= allowed
            && sample.distance(external_velocity) > allowed
    }

    /// Updates the external velocity to the median of the three latest samples, so that a teleport never counts.
    pub fn record_external_move(&mut self, sample: Vec3) {
        self.edit_motion(|motion| {
            let all = [sample, motion.external_samples[0], motion.external_samples[1]];
            let spread = |one: &Vec3| all.iter().map(|other| other.distance(*one)).sum::<f32>();
            motion.external_velocity =
                all.into_iter().min_by(|a, b| spread(a).total_cmp(&spread(b))).unwrap_or_default();
            motion.external_samples = [all[0], all[1]];
        });
    }
}

impl Relocate for Carrier {
    fn relocate(&mut self, by: &Relocation) {
        let mut pose = self.pose();
        pose.relocate(by);
        (self.position, self.rotation) = (pose.position, pose.rotation);
        if self.coupling == Coupling::CentreOfMass {
            self.anchor = by.long_direction(self.anchor);
        }
        self.edit_motion(|motion| {
            motion.velocity = by.velocity(motion.velocity);
            motion.center_velocity = by.velocity(motion.center_velocity);
            let CarrierMotion {
                angular_velocity,
                acceleration,
                steady_acceleration,
                external_velocity,
                external_samples,
                ..
            } = motion;
            let directions =
                [angular_velocity, acceleration, steady_acceleration, external_velocity];
            directions.into_iter().chain(external_samples).for_each(|it| *it = by.direction(*it));
        });
    }
}
