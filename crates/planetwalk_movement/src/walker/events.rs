//! A walker's events. They are triggered at the end of the tick, when every component that they refer to is up to date.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

/// Triggered on a walker when it jumps.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Jumped {
    /// The walker.
    pub entity: Entity,
    /// The walker's upward speed at take-off, in m/s.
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
    /// The walker's speed into the ground, relative to that ground, in m/s.
    pub impact_speed: f32,
    /// Where the walker landed.
    pub ground: SurfaceHit,
}

/// Triggered on a walker when it runs into a wall or a ceiling, or one runs into it. The event comes once for each impact,
/// and not while the walker pushes against a wall or slides along it.
///
/// Ground that the walker lands on gives [`Landed`], and another walker [`Bumped`]. A dynamic body counts if it is at
/// least as heavy as the walker.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// app.add_observer(|hit: On<HitObstacle>, mut commands: Commands| {
///     if hit.speed > 20.0 {
///         commands.entity(hit.entity).despawn();
///     }
/// });
/// ```
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("HitWall", "HitCeiling", "collision event"))]
pub struct HitObstacle {
    /// The walker.
    pub entity: Entity,
    /// Where the walker hit, and what.
    pub surface: SurfaceHit,
    /// The closing speed of the two in m/s, leaving out any speed along the surface.
    pub speed: f32,
    /// Whether the surface is overhead.
    pub is_ceiling: bool,
}

/// Triggered on a walker when something presses it against something else, and it has no room to give way. The event
/// comes once, when the crush begins. The walker stays on its own side of `against`, so `by` penetrates the walker
/// unless avian can stop that body.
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
    /// The surface that presses on the walker.
    pub by: SurfaceHit,
    /// The surface that the walker is pressed against.
    pub against: SurfaceHit,
}

/// Triggered on each of two walkers when they run into each other. The event comes again only after they have
/// separated, or when they touch with another [side](BumpSide).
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
    /// The other walker.
    pub other: Entity,
    /// Where the other walker touched this one.
    pub side: BumpSide,
    /// The unit direction in world space in which this walker was pushed.
    pub normal: Vec3,
    /// The closing speed of the two along `normal`, in m/s.
    pub speed: f32,
}

/// Where a walker was [`Bumped`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_movement::events"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum BumpSide {
    /// This walker came down on the other.
    Feet,
    /// The other walker came down on this one, or this one jumped into the other.
    Head,
    /// The two walkers met side by side.
    Flank,
}
