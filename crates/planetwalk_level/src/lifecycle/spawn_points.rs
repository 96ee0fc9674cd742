//! Moves walkers to the spawn points of a level that has just been spawned, or else to its ground.

use avian3d::{physics_transform::PhysicsTransformConfig, prelude::*};
use bevy::prelude::*;
use planetwalk_collision::avian_compat::tick_transform;
use planetwalk_core::Lineage;
use planetwalk_gravity::GravitySampler;
use planetwalk_movement::{Suspended, Walker, WalkerState};

use super::{
    ground_search::{GroundSearch, Obstacle, Role},
    waiting::Waiting,
};
use crate::{
    GltfLevel,
    spawn::{enclosing_body, world_pose},
};

type FreeWalker = (With<Walker>, Without<ChildOf>, Without<Suspended>);

/// Stands each new walker that the game has left at the origin on one of the spawn `points`, taking the points in turn.
///
/// This runs before `GltfLevelReady` is triggered, so that the game's observer can override where a walker is put.
pub(crate) fn place_walkers(
    In(points): In<Vec<Entity>>,
    poses: Query<&GlobalTransform>,
    mut walkers: ParamSet<(Query<EntityRef, FreeWalker>, Query<(&Walker, &mut Transform)>)>,
) {
    let unplaced = Vec::from_iter(walkers.p0().iter().filter(is_unplaced).map(|it| it.id()));
    let points: Vec<_> = poses.iter_many(&points).collect();
    for (walker, point) in unplaced.into_iter().zip(points.iter().cycle()) {
        if let Ok((walker, mut pose)) = walkers.p1().get_mut(walker) {
            pose.rotation = point.rotation().normalize();
            pose.translation = point.translation() + pose.up() * (0.5 * walker.height);
        }
    }
}

/// Stands each new walker that the game has left at the origin on the nearest ground of any level. Returns a warning
/// that says so, unless no walker needs ground.
pub(crate) fn place_walkers_on_ground(world: &mut World) -> Option<String> {
    let mut walkers = world.query_filtered::<EntityRef, FreeWalker>();
    let unplaced = Vec::from_iter(walkers.iter(world).filter(is_unplaced).map(|it| it.id()));
    if unplaced.is_empty() {
        return None;
    }
    let obstacles = obstacles(world);
    world.run_system_cached_with(stand_on_ground, (unplaced, obstacles)).ok()?
}

/// Every solid collider but those of walkers.
fn obstacles(world: &mut World) -> Vec<Obstacle> {
    let mut solids =
        world.query_filtered::<(Entity, &Collider), (Without<Sensor>, Without<ColliderDisabled>)>();
    let solids = solids.iter(world).filter_map(|(entity, collider)| {
        let body = enclosing_body(world, entity).map(|body| world.entity(body));
        if body.is_some_and(|body| body.contains::<Walker>()) {
            return None;
        }
        let below_level = world.lineage(entity).position(|it| world.get::<GltfLevel>(it).is_some());
        let is_dynamic = |it: Entity| world.get(it).is_some_and(RigidBody::is_dynamic);
        let role = match below_level {
            None => Role::Foreign,
            Some(depth) if world.lineage(entity).take(depth).any(is_dynamic) => Role::Prop,
            Some(_) => Role::Ground,
        };
        Some(Obstacle::new(collider, world_pose(world, entity), role))
    });
    solids.collect()
}

fn stand_on_ground(
    In((unplaced, obstacles)): In<(Vec<Entity>, Vec<Obstacle>)>,
    mut walkers: Query<(&Walker, &mut Transform)>,
    gravity: GravitySampler,
) -> Option<String> {
    // Ground that has room for the tallest and widest walker has room for all.
    let (first, pose) = walkers.get(*unplaced.first()?).ok()?;
    let (mut largest, start) = (first.clone(), pose.translation);
    for (walker, _) in walkers.iter_many(&unplaced) {
        largest.height = largest.height.max(walker.height);
        largest.radius = largest.radius.max(walker.radius);
    }
    let search = GroundSearch { obstacles: &obstacles, gravity: &gravity, walker: &largest, start };
    let spots = search.find(unplaced.len());

    // A game that has its own floor under the walkers needs no ground from the level, and nor does one in space.
    let reach = spots.first().map_or(f32::MAX, |it| it.center.distance(start) - largest.height);
    let lands_elsewhere = |up: Dir3| {
        let mut others = obstacles.iter().filter(|it| it.role == Role::Foreign);
        others.any(|it| it.cast_ray(start, -*up, reach.max(0.0)).is_some())
    };
    if gravity.sample(start).up().map_or(spots.is_empty(), lands_elsewhere) {
        return None;
    }
    for (walker, spot) in unplaced.into_iter().zip(spots.iter().cycle()) {
        if let Ok((walker, mut pose)) = walkers.get_mut(walker) {
            pose.rotation =
                (Quat::from_rotation_arc(*pose.up(), spot.up) * pose.rotation).normalize();
            pose.translation = spot.center - spot.up * (0.5 * (largest.height - walker.height));
        }
    }
    let outcome = spots.first().map_or("and no ground that a walker can stand on".into(), |it| {
        format!("so walkers start on its ground, at {:.1}", it.center)
    });
    Some(format!(
        "It has no spawn point, {outcome}. Give an object the property `spawn` to choose the place"
    ))
}

/// Passes the places that walkers were given on to avian, if it has been told not to read `Transform`s.
pub(crate) fn sync_placed_walkers(
    config: Option<Res<PhysicsTransformConfig>>,
    mut walkers: Query<(&WalkerState, &Transform, &mut Position, &mut Rotation), FreeWalker>,
) {
    if config.is_none_or(|config| config.transform_to_position) {
        return;
    }
    for (state, pose, mut position, mut rotation) in &mut walkers {
        if state.is_new() && position.0 == Vec3::ZERO {
            (position.0, rotation.0) = (pose.translation, pose.rotation);
        }
    }
}

fn is_unplaced(walker: &EntityRef) -> bool {
    let start = walker.get::<Waiting>().map_or(Some(Vec3::ZERO), |waiting| waiting.unplaced_at);
    walker.get().is_some_and(WalkerState::is_new)
        && start.is_some()
        && start == tick_transform(*walker).map(|pose| pose.translation)
}
