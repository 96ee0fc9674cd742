//! A deer.

use std::f32::consts::TAU;

use bevy::prelude::*;
use planetwalk_rig::Locomotion;

use super::{
    armature::{Armature, SIDES},
    posing::{Pose, Recording, Stepping},
    skin::Skin,
};
use crate::{Model, at, palette::*, props::gem};

/// How far apart a deer's feet are, from front to rear and from left to right.
pub const FEET_APART: Vec2 = vec2(0.8, 0.24);
pub(super) const HOOVES: [&str; 4] = ["fore hoof.L", "fore hoof.R", "hind hoof.L", "hind hoof.R"];

/// Each pair of legs, what it hangs from, and the heights and Z of its joints.
const LEGS: [(&str, &str, [[f32; 2]; 3]); 2] = [
    ("fore", "chest", [[0.76, -0.38], [0.38, -0.43], [0.06, -0.4]]),
    ("hind", "hips", [[0.8, 0.36], [0.39, 0.51], [0.06, 0.4]]),
];

fn leg_bones(end: &str, side: &str) -> [String; 3] {
    ["leg", "cannon", "hoof"].map(|name| format!("{end} {name}.{side}"))
}

pub(super) fn armature() -> Armature {
    let mut bones = Armature::default();
    let trunk =
        [("hips", 0.84, 0.36), ("chest", 0.84, -0.1), ("neck", 0.86, -0.46), ("head", 1.27, -0.7)];
    bones.chain(None, trunk.map(|(name, y, z)| (name, vec3(0.0, y, z))));
    bones.chain(Some("hips"), [("tail", vec3(0.0, 0.93, 0.58))]);
    for (end, parent, joints) in LEGS {
        for (side, x) in SIDES {
            let places = joints.map(|[y, z]| vec3(0.5 * FEET_APART.y * x, y, z));
            bones.chain(Some(parent), leg_bones(end, side).into_iter().zip(places));
        }
    }
    bones
}

pub(super) fn skin(bones: &Armature, coat: Color) -> Skin {
    let mut skin = Skin::default();
    let along = |[y, z, wide, deep]: [f32; 4]| (vec3(0.0, y, z), vec2(wide, deep));
    let body = [
        [0.85, 0.62, 0.08, 0.1],
        [0.83, 0.48, 0.18, 0.19],
        [0.82, 0.2, 0.19, 0.19],
        [0.79, -0.12, 0.21, 0.22],
        [0.8, -0.42, 0.18, 0.22],
        [0.82, -0.58, 0.09, 0.13],
    ];
    let belly = [[0.72, 0.3, 0.08, 0.08], [0.69, -0.1, 0.14, 0.135], [0.7, -0.4, 0.1, 0.13]];
    skin.add(
        bones,
        &["hips", "chest"],
        Model::default().tube(&body.map(along), coat).tube(&belly.map(along), SAND),
    );
    let neck = [[0.8, -0.42, 0.12, 0.16], [1.0, -0.56, 0.085, 0.11], [1.3, -0.71, 0.06, 0.075]];
    skin.add(bones, &["chest", "neck"], Model::default().tube(&neck.map(along), coat));
    let tail = at(0.0, 0.96, 0.63).with_scale(vec3(0.05, 0.1, 0.06));
    skin.add(bones, &["tail"], Model::default().shape(gem(0), tail, SNOW));

    let skull = [
        [1.33, -0.63, 0.05, 0.05],
        [1.32, -0.72, 0.09, 0.09],
        [1.28, -0.86, 0.058, 0.062],
        [1.25, -0.97, 0.04, 0.04],
        [1.25, -0.995, 0.025, 0.022],
    ];
    let (mut head, skull) = (Model::default(), skull.map(along));
    head.tube(&skull[..3], coat).tube(&skull[2..4], SAND).tube(&skull[3..], SLATE);
    for (_, x) in SIDES {
        let beam = at(0.11 * x, 1.55, -0.68).with_rotation(Quat::from_rotation_z(-0.35 * x));
        let ear = at(0.14 * x, 1.39, -0.66).with_rotation(Quat::from_rotation_z(0.5 * x));
        head.shape(Cuboid::new(0.025, 0.36, 0.025), beam, SAND)
            .shape(Cuboid::new(0.02, 0.02, 0.22), beam, SAND)
            .shape(gem(0), ear.with_scale(vec3(0.09, 0.04, 0.02)), coat)
            .shape(gem(0), at(0.07 * x, 1.34, -0.78).with_scale(Vec3::splat(0.02)), SLATE);
    }
    skin.add(bones, &["head"], &head);

    for (end, _, [top, knee, ankle]) in LEGS {
        for (side, x) in SIDES {
            let [leg, cannon, hoof] = leg_bones(end, side);
            let ring = |[y, z]: [f32; 2], wide, deep| {
                (vec3(0.5 * FEET_APART.y * x, y, z), vec2(wide, deep))
            };
            let between =
                |a: [f32; 2], b: [f32; 2], share| Vec2::from(a).lerp(b.into(), share).to_array();
            let rings = [
                ring(ankle, 0.024, 0.028),
                ring(between(ankle, knee, 0.8), 0.022, 0.028),
                ring(knee, 0.032, 0.04),
                ring(between(knee, top, 0.2), 0.032, 0.045),
                ring(between(knee, top, 0.7), 0.065, 0.1),
                ring(between(knee, top, 1.15), 0.06, 0.11),
            ];
            skin.add(bones, &[&leg, &cannon], Model::default().tube(&rings, coat));
            let rings = [
                ring([0.0, ankle[1] - 0.012], 0.034, 0.045),
                ring([0.075, ankle[1]], 0.027, 0.031),
            ];
            skin.add(bones, &[&hoof], Model::default().tube(&rings, SLATE));
        }
    }
    skin
}

/// `landings` has the phase at which each of the [`HOOVES`] comes down.
fn step(pose: &mut Pose, phase: f32, feet: Stepping, landings: [f32; 4]) {
    for (hoof, landing) in HOOVES.into_iter().zip(landings) {
        pose.reach(hoof, feet.foot(phase - landing));
    }
}

pub(super) fn locomotion(bones: &Armature, clips: &mut Assets<AnimationClip>) -> Locomotion {
    let graze = Recording::new(bones, 6.0, |pose, phase| {
        let down = EaseFunction::SmoothStep.sample_clamped(1.4 - 1.6 * (TAU * phase + 2.5).cos());
        let nibble = 0.06 * (9.0 * TAU * phase).sin();
        pose.shift("hips", Vec3::NEG_Y * 0.01).turn("chest", -0.1 * down, 0.0, 0.0);
        pose.turn("neck", -1.75 * down, 0.0, 0.0).turn("head", (0.7 + nibble) * down, 0.0, 0.0);
        pose.turn("tail", 0.0, 0.0, 5.0 * nibble);
        for (hoof, z) in HOOVES.into_iter().zip([-0.05, 0.04, 0.05, -0.04]) {
            pose.reach(hoof, (Vec3::Z * z, 0.0));
        }
    });
    let walk = Recording::new(bones, 0.8, |pose, phase| {
        let nod = (2.0 * TAU * phase).sin();
        pose.shift("hips", Vec3::Y * (0.008 * nod - 0.06)).turn(
            "neck",
            0.05 * nod - 0.15,
            0.0,
            0.0,
        );
        let feet = Stepping { distance: 0.92, duty: 0.6, lift: 0.11, flick: 1.5 };
        step(pose, phase, feet, [0.5, 0.0, 0.25, 0.75]);
    });
    let run = Recording::new(bones, 0.5, |pose, phase| {
        let (rock, bound) = (TAU * phase).sin_cos();
        pose.shift("hips", Vec3::Y * (0.03 * bound - 0.08)).turn("hips", -0.04 * rock, 0.0, 0.0);
        pose.turn("neck", 0.1 * rock - 0.35, 0.0, 0.0)
            .turn("head", 0.3, 0.0, 0.0)
            .turn("tail", -0.6, 0.0, 0.0);
        let feet = Stepping { distance: 2.2, duty: 0.27, lift: 0.24, flick: 2.0 };
        step(pose, phase, feet, [0.15, 0.0, 0.62, 0.5]);
    });
    let [graze, walk, run] = [graze, walk, run].map(|it| clips.add(it.to_clip(bones)));
    Locomotion::new(graze, walk, run)
}
