//! Deserialises, validates, compares and serialises the value of one setting, through reflection.

use std::sync::Arc;

use bevy::{
    prelude::*,
    reflect::{
        TypeRegistry,
        serde::{TypedReflectDeserializer, TypedReflectSerializer},
    },
};
use planetwalk_core::settings::{FINITE, Setting, Slider, ValidRange, out_of_range};
use planetwalk_ron::hint_for_value;
use ron::{Options, extensions::Extensions, ser::PrettyConfig};

/// The value of one setting, of any type.
pub(crate) type Value = Arc<dyn PartialReflect>;

/// An angle that is more than this many times its slider's maximum was probably written in degrees.
const DEGREES_SUSPICION_FACTOR: f32 = 4.0;

/// Whether two optional values are equal, or both missing.
pub(crate) fn values_equal(a: Option<&Value>, b: Option<&Value>) -> bool {
    match (a, b) {
        // Dereference first: `Arc` is reflected too, and would be compared in place of its content.
        (Some(a), Some(b)) => Arc::ptr_eq(a, b) || (**a).reflect_partial_eq(&**b) == Some(true),
        _ => a.is_none() && b.is_none(),
    }
}

/// Serialises a value as RON, on one line.
pub(crate) fn to_text(
    value: &dyn PartialReflect,
    types: &TypeRegistry,
) -> Result<String, ron::Error> {
    let one_line = PrettyConfig::new().depth_limit(0);
    ron::ser::to_string_pretty(&TypedReflectSerializer::new(value, types), one_line)
}

/// Deserialises and validates the value of `setting` from `text`. `attributes` are the RON attributes at the top of the
/// file, such as `#![enable(unwrap_newtypes)]`.
pub(crate) fn from_text(
    setting: &Setting,
    attributes: &str,
    text: &str,
    types: &TypeRegistry,
) -> Result<Value, String> {
    let key = &setting.key;
    let registration = (types.get(setting.field.type_id()))
        .ok_or_else(|| format!("`{key}` can't be read from a file"))?;
    let dynamic = Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .from_str_seed(
            &[attributes, text].concat(),
            TypedReflectDeserializer::new(registration, types),
        )
        .map_err(|error| {
            // Bevy's `debug` feature appends a type stack to the message, which means nothing to the file's author.
            let message = error.code.to_string();
            let message = message.split(" (stack: ").next().unwrap_or_default();
            let hint = hint_for_value(text).map(|hint| format!("; {hint}"));
            format!("`{key}`: {message}{}", hint.unwrap_or_default())
        })?;
    // The deserialiser may return a dynamic type. Convert it to the setting's concrete type.
    let concrete =
        registration.data::<ReflectFromReflect>().and_then(|it| it.from_reflect(&*dynamic));
    let value = concrete.map_or(dynamic, |concrete| concrete.into_partial_reflect());
    validation_error(setting, &*value).map_or(Ok(value.into()), Err)
}

/// Why `value` is not allowed for `setting`: it has the wrong type or is out of range. `None` if it is allowed.
pub(crate) fn validation_error(setting: &Setting, value: &dyn PartialReflect) -> Option<String> {
    let (key, field) = (&setting.key, setting.field);
    if value.try_as_reflect().is_none_or(|value| value.as_any().type_id() != field.type_id()) {
        return Some(format!("`{key}` needs a whole `{}`", field.ty().short_path()));
    }
    let allowed: &ValidRange = field.get_attribute().unwrap_or(&FINITE);
    let cause = out_of_range(value, allowed)?;
    let advice = angle_in(setting, value).map(|(angle, _)| match angle.to_radians() {
        radians if allowed.contains(&radians) => format!(". {}", radians_hint(angle)),
        _ => ". Angles are in radians".to_owned(),
    });
    Some(format!("`{key}` {cause}{}", advice.unwrap_or_default()))
}

/// A warning for an angle that is allowed, but so large that it was probably meant as degrees.
pub(crate) fn degrees_warning(setting: &Setting, value: &dyn PartialReflect) -> Option<String> {
    let (angle, slider) = angle_in(setting, value)?;
    (angle.to_degrees() > DEGREES_SUSPICION_FACTOR * slider.max && angle <= slider.max).then(|| {
        format!(
            "`{}` is {:.0}{}. {}",
            setting.key,
            angle.to_degrees(),
            slider.unit,
            radians_hint(angle)
        )
    })
}

fn radians_hint(degrees: f32) -> String {
    format!("Angles are in radians: for {degrees}°, write {:.4}", degrees.to_radians())
}

/// The angle in `value` and the setting's slider, if the setting is an `f32` or an `Option<f32>` angle.
fn angle_in(setting: &Setting, value: &dyn PartialReflect) -> Option<(f32, Slider)> {
    let slider = setting.field.get_attribute::<Slider>().filter(|slider| slider.is_angle())?;
    let optional = || *value.try_downcast_ref::<Option<f32>>()?;
    Some((value.try_downcast_ref().copied().or_else(optional)?, *slider))
}
