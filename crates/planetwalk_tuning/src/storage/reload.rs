//! Follows the file, and saves to it.

use std::time::Duration;

use bevy::prelude::*;
use planetwalk_core::settings::SettingsTypes;

use crate::{
    Tuning, TuningError,
    apply::watch_new_kinds,
    disk::{self, LARGEST_FILE, TOO_LARGE},
    edit::{self, Change},
    fetch, listing,
    read::{self, Contents},
    values,
};

const LOOK_EVERY: Duration = Duration::from_millis(250);
pub(crate) const IS_WEB: bool = cfg!(target_arch = "wasm32");

pub(crate) fn follow_file(world: &mut World, mut next: Local<Duration>) {
    let now = world.get_resource::<Time<Real>>().map_or(*next, Time::elapsed);
    if now >= *next {
        *next = now + LOOK_EVERY;
        reload(world);
    }
}

/// Takes the file in once, when the web server has answered.
pub(crate) fn await_file(
    world: &mut World,
    mut answer: Local<Option<fetch::Answer>>,
    mut has_come: Local<bool>,
) {
    let answer =
        answer.get_or_insert_with(|| fetch::begin(world.resource::<Tuning>().path.clone()));
    if let Some(found) = answer.get().filter(|_| !*has_come) {
        *has_come = true;
        take_in(world, found.as_ref());
    }
}

/// Compares the text itself. A file's time may change without it, or stay the same when it has.
pub(crate) fn reload(world: &mut World) {
    let mut tuning = world.resource_mut::<Tuning>();
    // Once it is found it stays that file, also while an editor has it away.
    if tuning.seen.is_none() && tuning.text.is_empty() {
        tuning.bypass_change_detection().path = disk::locate(&tuning.asked_path);
    }
    // On the web, what was fetched or last downloaded stands for the file.
    let found = if IS_WEB { tuning.seen.clone() } else { disk::read_text(&tuning.path) };
    take_in(world, found.as_ref());
}

fn take_in(world: &mut World, found: Option<&Result<String, String>>) {
    let has_new_kinds = watch_new_kinds(world);
    let tuning = world.resource::<Tuning>();
    if found == tuning.seen.as_ref() && !has_new_kinds {
        return;
    }
    // Editors save by removing and renaming, so a file that is gone changes no value.
    let loaded = found.map(|text| {
        let text = text.as_ref().map_err(|cause| TuningError::new(&tuning.path, cause))?;
        Ok((text.clone(), parse(world, text)?))
    });
    let mut tuning = world.resource_mut::<Tuning>();
    (tuning.seen, tuning.error) = (found.cloned(), None);
    match loaded {
        Some(Ok((text, contents))) => tuning.merge(text, contents),
        Some(Err(error)) => {
            error!("{error}. The last good values stay.");
            tuning.error = Some(error);
        }
        None => {}
    }
}

fn parse(world: &World, text: &str) -> Result<Contents, TuningError> {
    read::parse(text, &SettingsTypes::of(world), &world.resource::<AppTypeRegistry>().read())
        .map_err(|fault| TuningError::of(fault, &world.resource::<Tuning>().path, text))
}

impl Tuning {
    /// Writes the changed settings into the file, and leaves all else in it as it is. A new file also
    /// lists the game's own values, as comments. In a browser, the file is given as a download.
    ///
    /// # Errors
    /// If the file can't be written, or has a fault that kept it from being loaded. It is then left whole.
    pub fn save(world: &mut World) -> Result<(), TuningError> {
        Self::of(world)?;
        reload(world);
        let tuning = world.resource::<Tuning>();
        let path = tuning.path.clone();
        let refuse = |cause: &dyn ToString| {
            TuningError::new(&path, format!("not saved: {}", cause.to_string()))
        };
        if tuning.error.is_some() {
            return Err(refuse(&"it holds edits that could not be loaded: mend or remove it"));
        }
        let mut text = tuning.text.clone();
        if parse(world, &text)?.is_blank {
            let is_ended = text.trim_start_matches('\u{feff}').is_empty() || text.ends_with('\n');
            text += if is_ended { "" } else { "\n" };
            text += &listing::new_file(world);
        }
        let text = with_changes(world, &text).map_err(|cause| refuse(&cause))?;
        if text.len() > LARGEST_FILE {
            return Err(refuse(&TOO_LARGE));
        }
        let contents = parse(world, &text).map_err(|error| refuse(&error.cause))?;
        let mut tuning = world.resource_mut::<Tuning>();
        if IS_WEB || !matches!(&tuning.seen, Some(Ok(seen)) if *seen == text) {
            disk::replace(&path, &text).map_err(|error| refuse(&error))?;
        }
        (tuning.seen, tuning.unsaved) = (Some(Ok(text.clone())), default());
        tuning.merge(text, contents);
        Ok(())
    }
}

fn with_changes(world: &World, text: &str) -> Result<String, String> {
    let (types, mut changes) = (world.resource::<AppTypeRegistry>().read(), Vec::new());
    for (name, unsaved) in &world.resource::<Tuning>().unsaved {
        for (key, change) in unsaved {
            let value = change.value.as_deref().map(|value| values::to_text(value, &types));
            changes.push(Change {
                path: ["settings", name].into_iter().chain(key.split('.')).collect(),
                value: value.transpose().map_err(|error| format!("`{key}`: {error}"))?,
            });
        }
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    edit::apply(text, &changes).map_err(|fault| fault.cause)
}
