//! Notices the bodies that a game moves by writing their pose.
//!
//! Poses are noted when a tick begins and compared once the game has had its turn. Nothing is kept from
//! the tick before, so a rollback never looks like a move.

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

#[derive(Resource, Default)]
pub(crate) struct HandMoves {
    at_start: EntityHashMap<Pose>,
    /// Where each that has been moved in this tick was before.
    moved_from: EntityHashMap<Pose>,
    /// Walkers that ended the last tick away from where avian's step took them.
    pub strayed_walkers: Vec<Entity>,
}

impl HandMoves {
    pub fn is_empty(&self) -> bool {
        self.moved_from.is_empty()
    }

    pub fn contains(&self, body: Entity) -> bool {
        self.moved_from.contains_key(&body)
    }

    /// The move about `origin` that takes `body` from its pose `now` back to where it began the tick.
    pub fn undoing(&self, body: Entity, now: Pose, origin: Vec3) -> Option<Isometry3d> {
        let (position, rotation) = *self.moved_from.get(&body)?;
        let (turn, arm) = ((rotation * now.1.inverse()).normalize(), origin - now.0);
        Some(Isometry3d::new((position - now.0) + (turn * arm - arm), turn))
    }
}

pub(crate) fn note_poses(
    bodies: Query<
        (Entity, &RigidBody, &Position, &Rotation),
        (Moved, Without<Walker>, Allow<Disabled>),
    >,
    entities: &Entities,
    mut moves: ResMut<HandMoves>,
) {
    let poses = &mut moves.at_start;
    for (entity, kind, position, rotation) in &bodies {
        if poses.len() == poses.capacity() {
            poses.retain(|entity, _| entities.contains(*entity));
            let living = poses.len();
            poses.reserve(living);
        }
        if kind.is_dynamic() {
            poses.remove(&entity);
        } else {
            poses.insert(entity, (position.0, rotation.0));
        }
    }
}

/// Also has avian's trees find each body wherever it is during this tick.
pub(crate) fn find_moves(
    moved: Query<(Entity, Ref<Position>, Ref<Rotation>), (Moved, With<RigidBody>)>,
    movers: Query<(Entity, &RigidBody), (With<SleepTimer>, Without<Sleeping>, Without<Walker>)>,
    (bodies, edits, step): (Bodies, ExternalEdits, Res<PhysicsStep>),
    mut boxes: ColliderAabbs,
    mut moves: ResMut<HandMoves>,
) {
    let HandMoves { at_start, moved_from, strayed_walkers } = &mut *moves;
    moved_from.clear();
    for (entity, position, rotation) in &moved {
        if edits.contains(&position) || edits.contains(&rotation) {
            let now = (position.0, rotation.0);
            let before = at_start
                .get(&entity)
                .copied()
                .filter(|before| *before != now && (before.0 - now.0).length_squared().is_finite());
            moved_from.extend(before.map(|before| (entity, before)));
            boxes.expand_to_poses(entity, &[before.unwrap_or(now), now]);
        }
    }
    let kinematic = movers.iter().filter(|(_, kind)| kind.is_kinematic()).map(|(entity, _)| entity);
    for entity in
        boxes.collect_changed_shapes().into_iter().chain(strayed_walkers.drain(..)).chain(kinematic)
    {
        if let Some(body) = bodies.get(entity) {
            boxes.expand_for_step(entity, &body, step.seconds);
        }
    }
}
