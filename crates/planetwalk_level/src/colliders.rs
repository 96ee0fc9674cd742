//! Builds avian colliders from triangles, and transforms colliders. Degenerate input gives `None`, never a panic.

use avian3d::{
    parry::{
        shape::{ShapeType, SharedShape},
        transformation::try_convex_hull,
    },
    prelude::*,
};
use bevy::{math::Affine3A, prelude::*};

/// How many subdivisions a round shape gets when it has to be approximated by triangles.
const SUBDIVISIONS: u32 = 32;
/// The thickness in metres that a box gets along an axis where its size is zero.
const FLAT_BOX_THICKNESS: f32 = 0.002;
/// A convex hull counts as flat if its volume is at most this fraction of the cube of its largest half extent.
const MIN_HULL_VOLUME_FRACTION: f32 = 1e-7;
/// A relative difference in an offset, a scale or a matrix that is below this is ignored as an exporter's rounding
/// error. With a smaller tolerance, exact shapes such as spheres would needlessly become compounds or polyhedra.
const ROUNDING_TOLERANCE: f32 = 1e-4;
/// The scale that mirrors along X. Every mirrored transform is expressed as an unmirrored one times this.
pub(crate) const MIRROR: Vec3 = vec3(-1.0, 1.0, 1.0);

/// An indexed triangle mesh.
#[derive(Clone, Default)]
pub(crate) struct Triangles {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<[u32; 3]>,
}

impl Triangles {
    /// Appends `other`, transformed by `transform`. If that mirrors it, the winding is reversed so that faces still
    /// point outward.
    pub fn append(&mut self, other: &Self, transform: Affine3A) {
        let (first, is_mirrored) =
            (self.vertices.len() as u32, transform.matrix3.determinant() < 0.0);
        self.vertices
            .extend(other.vertices.iter().map(|vertex| transform.transform_point3(*vertex)));
        let faces = other.faces.iter().map(|face| face.map(|vertex| vertex + first));
        self.faces.extend(faces.map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }));
    }

    /// Whether every vertex is finite, and small enough that its squared length is finite too.
    fn is_finite(&self) -> bool {
        self.vertices.iter().all(|vertex| vertex.length_squared().is_finite())
    }

    /// The centre and the half size of the bounding box, or `None` if there are no vertices.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        let vertices = || self.vertices.iter().copied();
        let (min, max) = (vertices().reduce(Vec3::min)?, vertices().reduce(Vec3::max)?);
        Some((min.midpoint(max), 0.5 * (max - min)))
    }

    /// A triangle mesh collider, without the triangles that have no area.
    pub fn trimesh(&self) -> Option<Collider> {
        let has_area = |face: &[u32; 3]| {
            let [a, b, c] = face.map(|vertex| self.vertices[vertex as usize]);
            (b - a).cross(c - a) != Vec3::ZERO
        };
        let faces: Vec<_> = self.faces.iter().copied().filter(has_area).collect();
        let flags = TrimeshFlags::MERGE_DUPLICATE_VERTICES;
        (self.is_finite() && !faces.is_empty())
            .then(|| Collider::try_trimesh_with_config(self.vertices.clone(), faces, flags).ok())?
    }

    /// A convex hull collider. Flat geometry has no solid hull, and gets a triangle mesh collider instead.
    pub fn hull(&self) -> Option<Collider> {
        let size = self.bounds().filter(|_| self.is_finite())?.1.max_element();
        let hull = (self.vertices.len() > 3 && size > 0.0).then(|| try_convex_hull(&self.vertices));
        let hull = hull.and_then(|hull| {
            let (vertices, faces) = hull.ok()?;
            SharedShape::convex_mesh(vertices, &faces)
        });
        let has_volume =
            |hull: &Collider| hull.mass(1.0) > MIN_HULL_VOLUME_FRACTION * size * size * size;
        hull.map(Collider::from).filter(has_volume).or_else(|| self.trimesh())
    }

    /// Triangulates a collider.
    pub fn from_collider(collider: &Collider) -> Option<Self> {
        let trimesh =
            collider.trimesh_builder().fallback_subdivisions(SUBDIVISIONS).build().ok()?;
        Some(Self { vertices: trimesh.vertices, faces: trimesh.indices })
    }
}

/// A box collider. One side may have a size of zero, as exporters write for a plane.
pub(crate) fn cuboid(size: Vec3) -> Option<Collider> {
    let flat_sides = size.cmpeq(Vec3::ZERO).bitmask().count_ones();
    (size.length_squared().is_finite() && size.min_element() >= 0.0 && flat_sides < 2).then(|| {
        Cuboid::from_size(Vec3::select(
            size.cmpeq(Vec3::ZERO),
            Vec3::splat(FLAT_BOX_THICKNESS),
            size,
        ))
        .into()
    })
}

/// Moves a collider's shape so that its origin is at `center`.
pub(crate) fn shifted(collider: Collider, center: Vec3) -> Collider {
    let size = collider.shape().compute_local_aabb().extents().max_element();
    if center.length() <= ROUNDING_TOLERANCE * size {
        return collider;
    }
    Collider::compound(vec![(center, Quat::IDENTITY, collider)])
}

/// Applies any affine transform to a collider, by triangulating it if need be. Avian's own scaling supports neither
/// mirroring nor shear.
pub(crate) fn transformed(collider: &Collider, transform: Affine3A) -> Option<Collider> {
    use ShapeType::*;
    let kind = collider.shape().shape_type();
    let is_symmetric = matches!(kind, Ball | Cuboid | Capsule | Cylinder | Cone);
    let is_nearly = |other: Affine3A| transform.abs_diff_eq(other, ROUNDING_TOLERANCE);
    if is_nearly(Affine3A::IDENTITY) || is_symmetric && is_nearly(Affine3A::from_scale(MIRROR)) {
        return Some(collider.clone());
    }
    let mut triangles = Triangles::default();
    triangles.append(&Triangles::from_collider(collider)?, transform);
    if kind == TriMesh { triangles.trimesh() } else { triangles.hull() }
}

/// Applies an affine transform as [`transformed`] does, but returns the rigid part as a separate pose. So a sphere that
/// is only moved or uniformly scaled stays a sphere.
pub(crate) fn transformed_with_pose(
    collider: &Collider,
    transform: Affine3A,
) -> Option<(Isometry3d, Collider)> {
    let (scale, rotation, translation) = transform.to_scale_rotation_translation();
    let rigid = Affine3A::from_rotation_translation(rotation.normalize(), translation);
    let unscaled = (rigid * Affine3A::from_scale(scale.abs())).inverse() * transform;
    let mut collider = transformed(collider, Some(unscaled).filter(Affine3A::is_finite)?)?;
    collider.set_scale(snap_to_uniform(scale.abs()), SUBDIVISIONS);
    Some((
        Isometry3d::new(translation, rotation.normalize()),
        collider.shape_scaled().clone().into(),
    ))
}

/// Makes a nearly uniform scale exactly uniform. Exporters round the factors, and avian turns a sphere into a coarse
/// polyhedron if they differ at all.
pub(crate) fn snap_to_uniform(scale: Vec3) -> Vec3 {
    let is_uniform =
        scale.max_element() - scale.min_element() <= ROUNDING_TOLERANCE * scale.max_element();
    if is_uniform { Vec3::splat(scale.x) } else { scale }
}
