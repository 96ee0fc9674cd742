//! "Did you mean" suggestions for names that people type: level properties, tuning files and other RON files.
//!
//! This is the only place that measures edit distance, so that the same rule decides everywhere what a typo is:
//!
//! 1. Both names are normalised. Letter case, Unicode compatibility forms, spaces, hyphens and underscores are ignored.
//! 2. Names with different digits are different names: `guard 2` is no typo for `guard 1`.
//! 3. The edit distance is the optimal string alignment distance. Inserting, deleting or replacing a character is one
//!    edit, and so is swapping two neighbours.
//! 4. A typo has at most one edit for every four characters of the longer name, and never more than two.

use unicode_normalization::UnicodeNormalization;

/// A typo may have one edit for every so many characters of the name. With a smaller number, short unrelated words
/// would match.
const CHARS_PER_EDIT: usize = 4;
/// The most edits that a typo may have, however long the name is.
const MAX_EDITS: usize = 2;
/// [`closest`] compares only this many characters of each name, because the cost grows with the product of the lengths.
const MAX_COMPARED_CHARS: usize = 128;

/// Trims `name`, and folds its letter case and its Unicode compatibility forms (NFKC), such as full-width letters.
pub fn fold_case(name: &str) -> String {
    name.trim().nfkc().flat_map(char::to_lowercase).collect()
}

/// The known name that `typed` is probably a typo for, by the rule in the [module's overview](self).
///
/// If several qualify, the one with the fewest edits wins, and then the one that sorts first. So the result doesn't
/// depend on the order of `known`.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = normalise(typed);
    let typos =
        known.into_iter().filter_map(|name| Some((typo_edits(&typed, &normalise(name))?, name)));
    typos.min().map(|(_, name)| name)
}

/// The known name with the fewest edits from `typed`, however many those are. `None` only if `known` is empty.
///
/// Use this where `typed` is certainly wrong and one of `known` must replace it. Ties go to the name that sorts first.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let prefix =
        |name: &str| -> String { normalise(name).chars().take(MAX_COMPARED_CHARS).collect() };
    let typed = prefix(typed);
    known.into_iter().min_by_key(|name| (strsim::osa_distance(&typed, &prefix(name)), *name))
}

/// Folds the case of `name`, and removes the separators between its words.
fn normalise(name: &str) -> String {
    let mut name = fold_case(name);
    name.retain(|character| !(character.is_whitespace() || matches!(character, '-' | '_')));
    name
}

/// The edit distance between two normalised names, or `None` if they differ by more than a typo.
fn typo_edits(typed: &str, known: &str) -> Option<usize> {
    fn digits(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|character| character.is_numeric())
    }
    let (typed_length, known_length) = (typed.chars().count(), known.chars().count());
    let allowed = (typed_length.max(known_length) / CHARS_PER_EDIT).min(MAX_EDITS);
    // The distance is at least the difference in length, which is much cheaper to find.
    if typed_length.abs_diff(known_length) > allowed || !digits(typed).eq(digits(known)) {
        return None;
    }
    Some(strsim::osa_distance(typed, known)).filter(|edits| *edits <= allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_gets_the_name_that_was_meant() {
        for (typed, meant) in [
            ("colider", "collider"),
            ("Gravtiy", "gravity"),
            ("mas", "mass"),
            ("valeu", "value"),
            ("Walkr", "Walker"),
            ("Wlaker", "Walker"),
            ("cfa\u{e9}", "caf\u{e9}"),
            ("wlak_sped", "walk_speed"),
            ("gaurd 2", "guard 2"),
        ] {
            assert_eq!(did_you_mean(typed, ["water", meant, "spawn"]), Some(meant), "{typed}");
        }
    }

    #[test]
    fn case_letter_forms_and_separators_cost_no_edit() {
        for (typed, meant) in [
            (" ID ", "id"),
            ("\u{ff46}\u{ff4f}\u{ff56}", "fov"),
            ("Cafe\u{301}", "caf\u{e9}"),
            ("One-Wya", "one_way"),
            ("a b c", "abc"),
        ] {
            assert_eq!(did_you_mean(typed, [meant]), Some(meant), "{typed}");
        }
    }

    #[test]
    fn another_word_or_another_number_is_no_typo() {
        for (typed, known) in [
            ("camera 2", "camera 1"),
            ("guard", "guard 1"),
            ("boss", "caf\u{e9}"),
            ("worth", "value"),
            ("skein", "spawn"),
            ("leader", "ladder"),
            ("fog", "fov"),
            ("air_acceleration", "acceleration"),
            ("", "id"),
        ] {
            assert_eq!(did_you_mean(typed, [known]), None, "{typed}");
        }
    }

    #[test]
    fn the_fewest_edits_win_and_ties_do_not_depend_on_the_order() {
        assert_eq!(did_you_mean("colliders", ["collided", "collider"]), Some("collider"));
        for known in [["mast", "mass"], ["mass", "mast"]] {
            assert_eq!(did_you_mean("mask", known), Some("mass"));
            assert_eq!(closest("mask", known), Some("mass"));
        }
    }

    #[test]
    fn the_closest_name_is_found_however_far_it_is() {
        assert_eq!(closest("ys", ["yes", "no"]), Some("yes"));
        assert_eq!(closest("spehre", ["mesh", "sphere", "yes", "no"]), Some("sphere"));
        assert_eq!(closest("cley", ["concrete", "clay", "yes", "no"]), Some("clay"));
        assert_eq!(closest("caf\u{e9}", ["camera 1"]), Some("camera 1"));
        assert_eq!(closest(&"x".repeat(10_000), ["mesh", "box"]), Some("box"));
        assert_eq!(closest("box", []), None);
    }
}
