//! The state of one move: its inputs, where the capsule has got to, and what it has touched.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use smallvec::SmallVec;

use super::{
    body::MoverBody,
    collider_info::{Contact, Priority},
    freedom::Freedom,
    nearby_geometry::NearbyGeometry,
};

/// A collision with a body that the capsule ran into, or that ran into the capsule.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub surface: SurfaceHit,
    pub priority: Priority,
    /// The direction in which the body held the capsule back. It is horizontal while the capsule is on the ground.
    pub normal: Vec3,
    /// The capsule's speed toward the body, in m/s. It is negative if the capsule was moving away.
    pub own_speed: f32,
    /// The body's speed toward the capsule, in m/s. It is negative if the body was moving away.
    pub other_speed: f32,
}

impl Touch {
    /// The speed at which the capsule and the body approach each other, in m/s.
    pub fn closing_speed(&self) -> f32 {
        self.own_speed + self.other_speed
    }
}

/// Reports that the capsule had no room between two colliders, and overlaps one of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crush {
    /// The surface that penetrates the capsule.
    pub by: SurfaceHit,
    /// The opposing surface, which the capsule is pressed against.
    pub against: SurfaceHit,
    /// The penetration depth at the end of the tick, in metres.
    pub depth: f32,
}

/// Moves one capsule through one tick or one query. Set the inputs, call a method, and read the results.
///
/// Positions are offsets from the body's origin, and velocities are relative to the body's frame of reference.
pub(crate) struct Mover<'m, 'a> {
    // Inputs.
    pub(super) nearby: NearbyGeometry<'m, 'a>,
    pub body: MoverBody,
    /// Whether the capsule may land on ground. If not, it slides along ground as it does along walls.
    pub can_stand: bool,
    /// Whether the capsule snaps down to ground that falls away.
    pub snaps_to_ground: bool,
    /// Whether the capsule may be moved out of a collider that it starts inside, however far that takes it.
    pub can_escape: bool,
    /// The character's entity. It picks the direction in which two capsules at the very same position separate.
    pub own_entity: Entity,
    /// The directions in which the capsule may move.
    pub freedom: Freedom,

    // The capsule's current state, and the results.
    /// How far the capsule has moved from the body's origin.
    pub offset: Vec3,
    pub velocity: Vec3,
    /// The contact that the capsule stands on, or `None` while it is airborne.
    pub ground: Option<SurfaceHit>,
    /// How far the ground contact is above the last surface that had room for a foot, in metres. This height counts
    /// against the step height.
    pub above_foothold: f32,
    /// The latest wall that blocked the capsule.
    pub wall: Option<SurfaceHit>,
    /// The latest ceiling that blocked the capsule.
    pub ceiling: Option<SurfaceHit>,
    /// The impact speed along the ground's normal in m/s, if the capsule landed during this move.
    pub landing_speed: Option<f32>,
    /// Whether the capsule is held up between slopes that are each too steep to stand on.
    pub is_wedged: bool,
    /// How far steps raised the capsule beyond what the slope accounts for, in metres. Steps down are negative.
    pub step_lift: f32,
    /// The first collision with each rigid body.
    pub touches: SmallVec<[Touch; 2]>,
    pub crush: Option<Crush>,
    /// A heavy, moving or parked body that penetrates the capsule at the end of the tick, whether or not anything
    /// holds the capsule from the other side.
    pub intruder: Option<Entity>,

    // Working state.
    /// The velocity at which the ground under the capsule moves.
    pub(super) ground_velocity: Vec3,
    /// The furthest that the capsule moves relative to any obstacle in one substep, in metres.
    pub(super) substep_length: f32,
    /// The velocity that gravity will still add in this tick, if the capsule stays airborne.
    pub(super) pending_gravity: Vec3,
    /// The normals of the surfaces that blocked the latest substep.
    pub(super) slide_normals: SmallVec<[Dir3; 8]>,
    /// The common velocity of the surfaces in `slide_normals`.
    pub(super) slide_surface_velocity: Vec3,
}

impl<'m, 'a> Mover<'m, 'a> {
    /// Creates a mover whose capsule is airborne and at rest at the body's origin.
    #[inline]
    pub fn new(body: MoverBody, nearby: NearbyGeometry<'m, 'a>) -> Self {
        Self {
            nearby,
            body,
            can_stand: true,
            snaps_to_ground: true,
            can_escape: true,
            own_entity: Entity::PLACEHOLDER,
            freedom: Freedom::ALL,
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
            ground_velocity: Vec3::ZERO,
            substep_length: 0.0,
            pending_gravity: Vec3::ZERO,
            slide_normals: SmallVec::new(),
            slide_surface_velocity: Vec3::ZERO,
        }
    }

    /// The deepest overlap that the capsule would have at `offset`, or `None` if that position is free.
    pub(super) fn deepest_overlap(&mut self, offset: Vec3) -> Option<Contact> {
        self.nearby.deepest_overlap(&self.body, offset)
    }

    /// Adds `contact` to the touches, unless its rigid body is there already. `normal` is the direction in which the
    /// contact holds the capsule back.
    pub(super) fn record_touch(&mut self, contact: &Contact, normal: Vec3) {
        /// Bounds the divisor below, for a surface that is almost parallel to `normal`.
        const MIN_ALIGNMENT: f32 = 0.1;
        let Contact { surface, priority, velocity, .. } = *contact;
        if self.touches.iter().all(|touch| touch.surface.body != surface.body) {
            // Measure the body's speed along its own surface normal, and convert that to a speed along `normal`.
            // Otherwise a rolling ball's spin would count as speed toward the capsule.
            let other_speed =
                velocity.dot(surface.normal) / surface.normal.dot(normal).max(MIN_ALIGNMENT);
            let other_speed = other_speed.max(-velocity.length()).min(velocity.length());
            let own_speed = -self.velocity.dot(normal);
            self.touches.push(Touch { surface, priority, normal, own_speed, other_speed });
        }
    }
}
