//! The volume to bake a navigation graph for, and the status of its bake.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_movement::Walker;

use super::shape::NavShape;

/// The counterpart of a navmesh volume: the walkable ground around this entity is baked into a
/// [`NavGraph`](crate::NavGraph), which is then inserted on the entity.
///
/// The graph is in the entity's local space, so it moves with a planet or a ship. The bake includes every collider that
/// is stationary relative to the entity and too heavy to push. When one changes, only the part of the graph around it
/// is rebaked. The entity needn't be a rigid body.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_navigation::*};
/// fn open_up(mut commands: Commands, level: Entity, planet: Entity, ship: Entity) {
///     commands.entity(level).insert(NavArea::default());
///     commands.entity(planet).insert(NavArea::sphere(45.0));
///     let crew = Walker { height: 1.2, ..default() };
///     commands.entity(ship).insert(NavArea { walker: crew, ..NavArea::cuboid(vec3(8.0, 6.0, 30.0)) });
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_navigation::area"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform, NavAreaStatus)]
#[doc(alias("navmesh", "navmesh volume", "NavMeshSurface"))]
pub struct NavArea {
    /// The volume in which to look for ground. No side may be longer than 6,800 times the walker's radius:
    /// 2 km by default. Default: [`NavShape::Fitted`], which waits for a level to load, and grows with its colliders.
    pub shape: NavShape,
    /// The agent to bake for: its size, slope limit, step height, jump height and walking speed matter. With a
    /// jump height of zero, no jumps are baked. Default: `Walker::default()`.
    pub walker: Walker,
    /// The collision layers of the agent to bake for. Default: avian's.
    pub layers: CollisionLayers,
    /// The furthest that a path may drop from a ledge, in metres, up to 100. Default: 6.
    pub max_drop: f32,
}

impl Default for NavArea {
    fn default() -> Self {
        Self { shape: NavShape::Fitted, walker: default(), layers: default(), max_drop: 6.0 }
    }
}

impl NavArea {
    /// An area that covers everything within `radius` metres, for the default walker.
    pub fn sphere(radius: f32) -> Self {
        Self { shape: NavShape::Sphere { radius }, ..default() }
    }

    /// An area that covers a box whose sides are `size` metres long, for the default walker.
    pub fn cuboid(size: Vec3) -> Self {
        Self { shape: NavShape::Cuboid { size }, ..default() }
    }
}

/// The progress of the bake of a [`NavArea`]. This is an output: writing to it has no effect.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_navigation::area"]
#[reflect(Component)]
#[non_exhaustive]
pub enum NavAreaStatus {
    /// The area is being baked, and this fraction of the bake is done. Any earlier graph stays in use meanwhile.
    Baking(f32),
    /// The area's graph is up to date.
    Ready,
    /// The area has no graph, because it is too large or its shape or pose is invalid. The log says which.
    Refused,
}

impl Default for NavAreaStatus {
    fn default() -> Self {
        Self::Baking(0.0)
    }
}

/// Triggered on a [`NavArea`] when a bake finishes and the area has a new graph.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavAreaBaked {
    /// The area that was baked.
    pub entity: Entity,
    /// The work that the bake took, in the units of [`NavBudget::bake`](crate::NavBudget::bake).
    pub effort: u64,
}
