//! Writes a tuning file.

use std::{collections::BTreeMap, fmt::Write};

use bevy::{
    prelude::*,
    reflect::{TypeRegistry, serde::TypedReflectSerializer},
};
use ron::ser::PrettyConfig;

use crate::{
    Kind, Kinds, Tuning, groups_of,
    tuning::{Group, VERSION},
};

const HEADING: &str = "\
// Tuning for bevy_planetwalk, in metres, seconds, kilograms and radians.
// A commented setting has the game's own value. Uncomment it to change that.
";

pub(crate) fn to_text(world: &mut World) -> Result<String, ron::Error> {
    let kinds = world.resource::<Kinds>().clone();
    let holders: Vec<_> = kinds.0.iter().map(|kind| groups_of(world, kind)).collect();
    let types = world.resource::<AppTypeRegistry>().read();
    let none = Group::default();
    let mut groups: BTreeMap<_, _> =
        holders.iter().flatten().map(|(name, _)| (name, &none)).collect();
    groups.extend(&world.resource::<Tuning>().groups);

    let mut text = format!("{HEADING}(\n    version: {VERSION},\n    settings: {{\n");
    for (name, group) in groups {
        writeln!(text, "        {}: (", ron::to_string(name)?)?;
        for (kind, holders) in kinds.0.iter().zip(&holders) {
            let current = holders.get(name).and_then(|&entity| (kind.get)(world, entity));
            write_kind(&mut text, kind, group, current, &types)?;
        }
        for (kind, unread) in &group.unread {
            writeln!(text, "            {kind}: {unread},")?;
        }
        text += "        ),\n";
    }
    Ok(text + "    },\n)\n")
}

fn write_kind(
    text: &mut String,
    kind: &Kind,
    group: &Group,
    current: Option<&dyn PartialReflect>,
    types: &TypeRegistry,
) -> Result<(), ron::Error> {
    let indent = |depth: usize| "    ".repeat(3 + depth);
    let one_line = PrettyConfig::new().depth_limit(0);
    let mut open: Vec<&str> = Vec::new();
    let close = |text: &mut String, open: &mut Vec<&str>| {
        open.pop();
        *text += &format!("{}),\n", indent(open.len()));
    };
    for setting in &kind.settings {
        let tuned = group.values.get(&setting.key).map(AsRef::as_ref);
        let Some(value) = tuned.or_else(|| setting.of(current?)) else {
            continue;
        };
        let value = TypedReflectSerializer::new(value, types);
        let value = match ron::ser::to_string_pretty(&value, one_line.clone()) {
            Err(_) if tuned.is_none() => continue,
            written => written?,
        };
        let mut parents: Vec<_> = setting.key.split('.').collect();
        parents.pop();
        while !parents.starts_with(&open) {
            close(text, &mut open);
        }
        for parent in parents.into_iter().skip(open.len()) {
            writeln!(text, "{}{parent}: (", indent(open.len()))?;
            open.push(parent);
        }
        let mark = if tuned.is_some() { "" } else { "// " };
        writeln!(text, "{}{mark}{}: {value},", indent(open.len()), setting.field.name())?;
    }
    while !open.is_empty() {
        close(text, &mut open);
    }
    Ok(())
}
