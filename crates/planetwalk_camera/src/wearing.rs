//! Turns a walker's pose into a body camera's.

use std::f32::consts::{PI, TAU};

use avian3d::prelude::*;
use bevy::{math::FloatPow, prelude::*};
use planetwalk_core::{
    Solids, SolidsFilter,
    math::{closed_share, trail_after, wrap_angle},
};
use planetwalk_movement::EasedPoses;

use crate::{
    BodyCam, CameraOf, CameraOffset, CameraRig, CameraShake, ChaseCam, Comfort,
    rig::{Follower, Framing, clearance},
    spine::SpineMount,
};

/// The camera aims at nothing nearer than this, in metres, or a bob would swing it about.
const NEAREST_FOCUS: f32 = 1.0;
/// The smoothing time of the focus distance, which jumps at every edge.
const REFOCUS_TIME: f32 = 0.15;
/// The sway repeats after this many seconds, which keeps its clock precise.
const SWAY_PERIOD: f32 = 100.0;

/// A parabola of the step's phase: 0 in mid-step, and 1 as a foot comes down.
fn bob_depth(stride: f32) -> f32 {
    (2.0 * stride.fract() - 1.0).squared()
}

/// Pitch, yaw and roll, each within ±1: a slow drift, and a rock from foot to foot.
fn sway(clock: f32, stride: f32, pace: f32) -> Vec3 {
    let wave = |cycles: f32| ops::sin(TAU * cycles * clock / SWAY_PERIOD);
    let rock = ops::sin(PI * stride) * pace.min(1.0);
    Vec3::new(
        0.7 * wave(23.0) + 0.3 * wave(59.0),
        0.5 * wave(17.0) + 0.5 * rock,
        0.3 * wave(31.0) + 0.7 * rock,
    )
}

pub(crate) fn pose_body_cams(
    mut cameras: Query<(
        &BodyCam,
        &CameraOf,
        &CameraOffset,
        &Comfort,
        &mut CameraShake,
        &mut CameraRig,
        Has<ChaseCam>,
    )>,
    walkers: Query<(Option<&CollisionLayers>, Option<&SpineMount>)>,
    poses: EasedPoses,
    solids: Solids,
    game_time: Res<Time<Virtual>>,
    real_time: Res<Time<Real>>,
) {
    // The view answers the mouse in a pause too, and at the same speed in slow motion.
    let (elapsed, real_elapsed) = (game_time.delta_secs(), real_time.delta_secs());
    for (settings, &CameraOf(walker), offset, comfort, mut shake, mut rig, is_chasing) in
        &mut cameras
    {
        let (shake_turn, shake_shift) =
            shake.advance(settings.shake_time, elapsed, game_time.elapsed());
        let (Some(pose), Ok((layers, mount)), false) =
            (poses.get(walker), walkers.get(walker), is_chasing)
        else {
            continue;
        };
        let nearness = pose.focus_distance.max(NEAREST_FOCUS).recip();
        let mut follower =
            rig.follower.filter(|follower| follower.walker == walker).unwrap_or(Follower {
                walker,
                target: None,
                trail: Vec2::ZERO,
                pace: pose.pace,
                nearness,
                clock: 0.0,
            });
        follower.pace += (pose.pace - follower.pace) * closed_share(settings.blend_time, elapsed);
        follower.nearness +=
            (nearness - follower.nearness) * closed_share(REFOCUS_TIME, real_elapsed);
        follower.clock = (follower.clock + elapsed) % SWAY_PERIOD;
        let profile = settings.profile(follower.pace);

        let gaze = pose.gaze();
        let (mounted, animated_roll) = mount.and_then(SpineMount::ride).unwrap_or((pose.eye, 0.0));
        let bob = profile.bob * comfort.bob * bob_depth(pose.stride);
        let from_eye =
            (mounted - pose.eye) - pose.frame * Vec3::Y * bob + gaze * offset.translation;
        let wanted = (pose.eye - pose.neck) + from_eye + gaze * (shake_shift * comfort.shake);
        let filter = SolidsFilter::of(walker, layers);
        let room =
            solids.free_share(pose.neck + pose.physics_offset, clearance(&pose), wanted, &filter);

        let to_focus = Vec3::NEG_Z - gaze.inverse() * from_eye * follower.nearness;
        let aim = Vec2::new(
            ops::atan2(-to_focus.x, -to_focus.z),
            ops::atan2(to_focus.y, to_focus.xz().length()),
        );
        let target = Vec2::new(pose.look.yaw, pose.look.pitch) + aim;
        let moved = target - follower.target.replace(target).unwrap_or(target);
        let moved = moved.with_x(wrap_angle(moved.x));
        let trail = trail_after(follower.trail, moved, settings.lag * comfort.lag, real_elapsed);
        let trail = settings.max_trail.map_or(trail, |limit| trail.clamp_length_max(limit));
        let turned = moved + trail - follower.trail;
        follower.trail = trail.with_x(wrap_angle(trail.x));

        let wobble = sway(follower.clock, pose.stride, follower.pace)
            * (profile.sway * comfort.bob)
            + shake_turn * comfort.shake;
        let view = target + trail;
        let roll = (pose.lean + animated_roll) * comfort.roll;
        let rotation = pose.frame
            * Quat::from_euler(EulerRot::YXZ, view.x, view.y, -roll)
            * Quat::from_scaled_axis(wobble)
            * Vec4::from(offset.rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
        let fov = settings.walk.fov.lerp(profile.fov, comfort.lens);

        rig.follower = Some(follower);
        rig.framing = Some(Framing {
            pose: Transform::from_translation(pose.neck + wanted * room)
                .with_rotation(rotation.normalize()),
            walker: pose,
            fov: 2.0 * ops::atan(ops::tan(0.5 * fov) / offset.zoom),
            bob,
            clearance: clearance(&pose),
            turn_rate: if real_elapsed > 0.0 { turned / real_elapsed } else { Vec2::ZERO },
        });
    }
}
