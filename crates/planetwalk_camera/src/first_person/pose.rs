//! Turns a walker's pose into a body camera's.

use std::f32::consts::{PI, TAU};

use avian3d::prelude::*;
use bevy::{math::FloatPow, prelude::*};
use planetwalk_collision::{Bodies, Solids};
use planetwalk_core::math::{lag_after, smoothing_factor, wrap_angle};
use planetwalk_movement::SpineMount;
use planetwalk_movement::{EasedPose, EasedPoses, GazeFocus};

use crate::{
    BodyCam, CameraOf, CameraOffset, CameraRig, CameraShake, ChaseCam, Comfort,
    focus::Focus,
    rig::{Follower, Framing, Viewpoint},
    target::Target,
};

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

/// The turn from the gaze that has a camera, `from_eye` off it, aim at the focus.
fn toward_focus(from_eye: Vec3, focus: &Focus) -> Quat {
    let to_focus = Vec3::NEG_Z - from_eye * focus.nearness;
    Quat::from_rotation_y(ops::atan2(-to_focus.x, -to_focus.z))
        * Quat::from_rotation_x(ops::atan2(to_focus.y, to_focus.xz().length()))
}

/// Where the body in the gaze is, as the walker sees it, unless that is the level or its own ground.
fn movable_in_gaze(
    walker: (Entity, &EasedPose),
    focus: &GazeFocus,
    bodies: &Bodies,
) -> Option<Vec3> {
    let hit = focus.hit.filter(|hit| Some(hit.body) != walker.1.carrier())?;
    let body = bodies.get(hit.body).filter(|body| !body.kind.is_static())?;
    Some(walker.1.frame.inverse() * (body.position - bodies.get(walker.0)?.position))
}

impl Follower {
    fn new(walker: Entity, pose: &EasedPose) -> Self {
        let (look, focus) = (vec2(pose.look.yaw, pose.look.pitch), Focus::new(pose.focus_distance));
        Self { walker, look, trail: Vec2::ZERO, pace: pose.pace, focus, clock: 0.0 }
    }

    /// Trails after the look, and returns by how much the view has turned.
    fn turn(&mut self, pose: &EasedPose, (lag, limit): (f32, Option<f32>), elapsed: f32) -> Vec2 {
        let look = vec2(pose.look.yaw, pose.look.pitch);
        let moved = look - std::mem::replace(&mut self.look, look);
        let moved = moved.with_x(wrap_angle(moved.x));
        let trail = lag_after(self.trail, moved, lag, elapsed);
        let trail = limit.map_or(trail, |limit| trail.clamp_length_max(limit));
        moved + trail - std::mem::replace(&mut self.trail, trail.with_x(wrap_angle(trail.x)))
    }
}

pub(crate) fn pose_body_cams(
    mut cameras: Query<
        (&BodyCam, &CameraOf, &CameraOffset, &Comfort, &CameraShake, &mut CameraRig),
        Without<ChaseCam>,
    >,
    walkers: Query<(Option<&CollisionLayers>, Option<&SpineMount>, Option<&GazeFocus>)>,
    (poses, solids, bodies): (EasedPoses, Solids, Bodies),
    (game_time, real_time): (Res<Time<Virtual>>, Res<Time<Real>>),
) {
    // The view answers the mouse in a pause too, and at the same speed in slow motion.
    let (elapsed, real_elapsed) = (game_time.delta_secs(), real_time.delta_secs());
    for (settings, &CameraOf(walker), offset, comfort, shake, mut rig) in &mut cameras {
        let (Some(pose), Ok((layers, mount, focus))) = (poses.get(walker), walkers.get(walker))
        else {
            continue;
        };
        let target = Target::of_walker(walker, pose, layers);
        let known = rig.follower.filter(|follower| follower.walker == walker);
        let mut follower = known.unwrap_or_else(|| Follower::new(walker, &pose));
        follower.pace +=
            (pose.pace - follower.pace) * smoothing_factor(settings.blend_time, elapsed);
        follower.clock = (follower.clock + elapsed) % SWAY_PERIOD;
        let movable = focus.and_then(|focus| movable_in_gaze((walker, &pose), focus, &bodies));
        follower.focus.advance(pose.focus_distance, movable, real_elapsed);
        let turned =
            follower.turn(&pose, (settings.lag * comfort.lag, settings.max_trail), real_elapsed);

        // Magnified, the same motion would fill the picture.
        let (profile, calm) = (settings.profile(follower.pace), comfort.bob / offset.zoom.max(1.0));
        let (gaze, (shake_turn, shake_shift)) = (pose.gaze(), shake.scaled(comfort.shake));
        let (mounted, animated_roll) = mount
            .and_then(|mount| mount.eye)
            .map_or((pose.eye, 0.0), |eye| (eye.position, eye.roll));
        let bob = profile.bob * calm * bob_depth(pose.stride);
        let steady = (mounted - pose.neck) - pose.frame * Vec3::Y * bob + gaze * offset.translation;
        let wanted = steady + gaze * shake_shift;
        let start = pose.neck + pose.physics_offset;
        let room = solids.free_fraction(start, target.clearance, wanted, &target.filter);

        let from_eye = gaze.inverse() * ((pose.neck - pose.eye) + steady) * room;
        let wobble = sway(follower.clock, pose.stride, follower.pace) * (profile.sway * calm);
        let view = follower.look + follower.trail;
        let rotation = pose.frame
            * Quat::from_euler(EulerRot::YXZ, view.x, view.y, 0.0)
            * toward_focus(from_eye, &follower.focus)
            * Quat::from_rotation_z(-(pose.lean + animated_roll) * comfort.roll)
            * Quat::from_scaled_axis(wobble + shake_turn)
            * Vec4::from(offset.rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);

        rig.follower = Some(follower);
        rig.wanted = Some(Framing {
            pose: Transform::from_translation(pose.neck + wanted * room)
                .with_rotation(rotation.normalize()),
            target,
            viewpoint: Viewpoint::Body,
            fov: offset.zoomed(settings.walk.fov.lerp(profile.fov, comfort.lens)),
            bob,
            lens: 1.0,
            turn_rate: if real_elapsed > 0.0 { turned / real_elapsed } else { Vec2::ZERO },
        });
    }
}
