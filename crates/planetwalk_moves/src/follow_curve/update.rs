//! The system that plans each tick of a ride along a curve, and ends the ride.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::WorldPoses;
use planetwalk_core::{
    SettingError, TickEvents, Warnings,
    math::{move_toward, smoothing_factor},
};
use planetwalk_movement::WalkTravel;

use super::{curve::FollowCurve, settings::CurveSettings};
use crate::{
    events::MoveEventSystems,
    planned_walker::{ActiveWalker, PlannedWalker, PlannedWalkerItem},
};

/// A ride ends if an obstacle holds the walker back from its place on the curve by more than this distance, measured
/// in walker heights.
const MAX_LAG_HEIGHTS: f32 = 0.75;

/// Triggered on a walker when its ride has ended and its [`FollowCurve`] has been removed.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurveEnded {
    /// The walker.
    pub entity: Entity,
    /// Whether the walker reached the curve's end. If not, it jumped off, was blocked, was knocked off or was
    /// teleported.
    pub has_arrived: bool,
}

/// The state of a ride after one tick.
#[derive(PartialEq)]
enum RideStatus {
    Riding,
    Arrived,
    /// The ride ended before the end of the curve, or the curve is unusable.
    Interrupted,
}

/// Moves each walker with a [`FollowCurve`] along it, and removes that component when the ride ends.
pub(crate) fn follow_curves(
    mut walkers: Query<(PlannedWalker, &mut FollowCurve, &CurveSettings, &Position), ActiveWalker>,
    poses: WorldPoses,
    anchors: Query<(), With<Transform>>,
    events: Res<TickEvents>,
    warnings: Warnings,
    mut commands: Commands,
) {
    for (mut walker, mut curve, settings, position) in &mut walkers {
        let entity = walker.entity;
        if curve.points.len() < 2 {
            let error =
                SettingError::new("", "needs a bounded curve, or two different points, all finite");
            warnings.once::<FollowCurve>(entity, error, "It ends at once.");
        }
        // If the anchor has been despawned, the curve stays where it last was.
        let anchor = curve.anchor.filter(|anchor| anchors.contains(*anchor));
        let placed = anchor.map(|anchor| poses.get(anchor)).filter(|(pose, _)| pose.is_finite());
        curve.pose = placed.map_or(curve.pose, |(pose, _)| pose);
        let carrier = placed.and_then(|(_, body)| body);
        let status = plan_tick(&mut curve, &mut walker, settings, position.0, carrier);
        if status != RideStatus::Riding {
            let has_arrived = status == RideStatus::Arrived;
            commands.entity(entity).try_remove::<FollowCurve>();
            events.push(MoveEventSystems, CurveEnded { entity, has_arrived });
        }
    }
}

/// Plans one tick of the ride for a walker at `position`. `carrier` is the rigid body that the curve moves with.
fn plan_tick(
    curve: &mut FollowCurve,
    walker: &mut PlannedWalkerItem,
    settings: &CurveSettings,
    position: Vec3,
    carrier: Option<Entity>,
) -> RideStatus {
    let (seconds, is_new) = (walker.plan.seconds, curve.ride.is_none());
    let mut ride = curve.ride.unwrap_or_default();
    let Some((start, direction)) = curve.position_and_direction(&ride) else {
        return RideStatus::Interrupted;
    };
    if is_new {
        let to_curve = curve.pose.compute_affine().inverse();
        let offset = to_curve.transform_point3(position) - start;
        ride.offset = if offset.is_finite() { offset } else { Vec3::ZERO };
        ride.speed = walker.plan.coasting().dot(curve.pose.rotation * direction).max(0.0);
    } else if !walker.is_still_in(FollowCurve::MODE)
        || position.distance(curve.pose * start) > MAX_LAG_HEIGHTS * walker.settings.height
    {
        return RideStatus::Interrupted;
    }
    if !walker.plan.claim(FollowCurve::MODE) {
        return RideStatus::Interrupted;
    }
    if settings.can_jump_off && walker.plan.jump_pressed && !is_new {
        walker.plan.jump = true;
        return RideStatus::Interrupted;
    }
    ride.speed = move_toward(ride.speed, settings.speed, settings.acceleration * seconds);
    ride.offset *= 1.0 - smoothing_factor(settings.join_time, seconds);
    let distance = ride.speed * seconds;
    let has_arrived = curve.advance(&mut ride, distance);
    let Some((goal, direction)) = curve.position_and_direction(&ride) else {
        return RideStatus::Riding;
    };
    curve.ride = Some(ride);

    let plan = &mut *walker.plan;
    plan.velocity = (curve.pose * goal - position) / seconds;
    plan.carrier = carrier;
    if carrier.is_none() {
        plan.velocity -= plan.frame_velocity();
    }
    (plan.travel, plan.gravity, plan.leaning) = (WalkTravel::Free, false, false);
    plan.inertia = carrier.is_none() || has_arrived;
    plan.facing = Dir3::new(curve.pose.rotation * direction).ok();
    plan.consume_jump();
    if has_arrived { RideStatus::Arrived } else { RideStatus::Riding }
}
