//! The system that plans each tick of a ride along a curve, and ends the ride.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_collision::WorldPoses;
use planetwalk_core::{
    SettingError, TickEvents, Warnings,
    math::{move_toward, smoothing_factor},
};
use planetwalk_movement::{WalkTravel, WalkerMotion};

use super::{
    curve::{FollowCurve, Ride},
    settings::CurveSettings,
};
use crate::{
    events::MoveEventSystems,
    planned_walker::{ActiveWalker, PlannedWalker, PlannedWalkerItem},
};

/// A ride ends if an obstacle holds the walker back from its place on the curve by more than this distance, measured
/// in walker heights.
const MAX_LAG_HEIGHTS: f32 = 0.75;

/// An obstacle holds a walker back if it takes more than this fraction of a tick's move.
const BLOCKED_FRACTION: f32 = 0.8;

/// Triggered on a walker when its ride has ended and its [`FollowCurve`] has been removed.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurveEnded {
    /// The walker.
    pub entity: Entity,
    /// Whether the walker reached the curve's end. If not, it jumped off, was blocked, knocked off, teleported or
    /// seated, or the curve's anchor was despawned.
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
    mut walkers: Query<
        (PlannedWalker, &mut FollowCurve, &CurveSettings, &Position, &WalkerMotion),
        ActiveWalker,
    >,
    poses: WorldPoses,
    anchors: Query<Has<Transform>>,
    events: Res<TickEvents>,
    warnings: Warnings,
    mut commands: Commands,
) {
    for (mut walker, mut curve, settings, position, motion) in &mut walkers {
        let entity = walker.entity;
        if curve.points.len() < 2 {
            let error =
                SettingError::new("", "needs a bounded curve, or two different points, all finite");
            warnings.once::<FollowCurve>(entity, error, "It ends at once.");
        }
        let is_anchor_gone = curve.anchor.is_some_and(|anchor| !anchors.contains(anchor));
        let anchor = curve.anchor.filter(|anchor| anchors.get(*anchor) == Ok(true));
        let placed = anchor.map(|anchor| poses.get(anchor)).filter(|(pose, _)| pose.is_finite());
        curve.pose = placed.map_or(curve.pose, |(pose, _)| pose);
        let carrier = placed.and_then(|(_, body)| body);
        let has_collided = motion.wall.is_some() || motion.ceiling.is_some();
        let rider = Rider { position: position.0, has_collided, carrier };
        let status = match is_anchor_gone {
            true => RideStatus::Interrupted,
            false => plan_tick(&mut curve, &mut walker, settings, &rider),
        };
        if status != RideStatus::Riding {
            let has_arrived = status == RideStatus::Arrived;
            commands.entity(entity).try_remove::<FollowCurve>();
            events.push(MoveEventSystems, CurveEnded { entity, has_arrived });
        }
    }
}

/// Ends the ride of a walker that leaves the simulation. A ride that has yet to begin waits for the walker's return.
pub(crate) fn end_ride<E: EntityEvent, B: Bundle>(
    ended: On<E, B>,
    curves: Query<&FollowCurve, Allow<Disabled>>,
    mut commands: Commands,
) {
    if curves.get(ended.event_target()).is_ok_and(|curve| curve.ride.is_some()) {
        commands.entity(ended.event_target()).queue_silenced(|mut walker: EntityWorldMut| {
            if walker.take::<FollowCurve>().is_some() {
                walker.trigger(|entity| CurveEnded { entity, has_arrived: false });
            }
        });
    }
}

/// A walker on a curve, at the start of a tick.
struct Rider {
    position: Vec3,
    /// Whether the walker ran into anything in the previous tick.
    has_collided: bool,
    /// The rigid body that the curve moves with.
    carrier: Option<Entity>,
}

/// The ride as this tick begins, or `None` if it can't go on. Whatever keeps the walker from its place on the curve
/// becomes the ride's offset, so that the walker closes that gap gradually.
fn current_ride(curve: &FollowCurve, walker: &PlannedWalkerItem, rider: &Rider) -> Option<Ride> {
    let mut ride = curve.ride.unwrap_or_default();
    let (planned, direction) = curve.position_and_direction(&ride)?;
    let lag = curve.pose.compute_affine().inverse().transform_point3(rider.position) - planned;
    let offset = ride.offset + if lag.is_finite() { lag } else { Vec3::ZERO };
    if curve.ride.is_none() {
        ride.offset = offset;
        ride.speed = walker.plan.coasting().dot(curve.pose.rotation * direction).max(0.0);
        return Some(ride);
    }
    let max_lag = MAX_LAG_HEIGHTS * walker.settings.height;
    let mut is_lost = rider.position.distance(curve.pose * planned) > max_lag;
    if rider.has_collided {
        // A walker that is still far from the curve may brush past things on its way there.
        let is_held_back =
            (lag * curve.pose.scale).length() > BLOCKED_FRACTION * ride.speed * walker.plan.seconds;
        is_lost |= is_held_back && (offset * curve.pose.scale).length() > max_lag;
        ride.offset = offset;
    }
    (walker.is_still_in(FollowCurve::MODE) && !is_lost).then_some(ride)
}

/// Plans one tick of the ride.
fn plan_tick(
    curve: &mut FollowCurve,
    walker: &mut PlannedWalkerItem,
    settings: &CurveSettings,
    rider: &Rider,
) -> RideStatus {
    let ride = current_ride(curve, walker, rider).filter(|_| walker.plan.claim(FollowCurve::MODE));
    let Some((mut ride, (_, direction))) =
        ride.and_then(|ride| Some((ride, curve.position_and_direction(&ride)?)))
    else {
        return RideStatus::Interrupted;
    };
    let (plan, carrier) = (&mut *walker.plan, rider.carrier);
    let jumps_off = settings.can_jump_off && plan.jump_pressed && curve.ride.is_some();
    ride.speed = move_toward(ride.speed, settings.speed, settings.acceleration * plan.seconds);

    // Joining the curve and moving along it share the ride's speed. A jump keeps none of the joining.
    let join = if jumps_off { 0.0 } else { smoothing_factor(settings.join_time, plan.seconds) };
    let distance = ride.speed * plan.seconds;
    let along = (direction * curve.pose.scale).normalize_or_zero() * distance;
    let fraction = (distance / along.distance(ride.offset * curve.pose.scale * join)).min(1.0);
    ride.offset *= 1.0 - join * fraction;
    let has_arrived = curve.advance(&mut ride, distance * fraction);
    let Some((goal, direction)) = curve.position_and_direction(&ride) else {
        return RideStatus::Interrupted;
    };
    curve.ride = Some(ride);

    plan.velocity = (curve.pose * goal - rider.position) / plan.seconds;
    (plan.carrier, plan.keeps_plane) = (carrier, false);
    if carrier.is_none() {
        plan.velocity -= plan.frame_velocity();
    }
    if jumps_off {
        plan.jump = true;
        return RideStatus::Interrupted;
    }
    (plan.travel, plan.gravity, plan.leaning) = (WalkTravel::Free, false, false);
    plan.inertia = carrier.is_none() || has_arrived;
    plan.facing = Dir3::new(curve.pose.rotation * direction).ok();
    plan.consume_jump();
    if has_arrived { RideStatus::Arrived } else { RideStatus::Riding }
}
