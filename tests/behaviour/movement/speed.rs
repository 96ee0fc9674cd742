//! A walker's speed changes only for a cause.

use crate::support::{harness::*, scenes::*};

const OFF_CENTRE: [f32; 4] = [0.0, 0.03, 0.12, 0.25];

#[track_caller]
fn assert_calm(track: &Track, case: &str) {
    assert!(track.top_speed() < 7.0, "{case}: {} m/s", track.top_speed());
    let longest = largest(track.moves().map(|moved| moved.xz().length()));
    assert!(longest < 7.0 * TICK, "{case}: {longest} m in a tick");
}

#[test]
fn small_things_underfoot_neither_throw_a_walker_nor_leave_the_level() {
    for mut sim in floors() {
        let things = ["tennis", "golf", "table tennis", "football", "pebble", "cube"];
        let cases = lanes(5.0, pairs(things, OFF_CENTRE)).into_iter().map(|(x, (thing, off))| {
            let ball = |sim: &mut Sim, ball: Ball| {
                let pose = sim.stage * at(x + off, ball.radius, -3.0);
                sim.spawn((ball, pose))
            };
            let body = match thing {
                "tennis" => ball(&mut sim, Ball::tennis()),
                "golf" => ball(&mut sim, Ball::golf()),
                "table tennis" => ball(&mut sim, Ball::table_tennis()),
                "football" => ball(&mut sim, Ball::football()),
                "pebble" => sim.prop(Collider::sphere(0.04), 1.0, at(x + off, 0.04, -3.0)),
                _ => sim.prop(Collider::cuboid(0.08, 0.08, 0.08), 1.0, at(x + off, 0.04, -3.0)),
            };
            (format!("{thing}, {off} m off"), x, sim.hiker(x, 0.0, 0.0), body)
        });
        let cases: Vec<_> = cases.collect();
        let tracks = sim.track(3.0);
        for (case, x, walker, body) in cases {
            let (walker, body) = (&tracks[&walker], &tracks[&body]);
            assert_calm(walker, &case);
            assert_near!(walker.end().x, x, 0.05, "{case}");
            assert!(walker.end().z < -14.0, "{case}: held up at {}", walker.end());
            assert!(body.top_speed() < 12.0, "{case}: it flew at {}", body.top_speed());
            assert!(smallest(body.places.iter().map(|place| place.y)) > 0.0, "{case}: it sank");
        }
    }
}

#[test]
fn loose_things_are_walked_over_and_the_heavy_ones_stay_put() {
    let things = [
        (vec3(0.2, 0.065, 0.1), 2.5),
        (vec3(0.1, 0.065, 0.2), 2.5),
        (vec3(0.1, 0.2, 0.065), 2.5),
        (vec3(0.4, 0.2, 0.2), 15.0),
        (vec3(1.2, 0.15, 0.8), 100.0),
        (vec3(1.5, 0.3, 1.0), 1000.0),
    ];
    for mut sim in floors() {
        let cases = lanes(5.0, pairs(things, OFF_CENTRE)).into_iter();
        let cases = cases.map(|(x, ((size, mass), off))| {
            let pose = at(x + off, 0.5 * size.y, -3.0);
            let body = sim.prop(Cuboid::from_size(size).into(), mass, pose);
            (format!("{size}, {off} m off"), x, sim.hiker(x, 0.0, 0.0), body, mass)
        });
        let cases: Vec<_> = cases.collect();
        let tracks = sim.track(2.0);
        for (case, x, walker, body, mass) in cases {
            let (walker, body) = (&tracks[&walker], &tracks[&body]);
            assert_calm(walker, &case);
            assert_near!(walker.end().x, x, 0.15, "{case}");
            assert!(walker.end().z < -9.0, "{case}: held up at {}", walker.end());
            assert!(body.top_speed() < 7.0, "{case}: it flew at {}", body.top_speed());
            if mass >= 100.0 {
                assert_near!(body.end().distance(body.places[0]), 0.0, 0.02, "{case}");
            }
        }
    }
}

#[test]
fn standing_and_landing_on_light_things_is_calm() {
    let things = [
        (Collider::cuboid(0.2, 0.065, 0.1), 2.5),
        (Collider::cuboid(0.5, 0.5, 0.5), 3.0),
        (Collider::cuboid(2.0, 0.03, 0.3), 6.0),
        (Collider::sphere(0.15), 5.0),
        (Collider::sphere(0.5), 10.0),
        (Collider::cylinder(0.3, 0.9), 20.0),
    ];
    for mut sim in floors() {
        let cases = lanes(8.0, pairs(things.clone(), [0.0, 0.1, 0.22])).into_iter();
        let cases = cases.map(|(x, ((collider, mass), off))| {
            let half = collider.shape().compute_local_aabb().maxs.y;
            let case = format!("{mass} kg, {off} m off");
            let body = sim.prop(collider, mass, at(x + off, half, 0.0));
            (case, sim.walker(x, 2.0 * half + 1.0, 0.0), body)
        });
        let cases: Vec<_> = cases.collect();
        let tracks = sim.track(3.0);
        for (case, walker, body) in cases {
            assert!(sim.grounded(walker), "{case}");
            let (walker, body) = (&tracks[&walker], &tracks[&body]);
            assert_calm(walker, &case);
            assert!(body.top_speed() < 7.0, "{case}: it flew at {}", body.top_speed());
            assert!(body.end().y > 0.0, "{case}: it sank");
        }
    }
}

#[test]
fn a_platform_that_is_put_back_gives_its_riders_no_speed() {
    for (mut sim, by_hand) in floors().zip([false, true]).chain(floors().zip([true, false])) {
        let velocity = Vec3::X * 2.0;
        let platform = sim.platform([60.0, 0.5, 2.0], at(0.0, 0.75, 0.0), velocity);
        if by_hand {
            sim.set_velocity(platform, Vec3::ZERO);
            sim.move_by_hand(platform, velocity);
        }
        // In the tick of the jump, each is at another stage of jumping or of stepping off.
        let riders = lanes(1.0, pairs([true, false], 0..24)).into_iter();
        let riders: Vec<_> = riders.map(|(x, case)| (sim.walker(x, 1.0, 0.0), case)).collect();
        sim.run(0.5);
        let back = sim.staged(Vec3::X * 20.0);
        let tracks = sim.track_with(2.0, |sim, tick| {
            for &(walker, (jumps, start)) in &riders {
                if tick == start && jumps {
                    sim.intent(walker).jump = true;
                } else if tick == start {
                    sim.walk(walker, Vec3::NEG_Z);
                }
            }
            if tick == 28 {
                let moved = sim.position(platform) - back;
                sim.edit::<Transform>(platform).translation = moved;
            }
        });
        for (walker, case) in riders {
            let track = &tracks[&walker];
            assert!(track.top_speed() < 12.0, "{case:?}, {by_hand}: {}", track.top_speed());
            let leaps = track.moves().filter(|moved| moved.xz().length() > 12.0 * TICK).count();
            assert!(leaps <= 1, "{case:?}, {by_hand}: {leaps} leaps");
        }
    }
}

#[test]
fn changing_from_one_fast_deck_to_another_skips_nothing() {
    for mut sim in stages() {
        let deck = sim.platform([4.0, 1.0, 8.0], at(-10.0, -0.5, 0.0), Vec3::NEG_Z * 30.0);
        let faller = sim.walker(-10.0, 1.0, 0.0);
        sim.set_velocity(faller, Vec3::NEG_Z * 30.0);
        let wagons = [0.0, -11.0]
            .map(|z| sim.platform([3.0, 1.0, 10.0], at(0.0, -0.5, z), Vec3::NEG_Z * 20.0));
        let jumper = sim.hiker(0.0, 0.0, 0.0);
        sim.set_velocity(jumper, Vec3::NEG_Z * 25.0);
        let tracks = sim.track_with(2.5, |sim, tick| sim.intent(jumper).jump = tick == 48);

        for (walker, body, pace) in [(faller, deck, 0.0), (jumper, wagons[1], -5.0)] {
            assert_eq!(sim.motion(walker).ground.map(|ground| ground.body), Some(body));
            for (own, its) in tracks[&walker].moves().zip(tracks[&body].moves()) {
                assert_near!((own - its).xz().distance(Vec2::Y * pace * TICK), 0.0, 0.01);
            }
        }
    }
}

#[test]
fn standing_up_in_a_fast_ship_leaves_the_walker_at_its_seat() {
    for mut sim in stages() {
        sim.insert_resource(Gravity::ZERO);
        let kinds = pairs([RigidBody::Kinematic, RigidBody::Dynamic], [20.0, 300.0]);
        let seat = Vec3::new(1.0, STANDING, 2.0);
        let cases = lanes(30.0, pairs(kinds, [true, false])).into_iter();
        let cases = cases.map(|(x, ((kind, speed), has_gravity))| {
            let ship = sim.ship(kind, 5000.0, at(x, 0.0, 0.0));
            if !has_gravity {
                sim.remove::<GravityField>(ship);
            }
            sim.set_velocity(ship, Vec3::NEG_Z * speed);
            let seated = (Suspended, ChildOf(ship), Transform::from_translation(seat));
            (ship, sim.spawn((Walker::default(), seated)), (kind, speed, has_gravity))
        });
        let cases: Vec<_> = cases.collect();
        sim.run(0.5);
        cases.iter().for_each(|case| sim.remove::<Suspended>(case.1));
        sim.track_with(1.0, |sim, _| {
            for (ship, walker, case) in &cases {
                assert_near!(sim.position_on(*ship, *walker).distance(seat), 0.0, 0.05, "{case:?}");
            }
        });
    }
}

#[test]
fn a_jump_follows_a_steady_acceleration_and_no_sudden_change() {
    for mut sim in stages() {
        let lift = sim.platform([4.0, 1.0, 4.0], at(0.0, -0.5, 0.0), Vec3::Y * 8.0);
        let tram = sim.platform([4.0, 1.0, 4.0], at(10.0, -0.5, 0.0), Vec3::ZERO);
        let cart = sim.platform([4.0, 1.0, 4.0], at(20.0, -0.5, 0.0), Vec3::NEG_Z * 6.0);
        let [rising, commuter, thrown] = [0.0, 10.0, 20.0].map(|x| sim.walker(x, 0.0, 0.0));
        let push = sim.staged(Vec3::NEG_Z * 4.0 * TICK);
        sim.add_systems(FixedUpdate, move |mut bodies: Query<&mut LinearVelocity>| {
            bodies.get_mut(tram).unwrap().0 += push;
        });
        sim.run(1.0);
        let start = sim.position_on(tram, commuter);
        for walker in [rising, commuter, thrown] {
            sim.intent(walker).jump = true;
        }
        let tracks = sim.track_with(1.2, |sim, tick| {
            if tick == 8 {
                sim.set_velocity(lift, Vec3::ZERO);
                sim.set_velocity(cart, Vec3::ZERO);
            }
        });
        for walker in [rising, thrown] {
            for pair in tracks[&walker].velocities[..50].windows(2) {
                assert_near!(pair[1].distance(pair[0] - Vec3::Y * G * TICK), 0.0, 0.02);
            }
        }
        assert_near!(tracks[&rising].velocities[0].y, 8.0 + 4.85, 0.2);
        assert_near!(sim.position_on(tram, commuter).distance(start), 0.0, 0.02);
    }
}

#[test]
fn air_control_needs_gravity_or_a_pull() {
    for mut sim in odd_stages() {
        let cases = lanes(5.0, [(0.0, 16.0), (0.001, 15.9), (0.165, 6.0)]).into_iter();
        let cases = Vec::from_iter(cases.map(|(x, (gravity, expected))| {
            let walker = sim.hiker(x, 0.0, 0.0);
            sim.insert(walker, GravityScale(gravity));
            (sim.set_velocity(walker, Vec3::Z * 16.0), expected)
        }));
        sim.block([20.0, -1.0, -20.0], [40.0, 0.0, 20.0]);
        let booted = sim.walker(30.0, 0.0, 0.0);
        sim.insert(booted, (WallWalk::default(), GravityScale(0.0)));
        sim.run(0.3);
        sim.intent(booted).jump = true;
        sim.run(0.1);
        sim.walk(booted, Vec3::Z);
        sim.run(0.6);
        for (walker, expected) in cases.into_iter().chain([(booted, 5.0)]) {
            assert!(!sim.grounded(walker));
            let speed = sim.motion(walker).world_velocity.dot(sim.staged(Vec3::Z));
            assert_near!(speed, expected, if expected == 6.0 { 0.35 } else { 0.01 });
        }
    }
}

#[test]
fn root_motion_keeps_no_knock_back_that_a_wall_or_water_has_taken() {
    for mut sim in odd_floors() {
        let curve = RootCurve::forward(1.0, [0.0, 1.0]).looped();
        sim.block([0.35, 1.9, -30.0], [2.0, 30.0, 30.0]);
        let pool = sim.pool([-40.0, 0.0, -30.0], [-5.0, 2.0, 30.0]);
        let walkers = [(0.0, 9.0), (-30.0, 0.0)].map(|(x, y)| {
            let walker = sim.walker(x, y, 0.0);
            sim.insert(
                walker,
                (Swim::default(), RootMotion::new(WalkMode::new("shamble", 10), curve.clone())),
            )
        });
        let knock = sim.staged(Vec3::X * 6.0);
        for _ in 0..5 {
            sim.run(0.15);
            walkers.iter().for_each(|it| sim.edit::<WalkerState>(*it).knock_back(knock));
        }
        sim.run(0.4);
        let tracks = sim.track_with(2.0, |sim, tick| {
            if tick == 25 {
                sim.despawn(pool);
            }
        });
        for walker in walkers {
            let last = &tracks[&walker].velocities[20..];
            assert!(sim.grounded(walker) && largest(last.iter().map(|it| it.xz().length())) < 2.0);
        }
    }
}
