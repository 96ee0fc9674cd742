//! How a walk changes on slopes, on stairs, at speed, sideways and on the spot, and that it doesn't on level ground.

use std::f32::consts::{FRAC_PI_2, PI};

use super::support::*;
use crate::support::{harness::*, scenes::*};

const STANDING_HIPS: f32 = 0.915;
/// The ends of the hero's sole, in the space of its foot.
const SOLE: [Vec3; 2] = [vec3(0.0, -0.08, 0.075), vec3(0.0, -0.08, -0.175)];

fn knee_degrees(sim: &Sim, figure: Figure, side: &str) -> f32 {
    let [hip, knee, ankle] =
        ["thigh", "shin", "foot"].map(|it| sim.joint(figure, &format!("{it}.{side}")));
    degrees_between(knee - hip, ankle - knee)
}

/// The hero with each key of its walk shown at another time. `warp` maps a phase to the phase that it shows.
fn unevenly_timed(warp: fn(f32) -> f32) -> CharacterFile {
    let mut file = hero_with(&[("Idle", "Idle"), ("Walk", "Walk")]);
    let poses = std::mem::take(&mut file.clips[1].1.poses);
    let spans = (poses.len() - 1) as f32;
    let pose_at = |key: usize| {
        let time = (warp(key as f32 / spans) * spans).clamp(0.0, spans - 1e-3);
        let (from, to) = (&poses[time as usize], &poses[time as usize + 1]);
        Vec::from_iter(
            from.iter().zip(to).map(|(from, to)| Transform::interpolate(from, to, time.fract())),
        )
    };
    file.clips[1].1.poses = (0..poses.len()).map(pose_at).collect();
    file
}

#[test]
fn on_level_ground_ik_leaves_hips_and_knees_alone_from_the_first_step() {
    // A hand-keyed walk seldom moves its planted foot at a steady speed.
    let hand_keyed = unevenly_timed(|phase| phase + 0.025 * (4.0 * PI * phase).sin());
    for (fps, file) in
        [(30.0, &CharacterFile::hero()), (144.0, &CharacterFile::hero()), (90.0, &hand_keyed)]
    {
        let mut sim = rig_stage(fps);
        sim.floor();
        let [solved, plain] = [(); 2].map(|()| sim.hero(file, Vec3::ZERO));
        sim.edit::<LegIk>(plain.model).weight = 0.0;
        sim.run(0.5);
        [solved, plain].into_iter().for_each(|figure| _ = sim.walk_at(figure, 1.0));
        let path = sim.watch(3.0, |sim| {
            assert_near!(sim.joint(solved, "hips").distance(sim.joint(plain, "hips")), 0.0, 0.02);
            for side in ["L", "R"] {
                assert_near!(
                    knee_degrees(sim, solved, side),
                    knee_degrees(sim, plain, side),
                    5.0,
                    "at {fps} fps"
                );
            }
            let foot = sim.bone_place(sim.bone(solved.model, "foot.L"));
            (foot.with_y(0.0), foot.y)
        });
        assert_near!(worst_slide(&path[path.len() / 3..]).0, 0.0, 0.03);
    }
}

#[test]
fn up_and_down_slopes_and_stairs_the_hips_stay_up_and_the_shoes_out_of_the_ground() {
    const RISE: f32 = 0.17;
    const RUN: f32 = 0.29;
    let gradient = 25.0_f32.to_radians().tan();
    for (fps, is_stairs, is_down) in
        [(30.0, false, false), (144.0, true, false), (41.0, true, false), (90.0, true, true)]
    {
        let mut sim = rig_stage(fps);
        sim.floor();
        if is_stairs {
            sim.stairs(Vec3::ZERO, 24, RISE, RUN, 3.0);
        } else {
            sim.ramp(Vec3::ZERO, 25.0, 12.0);
        }
        let ground = |z: f32| {
            if is_stairs {
                RISE * (-z / RUN).ceil().clamp(0.0, 24.0)
            } else {
                (-z * gradient).max(0.0)
            }
        };
        let start = if is_down { -7.5 } else { 0.6 };
        let figure = sim.hero(&CharacterFile::hero(), vec3(0.0, ground(start), start));
        sim.edit::<Look>(figure.walker).yaw += if is_down { PI } else { 0.0 };
        sim.run(1.5);
        sim.walk_at(figure, 1.0);
        sim.record::<Footstep>();
        sim.watch(4.0, |sim| {
            let hips = sim.bone_place(sim.bone(figure.model, "hips"));
            let floor = ground(hips.z - 0.25 * RUN).midpoint(ground(hips.z + 0.25 * RUN));
            assert!(hips.y - floor > 0.8 * STANDING_HIPS, "hips at {hips}, at {fps} fps");
            for (foot, end) in pairs(["foot.L", "foot.R"], SOLE) {
                let end = sim.drawn(sim.bone(figure.model, foot)) * end;
                let is_out = end.y + 0.03 > ground(end.z) || end.y + 0.02 > ground(end.z + 0.02);
                assert!(is_out, "{foot} reaches {end}, at {fps} fps");
            }
        });
        let step =
            (sim.place(figure.walker).z - start).abs() / sim.recorded::<Footstep>().len() as f32;
        assert!((0.25..0.48).contains(&step), "steps of {step} m, where level ones are 0.6");
    }
}

#[test]
fn a_walk_at_five_metres_a_second_takes_longer_steps_at_a_believable_rate() {
    for (fps, height, max_rate) in [(50.0, 1.8, 4.5), (144.0, 3.6, 3.2)] {
        let mut sim = rig_stage(fps);
        sim.floor();
        let figure = sim.hero(&hero_with(&[("Walk", "Walk")]), Vec3::ZERO);
        sim.insert(figure.walker, Walker { height, walk_speed: 5.0, ..default() });
        sim.intent(figure.walker).movement = Vec2::Y;
        sim.run(1.5);
        sim.record::<Footstep>();
        sim.watch(4.0, |sim| {
            assert!(sim.joint(figure, "hips").y > 0.8 * STANDING_HIPS * height / 1.8)
        });
        let rate = sim.recorded::<Footstep>().len() as f32 / 4.0;
        assert!((2.0..=max_rate).contains(&rate), "{rate} steps a second at a height of {height}");
    }
}

#[test]
fn strafing_to_and_fro_neither_crosses_the_ankles_nor_whips_the_hips() {
    for (fps, speed, seconds) in [(60.0, 1.25, 0.7), (144.0, 3.0, 0.4)] {
        let mut sim = rig_stage(fps);
        sim.floor();
        let figure = sim.hero(&CharacterFile::hero(), Vec3::ZERO);
        sim.insert(
            figure.walker,
            (WalkAction::default_input_map(), Walker { walk_speed: speed, ..default() }),
        );
        sim.run(0.3);
        let mut hip_lines = Vec::new();
        for key in [KeyCode::KeyA, KeyCode::KeyD].repeat(3) {
            sim.press(key);
            hip_lines.extend(sim.watch(seconds, |sim| {
                let [hips, ankles] =
                    [["thigh.R", "thigh.L"], ["foot.R", "foot.L"]].map(|[right, left]| {
                        (sim.joint(figure, right) - sim.joint(figure, left)).with_y(0.0)
                    });
                assert!(ankles.dot(hips.normalize()) > 0.03, "{ankles} at {speed} m/s");
                hips
            }));
            sim.release(key);
        }
        let fastest =
            largest(hip_lines.windows(2).map(|it| degrees_between(it[0], it[1]))) * fps as f32;
        assert!(fastest < 300.0, "the hips turn at {fastest}°/s");
    }
}

#[test]
fn strafing_and_backward_clips_are_played_where_a_file_has_them() {
    use {ClipRole::*, KeyCode::*};
    let names = ["Walking", "Walking_Backwards", "Walk Strafe Left", "walk_right"];
    let mut file = hero_with(&names.map(|name| ("Walk", name)));
    for ((_, clip), yaw) in file.clips.iter_mut().zip([0.0, PI, FRAC_PI_2, -FRAC_PI_2]) {
        clip.poses
            .iter_mut()
            .for_each(|pose| pose[0].rotate_around(Vec3::ZERO, Quat::from_rotation_y(yaw)));
    }
    let mut sim = rig_stage(75.0);
    sim.floor();
    let figure = sim.hero(&file, Vec3::ZERO);
    sim.insert(
        figure.walker,
        (WalkAction::default_input_map(), Walker { walk_speed: 1.25, ..default() }),
    );
    for (key, role) in [(KeyA, WalkLeft), (KeyS, WalkBack), (KeyD, WalkRight), (KeyW, Walk)] {
        sim.press(key);
        sim.run(1.2);
        assert_eq!(sim.get::<LocomotionState>(figure.model).weight(role), 1.0, "{role:?}");
        let path = sim.watch(1.5, |sim| {
            let foot = sim.bone_place(sim.bone(figure.model, "foot.R"));
            (foot.with_y(0.0), foot.y)
        });
        assert_near!(worst_slide(&path).0, 0.0, 0.03, "{role:?}");
        sim.release(key);
    }
}

#[test]
fn turning_on_the_spot_takes_steps() {
    for fps in [41.0, 120.0] {
        let mut sim = rig_stage(fps);
        sim.floor();
        let figure = sim.hero(&CharacterFile::hero(), Vec3::ZERO);
        sim.insert(figure.walker, WalkAction::default_input_map());
        sim.run(0.5);
        let feet = ["foot.L", "foot.R"];
        let before = feet.map(|name| sim.joint(figure, name));
        let frames = sim.watch(2.0, |sim| {
            sim.turn_mouse(90.0 / fps as f32, 0.0);
            feet.map(|name| sim.joint(figure, name))
        });
        sim.run(2.0);
        for (foot, before) in before.into_iter().enumerate() {
            let (slide, stays) = worst_slide(&Vec::from_iter(
                frames.iter().map(|it| (it[foot].with_y(0.0), it[foot].y)),
            ));
            assert!(slide < 0.02 && stays >= 3, "it slides {slide} m in {stays} stays");
            assert_near!(
                sim.joint(figure, feet[foot]).distance(vec3(-before.x, before.y, -before.z)),
                0.0,
                0.03
            );
        }
    }
}
