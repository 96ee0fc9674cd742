//! What leaves the ground, among worlds that pull each other.

use std::f32::consts::TAU;

use crate::support::{harness::*, scenes::*};

/// The speed of a circle of 80 m round a 50 m planet.
const ORBITAL: f32 = 17.509;

#[test]
fn worlds_that_pull_each_other_keep_their_momentum() {
    for mut sim in spaces() {
        // A moon and a twin, with fields that add and that override.
        let cases = pairs([(10.0, 2.0), (50.0, G)], [GravityBlend::Add, GravityBlend::Override]);
        let mut systems = Vec::new();
        for (x, ((radius, gravity), blend)) in lanes(3000.0, cases) {
            let planet = sim.globe(RigidBody::Dynamic, 50.0, G, vec3(x, 0.0, 0.0));
            let moon = sim.globe(RigidBody::Dynamic, radius, gravity, vec3(x, 200.0, 0.0));
            for body in [planet, moon] {
                let mut field = sim.edit::<GravityField>(body);
                (field.blend, field.region) = (blend, GravityRegion::Sphere { radius: 1000.0 });
            }
            let speed = ((G * 2500.0 + gravity * radius * radius) / 200.0).sqrt();
            sim.set_velocity(moon, Vec3::Z * speed);
            systems.push((planet, moon, radius, speed));
        }
        sim.run(20.0);
        for (planet, moon, radius, speed) in systems {
            assert_near!(sim.gap(planet, moon), 200.0, 2.0, "{radius}");
            if radius == 10.0 {
                assert_near!(sim.world_velocity(planet).length(), 0.0, 1.0);
            } else {
                let sum = sim.world_velocity(planet) + sim.world_velocity(moon);
                assert_near!(sum.distance(sim.staged(Vec3::Z * speed)), 0.0, 0.05);
            }
        }
    }
}

#[test]
fn a_moon_does_not_cut_its_planet_off_from_the_sun_and_a_knock_does_not_echo() {
    for (mut sim, is_railed) in spaces().zip([false, true]) {
        let sun = sim.globe(RigidBody::Static, 200.0, 20.0, Vec3::ZERO);
        let planet = sim.globe(RigidBody::Dynamic, 50.0, G, Vec3::ZERO);
        sim.put_in_orbit(planet, sun, Vec3::X * 3000.0);
        sim.tick();
        let moon = sim.globe(RigidBody::Dynamic, 10.0, 2.0, Vec3::ZERO);
        sim.put_in_orbit(moon, planet, Vec3::Y * 200.0);
        if is_railed {
            sim.insert(moon, KeplerOrbit::new(planet, 200.0));
        }
        for body in [sun, planet, moon] {
            sim.edit::<GravityField>(body).blend = GravityBlend::Override;
        }
        let cargo = sim.crate_on(moon, 10.0, Vec3::ONE);
        sim.run(1.0);
        let lies_at = sim.position_on(moon, cargo);
        sim.edit::<LinearVelocity>(moon).x += 0.2;
        sim.run(30.0);
        assert_eq!(sim.get::<LocalGravity>(planet).field, Some(sun));
        assert_near!(sim.gap(sun, planet), 3000.0, 5.0);
        assert_near!(sim.gap(planet, moon), 200.0, 10.0);
        assert_near!(sim.position_on(moon, cargo).distance(lies_at), 0.0, 0.1);
    }
}

#[test]
fn a_sun_counts_once_near_a_planet_that_falls_round_it() {
    for (mut sim, kind) in spaces().zip([RigidBody::Dynamic, RigidBody::Kinematic]) {
        let sun = sim.globe(RigidBody::Static, 300.0, 30.0, Vec3::ZERO);
        let planet = sim.globe(kind, 50.0, G, Vec3::ZERO);
        sim.put_in_orbit(planet, sun, Vec3::X * 2000.0);
        // As a game would steer it.
        let spin = sim.staged(Vec3::Y) * sim.world_velocity(planet).length() / 2000.0;
        sim.add_systems(FixedUpdate, move |mut all: Query<(&Position, &mut LinearVelocity)>| {
            let (position, mut velocity) = all.get_mut(planet).unwrap();
            if kind.is_kinematic() {
                velocity.0 = spin.cross(position.0);
            }
        });
        let (probe, player) =
            (sim.satellite(planet, Vec3::Y * 80.0), sim.player_on(planet, 50.0, Vec3::ONE));
        let gaps = sim.watch(60.0, |sim| sim.gap(probe, planet));
        // By a separate integration, the tide alone takes it from 79.0 to 80.8 m.
        gaps.into_iter().for_each(|gap| assert_near!(gap, 80.0, 2.0, "{kind:?}"));
        // The sun pulls with 0.7 m/s², which would tilt it by up to 4°.
        let outward = sim.position(player) - sim.position(planet);
        assert_near!(degrees_between(sim.up(player), outward), 0.0, 0.4);
    }
}

#[test]
fn a_pull_that_does_not_move_a_planet_is_felt_on_it_in_full() {
    let mut sim = Sim::new();
    let sun = sim.spawn(Transform::default());
    let still = sim.globe(RigidBody::Static, 50.0, G, Vec3::Y * 9000.0);
    let orbit = KeplerOrbit { period: Some(300.0), ..KeplerOrbit::new(sun, 1000.0) };
    let railed = sim.orbiting(orbit, 50.0, G);
    sim.spawn(GravityField {
        blend: GravityBlend::Add,
        ..GravityField::directional(Vec3::Y * 2.0)
    });
    sim.run(0.2);
    for planet in [still, railed] {
        let gravity = sim.sample(sim.position(planet) + Vec3::Z * 50.0).gravity;
        assert_near!(gravity.distance(vec3(0.0, 2.0, -G)), 0.0, 0.01);
    }
}

#[test]
fn a_walker_orbits_however_it_got_its_speed() {
    #[derive(Component)]
    struct Boost(Vec3, u8);

    // Under the weak field, orbital speed is less than a run.
    for (mut sim, gravity) in spaces().zip([G, 0.4]) {
        let planet = sim.globe(RigidBody::Static, 50.0, gravity, Vec3::ZERO);
        let speed = ORBITAL * (gravity / G).sqrt();
        let boost = |mut plans: Query<(&mut WalkPlan, &mut Boost)>| {
            for (mut plan, mut boost) in plans.iter_mut().filter(|it| it.1.1 > 0) {
                plan.velocity += boost.0;
                boost.1 -= 1;
            }
        };
        sim.add_systems(FixedPostUpdate, boost.in_set(WalkerSystems::CustomMoves));
        let walkers = [0.0, 1.0, 2.0, 3.0, 4.0].map(|way| {
            let place = Quat::from_rotation_z(way) * Vec3::Y * 80.0;
            let pose = sim.stage * Transform::from_translation(place);
            sim.spawn((Walker::default(), pose, CollisionLayers::new(2, 1)))
        });
        sim.tick();
        let velocity = sim.staged(Vec3::Z * speed);
        sim.edit::<WalkerState>(walkers[0]).launch(velocity);
        sim.edit::<WalkerState>(walkers[1]).knock_back(velocity);
        sim.insert(walkers[2], Boost(velocity, 1));
        sim.insert(walkers[3], Boost(velocity / 8.0, 8));
        sim.insert(walkers[4], LinearVelocity(velocity));
        sim.watch(40.0, |sim| {
            for (way, walker) in walkers.into_iter().enumerate() {
                assert_near!(sim.gap(walker, planet), 80.0, 4.0, "way {way} under {gravity}");
            }
        });
    }
}

#[test]
fn under_weak_gravity_only_what_is_held_up_sleeps() {
    for (mut sim, is_field) in spaces().zip([true, false]) {
        let pull = Vec3::NEG_Y * 0.22;
        if is_field {
            let stage = sim.stage;
            sim.spawn((GravityField::directional(pull), stage));
        } else {
            let pull = sim.staged(pull);
            sim.insert_resource(Gravity(pull));
        }
        sim.floor();
        let cube = || Collider::cuboid(1.0, 1.0, 1.0);
        let [dropped, tossed, weightless] =
            [0.0, 3.0, 6.0].map(|x| sim.prop(cube(), 20.0, at(x, 30.0, 0.0)));
        let lying = sim.prop(cube(), 20.0, at(9.0, 0.5, 0.0));
        let pose = sim.stage * at(-3.0, 30.0, 0.0);
        let ball = sim.spawn((Ball::football(), pose));
        sim.set_velocity(tossed, Vec3::Y * 0.5);
        sim.insert(weightless, GravityScale(0.0));
        sim.run(10.0);
        for (body, fall) in [(dropped, 11.0), (ball, 11.0), (tossed, 6.0)] {
            assert_near!(30.0 - sim.place(body).y, fall, 0.1);
        }
        assert!(sim.has::<Sleeping>(lying) && sim.has::<Sleeping>(weightless));
    }
}

/// The most that any of `bodies` is drawn to move against `ground` from one frame to the next.
fn judder(sim: &mut Sim, ground: Entity, bodies: &[Entity]) -> f32 {
    let frames = sim.watch(1.0, |sim| {
        let ground = *sim.get::<GlobalTransform>(ground);
        let on_ground = |it| sim.get::<GlobalTransform>(it).reparented_to(&ground).translation;
        bodies.iter().copied().map(on_ground).collect::<Vec<_>>()
    });
    largest(frames.windows(2).flat_map(|it| it[0].iter().zip(&it[1]).map(|(a, b)| a.distance(*b))))
}

#[test]
fn what_rests_on_eased_ground_is_eased() {
    for (fps, is_ahead) in [(60.0, false), (144.0, false), (60.0, true)] {
        let mut sim = Sim::at_fps(fps).tilted(odd_tilt());
        sim.insert_resource(Air::VACUUM);
        let planet = sim.globe(RigidBody::Kinematic, 50.0, G, Vec3::Y * 500.0);
        sim.edit::<GravityField>(planet).blend = GravityBlend::Override;
        sim.edit::<GravityField>(planet).region = GravityRegion::Sphere { radius: 100.0 };
        sim.set_velocity(planet, Vec3::X * 50.0);
        // A train has no field, and its load lies in a pile.
        let train = sim.platform([10.0, 1.0, 10.0], at(0.0, -0.5, 0.0), Vec3::X * 50.0);
        if is_ahead {
            [planet, train].into_iter().for_each(|it| _ = sim.insert(it, TransformExtrapolation));
        }
        let (player, passenger) = (sim.player_on(planet, 50.0, Vec3::Y), sim.walker(3.0, 0.0, 3.0));
        let cargo = sim.crate_on(planet, 50.0, vec3(0.05, 1.0, 0.0));
        let ball_at = |place| (Ball::football(), Transform::from_translation(place));
        let place = sim.position(planet) + vec3(0.0, 1.0, 0.05).normalize() * 50.11;
        let (velocity, on_train) = (sim.world_velocity(planet), sim.staged(vec3(-2.0, 0.11, 0.0)));
        let balls = [place, on_train].map(|place| sim.spawn(ball_at(place)));
        let pile =
            [0.5, 1.5].map(|y| sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 20.0, at(0.0, y, 0.0)));
        for body in [balls[0], balls[1], pile[0], pile[1], passenger] {
            sim.insert(body, LinearVelocity(velocity));
        }
        sim.run(1.0);
        assert_near!(judder(&mut sim, planet, &[player, cargo, balls[0]]), 0.0, 0.02, "{fps}");
        assert_near!(judder(&mut sim, train, &[pile[0], pile[1], balls[1]]), 0.0, 0.02, "{fps}");
    }
}

#[test]
fn a_prop_on_still_ground_is_not_eased() {
    let mut sim = Sim::flat(60.0, odd_tilt());
    let cargo = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 20.0, at(0.0, 0.6, -2.0));
    sim.hiker(0.0, 0.0, 0.0);
    sim.run(2.0);
    assert!(sim.place(cargo).z < -2.1 && !sim.has::<TranslationInterpolation>(cargo));
}

#[test]
fn a_shot_that_ignores_a_ship_follows_that_ships_orbit() {
    for mut sim in spaces() {
        let planet = sim.globe(RigidBody::Kinematic, 50.0, G, Vec3::ZERO);
        sim.set_velocity(planet, Vec3::X * 7.0);
        let spin = AngularVelocity(sim.staged(Vec3::X * 0.05));
        sim.insert(planet, spin);
        let ship = sim.ship(RigidBody::Dynamic, 5000.0, Transform::IDENTITY);
        sim.tick();
        sim.put_in_orbit(ship, planet, Vec3::Y * 80.0);
        sim.tick();
        let center = |sim: &Sim| {
            sim.position(ship)
                + sim.get::<Rotation>(ship).0 * sim.get::<ComputedCenterOfMass>(ship).0
        };
        let launch = Launch { base_velocity: Some(sim.world_velocity(ship)), ..default() };
        let shot =
            BallShot { ignore: Some(ship), ..BallShot::new(Ball::golf(), center(&sim), launch) };
        let path = sim.ask(move |predictor: BallPredictor| predictor.predict(&shot));
        assert_eq!(path.hit, None);
        let (start, began) =
            (sim.position(planet), sim.world().resource::<Time<Fixed>>().elapsed());
        sim.watch(19.9, |sim| {
            let time = sim.world().resource::<Time<Fixed>>().elapsed() - began;
            let tick = (time.as_secs_f32() / sim.tick_length()).round() as usize;
            assert_near!(path.points[tick].position.distance(center(sim)), 0.0, 0.5);
            let drawn = path.orbit_line().nth(tick).unwrap();
            assert_near!((drawn - start).distance(center(sim) - sim.position(planet)), 0.0, 0.5);
        });
    }
}

#[test]
fn rooms_that_meet_at_an_angle_hand_over_once() {
    // Inside a ring with origins in the middle of each room and on its floor, and outside one.
    for (is_inside, origin_height) in [(true, 1.5), (true, 0.0), (false, 1.5), (false, 0.0)] {
        for (mut sim, way) in spaces().zip([1.0, -1.0]) {
            let (radius, side) = (20.0, if is_inside { -1.0 } else { 1.0 });
            let length = 2.0 * radius * (TAU / 24.0).tan();
            let pose_of = |sim: &Sim, room: f32| {
                let turn = Transform::from_rotation(Quat::from_rotation_x(room * TAU / 12.0));
                sim.stage * turn * at(0.0, side * radius, 0.0)
            };
            let rooms: Vec<_> = (0..12_u8)
                .map(|room| {
                    let floor = pose_of(&sim, room.into());
                    let slab = Collider::cuboid(4.0, 0.2, length);
                    sim.spawn((RigidBody::Static, slab, floor * at(0.0, -0.1, 0.0)));
                    // Outside, the rooms fan apart, and must reach further to overlap.
                    let size =
                        vec3(4.0, 6.0 - 2.0 * origin_height, length + 0.5 + 0.6 * (side + 1.0));
                    let field = GravityField {
                        region: GravityRegion::Cuboid { size },
                        ..GravityField::directional(Vec3::NEG_Y * G)
                    };
                    sim.spawn((field, floor * at(0.0, origin_height, 0.0)))
                })
                .collect();
            let pose = pose_of(&sim, 0.0) * at(0.0, STANDING, 0.0);
            sim.spawn((Walker::default(), WalkAction::default_input_map(), pose));
            sim.run(0.2);
            sim.record::<RulingFieldChanged>();
            sim.press(if way > 0.0 { KeyCode::KeyW } else { KeyCode::KeyS });
            sim.until(60.0, |sim| sim.recorded::<RulingFieldChanged>().len() >= 12);
            let visited: Vec<_> =
                sim.recorded::<RulingFieldChanged>().iter().map(|it| it.to).collect();
            let step = if way * side < 0.0 { 1 } else { 11 };
            let lap: Vec<_> = (1..=12).map(|room| Some(rooms[room * step % 12])).collect();
            assert_eq!(visited, lap, "inside: {is_inside}, origin at {origin_height}");
        }
    }
}

#[test]
fn a_walker_that_grazes_round_ground_below_the_speed_of_an_orbit_lands() {
    let axis = GravityShape::Polyline(vec![Vec3::NEG_Y * 9.0, Vec3::Y * 9.0]);
    let ball = Collider::trimesh_from_mesh(&Sphere::new(5.0).mesh().ico(20).unwrap()).unwrap();
    let worlds = [
        (Collider::sphere(5.0), GravityShape::Point),
        (Collider::cylinder(5.0, 18.0), axis.clone()),
        (Collider::capsule(5.0, 18.0), axis),
        (ball, GravityShape::Point),
    ];
    for fps in [30.0, 144.0] {
        let (mut sim, mut walkers) = (Sim::at_fps(fps), Vec::new());
        for (x, ((ground, shape), share)) in lanes(60.0, pairs(worlds.clone(), [0.75, 0.85, 0.95]))
        {
            let pose = Transform::from_xyz(x, 0.0, 0.0).with_rotation(odd_tilt());
            sim.spawn((RigidBody::Static, ground, GravityField::around(shape, 5.0, G, 10.0), pose));
            let start = Transform::from_translation(pose * (Vec3::X * 5.91));
            let velocity = odd_tilt() * vec3(0.02, 0.0, share * (G * 5.9).sqrt());
            walkers.push((sim.spawn((Walker::default(), start)), velocity));
        }
        sim.run(0.5);
        for &(walker, velocity) in &walkers {
            sim.edit::<WalkerState>(walker).launch(velocity);
        }
        sim.run(1.0);
        for (case, &(walker, _)) in walkers.iter().enumerate() {
            let motion = sim.motion(walker);
            assert!(motion.is_grounded() && motion.velocity.length() < 0.01, "{case}: {motion:?}");
        }
    }
}
