//! Warns of settings that reach no entity because they are filed under the wrong name.
//!
//! A name that no entity has may belong to one that is spawned later, so that alone gets no warning. There must be an
//! entity that was probably meant: either its name is nearly the same, or the name is in use but only entities of other
//! names have that settings type. A resource has only one name, so any other is wrong.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use bevy::{ecs::resource::IsResource, prelude::*};
use planetwalk_core::{
    settings::SettingsTypes,
    spelling::{closest, did_you_mean, fold_case},
};

use crate::{Tuning, TuningError, format::parse::MAX_WARNINGS, groups_of, names::RESOURCE_NAME};

/// The file's names are checked against the entities at most once in this much real time.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// One check stops searching for typos after this many comparisons of names. The limit is needed because each unused
/// name is compared with every entity's name.
const MAX_COMPARISONS: usize = 20_000;

/// Updates the warnings about names, if the file or the entities have changed since the last check.
pub(crate) fn check_names(world: &mut World, mut next_check: Local<Duration>) {
    let now = world.get_resource::<Time<Real>>().map_or(*next_check, Time::elapsed);
    if now < *next_check || world.resource::<Tuning>().are_names_checked {
        return;
    }
    *next_check = now + CHECK_INTERVAL;
    let warnings = if world.resource::<Tuning>().unused.is_empty() {
        vec![]
    } else {
        misnamed_settings(world)
    };
    let mut tuning = world.resource_mut::<Tuning>();
    tuning.name_warnings.replace(warnings);
    tuning.are_names_checked = true;
}

/// A warning for each unused settings type in the file that was probably meant for an entity of another name.
fn misnamed_settings(world: &mut World) -> Vec<TuningError> {
    // For each settings type, the names of the entities that have it, keyed by their case-folded form.
    let holders: HashMap<&str, HashMap<String, String>> = (SettingsTypes::of(world).iter())
        .map(|kind| {
            (kind.name, groups_of(world, kind).into_keys().map(|it| (fold_case(&it), it)).collect())
        })
        .collect();
    let mut resources = HashSet::new();
    for kind in SettingsTypes::of(world).iter() {
        if (kind.holders)(world).iter().any(|holder| world.get::<IsResource>(*holder).is_some()) {
            resources.insert(kind.name);
        }
    }
    let in_use: HashSet<&String> = holders.values().flat_map(HashMap::keys).collect();
    let (tuning, mut comparisons) = (world.resource::<Tuning>(), 0);
    let unused =
        tuning.unused.iter().flat_map(|(name, kinds)| kinds.iter().map(move |it| (name, it)));
    let causes = unused.filter_map(|(name, kind)| {
        let names = holders.get(kind.as_str()).filter(|names| !names.is_empty())?;
        let (folded_name, problem) =
            (fold_case(name), format!("nothing named {name:?} has a `{kind}`"));
        let suggestion = names.get(&folded_name).map(String::as_str).or_else(|| {
            comparisons += names.len();
            (comparisons <= MAX_COMPARISONS)
                .then(|| did_you_mean(name, names.values().map(String::as_str)))?
        });
        let closest_holder = || closest(name, names.values().map(String::as_str));
        match suggestion {
            Some(suggestion) => Some(format!("{problem}. Did you mean {suggestion:?}?")),
            None if resources.contains(kind.as_str()) => {
                Some(format!("{problem}. It is a resource, so put it under {RESOURCE_NAME:?}"))
            }
            None if in_use.contains(&folded_name) => {
                Some(format!("{problem}. Put it under {:?}, which has", closest_holder()?))
            }
            None => None,
        }
    });
    causes.take(MAX_WARNINGS).map(|cause| TuningError::new(&tuning.path, cause)).collect()
}
