//! Builds flat-shaded meshes, and their colliders, from coloured shapes.

use avian3d::prelude::*;
use bevy::{asset::RenderAssetUsages, mesh::PrimitiveTopology, prelude::*};

/// Short for `Transform::from_xyz`.
pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

/// Coloured triangles, and the shapes among them that are solid.
#[derive(Clone, Default)]
pub struct Model {
    corners: Vec<Vec3>,
    colors: Vec<[f32; 4]>,
    solids: Vec<(Vec3, Quat, Collider)>,
}

impl Model {
    /// Adds a triangle whose corners run anticlockwise.
    pub fn triangle(&mut self, corners: [Vec3; 3], color: Color) -> &mut Self {
        self.corners.extend(corners);
        self.colors.extend([color.to_linear().to_f32_array(); 3]);
        self
    }

    /// Adds a shape, with each triangle coloured by where its middle is in the shape.
    pub fn painted(
        &mut self,
        shape: impl Into<Mesh>,
        pose: Transform,
        mut paint: impl FnMut(Vec3) -> Color,
    ) -> &mut Self {
        for triangle in shape.into().triangles().into_iter().flatten() {
            self.triangle(
                triangle.vertices.map(|corner| pose * corner),
                paint(triangle.centroid()),
            );
        }
        self
    }

    /// Adds a shape that is only seen.
    pub fn shape(&mut self, shape: impl Into<Mesh>, pose: Transform, color: Color) -> &mut Self {
        self.painted(shape, pose, |_| color)
    }

    /// Adds a closed, eight-sided tube through rings that lie across its way. Each has a middle, and a radius along
    /// X and across that.
    pub fn tube(&mut self, rings: &[(Vec3, Vec2)], color: Color) -> &mut Self {
        const SIDES: usize = 8;
        let (Some(&(start, _)), Some(&(end, _))) = (rings.first(), rings.last()) else {
            return self;
        };
        let way = end - start;
        let across =
            Vec3::X.cross(if way.y.abs() > 2.0 * way.z.abs() { Vec3::Y * way.y } else { way });
        let corner = |(middle, radii): (Vec3, Vec2), side: usize| {
            let out = Vec2::from_angle(std::f32::consts::TAU * (side as f32 + 0.5) / SIDES as f32)
                * radii;
            middle + Vec3::X * out.x + across.normalize_or_zero() * out.y
        };
        let closed = [&[(start, Vec2::ZERO)], rings, &[(end, Vec2::ZERO)]].concat();
        for (pair, side) in
            closed.windows(2).flat_map(|pair| (0..SIDES).map(move |side| (pair, side)))
        {
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
                .map(|(ring, next)| corner(pair[ring], side + next));
            for corners in
                [[a, c, b], [a, d, c]].into_iter().filter(|[a, b, c]| a != b && b != c && a != c)
            {
                self.triangle(corners, color);
            }
        }
        self
    }

    /// The corners of its triangles.
    pub fn corners(&self) -> &[Vec3] {
        &self.corners
    }

    /// The linear colour of each corner.
    pub fn colors(&self) -> &[[f32; 4]] {
        &self.colors
    }

    /// Adds a convex collider that is not seen.
    pub fn barrier(&mut self, collider: Collider, pose: Transform) -> &mut Self {
        self.solids.push((pose.translation, pose.rotation, collider));
        self
    }

    /// Adds a box between two corners that is only seen.
    pub fn slab(&mut self, from: [f32; 3], to: [f32; 3], color: Color) -> &mut Self {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        self.shape(
            Cuboid::from_corners(from, to),
            Transform::from_translation(from.midpoint(to)),
            color,
        )
    }

    /// Adds a solid box between two corners.
    pub fn block(&mut self, from: [f32; 3], to: [f32; 3], color: Color) -> &mut Self {
        let (a, b) = (Vec3::from(from), Vec3::from(to));
        self.slab(from, to, color)
            .barrier(Cuboid::from_corners(a, b).into(), Transform::from_translation(a.midpoint(b)))
    }

    /// Adds a solid upright cylinder that stands on `foot`.
    pub fn column(&mut self, foot: Vec3, radius: f32, height: f32, color: Color) -> &mut Self {
        let (shape, pose) = (
            Cylinder::new(radius, height),
            Transform::from_translation(foot + Vec3::Y * 0.5 * height),
        );
        let sides = if radius > 0.8 { 20 } else { 8 };
        self.shape(shape.mesh().resolution(sides), pose, color).barrier(shape.into(), pose)
    }

    /// Adds another model, which `pose` may scale evenly.
    pub fn place(&mut self, other: &Self, pose: Transform) -> &mut Self {
        self.corners.extend(other.corners.iter().map(|&corner| pose * corner));
        self.colors.extend(&other.colors);
        for (position, rotation, collider) in &other.solids {
            let mut collider = collider.clone();
            collider.set_scale(pose.scale, 8);
            self.solids.push((
                pose * *position,
                pose.rotation * *rotation,
                collider.shape_scaled().clone().into(),
            ));
        }
        self
    }

    /// Scales the brightness of every colour so far, and how far it is from grey.
    pub fn tint(&mut self, brightness: f32, saturation: f32) -> &mut Self {
        for [red, green, blue, _] in &mut self.colors {
            let grey = LinearRgba::rgb(*red, *green, *blue).luminance();
            for channel in [red, green, blue] {
                *channel = grey.lerp(*channel, saturation) * brightness;
            }
        }
        self
    }

    /// The mesh to draw.
    pub fn mesh(&self) -> Mesh {
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.corners.clone())
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colors.clone())
            .with_computed_flat_normals()
    }

    /// The solid shapes as one collider. There must be at least one.
    pub fn collider(&self) -> Collider {
        Collider::compound(self.solids.clone())
    }
}
