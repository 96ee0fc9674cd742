//! Converts a reflected value to a tree of named fields, and back.
//!
//! The tree says what each value is, so it can be read without the type, and from formats that store no names.

use std::{any::TypeId, borrow::Cow, collections::BTreeMap, time::Duration};

use bevy::{
    prelude::*,
    reflect::{
        NamedField, ReflectRef, TypeInfo, UnnamedField,
        array::DynamicArray,
        enums::{DynamicEnum, DynamicVariant, EnumInfo, VariantInfo},
        list::DynamicList,
        map::{DynamicMap, Map},
        set::{DynamicSet, Set},
        structs::DynamicStruct,
        tuple::DynamicTuple,
        tuple_struct::DynamicTupleStruct,
    },
};

#[cfg(feature = "serde")]
use super::depth::nested;
use crate::nesting::{MAX_NESTING, too_deep};

/// An attribute for a field that is an array of bytes with zero-padded text in it.
#[derive(Reflect)]
pub struct SavedAsText;

const UNHASHABLE: &str = "has a map or a set whose keys aren't text, integers or entities";

type Fields = BTreeMap<String, SavedValue>;

/// A stored value. This is a stored format: variants may only be added, at the end.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(no_field_bounds)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[expect(missing_docs, reason = "most variants are named after their types")]
pub enum SavedValue {
    /// `None`. A `Some` is stored as the value inside it.
    Nothing,
    Bool(bool),
    Int(i64),
    Unsigned(u64),
    Float(f32),
    Double(f64),
    Text(String),
    Vector(Vec3),
    Rotation(Quat),
    /// The `id` of a [`SavedEntity`](super::SavedEntity).
    Entity(u64),
    /// A list, an array or a set, or the pairs of a map.
    List(#[cfg_attr(feature = "serde", serde(deserialize_with = "nested"))] Vec<SavedValue>),
    /// A struct or a tuple. Fields without names are numbered from "0".
    Struct(#[cfg_attr(feature = "serde", serde(deserialize_with = "nested"))] Fields),
    Variant(String, #[cfg_attr(feature = "serde", serde(deserialize_with = "nested"))] Fields),
    /// An infinite `f32`, and whether it is positive. JSON has no such number.
    Infinity(bool),
}

/// Calls the macro `$each` with the integer types.
macro_rules! with_integers {
    ($each:ident) => {
        $each!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize)
    };
}

fn is_option(info: &EnumInfo) -> bool {
    let path = info.type_path_table();
    (path.module_path(), path.ident()) == (Some("core::option"), Some("Option"))
}

impl SavedValue {
    /// Converts `value`, and calls `note` with each entity in it.
    ///
    /// # Errors
    /// If a number is NaN, reflection can't see into a type, or the value nests too deeply to be read again. The text
    /// follows "it".
    pub fn of(value: &dyn PartialReflect, note: &mut dyn FnMut(Entity)) -> Result<Self, String> {
        let saved = Self::convert(value, note)?;
        (saved.depth() <= MAX_NESTING)
            .then_some(saved)
            .ok_or_else(|| format!("has a field whose {}", too_deep()))
    }

    /// How many lists, structs and variants the innermost value is in.
    fn depth(&self) -> usize {
        let deepest = match self {
            Self::List(items) => items.iter().map(Self::depth).max(),
            Self::Struct(fields) | Self::Variant(_, fields) => {
                fields.values().map(Self::depth).max()
            }
            _ => return 0,
        };
        1 + deepest.unwrap_or(0)
    }

    fn convert(value: &dyn PartialReflect, note: &mut dyn FnMut(Entity)) -> Result<Self, String> {
        if let Some(plain) = Self::of_plain(value) {
            value.try_downcast_ref().copied().into_iter().for_each(note);
            return plain.check_finite().map(|()| plain);
        }
        let mut fields = |fields: &mut dyn Iterator<Item = (Option<&str>, &dyn PartialReflect)>| {
            let field = |(index, (name, value)): (usize, (Option<&str>, _))| {
                Ok((
                    name.map_or_else(|| index.to_string(), str::to_owned),
                    Self::convert(value, note)?,
                ))
            };
            fields.enumerate().map(field).collect::<Result<Fields, String>>()
        };
        let items: Vec<&dyn PartialReflect> = match value.reflect_ref() {
            ReflectRef::Struct(value) => {
                let mut saved =
                    fields(&mut value.iter_fields().map(|(name, it)| (Some(name), it)))?;
                let infos =
                    value.get_represented_struct_info().into_iter().flat_map(|it| it.iter());
                for info in infos.filter(|info| info.has_attribute::<SavedAsText>()) {
                    saved.entry(info.name().to_owned()).and_modify(Self::bytes_to_text);
                }
                return Ok(Self::Struct(saved));
            }
            ReflectRef::TupleStruct(value) => {
                return fields(&mut value.iter_fields().map(|it| (None, it))).map(Self::Struct);
            }
            ReflectRef::Tuple(value) => {
                return fields(&mut value.iter_fields().map(|it| (None, it))).map(Self::Struct);
            }
            ReflectRef::Enum(value) => {
                let mut saved = fields(&mut value.iter_fields().map(|it| (it.name(), it.value())))?;
                let is_bare = value.get_represented_enum_info().is_some_and(is_option)
                    && !matches!(saved.get("0"), Some(Self::Nothing));
                return Ok(match is_bare {
                    true => saved.remove("0").unwrap_or(Self::Nothing),
                    false => Self::Variant(value.variant_name().to_owned(), saved),
                });
            }
            ReflectRef::Map(map) => {
                let pair = |(key, value): (&dyn PartialReflect, _)| {
                    Self::of_plain(key).ok_or(UNHASHABLE)?;
                    Ok(Self::List(vec![Self::convert(key, note)?, Self::convert(value, note)?]))
                };
                return map.iter().map(pair).collect::<Result<_, _>>().map(Self::List);
            }
            ReflectRef::Set(set) if set.iter().all(|key| Self::of_plain(key).is_some()) => {
                set.iter().collect()
            }
            ReflectRef::List(list) => list.iter().collect(),
            ReflectRef::Array(array) => array.iter().collect(),
            _ => {
                return Err(format!(
                    "has a `{}`, which can't be saved",
                    value.reflect_short_type_path()
                ));
            }
        };
        items
            .into_iter()
            .map(|item| Self::convert(item, note))
            .collect::<Result<_, _>>()
            .map(Self::List)
    }

    /// Converts a value that isn't stored by its fields.
    fn of_plain(value: &dyn PartialReflect) -> Option<Self> {
        macro_rules! integers {
            ($($type:ty),*) => {
                None$(.or_else(|| value.try_downcast_ref::<$type>().map(|it| *it as i128)))*
            };
        }
        let integer = |it: i128| i64::try_from(it).map_or(Self::Unsigned(it as u64), Self::Int);
        let float =
            |it: f32| if it.is_infinite() { Self::Infinity(it > 0.0) } else { Self::Float(it) };
        let duration = |it: &Duration| {
            Self::List(vec![integer(it.as_secs().into()), integer(it.subsec_nanos().into())])
        };
        (with_integers!(integers).map(integer))
            .or_else(|| value.try_downcast_ref().copied().map(float))
            .or_else(|| value.try_downcast_ref().copied().map(Self::Double))
            .or_else(|| value.try_downcast_ref().copied().map(Self::Bool))
            .or_else(|| value.try_downcast_ref().copied().map(Self::Vector))
            .or_else(|| value.try_downcast_ref().copied().map(Self::Rotation))
            .or_else(|| value.try_downcast_ref().cloned().map(Self::Text))
            .or_else(|| value.try_downcast_ref::<Cow<str>>().map(|it| Self::Text(it.to_string())))
            .or_else(|| value.try_downcast_ref::<Entity>().map(|it| Self::Entity(it.to_bits())))
            .or_else(|| value.try_downcast_ref().map(duration))
    }

    fn check_finite(&self) -> Result<(), String> {
        let is_finite = match self {
            Self::Float(number) => number.is_finite(),
            Self::Double(number) => number.is_finite(),
            Self::Vector(vector) => vector.is_finite(),
            Self::Rotation(rotation) => rotation.is_finite(),
            _ => true,
        };
        is_finite.then_some(()).ok_or_else(|| format!("has {self:?}, which is not finite"))
    }

    fn bytes_to_text(&mut self) {
        if let Self::List(items) = self
            && let Some(bytes) = items.iter().map(Self::integer).collect::<Option<Vec<u8>>>()
            && let Ok(text) = String::from_utf8(bytes)
        {
            *self = Self::Text(text.trim_end_matches('\0').to_owned());
        }
    }

    fn integer<T: TryFrom<i128>>(&self) -> Option<T> {
        match *self {
            Self::Int(number) => i128::from(number).try_into().ok(),
            Self::Unsigned(number) => i128::from(number).try_into().ok(),
            _ => None,
        }
    }

    /// Builds a dynamic value of the type `info`, for `FromReflect`. Fields that the type lacks are left out.
    ///
    /// `find` turns a saved entity into one of this world. One that it doesn't find becomes `None` in an `Option`, and
    /// otherwise `Entity::PLACEHOLDER`.
    ///
    /// # Errors
    /// If a value doesn't fit its type. The text follows "it".
    pub fn to_reflect(
        &self,
        info: Option<&'static TypeInfo>,
        find: &mut dyn FnMut(u64) -> Option<Entity>,
    ) -> Result<Box<dyn PartialReflect>, String> {
        self.check_finite()?;
        let info = info.ok_or("has a field of a type that reflection doesn't describe")?;
        let misfit = || format!("has a value that is no `{}`", info.type_path_table().short_path());
        if let Some(plain) = self.to_plain(info.type_id(), find) {
            return Ok(plain);
        }
        Ok(match (info, self) {
            (TypeInfo::Enum(info), _) => Box::new(self.to_enum(info, find)?.ok_or_else(misfit)?),
            (TypeInfo::Struct(info), Self::Struct(fields)) => {
                Box::new(named(fields, info.iter(), find)?)
            }
            (TypeInfo::Tuple(info), Self::Struct(fields)) => {
                Box::new(numbered(fields, info.iter(), find)?)
            }
            (TypeInfo::TupleStruct(info), Self::Struct(fields)) => {
                Box::new(DynamicTupleStruct::from(numbered(fields, info.iter(), find)?))
            }
            (TypeInfo::List(info), Self::List(items)) => {
                let items = items.iter().map(|item| item.to_reflect(info.item_info(), find));
                Box::new(items.collect::<Result<DynamicList, _>>()?)
            }
            (TypeInfo::Array(info), Self::List(items)) if items.len() == info.capacity() => {
                let items = items.iter().map(|item| item.to_reflect(info.item_info(), find));
                Box::new(items.collect::<Result<DynamicArray, _>>()?)
            }
            (TypeInfo::Array(info), Self::Text(text)) if text.len() <= info.capacity() => {
                let padded = text.bytes().chain(std::iter::repeat(0)).take(info.capacity());
                Box::new(DynamicArray::from_iter(padded))
            }
            (TypeInfo::Set(info), Self::List(keys)) => {
                let mut set = DynamicSet::default();
                for key in keys {
                    set.insert_boxed(
                        key.to_plain(info.value_ty().id(), find)
                            .ok_or_else(misfit)
                            .and_then(hashable)?,
                    );
                }
                Box::new(set)
            }
            (TypeInfo::Map(info), Self::List(pairs)) => {
                let mut map = DynamicMap::default();
                for pair in pairs {
                    let Self::List(pair) = pair else { return Err(misfit()) };
                    let [key, value] = &pair[..] else { return Err(misfit()) };
                    let key = hashable(key.to_reflect(info.key_info(), find)?)?;
                    map.insert_boxed(key, value.to_reflect(info.value_info(), find)?);
                }
                Box::new(map)
            }
            _ => return Err(misfit()),
        })
    }

    fn to_plain(
        &self,
        type_id: TypeId,
        find: &mut dyn FnMut(u64) -> Option<Entity>,
    ) -> Option<Box<dyn PartialReflect>> {
        let typed = |value: Box<dyn Reflect>| {
            (value.reflect_type_info().type_id() == type_id).then(|| value.into_partial_reflect())
        };
        macro_rules! integers {
            ($($type:ty),*) => {
                None$(.or_else(|| typed(Box::new(self.integer::<$type>()?))))*
            };
        }
        match self {
            Self::Int(_) | Self::Unsigned(_) => with_integers!(integers),
            Self::Bool(value) => typed(Box::new(*value)),
            Self::Float(value) => typed(Box::new(*value)),
            Self::Infinity(true) => typed(Box::new(f32::INFINITY)),
            Self::Infinity(false) => typed(Box::new(f32::NEG_INFINITY)),
            Self::Double(value) => typed(Box::new(*value)),
            Self::Vector(value) => typed(Box::new(*value)),
            Self::Rotation(value) => typed(Box::new(*value)),
            Self::Text(text) => typed(Box::new(text.clone()))
                .or_else(|| typed(Box::new(Cow::<'static, str>::Owned(text.clone())))),
            Self::Entity(id) => typed(Box::new(find(*id).unwrap_or(Entity::PLACEHOLDER))),
            Self::List(parts) if type_id == TypeId::of::<Duration>() => {
                let [seconds, nanos] = &parts[..] else { return None };
                let whole = Duration::from_secs(seconds.integer()?);
                typed(Box::new(whole.checked_add(Duration::from_nanos(nanos.integer()?))?))
            }
            _ => None,
        }
    }

    fn to_enum(
        &self,
        info: &EnumInfo,
        find: &mut dyn FnMut(u64) -> Option<Entity>,
    ) -> Result<Option<DynamicEnum>, String> {
        let (name, fields) = match self {
            Self::Variant(name, fields) if !is_option(info) || name == "Some" => {
                (name.as_str(), Cow::Borrowed(fields))
            }
            _ if !is_option(info) => return Ok(None),
            Self::Entity(id) if find(*id).is_none() => ("None", default()),
            Self::Nothing => ("None", default()),
            _ => ("Some", Cow::Owned(Fields::from([("0".to_owned(), self.clone())]))),
        };
        let variant: DynamicVariant = match info.variant(name) {
            None => return Ok(None),
            Some(VariantInfo::Unit(_)) => ().into(),
            Some(VariantInfo::Tuple(info)) => numbered(&fields, info.iter(), find)?.into(),
            Some(VariantInfo::Struct(info)) => named(&fields, info.iter(), find)?.into(),
        };
        Ok(Some(DynamicEnum::new(name, variant)))
    }
}

/// A dynamic map panics on a key that it can't hash.
fn hashable(key: Box<dyn PartialReflect>) -> Result<Box<dyn PartialReflect>, String> {
    let is_plain = !key.is_dynamic() && key.reflect_hash().is_some();
    is_plain.then_some(key).ok_or_else(|| UNHASHABLE.into())
}

fn named<'a>(
    fields: &Fields,
    infos: impl Iterator<Item = &'a NamedField>,
    find: &mut dyn FnMut(u64) -> Option<Entity>,
) -> Result<DynamicStruct, String> {
    let known = infos.filter_map(|info| Some((info, fields.get(info.name())?)));
    known
        .map(|(info, value)| Ok((info.name(), value.to_reflect(info.type_info(), find)?)))
        .collect()
}

fn numbered<'a>(
    fields: &Fields,
    infos: impl Iterator<Item = &'a UnnamedField>,
    find: &mut dyn FnMut(u64) -> Option<Entity>,
) -> Result<DynamicTuple, String> {
    let known = infos.map_while(|info| Some((info, fields.get(&info.index().to_string())?)));
    known.map(|(info, value)| value.to_reflect(info.type_info(), find)).collect()
}
