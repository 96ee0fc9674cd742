//! Predicting a shot to its end, aiming a putt, and the seams and the wind on the way.

use super::{aiming::ask, flight::open_air};
use crate::{
    movement::platforms::travelling_planet,
    support::{harness::*, scenes::*},
};

fn shot(sim: &Sim, ball: Ball, from: Vec3, velocity: Vec3, spin: Spin) -> BallShot {
    let launch = Launch::new(sim.staged(velocity), velocity.length(), spin);
    BallShot { layers: CollisionLayers::new(2, 1), ..BallShot::new(ball, sim.stage * from, launch) }
}

/// A mesh that slopes by up to 3 %, with its middle at the height of zero.
fn rolling_green(sim: &mut Sim) -> Entity {
    let mut mesh = Plane3d::default().mesh().size(40.0, 40.0).subdivisions(39).build();
    let corners = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let corners = Vec::from_iter(corners.iter().map(|&[x, _, z]| [x, height_of_green(x, z), z]));
    mesh.insert_attribute(Mesh::ATTRIBUTE_POSITION, corners);
    let green = sim.solid(Collider::trimesh_from_mesh(&mesh).unwrap(), default());
    sim.insert(green, BallSurface::green())
}

fn height_of_green(x: f32, z: f32) -> f32 {
    0.02 * x + 0.05 * (0.4 * z).sin()
}

#[test]
fn a_prediction_goes_through_bounces_and_the_roll_to_where_the_ball_stops() {
    for hertz in [64.0, 120.0] {
        let mut sim = open_air(90.0, odd_tilt());
        sim.set_tick_rate(hertz);
        rolling_green(&mut sim);
        let board = sim.block([0.8, -1.0, -9.0], [1.0, 1.0, 9.0]);
        let pose = sim.stage * at(0.0, 0.0, -2.0);
        let gate =
            sim.spawn((Collider::cuboid(1.0, 0.4, 0.05), Sensor, CollisionEventsEnabled, pose));
        sim.run(0.1);
        let mut random = fastrand::Rng::with_seed(8);
        let shots = Vec::from_iter((0..30).map(|index| {
            let rise = if index % 2 == 0 { 0.0 } else { 3.0 * random.f32() };
            let velocity = vec3(3.0 * random.f32() - 1.0, rise, -1.0 - 3.0 * random.f32());
            shot(&sim, Ball::golf(), Vec3::Y * 0.0214, velocity, Spin::backspin(60.0 * rise))
        }));
        let paths = ask(&mut sim, |predictor| {
            Vec::from_iter(shots.iter().map(|it| predictor.predict_to_rest(it)))
        });
        let balls = Vec::from_iter(shots.iter().map(|shot| sim.spawn(shot.bundle())));
        sim.record::<BallImpact>();
        sim.record::<CollisionStart>();
        sim.run(0.5);
        let rest_of = |predictor: &BallPredictor, ball| {
            predictor.predict_flight_to_rest(ball, 20.0).unwrap().rest
        };
        let later = ask(&mut sim, |predictor| {
            Vec::from_iter(balls.iter().map(|it| rest_of(predictor, *it)))
        });
        sim.until(15.0, |sim| balls.iter().all(|ball| sim.has::<Sleeping>(*ball)));
        for ((&ball, path), later) in balls.iter().zip(&paths).zip(later) {
            for rest in [path.rest, later] {
                assert_near!(rest.unwrap().distance(sim.position(ball)), 0.0, 0.02, "{hertz} Hz");
            }
            let impacts = sim.recorded::<BallImpact>().into_iter().filter(|it| it.entity == ball);
            assert_eq!(
                Vec::from_iter(impacts.map(|it| it.hit.body)),
                Vec::from_iter(path.bounces.iter().map(|it| it.hit.body))
            );
            let crossed =
                sim.recorded::<CollisionStart>().into_iter().filter(|it| it.collider2 == ball);
            assert_eq!(
                Vec::from_iter(crossed.map(|it| it.collider1)),
                Vec::from_iter(path.sensors.iter().map(|it| it.sensor))
            );
        }
        assert!(paths.iter().any(|path| path.bounces.iter().any(|it| it.hit.body == board)));
        assert!(paths.iter().any(|path| path.sensors.iter().any(|it| it.sensor == gate)));
    }
}

#[test]
fn a_putt_is_aimed_on_a_sloping_green_and_on_a_small_or_travelling_planet() {
    let radius = Ball::golf().radius;
    let mut green = open_air(64.0, odd_tilt());
    let ground = rolling_green(&mut green);
    let on_green = [(0.0, -4.0), (3.0, 5.0), (-6.0, -1.0), (0.0, 1.0)]
        .map(|(x, z)| vec3(x, height_of_green(x, z), z));
    let mut worlds = vec![(green, ground, Vec3::ZERO, on_green.to_vec())];
    for travels in [false, true] {
        let mut sim = Sim::new();
        let size = if travels { 20.0 } else { 3.0 };
        let planet = if travels {
            travelling_planet(&mut sim, false, Vec3::Y * 0.05)
        } else {
            sim.planet(Vec3::ZERO, size)
        };
        sim.insert(planet, BallSurface::green());
        sim.update();
        sim.stage = Transform::from_translation(sim.position(planet)).with_rotation(odd_tilt());
        let targets =
            [2.0, 6.0].map(|metres: f32| Quat::from_rotation_x(metres / size) * Vec3::Y * size);
        worlds.push((sim, planet, Vec3::Y * size, targets.to_vec()));
    }
    for (mut sim, world, tee, targets) in worlds {
        sim.frames(usize::from(tee == Vec3::ZERO));
        let putts = Vec::from_iter(
            pairs(targets, [AimArc::Roll, AimArc::RollToRest]).into_iter().map(|(target, arc)| {
                let mut putt =
                    shot(&sim, Ball::golf(), tee + Vec3::Y * radius, Vec3::X * 5.0, Spin::NONE);
                let target = sim.stage * target;
                putt.launch = ask(&mut sim, |predictor| predictor.aim(&putt, target, arc)).unwrap();
                assert!(arc == AimArc::RollToRest || putt.launch.speed == 5.0);
                (putt, sim.get::<Rotation>(world).0.inverse() * (target - sim.position(world)), arc)
            }),
        );
        let balls = Vec::from_iter(putts.iter().map(|putt| sim.spawn(putt.0.bundle())));
        let seen = sim
            .watch(8.0, |sim| Vec::from_iter(balls.iter().map(|it| sim.position_on(world, *it))));
        for (index, (_, target, arc)) in putts.into_iter().enumerate() {
            let legs = seen.windows(2).map(|pair| Segment3d::new(pair[0][index], pair[1][index]));
            let miss = match arc {
                AimArc::Roll => {
                    smallest(legs.map(|leg| leg.closest_point(target).distance(target)))
                }
                _ => seen.last().unwrap()[index].distance(target),
            };
            assert!(miss < radius + 0.015, "{arc:?} misses {target} by {miss}");
        }
    }
}

#[test]
fn a_putt_that_cannot_get_there_says_why() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let wall = sim.block([-90.0, 0.0, -2.0], [90.0, 1.0, -2.2]);
    sim.update();
    let putt = shot(&sim, Ball::golf(), Vec3::Y * 0.0214, Vec3::X * 4.0, Spin::NONE);
    let mut aim = |target: Vec3| {
        ask(&mut sim, |predictor| predictor.aim(&putt, odd_tilt() * target, AimArc::Roll))
    };
    assert!(matches!(aim(Vec3::NEG_Z * 3.0), Err(AimError::Blocked(hit)) if hit.body == wall));
    for target in [Vec3::Z * 9.0, vec3(0.0, 1.0, 2.0), Vec3::NAN] {
        assert_eq!(aim(target), Err(AimError::OutOfReach));
    }
}

#[test]
fn seams_and_gusts_bend_a_flight_and_the_predictor_and_the_solver_know_it() {
    let mut sim = open_air(90.0, odd_tilt());
    let across = sim.staged(Vec3::X);
    let gusts = move |place: Vec3, seconds: f32| {
        across * f32::from(place.dot(across) > 50.0) * 9.0 * (2.0 * seconds).sin()
    };
    sim.insert_resource(CustomWind::new(gusts));
    sim.run(0.5);
    sim.tick();
    let pitch = shot(
        &sim,
        Ball::baseball(),
        Vec3::ZERO,
        Vec3::NEG_Z * 38.0,
        Spin { top: -150.0, rifle: 150.0, curl: 0.0 },
    );
    let kick = shot(&sim, Ball::football(), Vec3::ZERO, vec3(0.0, 5.0, -27.0), Spin::NONE);
    let with = |shot: &BallShot, seam_wake, knuckle| BallShot {
        launch: Launch { seam_wake, knuckle, ..shot.launch },
        ..shot.clone()
    };
    let mut spinning = with(&kick, None, Some(1));
    spinning.launch.spin = Spin::backspin(40.0);
    let shots = [
        pitch.clone(),
        with(&pitch, Some(1.0), None),
        kick.clone(),
        with(&kick, None, Some(1)),
        with(&kick, None, Some(1)),
        with(&kick, None, Some(2)),
        spinning,
        BallShot { from: across * 100.0, ..kick.clone() },
    ];
    let paths = ask(&mut sim, |predictor| shots.each_ref().map(|shot| predictor.predict(shot)));
    let balls = shots.each_ref().map(|shot| sim.spawn(shot.bundle()));
    for tick in 1..=64 {
        sim.tick();
        for (ball, path) in balls.iter().zip(&paths) {
            assert_near!(sim.position(*ball).distance(path.points[tick].position), 0.0, 0.002);
        }
    }
    let [plain, sinker, straight, first, again, second, steadied, blown] =
        balls.map(|ball| sim.place(ball));
    assert_near!(sinker.x - plain.x, 0.8, 0.1);
    assert!(first == again && steadied.x.abs() < 1e-3 && straight.x.abs() < 1e-3);
    for other in [straight, second] {
        assert!((0.1..1.5).contains(&first.distance(other)), "{}", first.distance(other));
    }
    assert!(blown.x > 100.3, "{blown}");

    for shot in [&shots[1], &shots[3], &shots[7]] {
        let target = shot.from + sim.staged(vec3(0.5, 0.0, -18.0));
        let launch = ask(&mut sim, |predictor| predictor.aim(shot, target, AimArc::Low)).unwrap();
        let ball = sim.spawn(BallShot { launch, ..shot.clone() }.bundle());
        let seen = sim.watch(1.2, |sim| sim.position(ball));
        let legs = seen.windows(2).map(|pair| Segment3d::new(pair[0], pair[1]));
        assert!(smallest(legs.map(|leg| leg.closest_point(target).distance(target))) < 0.01);
    }
}

#[test]
fn a_wake_waits_for_its_throw_and_ends_with_it() {
    let mut sim = Sim::flat(90.0, odd_tilt());
    let launch = Launch::new(
        sim.staged(vec3(0.0, 0.2, -1.0)),
        30.0,
        Spin { top: -150.0, rifle: 150.0, curl: 0.0 },
    );
    let balls = [0.0, 3.0, 6.0].map(|x| {
        let ball = sim.throw(Ball::baseball(), vec3(x, 0.2, 0.0), Vec3::ZERO, Vec3::ZERO);
        sim.insert(ball, SeamWake(1.0))
    });
    sim.run(2.0);
    balls.iter().for_each(|ball| _ = sim.insert(*ball, launch));
    sim.run(0.3);
    sim.insert(balls[1], launch);
    sim.insert(balls[2], (launch, SeamWake(1.0)));
    sim.run(0.3);
    assert_eq!(balls.map(|ball| sim.has::<SeamWake>(ball)), [true, false, true]);
    sim.run(3.0);
    assert_eq!(balls.map(|ball| sim.has::<SeamWake>(ball)), [false; 3]);
}

#[test]
fn a_gust_wakes_a_ball_and_a_rewind_meets_the_same_gusts() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let across = sim.staged(Vec3::X);
    sim.insert_resource(CustomWind::new(move |_, seconds| across * 20.0 * (seconds - 2.0).sqrt()));
    let lying = sim.roll(Ball::football(), 0.0, 0.0, Vec3::ZERO);
    sim.run(1.9);
    assert!(sim.has::<Sleeping>(lying));
    let flying = sim.throw(Ball::football(), Vec3::Y * 20.0, Vec3::Z * 20.0, Vec3::ZERO);
    sim.insert(flying, Knuckle(3));
    sim.run(0.3);
    let snapshot = TickSnapshot::capture(sim.world(), [flying]);
    let original = sim.watch(1.0, |sim| sim.position(flying));
    assert!(sim.place(lying).x > 0.3);
    snapshot.restore(sim.world_mut());
    assert_eq!(sim.watch(1.0, |sim| sim.position(flying)), original);
}
