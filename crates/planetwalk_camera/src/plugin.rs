//! A camera worn on a walker's body, and one that follows it. See [`CameraPlugin`].

mod anchor;
mod blend;
mod body_cam;
mod chase;
mod comfort;
#[cfg(feature = "audio")]
mod ears;
mod focus;
#[cfg(feature = "audio")]
mod footsteps;
mod landing;
#[cfg(feature = "render")]
mod lens;
mod mistakes;
mod mount;
#[cfg(feature = "render")]
mod recording;
mod rig;
mod sets;
mod shake;
mod target;
mod walls;
mod wearing;
mod zoom;

use bevy::prelude::*;
use planetwalk_collision::avian_compat;
use planetwalk_core::{
    PoseLayers, ReplayingTicks, add_pose_layers, install, require_plugin,
    settings::{RegisterTunable, add_presets, validate},
};
use planetwalk_movement::{LookZoom, WalkerPlugin};

pub use anchor::RigAnchor;
pub use body_cam::{BodyCam, CameraOffset, CameraProfile};
pub use chase::{ChaseCam, ChaseRegion, ChaseUp};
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

/// Places every [`BodyCam`] and [`ChaseCam`]. It only shows what walkers do, though a chase camera
/// can be told to turn their look. Brings the walker plugin.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// app.add_plugins(CameraPlugin);
/// let player = app.world_mut().spawn(Walker::default()).id();
/// app.world_mut().spawn((BodyCam::default(), CameraOf(player)));
/// ```
#[derive(Default)]
pub struct CameraPlugin;

fn register(app: &mut App) {
    app.register_type::<(CameraOf, RigAnchor)>()
        .register_tunable::<BodyCam>("Camera")
        .register_tunable::<Comfort>("Camera");
    #[cfg(feature = "render")]
    lens::register(app);
    app.register_tunable::<CameraOffset>("Camera")
        .register_tunable::<ChaseCam>("Camera")
        .register_tunable::<ChaseRegion>("Camera");
    #[cfg(feature = "audio")]
    app.register_tunable::<FootstepSounds>("Walker");
    add_presets(app, [("Standard", default()), ("Drifting", BodyCam::drifting())]);
    let comforts = [
        ("Full", Comfort::FULL),
        ("Gentle", Comfort::GENTLE),
        ("Reduced motion", Comfort::REDUCED_MOTION),
    ];
    add_presets(app, comforts);
}

impl Plugin for CameraPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, WalkerPlugin);
        // This fails only when it is registered already.
        let _ = app.try_register_required_components::<ChaseCam, chase::ChaseMemory>();
        register(app);
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            use BodyCamSystems::*;
            add_pose_layers(app);
            let is_fixed = avian_compat::is_fixed_schedule(schedule);
            app.configure_sets(
                PostUpdate,
                (Camera.run_if(any_with_component::<CameraRig>), Lens)
                    .chain()
                    .in_set(PoseLayers::Camera),
            )
            .configure_sets(PostUpdate, PoseLayers::Spine.in_set(Spine))
            .configure_sets(PostUpdate, Spine.after(PoseLayers::Legs).before(PoseLayers::Camera))
            .configure_sets(PostUpdate, Markers.after(Lens).before(TransformSystems::Propagate))
            .add_systems(
                PreUpdate,
                zoom::scale_looks
                    .run_if(any_with_component::<LookZoom>)
                    .before(bevy::input::InputSystems),
            )
            .add_systems(
                PostUpdate,
                (
                    validate::<BodyCam>,
                    validate::<CameraOffset>,
                    validate::<Comfort>,
                    validate::<ChaseCam>,
                    validate::<ChaseRegion>,
                    mistakes::check_targets,
                    mount::ease_targets.run_if(move || is_fixed),
                    landing::advance_shakes,
                    wearing::pose_body_cams,
                    chase::pose_chase_cams,
                    blend::show_framings,
                    mount::place_cameras,
                    anchor::place_anchors,
                )
                    .chain()
                    .in_set(Camera),
            )
            .add_observer(landing::shake_on_landing.run_if(not(resource_exists::<ReplayingTicks>)));
            #[cfg(feature = "audio")]
            app.add_observer(
                footsteps::play_footstep.run_if(not(resource_exists::<ReplayingTicks>)),
            )
            .add_systems(
                PostUpdate,
                ears::place_sounds
                    .run_if(any_with_component::<ears::SoundsFrom>)
                    .after(Markers)
                    .before(TransformSystems::Propagate)
                    .ambiguous_with_all(),
            );
            #[cfg(feature = "render")]
            lens::install(app);
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
