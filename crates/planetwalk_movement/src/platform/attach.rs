//! Which body a walker rides in, and what riding does to it.
//!
//! Anything can be stood on, but only what the walker can't noticeably move is a frame: the walker
//! follows it through any change, and stays in it during a jump.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{
    Bodies, BodyMotion,
    avian_compat::{FrameMotion, TELEPORT_SPEED},
};
use planetwalk_gravity::GravitySample;

use crate::{
    Walker, WalkerState,
    carrier::{Carrier, Grip, Rider},
    hand_moves::HandMoves,
    shape::BodyShape,
    state::Flight,
};

/// A dynamic body of this many times the walker's mass is firm.
const FIRM_MASS: f32 = 5.0;
/// A body that is moved by hand this slowly, in m/s, is believed without a second reading.
const PLAUSIBLE_SPEED: f32 = 6.0;

/// The bodies that walkers can ride in.
#[derive(SystemParam)]
pub(crate) struct Frames<'w, 's> {
    pub bodies: Bodies<'w, 's>,
    pub hand_moves: Res<'w, HandMoves>,
    frame_moves: Res<'w, FrameMotion>,
    walkers: Query<'w, 's, (), With<Walker>>,
    parents: Query<'w, 's, &'static ChildOf>,
    rigid: Query<'w, 's, (), With<RigidBody>>,
}

/// How a walker is to ride.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Seat {
    pub body: Entity,
    pub grip: Grip,
    pub is_held: bool,
}

impl Frames<'_, '_> {
    /// Looks bodies up, and remembers the latest: most walkers stand on the same one.
    pub fn remembering(&self) -> impl FnMut(Entity) -> Option<BodyMotion> {
        remembering(&self.bodies)
    }

    /// The nearest rigid body above `walker` in the hierarchy.
    pub fn parent_body(&self, walker: Entity) -> Option<Entity> {
        self.parents.iter_ancestors(walker).find(|parent| self.rigid.contains(*parent))
    }

    /// `world` is the body of the ruling field, which is firm whatever it weighs.
    pub fn grip_on(
        &self,
        entity: Entity,
        body: &BodyMotion,
        mass: f32,
        world: Option<Entity>,
    ) -> Grip {
        match body.kind {
            _ if Some(entity) == world => Grip::Whole,
            RigidBody::Kinematic if self.walkers.contains(entity) => Grip::Loose { turns: false },
            _ if body.mass >= FIRM_MASS * mass => Grip::Upright,
            _ => Grip::Loose { turns: body.mass >= mass },
        }
    }

    /// Moves into another frame, or into the world's, keeping the velocity in the world.
    pub fn change_frame(
        &self,
        state: &mut WalkerState,
        shape: &BodyShape,
        seat: Option<Seat>,
        seconds: f32,
    ) {
        let before = state.frame_velocity();
        let world_velocity = state.velocity + before;
        self.board(state, shape, seat, seconds, |reading| {
            reading.length() < PLAUSIBLE_SPEED
                || reading.distance(world_velocity) < world_velocity.length()
        });
        let difference = before - state.frame_velocity();
        state.velocity += difference;
        state.achieved_velocity += difference;
    }

    /// Leaves the velocity as it is. One reading of a move by hand may be a jump in the body's pose,
    /// so it counts only if it `is_plausible`.
    pub fn board(
        &self,
        state: &mut WalkerState,
        shape: &BodyShape,
        seat: Option<Seat>,
        seconds: f32,
        is_plausible: impl Fn(Vec3) -> bool,
    ) {
        let old = state.carrier.filter(|old| seat.is_some_and(|seat| seat.body == old.body));
        state.carrier = seat.and_then(|Seat { body: entity, grip, is_held }| {
            let mut carrier = old.filter(|old| old.grip == grip).or_else(|| {
                let body = self.bodies.get(entity)?;
                let undoing =
                    self.hand_moves.undoing(entity, (body.position, body.rotation), state.position);
                let seconds = self.frame_moves.seconds(entity).unwrap_or(seconds);
                let reading = undoing.map(|back| -Vec3::from(back.translation) / seconds);
                let reading =
                    reading.filter(|it| it.length() < TELEPORT_SPEED && is_plausible(*it));
                let by_hand = old.map(|old| old.velocity_by_hand()).or(reading).unwrap_or_default();
                Some(Carrier::new(entity, grip, &body, &state.rider(grip, shape), by_hand))
            })?;
            carrier.is_held = is_held;
            Some(carrier)
        });
    }

    /// A walker arrives on the body that it is a child of, or else on the world that rules there.
    pub fn board_on_arrival(
        &self,
        state: &mut WalkerState,
        (walker, shape): (Entity, &BodyShape),
        gravity: &GravitySample,
        at_rest: bool,
        seconds: f32,
    ) {
        let moves = |body: &Entity| self.moves(*body);
        let seat = self.parent_body(walker).filter(moves).or(gravity.carrier).map(|body| {
            let grip = if Some(body) == gravity.carrier { Grip::Whole } else { Grip::Upright };
            Seat { body, grip: state.grip_in_air(grip), is_held: true }
        });
        if at_rest {
            self.board(state, shape, seat, seconds, |_| true);
            state.velocity = Vec3::ZERO;
        } else {
            self.change_frame(state, shape, seat, seconds);
        }
    }

    /// A walker that leaves its seat in a firm vehicle is still in that vehicle.
    pub fn stand_up_in(
        &self,
        vehicle: Option<Entity>,
        state: &mut WalkerState,
        shape: &BodyShape,
        mass: f32,
    ) {
        let is_firm = |entity: &Entity| {
            let body = self.bodies.get(*entity).filter(BodyMotion::is_moving);
            body.is_some_and(|body| self.grip_on(*entity, &body, mass, None) == Grip::Upright)
        };
        if let Some(body) = vehicle.filter(is_firm) {
            let seat = Seat { body, grip: Grip::Whole, is_held: true };
            self.board(state, shape, Some(seat), 1.0, |_| false);
            (state.velocity, state.flight) = (Vec3::ZERO, Flight::Own);
        }
    }

    pub fn moves(&self, body: Entity) -> bool {
        self.hand_moves.contains(body) || self.bodies.get(body).is_some_and(|body| body.is_moving())
    }
}

pub(crate) fn remembering(bodies: &Bodies) -> impl FnMut(Entity) -> Option<BodyMotion> {
    let mut latest: Option<(Entity, Option<BodyMotion>)> = None;
    move |entity| match &latest {
        Some((known, body)) if *known == entity => *body,
        _ => latest.insert((entity, bodies.get(entity))).1,
    }
}

impl WalkerState {
    pub(crate) fn rider(&self, grip: Grip, shape: &BodyShape) -> Rider {
        let up = self.up();
        let pivot = match grip {
            // The centre of the lower sphere, so that the same spot of a tilting deck stays underfoot.
            Grip::Upright => up * shape.standing.bottom(),
            // Any point above that would be whipped about when a brick tips over.
            Grip::Loose { .. } => {
                self.ground.map_or(up * shape.standing.feet, |ground| ground.point)
            }
            Grip::Whole | Grip::Centre => Vec3::ZERO,
        };
        Rider { origin: self.position, up, pivot }
    }

    pub(crate) fn grip_in_air(&self, grip: Grip) -> Grip {
        if self.flight == Flight::Thrown { Grip::Centre } else { grip }
    }

    /// Goes on in the world's frame, with the velocity that it has there.
    pub(crate) fn let_go(&mut self) {
        let velocity = self.frame_velocity();
        self.velocity += velocity;
        self.achieved_velocity += velocity;
        self.carrier = None;
    }

    /// The carrier's body. If that is gone, so are the walker's frame and its ground.
    #[inline]
    pub(crate) fn carriers_body(
        &mut self,
        bodies: &mut impl FnMut(Entity) -> Option<BodyMotion>,
    ) -> Option<BodyMotion> {
        let body = bodies(self.carrier.as_ref()?.body);
        if body.is_none() {
            self.let_go();
            self.ground = None;
        }
        body
    }

    /// Where following its carrier would take the walker: the carrier then, and the walker's turn.
    pub(crate) fn followed(&self, body: &BodyMotion, rider: &Rider) -> Option<(Carrier, Quat)> {
        let mut carrier = *self.carrier.as_ref().filter(|carrier| carrier.has_moved(body))?;
        let turn = carrier.follow(body, rider);
        Some((carrier, turn))
    }

    pub(crate) fn go_along(&mut self, carrier: Carrier, turn: Quat) {
        (self.carrier, self.position) = (Some(carrier), carrier.rider_position());
        if turn == Quat::IDENTITY {
            return;
        }
        self.frame = (turn * self.frame).normalize();
        self.velocity = turn * self.velocity;
        self.achieved_velocity = turn * self.achieved_velocity;
        for contact in [&mut self.ground, &mut self.wall, &mut self.ceiling].into_iter().flatten() {
            contact.point = turn * contact.point;
            contact.normal = turn * contact.normal;
        }
    }

    /// Goes along with what the game did to the carrier's pose since the last tick, and returns that
    /// move about the walker's new origin.
    #[inline]
    pub(crate) fn follow_by_hand(
        &mut self,
        shape: &BodyShape,
        bodies: &mut impl FnMut(Entity) -> Option<BodyMotion>,
        seconds: f32,
    ) -> Option<Isometry3d> {
        let body = self.carriers_body(bodies)?;
        let old = *self.carrier.as_ref().filter(|it| !it.is_at_rest() || it.has_moved(&body))?;
        let followed = self.followed(&body, &self.rider(old.grip, shape));
        let (mut carrier, turn) = followed.unwrap_or((old, Quat::IDENTITY));
        let shift = carrier.rider_position() - old.rider_position();
        if seconds > 0.0 && !matches!(old.grip, Grip::Loose { .. }) {
            let reading = shift / seconds;
            if !old.is_held
                && reading.length() < TELEPORT_SPEED
                && old.is_sudden_by_hand(reading, seconds)
            {
                self.let_go();
                return None;
            }
            carrier.take_move_by_hand(reading);
        }
        self.carrier = Some(carrier);
        followed.map(|_| {
            self.go_along(carrier, turn);
            Isometry3d::new(turn * shift, turn)
        })
    }

    /// A sudden change of the carrier's velocity leaves behind a walker that isn't held.
    #[inline]
    pub(crate) fn take_carriers_velocity(
        &mut self,
        shape: &BodyShape,
        bodies: &mut impl FnMut(Entity) -> Option<BodyMotion>,
        seconds: f32,
    ) {
        let (Some(body), Some(carrier)) = (self.carriers_body(bodies), &self.carrier) else {
            return;
        };
        if carrier.is_at_rest() && !body.is_moving() {
            return;
        }
        let rider = self.rider(carrier.grip, shape);
        let lost = self.carrier.as_mut().map(|it| it.take_velocity(&body, &rider, seconds));
        let lost = lost.unwrap_or_default();
        self.velocity -=
            if self.ground.is_some() { lost.reject_from_normalized(rider.up) } else { lost };
    }
}
