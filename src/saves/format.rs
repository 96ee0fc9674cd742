//! The stored form of a simulation. The names and the order of its fields must not change.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{math::DVec3, prelude::*};
use planetwalk_core::{
    relocation::Relocation,
    saves::{SavedEntity, SavedState, SavedValue},
    settings::{FINITE, out_of_range},
};
use planetwalk_movement::WalkerSave;

use super::SimulationSaveError;

/// The version that is written, and the newest that is read.
pub(super) const VERSION: u32 = 1;

/// All that the library simulates, as a saved game stores it: the origin, orbits, walkers with their moves, navigators,
/// balls, and the dynamic and kinematic bodies that have a `Name` or a gravity field. A static body counts too if it
/// is a hull that can flood. Settings are not included.
///
/// With the `serde` feature this is `Serialize` and `Deserialize`, in a format that every later release reads.
///
/// ```
/// # use {bevy::prelude::*, bevy_planetwalk::prelude::*};
/// #[derive(Resource)]
/// struct QuickSave(SimulationSave);
///
/// fn quick_save(world: &mut World) -> Result {
///     let save = SimulationSave::capture(world)?;
///     Ok(world.insert_resource(QuickSave(save)))
/// }
///
/// fn quick_load(world: &mut World) -> Result {
///     Ok(world.resource_scope(|world, save: Mut<QuickSave>| save.0.restore(world))?)
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
#[doc(alias("quicksave", "savegame"))]
pub struct SimulationSave {
    /// It comes first, so that a newer save fails with that reason and not on an unknown field.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "known_version"))]
    pub(super) version: u32,
    /// The run of the game that made the save. In that run, entities are found by their ids.
    pub(super) session: u64,
    /// The absolute position of the origin that poses are measured from.
    pub(super) origin: DVec3,
    pub(super) physics_time: Duration,
    /// The entities that the rest of the save refers to.
    pub(super) entities: Vec<SavedEntity>,
    /// Each body comes after its carrier.
    pub(super) bodies: Vec<SavedBody>,
}

#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct SavedBody {
    pub id: u64,
    pub kind: SavedKind,
    pub state: SavedState,
    /// The state of the fields and waters below the body, in the order of the hierarchy.
    pub parts: Vec<SavedState>,
}

#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
#[expect(clippy::large_enum_variant, reason = "reflection can't see into a `Box`")]
pub(super) enum SavedKind {
    /// A body on rails. An orbit's `phase` and `attitude` are state too, since editing its rates changes them.
    Orbit {
        /// The time that the saved poses are for.
        seconds: f64,
        /// What the game had added to the clock since, which no tick had applied yet.
        skip: f64,
        motion: SavedMotion,
        phase: f32,
        attitude: Quat,
    },
    Walker(WalkerSave),
    Body {
        motion: SavedMotion,
        /// What the body rides on, with that body's own motion.
        carrier: Option<(u64, SavedMotion)>,
        /// The settings of a ball, to spawn it again if it is gone.
        ball: Option<SavedValue>,
    },
}

/// A body's pose and velocities in world space.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(super) struct SavedMotion {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
}

impl SavedMotion {
    pub fn of(world: &World, body: Entity) -> Option<Self> {
        let body = world.get_entity(body).ok()?;
        let (position, rotation, velocity, angular_velocity) = body
            .get_components::<(&Position, &Rotation, &LinearVelocity, &AngularVelocity)>()
            .ok()?;
        Some(Self {
            position: position.0,
            rotation: rotation.0,
            velocity: velocity.0,
            angular_velocity: angular_velocity.0,
        })
    }

    /// The relocation that takes a body from this motion to `other`, or `None` if they differ only by rounding.
    pub fn relocation_to(&self, other: &Self) -> Option<Relocation> {
        let rounding = 1e-5 + 2.0 * f32::EPSILON * self.position.length();
        let is_same = self.position.abs_diff_eq(other.position, rounding)
            && self.rotation.abs_diff_eq(other.rotation, 4.0 * f32::EPSILON)
            && self.velocity.abs_diff_eq(other.velocity, 1e-4);
        let by =
            Relocation::between((self.position, self.rotation), (other.position, other.rotation));
        (!is_same).then(|| by.with_velocities(self.velocity, other.velocity))
    }

    pub fn relocated(&self, by: &Relocation) -> Self {
        Self {
            position: by.point(self.position),
            rotation: by.rotation(self.rotation),
            velocity: by.velocity(self.velocity),
            angular_velocity: by.direction(self.angular_velocity),
        }
    }

    fn fault(&self) -> Option<String> {
        out_of_range(self, &FINITE).or_else(|| rotation_fault(self.rotation))
    }
}

fn rotation_fault(rotation: Quat) -> Option<String> {
    let is_rotation = (rotation.length() - 1.0).abs() < 0.01;
    (!is_rotation).then(|| "has a rotation whose length is not 1".to_owned())
}

impl SimulationSave {
    /// The description of the entity with this id.
    pub(super) fn entity(&self, id: u64) -> Option<&SavedEntity> {
        self.entities.get(self.entities.binary_search_by_key(&id, |saved| saved.id).ok()?)
    }

    /// What to call the entity with this id in a message.
    pub(super) fn label(&self, id: u64) -> String {
        self.entity(id).map_or_else(|| format!("entity {id}"), SavedEntity::label)
    }

    /// Fails if a number is out of range, or a body isn't described.
    pub(super) fn check(&self) -> Result<(), SimulationSaveError> {
        if !self.origin.as_vec3().is_finite() {
            let (what, cause) = ("the origin".into(), "is not finite".into());
            return Err(SimulationSaveError::Damaged { what, cause });
        }
        self.bodies.iter().try_for_each(|body| {
            let fault = match &body.kind {
                _ if self.entity(body.id).is_none() => Some("is not among the entities".to_owned()),
                SavedKind::Orbit { seconds, skip, motion, phase, attitude } => {
                    let is_finite =
                        (seconds + skip).is_finite() && phase.is_finite() && attitude.is_finite();
                    (!is_finite)
                        .then(|| "has an orbit that is not finite".to_owned())
                        .or_else(|| motion.fault())
                }
                SavedKind::Walker(_) => None,
                SavedKind::Body { motion, carrier, .. } => {
                    motion.fault().or_else(|| carrier.and_then(|(_, motion)| motion.fault()))
                }
            };
            fault.map_or(Ok(()), |cause| {
                Err(SimulationSaveError::Damaged { what: self.label(body.id), cause })
            })
        })
    }
}

#[cfg(feature = "serde")]
fn known_version<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    planetwalk_core::saves::known_version(deserializer, "the simulation's save", VERSION)
}
