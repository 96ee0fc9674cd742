//! Makes a type of settings tunable.

use bevy::{
    ecs::{component::Mutable, entity_disabling::Disabled},
    prelude::*,
    reflect::{GetTypeRegistration, TypeInfo, Typed, structs::Struct},
};
use planetwalk_camera::*;
use planetwalk_core::settings::nested_settings;
use planetwalk_gravity::*;
use planetwalk_magnus::*;
use planetwalk_movement::*;
use planetwalk_slope::*;

use crate::{Kind, Kinds, Setting, apply};

fn list_settings(prefix: &str, info: &'static TypeInfo, list: &mut Vec<Setting>) {
    for field in nested_settings(info).into_iter().flat_map(|fields| fields.iter()) {
        let key = format!("{prefix}.{}", field.name());
        match field.type_info().filter(|info| nested_settings(info).is_some()) {
            Some(inner) => list_settings(&key, inner, list),
            None => list.push(Setting { key, field }),
        }
    }
}

/// Lets a game's own settings into tuning files and the inspector.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_tuning::*};
/// #[derive(Component, Reflect)]
/// struct Jetpack {
///     /// The thrust in m/s².
///     #[reflect(@0.0..=50.0_f32)]
///     thrust: f32,
/// }
///
/// App::new().register_tunable::<Jetpack>("Gadgets");
/// ```
pub trait RegisterTunable {
    /// Registers a component or a resource, for this section of the inspector. Files know it by
    /// its name alone, so a second type of the same name is refused with a warning.
    fn register_tunable<T>(&mut self, section: &'static str) -> &mut Self
    where
        T: Component<Mutability = Mutable> + Struct + Typed + GetTypeRegistration;
}

impl RegisterTunable for App {
    fn register_tunable<T>(&mut self, section: &'static str) -> &mut Self
    where
        T: Component<Mutability = Mutable> + Struct + Typed + GetTypeRegistration,
    {
        let info = T::type_info();
        let name = info.type_path_table().ident().unwrap_or_default();
        let mut kinds = self.world_mut().get_resource_or_init::<Kinds>();
        if let Some(known) = kinds.0.iter().find(|kind| kind.name == name) {
            if !known.info.is::<T>() {
                warn!(
                    "`{}` can't be tuned: `{}` has its name",
                    info.type_path(),
                    known.info.type_path()
                );
            }
            return self;
        }
        let mut settings = Vec::new();
        list_settings(name, info, &mut settings);
        let index = kinds.0.len();
        std::sync::Arc::make_mut(&mut kinds.0).push(Kind {
            name,
            section,
            info,
            settings,
            get: |world, entity| Some(world.get::<T>(entity)?),
            get_mut: |world, entity| {
                Some(
                    world
                        .get_mut::<T>(entity)?
                        .map_unchanged(|value| value.as_partial_reflect_mut()),
                )
            },
            holders: |world| {
                world.query_filtered::<Entity, (With<T>, Allow<Disabled>)>().iter(world).collect()
            },
        });
        self.register_type::<T>().add_observer(
            move |inserted: On<Insert, T>, mut commands: Commands| {
                let entity = inserted.entity;
                commands.queue(move |world: &mut World| apply::tune_inserted(world, entity, index));
            },
        )
    }
}

pub(crate) fn register_ours(app: &mut App) {
    app.register_tunable::<Walker>("Walker")
        .register_tunable::<LeanSettings>("Walker")
        .register_tunable::<GaitSettings>("Walker")
        .register_tunable::<GazeSettings>("Walker");
    #[cfg(feature = "audio")]
    app.register_tunable::<FootstepSounds>("Walker");
    #[cfg(feature = "leafwing")]
    app.register_tunable::<InputSettings>("Input");
    app.register_tunable::<BodyCam>("Camera").register_tunable::<Comfort>("Camera");
    #[cfg(feature = "render")]
    app.register_tunable::<Lens>("Camera").register_tunable::<RecordingOverlay>("Camera");
    app.register_tunable::<CameraOffset>("Camera")
        .register_tunable::<ChaseCam>("Camera")
        .register_tunable::<GravityField>("Gravity")
        .register_tunable::<Ball>("Balls")
        .register_tunable::<Air>("Balls")
        .register_tunable::<PlanetAtmosphere>("Balls")
        .register_tunable::<SlopeAlign>("Slopes");
}
