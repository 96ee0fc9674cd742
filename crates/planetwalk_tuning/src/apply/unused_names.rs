//! Warns of settings that reach no entity because of their name.
//!
//! A name that nothing has may be one that is spawned later. So that alone gets no warning: there must
//! be an entity that was probably meant.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use bevy::prelude::*;
use planetwalk_core::settings::SettingsTypes;
use planetwalk_core::spelling::{folded, nearest};

use crate::{Tuning, TuningError, groups_of, read::MOST_DOUBTS};

const CHECK_EVERY: Duration = Duration::from_millis(250);
/// Looking for a misspelling compares with every name, so it stops after this many comparisons.
const MOST_COMPARISONS: usize = 20_000;

pub(crate) fn check_names(world: &mut World, mut next: Local<Duration>) {
    let now = world.get_resource::<Time<Real>>().map_or(*next, Time::elapsed);
    if now < *next || world.resource::<Tuning>().are_names_checked {
        return;
    }
    *next = now + CHECK_EVERY;
    let warnings = if world.resource::<Tuning>().unused.is_empty() { vec![] } else { slips(world) };
    let mut tuning = world.resource_mut::<Tuning>();
    tuning.name_warnings.replace(warnings);
    tuning.are_names_checked = true;
}

fn slips(world: &mut World) -> Vec<TuningError> {
    // For each kind, the names of those that have it, by their folded form.
    let holders: HashMap<&str, HashMap<String, String>> = (SettingsTypes::of(world).iter())
        .map(|kind| {
            (kind.name, groups_of(world, kind).into_keys().map(|it| (folded(&it), it)).collect())
        })
        .collect();
    let in_use: HashSet<&String> = holders.values().flat_map(HashMap::keys).collect();
    let (tuning, mut comparisons) = (world.resource::<Tuning>(), 0);
    let unused =
        tuning.unused.iter().flat_map(|(name, kinds)| kinds.iter().map(move |it| (name, it)));
    let causes = unused.filter_map(|(name, kind)| {
        let names = holders.get(kind.as_str()).filter(|names| !names.is_empty())?;
        let (plain, lack) = (folded(name), format!("nothing named {name:?} has a `{kind}`"));
        let meant = names.get(&plain).map(String::as_str).or_else(|| {
            comparisons += names.len();
            (comparisons <= MOST_COMPARISONS)
                .then(|| nearest(name, names.values().map(String::as_str)))?
        });
        let other = || names.values().min_by_key(|it| (strsim::levenshtein(it, name), *it));
        match meant {
            Some(meant) => Some(format!("{lack}. Did you mean {meant:?}?")),
            None if in_use.contains(&plain) => {
                Some(format!("{lack}. Put it under {:?}, which has", other()?))
            }
            None => None,
        }
    });
    causes.take(MOST_DOUBTS).map(|cause| TuningError::new(&tuning.path, cause)).collect()
}
