//! Takes one navigator through one tick: along its leg, over a link, or to a stop.

use bevy::{math::FloatPow, prelude::*};
use planetwalk_movement::{Facing, WalkPlan, Walker, WalkerBody, WalkerMotion};

use super::{
    avoiding::{Crowd, Neighbours, Passer, avoid},
    events::{NavArrived, NavFailure, NavLinkReached},
    following::{Pose, follow},
    navigator::NavigatorSettings,
    state::{Crossing, Effort, NavGoal, NavStatus, NavigatorState, STANDOFF},
};
use crate::maps::{Frame, Maps};

// These three are in the walker's radii.
/// It is at an end of a link within this.
const AT_LINK: f32 = 1.0;
/// It turns aside only if there is ground this far that way.
const SIDESTEP: f32 = 1.7;
/// Before a sharp bend it is slow enough to stop within this.
const CAREFUL: f32 = 0.4;

/// Longer than this in the air, in seconds, it is in a flight that steering would only spoil.
const FLIGHT: f32 = 0.25;
/// Another is in its way within this many times the sum of their radii.
const CROWDED: f32 = 2.2;
/// A walker that faces its movement needs this share of its speed to turn at all.
const LEAST_THROTTLE: f32 = 0.15;

/// One navigator in one tick.
pub(super) struct Trip<'a> {
    pub entity: Entity,
    pub settings: &'a NavigatorSettings,
    pub walker: &'a Walker,
    pub motion: &'a WalkerMotion,
    /// Of the tick before.
    pub plan: &'a WalkPlan,
    pub body: WalkerBody,
    pub is_wall_loose: bool,
    pub speed: f32,
    pub frame: &'a Frame,
    pub maps: &'a Maps,
    pub seconds: f32,
    pub state: &'a mut NavigatorState,
}

impl Trip<'_> {
    fn is_flying(&self) -> bool {
        self.motion.air_time > FLIGHT && self.motion.mode.is_none()
    }

    fn give_up(&mut self, commands: &mut Commands) -> Vec3 {
        self.state.fail(
            self.entity,
            NavFailure::Stuck,
            self.maps.anchor(self.body.position()),
            commands,
        );
        Vec3::ZERO
    }

    /// Where the link at the end of its first leg leads to.
    fn landing(&self) -> Option<Vec3> {
        let leg = self.state.legs.get(1)?;
        Some(self.maps.frame(leg.area)?.pose * leg.points[0].ground)
    }

    pub fn cross(&mut self, mut crossing: Crossing, commands: &mut Commands) -> Vec3 {
        let (end, is_grounded) = (self.landing(), self.motion.is_grounded());
        let way = end.map_or(Vec3::ZERO, |end| end - self.body.feet());
        let start =
            self.state.legs[0].points.last().map_or(Vec3::ZERO, |it| self.frame.pose * it.ground);
        crossing.has_left_ground |=
            self.motion.air_time > FLIGHT || self.motion.mode.is_some() && !is_grounded;
        crossing.seconds += f32::from(!self.is_flying()) * self.seconds;
        let is_elsewhere =
            way.length() < self.body.feet().distance(start) && crossing.has_left_ground;
        if is_grounded && (is_elsewhere || way.length() < 3.0 * AT_LINK * self.body.radius()) {
            self.state.stop(NavStatus::Planning);
            return Vec3::ZERO;
        }
        let length = end.map_or(0.0, |end| end.distance(start));
        if crossing.seconds > self.settings.patience + length / self.speed.min(1.0) {
            return self.give_up(commands);
        }
        self.state.crossing = Some(crossing);
        let is_thrown = self.is_flying() && !self.state.legs[0].jump;
        if is_thrown {
            Vec3::ZERO
        } else {
            way.reject_from_normalized(self.body.up()).normalize_or_zero()
        }
    }

    /// Returns the way to go, which is 1 long for full speed.
    pub fn walk(
        &mut self,
        crowd: Option<(Passer, &Crowd)>,
        jump: &mut bool,
        commands: &mut Commands,
    ) -> Vec3 {
        let (body, turn) = (self.body, self.frame.pose.rotation);
        let (radius, up, speed) = (body.radius(), body.up(), self.speed);
        let pose = Pose {
            is_wary: self.state.effort.setbacks > 0.0,
            feet: self.frame.local(body.feet()),
            up: turn.inverse() * up,
            radius,
            height: body.height(),
            speed,
        };
        let NavigatorState { legs, next, .. } = &mut *self.state;
        let (bearing, link) = (follow(&legs[0].points, next, &pose), legs[0].link);
        self.state.remaining = bearing.left + self.state.drift(self.maps).min(bearing.left + 1e3);
        if self.is_flying() {
            self.state.effort = Effort { left: bearing.left, nearest: bearing.left, ..default() };
            return Vec3::ZERO;
        }
        if bearing.is_astray && self.motion.is_grounded() {
            // In a crowd, that is only to be expected.
            let is_setback = self.state.wanting.is_none() && self.state.effort.waited == 0.0;
            self.state.effort.setbacks += f32::from(is_setback);
            self.state.want_a_way();
            self.state.remaining = self.state.remaining.max(
                body.feet()
                    .distance(self.frame.pose * self.state.legs[0].points[self.state.next].ground),
            );
            return Vec3::ZERO;
        }
        if let (Some(link), Some(end), true) =
            (link, self.landing(), bearing.leg_left < AT_LINK * radius)
        {
            commands.trigger(NavLinkReached { entity: self.entity, link, end });
            *jump = self.state.legs[0].jump;
            return self.cross(default(), commands);
        }

        let mut neighbours = crowd
            .filter(|_| self.settings.foresight > 0.0)
            .map_or(default(), |(own, crowd)| crowd.neighbours(&own, up));
        neighbours.retain(|(_, other)| self.state.goal != NavGoal::Entity(other.entity));
        let to_go = self.state.remaining - self.state.bodies;
        if link.is_none()
            && (to_go <= self.settings.arrival_distance || self.is_crowded_out(&neighbours))
        {
            self.state.stop(NavStatus::Arrived);
            commands.trigger(NavArrived { entity: self.entity });
            return Vec3::ZERO;
        }

        let mut way = turn * bearing.way;
        let is_near = |other: &Passer, sums: f32| {
            other.position.distance(body.position()) < sums * (radius + other.radius)
        };
        let others = || neighbours.iter().map(|(_, other)| *other);
        let is_crowded = others().any(|other| {
            is_near(other, CROWDED) && (other.position - body.position()).dot(way) > 0.0
        });
        let senior = crowd.and_then(|(own, _)| {
            others().find(|other| other.outranks(&own) && is_near(other, CROWDED))
        });
        let is_in_its_way = senior.is_some_and(|it| it.velocity.length() < LEAST_THROTTLE * speed);
        if !self.keeps_trying(&bearing, way, is_crowded || is_in_its_way, is_in_its_way) {
            return self.give_up(commands);
        }
        way = if self.state.effort.yielding > 0.0 {
            let away = senior.map_or(way, |it| {
                (body.position() - it.position).reject_from_normalized(up).normalize_or_zero()
            });
            Some((away - way).normalize_or_zero())
                .filter(|way| self.has_room(*way))
                .unwrap_or_default()
        } else {
            self.along_wall(way)
        };

        let braking = self.walker.braking.min(self.walker.acceleration);
        let stopping =
            if bearing.needs_care { 2.0 * CAREFUL * radius } else { f32::MAX }.min(to_go.max(0.0));
        let mut velocity = way * speed.min((braking * stopping).sqrt());
        // Those who only stand there won't make way, so in the end it brushes past them.
        let is_pushing = self.state.effort.waited > STANDOFF
            && others().all(|it| {
                it.remaining.is_none() && it.velocity == Vec3::ZERO || !is_near(it, CROWDED)
            });
        if let Some((own, _)) = crowd.filter(|_| !neighbours.is_empty() && !is_pushing) {
            let temper = (
                self.settings.foresight.min(to_go / speed),
                (self.state.effort.waited / STANDOFF).min(1.0),
            );
            velocity = avoid(&own, &neighbours, (velocity, up), temper, |way| self.has_room(way))
                .unwrap_or(velocity);
        }
        let (way, mut throttle) =
            (velocity.normalize_or_zero(), velocity.length() / speed.max(1e-6));
        if self.walker.facing == Facing::Movement {
            // It can only go the way that it faces.
            throttle =
                (throttle * self.motion.forward.dot(way).max(0.0).cubed()).max(LEAST_THROTTLE);
        }
        way * throttle
    }

    /// Whether there is ground for a step this way.
    pub fn has_room(&self, way: Vec3) -> bool {
        let place = self.frame.local(self.body.feet() + way * (SIDESTEP * self.body.radius()));
        self.frame.graph.is_some_and(|graph| self.maps.atlas.graphs[graph].1.0.has_room_at(place))
    }

    /// Not all can stand on one spot. It is as near as it gets once it touches one who is there.
    fn is_crowded_out(&self, neighbours: &Neighbours) -> bool {
        let radius = self.body.radius();
        // Any sooner, they would stop in a line.
        self.state.effort.waited > STANDOFF
            && neighbours.iter().any(|(squared, other)| {
                let is_same_goal = |reached: Vec3| {
                    let goal = self.state.target.and_then(|target| self.maps.in_world(target));
                    goal.is_some_and(|goal| {
                        goal.distance(reached) < radius + other.radius
                            && self.state.remaining
                                < 1.2 * goal.distance(self.body.position()) + radius
                    })
                };
                *squared < (1.4 * (radius + other.radius)).squared()
                    && other.reached.is_some_and(is_same_goal)
            })
    }
}
