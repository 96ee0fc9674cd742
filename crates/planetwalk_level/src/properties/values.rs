//! Parses the names and values of custom properties, in the many ways that people type them.

use planetwalk_core::spelling::closest;
use serde_json::Value;

/// Reduces a word to its lower-case letters and digits, so that case, spaces, hyphens and underscores don't count.
pub(super) fn normalise(word: &str) -> String {
    word.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Reads a finite number, which may be written as a string. An error message is worded to follow the property's name
/// and value in a sentence.
pub(super) fn parse_number(value: &Value) -> Result<f32, String> {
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

/// Reads a yes-or-no value: a boolean, 0 or 1, or a word such as `yes` or `off`.
pub(super) fn parse_bool(value: &Value) -> Option<bool> {
    match (value, parse_number(value)) {
        (Value::Bool(is_on), _) => Some(*is_on),
        (_, Ok(number)) => (number == 0.0 || number == 1.0).then_some(number == 1.0),
        (Value::String(text), _) => match normalise(text).as_str() {
            "yes" | "true" | "on" | "y" => Some(true),
            "no" | "false" | "off" | "n" | "none" => Some(false),
            _ => None,
        },
        _ => None,
    }
}

/// The value of a property that can be yes, no, or one of several keywords.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Choice<T> {
    /// The object doesn't have the property.
    #[default]
    Unset,
    No,
    Yes,
    Is(T),
}

impl<T: Copy> Choice<T> {
    /// Reads yes, no, or one of the `keywords`. The error for anything else lists them, and suggests the closest.
    pub fn parse(value: &Value, keywords: &[(&str, T)]) -> Result<Self, String> {
        let text = value.as_str().unwrap_or_default();
        let word = keywords.iter().find(|(word, _)| normalise(word) == normalise(text));
        match (parse_bool(value), word) {
            (Some(is_on), _) => Ok(if is_on { Self::Yes } else { Self::No }),
            (_, Some(word)) => Ok(Self::Is(word.1)),
            _ => {
                let known = || keywords.iter().map(|word| word.0).chain(["yes", "no"]);
                let suggestion = closest(text, known()).unwrap_or("yes");
                let all = known().collect::<Vec<_>>().join(", ");
                Err(format!("is none of {all}. Did you mean `{suggestion}`?"))
            }
        }
    }

    /// The chosen value, where `Yes` stands for `if_yes`. Returns `None` for `No` and `Unset`.
    pub fn resolve(self, if_yes: T) -> Option<T> {
        match self {
            Self::Yes => Some(if_yes),
            Self::Is(word) => Some(word),
            Self::Unset | Self::No => None,
        }
    }
}
