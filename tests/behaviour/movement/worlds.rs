//! Walking on and between worlds of other shapes.

use crate::support::harness::*;

/// Holds W until each walker has gone once round its axis, and never lets one leave the ground.
fn go_round(sim: &mut Sim, laps: &[(Entity, &dyn Fn(Vec3) -> Vec2)]) {
    sim.run(0.5);
    sim.press(KeyCode::KeyW);
    let mut progress: Vec<_> =
        laps.iter().map(|(walker, around)| (around(sim.place(*walker)), 0.0)).collect();
    sim.until(40.0, |sim| {
        for ((walker, around), (last, angle)) in laps.iter().zip(&mut progress) {
            assert!(sim.grounded(*walker), "in the air at {}", sim.place(*walker));
            let now = around(sim.place(*walker));
            *angle += std::mem::replace(last, now).angle_to(now);
        }
        progress.iter().all(|(_, angle)| f32::abs(*angle) > std::f32::consts::TAU)
    });
}

#[test]
fn round_a_cube_over_its_edges() {
    for (run, is_mesh) in [(false, false), (true, false), (true, true)] {
        let mut sim = Sim::new();
        sim.stage.rotation = odd_tilt();
        let cube = Cuboid::from_length(10.0);
        let collider =
            if is_mesh { Collider::trimesh_from_mesh(&cube.into()).unwrap() } else { cube.into() };
        let planet = sim.solid(collider, Transform::IDENTITY);
        sim.insert(planet, GravityField::around(GravityShape::Collider, 0.0, G, 10.0));
        let (straight, askew) = (sim.player(-3.0, 5.0, 0.0), sim.player(0.0, 5.0, 0.0));
        sim.edit::<Look>(askew).yaw = -0.06;
        if run {
            sim.press(KeyCode::ShiftLeft);
        }
        go_round(&mut sim, &[(straight, &|place| place.yz()), (askew, &|place| place.yz())]);
        assert_near!(sim.place(straight).x, -3.0, 0.01);
    }
}

#[test]
fn round_a_torus_both_ways() {
    let mut sim = Sim::new();
    sim.stage.rotation = odd_tilt();
    let mesh = Torus { minor_radius: 3.0, major_radius: 10.0 }.mesh().build();
    let torus = sim.solid(Collider::trimesh_from_mesh(&mesh).unwrap(), Transform::IDENTITY);
    sim.insert(torus, GravityField::around(GravityShape::Ring { radius: 10.0 }, 3.0, G, 6.0));
    let through = sim.player(0.0, 3.0, 10.0);
    let on_the_rim =
        sim.stage * Transform::from_xyz(13.95, 0.0, 0.0).looking_to(Vec3::NEG_Z, Vec3::X);
    let along = sim.spawn((
        Walker::default(),
        WalkAction::default_input_map(),
        on_the_rim,
        CollisionLayers::new(2, 1),
    ));
    sim.insert(through, CollisionLayers::new(2, 1));
    let round_the_tube = |place: Vec3| Vec2::new(place.xz().length() - 10.0, place.y);
    go_round(&mut sim, &[(through, &round_the_tube), (along, &|place| place.xz())]);
}

#[test]
fn round_the_inside_of_a_drum_and_of_a_hollow_world() {
    let drum = (
        Cylinder::new(8.0, 20.0).mesh().resolution(48).build(),
        GravityShape::Polyline(vec![Vec3::Y * 10.0, Vec3::NEG_Y * 10.0]),
    );
    let hollow = (Sphere::new(8.0).mesh().ico(6).unwrap(), GravityShape::Point);
    for (mesh, shape) in [drum, hollow] {
        let mut sim = Sim::new();
        sim.stage.rotation = odd_tilt();
        let world = sim.solid(Collider::trimesh_from_mesh(&mesh).unwrap(), Transform::IDENTITY);
        sim.insert(world, GravityField::around(shape, 8.0, -G, 1.0));
        let inside =
            sim.stage * Transform::from_xyz(7.0, 0.0, 0.0).looking_to(Vec3::NEG_Z, Vec3::NEG_X);
        let walker = sim.spawn((Walker::default(), WalkAction::default_input_map(), inside));
        go_round(&mut sim, &[(walker, &|place| place.xz())]);
    }
}

#[test]
fn a_flight_from_one_planet_to_another_is_one_hand_over() {
    let mut sim = Sim::new();
    let direction = odd_tilt() * Vec3::Y;
    let (home, moon) = (sim.planet(Vec3::ZERO, 20.0), sim.planet(direction * 55.0, 10.0));
    sim.stage.rotation = odd_tilt();
    let walker = sim.walker(0.0, 20.0, 0.0);
    sim.run(0.5);
    sim.record::<RulingFieldChanged>();
    sim.edit::<WalkerState>(walker).launch(odd_tilt() * Vec3::new(1.0, 18.0, 0.0));
    sim.run(5.0);
    let changes: Vec<_> = sim
        .recorded::<RulingFieldChanged>()
        .iter()
        .map(|change| (change.entity, change.from, change.to))
        .collect();
    assert_eq!(changes, [(walker, Some(home), Some(moon))]);
    assert_eq!(sim.motion(walker).ground.unwrap().body, moon);
    assert_near!(
        degrees_between(sim.up(walker), sim.position(walker) - sim.position(moon)),
        0.0,
        0.1
    );
}

#[test]
fn wobbling_across_a_border_is_at_most_one_hand_over() {
    let mut sim = Sim::new();
    sim.planet(Vec3::ZERO, 20.0);
    sim.planet(Vec3::X * 50.0, 10.0);
    // Between the two surfaces, and at the outer edge of the first field.
    let borders = [Vec3::X * 30.0, Vec3::NEG_X * 50.0];
    let bodies =
        borders.map(|border| sim.spawn((Walker::default(), Transform::from_translation(border))));
    sim.update();
    sim.record::<RulingFieldChanged>();
    let mut side = 0.01;
    sim.watch(10.0, |sim| {
        side = -side;
        for (body, border) in bodies.into_iter().zip(borders) {
            sim.edit::<WalkerState>(body).teleport(border + Vec3::X * side);
        }
    });
    for body in bodies {
        assert!(
            sim.recorded::<RulingFieldChanged>()
                .iter()
                .filter(|change| change.entity == body)
                .count()
                <= 1
        );
    }
}
