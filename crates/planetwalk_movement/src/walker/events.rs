//! What happens to a walker. It is told at the end of the tick, when all that it reports is published.

use bevy::{
    ecs::{
        change_detection::Tick,
        system::{SystemChangeTick, SystemParam},
    },
    prelude::*,
};
use planetwalk_collision::SurfaceHit;

/// Triggered on a walker when it jumps.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Jumped {
    /// The walker.
    pub entity: Entity,
    /// Its speed along up as it leaves, in m/s.
    pub speed: f32,
}

/// Triggered on a walker when it comes down on ground that it can stand on.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// app.add_observer(|landed: On<Landed>, mut commands: Commands| {
///     if landed.impact_speed > 20.0 {
///         commands.entity(landed.entity).despawn();
///     }
/// });
/// ```
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landed {
    /// The walker.
    pub entity: Entity,
    /// Its speed into the ground and relative to it, in m/s.
    pub impact_speed: f32,
    /// Where it landed.
    pub ground: SurfaceHit,
}

/// Triggered on a walker when something presses it against something else, and it has no room to give
/// way. That happens once, when it begins. The walker stays on its own side of `against`, so `by` is
/// inside it unless avian can stop that body.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// app.add_observer(|crushed: On<Crushed>, mut commands: Commands| {
///     info!("Caught between {} and {}", crushed.by.body, crushed.against.body);
///     commands.entity(crushed.entity).despawn();
/// });
/// ```
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crushed {
    /// The walker.
    pub entity: Entity,
    /// What presses on it.
    pub by: SurfaceHit,
    /// What it is pressed against.
    pub against: SurfaceHit,
}

/// Triggered on each of two walkers when they run into each other. It comes again only after they
/// have parted, or meet with another side.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// app.add_observer(|bump: On<Bumped>, mut commands: Commands| {
///     if bump.side == BumpSide::Head && bump.speed > 2.0 {
///         commands.entity(bump.entity).despawn();
///     }
/// });
/// ```
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bumped {
    /// The walker.
    pub entity: Entity,
    /// The walker that it met.
    pub other: Entity,
    /// Where the other one touched it.
    pub side: BumpSide,
    /// The unit direction in the world in which it was pushed.
    pub normal: Vec3,
    /// How fast the two closed along that, in m/s.
    pub speed: f32,
}

/// Where a walker was [`Bumped`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum BumpSide {
    /// It came down on the other.
    Feet,
    /// The other came down on it, or it jumped into the other.
    Head,
    /// They met side by side.
    Flank,
}

/// When the latest tick's simulation ended. Whatever was written since is the game's doing.
#[derive(Resource, Default)]
pub(crate) struct TickEndedAt(pub Tick);

#[derive(SystemParam)]
pub(crate) struct TickEnd<'w> {
    ended_at: Res<'w, TickEndedAt>,
    ticks: SystemChangeTick,
}

impl TickEnd<'_> {
    /// Whether `change` was written since then, other than by being added.
    pub fn precedes_edit(&self, change: &impl DetectChanges) -> bool {
        change.last_changed() != change.added()
            && change.last_changed().is_newer_than(self.ended_at.0, self.ticks.this_run())
    }
}
