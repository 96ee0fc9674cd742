//! The names of players, rooms and items, in any script.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory::*, UnicodeGeneralCategory};
use unicode_segmentation::UnicodeSegmentation;

/// A letter with its marks, or an emoji, is taken to need no more bytes than this on average.
const BYTES_PER_LETTER: usize = 12;

/// Whether it has no shape, but joins or varies its neighbours: as emoji, flags, Persian and Mongolian need.
fn only_shapes_others(found: char) -> bool {
    matches!(found, '\u{34f}' | '\u{180b}'..='\u{180f}' | '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0020}'..='\u{e007f}' | '\u{e0100}'..='\u{e01ef}')
}

/// Whether it can stand in one line of text, and leaves the rest of that line alone.
pub(crate) fn is_printable(found: char) -> bool {
    let is_filler = matches!(found, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}');
    let steers =
        matches!(found.general_category(), Control | Format | LineSeparator | ParagraphSeparator);
    only_shapes_others(found) || !(steers || is_filler)
}

/// Whether a reader would count no more than `letters` in it.
pub(crate) fn is_within(name: &str, letters: usize) -> bool {
    name.len() <= BYTES_PER_LETTER * letters && name.graphemes(true).count() <= letters
}

/// The same for names that differ only in case, spacing, or how their letters are composed.
pub(crate) fn folded(name: &str) -> String {
    let letters = name.chars().filter(|found| !only_shapes_others(*found));
    let folded: String =
        letters.nfd().default_case_fold().nfkd().default_case_fold().nfkd().collect();
    Vec::from_iter(folded.split_whitespace()).join(" ")
}

/// The name composed, and without spaces round it, if it is printable text of at most so many `letters`.
pub(crate) fn tidied(name: &str, letters: usize) -> Option<String> {
    let name = name.trim_matches(|found: char| found.general_category() == SpaceSeparator);
    (is_within(name, letters) && name.chars().all(is_printable) && !folded(name).is_empty())
        .then(|| name.nfc().collect())
}
