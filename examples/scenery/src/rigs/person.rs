//! A person in a space suit.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use planetwalk_movement::WalkMode;
use planetwalk_moves::{Climb, PullUp, Swim};
use planetwalk_rig::{ClipRole, Locomotion, RigClip};

use super::{
    armature::{Armature, SIDES},
    posing::{Pose, Recording, Stepping},
    skin::Skin,
};
use crate::{Model, at, palette::*, props::gem};

/// The mode of a person's forward roll, whose clip has root motion.
pub const ROLL: WalkMode = WalkMode::new("roll", 10);

pub(super) fn armature() -> Armature {
    let mut bones = Armature::default();
    let trunk = [("hips", 0.93), ("spine", 1.0), ("chest", 1.22), ("head", 1.5)];
    bones.chain(None, trunk.map(|(name, y)| (name, Vec3::Y * y)));
    for (side, x) in SIDES {
        let sided =
            |(name, place): (&str, Vec3)| (format!("{name}.{side}"), place * vec3(x, 1.0, 1.0));
        let leg = [
            ("thigh", vec3(0.1, 0.9, 0.0)),
            ("shin", vec3(0.1, 0.49, -0.025)),
            ("foot", vec3(0.1, 0.08, 0.0)),
            ("toe", vec3(0.1, 0.03, -0.125)),
        ];
        bones.chain(Some("hips"), leg.map(sided));
        let arm = [
            ("arm", vec3(0.23, 1.4, 0.0)),
            ("forearm", vec3(0.25, 1.12, 0.0)),
            ("hand", vec3(0.25, 0.88, 0.0)),
        ];
        bones.chain(Some("chest"), arm.map(sided));
    }
    bones
}

pub(super) fn skin(bones: &Armature, suit: Color) -> Skin {
    let (mut skin, ring) =
        (Skin::default(), |x, y, z, wide, deep| (vec3(x, y, z), vec2(wide, deep)));
    let trunk = [
        (0.83, 0.15, 0.1),
        (0.93, 0.19, 0.125),
        (1.03, 0.17, 0.115),
        (1.2, 0.19, 0.13),
        (1.4, 0.22, 0.13),
        (1.48, 0.12, 0.09),
    ];
    let trunk = trunk.map(|(y, wide, deep)| ring(0.0, y, 0.0, wide, deep));
    skin.add(
        bones,
        &["hips", "spine", "chest"],
        Model::default().tube(&trunk[..3], SLATE).tube(&trunk[2..], suit),
    );
    skin.add(
        bones,
        &["chest"],
        Model::default().slab([-0.14, 1.1, 0.11], [0.14, 1.43, 0.23], SNOW).slab(
            [-0.06, 1.24, -0.15],
            [0.06, 1.36, -0.11],
            SLATE,
        ),
    );
    skin.add(
        bones,
        &["head"],
        Model::default()
            .shape(gem(2), at(0.0, 1.63, 0.0).with_scale(Vec3::splat(0.17)), SNOW)
            .shape(gem(2), at(0.0, 1.64, -0.075).with_scale(vec3(0.13, 0.095, 0.115)), SLATE),
    );
    for (side, x) in SIDES {
        let [thigh, shin, foot, arm, forearm, hand] =
            ["thigh", "shin", "foot", "arm", "forearm", "hand"]
                .map(|name| format!("{name}.{side}"));
        let leg = [
            (0.11, 0.0, 0.058),
            (0.3, -0.005, 0.072),
            (0.43, -0.02, 0.07),
            (0.49, -0.025, 0.076),
            (0.56, -0.02, 0.08),
            (0.8, 0.0, 0.095),
            (0.92, 0.0, 0.08),
        ];
        skin.add(
            bones,
            &[&thigh, &shin],
            Model::default().tube(&leg.map(|(y, z, r)| ring(0.1 * x, y, z, r, r)), suit),
        );
        let boot =
            [(0.0, -0.05, 0.135), (0.055, -0.05, 0.135), (0.1, -0.005, 0.075), (0.16, 0.0, 0.07)];
        skin.add(
            bones,
            &[&foot],
            Model::default().tube(&boot.map(|(y, z, r)| ring(0.1 * x, y, z, 0.07, r)), SLATE),
        );
        let sleeve = [
            (0.25, 0.89, 0.045),
            (0.25, 1.06, 0.055),
            (0.25, 1.12, 0.055),
            (0.245, 1.18, 0.058),
            (0.23, 1.39, 0.068),
            (0.21, 1.46, 0.04),
        ];
        skin.add(
            bones,
            &[&arm, &forearm],
            Model::default().tube(&sleeve.map(|(out, y, r)| ring(out * x, y, 0.0, r, r)), suit),
        );
        let glove = at(0.25 * x, 0.84, 0.0).with_scale(vec3(0.05, 0.075, 0.058));
        skin.add(bones, &[&hand], Model::default().shape(gem(1), glove, SNOW));
    }
    skin
}

/// Raises an arm forward, swings it out and bends its elbow, in radians.
fn arm(pose: &mut Pose, (side, x): (&str, f32), raised: f32, out: f32, bent: f32) {
    pose.turn(&format!("arm.{side}"), raised, 0.0, out * x).turn(
        &format!("forearm.{side}"),
        bent,
        0.0,
        0.0,
    );
}

/// The same for a leg that is off the ground.
fn leg(pose: &mut Pose, side: &str, raised: f32, bent: f32, toes_down: f32) {
    for (bone, pitch) in [("thigh", raised), ("shin", -bent), ("foot", -toes_down)] {
        pose.turn(&format!("{bone}.{side}"), pitch, 0.0, 0.0);
    }
}

/// Lowers the hips by `sunk` metres, and stoops by `stoop` radians with the head kept up.
fn trunk(pose: &mut Pose, sunk: f32, stoop: f32, twist: f32) {
    pose.shift("hips", vec3(0.0, -sunk, 0.15 * stoop * sunk / 0.5)).turn(
        "hips",
        -0.3 * stoop,
        twist,
        0.0,
    );
    pose.turn("spine", -0.4 * stoop, -twist, 0.0).turn("chest", -0.3 * stoop, -1.5 * twist, 0.0);
    pose.turn("head", 0.7 * stoop, 1.5 * twist, 0.0);
}

fn stand(pose: &mut Pose, phase: f32, sunk: f32, stoop: f32) {
    let breath = (TAU * phase).sin();
    trunk(pose, sunk + 0.003 * breath, stoop + 0.015 * breath, 0.0);
    for (side, x) in SIDES {
        arm(pose, (side, x), 0.05 + 0.7 * stoop, 0.1, 0.2 + stoop);
        pose.reach(&format!("foot.{side}"), (vec3(0.03, 0.0, 0.06) * x, 0.0));
    }
}

/// The right foot comes down at a phase of 0. `swing` is that of the arms, and `elbow` their bend.
fn stride(pose: &mut Pose, phase: f32, feet: Stepping, [sunk, stoop, swing, elbow]: [f32; 4]) {
    let forward = (TAU * (phase + 0.5 * (0.5 - feet.duty))).cos();
    trunk(pose, sunk, stoop, 0.1 * forward);
    for (side, x) in SIDES {
        arm(
            pose,
            (side, x),
            0.4 * stoop - swing * x * forward,
            0.12,
            elbow - 0.3 * swing * x * forward,
        );
        pose.reach(&format!("foot.{side}"), feet.foot(phase + 0.25 * (1.0 - x)));
    }
}

fn roll(pose: &mut Pose, phase: f32) {
    let ramp =
        |from: f32, to: f32| EaseFunction::SmoothStep.sample_clamped((phase - from) / (to - from));
    let tucked = ramp(0.0, 0.25) - ramp(0.75, 1.0);
    let low = ramp(0.0, 0.25) - ramp(0.7, 1.0) - 0.45 * (PI * ramp(0.2, 0.6)).sin();
    pose.shift("hips", vec3(0.0, -0.02 - 0.55 * low, -2.4 * ramp(0.0, 1.0)));
    pose.turn("hips", -TAU * ramp(0.1, 0.85), 0.0, 0.0);
    for bone in ["spine", "chest", "head"] {
        pose.turn(bone, -0.6 * tucked, 0.0, 0.0);
    }
    for (side, x) in SIDES {
        arm(pose, (side, x), 1.2 * tucked, 0.1, 0.2 + 1.2 * tucked);
        leg(pose, side, 0.15 + 1.6 * tucked, 0.3 + 2.0 * tucked, -0.15);
    }
}

fn wave(pose: &mut Pose, phase: f32) {
    let raised = EaseFunction::SmoothStep.sample_clamped(5.0 * phase.min(1.0 - phase));
    stand(pose, phase, 0.015, 0.0);
    pose.turn("arm.R", 0.3 * raised, 0.0, 0.1 + 1.7 * raised);
    pose.turn("forearm.R", 0.2, 0.0, raised * (1.0 + 0.45 * (3.0 * TAU * phase).sin()));
}

/// Each clip, with the name that it has in a file.
pub(super) fn recordings(bones: &Armature) -> [(&'static str, Recording); 11] {
    let clip = |seconds, pose_at: &dyn Fn(&mut Pose, f32)| Recording::new(bones, seconds, pose_at);
    // It is 1 while a foot is under the body.
    let passing = |phase: f32, feet: Stepping| (2.0 * TAU * (phase - 0.5 * feet.duty)).cos();
    let idle = clip(3.0, &|pose, phase| stand(pose, phase, 0.015, 0.0));
    let walk = clip(0.96, &|pose, phase| {
        let feet = Stepping { distance: 1.2, duty: 0.56, lift: 0.12, flick: 0.9 };
        stride(pose, phase, feet, [0.05 - 0.033 * passing(phase, feet), 0.05, 0.4, 0.35]);
    });
    let run = clip(0.72, &|pose, phase| {
        let feet = Stepping { distance: 3.4, duty: 0.21, lift: 0.42, flick: 1.8 };
        stride(pose, phase, feet, [0.085 + 0.03 * passing(phase, feet), 0.25, 0.8, 1.4]);
    });
    let crouch = clip(3.0, &|pose, phase| stand(pose, phase, 0.5, 0.9));
    let sneak = clip(0.7, &|pose, phase| {
        let feet = Stepping { distance: 1.3, duty: 0.5, lift: 0.1, flick: 0.7 };
        stride(pose, phase, feet, [0.44, 1.0, 0.3, 1.1]);
    });
    let in_air = |seconds, spread: fn(f32) -> f32| {
        clip(seconds, &|pose, phase| {
            trunk(pose, 0.0, 0.1, 0.0);
            for (side, x) in SIDES {
                arm(pose, (side, x), 0.4 - 0.4 * x, spread(phase), 0.8);
                leg(
                    pose,
                    side,
                    0.9 - 0.5 * spread(phase) + 0.35 * x,
                    1.3 - 0.7 * spread(phase),
                    0.3,
                );
            }
        })
    };
    let jump = in_air(0.4, |phase| 0.2 + 0.3 * phase);
    let fall = in_air(1.0, |phase| 0.9 + 0.1 * (TAU * phase).sin());
    let swim = clip(1.6, &|pose, phase| {
        let (sweep, reach) = (TAU * phase).sin_cos();
        pose.shift("hips", Vec3::new(0.0, 0.08, 0.2))
            .turn("hips", -0.55, 0.0, 0.0)
            .turn("head", 0.45, 0.0, 0.0);
        for (side, x) in SIDES {
            arm(pose, (side, x), 1.5 + 0.4 * reach, 0.6 + 0.4 * sweep, 0.7 - 0.5 * reach);
            leg(pose, side, 0.2 + 0.3 * x * (2.0 * TAU * phase).sin(), 0.6, 0.7);
        }
    });
    let climb = clip(0.9, &|pose, phase| {
        for (side, x) in SIDES {
            let raised = x * (TAU * phase).sin();
            arm(pose, (side, x), 1.7 + 0.7 * raised, 0.15, 1.2 - 0.6 * raised);
            leg(pose, side, 0.8 - 0.45 * raised, 1.2 - 0.6 * raised, -0.3);
        }
    });
    [
        ("Idle", idle),
        ("Walk", walk),
        ("Run", run),
        ("Crouch_Idle", crouch),
        ("Crouch_Walk", sneak),
        ("Jump", jump),
        ("Fall", fall),
        ("Swim", swim),
        ("Climb", climb),
        ("Roll", clip(0.9, &roll)),
        ("Wave", clip(1.6, &wave)),
    ]
}

pub(super) fn locomotion(bones: &Armature, clips: &mut Assets<AnimationClip>) -> Locomotion {
    let [idle, walk, run, crouch, sneak, jump, fall, swim, climb, roll, _] =
        recordings(bones).map(|(_, recording)| clips.add(recording.to_clip(bones)));
    Locomotion::new(idle, walk, run)
        .with(ClipRole::Crouch, crouch)
        .with(ClipRole::CrouchWalk, sneak)
        .with(ClipRole::Jump, jump)
        .with(ClipRole::Fall, fall)
        .with(ClipRole::Mode(Swim::MODE), swim)
        .with(ClipRole::Mode(Climb::MODE), RigClip::paced(climb.clone(), 1.5))
        .with(ClipRole::Mode(PullUp::MODE), climb)
        .with(ClipRole::Mode(ROLL), RigClip::once(roll))
}
