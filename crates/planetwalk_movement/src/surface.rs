//! Ground that changes how a walker moves: ice, mud and trampolines.

use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::SurfaceHit;
use planetwalk_core::settings::{FRACTION, NON_NEGATIVE, ValidRange, slider};

const FACTOR_RANGE: ValidRange = 0.0..=100.0;

/// A ground material for walkers. Put it on a collider, or on a rigid body for all of its colliders that have none.
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_movement::*};
/// let pond = (RigidBody::Static, Collider::cylinder(6.0, 0.1), WalkSurface::ice());
/// let snow = WalkSurface { speed: 0.8, ..WalkSurface::named("snow") };
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[doc(alias("friction", "physics material", "slippery"))]
pub struct WalkSurface {
    /// The material's name, by which footstep sounds are chosen. Default: empty.
    pub name: String,
    /// A factor on a walker's acceleration and braking. Below 1, a walker slides down a slope that pulls harder than it
    /// can brake, and has that much less air control after it leaves the surface. Default: 1.
    #[reflect(@FACTOR_RANGE, @slider(2.0, "×"))]
    pub grip: f32,
    /// A factor on a walker's speed. Below 1, it lasts through a jump. Default: 1.
    #[reflect(@FACTOR_RANGE, @slider(2.0, "×"))]
    pub speed: f32,
    /// The fraction of its landing speed that a walker rebounds with. A jump adds its height to the rebound's.
    /// Default: 0.
    #[reflect(@FRACTION)]
    pub bounce: f32,
}

impl Default for WalkSurface {
    fn default() -> Self {
        Self::named("")
    }
}

impl WalkSurface {
    /// Ordinary ground with a name.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), grip: 1.0, speed: 1.0, bounce: 0.0 }
    }

    /// "ice": a default walker takes 2.5 s to reach its speed or to stop, and slides down slopes of more than 12°.
    pub fn ice() -> Self {
        Self { grip: 0.05, ..Self::named("ice") }
    }

    /// "mud": a walker has less than half its speed.
    pub fn mud() -> Self {
        Self { speed: 0.4, ..Self::named("mud") }
    }

    /// "trampoline": a walker rebounds to nearly two thirds of the height that it fell from.
    pub fn trampoline() -> Self {
        Self { bounce: 0.8, ..Self::named("trampoline") }
    }
}

/// Finds the [`WalkSurface`] of the ground, such as that of a [`Footstep`](crate::Footstep).
#[derive(SystemParam)]
pub struct WalkSurfaces<'w, 's> {
    surfaces: Query<'w, 's, &'static WalkSurface>,
}

impl WalkSurfaces<'_, '_> {
    /// The surface of the collider that was hit, or else that of its rigid body.
    pub fn of(&self, ground: &SurfaceHit) -> Option<&WalkSurface> {
        self.surfaces.get(ground.collider).or_else(|_| self.surfaces.get(ground.body)).ok()
    }

    /// Returns a lookup of the ground's traction, which costs nothing in a world without surfaces.
    pub(crate) fn traction_lookup(&self) -> impl Fn(&SurfaceHit) -> Traction + Sync {
        let has_any = !self.surfaces.is_empty();
        move |ground| match has_any.then(|| self.of(ground)).flatten() {
            Some(&WalkSurface { grip, speed, bounce, .. }) => Traction { grip, speed, bounce },
            None => default(),
        }
    }
}

/// The numbers of the [`WalkSurface`] under a walker.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Traction {
    pub grip: f32,
    pub speed: f32,
    pub bounce: f32,
}

impl Default for Traction {
    fn default() -> Self {
        Self { grip: 1.0, speed: 1.0, bounce: 0.0 }
    }
}

/// What keeps a walker from getting more traction by hopping than by walking.
///
/// This is part of [`WalkerState`](crate::WalkerState). It is a component only so that a save can hold it as it does a move.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct TractionMemory {
    /// The grip of the ground that the walker last stood on, up to 1. It scales air control.
    #[reflect(@FRACTION)]
    pub grip: f32,
    /// That ground's factor on speed, up to 1.
    #[reflect(@FRACTION)]
    pub speed: f32,
    /// In the tick after a landing: the seconds of sliding that the flight has skipped, if the ground is slippery.
    #[reflect(@NON_NEGATIVE)]
    pub skipped_slide_time: f32,
}

impl Default for TractionMemory {
    fn default() -> Self {
        Self { grip: 1.0, speed: 1.0, skipped_slide_time: 0.0 }
    }
}

impl TractionMemory {
    /// The name in saves.
    pub const NAME: &str = "traction";

    /// The traction that an airborne walker's plan starts with.
    #[inline]
    pub fn in_air(&self) -> Traction {
        Traction { speed: self.speed, ..default() }
    }

    /// Notes a landing at `speed` after `air_time` seconds, where gravity `pull`s along the ground's normal. No more time
    /// counts than a free hop with that landing takes, since a walker may have swum or flown for long.
    pub fn land(&mut self, air_time: f32, speed: f32, pull: f32) {
        self.skipped_slide_time = if pull > 0.0 { air_time.min(2.0 * speed / pull) } else { 0.0 };
    }
}
