//! The contacts that avian's solver is about to resolve, or has just resolved.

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
    /// That body.
    pub body: Entity,
    /// The other one.
    pub other: Entity,
}

impl<'c> SolverContact<'c> {
    fn all(
        constraints: &'c ConstraintGraph,
        graph: &'c ContactGraph,
    ) -> impl Iterator<Item = Self> {
        let all = constraints.colors.iter().flat_map(|color| &color.contact_constraints);
        all.flat_map(|constraint| Self::both_ways(constraint, graph))
    }

    fn both_ways(constraint: &'c ContactConstraint, graph: &'c ContactGraph) -> [Self; 2] {
        let (first, second) = (constraint.body1, constraint.body2);
        [
            Self { constraint, graph, is_first: true, body: first, other: second },
            Self { constraint, graph, is_first: false, body: second, other: first },
        ]
    }

    /// The unit direction in which it pushes the other body.
    pub fn normal(&self) -> Vec3 {
        if self.is_first { self.constraint.normal } else { -self.constraint.normal }
    }

    /// The other body's collider.
    pub fn other_collider(&self) -> Option<Entity> {
        let (_, pair) = self.graph.get_by_id(self.constraint.contact_id)?;
        Some(if self.is_first { pair.collider2 } else { pair.collider1 })
    }

    /// How far the two are inside each other, in metres.
    pub fn depth(&self) -> f32 {
        let depths = self.constraint.points.iter().map(|point| {
            -point.initial_separation - (point.anchor2 - point.anchor1).dot(self.constraint.normal)
        });
        depths.fold(f32::MIN, f32::max)
    }

    /// Each of its points from the body's centre of mass, with the impulse that the body took there
    /// in the latest substep.
    pub fn impulses(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let [along, across] = self.constraint.tangent_directions();
        self.constraint.points.iter().map(move |point| {
            let friction = point.tangent_part.as_ref().map_or(Vec2::ZERO, |part| part.impulse);
            let on_second = self.constraint.normal * point.normal_part.impulse
                + along * friction.x
                + across * friction.y;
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

    /// Leaves out of this step each contact that `is_unwanted` from either side.
    pub fn drop_where(&mut self, is_unwanted: impl Fn(&SolverContact) -> bool) {
        for color in &mut self.constraints.colors {
            let contacts = &mut color.contact_constraints;
            contacts.retain(|contact| {
                !SolverContact::both_ways(contact, &self.graph).iter().any(&is_unwanted)
            });
        }
    }

    /// Hands on what a body took from its contacts in this substep. `bearer` names who gets it, and
    /// the offset from that one's centre of mass to the body's.
    pub fn forward_impulses(&mut self, bearer: impl Fn(&SolverContact) -> Option<(Entity, Vec3)>) {
        for contact in SolverContact::all(&self.constraints, &self.graph) {
            let Some((bearer, offset)) = bearer(&contact) else {
                continue;
            };
            let Ok((mut body, inertia)) = self.bodies.get_mut(bearer) else {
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
