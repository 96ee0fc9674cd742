//! Capital letters of five by five squares, for signs.

use bevy::prelude::*;

use crate::Model;

/// A to Z. Each number is a row, whose five bits run from left to right.
#[rustfmt::skip]
const LETTERS: [[u8; 5]; 26] = [
    [14, 17, 31, 17, 17], [30, 17, 30, 17, 30], [15, 16, 16, 16, 15], [30, 17, 17, 17, 30],
    [31, 16, 30, 16, 31], [31, 16, 30, 16, 16], [15, 16, 19, 17, 15], [17, 17, 31, 17, 17],
    [14, 4, 4, 4, 14], [7, 1, 1, 17, 14], [17, 18, 28, 18, 17], [16, 16, 16, 16, 31],
    [17, 27, 21, 17, 17], [17, 25, 21, 19, 17], [14, 17, 17, 17, 14], [30, 17, 30, 16, 16],
    [14, 17, 21, 18, 13], [30, 17, 30, 18, 17], [15, 16, 14, 1, 30], [31, 4, 4, 4, 4],
    [17, 17, 17, 17, 14], [17, 17, 17, 10, 4], [17, 17, 21, 27, 17], [17, 10, 4, 10, 17],
    [17, 10, 4, 4, 4], [31, 2, 4, 8, 31],
];

/// How wide a line of text is, in squares.
pub(crate) fn width(text: &str) -> f32 {
    6.0 * text.len() as f32 - 1.0
}

/// A line of text in squares of one metre, centred on the origin and facing +Z. Anything but a
/// letter is a gap.
pub(crate) fn line(text: &str, color: Color) -> Model {
    let mut model = Model::default();
    for (letter, place) in text.to_ascii_uppercase().bytes().zip(0_u8..) {
        let rows = LETTERS.get(usize::from(letter.wrapping_sub(b'A'))).unwrap_or(&[0; 5]);
        for (column, row) in (0..25_u8).map(|square| (square % 5, square / 5)) {
            if rows[usize::from(row)] & (16 >> column) != 0 {
                let x = 6.0 * f32::from(place) + f32::from(column) - 0.5 * width(text);
                let [a, b, c, d] = [Vec3::ZERO, Vec3::X, vec3(1.0, 1.0, 0.0), Vec3::Y]
                    .map(|corner| corner + vec3(x, 1.5 - f32::from(row), 0.0));
                model.triangle([a, b, c], color).triangle([a, c, d], color);
            }
        }
    }
    model
}
