//! The one account of what the game has moved in this tick by writing a `Transform`, `Position` or `Rotation`.
//!
//! Such an *external move* is either continuous, and gives whatever rides it a velocity, or a teleport, which gives
//! none. Poses are recorded when a tick begins, and compared after the game's own systems have run. So neither a
//! rollback nor a load looks like a move, and a relocation is taken out by relocating the recorded poses.

use avian3d::prelude::*;
use bevy::{
    ecs::{
        entity::{Entities, EntityHashMap},
        entity_disabling::Disabled,
        system::SystemParam,
    },
    prelude::*,
};
use planetwalk_core::{
    PhysicsStep,
    relocation::{Relocate, Relocation, Relocations},
};

use crate::{
    Bodies, CustomCollision, WorldPoses,
    avian_compat::{ColliderAabbs, ExternalEdits, FrameMotion},
};

type Pose = (Vec3, Quat);
type Moved = Or<(Changed<Position>, Changed<Rotation>)>;

/// One entity's external move.
#[derive(Clone, Copy)]
pub struct ExternalMove {
    from: Pose,
    to: Pose,
}

impl ExternalMove {
    /// The isometry about `origin` that takes the entity back to where it began the tick.
    pub fn inverse_about(&self, origin: Vec3) -> Isometry3d {
        let (delta, arm) = ((self.from.1 * self.to.1.inverse()).normalize(), origin - self.to.0);
        Isometry3d::new((self.from.0 - self.to.0) + (delta * arm - arm), delta)
    }

    /// The linear and the angular velocity, if the move took `seconds`.
    pub fn velocities(&self, seconds: f32) -> (Vec3, Vec3) {
        let delta = self.to.1 * self.from.1.inverse();
        ((self.to.0 - self.from.0) / seconds, delta.xyz() * (2.0 * delta.w.signum() / seconds))
    }
}

/// Asks for an entity's external moves to be recorded although it is no rigid body. It holds the pose that the
/// latest tick ended with, as `Position` and `Rotation` do for a body.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TrackedPose(Option<Pose>);

impl Relocate for TrackedPose {
    fn relocate(&mut self, by: &Relocation) {
        self.0 = self.0.map(|(position, rotation)| (by.point(position), by.rotation(rotation)));
    }
}

/// The record that [`ExternalMoves`] reads.
#[derive(Resource, Default)]
pub struct MoveRecord {
    /// The pose of each static and kinematic body, moved or not, as the tick began.
    start_poses: EntityHashMap<Pose>,
    bodies: EntityHashMap<ExternalMove>,
    tracked: EntityHashMap<ExternalMove>,
    /// Bodies that ended the last tick away from where avian's step took them, so that their AABBs are out of date.
    pub displaced: Vec<Entity>,
}

/// What the game has moved in this tick.
#[derive(SystemParam)]
pub struct ExternalMoves<'w> {
    record: Res<'w, MoveRecord>,
    frames: Res<'w, FrameMotion>,
}

impl ExternalMoves<'_> {
    /// Whether no body has been moved.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.record.bodies.is_empty()
    }

    /// The move of a static or kinematic body.
    #[inline]
    pub fn of_body(&self, body: Entity) -> Option<&ExternalMove> {
        self.record.bodies.get(&body)
    }

    /// The move of an entity with a [`TrackedPose`].
    pub fn of_tracked(&self, entity: Entity) -> Option<&ExternalMove> {
        self.record.tracked.get(&entity)
    }

    /// How long a body's move took, in a tick of `tick_seconds`. If the game moves the body in rendered frames, the
    /// move lasted as long as those frames.
    #[inline]
    pub fn seconds(&self, body: Entity, tick_seconds: f32) -> f32 {
        self.frames.seconds(body).unwrap_or(tick_seconds)
    }
}

pub(crate) fn relocate_start_poses(world: &mut World, relocations: &Relocations) {
    for (body, pose) in &mut world.resource_mut::<MoveRecord>().start_poses {
        if let Some(by) = relocations.of(*body) {
            *pose = (by.point(pose.0), by.rotation(pose.1));
        }
    }
}

/// A system that records the poses of static and kinematic bodies as the tick begins.
pub fn record_start_poses(
    bodies: Query<
        (Entity, &RigidBody, &Position, &Rotation),
        (Moved, Without<CustomCollision>, Allow<Disabled>),
    >,
    entities: &Entities,
    mut record: ResMut<MoveRecord>,
) {
    let poses = &mut record.start_poses;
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

/// A system that updates each [`TrackedPose`] after avian's step.
pub fn record_tracked_poses(mut tracked: Query<(Entity, &mut TrackedPose)>, poses: WorldPoses) {
    for (entity, mut tracked) in &mut tracked {
        let (pose, _) = poses.get(entity);
        tracked
            .set_if_neq(TrackedPose(pose.is_finite().then_some((pose.translation, pose.rotation))));
    }
}

/// A system that finds what the game has moved since the tick began. It also expands AABBs, so that spatial queries
/// find each body wherever it is during this tick.
pub fn detect_external_moves(
    moved: Query<(Entity, Ref<Position>, Ref<Rotation>), (Moved, With<RigidBody>)>,
    awake_bodies: Query<
        (Entity, &RigidBody),
        (With<SleepTimer>, Without<Sleeping>, Without<CustomCollision>),
    >,
    tracked_poses: Query<(Entity, &TrackedPose)>,
    (bodies, poses): (Bodies, WorldPoses),
    edits: ExternalEdits,
    step: Res<PhysicsStep>,
    mut aabbs: ColliderAabbs,
    record: ResMut<MoveRecord>,
) {
    let record = record.into_inner();
    let change = |from: Option<Pose>, to: Pose| {
        let from = from.filter(|from| *from != to && from.0.distance_squared(to.0).is_finite())?;
        Some(ExternalMove { from, to })
    };
    record.bodies.clear();
    for (entity, position, rotation) in &moved {
        if edits.contains(&position) || edits.contains(&rotation) {
            let now = (position.0, rotation.0);
            let change = change(record.start_poses.get(&entity).copied(), now);
            record.bodies.extend(change.map(|change| (entity, change)));
            aabbs.expand_to_poses(entity, &[change.map_or(now, |change| change.from), now]);
        }
    }
    record.tracked.clear();
    record.tracked.extend(tracked_poses.iter().filter_map(|(entity, tracked)| {
        let (pose, _) = poses.get(entity);
        Some((entity, change(tracked.0, (pose.translation, pose.rotation))?))
    }));
    let kinematic =
        awake_bodies.iter().filter(|(_, kind)| kind.is_kinematic()).map(|(entity, _)| entity);
    let reshaped = aabbs.collect_changed_shapes();
    for entity in reshaped.into_iter().chain(record.displaced.drain(..)).chain(kinematic) {
        if let Some(body) = bodies.get(entity) {
            aabbs.expand_for_step(entity, &body, step.seconds);
        }
    }
}
