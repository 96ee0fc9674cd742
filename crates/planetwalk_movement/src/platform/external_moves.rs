//! Detects external moves: bodies that the game moves by writing their `Transform`, `Position` or `Rotation`.
//!
//! Poses are recorded when a tick begins, and compared after the game's own systems have run. No move is carried over
//! from the tick before, so a rollback never looks like one.

use avian3d::prelude::*;
use bevy::{
    ecs::{
        entity::{Entities, EntityHashMap},
        entity_disabling::Disabled,
    },
    prelude::*,
};
use planetwalk_collision::{
    Bodies,
    avian_compat::{ColliderAabbs, ExternalEdits},
};
use planetwalk_core::PhysicsStep;

use crate::Walker;

type Pose = (Vec3, Quat);
type Moved = Or<(Changed<Position>, Changed<Rotation>)>;

/// The static and kinematic bodies that the game has moved in this tick.
#[derive(Resource, Default)]
pub(crate) struct ExternalMoves {
    /// The pose of each such body, moved or not, as the tick began.
    start_poses: EntityHashMap<Pose>,
    /// The previous pose of each body that has been moved in this tick.
    moved_from: EntityHashMap<Pose>,
    /// Walkers that ended the last tick away from where avian's step took them, so that their AABBs are out of date.
    pub displaced_walkers: Vec<Entity>,
}

impl ExternalMoves {
    pub fn is_empty(&self) -> bool {
        self.moved_from.is_empty()
    }

    pub fn contains(&self, body: Entity) -> bool {
        self.moved_from.contains_key(&body)
    }

    /// The isometry about `origin` that takes `body` from its current pose back to where it began the tick, or `None`
    /// if the game hasn't moved it.
    pub fn inverse_move(
        &self,
        body: Entity,
        position: Vec3,
        rotation: Quat,
        origin: Vec3,
    ) -> Option<Isometry3d> {
        let (old_position, old_rotation) = *self.moved_from.get(&body)?;
        let (delta, arm) = ((old_rotation * rotation.inverse()).normalize(), origin - position);
        Some(Isometry3d::new((old_position - position) + (delta * arm - arm), delta))
    }
}

/// Records the poses of static and kinematic bodies as the tick begins.
pub(crate) fn record_start_poses(
    bodies: Query<
        (Entity, &RigidBody, &Position, &Rotation),
        (Moved, Without<Walker>, Allow<Disabled>),
    >,
    entities: &Entities,
    mut moves: ResMut<ExternalMoves>,
) {
    let poses = &mut moves.start_poses;
    for (entity, kind, position, rotation) in &bodies {
        // Drop despawned bodies before the map would grow.
        if poses.len() == poses.capacity() {
            poses.retain(|entity, _| entities.contains(*entity));
            let count = poses.len();
            poses.reserve(count);
        }
        if kind.is_dynamic() {
            poses.remove(&entity);
        } else {
            poses.insert(entity, (position.0, rotation.0));
        }
    }
}

/// Finds the bodies that the game has moved since the tick began. Also expands AABBs, so that avian's spatial queries
/// find each body wherever it is during this tick.
pub(crate) fn detect_external_moves(
    moved: Query<(Entity, Ref<Position>, Ref<Rotation>), (Moved, With<RigidBody>)>,
    awake_bodies: Query<
        (Entity, &RigidBody),
        (With<SleepTimer>, Without<Sleeping>, Without<Walker>),
    >,
    bodies: Bodies,
    edits: ExternalEdits,
    step: Res<PhysicsStep>,
    mut aabbs: ColliderAabbs,
    mut moves: ResMut<ExternalMoves>,
) {
    let ExternalMoves { start_poses, moved_from, displaced_walkers } = &mut *moves;
    moved_from.clear();
    for (entity, position, rotation) in &moved {
        if edits.contains(&position) || edits.contains(&rotation) {
            let now = (position.0, rotation.0);
            let before = start_poses
                .get(&entity)
                .copied()
                .filter(|before| *before != now && (before.0 - now.0).length_squared().is_finite());
            moved_from.extend(before.map(|before| (entity, before)));
            aabbs.expand_to_poses(entity, &[before.unwrap_or(now), now]);
        }
    }
    let kinematic =
        awake_bodies.iter().filter(|(_, kind)| kind.is_kinematic()).map(|(entity, _)| entity);
    for entity in aabbs
        .collect_changed_shapes()
        .into_iter()
        .chain(displaced_walkers.drain(..))
        .chain(kinematic)
    {
        if let Some(body) = bodies.get(entity) {
            aabbs.expand_for_step(entity, &body, step.seconds);
        }
    }
}
