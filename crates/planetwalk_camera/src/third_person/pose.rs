//! The system that works out each third-person camera's view. The steps are listed in the [parent module](super).

use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::relocation::{Relocate, Relocation};
use planetwalk_movement::Look;

use super::{
    region::Regions,
    settings::ChaseCam,
    state::{ChaseCamState, FrameInput},
    wall_collision::wall_query::WallQuery,
};
use crate::{
    CameraOf, CameraOffset, CameraRig, CameraShake, Comfort,
    shared::{
        target::Targets,
        view::{CameraView, ViewKind},
    },
};

/// Holds a third-person camera's state, which is `None` until the camera's first update.
#[derive(Component, Default)]
pub(crate) struct ChaseCamMemory(Option<ChaseCamState>);

/// The components of a third-person camera.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct ChaseCamData {
    settings: Ref<'static, ChaseCam>,
    camera_of: &'static CameraOf,
    offset: &'static CameraOffset,
    shake: &'static CameraShake,
    comfort: Option<&'static Comfort>,
    memory: &'static mut ChaseCamMemory,
    rig: &'static mut CameraRig,
}

/// Requests a view for each third-person camera, and turns the target's `Look` if the camera has auto-rotated.
pub(crate) fn pose_chase_cams(
    mut cameras: Query<ChaseCamData>,
    mut access: ParamSet<(Targets, Query<&mut Look>)>,
    regions: Regions,
    wall_query: WallQuery,
    game_time: Res<Time<Virtual>>,
    real_time: Res<Time<Real>>,
) {
    for camera in &mut cameras {
        let ChaseCamDataItem { settings, camera_of, offset, shake, comfort, mut memory, mut rig } =
            camera;
        let targets = access.p0();
        let Some(target) = targets.get(camera_of.0) else {
            continue;
        };
        let input = FrameInput {
            settings: &settings,
            target: &target,
            region: regions.active_at(target.position),
            wall_query: &wall_query,
            fov: offset.zoomed_fov(settings.fov),
            delta_secs: game_time.delta_secs(),
            real_delta_secs: real_time.delta_secs(),
        };
        // Start afresh if the `ChaseCam` was just inserted, or if the target has changed or teleported.
        let previous = memory.0.filter(|_| !settings.is_added()).filter(|state| {
            state.is_continuous_with(&input, &targets.carrier_motion_since(&state.target))
        });
        let state = memory.0.insert(previous.unwrap_or_else(|| ChaseCamState::new(&input)));
        let (mut pose, new_look) =
            state.advance(&input, &targets.carrier_motion_since(&state.target));
        if let (Some(new_look), Ok(mut look)) = (new_look, access.p1().get_mut(camera_of.0)) {
            look.yaw = new_look.yaw;
        }

        // 6. Add camera shake. The translation is swept, so that it can't push the camera into a wall.
        let (shake_rotation, shake_translation) =
            shake.scaled(comfort.map_or(1.0, |comfort| comfort.shake));
        let shake_translation = pose.rotation * shake_translation;
        let wall_params = state.wall_params;
        let walls = wall_query.walls(&target, wall_params);
        pose.translation +=
            shake_translation * walls.free_fraction(pose.translation, shake_translation);
        pose.rotation *= Quat::from_scaled_axis(shake_rotation);

        // The first-person state would be out of date by the time that camera takes over again.
        rig.body_cam_state = None;
        rig.locks_heading = input.region.is_some_and(|region| region.settings.locks_heading);
        rig.requested_view = Some(CameraView {
            pose,
            target,
            kind: ViewKind::ThirdPerson { blend_time: settings.blend_time, wall_params },
            fov: input.fov,
            bob: 0.0,
            lens_strength: 0.0,
            turn_rate: Vec2::ZERO,
        });
    }
}

impl Relocate for ChaseCamMemory {
    fn relocate(&mut self, by: &Relocation) {
        self.0.relocate(by);
    }

    fn subject(&self) -> Option<Entity> {
        self.0.map(|state| state.target.entity)
    }
}
