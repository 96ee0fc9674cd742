//! Measures a set of clips on one skeleton.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::{math::Affine3A, prelude::*};
use planetwalk_core::settings::POSITIVE;
use planetwalk_movement::{RootCurve, RootKey};

use super::{
    ClipRole, ModelFacing, RigClip,
    sampling::Skeleton,
    stride::{Footpaths, Stride},
};

/// A clip that is one pose is taken to be this many seconds long.
const SHORTEST: f32 = 0.01;

pub(super) struct Baked {
    /// The turn about up that has the model face −Z.
    pub facing: Quat,
    /// The model's scale when it was baked.
    pub scale: f32,
    pub clips: Vec<BakedClip>,
}

pub(super) struct BakedClip {
    pub role: ClipRole,
    pub clip: Handle<AnimationClip>,
    pub seconds: f32,
    pub is_looped: bool,
    /// In m/s. A gait that has none has feet that don't tell.
    pub pace: Option<f32>,
    pub travel: RootCurve,
    pub stride: Stride,
}

/// How much an affine map scales lengths, on the whole.
pub(super) fn scale_of(pose: Affine3A) -> f32 {
    ops::cbrt(pose.matrix3.determinant().abs())
}

impl Baked {
    /// `None` unless there is a walk among the clips, which have all loaded.
    pub fn new(
        mut skeleton: Skeleton,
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
                let way = on_the_spot(&skeleton, walk).0.heading().unwrap_or(Vec3::NEG_Z);
                -FRAC_PI_2 * (ops::atan2(-way.x, -way.z) / FRAC_PI_2).round()
            }
        };
        let facing = Quat::from_rotation_y(yaw);
        skeleton.placed.matrix3 = Mat3A::from_quat(facing) * skeleton.placed.matrix3;
        if clips.iter().all(|(role, _)| *role != ClipRole::Idle) {
            let standing = skeleton.standing_pose(walk);
            clips.push((ClipRole::Idle, assets.add(standing).into()));
        }
        let bake = |(role, clip): (ClipRole, RigClip)| {
            Some(BakedClip::new(&skeleton, role, assets.get(&clip.clip)?, clip))
        };
        let clips = clips.into_iter().map(bake).collect::<Option<_>>()?;
        Some(Self { facing, scale: scale_of(skeleton.placed), clips })
    }

    pub fn find(&self, role: ClipRole) -> Option<usize> {
        self.clips.iter().position(|clip| clip.role == role)
    }
}

/// A gait's feet without its travel, and that travel at a steady speed. What is left of it sways the body.
fn on_the_spot(skeleton: &Skeleton, clip: &AnimationClip) -> (Footpaths, [RootKey; 2]) {
    let end = skeleton.travel(clip).at(clip.duration());
    let end =
        RootKey { travel: if end.travel.is_finite() { end.travel } else { Vec2::ZERO }, turn: 0.0 };
    let mut paths = skeleton.footpaths(clip);
    for path in &mut paths {
        let span = Vec3::from(end.isometry().translation) / (path.len() - 1) as f32;
        path.iter_mut().zip(0_u16..).for_each(|(place, index)| *place -= span * f32::from(index));
    }
    (Footpaths::new(paths, skeleton.leg_length), [default(), end])
}

impl BakedClip {
    fn new(skeleton: &Skeleton, role: ClipRole, animation: &AnimationClip, given: RigClip) -> Self {
        let seconds = animation.duration().max(SHORTEST);
        let is_looped = role.is_gait() || given.is_looped && role != ClipRole::Jump;
        let pace = given.pace.filter(|pace| POSITIVE.contains(pace));
        let (pace, travel, stride) = if role.is_gait() {
            let (feet, travel) = on_the_spot(skeleton, animation);
            let own = Some(travel[1].travel.y).filter(|metres| *metres > 0.0);
            let distance = pace.map(|pace| pace * seconds).or(own).or_else(|| feet.distance());
            let stride = distance.map_or_else(|| Footpaths::new(Vec::new(), 1.0), |_| feet);
            let stride = stride.of_gait(distance.unwrap_or_default());
            (distance.map(|it| it / seconds), RootCurve::new(seconds, travel), stride)
        } else {
            let feet = Footpaths::new(skeleton.footpaths(animation), skeleton.leg_length);
            (pace, skeleton.travel(animation), feet.of_action(seconds))
        };
        let travel = if is_looped { travel.looped() } else { travel };
        Self { role, clip: given.clip, seconds, is_looped, pace, travel, stride }
    }

    /// `time` within the clip. It stops just short of the end, where Bevy would start again.
    pub fn within(&self, time: f32) -> f32 {
        let time = if self.is_looped { time.rem_euclid(self.seconds) } else { time };
        time.clamp(0.0, self.seconds * (1.0 - 1e-4))
    }
}
