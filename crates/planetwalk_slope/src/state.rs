//! What a model publishes and remembers.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use smallvec::SmallVec;

use crate::{hop::Hop, stance::Stance};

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
    /// How far it has slid clear of walls, in metres to the right (x) and forward (y).
    pub slide: Vec2,
    /// How far it has turned clear of them, in radians to the left.
    pub turn: f32,
    /// Its eased weight, which tends to zero in the air.
    pub weight: f32,
    /// How many rays the latest update cast.
    pub rays: u32,
    #[reflect(ignore)]
    pub(crate) memory: Option<Memory>,
    #[reflect(ignore)]
    pub(crate) shown: Option<Shown>,
}

impl SlopeFit {
    /// The move that is laid over the model in this frame, in metres along its owner's axes.
    #[doc(hidden)]
    pub fn drawn_move(&self, time: &Time) -> Isometry3d {
        let Some(Shown { moves: [before, after], tick, .. }) = self.shown else {
            return Isometry3d::IDENTITY;
        };
        let share = tick.filter(|(_, length)| !length.is_zero()).map_or(1.0, |(at, length)| {
            time.elapsed().saturating_sub(at).div_duration_f32(length).min(1.0)
        });
        let shift = before.translation.lerp(after.translation, share);
        Isometry3d::new(shift, before.rotation.slerp(after.rotation, share))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Memory {
    /// The stance that the probes were cast from, and the poses of the colliders that they hit.
    pub stance: Stance,
    pub ground: SmallVec<[(Entity, Position, Rotation); 2]>,
    /// Pitch, roll, lift and weight: where they tend to, and how far they are from there.
    pub target: Vec4,
    pub trail: Vec4,
    /// The same for the slide and the turn.
    pub clearing: Vec3,
    pub clearing_trail: Vec3,
    pub hop: Option<Hop>,
}

impl Memory {
    /// A model that has found no ground.
    pub fn level(stance: Stance) -> Self {
        let ([target, trail], [clearing, clearing_trail]) = ([Vec4::ZERO; 2], [Vec3::ZERO; 2]);
        Self { stance, ground: default(), target, trail, clearing, clearing_trail, hop: None }
    }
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
