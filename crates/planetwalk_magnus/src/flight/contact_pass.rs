//! Simulates the balls that touch something in this tick, or that need avian's solver.
//!
//! Each such ball is handled in one of three ways:
//!
//! - A ball that rests on a support is left to avian, with air forces and rolling resistance added.
//! - Any other ball that needs the solver is left to avian, with air forces added.
//! - All remaining balls are swept by the [`BallMover`].

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    BallFlight,
    air::forces::FlightConditions,
    ball::motion::BallMotion,
    contact::{
        impulses::{PendingImpulse, PendingImpulses},
        lookup::ContactLookup,
        point::BallContact,
        resting::RestingCheck,
    },
    flight::{
        ball_query::BallQueryItem,
        mover::BallMover,
        projectile::Projectile,
        scene::BallScene,
        step_plan::{StepPlan, SweptPath, VelocityChange},
    },
};

/// What the balls of one tick share while they are simulated one at a time.
pub(super) struct ContactPass<'t, 'w, 's> {
    pub scene: &'t BallScene<'w, 's>,
    pub contacts: &'t ContactLookup<'w, 's>,
    /// The length of the tick.
    pub seconds: f32,
    pub impulses: &'t mut PendingImpulses,
    pub commands: Commands<'t, 't>,
}

impl<'w, 's> ContactPass<'_, 'w, 's> {
    /// Simulates one ball's tick, and writes the result to `flight` and `plan`. `support` is the contact that the ball
    /// rests on, if the ball is to be left to avian. An impulse from another ball overrides that.
    pub fn simulate(
        &mut self,
        ball: &BallQueryItem,
        projectile: Projectile,
        start: BallMotion,
        support: Option<BallContact>,
        mut flight: Mut<BallFlight>,
        mut plan: Mut<StepPlan>,
    ) {
        if ball.is_sleeping {
            self.commands.queue_silenced(WakeBody(ball.entity));
        }
        flight.begin_tick(projectile.launch_direction, &start);
        plan.needs_solver = ball.needs_solver(self.scene);
        let impulse = (!plan.needs_solver).then(|| self.impulses.0.remove(&ball.entity)).flatten();
        let change = match support.filter(|_| impulse.is_none()) {
            Some(support) => self.simulate_resting(projectile, start, &support, &mut flight),
            None if plan.needs_solver => self.simulate_air_only(projectile, start, &mut flight),
            None => {
                self.simulate_swept(ball, projectile, start, impulse, &mut flight, &mut plan.path)
            }
        };
        flight.end_tick(&start, &change, self.seconds);
        plan.change = Some(change);
        // Record a swept ball's own change of velocity as a pending impulse, so that balls simulated later see its new
        // velocity when they hit it.
        if change.swept_gravity.is_some() {
            let linear = (change.before_step + change.after_step) * projectile.properties.mass;
            let angular = change.spin * projectile.properties.inertia;
            self.impulses.0.insert(
                ball.entity,
                PendingImpulse { linear, angular, time: 0.0, source: ball.entity },
            );
            (plan.included_linear_impulse, plan.included_angular_impulse) = (linear, angular);
        }
    }

    /// Prepares the tests of whether a ball can be left to avian in this tick.
    pub fn resting_check<'a>(
        &'a self,
        projectile: Projectile<'a>,
        motion: BallMotion,
    ) -> RestingCheck<'a, 'w, 's> {
        let Self { scene, contacts, seconds, .. } = *self;
        RestingCheck { scene, contacts, projectile, motion, seconds }
    }

    /// Computes air forces and rolling resistance for a ball on `support`. Avian applies gravity and solves contacts.
    fn simulate_resting(
        &self,
        mut projectile: Projectile,
        start: BallMotion,
        support: &BallContact,
        flight: &mut BallFlight,
    ) -> VelocityChange {
        let mut conditions =
            self.scene.sample_conditions(&mut projectile, &start, 0.0, self.seconds);
        let properties = &projectile.properties;
        // Integrate without gravity, and keep the velocity that avian's gravity will add in this tick.
        let gravity_gain = std::mem::take(&mut conditions.gravity) * self.seconds;
        conditions.is_rolling = true;
        let (_, mut end) = conditions.integrate(properties, start, self.seconds);
        let downhill_gain = gravity_gain.reject_from_normalized(support.normal);
        // Avian knows nothing of a `BallSurface`, and the collider's own `Friction` may be too low to make the ball
        // roll rather than slide. So where such a surface holds the ball, cancel the downhill part of gravity directly,
        // half before the step and half after it.
        let is_held = support.has_ball_surface && support.holds_at_rest(properties, gravity_gain);
        let (hold, expected_gain) = match is_held {
            true => (-0.5 * downhill_gain, Vec3::ZERO),
            false => (Vec3::ZERO, downhill_gain / properties.rolling_inertia_factor()),
        };
        let normal_speed_change = -gravity_gain.dot(support.normal);
        support.apply_rolling_resistance(properties, &mut end, normal_speed_change, expected_gain);
        let forces = conditions.air_forces(properties, start.velocity, start.spin);
        (flight.drag, flight.lift, flight.rolling) = (forces.drag, forces.lift, true);
        VelocityChange {
            before_step: end.velocity - start.velocity + hold,
            after_step: hold,
            spin: end.spin - start.spin,
            swept_gravity: None,
        }
    }

    /// Computes only the air forces, for a ball that can't be swept. Avian applies gravity and solves contacts.
    fn simulate_air_only(
        &self,
        mut projectile: Projectile,
        start: BallMotion,
        flight: &mut BallFlight,
    ) -> VelocityChange {
        let conditions = self.scene.sample_conditions(&mut projectile, &start, 0.0, self.seconds);
        let conditions = FlightConditions { gravity: Vec3::ZERO, ..conditions };
        let (displacement, end) = conditions.integrate(&projectile.properties, start, self.seconds);
        let forces = conditions.air_forces(&projectile.properties, end.velocity, end.spin);
        (flight.drag, flight.lift, flight.rolling) = (forces.drag, forces.lift, false);
        flight.air_distance = projectile.air_distance;
        VelocityChange {
            swept_gravity: None,
            ..VelocityChange::swept(&start, &end, displacement / self.seconds, Vec3::ZERO)
        }
    }

    /// Moves a ball through the tick with the [`BallMover`], and reports its bounces. `impulse` is what other balls
    /// have given it so far in this tick.
    fn simulate_swept(
        &mut self,
        ball: &BallQueryItem,
        mut projectile: Projectile,
        start: BallMotion,
        impulse: Option<PendingImpulse>,
        flight: &mut BallFlight,
        path: &mut SweptPath,
    ) -> VelocityChange {
        let mut conditions =
            self.scene.sample_conditions(&mut projectile, &start, 0.0, self.seconds);
        conditions.is_rolling = flight.rolling;
        let motion_of = |body| self.scene.bodies.get(body);
        let mut mover = BallMover::new(
            ball.entity,
            projectile,
            conditions,
            start,
            0.0,
            self.scene,
            self.contacts,
            &motion_of,
            self.impulses,
        );
        if let Some(impulse) = impulse {
            mover.receive_impulse(impulse, ball.collides());
        }
        mover.move_until(self.seconds, ball.collides());

        let BallMover { motion: end, conditions, .. } = mover;
        let forces = conditions.air_forces(&projectile.properties, end.velocity, end.spin);
        (flight.drag, flight.lift) = (forces.drag, forces.lift);
        flight.rolling = !mover.supports.is_empty();
        flight.launch_direction = conditions.launch_direction;
        flight.air_distance = projectile.air_distance;
        flight.impacts = flight.impacts.saturating_add(mover.bounces.len() as u32);
        mover
            .bounces
            .iter()
            .for_each(|bounce| bounce.impact.trigger_on_both_balls(&mut self.commands));
        *path = SweptPath {
            radius: projectile.properties.radius,
            segments: mover.segments.into_iter().collect(),
            knocked_bodies: mover.knocked_bodies,
        };
        let gravity = projectile.acceleration_without_air(ball.gravity.gravity);
        VelocityChange::swept(&start, &end, mover.displacement / self.seconds, gravity)
    }
}
