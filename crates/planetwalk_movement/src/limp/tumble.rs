//! Keeps a limp walker's state and its dynamic body in step.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{Bodies, ExternalMoves, FreeAxes, avian_compat::InterpolationReset};
use planetwalk_core::{
    PhysicsStep,
    math::{shortest_arc, smoothing_factor, upright_rotation, y_axis},
};
use planetwalk_gravity::LocalGravity;

use super::{components::Fallen, marker::LimpBody};
use crate::{
    Look, Suspended, WalkIntent, Walker, WalkerMotion, WalkerState,
    avian_sync::state::{MAX_NUDGE, Placement},
    jump::state::FlightPath,
    move_stage::gravity::{ScaledGravity, scaled_gravity},
    platform::{
        attach::{Attachment, Platforms, is_plausible_move},
        carrier::Carrier,
        coupling::Coupling,
    },
    pose::history::PoseHistory,
    stance::shape::BodyShape,
    tick::report::TickReport,
    validity::if_finite,
    walker::{requests::MAX_SPEED, settings::mass_of},
};

/// The angular speed in rad/s with which a walker starts to topple. An upright capsule would otherwise stay balanced.
const TOPPLE_SPEED: f32 = 1.5;
/// A walker that is slower than this, in m/s, topples backward. A faster one topples in the direction that it moves.
const MIN_TOPPLE_TRAVEL: f32 = 0.5;
/// A body that is nearer to upright than the angle with this cosine (45°) is propped up by something, such as a wall.
const MIN_PROPPED_COSINE: f32 = 0.7;
/// The angular acceleration with which a propped body slumps, in units of gravity / height. It stands for knees that
/// give way, and is enough to overcome avian's default friction.
const SLUMP_FACTOR: f32 = 4.0;
/// The smoothing time in seconds with which a body on the ground stops rolling about its long axis. Arms and legs stop a
/// real body, but a capsule would roll down any slope.
const ROLL_DAMPING_TIME: f32 = 0.01;

/// Selects the walkers that avian moves.
pub(super) type Tumbling = (With<LimpBody>, With<Walker>, Without<RigidBodyDisabled>);

/// The components that [`place_limp_walkers`] reads and writes.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct PlacedWalker {
    entity: Entity,
    state: &'static mut WalkerState,
    shape: &'static BodyShape,
    velocity: &'static LinearVelocity,
    history: &'static mut PoseHistory,
    interpolation: InterpolationReset,
}

/// Before gravity is sampled: applies teleports to limp walkers, and carries them with ground whose pose the game has
/// written. Avian's friction follows only velocities.
pub(crate) fn place_limp_walkers(
    mut walkers: Query<PlacedWalker, Tumbling>,
    mut access: ParamSet<(Bodies, Query<(&mut Position, &mut Rotation)>)>,
    moves: ExternalMoves,
    step: Res<PhysicsStep>,
) {
    for item in &mut walkers {
        let PlacedWalkerItem { entity, mut state, shape, velocity, mut history, mut interpolation } =
            item;
        let (start, bodies) = (state.position, access.p0());
        let seconds = state.carrier().map_or(step.seconds, |it| moves.seconds(it, step.seconds));
        let carry = state.follow_external_move(shape, &mut |body| bodies.get(body), seconds);
        let mut poses = access.p1();
        let Ok((mut position, mut rotation)) = poses.get_mut(entity) else {
            continue;
        };
        // A child of the ground has moved with it already, and so has a body that was loaded or teleported with it.
        if let Some(carry) =
            carry.filter(|_| position.distance(start) <= position.distance(state.position))
        {
            position.0 += state.position - start;
            rotation.0 = (carry.rotation * rotation.0).normalize();
        }
        if let Some(destination) = state.requests.teleport.take() {
            position.0 = destination;
            state.sync.placement = Placement::Teleported { at_rest: true };
        } else if state.sync.placement == Placement::Spawned {
            state.sync.placement = Placement::Teleported { at_rest: velocity.0 == Vec3::ZERO };
        }
        let written = if_finite(position.0).unwrap_or(state.position);
        if written.distance(state.position) > MAX_NUDGE {
            history.cut();
            interpolation.reset();
        }
        state.position = written;
    }
}

/// The components that [`drive_limp_walkers`] reads and writes.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct DrivenWalker {
    entity: Entity,
    state: &'static mut WalkerState,
    fallen: Option<&'static mut Fallen>,
    look: &'static Look,
    intent: &'static WalkIntent,
    shape: &'static BodyShape,
    locks: Option<&'static LockedAxes>,
    gravity: &'static LocalGravity,
    gravity_scale: Option<&'static GravityScale>,
}

/// Before avian's step: topples the walkers that have just gone limp, passes on launches and knock-backs, damps
/// rolling, and lets propped bodies slump.
pub(crate) fn drive_limp_walkers(
    mut walkers: Query<DrivenWalker, Tumbling>,
    mut access: ParamSet<(Bodies, Query<(&mut LinearVelocity, &mut AngularVelocity)>)>,
    step: Res<PhysicsStep>,
    mut commands: Commands,
) {
    for item in &mut walkers {
        let DrivenWalkerItem { entity, mut state, fallen, look, gravity, gravity_scale, .. } = item;
        let bodies = access.p0();
        let Some(body) = bodies.get(entity) else {
            continue;
        };
        let placement = std::mem::replace(&mut state.sync.placement, Placement::Placed);
        if placement != Placement::Placed {
            state.carrier = None;
        }
        let ground = state.carrier().or(gravity.carrier).and_then(|it| bodies.get(it));
        let ground_spin = ground.map_or(Vec3::ZERO, |it| it.angular_velocity);
        let ground_velocity = match (state.carrier, ground) {
            (None, Some(planet)) => planet.velocity_at(body.center),
            (carrier, _) => carrier.map_or(Vec3::ZERO, |it| it.velocity()),
        };
        let (mut velocity, mut spin) = (body.velocity, body.angular_velocity);
        if placement == (Placement::Teleported { at_rest: true }) {
            (velocity, spin) = (ground_velocity, ground_spin);
        }
        velocity = state.requests.launch.take().map_or(velocity, |it| it + ground_velocity);
        velocity += std::mem::take(&mut state.requests.knock_back);

        let mut upright = fallen.as_ref().map_or(state.frame(), |it| it.upright);
        upright = Quat::from_scaled_axis(ground_spin * step.seconds) * upright;
        let ScaledGravity { up, acceleration } = scaled_gravity(gravity, gravity_scale);
        upright = up.map_or(upright, |up| shortest_arc(y_axis(upright), up) * upright);
        let face = state.requests.face.take();
        if let Some(heading) = face.and_then(|it| upright_rotation(it, y_axis(upright))) {
            upright = heading * Quat::from_rotation_y(-look.normalized().yaw);
        }

        // A prone or curled body is nearly a ball. It has no way to topple, and can roll about any axis.
        let capsule = item.shape.capsule(state.stance);
        let elongation = ((capsule.top() - capsule.bottom()) / capsule.radius).min(1.0);
        let was_limp = fallen.as_ref().is_some_and(|it| it.spin.is_some());
        if !was_limp && spin == Vec3::ZERO {
            let toppling = up.map(|up| {
                topple(
                    body.rotation,
                    up,
                    velocity - ground_velocity,
                    item.intent.frame.depth_axis(up),
                )
            });
            spin = ground_spin + toppling.unwrap_or_default() * elongation;
        } else if state.contacts.air_time == 0.0 && !body.is_asleep {
            let own = spin - ground_spin;
            let roll = own.lerp(own.project_onto_normalized(y_axis(body.rotation)), elongation);
            spin -= roll * smoothing_factor(ROLL_DAMPING_TIME, step.seconds);
            let slumping = elongation * SLUMP_FACTOR * acceleration.length();
            let limit = slumping / item.shape.standing.height * step.seconds;
            spin += up.map_or(Vec3::ZERO, |up| slump(body.rotation, up, spin - ground_spin, limit));
        }
        spin *= FreeAxes::of(item.locks).angular;
        let new = Fallen { upright: upright.normalize(), spin: Some(spin) };
        match fallen {
            Some(mut fallen) => *fallen = new,
            None => _ = commands.entity(entity).try_insert(new),
        }

        if let Ok((mut linear, mut angular)) = access.p1().get_mut(entity) {
            if velocity != body.velocity || !was_limp {
                linear.0 = velocity.clamp_length_max(MAX_SPEED);
                commands.queue_silenced(WakeBody(entity));
            }
            // A change would keep the body from falling asleep.
            angular.bypass_change_detection().0 = spin;
        }
    }
}

/// The angular velocity that tips over a body with this `rotation` and this `velocity` over the ground. In a side
/// view it is about the `depth` axis.
fn topple(rotation: Quat, up: Vec3, velocity: Vec3, depth: Option<Dir3>) -> Vec3 {
    let travel = velocity.reject_from_normalized(up);
    let toward = if travel.length() > MIN_TOPPLE_TRAVEL { travel } else { rotation * Vec3::Z };
    let about = up.cross(toward).normalize_or_zero();
    depth.map_or(about, |depth| depth * about.dot(*depth).signum())
        * (TOPPLE_SPEED * y_axis(rotation).dot(up).abs())
}

/// The angular velocity, up to `limit`, to add to the `spin` of a propped body so that it goes on falling over.
fn slump(rotation: Quat, up: Vec3, spin: Vec3, limit: f32) -> Vec3 {
    let (axis, cosine) = (y_axis(rotation), y_axis(rotation).dot(up));
    if cosine.abs() < MIN_PROPPED_COSINE {
        return Vec3::ZERO;
    }
    let about = up.cross(axis * cosine).normalize_or(rotation * Vec3::X);
    about * (TOPPLE_SPEED - spin.dot(about)).min(limit).max(0.0)
}

/// The components that [`follow_limp_bodies`] reads and writes.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct FollowingWalker {
    entity: Entity,
    state: &'static mut WalkerState,
    fallen: &'static mut Fallen,
    motion: &'static mut WalkerMotion,
    intent: &'static mut WalkIntent,
    report: &'static mut TickReport,
    shape: &'static BodyShape,
    gravity: &'static LocalGravity,
    mass: Option<&'static Mass>,
}

/// After avian's step: copies each limp body's pose and velocity into the walker's state, so that the walker can go on
/// from there in any tick.
pub(crate) fn follow_limp_bodies(
    mut walkers: Query<FollowingWalker, Tumbling>,
    mut access: ParamSet<(Platforms, Query<&mut LinearVelocity>)>,
    contacts: Res<ContactGraph>,
    step: Res<PhysicsStep>,
) {
    for mut item in &mut walkers {
        let platforms = access.p0();
        let (entity, planet) = (item.entity, item.gravity.carrier);
        let Some(body) = platforms.bodies.get(entity).filter(|it| it.rotation.is_finite()) else {
            continue;
        };
        let state = &mut *item.state;
        let up = y_axis(item.fallen.upright);
        let is_firm = |other: &Entity| {
            platforms.bodies.get(*other).is_some_and(|it| {
                let coupling = platforms.coupling_with(*other, &it, mass_of(item.mass), planet);
                !matches!(coupling, Coupling::Friction { .. })
            })
        };
        let (mut is_touching, mut support) = (false, None::<(f32, Entity)>);
        for pair in contacts.contact_pairs_with(entity) {
            let is_first = pair.collider1 == entity;
            let (other, sign) = if is_first { (pair.body2, -1.0) } else { (pair.body1, 1.0) };
            if pair.is_touching() && pair.generates_constraints() {
                is_touching = true;
                let rises = pair.manifolds.iter().map(|it| sign * it.normal.dot(up));
                let found = rises.reduce(f32::max).zip(other.filter(is_firm));
                support = support.into_iter().chain(found).max_by(|a, b| a.0.total_cmp(&b.0));
            }
        }

        let air_time = if is_touching { 0.0 } else { state.contacts.air_time + step.seconds };
        let old_carrier = state.carrier;
        state.clear_contacts();
        (state.contacts.air_time, state.contacts.step_lift) = (air_time, 0.0);
        (state.jump.buffered_press_age, state.dynamics.load) = (None, None);
        state.position = body.position;
        state.orientation.frame =
            (body.rotation * Quat::from_rotation_y(-state.orientation.body_yaw)).normalize();
        state.orientation.is_aligning = true;
        state.flight.path = FlightPath::Ballistic;
        let resting = support.map(|(_, body)| (body, Coupling::Full));
        let attachment = resting
            .or(planet.map(|body| (body, Coupling::CentreOfMass)))
            .map(|(body, coupling)| Attachment { body, coupling, is_locked: true });
        // The body's own velocity leaves out that of ground which the game moves by writing its pose.
        let external =
            |carrier: Option<Carrier>| carrier.map_or(Vec3::ZERO, |it| it.external_velocity());
        let world_velocity = body.velocity + external(old_carrier);
        platforms.attach(state, item.shape, attachment, step.seconds, |sample| {
            is_plausible_move(sample, world_velocity)
        });
        if let Some((new, old)) =
            state.carrier.as_mut().zip(old_carrier).filter(|(new, old)| new.body == old.body)
        {
            new.keep_external_motion(&old);
        }
        state.velocity = world_velocity - state.frame_velocity();
        state.achieved_velocity = state.velocity;
        if let Ok(mut velocity) = access.p1().get_mut(entity) {
            let handed_over = external(old_carrier) - external(state.carrier);
            if handed_over != Vec3::ZERO {
                velocity.0 += handed_over;
            }
            state.sync.written_velocity = velocity.0;
        }

        item.fallen.spin = Some(body.angular_velocity);
        item.motion.set_if_neq(WalkerMotion::of(state));
        *item.report = TickReport { is_lean_disabled: true, ..default() };
        if item.intent.jump || item.intent.turn != Vec3::ZERO {
            (item.intent.jump, item.intent.turn) = (false, Vec3::ZERO);
        }
    }
}

/// After the move of each walker that is getting up: forgets its fall once it is upright, or has been seated.
pub(crate) fn finish_getting_up(
    mut walkers: Query<(Entity, &mut Fallen, &WalkerState, Has<Suspended>), Without<LimpBody>>,
    gravities: Query<(&LocalGravity, Option<&GravityScale>)>,
    mut commands: Commands,
) {
    for (walker, mut fallen, state, is_suspended) in &mut walkers {
        let up = gravities.get(walker).ok().and_then(|(it, scale)| scaled_gravity(it, scale).up);
        let turn = up.map_or(Quat::IDENTITY, |up| shortest_arc(y_axis(fallen.upright), up));
        *fallen = Fallen { upright: (turn * fallen.upright).normalize(), spin: None };
        if is_suspended || !state.orientation.is_aligning {
            commands.entity(walker).try_remove::<Fallen>();
        }
    }
}
