//! Gives each compound trigger one sensor, on its own node.
//!
//! So its events name that node, and something that passes from one of its shapes to the next enters it only once.

use avian3d::{parry::shape::SharedShape, prelude::*};
use bevy::prelude::*;

use super::instance::{LevelInstance, NodeFrame};
use crate::colliders::{Triangles, transformed, transformed_with_pose};

/// Adds the sensors. `layers` has the collision layers of each of the file's filters.
pub(super) fn add_compound_triggers(instance: &mut LevelInstance, layers: &[CollisionLayers]) {
    let plan = instance.plan;
    for node in instance.physics_nodes.clone() {
        let (Some(frame), Some(compound)) =
            (instance.frames[node], &plan.nodes[node].compound_trigger)
        else {
            continue;
        };
        let triggers = compound.parts.iter().filter_map(|part| {
            Some((plan.nodes[*part].trigger.as_ref()?, instance.frames[*part]?))
        });
        let shapes =
            triggers.clone().filter_map(|(it, part)| shapes_of(&it.collider, &part, &frame));
        let shapes: Vec<_> = shapes.flatten().collect();
        let filter = compound.filter.or_else(|| triggers.clone().find_map(|(it, _)| it.filter));
        if shapes.is_empty() {
            instance.warn(node, "It has no trigger: its transform leaves its shapes no area");
            continue;
        }
        // An entity can have only one collider, so the trigger of a node that has one goes on a child.
        let entity = match instance.world.get::<Collider>(frame.entity) {
            Some(_) => instance.spawn_child(node, &frame, Vec3::ZERO),
            None => frame.entity,
        };
        let layers = filter.and_then(|filter| layers.get(filter)).copied();
        layers.into_iter().for_each(|layers| instance.insert(entity, layers));
        instance.insert(entity, (Sensor, CollisionEventsEnabled));
        instance.insert(entity, Collider::compound(shapes));
    }
}

/// The convex shapes that make up the `collider` of `part`, with their poses in the entity of `whole`.
fn shapes_of(
    collider: &Collider,
    part: &NodeFrame,
    whole: &NodeFrame,
) -> Option<Vec<(Vec3, Quat, Collider)>> {
    let transform = whole.pose.compute_affine().inverse() * part.node_to_world;
    // A compound can't hold a mesh or another compound, but it can hold their triangles.
    if collider.shape().as_composite_shape().is_some() {
        let mesh = Triangles::from_collider(collider)?;
        let triangle = |face: &[u32; 3]| {
            let [a, b, c] = face.map(|it| transform.transform_point3(mesh.vertices[it as usize]));
            (Vec3::ZERO, Quat::IDENTITY, SharedShape::triangle(a, b, c).into())
        };
        return Some(mesh.faces.iter().map(triangle).collect());
    }
    // Avian scales each shape of a compound along that shape's own axes, so under an uneven scale none may be rotated.
    let (pose, shape) = match whole.pose.scale == Vec3::splat(whole.pose.scale.x) {
        true => transformed_with_pose(collider, transform)?,
        false => (Isometry3d::IDENTITY, transformed(collider, transform)?),
    };
    let is_convex = shape.shape().as_composite_shape().is_none();
    is_convex.then(|| vec![(pose.translation.into(), pose.rotation, shape)])
}
