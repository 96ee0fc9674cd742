//! A widget for any reflected value. Numbers get their unit and range from their field's
//! attributes, and what has no numbers to show is left to bevy-inspector-egui.

use bevy::{
    prelude::*,
    reflect::{
        ReflectMut, TypeInfo, TypeRegistry,
        attributes::CustomAttributes,
        enums::{DynamicEnum, DynamicVariant, Enum, VariantInfo},
        list::DynamicList,
        structs::DynamicStruct,
        tuple::DynamicTuple,
    },
};
use bevy_egui::egui;
use bevy_inspector_egui::reflect_inspector::ui_for_value;
use planetwalk_core::settings::{FINITE, Slider, ValidRange};

/// How to show the numbers in one field.
#[derive(Clone)]
pub(crate) struct Scale {
    allowed: ValidRange,
    dial: Option<Slider>,
}

impl Scale {
    pub fn of(attributes: &CustomAttributes) -> Self {
        Self {
            allowed: attributes.get().cloned().unwrap_or(FINITE),
            dial: attributes.get().copied(),
        }
    }

    /// `self`, unless a field inside says more.
    fn within(&self, attributes: &CustomAttributes) -> Self {
        if attributes.is_empty() { self.clone() } else { Self::of(attributes) }
    }

    fn unit(&self) -> &'static str {
        self.dial.map_or("", |dial| dial.unit)
    }

    /// Shown units for each stored one.
    fn factor(&self) -> f32 {
        if self.unit().starts_with('°') { 1.0_f32.to_degrees() } else { 1.0 }
    }

    /// In shown units. A typed number may lie outside it.
    fn slider_range(&self) -> Option<ValidRange> {
        let (low, high) =
            (self.allowed.start() * self.factor(), self.allowed.end() * self.factor());
        let top = self.dial.map_or(high, |dial| dial.top.min(high));
        (top < 1e6).then_some(low.max(-top)..=top)
    }
}

/// A doc comment as plain text.
pub(crate) fn tooltip(docs: Option<&str>) -> String {
    let text = docs.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    let mut pieces = text.split("](");
    let first = pieces.next().unwrap_or_default();
    let after_links = pieces.map(|piece| piece.split_once(')').map_or(piece, |(_, rest)| rest));
    [first].into_iter().chain(after_links).collect::<String>().replace(['[', ']', '`'], "")
}

/// Returns whether the value was changed.
pub(crate) fn edit(
    ui: &mut egui::Ui,
    value: &mut dyn PartialReflect,
    scale: &Scale,
    types: &TypeRegistry,
) -> bool {
    if let Some(number) = value.try_downcast_mut::<f32>() {
        return edit_number(ui, number, scale, true);
    }
    if let Some(vector) = value.try_downcast_mut::<Vec2>() {
        return edit_vector(ui, vector.as_mut(), scale);
    }
    if let Some(vector) = value.try_downcast_mut::<Vec3>() {
        return edit_vector(ui, vector.as_mut(), scale);
    }
    match value.reflect_mut() {
        ReflectMut::Enum(choice) => ui.vertical(|ui| edit_enum(ui, choice, scale, types)).inner,
        _ => ui_for_value(value, ui, types),
    }
}

fn edit_vector(ui: &mut egui::Ui, numbers: &mut [f32], scale: &Scale) -> bool {
    let edit_all = |ui: &mut egui::Ui| {
        numbers
            .iter_mut()
            .fold(false, |changed, number| edit_number(ui, number, scale, false) | changed)
    };
    ui.horizontal(edit_all).inner
}

fn edit_number(ui: &mut egui::Ui, number: &mut f32, scale: &Scale, with_slider: bool) -> bool {
    let before = *number * scale.factor();
    let mut shown = before;
    let suffix = format!(" {}", scale.unit());
    let suffix = if scale.unit().starts_with('°') { suffix.trim() } else { suffix.trim_end() };
    match scale.slider_range() {
        Some(range) if with_slider => ui.add(
            egui::Slider::new(&mut shown, range)
                .suffix(suffix)
                .clamping(egui::SliderClamping::Never),
        ),
        range => {
            let speed = range.map_or(0.05, |range| range.end() / 200.0);
            ui.add(egui::DragValue::new(&mut shown).suffix(suffix).speed(speed))
        }
    };
    let is_changed = shown != before && shown.is_finite();
    if is_changed {
        *number = (shown / scale.factor()).max(*scale.allowed.start()).min(*scale.allowed.end());
    }
    is_changed
}

fn edit_enum(
    ui: &mut egui::Ui,
    choice: &mut dyn Enum,
    scale: &Scale,
    types: &TypeRegistry,
) -> bool {
    let Some(info) = choice.get_represented_enum_info() else {
        return false;
    };
    let mut changed = false;
    egui::ComboBox::from_id_salt("variant").selected_text(choice.variant_name()).show_ui(
        ui,
        |ui| {
            for variant in info.iter() {
                let is_current = variant.name() == choice.variant_name();
                let mut option = ui.selectable_label(is_current, variant.name());
                if variant.docs().is_some() {
                    option = option.on_hover_text(tooltip(variant.docs()));
                }
                if option.clicked() && !is_current {
                    changed = choice.try_apply(&starting_variant(variant, scale, types)).is_ok();
                }
            }
        },
    );
    for index in 0..choice.field_len() {
        let (name, docs, attributes) = match info.variant_at(choice.variant_index()) {
            Some(VariantInfo::Struct(fields)) => fields
                .field_at(index)
                .map(|field| (field.name(), field.docs(), field.custom_attributes())),
            Some(VariantInfo::Tuple(fields)) => {
                fields.field_at(index).map(|field| ("", None, field.custom_attributes()))
            }
            _ => None,
        }
        .map_or(("", None, None), |(name, docs, attributes)| (name, docs, Some(attributes)));
        let (Some(value), Some(attributes)) = (choice.field_at_mut(index), attributes) else {
            continue;
        };
        if !name.is_empty() {
            ui.weak(name.replace('_', " ")).on_hover_text(tooltip(docs));
        }
        changed |= ui.push_id(index, |ui| edit(ui, value, &scale.within(attributes), types)).inner;
    }
    changed
}

/// The variant with values that are in range, which zeros often aren't.
fn starting_variant(variant: &VariantInfo, scale: &Scale, types: &TypeRegistry) -> DynamicEnum {
    let start = |info: Option<&TypeInfo>, attributes| -> Box<dyn PartialReflect> {
        let scale = scale.within(attributes);
        let number = scale.slider_range().map_or(1.0, |range| 0.2 * range.end() / scale.factor());
        let default = info.and_then(|info| types.get_type_data::<ReflectDefault>(info.type_id()));
        match (info, default) {
            (Some(info), _) if info.is::<f32>() => Box::new(number),
            (Some(info), _) if info.is::<Vec3>() && scale.dial.is_some() => {
                Box::new(Vec3::splat(number))
            }
            (Some(info), _) if info.is::<Vec3>() => Box::new(Vec3::NEG_Y),
            (_, Some(default)) => default.default().into_partial_reflect(),
            _ => Box::new(DynamicList::default()),
        }
    };
    let fields = match variant {
        VariantInfo::Unit(_) => DynamicVariant::Unit,
        VariantInfo::Tuple(fields) => {
            let values =
                fields.iter().map(|field| start(field.type_info(), field.custom_attributes()));
            values.collect::<DynamicTuple>().into()
        }
        VariantInfo::Struct(fields) => {
            let values = fields
                .iter()
                .map(|field| (field.name(), start(field.type_info(), field.custom_attributes())));
            values.collect::<DynamicStruct>().into()
        }
    };
    DynamicEnum::new(variant.name(), fields)
}

#[cfg(test)]
mod tests {
    use bevy::reflect::Typed;
    use planetwalk_core::settings::{FRACTION, POSITIVE, out_of_range, slider};

    use super::*;

    fn assert_every_variant_can_be_chosen<T: Enum + Typed>(mut value: T) {
        let scale = Scale { allowed: FINITE, dial: None };
        for variant in T::type_info().as_enum().unwrap().iter() {
            value.apply(&starting_variant(variant, &scale, &TypeRegistry::new()));
            assert_eq!(
                (value.variant_name(), out_of_range(&value, &FINITE)),
                (variant.name(), None)
            );
        }
    }

    #[test]
    fn every_variant_starts_in_range() {
        #[derive(Reflect)]
        enum Shape {
            Point,
            Down(Vec3),
            Wire(Vec<Vec3>),
            Ball(#[reflect(@POSITIVE)] f32),
            Room {
                #[reflect(@POSITIVE, @slider(9.0, "m"))]
                size: Vec3,
                #[reflect(@FRACTION)]
                fill: f32,
            },
        }
        assert_every_variant_can_be_chosen(Shape::Point);
        assert_every_variant_can_be_chosen(None::<f32>);
    }

    #[test]
    fn a_tooltip_has_no_markup() {
        assert_eq!(
            tooltip(Some(" A jump that is [cut](A::b)\n at [`once`].")),
            "A jump that is cut at once."
        );
    }
}
