//! Balls against the things that they hit.

use crate::{movement::platforms::travelling_planet, support::harness::*};

fn vacuum() -> Sim {
    let mut sim = Sim::new();
    sim.stage.rotation = odd_tilt();
    sim.insert_resource(Air::VACUUM);
    sim.record::<BallImpact>();
    sim
}

fn kinetic_energy(sim: &Sim, body: Entity) -> f32 {
    let spin = sim.get::<Rotation>(body).0.inverse() * sim.get::<AngularVelocity>(body).0;
    let turning = spin.dot(sim.get::<ComputedAngularInertia>(body).tensor() * spin);
    0.5 * (sim.get::<ComputedMass>(body).value() * sim.velocity(body).length_squared() + turning)
}

#[test]
fn a_small_fast_ball_hits_a_thin_wall_at_every_phase_of_the_tick() {
    let mut sim = vacuum();
    let wall = sim.block([-50.0, -1.0, -5.01], [50.0, 1.0, -5.0]);
    let balls: Vec<_> = (0..64_u8)
        .map(f32::from)
        .map(|phase| {
            let from = vec3(phase - 32.0, 0.0, phase / 64.0 * 70.0 * TICK);
            sim.throw(
                Ball { radius: 0.01, ..Ball::baseball() },
                from,
                Vec3::NEG_Z * 70.0,
                Vec3::ZERO,
            )
        })
        .collect();
    sim.run(0.25);
    let impacts = sim.recorded::<BallImpact>();
    assert_eq!(impacts.len(), balls.len());
    for impact in impacts {
        assert_eq!(impact.hit.collider, wall);
        assert_near!(impact.impact_speed, 70.0, 0.01);
        assert_near!(sim.on_stage(impact.hit.point).z, -5.0, 1e-3);
        assert_near!(sim.velocity(impact.entity).z, 70.0 * 0.546, 0.01);
        assert!(sim.place(impact.entity).z > -1.0);
    }
}

#[test]
fn a_near_miss_is_not_deflected() {
    let mut sim = vacuum();
    sim.solid(Collider::cylinder(0.05, 40.0), Transform::from_xyz(0.0, 0.0, -5.0));
    let balls: Vec<_> = (0..64_u8)
        .map(|phase| {
            let gap = if phase % 2 == 0 { 0.005 } else { 0.001 };
            let phase = f32::from(phase);
            let from = vec3(0.06 + gap, 0.5 * phase - 16.0, phase / 64.0 * 70.0 * TICK);
            sim.throw(Ball { radius: 0.01, ..Ball::golf() }, from, Vec3::NEG_Z * 70.0, Vec3::ZERO)
        })
        .collect();
    sim.run(0.25);
    for ball in balls {
        assert_near!(sim.velocity(ball).distance(Vec3::NEG_Z * 70.0), 0.0, 1e-3);
    }
    assert_eq!(sim.recorded::<BallImpact>(), []);
}

#[test]
fn a_steep_golf_landing_with_backspin_comes_back() {
    let mut sim = vacuum();
    sim.floor();
    let ball = sim.throw(Ball::golf(), Vec3::Y * 0.3, vec3(0.0, -10.0, -5.0), Vec3::X * 900.0);
    sim.run(0.1);
    assert_near!(sim.velocity(ball).distance(vec3(0.0, 3.0, 0.2)), 0.0, 0.01);
    assert_near!(sim.spin(ball).x, 290.7, 0.3);

    sim.insert_resource(Gravity(odd_tilt() * Vec3::NEG_Y * G)).insert_resource(Air::default());
    sim.until(10.0, |sim| sim.has::<Sleeping>(ball));
    assert!(sim.place(ball).z > 1.0);
    assert_near!(sim.place(ball).y, Ball::golf().radius, 0.002);
}

#[test]
fn bounces_among_walls_crates_and_balls_never_gain_energy() {
    let mut sim = vacuum();
    let mut random = fastrand::Rng::with_seed(5);
    for wall in [Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [axis, -axis]) {
        let size = Vec3::splat(6.0) - wall.abs() * 5.98;
        sim.solid(Cuboid::from_size(size).into(), Transform::from_translation(wall * 2.0));
    }
    let mut bodies: Vec<_> = (0..24)
        .map(|index| {
            let preset = [Ball::football, Ball::golf, Ball::table_tennis][index % 3]();
            let ball = Ball { restitution: 1.0, slip_restitution: random.f32(), ..preset };
            let [from, velocity, spin] =
                [1.6, 25.0, 300.0].map(|size| random_vector(&mut random) * size);
            sim.throw(ball, from, velocity, spin)
        })
        .collect();
    sim.update();
    let mut last = f32::INFINITY;
    sim.watch(12.0, |sim| {
        let energy = bodies.iter().map(|&body| kinetic_energy(sim, body)).sum();
        let before = std::mem::replace(&mut last, energy);
        assert!(energy <= before * 1.0001, "{before} became {energy}");
        assert!(bodies.iter().all(|&ball| sim.place(ball).abs().max_element() < 2.0));
    });
    let impacts = sim.recorded::<BallImpact>();
    assert!(impacts.iter().filter(|impact| bodies.contains(&impact.hit.body)).count() > 20);

    for _ in 0..20 {
        bodies.drain(..).for_each(|body| sim.despawn(body));
        let pose = sim.stage
            * Transform::from_rotation(Quat::from_scaled_axis(random_vector(&mut random)));
        bodies.push(sim.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(0.6, 0.4, 0.5),
            Mass(0.1 + 3.0 * random.f32()),
            pose,
        )));
        let ball = Ball { restitution: 1.0, slip_restitution: 1.0, ..default() };
        let from = Vec3::Z + 0.2 * random_vector(&mut random);
        bodies.push(sim.throw(ball, from, Vec3::NEG_Z * 8.0, random_vector(&mut random) * 80.0));
        let energies =
            sim.watch(0.15, |sim| [0, 1].map(|index| kinetic_energy(sim, bodies[index])));
        let [crate_energy, ball_energy] = *energies.last().unwrap();
        assert!(crate_energy > 0.01 && crate_energy + ball_energy < energies[0][1] * 1.01);
        let momentum = |body| sim.velocity(body) * sim.get::<ComputedMass>(body).value();
        assert_near!(
            (momentum(bodies[0]) + momentum(bodies[1])).distance(Vec3::NEG_Z * 8.0 * 0.43),
            0.0,
            0.01
        );
    }
}

#[test]
fn a_dropped_ball_never_rises_higher_than_before() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.insert_resource(Air::VACUUM);
    let ball =
        sim.throw(Ball { restitution: 1.0, ..default() }, Vec3::Y * 1.37, Vec3::ZERO, Vec3::ZERO);
    let heights = sim.watch(20.0, |sim| sim.place(ball).y);
    assert!(heights.iter().all(|height| (0.109..1.371).contains(height)));
    assert!(heights.iter().rev().take(80).any(|height| *height > 1.35));
}

#[test]
fn a_ball_knocks_a_sleeping_skittle_over_and_sends_a_sleeping_ball_off() {
    let mut sim = Sim::flat(144.0, odd_tilt());
    sim.block([2.0, 0.0, -3.52], [4.0, 1.0, -3.5]);
    let pose = sim.stage * Transform::from_xyz(0.0, 0.4, -3.0);
    let skittle = sim.spawn((RigidBody::Dynamic, Collider::cuboid(0.2, 0.8, 0.2), Mass(1.5), pose));
    let lying = sim.throw(Ball::football(), vec3(3.0, 0.11, -3.0), Vec3::ZERO, Vec3::ZERO);
    sim.until(3.0, |sim| sim.has::<Sleeping>(skittle) && sim.has::<Sleeping>(lying));
    sim.record::<BallImpact>();
    sim.throw(Ball::baseball(), Vec3::Y * 0.8, Vec3::NEG_Z * 20.0, Vec3::ZERO);
    let cue = sim.throw(Ball::football(), vec3(3.0, 0.12, 0.0), Vec3::NEG_Z * 80.0, Vec3::ZERO);
    sim.watch(2.0, |sim| assert!(sim.place(lying).z > -3.4 || sim.place(lying).y > 1.0));
    assert!((odd_tilt().inverse() * sim.up(skittle)).y < 0.2);
    let impacts = sim.recorded::<BallImpact>();
    for pair in [(cue, lying), (lying, cue)] {
        assert!(impacts.iter().any(|impact| (impact.entity, impact.hit.body) == pair));
    }
}

#[test]
fn a_fast_bat_hits_a_ball_in_the_air_at_every_phase() {
    let mut sim = vacuum();
    let pose = sim.stage * Transform::from_xyz(0.0, 0.0, 3.0);
    let swing = LinearVelocity(odd_tilt() * Vec3::NEG_Z * 40.0);
    sim.spawn((RigidBody::Kinematic, Collider::cuboid(20.0, 0.2, 0.05), swing, pose));
    let balls: Vec<_> = (0..16_u8)
        .map(f32::from)
        .map(|phase| {
            sim.throw(
                Ball::baseball(),
                vec3(phase - 8.0, 0.0, -0.04 * phase),
                Vec3::ZERO,
                Vec3::ZERO,
            )
        })
        .collect();
    sim.run(0.25);
    for ball in balls {
        assert_near!(sim.velocity(ball).z, -40.0 * 1.546, 0.01);
    }
}

#[test]
fn a_surfaces_own_material_and_the_balls_layers_count() {
    let mut sim = vacuum();
    let floor = sim.floor();
    sim.insert(floor, Restitution::new(0.1).with_combine_rule(CoefficientCombine::Min));
    let [bounced, ghost] = [0.0, 1.0]
        .map(|x| sim.throw(Ball::tennis(), vec3(x, 0.5, 0.0), Vec3::NEG_Y * 10.0, Vec3::ZERO));
    sim.insert(ghost, CollisionLayers::new(2, 2));
    sim.run(0.2);
    assert_near!(sim.velocity(bounced).y, 1.0, 0.01);
    assert_near!(sim.velocity(ghost).y, -10.0, 0.01);
}

#[test]
fn a_sliding_ball_comes_to_roll_smoothly_and_then_to_rest() {
    let mut sim = Sim::new().tilted(odd_tilt());
    sim.insert_resource(Air::VACUUM);
    sim.record::<BallImpact>();
    sim.solid(grid_mesh(vec2(4.0, 120.0), 0.5), Transform::IDENTITY);
    let free = Ball { rolling_resistance: 0.0, ..Ball::golf() };
    let [free, braked] = [(0.3, free), (-0.3, Ball::golf())]
        .map(|(x, ball)| sim.throw(ball, vec3(x, 0.0214, 55.0), Vec3::NEG_Z * 7.0, Vec3::ZERO));
    sim.watch(8.0, |sim| {
        for ball in [free, braked] {
            assert_near!(sim.place(ball).y, 0.0213, 0.002);
        }
    });
    assert_near!(sim.velocity(free).z, -5.0, 0.05);
    assert_near!(sim.spin(free).x * 0.021_335, -5.0, 0.05);
    assert!(sim.has::<Sleeping>(braked));
    assert_eq!(sim.recorded::<BallImpact>(), []);
}

#[test]
fn a_ball_bounces_and_comes_to_rest_on_a_travelling_planet() {
    let mut sim = Sim::new();
    let planet = travelling_planet(&mut sim, true, Vec3::Y * 0.05);
    sim.insert(planet, PlanetAtmosphere::default());
    sim.record::<BallImpact>();
    let pose = sim.stage * Transform::from_xyz(0.0, 22.0, 0.0);
    let ball = sim.spawn((Ball::football(), Launch::default(), pose));
    let path = sim.watch(8.0, |sim| sim.position_on(planet, ball));
    assert!(path.iter().all(|point| point.length() > 20.1 && point.distance(path[0]) < 2.1));
    assert_near!(path[511].distance(path[450]), 0.0, 0.02);
    assert_near!(sim.recorded::<BallImpact>()[0].impact_speed, 6.0, 0.15);
}

#[test]
fn of_several_sleeping_balls_a_bat_wakes_only_the_one_that_it_hits() {
    for is_swung in [false, true] {
        let mut sim = Sim::flat(64.0, odd_tilt());
        let [near, far @ ..] = [0.0, 10.0, 20.0]
            .map(|x| sim.throw(Ball::football(), vec3(x, 0.11, 0.0), Vec3::ZERO, Vec3::ZERO));
        sim.until(3.0, |sim| [near, far[0], far[1]].iter().all(|it| sim.has::<Sleeping>(*it)));
        sim.record::<BallImpact>();
        // The bat meets the ball at 20 m/s, either head on or 2 m from the middle of its swing.
        let (pose, velocity, spin) = match is_swung {
            false => (Transform::from_xyz(0.0, 0.15, 2.0), Vec3::NEG_Z * 20.0, Vec3::ZERO),
            true => {
                let drawn_back = Quat::from_rotation_y(-1.0);
                (
                    Transform::from_xyz(-2.0, 0.15, 0.0).with_rotation(drawn_back),
                    Vec3::ZERO,
                    Vec3::Y * 10.0,
                )
            }
        };
        let motion = (LinearVelocity(sim.staged(velocity)), AngularVelocity(sim.staged(spin)));
        let bat = Collider::cuboid(5.0, 0.2, 0.05);
        let bat = sim.spawn((RigidBody::Kinematic, bat, sim.stage * pose, motion));
        sim.run(0.2);
        let impact = sim.recorded::<BallImpact>()[0];
        assert_eq!((impact.entity, impact.hit.body), (near, bat));
        assert!(sim.velocity(near).z < -20.0);
        assert!(far.iter().all(|it| sim.has::<Sleeping>(*it)));
    }
}

#[test]
fn two_balls_that_collide_each_count_the_impact_and_end_their_throws() {
    let mut sim = Sim::new().tilted(odd_tilt());
    sim.record::<BallImpact>();
    // The throws mirror each other, so the balls curve the same way and still meet.
    let balls = [1.0, -1.0].map(|side| {
        let ball = Ball { model: FlightModel::ArcadeLocked { force: 1.0 }, ..Ball::football() };
        let ball =
            sim.throw(ball, Vec3::X * -2.0 * side, Vec3::X * 10.0 * side, Vec3::Y * 50.0 * side);
        sim.insert(ball, SeamWake(1.0))
    });
    sim.run(0.1);
    assert!(balls.iter().all(|it| sim.get::<BallFlight>(*it).lift != Vec3::ZERO));
    sim.run(0.3);
    assert_eq!(sim.recorded::<BallImpact>().len(), 2);
    for ball in balls {
        let flight = sim.get::<BallFlight>(ball);
        assert_eq!((flight.impacts, flight.lift), (1, Vec3::ZERO));
        assert!(!sim.has::<SeamWake>(ball));
    }
}

#[test]
fn a_ball_that_is_struck_after_its_own_tick_was_simulated_keeps_its_flight() {
    let mut sim = Sim::new().tilted(odd_tilt());
    sim.insert_resource(Air::VACUUM);
    sim.record::<BallImpact>();
    // The last ball of the row is in no danger until the middle one is knocked into it, in the same tick.
    let [_, _, last] = [(-3.0, 40.0), (0.0, 0.0), (0.225, 0.0)]
        .map(|(x, speed)| sim.throw(Ball::football(), Vec3::X * x, Vec3::X * speed, Vec3::ZERO));
    sim.run(0.25);
    let events = sim.recorded::<BallImpact>().iter().filter(|it| it.entity == last).count();
    let flight = sim.get::<BallFlight>(last);
    assert!(events > 0 && flight.time > 0.2, "{events} impacts in {flight:?}");
    assert_eq!(flight.impacts as usize, events);
}
