//! Puts a body on its rails when it is new, or when its time, its settings or its hub have been changed.
//!
//! The dynamic bodies that it carries keep their place and their velocity over its ground. Walkers follow
//! any carrier by themselves.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::{
    Bodies, WorldPoses,
    avian_compat::{ExternalEdits, InterpolationReset},
};
use planetwalk_core::math::angle_of;

use super::{
    drive::{Berth, Berths, Timetable},
    settings::{KeplerOrbit, OrbitClock},
};
use crate::{FieldMotion, LocalGravity, placement::place_one};

/// A body that is further from its berth than these, in metres and radians, was not taken there by a step.
const SLACK: (f32, f32) = (1e-3, 3e-3);
/// A jump beyond these is not drawn as a move.
const LEAP: (f32, f32) = (2.0, 0.05);
/// A crate in a ship on a moon is two carriers deep.
const DEEPEST_CARGO: usize = 8;

struct Jump {
    from: Vec3,
    velocity_before: Vec3,
    turn: Quat,
    to: Berth,
    is_leap: bool,
}

type Body = (
    (&'static mut Position, &'static mut Rotation),
    (&'static mut LinearVelocity, &'static mut AngularVelocity),
);

/// Returns the bodies that it has moved.
pub(crate) fn take_berths(
    berths: Res<Berths>,
    mut bodies: Query<(Body, InterpolationReset)>,
    orbits: Query<(Ref<KeplerOrbit>, Ref<OrbitClock>)>,
    gravities: Query<(Entity, &LocalGravity, &RigidBody)>,
    edits: ExternalEdits,
) -> Vec<Entity> {
    let is_reset =
        orbits.iter().any(|(orbit, clock)| edits.contains(&orbit) || edits.contains(&clock));
    let (mut jumps, mut moved) = (EntityHashMap::new(), Vec::new());
    for berth in &berths.0 {
        let Ok((((mut position, mut rotation), (mut velocity, mut spin)), mut easing)) =
            bodies.get_mut(berth.body)
        else {
            continue;
        };
        let turn = berth.rotation * rotation.0.inverse();
        let rounding = 8.0 * f32::EPSILON * berth.position.length();
        let (distance, angle) = (position.distance(berth.position) - rounding, angle_of(turn));
        if distance <= SLACK.0 && angle <= SLACK.1 {
            continue;
        }
        let is_leap = distance > LEAP.0 || angle > LEAP.1;
        // One that the game has moved by hand left its riders where it belongs.
        let has_strayed = !is_reset && (edits.contains(&position) || edits.contains(&rotation));
        if !has_strayed && (distance + angle + velocity.length()).is_finite() {
            let (from, velocity_before) = (position.0, velocity.0);
            jumps.insert(berth.body, Jump { from, velocity_before, turn, to: *berth, is_leap });
        }
        (position.0, rotation.0) = (berth.position, berth.rotation);
        (velocity.0, spin.0) = (berth.arriving, berth.spin);
        if is_leap {
            easing.reset();
        }
        moved.push(berth.body);
    }
    if jumps.is_empty() {
        return moved;
    }

    let carrier_of = |body: &Entity| gravities.get(*body).ok()?.1.carrier;
    for (rider, ..) in gravities.iter().filter(|rider| rider.2.is_dynamic()) {
        let carriers = std::iter::successors(carrier_of(&rider), carrier_of).take(DEEPEST_CARGO);
        let jump = carriers.filter_map(|carrier| jumps.get(&carrier)).next();
        let (Some(jump), Ok((body, mut easing))) = (jump, bodies.get_mut(rider)) else {
            continue;
        };
        let ((mut position, mut rotation), (mut velocity, mut spin)) = body;
        position.0 = jump.to.position + jump.turn * (position.0 - jump.from);
        rotation.0 = (jump.turn * rotation.0).normalize();
        velocity.0 = jump.to.arriving + jump.turn * (velocity.0 - jump.velocity_before);
        spin.0 = jump.turn * spin.0;
        if jump.is_leap {
            easing.reset();
        }
        moved.push(rider);
    }
    moved
}

/// The change of velocity in a jump is no acceleration.
pub(crate) fn restart_fields(
    In(mut moved): In<Vec<Entity>>,
    mut fields: Query<(Entity, &mut FieldMotion)>,
    (poses, bodies): (WorldPoses, Bodies),
) {
    if moved.is_empty() {
        return;
    }
    moved.sort_unstable();
    for (field, mut motion) in &mut fields {
        let (pose, carrier) = poses.get(field);
        if let Some(body) = carrier.filter(|body| moved.binary_search(body).is_ok()) {
            motion.velocity = bodies.get(body).map(|body| body.velocity_at(pose.translation));
        }
    }
}

/// A game can ask where a new planet is, and how fast, in order to spawn things on it.
pub(crate) fn notice_new_orbit(added: On<Add, KeplerOrbit>, mut commands: Commands) {
    commands.run_system_cached_with(make_kinematic, added.entity);
    commands.run_system_cached_with(place_new, added.entity);
}

fn make_kinematic(In(body): In<Entity>, kinds: Query<&RigidBody>, mut commands: Commands) {
    if kinds.get(body).is_ok_and(|kind| !kind.is_kinematic()) {
        commands.entity(body).try_insert(RigidBody::Kinematic);
    }
}

fn place_new(
    In(body): In<Entity>,
    mut access: ParamSet<(Timetable, Query<(Body, &mut Transform)>, Query<&mut FieldMotion>)>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
    mut commands: Commands,
) {
    let timetable = access.p0();
    let rails = timetable.orbits.leading_to([body].into_iter());
    let Some(berth) = rails.track_of(body).and_then(|track| timetable.berth(&rails, track)) else {
        return;
    };
    let mut local = Transform::from_translation(berth.position).with_rotation(berth.rotation);
    if let Ok(parent) = parents.get(body) {
        let parent = GlobalTransform::from(timetable.orbits.poses.get(parent.parent()).0);
        local = GlobalTransform::from(local).reparented_to(&parent);
    }
    if let Ok((parts, mut transform)) = access.p1().get_mut(body) {
        let ((mut position, mut rotation), (mut velocity, mut spin)) = parts;
        (position.0, rotation.0) = (berth.position, berth.rotation);
        (velocity.0, spin.0) = (berth.arriving, berth.spin);
        (transform.translation, transform.rotation) = (local.translation, local.rotation);
    }
    for part in children.iter_descendants(body).chain([body]) {
        if let Ok(mut motion) = access.p2().get_mut(part) {
            motion.velocity = (part == body).then_some(berth.arriving);
            commands.run_system_cached_with(place_one, part);
        }
    }
}
