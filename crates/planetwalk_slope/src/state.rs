//! What a slope-aligned model reports to the game, and what it remembers between updates.

use avian3d::prelude::*;
use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use planetwalk_collision::{
    SurfaceHit,
    ground::{GroundProbe, Stance},
};
use planetwalk_core::relocation::{Relocate, Relocation};
use planetwalk_movement::model::GroundAlignment;
use smallvec::SmallVec;

use crate::airborne::Airborne;

/// The ground that a [`SlopeAlign`](crate::SlopeAlign) model found, and how the model is tilted. This is output only:
/// writing to it has no effect.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[type_path = "planetwalk_slope::fit"]
#[reflect(Component, Default)]
#[component(on_discard = reset_alignment)]
#[doc(alias = "ground normal")]
#[non_exhaustive]
pub struct SlopeFit {
    /// The world-space unit normal of the plane through the probes' hits, before limits and smoothing.
    /// `None` in the air, and at a weight of zero.
    pub normal: Option<Vec3>,
    /// The model's ground probes, in the order of its [`ProbeLayout`](crate::ProbeLayout).
    pub probes: Vec<SlopeProbe>,
    /// The model's pitch in radians. Nose up is positive.
    pub pitch: f32,
    /// The model's roll in radians. Raising the right side is positive.
    pub roll: f32,
    /// How far the model is raised, in metres.
    pub lift: f32,
    /// How far the model has slid to stay out of walls, in metres to the right (x) and forward (y).
    pub slide: Vec2,
    /// How far the model has turned to stay out of walls, in radians to the left.
    pub turn: f32,
    /// The smoothed weight of the alignment, which tends to zero in the air.
    pub weight: f32,
    /// How many rays the latest update cast.
    pub rays: u32,
    #[reflect(ignore)]
    pub(crate) state: Option<FitState>,
}

/// Resets the model's `GroundAlignment`, which leg IK and locomotion read, when its [`SlopeFit`] is removed or
/// replaced.
fn reset_alignment(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut alignment) = world.get_mut::<GroundAlignment>(context.entity) {
        *alignment = default();
    }
}

/// One of the downward rays with which a [`SlopeAlign`](crate::SlopeAlign) model finds the ground.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_slope::fit"]
#[non_exhaustive]
pub struct SlopeProbe {
    /// Where the ray starts, in world space.
    pub from: Vec3,
    /// Where the ray ends if it hits nothing, in world space.
    pub to: Vec3,
    /// The ground that the ray found. `None` over a cliff, in a wall and in the air.
    pub hit: Option<SurfaceHit>,
}

impl SlopeProbe {
    pub(crate) fn new(probe: GroundProbe) -> Self {
        Self { from: probe.from, to: probe.to, hit: probe.hit }
    }
}

/// What a model remembers from one update to the next.
#[derive(Clone, Debug)]
pub(crate) struct FitState {
    /// Where and how the character stood when the probes were cast.
    pub stance: Stance,
    /// The colliders that the probes hit. If one of them moves, the probes must be cast again.
    pub ground: SmallVec<[GroundCollider; 2]>,
    pub smoothing: Smoothing,
    /// Set while a character that is not a walker is in the air.
    pub airborne: Option<Airborne>,
}

impl FitState {
    /// The state of a model that has found no ground, and so stays level.
    pub fn level(stance: Stance) -> Self {
        Self { stance, ground: default(), smoothing: default(), airborne: None }
    }
}

/// A collider that a probe hit, and its pose at that time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GroundCollider {
    pub entity: Entity,
    pub position: Position,
    pub rotation: Rotation,
}

/// The targets of a model's smoothed values. Each current value is its target plus its lag.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Smoothing {
    /// The pitch (x), roll (y), lift (z) and weight (w) that would fit the model to the ground, before smoothing.
    pub tilt_target: Vec4,
    pub tilt_lag: Vec4,
    /// The slide to the right (x) and forward (y), and the turn to the left (z), that keep the model out of walls.
    pub avoidance_target: Vec3,
    pub avoidance_lag: Vec3,
}

impl Relocate for SlopeFit {
    fn relocate(&mut self, by: &Relocation) {
        self.normal = self.normal.map(|normal| by.direction(normal));
        for probe in &mut self.probes {
            (probe.from, probe.to) = (by.point(probe.from), by.point(probe.to));
            probe.hit.relocate(by);
        }
        if let Some(FitState { stance, ground, .. }) = &mut self.state {
            stance.feet = by.point(stance.feet);
            for rotation in [&mut stance.rotation, &mut stance.upright, &mut stance.heading] {
                *rotation = by.rotation(*rotation);
            }
            for GroundCollider { position, rotation, .. } in ground {
                (position.0, rotation.0) = (by.point(position.0), by.rotation(rotation.0));
            }
        }
    }
}
