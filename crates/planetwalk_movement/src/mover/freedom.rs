//! The directions in which a capsule may move.

use bevy::prelude::*;

/// What avian's `LockedAxes` and a side view's plane leave of a capsule's movement.
#[derive(Clone, Copy)]
pub(crate) struct Freedom {
    /// 1 for each world axis that the capsule may move along, and 0 for each locked one.
    axes: Vec3,
    /// One more locked direction, which lies within the free axes.
    depth: Option<Vec3>,
}

impl Freedom {
    /// Nothing is locked.
    pub const ALL: Self = Self { axes: Vec3::ONE, depth: None };

    #[inline]
    pub fn new(axes: Vec3, depth: Option<Dir3>) -> Self {
        /// What the locked axes leave of the depth axis is only rounding error if it is shorter than this.
        const MIN_LENGTH: f32 = 0.01;
        let depth = depth.map(|it| *it * axes).filter(|it| it.length() > MIN_LENGTH);
        Self { axes, depth: depth.map(Vec3::normalize) }
    }

    /// The part of `vector` that is along free directions.
    #[inline]
    pub fn project(&self, vector: Vec3) -> Vec3 {
        let vector = vector * self.axes;
        self.depth.map_or(vector, |depth| vector.reject_from_normalized(depth))
    }
}
