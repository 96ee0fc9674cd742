//! Steps a copy of the fields, and of the bodies that matter to a trajectory, into the future.
//!
//! A step follows the order of a real tick, although one long step may stand for several ticks:
//!
//! 1. Each body that isn't in free fall takes its velocity for the step, as a kinematic body does.
//! 2. The fields move to their bodies' poses.
//! 3. Each body moves. A body in free fall first samples gravity at the mean position of its substeps.

use bevy::prelude::*;
use planetwalk_collision::BodyMotion;

use super::simulated_body::{FreeFall, MotionModel, SimulatedBodies};
use crate::{SamplePoint, field::field_set::FieldSet, orbit::resolve_orbits::OrbitTracks};

/// If a body's linear damping times the step's length is at most this, the velocity that the body gains in that step
/// isn't damped. The exact damping factor would be nearly 1, and computing it would divide by almost zero.
const NEGLIGIBLE_DAMPING: f32 = 1e-3;

/// A field that is on a simulated body.
struct MovingField {
    /// The field's index in the simulation's [`FieldSet`].
    field: usize,
    /// The body's index in [`SimulatedBodies::list`].
    body: usize,
    initial_pose: Transform,
}

/// The private copy of the world that one prediction steps.
pub(super) struct Simulation<'a> {
    pub bodies: SimulatedBodies,
    /// The seconds that have been simulated so far.
    pub time: f64,
    tracks: &'a OrbitTracks,
    fields: FieldSet,
    moving_fields: Vec<MovingField>,
    /// Avian's `Gravity`.
    global_gravity: Vec3,
    /// The length of one of avian's substeps, in seconds.
    substep_seconds: f32,
    /// The length of the previous step in seconds. Before the first step, it is the length of a real tick.
    previous_step_seconds: f32,
}

impl<'a> Simulation<'a> {
    /// Starts a simulation at the present, with a copy of `present_fields`.
    pub fn new(
        bodies: SimulatedBodies,
        tracks: &'a OrbitTracks,
        present_fields: &FieldSet,
        global_gravity: Vec3,
        tick_seconds: f32,
        substeps: u32,
    ) -> Self {
        let body_index = |carrier: Option<Entity>| bodies.index_of(carrier?);
        let mut fields = FieldSet {
            list: present_fields.list.clone(),
            by_dynamic_body: present_fields.by_dynamic_body.clone(),
            ..default()
        };
        fields.build_index(|state| body_index(state.carrier).is_some());
        let moving_fields = (fields.list.iter().enumerate())
            .filter_map(|(field, placed)| {
                let body = body_index(placed.state.carrier)?;
                Some(MovingField { field, body, initial_pose: placed.state.pose })
            })
            .collect();
        Self {
            bodies,
            time: 0.0,
            tracks,
            fields,
            moving_fields,
            global_gravity,
            substep_seconds: tick_seconds / substeps.max(1) as f32,
            previous_step_seconds: tick_seconds,
        }
    }

    /// Advances all bodies and fields by `seconds`.
    pub fn step(&mut self, seconds: f32) {
        // A kinematic body's velocity is its mean over a step. So to convert between a change of that velocity and an
        // acceleration, use the time from the middle of the previous step to the middle of this one.
        let midpoint_interval =
            0.5 * (seconds + std::mem::replace(&mut self.previous_step_seconds, seconds));
        for index in 0..self.bodies.list.len() {
            self.set_velocity(index, seconds, midpoint_interval);
        }
        self.place_fields();
        self.time += f64::from(seconds);
        for index in 0..self.bodies.list.len() {
            self.move_body(index, seconds, midpoint_interval);
        }
    }

    /// Begins a body's step. Unless the body is in free fall, this sets its velocity and measures its acceleration.
    fn set_velocity(&mut self, index: usize, seconds: f32, midpoint_interval: f32) {
        let bodies = &mut self.bodies.list;
        let body = &bodies[index];
        let mut motion = body.step_end;
        match &body.model {
            MotionModel::OnRails { track, root_position, root_body } => {
                let local_center =
                    body.initial.rotation.inverse() * (body.initial.center - body.initial.position);
                let root_velocity = root_body.map(|it| &bodies[it]).map_or(Vec3::ZERO, |root| {
                    let position = root.delta_to_step_start().transform_point(*root_position);
                    root.step_start.velocity_at(position)
                });
                motion.velocity = root_velocity
                    + self.tracks.mean_velocity(track, local_center, self.time, seconds.into());
            }
            MotionModel::ConstantTurn { turn_rate } => {
                motion.velocity =
                    Quat::from_scaled_axis(turn_rate * midpoint_interval) * motion.velocity;
            }
            MotionModel::Resting { ground } => {
                let ground = &bodies[*ground].step_start;
                (motion.velocity, motion.angular_velocity) =
                    (ground.velocity_at(motion.center), ground.angular_velocity);
            }
            MotionModel::FreeFall(_) => {}
        }
        let body = &mut bodies[index];
        if !matches!(body.model, MotionModel::FreeFall(_)) {
            body.acceleration = (motion.velocity - body.step_end.velocity) / midpoint_interval;
        }
        body.step_start = motion;
    }

    /// Gives each moving field the pose and the motion of its body at the start of the step.
    fn place_fields(&mut self) {
        for &MovingField { field, body, initial_pose } in &self.moving_fields {
            let (state, body) = (&mut self.fields.list[field].state, &self.bodies.list[body]);
            let delta = body.delta_to_step_start();
            state.pose.translation = delta.transform_point(initial_pose.translation);
            state.pose.rotation = delta.rotation * initial_pose.rotation;
            state.velocity = body.step_start.velocity_at(state.pose.translation);
            state.angular_velocity = body.step_start.angular_velocity;
            state.acceleration = body.acceleration;
        }
    }

    /// Moves a body to its pose at the end of the step. `self.time` must already be the time at that end.
    fn move_body(&mut self, index: usize, seconds: f32, midpoint_interval: f32) {
        let body = &self.bodies.list[index];
        let (initial, mut motion) = (body.initial, body.step_start);
        let origin_to_center = |rotation: Quat| {
            rotation * (initial.rotation.inverse() * (initial.center - initial.position))
        };
        motion.rotation = (motion.turn(seconds) * motion.rotation).normalize();
        match &body.model {
            MotionModel::OnRails { track, root_position, root_body } => {
                let root_delta = root_body.map(|it| self.bodies.list[it].delta_to_step_end());
                let root =
                    root_delta.map_or(*root_position, |it| it.transform_point(*root_position));
                let offset = self.tracks.offset_from_root(track, self.time);
                motion.rotation = track.rotation(self.time).as_quat().normalize();
                motion.center =
                    (root.as_dvec3() + offset).as_vec3() + origin_to_center(motion.rotation);
            }
            MotionModel::ConstantTurn { .. } => motion.center += motion.velocity * seconds,
            MotionModel::Resting { ground } => {
                let delta = self.bodies.list[*ground].delta_to_step_end();
                motion.center = delta.transform_point(initial.center);
                motion.rotation = delta.rotation * initial.rotation;
            }
            MotionModel::FreeFall(fall) => {
                let dominant_field =
                    self.integrate_fall(body.entity, fall, &mut motion, seconds, midpoint_interval);
                let body = &mut self.bodies.list[index];
                body.acceleration = (motion.velocity - body.step_start.velocity) / seconds;
                if let MotionModel::FreeFall(fall) = &mut body.model {
                    fall.dominant_field = dominant_field;
                }
            }
        }
        motion.position = motion.center - origin_to_center(motion.rotation);
        self.bodies.list[index].step_end = motion;
    }

    /// Integrates a free body's velocity and centre of mass over one step. Returns the body's dominant field.
    fn integrate_fall(
        &self,
        entity: Entity,
        fall: &FreeFall,
        motion: &mut BodyMotion,
        seconds: f32,
        midpoint_interval: f32,
    ) -> Option<Entity> {
        let substep = self.substep_seconds.min(seconds);
        let ahead = 0.5 * (seconds - substep);
        let point = SamplePoint::at(motion.center + motion.velocity * ahead)
            .with_ahead(ahead)
            .with_body(entity)
            .ignoring(fall.ignored)
            .with_layers(fall.layers)
            .with_previous(fall.dominant_field);
        let sample = self.fields.sample(&point, self.global_gravity);

        // Pass the carrier's acceleration on to the body as a real tick does. If the carrier is in free fall, the
        // body accelerates throughout the step. Otherwise the body's velocity changes instantly, as a kinematic
        // carrier's does.
        let carrier = sample.carrier.and_then(|carrier| self.bodies.index_of(carrier));
        let is_carrier_falling = carrier
            .is_some_and(|it| matches!(self.bodies.list[it].model, MotionModel::FreeFall(_)));
        let mut acceleration = sample.gravity * fall.gravity_scale + fall.applied_acceleration;
        if is_carrier_falling {
            acceleration += sample.carrier_acceleration;
        } else {
            motion.velocity += sample.carrier_acceleration * fall.free_axes * midpoint_interval;
        }

        // Solve dv/dt = acceleration − damping × v over the step. Damping scales the starting velocity by `decay`,
        // and scales the velocity that is gained from the acceleration by `gain`.
        let start_velocity = motion.velocity;
        let damping = fall.damping * seconds;
        let decay = ops::exp(-damping);
        let gain = if damping > NEGLIGIBLE_DAMPING { (1.0 - decay) / damping } else { 1.0 };
        motion.velocity = (start_velocity * decay
            + acceleration * fall.free_axes * (seconds * gain))
            .clamp_length_max(fall.max_speed);
        // Avian's semi-implicit Euler substeps move a body further than the exact parabola does, by the change of
        // velocity times half a substep. Match that, so that the prediction agrees with the real flight.
        motion.center += start_velocity * seconds
            + (motion.velocity - start_velocity) * (0.5 * (seconds + substep));
        sample.field
    }
}
