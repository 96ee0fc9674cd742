//! What a game overrides in the plan for one tick, and which field wins.

use crate::support::{harness::*, scenes::*};

/// Edits its walker's plan in every tick.
#[derive(Component, Clone, Copy)]
struct Edit(fn(&mut WalkPlan));

fn edited_floors() -> impl Iterator<Item = Sim> {
    odd_floors().map(|mut sim| {
        let edit = |mut all: Query<(&mut WalkPlan, &Edit)>| {
            all.iter_mut().for_each(|(mut plan, edit)| edit.0(&mut plan));
        };
        sim.add_systems(FixedPostUpdate, edit.in_set(WalkerSystems::CustomMoves));
        sim
    })
}

fn height(sim: &Sim, walker: Entity) -> f32 {
    sim.get::<Collider>(walker).shape_scaled().compute_local_aabb().extents().y
}

#[test]
fn speed_scale_and_grip_steer_unless_the_velocity_is_set() {
    for mut sim in edited_floors() {
        // The speed after a second.
        let cases: [(Edit, f32); 8] = [
            (Edit(|plan| plan.speed_scale = 0.5), 2.5),
            (Edit(|plan| plan.speed_scale = 2.0), 10.0),
            (Edit(|plan| plan.speed_scale = 0.0), 0.0),
            (Edit(|plan| plan.grip = 0.05), 2.0),
            (Edit(|plan| (plan.speed_scale, plan.grip) = (f32::NAN, -1.0)), 5.0),
            (Edit(|plan| (plan.speed_scale, plan.velocity) = (0.1, plan.movement() * 4.0)), 4.0),
            (Edit(|plan| (plan.grip, plan.velocity) = (0.1, Vec3::ZERO)), 0.0),
            (Edit(|plan| (plan.height, plan.crouch) = (Some(0.6), Some(true))), 2.5),
        ];
        let cases = lanes(3.0, cases).into_iter().map(|(x, (edit, speed))| {
            let walker = sim.player(x, 0.0, 0.0);
            (sim.insert(walker, edit), speed)
        });
        let cases = Vec::from_iter(cases);
        sim.run(0.2);
        sim.press(KeyCode::KeyW);
        sim.run(1.0);
        for (index, (walker, speed)) in cases.iter().enumerate() {
            assert_near!(sim.motion(*walker).velocity.length(), *speed, 0.08, "{index}");
            assert_eq!(*sim.get::<Walker>(*walker), default());
        }
        assert_near!(height(&sim, cases[7].0), 0.6, 1e-4);
    }
}

#[test]
fn a_jump_has_the_height_that_was_planned_at_take_off() {
    for mut sim in edited_floors() {
        let cases: [(Edit, f32); 3] = [
            (Edit(|plan| plan.jump_height = plan.jump.then_some(3.0)), 3.0),
            (Edit(|plan| plan.jump_height = Some(0.3)), 0.3),
            (Edit(|plan| plan.jump_height = Some(f32::NAN)), 1.2),
        ];
        let walkers = Vec::from_iter(
            lanes(3.0, cases)
                .into_iter()
                .map(|(x, (edit, height))| (sim.player_with([x, 0.0, 0.0], edit), height)),
        );
        sim.run(0.2);
        sim.press(KeyCode::Space);
        let tracks = sim.track(1.0);
        for (walker, height) in walkers {
            assert_near!(tracks[&walker].highest() - STANDING, height, 0.01);
        }
    }
}

#[test]
fn a_prone_walker_crawls_under_a_roof_and_gets_up_as_far_as_it_can() {
    for mut sim in edited_floors() {
        sim.block([-3.0, 0.7, -1.0], [3.0, 3.0, -4.0]);
        sim.block([-3.0, 1.3, -4.0], [3.0, 3.0, -8.0]);
        let walker = sim.hiker(0.0, 0.0, 0.0);
        sim.insert(walker, Edit(|plan| plan.height = Some(0.6)));
        sim.until(1.0, |sim| sim.place(walker).z < -2.0);
        assert!(sim.on_stage(sim.get::<Gaze>(walker).eye).y < 0.6);
        sim.remove::<Edit>(walker);
        sim.tick();

        let snapshot = TickSnapshot::capture(sim.world(), [walker]);
        let save = ron::to_string(&WalkerSave::capture(sim.world(), walker).unwrap()).unwrap();
        let path = sim.track(3.0)[&walker].clone();
        snapshot.restore(sim.world_mut());
        assert_near!(sim.track(3.0)[&walker].end().distance(path.end()), 0.0, 0.2);
        sim.despawn(walker);
        let walker = sim.spawn(Walker::default());
        ron::from_str::<WalkerSave>(&save).unwrap().restore(sim.world_mut(), walker).unwrap();

        for (z, expected) in [(-3.5, 0.6), (-6.0, 1.1), (-9.0, 1.8)] {
            sim.until(2.0, |sim| sim.place(walker).z < z);
            assert_near!(height(&sim, walker), expected, 1e-4);
            assert_near!(sim.feet(walker), 0.0, 0.01);
            assert_eq!(sim.motion(walker).crouching, expected < 1.8);
        }
    }
}

#[test]
fn no_plan_or_setting_grows_a_body_where_there_is_no_room() {
    for mut sim in edited_floors() {
        // The room's height and width, the change, and the body's height in the end.
        let cases: [(f32, f32, fn(&mut Sim, Entity), f32); 4] = [
            (0.7, 3.0, |sim, it| sim.edit::<Walker>(it).crouch_height = 1.5, 1.5),
            (2.0, 3.0, |sim, it| sim.edit::<Walker>(it).height = 3.0, 3.0),
            (2.0, 0.7, |sim, it| sim.edit::<Walker>(it).radius = 0.8, 1.8),
            (2.0, 3.0, |sim, it| _ = sim.insert(it, Edit(|plan| plan.height = Some(2.6))), 2.6),
        ];
        let cases =
            Vec::from_iter(lanes(8.0, cases).into_iter().map(|(x, (room, width, change, end))| {
                sim.block([x - 2.0, room, -1.0], [x + 2.0, 3.0, -5.0]);
                for side in [-0.5 * width, 0.5 * width] {
                    sim.block([x + side, 0.0, -1.0], [x + side * 1.1, room, -5.0]);
                }
                let walker = sim.player(x, 0.0, 0.0);
                sim.edit::<Walker>(walker).crouch_height = 0.6;
                if room < 1.0 {
                    sim.insert(walker, Edit(|plan| plan.crouch = Some(true)));
                }
                (walker, change, end)
            }));
        sim.press(KeyCode::KeyW);
        sim.run(0.8);
        sim.release(KeyCode::KeyW);
        sim.run(0.8);
        let before = Vec::from_iter(cases.iter().map(|it| (sim.place(it.0), height(&sim, it.0))));
        cases.iter().for_each(|(walker, change, _)| change(&mut sim, *walker));
        sim.run(0.5);
        for ((walker, _, end), (place, old)) in cases.iter().zip(before) {
            assert_near!(sim.place(*walker).distance(place), 0.0, 1e-3, "{end}");
            assert_near!(height(&sim, *walker), old, 1e-3, "{end}");
        }
        sim.press(KeyCode::KeyW);
        sim.run(2.5);
        for (walker, _, end) in cases {
            assert_near!(height(&sim, walker), end, 1e-3);
            let feet = sim.get::<Collider>(walker).shape().compute_local_aabb().mins.y;
            assert_near!(sim.place(walker).y + feet, 0.0, 0.01, "{end}");
        }
    }
}

#[test]
fn a_slide_has_no_footsteps() {
    for mut sim in edited_floors() {
        let [runner, slider] = [0.0, 3.0].map(|x| sim.hiker(x, 0.0, 0.0));
        sim.insert(slider, Edit(|plan| plan.stepping = false));
        sim.record::<Footstep>();
        sim.run(2.0);
        let steps = sim.recorded::<Footstep>();
        assert!(steps.len() >= 3 && steps.iter().all(|it| it.entity == runner));
        assert_eq!(sim.get::<Gait>(slider).pace, 0.0);
    }
}

#[test]
fn a_games_own_ledge_hang_starts_a_pull_up() {
    for mut sim in edited_floors() {
        let hang = Edit(|plan| {
            if plan.previous_mode() != Some(PullUp::MODE) && plan.claim(WalkMode::new("hang", 45)) {
                (plan.velocity, plan.gravity) = (Vec3::ZERO, false);
            }
        });
        let [near, far] = [(0.0, 5.0), (6.0, 9.0)].map(|(x, top)| {
            sim.block([x - 2.0, 0.0, -0.35], [x + 2.0, top, -9.0]);
            sim.player_with([x, 3.0, 0.0], hang)
        });
        sim.run(0.3);
        for walker in [near, far] {
            let forward = sim.motion(walker).forward;
            sim.insert(walker, PullUp::toward(forward));
        }
        sim.run(1.5);
        assert!(sim.grounded(near));
        assert_near!(sim.feet(near), 5.0, 0.01);
        assert_near!(sim.feet(far), 3.0, 0.01);
    }
}

#[test]
fn a_prone_walker_goes_limp_without_rocking_and_floats_with_its_eye_dry() {
    for mut sim in edited_floors() {
        sim.pool([10.0, 0.0, -5.0], [20.0, 1.2, 5.0]);
        let [limp, swimmer] = [0.0, 15.0].map(|x| sim.walker(x, 0.0, 0.0));
        sim.insert(limp, Edit(|plan| plan.height = Some(0.6)));
        sim.insert(swimmer, (Edit(|plan| plan.height = Some(0.6)), Swim::default()));
        sim.run(0.5);
        sim.insert(limp, Limp);
        sim.run(4.0);
        assert!(sim.track(1.0)[&limp].top_speed() < 0.02);
        assert!(sim.on_stage(sim.get::<Gaze>(swimmer).eye).y > 1.2);
    }
}

#[test]
fn a_walker_that_gets_up_in_a_crawlspace_never_passes_through_its_roof() {
    for mut sim in edited_floors() {
        // A crouch just fits at some of these angles, and is squeezed as soon as the walker turns.
        let tilts = (0..24_u8).map(|step| 68.0 + f32::from(step));
        let walkers = Vec::from_iter(lanes(3.0, tilts).into_iter().map(|(x, degrees)| {
            let walker = sim.walker(x, 0.0, 0.0);
            (sim.insert(walker, Edit(|plan| plan.height = Some(0.6))), x, degrees)
        }));
        sim.run(0.3);
        sim.block([-45.0, 0.7, -9.0], [45.0, 1.0, 9.0]);
        for (walker, ..) in &walkers {
            sim.insert(*walker, Limp);
        }
        sim.run(0.3);
        for &(walker, x, degrees) in &walkers {
            let tilt = Quat::from_rotation_x(degrees.to_radians());
            let place = vec3(x, 0.3, 0.0) + tilt * Vec3::Y * 0.6;
            let pose = sim.stage * Transform::from_translation(place).with_rotation(tilt);
            sim.insert(walker, (Position(pose.translation), Rotation(pose.rotation)));
        }
        sim.run(0.1);
        for (walker, ..) in &walkers {
            sim.remove::<(Limp, Edit)>(*walker);
        }
        let tracks = sim.track(1.5);
        for (walker, _, degrees) in walkers {
            assert!(tracks[&walker].highest() < 0.95, "{degrees}: {}", sim.place(walker));
        }
    }
}
