//! An in-memory snapshot of some entities, for rolling back.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{app::FixedMain, ecs::change_detection::ComponentTicks, math::DVec3, prelude::*};
use planetwalk_collision::{
    WorldOrigin,
    avian_compat::{last_step, mark_restored, set_tick_transform, tick_transform},
};
use planetwalk_core::{ReplayingTicks, rollback::CapturedComponents};

/// The state of some entities between two ticks. Restore it and give the same intents, and the same ticks follow.
///
/// A snapshot lives in memory, and refers to the entities of the world that it was taken from. It holds everything
/// that the plugins keep from tick to tick, each entity's parent, the clocks, the origin, and the components
/// that the game has added to the app's [`RollbackList`](super::RollbackList).
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, bevy_planetwalk::rollback::*};
/// fn try_ten_ticks(world: &mut World, player: Entity, lift: Entity) {
///     let before = TickSnapshot::capture(world, [player, lift]);
///     before.replay(world, 10);
///     before.restore(world);
/// }
/// ```
pub struct TickSnapshot {
    entities: Vec<EntitySnapshot>,
    physics_time: Option<Duration>,
    fixed_time: Duration,
    origin: DVec3,
}

struct EntitySnapshot {
    entity: Entity,
    parent: Option<Entity>,
    transform: Option<Transform>,
    /// Whether the game had written `Position` or `Rotation` for the coming tick, so that `Transform` was out of date.
    is_pose_written: bool,
    components: CapturedComponents,
}

impl TickSnapshot {
    /// Captures those of `entities` that exist. Pass the walkers and whatever moves near them, such as their
    /// platforms and the gravity fields.
    pub fn capture(world: &World, entities: impl IntoIterator<Item = Entity>) -> Self {
        let existing = entities.into_iter().filter_map(|entity| world.get_entity(entity).ok());
        let is_new =
            |ticks: ComponentTicks| ticks.is_changed(last_step(world), world.read_change_tick());
        let capture = |entity: EntityRef| EntitySnapshot {
            entity: entity.id(),
            parent: entity.get().map(ChildOf::parent),
            transform: tick_transform(entity),
            is_pose_written: entity
                .get_change_ticks::<Position>()
                .into_iter()
                .chain(entity.get_change_ticks::<Rotation>())
                .any(is_new)
                && !agrees_with_transform(entity),
            components: CapturedComponents::capture(world, entity),
        };
        Self {
            entities: existing.map(capture).collect(),
            physics_time: world.get_resource().map(Time::<Physics>::elapsed),
            fixed_time: world.get_resource().map(Time::<Fixed>::elapsed).unwrap_or_default(),
            origin: WorldOrigin::of(world),
        }
    }

    /// Restores the snapshot, and runs `ticks` ticks of `FixedMain` from it at once.
    ///
    /// The ticks see the clocks as they were, and [`ReplayingTicks`]. Call this from any schedule outside `FixedMain`.
    pub fn replay(&self, world: &mut World, ticks: u32) {
        self.replay_with(world, ticks, |_, _| {});
    }

    /// Like [`replay`](Self::replay), and calls `before_tick` with each tick's number, from 0, to write its input.
    pub fn replay_with(
        &self,
        world: &mut World,
        ticks: u32,
        mut before_tick: impl FnMut(&mut World, u32),
    ) {
        let can_run = world.get_resource::<Schedules>().is_some_and(|all| all.contains(FixedMain));
        let clocks = world.get_resource::<Time>().copied().zip(world.get_resource().copied());
        let Some((frame, fixed)): Option<(Time, Time<Fixed>)> = clocks.filter(|_| can_run) else {
            error!(
                "`TickSnapshot::replay` can't run ticks from inside one. Call it from `Update`."
            );
            return;
        };
        self.restore(world);
        let was_replaying = world.contains_resource::<ReplayingTicks>();
        world.insert_resource(ReplayingTicks);
        let mut clock = rewound(&fixed, self.fixed_time);
        for tick in 0..ticks {
            clock.advance_by(fixed.timestep());
            world.insert_resource(clock);
            world.insert_resource(clock.as_generic());
            before_tick(world, tick);
            world.run_schedule(FixedMain);
        }
        world.insert_resource(fixed);
        world.insert_resource(frame);
        if !was_replaying {
            world.remove_resource::<ReplayingTicks>();
        }
    }

    /// Puts the state back. Nothing is spawned or despawned, so an entity that is gone stays gone. If the origin has
    /// been shifted since, the whole world is shifted back.
    pub fn restore(&self, world: &mut World) {
        WorldOrigin::move_to(world, self.origin);
        if let (Some(elapsed), Some(mut clock)) =
            (self.physics_time, world.get_resource_mut::<Time<Physics>>())
        {
            *clock = rewound(&clock, elapsed);
        }
        for snapshot in &self.entities {
            let parent = snapshot.parent.filter(|parent| world.get_entity(*parent).is_ok());
            let Ok(mut entity) = world.get_entity_mut(snapshot.entity) else {
                continue;
            };
            match parent {
                _ if parent == entity.get().map(ChildOf::parent) => {}
                Some(parent) => _ = entity.insert(ChildOf(parent)),
                None => _ = entity.remove::<ChildOf>(),
            }
            snapshot.components.restore(&mut entity);
            if let Some(transform) = snapshot.transform.filter(|_| !entity.is_despawned()) {
                set_tick_transform(&mut entity, transform);
            }
            if !snapshot.is_pose_written {
                mark_restored(world, snapshot.entity);
            }
        }
    }
}

fn agrees_with_transform(body: EntityRef) -> bool {
    let pose = body.get::<Position>().zip(body.get::<Rotation>()).map(|(a, b)| (a.0, b.0));
    pose == tick_transform(body).map(|it| (it.translation, it.rotation))
}

/// A copy of `clock` that shows `elapsed`. Bevy's clocks can't run backward, so this is a new one with the same settings.
pub(crate) fn rewound<T: Copy + Default>(clock: &Time<T>, elapsed: Duration) -> Time<T> {
    let mut clock = Time::new_with(*clock.context());
    clock.advance_to(elapsed);
    clock.advance_by(Duration::ZERO);
    clock
}
