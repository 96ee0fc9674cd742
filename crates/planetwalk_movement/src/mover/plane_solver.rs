//! Finds the shortest displacement that clears several contact planes at once.
//!
//! This is Hildreth's method, which is projected Gauss-Seidel with an accumulated push for each plane:
//!
//! 1. For each plane in turn, move the correction along the plane's normal until the plane is just satisfied.
//! 2. Clamp the plane's accumulated push at zero. A plane may take back its earlier push, but never pulls. So the
//!    result doesn't depend on the order of the planes.
//! 3. Repeat until nothing changes. If that never happens, the planes contradict each other.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    collider_info::Contact,
    tolerances::{MAX_SOLVER_ITERATIONS, SOLVER_TOLERANCE, UNSOLVABLE_RESIDUAL},
};

/// The constraint that one contact puts on the correction.
struct Plane {
    normal: Vec3,
    /// How far along `normal` the correction must reach, in metres.
    depth: f32,
    /// How far this plane has pushed the correction along `normal`, in metres. It is never negative.
    accumulated_push: f32,
    /// The correction at the time when this plane was added.
    correction_when_added: Vec3,
    contact: Contact,
}

/// The contact planes of one depenetration, and the correction that solves them.
#[derive(Default)]
pub(super) struct PlaneSolver {
    planes: SmallVec<[Plane; 4]>,
    /// The shortest displacement that satisfies all planes, as nearly as that is possible.
    pub correction: Vec3,
}

impl PlaneSolver {
    pub fn clear(&mut self) {
        self.planes.clear();
        self.correction = Vec3::ZERO;
    }

    pub fn len(&self) -> usize {
        self.planes.len()
    }

    /// Adds a plane that needs the current correction to go `depth` metres further along the unit vector `normal`,
    /// and solves again. Returns whether all planes can be satisfied.
    pub fn add(&mut self, normal: Vec3, depth: f32, contact: Contact) -> bool {
        self.push_plane(normal, depth + self.correction.dot(normal), contact);
        let mut residual: f32 = 0.0;
        for _ in 0..MAX_SOLVER_ITERATIONS {
            residual = 0.0;
            for plane in &mut self.planes {
                let push =
                    (plane.depth - self.correction.dot(plane.normal)).max(-plane.accumulated_push);
                plane.accumulated_push += push;
                self.correction += plane.normal * push;
                residual = residual.max(push.abs());
            }
            if residual < SOLVER_TOLERANCE {
                break;
            }
        }
        residual < UNSOLVABLE_RESIDUAL
    }

    /// Records a contact as a reason why depenetration failed, without solving for it.
    pub fn add_blocker(&mut self, contact: Option<Contact>) {
        if let Some(contact) = contact {
            self.push_plane(contact.surface.normal, 0.0, contact);
        }
    }

    fn push_plane(&mut self, normal: Vec3, depth: f32, contact: Contact) {
        let correction_when_added = self.correction;
        self.planes.push(Plane {
            normal,
            depth,
            accumulated_push: 0.0,
            correction_when_added,
            contact,
        });
    }

    /// The correction at the time when the plane at `index` was added, and that plane's contact.
    pub fn contact_at(&self, index: usize) -> (Vec3, Contact) {
        (self.planes[index].correction_when_added, self.planes[index].contact)
    }

    /// All contacts, in the order in which they were added.
    pub fn contacts(&self) -> impl DoubleEndedIterator<Item = &Contact> {
        self.planes.iter().map(|plane| &plane.contact)
    }

    /// The normal and the contact of each plane that pushes on the final correction.
    pub fn active(&self) -> impl Iterator<Item = (Vec3, &Contact)> {
        self.planes
            .iter()
            .filter(|plane| plane.accumulated_push > 0.0)
            .map(|plane| (plane.normal, &plane.contact))
    }
}
