//! Reads one field of an item from its text in the file.

use planetwalk_ron::slip_in_value;
use ron::{Options, Value, extensions::Extensions};
use serde::de::DeserializeOwned;
use unicode_normalization::UnicodeNormalization;

use crate::names::{is_printable, is_within};

const GREATEST_VALUE: u32 = 1_000_000;
const LONGEST_NAME: usize = 40;
/// What people put between a number's digits.
pub(super) const SEPARATORS: [char; 7] = [',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}'];

pub(super) fn read<T: DeserializeOwned>(written: &str) -> Option<T> {
    Options::default().with_default_extension(Extensions::IMPLICIT_SOME).from_str(written).ok()
}

pub(super) fn text(field: &str, written: &str) -> Result<String, String> {
    match read::<Option<String>>(written).flatten() {
        Some(text) if !text.trim().is_empty() => Ok(text),
        None if written.contains('\\') => {
            Err(format!("a backslash in its `{field}` is written `\\\\`"))
        }
        _ => Err(format!("its `{field}` must be some text in double quotes")),
    }
}

pub(super) fn label(field: &str, written: &str) -> Result<String, String> {
    let text = Some(text(field, written)?).filter(|text| is_within(text, LONGEST_NAME));
    text.ok_or_else(|| format!("its `{field}` is longer than {LONGEST_NAME} characters"))
}

/// The format allows any text, so what can't be printed is shown as a space.
pub(super) fn name(written: &str) -> Result<String, String> {
    Ok(label("name", written)?.nfc().map(|it| if is_printable(it) { it } else { ' ' }).collect())
}

pub(super) fn value(written: &str) -> Result<u32, String> {
    let number = match read::<Option<Value>>(written).flatten() {
        Some(Value::Number(number)) => number.into_f64(),
        _ => f64::NAN,
    };
    let rule = format!("its `value` must be a whole number from 0 to {GREATEST_VALUE}");
    if let Some(digits) = without_thousands(written) {
        Err(format!("{rule}, with nothing between the thousands: for {written}, write {digits}"))
    } else if number.fract() == 0.0 && (0.0..=f64::from(GREATEST_VALUE)).contains(&number) {
        Ok(number as u32)
    } else {
        let slip = slip_in_value(written).filter(|_| written.starts_with('"'));
        Err(rule + &slip.map(|slip| format!("; {slip}")).unwrap_or_default())
    }
}

/// The digits of a number such as `1.000` or `12,500`, which means one thing in RON and another to many people.
fn without_thousands(written: &str) -> Option<String> {
    let bare =
        written.trim_start_matches("Some(").trim_end_matches(')').trim().trim_start_matches('+');
    let groups = Vec::from_iter(bare.split(SEPARATORS));
    let (first, rest) = groups.split_first()?;
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && !rest.is_empty()
        && rest.iter().all(|group| group.len() == 3);
    Some(groups.concat())
        .filter(|digits| is_grouped && digits.bytes().all(|byte| byte.is_ascii_digit()))
}
