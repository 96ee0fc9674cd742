//! Reads, checks, compares and writes the value of one setting.

use std::sync::Arc;

use bevy::{
    prelude::*,
    reflect::{
        TypeRegistry,
        serde::{TypedReflectDeserializer, TypedReflectSerializer},
    },
};
use planetwalk_core::settings::{FINITE, Setting, Slider, ValidRange, out_of_range};
use planetwalk_ron::slip_in_value;
use ron::{Options, extensions::Extensions, ser::PrettyConfig};

pub(crate) type Value = Arc<dyn PartialReflect>;

/// An angle that is this many times beyond its slider's end was probably meant as degrees.
const FAR_BEYOND: f32 = 4.0;

/// Whether both are missing or both are equal.
pub(crate) fn same(a: Option<&Value>, b: Option<&Value>) -> bool {
    match (a, b) {
        // Through the `Arc`, which would otherwise be compared itself.
        (Some(a), Some(b)) => Arc::ptr_eq(a, b) || (**a).reflect_partial_eq(&**b) == Some(true),
        _ => a.is_none() && b.is_none(),
    }
}

pub(crate) fn to_text(
    value: &dyn PartialReflect,
    types: &TypeRegistry,
) -> Result<String, ron::Error> {
    let one_line = PrettyConfig::new().depth_limit(0);
    ron::ser::to_string_pretty(&TypedReflectSerializer::new(value, types), one_line)
}

/// `attributes` are the file's own, such as `#![enable(unwrap_newtypes)]`.
pub(crate) fn from_text(
    setting: &Setting,
    (attributes, text): (&str, &str),
    types: &TypeRegistry,
) -> Result<Value, String> {
    let key = &setting.key;
    let registration = (types.get(setting.field.type_id()))
        .ok_or_else(|| format!("`{key}` can't be read from a file"))?;
    let loose = Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .from_str_seed(
            &[attributes, text].concat(),
            TypedReflectDeserializer::new(registration, types),
        )
        .map_err(|error| {
            // Bevy's `debug` feature adds its own call stack.
            let said = error.code.to_string();
            let said = said.split(" (stack: ").next().unwrap_or_default();
            let slip = slip_in_value(text).map(|slip| format!("; {slip}"));
            format!("`{key}`: {said}{}", slip.unwrap_or_default())
        })?;
    let whole = registration.data::<ReflectFromReflect>().and_then(|it| it.from_reflect(&*loose));
    let value = whole.map_or(loose, |whole| whole.into_partial_reflect());
    fault_in(setting, &*value).map_or(Ok(value.into()), Err)
}

/// What is wrong with `value` for this setting.
pub(crate) fn fault_in(setting: &Setting, value: &dyn PartialReflect) -> Option<String> {
    let (key, field) = (&setting.key, setting.field);
    if value.try_as_reflect().is_none_or(|value| value.as_any().type_id() != field.type_id()) {
        return Some(format!("`{key}` needs a whole `{}`", field.ty().short_path()));
    }
    let allowed: &ValidRange = field.get_attribute().unwrap_or(&FINITE);
    let cause = out_of_range(value, allowed)?;
    let advice = angle_in(setting, value).map(|(angle, _)| match angle.to_radians() {
        meant if allowed.contains(&meant) => format!(". {}", in_radians(angle)),
        _ => ". Angles are in radians".to_owned(),
    });
    Some(format!("`{key}` {cause}{}", advice.unwrap_or_default()))
}

/// Why a value that is allowed is probably not what was meant.
pub(crate) fn doubt_about(setting: &Setting, value: &dyn PartialReflect) -> Option<String> {
    let (angle, dial) = angle_in(setting, value)?;
    (angle.to_degrees() > FAR_BEYOND * dial.top && angle <= dial.top).then(|| {
        format!(
            "`{}` is {:.0}{}. {}",
            setting.key,
            angle.to_degrees(),
            dial.unit,
            in_radians(angle)
        )
    })
}

fn in_radians(degrees: f32) -> String {
    format!("Angles are in radians: for {degrees}°, write {:.4}", degrees.to_radians())
}

fn angle_in(setting: &Setting, value: &dyn PartialReflect) -> Option<(f32, Slider)> {
    let dial = setting.field.get_attribute::<Slider>().filter(|dial| dial.is_angle())?;
    let optional = || *value.try_downcast_ref::<Option<f32>>()?;
    Some((value.try_downcast_ref().copied().or_else(optional)?, *dial))
}
