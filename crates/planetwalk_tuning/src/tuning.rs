//! The settings that differ from the game's own: those of the file, and changes laid over them.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;
use planetwalk_core::settings::SettingsTypes;

use crate::{
    TuningError,
    names::as_seen,
    read::{Contents, Group},
    values::{Value, fault_in, same},
};

/// A change that is not saved yet.
pub(crate) struct Unsaved {
    /// `None` takes the setting out of the file.
    pub value: Option<Value>,
    /// What the file had when the change was made.
    over: Option<Value>,
}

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
    /// As the game gave it, and where that leads.
    pub(crate) asked_path: PathBuf,
    pub(crate) path: PathBuf,
    /// The file as it was last seen, if there was one.
    pub(crate) seen: Option<Result<String, String>>,
    /// The text that was last loaded, and its values.
    pub(crate) text: String,
    pub(crate) stored: BTreeMap<String, Group>,
    /// The file's names, by how they look.
    spellings: HashMap<String, String>,
    pub(crate) unsaved: BTreeMap<String, BTreeMap<Arc<str>, Unsaved>>,
    /// For each name in the file, the kinds that no entity of that name has had yet.
    pub(crate) unused: BTreeMap<String, BTreeSet<String>>,
    pub(crate) error: Option<TuningError>,
    text_warnings: Warnings,
    pub(crate) name_warnings: Warnings,
    pub(crate) is_applied: bool,
    pub(crate) are_names_checked: bool,
}

impl Tuning {
    pub(crate) fn new(path: &Path) -> Self {
        Self {
            asked_path: path.to_owned(),
            path: path.to_owned(),
            seen: None,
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

    /// The tuning file: where it was found, or else where it will be saved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Why the file as it is now could not be loaded. The last good values stay meanwhile.
    pub fn error(&self) -> Option<&TuningError> {
        self.error.as_ref()
    }

    /// What was loaded but is probably a slip, such as a name that is nearly an entity's. Each is also
    /// logged once.
    pub fn warnings(&self) -> impl Iterator<Item = &TuningError> {
        self.text_warnings.0.iter().chain(&self.name_warnings.0)
    }

    /// Whether the file holds all that is tuned.
    pub fn is_saved(&self) -> bool {
        self.unsaved.is_empty() && (self.seen.is_some() || self.stored.is_empty())
    }

    /// The tuned value of a setting such as `"BodyCam.run.fov"`, if it has one.
    pub fn get(&self, name: &str, key: &str) -> Option<&dyn PartialReflect> {
        Some(&**self.value(self.spelling_of(name), key)?)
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
        let kinds = SettingsTypes::of(world);
        let mut tuning = Self::of(world)?;
        let refuse = |cause: String| TuningError::new(&tuning.path, cause);
        let setting =
            kinds.setting(key).ok_or_else(|| refuse(format!("there is no setting `{key}`")))?;
        let value = value.reflect_clone().map_err(|error| refuse(error.to_string()))?;
        let value = value.into_partial_reflect();
        if let Some(cause) = fault_in(setting, value.as_ref()) {
            return Err(refuse(cause));
        }
        let name = tuning.spelling_of(name).to_owned();
        tuning.change(&name, setting.key.clone(), Some(value.into()));
        Ok(())
    }

    /// Gives the game its own values back, for one setting or for all under a key such as
    /// `"BodyCam"`.
    pub fn reset(&mut self, name: &str, key: &str) {
        let is_under = |own: &&Arc<str>| {
            own.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let name = self.spelling_of(name).to_owned();
        let stored = self.stored.get(&name).into_iter().flat_map(BTreeMap::keys);
        let unsaved = self.unsaved.get(&name).into_iter().flat_map(BTreeMap::keys);
        for key in Vec::from_iter(stored.chain(unsaved).filter(is_under).cloned()) {
            self.change(&name, key, None);
        }
    }

    pub(crate) fn of(world: &mut World) -> Result<Mut<'_, Self>, TuningError> {
        let missing = || TuningError::new(Path::new("tuning.ron"), "add `TuningPlugin` first");
        world.get_resource_mut().ok_or_else(missing)
    }

    /// How the file spells an entity's name. That may differ in ways that nobody can see.
    pub(crate) fn spelling_of<'a>(&'a self, name: &'a str) -> &'a str {
        if self.stored.contains_key(name) || self.unsaved.contains_key(name) {
            return name;
        }
        self.spellings.get(&as_seen(name)).map_or(name, String::as_str)
    }

    pub(crate) fn has_settings_for(&self, spelling: &str) -> bool {
        self.unsaved.contains_key(spelling) || self.stored.contains_key(spelling)
    }

    pub(crate) fn value(&self, spelling: &str, key: &str) -> Option<&Value> {
        match self.unsaved.get(spelling).and_then(|changes| changes.get(key)) {
            Some(change) => change.value.as_ref(),
            None => self.stored.get(spelling)?.get(key),
        }
    }

    fn change(&mut self, spelling: &str, key: Arc<str>, value: Option<Value>) {
        let over = self.stored.get(spelling).and_then(|group| group.get(&key)).cloned();
        let changes = self.unsaved.entry(spelling.to_owned()).or_default();
        if same(value.as_ref(), over.as_ref()) {
            changes.remove(&key);
        } else {
            changes.insert(key, Unsaved { value, over });
        }
        if changes.is_empty() {
            self.unsaved.remove(spelling);
        }
        self.is_applied = false;
    }

    /// Takes in a file's new contents. An unsaved change stays, unless the file has changed the same
    /// setting since.
    pub(crate) fn merge(&mut self, text: String, Contents { groups, doubts, is_blank }: Contents) {
        // An editor may empty a file before it writes it again.
        if !is_blank {
            self.unsaved.retain(|name, changes| {
                let stored = |key: &str| groups.get(name)?.get(key);
                changes.retain(|key, change| same(change.over.as_ref(), stored(key)));
                !changes.is_empty()
            });
        }
        let kinds_in = |group: &Group| {
            group.keys().filter_map(|key| key.split('.').next()).map(str::to_owned).collect()
        };
        let filled = groups.iter().filter(|(_, group)| !group.is_empty());
        self.unused = filled.map(|(name, group)| (name.clone(), kinds_in(group))).collect();
        self.spellings = groups.keys().map(|name| (as_seen(name), name.clone())).collect();
        let doubts =
            doubts.into_iter().map(|doubt| TuningError::of(doubt, &self.path, &text)).collect();
        self.text_warnings.replace(doubts);
        (self.text, self.stored, self.error) = (text, groups, None);
        (self.is_applied, self.are_names_checked) = (false, false);
    }
}

#[derive(Default)]
pub(crate) struct Warnings(Vec<TuningError>);

impl Warnings {
    /// Logs those that are new.
    pub fn replace(&mut self, warnings: Vec<TuningError>) {
        let old = std::mem::replace(&mut self.0, warnings);
        let is_new = |new: &&TuningError| old.iter().all(|old| old.cause != new.cause);
        self.0.iter().filter(is_new).for_each(|warning| warn!("{warning}"));
    }
}
