//! Reads and validates one field of an item. In each function, `source` is the field's value as the file writes it.

use planetwalk_ron::hint_for_value;
use ron::{Options, Value, extensions::Extensions};
use serde::de::DeserializeOwned;
use unicode_normalization::UnicodeNormalization;

use crate::names::{is_printable, is_within};

const MAX_VALUE: u32 = 1_000_000;
/// The most characters in an item's id or name.
const MAX_NAME_CHARS: usize = 40;
/// The characters that people use as thousands or decimal separators.
pub(super) const SEPARATORS: [char; 7] = [',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}'];

/// Deserialises a value, with `Some(…)` optional.
pub(super) fn read<T: DeserializeOwned>(source: &str) -> Option<T> {
    Options::default().with_default_extension(Extensions::IMPLICIT_SOME).from_str(source).ok()
}

/// Reads a string that is not blank.
pub(super) fn text(field: &str, source: &str) -> Result<String, String> {
    match read::<Option<String>>(source).flatten() {
        Some(text) if !text.trim().is_empty() => Ok(text),
        None if source.contains('\\') => {
            Err(format!("a backslash in its `{field}` is written `\\\\`"))
        }
        _ => Err(format!("its `{field}` must be some text in double quotes")),
    }
}

/// Reads a string that is not blank and has at most [`MAX_NAME_CHARS`] characters.
pub(super) fn label(field: &str, source: &str) -> Result<String, String> {
    let text = Some(text(field, source)?).filter(|text| is_within(text, MAX_NAME_CHARS));
    text.ok_or_else(|| format!("its `{field}` is longer than {MAX_NAME_CHARS} characters"))
}

/// Reads an item's name. The format allows any text, so a character that can't be printed becomes a space.
pub(super) fn name(source: &str) -> Result<String, String> {
    Ok(label("name", source)?.nfc().map(|it| if is_printable(it) { it } else { ' ' }).collect())
}

/// Reads an item's value: a whole number from 0 to [`MAX_VALUE`], in any notation that RON has.
pub(super) fn value(source: &str) -> Result<u32, String> {
    let number = match read::<Option<Value>>(source).flatten() {
        Some(Value::Number(number)) => number.into_f64(),
        _ => f64::NAN,
    };
    let rule = format!("its `value` must be a whole number from 0 to {MAX_VALUE}");
    if let Some(digits) = strip_thousands_separators(source) {
        Err(format!("{rule}, with nothing between the thousands: for {source}, write {digits}"))
    } else if number.fract() == 0.0 && (0.0..=f64::from(MAX_VALUE)).contains(&number) {
        Ok(number as u32)
    } else {
        let hint = hint_for_value(source).filter(|_| source.starts_with('"'));
        Err(rule + &hint.map(|hint| format!("; {hint}")).unwrap_or_default())
    }
}

/// The bare digits of a number that seems to have thousands separators, such as `1.000` or `12,500`. RON would read
/// such a number differently from how many people mean it.
fn strip_thousands_separators(source: &str) -> Option<String> {
    let bare =
        source.trim_start_matches("Some(").trim_end_matches(')').trim().trim_start_matches('+');
    let groups = Vec::from_iter(bare.split(SEPARATORS));
    let (first, rest) = groups.split_first()?;
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && !rest.is_empty()
        && rest.iter().all(|group| group.len() == 3);
    Some(groups.concat())
        .filter(|digits| is_grouped && digits.bytes().all(|byte| byte.is_ascii_digit()))
}
