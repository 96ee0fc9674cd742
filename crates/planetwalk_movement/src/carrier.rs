//! The moving frame that a walker lives in.

use bevy::{ecs::entity::MapEntities, math::DVec3, prelude::*};
use planetwalk_core::{Bodies, BodyMotion};

use crate::WalkerState;

/// A body that a walker moves with.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Carrier {
    #[entities]
    pub body: Entity,
    /// Whether the walker follows the body's rotation as well as its travel.
    turns: bool,
    /// The body's pose when the walker was last placed on it.
    position: Vec3,
    rotation: Quat,
    /// The walker's origin in that pose. Being carried never rewrites it, so nothing drifts.
    anchor: DVec3,
    /// The body's own velocity at the walker.
    pub velocity: Vec3,
    /// The velocity from being moved by hand, which avian doesn't know of.
    pub shift_velocity: Vec3,
}

impl Carrier {
    fn new(body: Entity, motion: &BodyMotion, turns: bool, walker: Vec3) -> Self {
        let (position, rotation, velocity) = frame_of(motion, turns, walker);
        let anchor =
            rotation.as_dquat().normalize().inverse() * (walker.as_dvec3() - position.as_dvec3());
        Self { body, turns, position, rotation, anchor, velocity, shift_velocity: Vec3::ZERO }
    }

    fn walker_position(&self) -> Vec3 {
        (self.position.as_dvec3() + self.rotation.as_dquat().normalize() * self.anchor).as_vec3()
    }
}

/// The position and rotation of a body's frame, and its velocity at `walker`.
fn frame_of(motion: &BodyMotion, turns: bool, walker: Vec3) -> (Vec3, Quat, Vec3) {
    if turns {
        (motion.position, motion.rotation, motion.velocity_at(walker))
    } else {
        (motion.center, Quat::IDENTITY, motion.velocity)
    }
}

impl WalkerState {
    pub(crate) fn frame_velocity(&self) -> Vec3 {
        self.carrier.map_or(Vec3::ZERO, |carrier| carrier.velocity + carrier.shift_velocity)
    }

    /// Moves the walker within its frame.
    pub(crate) fn displace(&mut self, offset: Vec3) {
        match &mut self.carrier {
            _ if offset == Vec3::ZERO => {}
            Some(carrier) => {
                carrier.anchor += (carrier.rotation.inverse() * offset).as_dvec3();
                self.position = carrier.walker_position();
            }
            None => self.position += offset,
        }
    }

    /// Moves into the frame of `body`, or of the world, keeping the velocity in the world.
    pub(crate) fn change_frame(&mut self, body: Option<Entity>, bodies: &Bodies) {
        let turns = !self.ballistic;
        let current = self.carrier.filter(|carrier| Some(carrier.body) == body);
        if current.is_some_and(|carrier| carrier.turns == turns) {
            return;
        }
        let before = self.frame_velocity();
        self.carrier = body.and_then(|body| {
            let shift_velocity = current.map_or(Vec3::ZERO, |carrier| carrier.shift_velocity);
            Some(Carrier {
                shift_velocity,
                ..Carrier::new(body, &bodies.get(body)?, turns, self.position)
            })
        });
        let difference = before - self.frame_velocity();
        self.velocity += difference;
        self.achieved_velocity += difference;
    }

    /// Goes along with whatever the carrier did since the last call, and returns the rotation if
    /// it moved at all.
    pub(crate) fn follow_carrier(&mut self, bodies: &Bodies) -> Option<Quat> {
        let carrier = self.carrier.as_mut()?;
        let motion = bodies.get(carrier.body).filter(|motion| motion.center.is_finite());
        let Some(motion) = motion else {
            self.change_frame(None, bodies);
            self.ground = None;
            return None;
        };
        let (position, rotation, _) = frame_of(&motion, carrier.turns, self.position);
        let turn = (rotation * carrier.rotation.inverse()).normalize();
        let moved = position != carrier.position || rotation != carrier.rotation;
        if moved {
            (carrier.position, carrier.rotation) = (position, rotation);
            self.position = carrier.walker_position();
        }
        carrier.velocity = frame_of(&motion, carrier.turns, self.position).2;
        moved.then(|| {
            self.frame = (turn * self.frame).normalize();
            self.velocity = turn * self.velocity;
            self.achieved_velocity = turn * self.achieved_velocity;
            for contact in
                [&mut self.ground, &mut self.wall, &mut self.ceiling].into_iter().flatten()
            {
                contact.point = turn * contact.point;
                contact.normal = turn * contact.normal;
            }
            turn
        })
    }
}
