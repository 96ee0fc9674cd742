//! A walker has weight, and pushes where it touches.

use crate::support::{harness::*, scenes::*};

fn hinge(sim: &mut Sim, body: Entity, pose: Transform, axis: Vec3) {
    let pose = sim.stage * pose;
    let post = sim.spawn((RigidBody::Static, pose));
    sim.spawn(RevoluteJoint::new(post, body).with_hinge_axis(axis));
}

fn degrees_turned(sim: &Sim, body: Entity) -> f32 {
    degrees_apart(sim.get::<Rotation>(body).0, sim.stage.rotation)
}

#[test]
fn a_walker_tilts_a_seesaw_as_a_crate_of_its_mass_does() {
    for mut sim in floors() {
        let seesaws = [0.0, 5.0, 10.0, 15.0].map(|z| {
            let plank = sim.prop(Collider::cuboid(6.0, 0.1, 1.0), 100.0, at(0.0, 1.0, z));
            hinge(&mut sim, plank, at(0.0, 1.0, z), Vec3::Z);
            plank
        });
        // Long enough for them to fall asleep.
        sim.run(1.5);
        sim.prop(Collider::cuboid(0.5, 0.5, 0.5), 80.0, at(2.5, 1.3, 0.0));
        let rider = sim.walker(2.5, 1.05, 5.0);
        // A heavier load on the other end holds a walker up, and a lighter one doesn't.
        for (z, mass) in [(10.0, 100.0), (15.0, 60.0)] {
            sim.prop(Collider::cuboid(0.5, 0.5, 0.5), mass, at(-2.5, 1.3, z));
            sim.walker(2.5, 1.05, z);
        }
        sim.track_with(4.0, |sim, tick| {
            let [by_crate, by_walker, ..] = seesaws.map(|plank| degrees_turned(sim, plank));
            assert_near!(by_walker, by_crate, 2.5, "in tick {tick}");
            assert!(tick < 4 || sim.grounded(rider));
        });
        let rises = seesaws.map(|plank| {
            let along = sim.get::<Rotation>(plank).0 * Vec3::X;
            along.dot(sim.staged(Vec3::Y)).asin().to_degrees()
        });
        for (rise, expected) in rises.into_iter().zip([-18.5, -18.5, 18.5, -18.5]) {
            assert_near!(rise, expected, 0.5, "{rises:?}");
        }
    }
}

#[test]
fn a_hinged_door_swings_and_lets_the_walker_through() {
    for mut sim in floors() {
        let cases = lanes(12.0, pairs([5.0, 20.0, 100.0], [0.4, 0.6, 0.85])).into_iter();
        let cases = cases.map(|(x, (mass, off))| {
            let door = sim.prop(Collider::cuboid(2.4, 2.0, 0.08), mass, at(x, 1.05, -2.0));
            hinge(&mut sim, door, at(x, 1.05, -2.0), Vec3::Y);
            sim.block([x - 5.0, 0.0, -2.1], [x - 1.25, 2.5, -1.9]);
            sim.block([x + 1.25, 0.0, -2.1], [x + 5.0, 2.5, -1.9]);
            (sim.walker(x + off, 0.0, 0.0), door, (mass, off))
        });
        let cases: Vec<_> = cases.collect();
        sim.run(1.5);
        cases.iter().for_each(|case| _ = sim.walk(case.0, Vec3::NEG_Z));
        let mut widest = vec![0.0; cases.len()];
        let tracks = sim.track_with(3.0, |sim, _| {
            for (widest, case) in widest.iter_mut().zip(&cases) {
                *widest = degrees_turned(sim, case.1).max(*widest);
            }
        });
        for ((walker, _, case), widest) in cases.into_iter().zip(widest) {
            assert!(widest > 45.0, "{case:?}: it swung by {widest}°");
            assert!(tracks[&walker].end().z < -5.0, "{case:?}: {}", tracks[&walker].end());
            assert!(tracks[&walker].top_speed() < 7.0, "{case:?}");
        }
    }
}

#[test]
fn a_walker_lands_on_another_and_both_hear_of_it() {
    for mut sim in floors() {
        let cases = lanes(5.0, [0.0, 0.1, 0.25, 0.4]).into_iter().map(|(x, off)| {
            let enemy = sim.walker(x, 0.0, 0.0);
            sim.insert(enemy, Walker { radius: 0.45, ..default() });
            (enemy, x + off)
        });
        let cases: Vec<_> = cases.collect();
        sim.run(0.5);
        sim.record::<Landed>();
        sim.record::<Bumped>();
        let cases = cases.into_iter().map(|(enemy, x)| (enemy, sim.walker(x, 3.8, 0.0), x));
        let cases: Vec<_> = cases.collect();
        let tracks = sim.track(2.0);
        for (enemy, hero, x) in cases {
            assert_eq!(sim.motion(hero).ground.map(|ground| ground.body), Some(enemy), "{x}");
            assert_near!(sim.place(hero).x, x, 0.05);
            assert_near!(tracks[&enemy].top_speed(), 0.0, 0.01);
            let speed = (2.0 * G * (3.8 + STANDING - sim.place(hero).y)).sqrt();
            let landed = sim.recorded::<Landed>().into_iter().find(|it| it.entity == hero);
            assert_near!(landed.map_or(0.0, |it| it.impact_speed), speed, 0.2);
            for (own, other, side) in [(hero, enemy, BumpSide::Feet), (enemy, hero, BumpSide::Head)]
            {
                let bumps = sim.recorded::<Bumped>().into_iter().filter(|it| it.entity == own);
                let bumps: Vec<_> = bumps.collect();
                assert_eq!(bumps.len(), 1, "{x}");
                assert_eq!((bumps[0].other, bumps[0].side), (other, side));
                assert_near!(bumps[0].speed, speed, 0.2);
            }
        }
    }
}

#[test]
fn walkers_that_meet_hear_of_it_once_with_their_closing_speed() {
    for mut sim in floors() {
        sim.record::<Bumped>();
        let cases = lanes(5.0, pairs([5.0, 10.0], [3.0, 3.03, 3.06, 3.09, 3.12])).into_iter();
        let cases = cases.map(|(x, (closing, distance))| {
            let other = sim.walker(x, 0.0, -distance);
            sim.walk(other, Vec3::Z * (closing - 5.0));
            ([sim.hiker(x, 0.0, 0.0), other], closing)
        });
        let cases: Vec<_> = cases.collect();
        sim.run(0.7);
        for (walker, closing) in cases.iter().flat_map(|case| case.0.map(|it| (it, case.1))) {
            let bumps = sim.recorded::<Bumped>().into_iter().filter(|it| it.entity == walker);
            let bumps: Vec<_> = bumps.collect();
            assert_eq!(bumps.iter().map(|it| it.side).collect::<Vec<_>>(), [BumpSide::Flank]);
            assert_near!(bumps.first().map_or(0.0, |it| it.speed), closing, 0.3);
        }
    }
}

#[test]
fn nothing_inside_a_ship_drives_it() {
    for mut sim in stages() {
        sim.insert_resource(Gravity::ZERO);
        let cases = ["stands", "pushes", "jumps", "crate", "pushes a crate", "ball"];
        let cases = lanes(30.0, cases).into_iter().map(|(x, case)| {
            let ship = sim.ship(RigidBody::Dynamic, 2000.0, at(x, 0.0, 0.0));
            if case.contains("crate") {
                sim.prop(Collider::cuboid(0.8, 0.8, 0.8), 50.0, at(x + 2.0, 0.4, -1.0));
            }
            if case == "ball" {
                let pose = sim.stage * at(x + 2.0, 2.0, 1.0);
                sim.spawn((Ball { mass: 10.0, ..default() }, pose));
            }
            let walker = case.ends_with('s') || case.starts_with("pushes");
            let walker = walker.then(|| sim.walker(x + 2.0, 0.0, 1.0));
            if let Some(walker) = walker.filter(|_| case.starts_with("pushes")) {
                sim.intent(walker).movement = Vec2::Y;
            }
            (case, ship, walker)
        });
        let cases: Vec<_> = cases.collect();
        sim.track_with(10.0, |sim, tick| {
            sim.intent(cases[2].2.unwrap()).jump = tick % 100 == 20 && tick < 500;
        });
        for (case, ship, walker) in cases {
            assert_near!(sim.get::<LinearVelocity>(ship).length(), 0.0, 0.1, "{case}");
            assert_near!(
                sim.get::<AngularVelocity>(ship).length().to_degrees(),
                0.0,
                1.5,
                "{case}"
            );
            assert!(walker.is_none_or(|walker| sim.grounded(walker)), "{case}");
        }
    }
}

#[test]
fn two_bodies_with_fields_pull_each_other_once() {
    let mut sim = Sim::new();
    let [a, b] = [-10.0, 10.0].map(|x| {
        let body = sim.prop(Collider::sphere(1.0), 100.0, at(x, 0.0, 0.0));
        sim.insert(body, GravityField::around(GravityShape::Point, 1.0, 2.0, 100.0))
    });
    sim.tick();
    let [toward_b, toward_a] = [a, b].map(|body| sim.get::<LinearVelocity>(body).x / TICK);
    assert_near!(toward_b, 2.0, 0.1);
    assert_near!(toward_a, -2.0, 0.1);
}
