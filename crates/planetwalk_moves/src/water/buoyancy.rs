//! Floats and slows dynamic bodies.
//!
//! Each cell of a body is lifted by the water that it displaces. At the surface that is a spring, and for a light
//! body one far too stiff for a tick. So the spring and the drag are solved for the tick's end where they would
//! overshoot, which leaves the place of rest as it is.

use avian3d::prelude::*;
use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap, query::QueryData},
    prelude::*,
};
use planetwalk_collision::{
    Bodies, BodyMotion, Solids,
    avian_compat::{AppliedForces, KeepAwake},
};
use planetwalk_core::PhysicsStep;
use planetwalk_gravity::LocalGravity;

use super::{
    cells::{Cell, cells_of},
    immersion::Immersion,
    sampler::{PlacedWater, PlacedWaters, deepest},
};
use crate::announce::TickEvents;

/// The waves that a bobbing body makes damp it by this share of the critical damping.
const WAVE_DAMPING: f32 = 0.6;
/// Slow motion through water dies away at this rate per second, for a body as dense as it.
const SETTLING: f32 = 1.0;
/// Half the drag coefficient of a blunt body, times its cross-section over its volume to the power of ⅔.
const FORM_DRAG: f32 = 0.3;
/// A prop goes under when this share of it is in, and comes up at this one.
const UNDER: (f32, f32) = (0.999, 0.97);
/// Only a body that is slower than this, in m/s, may fall asleep. Avian would stop one in a slow current.
const AT_REST: f32 = 0.01;

#[derive(QueryData)]
pub(crate) struct Floater {
    entity: Entity,
    colliders: &'static RigidBodyColliders,
    gravity: (&'static LocalGravity, Option<&'static GravityScale>),
    mass: (Ref<'static, ComputedMass>, &'static ComputedAngularInertia),
    forces: AppliedForces,
    immersion: Option<&'static Immersion>,
}

enum Push {
    Accelerate {
        linear: Vec3,
        angular: Vec3,
        is_moving: bool,
    },
    /// The reaction on the body that holds the water.
    Force {
        force: Vec3,
        point: Vec3,
    },
    Wake,
}

/// Empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct Pushes(Vec<(Entity, Push)>);

/// The sums over a body's cells.
#[derive(Default)]
struct Displacement {
    volume: f32,
    wet_volume: f32,
    /// The mass of water displaced, and its moment about the centre of mass.
    mass: f32,
    moment: Vec3,
    /// How that mass grows with depth, and the same weighted by how easily each place tips the body.
    growth: f32,
    tipping: f32,
    /// The water that the deepest cell is in, with that depth and the surface's normal.
    water: Option<(PlacedWater, f32, Vec3)>,
}

impl Displacement {
    fn add(
        &mut self,
        cells: &[Cell],
        pose: Isometry3d,
        waters: &[PlacedWater],
        (center, agility): (Vec3, Mat3),
    ) {
        for cell in cells {
            self.volume += cell.volume;
            let place = pose * cell.center;
            let Some((water, depth, up)) = deepest(waters, place) else {
                continue;
            };
            let (share, growth) = cell.submerged(depth, pose.rotation.inverse() * up);
            let (full, arm) = (cell.volume * water.density, place - center);
            self.wet_volume += cell.volume * share;
            self.mass += full * share;
            self.moment += arm * (full * share);
            self.growth += full * growth;
            self.tipping += full * growth * arm.cross(up).dot(agility * arm.cross(up));
            if share > 0.0 && self.water.is_none_or(|(_, deepest, _)| depth > deepest) {
                self.water = Some((*water, depth, up));
            }
        }
    }
}

/// The acceleration of something with a `velocity` that is `driven`, held by a spring and slowed by `drag`,
/// all for each unit of its mass.
fn damped(driven: Vec3, velocity: Vec3, stiffness: f32, drag: f32, seconds: f32) -> Vec3 {
    let resistance = drag + 2.0 * WAVE_DAMPING * stiffness.sqrt() + stiffness * seconds;
    (driven - velocity * resistance) / (resistance * seconds).max(1.0)
}

/// What the water adds to a body's linear and angular acceleration.
fn accelerations(
    (floater, body, agility): (&FloaterItem, &BodyMotion, Mat3),
    (displaced, water, up): (&Displacement, &PlacedWater, Vec3),
    seconds: f32,
) -> (Vec3, Vec3) {
    let gravity = floater.gravity.0.gravity * floater.gravity.1.map_or(1.0, |scale| scale.0);
    let circling = water.centripetal(body.center);
    let (lift, applied) = (circling - gravity, floater.forces.acceleration(body.mass));
    let velocity = body.velocity - water.velocity_at(body.center, up);
    let section = displaced.wet_volume / ops::cbrt(displaced.volume);
    let drag = (SETTLING * displaced.mass
        + FORM_DRAG * water.density * section * velocity.length())
        * (water.drag / body.mass);

    // Against the water, which goes round by itself.
    let dry = applied - lift;
    let driven = dry + lift * (displaced.mass / body.mass);
    let (along, stiffness) =
        (|it: Vec3| up * it.dot(up), displaced.growth * lift.length() / body.mass);
    let linear = damped(along(driven), along(velocity), stiffness, drag, seconds)
        + damped(driven - along(driven), velocity - along(velocity), 0.0, drag, seconds);

    let (turning, spin) =
        (agility * displaced.moment.cross(lift), body.spin - water.spin_with_swirl());
    let tipping = displaced.tipping * lift.length();
    let angular = damped(along(turning), along(spin), 0.0, drag, seconds)
        + damped(turning - along(turning), spin - along(spin), tipping, drag, seconds);
    (linear - dry, angular)
}

pub(crate) fn float_bodies(
    floaters: Query<Floater, Without<RigidBodyDisabled>>,
    bounds: Query<&ColliderAabb, (Without<Sensor>, Without<ColliderDisabled>)>,
    (solids, bodies, step): (Solids, Bodies, Res<PhysicsStep>),
    (mut placed, mut pushes, mut events): (
        ResMut<PlacedWaters>,
        ResMut<Pushes>,
        ResMut<TickEvents>,
    ),
    (mut cut, mut near): (Local<EntityHashMap<(Tick, Vec<Cell>)>>, Local<Vec<PlacedWater>>),
    mut commands: Commands,
) {
    cut.retain(|collider, _| bounds.contains(*collider));
    let PlacedWaters { now, felt } = &mut *placed;
    let has_changed = now != felt;
    for floater in &floaters {
        let (entity, before) = (floater.entity, floater.immersion.copied().unwrap_or_default());
        let Some(body) = bodies.get(entity).filter(|body| body.kind.is_dynamic()) else {
            continue;
        };
        let is_reweighed = floater.mass.0.is_changed();
        if body.is_asleep && !has_changed && !is_reweighed {
            continue;
        }
        // Its boxes may be a step old, or not yet made.
        let boxes = bounds.iter_many(floater.colliders.iter());
        let reach = |it: &ColliderAabb| {
            (it.min - body.center).abs().max((it.max - body.center).abs()).length()
        };
        let reach = boxes.map(reach).fold(0.0, f32::max);
        near.clear();
        near.extend(
            now.iter().filter(|it| it.body != Some(entity) && it.is_near(body.center, reach)),
        );
        if body.is_asleep {
            let was_in = felt.iter().find(|water| Some(water.entity) == before.water);
            let is_disturbed = near.iter().any(|water| is_reweighed || !felt.contains(water))
                || was_in.is_some_and(|water| !now.contains(water));
            if !is_disturbed {
                continue;
            }
        }

        let (mut displaced, turn) = (Displacement::default(), Mat3::from_quat(body.rotation));
        let agility = turn * floater.mass.1.inverse_tensor().to_mat3() * turn.transpose();
        let colliders =
            floater.colliders.iter().filter(|it| !near.is_empty() && bounds.contains(*it));
        for solid in colliders.filter_map(|collider| solids.collider(collider, Some(entity))) {
            let cells =
                cut.entry(solid.entity).or_insert_with(|| (solid.changed, cells_of(solid.shape)));
            if cells.0 != solid.changed {
                *cells = (solid.changed, cells_of(solid.shape));
            }
            let pose = Isometry3d::new(solid.position, solid.rotation);
            displaced.add(&cells.1, pose, &near, (body.center, agility));
        }

        let (mut measured, mut speed) = (Immersion::default(), 0.0);
        if let Some((water, _, up)) = displaced.water {
            let share = (displaced.wet_volume / displaced.volume).min(1.0);
            let is_under = share > if before.is_under { UNDER.1 } else { UNDER.0 };
            measured = Immersion { water: Some(water.entity), share, is_under };
            speed = body.velocity.distance(water.velocity_at(body.center, up));
            let (linear, angular) =
                accelerations((&floater, &body, agility), (&displaced, &water, up), step.seconds);
            let is_moving = body.velocity.length() > AT_REST;
            pushes.0.extend(body.is_asleep.then_some((entity, Push::Wake)));
            pushes.0.push((entity, Push::Accelerate { linear, angular, is_moving }));
            let reaction = Push::Force { force: -linear * body.mass, point: body.center };
            let holder =
                water.body.filter(|it| bodies.get(*it).is_some_and(|it| it.kind.is_dynamic()));
            pushes.0.extend(holder.map(|holder| (holder, reaction)));
        } else if body.is_asleep && before.share > 0.0 {
            pushes.0.push((entity, Push::Wake));
        }
        let after = before.change_to(measured, entity, speed, &mut events);
        if after != before {
            commands.entity(entity).try_insert(after);
        }
    }
    felt.clone_from(now);
}

pub(crate) fn apply_pushes(
    mut pushes: ResMut<Pushes>,
    mut access: ParamSet<(Query<(Forces, Has<Sleeping>)>, KeepAwake)>,
    mut commands: Commands,
) {
    let mut woken = None;
    for (body, push) in pushes.0.drain(..) {
        if let Push::Accelerate { is_moving: true, .. } = push {
            access.p1().keep_moving(body);
        }
        let mut bodies = access.p0();
        let Ok((mut forces, is_asleep)) = bodies.get_mut(body) else {
            continue;
        };
        match push {
            Push::Wake => {
                commands.queue_silenced(WakeBody(body));
                woken = Some(body);
            }
            _ if is_asleep && woken != Some(body) => {}
            Push::Accelerate { linear, angular, .. } if (linear + angular).is_finite() => {
                forces.non_waking().apply_linear_acceleration(linear);
                forces.non_waking().apply_angular_acceleration(angular);
            }
            Push::Force { force, point } if force.is_finite() => {
                forces.non_waking().apply_force_at_point(force, point);
            }
            _ => {}
        }
    }
}
