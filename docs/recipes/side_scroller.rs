//! 2.5D: the player stays in one plane, and a camera watches from the side.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

/// Put this on a camera that has no `BodyCam` or `ChaseCam`.
#[derive(Component)]
pub struct SideCamera {
    pub player: Entity,
    /// From the player to the camera. The player moves in the plane perpendicular to this.
    pub offset: Vec3,
}

pub fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, keep_in_plane);
    app.add_systems(PostUpdate, follow.before(TransformSystems::Propagate));
}

fn keep_in_plane(camera: Single<&SideCamera>, mut intents: Query<&mut WalkIntent>) {
    if let Ok(mut intent) = intents.get_mut(camera.player) {
        intent.frame = MovementFrame::SideView(camera.offset);
    }
}

fn follow(
    camera: Single<(Entity, &SideCamera)>,
    // `EasedPoses` reads every `Transform`, so the two take turns.
    mut access: ParamSet<(EasedPoses, Query<&mut Transform>)>,
) {
    let (camera, side) = *camera;
    // The pose is interpolated between ticks, so the picture is smooth at any frame rate.
    if let Some(pose) = access.p0().get(side.player)
        && let Ok(mut view) = access.p1().get_mut(camera)
    {
        view.translation = pose.position + side.offset;
        view.look_to(-side.offset, pose.upright_frame * Vec3::Y);
    }
}
