//! Lists the bodies that touch or are joined, from a world that can only be read.
//!
//! **Works around:** avian's `Collisions` is a system parameter, and its joints are only listed in its solver's graph.
//!
//! **Can go when** avian's prelude can list both.

use avian3d::{dynamics::solver::joint_graph::JointGraph, prelude::*};
use bevy::prelude::*;

/// Each pair of bodies that have a solid contact or a joint, asleep or not.
pub fn linked_bodies(world: &World) -> impl Iterator<Item = (Entity, Entity)> {
    let contacts = world.get_resource::<ContactGraph>().into_iter();
    let contacts = contacts
        .flat_map(|graph| graph.iter_active_touching().chain(graph.iter_sleeping_touching()))
        .filter(|pair| pair.generates_constraints())
        .filter_map(|pair| pair.body1.zip(pair.body2));
    let joints = world.get_resource::<JointGraph>().into_iter();
    let joints = joints.flat_map(|graph| graph.graph().all_edge_weights());
    contacts.chain(joints.map(|joint| (joint.body1, joint.body2)))
}
