//! The moving frame that a walker lives in.
//!
//! A walker's place is kept in its carrier's own space, so it goes along exactly, however that body is
//! moved. The frame's velocity is a separate matter, since the walker takes it along when it leaves. It
//! comes from the body's velocity, and from steady movement by hand, but never from a jump in its pose.

use bevy::{ecs::entity::MapEntities, math::DVec3, prelude::*};
use planetwalk_collision::BodyMotion;

/// A walker that isn't held follows its carrier through changes of acceleration up to this, in m/s².
/// That is more than friction gives, and less than any stop or start that a player would call sudden.
pub(crate) const SUDDEN: f32 = 15.0;

/// How much of its carrier's motion a walker shares.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Grip {
    /// All of it: this body decides which way is up.
    Whole,
    /// Its feet go along, and it turns about its up.
    Upright,
    /// The ground is too light to be a frame. Its feet go along as far as friction takes them.
    Loose {
        /// A raft turns its rider, and a brick doesn't.
        turns: bool,
    },
    /// In a throw: the travel of the body's centre, and none of its spin.
    Centre,
}

/// A body that a walker moves with.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Carrier {
    #[entities]
    pub body: Entity,
    pub grip: Grip,
    /// The walker follows even a sudden change: it stands there, holds on, or is in the body's field.
    pub is_held: bool,
    /// The body's pose when the walker was last placed on it.
    position: Vec3,
    rotation: Quat,
    /// The walker's origin in that pose. Being carried never rewrites it, so nothing drifts.
    anchor: DVec3,
    /// `None` for a body at rest, which keeps the state small on a network.
    motion: Option<CarrierMotion>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct CarrierMotion {
    /// The body's own velocity at the walker.
    velocity: Vec3,
    /// The velocity of its centre and its spin, as seen before the latest step.
    twist: (Vec3, Vec3),
    /// Its latest acceleration at the walker, and the steady one that a jump goes on following.
    acceleration: Vec3,
    steady: Vec3,
    /// The velocity from being moved by hand, and the two latest readings of that.
    by_hand: Vec3,
    readings: [Vec3; 2],
}

/// A carrier's frame at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CarrierPose {
    pub body: Entity,
    pub grip: Grip,
    pub position: Vec3,
    pub rotation: Quat,
}

impl CarrierPose {
    /// How a rider with its feet at `feet` shifts and turns when the frame goes to another pose.
    pub fn ride_to(
        &self,
        (position, rotation): (Vec3, Quat),
        feet: Vec3,
        up: Vec3,
    ) -> (Vec3, Quat) {
        if rotation == self.rotation {
            return (position - self.position, Quat::IDENTITY);
        }
        let (turn, arm) = ((rotation * self.rotation.inverse()).normalize(), feet - self.position);
        ((position - self.position) + (turn * arm - arm), self.grip.share_of(turn, up))
    }
}

/// Where a walker is, for its carrier.
#[derive(Clone, Copy)]
pub(crate) struct Rider {
    pub origin: Vec3,
    pub up: Vec3,
    /// From the origin to the point of the walker that goes along.
    pub pivot: Vec3,
}

impl Grip {
    fn frame_of(self, body: &BodyMotion) -> (Vec3, Quat) {
        match self {
            Self::Centre => (body.center, Quat::IDENTITY),
            _ => (body.position, body.rotation),
        }
    }

    fn velocity_of(self, body: &BodyMotion, rider: &Rider) -> Vec3 {
        match self {
            Self::Centre => body.velocity,
            _ => body.velocity_at(rider.origin + rider.pivot),
        }
    }

    fn share_of(self, turn: Quat, up: Vec3) -> Quat {
        match self {
            Self::Whole => turn,
            Self::Upright | Self::Loose { turns: true } => {
                let twist = (up * turn.xyz().dot(up)).extend(turn.w);
                Quat::from_vec4(twist.normalize_or(Vec4::W))
            }
            Self::Loose { turns: false } | Self::Centre => Quat::IDENTITY,
        }
    }
}

impl Carrier {
    /// `by_hand` is the velocity with which the body is being moved by hand.
    pub fn new(
        entity: Entity,
        grip: Grip,
        body: &BodyMotion,
        rider: &Rider,
        by_hand: Vec3,
    ) -> Self {
        let (position, rotation) = grip.frame_of(body);
        let offset = rider.origin.as_dvec3() - position.as_dvec3();
        let anchor = rotation.as_dquat().normalize().inverse() * offset;
        let mut carrier =
            Self { body: entity, grip, is_held: true, position, rotation, anchor, motion: None };
        carrier.edit_motion(|motion| {
            motion.velocity = grip.velocity_of(body, rider);
            motion.twist = (body.velocity, body.spin);
            (motion.by_hand, motion.readings) = (by_hand, [by_hand; 2]);
        });
        carrier
    }

    fn edit_motion<T>(&mut self, edit: impl FnOnce(&mut CarrierMotion) -> T) -> T {
        let mut motion = self.motion.unwrap_or_default();
        let result = edit(&mut motion);
        self.motion = Some(motion).filter(|motion| *motion != CarrierMotion::default());
        result
    }

    pub fn pose(&self) -> CarrierPose {
        CarrierPose {
            body: self.body,
            grip: self.grip,
            position: self.position,
            rotation: self.rotation,
        }
    }

    pub fn is_at_rest(&self) -> bool {
        self.motion.is_none()
    }

    /// The velocity at the walker that avian knows of.
    pub fn velocity(&self) -> Vec3 {
        self.motion.as_ref().map_or(Vec3::ZERO, |motion| motion.velocity)
    }

    pub fn velocity_by_hand(&self) -> Vec3 {
        self.motion.as_ref().map_or(Vec3::ZERO, |motion| motion.by_hand)
    }

    pub fn steady_acceleration(&self) -> Vec3 {
        self.motion.as_ref().map_or(Vec3::ZERO, |motion| motion.steady)
    }

    /// Takes up what a saved walker knew of the body's motion, and no single tick shows.
    pub fn resume(&mut self, by_hand: Vec3, steady: Vec3) {
        self.edit_motion(|motion| {
            (motion.by_hand, motion.readings) = (by_hand, [by_hand; 2]);
            (motion.acceleration, motion.steady) = (steady, steady);
        });
    }

    /// The distance from the body's origin to the walker's.
    pub fn reach(&self) -> f32 {
        self.anchor.length() as f32
    }

    pub fn rider_position(&self) -> Vec3 {
        (self.position.as_dvec3() + self.rotation.as_dquat().normalize() * self.anchor).as_vec3()
    }

    pub fn displace_rider(&mut self, offset: Vec3) {
        self.anchor += (self.rotation.inverse() * offset).as_dvec3();
    }

    pub fn has_moved(&self, body: &BodyMotion) -> bool {
        self.grip.frame_of(body) != (self.position, self.rotation)
    }

    /// Goes along with whatever the body did since the last call, and returns the rider's turn.
    pub fn follow(&mut self, body: &BodyMotion, rider: &Rider) -> Quat {
        let (position, rotation) = self.grip.frame_of(body);
        let turn = (rotation * self.rotation.inverse()).normalize();
        let has_turned = rotation != self.rotation;
        (self.position, self.rotation) = (position, rotation);
        if !has_turned {
            return Quat::IDENTITY;
        }
        self.displace_rider(turn * rider.pivot - rider.pivot);
        self.grip.share_of(turn, rider.up)
    }

    /// How the rider's frame will move in the next step, about its origin.
    pub fn step(&self, body: &BodyMotion, rider: &Rider, seconds: f32) -> Isometry3d {
        if self.grip == Grip::Centre {
            return Isometry3d::from_translation(body.velocity * seconds);
        }
        let step = body.motion_about(rider.origin + rider.pivot, seconds);
        Isometry3d::new(step.translation, self.grip.share_of(step.rotation, rider.up))
    }

    /// How far the frame's step may differ from what was foreseen, for a rider that isn't held.
    pub fn greatest_surprise(&self, seconds: f32) -> f32 {
        let steady = self.motion.map_or(0.0, |motion| motion.steady.length());
        (SUDDEN + steady) * seconds * seconds
    }

    /// Takes in the body's velocity before a step. Returns the change that the rider doesn't follow.
    pub fn take_velocity(&mut self, body: &BodyMotion, rider: &Rider, seconds: f32) -> Vec3 {
        if self.is_at_rest() && !body.is_moving() {
            return Vec3::ZERO;
        }
        let (grip, is_held) = (self.grip, self.is_held);
        self.edit_motion(|motion| {
            let before = BodyMotion { velocity: motion.twist.0, spin: motion.twist.1, ..*body };
            motion.velocity = grip.velocity_of(body, rider);
            motion.twist = (body.velocity, body.spin);
            // Both at the same place, so that turning is never a change.
            let change = motion.velocity - grip.velocity_of(&before, rider);
            let now = change / seconds;
            let last = std::mem::replace(&mut motion.acceleration, now);
            if is_held {
                motion.steady = if now.distance(last) <= SUDDEN { now } else { Vec3::ZERO };
            } else if now.length().min(now.distance(motion.steady)) <= SUDDEN {
                motion.steady = now;
            } else {
                return change - motion.steady * seconds;
            }
            Vec3::ZERO
        })
    }

    /// Brings the velocity at the rider up to date after a step. What the step did to the body's own
    /// velocity reaches a rider that isn't held only through [`Self::take_velocity`].
    pub fn refresh_velocity(&mut self, body: &BodyMotion, rider: &Rider) {
        let (grip, is_held) = (self.grip, self.is_held);
        self.edit_motion(|motion| {
            let before = BodyMotion { velocity: motion.twist.0, spin: motion.twist.1, ..*body };
            motion.velocity = grip.velocity_of(if is_held { body } else { &before }, rider);
        });
    }

    /// Whether a move by hand at the velocity `reading` breaks with how the body went so far.
    pub fn is_sudden_by_hand(&self, reading: Vec3, seconds: f32) -> bool {
        let CarrierMotion { by_hand, readings, .. } = self.motion.unwrap_or_default();
        // A body that is moved in frames goes further in some ticks than in others.
        let allowed = SUDDEN * seconds + 0.6 * by_hand.length();
        readings[0].distance(readings[1]) <= allowed && reading.distance(by_hand) > allowed
    }

    /// The middle one of three readings counts, so that a jump in the pose never does.
    pub fn take_move_by_hand(&mut self, reading: Vec3) {
        self.edit_motion(|motion| {
            let all = [reading, motion.readings[0], motion.readings[1]];
            let spread = |one: &Vec3| all.iter().map(|other| other.distance(*one)).sum::<f32>();
            motion.by_hand =
                all.into_iter().min_by(|a, b| spread(a).total_cmp(&spread(b))).unwrap_or_default();
            motion.readings = [all[0], all[1]];
        });
    }
}
