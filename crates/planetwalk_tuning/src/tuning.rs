//! The settings that differ from the game's own.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use bevy::prelude::*;

use crate::{Kinds, TuningError};

/// The version of the format that is written, and the newest that is read.
pub(crate) const VERSION: u32 = 1;

/// When the file was changed and how long it is, or why that can't be told.
pub(crate) type Stamp = Result<(Option<SystemTime>, u64), io::ErrorKind>;

pub(crate) type Value = Arc<dyn PartialReflect>;

/// The tuned settings of all entities of one name.
#[derive(Clone, Default)]
pub(crate) struct Group {
    pub values: BTreeMap<String, Value>,
    /// The text of kinds that this build lacks.
    pub unread: BTreeMap<String, String>,
}

pub(crate) type Groups = BTreeMap<String, Group>;

/// The tuned settings: those in the file, and those set since it was read.
///
/// Each belongs to a *name*, and holds for every entity that has that `Name` or, having none, is
/// below one that has. Resources go by `"world"`, and all else by `"unnamed"`. A setting that is
/// not tuned keeps the value that the game gave it.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_tuning::*};
/// fn speed_up(world: &mut World) -> Result {
///     Tuning::set(world, "player", "Walker.walk_speed", &7.0_f32)?;
///     Ok(Tuning::save(world)?)
/// }
/// ```
#[derive(Resource)]
pub struct Tuning {
    pub(crate) path: PathBuf,
    pub(crate) groups: Groups,
    /// The file as it was last seen.
    pub(crate) stamp: Option<Stamp>,
    pub(crate) error: Option<TuningError>,
    pub(crate) is_saved: bool,
    pub(crate) is_applied: bool,
}

impl Tuning {
    pub(crate) fn new() -> Self {
        Self {
            path: "tuning.ron".into(),
            groups: Groups::new(),
            stamp: None,
            error: None,
            is_saved: true,
            is_applied: true,
        }
    }

    /// The tuning file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Why the file as it is now could not be loaded. The last good values stay meanwhile.
    pub fn error(&self) -> Option<&TuningError> {
        self.error.as_ref()
    }

    /// Whether nothing was set or reset since the file was last loaded or saved.
    pub fn is_saved(&self) -> bool {
        self.is_saved
    }

    /// The tuned value of a setting such as `"BodyCam.run.fov"`, if it has one.
    pub fn get(&self, name: &str, key: &str) -> Option<&dyn PartialReflect> {
        Some(self.groups.get(name)?.values.get(key)?.as_ref())
    }

    /// Tunes a setting such as `"BodyCam.run.fov"`, from the next frame on.
    ///
    /// # Errors
    /// If there is no such setting, or the value has the wrong type or is out of range.
    pub fn set(
        world: &mut World,
        name: &str,
        key: &str,
        value: &dyn PartialReflect,
    ) -> Result<(), TuningError> {
        let kinds = world.get_resource::<Kinds>().cloned().unwrap_or_default();
        let mut tuning = Self::of(world)?;
        let refuse = |cause: String| TuningError::new(&tuning.path, cause);
        let setting =
            kinds.setting(key).ok_or_else(|| refuse(format!("there is no setting `{key}`")))?;
        let value = value.reflect_clone().map_err(|error| refuse(error.to_string()))?;
        let value = value.into_partial_reflect();
        if let Some(cause) = setting.fault(value.as_ref()) {
            return Err(refuse(cause));
        }
        tuning
            .groups
            .entry(name.to_owned())
            .or_default()
            .values
            .insert(key.to_owned(), value.into());
        (tuning.is_saved, tuning.is_applied) = (false, false);
        Ok(())
    }

    /// Gives the game its own values back, for one setting or for all under a key such as
    /// `"BodyCam"`.
    pub fn reset(&mut self, name: &str, key: &str) {
        let is_under = |own: &str| {
            own.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if let Some(group) = self.groups.get_mut(name) {
            group.values.retain(|own, _| !is_under(own));
            (self.is_saved, self.is_applied) = (false, false);
        }
    }

    pub(crate) fn of(world: &mut World) -> Result<Mut<'_, Self>, TuningError> {
        let missing = || TuningError::new(Path::new("tuning.ron"), "add `TuningPlugin` first");
        world.get_resource_mut().ok_or_else(missing)
    }
}
