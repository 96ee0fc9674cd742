//! The components and resources that can be tuned.

use std::sync::Arc;

use bevy::{
    ecs::{component::Mutable, entity_disabling::Disabled},
    prelude::*,
    reflect::{GetTypeRegistration, NamedField, TypeInfo, Typed, structs::Struct},
};

use super::validation::nested_settings;

/// A whole set of values to start from, and its name.
pub type Preset = (&'static str, Arc<dyn PartialReflect>);

/// One type of settings.
#[derive(Clone)]
pub struct SettingsType {
    /// The type's name without its module, as a file has it.
    pub name: &'static str,
    /// The part of the panel that it is shown in.
    pub section: &'static str,
    /// Its fields.
    pub info: &'static TypeInfo,
    /// Everything that it has to set, nested structs opened.
    pub settings: Vec<Setting>,
    /// What the panel offers to start from.
    pub presets: Vec<Preset>,
    /// Reads it on an entity.
    pub get: fn(&World, Entity) -> Option<&dyn PartialReflect>,
    /// Changes it on an entity.
    pub get_mut: fn(&mut World, Entity) -> Option<Mut<'_, dyn PartialReflect>>,
    /// Every entity that has it, disabled or not.
    pub holders: fn(&mut World) -> Vec<Entity>,
    /// Has a function called after each insertion of it, with the entity and this number.
    pub watch: fn(&mut World, fn(&mut World, Entity, usize), usize),
}

/// One field of a [`SettingsType`].
#[derive(Clone)]
pub struct Setting {
    /// Such as `BodyCam.run.fov`.
    pub key: Arc<str>,
    /// Its type, documentation and attributes.
    pub field: &'static NamedField,
}

impl Setting {
    /// The path within its kind.
    pub fn path(&self) -> &str {
        self.key.split_once('.').map_or("", |(_, path)| path)
    }

    /// Its value in a value of its kind.
    pub fn of<'a>(&self, settings: &'a dyn PartialReflect) -> Option<&'a dyn PartialReflect> {
        self.path().reflect_element(settings).ok()
    }
}

/// Every [`SettingsType`], in the order of registration.
#[derive(Resource, Clone, Default, Deref)]
pub struct SettingsTypes(Arc<Vec<SettingsType>>);

impl SettingsTypes {
    /// Those of this world, which may be none.
    pub fn of(world: &World) -> Self {
        world.get_resource().cloned().unwrap_or_default()
    }

    /// The kind that a key such as `BodyCam` or `BodyCam.run.fov` begins with.
    pub fn kind(&self, key: &str) -> Option<&SettingsType> {
        let name = key.split('.').next()?;
        self.iter().find(|kind| kind.name == name)
    }

    /// The setting with this key.
    pub fn setting(&self, key: &str) -> Option<&Setting> {
        self.kind(key)?.settings.iter().find(|setting| &*setting.key == key)
    }
}

fn list_settings(prefix: &str, info: &'static TypeInfo, list: &mut Vec<Setting>) {
    // No file can name an entity.
    let is_setting = |field: &&NamedField| !field.is::<Entity>();
    for field in nested_settings(info).into_iter().flat_map(|it| it.iter()).filter(is_setting) {
        let key = format!("{prefix}.{}", field.name());
        match field.type_info().filter(|info| nested_settings(info).is_some()) {
            Some(inner) => list_settings(&key, inner, list),
            None => list.push(Setting { key: key.into(), field }),
        }
    }
}

/// Lets a game's own settings into tuning files and the inspector.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_core::settings::*};
/// #[derive(Component, Reflect)]
/// struct Grapple {
///     /// The rope's length in metres.
///     #[reflect(@0.0..=50.0_f32)]
///     length: f32,
/// }
///
/// App::new().register_tunable::<Grapple>("Gadgets");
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
        let mut kinds =
            self.register_type::<T>().world_mut().get_resource_or_init::<SettingsTypes>();
        if let Some(known) = kinds.kind(name) {
            if !known.info.is::<T>() {
                let (own, other) = (info.type_path(), known.info.type_path());
                warn!("`{own}` can't be tuned: `{other}` has its name");
            }
            return self;
        }
        let mut settings = Vec::new();
        list_settings(name, info, &mut settings);
        Arc::make_mut(&mut kinds.0).push(SettingsType {
            name,
            section,
            info,
            settings,
            presets: Vec::new(),
            get: |world, entity| Some(world.get::<T>(entity)?),
            get_mut: |world, entity| {
                let value = world.get_mut::<T>(entity)?;
                Some(value.map_unchanged(|value| value.as_partial_reflect_mut()))
            },
            holders: |world| {
                world.query_filtered::<Entity, (With<T>, Allow<Disabled>)>().iter(world).collect()
            },
            watch: |world, react, number| {
                world.add_observer(move |inserted: On<Insert, T>, mut commands: Commands| {
                    let entity = inserted.entity;
                    commands.queue(move |world: &mut World| react(world, entity, number));
                });
            },
        });
        self
    }
}

/// Gives a registered kind its presets.
pub fn add_presets<T: Reflect, const N: usize>(app: &mut App, presets: [(&'static str, T); N]) {
    let mut kinds = app.world_mut().get_resource_or_init::<SettingsTypes>();
    if let Some(kind) = Arc::make_mut(&mut kinds.0).iter_mut().find(|kind| kind.info.is::<T>()) {
        kind.presets = presets.map(|(name, value)| -> Preset { (name, Arc::new(value)) }).into();
    }
}
