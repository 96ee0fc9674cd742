//! Turns footprints into the goals of two-bone IK, and works out how high the body is. All is in character space.
//!
//! 1. Put each foot as high above its footprint as the animation has it above flat ground.
//! 2. Keep a biped's ankles from crossing.
//! 3. Raise or lower the body by the mean of its feet's offsets, and further down if a leg couldn't reach its foot. A
//!    biped that walks keeps its hips up and steady instead, and such a foot goes on tiptoe or leaves the ground.
//! 4. Move each shoe clear of the stairs (`step_clearance`).

use bevy::prelude::*;
use planetwalk_core::math::shortest_arc;
use smallvec::SmallVec;

use super::{
    character_space::AnimationFloor,
    foot_events::{ClipBody, FootEvents},
    foot_placement::FootProber,
    foot_tracking::FootTracker,
    hip_glide::HipGlide,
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
const MAX_TIPTOE_SINE: f32 = 0.85;
/// A shoe may be this deep in the ground, in leg lengths, beyond what it is in the animation.
const SOLE_TOLERANCE: f32 = 0.012;
/// How thick a shoe is at its toes, as a fraction of the height of its ankle.
const SHOE_THICKNESS: f32 = 0.6;
/// A swinging foot stays this many leg lengths below its hip, or half of that to clear a step, unless its clip has it
/// higher.
const MIN_FOOT_DROP: f32 = 0.45;

/// What IK is to do with one foot.
pub(super) struct FootGoal {
    pub position: Vec3,
    /// The rotation that is added to the animated foot.
    pub rotation: Quat,
    /// The part of `rotation` that is about the vertical axis, in radians. The knee follows it.
    pub yaw: f32,
    /// The part of the foot's height that only spares its knee, and doesn't raise the body.
    relief: f32,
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
    /// Many clips dip their shoes into the floor. That is left alone on the level, but taken out by this fraction.
    steepness: f32,
}

impl<'a> FootGoals<'a> {
    /// Steps 1 and 2 of the module's overview. `foot_turn` is the fraction of the slope that a foot turns to.
    pub fn new(
        legs: &'a [LegPose],
        trackers: &[FootTracker],
        clips: &FootEvents,
        floor: AnimationFloor,
        weight: f32,
        foot_turn: f32,
    ) -> Self {
        let steepness = clips.clip_body.steepness();
        let goals = legs.iter().zip(trackers).enumerate().map(|(index, (leg, tracker))| {
            let (point, normal) = (tracker.smoothed_point(), tracker.smoothed_normal());
            let clip = clips.clip_feet.get(index).copied().unwrap_or_default();
            let lift = clip.lift + steepness * floor_dip(floor, leg, &[leg.heel, leg.tip]);
            let height = height_on_slope(floor.height_of(leg.foot), normal, leg.length) + lift;
            let to_slope = shortest_arc(floor.normal(), normal);
            let roll = to_slope * (floor.rotation * clip.roll);
            FootGoal {
                position: leg.foot.lerp(point + roll + Vec3::Y * height, weight),
                rotation: Quat::IDENTITY.slerp(to_slope, weight * foot_turn)
                    * Quat::from_axis_angle(floor.normal(), weight * clip.yaw),
                yaw: weight * clip.yaw,
                relief: weight * clip.roll.y,
                swing: tracker.target.swing,
            }
        });
        let mut goals = Self { goals: goals.collect(), legs, floor, weight, steepness };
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

    /// Step 3. Returns how far the body is raised, in metres, and advances `glide` by `seconds`.
    pub fn place_body(&mut self, body: ClipBody, glide: &mut HipGlide, seconds: f32) -> f32 {
        let legs = || self.legs.iter().zip(&self.goals);
        let mean_rise =
            legs().map(|(leg, goal)| goal.position.y - goal.relief - leg.foot.y).sum::<f32>()
                / self.legs.len() as f32;
        let rise =
            legs().map(|(leg, goal)| leg.max_body_rise(goal.position)).fold(mean_rise, f32::min);
        let [first, second] = self.legs else {
            return rise;
        };
        let hip_height = self.floor.height_of(first.hip.midpoint(second.hip));
        let min_rise = (MIN_HIP_HEIGHT * body.standing_height - hip_height).min(0.0);
        let rise = rise.lerp(rise.max(min_rise), body.gait_weight);
        let lag = glide.advance(rise, first.length, seconds);
        let rise = rise + lag * self.steepness * self.weight * body.gait_weight
            - self.weight * body.squat * SQUAT_DEPTH * body.standing_height;
        for (leg, goal) in self.legs.iter().zip(&mut self.goals) {
            let shortfall = rise - leg.max_body_rise(goal.position);
            if shortfall > 0.0 {
                goal.raise_heel(leg.tip, shortfall);
            }
        }
        rise
    }

    /// Step 4, for a body that is raised by `rise`. A leg that ends in a point faces along the character's `travel`.
    pub fn leave_steps(&mut self, prober: &mut FootProber, travel: Vec3, rise: f32) {
        for (leg, goal) in self.legs.iter().zip(&mut self.goals) {
            let heading = Dir3::new((goal.rotation * leg.toes).with_y(0.0)).or(Dir3::new(travel));
            let heading = heading.unwrap_or(Dir3::NEG_Z);
            // When the toes point down, it is the top of the shoe that leads.
            let toe_cap =
                heading * (SHOE_THICKNESS * (goal.rotation * leg.instep).dot(*heading).max(0.0));
            // The edge of a stair can stick into the middle of a sole whose ends are clear.
            let count = if leg.tip == leg.heel { 1 } else { 2 + usize::from(self.steepness > 0.0) };
            let points =
                [(leg.tip, toe_cap), (leg.heel, Vec3::ZERO), (leg.tip.midpoint(leg.heel), toe_cap)];
            goal.stay_below_hip(leg, rise);
            let (mut lift, mut least, mut most) = (0.0_f32, 0.0_f32, 0.0_f32);
            for &(point, padding) in &points[..count] {
                let dip = (1.0 - self.steepness) * floor_dip(self.floor, leg, &[point]);
                let tolerance = Vec3::Y * (SOLE_TOLERANCE * leg.length + dip);
                let point = goal.position + goal.rotation * point + padding + tolerance;
                let push = prober.clear_steps(point, heading, goal.swing);
                let ahead = push.dot(*heading);
                (lift, least, most) = (lift.max(push.y), least.min(ahead), most.max(ahead));
            }
            goal.position += self.weight * (Vec3::Y * lift + heading * (least + most));
            goal.stay_below_hip(leg, rise + MIN_FOOT_DROP * 0.5 * leg.length);
        }
    }
}

impl FootGoal {
    /// Keeps a swinging foot from being lifted so high that its leg folds up. The body is raised by `rise`.
    fn stay_below_hip(&mut self, leg: &LegPose, rise: f32) {
        let ceiling = rise + leg.foot.y.max(leg.hip.y - MIN_FOOT_DROP * leg.length);
        self.position.y -= self.swing * (self.position.y - ceiling).max(0.0);
    }

    /// Raises the ankle by `height`, and pitches a planted foot to keep its toes down as far as that goes. `tip` is the
    /// animated vector from the ankle to the tip of the toes.
    fn raise_heel(&mut self, tip: Vec3, height: f32) {
        let before = -(self.rotation * tip);
        let (back, length) = (before.with_y(0.0).normalize_or_zero(), before.length());
        let rise =
            (before.y + height * (1.0 - self.swing)).min(MAX_TIPTOE_SINE * length).max(before.y);
        let after = back * (length * length - rise * rise).max(0.0).sqrt() + Vec3::Y * rise;
        self.position += (after - before).with_y(height);
        self.rotation =
            shortest_arc(before.normalize_or_zero(), after.normalize_or_zero()) * self.rotation;
    }
}

/// How far the lowest of these `ends` of a shoe is below the floor in the animation.
fn floor_dip(floor: AnimationFloor, leg: &LegPose, ends: &[Vec3]) -> f32 {
    ends.iter().map(|end| -floor.height_of(leg.foot + *end)).fold(0.0, f32::max)
}

/// Converts a foot bone's `height` above level ground into its vertical height above a slope with this `normal`. The
/// ankle stands perpendicular to the slope, so it needs more vertical room there.
pub(super) fn height_on_slope(height: f32, normal: Vec3, leg_length: f32) -> f32 {
    height + height.clamp(0.0, ANKLE_HEIGHT * leg_length) * (normal.y.max(0.5).recip() - 1.0)
}
