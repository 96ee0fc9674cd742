//! The planet and what stands on it. It never changes, and all rounds share it.

pub mod layout;

use std::sync::{Arc, LazyLock, OnceLock};

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*, time::TimeUpdateStrategy};
use bevy_planetwalk::prelude::*;
use serde::{Deserialize, Serialize};

use layout::{Layout, Piece};

/// The collision layer of the level.
pub const LAYER: LayerMask = LayerMask::DEFAULT;

/// A place to stand is looked for within this many metres.
const FREE_PLACE_REACH: f32 = 4.0;

/// The metres round the planet from one point to another, at the height of the first.
pub fn ground_distance(from: Vec3, to: Vec3) -> f32 {
    from.cross(to).length().atan2(from.dot(to)) * from.length()
}

/// A planet round the origin.
#[derive(Resource, Clone, Deref)]
pub struct Level(Arc<Planet>);

/// What a [`Level`] shares.
pub struct Planet {
    radius: f32,
    ground: Collider,
    structures: Option<Collider>,
    /// It is baked when it is first needed, and then serves every app.
    nav: OnceLock<NavGraph>,
    /// What stands where.
    pub layout: Layout,
}

impl Level {
    /// A level on `ground`, which is about `radius` metres from the origin.
    pub fn new(radius: f32, ground: Collider, layout: Layout) -> Self {
        let parts: Vec<_> = layout.pieces.iter().map(Piece::solid).collect();
        let structures = (!parts.is_empty()).then(|| Collider::compound(parts));
        Self(Arc::new(Planet { radius, ground, structures, nav: default(), layout }))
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

    fn nav_area(&self) -> NavArea {
        NavArea::sphere(1.25 * self.radius)
    }

    /// Where one can walk.
    pub fn nav(&self) -> &NavGraph {
        self.nav.get_or_init(|| {
            let mut app = App::new();
            app.add_plugins((crate::headless::engine, PhysicsPlugins::default(), NavigationPlugin))
                .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
            app.finish();
            let world = app.world_mut();
            world.spawn((RigidBody::Static, self.ground.clone(), self.gravity()));
            world.spawn_batch(self.structures.clone().map(|it| (RigidBody::Static, it)));
            // The first update has no tick.
            app.update();
            app.update();
            let area = app.world_mut().spawn(self.nav_area()).id();
            NavGraph::bake(app.world_mut(), area)
                .expect("a level is far smaller than an area may be")
        })
    }

    fn gravity(&self) -> GravityField {
        GravityField::planet(self.radius, 9.81)
    }

    fn ground_under(&self, point: Vec3) -> Vec3 {
        let (up, above) = (point.normalize_or(Vec3::Y), 1.5 * self.radius);
        let hit =
            self.ground.cast_ray(Vec3::ZERO, Quat::IDENTITY, up * above, -up, self.radius, true);
        up * hit.map_or(self.radius, |(distance, _)| above - distance)
    }

    /// A place on the ground that can be walked to, near the one under `point`.
    pub fn free_place(&self, point: Vec3) -> Option<Vec3> {
        // Any place in the open is joined to all the others.
        let is_open = |place: &Vec3| {
            self.layout.pieces.iter().all(|it| it.pose.translation.distance(*place) > 3.0)
        };
        let mut tries = (1..100_u8).map(|step| self.ground_under(vec3(3.0, 5.0, f32::from(step))));
        self.nav().nearest_reachable(
            tries.find(is_open)?,
            self.ground_under(point),
            FREE_PLACE_REACH,
        )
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
        part.insert((RigidBody::Static, level.ground.clone(), level.gravity()));
    } else if let Some(structures) = &level.structures {
        part.insert((RigidBody::Static, structures.clone()));
    }
}

/// Gives the ground its graph once somebody needs a way. A client without a bot never does.
pub(crate) fn open_to_navigators(
    parts: Query<(Entity, &LevelPart), Without<NavArea>>,
    navigators: Query<(), With<Navigator>>,
    level: Res<Level>,
    mut commands: Commands,
) {
    for (ground, _) in
        parts.iter().filter(|part| *part.1 == LevelPart::Ground && !navigators.is_empty())
    {
        commands.entity(ground).insert((level.nav_area(), level.nav().clone()));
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
