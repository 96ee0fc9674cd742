//! Rules, with which a game gives properties to the objects whose names match a pattern.

use gltf::Document;
use planetwalk_core::spelling::{closest, did_you_mean};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::{
    schema::{NAMES, Properties, known_name},
    values::Choice,
};
use crate::physics_description::{NodePlan, lineage};

/// One call of [`GltfLevel::rule`](crate::GltfLevel::rule).
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule {
    pub pattern: String,
    pub property: String,
    pub value: String,
}

/// A rule whose property and value are valid.
pub(super) struct CheckedRule {
    /// For each node, whether the rule is for it.
    is_target: Vec<bool>,
    property: &'static str,
    value: Value,
}

/// Returns the rules that can be applied to `nodes`, and adds a warning for each other one.
pub(super) fn check(
    rules: &[Rule],
    document: &Document,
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
        let (pattern, value) = (fold(&rule.pattern), Value::from(rule.value.as_str()));
        let mut set = Properties::default();
        set.set(property, &value)
            .map_err(|cause| format!("its `{property}` of {value} {cause}"))?;
        let is_match = Vec::from_iter(names().map(|name| matches(&pattern, &fold(name))));
        if !is_match.contains(&true) {
            let suggestion = suggest(did_you_mean(rule.pattern.trim_matches('*'), names()));
            return Err(format!("no node's name matches it{suggestion}"));
        }
        let is_target = match property {
            "body" | "mass" => whole_objects(nodes, &is_match),
            "trigger" | "water" | "ladder" | "one_way" => meshes_of(document, nodes, &is_match),
            _ if matches!(set.collider, Choice::Is(_)) => meshes_of(document, nodes, &is_match),
            _ => is_match,
        };
        Ok(CheckedRule { is_target, property, value })
    };
    let checked = rules.iter().filter_map(|rule| {
        let warn = |cause| warnings.push(format!("Rule `{}` does nothing: {cause}", rule.pattern));
        check_rule(rule).map_err(warn).ok()
    });
    checked.collect()
}

/// The matches, with the meshes in a group in place of that group. A downloaded level often has its names on groups.
fn meshes_of(document: &Document, nodes: &[NodePlan], is_match: &[bool]) -> Vec<bool> {
    let has_mesh = Vec::from_iter(document.nodes().map(|node| node.mesh().is_some()));
    let mut is_target = is_match.to_vec();
    for mesh in (0..nodes.len()).filter(|node| has_mesh[*node]) {
        let ancestors = lineage(nodes, mesh).skip(1);
        for group in ancestors.filter(|node| is_match[*node] && !has_mesh[*node]) {
            (is_target[group], is_target[mesh]) = (false, true);
        }
    }
    is_target
}

/// The matches, without those that are pieces of another. Sketchfab and FBX converters give an object `Barrel` a child
/// for each material, such as `Barrel_Wood_0`, and a pattern for the one can hardly miss the other.
fn whole_objects(nodes: &[NodePlan], is_match: &[bool]) -> Vec<bool> {
    let is_piece_of = |node: &NodePlan, parent: usize| {
        let tail = node.name.strip_prefix(&nodes[parent].name).and_then(|it| it.strip_prefix('_'));
        let number = tail.and_then(|it| it.rsplit_once('_')).map(|(_material, number)| number);
        is_match[parent] && number.is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let is_piece = |node: &NodePlan| node.parent.is_some_and(|parent| is_piece_of(node, parent));
    nodes.iter().zip(is_match).map(|(node, is_match)| *is_match && !is_piece(node)).collect()
}

/// Sets the properties of the rules that are for any of these `nodes`. Later rules overwrite earlier ones.
pub(super) fn apply(rules: &[CheckedRule], nodes: [usize; 2], properties: &mut Properties) {
    for rule in rules.iter().filter(|rule| nodes.iter().any(|node| rule.is_target[*node])) {
        _ = properties.set(rule.property, &rule.value);
    }
}

/// Removes the differences of letter case and of Unicode composition.
fn fold(text: &str) -> Vec<char> {
    text.nfc().flat_map(char::to_lowercase).collect()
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
