//! Moves together: on one walker, in saves and in rollbacks.

use crate::support::{harness::*, scenes::*};

fn ladder(sim: &mut Sim, from: [f32; 3], to: [f32; 3]) -> Entity {
    let ladder = sim.block(from, to);
    sim.insert(ladder, Climbable)
}

/// Gives a walker the moves whose bits are set: swim, climb, mantle, wall walk, jetpack, slide and wall jump.
fn equip(sim: &mut Sim, walker: Entity, moves: u8) -> Entity {
    sim.insert(walker, all_moves());
    let removals = [
        Sim::remove::<Swim>,
        Sim::remove::<Climb>,
        Sim::remove::<Mantle>,
        Sim::remove::<WallWalk>,
        Sim::remove::<Jetpack>,
        Sim::remove::<WallSlide>,
        Sim::remove::<WallJump>,
    ];
    for (bit, remove) in removals.into_iter().enumerate() {
        if moves & (1 << bit) == 0 {
            remove(sim, walker);
        }
    }
    walker
}

/// Walkers side by side, with `own` and each other move in turn, and then with all.
fn with_each_other(sim: &mut Sim, own: u8, height: f32) -> Vec<(Entity, u8)> {
    let sets = (0..7).map(|bit| own | (1 << bit)).chain([0x7f]);
    let spawn = |(x, moves)| {
        let walker = sim.player(x, height, 0.0);
        (equip(sim, walker, moves), moves)
    };
    lanes(3.0, sets).into_iter().map(spawn).collect()
}

#[test]
fn a_ladder_leads_out_of_water_and_back_in() {
    for mut sim in odd_floors() {
        sim.pool([-20.0, 0.0, -2.0], [20.0, 4.0, 20.0]);
        sim.block([-20.0, 0.0, -2.0], [20.0, 7.0, -60.0]);
        ladder(&mut sim, [-20.0, 1.0, -1.9], [20.0, 7.0, -2.0]);
        let walkers = with_each_other(&mut sim, 0b11, 2.6);
        sim.press(KeyCode::KeyW);
        sim.run(3.0);
        for (walker, moves) in &walkers {
            assert_near!(sim.feet(*walker), 7.0, 0.01, "{moves:b}");
        }
        sim.release(KeyCode::KeyW);
        sim.press(KeyCode::KeyS);
        sim.run(5.0);
        for (walker, moves) in &walkers {
            assert!(
                sim.is_in(*walker, Swim::MODE) && sim.place(*walker).z > 0.0,
                "{moves:b} {}",
                sim.place(*walker)
            );
        }
    }
}

#[test]
fn a_mantle_leads_out_of_water_and_off_the_ground_with_any_other_move() {
    for (mut sim, is_wet) in odd_floors().zip([false, true]).chain(odd_floors().zip([true, false]))
    {
        let (start, top) = if is_wet { (2.6, 5.2) } else { (0.0, 1.9) };
        if is_wet {
            sim.pool([-20.0, 0.0, -1.0], [20.0, 4.0, 20.0]);
        }
        sim.block([-20.0, 0.0, -1.0], [20.0, top, -60.0]);
        let walkers = with_each_other(&mut sim, 0b100 | u8::from(is_wet), start);
        sim.press(KeyCode::KeyW);
        sim.run(if is_wet { 1.0 } else { 0.06 });
        sim.tap(KeyCode::Space);
        sim.run(2.0);
        for (walker, moves) in &walkers {
            assert_near!(sim.feet(*walker), top, 0.01, "{moves:b} {is_wet}");
        }
    }
}

#[test]
fn a_climber_keeps_hold_when_gravity_flips_and_climbs_the_new_way_up() {
    for mut sim in odd_floors() {
        let walkers = with_each_other(&mut sim, 0b10, 0.0);
        let lines = Vec::from_iter(
            walkers.iter().map(|it| sim.on_stage(sim.get::<Transform>(it.0).translation).x),
        );
        for x in &lines {
            ladder(&mut sim, [x - 0.4, 0.0, -1.0], [x + 0.4, 20.0, -1.2]);
        }
        sim.press(KeyCode::KeyW);
        sim.run(3.0);
        let up = sim.staged(Vec3::Y);
        sim.insert_resource(Gravity(up * G));
        sim.run(1.2);
        for ((walker, moves), x) in walkers.iter().zip(lines) {
            assert!(sim.is_in(*walker, Climb::MODE), "{moves:b}");
            assert_near!(degrees_between(sim.up(*walker), -up), 0.0, 0.1);
            assert_near!(sim.motion(*walker).velocity.dot(up), -2.5, 0.01);
            assert_near!(sim.place(*walker).x, x, 0.02);
        }
    }
}

#[test]
fn a_jetpack_leaves_water_and_boots_and_gives_way_to_them() {
    for mut sim in odd_floors() {
        sim.pool([-20.0, 0.0, -20.0], [0.0, 4.0, 20.0]);
        let walkers =
            [[-5.0, 2.6, 0.0], [5.0, 0.0, 0.0]].map(|place| sim.player_with(place, all_moves()));
        sim.run(1.0);
        sim.press(KeyCode::Space);
        sim.run(1.5);
        for walker in walkers {
            assert!(
                sim.is_in(walker, Jetpack::MODE) && sim.feet(walker) > 4.5,
                "{}",
                sim.place(walker)
            );
        }
        sim.release(KeyCode::Space);
        sim.run(5.0);
        assert_eq!(walkers.map(|it| sim.motion(it).mode), [Some(Swim::MODE), Some(WallWalk::MODE)]);
    }
}

/// A walker in each mode, on and about a ship that travels and turns.
fn busy_ship(fps: f64) -> (Sim, Entity, Vec<Entity>) {
    let mut sim = Sim::at_fps(fps).tilted(odd_tilt());
    let ship = sim.platform([80.0, 1.0, 60.0], at(0.0, -0.5, 0.0), vec3(8.0, 0.0, 2.0));
    let deck = GravityField::directional(Vec3::NEG_Y * G);
    sim.insert(ship, (Name::new("ship"), deck, AngularVelocity(vec3(0.05, 0.1, -0.08))));
    let wall = |x: f32, height: f32| {
        (Collider::cuboid(4.0, height, 9.0), at(x, 0.5 + 0.5 * height, -5.5), ChildOf(ship))
    };
    sim.spawn((wall(-30.0, 6.0), Climbable));
    sim.spawn(wall(-20.0, 2.0));
    sim.spawn(wall(-10.0, 4.0));
    sim.spawn(wall(0.0, 30.0));
    let water =
        sim.spawn((WaterVolume::pool(vec3(6.0, 9.0, 40.0)), at(10.0, 5.0, 0.0), ChildOf(ship)));
    sim.spawn((
        Collider::cuboid(4.0, 0.1, 30.0),
        OneWayPlatform,
        at(35.0, 3.45, 0.0),
        ChildOf(ship),
    ));
    let cases = [
        (-30.0, 0.0, 2),
        (-20.0, 0.0, 4),
        (-10.0, 0.0, 8),
        (0.0, 20.0, 0x60),
        (10.0, 7.6, 1),
        (20.0, 20.0, 0x10),
        (28.0, 0.0, 0),
        (35.0, 3.0, 0),
    ];
    let mut walkers = Vec::from_iter(cases.map(|(x, y, moves)| {
        let walker = sim.spawn((Walker::default(), at(x, y + 0.5 + STANDING, 0.0), ChildOf(ship)));
        equip(&mut sim, walker, moves)
    }));
    sim.insert(walkers[5], BrakeTarget(ship));
    let line =
        FollowCurve::through([vec3(28.0, 2.0, 0.0), vec3(28.0, 9.0, -6.0), vec3(25.0, 9.0, -25.0)]);
    sim.insert(walkers[6], line.on(ship));
    walkers.push(water);
    (sim, ship, walkers)
}

fn play(
    sim: &mut Sim,
    walkers: &[Entity],
    ticks: std::ops::Range<u8>,
) -> Vec<(Vec3, Quat, Option<WalkMode>)> {
    let mut poses = Vec::new();
    for tick in ticks {
        for (case, walker) in walkers.iter().enumerate() {
            *sim.intent(*walker) = WalkIntent {
                movement: Vec2::Y,
                jump: (matches!(case, 1 | 7) && tick == 22)
                    || (matches!(case, 0 | 3) && tick == 70),
                crouch: case == 7,
                rise: [-1.0, 1.0].get(case.wrapping_sub(4)).copied().unwrap_or(0.0),
                lean: 1.0,
                brake: tick > 80,
                turn: Vec3::X * 0.01,
                ..default()
            };
        }
        sim.world_mut().run_schedule(bevy::app::FixedMain);
        poses.extend(
            walkers
                .iter()
                .map(|it| (sim.position(*it), sim.get::<Rotation>(*it).0, sim.motion(*it).mode)),
        );
    }
    poses
}

#[test]
fn every_move_replays_bit_for_bit() {
    let (mut sim, ship, all) = busy_ship(64.0);
    let walkers = &all[..8];
    sim.frames(2);
    let (mut snapshots, mut first) = (Vec::new(), Vec::new());
    for start in (0..120).step_by(12) {
        snapshots
            .push((start, TickSnapshot::capture(sim.world(), all.iter().copied().chain([ship]))));
        first.extend(play(&mut sim, walkers, start..start + 12));
    }
    for mode in [
        Climb::MODE,
        Mantle::MODE,
        WallWalk::MODE,
        WallSlide::MODE,
        WallJump::MODE,
        Swim::MODE,
        Jetpack::MODE,
        FollowCurve::MODE,
    ] {
        assert!(first.iter().any(|pose| pose.2 == Some(mode)), "{mode:?}");
    }
    for (start, snapshot) in snapshots {
        snapshot.restore(sim.world_mut());
        let again = play(&mut sim, walkers, start..(start + 40).min(120));
        for (index, (again, first)) in
            again.iter().zip(&first[usize::from(start) * 8..]).enumerate()
        {
            assert_eq!(
                again,
                first,
                "from tick {start}: walker {}, {} ticks on",
                index % 8,
                index / 8
            );
        }
    }
}

#[test]
fn every_move_goes_on_from_a_save_in_a_new_world() {
    for start in [10, 24, 40, 72] {
        let (mut sim, ship, all) = busy_ship(64.0);
        sim.frames(2);
        play(&mut sim, &all[..8], 0..start);
        let (mut other, other_ship, others) = busy_ship(64.0);
        other.frames(2);
        let pose = Transform::from_translation(sim.position(ship))
            .with_rotation(sim.get::<Rotation>(ship).0);
        other.insert(other_ship, (pose, Position(pose.translation), Rotation(pose.rotation)));
        for (walker, copy) in all[..8].iter().zip(&others) {
            let text = ron::to_string(&WalkerSave::capture(sim.world(), *walker).unwrap()).unwrap();
            ron::from_str::<WalkerSave>(&text).unwrap().restore(other.world_mut(), *copy).unwrap();
        }
        other.record::<EnteredWater>();
        let ends = [(&mut sim, &all), (&mut other, &others)]
            .map(|(sim, all)| play(sim, &all[..8], start..start + 40).split_off(39 * 8));
        for (case, (own, copy)) in ends[0].iter().zip(&ends[1]).enumerate() {
            assert_near!(own.0.distance(copy.0), 0.0, 0.005, "{case} from {start}");
            assert_near!(degrees_apart(own.1, copy.1), 0.0, 0.1, "{case} from {start}");
            assert_eq!(own.2, copy.2);
        }
        assert_eq!((other.recorded::<EnteredWater>(), take_warnings()), default());
    }
}

#[test]
fn the_moves_in_a_save_of_version_one_open_whole() {
    let text = include_str!("../../files/walker_saves_v1_moves.ron");
    let mut sim = Sim::new();
    let ship = sim.spawn((Name::new("ship"), RigidBody::Kinematic));
    let sea = sim.spawn((Name::new("sea"), WaterVolume::ocean(50.0)));
    let walker = sim.spawn((Walker::default(), all_moves()));
    let damaged: WalkerSave = ron::from_str(&text.replace("[0.5, 2]", "[0.5]")).unwrap();
    let error = damaged.restore(sim.world_mut(), walker).unwrap_err();
    assert!(error.to_string().contains("mantle") && !sim.has::<FollowCurve>(walker), "{error}");

    ron::from_str::<WalkerSave>(text).unwrap().restore(sim.world_mut(), walker).unwrap();
    let (intent, pull_up) = (sim.get::<WalkIntent>(walker), sim.get::<PullUp>(walker));
    assert_eq!((intent.rise, intent.brake, intent.turn), (-0.5, true, Vec3::X * 0.25));
    assert_eq!((pull_up.height(), pull_up.progress()), (1.5, 0.25));
    assert_eq!(sim.get::<WallWalkState>(walker).pause, 0.75);
    assert_eq!(sim.get::<JetpackState>(walker).roll_rate, 1.25);
    assert_eq!(*sim.get::<BrakeTarget>(walker), BrakeTarget(ship));
    assert!(sim.get::<planetwalk_moves::PlatformContacts>(walker).is_dropping());
    assert!(sim.get::<WalkerState>(walker).turns_freely());
    let (wet, curve) = (sim.get::<Immersion>(walker), sim.get::<FollowCurve>(walker));
    assert_eq!((wet.water, wet.share, wet.is_under), (Some(sea), 0.75, true));
    assert_eq!((curve.progress(), curve.speed()), (0.25, 15.0));
    sim.run(0.25);
    assert_near!(sim.position(walker).distance(vec3(1.0, 2.0, 6.75)), 0.0, 0.001);
    assert_eq!(take_warnings(), [""; 0]);
}
