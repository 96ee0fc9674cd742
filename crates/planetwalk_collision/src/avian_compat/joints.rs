//! Reads avian's joint graph.
//!
//! **Works around:** only avian's broad phase honours `JointCollisionDisabled`. Its spatial queries don't, so ours look
//! the joints up in the solver's graph.
//!
//! **Can go when** avian has a public query for whether two bodies may collide.

use avian3d::dynamics::solver::joint_graph::JointGraph;
use bevy::{ecs::system::SystemParam, prelude::*};

#[derive(SystemParam)]
pub(crate) struct Joints<'w>(Res<'w, JointGraph>);

impl Joints<'_> {
    /// Whether a joint between the two bodies turns off their collisions.
    #[inline]
    pub fn disable_collision(&self, body: Entity, other: Entity) -> bool {
        self.0.joints_between(body, other).any(|joint| joint.collision_disabled)
    }

    /// Both bodies of every joint.
    pub fn attached_bodies(&self) -> impl Iterator<Item = Entity> {
        self.0.graph().all_edge_weights().flat_map(|joint| [joint.body1, joint.body2])
    }

    /// Whether any joint is attached to `body`.
    pub fn is_attached(&self, body: Entity) -> bool {
        self.0.joints_of(body).next().is_some()
    }
}
