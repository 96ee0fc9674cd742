//! How much of its carrier's translation and rotation a walker shares.

use bevy::prelude::*;
use planetwalk_collision::BodyMotion;
use planetwalk_core::relocation::{Relocate, Relocation};

/// How much of its carrier's motion a walker shares.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Coupling {
    /// The walker shares all translation and rotation, because this body decides which way is up.
    Full,
    /// The walker's feet follow the body, and the walker turns with it only about its own up.
    Upright,
    /// The ground is too light to be firm, or is another walker. The feet follow only as far as friction allows.
    Friction {
        /// Whether the walker turns with the body. A raft turns its rider, and a brick doesn't.
        turns: bool,
    },
    /// The walker holds on to a body that is too light to be firm. Its velocity tends to the body's, but no faster than a
    /// grip allows, so nothing that knocks the body about can fire the walker off.
    Held,
    /// In ballistic flight, the walker follows the body's centre of mass, and none of its rotation.
    CentreOfMass,
}

impl Coupling {
    /// Whether the body is too light to hold the walker through any acceleration.
    pub(crate) fn can_slip(self) -> bool {
        matches!(self, Self::Friction { .. } | Self::Held)
    }

    /// The position and rotation of the space in which the walker is anchored.
    pub(super) fn reference_pose(self, body: &BodyMotion) -> (Vec3, Quat) {
        match self {
            Self::CentreOfMass => (body.center, Quat::IDENTITY),
            _ => (body.position, body.rotation),
        }
    }

    /// The world-space velocity that `body` gives to the rider.
    pub(crate) fn velocity_at_rider(self, body: &BodyMotion, rider: &Rider) -> Vec3 {
        match self {
            Self::CentreOfMass => body.velocity,
            _ => body.velocity_at(rider.origin + rider.pivot),
        }
    }

    /// The part of the carrier's rotation `delta` that the rider shares. For an upright rider, that is the twist about
    /// `up` of a swing-twist decomposition.
    pub(super) fn rider_rotation(self, delta: Quat, up: Vec3) -> Quat {
        match self {
            Self::Full => delta,
            Self::Upright | Self::Friction { turns: true } => {
                let twist = (up * delta.xyz().dot(up)).extend(delta.w);
                Quat::from_vec4(twist.normalize_or(Vec4::W))
            }
            Self::Friction { turns: false } | Self::Held | Self::CentreOfMass => Quat::IDENTITY,
        }
    }
}

/// Where a walker is, as far as its carrier needs to know.
#[derive(Clone, Copy)]
pub(crate) struct Rider {
    pub origin: Vec3,
    pub up: Vec3,
    /// The offset from the origin to the point of the walker that is fixed to the carrier.
    pub pivot: Vec3,
}

/// A carrier's reference pose at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CarrierPose {
    pub body: Entity,
    pub coupling: Coupling,
    pub position: Vec3,
    pub rotation: Quat,
}

impl CarrierPose {
    /// The displacement and the rotation of a rider with its feet at `feet`, when the carrier goes to another pose.
    pub fn rider_motion_to(
        &self,
        position: Vec3,
        rotation: Quat,
        feet: Vec3,
        up: Vec3,
    ) -> (Vec3, Quat) {
        if rotation == self.rotation {
            return (position - self.position, Quat::IDENTITY);
        }
        let (delta, arm) = ((rotation * self.rotation.inverse()).normalize(), feet - self.position);
        ((position - self.position) + (delta * arm - arm), self.coupling.rider_rotation(delta, up))
    }
}

impl Relocate for CarrierPose {
    fn relocate(&mut self, by: &Relocation) {
        self.position = by.point(self.position);
        if self.coupling != Coupling::CentreOfMass {
            self.rotation = by.rotation(self.rotation);
        }
    }
}
