//! Reads, drops and redirects the contact constraints of avian's solver.
//!
//! **Works around:** the solver gives a kinematic body infinite mass, so a character would shove any dynamic body
//! that it touches, however heavy, and would pass no load on to its ground. Bodies that resolve their own collisions
//! drop those constraints.
//!
//! **Can go when** a plugin can add its own hook for modifying contacts.

use avian3d::dynamics::solver::{
    constraint_graph::ConstraintGraph,
    contact::ContactConstraint,
    solver_body::{SolverBody, SolverBodyInertia},
};
use avian3d::prelude::ContactGraph;
use bevy::{ecs::system::SystemParam, prelude::*};

/// A contact as one of its two bodies sees it.
pub struct SolverContact<'c> {
    constraint: &'c ContactConstraint,
    graph: &'c ContactGraph,
    is_first: bool,
    /// The body from whose side the contact is seen.
    pub body: Entity,
    /// The body that it touches.
    pub other: Entity,
}

impl<'c> SolverContact<'c> {
    fn all(
        constraints: &'c ConstraintGraph,
        graph: &'c ContactGraph,
    ) -> impl Iterator<Item = Self> {
        let all = constraints.colors.iter().flat_map(|color| &color.contact_constraints);
        all.flat_map(|constraint| Self::from_both_sides(constraint, graph))
    }

    fn from_both_sides(constraint: &'c ContactConstraint, graph: &'c ContactGraph) -> [Self; 2] {
        let (first, second) = (constraint.body1, constraint.body2);
        [
            Self { constraint, graph, is_first: true, body: first, other: second },
            Self { constraint, graph, is_first: false, body: second, other: first },
        ]
    }

    /// The unit direction in which the contact pushes the other body.
    pub fn normal(&self) -> Vec3 {
        if self.is_first { self.constraint.normal } else { -self.constraint.normal }
    }

    /// The other body's collider.
    pub fn other_collider(&self) -> Option<Entity> {
        let (_, pair) = self.graph.get_by_id(self.constraint.contact_id)?;
        Some(if self.is_first { pair.collider2 } else { pair.collider1 })
    }

    /// The penetration depth in metres. It is negative across a gap.
    pub fn depth(&self) -> f32 {
        let depths = self.constraint.points.iter().map(|point| {
            -point.initial_separation - (point.anchor2 - point.anchor1).dot(self.constraint.normal)
        });
        depths.fold(f32::MIN, f32::max)
    }

    /// Each contact point relative to the body's centre of mass, with the impulse that the body received there in the
    /// latest substep.
    pub fn impulses(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let [tangent, bitangent] = self.constraint.tangent_directions();
        self.constraint.points.iter().map(move |point| {
            let friction = point.tangent_part.as_ref().map_or(Vec2::ZERO, |part| part.impulse);
            let on_second = self.constraint.normal * point.normal_part.impulse
                + tangent * friction.x
                + bitangent * friction.y;
            if self.is_first { (point.anchor1, -on_second) } else { (point.anchor2, on_second) }
        })
    }
}

/// The solver's contacts, for systems in [`StepSystems`](super::StepSystems).
#[derive(SystemParam)]
pub struct SolverContacts<'w, 's> {
    constraints: ResMut<'w, ConstraintGraph>,
    graph: Res<'w, ContactGraph>,
    bodies: Query<'w, 's, (&'static mut SolverBody, &'static SolverBodyInertia)>,
}

impl SolverContacts<'_, '_> {
    /// Each contact, once from either side.
    pub fn iter(&self) -> impl Iterator<Item = SolverContact<'_>> {
        SolverContact::all(&self.constraints, &self.graph)
    }

    /// Removes from this step each contact for which `is_unwanted` holds from either side.
    pub fn drop_where(&mut self, is_unwanted: impl Fn(&SolverContact) -> bool) {
        for color in &mut self.constraints.colors {
            let contacts = &mut color.contact_constraints;
            contacts.retain(|contact| {
                !SolverContact::from_both_sides(contact, &self.graph).iter().any(&is_unwanted)
            });
        }
    }

    /// Applies the impulses that a body received from its contacts in this substep to another body. For each contact,
    /// `receiver` names that other body, and the offset from its centre of mass to the first body's.
    pub fn forward_impulses(
        &mut self,
        receiver: impl Fn(&SolverContact) -> Option<(Entity, Vec3)>,
    ) {
        for contact in SolverContact::all(&self.constraints, &self.graph) {
            let Some((receiver, offset)) = receiver(&contact) else {
                continue;
            };
            let Ok((mut body, inertia)) = self.bodies.get_mut(receiver) else {
                continue;
            };
            for (arm, impulse) in contact.impulses() {
                body.linear_velocity += inertia.effective_inv_mass() * impulse;
                body.angular_velocity +=
                    inertia.effective_inv_angular_inertia() * (offset + arm).cross(impulse);
            }
        }
    }
}
