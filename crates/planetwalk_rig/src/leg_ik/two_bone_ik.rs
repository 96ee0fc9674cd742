//! Two-bone IK: the analytic inverse kinematics that bends one leg so that its foot reaches a goal.
//!
//! 1. Choose the knee's hinge axis from the animated pose.
//! 2. Rotate the knee about that axis, by the law of cosines, until the foot is as far from the hip as the goal is.
//! 3. Rotate the hip along the shortest arc, so that the leg points at the goal.
//! 4. Counter-rotate the ankle, so that the foot keeps its animated orientation, and then turn it to the slope. A
//!    loose foot doesn't follow its leg, so move it to the end of the shin instead.
//!
//! The leg is solved in the space of the hip's parent, so no scale or mirroring further up the hierarchy matters.

use bevy::{math::Affine3A, prelude::*};
use planetwalk_core::{math::shortest_arc, rotation_in_space};

use super::bone_chains::LegChain;
use crate::bones::Bones;

/// IK extends a leg to no more than this fraction of its length, unless the animation already does.
pub(crate) const MAX_EXTENSION: f32 = 0.985;
/// IK may extend a leg beyond its animated pose by this fraction of its length. If the foot still can't reach its
/// goal, the body is lowered.
const MAX_ADDED_EXTENSION: f32 = 0.1;
/// When working out how far to lower the body, a goal's horizontal distance from the hip is capped at this fraction
/// of the leg's reach, or at the animated distance if that is more. So a distant goal doesn't pull the body right
/// down.
const MAX_HORIZONTAL_REACH: f32 = 0.8;
/// The most that IK folds a knee, in radians.
const MAX_KNEE_BEND: f32 = 2.85;
/// If the sine of the animated knee's bend is below this, the leg is too straight to give a reliable hinge axis, and
/// the previous axis is reused.
const RELIABLE_BEND_SINE: f32 = 0.25;
/// If no previous hinge axis is known and the sine of the animated knee's bend is below this, the knee is bent toward
/// the toes or the character's front.
const MIN_BEND_SINE: f32 = 0.05;
/// Changes of the hip-to-foot distance below this fraction of the leg's length are softened. Otherwise a straight knee
/// would pop out at the smallest change.
const SOFT_IK_RANGE: f32 = 0.016;
/// If the horizontal distance from a foot bone to the tip of its toes is below this fraction of the leg's length, the
/// foot is assumed to point the way the character faces.
const MIN_TOE_LENGTH: f32 = 0.02;
/// A leg that is shorter than this, in metres, can't be solved.
const MIN_LEG_LENGTH: f32 = 1e-4;

/// A leg in its animated pose. The public fields are in character space.
pub(super) struct LegPose {
    pub hip: Vec3,
    pub foot: Vec3,
    /// The vectors from the foot bone to the two ends of its sole.
    pub heel: Vec3,
    pub tip: Vec3,
    /// The horizontal parts of those two vectors if the foot were flat.
    pub back: Vec3,
    pub toes: Vec3,
    /// The vector from the sole straight up to the ankle, which tilts with the foot.
    pub instep: Vec3,
    /// The length of thigh and shin together.
    pub length: f32,
    /// Converts from the space of the hip's parent to character space.
    parent_to_character: Affine3A,
    /// The positions of the hip, the knee and the foot, in the space of the hip's parent.
    joints: [Vec3; 3],
    /// The axes of the knee's parent, in the space of the hip's parent.
    knee_parent: Mat3A,
    /// The axes of the foot's parent, in the space of the hip's parent.
    foot_parent: Mat3A,
    /// The local transforms of the hip, the knee and the foot.
    locals: [Transform; 3],
}

impl LegPose {
    /// Reads the current pose of `leg`. `loose_parent` is the pose of a loose foot's parent in character space.
    ///
    /// Returns `None` if the leg has no length or its pose is not finite.
    pub fn read(
        leg: &LegChain,
        bones: &Bones,
        parent_to_character: Affine3A,
        loose_parent: Option<Affine3A>,
    ) -> Option<Self> {
        let (mut pose, mut joints, mut parents) =
            (Affine3A::IDENTITY, [Vec3::ZERO; 3], [Mat3A::IDENTITY; 2]);
        let mut locals = [Transform::IDENTITY; 3];
        for (index, bone) in leg.bones.iter().enumerate() {
            // `joints` has slots only for the hip, the knee and the foot. Any other bone writes to the slot of the
            // next joint down the leg, which that joint's own bone then overwrites.
            let joint = usize::from(index > 0) + usize::from(index > leg.knee);
            if let Some(parent) = loose_parent.filter(|_| *bone == leg.foot) {
                pose = parent_to_character.inverse() * parent;
            }
            parents[joint.saturating_sub(1)] = pose.matrix3;
            locals[joint] = bones.local(*bone);
            pose *= locals[joint].compute_affine();
            joints[joint] = pose.translation.into();
        }
        let [knee_parent, foot_parent] = parents;
        let [hip, knee, foot] = joints.map(|joint| parent_to_character.transform_point3(joint));
        let length = hip.distance(knee) + knee.distance(foot);
        let foot_axes = parent_to_character.matrix3 * pose.matrix3;
        let tip = leg.toe.map_or(leg.sole.tip, |toe| bones.local(toe) * leg.sole.tip);
        let [heel, tip] =
            [leg.sole.heel, tip].map(|end| (foot_axes * end).clamp_length_max(length));
        let up = (foot_axes * leg.sole.up).normalize_or(Vec3::Y);
        // The axis across a foot stays level however far the foot is pitched, even upside down.
        let ahead = (tip - heel).reject_from_normalized(up).normalize_or_zero();
        let heading = Vec3::Y.cross(ahead.cross(up)).normalize_or_zero();
        let [back, toes] = [heel, tip].map(|end| heading * end.dot(ahead));
        let is_usable = length > MIN_LEG_LENGTH && (length + toes.length()).is_finite();
        is_usable.then_some(Self {
            hip,
            foot,
            heel,
            tip,
            back,
            toes,
            instep: -heel.project_onto_normalized(up),
            length,
            parent_to_character,
            joints,
            knee_parent,
            foot_parent,
            locals,
        })
    }

    /// How far the body can be raised, in metres, with this foot still reaching `goal`. A negative result means that
    /// the body must be lowered.
    pub fn max_body_rise(&self, goal: Vec3) -> f32 {
        let (animated, wanted) = (self.hip - self.foot, self.hip - goal);
        let extended = animated.length() + MAX_ADDED_EXTENSION * self.length;
        let reach = animated.length().max(extended.min(MAX_EXTENSION * self.length));
        let horizontal =
            wanted.xz().length().min(animated.xz().length().max(MAX_HORIZONTAL_REACH * reach));
        (reach * reach - horizontal * horizontal).max(0.0).sqrt() - wanted.y
    }

    /// Returns the local transforms of the hip, the knee and the foot that put the foot at `goal` and rotate it by
    /// `foot_rotation`. Both are given in character space. The knee is turned `yaw` radians to the left.
    pub fn solve(
        &self,
        leg: &mut LegChain,
        goal: Vec3,
        foot_rotation: Quat,
        yaw: f32,
    ) -> [(Entity, Transform); 3] {
        let ([hip, knee, foot], to_parent) = (self.joints, self.parent_to_character.inverse());
        let (thigh, shin, to_goal) =
            (knee - hip, foot - knee, to_parent.transform_point3(goal) - hip);
        let to_knee_parent = self.knee_parent.inverse();
        let hinge = self.hinge(leg.hinge, thigh, shin, to_parent.matrix3);
        leg.hinge = Some(to_knee_parent * hinge).filter(|hinge| hinge.is_finite());
        let bend =
            Quat::from_axis_angle(hinge, added_knee_angle(thigh, shin, hinge, to_goal.length()));
        let mut aim =
            shortest_arc((thigh + bend * shin).normalize_or_zero(), to_goal.normalize_or_zero());
        if yaw != 0.0 {
            aim = Quat::from_axis_angle(
                to_goal.normalize_or(Vec3::Y),
                -yaw * to_parent.matrix3.determinant().signum(),
            ) * aim;
        }
        let (mut ankle, to_foot_parent) =
            (rotation_in_space(to_parent.matrix3, foot_rotation), self.foot_parent.inverse());
        let [hip_local, knee_local, mut foot_local] = self.locals;
        if leg.loose_parent.is_some() {
            foot_local.translation += to_foot_parent * (hip + aim * (thigh + bend * shin) - foot);
        } else {
            ankle = (aim * bend).inverse() * ankle;
        }
        let rotated = |local: Transform, by: Quat| local.with_rotation(by * local.rotation);
        [
            (leg.bones[0], rotated(hip_local, aim)),
            (leg.bones[leg.knee], rotated(knee_local, rotation_in_space(to_knee_parent, bend))),
            (leg.foot, rotated(foot_local, rotation_in_space(to_foot_parent, ankle))),
        ]
    }

    /// Returns the knee's hinge axis in the space of the hip's parent. `previous` is the last one, in the space of the
    /// knee's parent.
    ///
    /// A nearly straight knee has no clear axis. It bends as it last did, or failing that toward its toes or the
    /// character's front.
    fn hinge(&self, previous: Option<Vec3>, thigh: Vec3, shin: Vec3, to_parent: Mat3A) -> Vec3 {
        let animated = thigh.normalize_or_zero().cross(shin.normalize_or_zero());
        let hinge = match previous {
            Some(known) if animated.length() < RELIABLE_BEND_SINE => self.knee_parent * known,
            None if animated.length() < MIN_BEND_SINE => {
                let toes = self.toes;
                let front =
                    if toes.length() > MIN_TOE_LENGTH * self.length { toes } else { Vec3::NEG_Z };
                (to_parent * front).cross(thigh + shin)
            }
            _ => animated,
        };
        hinge
            .try_normalize()
            .unwrap_or_else(|| thigh.normalize_or(Vec3::Y).any_orthonormal_vector())
    }
}

/// Returns the angle in radians by which to rotate `shin` about `hinge`, so that its end is `distance` from the start
/// of `thigh`.
fn added_knee_angle(thigh: Vec3, shin: Vec3, hinge: Vec3, distance: f32) -> f32 {
    let (current, leg_length) = ((thigh + shin).length(), thigh.length() + shin.length());
    let distance = distance.min(current.max(MAX_EXTENSION * leg_length));
    // The knee can't change the leg's extent along the hinge, so apply the law of cosines in the plane normal to it.
    let along_hinge = (thigh + shin).dot(hinge);
    let [upper, lower] = [thigh, shin].map(|bone| bone.reject_from_normalized(hinge));
    let numerator = distance * distance
        - along_hinge * along_hinge
        - upper.length_squared()
        - lower.length_squared();
    let cosine = numerator / (2.0 * upper.length() * lower.length()).max(f32::MIN_POSITIVE);
    let animated_angle = ops::atan2(upper.cross(lower).dot(hinge), upper.dot(lower));
    let angle = ops::acos(cosine.clamp(-1.0, 1.0)).min(MAX_KNEE_BEND.max(animated_angle));
    let change = distance - current;
    (angle - animated_angle) * change.abs() / vec2(change, SOFT_IK_RANGE * leg_length).length()
}
