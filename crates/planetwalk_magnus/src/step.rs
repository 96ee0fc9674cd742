//! Takes every ball through a tick.

use avian3d::prelude::*;
use bevy::{math::FloatPow, prelude::*};
use planetwalk_core::{OccupiedLayers, Step, for_each_in_crowd, is_crowd};
use smallvec::SmallVec;

use crate::{
    BallFlight,
    bounce::{Kick, Kicks, Materials, StruckSurface},
    change::{Change, Handover},
    flight::TickFlight,
    integrate::Medium,
    motion::Motion,
    setup::{BallSetup, BallSetupItem},
    sweep::{BallWorld, Leg, Projectile},
};

/// A ball this near to a surface, in metres, still lies on it.
const RESTING_GAP: f32 = 0.005;
/// Avian's contacts hold only while a ball rolls less than this many radians in a tick.
const RESTING_TURN: f32 = 0.4;

pub(crate) fn fly_balls(
    mut balls: Query<(BallSetup, &mut BallFlight, &mut Handover)>,
    (scene, materials): (BallWorld, Materials),
    step: Res<Step>,
    mut kicks: ResMut<Kicks>,
    mut lying: Local<Vec<(Entity, Option<StruckSurface>)>>,
    mut commands: Commands,
) {
    let occupied = scene.solids.occupied_layers(is_crowd(&mut balls));
    for_each_in_crowd(
        &mut balls,
        || (),
        |(), (setup, mut flight, mut handover)| {
            let change = fly_freely(&setup, &mut flight, &scene, &occupied, step.seconds);
            let velocity_before =
                change.is_none().then(|| scene.bodies.get(setup.entity)).flatten();
            let velocity_before = velocity_before.map_or(Vec3::ZERO, |body| body.velocity);
            *handover = Handover { change, velocity_before, ..default() };
        },
    );
    let (seconds, kicks, commands) = (step.seconds, &mut *kicks, commands.reborrow());
    let mut tick = TouchingBalls { scene: &scene, materials: &materials, seconds, kicks, commands };
    for (setup, flight, handover) in &mut balls {
        if setup.is_sleeping {
            lying.push((setup.entity, None));
        } else if handover.change.is_none()
            && let Some(entry) = setup.projectile(&flight, &scene, seconds)
        {
            match (flight.rolling || setup.needs_solver(&scene))
                .then(|| tick.support(&entry.0, &entry.1))
                .flatten()
            {
                Some(support) => lying.push((setup.entity, Some(support))),
                None => tick.settle(&setup, entry, None, flight, handover),
            }
        }
    }
    // Balls on the ground come last, so that one that is hit can fly off in the same tick.
    for (ball, support) in lying.drain(..) {
        if (support.is_some() || tick.kicks.0.contains_key(&ball))
            && let Ok((setup, flight, handover)) = balls.get_mut(ball)
            && let Some(entry) = setup.projectile(&flight, &scene, seconds)
        {
            tick.settle(&setup, entry, support, flight, handover);
        }
    }
}

/// Settles the tick of a ball that touches nothing in it. That concerns no other ball, and so can be
/// done for all at once.
fn fly_freely(
    setup: &BallSetupItem,
    flight: &mut BallFlight,
    scene: &BallWorld,
    occupied: &OccupiedLayers,
    seconds: f32,
) -> Option<Change> {
    if setup.is_sleeping || flight.rolling || setup.needs_solver(scene) {
        return None;
    }
    let (mut projectile, start) = setup.projectile(flight, scene, seconds)?;
    projectile.filter = projectile.filter.narrowed(occupied);
    let medium = scene.medium(&mut projectile, &start, 0.0, seconds);
    let (travel, end) = medium.advance(&projectile.build, start, seconds);
    let leg = Leg { start: start.position, travel, from: 0.0, seconds };
    if scene.first_touch(&projectile, leg, |body| scene.bodies.get(body)).is_some() {
        return None;
    }
    let change =
        Change::flown(&start, &end, travel / seconds, projectile.pull(setup.gravity.gravity));
    let forces = medium.forces(&projectile.build, end.velocity, end.spin);
    flight.begin(projectile.launch_direction, &start);
    (flight.drag, flight.lift) = (forces.drag, forces.lift);
    flight.end(&start, &change, seconds);
    Some(change)
}

struct TouchingBalls<'t, 'w, 's> {
    scene: &'t BallWorld<'w, 's>,
    materials: &'t Materials<'w, 's>,
    seconds: f32,
    kicks: &'t mut Kicks,
    commands: Commands<'t, 't>,
}

impl TouchingBalls<'_, '_, '_> {
    /// Settles the tick of a ball that touches something in it.
    fn settle(
        &mut self,
        setup: &BallSetupItem,
        (projectile, motion): (Projectile, Motion),
        support: Option<StruckSurface>,
        mut flight: Mut<BallFlight>,
        mut handover: Mut<Handover>,
    ) {
        if setup.is_sleeping {
            self.commands.queue_silenced(WakeBody(setup.entity));
        }
        flight.begin(projectile.launch_direction, &motion);
        handover.needs_solver = setup.needs_solver(self.scene);
        let kick = (!handover.needs_solver).then(|| self.kicks.0.remove(&setup.entity)).flatten();
        let change = match support.filter(|_| kick.is_none()) {
            Some(support) => self.rest(projectile, motion, &support, &mut flight),
            None if handover.needs_solver => self.drift(projectile, motion, &mut flight),
            None => self.fly(setup, projectile, motion, kick, &mut flight),
        };
        flight.end(&motion, &change, self.seconds);
        handover.change = Some(change);
        // To balls that come later, this one's own bounces are kicks like any other.
        if change.flown_gravity.is_some() {
            handover.counted = self.note_bounces(setup, &projectile, &change);
        }
    }

    /// What the ball lies on, if it is slow enough to be left to avian, and that can hold it.
    fn support(&self, projectile: &Projectile, motion: &Motion) -> Option<StruckSurface> {
        let radius = projectile.build.radius;
        let (surface, part) =
            self.scene.nearest(motion.position, radius + RESTING_GAP, &projectile.filter)?;
        let body = self.scene.bodies.get(surface.body)?;
        let support = self.materials.obstacle(&projectile.build, &surface, &body, None, 0.0);
        let rolling = motion.velocity.distance(support.surface_velocity()) / radius;
        let turn = rolling.max(motion.spin.distance(support.spin)) * self.seconds;
        let is_lying = support.approach(motion).abs() < crate::flight::BOUNCE_SPEED;
        (is_lying && turn < RESTING_TURN && part.suits_avians_contacts()).then_some(support)
    }

    /// Adds air and rolling resistance to what avian does.
    fn rest(
        &self,
        mut projectile: Projectile,
        start: Motion,
        support: &StruckSurface,
        flight: &mut BallFlight,
    ) -> Change {
        let mut medium = self.scene.medium(&mut projectile, &start, 0.0, self.seconds);
        let fall = std::mem::take(&mut medium.gravity) * self.seconds;
        medium.is_rolling = true;
        let (_, mut end) = medium.advance(&projectile.build, start, self.seconds);
        let inertia_factor =
            projectile.build.inertia / (projectile.build.mass * projectile.build.radius.squared());
        let downhill = fall.reject_from_normalized(support.normal) / (1.0 + inertia_factor);
        support.resist_rolling(&projectile.build, &mut end, -fall.dot(support.normal), downhill);
        let forces = medium.forces(&projectile.build, start.velocity, start.spin);
        (flight.drag, flight.lift, flight.rolling) = (forces.drag, forces.lift, true);
        Change { before: end.velocity - start.velocity, spin: end.spin - start.spin, ..default() }
    }

    /// Adds only air to what avian does.
    fn drift(&self, mut projectile: Projectile, start: Motion, flight: &mut BallFlight) -> Change {
        let medium = self.scene.medium(&mut projectile, &start, 0.0, self.seconds);
        let medium = Medium { gravity: Vec3::ZERO, ..medium };
        let (travel, end) = medium.advance(&projectile.build, start, self.seconds);
        let forces = medium.forces(&projectile.build, end.velocity, end.spin);
        (flight.drag, flight.lift, flight.rolling) = (forces.drag, forces.lift, false);
        Change {
            flown_gravity: None,
            ..Change::flown(&start, &end, travel / self.seconds, Vec3::ZERO)
        }
    }

    fn fly(
        &mut self,
        setup: &BallSetupItem,
        mut projectile: Projectile,
        start: Motion,
        kick: Option<Kick>,
        state: &mut BallFlight,
    ) -> Change {
        let mut medium = self.scene.medium(&mut projectile, &start, 0.0, self.seconds);
        medium.is_rolling = state.rolling;
        let collides = setup.is_ghost == (false, false);
        let mut flight = TickFlight {
            ball: setup.entity,
            projectile,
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

        let TickFlight { motion: end, medium, .. } = flight;
        let forces = medium.forces(&projectile.build, end.velocity, end.spin);
        (state.drag, state.lift) = (forces.drag, forces.lift);
        state.rolling = !flight.supports.is_empty();
        state.launch_direction = medium.launch_direction;
        state.impacts = state.impacts.saturating_add(flight.impacts.len() as u32);
        flight.impacts.iter().for_each(|impact| impact.report(&mut self.commands));
        Change::flown(
            &start,
            &end,
            flight.travel / self.seconds,
            projectile.pull(setup.gravity.gravity),
        )
    }

    /// Enters a flown ball's change among the kicks, and returns the entry.
    fn note_bounces(
        &mut self,
        setup: &BallSetupItem,
        projectile: &Projectile,
        change: &Change,
    ) -> (Vec3, Vec3) {
        let linear = (change.before + change.after) * projectile.build.mass;
        let angular = change.spin * projectile.build.inertia;
        self.kicks.0.insert(setup.entity, Kick { linear, angular, time: 0.0, by: setup.entity });
        (linear, angular)
    }
}
