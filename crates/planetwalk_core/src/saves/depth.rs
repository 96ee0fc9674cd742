//! Refuses a stored value that nests too deeply, as it is deserialized.
//!
//! A game picks the format of its saves, and not every format has a limit of its own. With one such as postcard, a
//! damaged save would overflow the stack.

use std::cell::Cell;

use serde::{Deserialize, Deserializer, de::Error};

use crate::nesting::{MAX_NESTING, too_deep};

thread_local! {
    /// How many values are open on this thread. Derived implementations of `Deserialize` can't pass it along.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Puts the depth back when it is dropped, also if a deserializer panics.
struct Restore(usize);

impl Drop for Restore {
    fn drop(&mut self) {
        DEPTH.set(self.0);
    }
}

/// Deserializes the contents of a value, which are one level deeper than the value.
pub(super) fn nested<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let outer = Restore(DEPTH.replace(DEPTH.get() + 1));
    if outer.0 >= MAX_NESTING {
        return Err(D::Error::custom(too_deep()));
    }
    T::deserialize(deserializer)
}
