//! The planet and what stands on it. It never changes, and all rounds share it.

pub mod layout;
mod nav;
mod route;

use std::sync::{Arc, LazyLock};

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_planetwalk::prelude::*;
use serde::{Deserialize, Serialize};

use layout::{Layout, Piece};
pub use nav::NavGraph;
pub use route::{Route, ground_distance};

/// The collision layer of the level.
pub const LAYER: LayerMask = LayerMask::DEFAULT;

/// A planet round the origin.
#[derive(Resource, Clone, Deref)]
pub struct Level(Arc<Planet>);

/// What a [`Level`] shares.
pub struct Planet {
    radius: f32,
    ground: Collider,
    structures: Option<Collider>,
    /// Where one can walk.
    pub nav: NavGraph,
    /// What stands where.
    pub layout: Layout,
}

impl Level {
    /// A level on `ground`, which is about `radius` metres from the origin.
    pub fn new(radius: f32, ground: Collider, layout: Layout) -> Self {
        let parts: Vec<_> = layout.pieces.iter().map(Piece::solid).collect();
        let structures = (!parts.is_empty()).then(|| Collider::compound(parts));
        let nav = NavGraph::new(radius, &ground, structures.clone());
        Self(Arc::new(Planet { radius, ground, structures, nav, layout }))
    }

    /// The game's own planet, which is built once.
    pub fn ruins() -> Self {
        static RUINS: LazyLock<Level> = LazyLock::new(|| {
            let terrain = layout::terrain();
            let ground = terrain.build(layout::SUBDIVISIONS).1;
            Level::new(terrain.radius, ground, Layout::ruins(&terrain))
        });
        RUINS.clone()
    }
}

/// Gets the collider of this part of the [`Level`]. A client gets these entities from its server,
/// so that the ground which a walker's state names is the same on both.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LevelPart {
    /// The terrain, with the gravity field.
    Ground,
    /// All that stands on it.
    Structures,
}

/// Spawns the parts of the level.
pub fn spawn(world: &mut World) -> [Entity; 2] {
    [LevelPart::Ground, LevelPart::Structures].map(|part| world.spawn(part).id())
}

pub(crate) fn make_solid(
    added: On<Add, LevelPart>,
    parts: Query<&LevelPart>,
    level: Res<Level>,
    mut commands: Commands,
) {
    let mut part = commands.entity(added.entity);
    if parts.get(added.entity) == Ok(&LevelPart::Ground) {
        let gravity = GravityField::planet(level.radius, 9.81);
        part.insert((RigidBody::Static, level.ground.clone(), gravity));
    } else if let Some(structures) = &level.structures {
        part.insert((RigidBody::Static, structures.clone()));
    }
}

/// Casts rays against the level.
#[derive(SystemParam)]
pub struct Cover<'w, 's>(SpatialQuery<'w, 's>);

impl Cover<'_, '_> {
    /// What a ray first meets of the level.
    pub fn cast(&self, ray: Ray3d, reach: f32) -> Option<RayHitData> {
        let filter = SpatialQueryFilter::from_mask(LAYER);
        self.0.cast_ray(ray.origin, ray.direction, reach, true, &filter)
    }

    /// Whether neither a wall nor the ground is between two points.
    pub fn is_open(&self, from: Vec3, to: Vec3) -> bool {
        let Ok((direction, distance)) = Dir3::new_and_length(to - from) else {
            return true;
        };
        self.cast(Ray3d::new(from, direction), distance).is_none()
    }
}
