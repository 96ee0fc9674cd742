//! Gives a level's bodies the mass properties that the file states.
//!
//! To avian, a body's `Mass` is only that of its own entity, and all that is below it is added. In glTF it is that of
//! the whole body. So for a body with parts, this works out what the file leaves open and turns avian's sums off.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::avian_compat::NoGyroscopicTorque;

use super::instance::{LevelInstance, NodeFrame};
use crate::physics_description::BodyPlan;

/// The mass of a dynamic body that has neither a mass nor a collider, in kg.
const DEFAULT_MASS: f32 = 1.0;
/// How many subdivisions avian gives a round shape that is scaled unevenly.
const SUBDIVISIONS: u32 = 10;

/// Adds the mass properties of each body that can move. The colliders must have been added.
pub(super) fn add_masses(instance: &mut LevelInstance) {
    let plan = instance.plan;
    let (mut solids, mut has_parts) =
        (vec![Vec::new(); plan.nodes.len()], vec![false; plan.nodes.len()]);
    for &node in &instance.physics_nodes {
        if plan.nodes[node].solid.is_some() {
            let body = instance.lineage(node).find(|it| plan.nodes[*it].motion.is_some());
            body.into_iter().for_each(|body| solids[body].extend(instance.frames[node]));
            instance.lineage(node).skip(1).for_each(|ancestor| has_parts[ancestor] = true);
        }
    }
    for node in instance.physics_nodes.clone() {
        if let (Some(frame), Some(motion)) = (instance.frames[node], &plan.nodes[node].motion)
            && !motion.kind.is_static()
        {
            add_mass(instance, &frame, motion, &solids[node], has_parts[node]);
        }
    }
}

/// Adds one body's mass properties. `solids` are its colliders, and `has_parts` says if any collider is below it.
fn add_mass(
    instance: &mut LevelInstance,
    frame: &NodeFrame,
    motion: &BodyPlan,
    solids: &[NodeFrame],
    has_parts: bool,
) {
    let (body, is_dynamic) = (frame.entity, motion.kind.is_dynamic());
    // Avian would treat a dynamic body without colliders as immovable.
    let mass = motion.mass.or((is_dynamic && solids.is_empty()).then_some(DEFAULT_MASS));
    let mut center = motion
        .center_of_mass
        .map(|it| frame.node_to_entity.transform_vector3(it) * frame.pose.scale);
    let mut inertia = motion.inertia.map(|inertia| in_entity_space(inertia, frame));

    let has_zero_axis = inertia.is_some_and(|inertia| inertia.principal.min_element() == 0.0);
    if is_dynamic && (has_parts || has_zero_axis || solids.is_empty()) {
        if let Some(mut whole) = shape_properties(instance.world, frame, solids) {
            if let Some(mass) = mass {
                whole.set_mass(mass, true);
                center = center.or(Some(whole.center_of_mass));
                inertia = inertia.or(Some(AngularInertia::new_with_local_frame(
                    whole.principal_angular_inertia.max(Vec3::ZERO),
                    whole.local_inertial_frame,
                )));
            }
            if let Some(AngularInertia { principal, local_frame }) = &mut inertia {
                let about = |axis: Vec3| {
                    axis.dot(whole.angular_inertia_tensor().as_symmetric_mat3() * axis)
                };
                let computed = Vec3::AXES.map(|axis| about(*local_frame * axis));
                *principal = Vec3::select(motion.computed_axes, computed.into(), *principal);
            }
        }
        mass.is_some().then(|| instance.insert(body, NoAutoMass));
        center.is_some().then(|| instance.insert(body, NoAutoCenterOfMass));
        inertia.is_some().then(|| instance.insert(body, NoAutoAngularInertia));
    }
    if inertia.is_some_and(|inertia| inertia.principal.min_element() == 0.0) {
        instance.insert(body, NoGyroscopicTorque);
    }
    mass.into_iter().for_each(|mass| instance.insert(body, Mass(mass)));
    center.into_iter().for_each(|center| instance.insert(body, CenterOfMass(center)));
    inertia.into_iter().for_each(|inertia| instance.insert(body, inertia));
}

/// Turns an inertia from the axes of a body's node to those of its entity.
fn in_entity_space(inertia: AngularInertia, frame: &NodeFrame) -> AngularInertia {
    // Inertia is the same along an axis and against it, so a mirroring can be negated into a rotation.
    let axes = frame.node_to_entity.matrix3;
    let rotation = Quat::from_mat3a(&(axes * axes.determinant().signum())).normalize();
    AngularInertia { local_frame: rotation * inertia.local_frame, ..inertia }
}

/// The mass properties of a body's colliders together, or those of a 1 m cube if the file gives it none. Returns `None`
/// if they have no mass, as when the game has yet to construct them.
fn shape_properties(
    world: &World,
    body: &NodeFrame,
    solids: &[NodeFrame],
) -> Option<MassProperties3d> {
    if solids.is_empty() {
        return Some(Cuboid::from_length(1.0).mass_properties(DEFAULT_MASS));
    }
    let of_solid = |solid: &NodeFrame| {
        let mut collider = world.get::<Collider>(solid.entity)?.clone();
        collider.set_scale(solid.pose.scale, SUBDIVISIONS);
        let density = world.get::<ColliderDensity>(solid.entity).copied().unwrap_or_default();
        let pose = body.pose.to_isometry().inverse_mul(solid.pose.to_isometry());
        Some(collider.mass_properties(density.0).transformed_by(pose))
    };
    let whole: MassProperties3d = solids.iter().filter_map(of_solid).sum();
    (whole.mass > 0.0 && whole.principal_angular_inertia.is_finite()).then_some(whole)
}
