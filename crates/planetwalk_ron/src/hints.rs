//! Names the slips that people make when they type RON, where a parser only says what it expected.

use crate::line_round;

/// The likely cause of a fault that a parser found at this byte.
pub(crate) fn slip_at(text: &str, at: usize) -> Option<String> {
    let (before, after) = line_round(text, at);
    // A parser stops at the first character that it can't use, or just after it.
    let last_word = before.rsplit([' ', ':', '(', '\t']).next().unwrap_or_default();
    let near: String = last_word.chars().chain(after.chars().take(40)).collect();
    let code = near.split(['"', '/']).next().unwrap_or_default();
    let has_digit = |text: &str| text.starts_with(|it: char| it.is_ascii_digit());
    let splits_number = before
        .strip_suffix(',')
        .is_some_and(|whole| whole.ends_with(|it: char| it.is_ascii_digit()) && has_digit(after));
    let slip = code.chars().find_map(odd_character);
    slip.filter(|_| !splits_number).or(splits_number.then(|| DECIMAL_COMMA.to_owned()))
}

/// The likely cause for which the text of a value is not what its setting needs.
pub fn slip_in_value(value: &str) -> Option<String> {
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
        has_comma.then(|| DECIMAL_COMMA.to_owned())
    }
}

const DECIMAL_COMMA: &str = "a decimal comma separates two values here: write a point, as in `0.5`";

fn odd_character(found: char) -> Option<String> {
    let advice = match found {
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
    let code = u32::from(found);
    Some(if found.is_ascii() {
        format!("`{found}` {advice}")
    } else {
        format!("U+{code:04X} {advice}")
    })
}
