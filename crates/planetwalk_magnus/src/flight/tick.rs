//! Takes every ball through a tick.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{CustomCollision, OccupiedLayers};
use planetwalk_core::{PhysicsStep, is_large_query, par_for_each};
use smallvec::smallvec;

use crate::{
    BallFlight,
    bounce::{Kick, Kicks, Materials, StruckSurface},
    change::{Change, Handover, Way},
    flight::TickFlight,
    integrate::Medium,
    leg::Leg,
    motion::Motion,
    resting::Lying,
    setup::{BallSetup, BallSetupItem},
    sweep::{BallWorld, Projectile},
};

pub(crate) fn fly_balls(
    mut balls: Query<(BallSetup, &mut BallFlight, &mut Handover)>,
    (scene, materials): (BallWorld, Materials),
    others: Query<Entity, (With<SleepTimer>, Without<Sleeping>, Without<CustomCollision>)>,
    step: Res<PhysicsStep>,
    mut kicks: ResMut<Kicks>,
    mut lying: Local<Vec<(Entity, Option<StruckSurface>)>>,
    mut commands: Commands,
) {
    let occupied = scene.solids.occupied_layers(is_large_query(&mut balls));
    par_for_each(
        &mut balls,
        || (),
        |(), (setup, mut flight, mut handover)| {
            let flown = fly_freely(&setup, &mut flight, &scene, &occupied, step.seconds);
            let (change, way) = flown.unzip();
            let velocity_before =
                change.is_none().then(|| scene.bodies.get(setup.entity)).flatten();
            let velocity_before = velocity_before.map_or(Vec3::ZERO, |body| body.velocity);
            *handover =
                Handover { change, way: way.unwrap_or_default(), velocity_before, ..default() };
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
            let needs_solver = setup.needs_solver(&scene);
            match (flight.rolling || needs_solver)
                .then(|| tick.lying(entry).support(needs_solver))
                .flatten()
            {
                Some(support) => lying.push((setup.entity, Some(support))),
                None => tick.settle(&setup, entry, None, flight, handover),
            }
        }
    }
    // Balls on the ground come last, so that one that is hit can fly off in the same tick.
    let is_moving = |body| scene.bodies.get(body).is_some_and(|body| body.is_moving());
    let sleepers_may_be_hit = !lying.is_empty() && others.iter().any(is_moving);
    for (ball, support) in lying.drain(..) {
        let is_due = support.is_some() || tick.kicks.0.contains_key(&ball);
        if (is_due || sleepers_may_be_hit)
            && let Ok((setup, flight, handover)) = balls.get_mut(ball)
            && let Some(entry) = setup.projectile(&flight, &scene, seconds)
            && (is_due || tick.lying(entry).is_hit(None))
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
) -> Option<(Change, Way)> {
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
    flight.airway = projectile.airway;
    flight.end(&start, &change, seconds);
    Some((change, Way { radius: projectile.build.radius, legs: smallvec![leg], ..default() }))
}

struct TouchingBalls<'t, 'w, 's> {
    scene: &'t BallWorld<'w, 's>,
    materials: &'t Materials<'w, 's>,
    seconds: f32,
    kicks: &'t mut Kicks,
    commands: Commands<'t, 't>,
}

impl<'t, 'w, 's> TouchingBalls<'t, 'w, 's> {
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
            None => self.fly(setup, (projectile, motion), kick, &mut flight, &mut handover.way),
        };
        flight.end(&motion, &change, self.seconds);
        handover.change = Some(change);
        // To balls that come later, this one's own bounces are kicks like any other.
        if change.flown_gravity.is_some() {
            handover.counted = self.note_bounces(setup, &projectile, &change);
        }
    }

    fn lying<'l>(&'l self, (projectile, motion): (Projectile<'l>, Motion)) -> Lying<'l, 'w, 's> {
        let Self { scene, materials, seconds, .. } = *self;
        Lying { scene, materials, projectile, motion, seconds }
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
        let downhill = fall.reject_from_normalized(support.normal);
        // The ground's own `Friction` may be too little to turn the ball, so this holds it by itself.
        let is_held = support.has_surface && support.holds(&projectile.build, fall);
        let (held, coming) = match is_held {
            true => (-0.5 * downhill, Vec3::ZERO),
            false => (Vec3::ZERO, downhill / projectile.build.rolling_inertia()),
        };
        support.resist_rolling(&projectile.build, &mut end, -fall.dot(support.normal), coming);
        let forces = medium.forces(&projectile.build, start.velocity, start.spin);
        (flight.drag, flight.lift, flight.rolling) = (forces.drag, forces.lift, true);
        let before = end.velocity - start.velocity + held;
        Change { before, after: held, spin: end.spin - start.spin, flown_gravity: None }
    }

    /// Adds only air to what avian does.
    fn drift(&self, mut projectile: Projectile, start: Motion, flight: &mut BallFlight) -> Change {
        let medium = self.scene.medium(&mut projectile, &start, 0.0, self.seconds);
        let medium = Medium { gravity: Vec3::ZERO, ..medium };
        let (travel, end) = medium.advance(&projectile.build, start, self.seconds);
        let forces = medium.forces(&projectile.build, end.velocity, end.spin);
        (flight.drag, flight.lift, flight.rolling) = (forces.drag, forces.lift, false);
        flight.airway = projectile.airway;
        Change {
            flown_gravity: None,
            ..Change::flown(&start, &end, travel / self.seconds, Vec3::ZERO)
        }
    }

    fn fly(
        &mut self,
        setup: &BallSetupItem,
        (mut projectile, start): (Projectile, Motion),
        kick: Option<Kick>,
        state: &mut BallFlight,
        way: &mut Way,
    ) -> Change {
        let mut medium = self.scene.medium(&mut projectile, &start, 0.0, self.seconds);
        medium.is_rolling = state.rolling;
        let collides = setup.is_ghost == (false, false);
        let motion_of = |body| self.scene.bodies.get(body);
        let world = (self.scene, self.materials, &motion_of as _, &mut *self.kicks);
        let mut flight = TickFlight::new(setup.entity, projectile, (medium, start), 0.0, world);
        if let Some(kick) = kick {
            flight.take(kick, collides);
        }
        flight.fly(self.seconds, collides);

        let TickFlight { motion: end, medium, .. } = flight;
        let forces = medium.forces(&projectile.build, end.velocity, end.spin);
        (state.drag, state.lift) = (forces.drag, forces.lift);
        state.rolling = !flight.supports.is_empty();
        (state.launch_direction, state.airway) = (medium.launch_direction, projectile.airway);
        state.impacts = state.impacts.saturating_add(flight.bounces.len() as u32);
        flight.bounces.iter().for_each(|bounce| bounce.impact.report(&mut self.commands));
        let (radius, legs) = (projectile.build.radius, flight.legs.into_iter().collect());
        *way = Way { radius, legs, struck: flight.passed };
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
