//! What a game says of the ground to navigate.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_movement::Walker;

use crate::NavShape;

/// Has the walkable ground round this entity baked into a [`NavGraph`](crate::NavGraph), which is then put on it.
///
/// The graph is in the entity's frame, so it goes with a planet or a ship. It holds whatever keeps still in that
/// frame and is too heavy to push, and the part round a change is baked again. The entity needn't be a body.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_navigation::*};
/// fn open_up(mut commands: Commands, planet: Entity, ship: Entity) {
///     commands.entity(planet).insert(NavArea::sphere(45.0));
///     let crew = Walker { height: 1.2, ..default() };
///     commands.entity(ship).insert(NavArea { walker: crew, ..NavArea::cuboid(vec3(8.0, 6.0, 30.0)) });
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform, NavAreaStatus)]
pub struct NavArea {
    /// Where to look for ground. No side may be longer than 6,800 times the walker's radius: 2 km by default.
    pub shape: NavShape,
    /// The size, slope limit and step height to bake for. Default: `Walker::default()`.
    pub walker: Walker,
    /// That walker's layers. Default: avian's.
    pub layers: CollisionLayers,
}

impl NavArea {
    /// All within `radius` metres.
    pub fn sphere(radius: f32) -> Self {
        Self { shape: NavShape::Sphere { radius }, walker: default(), layers: default() }
    }

    /// All within a box of this size.
    pub fn cuboid(size: Vec3) -> Self {
        Self { shape: NavShape::Cuboid { size }, ..Self::sphere(0.0) }
    }
}

/// How far the bake of a [`NavArea`] has got. Writing to it has no effect.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub enum NavAreaStatus {
    /// It is being baked, and this share of that is done. Any earlier graph serves meanwhile.
    Baking(f32),
    /// Its graph is up to date.
    Ready,
    /// It is too large, or its shape is no shape. The log says which.
    Refused,
}

impl Default for NavAreaStatus {
    fn default() -> Self {
        Self::Baking(0.0)
    }
}

/// Triggered on a [`NavArea`] when it has a new graph.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavAreaBaked {
    /// The area.
    pub entity: Entity,
    /// The work that it took, in the units of [`NavBudget::bake`](crate::NavBudget::bake).
    pub effort: u64,
}

/// Makes the ground round this entity dearer or cheaper to cross. Where several overlap, their factors multiply.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_navigation::*};
/// let mud = (NavCost::sphere(3.0, 5.0), Transform::from_xyz(0.0, 30.0, 0.0));
/// let road = NavCost::cuboid(vec3(2.0, 2.0, 40.0), 0.5);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
pub struct NavCost {
    /// Where it holds.
    pub shape: NavShape,
    /// A metre in it counts as this many, from 0.1 to 1,000.
    pub factor: f32,
}

impl NavCost {
    /// Within `radius` metres.
    pub fn sphere(radius: f32, factor: f32) -> Self {
        Self { shape: NavShape::Sphere { radius }, factor }
    }

    /// Within a box of this size.
    pub fn cuboid(size: Vec3, factor: f32) -> Self {
        Self { shape: NavShape::Cuboid { size }, factor }
    }
}
