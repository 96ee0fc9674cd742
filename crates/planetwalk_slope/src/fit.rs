//! What a model publishes and remembers.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::SurfaceHit;
use smallvec::SmallVec;

use crate::stance::Stance;

/// What a [`SlopeAlign`](crate::SlopeAlign) model found, and how it is tilted. Writing to it has no
/// effect.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct SlopeFit {
    /// The unit normal in the world of the plane through the hits, before limits and smoothing.
    /// `None` in the air, and at a weight of zero.
    pub normal: Option<Vec3>,
    /// Its probes, in the order of its [`ProbeLayout`](crate::ProbeLayout).
    pub probes: Vec<SlopeProbe>,
    /// Its pitch in radians, nose up.
    pub pitch: f32,
    /// Its roll in radians, right side up.
    pub roll: f32,
    /// How far it is raised, in metres.
    pub lift: f32,
    /// Its eased weight, which tends to zero in the air.
    pub weight: f32,
    /// How many rays the latest update cast.
    pub rays: u32,
    #[reflect(ignore)]
    pub(crate) memory: Option<Memory>,
    #[reflect(ignore)]
    pub(crate) shown: Option<Shown>,
}

#[derive(Clone, Debug)]
pub(crate) struct Memory {
    /// The stance that the probes were cast from, and the poses of the colliders that they hit.
    pub stance: Stance,
    pub ground: SmallVec<[(Entity, Position, Rotation); 2]>,
    /// Pitch, roll, lift and weight: where they tend to, and how far they are from there.
    pub target: Vec4,
    pub trail: Vec4,
}

/// The move to lay over the model, in metres along the owner's axes.
#[derive(Clone, Debug)]
pub(crate) struct Shown {
    pub owner: Entity,
    /// Before and after the latest update.
    pub moves: [Isometry3d; 2],
    /// The time and the length of the tick that the two are eased over.
    pub tick: Option<(Duration, Duration)>,
}

/// One of a model's rays.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub struct SlopeProbe {
    /// Where it starts, in the world.
    pub from: Vec3,
    /// Where it ends if it hits nothing.
    pub to: Vec3,
    /// The ground that it found. `None` over a cliff, in a wall and in the air.
    pub hit: Option<SurfaceHit>,
}
