//! Shifts what avian and its interpolation keep in world space, when the origin moves.
//!
//! **Works around:** avian has no floating origin. It would see every body teleport, wake them all, draw them flying
//! across the whole distance, and answer spatial queries from the old bounding boxes until its next step.
//!
//! **Can go when** avian supports a floating origin.

use avian3d::{
    collider_tree::{ColliderTreeType, ColliderTrees},
    collision::collider::EnlargedAabb,
    prelude::*,
};
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_core::relocation::Relocation;

use super::{
    collider_trees::{Handle, StaticRevision, Tree},
    interpolation::{InterpolationReset, RenderedPose, Rewritten},
};

/// Shifts the interpolation, the bounding boxes and the contact points.
pub(crate) fn shift_avian_state(world: &mut World, by: &Relocation) {
    let mut roots = world.query_filtered::<
        (InterpolationReset, Option<&mut RenderedPose>),
        (Without<ChildOf>, Allow<Disabled>),
    >();
    for (mut interpolation, rendered) in roots.iter_mut(world) {
        interpolation.relocate(by);
        if let Some(mut rendered) = rendered {
            rendered.translation = by.point(rendered.translation);
        }
    }
    world.resource_mut::<Rewritten>().0 = true;

    let mut boxes =
        world.query_filtered::<(&mut ColliderAabb, &mut EnlargedAabb), Allow<Disabled>>();
    for (mut tight, mut enlarged) in boxes.iter_mut(world) {
        *tight.bypass_change_detection() = shifted(*tight, by);
        *enlarged.bypass_change_detection() = EnlargedAabb::new(shifted(enlarged.get(), by));
    }
    if let Some(mut trees) = world.get_resource_mut::<ColliderTrees>() {
        for kind in ColliderTreeType::ALL {
            let tree = trees.tree_for_type_mut(kind);
            tree.bvh.init_primitives_to_nodes_if_uninit();
            let handles = Vec::from_iter(tree.proxies.iter().map(|it| Handle::new(it.0 as u32)));
            for handle in handles {
                if let Some(bounds) = Tree(tree).bounds(handle) {
                    tree.set_proxy_aabb(handle, shifted(bounds, by).into());
                }
            }
            tree.refit_all();
        }
    }
    let mut revision = world.resource_mut::<StaticRevision>();
    revision.0 = revision.0.wrapping_add(1);

    if let Some(mut graph) = world.get_resource_mut::<ContactGraph>() {
        let shift_points = |pair: &mut ContactPair| {
            let points = pair.manifolds.iter_mut().flat_map(|manifold| &mut manifold.points);
            points.for_each(|contact| contact.point = by.point(contact.point));
        };
        graph.iter_active_mut().for_each(shift_points);
        graph.iter_sleeping_mut().for_each(shift_points);
    }
}

/// Shifts a box, and rounds it outward. Avian never recomputes the box of a collider that stands still, so one that
/// shrank far from the origin would stay too small.
fn shifted(bounds: ColliderAabb, by: &Relocation) -> ColliderAabb {
    let (min, max, shift) = (by.point(bounds.min), by.point(bounds.max), by.point(Vec3::ZERO));
    let error = |new: Vec3, old: Vec3| new.as_dvec3() - (old.as_dvec3() + shift.as_dvec3());
    ColliderAabb {
        min: Vec3::select(
            error(min, bounds.min).to_array().map(|it| it > 0.0).into(),
            min.map(f32::next_down),
            min,
        ),
        max: Vec3::select(
            error(max, bounds.max).to_array().map(|it| it < 0.0).into(),
            max.map(f32::next_up),
            max,
        ),
    }
}
