//! Takes every ball through a tick.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{Census, Step, for_each_in_crowd, is_crowd};
use smallvec::SmallVec;

use crate::{
    BallFlight, BallImpact,
    bounce::{Kick, Kicks, Materials, Obstacle},
    flight::Flight,
    handover::{Change, Handover},
    integrate::Motion,
    state::{Subject, SubjectItem},
    sweep::{Flier, Leg, Scene},
};

/// A ball this near to a surface, in metres, still lies on it.
const RESTING_GAP: f32 = 0.005;
/// Avian's contacts hold only while a ball rolls less than this many radians in a tick.
const RESTING_TURN: f32 = 0.4;

pub(crate) fn fly_balls(
    mut balls: Query<(Subject, &mut BallFlight, &mut Handover)>,
    (scene, materials): (Scene, Materials),
    step: Res<Step>,
    mut kicks: ResMut<Kicks>,
    mut impacts: Local<Vec<BallImpact>>,
    mut commands: Commands,
) {
    let census = scene.solids.census(is_crowd(&mut balls));
    for_each_in_crowd(
        &mut balls,
        || (),
        |(), (subject, mut flight, mut handover)| {
            let change = fly_freely(&subject, &mut flight, &scene, &census, step.seconds);
            *handover = Handover { change, ..default() };
        },
    );
    let mut tick =
        Tick { scene: &scene, materials: &materials, seconds: step.seconds, kicks: &mut kicks };
    // Balls on the ground come last, so that one that is hit can fly off in the same tick.
    for on_ground in [false, true] {
        for (subject, mut flight, mut handover) in &mut balls {
            let is_idle = subject.is_sleeping && !tick.kicks.0.contains_key(&subject.entity);
            let Some((flier, motion)) = (!is_idle && handover.change.is_none())
                .then(|| subject.flier(&flight, tick.scene, step.seconds))
                .flatten()
            else {
                continue;
            };
            let support = flight.rolling.then(|| tick.support(&flier, &motion)).flatten();
            if (support.is_some() || subject.is_sleeping) && !on_ground {
                continue;
            }
            flight.begin(&flier, &motion);
            let kick = tick.kicks.0.remove(&subject.entity);
            let change = match support.filter(|_| kick.is_none()) {
                Some(support) => tick.rest(flier, motion, &support, &mut flight),
                None => tick.fly(&subject, flier, motion, kick, &mut flight, &mut impacts),
            };
            flight.end(&motion, &change, step.seconds);
            handover.change = Some(change);
            if subject.is_sleeping {
                commands.queue_silenced(WakeBody(subject.entity));
            }
            // To balls that come later, this one's own bounces are kicks like any other.
            if change.flown_gravity.is_some() {
                handover.counted = tick.note_bounces(&subject, &flier, &change);
            }
            for impact in impacts.drain(..) {
                commands.trigger(impact);
                commands.queue(move |world: &mut World| report_to_struck_ball(world, impact));
            }
        }
    }
}

/// Settles the tick of a ball that touches nothing in it. That concerns no other ball, and so can be
/// done for all at once.
fn fly_freely(
    subject: &SubjectItem,
    flight: &mut BallFlight,
    scene: &Scene,
    census: &Census,
    seconds: f32,
) -> Option<Change> {
    if subject.is_sleeping || flight.rolling {
        return None;
    }
    let (mut flier, start) = subject.flier(flight, scene, seconds)?;
    flier.filter = flier.filter.narrowed(census);
    let medium = scene.medium(&mut flier, &start, 0.0, seconds);
    let (travel, end) = medium.advance(&flier.build, start, seconds);
    let leg = Leg { start: start.position, travel, from: 0.0, seconds };
    if scene.first_touch(&flier, leg, |body| scene.bodies.get(body)).is_some() {
        return None;
    }
    let change = Change::flown(
        &start,
        &end,
        travel / seconds,
        subject.gravity.gravity * flier.gravity_scale,
    );
    let forces = medium.forces(&flier.build, end.velocity, end.spin);
    flight.begin(&flier, &start);
    (flight.drag, flight.lift) = (forces.drag, forces.lift);
    flight.end(&start, &change, seconds);
    Some(change)
}

fn report_to_struck_ball(world: &mut World, impact: BallImpact) {
    let struck = impact.surface.body;
    let mass = |entity| world.get::<ComputedMass>(entity).map(|mass| mass.value());
    let (true, Some(velocity), Some(own_mass), Some(other_mass)) = (
        world.get::<BallFlight>(struck).is_some(),
        world.get::<LinearVelocity>(struck).map(|velocity| velocity.0),
        mass(struck).filter(|mass| *mass > 0.0),
        mass(impact.entity),
    ) else {
        return;
    };
    let mut surface = impact.surface;
    (surface.collider, surface.body, surface.normal) =
        (impact.entity, impact.entity, -surface.normal);
    let change = (impact.velocity_before - impact.velocity_after) * (other_mass / own_mass);
    world.trigger(BallImpact {
        entity: struck,
        surface,
        velocity_before: velocity,
        velocity_after: velocity + change,
        ..impact
    });
}

struct Tick<'t, 'w, 's> {
    scene: &'t Scene<'w, 's>,
    materials: &'t Materials<'w, 's>,
    seconds: f32,
    kicks: &'t mut Kicks,
}

impl Tick<'_, '_, '_> {
    /// What the ball lies on, if it is slow enough to be left to avian.
    fn support(&self, flier: &Flier, motion: &Motion) -> Option<Obstacle> {
        let radius = flier.build.radius;
        let surface = self.scene.nearest(motion.position, radius + RESTING_GAP, &flier.filter)?;
        let body = self.scene.bodies.get(surface.body)?;
        let support = self.materials.obstacle(&flier.build, &surface, &body, None, 0.0);
        let rolling = motion.velocity.distance(support.surface_velocity()) / radius;
        let turn = rolling.max(motion.spin.distance(support.spin)) * self.seconds;
        let is_lying = support.approach(motion).abs() < crate::flight::BOUNCE_SPEED;
        (is_lying && turn < RESTING_TURN).then_some(support)
    }

    /// Adds air and rolling resistance to what avian does.
    fn rest(
        &self,
        mut flier: Flier,
        start: Motion,
        support: &Obstacle,
        flight: &mut BallFlight,
    ) -> Change {
        let mut medium = self.scene.medium(&mut flier, &start, 0.0, self.seconds);
        let fall = std::mem::take(&mut medium.gravity) * self.seconds;
        medium.is_rolling = true;
        let (_, mut end) = medium.advance(&flier.build, start, self.seconds);
        let inertia_factor = flier.build.inertia / (flier.build.mass * flier.build.radius.powi(2));
        let downhill = fall.reject_from_normalized(support.normal) / (1.0 + inertia_factor);
        support.resist_rolling(&flier.build, &mut end, -fall.dot(support.normal), downhill);
        let forces = medium.forces(&flier.build, start.velocity, start.spin);
        (flight.drag, flight.lift, flight.rolling) = (forces.drag, forces.lift, true);
        Change { before: end.velocity - start.velocity, spin: end.spin - start.spin, ..default() }
    }

    fn fly(
        &mut self,
        subject: &SubjectItem,
        mut flier: Flier,
        start: Motion,
        kick: Option<Kick>,
        state: &mut BallFlight,
        impacts: &mut Vec<BallImpact>,
    ) -> Change {
        let mut medium = self.scene.medium(&mut flier, &start, 0.0, self.seconds);
        medium.is_rolling = state.rolling;
        let collides = subject.is_ghost == (false, false);
        let mut flight = Flight {
            ball: subject.entity,
            flier,
            medium,
            motion: start,
            travel: Vec3::ZERO,
            time: 0.0,
            supports: SmallVec::new(),
            passed: SmallVec::new(),
            impacts: SmallVec::new(),
            scene: self.scene,
            materials: self.materials,
            kicks: self.kicks,
        };
        if let Some(kick) = kick {
            flight.take(kick, collides);
        }
        flight.fly(self.seconds, collides);

        let Flight { motion: end, medium, .. } = flight;
        let forces = medium.forces(&flier.build, end.velocity, end.spin);
        (state.drag, state.lift) = (forces.drag, forces.lift);
        state.rolling = !flight.supports.is_empty();
        state.launch_direction = medium.launch_direction;
        state.impacts = state.impacts.saturating_add(flight.impacts.len() as u32);
        impacts.extend(flight.impacts);
        Change::flown(
            &start,
            &end,
            flight.travel / self.seconds,
            subject.gravity.gravity * flier.gravity_scale,
        )
    }

    /// Enters a flown ball's change among the kicks, and returns the entry.
    fn note_bounces(
        &mut self,
        subject: &SubjectItem,
        flier: &Flier,
        change: &Change,
    ) -> (Vec3, Vec3) {
        let linear = (change.before + change.after) * flier.build.mass;
        let angular = change.spin * flier.build.inertia;
        self.kicks
            .0
            .insert(subject.entity, Kick { linear, angular, time: 0.0, by: subject.entity });
        (linear, angular)
    }
}
