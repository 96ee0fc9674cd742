//! Loads, watches and saves the file.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
    time::Duration,
};

use bevy::prelude::*;

use crate::{Kinds, Tuning, TuningError, read, tuning::Stamp, write};

const LARGEST_FILE: usize = 1 << 20;
const TOO_LARGE: &str = "a tuning file may not be over 1 MiB";
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// `None` if there is no file.
fn stamp(path: &Path) -> Option<Stamp> {
    match fs::metadata(path).map_err(|error| error.kind()) {
        Err(io::ErrorKind::NotFound | io::ErrorKind::Unsupported) => None,
        found => Some(found.map(|file| (file.modified().ok(), file.len()))),
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    // Opening a pipe would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("this is not a plain file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > LARGEST_FILE {
        return Err(io::Error::other(TOO_LARGE));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("this is not UTF-8: save it as that"))
}

pub(crate) fn reload_when_due(world: &mut World, mut next: Local<Duration>) {
    let now = world.get_resource::<Time<Real>>().map_or(*next, Time::elapsed);
    if now >= *next {
        *next = now + LOOK_EVERY;
        reload(world);
    }
}

pub(crate) fn reload(world: &mut World) {
    let tuning = world.resource::<Tuning>();
    let (path, found) = (&tuning.path, stamp(&tuning.path));
    if found == tuning.stamp {
        return;
    }
    // Editors save by removing and renaming, so a file that is gone changes no value.
    let loaded = found.map(|_| {
        let text = read_text(path).map_err(|error| TuningError::new(path, error))?;
        read::parse(
            path,
            &text,
            world.resource::<Kinds>(),
            &world.resource::<AppTypeRegistry>().read(),
        )
    });
    let mut tuning = world.resource_mut::<Tuning>();
    (tuning.stamp, tuning.error) = (found, None);
    match loaded {
        Some(Ok(groups)) => {
            (tuning.groups, tuning.is_saved, tuning.is_applied) = (groups, true, false)
        }
        Some(Err(error)) => {
            error!("{error}. The last good values stay.");
            tuning.error = Some(error);
        }
        None => tuning.is_saved = tuning.groups.is_empty(),
    }
}

impl Tuning {
    /// Writes the file anew, with the settings that are not tuned as comments. Comments of your own
    /// in it are not kept.
    ///
    /// # Errors
    /// If the file can't be written, or holds edits that were not loaded. It is then left whole.
    pub fn save(world: &mut World) -> Result<(), TuningError> {
        let tuning = Self::of(world)?;
        let path = tuning.path.clone();
        let found = stamp(&path);
        if found.is_some() && (tuning.error.is_some() || found != tuning.stamp) {
            let cause = "not saved, because it holds edits that were not loaded: mend or remove it";
            return Err(TuningError::new(&path, cause));
        }
        let text = write::to_text(world).map_err(|error| TuningError::new(&path, error))?;
        if text.len() > LARGEST_FILE {
            return Err(TuningError::new(&path, TOO_LARGE));
        }
        replace(&path, &text)
            .map_err(|error| TuningError::new(&path, format!("not saved: {error}")))?;
        let mut tuning = world.resource_mut::<Tuning>();
        (tuning.stamp, tuning.error, tuning.is_saved) = (stamp(&path), None, true);
        Ok(())
    }
}

/// Writes a draft beside the file and renames it, so that the file is never half written.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    // Through a link, not over it.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let permissions = fs::metadata(&path).ok().map(|old| old.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let draft = path.with_added_extension("draft");
    let mut file = File::create(&draft)?;
    let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
    drop(file);
    written
        .and_then(|()| permissions.map_or(Ok(()), |old| fs::set_permissions(&draft, old)))
        .and_then(|()| fs::rename(&draft, &path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}
