//! Makes colliders from triangles, without a panic whatever those are.

use avian3d::{
    parry::{
        shape::{ShapeType, SharedShape},
        transformation::try_convex_hull,
    },
    prelude::*,
};
use bevy::{math::Affine3A, prelude::*};

/// How finely a round shape is cut up when it can't stay round.
const SUBDIVISIONS: u32 = 32;
/// A box that is flat gets this thickness, in metres.
const THINNEST: f32 = 0.002;
pub(crate) const MIRROR: Vec3 = vec3(-1.0, 1.0, 1.0);

#[derive(Clone, Default)]
pub(crate) struct Triangles {
    pub corners: Vec<Vec3>,
    pub faces: Vec<[u32; 3]>,
}

impl Triangles {
    pub fn append(&mut self, other: &Self, placing: Affine3A) {
        let (first, is_mirrored) = (self.corners.len() as u32, placing.matrix3.determinant() < 0.0);
        self.corners.extend(other.corners.iter().map(|corner| placing.transform_point3(*corner)));
        let faces = other.faces.iter().map(|face| face.map(|corner| corner + first));
        self.faces.extend(faces.map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }));
    }

    fn is_usable(&self) -> bool {
        self.corners.iter().all(|corner| corner.length_squared().is_finite())
    }

    /// The middle of its bounds, and half their size.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        let corners = || self.corners.iter().copied();
        let (min, max) = (corners().reduce(Vec3::min)?, corners().reduce(Vec3::max)?);
        Some((min.midpoint(max), 0.5 * (max - min)))
    }

    pub fn mesh(&self) -> Option<Collider> {
        let has_area = |face: &[u32; 3]| {
            let [a, b, c] = face.map(|corner| self.corners[corner as usize]);
            (b - a).cross(c - a) != Vec3::ZERO
        };
        let faces: Vec<_> = self.faces.iter().copied().filter(has_area).collect();
        let flags = TrimeshFlags::MERGE_DUPLICATE_VERTICES;
        (self.is_usable() && !faces.is_empty())
            .then(|| Collider::try_trimesh_with_config(self.corners.clone(), faces, flags).ok())?
    }

    /// The hull of something flat is that thing.
    pub fn hull(&self) -> Option<Collider> {
        let size = self.bounds().filter(|_| self.is_usable())?.1.max_element();
        let hull = (self.corners.len() > 3 && size > 0.0).then(|| try_convex_hull(&self.corners));
        let hull = hull.and_then(|hull| {
            let (corners, faces) = hull.ok()?;
            SharedShape::convex_mesh(corners, &faces)
        });
        let has_volume = |hull: &Collider| hull.mass(1.0) > 1e-7 * size * size * size;
        hull.map(Collider::from).filter(has_volume).or_else(|| self.mesh())
    }

    pub fn of(collider: &Collider) -> Option<Self> {
        let mesh = collider.trimesh_builder().fallback_subdivisions(SUBDIVISIONS).build().ok()?;
        Some(Self { corners: mesh.vertices, faces: mesh.indices })
    }
}

/// A box that may be flat, as exporters write for a plane.
pub(crate) fn cuboid(size: Vec3) -> Option<Collider> {
    let flat_sides = size.cmpeq(Vec3::ZERO).bitmask().count_ones();
    (size.length_squared().is_finite() && size.min_element() >= 0.0 && flat_sides < 2).then(|| {
        Cuboid::from_size(Vec3::select(size.cmpeq(Vec3::ZERO), Vec3::splat(THINNEST), size)).into()
    })
}

/// The same shape with its origin somewhere else.
pub(crate) fn shifted(collider: Collider, center: Vec3) -> Collider {
    let size = collider.shape().compute_local_aabb().extents().max_element();
    if center.length() <= 1e-4 * size {
        return collider;
    }
    Collider::compound(vec![(center, Quat::IDENTITY, collider)])
}

/// A collider under any map. Avian's own scaling knows no mirror and no shear.
pub(crate) fn transformed(collider: &Collider, map: Affine3A) -> Option<Collider> {
    use ShapeType::*;
    let kind = collider.shape().shape_type();
    let is_symmetric = matches!(kind, Ball | Cuboid | Capsule | Cylinder | Cone);
    let is = |other: Affine3A| map.abs_diff_eq(other, 1e-4);
    if is(Affine3A::IDENTITY) || is_symmetric && is(Affine3A::from_scale(MIRROR)) {
        return Some(collider.clone());
    }
    let mut triangles = Triangles::default();
    triangles.append(&Triangles::of(collider)?, map);
    if kind == TriMesh { triangles.mesh() } else { triangles.hull() }
}

/// The same as a pose and a shape, which keeps a moved or evenly scaled ball a ball.
pub(crate) fn placed(collider: &Collider, map: Affine3A) -> Option<(Isometry3d, Collider)> {
    let (scale, rotation, translation) = map.to_scale_rotation_translation();
    let rigid = Affine3A::from_rotation_translation(rotation.normalize(), translation);
    let unscaled = (rigid * Affine3A::from_scale(scale.abs())).inverse() * map;
    let mut collider = transformed(collider, Some(unscaled).filter(Affine3A::is_finite)?)?;
    collider.set_scale(evened(scale.abs()), SUBDIVISIONS);
    Some((
        Isometry3d::new(translation, rotation.normalize()),
        collider.shape_scaled().clone().into(),
    ))
}

/// Avian turns a ball into a coarse polyhedron if the factors differ at all, and exporters round them.
pub(crate) fn evened(scale: Vec3) -> Vec3 {
    let is_even = scale.max_element() - scale.min_element() <= 1e-4 * scale.max_element();
    if is_even { Vec3::splat(scale.x) } else { scale }
}
