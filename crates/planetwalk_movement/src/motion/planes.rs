//! Finds the shortest way out of several overlaps at once.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::surroundings::Contact;

struct Plane {
    normal: Vec3,
    /// How far along `normal` the way out must lead.
    depth: f32,
    /// How much of the way out is due to this plane.
    share: f32,
    contact: Contact,
}

/// The limits that contacts put on a correction.
#[derive(Default)]
pub(super) struct Planes {
    planes: SmallVec<[Plane; 8]>,
    /// The shortest offset that satisfies all planes, as nearly as that is possible.
    pub way_out: Vec3,
}

impl Planes {
    pub fn clear(&mut self) {
        self.planes.clear();
        self.way_out = Vec3::ZERO;
    }

    /// Demands `depth` more along the unit `normal` than the way out so far gives.
    pub fn add(&mut self, normal: Vec3, depth: f32, contact: Contact) {
        self.planes.push(Plane {
            normal,
            depth: depth + self.way_out.dot(normal),
            share: 0.0,
            contact,
        });
        // Hildreth's method: a plane may take back its share, so their order doesn't matter.
        for _ in 0..64 {
            let mut largest: f32 = 0.0;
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
    }

    /// The planes that the way out rests on, and the contacts that they came from.
    pub fn active(&self) -> impl Iterator<Item = (Vec3, &Contact)> {
        self.planes
            .iter()
            .filter(|plane| plane.share > 0.0)
            .map(|plane| (plane.normal, &plane.contact))
    }
}
