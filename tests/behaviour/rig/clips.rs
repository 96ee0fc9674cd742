//! Clips that follow a walker, and a spine that leans.

use std::f32::consts::PI;

use bevy::animation::AnimationEvent;
use planetwalk_scenery::rigs::ROLL;

use super::support::*;
use crate::{app::bad_input::*, support::harness::*};

fn person(fps: f64) -> (Sim, Figure) {
    let mut sim = rig_stage(fps);
    sim.floor();
    let figure = sim.rigged(Breed::Person, Vec3::ZERO, 0.0);
    sim.insert(figure.walker, WalkAction::default_input_map());
    sim.await_rigs();
    (sim, figure)
}

impl Sim {
    /// The slide of each foot over level ground in this time.
    fn slides(&mut self, figure: Figure, seconds: f32) -> Vec<(f32, usize)> {
        let feet = self.foot_bones(figure.model);
        let frames =
            self.watch(seconds, |sim| Vec::from_iter(feet.iter().map(|it| sim.bone_place(*it))));
        let path = |foot: usize| {
            Vec::from_iter(frames.iter().map(|it| (it[foot].with_y(0.0), it[foot].y)))
        };
        (0..feet.len()).map(|foot| worst_slide(&path(foot))).collect()
    }
}

#[test]
fn the_motion_picks_the_clip_and_the_feet_give_its_pace() {
    use {ClipRole::*, KeyCode::*};
    for fps in [30.0, 144.0] {
        let (mut sim, Figure { walker, model, .. }) = person(fps);
        for (role, pace) in [(Walk, 1.2 / 0.96), (Run, 3.4 / 0.72), (CrouchWalk, 1.3 / 0.7)] {
            assert_near!(sim.get::<LocomotionState>(model).pace(role).unwrap(), pace, 0.01 * pace);
        }
        sim.edit::<Walker>(walker).walk_speed = 0.7;
        let script = [
            (&[][..], 0.5, Idle),
            (&[KeyW], 0.5, Walk),
            (&[KeyW, ShiftLeft], 0.5, Run),
            (&[KeyW, ControlLeft], 0.5, CrouchWalk),
            (&[ControlLeft], 0.5, Crouch),
            (&[], 0.3, Idle),
            (&[Space], 0.3, Jump),
            (&[Space], 0.5, Fall),
            (&[], 0.6, Idle),
        ];
        for (keys, seconds, role) in script {
            for key in [KeyW, ShiftLeft, ControlLeft, Space] {
                if keys.contains(&key) { sim.press(key) } else { sim.release(key) }
            }
            sim.run(seconds);
            assert_eq!(sim.get::<LocomotionState>(model).weight(role), 1.0, "{role:?}");
        }
        sim.spawn((WaterVolume::pool(Vec3::splat(20.0)), sim.stage));
        sim.insert(walker, Swim::default());
        sim.run(1.0);
        assert_eq!(sim.get::<LocomotionState>(model).weight(Mode(Swim::MODE)), 1.0);
    }
}

pub fn step_as_the_feet_fall(breed: Breed) {
    let mut sim = rig_stage(64.0);
    sim.floor();
    let figure = sim.rigged(breed, Vec3::ZERO, 0.0);
    sim.edit::<Locomotion>(figure.model).clips.retain(|(role, _)| *role != ClipRole::Run);
    sim.await_rigs();
    sim.walk_at(figure, 1.3);
    sim.run(0.6);
    sim.record::<Footstep>();
    let feet = sim.foot_bones(figure.model);
    let frames = sim.watch(5.0, |sim| {
        let feet = [feet[0], feet[1]]
            .map(|foot| sim.bone_place(foot) - sim.drawn(figure.walker).translation);
        (sim.recorded::<Footstep>().len(), feet)
    });
    let steps = sim.recorded::<Footstep>();
    assert!(steps.len() >= 5 && steps.windows(2).all(|it| it[0].foot != it[1].foot));
    for (count, step) in steps.iter().enumerate().take(steps.len() - 1) {
        let (frame, side) = (
            frames.iter().position(|it| it.0 > count).unwrap() + 1,
            usize::from(step.foot == Foot::Right),
        );
        let least = |axis: usize| frames.iter().map(|it| it.1[side][axis]).fold(f32::MAX, f32::min);
        let foot = frames[frame].1[side];
        // It is on its own side, down, and out in front.
        assert!((foot.x > 0.0) == (side == 1), "{breed:?} {foot}");
        assert!(
            foot.y < least(1) + 0.055 && foot.z < least(2) + 0.2,
            "{breed:?} {foot} {} {}",
            least(1),
            least(2)
        );
    }
}

#[test]
fn a_footstep_sounds_as_that_foot_comes_down() {
    OURS.into_iter().for_each(step_as_the_feet_fall);
}

#[test]
fn feet_stay_planted_backward_sideways_in_a_turn_and_at_a_run() {
    for (keys, speed, turn) in [
        (&[KeyCode::KeyS][..], 1.2, 0.0),
        (&[KeyCode::KeyD], 1.2, 0.0),
        (&[KeyCode::KeyA, KeyCode::KeyS], 1.2, 0.0),
        (&[KeyCode::KeyW], 1.2, 0.9),
        (&[KeyCode::KeyW], 2.8, 0.0),
        (&[KeyCode::KeyW], 6.0, 0.0),
    ] {
        let (mut sim, figure) = person(120.0);
        sim.edit::<Walker>(figure.walker).walk_speed = speed;
        keys.iter().for_each(|key| sim.press(*key));
        sim.add_systems(Update, move |mut look: Single<&mut Look>| look.yaw += turn / 120.0);
        sim.run(1.0);
        for (slide, stays) in sim.slides(figure, 2.5) {
            assert!(slide < 0.03 && stays >= 2, "{keys:?} at {speed} and {turn}: {slide}, {stays}");
        }
        let chest = sim.drawn(sim.bone(figure.model, "chest"));
        assert!(degrees_between(*chest.forward(), *sim.drawn(figure.walker).forward()) < 50.0);
    }
}

#[test]
fn a_model_that_faces_another_way_is_turned_to_the_front() {
    let mut sim = rig_stage(60.0);
    sim.floor();
    let cases =
        [(PI, ModelFacing::PosZ), (PI, default()), (0.5 * PI, default()), (0.0, ModelFacing::NegZ)];
    let figures = cases.map(|(yaw, faces)| {
        let figure = sim.rigged(Breed::Person, Vec3::ZERO, 0.0);
        sim.edit::<Transform>(figure.model).rotate_y(yaw);
        sim.edit::<Locomotion>(figure.model).faces = faces;
        figure
    });
    sim.await_rigs();
    figures.iter().for_each(|figure| _ = sim.walk_at(*figure, 1.0));
    sim.run(1.3);
    let toes = figures.map(|figure| sim.bone_place(sim.bone(figure.model, "toe.L")));
    assert!(toes.iter().all(|toe| toe.distance(toes[3]) < 1e-3), "{toes:?}");
}

#[test]
fn a_clips_travel_moves_the_walker_and_the_model_stays_on_it() {
    for fps in [30.0, 240.0] {
        let (mut sim, Figure { walker, model, .. }) = person(fps);
        sim.run(0.3);
        let roll = sim.get::<LocomotionState>(model).root_motion(ROLL).unwrap();
        sim.insert(walker, roll);
        let hips = sim.bone(model, "hips");
        let heights = sim.watch(1.3, |sim| {
            let away = sim.bone_place(hips) - sim.drawn(walker).translation;
            assert_near!(away.xz().length(), 0.0, 0.01);
            sim.drawn(hips).up().y
        });
        assert!(heights.iter().any(|up| *up < -0.9) && heights[heights.len() - 1] > 0.99);
        assert_near!(sim.place(walker).distance(vec3(0.0, STANDING, -2.4)), 0.0, 0.01);
    }
}

#[test]
fn a_walk_that_travels_is_played_on_the_spot_beside_the_games_own_graph() {
    #[derive(AnimationEvent, Clone)]
    struct Halfway;

    let mut sim = rig_stage(50.0);
    sim.floor();
    let figure = sim.rigged(Breed::Person, Vec3::ZERO, 0.0);
    let walk = sim.get::<Locomotion>(figure.model).clips[0].1.clip.clone();
    // A root bone above the hips takes the model 1.2 m on in each cycle.
    let (target, hips) = (
        bevy::animation::AnimationTargetId::from_name(&"root".into()),
        sim.bone(figure.model, "hips"),
    );
    let root = sim.spawn((
        Transform::IDENTITY,
        target,
        bevy::animation::AnimatedBy(figure.model),
        ChildOf(figure.model),
    ));
    sim.insert(hips, ChildOf(root));
    let mut clips = sim.world_mut().resource_mut::<Assets<AnimationClip>>();
    let mut travelling = clips.get(&walk).unwrap().clone();
    let travel =
        AnimatableKeyframeCurve::new([(0.0, Vec3::ZERO), (0.96, Vec3::NEG_Z * 1.2)]).unwrap();
    travelling.add_curve_to_target(
        target,
        AnimatableCurve::new(bevy::animation::animated_field!(Transform::translation), travel),
    );
    travelling.add_event(0.5, Halfway);
    let travelling = clips.add(travelling);
    let own = sim.world_mut().add_asset(AnimationGraph::from_clip(walk).0);
    sim.insert(figure.model, (Locomotion::walking(travelling), AnimationGraphHandle(own.clone())));
    sim.await_rigs();
    assert_near!(sim.walk_at(figure, 1.0), 1.25, 1e-3);
    sim.run(0.5);
    sim.record::<Halfway>();
    assert!(
        sim.slides(figure, 4.0 * 0.96).iter().all(|(slide, stays)| *slide < 0.03 && *stays >= 4)
    );
    assert_eq!(sim.recorded::<Halfway>().len(), 4);
    sim.intent(figure.walker).movement = Vec2::ZERO;
    sim.watch(0.6, |sim| {
        assert_near!(
            (sim.bone_place(hips) - sim.drawn(figure.walker).translation).xz().length(),
            0.0,
            0.02
        );
    });
    sim.remove::<Locomotion>(figure.model);
    sim.update();
    assert_eq!(sim.get::<AnimationGraphHandle>(figure.model).0, own);
    assert_eq!(sim.get::<AnimationPlayer>(figure.model).playing_animations().count(), 0);
}

#[test]
fn each_mistake_with_clips_is_named_once() {
    let mut sim = rig_stage(64.0);
    sim.floor();
    let mistakes: [(&str, fn(&mut Sim, Entity)); 4] = [
        ("has no walk", |sim, model| _ = sim.insert(model, Locomotion::default())),
        ("below a walker", |sim, model| sim.remove::<ChildOf>(model)),
        ("AnimationPlayer", |sim, model| sim.remove::<AnimationPlayer>(model)),
        ("moves no bone", |sim, model| {
            let empty = sim.world_mut().add_asset(AnimationClip::default());
            sim.edit::<Locomotion>(model).clips.push((ClipRole::Mode(Jetpack::MODE), empty.into()));
        }),
    ];
    for (words, mistake) in mistakes {
        let figure = sim.rigged(Breed::Person, Vec3::ZERO, 0.0);
        mistake(&mut sim, figure.model);
        sim.run(0.2);
        assert_one_warning(figure.model, words);
        assert_all_finite(&mut sim);
    }
    let mut plain = Sim::new();
    let model = plain.spawn(Locomotion::default());
    plain.run(0.1);
    assert_one_warning(model, "AnimationPlugin");
}

/// `spines` are bones to lean at. The head is a ball of this radius, this far above the bone of this name.
pub fn keep_leans_out_of_walls(
    breed: Breed,
    spines: [&str; 2],
    (head, above, radius): (&str, f32, f32),
) {
    let mut sim = rig_stage(75.0);
    sim.floor();
    sim.block([0.0, 0.0, -9.0], [1.0, 3.0, 9.0]);
    let mut figures = Vec::new();
    for (spine, gap) in
        spines.into_iter().flat_map(|it| [0.305, 0.4, 0.55, 3.0].map(|gap| (it, gap)))
    {
        figures.push((sim.rigged(breed, Vec3::NEG_X * gap, 0.0), spine, gap));
    }
    sim.await_rigs();
    for (figure, spine, _) in &figures {
        sim.insert(figure.walker, SpineBone(sim.bone(figure.model, spine)));
    }
    for (lean, paces) in [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0)] {
        for (figure, ..) in &figures {
            sim.walk_at(*figure, paces);
            sim.intent(figure.walker).lean = lean;
        }
        sim.watch(1.2, |sim| {
            for (figure, spine, gap) in &figures {
                let [spine, neck] =
                    [spine, &head].map(|it| sim.bone_place(sim.bone(figure.model, it)));
                let reach = (neck + (neck - spine).normalize() * above).x + radius;
                assert!(reach < 0.002, "{reach} m into the wall, from {gap} m at a lean of {lean}");
            }
        });
    }
    for (figure, _, gap) in figures.iter().filter(|it| it.2 > 0.5) {
        assert!(
            sim.bone_place(sim.bone(figure.model, head)).x + gap > 0.015,
            "it doesn't lean from {gap} m"
        );
    }
}

#[test]
fn a_lean_keeps_the_head_out_of_a_wall() {
    keep_leans_out_of_walls(Breed::Person, ["spine", "chest"], ("head", 0.13, 0.17));
}
