//! Ties a camera to a walker, and puts it in its place.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_core::{Fault, Warnings};
use planetwalk_movement::{GazeFocus, Walker};

use crate::CameraRig;

/// Names the walker that a [`BodyCam`](crate::BodyCam) or [`ChaseCam`](crate::ChaseCam) shows.
/// If that walker is despawned, the camera stays where it is.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[relationship(relationship_target = Cameras)]
pub struct CameraOf(pub Entity);

/// The cameras that show this walker.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[relationship_target(relationship = CameraOf)]
#[require(GazeFocus)]
pub struct Cameras(Vec<Entity>);

pub(crate) fn check_targets(
    cameras: Query<(Entity, &CameraOf), (Changed<CameraOf>, Allow<Disabled>)>,
    walkers: Query<(), (With<Walker>, Allow<Disabled>)>,
    warnings: Warnings,
) {
    for (camera, &CameraOf(target)) in &cameras {
        if !walkers.contains(target) {
            let fault = Fault::new("", format!("names {target}, which has no `Walker`"));
            warnings.once::<CameraOf>(
                camera,
                fault,
                "Give `CameraOf` the entity with the `Walker`. Until then the camera stays put.",
            );
        }
    }
}

pub(crate) fn place_cameras(
    cameras: Query<(Entity, &CameraRig, Option<&ChildOf>), Changed<CameraRig>>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
) {
    for (camera, rig, parent) in &cameras {
        let Some(framing) = rig.framing else {
            continue;
        };
        let parent = parent
            .and_then(|parent| transforms.p0().compute_global_transform(parent.parent()).ok());
        let local = parent.map_or(framing.pose, |parent| {
            GlobalTransform::from(framing.pose).reparented_to(&parent)
        });
        if let Ok(mut transform) = transforms.p1().get_mut(camera) {
            *transform = local;
        }
    }
}
