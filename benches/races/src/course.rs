//! Lays out the obstacles on a ground, and the seeded routes among them.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{
    G, TICK,
    controllers::SPEED,
    ground::{Ground, level_side},
    planet_motion::{self, Floor},
    race::{TIMED, WARM_UP},
    random_vector,
    route::Route,
};

/// A little more than a character covers in a run, in metres.
const ROUTE_LENGTH: f32 = 26.0;
/// The height of each tread, which is half a metre long.
const TREADS: [f32; 8] = [0.15, 0.3, 0.45, 0.6, 0.6, 0.45, 0.3, 0.15];
/// Routes keep this far from stairs and rocks that are not their own, in metres.
const CLEARANCE: f32 = 3.6;
/// A route's planned path has a point every so many ticks, which is every 2.5 m.
const TICKS_PER_POINT: u32 = 32;
/// Each square of this side in metres has one tree or wall.
const SCENERY_SPACING: f32 = 8.0;

pub(crate) struct Course {
    pub ground: Ground,
    pub radius: f32,
    pub floor: Collider,
    pub obstacles: Vec<(Collider, Transform)>,
    pub routes: Vec<Route>,
}

impl Course {
    /// Room for `count` characters, at the density of 1,000 on a planet of 100 m.
    pub fn new(ground: Ground, count: usize) -> Self {
        let radius = 100.0 * (count.max(100) as f32 / 1000.0).sqrt();
        let floor = ground.collider(radius);
        let mut course = Self { ground, radius, floor, obstacles: Vec::new(), routes: Vec::new() };
        let random = &mut fastrand::Rng::with_seed(count as u64);
        match ground {
            Ground::Hills | Ground::Flat => course.add_routes_with_obstacles(count, random),
            Ground::Terrain | Ground::Town => {
                course.add_scenery(random);
                course.add_routes(count, random);
            }
            _ => course.add_routes(count, random),
        }
        course
    }

    /// Spawns the ground with its gravity, and the obstacles.
    pub fn spawn(&self, world: &mut World) {
        let mut floor = world.spawn((Floor, self.floor.clone(), Transform::IDENTITY));
        if self.ground.moves() {
            floor.insert(planet_motion::body(self.ground));
        } else {
            floor.insert(RigidBody::Static);
        }
        if self.ground.is_planet() {
            floor.insert(GravityField::planet(self.radius, G));
        }
        for (collider, pose) in &self.obstacles {
            world.spawn((RigidBody::Static, collider.clone(), *pose));
        }
    }

    /// The ground under or over a point, and its normal. All are in the ground's local space.
    pub fn under(&self, point: Vec3) -> (Vec3, Vec3) {
        let up = self.ground.up(point);
        let hit =
            self.floor.cast_ray(Vec3::ZERO, Quat::IDENTITY, point + up * 20.0, -up, 60.0, true);
        hit.map_or((point, up), |(distance, normal)| (point + up * (20.0 - distance), normal))
    }

    /// Adds a grid of walls that are 6 m long, or of tree trunks at random places in their squares.
    fn add_scenery(&mut self, random: &mut fastrand::Rng) {
        let (wall, trunk) = (Collider::cuboid(6.0, 3.0, 0.3), Collider::cylinder(0.3, 8.0));
        let squares = (level_side(self.radius) / SCENERY_SPACING) as u32;
        for index in 0..squares * squares {
            let square = uvec3(index / squares, 0, index % squares).as_vec3();
            let middle = ((square + 0.5 - 0.5 * squares as f32) * SCENERY_SPACING).with_y(0.0);
            let obstacle = if self.ground == Ground::Town {
                let pose = Transform::from_translation(self.under(middle).0 + Vec3::Y * 1.5);
                let yaw = if random.bool() { FRAC_PI_2 } else { 0.0 };
                (wall.clone(), pose.with_rotation(Quat::from_rotation_y(yaw)))
            } else {
                let foot = self.under(middle + 3.0 * random_vector(random)).0;
                (trunk.clone(), Transform::from_translation(foot + Vec3::Y * 3.5))
            };
            self.obstacles.push(obstacle);
        }
    }

    /// Adds routes that start clear of the obstacles, and may run into any of them.
    fn add_routes(&mut self, count: usize, random: &mut fastrand::Rng) {
        while self.routes.len() < count {
            let route = self.random_route(random);
            let is_blocked = self.obstacles.iter().any(|(collider, pose)| {
                collider.distance_to_point(pose.translation, pose.rotation, route.start, true) < 0.5
            });
            if !is_blocked {
                self.routes.push(route);
            }
        }
    }

    /// Adds routes of which an eighth cross stairs and an eighth brush a rock.
    fn add_routes_with_obstacles(&mut self, count: usize, random: &mut fastrand::Rng) {
        let mut paths: Vec<Vec<Vec3>> = Vec::new();
        while self.routes.len() < count {
            let route = self.random_route(random);
            let path = self.planned_path(route);
            let has_obstacle = self.routes.len() < count.div_ceil(4);
            // From 7.5 to 20 m along the route.
            let index = random.usize(3..=8);
            let (place, forward) = (path[index], path[index + 1] - path[index - 1]);
            if self.obstacles.iter().any(|(_, pose)| self.passes_near(&path, pose.translation))
                || (has_obstacle && paths.iter().any(|path| self.passes_near(path, place)))
            {
                continue;
            }
            let up = self.ground.up(place);
            let left = up.cross(forward).normalize();
            if has_obstacle && self.routes.len().is_multiple_of(2) {
                self.obstacles.push((self.stairs(place, left), Transform::from_translation(place)));
            } else if has_obstacle {
                // The rock reaches 10 cm into the character's path.
                let center = place + up * 0.7 + left * 1.2;
                self.obstacles.push((Collider::sphere(1.0), Transform::from_translation(center)));
            }
            paths.push(path);
            self.routes.push(route);
        }
    }

    fn random_route(&self, random: &mut fastrand::Rng) -> Route {
        let mut in_ball = std::iter::repeat_with(|| random_vector(random))
            .filter(|point| (0.1..1.0).contains(&point.length()));
        let [point, heading] = [(); 2].map(|()| in_ball.next().unwrap_or(Vec3::X));
        let start = if self.ground.is_planet() {
            point.normalize() * self.radius
        } else {
            point.with_y(0.0) * 2.0 * self.radius
        };
        let forward = heading.reject_from(self.ground.up(start)).normalize();
        Route::winding(self.under(start).0, forward, random)
    }

    /// Points on the ground that a character passes if nothing slows it.
    fn planned_path(&self, mut route: Route) -> Vec<Vec3> {
        let mut path = vec![route.start];
        let mut point = route.start;
        for tick in 1..=WARM_UP + TIMED {
            point += route.advance(self.ground.up(point)).direction * SPEED * TICK.as_secs_f32();
            if tick.is_multiple_of(TICKS_PER_POINT) {
                point = self.under(point).0;
                path.push(point);
            }
        }
        path
    }

    fn passes_near(&self, path: &[Vec3], point: Vec3) -> bool {
        path[0].distance(point) < ROUTE_LENGTH + 2.0 * CLEARANCE
            && path.windows(2).any(|leg| {
                let offset = Segment3d::new(leg[0], leg[1]).closest_point(point) - point;
                offset.reject_from(self.ground.up(point)).length() < CLEARANCE
            })
    }

    /// Stairs that go up and down again, and follow the ground. Their origin is at `middle`.
    fn stairs(&self, middle: Vec3, left: Vec3) -> Collider {
        let forward = left.cross(self.ground.up(middle));
        let tread = |(height, index): (f32, u8)| {
            let (point, normal) = self.under(middle + forward * (0.5 * f32::from(index) - 1.75));
            let pose = Transform::from_translation(point).looking_to(left.cross(normal), normal);
            (
                pose * (Vec3::Y * (height - 0.5)) - middle,
                pose.rotation,
                Collider::cuboid(2.5, 1.0, 0.56),
            )
        };
        Collider::compound(TREADS.into_iter().zip(0..).map(tread).collect())
    }
}
