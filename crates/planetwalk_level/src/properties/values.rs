//! Understands names and values as people type them.

use serde_json::Value;

/// Letter case, spaces, hyphens and underscores don't count.
pub(super) fn plain(word: &str) -> String {
    word.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The known word that is most like `word`, and whether it is near enough to be a slip of the fingers.
pub(super) fn nearest<'k>(
    word: &str,
    known: impl Iterator<Item = &'k str>,
) -> Option<(&'k str, bool)> {
    let word: String = plain(word).chars().take(32).collect();
    let edits = known.map(|known| (strsim::osa_distance(&word, &plain(known)), known));
    let (edits, known) = edits.min_by_key(|it| it.0)?;
    Some((known, edits <= if known.len() > 5 { 2 } else { 1 }))
}

pub(super) fn number(value: &Value) -> Result<f32, String> {
    let number = match value {
        Value::String(text) if text.contains(',') => {
            return Err("has a comma: write a decimal point, and nothing between thousands".into());
        }
        Value::String(text) => text.trim().replace('−', "-").parse().ok(),
        _ => value.as_f64().map(|number| number as f32),
    };
    number
        .filter(|number| (number * number).is_finite())
        .ok_or_else(|| "is no finite number".into())
}

pub(super) fn switch(value: &Value) -> Option<bool> {
    match (value, number(value)) {
        (Value::Bool(is_on), _) => Some(*is_on),
        (_, Ok(number)) => (number == 0.0 || number == 1.0).then_some(number == 1.0),
        (Value::String(text), _) => match plain(text).as_str() {
            "yes" | "true" | "on" | "y" => Some(true),
            "no" | "false" | "off" | "n" | "none" => Some(false),
            _ => None,
        },
        _ => None,
    }
}

/// A property that is switched on or off, or is one of several words.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Choice<T> {
    #[default]
    Unsaid,
    No,
    Yes,
    Is(T),
}

impl<T: Copy> Choice<T> {
    pub fn of(value: &Value, words: &[(&str, T)]) -> Result<Self, String> {
        let text = value.as_str().unwrap_or_default();
        let word = words.iter().find(|(word, _)| plain(word) == plain(text));
        match (switch(value), word) {
            (Some(is_on), _) => Ok(if is_on { Self::Yes } else { Self::No }),
            (_, Some(word)) => Ok(Self::Is(word.1)),
            _ => {
                let known = || words.iter().map(|word| word.0).chain(["yes", "no"]);
                let meant = nearest(text, known()).map_or("yes", |it| it.0);
                let all = known().collect::<Vec<_>>().join(", ");
                Err(format!("is none of {all}. Did you mean `{meant}`?"))
            }
        }
    }

    /// What it comes to, if `Yes` means `usual`.
    pub fn or_usually(self, usual: T) -> Option<T> {
        match self {
            Self::Yes => Some(usual),
            Self::Is(word) => Some(word),
            Self::Unsaid | Self::No => None,
        }
    }
}
