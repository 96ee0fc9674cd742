//! The [`Tuning`] resource: the values in the tuning file, and the unsaved changes that override them.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;
use planetwalk_core::settings::SettingsTypes;

use crate::{
    TuningError,
    format::{
        parse::{Contents, Group},
        values::{Value, validation_error, values_equal},
    },
    names::normalise_name,
};

/// A change that is not saved yet.
pub(crate) struct UnsavedChange {
    /// The new value, or `None` to remove the setting from the file.
    pub value: Option<Value>,
    /// The value that the file had when the change was made. If the file's value changes later, the file wins.
    file_value: Option<Value>,
}

/// The tuned settings: those in the file, and those set since it was read.
///
/// Each setting is filed under a *name*. It applies to every entity that has that `Name`, and to entities without a
/// `Name` whose nearest named ancestor has it. Resources go by `"world"`, and everything else by `"unnamed"`. A setting
/// that is not tuned keeps the value that the game gave it.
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
    /// The path as the game gave it, which may be relative.
    pub(crate) requested_path: PathBuf,
    /// The path that `requested_path` resolves to.
    pub(crate) path: PathBuf,
    /// The outcome of the latest read: the file's text, or why it could not be read. `None` if there was no file.
    pub(crate) last_read: Option<Result<String, String>>,
    /// The last text that loaded without an error.
    pub(crate) text: String,
    /// The values in `text`, by name.
    pub(crate) stored: BTreeMap<String, Group>,
    /// Maps the normalised form of each name in the file to the way that the file spells it.
    spellings: HashMap<String, String>,
    /// The changes that are not saved yet, by name and then by the setting's key.
    pub(crate) unsaved: BTreeMap<String, BTreeMap<Arc<str>, UnsavedChange>>,
    /// For each name in the file, the settings types that are tuned under it but have not yet been seen on any entity
    /// of that name.
    pub(crate) unused: BTreeMap<String, BTreeSet<String>>,
    pub(crate) error: Option<TuningError>,
    /// Warnings from parsing the file.
    text_warnings: WarningList,
    /// Warnings of names in the file that match no entity.
    pub(crate) name_warnings: WarningList,
    /// Whether the current values have been written to the entities.
    pub(crate) is_applied: bool,
    /// Whether `name_warnings` is up to date.
    pub(crate) are_names_checked: bool,
}

impl Tuning {
    pub(crate) fn new(path: &Path) -> Self {
        Self {
            requested_path: path.to_owned(),
            path: path.to_owned(),
            last_read: None,
            text: String::new(),
            stored: default(),
            spellings: default(),
            unsaved: default(),
            unused: default(),
            error: None,
            text_warnings: default(),
            name_warnings: default(),
            is_applied: true,
            are_names_checked: true,
        }
    }

    /// The path of the tuning file: where it was found, or else where it will be saved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether there is a file at [`path`](Self::path), even one that has an [`error`](Self::error). In a browser, a
    /// download that [`save`](Self::save) made counts as the file.
    pub fn has_file(&self) -> bool {
        self.last_read.is_some()
    }

    /// Why the current content of the file could not be loaded. Until that is fixed, the last good values stay in use.
    pub fn error(&self) -> Option<&TuningError> {
        self.error.as_ref()
    }

    /// Probable mistakes in a file that did load, such as a misspelt entity name. Each is also logged once.
    pub fn warnings(&self) -> impl Iterator<Item = &TuningError> {
        self.text_warnings.0.iter().chain(&self.name_warnings.0)
    }

    /// Whether the file holds every tuned value.
    pub fn is_saved(&self) -> bool {
        self.unsaved.is_empty() && (self.has_file() || self.stored.is_empty())
    }

    /// The tuned value of a setting such as `"BodyCam.run.fov"`, if it has one.
    pub fn get(&self, name: &str, key: &str) -> Option<&dyn PartialReflect> {
        Some(&**self.value(self.spelling_of(name), key)?)
    }

    /// Overrides a setting such as `"BodyCam.run.fov"` for the entities that go by `name`, from the next frame on.
    ///
    /// # Errors
    /// If there is no such setting, or the value has the wrong type or is out of range.
    pub fn set(
        world: &mut World,
        name: &str,
        key: &str,
        value: &dyn PartialReflect,
    ) -> Result<(), TuningError> {
        let kinds = SettingsTypes::of(world);
        let mut tuning = Self::of(world)?;
        let to_error = |cause: String| TuningError::new(&tuning.path, cause);
        let setting =
            kinds.setting(key).ok_or_else(|| to_error(format!("there is no setting `{key}`")))?;
        let value = value.reflect_clone().map_err(|error| to_error(error.to_string()))?;
        let value = value.into_partial_reflect();
        if let Some(cause) = validation_error(setting, value.as_ref()) {
            return Err(to_error(cause));
        }
        let name = tuning.spelling_of(name).to_owned();
        tuning.change(&name, setting.key.clone(), Some(value.into()));
        Ok(())
    }

    /// Restores the game's own values, for one setting or for all the settings under a key such as `"BodyCam"`.
    pub fn reset(&mut self, name: &str, key: &str) {
        let is_under = |setting_key: &&Arc<str>| {
            setting_key
                .strip_prefix(key)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let name = self.spelling_of(name).to_owned();
        let stored = self.stored.get(&name).into_iter().flat_map(BTreeMap::keys);
        let unsaved = self.unsaved.get(&name).into_iter().flat_map(BTreeMap::keys);
        for key in Vec::from_iter(stored.chain(unsaved).filter(is_under).cloned()) {
            self.change(&name, key, None);
        }
    }

    /// The resource, or an error if [`TuningPlugin`](crate::TuningPlugin) was not added.
    pub(crate) fn of(world: &mut World) -> Result<Mut<'_, Self>, TuningError> {
        let missing = || TuningError::new(Path::new("tuning.ron"), "add `TuningPlugin` first");
        world.get_resource_mut().ok_or_else(missing)
    }

    /// The way that the file spells an entity's name. The two may differ invisibly, in whitespace or in Unicode
    /// composition. A name that the file lacks is returned as it is.
    pub(crate) fn spelling_of<'a>(&'a self, name: &'a str) -> &'a str {
        if self.stored.contains_key(name) || self.unsaved.contains_key(name) {
            return name;
        }
        self.spellings.get(&normalise_name(name)).map_or(name, String::as_str)
    }

    /// Whether the file or an unsaved change has this name, spelt as [`Self::spelling_of`] returns it.
    pub(crate) fn has_settings_for(&self, spelling: &str) -> bool {
        self.unsaved.contains_key(spelling) || self.stored.contains_key(spelling)
    }

    /// The tuned value of a setting. An unsaved change wins over the file.
    pub(crate) fn value(&self, spelling: &str, key: &str) -> Option<&Value> {
        match self.unsaved.get(spelling).and_then(|changes| changes.get(key)) {
            Some(change) => change.value.as_ref(),
            None => self.stored.get(spelling)?.get(key),
        }
    }

    /// Records an unsaved change, or drops the record if the new value is the one in the file.
    fn change(&mut self, spelling: &str, key: Arc<str>, value: Option<Value>) {
        let file_value = self.stored.get(spelling).and_then(|group| group.get(&key)).cloned();
        let changes = self.unsaved.entry(spelling.to_owned()).or_default();
        if values_equal(value.as_ref(), file_value.as_ref()) {
            changes.remove(&key);
        } else {
            changes.insert(key, UnsavedChange { value, file_value });
        }
        if changes.is_empty() {
            self.unsaved.remove(spelling);
        }
        self.is_applied = false;
    }

    /// Replaces the stored values with the file's new contents. An unsaved change is kept, unless the file has changed
    /// the same setting since the change was made.
    pub(crate) fn merge(&mut self, text: String, contents: Contents) {
        let Contents { groups, warnings, is_blank } = contents;
        // An editor may empty a file before it writes it again, and that must not discard unsaved changes.
        if !is_blank {
            self.unsaved.retain(|name, changes| {
                let stored = |key: &str| groups.get(name)?.get(key);
                changes.retain(|key, change| values_equal(change.file_value.as_ref(), stored(key)));
                !changes.is_empty()
            });
        }
        let kinds_in = |group: &Group| {
            group.keys().filter_map(|key| key.split('.').next()).map(str::to_owned).collect()
        };
        let non_empty = groups.iter().filter(|(_, group)| !group.is_empty());
        self.unused = non_empty.map(|(name, group)| (name.clone(), kinds_in(group))).collect();
        self.spellings = groups.keys().map(|name| (normalise_name(name), name.clone())).collect();
        let warnings =
            warnings.into_iter().map(|it| TuningError::located(it, &self.path, &text)).collect();
        self.text_warnings.replace(warnings);
        (self.text, self.stored, self.error) = (text, groups, None);
        (self.is_applied, self.are_names_checked) = (false, false);
    }
}

/// A list of warnings that logs each one only when it first appears.
#[derive(Default)]
pub(crate) struct WarningList(Vec<TuningError>);

impl WarningList {
    /// Replaces the list, and logs the warnings that were not in it.
    pub fn replace(&mut self, warnings: Vec<TuningError>) {
        let old = std::mem::replace(&mut self.0, warnings);
        let is_new = |new: &&TuningError| old.iter().all(|old| old.cause != new.cause);
        self.0.iter().filter(is_new).for_each(|warning| warn!("{warning}"));
    }
}
