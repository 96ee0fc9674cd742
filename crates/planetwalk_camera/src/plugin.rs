//! Registers the cameras' settings and adds their systems.

use bevy::prelude::*;
use planetwalk_collision::avian_compat;
use planetwalk_core::{
    PoseLayers, ReplayingTicks, add_pose_layers, install,
    relocation::RegisterRelocate,
    require_plugin,
    settings::{RegisterTunable, add_presets, validate},
    stage,
};
use planetwalk_movement::{LookZoom, WalkerPlugin};

#[cfg(feature = "audio")]
use crate::footsteps::{sounds, stereo_panning};
#[cfg(feature = "render")]
use crate::lens;
use crate::{
    BodyCam, BodyCamSystems, CameraOf, CameraOffset, CameraRig, ChaseCam, ChaseRegion, Comfort,
    RigAnchor,
    first_person::{landing_shake::shake_on_landing, pose::pose_body_cams},
    shared::{
        anchor::place_anchors,
        apply_view::{blend_views, write_camera_transforms},
        shake_update::advance_shakes,
        target_interpolation::interpolate_targets,
        target_warnings::warn_about_unusable_targets,
        zoom_sensitivity::update_look_zoom,
    },
    third_person::pose::{ChaseCamMemory, pose_chase_cams},
};

/// Updates every first-person [`BodyCam`] and third-person [`ChaseCam`], and adds the walker plugin.
///
/// Games don't add this plugin themselves. They add `BodyCamPlugin`, which adds it together with the rig plugin.
#[derive(Default)]
pub struct CameraPlugin;

/// Registers the settings and their presets, for the inspector and for tuning files.
fn register_settings(app: &mut App) {
    app.relocate_with_bodies::<CameraRig>().relocate_with_bodies::<ChaseCamMemory>();
    app.register_type::<(CameraOf, RigAnchor)>()
        .register_tunable::<BodyCam>("Camera")
        .register_tunable::<Comfort>("Camera");
    #[cfg(feature = "render")]
    lens::register_settings(app);
    app.register_tunable::<CameraOffset>("Camera")
        .register_tunable::<ChaseCam>("Camera")
        .register_tunable::<ChaseRegion>("Camera");
    #[cfg(feature = "audio")]
    app.register_tunable::<sounds::FootstepSounds>("Walker");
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
        // The plugin may be added more than once, and registering the requirement a second time is an error.
        let _ = app.try_register_required_components::<ChaseCam, ChaseCamMemory>();
        register_settings(app);
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            use BodyCamSystems::*;
            add_pose_layers(app);
            let is_fixed = avian_compat::is_fixed_schedule(schedule);
            let cameras = stage(
                app,
                (
                    validate::<BodyCam>,
                    validate::<CameraOffset>,
                    validate::<Comfort>,
                    validate::<ChaseCam>,
                    validate::<ChaseRegion>,
                    warn_about_unusable_targets,
                    interpolate_targets.run_if(move || is_fixed),
                    advance_shakes,
                    pose_body_cams,
                    pose_chase_cams,
                    blend_views,
                    write_camera_transforms,
                    place_anchors,
                ),
            );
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
                update_look_zoom
                    .run_if(any_with_component::<LookZoom>)
                    .before(bevy::input::InputSystems),
            )
            .add_systems(PostUpdate, cameras.in_set(Camera).ambiguous_with_all())
            .add_observer(shake_on_landing.run_if(not(resource_exists::<ReplayingTicks>)));
            #[cfg(feature = "audio")]
            app.add_observer(sounds::play_footstep.run_if(not(resource_exists::<ReplayingTicks>)))
                .add_systems(
                    PostUpdate,
                    stereo_panning::correct_panning
                        .run_if(any_with_component::<stereo_panning::TrueSoundPosition>)
                        .after(Markers)
                        .before(TransformSystems::Propagate)
                        .ambiguous_with_all(),
                );
            #[cfg(feature = "render")]
            lens::install(app);
            #[cfg(feature = "render")]
            crate::first_person::own_body::install(app);
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
