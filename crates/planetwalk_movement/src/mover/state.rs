//! One move: where the capsule is so far, and what it has touched.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use smallvec::SmallVec;

use super::{
    body::Body,
    nearby::Nearby,
    neighbour::{Contact, Rank},
    planes::Planes,
};

/// Something that the capsule ran into, or that ran into it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub surface: SurfaceHit,
    pub rank: Rank,
    /// The way that it held the capsule back. On the ground that lies across up.
    pub normal: Vec3,
    /// How fast the capsule came at it, and it at the capsule. Either can be negative.
    pub own_speed: f32,
    pub other_speed: f32,
}

/// The capsule had no room between two things, and is inside one of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crush {
    pub by: SurfaceHit,
    pub against: SurfaceHit,
    pub depth: f32,
}

/// Places are offsets from the body's origin, and velocities are relative to its frame.
pub(crate) struct Mover<'m, 'a> {
    pub(super) nearby: Nearby<'m, 'a>,
    pub body: Body,
    pub can_stand: bool,
    /// Whether it sticks to ground that falls away.
    pub snaps: bool,
    /// Whether it may leave a solid that it starts inside, however far that takes it.
    pub escapes: bool,
    /// Tells which way it leaves a twin in the very same place.
    pub identity: Entity,
    /// 1 for each of the world's axes that it may move along, and otherwise 0.
    pub free_axes: Vec3,

    pub offset: Vec3,
    pub velocity: Vec3,
    pub ground: Option<SurfaceHit>,
    /// How far the ground's point is above the last place with room for a foot.
    pub above_foothold: f32,
    pub wall: Option<SurfaceHit>,
    pub ceiling: Option<SurfaceHit>,
    /// The speed with which it came down into the ground, if it did.
    pub landing_speed: Option<f32>,
    /// Held up by slopes that are each too steep to stand on.
    pub is_wedged: bool,
    /// How far steps lifted it, beyond the slope.
    pub step_lift: f32,
    /// The first with each body.
    pub touches: SmallVec<[Touch; 2]>,
    pub crush: Option<Crush>,
    /// A firm body that has got into it, whether or not anything holds it from the other side.
    pub intruder: Option<Entity>,

    /// The velocity of the ground under it.
    pub(super) ground_drift: Vec3,
    /// How far anything comes toward it in one hop.
    pub(super) approach: f32,
    /// The velocity that gravity still adds in this tick, if the capsule stays in the air.
    pub(super) pull_to_come: Vec3,
    /// What stopped the latest hop, and the velocity of those surfaces.
    pub(super) blockers: SmallVec<[Dir3; 8]>,
    pub(super) blocker_velocity: Vec3,
}

impl<'m, 'a> Mover<'m, 'a> {
    /// At rest in the air.
    #[inline]
    pub fn new(body: Body, nearby: Nearby<'m, 'a>) -> Self {
        Self {
            nearby,
            body,
            can_stand: true,
            snaps: true,
            escapes: true,
            identity: Entity::PLACEHOLDER,
            free_axes: Vec3::ONE,
            offset: Vec3::ZERO,
            velocity: Vec3::ZERO,
            ground: None,
            above_foothold: 0.0,
            wall: None,
            ceiling: None,
            landing_speed: None,
            is_wedged: false,
            step_lift: 0.0,
            touches: SmallVec::new(),
            crush: None,
            intruder: None,
            ground_drift: Vec3::ZERO,
            approach: 0.0,
            pull_to_come: Vec3::ZERO,
            blockers: SmallVec::new(),
            blocker_velocity: Vec3::ZERO,
        }
    }

    pub(super) fn deepest(&mut self, offset: Vec3) -> Option<Contact> {
        self.nearby.deepest(&self.body, offset)
    }

    /// Demands that the way out leads the contact's depth along `away`, which need not be a unit vector.
    /// Returns whether there is such a way along the free axes.
    pub(super) fn demand(&self, planes: &mut Planes, away: Vec3, contact: Contact) -> bool {
        let (away, gain) = (away * self.free_axes).normalize_and_length();
        if gain <= 0.01 {
            planes.blame(Some(contact));
            return false;
        }
        planes.add(away, contact.depth / gain, contact)
    }

    /// A longer way out than this could lead through something.
    pub(super) fn longest_way_out(&self) -> f32 {
        self.approach + self.body.longest_hop()
    }

    pub(super) fn record_touch(&mut self, contact: &Contact, normal: Vec3) {
        let Contact { surface, rank, velocity, .. } = *contact;
        if self.touches.iter().all(|touch| touch.surface.body != surface.body) {
            // Spin counts only along the surface's own normal: a rolling ball is no faster for it.
            let other_speed = velocity.dot(surface.normal) / surface.normal.dot(normal).max(0.1);
            let other_speed = other_speed.max(-velocity.length()).min(velocity.length());
            let own_speed = -self.velocity.dot(normal);
            self.touches.push(Touch { surface, rank, normal, own_speed, other_speed });
        }
    }
}

/// How far ground with this normal rises over `across`.
pub(crate) fn slope_rise(across: Vec3, normal: Vec3, up: Vec3) -> f32 {
    -across.dot(normal) / normal.dot(up).max(0.05)
}
