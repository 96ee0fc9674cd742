//! Finds the name that was meant.

use unicode_normalization::UnicodeNormalization;

/// The same for two names that differ only in case or in the form of their letters.
pub fn folded(name: &str) -> String {
    name.trim().nfkc().flat_map(char::to_lowercase).collect()
}

/// The known name that `typed` is a slip for. Another number makes another name, as in `guard 2`.
pub fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LETTERS_FOR_A_SLIP: usize = 4;
    const MOST_SLIPS: usize = 2;
    let digits = |name: &str| -> String { name.chars().filter(|it| it.is_numeric()).collect() };
    let typed = folded(typed);
    let allowed = (typed.chars().count() / LETTERS_FOR_A_SLIP).min(MOST_SLIPS);
    let alike = known.map(|name| (folded(name), name)).filter(|(own, _)| {
        own.len().abs_diff(typed.len()) <= 4 * allowed && digits(own) == digits(&typed)
    });
    let slips = alike.map(|(own, name)| (strsim::osa_distance(&own, &typed), name));
    slips.filter(|(slips, _)| *slips <= allowed).min().map(|(_, name)| name)
}
