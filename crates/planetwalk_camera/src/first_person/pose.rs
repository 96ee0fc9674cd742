//! Works out the first-person camera's view from its walker's pose. The steps are listed in the [parent module](super).

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{Bodies, Solids};
use planetwalk_core::math::smoothing_factor;
use planetwalk_movement::{EasedPoses, GazeFocus, SpineMount, Walker, model::VisibleBody};

use super::{
    focus::movable_body_in_sight,
    head_bob::{SWAY_PERIOD, bob_depth, sway},
    settings::BodyCam,
    state::BodyCamState,
};
use crate::{
    CameraOf, CameraOffset, CameraRig, CameraShake, ChaseCam, Comfort,
    shared::{
        target::Target,
        view::{CameraView, ViewKind},
    },
};

/// Whether a game has hidden a model, which then has no effect on the view.
#[derive(QueryData)]
pub(crate) struct ModelVisibility {
    entity: Entity,
    #[cfg(feature = "render")]
    visibility: Option<&'static Visibility>,
}

impl ModelVisibilityItem<'_, '_> {
    fn is_shown(&self) -> bool {
        #[cfg(feature = "render")]
        return self.visibility != Some(&Visibility::Hidden);
        #[cfg(not(feature = "render"))]
        true
    }
}

/// The components of a first-person camera.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct BodyCamData {
    settings: &'static BodyCam,
    camera_of: &'static CameraOf,
    offset: &'static CameraOffset,
    comfort: &'static Comfort,
    shake: &'static CameraShake,
    rig: &'static mut CameraRig,
}

/// What a first-person camera reads of its walker, apart from the pose.
#[derive(QueryData)]
pub(crate) struct Wearer {
    layers: Option<&'static CollisionLayers>,
    collider: Option<&'static Collider>,
    spine: Option<&'static SpineMount>,
    focus: Option<&'static GazeFocus>,
    is_walker: Has<Walker>,
}

/// Requests a view for each first-person camera, unless a `ChaseCam` on the same entity has taken over.
pub(crate) fn pose_body_cams(
    mut cameras: Query<BodyCamData, Without<ChaseCam>>,
    walkers: Query<Wearer>,
    mut visible_bodies: Query<&mut VisibleBody>,
    shown_models: Query<ModelVisibility>,
    poses: EasedPoses,
    solids: Solids,
    bodies: Bodies,
    game_time: Res<Time<Virtual>>,
    real_time: Res<Time<Real>>,
) {
    // Look lag and focus run in real time, so that the view responds to the mouse in a pause too, and at the same
    // speed in slow motion.
    let (delta_secs, real_delta_secs) = (game_time.delta_secs(), real_time.delta_secs());
    visible_bodies
        .iter_mut()
        .filter(|body| body.is_first_person)
        .for_each(|mut body| body.is_first_person = false);
    for BodyCamDataItem { settings, camera_of, offset, comfort, shake, mut rig } in &mut cameras {
        let walker = camera_of.0;
        let (Some(mut pose), Ok(WearerItem { layers, collider, spine, focus, is_walker })) =
            (poses.get_even_if_removed(walker), walkers.get(walker))
        else {
            continue;
        };
        // Nothing updates the spine or the focus of a body whose `Walker` has been removed.
        let (spine, focus) = (spine.filter(|_| is_walker), focus.filter(|_| is_walker));
        if let Some(body) = bodies.get(walker).filter(|_| !is_walker) {
            pose.physics_offset = body.position - pose.position;
        }
        // A player who has turned the camera's roll down doesn't want to tumble with a limp body either.
        if comfort.roll < 1.0 {
            pose.frame = pose.upright_frame;
        }
        // Zoom magnifies motion that the player didn't ask for, so scale that down to match. Anchors take their roll
        // from the target, and so stay in line with the picture.
        let calm = offset.zoom.max(1.0).recip();
        pose.lean -= pose.obstacle_lean * (1.0 - calm);
        let target = Target::from_walker(walker, pose, layers);

        // 1. Smooth the idle–walk–run blend, the focus distance and the look direction.
        let previous = rig.body_cam_state.filter(|state| state.walker == walker);
        let mut state = previous.unwrap_or_else(|| BodyCamState::new(walker, &pose));
        state.gait_blend +=
            (pose.pace - state.gait_blend) * smoothing_factor(settings.blend_time, delta_secs);
        state.sway_clock = (state.sway_clock + delta_secs) % SWAY_PERIOD;
        let movable = focus.and_then(|focus| movable_body_in_sight(walker, &pose, focus, &bodies));
        state.focus.advance(pose.focus_distance, movable, real_delta_secs);
        let lag_time = settings.lag * comfort.lag;
        let angle_change = state.follow_look(&pose, lag_time, settings.max_trail, real_delta_secs);

        // 2. Position the camera, as an offset from the neck.
        let profile = settings.profile(state.gait_blend);
        let bob_scale = comfort.bob * calm;
        let gaze = pose.gaze();
        let (shake_rotation, shake_translation) = shake.scaled(comfort.shake);
        let (mut eye, animated_roll) = spine
            .and_then(|spine| spine.eye)
            .map_or((pose.eye, 0.0), |eye| (eye.position, eye.roll));
        let is_shown = |model: Entity| shown_models.get(model).is_ok_and(|it| it.is_shown());
        if let Some(mut body) = visible_bodies.get_mut(walker).ok().filter(|it| is_shown(it.model))
        {
            body.is_first_person = true;
            eye = body.camera_position(&pose, eye);
        }
        if eye != pose.eye {
            eye = pose.confine_eye(eye, collider);
        }
        let bob = profile.bob * bob_scale * bob_depth(pose.stride);
        let steady_offset =
            (eye - pose.neck) - pose.frame * Vec3::Y * bob + gaze * offset.translation;
        let shaken_offset = steady_offset + gaze * shake_translation;

        // 3. Keep the camera out of walls.
        let sweep_start = pose.neck + pose.physics_offset;
        let free_fraction =
            solids.free_fraction(sweep_start, target.camera_radius, shaken_offset, &target.filter);

        // 4. Aim. Camera shake is left out of the offset from the eye. Otherwise turning the camera toward the focus
        //    point would partly cancel the shake.
        let from_eye = gaze.inverse() * ((pose.neck - pose.eye) + steady_offset) * free_fraction;
        let sway =
            sway(state.sway_clock, pose.stride, state.gait_blend) * (profile.sway * bob_scale);
        let angles = state.look + state.lag_offset;
        let rotation = pose.frame
            * Quat::from_euler(EulerRot::YXZ, angles.x, angles.y, 0.0)
            * state.focus.aim_correction(from_eye)
            * Quat::from_rotation_z(-(pose.lean + animated_roll) * comfort.roll)
            * Quat::from_scaled_axis(sway + shake_rotation)
            * Vec4::from(offset.rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);

        rig.body_cam_state = Some(state);
        rig.requested_view = Some(CameraView {
            pose: Transform::from_translation(pose.neck + shaken_offset * free_fraction)
                .with_rotation(rotation.normalize()),
            target,
            kind: ViewKind::FirstPerson,
            fov: offset.zoomed_fov(settings.walk.fov.lerp(profile.fov, comfort.lens)),
            bob,
            lens_strength: 1.0,
            turn_rate: if real_delta_secs > 0.0 {
                angle_change / real_delta_secs
            } else {
                Vec2::ZERO
            },
        });
    }
}
