//! Poses an armature, and records poses as clips.

use std::f32::consts::PI;

use bevy::{
    animation::{AnimationTargetId, animated_field},
    prelude::*,
};

use super::armature::Armature;

const SPANS: u8 = 48;

pub(super) struct Pose<'a> {
    armature: &'a Armature,
    locals: Vec<Transform>,
}

impl Pose<'_> {
    /// Turns a bone by a pitch that swings a hanging limb forward, a yaw and a roll, in radians.
    pub fn turn(&mut self, bone: &str, pitch: f32, yaw: f32, roll: f32) -> &mut Self {
        self.locals[self.armature.index(bone)].rotation =
            Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
        self
    }

    pub fn shift(&mut self, bone: &str, by: Vec3) -> &mut Self {
        self.locals[self.armature.index(bone)].translation += by;
        self
    }

    fn global(&self, bone: Option<usize>) -> Transform {
        bone.map_or(default(), |bone| self.global(self.armature[bone].parent) * self.locals[bone])
    }

    /// Bends the two bones above `foot`, to the side that they bend to at rest, until it is `offset` from its
    /// place at rest. The foot gets this pitch.
    pub fn reach(&mut self, foot: &str, (offset, pitch): (Vec3, f32)) -> &mut Self {
        let (bones, foot) = (self.armature, self.armature.index(foot));
        let shin = bones[foot].parent.unwrap_or_default();
        let thigh = bones[shin].parent.unwrap_or_default();
        let (upper, lower) =
            (bones[shin].place - bones[thigh].place, bones[foot].place - bones[shin].place);
        let way = bones[foot].place + offset - self.global(Some(thigh)).translation;
        let way = way.clamp_length_max(0.995 * (upper.length() + lower.length()));
        let cosine = (upper.length_squared() + way.length_squared() - lower.length_squared())
            / (2.0 * upper.length() * way.length());
        let out =
            Quat::from_rotation_x(cosine.clamp(-1.0, 1.0).acos() * lower.cross(upper).x.signum());
        let to_knee = out * way.normalize() * upper.length();
        let aimed =
            |from: Vec3, to: Vec3| Quat::from_rotation_arc(from.normalize(), to.normalize());
        let turns =
            [aimed(upper, to_knee), aimed(lower, way - to_knee), Quat::from_rotation_x(pitch)];
        for (bone, turn) in [thigh, shin, foot].into_iter().zip(turns) {
            self.locals[bone].rotation = self.global(bones[bone].parent).rotation.inverse() * turn;
        }
        self
    }
}

/// How the feet go in one cycle of a gait.
#[derive(Clone, Copy)]
pub(super) struct Stepping {
    /// The metres that it covers.
    pub distance: f32,
    /// The share of it for which a foot is down.
    pub duty: f32,
    /// How high a foot swings, in metres.
    pub lift: f32,
    /// How far its toes drop as it leaves the ground, in radians.
    pub flick: f32,
}

impl Stepping {
    /// A foot's offset and pitch at a phase that is whole as it comes down.
    pub fn foot(self, phase: f32) -> (Vec3, f32) {
        let (phase, stance) = (phase.rem_euclid(1.0), self.distance * self.duty);
        if phase < self.duty {
            return (Vec3::Z * (self.distance * phase - 0.5 * stance), 0.0);
        }
        let swing = (phase - self.duty) / (1.0 - self.duty);
        let eased = EaseFunction::SmoothStep.sample_clamped(swing);
        // It trails and reaches out a little, to meet the ground at less than full speed.
        let trailing = 0.6 * (self.distance - stance) * (swing - eased);
        let height = self.lift * (PI * swing.powf(0.8)).sin().max(0.0);
        let pitch = -self.flick * (PI * swing).sin() * (1.0 - 1.4 * swing);
        (vec3(0.0, height, stance * (0.5 - eased) + trailing), pitch)
    }
}

/// The local transform of each bone, at evenly spaced times from the start of a clip to its end.
#[derive(Clone)]
pub struct Recording {
    /// The time of the first key.
    pub start: f32,
    /// The time from the first key to the last.
    pub seconds: f32,
    /// One list of bones for each key.
    pub poses: Vec<Vec<Transform>>,
}

impl Recording {
    /// Records the pose at each phase from 0 to 1.
    pub(super) fn new(armature: &Armature, seconds: f32, pose_at: impl Fn(&mut Pose, f32)) -> Self {
        let poses = (0..=SPANS).map(|key| {
            let locals = armature.iter().map(|it| armature.rest(it)).collect();
            let mut pose = Pose { armature, locals };
            pose_at(&mut pose, f32::from(key) / f32::from(SPANS));
            pose.locals
        });
        Self { start: 0.0, seconds, poses: poses.collect() }
    }

    /// The time and the local transform of each key of one bone.
    pub(super) fn keys(&self, bone: usize) -> impl Iterator<Item = (f32, Transform)> {
        let spans = (self.poses.len() - 1).max(1) as f32;
        let poses = self.poses.iter().enumerate();
        poses.map(move |(key, pose)| (self.start + key as f32 / spans * self.seconds, pose[bone]))
    }

    pub(super) fn to_clip(&self, armature: &Armature) -> AnimationClip {
        let mut clip = AnimationClip::default();
        for (index, bone) in armature.iter().enumerate() {
            let target = AnimationTargetId::from_name(&bone.name);
            let rotations = self.keys(index).map(|(time, it)| (time, it.rotation));
            if let Ok(curve) = AnimatableKeyframeCurve::new(rotations) {
                let curve = AnimatableCurve::new(animated_field!(Transform::rotation), curve);
                clip.add_curve_to_target(target, curve);
            }
            let translations = self.keys(index).map(|(time, it)| (time, it.translation));
            if let (None, Ok(curve)) = (bone.parent, AnimatableKeyframeCurve::new(translations)) {
                let curve = AnimatableCurve::new(animated_field!(Transform::translation), curve);
                clip.add_curve_to_target(target, curve);
            }
        }
        clip
    }
}
