//! One walker's tick: forces, the move, standing upright, and the choice of its frame.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{Bodies, Census};
use planetwalk_gravity::{GravitySample, GravitySampler};

use super::{
    SubjectItem,
    cache::Conditions,
    effects::{Effect, Effects},
    forces,
    mover::Mover,
    surroundings::{Scene, Surroundings},
};
use crate::{
    Jumped, Landed, WalkIntent, WalkPlan, WalkerState, plan::scaled_gravity, upright::turn_upright,
};

/// While up is more than 46° from where gravity wants it, the walker can't stand.
const TOPPLING_COSINE: f32 = 0.6967;
/// How far below a walker in the air its last ground may be, for it to stay in that frame.
const FRAME_REACH: f32 = 100.0;

pub(super) struct Tick<'t, 'w, 's> {
    pub scene: &'t Scene<'w, 's>,
    pub sampler: &'t GravitySampler<'w>,
    pub census: Census,
    pub seconds: f32,
    pub effects: &'t Effects,
}

impl Tick<'_, '_, '_> {
    /// `None` unless the walker stands and means to stay.
    pub fn resting_conditions(
        &self,
        subject: &SubjectItem,
        intent: &WalkIntent,
        plan: &WalkPlan,
        state: &WalkerState,
    ) -> Option<Conditions> {
        let is_idle = plan.velocity == Vec3::ZERO
            && plan.wanted_velocity == Vec3::ZERO
            && !plan.jump
            && !plan.jump_pressed;
        (is_idle && state.ground.is_some() && state.frame_velocity() == Vec3::ZERO).then(|| {
            let (body, walker) = (subject.shape.standing, subject.walker);
            let along = 0.5 * body.height + walker.step_height.max(walker.snap_distance);
            let half_size =
                state.up().abs() * along + (2.5 * body.radius).max(subject.lean.obstacle_reach);
            let bounds = ColliderAabb::new(
                state.position + state.up() * (body.feet + 0.5 * body.height),
                half_size,
            );
            let gravity = scaled_gravity(subject.gravity, subject.gravity_scale).0;
            Conditions {
                surroundings: self
                    .scene
                    .solids
                    .fingerprint(bounds, &subject.filter().narrowed(&self.census)),
                gravity: (gravity, subject.gravity.field, subject.gravity.carrier),
                crouch: intent.crouch,
                snapping: plan.snapping,
                mass: subject.mass(),
            }
        })
    }

    pub fn move_walker(
        &self,
        around: &mut Surroundings,
        subject: &SubjectItem,
        intent: &WalkIntent,
        plan: &WalkPlan,
        state: &mut WalkerState,
    ) {
        let Self { scene, sampler, seconds, .. } = *self;
        let (walker, entity) = (subject.walker, subject.entity);
        let note = |effect| self.effects.0.push(entity, effect);
        let was_grounded = state.ground.is_some();
        let (gravity, gravity_up) = scaled_gravity(subject.gravity, subject.gravity_scale);
        let can_stand = gravity_up.is_none_or(|up| up.dot(state.up()) > TOPPLING_COSINE);
        if !can_stand {
            state.leave_ground();
        }
        let (pull, jump_speed) = forces::apply(state, walker, intent, plan, gravity);
        if let Some(speed) = jump_speed {
            note(Effect::Jumped(Jumped { entity, speed }));
        }

        let mut mover = Mover::new(around, subject, state, &self.census, false);
        mover.can_stand = can_stand;
        mover.snapping = plan.snapping;
        mover.get_free();
        state.crouching =
            intent.crouch || (state.crouching && !mover.has_room_for(subject.shape.standing));
        mover.outlook.capsule = subject.shape.capsule(state.crouching);
        let achieved = mover.travel(pull, seconds);
        mover.pushed.iter().for_each(|&(body, impulse)| note(Effect::Pushed(body, impulse)));

        let sample = subject.sample_at(state.position + mover.offset, sampler);
        let gravity_up = subject.up_of(&sample);
        state.weightless_up = state.weightless_up.filter(|_| gravity_up.is_none());
        // Round a sharp edge, up turns as fast as the body swings about its feet.
        let swing = if mover.is_grounded() {
            achieved.length() / subject.shape.standing.height * 2.2
        } else {
            0.0
        };
        let limit = (walker.up_turn_rate + swing) * seconds;
        let turn =
            stand_upright(state, &mut mover, subject, gravity_up.or(state.weightless_up), limit);
        state.ballistic = !mover.is_grounded()
            && (state.ballistic || state.turning_up || sample.field != subject.gravity.field);
        // Speed across up stays across up, so a running jump is as high on a small planet.
        let bend = if state.ballistic { Quat::IDENTITY } else { turn };
        state.velocity = bend * mover.velocity;
        state.achieved_velocity = bend * achieved;
        state.step_lift = mover.step_lift;
        let (landing_velocity, wedged) = (mover.landing_velocity, mover.wedged);
        mover.write_place(state);

        let frame_velocity = state.frame_velocity();
        state.change_frame(choose_carrier(state, subject, &sample, scene), &scene.bodies);
        if state.ground.is_some() || wedged {
            state.coyote_left = walker.coyote_time.max(f32::MIN_POSITIVE);
        } else if !was_grounded || walker.coyote_time == 0.0 {
            state.coyote_left -= seconds;
        }
        let Some(mut ground) = state.ground else {
            state.air_time += seconds;
            return;
        };
        state.velocity = state.velocity.reject_from_normalized(state.up());
        state.air_time = 0.0;
        state.rising_from_jump = false;
        if let Some(velocity) = landing_velocity.filter(|_| !was_grounded) {
            let relative = velocity + frame_velocity - state.frame_velocity();
            ground.point += state.position;
            state.achieved_velocity = state.velocity;
            let impact_speed = (-relative.dot(ground.normal)).max(0.0);
            note(Effect::Landed(Landed { entity, impact_speed, ground }));
        }
    }
}

/// Turns the walker toward `up` if there is room, and returns the turn.
fn stand_upright(
    state: &mut WalkerState,
    mover: &mut Mover,
    subject: &SubjectItem,
    up: Option<Vec3>,
    limit: f32,
) -> Quat {
    let (frame, arrived) = up.map_or((state.frame, true), |up| {
        turn_upright(state.frame, subject.look.normalized().yaw, up, limit)
    });
    let turned = frame != state.frame && mover.turn_to(frame * Vec3::Y);
    state.turning_up = !arrived || (frame != state.frame && !turned);
    if !turned {
        return Quat::IDENTITY;
    }
    let turn = (frame * state.frame.inverse()).normalize();
    state.frame = frame;
    turn
}

/// The body whose frame the walker moves in: its ground, the ground that it jumped from while that
/// is still below, or else the carrier of the field that rules it.
fn choose_carrier(
    state: &WalkerState,
    subject: &SubjectItem,
    sample: &GravitySample,
    scene: &Scene,
) -> Option<Entity> {
    if let Some(ground) = state.ground {
        return Some(ground.body);
    }
    let bodies: &Bodies = &scene.bodies;
    let is_moving = |body| bodies.get(body).is_some_and(|body| body.is_moving());
    let last_ground = state.carrier.map(|carrier| carrier.body).filter(|&body| {
        let matters = Some(body) != sample.carrier
            && (state.frame_velocity() != Vec3::ZERO
                || is_moving(body)
                || sample.carrier.is_some_and(is_moving));
        let is_firm = bodies.get(body).is_some_and(|body| body.mass >= subject.mass());
        let down = Ray3d::new(state.position, state.frame * Dir3::NEG_Y);
        matters
            && is_firm
            && scene
                .solids
                .cast_ray(down, FRAME_REACH, &subject.filter())
                .is_some_and(|below| below.body == body)
    });
    last_ground.or(sample.carrier)
}
