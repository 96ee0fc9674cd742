//! Settings are plain reflected structs, so a new setting needs no code beyond its field.
//!
//! - `tunable` lists the settings types, for tuning files and the inspector.
//! - `validation` reads each field's range from its attributes, and repairs values that are out of range.
//! - `warnings` tells the game about each repair, once.

mod tunable;
mod validation;
pub(crate) mod warnings;

pub use tunable::{Preset, RegisterTunable, Setting, SettingsType, SettingsTypes, add_presets};
pub use validation::{
    FINITE, FRACTION, NON_NEGATIVE, POSITIVE, QUARTER_TURN, REPAIRED, Slider, ValidRange,
    nested_settings, out_of_range, repair, slider, validate,
};
