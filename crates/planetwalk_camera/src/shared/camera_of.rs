//! Ties a camera to its target, and puts it in its place.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{WorldPoses, avian_compat::Interpolation};
use planetwalk_movement::{GazeFocus, LookZoom};

use crate::CameraRig;

/// Names the walker that wears a [`BodyCam`](crate::BodyCam), or the entity that a
/// [`ChaseCam`](crate::ChaseCam) follows. If that is despawned, the camera stays where it is.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[relationship(relationship_target = Cameras)]
pub struct CameraOf(pub Entity);

/// The cameras that show this entity.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[relationship_target(relationship = CameraOf)]
#[require(GazeFocus, LookZoom)]
pub struct Cameras(Vec<Entity>);

pub(crate) fn place_cameras(
    cameras: Query<(Entity, &CameraRig, Option<&ChildOf>), Changed<CameraRig>>,
    mut transforms: ParamSet<(TransformHelper, Query<(&mut Transform, &mut GlobalTransform)>)>,
) {
    for (camera, rig, parent) in &cameras {
        let Some(framing) = rig.framing else {
            continue;
        };
        let parent = parent
            .and_then(|parent| transforms.p0().compute_global_transform(parent.parent()).ok());
        let global = GlobalTransform::from(framing.pose);
        let local = parent.map_or(framing.pose, |parent| global.reparented_to(&parent));
        // Markers need this before the UI is laid out, and transforms are propagated only after that.
        if let Ok((mut transform, mut in_world)) = transforms.p1().get_mut(camera) {
            (*transform, *in_world) = (local, global);
        }
    }
}

/// A body that is drawn in steps would shake the whole picture of a camera that follows it.
pub(crate) fn ease_targets(
    targets: Query<Entity, With<Cameras>>,
    bodies: Query<(&RigidBody, Interpolation)>,
    poses: WorldPoses,
    mut commands: Commands,
) {
    let followed = targets.iter().filter_map(|target| bodies.get(poses.get(target).1?).ok());
    for (_, easing) in followed.filter(|(kind, _)| !kind.is_static()) {
        easing.complete(false, &mut commands);
    }
}
