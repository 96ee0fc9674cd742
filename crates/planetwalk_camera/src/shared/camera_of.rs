//! The relationship between a camera and the entity that it shows.

use bevy::prelude::*;
use planetwalk_movement::{GazeFocus, LookZoom};

/// A camera's target: the walker that wears a [`BodyCam`](crate::BodyCam), or the entity that a
/// [`ChaseCam`](crate::ChaseCam) follows. If the target is despawned, the camera stays where it is.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_camera::mount"]
#[reflect(Component)]
#[relationship(relationship_target = Cameras)]
#[doc(alias = "camera target", alias = "follow target")]
pub struct CameraOf(pub Entity);

/// The cameras whose [`CameraOf`] names this entity.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_camera::mount"]
#[reflect(Component)]
#[relationship_target(relationship = CameraOf)]
#[require(GazeFocus, LookZoom)]
pub struct Cameras(Vec<Entity>);
