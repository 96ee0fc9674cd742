//! Ground that moves.

use crate::support::harness::*;

fn platform(sim: &mut Sim, collider: Collider, place: Vec3, velocity: Vec3, spin: Vec3) -> Entity {
    let tilt = sim.stage.rotation;
    let platform = sim.solid(collider, Transform::from_translation(place));
    sim.insert(
        platform,
        (RigidBody::Kinematic, LinearVelocity(tilt * velocity), AngularVelocity(tilt * spin)),
    )
}

#[test]
fn a_turning_floor_carries_a_walker_without_drift_also_in_a_jump() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let floor =
        platform(&mut sim, Collider::cylinder(8.0, 1.0), Vec3::NEG_Y * 0.5, Vec3::ZERO, Vec3::Y);
    // The same as a child collider of a body that is turned by hand.
    let by_hand =
        sim.spawn((RigidBody::Kinematic, sim.stage * Transform::from_xyz(30.0, 0.0, 0.0)));
    sim.spawn((
        ChildOf(by_hand),
        Collider::cuboid(3.0, 1.0, 3.0),
        Transform::from_xyz(5.0, -0.5, 0.0),
    ));
    sim.add_systems(FixedUpdate, move |mut transforms: Query<&mut Transform>| {
        transforms.get_mut(by_hand).unwrap().rotate_local_y(TICK);
    });
    let riders = [(floor, sim.player(5.0, 0.0, 0.0)), (by_hand, sim.player(35.0, 0.0, 0.0))];
    sim.run(1.0);
    let pose_on = |sim: &Sim, (floor, walker): (Entity, Entity)| {
        (
            sim.position_on(floor, walker),
            sim.get::<Rotation>(floor).0.inverse() * sim.motion(walker).forward,
        )
    };
    let start = riders.map(|rider| pose_on(&sim, rider));
    sim.run(60.0);
    sim.press(KeyCode::Space);
    sim.run(1.5);
    for (rider, start) in riders.into_iter().zip(start) {
        let (place, facing) = pose_on(&sim, rider);
        assert_near!(place.distance(start.0), 0.0, 0.01);
        assert_near!(degrees_between(facing, start.1), 0.0, 0.1);
        assert_near!(sim.motion(rider.1).velocity.length(), 0.0, 0.001);
        assert_near!(sim.motion(rider.1).world_velocity.length(), place.xz().length(), 0.01);
    }
}

/// A planet that travels at 50 m/s, straight or round an orbit of 500 m.
pub fn travelling_planet(sim: &mut Sim, orbits: bool, spin: Vec3) -> Entity {
    let planet = sim.planet(Vec3::X * 500.0, 20.0);
    sim.insert(
        planet,
        (RigidBody::Kinematic, LinearVelocity(Vec3::new(0.0, 30.0, 40.0)), AngularVelocity(spin)),
    );
    if orbits {
        sim.add_systems(FixedUpdate, move |mut bodies: Query<(&Position, &mut LinearVelocity)>| {
            let (position, mut velocity) = bodies.get_mut(planet).unwrap();
            velocity.0 -= position.0 * (0.01 * TICK);
        });
    }
    sim.stage = Transform::from_xyz(500.0, 0.0, 0.0).with_rotation(odd_tilt());
    planet
}

#[test]
fn a_jump_on_a_travelling_planet_lands_where_it_began_with_a_steady_camera() {
    for (orbits, spin, fps) in [
        (false, Vec3::ZERO, 64.0),
        (true, Vec3::ZERO, 144.0),
        (true, Vec3::new(0.1, 0.3, 0.0), 50.0),
    ] {
        let mut sim = Sim::at_fps(fps);
        let planet = travelling_planet(&mut sim, orbits, spin);
        let player = sim.player(0.0, 21.0, 0.0);
        let camera = sim.camera(player);
        sim.run(2.0);
        let on_planet = |sim: &Sim| {
            sim.get::<GlobalTransform>(camera).reparented_to(sim.get(planet)).translation
        };
        let (start, view) = (sim.position_on(planet, player), on_planet(&sim));
        assert_near!(start.length(), 20.0 + STANDING, 0.002);
        sim.watch(1.0, |sim| assert_near!(on_planet(sim).distance(view), 0.0, 0.002));

        sim.press(KeyCode::Space);
        let heights = sim.watch(1.5, |sim| {
            assert_near!((on_planet(sim) - view).reject_from(view).length(), 0.0, 0.005);
            sim.position_on(planet, player).length() - start.length()
        });
        assert_near!(heights.into_iter().fold(0.0, f32::max), 1.2, 0.01);
        assert_near!(sim.position_on(planet, player).distance(start), 0.0, 0.005);
    }
}

#[test]
fn leaving_a_platform_keeps_the_velocity_in_the_world() {
    let mut sim = Sim::new().tilted(odd_tilt());
    platform(
        &mut sim,
        Collider::cuboid(40.0, 1.0, 4.0),
        Vec3::NEG_Y * 0.5,
        Vec3::new(7.0, 2.0, 0.0),
        Vec3::ZERO,
    );
    let player = sim.player(0.0, 0.1, 0.0);
    sim.run(1.0);
    sim.press(KeyCode::KeyW);
    sim.until(1.0, |sim| !sim.grounded(player));
    sim.release(KeyCode::KeyW);
    let before = sim.place(player);
    sim.run(1.0);
    assert_near!(
        sim.on_stage(sim.motion(player).world_velocity).distance(Vec3::new(7.0, 2.0 - G, -5.0)),
        0.0,
        0.2
    );
    assert_near!((sim.place(player) - before).xz().distance(Vec2::new(7.0, -5.0)), 0.0, 0.01);
}

#[test]
fn lifts_and_tilting_decks_keep_a_walker_grounded_and_upright() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let motions = [
        (Vec3::Y * 15.0, Vec3::ZERO),
        (Vec3::NEG_Y * 3.0, Vec3::ZERO),
        (Vec3::ZERO, Vec3::X * 0.2),
    ];
    let mut riders = Vec::new();
    for _ in motions {
        let x = riders.len() as f32 * 10.0;
        let deck = platform(
            &mut sim,
            Collider::cuboid(8.0, 0.2, 8.0),
            Vec3::new(x, -0.1, 0.0),
            Vec3::ZERO,
            Vec3::ZERO,
        );
        riders.push((deck, sim.walker(x, 0.0, 2.0)));
    }
    sim.run(0.2);
    for (&(deck, _), (velocity, spin)) in riders.iter().zip(motions) {
        sim.insert(
            deck,
            (LinearVelocity(odd_tilt() * velocity), AngularVelocity(odd_tilt() * spin)),
        );
    }
    sim.watch(3.0, |sim| {
        for &(deck, walker) in &riders {
            let foot = sim.motion(walker).ground.unwrap().point - sim.position(deck);
            assert_near!(
                (sim.get::<Rotation>(deck).0.inverse() * foot).distance(Vec3::new(0.0, 0.1, 2.0)),
                0.0,
                0.01
            );
            assert_near!(degrees_between(sim.up(walker), odd_tilt() * Vec3::Y), 0.0, 0.01);
        }
    });
}

#[test]
fn a_moving_wall_shoves_a_walker_and_a_fixed_one_sweeps_it_off_a_belt() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    platform(
        &mut sim,
        Collider::cuboid(4.0, 4.0, 0.2),
        Vec3::new(0.0, 2.0, 1.0),
        Vec3::NEG_Z * 3.0,
        Vec3::ZERO,
    );
    platform(
        &mut sim,
        Collider::cuboid(4.0, 1.0, 40.0),
        Vec3::new(10.0, 0.5, 0.0),
        Vec3::NEG_Z * 3.0,
        Vec3::ZERO,
    );
    sim.block([8.0, 1.1, -2.0], [12.0, 4.0, -2.1]);
    let (shoved, swept) = (sim.walker(0.0, 0.0, 0.0), sim.walker(10.0, 1.0, 0.0));
    sim.watch(3.0, |sim| assert!(sim.place(swept).z > -1.7));
    assert_near!(sim.place(shoved).z, -8.4, 0.06);
    assert_near!(sim.place(swept).z, -1.696, 0.002);
}

#[test]
fn an_idle_walker_does_not_creep_over_a_loose_deck_on_a_spinning_planet() {
    for (mut sim, density) in crate::support::scenes::spaces().zip([200.0, 5.0]) {
        let planet = sim.globe(RigidBody::Kinematic, 30.0, G, Vec3::ZERO);
        sim.insert(planet, AngularVelocity(Vec3::Z * 0.1));
        sim.run(0.1);
        let deck = sim.crate_on(planet, 30.0, Vec3::Y);
        sim.insert(deck, (Collider::cuboid(6.0, 1.0, 6.0), ColliderDensity(density)));
        sim.run(1.0);
        let place = sim.position(deck) + sim.up(deck) * 1.42;
        let walker = sim.spawn((Walker::default(), Transform::from_translation(place)));
        sim.run(1.0);
        let start = sim.position_on(deck, walker);
        sim.run(5.0);
        assert_near!(sim.position_on(deck, walker).distance(start), 0.0, 0.03, "{density}");
    }
}
