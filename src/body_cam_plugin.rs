//! `BodyCamPlugin`, which adds both the camera plugin and the rig plugin. It is here because neither of their crates
//! depends on the other.

use bevy::prelude::*;
use planetwalk_camera::CameraPlugin;
use planetwalk_core::require_plugin;
use planetwalk_rig::RigPlugin;

/// Places every first-person [`BodyCam`](crate::camera::BodyCam) and third-person
/// [`ChaseCam`](crate::camera::ChaseCam). Cameras only show what walkers do, though a chase camera can be told to turn
/// its walker's look.
///
/// Also adds the walker plugin, and the rig plugin, so that a camera can ride a [`SpineBone`](crate::rig::SpineBone).
///
/// ```
/// # use {bevy::prelude::*, bevy_planetwalk::prelude::*};
/// # let mut app = App::new();
/// app.add_plugins(BodyCamPlugin);
/// let player = app.world_mut().spawn(Walker::default()).id();
/// app.world_mut().spawn((BodyCam::default(), CameraOf(player)));
/// ```
#[derive(Default)]
#[doc(alias = "CameraPlugin")]
pub struct BodyCamPlugin;

impl Plugin for BodyCamPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, RigPlugin);
        require_plugin(app, CameraPlugin);
    }

    fn is_unique(&self) -> bool {
        false
    }
}
