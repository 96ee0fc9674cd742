//! Keeps a free body on its true path when physics runs so fast that one step covers much of an orbit.
//!
//! Avian gives a body one acceleration for a whole step, and takes the ground for a plane. So we integrate the step
//! finely ourselves. If that path is clear, one kick before avian's step and one after it give the body the path's
//! position and velocity, and its contacts with the ground are left out.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::{
    Bodies, CustomCollision, Solids, SolidsFilter,
    avian_compat::{NewPairs, SolverContacts, SteppedBody},
};
use planetwalk_core::PhysicsStep;

use super::local_gravity::layer_memberships;
use crate::{GravitySampler, LocalGravity, SamplePoint};

/// A step of more than this many seconds is long.
const MAX_PLAIN_STEP: f32 = 0.1;
/// A long step is integrated in parts of about this many seconds.
const PART_LENGTH: f32 = 0.03;
/// A step has at most this many parts, so that its cost is bounded.
const MAX_PARTS: f32 = 256.0;

/// The changes of velocity that put one body on its true path.
struct Kicks {
    carrier: Entity,
    before: Vec3,
    after: Vec3,
}

/// The bodies that fly clear of the ground in this long step.
#[derive(Resource, Default)]
pub(crate) struct LongSteps(EntityHashMap<Kicks>);

impl LongSteps {
    /// A run condition: whether this step is long.
    pub fn is_long(step: Res<PhysicsStep>) -> bool {
        step.seconds > MAX_PLAIN_STEP
    }

    fn separates(&self, body: Option<Entity>, other: Option<Entity>) -> bool {
        body.and_then(|body| self.0.get(&body)).is_some_and(|kicks| Some(kicks.carrier) == other)
    }
}

/// Integrates the path of each dynamic body in the frame of its carrier, and keeps those that hit nothing.
pub(crate) fn plan_long_steps(
    flying: Query<
        (Entity, &LocalGravity, Option<&GravityScale>, Option<&RigidBodyColliders>),
        (Without<Sleeping>, Without<CustomCollision>),
    >,
    colliders: Query<(&Collider, Option<&ColliderTransform>)>,
    layers: Query<Ref<CollisionLayers>>,
    (bodies, solids, sampler): (Bodies, Solids, GravitySampler),
    (step, substeps): (Res<PhysicsStep>, Res<SubstepCount>),
    mut steps: ResMut<LongSteps>,
) {
    let (seconds, substeps) = (step.seconds, substeps.0.max(1) as f32);
    let parts = (seconds / PART_LENGTH).ceil().min(MAX_PARTS);
    let part = seconds / parts;
    steps.0.clear();
    steps.0.extend(flying.iter().filter_map(|(entity, local, scale, own_colliders)| {
        let body = bodies.get(entity).filter(|body| body.kind.is_dynamic())?;
        let (carrier, ground) = (local.carrier?, bodies.get(local.carrier?)?);
        let own_layers = layers.get(entity).ok();
        let (memberships, _) = layer_memberships(own_layers.as_ref(), own_colliders, &layers);
        let scale = scale.map_or(1.0, |scale| scale.0);
        let gravity = |position: Vec3, ahead: f32| {
            let point = SamplePoint::at(position).with_ahead(ahead).with_body(entity);
            sampler.sample(point.with_layers(memberships).with_previous(local.field)).gravity
                * scale
        };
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
        let (mut offset, mut velocity) = (Vec3::ZERO, start_velocity);
        let mut acceleration = gravity(body.center, 0.0);
        for index in 0..parts as u16 {
            let time = f32::from(index) * part;
            velocity += acceleration * (0.5 * part);
            let start = body.center + offset - ground.velocity * time;
            let travel = (velocity - ground.velocity) * part;
            if solids.free_fraction(start, radius, travel, &filter) < 1.0 {
                return None;
            }
            offset += velocity * part;
            acceleration = gravity(body.center + offset, time + part);
            velocity += acceleration * (0.5 * part);
        }
        // Avian adds gravity in equal parts, each before its substep's move.
        let gained = local.gravity * scale * seconds;
        let before = offset / seconds - start_velocity - gained * (0.5 + 0.5 / substeps);
        let after = velocity - start_velocity - before - gained;
        (before + after).is_finite().then_some((entity, Kicks { carrier, before, after }))
    }));
}

/// Keeps the game from hearing of the contacts that [`begin_long_steps`] leaves out.
pub(crate) fn suppress_ground_pairs(steps: Res<LongSteps>, mut pairs: NewPairs) {
    pairs.suppress(|[(_, a), (_, b)]| steps.separates(a, b) || steps.separates(b, a));
}

pub(crate) fn begin_long_steps(
    steps: Res<LongSteps>,
    mut access: ParamSet<(SolverContacts, Query<SteppedBody>)>,
    owners: Query<&ColliderOf>,
) {
    access.p0().drop_where(|contact| {
        let other = contact.other_collider().and_then(|collider| owners.get(collider).ok());
        steps.separates(Some(contact.body), other.map(|of| of.body))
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
