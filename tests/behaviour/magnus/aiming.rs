//! Predicting and aiming throws.

use bevy::ecs::system::SystemState;

use crate::{movement::platforms::travelling_planet, support::harness::*};

pub fn ask<T>(sim: &mut Sim, question: impl FnOnce(&BallPredictor) -> T) -> T {
    let mut state = SystemState::<BallPredictor>::new(sim.world_mut());
    question(&state.get(sim.world()).unwrap())
}

fn random_shot(
    random: &mut fastrand::Rng,
    stage: Transform,
    height: f32,
    top_speed: f32,
) -> BallShot {
    let mut ball = [Ball::baseball, Ball::golf, Ball::football, Ball::tennis, Ball::table_tennis]
        [random.usize(..5)]();
    let force = 3.0 * ball.mass;
    match random.u8(..8) {
        0 => ball.model = FlightModel::Arcade { force },
        1 => ball.model = FlightModel::ArcadeLocked { force },
        _ => {}
    }
    let [curl, top, rifle] = (random_vector(random) * 3.0 / ball.radius).to_array();
    let direction =
        Quat::from_euler(EulerRot::YXZ, 6.3 * random.f32(), 1.6 * random.f32() - 0.15, 0.0);
    let speed = 6.0 + random.f32() * (top_speed - 6.0);
    let launch =
        Launch::new(stage.rotation * direction * Vec3::NEG_Z, speed, Spin { curl, top, rifle });
    let layers = CollisionLayers::new(2, 1);
    BallShot { layers, ..BallShot::new(ball, stage * (Vec3::Y * height), launch) }
}

/// A windy planet of 20 m, which may travel and spin.
fn windy_planet(moves: bool) -> (Sim, Entity) {
    let mut sim = Sim::new();
    let planet = travelling_planet(&mut sim, false, vec3(0.1, 0.05, 0.0));
    if !moves {
        sim.insert(planet, (RigidBody::Static, LinearVelocity::ZERO, AngularVelocity::ZERO));
    }
    sim.insert(planet, PlanetAtmosphere { wind: vec3(3.0, 0.0, -2.0), ..default() });
    sim.update();
    sim.stage.translation = sim.position(planet);
    (sim, planet)
}

/// How near to its target each ball comes in real flight, over the ground of `world`.
fn misses(sim: &mut Sim, world: Entity, shots: &[(BallShot, Vec3)], seconds: f32) -> Vec<f32> {
    let (origin, to_world) = (sim.position(world), sim.get::<Rotation>(world).0.inverse());
    let balls: Vec<_> = shots.iter().map(|(shot, _)| sim.spawn(shot.bundle())).collect();
    let mut last: Vec<_> = shots.iter().map(|(shot, _)| to_world * (shot.from - origin)).collect();
    let mut nearest = vec![f32::INFINITY; shots.len()];
    sim.watch(seconds, |sim| {
        for (index, &ball) in balls.iter().enumerate() {
            let (now, target) =
                (sim.position_on(world, ball), to_world * (shots[index].1 - origin));
            let leg = Segment3d::new(std::mem::replace(&mut last[index], now), now);
            nearest[index] = nearest[index].min(leg.closest_point(target).distance(target));
        }
    });
    nearest
}

#[test]
fn the_prediction_is_within_a_centimetre_of_the_flight_up_to_the_first_hit() {
    for moves in [false, true] {
        let (mut sim, planet) = windy_planet(moves);
        let mut random = fastrand::Rng::with_seed(2);
        let shots: Vec<_> =
            (0..40).map(|_| random_shot(&mut random, sim.stage, 21.5, 13.0)).collect();
        let paths = ask(&mut sim, |predictor| {
            shots.iter().map(|shot| predictor.predict(shot)).collect::<Vec<_>>()
        });
        let balls: Vec<_> = shots.iter().map(|shot| sim.spawn(shot.bundle())).collect();
        sim.record::<BallImpact>();
        for tick in 1..400 {
            sim.update();
            for (&ball, path) in
                balls.iter().zip(&paths).filter(|(_, path)| tick + 1 < path.points.len())
            {
                assert_near!(sim.position(ball).distance(path.points[tick].position), 0.0, 0.01);
                if tick == 20 {
                    let rest =
                        ask(&mut sim, |predictor| predictor.predict_flight(ball, 20.0)).unwrap();
                    let ends = [&rest, path].map(|path| path.points.last().unwrap().position);
                    assert_near!(ends[0].distance(ends[1]), 0.0, 0.05);
                }
            }
        }
        let impacts = sim.recorded::<BallImpact>();
        for (&ball, path) in balls.iter().zip(&paths).filter(|(_, path)| path.points.len() < 390) {
            let (hit, end) = (path.hit.unwrap(), path.points.last().unwrap());
            let impact = impacts.iter().find(|impact| impact.entity == ball).unwrap();
            assert_eq!(hit.body, planet);
            assert_near!(
                hit.point.distance(impact.hit.point),
                0.0,
                if moves { 0.05 } else { 0.01 }
            );
            assert_near!(end.over_ground.distance(sim.stage.translation), 20.07, 0.06);
        }
    }
}

#[test]
fn the_solver_hits_nearly_all_of_a_thousand_reachable_targets() {
    let mut flat = Sim::new().tilted(odd_tilt());
    let floor = flat.block([-500.0, -1.0, -500.0], [500.0, 0.0, 500.0]);
    flat.insert_resource(Air { wind: odd_tilt() * vec3(4.0, 0.0, 1.0), ..default() }).update();
    let worlds = [
        ((flat, floor), 1.0, 35.0, 500),
        (windy_planet(false), 21.0, 15.0, 350),
        (windy_planet(true), 21.0, 15.0, 150),
    ];
    let mut random = fastrand::Rng::with_seed(11);
    let mut hit = 0;
    for ((mut sim, world), height, top_speed, count) in worlds {
        let stage = sim.stage;
        let shots: Vec<_> = ask(&mut sim, |predictor| {
            let aimed = |index: usize| {
                let mut shot = BallShot {
                    max_time: 8.0,
                    ..random_shot(&mut random, stage, height, top_speed)
                };
                let points = predictor.predict(&shot).points;
                let target = points[random.usize(points.len() / 10..points.len())].over_ground;
                shot.launch.direction = Vec3::ZERO;
                shot.launch =
                    predictor.aim(&shot, target, [AimArc::Low, AimArc::High][index % 2]).ok()?;
                Some((shot, target))
            };
            (0..count).filter_map(aimed).collect()
        });
        let hits =
            misses(&mut sim, world, &shots, 8.1).into_iter().filter(|miss| *miss < 0.05).count();
        println!("{} of {count} solved, {hits} hit", shots.len());
        hit += hits;
    }
    assert!(hit >= 990, "{hit}");
}

#[test]
fn the_solver_goes_low_or_high_round_a_wall_or_says_why_not() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.insert_resource(Air::VACUUM).update();
    let on_stage = |x, y, z| odd_tilt() * vec3(x, y, z);
    let shot = BallShot::new(
        Ball::football(),
        on_stage(0.0, 1.0, 0.0),
        Launch::new(Vec3::ZERO, 20.0, Spin::NONE),
    );
    let elevation = |sim: &mut Sim, target, arc| {
        let launch = ask(sim, |predictor| predictor.aim(&shot, target, arc))?;
        Ok(90.0 - degrees_between(launch.direction, on_stage(0.0, 1.0, 0.0)))
    };
    // Half the greatest range is reached at 15° and at 75°.
    let target = on_stage(0.0, 1.0, -200.0 / G);
    assert_near!(elevation(&mut sim, target, AimArc::Low).unwrap(), 15.0, 0.02);
    assert_near!(elevation(&mut sim, target, AimArc::High).unwrap(), 75.0, 0.02);
    assert_near!(elevation(&mut sim, on_stage(0.0, 9.0, 0.0), AimArc::Low).unwrap(), 90.0, 0.1);
    assert!(elevation(&mut sim, on_stage(0.0, 0.0, -15.0), AimArc::Low).unwrap() < 10.0);
    for target in [on_stage(0.0, 1.0, -41.0), Vec3::NAN, shot.from] {
        assert_eq!(elevation(&mut sim, target, AimArc::Low), Err(AimError::OutOfReach));
    }

    let wall = sim.block([-5.0, 0.0, -10.2], [5.0, 6.0, -10.0]);
    sim.update();
    assert_near!(elevation(&mut sim, target, AimArc::Low).unwrap(), 75.0, 0.02);
    sim.block([-5.0, 6.0, -10.2], [5.0, 60.0, -10.0]);
    sim.update();
    let blocked = elevation(&mut sim, target, AimArc::Low);
    assert!(matches!(blocked, Err(AimError::Blocked(hit)) if hit.body == wall), "{blocked:?}");
}

#[test]
fn the_solver_reaches_over_the_horizon() {
    let (mut sim, planet) = windy_planet(false);
    let launch = Launch::new(Vec3::ZERO, 17.0, Spin::curl_left(60.0));
    let shot = BallShot {
        layers: CollisionLayers::new(2, 1),
        ..BallShot::new(Ball::baseball(), sim.stage * (Vec3::Y * 21.0), launch)
    };
    let shots = [50.0, 90.0, 120.0].map(|degrees: f32| {
        let target = sim.stage * (Quat::from_rotation_z(degrees.to_radians()) * Vec3::Y * 20.3);
        let launch = ask(&mut sim, |predictor| predictor.aim(&shot, target, AimArc::Low)).unwrap();
        (BallShot { launch, ..shot.clone() }, target)
    });
    assert!(misses(&mut sim, planet, &shots, 8.0).iter().all(|miss| *miss < 0.05));
}

#[test]
fn bad_shots_give_finite_paths() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.update();
    let good =
        BallShot::new(Ball::golf(), odd_tilt() * Vec3::Y, Launch::new(Vec3::X, 10.0, Spin::NONE));
    for bad in [f32::NAN, f32::INFINITY, -1.0, 0.0] {
        for shot in [
            BallShot { from: Vec3::splat(bad), ..good.clone() },
            BallShot { max_time: bad, ..good.clone() },
            BallShot { gravity_scale: bad, ..good.clone() },
            BallShot { ball: Ball { mass: bad, radius: bad, ..default() }, ..good.clone() },
            BallShot {
                launch: Launch::new(Vec3::splat(bad), bad, Spin::topspin(bad)),
                ..good.clone()
            },
        ] {
            ask(&mut sim, |predictor| {
                assert!(predictor.predict(&shot).line().all(Vec3::is_finite));
                let aimed = predictor.aim(&shot, Vec3::X * 3.0, AimArc::High);
                assert!(aimed.ok().is_none_or(|launch| launch.direction.is_finite()));
            });
        }
    }
}
