//! Steps the fields, and the bodies that matter to a path, into the future.
//!
//! A step follows a real tick: kinematic bodies take their velocity for it, the fields are placed, gravity
//! is sampled at the mean of the substeps, and all moves. A long step stands for several ticks.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::BodyMotion;

use crate::{
    SamplePoint,
    orbit::rails::{Rails, Track},
    placement::FieldSet,
};

/// A body as it will be.
pub(super) struct Mover {
    pub entity: Entity,
    pub course: Course,
    pub present: BodyMotion,
    /// As the latest step began, and as it ended.
    pub before: BodyMotion,
    pub after: BodyMotion,
    pub acceleration: Vec3,
}

/// What decides where a body goes. An index is that of an earlier [`Mover`].
pub(super) enum Course {
    /// On rails round a point, which may be fixed to a mover.
    Railed {
        track: Track,
        hub: Vec3,
        hub_mover: Option<usize>,
    },
    /// It keeps its speed, and its velocity goes on turning at this rate. So a planet that a game
    /// steers round a circle stays on it.
    Steered {
        bend: Vec3,
    },
    /// It lies on another mover.
    Lying {
        on: usize,
    },
    Falling(Fall),
}

/// How a free body answers to gravity.
pub(super) struct Fall {
    pub layers: LayerMask,
    pub field: Option<Entity>,
    pub scale: f32,
    pub applied: Vec3,
    pub damping: f32,
    pub free_axes: Vec3,
    pub top_speed: f32,
}

impl Mover {
    pub fn new(entity: Entity, present: BodyMotion, course: Course) -> Self {
        Self { entity, course, present, before: present, after: present, acceleration: Vec3::ZERO }
    }

    /// The move from its present pose to a later one.
    pub fn move_to(&self, later: &BodyMotion) -> Move {
        let turn = later.rotation * self.present.rotation.inverse();
        Move { from: self.present.center, to: later.center, turn }
    }
}

/// A rigid move. It turns about a point nearby, which rounds less than turning about the origin.
#[derive(Clone, Copy, Default)]
pub(super) struct Move {
    from: Vec3,
    to: Vec3,
    pub turn: Quat,
}

impl Move {
    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.to + self.turn * (point - self.from)
    }

    pub fn undo(&self, point: Vec3) -> Vec3 {
        self.from + self.turn.inverse() * (point - self.to)
    }
}

pub(super) struct Forecast<'f> {
    pub movers: Vec<Mover>,
    pub places: EntityHashMap<usize>,
    pub time: f64,
    rails: &'f Rails,
    fields: FieldSet,
    /// Each moving field's place in its list, its mover, and its present pose.
    moving_fields: Vec<(usize, usize, Transform)>,
    uniform: Vec3,
    substep: f32,
    last_step: f32,
}

impl<'f> Forecast<'f> {
    pub fn new(
        (movers, places): (Vec<Mover>, EntityHashMap<usize>),
        rails: &'f Rails,
        (present, uniform): (&FieldSet, Vec3),
        (tick, substeps): (f32, u32),
    ) -> Self {
        let mover_of = |carrier: Option<Entity>| places.get(&carrier?).copied();
        let mut fields = FieldSet {
            list: present.list.clone(),
            of_dynamic_body: present.of_dynamic_body.clone(),
            ..default()
        };
        fields.build_index(|place| mover_of(place.carrier).is_some());
        let moving_fields = (fields.list.iter().enumerate())
            .filter_map(|(index, it)| Some((index, mover_of(it.place.carrier)?, it.place.pose)))
            .collect();
        let substep = tick / substeps.max(1) as f32;
        let time = 0.0;
        Self {
            movers,
            places,
            time,
            rails,
            fields,
            moving_fields,
            uniform,
            substep,
            last_step: tick,
        }
    }

    pub fn step(&mut self, seconds: f32) {
        // From the middle of one step to the middle of the next.
        let span = 0.5 * (seconds + std::mem::replace(&mut self.last_step, seconds));
        for index in 0..self.movers.len() {
            self.set_off(index, seconds, span);
        }
        for &(field, mover, pose) in &self.moving_fields {
            let (place, mover) = (&mut self.fields.list[field].place, &self.movers[mover]);
            let moved = mover.move_to(&mover.before);
            place.pose.translation = moved.apply(pose.translation);
            place.pose.rotation = moved.turn * pose.rotation;
            place.velocity = mover.before.velocity_at(place.pose.translation);
            (place.spin, place.acceleration) = (mover.before.spin, mover.acceleration);
        }
        self.time += f64::from(seconds);
        for index in 0..self.movers.len() {
            self.arrive(index, seconds, span);
        }
    }

    fn set_off(&mut self, index: usize, seconds: f32, span: f32) {
        let mover = &self.movers[index];
        let mut body = mover.after;
        match &mover.course {
            Course::Railed { track, hub, hub_mover } => {
                let center = mover.present.rotation.inverse()
                    * (mover.present.center - mover.present.position);
                let of_hub = hub_mover.map(|it| &self.movers[it]).map_or(Vec3::ZERO, |it| {
                    it.before.velocity_at(it.move_to(&it.before).apply(*hub))
                });
                body.velocity = of_hub + self.rails.chord(track, center, self.time, seconds.into());
            }
            Course::Steered { bend } => {
                body.velocity = Quat::from_scaled_axis(bend * span) * body.velocity;
            }
            Course::Lying { on } => {
                let ground = &self.movers[*on].before;
                (body.velocity, body.spin) = (ground.velocity_at(body.center), ground.spin);
            }
            Course::Falling(_) => {}
        }
        let mover = &mut self.movers[index];
        if !matches!(mover.course, Course::Falling(_)) {
            mover.acceleration = (body.velocity - mover.after.velocity) / span;
        }
        mover.before = body;
    }

    fn arrive(&mut self, index: usize, seconds: f32, span: f32) {
        let mover = &self.movers[index];
        let (present, mut body) = (mover.present, mover.before);
        let arm = |rotation: Quat| {
            rotation * (present.rotation.inverse() * (present.center - present.position))
        };
        body.rotation = (body.turn(seconds) * body.rotation).normalize();
        match &mover.course {
            Course::Railed { track, hub, hub_mover } => {
                let carried = hub_mover.map(|it| &self.movers[it]).map(|it| it.move_to(&it.after));
                let hub = carried.map_or(*hub, |carried| carried.apply(*hub));
                body.rotation = track.rotation(self.time).as_quat().normalize();
                body.center = (hub.as_dvec3() + self.rails.offset(track, self.time)).as_vec3()
                    + arm(body.rotation);
            }
            Course::Steered { .. } => body.center += body.velocity * seconds,
            Course::Lying { on } => {
                let ground = &self.movers[*on];
                let moved = ground.move_to(&ground.after);
                (body.center, body.rotation) =
                    (moved.apply(present.center), moved.turn * present.rotation);
            }
            Course::Falling(fall) => {
                let field = self.fall(mover.entity, fall, &mut body, seconds, span);
                let mover = &mut self.movers[index];
                mover.acceleration = (body.velocity - mover.before.velocity) / seconds;
                if let Course::Falling(fall) = &mut mover.course {
                    fall.field = field;
                }
            }
        }
        body.position = body.center - arm(body.rotation);
        self.movers[index].after = body;
    }

    /// Returns the field that rules.
    fn fall(
        &self,
        entity: Entity,
        fall: &Fall,
        body: &mut BodyMotion,
        seconds: f32,
        span: f32,
    ) -> Option<Entity> {
        let substep = self.substep.min(seconds);
        let ahead = 0.5 * (seconds - substep);
        let asked = SamplePoint::at(body.center + body.velocity * ahead)
            .with_ahead(ahead)
            .with_body(entity)
            .with_layers(fall.layers)
            .with_previous(fall.field);
        let sample = self.fields.sample(&asked, self.uniform);

        let carrier = sample.carrier.and_then(|carrier| self.places.get(&carrier));
        let is_gradual =
            carrier.is_some_and(|&it| matches!(self.movers[it].course, Course::Falling(_)));
        let mut pull = sample.gravity * fall.scale + fall.applied;
        if is_gradual {
            pull += sample.carrier_acceleration;
        } else {
            body.velocity += sample.carrier_acceleration * fall.free_axes * span;
        }
        let start = body.velocity;
        let damping = fall.damping * seconds;
        let (kept, gained) = match ops::exp(-damping) {
            kept if damping > 1e-3 => (kept, (1.0 - kept) / damping),
            kept => (kept, 1.0),
        };
        body.velocity = (start * kept + pull * fall.free_axes * (seconds * gained))
            .clamp_length_max(fall.top_speed);
        body.center += start * seconds + (body.velocity - start) * (0.5 * (seconds + substep));
        sample.field
    }
}
