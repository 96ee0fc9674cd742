//! Checks settings through reflection, so that a new setting needs no checking code.
//!
//! Every `f32` must be finite. A field narrows that with a range, as in `#[reflect(@POSITIVE)]`,
//! which then holds for every number inside the field. A [`Dial`] says how to show it.

use std::ops::RangeInclusive;

use bevy::{
    ecs::component::Mutable,
    prelude::*,
    reflect::{
        ReflectMut, ReflectRef, TypeInfo,
        enums::VariantInfo,
        structs::{Struct, StructInfo},
    },
};

use crate::{Fault, Warnings};

/// The numbers that a setting may take.
pub type Allowed = RangeInclusive<f32>;

/// Leaves room to square and multiply settings without overflow.
const LARGEST: f32 = 1e9;

/// A number of either sign.
pub const FINITE: Allowed = -LARGEST..=LARGEST;
/// A number above zero.
pub const POSITIVE: Allowed = 1e-6..=LARGEST;
/// Zero or more.
pub const NON_NEGATIVE: Allowed = 0.0..=LARGEST;
/// A share, from nothing to all.
pub const SHARE: Allowed = 0.0..=1.0;
/// An angle up to a right angle.
pub const QUARTER_TURN: Allowed = 0.0..=std::f32::consts::FRAC_PI_2;

/// The unit of a setting, and the greatest value that a slider for it should reach.
#[derive(Clone, Copy, Debug, Reflect)]
pub struct Dial {
    /// The unit that is shown. A setting shown in degrees is stored in radians.
    pub unit: &'static str,
    /// In the unit that is shown.
    pub top: f32,
}

/// A [`Dial`], for `#[reflect(@dial(3.0, "m"))]`.
pub const fn dial(top: f32, unit: &'static str) -> Dial {
    Dial { unit, top }
}

/// The fields of a struct that holds settings of its own. A vector is one setting, and has none.
pub fn nested_settings(info: &'static TypeInfo) -> Option<&'static StructInfo> {
    info.as_struct().ok().filter(|_| !info.type_path().starts_with("glam::"))
}

/// Puts the default in place of each bad setting, and returns what was wrong.
pub fn repair<T: Struct + Default>(settings: &mut T) -> Vec<Fault> {
    let mut faults = Vec::new();
    if out_of_range(settings, &FINITE).is_some() {
        repair_struct(settings, &T::default(), "", &mut faults);
    }
    faults
}

/// A system that repairs each new or changed `T`, and warns about what it repaired.
pub fn check<T: Component<Mutability = Mutable> + Struct + Default>(
    mut changed: Query<(Entity, &mut T), Changed<T>>,
    warnings: Warnings,
) {
    for (entity, mut settings) in &mut changed {
        for fault in repair(settings.bypass_change_detection()) {
            warnings.once::<T>(entity, fault, "Using the default instead.");
        }
    }
}

fn repair_struct(
    value: &mut dyn Struct,
    default: &dyn Struct,
    path: &str,
    faults: &mut Vec<Fault>,
) {
    let Some(info) = value.get_represented_struct_info() else {
        return;
    };
    for (index, field) in info.iter().enumerate() {
        let (Some(value), Some(default)) = (value.field_at_mut(index), default.field_at(index))
        else {
            continue;
        };
        let allowed = field.get_attribute::<Allowed>();
        let Some(cause) = out_of_range(value, allowed.unwrap_or(&FINITE)) else {
            continue;
        };
        let path = format!("{path}{}", field.name());
        let is_vector = value.try_downcast_ref::<Vec3>().is_some() || allowed.is_some();
        match (value.reflect_mut(), default.reflect_ref()) {
            (ReflectMut::Struct(inner), ReflectRef::Struct(default)) if !is_vector => {
                repair_struct(inner, default, &format!("{path}."), faults);
                continue;
            }
            // Applying a list to a longer one would leave its tail.
            (ReflectMut::List(list), _) => drop(list.drain()),
            _ => {}
        }
        value.apply(default);
        faults.push(Fault::new(path, cause));
    }
}

/// Describes the first number inside `value` that is not allowed.
pub fn out_of_range(value: &dyn PartialReflect, allowed: &Allowed) -> Option<String> {
    if let Some(number) = value.try_downcast_ref::<f32>() {
        let (low, high) = (allowed.start(), allowed.end());
        return (!allowed.contains(number))
            .then(|| format!("has the value {number:?}, which is not from {low:?} to {high:?}"));
    }
    match value.reflect_ref() {
        ReflectRef::Struct(fields) => {
            let info = fields.get_represented_struct_info()?;
            info.iter().enumerate().find_map(|(index, field)| {
                out_of_range(fields.field_at(index)?, field.get_attribute().unwrap_or(allowed))
            })
        }
        ReflectRef::Enum(fields) => {
            let variant = fields.get_represented_enum_info()?.variant_at(fields.variant_index())?;
            (0..fields.field_len()).find_map(|index| {
                let own = match variant {
                    VariantInfo::Struct(info) => info.field_at(index)?.get_attribute(),
                    VariantInfo::Tuple(info) => info.field_at(index)?.get_attribute(),
                    VariantInfo::Unit(_) => None,
                };
                out_of_range(fields.field_at(index)?, own.unwrap_or(allowed))
            })
        }
        ReflectRef::List(items) => items.iter().find_map(|item| out_of_range(item, allowed)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Reflect, Default, Debug, PartialEq)]
    struct Inner {
        #[reflect(@SHARE)]
        share: f32,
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
            inner: Inner { share: 2.0, kept: -7.0 },
            size: Some(-1.0),
            points: vec![Vec3::ONE, Vec3::NAN],
        };
        let fields: Vec<_> = repair(&mut settings).into_iter().map(|fault| fault.field).collect();
        assert_eq!(fields, ["inner.share", "size", "points"]);
        assert_eq!(settings, Outer { inner: Inner { share: 0.0, kept: -7.0 }, ..default() });
    }
}
