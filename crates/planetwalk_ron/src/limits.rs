//! Finds how much of a text is safe to parse.
//!
//! `ron2` goes on after an error, and at its own limit on depth it goes round in circles until memory runs out. So it
//! is given no text that could take it there. Its tree also has hundreds of bytes for each token.

use planetwalk_core::nesting::MAX_NESTING;
// Only the parser's own lexer is sure to agree with it on what is in a string or a comment.
use ron2::__internal::Lexer;

use crate::SourceError;

/// The most tokens that a text may have. A name, a value, a comment and a punctuation mark are one each.
const MAX_TOKENS: usize = 4_000_000;

/// The first bracket that the parser must not go past, if there is one, with what is wrong there. Fails if there are too
/// many tokens before it.
///
/// That bracket is too deep, or it closes in the wrong place. The parser would skip such a one and stay inside, so it
/// could get deeper than the brackets are.
pub(crate) fn first_bad_bracket(text: &str) -> Result<Option<SourceError>, SourceError> {
    let (mut closers, mut previous) = (Vec::new(), ["", ""]);
    // The lexer recurses to skip comments, unless it is asked for them.
    let tokens = Lexer::new(text).with_trivia(true).filter(|token| !token.text.trim().is_empty());
    for (count, token) in tokens.enumerate() {
        let error = |cause: String| SourceError::new(token.span.start_offset, cause);
        match token.text {
            "(" => closers.push(")"),
            "[" => closers.push("]"),
            "{" => closers.push("}"),
            ")" | "]" | "}" => {
                let is_value_due = matches!(previous, [_, ":"] | ["Some", "("]);
                if is_value_due || closers.pop() != Some(token.text) {
                    return Ok(Some(error(format!("unexpected `{}`", token.text))));
                }
            }
            _ => {}
        }
        if closers.len() > MAX_NESTING {
            let cause = format!("brackets nest deeper than the recursion limit of {MAX_NESTING}");
            return Ok(Some(error(cause)));
        }
        if count >= MAX_TOKENS {
            return Err(error(format!("there are more than the limit of {MAX_TOKENS} tokens")));
        }
        if !token.kind.is_trivia() {
            previous = [previous[1], token.text];
        }
    }
    Ok(None)
}
