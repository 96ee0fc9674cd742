//! Rules, with which a game gives properties to the objects whose names match a pattern.

use planetwalk_core::spelling::{closest, did_you_mean};
use serde_json::Value;

use super::schema::{NAMES, Properties, known_name};
use crate::physics_description::NodePlan;

/// One call of [`GltfLevel::rule`](crate::GltfLevel::rule).
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule {
    pub pattern: String,
    pub property: String,
    pub value: String,
}

/// A rule whose property and value are valid.
pub(super) struct CheckedRule {
    pattern: Vec<char>,
    property: &'static str,
    value: Value,
}

/// Returns the rules that can be applied to `nodes`, and adds a warning for each other one.
pub(super) fn check(
    rules: &[Rule],
    nodes: &[NodePlan],
    warnings: &mut Vec<String>,
) -> Vec<CheckedRule> {
    let names = || nodes.iter().map(|node| node.name.as_str());
    let suggest =
        |name: Option<&str>| name.map(|it| format!(". Did you mean `{it}`?")).unwrap_or_default();
    let check_rule = |rule: &Rule| {
        let property = known_name(&rule.property).ok_or_else(|| {
            let suggestion = suggest(closest(&rule.property, NAMES));
            format!("its property `{}` is unknown{suggestion}", rule.property)
        })?;
        let (pattern, value) = (lower_case(&rule.pattern), Value::from(rule.value.as_str()));
        Properties::default()
            .set(property, &value)
            .map_err(|cause| format!("its `{property}` of {value} {cause}"))?;
        if !names().any(|name| matches(&pattern, &lower_case(name))) {
            let suggestion = suggest(did_you_mean(rule.pattern.trim_matches('*'), names()));
            return Err(format!("no node's name matches it{suggestion}"));
        }
        Ok(CheckedRule { pattern, property, value })
    };
    let checked = rules.iter().filter_map(|rule| {
        let warn = |cause| warnings.push(format!("Rule `{}` does nothing: {cause}", rule.pattern));
        check_rule(rule).map_err(warn).ok()
    });
    checked.collect()
}

/// Sets the properties of the rules that match any of an object's `names`. Later rules overwrite earlier ones.
pub(super) fn apply<'n>(
    rules: &[CheckedRule],
    names: impl Iterator<Item = &'n str>,
    properties: &mut Properties,
) {
    if rules.is_empty() {
        return;
    }
    let names: Vec<_> = names.map(lower_case).collect();
    for rule in rules.iter().filter(|rule| names.iter().any(|name| matches(&rule.pattern, name))) {
        _ = properties.set(rule.property, &rule.value);
    }
}

fn lower_case(text: &str) -> Vec<char> {
    text.chars().flat_map(char::to_lowercase).collect()
}

/// Whether the whole `name` matches a glob `pattern`, in which `*` stands for any characters and `?` for one.
///
/// After a mismatch only the latest `*` takes another character, so the time is at most the product of the lengths.
fn matches(mut pattern: &[char], mut name: &[char]) -> bool {
    let mut after_star: Option<(&[char], &[char])> = None;
    loop {
        (pattern, name) = match (pattern, name, after_star) {
            ([], [], _) => return true,
            (['*', rest @ ..], _, _) => *after_star.insert((rest, name)),
            ([wanted, rest @ ..], [found, tail @ ..], _) if wanted == found || *wanted == '?' => {
                (rest, tail)
            }
            (_, _, Some((rest, [_, tail @ ..]))) => *after_star.insert((rest, tail)),
            _ => return false,
        };
    }
}
