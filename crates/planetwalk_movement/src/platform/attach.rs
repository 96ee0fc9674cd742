//! Attaches a walker to a carrier, and decides how tightly.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{Bodies, BodyMotion, ExternalMoves, TELEPORT_SPEED};
use planetwalk_gravity::GravitySample;

use super::{carrier::Carrier, coupling::Coupling};
use crate::{Walker, WalkerState, jump::state::FlightPath, stance::shape::BodyShape};

/// A dynamic body with at least this many times the walker's mass is firm: the walker can't noticeably move it.
const MIN_FIRM_MASS_RATIO: f32 = 5.0;
/// When a walker attaches to a body that the game moves by writing its pose, a speed below this, in m/s, is trusted
/// from a single tick. A faster move may be a teleport.
const MAX_TRUSTED_EXTERNAL_SPEED: f32 = 6.0;

/// The rigid bodies that can carry walkers.
#[derive(SystemParam)]
pub(crate) struct Platforms<'w, 's> {
    pub bodies: Bodies<'w, 's>,
    pub external_moves: ExternalMoves<'w>,
    walkers: Query<'w, 's, (), With<Walker>>,
    parents: Query<'w, 's, &'static ChildOf>,
    rigid_bodies: Query<'w, 's, (), With<RigidBody>>,
}

/// The body that a walker is to move with, and how. See [`Carrier`] for the fields.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Attachment {
    pub body: Entity,
    pub coupling: Coupling,
    pub is_locked: bool,
}

impl From<&Carrier> for Attachment {
    #[inline]
    fn from(&Carrier { body, coupling, is_locked, .. }: &Carrier) -> Self {
        Self { body, coupling, is_locked }
    }
}

impl Platforms<'_, '_> {
    /// Returns a lookup of bodies that caches the latest one, since most walkers stand on the same body.
    pub fn cached_lookup(&self) -> impl FnMut(Entity) -> Option<BodyMotion> {
        cached_lookup(&self.bodies)
    }

    /// The nearest rigid body above `walker` in the hierarchy.
    pub fn parent_body(&self, walker: Entity) -> Option<Entity> {
        self.parents.iter_ancestors(walker).find(|parent| self.rigid_bodies.contains(*parent))
    }

    /// How a walker of `mass` couples with a body that it stands on. `gravity_body` owns the dominant gravity field,
    /// and is firm whatever it weighs.
    pub fn coupling_with(
        &self,
        entity: Entity,
        body: &BodyMotion,
        mass: f32,
        gravity_body: Option<Entity>,
    ) -> Coupling {
        match body.kind {
            _ if Some(entity) == gravity_body => Coupling::Full,
            RigidBody::Kinematic if self.walkers.contains(entity) => {
                Coupling::Friction { turns: false }
            }
            _ if body.mass >= MIN_FIRM_MASS_RATIO * mass => Coupling::Upright,
            _ => Coupling::Friction { turns: body.mass >= mass },
        }
    }

    /// How a walker of `mass` is attached to a `body` that its mode holds on to.
    pub fn hold(
        &self,
        body: Entity,
        mass: f32,
        gravity_body: Option<Entity>,
        tilts_with_body: bool,
    ) -> Attachment {
        let dynamic = self.bodies.get(body).filter(|it| it.kind.is_dynamic());
        let coupling = match dynamic.map(|it| self.coupling_with(body, &it, mass, gravity_body)) {
            Some(Coupling::Friction { .. }) => Coupling::Held,
            _ if tilts_with_body || Some(body) == gravity_body => Coupling::Full,
            _ => Coupling::Upright,
        };
        Attachment { body, coupling, is_locked: !coupling.can_slip() }
    }

    /// Attaches the walker to another carrier, or to none, and keeps its world-space velocity.
    pub fn switch_carrier(
        &self,
        state: &mut WalkerState,
        shape: &BodyShape,
        attachment: Option<Attachment>,
        seconds: f32,
    ) {
        let before = state.frame_velocity();
        let world_velocity = state.velocity + before;
        let was_held = state.carrier.is_some_and(|it| it.coupling == Coupling::Held);
        self.attach(state, shape, attachment, seconds, |sample| {
            is_plausible_move(sample, world_velocity)
        });
        if let Some(carrier) = state.carrier.as_mut().filter(|it| it.coupling == Coupling::Held) {
            // Taking hold of a light body can stop the walker, but not make it faster.
            carrier.limit_velocity(before, if was_held { 0.0 } else { state.velocity.length() });
        }
        let difference = before - state.frame_velocity();
        state.velocity += difference;
        state.achieved_velocity += difference;
    }

    /// Attaches the walker to a carrier, or to none, and leaves its relative velocity as it is.
    ///
    /// A single sample of an external move may be a teleport, so its velocity counts only if it `is_plausible`.
    pub fn attach(
        &self,
        state: &mut WalkerState,
        shape: &BodyShape,
        attachment: Option<Attachment>,
        seconds: f32,
        is_plausible: impl Fn(Vec3) -> bool,
    ) {
        let old = state
            .carrier
            .filter(|old| attachment.is_some_and(|attachment| attachment.body == old.body));
        state.carrier = attachment.and_then(|Attachment { body: entity, coupling, is_locked }| {
            let mut carrier = old.filter(|old| old.coupling == coupling).or_else(|| {
                let body = self.bodies.get(entity)?;
                let moved = self.external_moves.of_body(entity);
                let inverse_move = moved.map(|moved| moved.inverse_about(state.position));
                let seconds = self.external_moves.seconds(entity, seconds);
                let sample = inverse_move.map(|inverse| -Vec3::from(inverse.translation) / seconds);
                let sample = sample.filter(|it| it.length() < TELEPORT_SPEED && is_plausible(*it));
                let external_velocity =
                    old.map(|old| old.external_velocity()).or(sample).unwrap_or_default();
                Some(Carrier::new(
                    entity,
                    coupling,
                    &body,
                    &state.rider(coupling, shape),
                    external_velocity,
                ))
            })?;
            carrier.is_locked = is_locked;
            Some(carrier)
        });
    }

    /// Attaches a spawned or teleported walker to the moving body that it is a descendant of, or else to the body that
    /// owns the dominant gravity field.
    pub fn attach_after_teleport(
        &self,
        state: &mut WalkerState,
        walker: Entity,
        shape: &BodyShape,
        gravity: &GravitySample,
        at_rest: bool,
        seconds: f32,
    ) {
        let is_moving = |body: &Entity| self.is_moving(*body);
        let attachment =
            self.parent_body(walker).filter(is_moving).or(gravity.carrier).map(|body| {
                let coupling =
                    if Some(body) == gravity.carrier { Coupling::Full } else { Coupling::Upright };
                Attachment { body, coupling: state.coupling_in_air(coupling), is_locked: true }
            });
        if at_rest {
            self.attach(state, shape, attachment, seconds, |_| true);
            state.velocity = Vec3::ZERO;
        } else {
            self.switch_carrier(state, shape, attachment, seconds);
        }
    }

    /// Attaches a walker that leaves its seat to the vehicle, at rest, if that vehicle is moving and firm.
    pub fn attach_to_vehicle(
        &self,
        vehicle: Option<Entity>,
        state: &mut WalkerState,
        shape: &BodyShape,
        mass: f32,
    ) {
        let is_firm = |entity: &Entity| {
            let body = self.bodies.get(*entity).filter(BodyMotion::is_moving);
            body.is_some_and(|body| {
                self.coupling_with(*entity, &body, mass, None) == Coupling::Upright
            })
        };
        if let Some(body) = vehicle.filter(is_firm) {
            let attachment = Attachment { body, coupling: Coupling::Full, is_locked: true };
            self.attach(state, shape, Some(attachment), 1.0, |_| false);
            (state.velocity, state.flight.path) = (Vec3::ZERO, FlightPath::Curved);
        }
    }

    /// Whether `body` has a velocity, or was moved externally in this tick.
    pub fn is_moving(&self, body: Entity) -> bool {
        self.external_moves.of_body(body).is_some()
            || self.bodies.get(body).is_some_and(|body| body.is_moving())
    }
}

/// Whether one `sample` of the velocity of an external move can be trusted, under a walker with this `world_velocity`.
pub(crate) fn is_plausible_move(sample: Vec3, world_velocity: Vec3) -> bool {
    sample.length() < MAX_TRUSTED_EXTERNAL_SPEED
        || sample.distance(world_velocity) < world_velocity.length()
}

/// The body that was looked up last. Most walkers stand on the same one.
#[derive(Default)]
pub(crate) struct LatestBody(Option<(Entity, Option<BodyMotion>)>);

impl LatestBody {
    #[inline]
    pub fn get(&mut self, bodies: &Bodies, entity: Entity) -> Option<BodyMotion> {
        match &self.0 {
            Some((known, body)) if *known == entity => *body,
            _ => self.0.insert((entity, bodies.get(entity))).1,
        }
    }
}

/// Returns a lookup in `bodies` that caches the latest result.
pub(crate) fn cached_lookup(bodies: &Bodies) -> impl FnMut(Entity) -> Option<BodyMotion> {
    let mut latest = LatestBody::default();
    move |entity| latest.get(bodies, entity)
}
