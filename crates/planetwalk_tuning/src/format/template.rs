//! Begins a new file, with the game's own values as comments to start from.

use std::collections::BTreeSet;

use bevy::{prelude::*, reflect::TypeRegistry};
use planetwalk_core::settings::{SettingsType, SettingsTypes};

use crate::{Tuning, edit::quoted, groups_of, read::VERSION, values};

const HEADING: &str = "\
// Tuning for bevy_planetwalk, in metres, seconds, kilograms and radians.
// A commented setting has the game's own value. Uncomment it to change that.
";
/// Names are listed until the file has this many bytes. Nobody reads more.
const LONGEST_LISTING: usize = 64 << 10;

pub(crate) fn new_file(world: &mut World) -> String {
    let kinds = SettingsTypes::of(world);
    let holders: Vec<_> = kinds.iter().map(|kind| groups_of(world, kind)).collect();
    let (types, tuning) = (world.resource::<AppTypeRegistry>().read(), world.resource::<Tuning>());
    let names = holders.iter().flatten().map(|(name, _)| (!tuning.has_settings_for(name), name));

    let mut text = format!("{HEADING}(\n    version: {VERSION},\n    settings: {{\n");
    for (_, name) in BTreeSet::from_iter(names) {
        if text.len() > LONGEST_LISTING {
            break;
        }
        text += &format!("        {}: (\n", quoted(name));
        for (kind, holders) in kinds.iter().zip(&holders) {
            if let Some(current) = holders.get(name).and_then(|&entity| (kind.get)(world, entity)) {
                list_kind(&mut text, kind, current, |key| tuning.get(name, key).is_some(), &types);
            }
        }
        text += "        ),\n";
    }
    text + "    },\n)\n"
}

fn list_kind(
    text: &mut String,
    kind: &SettingsType,
    current: &dyn PartialReflect,
    is_tuned: impl Fn(&str) -> bool,
    types: &TypeRegistry,
) {
    let indent = |depth: usize| "    ".repeat(3 + depth);
    let mut open: Vec<&str> = Vec::new();
    let close = |text: &mut String, open: &mut Vec<&str>| {
        open.pop();
        *text += &format!("{}),\n", indent(open.len()));
    };
    for setting in kind.settings.iter().filter(|setting| !is_tuned(&setting.key)) {
        let Some(Ok(value)) = setting.of(current).map(|value| values::to_text(value, types)) else {
            continue;
        };
        let mut parents: Vec<_> = setting.key.split('.').collect();
        parents.pop();
        while !parents.starts_with(&open) {
            close(text, &mut open);
        }
        for parent in parents.into_iter().skip(open.len()) {
            *text += &format!("{}{parent}: (\n", indent(open.len()));
            open.push(parent);
        }
        *text += &format!("{}// {}: {value},\n", indent(open.len()), setting.field.name());
    }
    while !open.is_empty() {
        close(text, &mut open);
    }
}
