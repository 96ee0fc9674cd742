//! Puts a body on its orbit as soon as it gets a [`KeplerOrbit`], without waiting for a tick.
//!
//! A game can then read a new planet's position and velocity straight away, in order to spawn things on it.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::place_body;

use super::{
    edits::OrbitEdits,
    settings::{KeplerOrbit, OrbitClock},
    target_poses::TargetFinder,
    teleport::BodyState,
};
use crate::{FieldMotion, field::placement::place_one_field};

/// Makes the body of a new orbit kinematic, and moves it to its position on that orbit.
pub(crate) fn on_orbit_added(added: On<Add, KeplerOrbit>, mut commands: Commands) {
    commands.run_system_cached_with(make_kinematic, added.entity);
    commands.run_system_cached_with(place_on_orbit, added.entity);
}

/// Makes a static or dynamic body kinematic. A required component doesn't replace a `RigidBody` that is there already.
fn make_kinematic(In(body): In<Entity>, rigid_bodies: Query<&RigidBody>, mut commands: Commands) {
    if rigid_bodies.get(body).is_ok_and(|rigid_body| !rigid_body.is_kinematic()) {
        commands.entity(body).try_insert(RigidBody::Kinematic);
    }
}

/// Sets a body's pose, velocities and `Transform` from its orbit, and updates the fields on and below the body.
fn place_on_orbit(
    In(body): In<Entity>,
    mut access: ParamSet<(
        TargetFinder,
        Query<(BodyState, &mut Transform)>,
        Query<&mut FieldMotion>,
    )>,
    parents: Query<&ChildOf>,
    children: Query<&Children>,
    mut commands: Commands,
) {
    let finder = access.p0();
    let tracks = finder.resolver.resolve([body].into_iter());
    let Some(target) = tracks.get(body).and_then(|track| finder.target(&tracks, track)) else {
        return;
    };
    let mut local = Transform::from_translation(target.position).with_rotation(target.rotation);
    if let Ok(parent) = parents.get(body) {
        let parent = GlobalTransform::from(finder.resolver.poses.get(parent.parent()).0);
        local = GlobalTransform::from(local).reparented_to(&parent);
    }
    if let Ok((mut state, mut transform)) = access.p1().get_mut(body) {
        state.teleport_to(&target);
        (transform.translation, transform.rotation) = (local.translation, local.rotation);
    }
    for entity in children.iter_descendants(body).chain([body]) {
        if let Ok(mut motion) = access.p2().get_mut(entity) {
            // Replace the stored velocity, so that the jump to orbital speed isn't measured as an acceleration. The
            // velocity of a nested field isn't known here, so its measurement starts afresh.
            motion.velocity = (entity == body).then_some(target.previous_velocity);
            commands.run_system_cached_with(place_one_field, entity);
        }
    }
}

/// How many of the seconds on a body's clock are a skip that no tick has applied yet.
pub fn pending_skip(world: &World, body: Entity) -> f64 {
    let both = world.get_resource::<OrbitEdits>().zip(world.get::<OrbitClock>(body));
    both.map_or(0.0, |(edits, clock)| edits.pending_skip(body, clock.seconds))
}

/// Adds a `skip` to a clock that has just been loaded. The next tick applies it, to the riders too.
pub fn load_skip(world: &mut World, body: Entity, skip: f64) {
    world.resource_mut::<OrbitEdits>().load(body, skip);
    world.get_mut::<OrbitClock>(body).into_iter().for_each(|mut clock| clock.seconds += skip);
}

/// Puts a body where its clock and its orbit now say, as a load does: nothing that it carries is moved.
pub fn load_orbit(world: &mut World, body: Entity) {
    _ = world.run_system_cached_with(place_on_orbit, body);
    if let (Some(&position), Some(&rotation)) =
        (world.get::<Position>(body), world.get::<Rotation>(body))
    {
        place_body(world, body, position.0, rotation.0);
    }
}
