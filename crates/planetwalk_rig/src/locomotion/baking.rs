//! Bakes a set of clips for one skeleton: measures each clip's ground speed, root motion and footfalls ahead of
//! playback.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::{math::Affine3A, prelude::*};
use planetwalk_core::settings::POSITIVE;
use planetwalk_movement::{RootCurve, RootKey};

use super::{
    ClipRole, ModelFacing, RigClip, rest_pose::with_missing_channels, sampling::ClipSampler,
    stride::Stride, stride_analysis::FootPaths,
};

/// The shortest duration of a clip, in seconds. A clip that holds a single pose is given this duration.
const MIN_DURATION: f32 = 0.01;

/// The measurements of all clips of one model. Identical models share them.
pub(super) struct BakedClips {
    /// The rotation about the vertical axis that makes the model face −Z.
    pub facing: Quat,
    /// The model's scale when it was baked.
    pub scale: f32,
    pub clips: Vec<BakedClip>,
}

/// The measurements of one clip.
pub(super) struct BakedClip {
    pub role: ClipRole,
    pub clip: Handle<AnimationClip>,
    /// The length of the clip, in seconds.
    pub duration: f32,
    pub is_looped: bool,
    /// The ground speed in m/s at which the clip plays at its authored rate. For a walk or run clip, this is `None`
    /// only if the clip's settings give no speed, and none can be measured from its root motion or its feet.
    pub authored_speed: Option<f32>,
    pub root_motion: RootCurve,
    pub stride: Stride,
}

/// The factor by which an affine transform scales lengths, as the geometric mean over its three axes.
pub(super) fn mean_scale(pose: Affine3A) -> f32 {
    ops::cbrt(pose.matrix3.determinant().abs())
}

impl BakedClips {
    /// Bakes the clips, and generates an idle clip if there is none. Returns `None` if there is no walk among them, or
    /// if one has not loaded.
    pub fn new(
        mut sampler: ClipSampler,
        mut clips: Vec<(ClipRole, RigClip)>,
        faces: ModelFacing,
        assets: &mut Assets<AnimationClip>,
    ) -> Option<Self> {
        let (_, walk) = clips.iter().find(|(role, _)| *role == ClipRole::Walk)?;
        let walk = assets.get(&walk.clip)?;
        let yaw = match faces {
            ModelFacing::NegZ => 0.0,
            ModelFacing::PosZ => PI,
            ModelFacing::AsItWalks => {
                let (feet, [_, end]) = in_place_gait(&sampler, walk);
                let travel =
                    Some(Vec3::from(end.isometry().translation)).filter(|it| *it != Vec3::ZERO);
                // If the walk doesn't tell, the model faces along its own +Z, as the glTF specification has it.
                let direction = feet
                    .travel_direction()
                    .or(travel)
                    .unwrap_or(sampler.model_pose.matrix3.z_axis.into());
                -FRAC_PI_2 * (ops::atan2(-direction.x, -direction.z) / FRAC_PI_2).round()
            }
        };
        let facing = Quat::from_rotation_y(yaw);
        sampler.model_pose.matrix3 = Mat3A::from_quat(facing) * sampler.model_pose.matrix3;
        if clips.iter().all(|(role, _)| *role != ClipRole::Idle) {
            let idle = sampler.make_idle_clip(walk);
            clips.push((ClipRole::Idle, assets.add(idle).into()));
        }
        let bake = |(role, clip): (ClipRole, RigClip)| {
            Some(BakedClip::new(&sampler, role, assets.get(&clip.clip)?, clip))
        };
        let mut clips = clips.into_iter().map(bake).collect::<Option<Vec<_>>>()?;
        let originals = clips.iter().map(|it| assets.get(&it.clip)).collect::<Option<Vec<_>>>()?;
        let rest = sampler.rest_transforms();
        let completed =
            Vec::from_iter(originals.iter().map(|it| with_missing_channels(it, &originals, &rest)));
        for (clip, completed) in clips.iter_mut().zip(completed) {
            clip.clip = completed.map_or_else(|| clip.clip.clone(), |it| assets.add(it));
        }
        Some(Self { facing, scale: mean_scale(sampler.model_pose), clips })
    }

    /// Returns the index of the clip with this role.
    pub fn find(&self, role: ClipRole) -> Option<usize> {
        self.clips.iter().position(|clip| clip.role == role)
    }
}

/// Splits a walk or run clip into the paths of its feet as if it walked on the spot, and root motion at a constant
/// velocity, given as its first and last key. Any unevenness of the clip's root motion stays in the animation, as
/// body sway.
fn in_place_gait(sampler: &ClipSampler, clip: &AnimationClip) -> (FootPaths, [RootKey; 2]) {
    let end = sampler.root_motion(clip).at(clip.duration());
    let end =
        RootKey { travel: if end.travel.is_finite() { end.travel } else { Vec2::ZERO }, turn: 0.0 };
    let mut paths = sampler.foot_paths(clip);
    for path in &mut paths {
        let root_step = Vec3::from(end.isometry().translation) / (path.len() - 1) as f32;
        path.iter_mut()
            .zip(0_u16..)
            .for_each(|(position, index)| *position -= root_step * f32::from(index));
    }
    (FootPaths::new(paths, sampler.leg_length), [default(), end])
}

impl BakedClip {
    fn new(
        sampler: &ClipSampler,
        role: ClipRole,
        animation: &AnimationClip,
        given: RigClip,
    ) -> Self {
        let duration = animation.duration().max(MIN_DURATION);
        let is_looped = role.is_gait() || given.is_looped && role != ClipRole::Jump;
        let authored_speed = given.pace.filter(|speed| POSITIVE.contains(speed));
        let (authored_speed, root_motion, stride) = if role.is_gait() {
            let (feet, root_motion) = in_place_gait(sampler, animation);
            let root_distance = Some(root_motion[1].travel.y).filter(|metres| *metres > 0.0);
            let distance = authored_speed
                .map(|speed| speed * duration)
                .or(root_distance)
                .or_else(|| feet.cycle_distance());
            let stride = distance.map_or_else(|| FootPaths::new(Vec::new(), 1.0), |_| feet);
            let stride = stride.into_gait_stride(distance.unwrap_or_default());
            (distance.map(|it| it / duration), RootCurve::new(duration, root_motion), stride)
        } else {
            let feet = FootPaths::new(sampler.foot_paths(animation), sampler.leg_length);
            (authored_speed, sampler.root_motion(animation), feet.into_action_stride(duration))
        };
        let root_motion = if is_looped { root_motion.looped() } else { root_motion };
        Self { role, clip: given.clip, duration, is_looped, authored_speed, root_motion, stride }
    }

    /// Wraps `time` into a looping clip, or clamps it to any other. The result stays just short of the end, where Bevy
    /// would start the clip again.
    pub fn wrap_time(&self, time: f32) -> f32 {
        let time = if self.is_looped { time.rem_euclid(self.duration) } else { time };
        time.clamp(0.0, self.duration * (1.0 - 1e-4))
    }
}
