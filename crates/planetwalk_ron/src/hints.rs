//! Recognises the mistakes that people commonly make when they type RON. A parser only says which token it expected,
//! whereas a hint says what to write instead.

use crate::error::split_line_at;

/// How many characters after a syntax error are searched for a character that doesn't belong in RON.
const LOOKAHEAD_CHARS: usize = 40;

/// The likely cause of a syntax error that the parser reported at the byte `offset`.
pub(crate) fn hint_at(text: &str, offset: usize) -> Option<String> {
    let (before, after) = split_line_at(text, offset);
    // The parser stops at the offending character or just after it, so the word before the error is searched too.
    let last_word = before.rsplit([' ', ':', '(', '\t']).next().unwrap_or_default();
    let nearby: String = last_word.chars().chain(after.chars().take(LOOKAHEAD_CHARS)).collect();
    // Any character is allowed in a string or a comment, so the search ends where one begins.
    let code = nearby.split(['"', '/']).next().unwrap_or_default();
    let starts_with_digit = |text: &str| text.starts_with(|it: char| it.is_ascii_digit());
    let splits_number = before.strip_suffix(',').is_some_and(|whole| {
        whole.ends_with(|it: char| it.is_ascii_digit()) && starts_with_digit(after)
    });
    let hint = code.chars().find_map(hint_for_character);
    hint.filter(|_| !splits_number).or(splits_number.then(|| DECIMAL_COMMA_HINT.to_owned()))
}

/// The likely reason why the text of a value could not be deserialised as the type that it should have.
pub fn hint_for_value(value: &str) -> Option<String> {
    let word = value.split('(').next().unwrap_or_default();
    let meant = match word.to_ascii_lowercase().as_str() {
        "none" | "null" | "nil" => "None",
        "true" | "yes" | "on" => "true",
        "false" | "no" | "off" => "false",
        "some" => "Some",
        _ => word,
    };
    let has_comma = value
        .as_bytes()
        .windows(3)
        .any(|three| three[0].is_ascii_digit() && three[1] == b',' && three[2].is_ascii_digit());
    if meant != word {
        Some(format!("`{word}` is written `{meant}`"))
    } else if value.trim_matches('"').parse::<f32>().is_ok() && value.starts_with('"') {
        Some("a number is written without quotes".to_owned())
    } else {
        has_comma.then(|| DECIMAL_COMMA_HINT.to_owned())
    }
}

const DECIMAL_COMMA_HINT: &str =
    "a decimal comma separates two values here: write a point, as in `0.5`";

/// Advice for a character that comes from another file format, a word processor or an input method. Returns `None` for
/// any other character.
fn hint_for_character(character: char) -> Option<String> {
    let advice = match character {
        '#' => return Some("`#` starts no comment here: write `//`".to_owned()),
        '°' | 'º' => {
            return Some("angles are in radians, and are written without `°`".to_owned());
        }
        '=' => "follows a name in other formats: write `:`",
        ';' => "ends nothing here: write `,`",
        '\u{a0}' | '\u{202f}' => "is a no-break space: write a plain one",
        '\u{3000}' => "is a full-width space: write a plain one",
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => "is invisible: delete it",
        '\u{2000}'..='\u{200a}' | '\u{205f}' => "is a typographic space: write a plain one",
        '\u{2010}'..='\u{2015}' | '\u{2212}' => "is a dash: write `-`",
        '\u{2018}'..='\u{201f}' | '«' | '»' | '\'' => "is not a plain quote: write `\"`",
        '\u{ff01}'..='\u{ff5e}' => "is a full-width character: write the plain one",
        _ => return None,
    };
    let code = u32::from(character);
    Some(if character.is_ascii() {
        format!("`{character}` {advice}")
    } else {
        format!("U+{code:04X} {advice}")
    })
}
