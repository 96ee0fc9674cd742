//! Balls in flight, and the predictor.

use std::{hint::black_box, time::Instant};

use avian3d::prelude::*;
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_planetwalk::prelude::*;

use crate::{Entry, headless, race::Timings, random_vector};

fn random_shot(random: &mut fastrand::Rng, from: Vec3) -> BallShot {
    let [curl, top, rifle] = (random_vector(random) * 150.0).to_array();
    let direction =
        random_vector(random).with_y(0.0).normalize_or(Vec3::X).with_y(0.8 + random.f32());
    BallShot::new(Ball::baseball(), from, Launch::new(direction, 35.0, Spin { curl, top, rifle }))
}

/// Baseballs over a floor that they don't reach, or plain spheres with the same start.
pub(crate) fn entry(count: usize, are_balls: bool) -> Entry {
    let mut app = headless(|app| {
        if are_balls {
            app.add_plugins(MagnusProjectilePlugin);
        }
    });
    let world = app.world_mut();
    world.spawn((
        RigidBody::Static,
        Collider::cuboid(2000.0, 2.0, 2000.0),
        Transform::from_xyz(0.0, -60.0, 0.0),
    ));
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..count {
        let from = random_vector(random) * vec3(200.0, 5.0, 200.0);
        let BallShot { ball, launch, .. } = random_shot(random, from);
        let motion = (
            LinearVelocity(launch.direction.normalize() * launch.speed),
            AngularVelocity(random_vector(random) * 150.0),
        );
        let mut body = world.spawn((Transform::from_translation(from), motion));
        if are_balls {
            body.insert(ball);
        } else {
            body.insert((RigidBody::Dynamic, Collider::sphere(ball.radius)));
        }
    }
    let inspect = |world: &mut World, _| {
        let has_landed = world.query::<&BallFlight>().iter(world).any(|flight| flight.rolling);
        if has_landed { Err("a ball has landed".into()) } else { Ok(()) }
    };
    Entry { app, inspect: Box::new(inspect) }
}

/// The times of 3 s predictions, and of aiming at where they end, low and high in turn.
pub fn time_predictor() -> Result<[Timings; 2], AimError> {
    let mut app = entry(0, true).app;
    app.update();
    let mut state = SystemState::<BallPredictor>::new(app.world_mut());
    let predictor = state.get(app.world()).expect("the ball plugin was added");
    let random = &mut fastrand::Rng::with_seed(2);
    let [mut predictions, mut solutions] = [Vec::new(), Vec::new()];
    for arc in [AimArc::Low, AimArc::High].repeat(200) {
        let shot = random_shot(random, Vec3::ZERO);
        let start = Instant::now();
        let path = black_box(predictor.predict(&BallShot { max_time: 3.0, ..shot.clone() }));
        predictions.push(start.elapsed().as_secs_f64());
        let start = Instant::now();
        black_box(predictor.aim(&shot, path.line().last().unwrap_or_default(), arc)?);
        solutions.push(start.elapsed().as_secs_f64());
    }
    Ok([predictions, solutions].map(Timings::new))
}

/// No ball flies, but each tick predicts the first 3 s of `count` shots.
pub(crate) fn predictions(count: usize) -> Entry {
    let mut app = entry(0, true).app;
    let mut random = fastrand::Rng::with_seed(2);
    app.add_systems(Update, move |predictor: BallPredictor| {
        for _ in 0..count {
            let shot = BallShot { max_time: 3.0, ..random_shot(&mut random, Vec3::ZERO) };
            black_box(predictor.predict(&shot));
        }
    });
    Entry::unchecked(app)
}
