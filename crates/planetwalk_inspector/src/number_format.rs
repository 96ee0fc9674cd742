//! The unit and the range with which the panel shows a number.

use bevy::reflect::attributes::CustomAttributes;
use planetwalk_core::settings::{FINITE, Slider, ValidRange};

/// A range that ends at this value or above, in display units, counts as unbounded and gets no slider.
const MAX_SLIDER_END: f32 = 1e6;

/// How to show the numbers in one settings field, as given by the field's `#[reflect(@…)]` attributes.
#[derive(Clone)]
pub(crate) struct NumberFormat {
    /// The valid values, in stored units.
    pub allowed: ValidRange,
    /// The display unit and the upper end of the slider, if the field names them.
    pub slider: Option<Slider>,
}

impl NumberFormat {
    pub fn of(attributes: &CustomAttributes) -> Self {
        Self {
            allowed: attributes.get().cloned().unwrap_or(FINITE),
            slider: attributes.get().copied(),
        }
    }

    /// The format of a field inside an enum variant: the field's own if it has attributes, and otherwise this one.
    pub fn for_inner_field(&self, attributes: &CustomAttributes) -> Self {
        if attributes.is_empty() { self.clone() } else { Self::of(attributes) }
    }

    pub fn unit(&self) -> &'static str {
        self.slider.map_or("", |slider| slider.unit)
    }

    /// The factor from stored units to display units. Angles are stored in radians and shown in degrees.
    pub fn display_factor(&self) -> f32 {
        if self.unit().starts_with('°') { 1.0_f32.to_degrees() } else { 1.0 }
    }

    /// The slider's range in display units, or `None` if the number is unbounded. A number that the user types in may
    /// lie outside the slider's range.
    pub fn slider_range(&self) -> Option<ValidRange> {
        let (low, high) = (
            self.allowed.start() * self.display_factor(),
            self.allowed.end() * self.display_factor(),
        );
        let top = self.slider.map_or(high, |slider| slider.max.min(high));
        (top < MAX_SLIDER_END).then_some(low.max(-top)..=top)
    }
}
