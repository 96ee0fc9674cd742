//! Props and balls in water.

use crate::support::{harness::*, scenes::*};

#[test]
fn things_float_or_sink_by_their_density_and_come_to_rest() {
    for mut sim in odd_floors() {
        sim.pool([-40.0, 0.0, -30.0], [40.0, 3.0, 30.0]);
        let cube = |side| Collider::cuboid(side, side, side);
        let mesh = Collider::trimesh_from_mesh(&Cuboid::new(2.0, 0.4, 2.0).into()).unwrap();
        let pontoons =
            [-1.0, 1.0].map(|x| (Vec3::X * x, Quat::IDENTITY, Collider::cuboid(0.5, 0.4, 2.0)));
        // Its shape, its density, and the height at which its centre rests.
        let cases = [
            (cube(1.0), 500.0, 3.0),
            (cube(0.1), 500.0, 3.0),
            (Collider::cuboid(2.0, 0.4, 2.0), 750.0, 2.9),
            (Collider::cuboid(2.0, 0.2, 2.0), 15.0, 3.097),
            (mesh, 250.0, 3.1),
            (Collider::compound(pontoons.into()), 250.0, 3.1),
            (Collider::capsule(0.2, 2.0), 500.0, 3.0),
            (Collider::sphere(0.5), 156.25, 3.25),
            (cube(0.4), 2600.0, 0.2),
            (Collider::sphere(0.15), 2600.0, 0.15),
            (cube(0.6), 1100.0, 0.3),
        ];
        let mut bodies =
            Vec::from_iter(lanes(6.0, cases).into_iter().map(|(x, (shape, density, rest))| {
                let pose = sim.stage
                    * at(x, 4.5, 0.0).with_rotation(Quat::from_scaled_axis(vec3(0.3, 0.5, 0.2)));
                (sim.spawn((RigidBody::Dynamic, shape, ColliderDensity(density), pose)), rest)
            }));
        // By the volume of a cap, a football draws 3.7 cm and a table tennis ball 0.7 cm.
        let balls =
            [(Ball::football(), 3.073), (Ball::table_tennis(), 3.013), (Ball::golf(), 0.021)];
        for (x, (ball, rest)) in lanes(6.0, balls) {
            let pose = sim.stage * at(x, 6.0, 10.0);
            bodies.push((sim.spawn((ball, pose)), rest));
        }
        sim.record::<EnteredWater>();
        sim.record::<WentUnder>();
        sim.run(14.0);
        for (index, (body, rest)) in bodies.iter().enumerate() {
            assert_near!(sim.place(*body).y, *rest, 0.012, "{index}");
            assert!(sim.has::<Sleeping>(*body), "{index} {:?}", sim.get::<LinearVelocity>(*body));
            assert_eq!(sim.get::<Immersion>(*body).is_under, *rest < 1.0);
        }
        let splash = sim.recorded::<EnteredWater>().into_iter().find(|it| it.entity == bodies[9].0);
        assert_near!(splash.unwrap().speed, 5.2, 0.5);
        assert!(sim.recorded::<WentUnder>().iter().any(|it| it.entity == bodies[9].0));
        // A raft lies level, and a log on its side.
        assert_near!(degrees_between(sim.up(bodies[2].0), sim.staged(Vec3::Y)), 0.0, 1.0);
        assert_near!(degrees_between(sim.up(bodies[6].0), sim.staged(Vec3::Y)), 90.0, 1.0);
    }
}

#[test]
fn a_sleeping_floater_follows_the_tide_and_falls_when_the_water_goes() {
    for mut sim in odd_floors() {
        let water = sim.pool([-10.0, -2.0, -10.0], [10.0, 2.0, 10.0]);
        let raft = sim.prop(Collider::cuboid(2.0, 0.4, 2.0), 800.0, at(0.0, 2.0, 0.0));
        sim.block([4.0, 0.0, -2.0], [8.0, 2.5, 2.0]);
        let stranded = sim.prop(Collider::cuboid(1.0, 0.4, 1.0), 200.0, at(6.0, 2.7, 0.0));
        sim.until(5.0, |sim| sim.has::<Sleeping>(raft) && sim.has::<Sleeping>(stranded));
        let up = sim.staged(Vec3::Y);
        sim.edit::<Transform>(water).translation += up;
        sim.run(5.0);
        assert_near!(sim.place(raft).y, 3.0, 0.01);
        assert_near!(sim.place(stranded).y, 3.0, 0.01);
        sim.edit::<WaterVolume>(water).current = Vec3::Z * 0.08;
        sim.run(6.0);
        assert_near!(sim.get::<LinearVelocity>(raft).length(), 0.08, 0.005);
        sim.edit::<WaterVolume>(water).current = Vec3::ZERO;
        sim.until(5.0, |sim| sim.has::<Sleeping>(raft));
        sim.record::<LeftWater>();
        sim.despawn(water);
        sim.run(2.0);
        assert_near!(sim.place(raft).y, 0.2, 0.01);
        assert_eq!(sim.recorded::<LeftWater>().len(), 2);
    }
}

#[test]
fn a_raft_sinks_by_its_load_and_a_ship_is_not_driven_by_its_own_pool() {
    for mut sim in odd_stages() {
        sim.pool([-10.0, -4.0, -10.0], [10.0, 0.0, 10.0]);
        let rafts =
            [-4.0, 4.0].map(|x| sim.prop(Collider::cuboid(2.0, 0.4, 2.0), 400.0, at(x, 0.1, 0.0)));
        let walker = sim.player_with([-4.0, 0.3, 0.0], Swim::default());
        sim.prop(Collider::cuboid(0.5, 0.5, 0.5), 400.0, at(4.0, 0.56, 0.0));
        let ship = sim.ship(RigidBody::Dynamic, 5000.0, at(0.0, 50.0, 0.0));
        sim.insert(ship, GravityScale(0.0));
        sim.spawn((WaterVolume::pool(vec3(8.0, 1.0, 8.0)), at(0.0, 0.5, 0.0), ChildOf(ship)));
        let aboard = sim.prop(Collider::cuboid(1.0, 0.4, 1.0), 200.0, at(0.0, 51.0, 0.0));
        sim.run(5.0);
        assert_near!(sim.place(rafts[0]).y, 0.08, 0.005);
        assert_near!(sim.place(rafts[1]).y, 0.0, 0.01);
        assert!(sim.grounded(walker));
        assert_near!(sim.position_on(ship, aboard).y, 1.0, 0.02);
        assert_near!(sim.get::<LinearVelocity>(ship).length(), 0.0, 0.02);
    }
}

#[test]
fn a_cube_floats_half_under_on_a_planet_that_spins_and_travels() {
    let mut sim = Sim::at_fps(40.0);
    let (planet, velocity) = (sim.planet(Vec3::ZERO, 20.0), vec3(40.0, 3.0, -9.0));
    sim.insert(
        planet,
        (RigidBody::Kinematic, LinearVelocity(velocity), AngularVelocity(Vec3::X * 0.2)),
    );
    sim.spawn((WaterVolume::ocean(12.0), Transform::from_scale(Vec3::splat(2.0)), ChildOf(planet)));
    let cube = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 500.0, at(0.0, 24.0, 0.0));
    sim.set_velocity(cube, velocity);
    sim.run(8.0);
    let before = sim.position_on(planet, cube);
    sim.run(1.0);
    assert_near!(before.length(), 24.0, 0.03);
    assert_near!(sim.position_on(planet, cube).distance(before), 0.0, 0.03);
}
