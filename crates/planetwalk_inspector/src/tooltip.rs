//! Turns the doc comment of a setting into its tooltip.

/// Converts a doc comment to one line of plain text, without link targets, square brackets or backticks.
pub(crate) fn tooltip(docs: Option<&str>) -> String {
    let text = docs.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    let mut pieces = text.split("](");
    let first = pieces.next().unwrap_or_default();
    let after_links = pieces.map(|piece| piece.split_once(')').map_or(piece, |(_, rest)| rest));
    [first].into_iter().chain(after_links).collect::<String>().replace(['[', ']', '`'], "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tooltip_has_no_markup() {
        assert_eq!(
            tooltip(Some(" A jump that is [cut](A::b)\n at [`once`].")),
            "A jump that is cut at once."
        );
    }
}
