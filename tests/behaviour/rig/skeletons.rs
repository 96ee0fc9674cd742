//! Skeletons and clips with the habits of real exporters.

use std::f32::consts::{PI, TAU};

use bevy::{
    animation::{AnimatedBy, AnimationTargetId, animated_field, gltf_curves::SteppedKeyframeCurve},
    math::curve::UnevenSampleAutoCurve,
};

use super::support::*;
use crate::support::harness::*;

const PACE: f32 = 1.0;
/// The length of a thigh, and of a shin.
const BONE: f32 = 0.44;
const HIP_HEIGHT: f32 = 0.88;
const ANKLE_HEIGHT: f32 = 0.08;
/// The fraction of the cycle, which lasts a second, for which a foot is planted.
const STANCE: f32 = 0.6;
const SIDES: [(&str, f32); 2] = [("L", 1.0), ("R", -1.0)];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Habit {
    Plain,
    /// The idle keys only the spine.
    SparseIdle,
    /// The feet are children of the root, and the shins may end in markers.
    LooseFeet {
        has_ends: bool,
    },
    /// The same with markers, but the feet are named like controls.
    ControlFeet,
    /// Arms and a tail reach the ground, and there are control bones at the feet.
    Dangling,
    /// As `Dangling`, but no name says what a bone is.
    Nameless,
    Stepped,
    /// Another animated object comes before the skeleton.
    SecondObject,
    /// Each leg is one bone.
    Pegs,
}

/// Where an ankle is at a phase of its cycle: its height, and how far it is toward +Z.
fn ankle(phase: f32) -> Vec2 {
    let (phase, half_stride) = (phase.rem_euclid(1.0), 0.5 * PACE * STANCE);
    if phase < STANCE {
        return vec2(ANKLE_HEIGHT, half_stride - PACE * phase);
    }
    let swing = (phase - STANCE) / (1.0 - STANCE);
    let lift = 0.12 * (PI * swing).sin();
    vec2(ANKLE_HEIGHT + lift, -half_stride * (PI * swing).cos())
}

/// The pitch of the thigh, the shin and the foot that puts a level foot at `ankle`.
fn leg_angles(ankle: Vec2) -> [f32; 3] {
    let down = vec2(HIP_HEIGHT - ankle.x, ankle.y);
    let (aim, bend) = (down.to_angle(), (0.5 * down.length() / BONE).acos());
    [-aim - bend, 2.0 * bend, aim - bend]
}

struct Built {
    figure: Figure,
    hips: Entity,
    /// The knee and the foot of each leg. A peg has neither, and gives its one bone twice.
    legs: [(Entity, Entity); 2],
}

/// Builds a figure that faces +Z, with feet that nobody names.
fn build(sim: &mut Sim, habit: Habit, feet: Vec3, has_ik: bool) -> Built {
    let walker = sim.walker(feet.x, feet.y, feet.z);
    sim.insert(walker, CollisionLayers::new(2, 1));
    let model = sim.spawn((Transform::from_xyz(0.0, -0.9, 0.0), ChildOf(walker)));
    let object = || (Transform::IDENTITY, AnimationPlayer::default(), ChildOf(model));
    if habit == Habit::SecondObject {
        sim.spawn((Name::new("Lantern"), object()));
    }
    let armature = sim.spawn((Name::new("Armature"), object()));
    let has_loose_feet = matches!(habit, Habit::LooseFeet { .. } | Habit::ControlFeet);
    let target = |name: &str| AnimationTargetId::from_name(&Name::new(name.to_owned()));
    let mut bone = |name: &str, parent: Entity, offset: Vec3| {
        let shown = match habit {
            Habit::Nameless => "Bone",
            Habit::ControlFeet if name.starts_with("Foot") => "IKLeg",
            _ => name,
        };
        let pose = Transform::from_translation(offset);
        sim.spawn((
            Name::new(shown.to_owned()),
            pose,
            target(name),
            AnimatedBy(armature),
            ChildOf(parent),
        ))
    };
    let root = bone("Root", armature, Vec3::ZERO);
    let hips = bone("Hips", root, Vec3::Y * (2.0 * BONE + ANKLE_HEIGHT));
    let spine = bone("Spine", hips, Vec3::Y * 0.45);
    bone("Head", spine, Vec3::Y * 0.3);
    let is_dangling = matches!(habit, Habit::Dangling | Habit::Nameless);
    if is_dangling {
        (0..4).fold(hips, |above, index| {
            bone(&format!("Tail{index}"), above, vec3(0.0, -0.23, -0.2))
        });
    }
    let legs = SIDES.map(|(side, sign)| {
        let mut bone = |name: &str, parent, offset| bone(&format!("{name}.{side}"), parent, offset);
        let thigh = bone("Thigh", hips, Vec3::X * 0.1 * sign);
        if habit == Habit::Pegs {
            return (thigh, thigh);
        }
        let (shin, on_ground) =
            (bone("Shin", thigh, Vec3::NEG_Y * BONE), vec3(0.1 * sign, ANKLE_HEIGHT, 0.0));
        let foot = match habit {
            _ if has_loose_feet => bone("Foot", root, on_ground),
            _ => bone("Foot", shin, Vec3::NEG_Y * BONE),
        };
        bone("Toe", foot, vec3(0.0, -0.06, 0.14));
        if matches!(habit, Habit::LooseFeet { has_ends: true } | Habit::ControlFeet) {
            bone("Shin_end", shin, Vec3::NEG_Y * BONE);
        }
        if is_dangling {
            let arm = bone("Arm", spine, Vec3::X * 0.3 * sign);
            let forearm = bone("Forearm", arm, Vec3::NEG_Y * 0.66);
            bone("Hand", forearm, Vec3::NEG_Y * 0.66);
            let heel = bone("HeelControl", root, on_ground);
            let roll = bone("RollControl", heel, Vec3::Z * 0.1);
            bone("FootIK", roll, Vec3::Z * -0.1);
        }
        (shin, foot)
    });

    let clip = |ankle: &dyn Fn(f32) -> Vec2, keys_legs: bool| {
        let mut clip = AnimationClip::default();
        let times = || (0..=30_u8).map(|key| f32::from(key) / 30.0);
        let turn = |clip: &mut AnimationClip, name: &str, pitch: &dyn Fn(f32) -> f32| {
            let keys = times().map(|time| (time, Quat::from_rotation_x(pitch(time))));
            let property = animated_field!(Transform::rotation);
            match habit {
                Habit::Stepped => clip.add_curve_to_target(
                    target(name),
                    AnimatableCurve::new(property, SteppedKeyframeCurve::new(keys).unwrap()),
                ),
                _ => clip.add_curve_to_target(
                    target(name),
                    AnimatableCurve::new(property, UnevenSampleAutoCurve::new(keys).unwrap()),
                ),
            }
        };
        let shift = |clip: &mut AnimationClip, name: &str, place: &dyn Fn(f32) -> Vec3| {
            let keys = UnevenSampleAutoCurve::new(times().map(|time| (time, place(time)))).unwrap();
            clip.add_curve_to_target(
                target(name),
                AnimatableCurve::new(animated_field!(Transform::translation), keys),
            );
        };
        turn(&mut clip, "Spine", &|time| 0.03 * (TAU * time).sin());
        if !keys_legs {
            return clip;
        }
        shift(&mut clip, "Hips", &|_| Vec3::Y * HIP_HEIGHT);
        for (side, sign) in SIDES {
            let ankle = |time: f32| ankle(time + 0.25 * (1.0 + sign));
            for (joint, name) in
                ["Thigh", "Shin", "Foot"].map(|it| format!("{it}.{side}")).iter().enumerate()
            {
                match habit {
                    _ if has_loose_feet && joint == 2 => shift(&mut clip, name, &|time| {
                        vec3(0.1 * sign, ankle(time).x, ankle(time).y)
                    }),
                    _ => turn(&mut clip, name, &|time| leg_angles(ankle(time))[joint]),
                }
            }
        }
        clip
    };
    let idle = clip(&|_| Vec2::X * ANKLE_HEIGHT, habit != Habit::SparseIdle);
    let [idle, walk] = [idle, clip(&ankle, true)].map(|it| sim.world_mut().add_asset(it));
    sim.insert(model, Locomotion::walking(walk).with(ClipRole::Idle, idle));
    if has_ik {
        sim.insert(model, LegIk::default());
    }
    sim.edit::<Walker>(walker).walk_speed = PACE;
    Built { figure: Figure { breed: Breed::Person, walker, model }, hips, legs }
}

const WITH_KNEES: [Habit; 9] = [
    Habit::Plain,
    Habit::SparseIdle,
    Habit::LooseFeet { has_ends: true },
    Habit::LooseFeet { has_ends: false },
    Habit::ControlFeet,
    Habit::Dangling,
    Habit::Nameless,
    Habit::Stepped,
    Habit::SecondObject,
];

#[test]
fn each_habit_gives_the_right_pace_and_leg_ik_leaves_its_walk_alone() {
    for fps in [50.0, 144.0] {
        let mut sim = rig_stage(fps);
        sim.floor();
        let pairs = WITH_KNEES
            .map(|habit| [true, false].map(|has_ik| build(&mut sim, habit, Vec3::ZERO, has_ik)));
        sim.await_rigs();
        pairs.iter().flatten().for_each(|it| sim.intent(it.figure.walker).movement = Vec2::Y);
        sim.run(1.5);
        sim.watch(1.0, |sim| {
            for (habit, [solved, plain]) in WITH_KNEES.iter().zip(&pairs) {
                let pace = sim.get::<LocomotionState>(solved.figure.model).pace(ClipRole::Walk);
                assert_near!(pace.unwrap_or_default(), PACE, 0.03, "{habit:?}");
                let [solved, plain] = [solved, plain].map(|it| sim.bone_place(it.hips).y);
                assert_near!(plain, HIP_HEIGHT, 0.01, "{habit:?} doesn't play");
                assert_near!(solved, plain, 0.02, "{habit:?} at {fps} fps");
            }
        });
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn each_habit_stands_with_both_feet_on_a_slope_and_on_their_shins() {
    let mut sim = rig_stage(50.0);
    let slope = 0.35_f32;
    sim.solid(
        Collider::cuboid(8.0, 0.02, 30.0),
        Transform::from_rotation(Quat::from_rotation_z(slope)),
    );
    let figures = WITH_KNEES.map(|habit| build(&mut sim, habit, Vec3::Y * 0.1, true));
    sim.await_rigs();
    for (movement, seconds) in [(Vec2::Y, 1.3), (Vec2::ZERO, 1.5)] {
        figures.iter().for_each(|it| sim.intent(it.figure.walker).movement = movement);
        sim.run(seconds);
    }
    for (habit, built) in WITH_KNEES.iter().zip(&figures) {
        let middle = sim.place(built.figure.walker);
        for (knee, foot) in built.legs {
            let ankle = sim.bone_place(foot);
            assert_near!(ankle.y - ankle.x * slope.tan(), ANKLE_HEIGHT + 0.015, 0.015, "{habit:?}");
            assert_near!(ankle.z, middle.z, 0.02, "{habit:?} stopped in mid-stride");
            let shin_end = sim.get::<GlobalTransform>(knee).transform_point(Vec3::NEG_Y * BONE);
            assert_near!(sim.on_stage(shin_end).distance(ankle), 0.0, 0.005, "{habit:?}");
        }
    }
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn only_the_legs_of_a_figure_with_long_arms_and_a_tail_are_solved() {
    let mut sim = rig_stage(50.0);
    sim.solid(
        Collider::cuboid(8.0, 0.02, 8.0),
        Transform::from_rotation(Quat::from_rotation_z(0.35)),
    );
    let figures =
        [Habit::Dangling, Habit::Nameless].map(|habit| build(&mut sim, habit, Vec3::Y * 0.1, true));
    sim.await_rigs();
    sim.run(1.0);
    for Built { figure, legs, .. } in figures {
        let thighs = legs.map(|(knee, _)| sim.get::<ChildOf>(knee).parent());
        let is_turned = |bone: &Entity| {
            degrees_apart(sim.get::<Transform>(*bone).rotation, Quat::IDENTITY) > 3.0
        };
        let mut turned = Vec::from_iter(sim.bones(figure.model).into_iter().filter(is_turned));
        turned.retain(|bone| {
            !thighs.contains(bone) && legs.iter().all(|(knee, foot)| ![knee, foot].contains(&bone))
        });
        // A control bone that is at a foot goes with it.
        let is_at = |bone, foot| sim.bone_place(bone).distance(sim.bone_place(foot)) < 0.1;
        turned.retain(|bone| !legs.iter().any(|(_, foot)| is_at(*bone, *foot)));
        assert_eq!(turned, []);
    }
}

#[test]
fn a_figure_whose_walk_does_not_show_its_front_faces_along_its_own_z() {
    let mut sim = rig_stage(50.0);
    sim.floor();
    let figures = [0.0, PI].map(|yaw| {
        let built = build(&mut sim, Habit::Pegs, Vec3::ZERO, false);
        sim.edit::<Transform>(built.figure.model).rotate_y(yaw);
        built
    });
    sim.await_rigs();
    for built in figures {
        let front = sim.get::<GlobalTransform>(built.hips).back();
        assert!(degrees_between(*front, sim.motion(built.figure.walker).forward) < 1.0);
    }
    take_warnings();
}
