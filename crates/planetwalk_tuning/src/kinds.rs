//! The components and resources that can be tuned.

use bevy::{
    prelude::*,
    reflect::{NamedField, TypeInfo},
};
use planetwalk_core::settings::{FINITE, out_of_range};

/// Kinds that a build with fewer features lacks. It keeps what a file says about them, unread.
pub(crate) const OPTIONAL: [&str; 4] =
    ["FootstepSounds", "InputSettings", "Lens", "RecordingOverlay"];

/// One type of settings.
#[derive(Clone)]
pub struct Kind {
    /// The type's name without its module, as a file has it.
    pub name: &'static str,
    /// The part of the panel that it is shown in.
    pub section: &'static str,
    /// Its fields.
    pub info: &'static TypeInfo,
    /// Everything that it has to set, nested structs opened.
    pub settings: Vec<Setting>,
    /// Reads it on an entity.
    pub get: fn(&World, Entity) -> Option<&dyn PartialReflect>,
    pub(crate) get_mut: fn(&mut World, Entity) -> Option<Mut<'_, dyn PartialReflect>>,
    pub(crate) holders: fn(&mut World) -> Vec<Entity>,
}

/// One field of a [`Kind`].
#[derive(Clone)]
pub struct Setting {
    /// Such as `BodyCam.run.fov`.
    pub key: String,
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

    /// What is wrong with `value` for this setting.
    pub(crate) fn fault(&self, value: &dyn PartialReflect) -> Option<String> {
        if value
            .try_as_reflect()
            .is_none_or(|value| value.as_any().type_id() != self.field.type_id())
        {
            return Some(format!(
                "`{}` needs a whole `{}`",
                self.key,
                self.field.ty().short_path()
            ));
        }
        let cause = out_of_range(value, self.field.get_attribute().unwrap_or(&FINITE))?;
        Some(format!("`{}` {cause}", self.key))
    }
}

/// Every [`Kind`], in the order of registration.
#[derive(Resource, Clone, Default)]
pub struct Kinds(pub std::sync::Arc<Vec<Kind>>);

impl Kinds {
    pub(crate) fn setting(&self, key: &str) -> Option<&Setting> {
        self.0.iter().flat_map(|kind| &kind.settings).find(|setting| setting.key == key)
    }
}
