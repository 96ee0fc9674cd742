//! What the mover is told of the colliders round it.

use bevy::prelude::*;
use planetwalk_collision::{Solid, SurfaceHit};

/// Whose claim holds when the capsule can't keep out of everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// So small and light that it is never in the way.
    Litter,
    /// It stops the capsule, but never shoves it.
    Loose,
    /// Another capsule that is moving at the same time.
    Walker,
    /// It shoves the capsule, and can be stopped by it.
    Heavy,
    /// Nothing can stop it.
    Moving,
    /// It could move, but doesn't.
    Parked,
    /// The level itself.
    Fixed,
}

/// How a collider moves against the capsule's frame in one tick. Both ends are moves from its
/// present pose, about the capsule's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Passage {
    pub before: Isometry3d,
    pub after: Isometry3d,
}

impl Passage {
    /// `None` if it is only rounding error.
    pub fn new(before: Isometry3d, after: Isometry3d) -> Option<Self> {
        let is_still = |end: Isometry3d| {
            end.translation.length_squared() < 1e-11 && end.rotation.xyz().length_squared() < 1e-13
        };
        (!is_still(before) || !is_still(after)).then_some(Self { before, after })
    }

    /// Where it is at a share of the tick.
    pub fn at(&self, time: f32) -> Isometry3d {
        let (before, after) = (self.before, self.after);
        Isometry3d::new(
            before.translation.lerp(after.translation, time),
            before.rotation.lerp(after.rotation, time),
        )
    }

    /// How far the material that is at `point` at `time` goes in the whole tick.
    pub fn travel_at(&self, point: Vec3, time: f32) -> Vec3 {
        let own = self.at(time).inverse_transform_point(point);
        (self.after.transform_point(own) - self.before.transform_point(own)).into()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Neighbour<'a> {
    pub solid: Solid<'a>,
    pub rank: Rank,
    pub passage: Option<Passage>,
    /// Its velocity at the capsule's origin and its spin, where the passage doesn't tell them.
    pub twist: Option<(Vec3, Vec3)>,
    /// Whether a capsule that it runs into takes on its speed.
    pub gives_speed: bool,
    /// Whether the capsule steps up on it if it is low.
    pub is_step: bool,
}

impl<'a> Neighbour<'a> {
    pub fn fixed(solid: Solid<'a>) -> Self {
        Self {
            solid,
            rank: Rank::Fixed,
            passage: None,
            twist: None,
            gives_speed: true,
            is_step: true,
        }
    }

    pub fn pose_at(&self, time: f32) -> Option<Isometry3d> {
        self.passage.map(|passage| passage.at(time))
    }
}

/// Finds colliders for the mover.
pub(crate) trait Surroundings<'a> {
    /// Adds all that may reach into a box at any time in the tick, and may add more. Their order
    /// must not depend on which those are.
    fn find(&mut self, center: Vec3, half_size: Vec3, found: &mut Vec<Neighbour<'a>>);
}

/// A place where the capsule meets a neighbour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub surface: SurfaceHit,
    pub depth: f32,
    pub rank: Rank,
    /// The velocity of the neighbour's material there, and that by which the mover sees it go.
    pub velocity: Vec3,
    pub drift: Vec3,
    pub gives_speed: bool,
}
