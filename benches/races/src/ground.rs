//! The kinds of ground, and their colliders. Triangles keep their size as the ground grows.

use avian3d::prelude::*;
use bevy::{platform::collections::HashMap, prelude::*};
use noiz::prelude::{common_noise::Perlin, *};

/// The sides of grid cells, in metres.
const HEIGHTFIELD_CELL: f32 = 1.0;
const TERRAIN_CELL: f32 = 0.8;
/// Into how many edges each edge of an icosahedron is cut, per metre of the planet's radius.
/// That gives edges of about 1.9 m, and 81,920 triangles at a radius of 100 m.
const CUTS_PER_METRE: f32 = 0.64;
/// The most cuts that Bevy's icosphere allows.
const MAX_ICOSPHERE_CUTS: u32 = 80;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ground {
    /// A bare sphere collider.
    Sphere,
    /// The sphere as a kinematic body that spins.
    Spinning,
    /// The spinning sphere, which also travels along a circle.
    Orbiting,
    /// A hilly mesh planet, with stairs and rocks.
    Hills,
    /// A box, with stairs and rocks.
    Flat,
    /// A hilly heightfield.
    Heightfield,
    /// A hilly mesh of small triangles, with trees.
    Terrain,
    /// A box, with walls.
    Town,
}

impl Ground {
    pub fn is_planet(self) -> bool {
        self.moves() || matches!(self, Self::Sphere | Self::Hills)
    }

    pub fn moves(self) -> bool {
        matches!(self, Self::Spinning | Self::Orbiting)
    }

    /// Up at a point that is given relative to the ground's centre.
    pub fn up(self, point: Vec3) -> Vec3 {
        if self.is_planet() { point.normalize() } else { Vec3::Y }
    }

    /// A planet of this radius, or level ground with about as much room.
    pub fn collider(self, radius: f32) -> Collider {
        let side = level_side(radius);
        match self {
            Self::Sphere | Self::Spinning | Self::Orbiting => Collider::sphere(radius),
            Self::Hills => hilly_planet(radius),
            Self::Flat | Self::Town => Collider::cuboid(side, 2.0, side),
            Self::Heightfield => heightfield(side),
            Self::Terrain => grid_mesh((side / TERRAIN_CELL) as u32, TERRAIN_CELL, hill_height),
        }
    }
}

/// The side of level ground. Characters start within twice the radius, and walk less than 30 m.
pub(crate) fn level_side(radius: f32) -> f32 {
    4.0 * radius + 60.0
}

pub(crate) fn hill_height(point: Vec3) -> f32 {
    let noise = |point: Vec3| Noise::<Perlin>::default().sample_for::<f32>(point + 7.3);
    5.0 * noise(point / 30.0) + 0.8 * noise(point / 9.0)
}

fn heightfield(side: f32) -> Collider {
    let cells = (side / HEIGHTFIELD_CELL) as u32;
    let height = |x: u32, z: u32| hill_height(uvec3(x, 0, z).as_vec3() * HEIGHTFIELD_CELL);
    let heights = (0..=cells).map(|x| (0..=cells).map(|z| height(x, z)).collect()).collect();
    let side = cells as f32 * HEIGHTFIELD_CELL;
    Collider::heightfield(heights, vec3(side, 1.0, side))
}

/// A square mesh around the origin, of `cells` × `cells` squares with two triangles each.
pub(crate) fn grid_mesh(cells: u32, cell_side: f32, height: fn(Vec3) -> f32) -> Collider {
    let row = cells + 1;
    let vertices = (0..row * row).map(|index| {
        let point = (uvec2(index / row, index % row).as_vec2() - 0.5 * cells as f32) * cell_side;
        let point = vec3(point.x, 0.0, point.y);
        point.with_y(height(point))
    });
    let triangles = (0..cells * cells).flat_map(|cell| {
        let first = cell / cells * row + cell % cells;
        [[first, first + 1, first + row], [first + 1, first + row + 1, first + row]]
    });
    Collider::trimesh(vertices.collect(), triangles.collect())
}

/// An icosphere with hills. Beyond Bevy's limit, each triangle of its icosphere is cut up again.
fn hilly_planet(radius: f32) -> Collider {
    let all_cuts = (radius * CUTS_PER_METRE).round() as u32;
    let cuts = all_cuts.div_ceil(MAX_ICOSPHERE_CUTS);
    let mesh = Sphere::new(radius).mesh().ico(all_cuts / cuts - 1).expect("within Bevy's limit");
    let corners = mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|values| values.as_float3());
    let corners = corners.expect("a sphere has positions");
    let indices: Vec<usize> = mesh.indices().expect("a sphere has indices").iter().collect();

    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let mut known = HashMap::<[(usize, u32); 3], u32>::default();
    for face in indices.as_chunks::<3>().0 {
        let mut vertex = |u: u32, v: u32| {
            // Faces that share a vertex give it the same sorted barycentric weights.
            let mut weights = [(face[0], cuts - u - v), (face[1], u), (face[2], v)]
                .map(|(corner, weight)| if weight == 0 { (0, 0) } else { (corner, weight) });
            weights.sort_unstable();
            *known.entry(weights).or_insert_with(|| {
                let parts = weights.map(|(at, weight)| Vec3::from(corners[at]) * weight as f32);
                let up = parts.iter().sum::<Vec3>().normalize();
                vertices.push(up * (radius + hill_height(up * radius)));
                vertices.len() as u32 - 1
            })
        };
        for u in 0..cuts {
            for v in 0..cuts - u {
                triangles.push([vertex(u, v), vertex(u + 1, v), vertex(u, v + 1)]);
                if u + v + 1 < cuts {
                    triangles.push([vertex(u + 1, v), vertex(u + 1, v + 1), vertex(u, v + 1)]);
                }
            }
        }
    }
    // Free the table first, or it would add to the peak memory that the races report.
    drop(known);
    Collider::trimesh(vertices, triangles)
}
