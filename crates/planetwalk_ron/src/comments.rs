//! Finds the comments inside a value, so that they can be kept when the value is replaced or removed.

use ron2::ast::{Comment, Expr, StructBody, StructField, Trivia, TupleElement};

/// All the comments inside `value`, at any depth, in the order of the text.
pub fn comments_in<'t>(value: &'t Expr<'t>) -> Vec<&'t Comment<'t>> {
    // The trivia (whitespace and comments) directly inside a value, and the values nested in it.
    type Parts<'t> = (Vec<&'t Trivia<'t>>, Vec<&'t Expr<'t>>);
    fn field_parts<'t>(ends: [&'t Trivia<'t>; 2], all: &'t [StructField<'t>]) -> Parts<'t> {
        let trivia =
            all.iter().flat_map(|it| [&it.leading, &it.pre_colon, &it.post_colon, &it.trailing]);
        (trivia.chain(ends).collect(), all.iter().map(|it| &it.value).collect())
    }
    fn element_parts<'t>(ends: [&'t Trivia<'t>; 2], all: &'t [TupleElement<'t>]) -> Parts<'t> {
        let trivia = all.iter().flat_map(|it| [&it.leading, &it.trailing]);
        (trivia.chain(ends).collect(), all.iter().map(|it| &it.expr).collect())
    }
    let (trivia, inner): Parts = match value {
        Expr::AnonStruct(it) => field_parts([&it.leading, &it.trailing], &it.fields),
        Expr::Tuple(it) => element_parts([&it.leading, &it.trailing], &it.elements),
        Expr::Struct(named) => match &named.body {
            Some(StructBody::Fields(it)) => field_parts([&it.leading, &it.trailing], &it.fields),
            Some(StructBody::Tuple(it)) => element_parts([&it.leading, &it.trailing], &it.elements),
            None => Parts::default(),
        },
        Expr::Seq(list) => {
            let trivia = list.items.iter().flat_map(|it| [&it.leading, &it.trailing]);
            let items = list.items.iter().map(|it| &it.expr);
            (trivia.chain([&list.leading, &list.trailing]).collect(), items.collect())
        }
        Expr::Map(map) => {
            let all = map.entries.iter();
            let trivia =
                all.flat_map(|it| [&it.leading, &it.pre_colon, &it.post_colon, &it.trailing]);
            let values = map.entries.iter().flat_map(|it| [&it.key, &it.value]);
            (trivia.chain([&map.leading, &map.trailing]).collect(), values.collect())
        }
        Expr::Option(option) => (option.value.as_ref())
            .map_or_else(Parts::default, |it| (vec![&it.leading, &it.trailing], vec![&it.expr])),
        _ => Parts::default(),
    };
    let own = trivia.into_iter().flat_map(|piece| &piece.comments);
    let mut all: Vec<_> = own.chain(inner.into_iter().flat_map(comments_in)).collect();
    all.sort_by_key(|comment| comment.span.start_offset);
    all
}
