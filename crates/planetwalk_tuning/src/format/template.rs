//! Writes the text of a new tuning file, which lists the game's own values as comments to start from.

use std::collections::BTreeSet;

use bevy::{prelude::*, reflect::TypeRegistry};
use planetwalk_core::settings::{SettingsType, SettingsTypes};

use super::{edit::quoted, parse::VERSION, values};
use crate::{Tuning, groups_of};

const HEADING: &str = "\
// Tuning for bevy_planetwalk, in metres, seconds, kilograms and radians.
// A commented setting has the game's own value. Uncomment it to change that.
";
/// No more names are listed once the text has this many bytes. Nobody would read a longer file.
const MAX_TEMPLATE_BYTES: usize = 64 << 10;

/// The text of a new file. Names that have tuned settings come first, so that they are the last to be cut off by the
/// size limit.
pub(crate) fn new_file(world: &mut World) -> String {
    let kinds = SettingsTypes::of(world);
    let holders: Vec<_> = kinds.iter().map(|kind| groups_of(world, kind)).collect();
    let (types, tuning) = (world.resource::<AppTypeRegistry>().read(), world.resource::<Tuning>());
    let names = holders.iter().flatten().map(|(name, _)| (!tuning.has_settings_for(name), name));

    let mut text = format!("{HEADING}(\n    version: {VERSION},\n    settings: {{\n");
    for (_, name) in BTreeSet::from_iter(names) {
        if text.len() > MAX_TEMPLATE_BYTES {
            break;
        }
        text += &format!("        {}: (\n", quoted(name));
        for (kind, holders) in kinds.iter().zip(&holders) {
            if let Some(current) = holders.get(name).and_then(|&entity| (kind.get)(world, entity)) {
                write_settings_type(
                    &mut text,
                    kind,
                    current,
                    |key| tuning.get(name, key).is_some(),
                    &types,
                );
            }
        }
        text += "        ),\n";
    }
    text + "    },\n)\n"
}

/// Appends one settings type to `text`, with a commented-out line for each setting that is not tuned.
fn write_settings_type(
    text: &mut String,
    kind: &SettingsType,
    current: &dyn PartialReflect,
    is_tuned: impl Fn(&str) -> bool,
    types: &TypeRegistry,
) {
    let indent = |depth: usize| "    ".repeat(3 + depth);
    // The structs whose brackets are open, outermost first.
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
