//! The properties that an object can have.

use avian3d::prelude::*;
use planetwalk_magnus::BallSurface;
use serde_json::Value;

use super::words::{Choice, nearest, number, plain};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Mesh,
    Hull,
    Box,
    Sphere,
    Capsule,
    Cylinder,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pull {
    Planet,
    Down,
    Mesh,
    Disc,
    Ring,
    Line,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Water {
    Pool,
    Ocean,
}

const NAMES: [&str; 14] = [
    "collider", "trigger", "body", "mass", "gravity", "strength", "reach", "priority", "water",
    "ladder", "one_way", "surface", "spawn", "hidden",
];
const FORMS: [(&str, Form); 6] = [
    ("mesh", Form::Mesh),
    ("hull", Form::Hull),
    ("box", Form::Box),
    ("sphere", Form::Sphere),
    ("capsule", Form::Capsule),
    ("cylinder", Form::Cylinder),
];
const BODIES: [(&str, RigidBody); 3] = [
    ("dynamic", RigidBody::Dynamic),
    ("kinematic", RigidBody::Kinematic),
    ("static", RigidBody::Static),
];
const PULLS: [(&str, Pull); 6] = [
    ("planet", Pull::Planet),
    ("down", Pull::Down),
    ("mesh", Pull::Mesh),
    ("disc", Pull::Disc),
    ("ring", Pull::Ring),
    ("line", Pull::Line),
];
const WATERS: [(&str, Water); 2] = [("pool", Water::Pool), ("ocean", Water::Ocean)];
const SURFACES: [(&str, BallSurface); 9] = [
    ("concrete", BallSurface::concrete()),
    ("hard_court", BallSurface::hard_court()),
    ("clay", BallSurface::clay()),
    ("table", BallSurface::table()),
    ("turf", BallSurface::turf()),
    ("green", BallSurface::green()),
    ("fairway", BallSurface::fairway()),
    ("rough", BallSurface::rough()),
    ("sand", BallSurface::sand()),
];

#[derive(Default)]
pub(super) struct Properties {
    pub collider: Choice<Form>,
    pub trigger: Choice<Form>,
    pub body: Choice<RigidBody>,
    pub mass: Option<f32>,
    pub gravity: Choice<Pull>,
    pub strength: Option<f32>,
    pub reach: Option<f32>,
    pub priority: Option<i32>,
    pub water: Choice<Water>,
    pub surface: Choice<BallSurface>,
    pub is_ladder: bool,
    pub is_one_way: bool,
    pub is_spawn_point: bool,
    pub is_hidden: bool,
}

impl Properties {
    /// A name that is like none of ours is the game's own, and is left alone.
    pub fn take_in(&mut self, extras: &gltf::json::Extras, warnings: &mut Vec<String>) {
        let extras = extras.as_ref().and_then(|extras| serde_json::from_str(extras.get()).ok());
        let Some(Value::Object(extras)) = extras else {
            return;
        };
        for (name, value) in &extras {
            match nearest(name, NAMES.into_iter()) {
                Some((known, _)) if plain(known) == plain(name) => {
                    let fault = self.set(known, value).err();
                    warnings.extend(fault.map(|cause| format!("Its `{name}` of {value} {cause}")));
                }
                Some((known, true)) => {
                    warnings
                        .push(format!("Its property `{name}` is unknown. Did you mean `{known}`?"));
                }
                _ => {}
            }
        }
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<(), String> {
        let is_on = || Choice::<()>::of(value, &[]).map(|choice| choice == Choice::Yes);
        let at_least = |least: f32, cause: &str| match number(value)? {
            number if number >= least => Ok(Some(number)),
            _ => Err(cause.to_owned()),
        };
        match name {
            "collider" => self.collider = Choice::of(value, &FORMS)?,
            "trigger" => self.trigger = Choice::of(value, &FORMS)?,
            "body" => self.body = Choice::of(value, &BODIES)?,
            "mass" => self.mass = at_least(f32::MIN_POSITIVE, "is not above zero")?,
            "gravity" => match (Choice::of(value, &PULLS), number(value)) {
                (Ok(choice), _) => self.gravity = choice,
                (_, Ok(strength)) => {
                    (self.gravity, self.strength) = (Choice::Yes, self.strength.or(Some(strength)));
                }
                (_, Err(cause)) if value.as_str().is_some_and(|it| it.contains(',')) => {
                    return Err(cause);
                }
                (Err(cause), _) => return Err(cause),
            },
            "strength" => self.strength = Some(number(value)?),
            "reach" => self.reach = at_least(0.0, "is negative")?,
            "priority" => self.priority = Some(number(value)?.round() as i32),
            "water" => self.water = Choice::of(value, &WATERS)?,
            "surface" => self.surface = Choice::of(value, &SURFACES)?,
            "ladder" => self.is_ladder = is_on()?,
            "one_way" => self.is_one_way = is_on()?,
            "spawn" => self.is_spawn_point = is_on()?,
            _ => self.is_hidden = is_on()?,
        }
        Ok(())
    }
}
