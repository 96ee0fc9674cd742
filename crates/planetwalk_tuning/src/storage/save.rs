//! Saves the unsaved changes to the tuning file.

use bevy::prelude::*;

use super::{
    disk::{self, FILE_LIMIT},
    reload::{IS_WEB, parse_text, reload},
};
use crate::{
    Tuning, TuningError,
    format::{
        edit::{self, Change},
        template, values,
    },
};

impl Tuning {
    /// Writes the changed settings into the file, and leaves the rest of the file as it is. A new file also lists the
    /// game's own values, as comments. In a browser, the file is offered as a download.
    ///
    /// # Errors
    /// If the file can't be written, or has an error that kept it from being loaded. The file is then left unchanged.
    /// A download overwrites nothing, so in a browser an error in the host's file doesn't prevent it.
    pub fn save(world: &mut World) -> Result<(), TuningError> {
        Self::of(world)?;
        reload(world);
        let tuning = world.resource::<Tuning>();
        let path = tuning.path.clone();
        let not_saved = |cause: &dyn ToString| {
            TuningError::new(&path, format!("not saved: {}", cause.to_string()))
        };
        if tuning.error.is_some() && !IS_WEB {
            return Err(not_saved(&"it holds edits that could not be loaded: mend or remove it"));
        }
        let mut text = tuning.text.clone();
        if parse_text(world, &text)?.is_blank {
            let ends_with_line_break =
                text.trim_start_matches('\u{feff}').is_empty() || text.ends_with('\n');
            text += if ends_with_line_break { "" } else { "\n" };
            text += &template::new_file(world);
        }
        let text = with_changes(world, &text).map_err(|cause| not_saved(&cause))?;
        if text.len() > FILE_LIMIT.max_bytes {
            return Err(not_saved(&FILE_LIMIT.message));
        }
        // Parse the result before writing it, so that a file that would not load is never saved.
        let contents = parse_text(world, &text).map_err(|error| not_saved(&error.cause))?;
        let mut tuning = world.resource_mut::<Tuning>();
        if IS_WEB || !matches!(&tuning.last_read, Some(Ok(on_disk)) if *on_disk == text) {
            disk::replace(&path, &text).map_err(|error| not_saved(&error))?;
        }
        (tuning.last_read, tuning.unsaved) = (Some(Ok(text.clone())), default());
        tuning.merge(text, contents);
        Ok(())
    }
}

/// Returns `text` with all unsaved changes made in it.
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
    edit::apply(text, &changes).map_err(|error| error.cause)
}
