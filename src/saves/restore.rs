//! Puts a saved simulation into a world. Everything that can fail is done before anything changes.
//!
//! 1. The origin and the clock are set.
//! 2. Each body is put where it was, and each body on rails where its clock says.
//! 3. Each body whose carrier is now somewhere else follows it. So do the riders that the save doesn't have.
//! 4. Walkers are restored, onto ground that is now in place.

use std::collections::BTreeMap;

use avian3d::prelude::*;
use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    math::DVec3,
    prelude::*,
    reflect::Typed,
};
use planetwalk_collision::{WorldOrigin, finish_shift_by_hand, place_body};
use planetwalk_core::{
    Lineage,
    relocation::{Relocation, Relocations},
    saves::{EntityFinder, LoadedState, SaveScope, SavedState, SavedValue, SessionId},
};
use planetwalk_gravity::{KeplerOrbit, OrbitClock, Ride, find_rides, load_orbit, load_skip};
use planetwalk_magnus::Ball;

use super::{
    SimulationSave, SimulationSaveError,
    capture::{parts_of, scopes_of},
    format::{SavedBody, SavedKind, SavedMotion},
};
use crate::rollback::rewound;

/// A saved body, and its entity in this world.
type Pair<'a> = (&'a SavedBody, Entity);

impl SimulationSave {
    /// Restores this save to the running game, or to a fresh one that has spawned the same things in any order.
    ///
    /// Bodies are found by their `Name`, or else by their settings. A ball that is gone is spawned again. A body that
    /// the save doesn't have is not despawned, and stays with whatever carries it.
    ///
    /// While a `GltfLevel` is loading, the save is restored as soon as that is over, and any error is logged then.
    ///
    /// # Errors
    /// If the save is damaged, or one of its bodies is missing or could be any of several. Nothing changes then.
    pub fn restore(&self, world: &mut World) -> Result<(), SimulationSaveError> {
        self.restore_or_defer(world, false)
    }

    /// Like [`restore`](Self::restore), but skips the bodies that are missing.
    ///
    /// # Errors
    /// As for [`restore`](Self::restore), apart from those.
    pub fn restore_existing(&self, world: &mut World) -> Result<(), SimulationSaveError> {
        self.restore_or_defer(world, true)
    }

    fn restore_or_defer(
        &self,
        world: &mut World,
        skips_missing: bool,
    ) -> Result<(), SimulationSaveError> {
        self.check()?;
        world.flush();
        #[cfg(feature = "gltf")]
        if planetwalk_level::is_loading(world) {
            let save = self.clone();
            world.insert_resource(planetwalk_level::AfterLoading(Box::new(move |world| {
                if let Err(error) = save.restore_now(world, skips_missing) {
                    error!("The save that waited for a level can't be restored: {error}");
                }
            })));
            return Ok(());
        }
        self.restore_now(world, skips_missing)
    }

    fn restore_now(
        &self,
        world: &mut World,
        skips_missing: bool,
    ) -> Result<(), SimulationSaveError> {
        let session =
            world.get_resource::<SessionId>().filter(|_| world.contains_resource::<WorldOrigin>());
        let is_same_session = session.ok_or(SimulationSaveError::NotRunning)?.0 == self.session;
        finish_shift_by_hand(world);
        let mut finder = EntityFinder::new(default(), is_same_session);
        let matches = self.match_bodies(world, &mut finder)?;
        let (mut pairs, mut new_balls, mut missing) = (Vec::new(), Vec::new(), Vec::new());
        for (body, found) in self.bodies.iter().zip(matches) {
            self.load_state(world, &finder, body)?;
            match (found, &body.kind) {
                (Some(entity), _) => pairs.push((body, entity)),
                (None, SavedKind::Body { ball: Some(ball), .. }) => {
                    new_balls.push((body, self.read_ball(body, ball)?));
                }
                (None, _) => missing.push(self.label(body.id)),
            }
        }
        if !missing.is_empty() && !skips_missing {
            return Err(SimulationSaveError::Missing(missing));
        }
        for &(body, entity) in &pairs {
            if let SavedKind::Walker(save) = &body.kind {
                let error =
                    |cause| SimulationSaveError::Walker { walker: self.label(body.id), cause };
                save.check_with(world, entity, &finder).map_err(error)?;
            }
        }

        for (body, ball) in new_balls {
            let name = self.entity(body.id).and_then(|saved| saved.names.first().cloned());
            let entity = match name {
                Some(name) => world.spawn((ball, Name::new(name))).id(),
                None => world.spawn(ball).id(),
            };
            finder.known.extend(Entity::try_from_bits(body.id).map(|old| (old, entity)));
            pairs.push((body, entity));
        }
        world.flush();
        self.apply(world, &finder, &pairs)
    }

    fn read_ball(&self, body: &SavedBody, ball: &SavedValue) -> Result<Ball, SimulationSaveError> {
        let damaged = |cause| SimulationSaveError::Damaged { what: self.label(body.id), cause };
        let value = ball.to_reflect(Some(Ball::type_info()), &mut |_| None).map_err(damaged)?;
        Ball::from_reflect(&*value).ok_or_else(|| damaged("has the wrong values for a ball".into()))
    }

    /// Reads the state of a body, and then that of each of its parts.
    fn load_state(
        &self,
        world: &World,
        finder: &EntityFinder,
        body: &SavedBody,
    ) -> Result<Vec<LoadedState>, SimulationSaveError> {
        let load = |(state, scopes): (&SavedState, &[SaveScope])| {
            let loaded =
                state.load(world, scopes, &BTreeMap::new(), &mut |id| self.find(world, finder, id));
            loaded
                .map_err(|cause| SimulationSaveError::Damaged { what: self.label(body.id), cause })
        };
        let parts = body.parts.iter().map(|part| (part, &[SaveScope::Simulation][..]));
        [(&body.state, scopes_of(&body.kind))].into_iter().chain(parts).map(load).collect()
    }

    fn apply(
        &self,
        world: &mut World,
        finder: &EntityFinder,
        pairs: &[Pair],
    ) -> Result<(), SimulationSaveError> {
        WorldOrigin::move_to(world, self.origin);
        if let Some(mut clock) = world.get_resource_mut::<Time<Physics>>() {
            *clock = rewound(&clock, self.physics_time);
        }
        let saved = EntityHashSet::from_iter(pairs.iter().map(|(_, entity)| *entity));
        let others = find_rides(world).into_iter().filter(|ride| !saved.contains(&ride.body));
        let others = Vec::from_iter(others.filter_map(|ride| {
            Some((ride, SavedMotion::of(world, ride.body)?, SavedMotion::of(world, ride.carrier)?))
        }));

        place_as_saved(world, pairs);
        let mut moved = EntityHashMap::new();
        for &(body, entity) in pairs {
            if let SavedKind::Orbit { motion, skip, .. } = &body.kind {
                let by = SavedMotion::of(world, entity).and_then(|now| motion.relocation_to(&now));
                moved.extend(by.map(|by| (entity, by)));
                load_skip(world, entity, *skip);
            }
            if let SavedKind::Body { motion, carrier: Some((id, then)), .. } = &body.kind
                && let Some(now) =
                    self.find(world, finder, *id).and_then(|it| SavedMotion::of(world, it))
                && let Some(by) = then.relocation_to(&now)
            {
                set_motion(world, entity, &motion.relocated(&by));
                moved.insert(entity, by);
            }
        }
        carry_along(world, &others);

        for &(body, entity) in pairs {
            // A game's observer may have despawned the walker by now, and that is the only way for this to fail.
            if let SavedKind::Walker(save) = &body.kind
                && save.restore_with(world, entity, finder).is_ok()
                && let Some(now) = SavedMotion::of(world, entity)
            {
                moved.insert(entity, save.relocation_to(now.position, now.rotation));
            }
            let by = moved.get(&entity).copied().unwrap_or(Relocation::shift(DVec3::ZERO));
            let owners = [entity].into_iter().chain(parts_of(world, entity));
            for (state, owner) in self.load_state(world, finder, body)?.into_iter().zip(owners) {
                state.apply(world, owner, &by);
            }
        }
        Ok(())
    }
}

/// Gives each body its saved motion, and puts each body on rails where its saved clock says.
fn place_as_saved(world: &mut World, pairs: &[Pair]) {
    // Placing a parent moves its children, so those come later.
    let mut pairs = pairs.to_vec();
    pairs.sort_by_cached_key(|(_, entity)| world.lineage(*entity).count());
    for &(body, entity) in &pairs {
        if let SavedKind::Orbit { seconds, phase, attitude, .. } = body.kind
            && let Some(mut orbit) = world.get_mut::<KeplerOrbit>(entity)
        {
            (orbit.phase, orbit.attitude) = (phase, attitude);
            world.entity_mut(entity).insert(OrbitClock { seconds });
        }
    }
    // An orbit may go round a free body, and a free body may be nested in one on rails. So it takes two rounds.
    for _ in 0..2 {
        for &(body, entity) in &pairs {
            match &body.kind {
                SavedKind::Body { motion, .. } => set_motion(world, entity, motion),
                SavedKind::Orbit { .. } => load_orbit(world, entity),
                SavedKind::Walker(_) => {}
            }
        }
    }
}

/// Moves the riders that the save doesn't have with their carriers. Each comes with its own earlier motion, and its
/// carrier's.
fn carry_along(world: &mut World, riders: &[(Ride, SavedMotion, SavedMotion)]) {
    let mut moved = EntityHashMap::new();
    for (ride, motion, then) in riders {
        let Some(by) =
            SavedMotion::of(world, ride.carrier).and_then(|now| then.relocation_to(&now))
        else {
            continue;
        };
        // A body that its parent moves has been placed with that parent.
        let is_dynamic = world.get(ride.body).is_some_and(RigidBody::is_dynamic);
        if is_dynamic || world.get::<ChildOf>(ride.body).is_none() {
            set_motion(world, ride.body, &motion.relocated(&by));
        }
        moved.insert(ride.body, by);
    }
    Relocations::Each(moved).apply(world);
}

fn set_motion(world: &mut World, body: Entity, motion: &SavedMotion) {
    place_body(world, body, motion.position, motion.rotation);
    if let Ok(mut body) = world.get_entity_mut(body) {
        body.insert((LinearVelocity(motion.velocity), AngularVelocity(motion.angular_velocity)));
    }
}
