//! A patch: the convex parts of the colliders in a small region, gathered once for many queries.

use std::sync::OnceLock;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::QueryRegion;
use smallvec::SmallVec;

use super::{
    box_tree::BoxTree,
    face::Face,
    part::{Part, PartShape},
    scene::BakeScene,
    work::Work,
};

/// How many parts back a triangle's other half is looked for. A mesh's tree keeps the two close together.
const MAX_JOIN_DISTANCE: usize = 3;

/// The parts near something, of which there are usually a few.
pub(crate) type NearParts<'p, 's> = SmallVec<[&'p Part<'s>; 48]>;

/// A point on a surface, relative to a patch's origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ground {
    pub point: Vec3,
    pub normal: Vec3,
}

/// The parts in a small region. All points are relative to `origin`, along the area's axes.
pub(crate) struct Patch<'s> {
    pub scene: &'s BakeScene,
    pub work: &'s Work,
    pub origin: Vec3,
    /// The axes of the patch's upright coordinates, in which Y is up.
    pub axes: Mat3A,
    /// The inverse of `axes`.
    pub to_upright: Mat3A,
    pub parts: Vec<Part<'s>>,
    /// The least up component of the normal of walkable ground.
    pub min_ground_cosine: f32,
    /// Built at the first query, because many patches get none.
    tree: OnceLock<BoxTree>,
}

impl<'s> Patch<'s> {
    /// Gathers the parts that matter to an agent whose feet are anywhere in `feet`, and around which `up` is about
    /// right. The origin is the middle of that box.
    pub fn around(scene: &'s BakeScene, work: &'s Work, feet: ColliderAabb, up: Dir3) -> Self {
        let (origin, bounds) = (feet.center(), scene.body_bounds(feet, up));
        let region = QueryRegion {
            origin,
            center: bounds.center() - origin,
            half_size: 0.5 * bounds.size(),
            tube: None,
        };
        // Keep to the area's axes where possible, because walls and stairs mostly do.
        let across = if up.x.abs() < 0.8 { Vec3::X } else { Vec3::Y };
        let x = across.reject_from_normalized(*up).normalize();
        let axes = Mat3A::from_cols(x.into(), (*up).into(), x.cross(*up).into());
        let (to_upright, mut parts) = (axes.transpose(), Vec::<Part>::with_capacity(128));
        scene.solids.for_each_solid(bounds, |solid| {
            let is_one_way = scene.one_way.contains(&solid.entity);
            let (collider, margin, first) = (solid.entity, solid.margin, parts.len());
            work.add(12);
            solid.for_each_part(&region, |part| {
                let shape = match part.corners() {
                    Some([a, b, c]) => {
                        let corners = [a.into(), b.into(), c.into()];
                        for other in parts[first..].iter_mut().rev().take(MAX_JOIN_DISTANCE) {
                            if let Some(quad) = other.face().and_then(|it| it.joined_with(corners))
                            {
                                return other.shape = PartShape::Face(quad);
                            }
                        }
                        PartShape::Face(Face::triangle(corners))
                    }
                    None => PartShape::Solid(part),
                };
                let (min, max) = default();
                parts.push(Part { shape, collider, margin, is_one_way, min, max });
            });
        });
        parts.iter_mut().for_each(|part| part.fit_box(&to_upright));
        work.add(16 + 3 * parts.len());
        let min_ground_cosine = ops::cos(scene.area.walker.max_slope);
        Self {
            scene,
            work,
            origin,
            axes,
            to_upright,
            parts,
            min_ground_cosine,
            tree: OnceLock::new(),
        }
    }

    /// Turns the upright coordinates to line up with the wall nearest to the middle. The bounding boxes of a building that stands at
    /// an angle are then tight.
    pub fn aligned_to_walls(mut self) -> Self {
        let up = self.axes.y_axis;
        let walls =
            self.parts.iter().filter_map(Part::face).filter(|it| it.normal.dot(up).abs() < 0.01);
        let distance = |face: &Face| face.middle().reject_from_normalized(up).length_squared();
        let x = walls
            .min_by_key(|wall| distance(wall).to_bits())
            .and_then(|wall| wall.normal.reject_from_normalized(up).try_normalize());
        if let Some(x) = x.filter(|x| (0.02..0.9998).contains(&x.dot(self.axes.x_axis).abs())) {
            self.axes = Mat3A::from_cols(x, up, x.cross(up));
            self.to_upright = self.axes.transpose();
            self.parts.iter_mut().for_each(|part| part.fit_box(&self.to_upright));
            self.work.add(self.parts.len());
        }
        self
    }

    /// The parts whose bounding boxes come within `reach` metres of the box around `points`.
    pub fn parts_near(&self, points: &[Vec3], reach: f32) -> NearParts<'_, 's> {
        let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for point in points.iter().map(|point| self.to_upright * Vec3A::from(*point)) {
            (min, max) = (min.min(point - reach), max.max(point + reach));
        }
        let tree =
            self.tree.get_or_init(|| BoxTree::new(self.parts.iter().map(|it| [it.min, it.max])));
        let mut near = NearParts::new();
        let test_count = tree.for_each_overlap(min, max, |index| near.push(&self.parts[index]));
        self.work.add(1 + test_count / 8);
        near
    }

    /// The highest surface from `above` metres over `point` to `below` metres under it, of the parts that `counts`.
    pub fn ground_among(
        &self,
        point: Vec3,
        up: Vec3,
        above: f32,
        below: f32,
        counts: impl Fn(&Part) -> bool,
    ) -> Option<Ground> {
        let (start, mut range, mut found) = (point + up * above, above + below, None);
        for part in self.parts_near(&[start, point - up * below], 1e-3) {
            self.work.add(2);
            if let Some(hit) = part.surface_along(start, -up, range).filter(|_| counts(part)) {
                range = hit.distance;
                found = Some((part, Ground { point: hit.point, normal: hit.normal }));
            }
        }
        found.map(|(part, ground)| self.footing(part, ground, up))
    }

    /// The highest surface within `range` metres above or below `point`.
    pub fn ground_near(&self, point: Vec3, up: Vec3, range: f32) -> Option<Ground> {
        self.ground_among(point, up, range, range, |_| true)
    }

    /// Where a swimmer's feet float straight below `point`, if there is deep water.
    pub fn swim_level_below(&self, point: Vec3, up: Vec3) -> Option<Ground> {
        self.work.add(if self.scene.waters.is_empty() { 0 } else { 4 });
        let point = self.scene.swim_level(self.origin + point, up)? - self.origin;
        Some(Ground { point, normal: up })
    }
}

/// The box around `points`, grown by `margin` metres.
pub(crate) fn bounds_of(points: impl IntoIterator<Item = Vec3>, margin: f32) -> ColliderAabb {
    let grow = |(min, max): (Vec3, Vec3), point| (min.min(point), max.max(point));
    let (min, max) = points.into_iter().fold((Vec3::MAX, Vec3::MIN), grow);
    ColliderAabb::from_min_max(min - margin, max + margin)
}
