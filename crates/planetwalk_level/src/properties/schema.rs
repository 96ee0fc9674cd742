//! The custom properties that an object can have, and their values.

use avian3d::prelude::*;
use planetwalk_core::spelling::did_you_mean;
use planetwalk_magnus::BallSurface;

use crate::{animation::ClipChoice, physics_description::NamedSurface};
use serde_json::Value;

use super::values::{Choice, normalise, parse_bool, parse_number};

/// The shapes that the `collider` and `trigger` properties can name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ColliderShape {
    Mesh,
    Hull,
    Box,
    Sphere,
    Capsule,
    Cylinder,
}

/// The shapes of field that the `gravity` property can name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GravityKind {
    Planet,
    Down,
    Mesh,
    Disc,
    Ring,
    Line,
}

/// The shapes of water that the `water` property can name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WaterKind {
    Pool,
    Ocean,
}

/// The name of every property. [`Properties::set`] has an arm for each.
pub(super) const NAMES: [&str; 16] = [
    "collider",
    "trigger",
    "body",
    "mass",
    "gravity",
    "strength",
    "reach",
    "priority",
    "water",
    "ladder",
    "one_way",
    "watertight",
    "surface",
    "spawn",
    "hidden",
    "autoplay",
];
const COLLIDER_SHAPES: [(&str, ColliderShape); 6] = [
    ("mesh", ColliderShape::Mesh),
    ("hull", ColliderShape::Hull),
    ("box", ColliderShape::Box),
    ("sphere", ColliderShape::Sphere),
    ("capsule", ColliderShape::Capsule),
    ("cylinder", ColliderShape::Cylinder),
];
const BODY_KINDS: [(&str, RigidBody); 3] = [
    ("dynamic", RigidBody::Dynamic),
    ("kinematic", RigidBody::Kinematic),
    ("static", RigidBody::Static),
];
const GRAVITY_KINDS: [(&str, GravityKind); 6] = [
    ("planet", GravityKind::Planet),
    ("down", GravityKind::Down),
    ("mesh", GravityKind::Mesh),
    ("disc", GravityKind::Disc),
    ("ring", GravityKind::Ring),
    ("line", GravityKind::Line),
];
const WATER_KINDS: [(&str, WaterKind); 2] =
    [("pool", WaterKind::Pool), ("ocean", WaterKind::Ocean)];
const SURFACES: [(&str, BallSurface); 12] = [
    ("concrete", BallSurface::concrete()),
    ("hard_court", BallSurface::hard_court()),
    ("clay", BallSurface::clay()),
    ("table", BallSurface::table()),
    ("turf", BallSurface::turf()),
    ("green", BallSurface::green()),
    ("fairway", BallSurface::fairway()),
    ("rough", BallSurface::rough()),
    ("sand", BallSurface::sand()),
    ("ice", BallSurface { grip: 0.1, ..BallSurface::concrete() }),
    ("mud", BallSurface::sand()),
    ("trampoline", BallSurface { stiffness: 3.0, restitution: 0.8, ..BallSurface::concrete() }),
];

/// The custom properties of one object.
#[derive(Default)]
pub(super) struct Properties {
    pub collider: Choice<ColliderShape>,
    pub trigger: Choice<ColliderShape>,
    pub body: Choice<RigidBody>,
    /// The body's mass in kg.
    pub mass: Option<f32>,
    pub gravity: Choice<GravityKind>,
    /// The strength of the gravity field in m/s².
    pub strength: Option<f32>,
    /// The range of the gravity field, or the depth of a flat sheet of water, in metres.
    pub reach: Option<f32>,
    pub priority: Option<i32>,
    pub water: Choice<WaterKind>,
    pub surface: Choice<NamedSurface>,
    pub is_ladder: bool,
    pub is_one_way: bool,
    pub is_watertight: bool,
    pub is_spawn_point: bool,
    pub is_hidden: Option<bool>,
    pub autoplay: Option<ClipChoice>,
}

/// The one of [`NAMES`] that is meant by `name`, as someone has typed it.
pub(super) fn known_name(name: &str) -> Option<&'static str> {
    let normalised = normalise(name);
    NAMES.into_iter().find(|known| normalise(known) == normalised)
}

impl Properties {
    /// The kind of rigid body that the object is. A mass alone makes it dynamic.
    pub fn body_kind(&self) -> Option<RigidBody> {
        match self.body {
            Choice::Unset => self.mass.map(|_| RigidBody::Dynamic),
            body => body.resolve(RigidBody::Dynamic),
        }
    }

    /// Reads the properties in `extras`, overwriting any that were read before.
    ///
    /// A bad value or a misspelt name gives a warning. A name that resembles none of ours is the game's own, and is
    /// ignored.
    pub fn read_extras(&mut self, extras: &gltf::json::Extras, warnings: &mut Vec<String>) {
        let extras = extras.as_ref().and_then(|extras| serde_json::from_str(extras.get()).ok());
        let Some(Value::Object(extras)) = extras else {
            return;
        };
        for (name, value) in &extras {
            if let Some(known) = known_name(name) {
                let error = self.set(known, value).err();
                warnings.extend(error.map(|cause| format!("Its `{name}` of {value} {cause}")));
            } else if let Some(known) = did_you_mean(name, NAMES) {
                warnings.push(format!("Its property `{name}` is unknown. Did you mean `{known}`?"));
            }
        }
    }

    /// Sets the property `name`, which is one of [`NAMES`]. An error message is worded to follow the property's name
    /// and value in a sentence.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<(), String> {
        let is_on = || Choice::<()>::parse(value, &[]).map(|choice| choice == Choice::Yes);
        let at_least = |min: f32, cause: &str| match parse_number(value)? {
            number if number >= min => Ok(Some(number)),
            _ => Err(cause.to_owned()),
        };
        match name {
            "collider" => self.collider = Choice::parse(value, &COLLIDER_SHAPES)?,
            "trigger" => self.trigger = Choice::parse(value, &COLLIDER_SHAPES)?,
            "body" => self.body = Choice::parse(value, &BODY_KINDS)?,
            "mass" => self.mass = at_least(f32::MIN_POSITIVE, "is not above zero")?,
            // A number other than 0 or 1 switches gravity on, and is its strength unless `strength` says otherwise.
            "gravity" => match (Choice::parse(value, &GRAVITY_KINDS), parse_number(value)) {
                (Ok(choice), _) => self.gravity = choice,
                (_, Ok(strength)) => {
                    (self.gravity, self.strength) = (Choice::Yes, self.strength.or(Some(strength)));
                }
                (_, Err(cause)) if value.as_str().is_some_and(|it| it.contains(',')) => {
                    return Err(cause);
                }
                (Err(cause), _) => return Err(cause),
            },
            "strength" => self.strength = Some(parse_number(value)?),
            "reach" => self.reach = at_least(0.0, "is negative")?,
            "priority" => self.priority = Some(parse_number(value)?.round() as i32),
            "water" => self.water = Choice::parse(value, &WATER_KINDS)?,
            "surface" => {
                self.surface = Choice::parse(
                    value,
                    &SURFACES.map(|(name, for_balls)| (name, NamedSurface { name, for_balls })),
                )?
            }
            "autoplay" => {
                self.autoplay = Some(match (parse_bool(value), value.as_str()) {
                    (Some(true), _) => ClipChoice::First,
                    (Some(false), _) => ClipChoice::None,
                    (_, Some(name)) => ClipChoice::Named(name.to_owned()),
                    _ => return Err("is neither yes, no nor the name of a clip".into()),
                });
            }
            "ladder" => self.is_ladder = is_on()?,
            "one_way" => self.is_one_way = is_on()?,
            "watertight" => self.is_watertight = is_on()?,
            "spawn" => self.is_spawn_point = is_on()?,
            _ => self.is_hidden = Some(is_on()?),
        }
        Ok(())
    }
}
