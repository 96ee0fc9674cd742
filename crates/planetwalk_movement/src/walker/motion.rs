//! The velocity and contacts that a walker publishes after each tick.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use planetwalk_core::relocation::{Relocate, Relocation};

use crate::{WalkMode, WalkerState};

/// How a walker moved in the latest tick: all that an animation needs. Writing to it has no effect.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn clip_for(motion: &WalkerMotion) -> &'static str {
///     match (motion.is_grounded(), motion.velocity.length()) {
///         (false, _) => "fall",
///         (true, ..0.1) => "idle",
///         (true, _) => "walk",
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::motion"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct WalkerMotion {
    /// The velocity in m/s relative to the ground, or in the air to the body that the walker moves with. It follows
    /// slopes, but leaves out the sudden rise of a step.
    pub velocity: Vec3,
    /// The velocity in m/s relative to the world.
    pub world_velocity: Vec3,
    /// The horizontal unit direction that the body faces.
    pub forward: Vec3,
    /// The ground that the walker stands on. On the edge of a step, the normal is the tread's.
    #[entities]
    pub ground: Option<SurfaceHit>,
    /// A wall, or ground too steep to stand on, that the walker ran into.
    #[entities]
    pub wall: Option<SurfaceHit>,
    /// A ceiling that the walker ran into.
    #[entities]
    pub ceiling: Option<SurfaceHit>,
    /// Seconds since the walker last stood on the ground.
    pub air_time: f32,
    /// Whether the walker crouches, by choice or for lack of headroom.
    pub crouching: bool,
    /// The mode that controlled the walker, or `None` for plain walking.
    pub mode: Option<WalkMode>,
}

impl WalkerMotion {
    /// Whether the walker stands on the ground.
    #[doc(alias("is_on_floor", "on_ground"))]
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    pub(crate) fn of(state: &WalkerState) -> Self {
        Self::with_rotation(state, state.body_rotation())
    }

    /// Like [`of`](Self::of), for a caller that has worked out the `body_rotation` already.
    #[inline]
    pub(crate) fn with_rotation(state: &WalkerState, body_rotation: Quat) -> Self {
        let in_world = |contact: Option<SurfaceHit>| contact.map(|hit| state.in_world(hit));
        Self {
            velocity: state.achieved_velocity,
            world_velocity: state.achieved_velocity + state.frame_velocity(),
            forward: body_rotation * Vec3::NEG_Z,
            ground: in_world(state.contacts.ground),
            wall: in_world(state.contacts.wall),
            ceiling: in_world(state.contacts.ceiling),
            air_time: state.contacts.air_time,
            crouching: state.stance.crouching,
            mode: state.control.mode,
        }
    }
}

impl Relocate for WalkerMotion {
    fn relocate(&mut self, by: &Relocation) {
        (self.velocity, self.forward) = (by.direction(self.velocity), by.direction(self.forward));
        self.world_velocity = by.velocity(self.world_velocity);
        for hit in [&mut self.ground, &mut self.wall, &mut self.ceiling] {
            hit.relocate(by);
        }
    }
}
