//! Reads a tuning file. Every check is made while the parser is at the place, so that it can name it.

use std::{fmt, path::Path};

use bevy::reflect::{ReflectFromReflect, TypeRegistry, serde::TypedReflectDeserializer};
use ron::{Options, extensions::Extensions, value::RawValue};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Visitor};

use crate::{
    Kinds, Setting, TuningError,
    kinds::OPTIONAL,
    tuning::{Group, Groups, VERSION, Value},
};

pub(crate) fn parse(
    path: &Path,
    text: &str,
    kinds: &Kinds,
    types: &TypeRegistry,
) -> Result<Groups, TuningError> {
    let mut groups = Groups::new();
    let reader = Reader { kinds, types, place: Place::File(&mut groups) };
    Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .from_str_seed(text.trim_start_matches('\u{feff}'), reader)
        .map_err(|error| TuningError {
            place: Some((error.span.end.line, error.span.end.col)),
            ..TuningError::new(path, error.code)
        })?;
    Ok(groups)
}

struct Reader<'a> {
    kinds: &'a Kinds,
    types: &'a TypeRegistry,
    place: Place<'a>,
}

enum Place<'a> {
    File(&'a mut Groups),
    Names(&'a mut Groups),
    /// The settings of one name whose keys begin with a prefix.
    Under(&'a mut Group, String),
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.place {
            Place::Names(_) => deserializer.deserialize_map(self),
            _ => deserializer.deserialize_struct("", &[], self),
        }
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("named fields")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { kinds, types, mut place } = self;
        let mut seen: Vec<String> = Vec::new();
        loop {
            let key = match place {
                Place::Names(_) => map.next_key::<String>()?,
                _ => map.next_key_seed(FieldName)?,
            };
            let Some(key) = key else {
                return Ok(());
            };
            if seen.contains(&key) {
                return Err(A::Error::custom(format!("`{key}` is given twice")));
            }
            let inner = match (&mut place, key.as_str()) {
                (Place::File(_), "version") => map.next_value_seed(Version).map(|()| None)?,
                (Place::File(groups), "settings") => Some(Place::Names(groups)),
                (Place::File(_), _) => return Err(unknown(&key, ["version", "settings"])),
                (Place::Names(groups), _) => {
                    Some(Place::Under(groups.entry(key.clone()).or_default(), String::new()))
                }
                (Place::Under(group, prefix), _) => {
                    read_field(&mut map, group, prefix, &key, kinds, types)?
                }
            };
            if let Some(place) = inner {
                map.next_value_seed(Reader { kinds, types, place })?;
            }
            seen.push(key);
        }
    }
}

/// Reads the field's value, or returns where to go on if it holds more fields.
fn read_field<'a, 'de, A: MapAccess<'de>>(
    map: &mut A,
    group: &'a mut Group,
    prefix: &str,
    field: &str,
    kinds: &Kinds,
    types: &TypeRegistry,
) -> Result<Option<Place<'a>>, A::Error> {
    let key = format!("{prefix}{field}");
    let settings = kinds.0.iter().flat_map(|kind| &kind.settings);
    let mut known: Vec<_> = settings
        .filter_map(|setting| setting.key.strip_prefix(prefix)?.split('.').next())
        .collect();
    known.dedup();
    if let Some(setting) = kinds.setting(&key) {
        group.values.insert(key, map.next_value_seed(SettingValue { setting, types })?);
    } else if known.contains(&field) {
        return Ok(Some(Place::Under(group, key + ".")));
    } else if OPTIONAL.contains(&key.as_str()) {
        group.unread.insert(key, map.next_value::<Box<RawValue>>()?.trim().get_ron().to_owned());
    } else {
        return Err(unknown(&key, known));
    }
    Ok(None)
}

struct Version;

impl<'de> DeserializeSeed<'de> for Version {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match <u32 as serde::Deserialize>::deserialize(deserializer)? {
            VERSION => Ok(()),
            other => Err(D::Error::custom(format!(
                "format version {other} is unknown: this build reads version {VERSION}"
            ))),
        }
    }
}

fn unknown<'a, E: Error>(key: &str, known: impl IntoIterator<Item = &'a str>) -> E {
    E::custom(format!(
        "unknown field `{key}`: expected one of {}",
        Vec::from_iter(known).join(", ")
    ))
}

struct FieldName;

impl<'de> DeserializeSeed<'de> for FieldName {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for FieldName {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the name of a field")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<String, E> {
        Ok(name.to_owned())
    }
}

struct SettingValue<'a> {
    setting: &'a Setting,
    types: &'a TypeRegistry,
}

impl<'de> DeserializeSeed<'de> for SettingValue<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        let Self { setting, types } = self;
        let unreadable =
            || D::Error::custom(format!("`{}` can't be read from a file", setting.key));
        let registration = types.get(setting.field.type_id()).ok_or_else(unreadable)?;
        let loose = TypedReflectDeserializer::new(registration, types).deserialize(deserializer)?;
        let whole =
            registration.data::<ReflectFromReflect>().and_then(|from| from.from_reflect(&*loose));
        let value = whole.map_or(loose, |whole| whole.into_partial_reflect());
        setting.fault(&*value).map_or(Ok(value.into()), |cause| Err(D::Error::custom(cause)))
    }
}
