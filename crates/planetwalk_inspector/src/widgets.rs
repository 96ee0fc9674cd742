//! An egui editor for any reflected value.
//!
//! Numbers, vectors and enums are edited here, with the unit and range from their field's attributes. Every other type
//! is left to `bevy-inspector-egui`.

use bevy::{
    prelude::*,
    reflect::{
        ReflectMut, TypeInfo, TypeRegistry,
        enums::{DynamicEnum, DynamicVariant, Enum, VariantInfo},
        list::DynamicList,
        structs::DynamicStruct,
        tuple::DynamicTuple,
    },
};
use bevy_egui::egui;
use bevy_inspector_egui::reflect_inspector::ui_for_value;

use crate::{number_format::NumberFormat, tooltip::tooltip};

/// Shows the editor for `value`, and returns whether the user changed the value.
pub(crate) fn edit(
    ui: &mut egui::Ui,
    value: &mut dyn PartialReflect,
    format: &NumberFormat,
    types: &TypeRegistry,
) -> bool {
    if let Some(number) = value.try_downcast_mut::<f32>() {
        return edit_number(ui, number, format, true);
    }
    if let Some(vector) = value.try_downcast_mut::<Vec2>() {
        return edit_vector(ui, vector.as_mut(), format);
    }
    if let Some(vector) = value.try_downcast_mut::<Vec3>() {
        return edit_vector(ui, vector.as_mut(), format);
    }
    match value.reflect_mut() {
        ReflectMut::Enum(value) => ui.vertical(|ui| edit_enum(ui, value, format, types)).inner,
        _ => ui_for_value(value, ui, types),
    }
}

/// Shows a vector's components side by side as drag values, and returns whether the user changed one.
fn edit_vector(ui: &mut egui::Ui, numbers: &mut [f32], format: &NumberFormat) -> bool {
    let edit_all = |ui: &mut egui::Ui| {
        numbers
            .iter_mut()
            .fold(false, |changed, number| edit_number(ui, number, format, false) | changed)
    };
    ui.horizontal(edit_all).inner
}

/// Shows a number in its display unit, and returns whether the user changed it. The editor is a slider if `with_slider`
/// is set and the number has a slider range, and otherwise a drag value. Edits are clamped to the valid range.
fn edit_number(
    ui: &mut egui::Ui,
    number: &mut f32,
    format: &NumberFormat,
    with_slider: bool,
) -> bool {
    let before = *number * format.display_factor();
    let mut displayed = before;
    let suffix = format!(" {}", format.unit());
    let suffix = if format.unit().starts_with('°') { suffix.trim() } else { suffix.trim_end() };
    match format.slider_range() {
        Some(range) if with_slider => ui.add(
            egui::Slider::new(&mut displayed, range)
                .suffix(suffix)
                .clamping(egui::SliderClamping::Never),
        ),
        range => {
            let speed = range.map_or(0.05, |range| range.end() / 200.0);
            ui.add(egui::DragValue::new(&mut displayed).suffix(suffix).speed(speed))
        }
    };
    let is_changed = displayed != before && displayed.is_finite();
    // Write back only after an edit, because the round trip through degrees would change the last bits.
    if is_changed {
        *number = (displayed / format.display_factor())
            .max(*format.allowed.start())
            .min(*format.allowed.end());
    }
    is_changed
}

/// Shows a combo box of an enum's variants and an editor for each field of the current variant. Returns whether the
/// user changed anything.
fn edit_enum(
    ui: &mut egui::Ui,
    value: &mut dyn Enum,
    format: &NumberFormat,
    types: &TypeRegistry,
) -> bool {
    let Some(info) = value.get_represented_enum_info() else {
        return false;
    };
    let mut changed = false;
    egui::ComboBox::from_id_salt("variant").selected_text(value.variant_name()).show_ui(ui, |ui| {
        for variant in info.iter() {
            let is_current = variant.name() == value.variant_name();
            let mut option = ui.selectable_label(is_current, variant.name());
            if variant.docs().is_some() {
                option = option.on_hover_text(tooltip(variant.docs()));
            }
            if option.clicked() && !is_current {
                changed = value.try_apply(&initial_variant(variant, format, types)).is_ok();
            }
        }
    });
    for index in 0..value.field_len() {
        let (name, docs, attributes) = match info.variant_at(value.variant_index()) {
            Some(VariantInfo::Struct(fields)) => fields
                .field_at(index)
                .map(|field| (field.name(), field.docs(), field.custom_attributes())),
            Some(VariantInfo::Tuple(fields)) => {
                fields.field_at(index).map(|field| ("", None, field.custom_attributes()))
            }
            _ => None,
        }
        .map_or(("", None, None), |(name, docs, attributes)| (name, docs, Some(attributes)));
        let (Some(field), Some(attributes)) = (value.field_at_mut(index), attributes) else {
            continue;
        };
        if !name.is_empty() {
            ui.weak(name.replace('_', " ")).on_hover_text(tooltip(docs));
        }
        changed |= ui
            .push_id(index, |ui| edit(ui, field, &format.for_inner_field(attributes), types))
            .inner;
    }
    changed
}

/// The value that an enum gets when the user picks `variant`. Its fields start inside their valid ranges, which zeros
/// often aren't.
fn initial_variant(
    variant: &VariantInfo,
    format: &NumberFormat,
    types: &TypeRegistry,
) -> DynamicEnum {
    let initial_value = |info: Option<&TypeInfo>, attributes| -> Box<dyn PartialReflect> {
        let format = format.for_inner_field(attributes);
        // Numbers start a fifth of the way from zero to the end of their slider.
        let number =
            format.slider_range().map_or(1.0, |range| 0.2 * range.end() / format.display_factor());
        let default = info.and_then(|info| types.get_type_data::<ReflectDefault>(info.type_id()));
        match (info, default) {
            (Some(info), _) if info.is::<f32>() => Box::new(number),
            (Some(info), _) if info.is::<Vec3>() && format.slider.is_some() => {
                Box::new(Vec3::splat(number))
            }
            // A vector with no slider is taken to be a direction, and starts pointing down.
            (Some(info), _) if info.is::<Vec3>() => Box::new(Vec3::NEG_Y),
            (_, Some(default)) => default.default().into_partial_reflect(),
            _ => Box::new(DynamicList::default()),
        }
    };
    let fields = match variant {
        VariantInfo::Unit(_) => DynamicVariant::Unit,
        VariantInfo::Tuple(fields) => {
            let values = fields
                .iter()
                .map(|field| initial_value(field.type_info(), field.custom_attributes()));
            values.collect::<DynamicTuple>().into()
        }
        VariantInfo::Struct(fields) => {
            let values = fields.iter().map(|field| {
                (field.name(), initial_value(field.type_info(), field.custom_attributes()))
            });
            values.collect::<DynamicStruct>().into()
        }
    };
    DynamicEnum::new(variant.name(), fields)
}

#[cfg(test)]
mod tests {
    use bevy::reflect::Typed;
    use planetwalk_core::settings::{FINITE, FRACTION, POSITIVE, out_of_range, slider};

    use super::*;

    fn assert_every_variant_can_be_chosen<T: Enum + Typed>(mut value: T) {
        let format = NumberFormat { allowed: FINITE, slider: None };
        for variant in T::type_info().as_enum().unwrap().iter() {
            value.apply(&initial_variant(variant, &format, &TypeRegistry::new()));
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
}
