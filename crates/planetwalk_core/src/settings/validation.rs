//! Validates settings through reflection, so that a new setting needs no validation code.
//!
//! Every `f32` must be finite. A field narrows that with a range attribute, as in `#[reflect(@POSITIVE)]`, which then
//! applies to every number inside the field. A [`Slider`] attribute says how the inspector shows it.

use std::ops::RangeInclusive;

use bevy::{
    ecs::{component::Mutable, entity_disabling::Disabled},
    prelude::*,
    reflect::{
        ReflectMut, ReflectRef, TypeInfo,
        enums::VariantInfo,
        structs::{Struct, StructInfo},
    },
};

use crate::{SettingError, Warnings};

/// The numbers that a setting may take.
pub type ValidRange = RangeInclusive<f32>;

/// The largest allowed magnitude. It leaves room to square and multiply settings without overflow.
const MAX_MAGNITUDE: f32 = 1e9;

/// The end of a warning about a setting that was repaired.
pub const REPAIRED: &str = "Using the nearest allowed value, or the default if it is not finite.";

/// A number of either sign.
pub const FINITE: ValidRange = -MAX_MAGNITUDE..=MAX_MAGNITUDE;
/// A number above zero.
pub const POSITIVE: ValidRange = 1e-6..=MAX_MAGNITUDE;
/// Zero or more.
pub const NON_NEGATIVE: ValidRange = 0.0..=MAX_MAGNITUDE;
/// A fraction from 0 to 1.
pub const FRACTION: ValidRange = 0.0..=1.0;
/// An angle up to a right angle.
pub const QUARTER_TURN: ValidRange = 0.0..=std::f32::consts::FRAC_PI_2;

/// The unit of a setting, and the greatest value that a slider for it should reach.
#[derive(Clone, Copy, Debug, Reflect)]
pub struct Slider {
    /// The unit that is shown. A setting shown in degrees is stored in radians.
    pub unit: &'static str,
    /// The slider's maximum, in the unit that is shown.
    pub max: f32,
}

impl Slider {
    /// Whether the setting is an angle, which is shown in degrees.
    pub fn is_angle(&self) -> bool {
        self.unit.starts_with('°')
    }
}

/// A [`Slider`], for `#[reflect(@slider(3.0, "m"))]`.
pub const fn slider(max: f32, unit: &'static str) -> Slider {
    Slider { unit, max }
}

/// The fields of a struct that groups further settings. `None` for other types, and for a vector, which is one
/// setting.
pub fn nested_settings(info: &'static TypeInfo) -> Option<&'static StructInfo> {
    info.as_struct().ok().filter(|_| !info.type_path().starts_with("glam::"))
}

/// Clamps each setting that is out of range, puts the default in place of each that is not finite, and
/// returns what was wrong.
pub fn repair<T: Struct + Default>(settings: &mut T) -> Vec<SettingError> {
    let mut errors = Vec::new();
    if out_of_range(settings, &FINITE).is_some() {
        repair_struct(settings, &T::default(), "", &mut errors);
    }
    errors
}

/// A system that repairs each new or changed `T`, and logs a warning for each repair.
pub fn validate<T: Component<Mutability = Mutable> + Struct + Default>(
    mut changed: Query<(Entity, &mut T), (Changed<T>, Allow<Disabled>)>,
    warnings: Warnings,
) {
    for (entity, mut settings) in &mut changed {
        for error in repair(settings.bypass_change_detection()) {
            warnings.once::<T>(entity, error, REPAIRED);
        }
    }
}

fn repair_struct(
    value: &mut dyn Struct,
    default: &dyn Struct,
    path: &str,
    errors: &mut Vec<SettingError>,
) {
    let Some(info) = value.get_represented_struct_info() else {
        return;
    };
    for (index, field) in info.iter().enumerate() {
        let (Some(value), Some(default)) = (value.field_at_mut(index), default.field_at(index))
        else {
            continue;
        };
        let allowed = field.get_attribute::<ValidRange>();
        let Some(cause) = out_of_range(value, allowed.unwrap_or(&FINITE)) else {
            continue;
        };
        let path = format!("{path}{}", field.name());
        let is_vector = value.try_downcast_ref::<Vec3>().is_some() || allowed.is_some();
        if let (ReflectMut::Struct(inner), ReflectRef::Struct(default), false) =
            (value.reflect_mut(), default.reflect_ref(), is_vector)
        {
            repair_struct(inner, default, &format!("{path}."), errors);
            continue;
        }
        if !clamp(value, allowed.unwrap_or(&FINITE)) {
            // Empty a list first. `apply` overwrites only as many items as the default has, and would keep the rest.
            if let ReflectMut::List(list) = value.reflect_mut() {
                list.drain();
            }
            value.apply(default);
        }
        errors.push(SettingError::new(path, cause));
    }
}

/// Clamps every number inside `value`. Returns whether all are finite.
fn clamp(value: &mut dyn PartialReflect, allowed: &ValidRange) -> bool {
    if let Some(number) = value.try_downcast_mut::<f32>() {
        let is_finite = number.is_finite();
        *number = number.clamp(*allowed.start(), *allowed.end());
        return is_finite;
    }
    let ranges: Vec<ValidRange> = parts_of(value, allowed).map(|(_, own)| own.clone()).collect();
    ranges.iter().enumerate().all(|(index, allowed)| {
        let part = match value.reflect_mut() {
            ReflectMut::Struct(fields) => fields.field_at_mut(index),
            ReflectMut::Enum(fields) => fields.field_at_mut(index),
            ReflectMut::List(items) => items.get_mut(index),
            _ => None,
        };
        part.is_none_or(|part| clamp(part, allowed))
    })
}

/// The fields or items of `value`, each with its valid range: its own range attribute if it has one, or else
/// `allowed`.
fn parts_of<'a>(
    value: &'a dyn PartialReflect,
    allowed: &'a ValidRange,
) -> impl Iterator<Item = (&'a dyn PartialReflect, &'a ValidRange)> {
    (0..).map_while(move |index| {
        let (part, own) = match value.reflect_ref() {
            ReflectRef::Struct(fields) => {
                let info = fields.get_represented_struct_info()?.field_at(index)?;
                (fields.field_at(index)?, info.get_attribute())
            }
            ReflectRef::Enum(fields) => {
                let own =
                    match fields.get_represented_enum_info()?.variant_at(fields.variant_index())? {
                        VariantInfo::Struct(info) => info.field_at(index)?.get_attribute(),
                        VariantInfo::Tuple(info) => info.field_at(index)?.get_attribute(),
                        VariantInfo::Unit(_) => None,
                    };
                (fields.field_at(index)?, own)
            }
            ReflectRef::List(items) => (items.get(index)?, None),
            _ => return None,
        };
        Some((part, own.unwrap_or(allowed)))
    })
}

/// Describes the first number inside `value` that is not allowed.
pub fn out_of_range(value: &dyn PartialReflect, allowed: &ValidRange) -> Option<String> {
    if let Some(number) = value.try_downcast_ref::<f32>() {
        let (low, high) = (allowed.start(), allowed.end());
        return (!allowed.contains(number))
            .then(|| format!("has the value {number:?}, which is not from {low:?} to {high:?}"));
    }
    parts_of(value, allowed).find_map(|(part, allowed)| out_of_range(part, allowed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Reflect, Default, Debug, PartialEq)]
    struct Inner {
        #[reflect(@FRACTION)]
        fraction: f32,
        kept: f32,
    }

    #[derive(Reflect, Default, Debug, PartialEq)]
    struct Outer {
        inner: Inner,
        #[reflect(@POSITIVE)]
        size: Option<f32>,
        points: Vec<Vec3>,
    }

    #[test]
    fn only_the_bad_settings_are_replaced() {
        let mut settings = Outer {
            inner: Inner { fraction: 2.0, kept: -7.0 },
            size: Some(-1.0),
            points: vec![Vec3::ONE, Vec3::NAN],
        };
        let fields: Vec<_> = repair(&mut settings).into_iter().map(|error| error.field).collect();
        assert_eq!(fields, ["inner.fraction", "size", "points"]);
        assert_eq!(
            settings,
            Outer { inner: Inner { fraction: 1.0, kept: -7.0 }, size: Some(1e-6), ..default() }
        );
    }
}
