//! The slope alignment plugin, and the order of its systems.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    PoseLayers, add_pose_layers, install,
    relocation::RegisterRelocate,
    require_plugin,
    settings::{RegisterTunable, validate},
    stage,
};
use planetwalk_gravity::{GravitySystems, PlanetGravityPlugin};

use crate::{SlopeAlign, SlopeFit, ground_fit, tilt};

/// Adds slope alignment, which tilts every [`SlopeAlign`] model to the ground under it. Only the rendered pose changes.
/// This plugin also adds the gravity plugin.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_slope::*};
/// # let mut app = App::new();
/// app.add_plugins(SlopeAlignPlugin);
/// app.world_mut().spawn((Transform::default(), children![SlopeAlign::quadruped(1.6, 0.6)]));
/// ```
#[derive(Default)]
pub struct SlopeAlignPlugin;

/// The system sets of slope alignment, in order.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_slope::*};
/// # let mut app = App::new();
/// fn place_feet(fits: Query<&SlopeFit>) { /* … */ }
/// app.add_systems(PostUpdate, place_feet.after(SlopeAlignSystems::Tilt));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SlopeAlignSystems {
    /// Probes the ground and updates [`SlopeFit`]. For models on rigid bodies this set runs in avian's schedule, in
    /// `PhysicsSystems::Last`. For other models it runs in `PostUpdate`, after animation.
    Probe,
    /// Overlays the tilt on the model's `Transform`. This set runs in `PostUpdate`, before legs, spines and cameras.
    Tilt,
}

impl Plugin for SlopeAlignPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, PlanetGravityPlugin);
        app.relocate_with_bodies::<SlopeFit>()
            .register_type::<SlopeFit>()
            .register_tunable::<SlopeAlign>("Slopes");
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            use SlopeAlignSystems::*;
            add_pose_layers(app);
            app.add_observer(ground_fit::reset_when_disabled);
            let has_models = || any_with_component::<SlopeAlign>;
            let in_tick = stage(app, (validate::<SlopeAlign>, ground_fit::fit_slopes::<true>))
                .run_if(has_models())
                .in_set(Probe)
                .in_set(PhysicsSystems::Last)
                .before(GravitySystems::Events);
            let in_frame = (
                stage(app, (validate::<SlopeAlign>, ground_fit::fit_slopes::<false>))
                    .run_if(has_models())
                    .in_set(Probe)
                    .in_set(PoseLayers::Ground)
                    .after(PhysicsSystems::Last),
                stage(app, tilt::tilt_models).run_if(has_models()).in_set(Tilt),
            );
            app.add_systems(schedule, in_tick.ambiguous_with_all())
                .configure_sets(PostUpdate, Tilt.after(Probe).in_set(PoseLayers::Ground))
                .add_systems(PostUpdate, in_frame.ambiguous_with_all());
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
