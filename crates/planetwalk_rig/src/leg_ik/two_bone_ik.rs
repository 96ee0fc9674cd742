//! Bends one leg so that its foot gets to a point.
//!
//! The knee turns about its hinge until the foot is far enough from the hip, and then the hip aims the leg. This
//! is done in the space that the leg hangs in, so no scale or mirror above it matters.

use bevy::{math::Affine3A, prelude::*};
use planetwalk_core::{math::shortest_arc, rotation_in_space};

use super::anatomy::Leg;
use crate::bones::Bones;

/// A leg is stretched to no more than this share of its length, unless its animation does so.
const STRAIGHTEST: f32 = 0.985;
/// Nor is it stretched by more than this share of its length beyond its animation.
const MOST_STRETCH: f32 = 0.1;
/// The hips are lowered for a foot that is up to this share of the leg's reach out to the side.
const WIDEST: f32 = 0.8;
/// The most that a knee folds, in radians.
const TIGHTEST: f32 = 2.85;
/// The sine of a bend that shows the hinge well, and of one that will do when nothing else is known.
const CLEAR_BEND: f32 = 0.25;
const SLIGHT_BEND: f32 = 0.05;
/// A straight knee would snap out for the least change of length, so changes under this share of the leg ease in.
const SOFTNESS: f32 = 0.008;
/// A foot is this many times as long as the way to its toe bone.
const FOOT_BY_TOE: f32 = 1.4;

/// A leg as it is animated. Points are in the level frame.
pub(super) struct LegPose {
    pub hip: Vec3,
    pub foot: Vec3,
    /// From the foot to the tip of its toes.
    pub toes: Vec3,
    /// Of thigh and shin together.
    pub length: f32,
    /// From the space that it hangs in to the level frame.
    socket: Affine3A,
    /// In that space: the hip, the knee and the foot, and the axes of the parents of the last two.
    joints: [Vec3; 3],
    parents: [Mat3A; 2],
}

impl LegPose {
    pub fn of(leg: &Leg, bones: &Bones, socket: Affine3A) -> Option<Self> {
        let (mut pose, mut joints, mut parents) =
            (Affine3A::IDENTITY, [Vec3::ZERO; 3], [Mat3A::IDENTITY; 2]);
        for (index, bone) in leg.bones.iter().enumerate() {
            // Each bone stands in for the next joint, until that joint's own comes.
            let joint = usize::from(index > 0) + usize::from(index > leg.knee);
            parents[joint.saturating_sub(1)] = pose.matrix3;
            pose *= bones.local(*bone).compute_affine();
            joints[joint] = pose.translation.into();
        }
        let [hip, knee, foot] = joints.map(|joint| socket.transform_point3(joint));
        let toe = leg.toe.map_or(Vec3::ZERO, |toe| bones.local(toe).translation);
        let length = hip.distance(knee) + knee.distance(foot);
        let toes = ((socket * pose).transform_vector3(toe) * FOOT_BY_TOE).clamp_length_max(length);
        let is_usable = length > 1e-4 && (length + toes.length()).is_finite();
        is_usable.then_some(Self { hip, foot, toes, length, socket, joints, parents })
    }

    /// The most that the body can be raised with the foot at `goal`.
    pub fn headroom(&self, goal: Vec3) -> f32 {
        let (animated, wanted) = (self.hip - self.foot, self.hip - goal);
        let stretched = animated.length() + MOST_STRETCH * self.length;
        let reach = animated.length().max(stretched.min(STRAIGHTEST * self.length));
        let out = wanted.xz().length().min(animated.xz().length().max(WIDEST * reach));
        (reach * reach - out * out).max(0.0).sqrt() - wanted.y
    }

    /// The bones that put the foot at `goal` and turn it by `turn`.
    pub fn bend(
        &self,
        leg: &mut Leg,
        bones: &Bones,
        goal: Vec3,
        turn: Quat,
    ) -> [(Entity, Transform); 3] {
        let ([hip, knee, foot], to_socket) = (self.joints, self.socket.inverse());
        let (thigh, shin, way) = (knee - hip, foot - knee, to_socket.transform_point3(goal) - hip);
        let hinge = self.hinge(leg, thigh, shin, to_socket.matrix3);
        let bend = Quat::from_axis_angle(hinge, knee_turn(thigh, shin, hinge, way.length()));
        let aim = shortest_arc((thigh + bend * shin).normalize_or_zero(), way.normalize_or_zero());
        let ankle = (aim * bend).inverse() * rotation_in_space(to_socket.matrix3, turn);
        [
            (leg.bones[0], aim),
            (leg.bones[leg.knee], rotation_in_space(self.parents[0].inverse(), bend)),
            (leg.foot, rotation_in_space(self.parents[1].inverse(), ankle)),
        ]
        .map(|(bone, turn)| {
            let local = bones.local(bone);
            (bone, local.with_rotation(turn * local.rotation))
        })
    }

    /// A knee that is nearly straight bends as it last did, or failing that toward its toes or the owner's front.
    fn hinge(&self, leg: &mut Leg, thigh: Vec3, shin: Vec3, to_socket: Mat3A) -> Vec3 {
        let shown = thigh.normalize_or_zero().cross(shin.normalize_or_zero());
        let hinge = match leg.hinge {
            Some(known) if shown.length() < CLEAR_BEND => self.parents[0] * known,
            None if shown.length() < SLIGHT_BEND => {
                let toes = self.toes.with_y(0.0);
                let front = if toes.length() > 0.02 * self.length { toes } else { Vec3::NEG_Z };
                (to_socket * front).cross(thigh + shin)
            }
            _ => shown,
        };
        let hinge = hinge.normalize_or(thigh.normalize_or(Vec3::Y).any_orthonormal_vector());
        leg.hinge = Some(self.parents[0].inverse() * hinge).filter(|hinge| hinge.is_finite());
        hinge
    }
}

/// The turn of `shin` about `hinge` that puts its end `wanted` from the start of `thigh`.
fn knee_turn(thigh: Vec3, shin: Vec3, hinge: Vec3, wanted: f32) -> f32 {
    let (now, full) = ((thigh + shin).length(), thigh.length() + shin.length());
    let wanted = wanted.min(now.max(STRAIGHTEST * full));
    let along = (thigh + shin).dot(hinge);
    let [upper, lower] = [thigh, shin].map(|bone| bone.reject_from_normalized(hinge));
    let rest = wanted * wanted - along * along - upper.length_squared() - lower.length_squared();
    let cosine = rest / (2.0 * upper.length() * lower.length()).max(f32::MIN_POSITIVE);
    let bent = ops::atan2(upper.cross(lower).dot(hinge), upper.dot(lower));
    let angle = ops::acos(cosine.clamp(-1.0, 1.0)).min(TIGHTEST.max(bent));
    (angle - bent) * (wanted - now).abs() / ops::hypot(wanted - now, SOFTNESS * full)
}
