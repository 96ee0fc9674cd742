//! Makes a [`SimulationSave`] from a world.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::{TrackedPose, WorldOrigin};
use planetwalk_core::saves::{
    EntityNotes, SaveScope, SavedEntity, SavedState, SavedValue, SessionId,
};
use planetwalk_gravity::{
    FieldMotion, GravityField, KeplerOrbit, OrbitClock, find_rides, pending_skip,
};
use planetwalk_magnus::Ball;
use planetwalk_movement::{Walker, WalkerSave};
use planetwalk_moves::Flooding;

use super::{
    SimulationSave, SimulationSaveError,
    format::{SavedBody, SavedKind, SavedMotion, VERSION},
};

/// The scopes of a body's `state`. A walker's moves are in its own save.
pub(super) fn scopes_of(kind: &SavedKind) -> &'static [SaveScope] {
    match kind {
        SavedKind::Walker(_) => &[SaveScope::Simulation],
        _ => &[SaveScope::Simulation, SaveScope::Walker],
    }
}

/// The fields and waters below `body` that have no body of their own, in the order of the hierarchy.
pub(super) fn parts_of(world: &World, body: Entity) -> Vec<Entity> {
    let children = |entity| world.get::<Children>(entity).into_iter().flatten().copied();
    let (mut parts, mut stack) = (Vec::new(), Vec::from_iter(children(body)));
    while let Some(entity) = stack.pop().map(|entity| world.entity(entity)) {
        if !entity.contains::<RigidBody>() {
            let is_part = entity.contains::<FieldMotion>() || entity.contains::<TrackedPose>();
            parts.extend(is_part.then(|| entity.id()));
            stack.extend(children(entity.id()));
        }
    }
    parts
}

fn is_saved(world: &World, body: &EntityRef) -> bool {
    let can_move = body.get::<RigidBody>().is_some_and(|kind| !kind.is_static());
    let is_known = body.contains::<Name>()
        || body.contains::<Ball>()
        || body.contains::<KeplerOrbit>()
        || body.contains::<GravityField>();
    let is_hull =
        |it: Entity| world.get::<Flooding>(it).is_some() && world.get::<Sensor>(it).is_none();
    let can_flood = || is_hull(body.id()) || parts_of(world, body.id()).into_iter().any(is_hull);
    body.contains::<Walker>() || is_known && (can_move || can_flood())
}

impl SimulationSave {
    /// Saves the simulation as its latest tick left it.
    ///
    /// # Errors
    /// If a body's pose or velocity is not finite, or a game's own move can't be stored.
    pub fn capture(world: &World) -> Result<Self, SimulationSaveError> {
        let (Some(origin), Some(session), Some(time)) = (
            world.get_resource::<WorldOrigin>(),
            world.get_resource::<SessionId>(),
            world.get_resource::<Time<Physics>>(),
        ) else {
            return Err(SimulationSaveError::NotRunning);
        };
        let rides = find_rides(world).into_iter().enumerate();
        let rides =
            EntityHashMap::from_iter(rides.map(|(order, it)| (it.body, (order, it.carrier))));
        let mut query = world.try_query_filtered::<EntityRef, With<RigidBody>>();
        let mut bodies = Vec::from_iter(
            query.iter_mut().flat_map(|it| it.iter(world)).filter(|it| is_saved(world, it)),
        );
        bodies.sort_by_key(|body| rides.get(&body.id()).map(|(order, _)| *order));

        // A loose body that isn't saved will be somewhere else, so what lies on it goes by what carries that.
        // So does what a walker holds, because walkers are restored last.
        let is_loose = |body: &Entity| {
            let body = world.get_entity(*body).ok();
            body.is_some_and(|it| {
                it.contains::<Walker>()
                    || !is_saved(world, &it) && it.get().is_some_and(RigidBody::is_dynamic)
            })
        };
        let carrier_of = |body: &Entity| rides.get(body).map(|(_, carrier)| *carrier);
        let mut notes = EntityNotes::default();
        let bodies = bodies.into_iter().map(|body| {
            capture_body(
                world,
                body,
                std::iter::successors(carrier_of(&body.id()), carrier_of).find(|it| !is_loose(it)),
                &mut notes,
            )
        });
        let save = Self {
            version: VERSION,
            session: session.0,
            origin: origin.offset(),
            physics_time: time.elapsed(),
            bodies: bodies.collect::<Result<_, _>>()?,
            entities: notes.finish(),
        };
        save.check().map(|()| save)
    }
}

fn capture_body(
    world: &World,
    body: EntityRef,
    carrier: Option<Entity>,
    notes: &mut EntityNotes,
) -> Result<SavedBody, SimulationSaveError> {
    let label = || SavedEntity::of(world, body.id()).label();
    let damaged = |cause| SimulationSaveError::Damaged { what: label(), cause };
    let motion = || SavedMotion::of(world, body.id()).ok_or_else(|| damaged("has no pose".into()));
    let kind = if body.contains::<Walker>() {
        let save = WalkerSave::capture(world, body.id());
        SavedKind::Walker(
            save.map_err(|cause| SimulationSaveError::Walker { walker: label(), cause })?,
        )
    } else if let Ok((orbit, clock, RigidBody::Kinematic)) =
        body.get_components::<(&KeplerOrbit, &OrbitClock, &RigidBody)>()
    {
        let skip = pending_skip(world, body.id());
        SavedKind::Orbit {
            seconds: clock.seconds - skip,
            skip,
            motion: motion()?,
            phase: orbit.phase,
            attitude: orbit.attitude,
        }
    } else {
        let ball = body.get::<Ball>().map(|ball| SavedValue::of(ball, &mut |_| {}));
        SavedKind::Body {
            motion: motion()?,
            carrier: carrier
                .and_then(|it| Some((notes.add(world, it), SavedMotion::of(world, it)?))),
            ball: ball.transpose().map_err(damaged)?,
        }
    };
    let mut state_of =
        |entity, scopes| SavedState::capture(world, entity, scopes, notes).map_err(damaged);
    let state = state_of(body, scopes_of(&kind))?;
    let parts = parts_of(world, body.id()).into_iter();
    let parts = parts
        .map(|it| state_of(world.entity(it), &[SaveScope::Simulation]))
        .collect::<Result<_, _>>()?;
    Ok(SavedBody { id: notes.add(world, body.id()), kind, state, parts })
}
