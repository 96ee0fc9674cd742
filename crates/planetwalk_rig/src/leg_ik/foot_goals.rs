//! Turns footprints into the goals of two-bone IK, and works out how high the body is. All is in character space.
//!
//! 1. Put each foot as high above its footprint as the animation has it above flat ground.
//! 2. Keep a biped's ankles from crossing.
//! 3. Raise or lower the body by the mean of its feet's offsets, and further down if a leg couldn't reach its foot. A
//!    biped that walks keeps its hips up instead, and such a foot goes on tiptoe or leaves the ground.
//! 4. Push a shoe that is still inside a stair out of it.

use bevy::prelude::*;
use planetwalk_core::math::shortest_arc;
use smallvec::SmallVec;

use super::{
    character_space::AnimationFloor,
    foot_events::{ClipBody, ClipFoot},
    foot_placement::FootProber,
    foot_tracking::FootTracker,
    two_bone_ik::LegPose,
};

/// The assumed height of a foot bone above its sole, in leg lengths. On a slope, that part of a foot's height is
/// measured along the ground's normal rather than vertically.
const ANKLE_HEIGHT: f32 = 0.12;
/// IK brings a biped's ankles no closer together sideways than this, in leg lengths, or than the animation has them.
const MIN_ANKLE_GAP: f32 = 0.1;
/// How readily a planted foot makes way for the other, where a foot in full swing has 1.
const PLANTED_YIELD: f32 = 0.02;
/// The hips of a biped that walks keep this fraction of their standing height, unless its clip has them lower.
const MIN_HIP_HEIGHT: f32 = 0.83;
/// A biped that crouches without a clip for that lowers its hips by this fraction of their height.
const SQUAT_DEPTH: f32 = 0.45;
/// The sine of the steepest angle from the toes up to the ankle, for a foot on tiptoe.
const MAX_TIPTOE_SINE: f32 = 0.9;
/// A shoe may be this deep in the ground, in leg lengths, beyond what it is in the animation.
const SOLE_TOLERANCE: f32 = 0.012;

/// What IK is to do with one foot.
pub(super) struct FootGoal {
    pub position: Vec3,
    /// The rotation that is added to the animated foot.
    pub rotation: Quat,
    /// The part of `rotation` that is about the vertical axis, in radians. The knee follows it.
    pub yaw: f32,
    /// 0 while the foot is planted, and 1 in full swing.
    swing: f32,
}

/// The goals of all of a model's feet.
pub(super) struct FootGoals<'a> {
    pub goals: SmallVec<[FootGoal; 4]>,
    legs: &'a [LegPose],
    floor: AnimationFloor,
    /// The fraction of the IK correction that is applied.
    weight: f32,
}

impl<'a> FootGoals<'a> {
    /// Steps 1 and 2 of the module's overview. `foot_turn` is the fraction of the slope that a foot turns to.
    pub fn new(
        legs: &'a [LegPose],
        trackers: &[FootTracker],
        clip_feet: &[ClipFoot],
        floor: AnimationFloor,
        weight: f32,
        foot_turn: f32,
    ) -> Self {
        let goals = legs.iter().zip(trackers).enumerate().map(|(index, (leg, tracker))| {
            let (point, normal) = (tracker.smoothed_point(), tracker.smoothed_normal());
            let clip = clip_feet.get(index).copied().unwrap_or_default();
            let height = height_on_slope(floor.height_of(leg.foot), normal, leg.length) + clip.lift;
            let to_slope = shortest_arc(floor.normal(), normal);
            let roll = to_slope * (floor.rotation * clip.roll);
            FootGoal {
                position: leg.foot.lerp(point + roll + Vec3::Y * height, weight),
                rotation: Quat::IDENTITY.slerp(to_slope, weight * foot_turn)
                    * Quat::from_axis_angle(floor.normal(), weight * clip.yaw),
                yaw: weight * clip.yaw,
                swing: tracker.target.swing,
            }
        });
        let mut goals = Self { goals: goals.collect(), legs, floor, weight };
        goals.uncross();
        goals
    }

    fn uncross(&mut self) {
        let ([first_leg, second_leg], [first, second]) = (self.legs, &mut self.goals[..]) else {
            return;
        };
        let across = (second_leg.hip - first_leg.hip).with_y(0.0).normalize_or_zero();
        let min_gap =
            (second_leg.foot - first_leg.foot).dot(across).min(MIN_ANKLE_GAP * first_leg.length);
        let overlap = across * (min_gap - (second.position - first.position).dot(across)).max(0.0);
        let fraction =
            (first.swing + PLANTED_YIELD) / (first.swing + second.swing + 2.0 * PLANTED_YIELD);
        first.position -= overlap * fraction;
        second.position += overlap * (1.0 - fraction);
    }

    /// Step 3. Returns how far the body is raised, in metres.
    pub fn place_body(&mut self, body: ClipBody) -> f32 {
        let legs = || self.legs.iter().zip(&self.goals);
        let mean_rise = legs().map(|(leg, goal)| goal.position.y - leg.foot.y).sum::<f32>()
            / self.legs.len() as f32;
        let rise =
            legs().map(|(leg, goal)| leg.max_body_rise(goal.position)).fold(mean_rise, f32::min);
        let [first, second] = self.legs else {
            return rise;
        };
        let hip_height = self.floor.height_of(first.hip.midpoint(second.hip));
        let min_rise = (MIN_HIP_HEIGHT * body.standing_height - hip_height).min(0.0);
        let rise = rise.lerp(rise.max(min_rise), body.gait_weight)
            - self.weight * body.squat * SQUAT_DEPTH * body.standing_height;
        for (leg, goal) in self.legs.iter().zip(&mut self.goals) {
            let shortfall = rise - leg.max_body_rise(goal.position);
            if shortfall > 0.0 {
                goal.raise_heel(leg.tip, shortfall);
            }
        }
        rise
    }

    /// Step 4.
    pub fn leave_steps(&mut self, prober: &mut FootProber) {
        for (leg, goal) in self.legs.iter().zip(&mut self.goals) {
            let forward = (goal.rotation * leg.toes).with_y(0.0).normalize_or_zero();
            for (end, toward_middle) in [(leg.tip, -forward), (leg.heel, forward)] {
                let tolerance =
                    SOLE_TOLERANCE * leg.length + (-self.floor.height_of(leg.foot + end)).max(0.0);
                let point = goal.position + goal.rotation * end + Vec3::Y * tolerance;
                // The shortest way out would jump from the riser to the tread. A slanting one slides round the edge.
                goal.position += self.weight
                    * prober.push_out(point, Vec3::Y + toward_middle).unwrap_or_default();
            }
        }
    }
}

impl FootGoal {
    /// Raises the ankle by `height`, and pitches the foot to keep its toes down as far as that goes. `tip` is the
    /// animated vector from the ankle to the tip of the toes.
    fn raise_heel(&mut self, tip: Vec3, height: f32) {
        let before = -(self.rotation * tip);
        let (back, length) = (before.with_y(0.0).normalize_or_zero(), before.length());
        let rise = (before.y + height).min(MAX_TIPTOE_SINE * length).max(before.y);
        let after = back * (length * length - rise * rise).max(0.0).sqrt() + Vec3::Y * rise;
        self.position += (after - before).with_y(height);
        self.rotation =
            shortest_arc(before.normalize_or_zero(), after.normalize_or_zero()) * self.rotation;
    }
}

/// Converts a foot bone's `height` above level ground into its vertical height above a slope with this `normal`. The
/// ankle stands perpendicular to the slope, so it needs more vertical room there.
pub(super) fn height_on_slope(height: f32, normal: Vec3, leg_length: f32) -> f32 {
    height + height.clamp(0.0, ANKLE_HEIGHT * leg_length) * (normal.y.max(0.5).recip() - 1.0)
}
