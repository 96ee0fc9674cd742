//! The ground, its stairs and rocks, and the seeded routes over it.

use avian3d::prelude::*;
use bevy::{mesh::VertexAttributeValues, prelude::*};
use bevy_planetwalk::prelude::*;
use noiz::prelude::{common_noise::Perlin, *};

use crate::{G, random_vector};

/// A little more than a walker covers in a run, in metres.
const ROUTE_LENGTH: f32 = 26.0;
/// The height of each tread, which is half a metre long.
const TREADS: [f32; 8] = [0.15, 0.3, 0.45, 0.6, 0.6, 0.45, 0.3, 0.15];
/// Routes keep this far from stairs and rocks that are not their own, in metres.
const BERTH: f32 = 3.6;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ground {
    /// A bare sphere collider.
    Sphere,
    /// A mesh of 81,920 triangles, with stairs and rocks.
    Hills,
    /// A box, with stairs and rocks.
    Flat,
}

impl Ground {
    pub fn up(self, point: Vec3) -> Vec3 {
        if self == Self::Flat { Vec3::Y } else { point.normalize() }
    }
}

/// A great circle or a straight line: forward is `left` × up.
#[derive(Component, Clone, Copy)]
pub(crate) struct Route {
    pub start: Vec3,
    pub left: Vec3,
}

pub(crate) struct Course {
    pub ground: Ground,
    pub radius: f32,
    pub floor: Collider,
    pub obstacles: Vec<(Collider, Transform)>,
    pub routes: Vec<Route>,
}

fn hills(radius: f32) -> Collider {
    let noise = |point: Vec3| Noise::<Perlin>::default().sample_for::<f32>(point + 7.3);
    let mut mesh = Sphere::new(radius).mesh().ico(63).expect("63 is within Bevy's limit");
    if let Some(VertexAttributeValues::Float32x3(points)) =
        mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        for point in points {
            let at = Vec3::from(*point);
            *point =
                (at + at.normalize() * (5.0 * noise(at / 30.0) + 0.8 * noise(at / 9.0))).into();
        }
    }
    Collider::trimesh_from_mesh(&mesh).expect("a sphere has triangles")
}

impl Course {
    /// Room for `count` walkers, at the density of 1,000 on a planet of 100 m. Where there are
    /// obstacles, an eighth of the routes cross stairs and an eighth brush a rock.
    pub fn new(ground: Ground, count: usize) -> Self {
        let radius = 100.0 * (count.max(100) as f32 / 1000.0).sqrt();
        let floor = match ground {
            Ground::Sphere => Collider::sphere(radius),
            Ground::Hills => hills(radius),
            Ground::Flat => Collider::cuboid(4.0 * radius + 60.0, 2.0, 4.0 * radius + 60.0),
        };
        let mut course = Self { ground, radius, floor, obstacles: Vec::new(), routes: Vec::new() };
        let random = &mut fastrand::Rng::with_seed(count as u64);
        let mut paths: Vec<[Vec3; 4]> = Vec::new();
        while course.routes.len() < count {
            let route = course.random_route(random);
            let path = [0.0, 1.0, 2.0, 3.0]
                .map(|third| course.along(&route, ROUTE_LENGTH * third / 3.0).translation);
            let has_obstacle = ground != Ground::Sphere && course.routes.len() < count.div_ceil(4);
            let distance = 8.0 + 13.0 * random.f32();
            let place = course.along(&route, distance);
            let crowds = |path: &[Vec3; 4], point: Vec3| {
                path[0].distance(point) < 2.0 * ROUTE_LENGTH
                    && path.windows(2).any(|leg| {
                        let way = Segment3d::new(leg[0], leg[1]).closest_point(point) - point;
                        way.reject_from(ground.up(point)).length() < BERTH
                    })
            };
            if course.obstacles.iter().any(|(_, pose)| crowds(&path, pose.translation))
                || (has_obstacle && paths.iter().any(|path| crowds(path, place.translation)))
            {
                continue;
            }
            if has_obstacle && course.routes.len().is_multiple_of(2) {
                course.obstacles.push((
                    course.stairs(&route, distance),
                    Transform::from_translation(place.translation),
                ));
            } else if has_obstacle {
                // It reaches 10 cm into the walker's way.
                let center =
                    place.translation + ground.up(place.translation) * 0.7 + route.left * 1.2;
                course.obstacles.push((Collider::sphere(1.0), Transform::from_translation(center)));
            }
            paths.push(path);
            course.routes.push(route);
        }
        course
    }

    /// Spawns the ground with its gravity, and the obstacles.
    pub fn spawn(&self, world: &mut World) {
        let mut floor = world.spawn((RigidBody::Static, self.floor.clone(), Transform::IDENTITY));
        if self.ground != Ground::Flat {
            floor.insert(GravityField::planet(self.radius, G));
        }
        for (collider, pose) in &self.obstacles {
            world.spawn((RigidBody::Static, collider.clone(), *pose));
        }
    }

    fn random_route(&self, random: &mut fastrand::Rng) -> Route {
        let mut in_ball = std::iter::repeat_with(|| random_vector(random))
            .filter(|point| (0.1..1.0).contains(&point.length()));
        let [point, side] = [(); 2].map(|()| in_ball.next().unwrap_or(Vec3::X));
        let start = if self.ground == Ground::Flat {
            point.with_y(0.0) * 2.0 * self.radius
        } else {
            point.normalize() * self.radius
        };
        Route {
            start: self.under(start).0,
            left: side.reject_from(self.ground.up(start)).normalize(),
        }
    }

    /// The ground under or over a point, and its normal.
    pub fn under(&self, point: Vec3) -> (Vec3, Vec3) {
        let up = self.ground.up(point);
        let hit =
            self.floor.cast_ray(Vec3::ZERO, Quat::IDENTITY, point + up * 20.0, -up, 60.0, true);
        hit.map_or((point, up), |(distance, normal)| (point + up * (20.0 - distance), normal))
    }

    /// A pose that lies on the ground this far along a route.
    fn along(&self, route: &Route, distance: f32) -> Transform {
        let (point, normal) = self.under(match self.ground {
            Ground::Flat => route.start + route.left.cross(Vec3::Y) * distance,
            _ => Quat::from_axis_angle(route.left, distance / self.radius) * route.start,
        });
        Transform::from_translation(point).looking_to(route.left.cross(normal), normal)
    }

    fn stairs(&self, route: &Route, middle: f32) -> Collider {
        let origin = self.along(route, middle).translation;
        let tread = |(height, index): (f32, u8)| {
            let pose = self.along(route, middle + 0.5 * f32::from(index) - 1.75);
            (
                pose * (Vec3::Y * (height - 0.5)) - origin,
                pose.rotation,
                Collider::cuboid(2.5, 1.0, 0.56),
            )
        };
        Collider::compound(TREADS.into_iter().zip(0..).map(tread).collect())
    }
}
