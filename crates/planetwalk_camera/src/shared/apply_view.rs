//! Turns the view that the first-person or third-person camera has requested into the camera's `Transform`.

use bevy::prelude::*;

use super::{camera_rig::CameraRig, view_blend::ViewBlend};
use crate::third_person::wall_collision::wall_query::WallQuery;

/// Makes each camera's requested view its current one, and blends the two after a switch between first and third
/// person. The blend runs in real time, so it finishes in a pause too.
pub(crate) fn blend_views(
    mut rigs: Query<&mut CameraRig>,
    wall_query: WallQuery,
    time: Res<Time<Real>>,
) {
    // The filter keeps a rig with no request from being marked as changed.
    for mut rig in rigs.iter_mut().filter(|rig| rig.requested_view.is_some()) {
        let Some(mut view) = rig.requested_view.take() else {
            continue;
        };
        // If the target has changed, forget the previous view. The camera then jumps straight to the new view, and
        // any blend in progress ends.
        let previous = rig.view.filter(|previous| previous.target.entity == view.target.entity);
        let blend =
            previous.and_then(|previous| ViewBlend::on_switch(&previous, &view).or(rig.blend));
        rig.blend = blend
            .map(|blend| ViewBlend { age: blend.age + time.delta_secs(), ..blend })
            .filter(|blend| blend.age < blend.duration);
        if let Some(blend) = rig.blend {
            blend.mix_into(&mut view, &wall_query);
        }
        rig.view = Some(view);
    }
}

/// Writes each camera's world-space pose to its `Transform`, relative to its parent if it has one.
pub(crate) fn write_camera_transforms(
    cameras: Query<(Entity, &CameraRig, Option<&ChildOf>), Changed<CameraRig>>,
    mut transforms: ParamSet<(TransformHelper, Query<(&mut Transform, &mut GlobalTransform)>)>,
) {
    for (camera, rig, parent) in &cameras {
        let Some(view) = rig.view else {
            continue;
        };
        let parent = parent
            .and_then(|parent| transforms.p0().compute_global_transform(parent.parent()).ok());
        let global = GlobalTransform::from(view.pose);
        let local = parent.map_or(view.pose, |parent| global.reparented_to(&parent));
        // Write the `GlobalTransform` too. Systems in `BodyCamSystems::Markers` need it before the UI is laid out, and
        // Bevy propagates transforms only after that.
        if let Ok((mut transform, mut global_transform)) = transforms.p1().get_mut(camera) {
            (*transform, *global_transform) = (local, global);
        }
    }
}
