//! The registry of settings types, which tuning files and the inspector read.

use std::sync::Arc;

use bevy::{
    ecs::{component::Mutable, entity_disabling::Disabled},
    prelude::*,
    reflect::{GetTypeRegistration, NamedField, TypeInfo, Typed, structs::Struct},
};

use super::validation::nested_settings;

/// A named set of values for a settings type, which the inspector offers as a starting point.
pub type Preset = (&'static str, Arc<dyn PartialReflect>);

/// A component or resource type that holds settings, with type-erased access to its values.
#[derive(Clone)]
pub struct SettingsType {
    /// The type's name without its module path, as a tuning file spells it.
    pub name: &'static str,
    /// The section of the inspector that shows this type.
    pub section: &'static str,
    /// The type's reflection data.
    pub info: &'static TypeInfo,
    /// Every setting in the type, with nested structs flattened.
    pub settings: Vec<Setting>,
    /// The presets that the inspector offers.
    pub presets: Vec<Preset>,
    /// Reads the component on an entity.
    pub get: fn(&World, Entity) -> Option<&dyn PartialReflect>,
    /// Gives mutable access to the component on an entity.
    pub get_mut: fn(&mut World, Entity) -> Option<Mut<'_, dyn PartialReflect>>,
    /// Lists every entity with the component, including disabled ones.
    pub holders: fn(&mut World) -> Vec<Entity>,
    /// Adds an observer that calls the given function after each insertion of the component, passing the entity and
    /// the given number.
    pub watch: fn(&mut World, fn(&mut World, Entity, usize), usize),
}

/// One field of a [`SettingsType`].
#[derive(Clone)]
pub struct Setting {
    /// The type's name and the field's path, such as `BodyCam.run.fov`.
    pub key: Arc<str>,
    /// The field's type, doc comment and attributes.
    pub field: &'static NamedField,
}

impl Setting {
    /// The field's path within its type, such as `run.fov`.
    pub fn path(&self) -> &str {
        self.key.split_once('.').map_or("", |(_, path)| path)
    }

    /// Reads this setting from a value of its settings type.
    pub fn of<'a>(&self, settings: &'a dyn PartialReflect) -> Option<&'a dyn PartialReflect> {
        self.path().reflect_element(settings).ok()
    }
}

/// Every [`SettingsType`], in the order of registration.
#[derive(Resource, Clone, Default, Deref)]
pub struct SettingsTypes(Arc<Vec<SettingsType>>);

impl SettingsTypes {
    /// The types that are registered in `world`, if any.
    pub fn of(world: &World) -> Self {
        world.get_resource().cloned().unwrap_or_default()
    }

    /// The type that a key such as `BodyCam` or `BodyCam.run.fov` begins with.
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
    // An `Entity` field is not a setting, because a file has no way to name an entity.
    let is_setting = |field: &&NamedField| !field.is::<Entity>();
    for field in nested_settings(info).into_iter().flat_map(|it| it.iter()).filter(is_setting) {
        let key = format!("{prefix}.{}", field.name());
        match field.type_info().filter(|info| nested_settings(info).is_some()) {
            Some(inner) => list_settings(&key, inner, list),
            None => list.push(Setting { key: key.into(), field }),
        }
    }
}

/// Makes a game's own settings editable in tuning files and the inspector.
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
    /// Registers a component or a resource, to be shown in this section of the inspector. Tuning files identify it by
    /// its short name, so a second type of the same name is refused with a warning.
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
        let mut types =
            self.register_type::<T>().world_mut().get_resource_or_init::<SettingsTypes>();
        if let Some(known) = types.kind(name) {
            if !known.info.is::<T>() {
                let (own, other) = (info.type_path(), known.info.type_path());
                warn!("`{own}` can't be tuned: `{other}` has its name");
            }
            return self;
        }
        let mut settings = Vec::new();
        list_settings(name, info, &mut settings);
        Arc::make_mut(&mut types.0).push(SettingsType {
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
            watch: |world, callback, number| {
                world.add_observer(move |inserted: On<Insert, T>, mut commands: Commands| {
                    let entity = inserted.entity;
                    commands.queue(move |world: &mut World| callback(world, entity, number));
                });
            },
        });
        self
    }
}

/// Sets the presets of a type that is already registered.
pub fn add_presets<T: Reflect, const N: usize>(app: &mut App, presets: [(&'static str, T); N]) {
    let mut types = app.world_mut().get_resource_or_init::<SettingsTypes>();
    if let Some(kind) = Arc::make_mut(&mut types.0).iter_mut().find(|kind| kind.info.is::<T>()) {
        kind.presets = presets.map(|(name, value)| -> Preset { (name, Arc::new(value)) }).into();
    }
}
