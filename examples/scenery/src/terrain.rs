//! A hilly planet.

use avian3d::prelude::*;
use bevy::prelude::*;
use noiz::prelude::{common_noise::Perlin, *};

use crate::{Model, palette::*, props};

/// Ground below this height is a frozen lake.
const LAKE: f32 = -2.2;

/// The shape of a planet round the origin. Places on it are given as on a map: metres along the
/// ground from the +Y pole, toward +X and toward +Z.
#[derive(Resource, Clone)]
pub struct Terrain {
    /// The radius at a height of zero.
    pub radius: f32,
    /// About how high the hills are.
    pub relief: f32,
    /// Level places without trees, each with its radius.
    pub clearings: Vec<(Vec2, f32)>,
    /// Round hills without trees, each with its radius and height.
    pub knolls: Vec<(Vec2, f32, f32)>,
    /// Round hollows with a shore of sand, each with its radius and depth.
    pub basins: Vec<(Vec2, f32, f32)>,
}

fn noise(point: Vec3) -> f32 {
    Noise::<Perlin>::default().sample_for::<f32>(point + 31.7)
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
pub(crate) fn fade(value: f32, from: f32, to: f32) -> f32 {
    SmoothStepCurve.sample_clamped(f32::inverse_lerp(from, to, value))
}

impl Terrain {
    /// The rotation that takes the +Y pole to a place.
    pub fn turn_to(&self, place: Vec2) -> Quat {
        Quat::from_scaled_axis(vec3(place.y, 0.0, -place.x) / self.radius)
    }

    /// An upright pose on the ground, whose −Z is the map's.
    pub fn site(&self, place: Vec2) -> Transform {
        let rotation = self.turn_to(place);
        Transform::from_translation(self.ground(rotation * Vec3::Y)).with_rotation(rotation)
    }

    /// An upright pose on the ground, whose −Z points to another place.
    pub fn site_facing(&self, place: Vec2, toward: Vec2) -> Transform {
        let site = self.site(place);
        let forward = (self.site(toward).translation - site.translation).reject_from(*site.up());
        site.looking_to(forward, site.up())
    }

    /// How many metres a unit direction is from a place.
    pub fn distance(&self, up: Vec3, place: Vec2) -> f32 {
        up.distance(self.turn_to(place) * Vec3::Y) * self.radius
    }

    /// How far a direction is outside the nearest clearing.
    fn beyond_clearings(&self, up: Vec3) -> f32 {
        let beyond =
            self.clearings.iter().map(|&(place, radius)| self.distance(up, place) - radius);
        beyond.fold(f32::MAX, f32::min)
    }

    /// How far a direction is from the road, which runs all the way round where x is zero.
    fn beside_road(&self, up: Vec3) -> f32 {
        up.x.abs() * self.radius
    }

    fn height(&self, up: Vec3) -> f32 {
        let point = up * self.radius;
        let hills = 0.15
            + 1.7 * noise(point / 34.0)
            + 0.6 * noise(point / 13.0)
            + 0.12 * noise(point / 4.5);
        let off_knolls: f32 = (self.knolls.iter())
            .map(|&(place, radius, _)| fade(self.distance(up, place), 0.7 * radius, 1.8 * radius))
            .product();
        let wildness = off_knolls
            * fade(self.beyond_clearings(up), 0.0, 16.0)
            * 0.35.lerp(1.0, fade(self.beside_road(up), 2.0, 14.0));
        let knolls = self
            .knolls
            .iter()
            .map(|&(place, radius, height)| height * fade(self.distance(up, place), radius, 0.0));
        (self.relief * hills * wildness + knolls.sum::<f32>()).max(LAKE) - self.hollow(up)
    }

    fn hollow(&self, up: Vec3) -> f32 {
        let depths = self.basins.iter().map(|&(place, radius, depth)| {
            depth * fade(self.distance(up, place), radius, 0.2 * radius)
        });
        depths.sum()
    }

    /// The point on the ground in a unit direction.
    pub fn ground(&self, up: Vec3) -> Vec3 {
        up * (self.radius + self.height(up))
    }

    fn color(&self, face: Triangle3d) -> Color {
        let (middle, normal) = (face.centroid(), face.normal().map_or(Vec3::Y, Vec3::from));
        let up = middle.normalize();
        let height = middle.length() - self.radius;
        let hollow = self.hollow(up);
        if height < LAKE + 0.02 && hollow == 0.0 {
            return ICE.mix(&SNOW, 0.7);
        }
        let soil = (GRASS.mix(&PINE, fade(noise(middle / 9.0), 0.0, 1.2)))
            .mix(&UPLAND, fade(height, 0.1 * self.relief, 0.7 * self.relief))
            .mix(&SAND, fade(height, LAKE + 0.9, LAKE + 0.3).max(fade(hollow, 0.3, 1.0)))
            .mix(&SEABED, fade(hollow, 2.0, 4.4))
            .mix(&ROCK, fade(normal.angle_between(up), 0.5, 0.68))
            .mix(&SNOW, fade(height, 0.95 * self.relief, 1.1 * self.relief));
        soil.mix(&DIRT, fade(self.beside_road(up), 1.8, 1.1))
    }

    /// The ground as 20 × (`subdivisions` + 1)² triangles, for at most 79 subdivisions.
    pub fn build(&self, subdivisions: u32) -> (Model, Collider) {
        let mut mesh = props::gem(subdivisions);
        if let Some(bevy::mesh::VertexAttributeValues::Float32x3(points)) =
            mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
        {
            for point in points {
                *point = self.ground(Vec3::from(*point).normalize()).into();
            }
        }
        let (mut model, mut random) = (Model::default(), fastrand::Rng::with_seed(1));
        for face in mesh.triangles().into_iter().flatten() {
            model.triangle(face.vertices, props::vary(self.color(face), 0.05, &mut random));
        }
        let collider =
            Collider::trimesh_from_mesh_with_config(&mesh, TrimeshFlags::FIX_INTERNAL_EDGES);
        (model, collider.unwrap_or_else(|| Collider::sphere(self.radius)))
    }

    /// Up to `count` poses on dry land off the road, each turned and sized at random. Those that
    /// are `in_woods` stand in groups, outside clearings and knolls.
    pub fn scatter(
        &self,
        count: usize,
        in_woods: bool,
        random: &mut fastrand::Rng,
    ) -> Vec<Transform> {
        let try_one = |_| {
            let height = 2.0 * random.f32() - 1.0;
            let around = Vec2::from_angle(std::f32::consts::TAU * random.f32())
                * (1.0 - height * height).sqrt();
            let up = vec3(around.x, height, around.y);
            let is_open = self.beyond_clearings(up) < 1.0
                || self
                    .knolls
                    .iter()
                    .any(|&(place, radius, _)| self.distance(up, place) < 0.9 * radius);
            let is_wood = !is_open && noise(up * self.radius / 17.0) + 0.6 * random.f32() > 0.3;
            let is_fertile = (LAKE + 0.6..0.9 * self.relief).contains(&self.height(up));
            let verge = if in_woods { 3.8 } else { 1.9 };
            (is_fertile
                && self.hollow(up) < 0.4
                && self.beside_road(up) > verge
                && (is_wood || !in_woods))
                .then(|| Transform {
                    translation: self.ground(up),
                    rotation: Quat::from_rotation_arc(Vec3::Y, up)
                        * Quat::from_rotation_y(7.0 * random.f32()),
                    scale: Vec3::splat(0.7 + 0.7 * random.f32()),
                })
        };
        (0..10 * count).filter_map(try_one).take(count).collect()
    }
}
