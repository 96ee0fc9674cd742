//! One third-person camera's state, and its update from one frame to the next. The steps are listed in the
//! [parent module](super).

use bevy::prelude::*;
use planetwalk_core::relocation::{Relocate, Relocation};
use planetwalk_movement::Look;

use super::{
    auto_rotate::{AutoRotate, RotateGoal},
    follow::{Follow, UpSource},
    keep_in_view::keep_in_view,
    region::{ActiveRegion, RegionBlend},
    settings::ChaseCam,
    wall_collision::{
        dodge_target::Dodge,
        pull_in::PullIn,
        spring_arm::SpringArm,
        sudden_occlusion::{DETOUR_SPEED, Detour},
        wall_query::{WallParams, WallQuery},
    },
};
use crate::shared::target::{CarrierMotion, Target};

/// The smoothing time in seconds of auto-rotation behind a target with no heading of its own, such as a ball, unless
/// `ChaseCam::swing_time` sets one.
const ROLLING_SWING_TIME: f32 = 0.5;
/// A target counts as teleported when it is this many metres, plus the camera's distance, from where its velocity
/// should have taken it. Only walkers report their teleports, so other targets rely on this.
const TELEPORT_DISTANCE: f32 = 10.0;
/// A time step, in seconds, that is long enough to finish the blend into any camera region at once.
const SETTLE_TIME: f32 = 1e4;

/// The inputs to one third-person camera's update in one rendered frame.
pub(super) struct FrameInput<'a, 'w, 's> {
    pub settings: &'a ChaseCam,
    pub target: &'a Target,
    /// The region that applies at the target's position, if any.
    pub region: Option<ActiveRegion<'a>>,
    pub wall_query: &'a WallQuery<'w, 's>,
    /// The vertical field of view in radians, after zoom.
    pub fov: f32,
    /// The frame's length in game time, in which the target moves.
    pub delta_secs: f32,
    /// The frame's length in real time, in which the player turns the camera, even in a pause.
    pub real_delta_secs: f32,
}

/// What a third-person camera keeps from one frame to the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct ChaseCamState {
    /// A snapshot of the followed entity, from the camera's latest update.
    pub target: Target,
    pub wall_params: WallParams,
    follow: Follow,
    auto_rotate: AutoRotate,
    region_blend: RegionBlend,
    /// The camera's distance in metres after regions have changed it, and before walls shorten it.
    distance: f32,
    dodge: Dodge,
    detour: Option<Detour>,
    /// The result of the previous update, or `None` before the first.
    previous: Option<PreviousFrame>,
}

/// The spring arm and the camera's position as the previous frame left them, in world space.
#[derive(Clone, Copy, Debug)]
struct PreviousFrame {
    pull_in: PullIn,
    arm_pivot: Vec3,
    arm_rotation: Quat,
    position: Vec3,
}

impl ChaseCamState {
    /// Starts a camera at rest. If the target is inside a region, the region applies in full from the first frame.
    pub fn new(input: &FrameInput) -> Self {
        let FrameInput { settings, target, region, .. } = *input;
        let mut region_blend = RegionBlend::default();
        region_blend.advance(0.0, 0.0, region.map(|region| region.settings), SETTLE_TIME);
        Self {
            target: *target,
            wall_params: WallParams::default(),
            follow: Follow::new(settings, target),
            auto_rotate: AutoRotate::new(target.look.unwrap_or_default()),
            region_blend,
            distance: settings.distance,
            dodge: Dodge::default(),
            detour: None,
            previous: None,
        }
    }

    /// Whether the target is the same entity as in the previous frame, and hasn't teleported since.
    pub fn is_continuous_with(&self, input: &FrameInput, carrier_motion: &CarrierMotion) -> bool {
        let (then, now) = (&self.target, input.target);
        let predicted =
            carrier_motion.transform_point(then.position) + self.follow.velocity * input.delta_secs;
        then.entity == now.entity
            && then.walker().map(|it| it.teleports) == now.walker().map(|it| it.teleports)
            && predicted.distance(now.position) < TELEPORT_DISTANCE + self.distance
    }

    /// Updates the camera for one frame. Returns its pose before camera shake, and the target's new look if
    /// auto-rotation has turned it.
    pub fn advance(
        &mut self,
        input: &FrameInput,
        carrier_motion: &CarrierMotion,
    ) -> (Transform, Option<Look>) {
        let FrameInput { settings, target, delta_secs, .. } = *input;
        let displacement = target.position - carrier_motion.transform_point(self.target.position);
        self.target = *target;
        self.wall_params.ignored_width = settings.ignored_width;
        if delta_secs > 0.0 {
            self.wall_params.ground_velocity = carrier_motion.translation / delta_secs;
        }

        // 1. Follow the target's up direction and height.
        self.follow.advance(
            settings,
            self.distance,
            target,
            carrier_motion,
            displacement,
            delta_secs,
        );
        // 2. Auto-rotate the look.
        let has_rotated =
            self.auto_rotate.advance(target.look, rotate_goal(input), &self.follow, delta_secs);
        // 3. Build the spring arm at its full length.
        let (arm, up) = self.spring_arm(input);
        // 4. Shorten the arm where walls are in the way.
        let position = self.collide_with_walls(input, carrier_motion, &arm, up);
        // 5. Aim the camera, keeping the target in the picture.
        let rotation = keep_in_view(&arm, position, input.fov).normalize();
        (
            Transform::from_translation(position).with_rotation(rotation),
            has_rotated.then_some(self.auto_rotate.look),
        )
    }

    /// Advances the region blend, and returns the spring arm at its full length and the camera's up direction.
    fn spring_arm(&mut self, input: &FrameInput) -> (SpringArm, Vec3) {
        let FrameInput { settings, target, .. } = *input;
        let (distance, pitch) = self.region_blend.advance(
            settings.distance,
            self.auto_rotate.look.pitch,
            input.region.map(|region| region.settings),
            input.real_delta_secs,
        );
        self.distance = distance.max(0.0);

        let reference_frame = self.follow.smoothed_reference_frame();
        let rotation = reference_frame * Look { pitch, ..self.auto_rotate.look }.rotation();
        let (up, target_pivot) = (reference_frame * Vec3::Y, target.pivot());
        // The camera's pivot lags below a jumping target. Scale that vertical offset with the arm's current length,
        // because a nearby camera would lose the target from the picture at the full offset.
        let length_fraction = self.previous.map_or(1.0, |it| it.pull_in.length_fraction);
        // A step down or a crouch drops the walker's capsule at once, and the pivot glides down after it.
        let glide = target.walker().map_or(0.0, |pose| pose.shoulder_glide);
        let shift = up * (glide - self.follow.pivot_drop() * length_fraction);
        let walls = input.wall_query.walls(target, self.wall_params);
        let pivot = target_pivot + shift * walls.free_fraction(target_pivot, shift);
        (
            SpringArm { pivot, offset: rotation * settings.offset.extend(self.distance), rotation },
            up,
        )
    }

    /// Runs the steps of [wall collision](super::wall_collision), and returns the camera's position.
    fn collide_with_walls(
        &mut self,
        input: &FrameInput,
        carrier_motion: &CarrierMotion,
        arm: &SpringArm,
        up: Vec3,
    ) -> Vec3 {
        let FrameInput { settings, target, delta_secs, real_delta_secs, .. } = *input;
        let walls = input.wall_query.walls(target, self.wall_params);

        // Shorten the arm to keep the camera in front of any wall that blocks the arm now or soon will.
        let mut pull_in = self.previous.map_or_else(|| PullIn::new(arm, &walls), |it| it.pull_in);
        if let Some(previous) = self.previous {
            let rotation_change =
                arm.rotation * (carrier_motion.rotation * previous.arm_rotation).inverse();
            // A jumping walker comes down again, so leave its vertical velocity out of the prediction. On the way down
            // stairs it counts: the steps behind the walker rise into the arm.
            let vertical = target.walker().map_or(Vec3::ZERO, |pose| {
                let rise = self.follow.velocity.dot(up);
                up * if pose.is_airborne { rise } else { rise.max(0.0) }
            });
            let velocity =
                if delta_secs > 0.0 { self.follow.velocity - vertical } else { Vec3::ZERO };
            let cut_length = pull_in.advance(
                arm,
                rotation_change,
                velocity,
                &walls,
                settings.return_time,
                real_delta_secs,
            );
            if cut_length > DETOUR_SPEED * real_delta_secs {
                self.detour.get_or_insert(Detour::new(previous.arm_pivot));
            }
        }

        // Dodge the target's body if the arm has become very short.
        let on_arm = arm.pivot + arm.offset * pull_in.length_fraction;
        let goal = self.dodge.advance(arm, on_arm, target, up, &walls, real_delta_secs);

        // If a wall has suddenly come between the camera and its target, fly the camera to `goal` instead of
        // teleporting it.
        let on_detour = self.detour.as_mut().zip(self.previous).and_then(|(detour, previous)| {
            detour.clear_pivot = carrier_motion.transform_point(detour.clear_pivot);
            let position = carrier_motion.transform_point(previous.position);
            detour.advance(arm, position, goal, &walls, real_delta_secs)
        });
        self.detour = self.detour.filter(|_| on_detour.is_some());
        let position = on_detour.unwrap_or(goal);
        self.previous = Some(PreviousFrame {
            pull_in,
            arm_pivot: arm.pivot,
            arm_rotation: arm.rotation,
            position,
        });
        position
    }
}

/// What the camera auto-rotates toward, and with which smoothing time in seconds. `None` if it doesn't auto-rotate.
fn rotate_goal(input: &FrameInput) -> Option<(RotateGoal, f32)> {
    let FrameInput { settings, target, region, .. } = *input;
    match region {
        Some(region) if region.settings.sets_heading || region.settings.locks_heading => {
            Some((RotateGoal::Heading(region.heading), region.settings.blend_time))
        }
        _ if matches!(UpSource::of(settings, target), UpSource::Gravity(_)) => {
            Some((RotateGoal::Travel, settings.swing_time.unwrap_or(ROLLING_SWING_TIME)))
        }
        _ => settings.swing_time.map(|time| (RotateGoal::TravelUnlessHeadOn, time)),
    }
}

impl Relocate for ChaseCamState {
    fn relocate(&mut self, by: &Relocation) {
        self.target.relocate(by);
        self.follow.relocate(by);
        self.wall_params.ground_velocity = by.velocity(self.wall_params.ground_velocity);
        if let Some(detour) = &mut self.detour {
            detour.clear_pivot = by.point(detour.clear_pivot);
        }
        if let Some(previous) = &mut self.previous {
            (previous.arm_pivot, previous.position) =
                (by.point(previous.arm_pivot), by.point(previous.position));
            previous.arm_rotation = by.rotation(previous.arm_rotation);
            previous.pull_in.relocate(by);
        }
    }
}
