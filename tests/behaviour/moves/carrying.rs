//! Picking up, carrying and throwing props.

use crate::support::{harness::*, scenes::*};

/// The distance from the eye at which the centre of a [`small_crate`] is held.
const REACH: f32 = 1.1;

fn small_crate(sim: &mut Sim, mass: f32, pose: Transform) -> Entity {
    sim.prop(Collider::cuboid(0.4, 0.4, 0.4), mass, pose)
}

/// How far `prop` is from the point that is `reach` metres before the eye of `walker`.
fn error(sim: &Sim, walker: Entity, prop: Entity, reach: f32) -> f32 {
    sim.get::<Gaze>(walker).ray().get_point(reach).distance(sim.position(prop))
}

fn causes(sim: &Sim, prop: Entity) -> Vec<DropCause> {
    let all = sim.recorded::<PropDropped>().into_iter();
    all.filter(|it| it.entity == prop).map(|it| it.cause).collect()
}

/// A walker with a crate in its hands.
fn porter(sim: &mut Sim, x: f32) -> (Entity, Entity) {
    let (walker, prop) = (sim.walker(x, 0.0, 0.0), small_crate(sim, 10.0, at(x, 0.2, -1.5)));
    (walker, sim.insert(prop, HeldBy(walker)))
}

#[test]
fn sleeping_crates_and_balls_are_lifted_carried_and_thrown() {
    for mut sim in odd_floors() {
        let cases = lanes(6.0, [Some(0.1), Some(10.0), Some(40.0), None]);
        let cases = Vec::from_iter(cases.into_iter().map(|(x, mass)| {
            let (ball, pose) = (Ball::football(), sim.stage * at(x, 0.11, -2.0));
            let (prop, reach) = match mass {
                Some(mass) => (small_crate(&mut sim, mass, at(x, 0.2, -2.0)), REACH),
                None => (sim.spawn((ball, pose)), 1.01),
            };
            (sim.walker(x, 0.0, 0.0), prop, reach, mass)
        }));
        sim.record::<PropDropped>();
        sim.run(2.0);
        for &(walker, prop, ..) in &cases {
            assert!(sim.has::<Sleeping>(prop));
            sim.insert(prop, HeldBy(walker));
        }
        let tracks = sim.track(2.5);
        for &(walker, prop, reach, mass) in &cases {
            assert_near!(error(&sim, walker, prop, reach), 0.0, 0.01, "{mass:?}");
            assert!(tracks[&prop].highest() < 1.8, "{mass:?} overshoots");
            sim.edit::<Look>(walker).yaw = 1.0;
            sim.intent(walker).movement = Vec2::Y;
        }
        sim.run(2.0);
        for &(walker, prop, reach, mass) in &cases {
            assert_near!(error(&sim, walker, prop, reach), 0.0, 0.05, "{mass:?}");
            assert_near!(sim.motion(walker).velocity.length(), 5.0, 0.01);
            let heading = sim.stage.rotation * Quat::from_rotation_y(1.0);
            assert!(degrees_apart(sim.get::<Rotation>(prop).0, heading) < 2.0, "{mass:?}");
            sim.insert(prop, Thrown::default());
        }
        sim.tick();
        for &(_, prop, _, mass) in &cases {
            let speed = if mass == Some(40.0) { 6.25 } else { 10.0 };
            assert_near!(sim.world_velocity(prop).length(), 5.0 + speed, 0.4, "{mass:?}");
            assert!(!sim.has::<HeldBy>(prop) && !sim.has::<Thrown>(prop));
            assert_eq!(causes(&sim, prop), [DropCause::Thrown]);
        }
    }
}

#[test]
fn a_prop_that_is_too_heavy_or_caught_behind_a_wall_is_dropped() {
    for mut sim in odd_floors() {
        sim.record::<PropDropped>();
        let (weakling, anvil) =
            (sim.walker(8.0, 0.0, 0.0), small_crate(&mut sim, 200.0, at(8.0, 0.2, -1.5)));
        let (walker, prop) = porter(&mut sim, 0.0);
        sim.run(0.5);
        sim.insert(anvil, HeldBy(weakling));
        sim.block([-3.0, 0.0, -0.6], [3.0, 4.0, -0.5]);
        sim.walk(walker, Vec3::Z);
        let tracks = sim.track(2.0);
        assert!(
            tracks[&prop].places.iter().all(|it| it.z < -0.7) && tracks[&anvil].highest() < 0.25
        );
        for prop in [prop, anvil] {
            assert!(!sim.has::<HeldBy>(prop) && causes(&sim, prop) == [DropCause::Stuck]);
        }
    }
}

#[test]
fn a_prop_slides_off_a_high_shelf_into_the_hands() {
    for mut sim in odd_floors() {
        sim.block([-1.0, 2.3, -3.0], [1.0, 2.4, -1.35]);
        let (walker, prop) =
            (sim.walker(0.0, 0.0, 0.0), small_crate(&mut sim, 10.0, at(0.0, 2.6, -1.7)));
        sim.run(0.3);
        sim.insert(prop, HeldBy(walker));
        sim.run(1.5);
        assert_near!(error(&sim, walker, prop, REACH), 0.0, 0.01);
    }
}

#[test]
fn a_prop_dropped_inside_its_holder_falls_quietly_and_is_solid_again_once_clear() {
    for mut sim in odd_floors() {
        let (walker, prop) = (
            sim.walker(0.0, 0.0, 0.0),
            sim.prop(Collider::cuboid(0.8, 0.8, 0.8), 60.0, at(0.0, 0.4, -1.5)),
        );
        sim.insert(prop, HeldBy(walker));
        sim.edit::<Look>(walker).pitch = -1.5;
        sim.run(2.0);
        assert!(sim.has::<HeldBy>(prop) && sim.place(prop).xz().length() < 0.2);
        sim.remove::<HeldBy>(prop);
        let tracks = sim.track(1.0);
        assert!(tracks[&prop].top_speed() < 1.0 && tracks[&walker].top_speed() < 0.01);
        sim.walk(walker, Vec3::Z);
        sim.run(0.5);
        sim.walk(walker, Vec3::NEG_Z);
        sim.run(1.2);
        assert!(sim.place(walker).z > sim.place(prop).z + 0.6);
    }
}

#[test]
fn nobody_lifts_themself_directly_through_a_plank_or_with_a_friend() {
    for mut sim in odd_floors() {
        let slab =
            |sim: &mut Sim, x, y, z| sim.prop(Collider::cuboid(1.5, 0.2, 1.5), 10.0, at(x, y, z));
        let [own, under, plank, left, right] = [
            (0.0, 0.1, 0.0),
            (10.0, 0.1, 0.0),
            (10.0, 0.3, 0.0),
            (20.0, 0.1, 0.0),
            (22.0, 0.1, 0.0),
        ]
        .map(|(x, y, z)| slab(&mut sim, x, y, z));
        let walkers =
            [(0.0, 0.2), (10.0, 0.4), (20.0, 0.2), (22.0, 0.2)].map(|(x, y)| sim.walker(x, y, 0.0));
        sim.record::<PropDropped>();
        sim.run(0.5);
        assert_eq!(sim.motion(walkers[1]).ground.unwrap().body, plank);
        for (walker, prop) in walkers.into_iter().zip([own, under, right, left]) {
            sim.insert(
                walker,
                (HoldSettings { max_force: 3000.0, ..default() }, Look { yaw: 0.0, pitch: 1.5 }),
            );
            sim.insert(prop, HeldBy(walker));
        }
        let tracks = sim.track(3.0);
        assert_eq!(causes(&sim, own), [DropCause::SupportsHolder]);
        let highest = walkers.map(|it| tracks[&it].highest() - tracks[&it].places[0].y);
        assert!(largest(highest) < 0.3, "{highest:?}");
    }
}

#[test]
fn a_hold_goes_through_teleports_and_seats_and_ends_with_its_holder() {
    for mut sim in odd_floors() {
        sim.record::<PropDropped>();
        let [ported, seated, limp, gone, greedy, robbed] =
            [0.0, 5.0, 10.0, 15.0, 20.0, 25.0].map(|x| porter(&mut sim, x));
        let car = sim.platform([1.0, 0.2, 1.0], at(5.0, 0.2, 0.0), Vec3::ZERO);
        let (second, wall) =
            (small_crate(&mut sim, 5.0, at(21.0, 0.2, -1.0)), sim.block([40.0; 3], [41.0; 3]));
        sim.run(1.0);
        let [far, other] = [vec3(-50.0, 1.0, 0.0), vec3(60.0, 1.0, 0.0)].map(|it| sim.staged(it));
        sim.edit::<WalkerState>(ported.0).teleport_facing(far, other);
        sim.insert(seated.0, (Suspended, ChildOf(car), at(0.0, 1.0, 0.0)));
        sim.set_velocity(car, Vec3::Z * 8.0);
        sim.insert(limp.0, Limp);
        sim.despawn(gone.0);
        sim.insert(second, HeldBy(greedy.0));
        sim.insert(wall, HeldBy(greedy.0));
        sim.insert(robbed.1, Position(other));
        sim.run(1.5);
        for (walker, prop) in [ported, seated, (greedy.0, second)] {
            assert_near!(error(&sim, walker, prop, REACH), 0.0, 0.03);
            assert_eq!(causes(&sim, prop), []);
        }
        use DropCause::*;
        let dropped = [limp.1, gone.1, wall, greedy.1, robbed.1];
        assert_eq!(
            dropped.map(|it| causes(&sim, it)),
            [[Unable], [Unable], [Unable], [Released], [Stuck]]
        );
        assert!(dropped.iter().all(|it| !sim.has::<HeldBy>(*it)));
    }
}

#[test]
fn a_prop_stays_in_hand_on_a_fast_ship_and_does_not_drive_it() {
    for mut sim in spaces() {
        let ship = sim.ship(RigidBody::Dynamic, 2000.0, Transform::IDENTITY);
        let (walker, prop) =
            (sim.walker(0.0, 0.0, 0.0), small_crate(&mut sim, 30.0, at(0.0, 0.2, -1.5)));
        [ship, walker, prop].into_iter().for_each(|it| _ = sim.set_velocity(it, Vec3::X * 200.0));
        sim.run(0.5);
        sim.insert(prop, HeldBy(walker));
        sim.run(1.5);
        let before = sim.world_velocity(ship);
        sim.run(2.0);
        assert_near!(sim.world_velocity(ship).distance(before), 0.0, 0.03);
        assert_near!(error(&sim, walker, prop, REACH), 0.0, 0.03);
        let thrust = sim.staged(Vec3::Z * 20.0);
        sim.insert(ship, ConstantLinearAcceleration(thrust));
        sim.run(1.5);
        assert_near!(error(&sim, walker, prop, REACH), 0.0, 0.08);
    }
}

#[test]
fn on_an_orbiting_planet_a_hold_survives_skips_shifts_and_saves() {
    for mut sim in spaces() {
        let sun = sim.globe(RigidBody::Static, 100.0, 250.0, Vec3::ZERO);
        let orbit =
            KeplerOrbit { spin: sim.staged(Vec3::Y * 0.05), ..KeplerOrbit::new(sun, 1000.0) };
        let planet = sim.orbiting(orbit, 40.0, G);
        sim.run(0.2);
        let walker = sim.player_on(planet, 40.0, Vec3::X);
        let prop = sim.crate_on(planet, 40.0, vec3(1.0, 0.05, 0.0));
        let camera = sim.camera(walker);
        sim.run(0.5);
        sim.insert(prop, (Name::new("crate"), HeldBy(walker)));
        sim.record::<PropDropped>();
        sim.run(1.0);
        let stays = |sim: &mut Sim, what: &str| {
            sim.watch(0.5, |sim| {
                assert_near!(error(sim, walker, prop, 1.4), 0.0, 0.05, "{what}");
                let [eye, drawn] = [camera, prop].map(|it| sim.get::<Transform>(it).translation);
                assert_near!(eye.distance(drawn), 1.4, 0.06, "{what}");
            });
        };
        stays(&mut sim, "orbit");
        let save = SimulationSave::capture(sim.world()).unwrap();
        sim.edit::<OrbitClock>(planet).seconds += 30.0;
        stays(&mut sim, "skip");
        sim.insert(walker, FloatingOrigin::default());
        stays(&mut sim, "shift");
        assert_eq!(causes(&sim, prop), []);
        sim.insert(prop, Thrown::default());
        sim.tap(KeyCode::KeyS);
        sim.run(1.0);
        save.restore(sim.world_mut()).unwrap();
        sim.tick();
        stays(&mut sim, "load");
    }
}

#[test]
fn picking_up_carrying_and_throwing_replay_bit_for_bit() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let (walker, prop) =
        (sim.hiker(0.0, 0.0, 0.0), small_crate(&mut sim, 10.0, at(0.5, 2.0, -2.0)));
    sim.run(0.1);
    let pose = |sim: &Sim| (sim.position(walker), sim.position(prop), *sim.get::<Rotation>(prop));
    let script = |world: &mut World, tick| match tick {
        3 => _ = world.entity_mut(prop).insert(HeldBy(walker)),
        10 => world.get_mut::<Look>(walker).unwrap().yaw = 1.0,
        40 => _ = world.entity_mut(prop).insert(Thrown::default()),
        _ => {}
    };
    let mut snapshots = Vec::new();
    for tick in 0..50 {
        snapshots.push(TickSnapshot::capture(sim.world(), [walker, prop]));
        script(sim.world_mut(), tick);
        sim.update();
    }
    let expected = pose(&sim);
    for from in [0, 15] {
        let snapshot = &snapshots[from as usize];
        snapshot.replay_with(sim.world_mut(), 50 - from, |world, tick| script(world, from + tick));
        assert_eq!(pose(&sim), expected, "from tick {from}");
    }
}

#[test]
fn a_walker_that_faces_its_movement_holds_and_throws_ahead_of_its_body() {
    for (mut sim, is_side_view) in odd_floors().zip([false, true]) {
        let (walker, prop) = porter(&mut sim, 0.0);
        sim.edit::<Walker>(walker).facing = Facing::Movement;
        sim.insert(walker, Look { yaw: 0.0, pitch: -0.4 });
        if is_side_view {
            sim.intent(walker).frame = MovementFrame::SideView(sim.staged(Vec3::Z));
        }
        for side in [1.0, -1.0] {
            sim.intent(walker).movement = Vec2::X * side;
            sim.run(1.5);
            let held = sim.place(prop) - sim.on_stage(sim.get::<Gaze>(walker).eye);
            assert!(held.distance(Vec3::X * side * REACH) < 0.15, "{held}");
        }
        // In a side view even a throw in the middle of a turn stays in the plane.
        sim.intent(walker).movement = if is_side_view { Vec2::X } else { Vec2::ZERO };
        sim.run(if is_side_view { 0.12 } else { 0.5 });
        sim.insert(prop, Thrown::default());
        sim.tick();
        let velocity = sim.stage.rotation.inverse() * sim.world_velocity(prop);
        assert!(velocity.x.abs() > 8.0 && velocity.yz().length() < 0.5, "{velocity}");
    }
}
