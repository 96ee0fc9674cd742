//! Matches the bones of two skeletons by name, whatever prefix each has.

use bevy::platform::collections::HashMap;
use planetwalk_core::spelling::fold_case;

/// For each of the `target` names, the index of the `source` name that is the same bone. Both lists have parents first.
pub(super) fn match_bones(target: &[String], source: &[String]) -> Vec<Option<usize>> {
    let [target, source] = [target, source].map(|names| {
        let names = Vec::from_iter(names.iter().map(|name| normalise(name)));
        let prefix = common_prefix(&names);
        let stripped = Vec::from_iter(
            names.iter().map(|name| name.strip_prefix(prefix).unwrap_or(name).to_owned()),
        );
        [names, stripped]
    });
    let pairings = target.iter().flat_map(|target| {
        source.iter().map(move |source| {
            // A mesh may have the name of a bone, and is deeper in the hierarchy or later in it.
            let mut indices = HashMap::<&str, usize>::from_iter(
                source.iter().map(String::as_str).zip(0..source.len()).rev(),
            );
            indices.remove("");
            Vec::from_iter(target.iter().map(|name| indices.remove(name.as_str())))
        })
    });
    pairings.rev().max_by_key(|pairing| pairing.iter().flatten().count()).unwrap_or_default()
}

/// Drops a namespace, as in `mixamorig:Hips`, and ignores letter case and separators.
fn normalise(name: &str) -> String {
    let mut name = fold_case(name.rsplit([':', '|']).next().unwrap_or_default());
    name.retain(char::is_alphanumeric);
    name
}

/// The longest prefix that most of the names have.
fn common_prefix(names: &[String]) -> &str {
    let mut sorted =
        Vec::from_iter(names.iter().map(String::as_str).filter(|name| !name.is_empty()));
    sorted.sort_unstable();
    // Names with the same prefix are neighbours, so any majority includes the middle one.
    let middle = sorted.get(sorted.len() / 2).copied().unwrap_or_default();
    let is_common = |prefix: &&str| {
        2 * sorted.iter().filter(|name| name.starts_with(*prefix)).count() > sorted.len()
    };
    middle
        .char_indices()
        .map(|(end, _)| &middle[..end])
        .take_while(is_common)
        .last()
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_case_and_separators_do_not_matter() {
        let named = |prefix: &str, names: [&str; 4]| names.map(|name| format!("{prefix}{name}"));
        for (target, source) in
            [("", "mixamorig:"), ("mixamorig", ""), ("mixamorig1_", "DEF-"), ("", "")]
        {
            let target = named(target, ["Hips", "LeftFoot", "Tail", "Spine1"]);
            let source = named(source, ["spine_1", "hips", "left foot", "RightFoot"]);
            assert_eq!(match_bones(&target, &source), [Some(1), Some(2), None, Some(0)]);
        }
    }
}
