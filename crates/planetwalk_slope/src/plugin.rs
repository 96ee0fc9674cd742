//! Tilts models to lie on the ground. See [`SlopeAlignPlugin`].

mod align;
mod clearing;
mod fit;
mod fitting;
mod hop;
mod owner;
mod plane;
mod probe;
mod stance;
mod tilt;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    PoseLayers, add_pose_layers, install, require_plugin,
    settings::{RegisterTunable, validate},
};
use planetwalk_gravity::{GravitySystems, PlanetGravityPlugin};

pub use align::{ProbeLayout, SlopeAlign};
pub use fit::{SlopeFit, SlopeProbe};
#[doc(hidden)]
pub use {
    owner::Owners,
    probe::{ProbeKit, Prober, Terrain},
    stance::Stance,
};

/// Tilts every [`SlopeAlign`] model to the ground under it. It changes only what is drawn. Brings
/// the gravity plugin.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_slope::*};
/// # let mut app = App::new();
/// app.add_plugins(SlopeAlignPlugin);
/// app.world_mut().spawn((Transform::default(), children![SlopeAlign::quadruped(1.6, 0.6)]));
/// ```
#[derive(Default)]
pub struct SlopeAlignPlugin;

/// The stages of slope alignment.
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
    /// Updates [`SlopeFit`]. For models on rigid bodies it runs in avian's schedule, in
    /// `PhysicsSystems::Last`. For the others it runs in `PostUpdate`, after animation.
    Probe,
    /// In `PostUpdate`, before spines and cameras: lays the tilt over the model's `Transform`.
    Tilt,
}

impl Plugin for SlopeAlignPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, PlanetGravityPlugin);
        app.register_type::<SlopeFit>().register_tunable::<SlopeAlign>("Slopes");
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            use SlopeAlignSystems::*;
            add_pose_layers(app);
            app.add_observer(fitting::forget_ground);
            app.add_systems(
                schedule,
                (validate::<SlopeAlign>, fitting::fit_slopes::<true>)
                    .chain()
                    .run_if(any_with_component::<SlopeAlign>)
                    .in_set(Probe)
                    .in_set(PhysicsSystems::Last)
                    .before(GravitySystems::Events),
            )
            .configure_sets(PostUpdate, Tilt.after(Probe).in_set(PoseLayers::Ground))
            .add_systems(
                PostUpdate,
                (
                    (validate::<SlopeAlign>, fitting::fit_slopes::<false>)
                        .chain()
                        .run_if(any_with_component::<SlopeAlign>)
                        .in_set(Probe)
                        .in_set(PoseLayers::Ground)
                        .after(PhysicsSystems::Last),
                    tilt::tilt_models.run_if(any_with_component::<SlopeAlign>).in_set(Tilt),
                ),
            );
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
