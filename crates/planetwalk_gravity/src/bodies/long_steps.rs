//! Keeps a free body on its true path when physics runs so fast that one step covers much of an orbit.
//!
//! Avian gives a body one acceleration for a whole step, and takes the ground for a plane. So we integrate the step
//! finely ourselves. If that path is clear, one kick before avian's step and one after it give the body the path's
//! position and velocity, and the contacts that avian only expects are left out.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::{
    Bodies, CustomCollision, Solids, SolidsFilter,
    avian_compat::{NewPairs, SolverContacts, SteppedBody},
};
use planetwalk_core::PhysicsStep;

use super::{free_flight::FreeFlight, local_gravity::layer_memberships, stowed_cargo::Stowage};
use crate::{GravitySampler, LocalGravity, SamplePoint, gravity_factor};

/// A contact across a wider gap than this, in metres, is one that avian only expects.
const MAX_TOUCHING_GAP: f32 = 0.05;

/// The changes of velocity that put one body on its true path.
struct Kicks {
    /// A sphere that holds the body as the step begins.
    center: Vec3,
    radius: f32,
    before: Vec3,
    after: Vec3,
}

/// The bodies that fly clear of the ground in this long step.
#[derive(Resource, Default)]
pub(crate) struct LongSteps(EntityHashMap<Kicks>);

impl LongSteps {
    /// A run condition: whether this step is long.
    pub fn is_long(step: Res<PhysicsStep>) -> bool {
        FreeFlight::is_needed(step.seconds)
    }

    /// Whether one of two bodies flies clear of the other. Two that both fly are clear unless they begin close.
    fn separates(&self, bodies: [Option<Entity>; 2]) -> bool {
        match bodies.map(|body| self.0.get(&body?)) {
            [Some(a), Some(b)] => a.center.distance(b.center) > a.radius + b.radius,
            [a, b] => a.or(b).is_some(),
        }
    }
}

/// Integrates the path of each dynamic body in the frame of its carrier, and keeps those that hit nothing.
pub(crate) fn plan_long_steps(
    flying: Query<
        (Entity, &LocalGravity, Option<&GravityScale>, Option<&RigidBodyColliders>),
        (Without<Sleeping>, Without<CustomCollision>),
    >,
    colliders: Query<(&Collider, Option<&ColliderTransform>)>,
    stowage: Stowage,
    falling: Query<(), With<LocalGravity>>,
    layers: Query<Ref<CollisionLayers>>,
    (bodies, solids, sampler): (Bodies, Solids, GravitySampler),
    (step, substeps): (Res<PhysicsStep>, Res<SubstepCount>),
    mut steps: ResMut<LongSteps>,
) {
    let (seconds, substeps) = (step.seconds, substeps.0.max(1) as f32);
    steps.0.clear();
    steps.0.extend(flying.iter().filter_map(|(entity, local, scale, own_colliders)| {
        let body = bodies
            .get(entity)
            .filter(|body| body.kind.is_dynamic() && !stowage.is_stowed(local))?;
        let ground = bodies.get(local.carrier?)?;
        let own_layers = layers.get(entity).ok();
        let (memberships, _) = layer_memberships(own_layers.as_ref(), own_colliders, &layers);
        let scale = gravity_factor(scale);
        let shapes = colliders.iter_many(own_colliders.into_iter().flat_map(|it| it.iter()));
        let radius = shapes.fold(0.0, |radius: f32, (collider, offset)| {
            let sphere = collider.shape_scaled().compute_local_bounding_sphere();
            let offset = offset.map_or(0.0, |it| it.translation.length()) + sphere.center.length();
            radius.max(sphere.radius + offset)
        });
        let filter = SolidsFilter::for_body(entity, own_layers.as_deref()).for_prediction();

        // A kinematic carrier has changed its velocity already, and the body is about to follow.
        let catch_up = local.carrier_acceleration * seconds * f32::from(!ground.kind.is_dynamic());
        let start_velocity = body.velocity + catch_up;
        let start = SamplePoint::at(body.center)
            .with_body(entity)
            .with_layers(memberships)
            .with_previous(local.field);
        // Whatever else falls, such as a ship's own crew and cargo, won't stay where it is now.
        let is_obstacle = |other| Some(other) == local.carrier || !falling.contains(other);
        let flight = FreeFlight {
            start,
            velocity: start_velocity - ground.velocity,
            carrier_velocity: ground.velocity,
            gravity_scale: scale,
            radius,
            filter,
        };
        let (offset, velocity) = flight.fly(seconds, &sampler, &solids, is_obstacle)?;
        let (offset, velocity) = (offset + ground.velocity * seconds, velocity + ground.velocity);
        // Avian adds gravity in equal parts, each before its substep's move.
        let gained = local.gravity * scale * seconds;
        let before = offset / seconds - start_velocity - gained * (0.5 + 0.5 / substeps);
        let after = velocity - start_velocity - before - gained;
        (before + after)
            .is_finite()
            .then_some((entity, Kicks { center: body.center, radius, before, after }))
    }));
}

/// Keeps the game from hearing of the contacts that [`begin_long_steps`] leaves out.
pub(crate) fn suppress_expected_pairs(
    steps: Res<LongSteps>,
    sensors: Query<(), With<Sensor>>,
    mut pairs: NewPairs,
) {
    pairs.suppress(|sides| {
        steps.separates(sides.map(|(_, body)| body))
            && sides.iter().all(|(it, _)| !sensors.contains(*it))
    });
}

pub(crate) fn begin_long_steps(
    steps: Res<LongSteps>,
    mut access: ParamSet<(SolverContacts, Query<SteppedBody>)>,
) {
    access.p0().drop_where(|contact| {
        contact.depth() < -MAX_TOUCHING_GAP && steps.0.contains_key(&contact.body)
    });
    kick(&steps, &mut access.p1(), |kicks| kicks.before);
}

pub(crate) fn end_long_steps(steps: Res<LongSteps>, mut bodies: Query<SteppedBody>) {
    kick(&steps, &mut bodies, |kicks| kicks.after);
}

fn kick(steps: &LongSteps, bodies: &mut Query<SteppedBody>, change: fn(&Kicks) -> Vec3) {
    for (body, kicks) in &steps.0 {
        if let Ok(mut body) = bodies.get_mut(*body) {
            body.add_velocity(change(kicks), Vec3::ZERO);
        }
    }
}
