//! Finds the shortest way out of several overlaps at once.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::neighbour::Contact;

/// How many overlaps are taken on in one hop before it is given up.
pub(super) const MAX_CONTACTS: usize = 12;
/// Planes that still ask for this much, in metres, after all rounds contradict each other.
const UNSOLVED: f32 = 1e-3;

struct Plane {
    normal: Vec3,
    /// How far along `normal` the way out must lead.
    depth: f32,
    /// How much of the way out is due to this plane.
    share: f32,
    /// The way out so far when it was met.
    met_at: Vec3,
    contact: Contact,
}

/// The limits that contacts put on a correction.
#[derive(Default)]
pub(super) struct Planes {
    planes: SmallVec<[Plane; 4]>,
    /// The shortest offset that satisfies all planes, as nearly as that is possible.
    pub way_out: Vec3,
}

impl Planes {
    pub fn clear(&mut self) {
        self.planes.clear();
        self.way_out = Vec3::ZERO;
    }

    pub fn len(&self) -> usize {
        self.planes.len()
    }

    /// Demands `depth` more along the unit `normal` than the way out so far gives. Returns whether
    /// all planes can be satisfied.
    pub fn add(&mut self, normal: Vec3, depth: f32, contact: Contact) -> bool {
        let (depth, met_at) = (depth + self.way_out.dot(normal), self.way_out);
        self.planes.push(Plane { normal, depth, share: 0.0, met_at, contact });
        // Hildreth's method: a plane may take back its share, so their order doesn't matter.
        let mut largest: f32 = 0.0;
        for _ in 0..64 {
            largest = 0.0;
            for plane in &mut self.planes {
                let change = (plane.depth - self.way_out.dot(plane.normal)).max(-plane.share);
                plane.share += change;
                self.way_out += plane.normal * change;
                largest = largest.max(change.abs());
            }
            if largest < 1e-6 {
                break;
            }
        }
        largest < UNSOLVED
    }

    /// Notes a contact as a reason why there is no way out.
    pub fn blame(&mut self, contact: Option<Contact>) {
        self.planes.extend(contact.map(|contact| {
            let (normal, met_at) = (contact.surface.normal, self.way_out);
            Plane { normal, depth: 0.0, share: 0.0, met_at, contact }
        }));
    }

    /// One of the contacts, and the way out so far when it was met.
    pub fn met(&self, index: usize) -> (Vec3, Contact) {
        (self.planes[index].met_at, self.planes[index].contact)
    }

    /// All contacts, in the order in which they were met.
    pub fn contacts(&self) -> impl DoubleEndedIterator<Item = &Contact> {
        self.planes.iter().map(|plane| &plane.contact)
    }

    /// The planes that the way out rests on, and the contacts that they came from.
    pub fn active(&self) -> impl Iterator<Item = (Vec3, &Contact)> {
        self.planes
            .iter()
            .filter(|plane| plane.share > 0.0)
            .map(|plane| (plane.normal, &plane.contact))
    }
}
