//! Bakes a set of clips for one skeleton: measures each clip's ground speed, root motion and footfalls ahead of
//! playback.
//!
//! 1. Sample the clip's foot paths and root motion (`sampling`).
//! 2. Find when each foot is planted (`contacts`), and from that the clip's speed, footprints and footfalls
//!    (`stride_analysis`, `knee_limit`). `stride` holds the result.
//! 3. Fill in the channels that the clip leaves out (`channels`).

pub(super) mod channels;
mod contacts;
mod knee_limit;
mod sampling;
pub(super) mod stride;
mod stride_analysis;

use std::{f32::consts::FRAC_PI_2, sync::atomic::AtomicBool};

use bevy::{math::Affine3A, prelude::*};
use planetwalk_core::{math::wrap_angle, settings::POSITIVE};
use planetwalk_movement::{RootCurve, RootKey};

pub(super) use self::sampling::{ClipSampler, KeyedClip};
use self::{channels::with_missing_channels, stride::Stride, stride_analysis::FootPaths};
use super::{ClipRole, ModelFacing, RigClip, clip::GaitDirection};
use crate::key_range::KeyRange;

/// A model's front is rounded to a right angle if its walk goes within this many radians of one.
const FACING_SNAP: f32 = 0.26;
/// A strafing or backward clip is left out if its feet go further than this from the direction of its role, in radians.
/// Packs also use "left" and "right" for walks that turn.
const MAX_DIRECTION_ERROR: f32 = 1.15;
/// A jump's take-off is looked for in this first fraction of its clip.
const MAX_WIND_UP: f32 = 0.6;

/// The measurements of all clips of one model. Identical models share them.
pub(super) struct BakedClips {
    /// The skeleton that was measured, turned to face −Z.
    pub sampler: ClipSampler,
    /// The rotation about the vertical axis that makes the model face −Z, in radians.
    pub facing: f32,
    /// The model's scale when it was baked.
    pub scale: f32,
    /// The height of the tops of the legs when the model stands, in metres.
    pub hip_height: f32,
    pub clips: Vec<BakedClip>,
    /// Whether the log has said which speeds suit these clips.
    pub has_advised_speeds: AtomicBool,
}

/// The measurements of one clip.
pub(super) struct BakedClip {
    pub role: ClipRole,
    pub clip: Handle<AnimationClip>,
    /// The part of the clip that is played. All other times count from its start.
    pub range: KeyRange,
    /// The time at which the clip starts to play, in seconds.
    pub start: f32,
    pub is_looped: bool,
    /// The ground speed in m/s at which the clip plays at its authored rate. For a walk or run clip, this is `None`
    /// only if the clip's settings give no speed, and none can be measured from its root motion or its feet.
    pub authored_speed: Option<f32>,
    /// The direction in which a walk or run clip travels, in radians to the left of the model's front.
    pub travel_yaw: f32,
    pub root_motion: RootCurve,
    pub stride: Stride,
}

/// The factor by which an affine transform scales lengths, as the geometric mean over its three axes.
pub(super) fn mean_scale(pose: Affine3A) -> f32 {
    ops::cbrt(pose.matrix3.determinant().abs())
}

/// The angle of a horizontal direction, in radians to the left of −Z.
pub(super) fn yaw_of(direction: Vec3) -> f32 {
    ops::atan2(-direction.x, -direction.z)
}

/// The horizontal unit vector that is `yaw` radians to the left of −Z.
pub(super) fn direction_of(yaw: f32) -> Vec3 {
    let (sine, cosine) = ops::sin_cos(yaw);
    vec3(-sine, 0.0, -cosine)
}

impl BakedClips {
    /// Bakes the clips, and generates an idle clip if there is none. Returns `None` if one has not loaded.
    pub fn new(
        mut sampler: ClipSampler,
        mut clips: Vec<(ClipRole, RigClip)>,
        faces: ModelFacing,
        assets: &mut Assets<AnimationClip>,
    ) -> Option<Self> {
        let find = |role| assets.get(&clips.iter().find(|(other, _)| *other == role)?.1.clip);
        let walk = find(ClipRole::Walk).or_else(|| find(ClipRole::Run));
        let front = match faces {
            ModelFacing::NegZ => Vec3::NEG_Z,
            ModelFacing::PosZ => Vec3::Z,
            ModelFacing::NegX => Vec3::NEG_X,
            ModelFacing::PosX => Vec3::X,
            ModelFacing::AsItWalks => {
                let travel = walk.map(|walk| in_place_gait(&sampler, sampler.cycle(walk)));
                // If the walk doesn't tell, the model faces along its own +Z, as the glTF specification has it.
                let travel = travel.and_then(|(feet, root_travel)| feet.travel().or(root_travel));
                travel.unwrap_or(sampler.model_pose.matrix3.z_axis.into())
            }
        };
        let (yaw, snapped) = (yaw_of(front), FRAC_PI_2 * (yaw_of(front) / FRAC_PI_2).round());
        let facing = wrap_angle(-if (yaw - snapped).abs() > FACING_SNAP { yaw } else { snapped });
        sampler.model_pose.matrix3 = Mat3A::from_rotation_y(facing) * sampler.model_pose.matrix3;
        let idle = find(ClipRole::Idle)
            .is_none()
            .then(|| sampler.make_idle_clip(walk.unwrap_or(&default())));
        let standing = idle.as_ref().or(find(ClipRole::Idle))?;
        let hip_height =
            sampler.hip_height(standing).max(sampler.hip_height(walk.unwrap_or(standing)));
        clips.extend(idle.map(|idle| (ClipRole::Idle, assets.add(idle).into())));

        let bake = |(role, clip): (ClipRole, RigClip)| {
            Some(BakedClip::new(&sampler, role, assets.get(&clip.clip)?, clip))
        };
        let mut clips = clips.into_iter().map(bake).collect::<Option<Vec<_>>>()?;
        clips.retain(|clip| {
            clip.role
                .direction()
                .is_none_or(|it| wrap_angle(clip.travel_yaw - it.yaw()).abs() < MAX_DIRECTION_ERROR)
        });
        let originals = clips.iter().map(|it| assets.get(&it.clip)).collect::<Option<Vec<_>>>()?;
        let completed = Vec::from_iter(
            originals.iter().map(|it| with_missing_channels(&sampler.skeleton, it, &originals)),
        );
        for (clip, completed) in clips.iter_mut().zip(completed) {
            clip.clip = completed.map_or_else(|| clip.clip.clone(), |it| assets.add(it));
        }
        let scale = mean_scale(sampler.model_pose);
        Some(Self { sampler, facing, scale, hip_height, clips, has_advised_speeds: default() })
    }

    /// Returns the index of the clip with this role.
    pub fn find(&self, role: ClipRole) -> Option<usize> {
        self.clips.iter().position(|clip| clip.role == role)
    }
}

/// Splits a walk or run clip into the paths of its feet as if it walked on the spot, and the distance that its root
/// motion covers, if it has any. Any unevenness of that motion stays in the animation, as body sway.
fn in_place_gait(sampler: &ClipSampler, clip: KeyedClip) -> (FootPaths, Option<Vec3>) {
    let travel =
        Vec3::from(sampler.root_motion(clip).at(clip.range.duration).isometry().translation);
    let travel = Some(travel).filter(|travel| travel.is_finite() && *travel != Vec3::ZERO);
    let mut paths = sampler.foot_paths(clip);
    paths.iter_mut().for_each(|path| path.remove_travel(travel.unwrap_or_default()));
    (FootPaths { paths, leg_length: sampler.leg_length }, travel)
}

impl BakedClip {
    fn new(
        sampler: &ClipSampler,
        role: ClipRole,
        animation: &AnimationClip,
        given: RigClip,
    ) -> Self {
        let animation =
            if role.is_gait() { sampler.cycle(animation) } else { KeyedClip::whole(animation) };
        let duration = animation.range.duration;
        let is_looped = role.is_gait() || given.is_looped && role != ClipRole::Jump;
        let given_speed = given.pace.filter(|speed| POSITIVE.contains(speed));
        let (authored_speed, travel_yaw, root_motion, stride) = if let Some(direction) =
            role.direction()
        {
            let (mut feet, root_travel) = in_place_gait(sampler, animation);
            let travel = root_travel.or_else(|| feet.travel());
            // The model's front is taken from its walk, so only the other gaits can have a direction of their own.
            let yaw = travel
                .filter(|_| direction != GaitDirection::Forward)
                .map_or(direction.yaw(), yaw_of);
            let measured =
                travel.map(|it| it.dot(direction_of(yaw))).filter(|metres| *metres > 0.0);
            let distance = given_speed
                .map(|speed| speed * duration)
                .or(measured)
                .or_else(|| sampler.peg_distance(animation));
            if distance.is_none() {
                feet.paths.clear();
            }
            let end = root_travel
                .map_or(default(), |it| RootKey { travel: vec2(it.x, -it.z), turn: 0.0 });
            let stride = feet.gait_stride(direction_of(yaw) * distance.unwrap_or_default());
            (
                distance.map(|it| it / duration),
                yaw,
                RootCurve::new(duration, [default(), end]),
                stride,
            )
        } else {
            let feet =
                FootPaths { paths: sampler.foot_paths(animation), leg_length: sampler.leg_length };
            (given_speed, 0.0, sampler.root_motion(animation), feet.action_stride(duration))
        };
        let root_motion = if is_looped { root_motion.looped() } else { root_motion };
        // The walker is in the air before its jump clip is shown, which is too late to wind up.
        let start = if role == ClipRole::Jump {
            duration * take_off_phase(&stride, sampler.leg_length)
        } else {
            0.0
        };
        Self {
            role,
            clip: given.clip,
            range: animation.range,
            start,
            is_looped,
            authored_speed,
            travel_yaw,
            root_motion,
            stride,
        }
    }

    /// Wraps `time` into a looping clip, or clamps it to any other.
    pub fn wrap_time(&self, time: f32) -> f32 {
        if self.is_looped {
            time.rem_euclid(self.range.duration) % self.range.duration
        } else {
            time.clamp(0.0, self.range.duration)
        }
    }
}

/// The phase at which a clip's last foot leaves the ground, or 0 if it has no wind-up to skip.
fn take_off_phase(stride: &Stride, leg_length: f32) -> f32 {
    /// Both feet have left the ground when they are this many leg lengths above where they began.
    const CLEARANCE: f32 = 0.1;
    let count = stride.feet.first().map_or(1, |foot| foot.keys.len());
    let is_airborne = |index: &usize| {
        stride.feet.iter().all(|foot| {
            foot.keys[*index].footprint.y > foot.keys[0].footprint.y + CLEARANCE * leg_length
        })
    };
    let phase = (0..count).find(is_airborne).unwrap_or(0) as f32 / count as f32;
    if phase < MAX_WIND_UP { phase } else { 0.0 }
}
