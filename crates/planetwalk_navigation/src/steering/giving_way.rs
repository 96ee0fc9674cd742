//! Lets one agent pass another where there is no room for both, by priority inheritance.
//!
//! 1. An agent that is held up asks the navigators in its way to give way, if they stand still or have further to go.
//! 2. One that is asked finds a refuge off the asker's path, and walks there. If it has none, as in a dead end, the asker
//!    gives way instead.
//! 3. Meanwhile it has its leader's priority, so those behind it give way to the same leader in turn.
//! 4. It goes on once the leader has passed, along with any that follow close behind.

use bevy::prelude::*;
use planetwalk_movement::WalkerQuery;

use super::{
    agent::{Agent, is_supported},
    crowd::{AvoidanceAgent, Crowd, GiveWayRequest, Rank, Role},
    phase::{GivingWay, Pace, Phase},
    setbacks::Blockers,
    state::NavigatorState,
};
use crate::{
    map::{AreaPoint, NavMap, PlacedArea},
    search::{RefugeSearch, Terrain, distance_to_route, locate_for},
};

/// A refuge is this multiple of the sum of both radii away from the leader's path.
const CLEARANCE: f32 = 1.3;
/// An agent is at its refuge within this many radii of it.
const REFUGE_TOLERANCE: f32 = 0.35;
/// An agent abandons a refuge that it has got no nearer to for this many standoffs.
const MAX_STANDOFFS: f32 = 5.0;
/// Only this many waypoints of a path are kept clear.
const MAX_ROUTE_POINTS: usize = 128;

impl Agent<'_, '_, '_> {
    /// Asks those `blockers` to give way that should, once in each standoff.
    pub fn ask_to_give_way(&mut self, pace: &Pace, blockers: &Blockers) {
        let standoffs = |seconds: f32| (seconds / self.standoff_time()).floor();
        if standoffs(pace.seconds) > standoffs((pace.seconds - self.scene.delta_secs).max(0.0)) {
            blockers.iter().for_each(|other| self.ask(other));
        }
    }

    pub fn ask(&mut self, other: &AvoidanceAgent) {
        let Some(own) = self.in_crowd else { return };
        let (Role::Travelling(rank) | Role::Yielding { rank, .. }) = own.role else { return };
        let is_yielding = matches!(own.role, Role::Yielding { .. });
        let should_yield = match other.role {
            Role::Stranger => false,
            Role::Settled { .. } => {
                is_yielding
                    || !self.shares_goal(other)
                        && self.state.trip.displaced_by != Some(other.entity)
            }
            Role::Yielding { rank: other, is_at_refuge: true } => rank <= other,
            Role::Travelling(other)
            | Role::Queueing(other)
            | Role::Yielding { rank: other, .. } => rank < other,
        };
        if should_yield {
            self.requests.push(GiveWayRequest { asker: own, asked: *other });
        }
    }

    /// Steers an agent that is `GivingWay`.
    pub fn give_way(&mut self, mut giving_way: GivingWay) -> Vec3 {
        let Some(mut pace) = giving_way.pace.filter(|_| !self.is_ballistic()) else {
            return Vec3::ZERO;
        };
        let (guidance, neighbours) = (self.find_guidance(), self.neighbours());
        let direction = self.area.pose.rotation * guidance.direction;
        let blockers = self.blockers(&neighbours, direction);
        // A whole file turns round at once.
        if pace.remaining.is_none() {
            blockers.iter().for_each(|other| self.ask(other));
        }
        self.measure_pace(&mut pace, guidance.remaining, direction, !blockers.is_empty());
        self.skip_occupied_waypoint(&pace, &blockers);
        self.ask_to_give_way(&pace, &blockers);
        let is_held_up = match blockers.is_empty() {
            true => self.is_obstructed(&pace),
            false => pace.seconds > MAX_STANDOFFS * self.standoff_time(),
        };
        if is_held_up || guidance.is_off_path && is_supported(self.motion) {
            self.state.halt(Phase::Planning);
            return Vec3::ZERO;
        }
        giving_way.pace =
            (guidance.remaining > REFUGE_TOLERANCE * self.body.radius()).then_some(pace);
        self.state.phase = Phase::GivingWay(giving_way);
        giving_way.pace.map_or(Vec3::ZERO, |pace| {
            self.walk(&guidance, direction, guidance.remaining, &neighbours, &pace)
        })
    }
}

/// The role in the crowd of the navigator on `entity`.
pub(super) fn role_of<'a>(
    entity: Entity,
    state: &NavigatorState,
    map: &NavMap,
    state_of: impl Fn(Entity) -> Option<&'a NavigatorState>,
) -> Role {
    let rank = |entity: Entity, state: &NavigatorState| {
        // One that is on a link can't turn back.
        let remaining =
            if matches!(state.phase, Phase::Crossing(_)) { -1.0 } else { state.remaining };
        Rank { remaining, tie_break: entity.index_u32() }
    };
    match state.phase {
        Phase::Idle => Role::Stranger,
        Phase::Queueing => Role::Queueing(rank(entity, state)),
        Phase::GivingWay(GivingWay { leader, pace, .. }) => Role::Yielding {
            rank: state_of(leader).map_or(rank(entity, state), |it| rank(leader, it)),
            is_at_refuge: pace.is_none(),
        },
        Phase::Arrived { .. } | Phase::Waiting(_) => {
            let is_nearest = !state.trip.is_stuck;
            Role::Settled {
                goal: state.target.filter(|_| is_nearest).and_then(|it| map.to_world(it)),
            }
        }
        _ => Role::Travelling(rank(entity, state)),
    }
}

/// Starts and ends the `GivingWay` phases, which takes the states of several agents at once.
pub(super) struct Marshal<'a, 'w, 's, 'd> {
    pub states: &'a mut Query<'w, 's, &'d mut NavigatorState>,
    pub map: &'a NavMap,
    pub crowd: &'a Crowd,
}

impl Marshal<'_, '_, '_, '_> {
    /// The rest of a navigator's path from its feet, in the local space of `area`.
    fn route(&self, entity: Entity, area: &PlacedArea, walkers: &WalkerQuery) -> Option<Vec<Vec3>> {
        let (state, feet) = (self.states.get(entity).ok()?, walkers.body(entity)?.feet());
        let ahead = state.waypoints_ahead().filter_map(|it| self.map.to_area(it, area.entity));
        Some(std::iter::once(area.to_local(feet)).chain(ahead).take(MAX_ROUTE_POINTS).collect())
    }

    fn phase(&self, entity: Entity) -> Phase {
        self.states.get(entity).map_or(Phase::Idle, |state| state.phase)
    }

    pub fn grant(
        &mut self,
        GiveWayRequest { asker, asked }: &GiveWayRequest,
        walkers: &WalkerQuery,
    ) {
        // An earlier request in this tick may have changed what either is doing.
        let leader = match self.phase(asker.entity) {
            Phase::GivingWay(_) if matches!(asker.role, Role::Travelling(_)) => return,
            Phase::GivingWay(GivingWay { leader, .. }) => leader,
            _ => asker.entity,
        };
        let phase = self.phase(asked.entity);
        if leader == asked.entity || matches!(phase, Phase::Idle | Phase::Crossing(_)) {
            return;
        }
        if self.send_aside(asked, asker, leader, walkers).is_none()
            && phase.is_on_its_way()
            && !self.phase(asker.entity).is_committed()
        {
            self.send_aside(asker, asked, asked.entity, walkers);
        }
    }

    /// Sends `own` to a refuge from `asker` and `leader`, if it has one.
    fn send_aside(
        &mut self,
        own: &AvoidanceAgent,
        asker: &AvoidanceAgent,
        leader: Entity,
        walkers: &WalkerQuery,
    ) -> Option<()> {
        let (map, state, body) =
            (self.map, self.states.get(own.entity).ok()?, walkers.body(own.entity)?);
        let terrains = Terrain::of_map(map, state.abilities, &[]);
        let feet = map.areas_at(body.feet()).last()?.point_at(body.feet());
        let start = *locate_for(map, &terrains, &state.abilities, feet).first()?;
        let area = map.area(map.graph_set.graphs[start.graph].area)?;
        let mut routes = vec![self.route(leader, area, walkers)?];
        if asker.entity != leader {
            routes.push(self.route(asker.entity, area, walkers)?);
        }
        let neighbours = self.crowd.neighbours(own, body.up());
        let others = || neighbours.iter().map(|it| it.agent);
        let feet_of =
            |it: &AvoidanceAgent| area.to_local(it.position - body.up() * (0.5 * it.height));
        let bystanders = &Vec::from_iter(others().map(feet_of));
        let strangers =
            &Vec::from_iter(others().filter(|it| it.role == Role::Stranger).map(feet_of));
        let clearance = CLEARANCE * (own.radius + asker.radius);
        let terrain = &terrains[start.graph];
        let search =
            RefugeSearch { terrain, start, routes: &routes, bystanders, strangers, clearance };
        let sections = search.run(&map.graph_set)?;

        let points = || sections[0].points.iter().map(|it| it.ground);
        let contested =
            points().rev().find(|it| distance_to_route(&routes[0], *it) < 0.7 * clearance);
        // One that only makes room for another that gives way waits until the leader is past the nearest place.
        let nearest = || {
            routes[0]
                .iter()
                .copied()
                .min_by(|a, b| a.distance(start.at.point).total_cmp(&b.distance(start.at.point)))
        };
        let contested = AreaPoint { area: area.entity, point: contested.or_else(nearest)? };
        let state = self.states.get_mut(own.entity).ok()?.into_inner();
        if matches!(state.phase, Phase::Arrived { .. }) {
            state.trip.displaced_by = Some(leader);
        }
        state.halt(Phase::GivingWay(GivingWay { leader, contested, pace: Some(default()) }));
        (state.sections, state.next_waypoint) = (sections, 1);
        Some(())
    }

    /// Lets `own` go on if its leader has passed, or has stopped trying to.
    pub fn release(&mut self, own: &AvoidanceAgent, walkers: &WalkerQuery) {
        let Phase::GivingWay(giving_way) = self.phase(own.entity) else { return };
        let is_coming = |other: Entity| {
            let route = self
                .map
                .area(giving_way.contested.area)
                .and_then(|it| self.route(other, it, walkers));
            self.phase(other).is_on_its_way()
                && route.zip(walkers.body(other)).is_some_and(|(route, body)| {
                    let clearance = CLEARANCE * (own.radius + body.radius());
                    distance_to_route(&route, giving_way.contested.point) < clearance
                })
        };
        if is_coming(giving_way.leader) {
            return;
        }
        // Stepping back in before the leader's followers are through would only start another standoff.
        let follower = walkers.body(own.entity).zip(walkers.body(giving_way.leader)).and_then(
            |(body, leader)| {
                let heading = self.states.get(giving_way.leader).ok()?.direction;
                let neighbours = self.crowd.neighbours(own, body.up());
                let mut others = neighbours.iter().map(|it| it.agent);
                others
                    .find(|it| {
                        it.velocity.dot(heading) > 0.0
                            && it.velocity.dot(leader.position() - it.position) > 0.0
                            && it.is_moving()
                            && giving_way.pace.is_none()
                            && is_coming(it.entity)
                    })
                    .map(|it| it.entity)
            },
        );
        let Ok(mut state) = self.states.get_mut(own.entity) else { return };
        match follower {
            Some(leader) => state.phase = Phase::GivingWay(GivingWay { leader, ..giving_way }),
            None => state.halt(Phase::Planning),
        }
    }
}
