//! Steers an agent across an off-mesh link, whether the game made it or the bake found it.
//!
//! 1. **Start.** Run up for a jump until the flight can reach the end, or ask to drop through a platform.
//! 2. **Head for the end.** Leave an edge no faster than the fall allows, and walk into a ladder or a bank.
//! 3. **In the air,** steer to the velocity that comes down on the end. On a ladder, climb.
//! 4. **Finish** once the agent stands or swims again, and plan anew from there. A miss is a setback.
//!
//! Whatever else a crossing takes, such as a launch, is up to the game.

use bevy::{math::FloatPow, prelude::*};
use planetwalk_moves::Climb;

use super::{
    agent::{Agent, is_supported},
    crowd::AvoidanceAgent,
    events::NavLinkReached,
    phase::{Crossing, CrossingStage, Phase},
    setbacks::FALL_PATIENCE_FRACTION,
    walking::MIN_THROTTLE,
};
use crate::{NavigationSystems, graph::Traversal};

// Distances, in agent radii.
/// An agent that hasn't left the ground is across within this distance of the end.
const END_DISTANCE: f32 = 3.0;
/// The same for a baked link, which may be so short that a path from near its end would take it again.
const BAKED_END_DISTANCE: f32 = 0.5;
/// An agent that has left the ground has missed if it comes down further than this from the end.
const MISS_DISTANCE: f32 = 8.0;
/// An agent doesn't correct a flight that comes down within this distance of the end.
const AIM_TOLERANCE: f32 = 0.4;
/// An agent takes off at most this far beyond the link's start.
const TAKE_OFF_DISTANCE: f32 = 0.3;
/// How far from an agent its ladder may be.
const LADDER_RANGE: f32 = 6.0;

/// An agent counts on this fraction of its air control when it decides to take off.
const AIR_CONTROL_FRACTION: f32 = 0.3;
/// An agent steps off a roof onto a ladder at no more than this speed in m/s, so that it catches hold.
const STEP_OFF_SPEED: f32 = 1.5;
/// An agent that didn't jump has been launched if it rises faster than this, in m/s.
const LAUNCH_SPEED: f32 = 1.0;
/// The seconds that a baked link may take beyond the time for its length. Nobody opens a door for those.
const BAKED_LINK_PATIENCE: f32 = 1.0;
/// Each crossing uses up this fraction of the agent's patience, so that links can't lead it in a circle for ever.
const CROSSING_PATIENCE_FRACTION: f32 = 0.05;

/// The link that is being crossed, as seen from the agent in this tick.
struct Span {
    traversal: Traversal,
    is_authored: bool,
    start: Vec3,
    end: Vec3,
    /// The horizontal unit direction from the start to the end, or zero.
    line: Vec3,
    /// The horizontal displacement from the agent's feet to the end.
    to_end: Vec3,
    /// The height of the end above the agent's feet.
    rise: f32,
}

impl Agent<'_, '_, '_> {
    fn span(&self) -> Option<Span> {
        let ([start, end], sections) =
            (self.state.link_ends(self.scene.map)?, &self.state.sections);
        let end_up =
            self.scene.map.area(sections[1].area)?.pose.rotation * sections[1].points[0].up;
        // A jump follows the curve of a planet, so heights are measured half-way.
        let up = (self.body.up() + end_up).normalize_or(self.body.up());
        let line = self.horizontal(end - start);
        Some(Span {
            traversal: sections[0].traversal,
            is_authored: sections[0].link.is_some(),
            start,
            end,
            line: if line.length() > AIM_TOLERANCE * self.body.radius() {
                line.normalize()
            } else {
                Vec3::ZERO
            },
            to_end: self.horizontal(end - self.body.feet()),
            rise: (end - self.body.feet()).dot(up),
        })
    }

    /// Starts to cross the link at the end of the first section.
    pub fn begin_crossing(&mut self) -> Vec3 {
        let (section, span) = (&self.state.sections[0], self.span());
        if let Some((link, span)) = section.link.zip(span) {
            let event = NavLinkReached { entity: self.entity, link, end: span.end };
            self.scene.events.push(NavigationSystems::Steer, event);
        }
        self.actions.drop_through = section.traversal == Traversal::DropThrough;
        let stage = match section.traversal {
            Traversal::Jump | Traversal::Mantle if !self.is_swimming() => {
                CrossingStage::RunningUp { is_last: false }
            }
            _ => CrossingStage::Heading,
        };
        self.cross_link(Crossing { stage, seconds: 0.0 })
    }

    /// Steers an agent that is `Crossing`.
    pub fn cross_link(&mut self, mut crossing: Crossing) -> Vec3 {
        let Some(span) = self.span() else {
            self.state.halt(Phase::Planning);
            return Vec3::ZERO;
        };
        let is_carried = self.motion.mode.is_some() && !is_supported(self.motion);
        let is_under_way = self.is_ballistic() || is_carried && self.motion.velocity != Vec3::ZERO;
        crossing.seconds += f32::from(!is_under_way) * self.scene.delta_secs;
        if let Some(is_across) = self.advance_stage(&mut crossing, &span) {
            return self.end_crossing(&span, is_across);
        } else if crossing.seconds > self.time_limit(&span) {
            return self.end_crossing(&span, false);
        }
        self.clear_the_end(&span);
        let direction = match crossing.stage {
            CrossingStage::RunningUp { is_last } => {
                self.run_up(&span, is_last, &mut crossing.stage)
            }
            CrossingStage::BackingUp => self.back_up(&span, &mut crossing.stage),
            CrossingStage::Launched => Vec3::ZERO,
            _ if span.traversal == Traversal::Climb => self.climb(&span),
            CrossingStage::Airborne if !is_carried => self.aim(&span),
            CrossingStage::Airborne | CrossingStage::Heading => self.head_for_end(&span),
        };
        self.state.phase = Phase::Crossing(crossing);
        direction
    }

    /// Notices when the agent leaves the ground or lands. If that ends the crossing, returns whether it got across.
    fn advance_stage(&self, crossing: &mut Crossing, span: &Span) -> Option<bool> {
        let (body, velocity) = (&self.body, self.motion.velocity);
        let has_flown = matches!(crossing.stage, CrossingStage::Airborne | CrossingStage::Launched);
        if !is_supported(self.motion) {
            let is_thrown = velocity.dot(body.up()) > LAUNCH_SPEED
                || self.horizontal(velocity).length() > 1.2 * self.speed;
            let is_launched = span.is_authored && self.motion.mode.is_none() && is_thrown;
            if crossing.stage == CrossingStage::Heading && is_launched {
                crossing.stage = CrossingStage::Launched;
            } else if !has_flown {
                crossing.stage = CrossingStage::Airborne;
            }
            return None;
        }
        let (feet, distance) = (body.feet(), span.to_end.length());
        let is_past_halfway = feet.distance(span.end) <= feet.distance(span.start);
        let height_tolerance = match self.motion.ground {
            Some(ground) => {
                body.step_height()
                    + distance * self.horizontal(ground.normal).length()
                        / ground.normal.dot(body.up()).max(0.1)
            }
            None => 0.5 * body.height(),
        };
        let is_level = span.rise.abs() <= height_tolerance;
        let radii = match (has_flown, span.is_authored) {
            (true, _) => MISS_DISTANCE,
            (false, true) => END_DISTANCE,
            (false, false) => BAKED_END_DISTANCE,
        };
        let range = radii * body.radius();
        let has_fallen = (span.start - feet).dot(body.up()) > 0.5 * body.height()
            && span.rise > height_tolerance;
        if is_past_halfway && is_level && distance < range {
            return Some(true);
        } else if !has_flown {
            return None;
        }
        // The agent may only have stumbled, or gone over the top of a ladder.
        let can_go_on = match (span.traversal, crossing.stage) {
            (Traversal::Climb, _) => true,
            (Traversal::Walk, CrossingStage::Airborne) => span.to_end.dot(span.line) > 0.0,
            _ => span.is_authored && !is_past_halfway,
        };
        crossing.stage = CrossingStage::Heading;
        (has_fallen || !can_go_on).then_some(false)
    }

    /// The seconds after which a crossing has failed: some patience, and the time for its length at 1 m/s or less.
    fn time_limit(&self, span: &Span) -> f32 {
        let (patience, length) = match span.is_authored {
            true => (self.settings.patience, span.start.distance(span.end)),
            false => (BAKED_LINK_PATIENCE, self.horizontal(span.end - span.start).length()),
        };
        patience + length / self.speed.clamp(0.01, 1.0) + 4.0 * self.speed / self.acceleration
    }

    fn end_crossing(&mut self, span: &Span, is_across: bool) -> Vec3 {
        self.state.halt(Phase::Planning);
        // A link that the agent crosses again and again without progress is no better than one that fails.
        let is_circling =
            self.state.trip.frustration > 1.5 * CROSSING_PATIENCE_FRACTION * self.settings.patience;
        if !is_across || is_circling {
            self.note_failed_link(span.start);
        }
        let fraction = if is_across { CROSSING_PATIENCE_FRACTION } else { FALL_PATIENCE_FRACTION };
        self.set_back(fraction * self.settings.patience, None);
        Vec3::ZERO
    }

    /// Asks any navigator that stands on the link's end, or between it and the agent, to give way.
    fn clear_the_end(&mut self, span: &Span) {
        let Some(own) = self.in_crowd else { return };
        let position = span.end + (own.position - self.body.feet());
        let there = AvoidanceAgent { position, ..own };
        let near_end = self.scene.crowd.neighbours(&there, self.body.up());
        let way = Segment3d::new(position, position - span.to_end);
        for other in near_end.iter().map(|it| it.agent).filter(|it| !it.is_moving()) {
            if way.closest_point(other.position).distance(other.position)
                < own.radius + other.radius
            {
                self.ask(other);
            }
        }
    }

    /// The seconds until a flight that rises at `vertical_speed` comes down to the end's height, if it gets that high.
    fn flight_time(&self, span: &Span, vertical_speed: f32) -> Option<f32> {
        let gravity = self.previous_plan.local_gravity().length().max(1e-3);
        let discriminant = vertical_speed.squared() - 2.0 * gravity * span.rise;
        (discriminant >= 0.0)
            .then(|| (vertical_speed + discriminant.sqrt()) / gravity)
            .filter(|it| *it > 0.0)
    }

    /// The horizontal velocity with which a jump from here comes down on the end, and the seconds that it takes.
    fn take_off_velocity(&self, span: &Span) -> (Vec3, f32) {
        let gravity = self.previous_plan.local_gravity().length().max(1e-3);
        let speed = (2.0 * gravity * self.walker.jump_height).sqrt();
        // An end that is out of reach may still be mantled onto, from the top of the jump.
        let seconds = self.flight_time(span, speed).unwrap_or(speed / gravity).max(1e-3);
        ((span.to_end / seconds).clamp_length_max(self.speed), seconds)
    }

    fn run_up(&mut self, span: &Span, is_last: bool, stage: &mut CrossingStage) -> Vec3 {
        let ((wanted, seconds), radius) = (self.take_off_velocity(span), self.body.radius());
        let velocity = self.horizontal(self.motion.velocity);
        let air_control = AIR_CONTROL_FRACTION * self.walker.air_control * self.walker.acceleration;
        let is_on_course = velocity.distance(wanted) * seconds
            <= AIM_TOLERANCE * radius + 0.5 * air_control * seconds.squared();
        let past_start = (self.body.feet() - span.start).dot(span.line);
        let step = velocity.dot(span.line) * self.scene.delta_secs;
        // Every centimetre counts in a long jump, and one onto a ledge was tested from its start.
        let is_at_start = past_start + step >= 0.0
            || span.to_end.length() < 0.7 * self.speed * seconds && span.rise <= 0.0;
        let is_at_wall = self.motion.wall.is_some_and(|wall| wall.normal.dot(span.line) < -0.7);
        let is_out_of_room = is_at_wall || past_start + step > TAKE_OFF_DISTANCE * radius;
        if is_at_start && is_on_course || is_out_of_room && (is_last || !self.can_step(-span.line))
        {
            (self.actions.jump, *stage) = (true, CrossingStage::Airborne);
        } else if is_out_of_room {
            *stage = CrossingStage::BackingUp;
            return -span.line;
        }
        self.throttle(wanted)
    }

    /// Goes back along the link's line for the distance in which the agent gets up to speed, or as far as there is room.
    fn back_up(&self, span: &Span, stage: &mut CrossingStage) -> Vec3 {
        let (wanted, radius) = (self.take_off_velocity(span).0, self.body.radius());
        let length = 0.5 * wanted.length_squared() / self.acceleration + radius;
        let offset = self.horizontal(span.start - span.line * length - self.body.feet());
        let is_at_wall = self.motion.wall.is_some_and(|wall| wall.normal.dot(span.line) > 0.7);
        if offset.dot(span.line) > -0.5 * radius || is_at_wall || !self.can_step(-span.line) {
            *stage = CrossingStage::RunningUp { is_last: true };
        }
        self.throttle(
            offset.normalize_or_zero()
                * (self.acceleration * offset.length().min(2.0 * radius)).sqrt(),
        )
    }

    /// The direction toward the end. An agent that is above the end and still on its feet goes on along the link.
    fn way_to_end(&self, span: &Span) -> Vec3 {
        let is_over_end = span.rise.abs() > self.body.step_height()
            && span.to_end.dot(span.line) < self.body.radius();
        if is_over_end && span.line != Vec3::ZERO {
            span.line
        } else {
            span.to_end.normalize_or_zero()
        }
    }

    fn head_for_end(&mut self, span: &Span) -> Vec3 {
        // A swimmer pulls itself up with the jump input.
        self.actions.jump =
            self.is_swimming() && matches!(span.traversal, Traversal::Mantle | Traversal::Jump);
        if span.traversal == Traversal::DropThrough {
            return Vec3::ZERO;
        }
        let is_drop = span.rise < -self.body.step_height() && self.motion.is_grounded();
        let falling_speed =
            self.flight_time(span, 0.0).filter(|_| is_drop).map(|it| span.to_end.length() / it);
        let speed = falling_speed.map_or(self.speed, |it| it.max(STEP_OFF_SPEED.min(self.speed)));
        self.throttle(self.way_to_end(span) * speed)
    }

    /// Air control pushes with full force along the input, so the input is the correction and not the velocity.
    fn aim(&self, span: &Span) -> Vec3 {
        let Some(seconds) = self.flight_time(span, self.motion.velocity.dot(self.body.up())) else {
            return span.to_end.normalize_or_zero();
        };
        let miss = span.to_end - self.horizontal(self.motion.velocity) * seconds;
        let is_at_wall = self.motion.wall.is_some() && span.rise > 0.0;
        if is_at_wall {
            span.to_end.normalize_or_zero()
        } else if miss.length() > AIM_TOLERANCE * self.body.radius() {
            miss.normalize()
        } else {
            Vec3::ZERO
        }
    }

    /// Toward a ladder climbs up it, and away from it climbs down. So does the input that stepped off the roof.
    fn climb(&mut self, span: &Span) -> Vec3 {
        let (is_up, ladders) =
            ((span.end - span.start).dot(self.body.up()) > 0.0, self.scene.ladders);
        let facing = self.previous_plan.facing.filter(|_| self.motion.mode == Some(Climb::MODE));
        if let Some(facing) = facing {
            let held = self.state.direction.try_normalize().unwrap_or(span.line);
            // A hatch or a balcony is to the side, and not behind the ladder.
            let aside = span.to_end.reject_from_normalized(*facing);
            let is_beside = span.rise < self.body.step_height()
                && span.to_end.dot(*facing) < self.body.radius()
                && aside.length() > self.body.radius();
            return if is_up && is_beside {
                aside.normalize()
            } else if is_up {
                *facing
            } else if facing.dot(held) < -0.5 {
                -*facing
            } else {
                held
            };
        } else if !is_supported(self.motion) {
            return self.state.direction.normalize_or_zero();
        }
        let range = LADDER_RANGE * self.body.radius();
        let ladder = ladders.query.surfaces(&self.body, range, |it| ladders.is_climbable(it));
        let to_ladder = ladder.first().and_then(|it| {
            let offset = self.horizontal(it.hit.point - self.body.position());
            (offset.length() > 0.5 * self.body.radius()).then(|| offset.normalize())
        });
        let has_arrived = span.rise.abs() <= self.body.step_height();
        let direction = match to_ladder {
            _ if has_arrived => span.to_end.normalize_or_zero(),
            Some(toward) if is_up || toward.dot(span.line) >= 0.0 => toward,
            _ => self.way_to_end(span),
        };
        let speed = if is_up || has_arrived {
            self.speed
        } else {
            STEP_OFF_SPEED.max(MIN_THROTTLE * self.speed)
        };
        self.throttle(direction * speed)
    }
}
