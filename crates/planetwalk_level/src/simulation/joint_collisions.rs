//! Turns off collisions across a joint whose static end is only a part of a rigid body.
//!
//! If a level is on a ship, all of its ground belongs to the ship's body. `JointCollisionDisabled` would let a gate
//! pass through all of that, and not only through the post that it hangs on.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::avian_compat::NewPairs;

/// On a joint: `body` passes through the colliders of `whole` that are on or below the entity `part`.
#[derive(Component)]
pub(crate) struct JointedPart {
    pub body: Entity,
    pub whole: Entity,
    pub part: Entity,
}

pub(super) fn suppress_contacts(
    joints: Query<&JointedPart, Without<JointDisabled>>,
    parents: Query<&ChildOf>,
    mut pairs: NewPairs,
) {
    if joints.is_empty() {
        return;
    }
    let mut joints_of = EntityHashMap::<Vec<_>>::new();
    joints.iter().for_each(|joint| joints_of.entry(joint.body).or_default().push(joint));
    let passes_through = |body: Option<Entity>, (collider, owner): (Entity, Option<Entity>)| {
        body.and_then(|body| joints_of.get(&body)).into_iter().flatten().any(|joint| {
            let mut lineage = std::iter::once(collider).chain(parents.iter_ancestors(collider));
            owner == Some(joint.whole) && lineage.any(|entity| entity == joint.part)
        })
    };
    pairs.suppress_any(|[first, second]| {
        passes_through(first.1, second) || passes_through(second.1, first)
    });
}
