//! Refuses JSON that nests too deeply, before it is parsed.

use planetwalk_core::nesting::{MAX_NESTING, too_deep};

use crate::GltfLevelError;

/// Checks a file's JSON. Any other fault is left to the parser.
pub(super) fn check(json: &[u8]) -> Result<(), GltfLevelError> {
    let (mut depth, mut is_in_string, mut bytes) = (0_usize, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' if is_in_string => _ = bytes.next(),
            _ if is_in_string => {}
            b'[' | b'{' if depth == MAX_NESTING => {
                return Err(GltfLevelError::limit_exceeded(format!("its {}", too_deep())));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}
