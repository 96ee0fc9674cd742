//! Leans a walker's spine. The lean is the sum of four parts: the manual lean, and those from strafing, from a nearby
//! obstacle and from turning.

use bevy::prelude::*;
use planetwalk_collision::{CacheAccess, CollisionCache, QueryRegion, Solid};
use planetwalk_core::{
    math::{damped_spring, move_toward, smoothing_factor, wrap_angle},
    settings::{NON_NEGATIVE, POSITIVE, QUARTER_TURN, slider},
};

use super::{
    context::{PoseContext, PoseProbes},
    decay::zero_if_tiny,
};
use crate::{
    Facing, WalkIntent, mover::SKIN, stance::orientation::LookOwner, validity::finite_or_zero,
};

/// A lean probe skips convex ground that is at least this many metres below it. That is far more than rounding error.
const GROUND_CLEARANCE: f32 = 0.1;
/// An obstacle within this many metres of the capsule touches it. The mover keeps a gap of one `SKIN`.
const TOUCH_GAP: f32 = 2.0 * SKIN;
/// A touching wall gives the full obstacle lean up to 45° off the walker's side, and this is the cosine of that. The lean
/// fades as the walker turns further.
const MIN_WALL_COSINE: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// How a walker leans. Angles are in radians, and an angle of zero switches that lean off.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct LeanSettings {
    /// The lean at full [`WalkIntent::lean`]. Default: 15°.
    #[reflect(@QUARTER_TURN, @slider(45.0, "°"))]
    pub manual_angle: f32,
    /// How fast the manual lean comes and goes, in rad/s. Default: 65°/s.
    #[reflect(@POSITIVE, @slider(360.0, "°/s"))]
    pub manual_rate: f32,
    /// The lean at full sideways movement. Default: 3°.
    #[reflect(@QUARTER_TURN, @slider(20.0, "°"))]
    pub strafe_angle: f32,
    /// The smoothing time of the strafing lean, in seconds. Default: 0.12.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub strafe_time: f32,
    /// The lean when the walker touches an obstacle on one side. It grows from zero at the end of the probe, and
    /// obstacles on both sides offset each other. A manual lean against it overrides it, and other walkers don't count
    /// as obstacles. Default: 25°.
    #[reflect(@QUARTER_TURN, @slider(45.0, "°"))]
    pub obstacle_angle: f32,
    /// How fast the obstacle lean comes and goes, in rad/s. Default: 50°/s.
    #[reflect(@POSITIVE, @slider(360.0, "°/s"))]
    pub obstacle_rate: f32,
    /// The length in metres of the probe to each side, from the body's axis at the shoulders.
    /// Default: 1.
    #[reflect(@NON_NEGATIVE, @slider(3.0, "m"))]
    pub obstacle_reach: f32,
    /// Lean away from the obstacle rather than toward it. Default: false.
    pub away_from_obstacle: bool,
    /// The lean into a turn of 180°/s. It grows with the rate of turn, up to twice this angle. Default: 4°.
    #[reflect(@QUARTER_TURN, @slider(20.0, "°"))]
    pub turn_angle: f32,
    /// The smoothing time of the lean into turns, in seconds. Default: 0.3.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub turn_time: f32,
    /// The fraction of the body's height that leans, from the eye down. Default: 0.5.
    #[reflect(@planetwalk_core::settings::FRACTION)]
    pub spine_share: f32,
}

impl Default for LeanSettings {
    fn default() -> Self {
        Self {
            manual_angle: 15.0_f32.to_radians(),
            manual_rate: 65.0_f32.to_radians(),
            strafe_angle: 3.0_f32.to_radians(),
            strafe_time: 0.12,
            obstacle_angle: 25.0_f32.to_radians(),
            obstacle_rate: 50.0_f32.to_radians(),
            obstacle_reach: 1.0,
            away_from_obstacle: false,
            turn_angle: 4.0_f32.to_radians(),
            turn_time: 0.3,
            spine_share: 0.5,
        }
    }
}

/// How far a walker's spine leans, in radians to the right.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Lean {
    /// The lean that [`WalkIntent::lean`] asks for.
    pub manual: f32,
    /// The lean from moving sideways.
    pub strafe: f32,
    /// The lean from an obstacle on one side.
    pub obstacle: f32,
    /// The lean into a turn.
    pub turn: f32,
    /// Whether the left and the right probe hit something.
    pub probes: [bool; 2],
    /// The heading's yaw in the previous tick.
    last_yaw: Option<f32>,
    /// The smoothed rate of turning to the right, and how fast that changes.
    turn_rate: (f32, f32),
}

impl Lean {
    /// The sum of all four leans: the tilt of the spine.
    pub fn total(&self) -> f32 {
        self.manual + self.strafe + self.obstacle + self.turn
    }

    /// Moves each of the four leans one tick toward its target.
    pub(super) fn update(
        &mut self,
        context: &PoseContext,
        settings: &LeanSettings,
        intent: &WalkIntent,
        probes: &mut PoseProbes,
    ) {
        let PoseContext { facing, yaw, heading, seconds, is_suspended, is_lean_disabled, .. } =
            *context;
        let mut turned = wrap_angle(self.last_yaw.replace(yaw).unwrap_or(yaw) - yaw);
        if let (LookOwner::Walker { turned: frame }, false) =
            (context.state.orientation.look_owner, is_suspended)
        {
            turned -= frame;
        }
        if seconds == 0.0 {
            return;
        }
        let right = Dir3::new_unchecked(heading * Vec3::X).fast_renormalize();

        let input =
            if is_lean_disabled { 0.0 } else { finite_or_zero(intent.lean).clamp(-1.0, 1.0) };
        let manual = input * settings.manual_angle;
        self.manual = move_toward(self.manual, manual, settings.manual_rate * seconds);

        let can_strafe = facing == Facing::View && !is_suspended && !is_lean_disabled;
        let sideways = if can_strafe { context.movement.dot(*right) } else { 0.0 };
        let strafe_error = sideways * settings.strafe_angle - self.strafe;
        self.strafe = zero_if_tiny(
            self.strafe + strafe_error * smoothing_factor(settings.strafe_time, seconds),
        );

        let nearness = if settings.obstacle_angle > 0.0 && !is_suspended && !is_lean_disabled {
            probe(context, right, settings.obstacle_reach, probes)
        } else {
            [None; 2]
        };
        self.probes = nearness.map(|it| it.is_some());
        let side = nearness[1].unwrap_or(0.0) - nearness[0].unwrap_or(0.0);
        let side = if settings.away_from_obstacle { -side } else { side };
        // A manual lean overrides an opposite obstacle lean. Otherwise nobody could peek out from cover.
        let suppression = if manual * side < 0.0 { input.abs() } else { 0.0 };
        let extra_rate = if manual * self.obstacle < 0.0 { settings.manual_rate } else { 0.0 };
        self.obstacle = move_toward(
            self.obstacle,
            side * settings.obstacle_angle * (1.0 - suppression),
            (settings.obstacle_rate + extra_rate) * seconds,
        );

        // The look changes in rendered frames and is read in ticks, so the raw rate is uneven. Clamping it only after
        // smoothing keeps the result the same at every frame rate.
        let rate = if is_lean_disabled { 0.0 } else { turned / seconds };
        let (offset, change) =
            damped_spring(self.turn_rate.0 - rate, self.turn_rate.1, settings.turn_time, seconds);
        self.turn_rate = (zero_if_tiny(rate + offset), zero_if_tiny(change));
        self.turn =
            (self.turn_rate.0 / std::f32::consts::PI).clamp(-2.0, 2.0) * settings.turn_angle;
    }
}

/// How near a surface is that a probe hits at `distance`: 0 at the probe's `reach`, and 1 if it touches a capsule of
/// `radius`. `cosine` is that of the angle between the probe and the surface's normal.
fn nearness(distance: f32, cosine: f32, radius: f32, reach: f32) -> f32 {
    let touching = (radius + TOUCH_GAP) / cosine.max(MIN_WALL_COSINE);
    if distance <= touching { 1.0 } else { (reach - distance) / (reach - touching) }
}

/// The [`nearness`] of whatever is within `reach` on the left and on the right, other than walkers.
fn probe(
    context: &PoseContext,
    right: Dir3,
    reach: f32,
    probes: &mut PoseProbes,
) -> [Option<f32>; 2] {
    let capsule = context.shape.capsule(context.state.stance);
    let shoulders = context.state.position + context.up * capsule.top();
    let region = QueryRegion {
        origin: shoulders,
        center: Vec3::ZERO,
        half_size: right.abs() * reach,
        tube: Some((right, 0.0)),
    };
    let (mut hits, bounds, CollisionCache { statics, triangles }) =
        ([None; 2], region.bounds(), &mut *probes.cache);
    // Convex ground lies wholly below the plane that the walker stands on, so probes that end above that plane miss it.
    let is_clear_ground = |solid: &Solid| {
        context.open_ground.is_some_and(|ground| {
            let height = (shoulders - ground.point).dot(ground.normal);
            ground.collider == solid.entity
                && height > reach * right.dot(ground.normal).abs() + GROUND_CLEARANCE
                && solid.shape.is_convex()
        })
    };
    probes.obstacles.for_each_solid(bounds, &context.filter, Some(statics), |solid| {
        if (!solid.is_static && (context.is_walker)(solid.body)) || is_clear_ground(solid) {
            return;
        }
        solid.split(&region, None, Some(CacheAccess::Secondary(triangles)), &mut |part| {
            if part.least_distance_to(Vec3::ZERO) > reach + part.noise {
                return;
            }
            for (nearest, side) in hits.iter_mut().zip([-right, right]) {
                if let Some(hit) = part.cast_ray(Vec3::ZERO, *side, reach) {
                    let (distance, cosine) = (hit.distance.min(reach), -hit.normal.dot(*side));
                    let near = nearness(distance, cosine, capsule.radius, reach);
                    *nearest = Some(near.max(nearest.unwrap_or(0.0)));
                }
            }
        });
    });
    hits
}
