//! What is wrong, and where.

/// So many characters are shown on each side of a fault in a long line.
const SHOWN: usize = 60;

/// What is wrong at one byte of a file's text.
pub struct Fault {
    /// That byte.
    pub at: usize,
    /// What is wrong.
    pub cause: String,
}

/// Where a fault is, as an editor counts.
pub struct Place {
    /// From 1.
    pub line: usize,
    /// From 1.
    pub column: usize,
    /// The text round it, unless its line is blank.
    pub shown: Option<String>,
}

impl Fault {
    /// A fault at this byte.
    pub fn new(at: usize, cause: impl ToString) -> Self {
        Self { at, cause: cause.to_string() }
    }

    /// Where it is in the text that it was found in.
    pub fn place(&self, text: &str) -> Place {
        let (before, after) = line_round(text, self.at);
        let column = before.chars().count();
        let shown =
            before.chars().skip(column.saturating_sub(SHOWN)).chain(after.chars().take(SHOWN));
        let shown: String = shown.map(|it| if it.is_control() { ' ' } else { it }).collect();
        Place {
            line: text[..text.floor_char_boundary(self.at)].matches('\n').count() + 1,
            column: column + 1,
            shown: Some(shown.trim_ascii().to_owned()).filter(|shown| !shown.is_empty()),
        }
    }
}

/// The line that holds a byte: up to that, and from there on.
pub fn line_round(text: &str, at: usize) -> (&str, &str) {
    let (before, after) = text.split_at(text.floor_char_boundary(at));
    let before = before.rsplit('\n').next().unwrap_or_default();
    (before.trim_start_matches('\u{feff}'), after.lines().next().unwrap_or_default())
}
