//! Polls the tuning file, and loads it when its text has changed.

use std::time::Duration;

use bevy::prelude::*;
use planetwalk_core::settings::SettingsTypes;

use super::{disk, web};
use crate::{
    Tuning, TuningError,
    apply::overrides::watch_new_types,
    format::parse::{Contents, parse},
};

/// How often the file is read, in real time.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
pub(crate) const IS_WEB: bool = cfg!(target_arch = "wasm32");

/// Calls [`reload`] every [`POLL_INTERVAL`].
pub(crate) fn poll_file(world: &mut World, mut next_poll: Local<Duration>) {
    let now = world.get_resource::<Time<Real>>().map_or(*next_poll, Time::elapsed);
    if now >= *next_poll {
        *next_poll = now + POLL_INTERVAL;
        reload(world);
    }
}

/// On the web, starts fetching the file, and loads it once when the server has answered.
pub(crate) fn fetch_file(
    world: &mut World,
    mut response: Local<Option<web::Response>>,
    mut is_loaded: Local<bool>,
) {
    let response =
        response.get_or_insert_with(|| web::start_fetch(world.resource::<Tuning>().path.clone()));
    if let Some(outcome) = response.get().filter(|_| !*is_loaded) {
        *is_loaded = true;
        load_if_changed(world, outcome.as_ref());
    }
}

/// Reads the file, and loads it if it has changed.
///
/// The text itself is compared, because a modification time may change while the text stays the same, or the reverse.
pub(crate) fn reload(world: &mut World) {
    let mut tuning = world.resource_mut::<Tuning>();
    // Search for the file only until it is found. After that the path is fixed, even while an editor briefly removes
    // the file to save it.
    if tuning.last_read.is_none() && tuning.text.is_empty() {
        tuning.bypass_change_detection().path = disk::locate(&tuning.requested_path);
    }
    // On the web, the text that was fetched or last downloaded stands in for the file.
    let outcome = if IS_WEB { tuning.last_read.clone() } else { disk::read_text(&tuning.path) };
    load_if_changed(world, outcome.as_ref());
}

/// Loads the result of reading the tuning file, if that result or the registered settings types have changed. `outcome`
/// is `None` if there was no file.
fn load_if_changed(world: &mut World, outcome: Option<&Result<String, String>>) {
    let has_new_types = watch_new_types(world);
    let tuning = world.resource::<Tuning>();
    if outcome == tuning.last_read.as_ref() && !has_new_types {
        return;
    }
    // Editors save by removing and renaming, so a missing file must not change any value.
    let loaded = outcome.map(|text| {
        let text = text.as_ref().map_err(|cause| TuningError::new(&tuning.path, cause))?;
        Ok((text.clone(), parse_text(world, text)?))
    });
    let mut tuning = world.resource_mut::<Tuning>();
    (tuning.last_read, tuning.error) = (outcome.cloned(), None);
    match loaded {
        Some(Ok((text, contents))) => tuning.merge(text, contents),
        Some(Err(error)) => {
            error!("{error}. The last good values stay.");
            tuning.error = Some(error);
        }
        None => {}
    }
}

/// Parses `text` with the settings types that `world` has registered.
pub(super) fn parse_text(world: &World, text: &str) -> Result<Contents, TuningError> {
    parse(text, &SettingsTypes::of(world), &world.resource::<AppTypeRegistry>().read())
        .map_err(|error| TuningError::located(error, &world.resource::<Tuning>().path, text))
}
