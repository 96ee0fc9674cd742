//! A camera worn on a walker's body, and one that follows it. See [`BodyCamPlugin`].

mod anchor;
mod body_cam;
mod chase;
mod comfort;
#[cfg(feature = "audio")]
mod footsteps;
mod landing;
#[cfg(feature = "render")]
mod lens;
mod mount;
#[cfg(feature = "render")]
mod recording;
mod rig;
mod sets;
mod shake;
mod spine;
mod wearing;

use bevy::prelude::*;
use planetwalk_core::{
    PoseLayers, ReplayingTicks, add_pose_layers, bring, install, settings::check,
};
use planetwalk_movement::WalkerPlugin;

pub use anchor::RigAnchor;
pub use body_cam::{BodyCam, CameraOffset, CameraProfile};
pub use chase::ChaseCam;
pub use comfort::Comfort;
#[cfg(feature = "audio")]
pub use footsteps::FootstepSounds;
#[cfg(feature = "render")]
pub use lens::{Lens, LensView};
pub use mount::{CameraOf, Cameras};
#[cfg(feature = "render")]
pub use recording::RecordingOverlay;
pub use rig::CameraRig;
pub use sets::BodyCamSystems;
pub use shake::CameraShake;
pub use spine::SpineBone;

/// Places every [`BodyCam`] and [`ChaseCam`], and leans [`SpineBone`]s. It only shows what walkers
/// do, and never changes it. Brings the walker plugin.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// app.add_plugins(BodyCamPlugin);
/// let player = app.world_mut().spawn(Walker::default()).id();
/// app.world_mut().spawn((BodyCam::default(), CameraOf(player)));
/// ```
#[derive(Default)]
pub struct BodyCamPlugin;

impl Plugin for BodyCamPlugin {
    fn build(&self, app: &mut App) {
        bring(app, WalkerPlugin);
        app.register_type::<(BodyCam, CameraOffset, ChaseCam, Comfort, CameraOf, RigAnchor, SpineBone)>();
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, _| {
            use BodyCamSystems::*;
            add_pose_layers(app);
            app.configure_sets(
                PostUpdate,
                (
                    Spine.run_if(any_with_component::<spine::SpineMount>),
                    Camera.run_if(any_with_component::<CameraRig>),
                    Lens,
                )
                    .chain()
                    .in_set(PoseLayers::Body),
            )
            .add_systems(
                PostUpdate,
                (
                    spine::lean_spines.in_set(Spine),
                    (
                        check::<BodyCam>,
                        check::<CameraOffset>,
                        check::<Comfort>,
                        check::<ChaseCam>,
                        mount::check_targets,
                        wearing::pose_body_cams,
                        chase::pose_chase_cams,
                        mount::place_cameras,
                        anchor::place_anchors,
                    )
                        .chain()
                        .in_set(Camera),
                ),
            )
            .add_observer(landing::shake_on_landing.run_if(not(resource_exists::<ReplayingTicks>)));
            #[cfg(feature = "audio")]
            app.add_observer(
                footsteps::play_footstep.run_if(not(resource_exists::<ReplayingTicks>)),
            );
            #[cfg(feature = "render")]
            lens::install(app);
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
