//! Moons on `KeplerOrbit` rails, and predictions of a satellite's path among them.

use std::f32::consts::TAU;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{Entry, G, headless};

const PLANET_RADIUS: f32 = 200.0;
const MOON_RADIUS: f32 = 5.0;
/// The radius of the innermost moon's orbit, and the gap to each next one, in metres.
const FIRST_ORBIT: f32 = 1000.0;
const ORBIT_GAP: f32 = 30.0;
const PREDICTED_SECONDS: f32 = 10.0;

/// Which part of a moon is on a child entity.
#[derive(Clone, Copy)]
pub(crate) enum OnChild {
    Nothing,
    Field,
    /// The field pulls toward the colliders below it, as in a loaded scene.
    Collider,
}

/// Whether the latest prediction gave a path that hits nothing.
#[derive(Resource, Default)]
struct IsPathClear(bool);

pub(crate) fn entry(count: usize, on_child: OnChild) -> Entry {
    let mut app = headless(|app| _ = app.add_plugins(PlanetGravityPlugin));
    let world = app.insert_resource(Gravity::ZERO).world_mut();
    let pull = GravityField::inverse_square(PLANET_RADIUS, G);
    let planet = world.spawn((RigidBody::Static, Collider::sphere(PLANET_RADIUS), pull)).id();
    let mut random = fastrand::Rng::with_seed(1);
    for index in 0..count {
        let radius = FIRST_ORBIT + ORBIT_GAP * index as f32;
        let orbit = KeplerOrbit { phase: TAU * random.f32(), ..KeplerOrbit::new(planet, radius) };
        let mut moon = world.spawn(orbit);
        let collider = Collider::sphere(MOON_RADIUS);
        let field = GravityField::planet(MOON_RADIUS, 2.0);
        match on_child {
            OnChild::Nothing => moon.insert((collider, field)),
            OnChild::Field => moon.insert(collider).with_child((field, Transform::IDENTITY)),
            OnChild::Collider => moon
                .insert(GravityField::around(GravityShape::Collider, 0.0, 2.0, MOON_RADIUS))
                .with_child((collider, Transform::IDENTITY)),
        };
    }
    let inspect = |world: &mut World, tick: u32| {
        let mut moons = world.query_filtered::<&LinearVelocity, With<KeplerOrbit>>();
        let has_stopped = tick > 0 && moons.iter(world).any(|velocity| velocity.length() < 1.0);
        if has_stopped { Err("a moon stands still".into()) } else { Ok(()) }
    };
    Entry { app, inspect: Box::new(inspect) }
}

/// The same scene with a satellite in a low orbit, whose path is predicted in every tick.
pub(crate) fn with_prediction(count: usize) -> Entry {
    let mut app = entry(count, OnChild::Nothing).app;
    let radius = 2.0 * PLANET_RADIUS;
    let satellite = (
        RigidBody::Dynamic,
        Collider::sphere(1.0),
        Transform::from_translation(Vec3::X * radius),
        LinearVelocity(Vec3::Z * PLANET_RADIUS * (G / radius).sqrt()),
    );
    let satellite = app.world_mut().spawn(satellite).id();
    let predict = move |predictor: BodyPredictor, mut is_clear: ResMut<IsPathClear>| {
        let path = predictor.predict(satellite, PathFrame::World, PREDICTED_SECONDS);
        is_clear.0 = path.is_some_and(|path| path.hit.is_none());
    };
    app.init_resource::<IsPathClear>().add_systems(Update, predict);
    let inspect = |world: &mut World, tick: u32| {
        let is_right = tick == 0 || world.resource::<IsPathClear>().0;
        if is_right { Ok(()) } else { Err("the satellite has no clear path".into()) }
    };
    Entry { app, inspect: Box::new(inspect) }
}
