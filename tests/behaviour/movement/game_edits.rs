//! What a game does to a walker takes effect.

use crate::support::{harness::*, scenes::*};

#[test]
fn a_walker_that_has_rested_is_upright_and_facing_right_a_tick_after_a_teleport() {
    for fps in [64.0, 144.0] {
        let mut sim = Sim::at_fps(fps);
        sim.planet(Vec3::ZERO, 20.0);
        let ups = [odd_tilt() * Vec3::Y, Vec3::Y];
        let [plain, facing] =
            ups.map(|up| sim.spawn((Walker::default(), Transform::from_translation(up * 21.0))));
        sim.run(3.0);
        let ahead = Vec3::new(0.6, 0.0, 0.8);
        sim.edit::<WalkerState>(plain).teleport(ups[0] * -21.0);
        sim.edit::<WalkerState>(facing).teleport_facing(ups[1] * -21.0, ahead);
        sim.track_with(0.5, |sim, _| {
            for (walker, up) in [plain, facing].into_iter().zip(ups) {
                assert_near!(degrees_between(sim.up(walker), -up), 0.0, 0.1);
                assert_near!(sim.position(walker).distance(up * -20.95), 0.0, 0.06);
            }
            assert_near!(degrees_between(sim.motion(facing).forward, ahead), 0.0, 0.1);
        });
    }
}

#[test]
fn without_walker_it_is_a_plain_body_and_with_it_a_walker_again() {
    for mut sim in floors() {
        let [rested, running] = [sim.walker(0.0, 0.0, 0.0), sim.hiker(10.0, 0.0, 0.0)];
        sim.intent(running).crouch = true;
        sim.run(3.0);
        let starts = [rested, running].map(|body| {
            sim.remove::<Walker>(body);
            let spin = AngularVelocity(sim.staged(Vec3::X * 3.0));
            sim.insert(body, (RigidBody::Dynamic, spin));
            sim.set_velocity(body, vec3(0.0, 4.0, 2.0));
            (body, sim.place(body))
        });
        let tracks = sim.track(2.5);
        for (body, start) in starts {
            assert_near!(tracks[&body].highest() - start.y, 16.0 / (2.0 * G), 0.05);
            assert!(tracks[&body].end().z > start.z + 1.0);
            assert_near!(tracks[&body].end().y, 0.3, 0.1, "it lies on the floor");
            sim.insert(body, (Walker::default(), WalkIntent::default()));
        }
        sim.run(1.5);
        for (body, _) in starts {
            assert!(sim.grounded(body));
            assert_near!(sim.place(body).y, STANDING, 0.005);
            assert_near!(degrees_between(sim.up(body), sim.staged(Vec3::Y)), 0.0, 0.1);
        }
    }
}

#[test]
fn the_child_of_a_deck_is_carried_once() {
    for mut sim in stages() {
        let cases = lanes(30.0, pairs([true, false], [RigidBody::Kinematic, RigidBody::Static]));
        let cases = cases.into_iter().filter(|(_, (by_hand, kind))| *by_hand || !kind.is_static());
        let cases = cases.map(|(x, (by_hand, kind))| {
            let velocity = vec3(2.0, 0.3, 0.0);
            let deck = sim.platform([10.0, 1.0, 40.0], at(x, -0.5, 0.0), Vec3::ZERO);
            sim.insert(deck, kind);
            if by_hand {
                sim.move_by_hand(deck, velocity);
            } else {
                sim.set_velocity(deck, velocity);
            }
            let riders = [-2.0, 0.0, 2.0].map(|x| {
                (x, sim.spawn((Walker::default(), ChildOf(deck), at(x, 0.5 + STANDING, 0.0))))
            });
            (deck, riders, (by_hand, kind))
        });
        let cases: Vec<_> = cases.collect();
        sim.track_with(3.0, |sim, tick| {
            for (_, [_, (_, jumper), (_, hiker)], _) in &cases {
                sim.intent(*jumper).jump = tick == 40;
                sim.intent(*hiker).movement = Vec2::Y;
            }
        });
        for (deck, riders, case) in cases {
            for ((x, rider), z) in riders.into_iter().zip([0.0, 0.0, -14.65]) {
                let drift = sim.position_on(deck, rider) - vec3(x, 0.5 + STANDING, z);
                assert!(drift.length() < 0.05, "{case:?}, at {x}: {drift}");
            }
        }
    }
}

#[test]
fn an_observer_sees_what_its_event_reports_and_what_it_writes_holds() {
    #[derive(Component, Clone, Copy, Debug)]
    enum Answer {
        Transform,
        Position,
        Velocity,
        Teleport,
        Launch,
    }
    for mut sim in floors() {
        let (up, stage) = (sim.staged(Vec3::Y), sim.stage);
        sim.add_observer(
            move |landed: On<Landed>,
                  mut walkers: Query<(
                (&Answer, &WalkerMotion),
                (&mut Transform, &mut Position, &mut LinearVelocity, &mut WalkerState),
            )>| {
                let ((answer, motion), (mut pose, mut position, mut velocity, mut state)) =
                    walkers.get_mut(landed.entity).unwrap();
                assert!(motion.is_grounded());
                assert_near!(position.dot(up), STANDING, 0.002);
                assert_eq!(pose.translation, position.0);
                let above = position.0 + stage * (Vec3::Y * 20.0);
                match answer {
                    Answer::Transform => pose.translation = above,
                    Answer::Position => position.0 = above,
                    Answer::Velocity => velocity.0 = up * 30.0,
                    Answer::Teleport => state.teleport(above),
                    Answer::Launch => state.launch(up * 30.0),
                }
            },
        );
        sim.add_observer(|jumped: On<Jumped>, walkers: Query<&WalkerMotion>| {
            assert!(!walkers.get(jumped.entity).unwrap().is_grounded());
        });
        let answers = [
            Answer::Transform,
            Answer::Position,
            Answer::Velocity,
            Answer::Teleport,
            Answer::Launch,
        ];
        let cases = lanes(3.0, answers).into_iter();
        let cases = cases.map(|(x, answer)| {
            let walker = sim.walker(x, 1.0, 0.0);
            sim.insert(walker, answer)
        });
        let walkers: Vec<_> = cases.collect();
        sim.run(1.2);
        for walker in walkers {
            assert!(sim.place(walker).y > 15.0, "{:?}", sim.get::<Answer>(walker));
        }
    }
}

#[test]
fn in_a_tight_place_it_finds_a_way_to_turn_over() {
    for mut sim in floors() {
        // The width, the length and the height of each room.
        let rooms = [[1.0, 20.0, 2.4], [20.0, 1.0, 2.4], [1.0, 1.0, 2.4], [0.7, 0.7, 1.9]];
        let cases = lanes(22.0, pairs(rooms, [0.0, 0.7])).into_iter().map(|(x, (room, yaw))| {
            let [half_x, half_z, height] = [0.5 * room[0], 0.5 * room[1], room[2]];
            sim.block([x - half_x, height, -half_z], [x + half_x, height + 0.1, half_z]);
            for side in [-1.0, 1.0] {
                let (wall_x, wall_z) = (x + side * half_x, side * half_z);
                sim.block([wall_x, 0.0, -half_z], [wall_x + side * 0.1, height, half_z]);
                sim.block([x - half_x, 0.0, wall_z], [x + half_x, height, wall_z + side * 0.1]);
            }
            let walker = sim.walker(x, 0.0, 0.0);
            (sim.insert(walker, Look { yaw, pitch: 0.0 }), room)
        });
        let cases: Vec<_> = cases.collect();
        sim.run(0.5);
        let down = sim.staged(Vec3::Y);
        sim.insert_resource(Gravity(down * G));
        sim.run(4.0);
        for (walker, room) in cases {
            assert_near!(degrees_between(sim.up(walker), -down), 0.0, 0.1, "{room:?}");
            assert_near!(sim.place(walker).y, room[2] - STANDING, 0.005, "{room:?}");
            assert!(sim.grounded(walker) && !sim.motion(walker).crouching, "{room:?}");
        }
    }
}

#[test]
fn letting_go_of_jump_cuts_only_the_jumps_own_speed() {
    for mut sim in floors() {
        // Each jumps or not, and is knocked back in the same tick or later.
        let cases = lanes(3.0, [(false, 0), (true, 0), (true, 3), (true, 40)]).into_iter();
        let cases: Vec<_> = cases.map(|(x, case)| (sim.walker(x, 0.0, 0.0), case)).collect();
        sim.run(0.3);
        let knock = sim.staged(Vec3::Y * 20.0);
        let tracks = sim.track_with(3.0, |sim, tick| {
            for &(walker, (jumps, knocked)) in &cases {
                sim.intent(walker).cut_jump = true;
                sim.intent(walker).jump = jumps && tick == 0;
                if tick == knocked {
                    sim.edit::<WalkerState>(walker).knock_back(knock);
                }
            }
        });
        for (walker, case) in cases {
            let height = tracks[&walker].highest() - STANDING;
            assert!(height > 20.3, "{case:?}: {height} m");
        }
    }
}

#[test]
fn leaving_a_rolled_seat_turns_up_at_its_rate() {
    for mut sim in floors() {
        let rolled = at(0.0, 3.0, 0.0).with_rotation(Quat::from_rotation_z(90.0_f32.to_radians()));
        let kinds = [None, Some(RigidBody::Static), Some(RigidBody::Kinematic)];
        let walkers = lanes(5.0, kinds).into_iter().map(|(x, kind)| {
            let pose = sim.stage * at(x, 0.0, 0.0) * rolled;
            let seat = sim.spawn(pose);
            kind.map(|kind| sim.insert(seat, kind));
            sim.spawn((Walker::default(), Suspended, ChildOf(seat)))
        });
        let walkers: Vec<_> = walkers.collect();
        sim.run(0.5);
        let mut ups = vec![sim.staged(Vec3::NEG_X); walkers.len()];
        walkers.iter().for_each(|walker| sim.remove::<Suspended>(*walker));
        sim.track_with(1.0, |sim, _| {
            for (walker, up) in walkers.iter().zip(&mut ups) {
                let turn = degrees_between(std::mem::replace(up, sim.up(*walker)), *up);
                assert!(turn < 1.01 * 270.0 * TICK, "{turn}° in a tick");
            }
        });
        for up in ups {
            assert_near!(degrees_between(up, sim.staged(Vec3::Y)), 0.0, 0.1);
        }
    }
}

#[test]
fn a_walker_that_is_only_told_where_to_go_faces_and_looks_that_way() {
    for mut sim in floors() {
        let [plain, turned, level] = [0.0, 5.0, 10.0].map(|z| {
            let walker = sim.walker(0.0, 0.0, z);
            sim.walk(walker, Vec3::X)
        });
        sim.insert(turned, Look { yaw: 0.2, pitch: 0.0 });
        sim.add_systems(Update, move |mut looks: Query<&mut Look>| {
            *looks.get_mut(level).unwrap() = Look::default();
        });
        sim.run(2.0);
        let aside = Quat::from_rotation_y(0.2) * Vec3::NEG_Z;
        for (walker, facing) in [(plain, Vec3::X), (turned, aside), (level, Vec3::NEG_Z)] {
            let facing = sim.staged(facing);
            let view = sim.get::<WalkerState>(walker).frame() * sim.get::<Look>(walker).rotation();
            assert_near!(degrees_between(sim.motion(walker).forward, facing), 0.0, 1.0);
            assert_near!(degrees_between(view * Vec3::NEG_Z, facing), 0.0, 1.0);
            assert!(sim.place(walker).x > 9.5);
        }
    }
}

#[test]
fn a_mirrored_walker_keeps_its_heading_and_can_be_turned() {
    for mut sim in odd_floors() {
        let scales =
            [vec3(-1.0, 1.0, 1.0), vec3(1.0, 1.0, -1.0), vec3(1.0, -1.0, 1.0), Vec3::NEG_ONE];
        let walkers = lanes(3.0, scales).into_iter().map(|(x, scale)| {
            let pose = sim.stage * at(x, 0.91, 0.0).with_scale(scale);
            sim.spawn((Walker::default(), pose))
        });
        let walkers = Vec::from_iter(walkers);
        for forward in [Vec3::NEG_Z, Vec3::NEG_X] {
            sim.run(0.3);
            let forward = sim.staged(forward);
            sim.watch(0.2, |sim| {
                for (&walker, scale) in walkers.iter().zip(scales) {
                    assert!(sim.grounded(walker), "{scale}");
                    assert!(degrees_between(sim.motion(walker).forward, forward) < 1.0, "{scale}");
                }
            });
            walkers
                .iter()
                .for_each(|it| sim.edit::<Transform>(*it).rotate_local_y(90_f32.to_radians()));
        }
    }
}
