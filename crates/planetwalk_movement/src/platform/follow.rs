//! Moves and turns a walker's state with its carrier.

use bevy::prelude::*;
use planetwalk_collision::{BodyMotion, TELEPORT_SPEED};

use super::{
    carrier::Carrier,
    coupling::{Coupling, Rider},
};
use crate::{WalkerState, jump::state::FlightPath, stance::shape::BodyShape};

/// The longest shift, in metres, that is made without a collision test. A turn that needs more comes from a change of
/// gravity, and the mover has made room for it.
const MAX_PIVOT_CORRECTION: f32 = 0.01;

impl WalkerState {
    /// Describes the walker to a carrier with this `coupling`.
    pub(crate) fn rider(&self, coupling: Coupling, shape: &BodyShape) -> Rider {
        let up = self.up();
        let pivot = match coupling {
            // Pivot at the centre of the lower sphere, so that the same spot of a tilting deck stays underfoot.
            Coupling::Upright => up * shape.standing.bottom(),
            // Pivot at the ground contact. Any higher point would be flung about when a brick tips over.
            Coupling::Friction { .. } => {
                self.contacts.ground.map_or(up * shape.standing.feet, |ground| ground.point)
            }
            Coupling::Full | Coupling::Held | Coupling::CentreOfMass => Vec3::ZERO,
        };
        Rider { origin: self.position, up, pivot }
    }

    /// Makes up for the `rotation` by which the walker has just turned upright about its origin, so that the point of it
    /// that is fixed to its carrier stays put. A deck on a spinning planet tilts all the time, and its rider would creep.
    pub(crate) fn turn_about_pivot(&mut self, rotation: Quat, shape: &BodyShape) {
        let Some(carrier) = self.carrier.filter(|_| self.contacts.ground.is_some()) else {
            return;
        };
        let pivot = self.rider(carrier.coupling, shape).pivot;
        let offset = rotation.inverse() * pivot - pivot;
        if offset != Vec3::ZERO && offset.length() < MAX_PIVOT_CORRECTION {
            self.displace(offset);
            if let Some(ground) = &mut self.contacts.ground {
                ground.point -= offset;
            }
        }
    }

    /// The coupling for an airborne walker: `coupling`, unless the flight is ballistic.
    pub(crate) fn coupling_in_air(&self, coupling: Coupling) -> Coupling {
        if self.flight.path == FlightPath::Ballistic { Coupling::CentreOfMass } else { coupling }
    }

    /// Leaves the carrier, and keeps the walker's world-space velocity.
    pub(crate) fn detach_from_carrier(&mut self) {
        let velocity = self.frame_velocity();
        self.velocity += velocity;
        self.achieved_velocity += velocity;
        self.carrier = None;
    }

    /// Looks up the carrier's body. If that is gone, the walker loses its carrier and its ground.
    #[inline]
    pub(crate) fn carrier_body(
        &mut self,
        bodies: &mut impl FnMut(Entity) -> Option<BodyMotion>,
    ) -> Option<BodyMotion> {
        let body = bodies(self.carrier.as_ref()?.body);
        if body.is_none() {
            self.detach_from_carrier();
            self.contacts.ground = None;
        }
        body
    }

    /// Works out, without applying it, how the walker would follow `body`. Returns the updated carrier and the walker's
    /// rotation, or `None` if the body hasn't moved.
    pub(crate) fn follow_carrier(
        &self,
        body: &BodyMotion,
        rider: &Rider,
    ) -> Option<(Carrier, Quat)> {
        let mut carrier = *self.carrier.as_ref().filter(|carrier| carrier.has_moved(body))?;
        let rotation = carrier.follow(body, rider);
        Some((carrier, rotation))
    }

    /// Applies the result of [`Self::follow_carrier`] to the walker's pose, velocity and contacts.
    pub(crate) fn apply_carry(&mut self, carrier: Carrier, rotation: Quat) {
        (self.carrier, self.position) = (Some(carrier), carrier.rider_position());
        if rotation == Quat::IDENTITY {
            return;
        }
        self.orientation.frame = (rotation * self.orientation.frame).normalize();
        self.velocity = rotation * self.velocity;
        self.achieved_velocity = rotation * self.achieved_velocity;
        self.contacts.rotate(rotation);
    }

    /// Follows what the game did to the carrier's pose in the last `seconds`, and returns that move as an isometry
    /// about the walker's new origin. A walker that isn't locked is left behind by a sudden start or stop.
    #[inline]
    pub(crate) fn follow_external_move(
        &mut self,
        shape: &BodyShape,
        bodies: &mut impl FnMut(Entity) -> Option<BodyMotion>,
        seconds: f32,
    ) -> Option<Isometry3d> {
        let body = self.carrier_body(bodies)?;
        let old =
            *self.carrier.as_ref().filter(|it| it.has_external_motion() || it.has_moved(&body))?;
        let followed = self.follow_carrier(&body, &self.rider(old.coupling, shape));
        let (mut carrier, rotation) = followed.unwrap_or((old, Quat::IDENTITY));
        let displacement = carrier.rider_position() - old.rider_position();
        if seconds > 0.0 && !old.coupling.can_slip() {
            let sample = displacement / seconds;
            if !old.is_locked
                && sample.length() < TELEPORT_SPEED
                && old.is_sudden_external_move(sample, seconds)
            {
                self.detach_from_carrier();
                return None;
            }
            carrier.record_external_move(sample);
        }
        self.carrier = Some(carrier);
        followed.map(|_| {
            self.apply_carry(carrier, rotation);
            Isometry3d::new(rotation * displacement, rotation)
        })
    }

    /// Reads the carrier's velocity before a step. A walker that isn't locked doesn't follow a sudden change, so the
    /// opposite of that change is added to its relative velocity.
    #[inline]
    pub(crate) fn read_carrier_velocity(
        &mut self,
        shape: &BodyShape,
        bodies: &mut impl FnMut(Entity) -> Option<BodyMotion>,
        seconds: f32,
    ) {
        let (Some(body), Some(carrier)) = (self.carrier_body(bodies), &self.carrier) else {
            return;
        };
        if carrier.is_at_rest() && !body.is_moving() {
            return;
        }
        let rider = self.rider(carrier.coupling, shape);
        let unfollowed = self.carrier.as_mut().map(|it| it.read_velocity(&body, &rider, seconds));
        let unfollowed = unfollowed.unwrap_or_default();
        self.velocity -= if self.contacts.ground.is_some() {
            unfollowed.reject_from_normalized(rider.up)
        } else {
            unfollowed
        };
    }
}
