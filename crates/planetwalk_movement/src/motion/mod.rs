//! Carries out a walker's plan among the things around it.

mod bumps;
mod cache;
mod effects;
mod footing;
mod forces;
mod hops;
mod mover;
mod planes;
mod room;
mod surroundings;
mod tick;

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::{SolidsFilter, Step, for_each_in_crowd, is_crowd, math::angle_of};
use planetwalk_gravity::{GravitySample, GravitySampler, LocalGravity, SamplePoint};

pub(crate) use self::{
    cache::Cache,
    effects::{Effects, apply_effects},
};
use self::{
    mover::Mover,
    surroundings::{Scene, Surroundings},
    tick::Tick,
};
use crate::{
    LeanSettings, Look, Suspended, WalkIntent, WalkPlan, Walker, WalkerState, plan::scaled_gravity,
    shape::BodyShape, upright::turn_upright,
};

/// In kilograms. It is not inserted as a `Mass`, which avian would add to a vehicle's.
const DEFAULT_MASS: f32 = 80.0;

/// What both passes over the walkers read.
#[derive(QueryData)]
pub(crate) struct Subject {
    entity: Entity,
    walker: &'static Walker,
    shape: &'static BodyShape,
    lean: &'static LeanSettings,
    look: &'static Look,
    gravity: &'static LocalGravity,
    gravity_scale: Option<&'static GravityScale>,
    layers: Option<&'static CollisionLayers>,
    mass: Option<&'static Mass>,
}

impl SubjectItem<'_, '_> {
    fn filter(&self) -> SolidsFilter {
        SolidsFilter::of(self.entity, self.layers)
    }

    fn mass(&self) -> f32 {
        self.mass.map(|mass| mass.0).filter(|mass| *mass > 0.0).unwrap_or(DEFAULT_MASS)
    }

    fn sample_at(&self, point: Vec3, sampler: &GravitySampler) -> GravitySample {
        let asked = SamplePoint::at(point).with_layers(self.filter().layers.memberships);
        sampler.sample(asked.with_body(self.entity).with_previous(self.gravity.field))
    }

    fn up_of(&self, sample: &GravitySample) -> Option<Vec3> {
        scaled_gravity(sample, self.gravity_scale).1
    }
}

pub(crate) fn move_walkers(
    mut walkers: Query<
        (
            Subject,
            (Ref<Walker>, Ref<BodyShape>),
            &WalkIntent,
            &WalkPlan,
            &mut WalkerState,
            &mut Cache,
        ),
        Without<Suspended>,
    >,
    scene: Scene,
    sampler: GravitySampler,
    step: Res<Step>,
    effects: Res<Effects>,
) {
    let census = scene.solids.census(is_crowd(&mut walkers));
    let tick =
        Tick { scene: &scene, sampler: &sampler, census, seconds: step.seconds, effects: &effects };
    for_each_in_crowd(
        &mut walkers,
        || Surroundings::new(&scene),
        |around, (subject, settings, intent, plan, mut state, mut cache)| {
            if settings.0.is_changed() || settings.1.is_changed() {
                cache.forget();
            }
            let conditions = tick.resting_conditions(&subject, intent, plan, &state);
            let is_skipped = conditions.filter(|conditions| cache.holds(conditions, &state));
            cache.is_undisturbed =
                is_skipped.is_some_and(|conditions| !conditions.surroundings.has_movable);
            if is_skipped.is_none() {
                let before = conditions.map(|conditions| (conditions, state.clone()));
                std::mem::swap(&mut around.patch, &mut cache.patch);
                tick.move_walker(around, &subject, intent, plan, &mut state);
                std::mem::swap(&mut around.patch, &mut cache.patch);
                if let Some((conditions, before)) = before {
                    cache.remember(conditions, &before, &state);
                }
            }
        },
    );
}

/// Moves walkers by what their carriers actually did in avian's step.
pub(crate) fn carry_walkers(
    mut walkers: Query<(Subject, &mut WalkerState, &mut Cache), Without<Suspended>>,
    scene: Scene,
    sampler: GravitySampler,
    step: Res<Step>,
) {
    let (mut around, census) = (Surroundings::new(&scene), scene.solids.census(false));
    for (subject, mut state, mut cache) in &mut walkers {
        let state = &mut *state;
        let Some(carried_turn) = state.follow_carrier(&scene.bodies) else {
            continue;
        };
        let up = subject
            .up_of(&subject.sample_at(state.position, &sampler))
            .filter(|_| !state.turning_up);
        if let Some(up) = up {
            let limit = angle_of(carried_turn) + subject.walker.up_turn_rate * step.seconds;
            let tilted = state.up();
            state.frame = turn_upright(state.frame, subject.look.normalized().yaw, up, limit).0;
            let turn = planetwalk_core::math::arc(tilted, state.up());
            if !state.ballistic {
                state.velocity = turn * state.velocity;
            }
            // On a deck that tilts, it is the feet that stay put.
            let shift = (tilted - state.up()) * subject.shape.standing.bottom();
            if let Some(ground) = &mut state.ground {
                ground.point -= shift;
                state.displace(shift);
            }
        }
        std::mem::swap(&mut around.patch, &mut cache.patch);
        let mut mover = Mover::new(&mut around, &subject, state, &census, true);
        mover.get_free();
        mover.write_place(state);
        std::mem::swap(&mut around.patch, &mut cache.patch);
    }
}
