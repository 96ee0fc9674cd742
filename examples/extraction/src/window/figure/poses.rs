//! The zombie's clips, as a pose for each moment. The feet are placed from the root motion that the
//! rules use, so a planted one stays where it is on the ground.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::prelude::*;
use planetwalk_scenery::at;

use super::skeleton::{Pose, SIDES};
use crate::rules::Clip;

/// From 0 before `from` smoothly to 1 after `to`.
fn ramp(time: f32, from: f32, to: f32) -> f32 {
    EaseFunction::SmoothStep.sample_clamped((time - from) / (to - from))
}

fn turned(pitch: f32, yaw: f32, roll: f32) -> Quat {
    Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
}

/// The soles in a gait in which each is planted for the share `duty` of the cycle.
fn stepping(clip: Clip, time: f32, duty: f32, lift: f32) -> [Vec3; 2] {
    let period = clip.seconds();
    [(-1.0, 0.0), (1.0, 0.5)].map(|(side, start)| {
        let cycles = time / period - start;
        let landing = (cycles.floor() + start) * period;
        let print = clip.root(landing).midpoint(clip.root(landing + duty * period));
        let swing = ((cycles - cycles.floor() - duty) / (1.0 - duty)).max(0.0);
        let ahead = print + clip.root(period) * ramp(swing, 0.0, 1.0) - clip.root(time);
        vec3(0.11 * side, lift * (PI * swing).sin(), -ahead)
    })
}

fn slouch() -> Pose {
    Pose {
        hips: at(0.0, 0.88, 0.0),
        chest: turned(-0.22, 0.0, 0.06),
        head: turned(0.1, 0.0, -0.25),
        arms: [vec3(0.3, 0.08, 0.25), vec3(0.4, 0.1, 0.45)],
        soles: [vec3(-0.14, 0.0, -0.1), vec3(0.14, 0.0, 0.1)],
        toes: 0.0,
    }
}

/// `pose` on its way to lying on its back, which it does at a `share` of 1.
pub fn fallen(pose: Pose, share: f32) -> Pose {
    let (drop, settle) = ((share / 0.75).min(1.0).powi(2), ramp(share, 0.3, 1.0));
    let hips = pose.hips.translation.lerp(vec3(0.0, 0.12, 0.0), drop);
    let sprawl = [vec3(0.0, 1.1, 0.2), vec3(0.0, 0.5, 0.1)];
    Pose {
        hips: Transform::from_translation(hips).with_rotation(turned(FRAC_PI_2 * drop, 0.0, 0.0)),
        chest: pose.chest.slerp(Quat::IDENTITY, drop),
        head: pose.head.slerp(turned(0.0, 0.7, 0.0), settle),
        arms: [0, 1]
            .map(|side| pose.arms[side].lerp(sprawl[side], settle) + Vec3::X * (PI * share).sin()),
        soles: [0, 1]
            .map(|side| pose.soles[side].lerp(vec3(0.25 * SIDES[side], 0.02, -0.85), drop)),
        toes: 1.3 * drop,
    }
}

pub fn zombie(clip: Clip, time: f32) -> Pose {
    let (rest, share) = (slouch(), time / clip.seconds());
    let (sway, stride) = (TAU * share).sin_cos();
    let bounce = (2.0 * TAU * share).cos();
    match clip {
        Clip::Idle | Clip::Fire => Pose {
            hips: at(0.03 * sway, 0.88, 0.0),
            chest: rest.chest * turned(0.04 * stride, 0.1 * sway, 0.05 * sway),
            head: rest.head * turned(0.0, 0.3 * stride, 0.0),
            ..rest
        },
        Clip::Walk => Pose {
            hips: at(-0.03 * sway, 0.83 - 0.025 * bounce, 0.0).with_rotation(turned(
                0.0,
                -0.1 * stride,
                0.0,
            )),
            chest: turned(-0.2, 0.2 * stride, 0.1 * sway),
            arms: [vec3(1.3 - 0.12 * stride, 0.0, 0.3), vec3(0.6 + 0.25 * stride, 0.1, 0.4)],
            soles: stepping(clip, time, 0.55, 0.1),
            ..rest
        },
        Clip::Run => Pose {
            hips: at(0.0, 0.82 + 0.03 * (2.0 * TAU * (share - 0.4)).cos(), 0.0),
            chest: turned(-0.36, 0.22 * stride, 0.06 * sway),
            head: turned(0.35, -0.15 * stride, -0.15),
            arms: SIDES.map(|side| vec3(1.55 + 0.35 * side * stride, 0.25, 0.45)),
            soles: stepping(clip, time, 0.3, 0.32),
            ..rest
        },
        Clip::Attack => {
            let strike = clip.marker().map_or(0.0, |(_, time)| time);
            let raised = ramp(time, 0.0, strike - 0.15) - ramp(time, strike - 0.12, strike + 0.04);
            let lunge = ramp(time, strike - 0.15, strike) - ramp(time, strike + 0.15, 1.0);
            Pose {
                hips: at(0.0, 0.88 - 0.1 * lunge, 0.0),
                chest: rest.chest * turned(0.35 * raised - 0.3 * lunge, 0.0, 0.0),
                head: rest.head * turned(0.4 * lunge, 0.0, 0.0),
                arms: rest
                    .arms
                    .map(|arm| arm + vec3(2.3 * raised + 1.3 * lunge, 0.3 * raised, 0.0)),
                soles: rest.soles.map(|sole| sole + Vec3::Z * clip.root(time)),
                ..rest
            }
        }
        Clip::Stagger => {
            let jolt = ramp(share, 0.0, 0.15) - ramp(share, 0.3, 1.0);
            let soles = [(0, 0.45), (1, 0.0)].map(|(side, start)| {
                let step = ramp(share, start, start + 0.45);
                let back = clip.root(time) - step * clip.root(clip.seconds());
                rest.soles[side] + vec3(0.0, 0.08 * (PI * step).sin(), back)
            });
            Pose {
                hips: at(0.0, 0.88 - 0.05 * jolt, 0.0),
                chest: rest.chest * turned(0.6 * jolt, 0.4 * jolt, 0.0),
                head: rest.head * turned(0.4 * jolt, 0.0, 0.0),
                arms: rest.arms.map(|arm| arm + vec3(0.5, 0.7, 0.4) * jolt),
                soles,
                ..rest
            }
        }
        Clip::Die => fallen(rest, share),
    }
}
