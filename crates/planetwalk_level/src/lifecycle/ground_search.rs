//! Finds ground for walkers to start on, in a level that has no spawn point.
//!
//! This is a best-first search from the walkers' position, since authors build a level around its origin, and its
//! backdrop far away:
//!
//! 1. Take the nearest piece of ground. Split a collider into its triangles, and a large triangle into halves.
//! 2. On a small triangle, try the nearest point. Gravity must hold a walker there, and the walker must fit.
//! 3. Accept the point if there is ground all round it, so that it is neither on a post nor at the edge of a drop.
//!    If no point has that, take the most level one that passed step 2.
//!
//! Avian has yet to step the level's colliders, so their shapes are queried directly.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashSet},
};

use avian3d::{
    collision::collider::contact_query::intersection_test,
    parry::{query::PointQuery, shape::Triangle},
    prelude::*,
};
use bevy::{math::FloatOrd, prelude::*};
use planetwalk_collision::is_inside_mesh;
use planetwalk_gravity::GravitySampler;
use planetwalk_movement::Walker;

use crate::colliders::Triangles;

/// A triangle is split until no edge is longer than this many metres. One point is tried per cube of half this size.
const MAX_EDGE: f32 = 1.0;
/// The search gives up after it has tried this many points, or made this many splits.
const MAX_TRIES: usize = 20_000;
const MAX_SPLITS: usize = 500_000;
/// Each try tests the bounds of every obstacle, so a level with very many gets fewer tries.
const MAX_BOUNDS_TESTS: usize = 50_000_000;
/// A point has ground all round it if there is some at this distance, in metres, in eight directions.
const MARGIN: f32 = 1.0;
/// A walker is put this many metres above the ground.
const GAP: f32 = 0.01;
/// Bumps that are lower than this many metres don't keep a walker from fitting.
const MAX_BUMP: f32 = 0.05;
/// One point is more level than another if the cosine of its slope is greater by this. Less may be a rounding error.
const MIN_FLATNESS_GAIN: f32 = 1e-3;
/// How finely a round shape is approximated if it is scaled unevenly.
const SCALED_SUBDIVISIONS: u32 = 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Part of a level that walkers may be put on.
    Ground,
    /// A dynamic body of a level.
    Prop,
    /// Part of no level.
    Foreign,
}

/// A solid collider, as avian will have it.
pub(super) struct Obstacle {
    collider: Collider,
    pose: Transform,
    bounds: ColliderAabb,
    pub role: Role,
}

impl Obstacle {
    pub fn new(collider: &Collider, pose: Transform, role: Role) -> Self {
        let mut collider = collider.clone();
        collider.set_scale(pose.scale.abs(), SCALED_SUBDIVISIONS);
        let bounds = collider.aabb(pose.translation, pose.rotation);
        Self { collider, pose, bounds, role }
    }

    pub fn cast_ray(&self, from: Vec3, direction: Vec3, reach: f32) -> Option<f32> {
        let Transform { translation, rotation, .. } = self.pose;
        Some(self.collider.cast_ray(translation, rotation, from, direction, reach, true)?.0)
    }

    fn distance_to_bounds(&self, point: Vec3) -> f32 {
        point.distance(point.max(self.bounds.min).min(self.bounds.max))
    }

    fn triangles(&self) -> Vec<[Vec3; 3]> {
        let Triangles { vertices, faces } =
            Triangles::from_collider(&self.collider).unwrap_or_default();
        let to_world = |it: u32| self.pose.rotation * vertices[it as usize] + self.pose.translation;
        faces.into_iter().map(|face| face.map(to_world)).collect()
    }

    /// The point of the surface for a point on one of its [`triangles`](Self::triangles), which only approximate a
    /// round shape.
    fn snap(&self, point: Vec3) -> Vec3 {
        match self.collider.shape_scaled().as_trimesh() {
            Some(_) => point,
            None => {
                self.collider
                    .project_point(self.pose.translation, self.pose.rotation, point, false)
                    .0
            }
        }
    }

    fn blocks(&self, capsule: &Collider, spot: Spot) -> bool {
        let Transform { translation, rotation, .. } = self.pose;
        let upright = Quat::from_rotation_arc(Vec3::Y, spot.up);
        let local = rotation.inverse() * (spot.center - translation);
        intersection_test(&self.collider, translation, rotation, capsule, spot.center, upright)
            .unwrap_or(false)
            || self.collider.shape_scaled().as_trimesh().is_some_and(|it| is_inside_mesh(it, local))
    }
}

/// A place where a walker can stand.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    /// The middle of the walker's capsule.
    pub center: Vec3,
    pub up: Vec3,
}

/// What a search is for.
pub(super) struct GroundSearch<'s> {
    pub obstacles: &'s [Obstacle],
    pub gravity: &'s GravitySampler<'s>,
    pub walker: &'s Walker,
    pub start: Vec3,
}

/// A whole obstacle or one of its triangles, with the obstacle's index.
type Piece = (usize, Option<[Vec3; 3]>);

/// The pieces that are left to try, nearest first.
#[derive(Default)]
struct Queue {
    pieces: Vec<Piece>,
    order: BinaryHeap<Reverse<(FloatOrd, usize)>>,
}

impl Queue {
    fn push(&mut self, distance: f32, piece: Piece) {
        if distance.is_finite() {
            self.order.push(Reverse((FloatOrd(distance), self.pieces.len())));
            self.pieces.push(piece);
        }
    }

    fn pop(&mut self) -> Option<Piece> {
        self.order.pop().map(|Reverse((_, index))| self.pieces[index])
    }
}

impl GroundSearch<'_> {
    /// Up to `count` spots that are apart from each other, nearest first.
    pub fn find(&self, count: usize) -> Vec<Spot> {
        // With a double-sided material, an author may never notice that the ground faces down.
        let mut searches = [1.0, -1.0].into_iter().map(|side| self.find_on_side(side, count));
        searches.find(|spots| !spots.is_empty()).unwrap_or_default()
    }

    /// Searches the fronts of the triangles if `side` is 1, and their backs if it is −1.
    fn find_on_side(&self, side: f32, count: usize) -> Vec<Spot> {
        let mut queue = Queue::default();
        for (index, obstacle) in
            self.obstacles.iter().enumerate().filter(|it| it.1.role == Role::Ground)
        {
            queue.push(obstacle.distance_to_bounds(self.start), (index, None));
        }
        let push = |queue: &mut Queue, index: usize, triangle: [Vec3; 3]| {
            queue.push(self.nearest_on(triangle).distance(self.start), (index, Some(triangle)));
        };
        let (mut spots, mut fallback) = (Vec::<Spot>::new(), None);
        let mut flattest = 0.0;
        let (mut tried, mut splits) = (HashSet::new(), 0);
        let max_tries = MAX_TRIES.min(MAX_BOUNDS_TESTS / self.obstacles.len().max(1));
        while spots.len() < count && tried.len() < max_tries && splits < MAX_SPLITS {
            let Some((index, triangle)) = queue.pop() else {
                break;
            };
            let obstacle = &self.obstacles[index];
            let Some(triangle @ [a, b, c]) = triangle else {
                obstacle.triangles().into_iter().for_each(|it| push(&mut queue, index, it));
                continue;
            };
            let normal = side * (b - a).cross(c - a).normalize_or_zero();
            let point = self.nearest_on(triangle);
            if [point, (a + b + c) / 3.0].iter().all(|it| self.up_at(*it, normal).is_none()) {
                continue;
            }
            if let Some(halves) = split(triangle) {
                splits += 1;
                halves.into_iter().for_each(|half| push(&mut queue, index, half));
                continue;
            }
            if !tried.insert((point * (2.0 / MAX_EDGE)).floor().as_ivec3()) {
                continue;
            }
            let is_free = |spot: &Spot| {
                spots.iter().all(|it| it.center.distance(spot.center) > 3.0 * self.walker.radius)
            };
            if let Some(spot) = self.spot_at(obstacle.snap(point), normal).filter(is_free) {
                let near = self.obstacles_near(spot);
                if self.fits(spot, &near) {
                    if spot.up.dot(normal) > flattest + MIN_FLATNESS_GAIN {
                        (fallback, flattest) = (Some(spot), spot.up.dot(normal));
                    }
                    spots.extend(self.has_ground_all_round(spot, &near).then_some(spot));
                }
            }
        }
        if spots.is_empty() { Vec::from_iter(fallback) } else { spots }
    }

    fn nearest_on(&self, triangle: [Vec3; 3]) -> Vec3 {
        Triangle::from(triangle).project_local_point(self.start, true).point
    }

    /// The up direction at a point of a surface, if gravity holds the walker on that surface.
    fn up_at(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let up = *self.gravity.sample(point + normal * (0.5 * self.walker.height)).up()?;
        (up.dot(normal) > ops::cos(self.walker.max_slope).max(f32::EPSILON)).then_some(up)
    }

    /// Where the walker is when its capsule rests on a surface at `point`.
    fn spot_at(&self, point: Vec3, normal: Vec3) -> Option<Spot> {
        let (up, Walker { height, radius, .. }) = (self.up_at(point, normal)?, self.walker);
        Some(Spot { center: point + normal * (radius + GAP) + up * (0.5 * height - radius), up })
    }

    fn obstacles_near(&self, spot: Spot) -> Vec<&Obstacle> {
        let reach = self.walker.height + 2.0 * MARGIN;
        self.obstacles.iter().filter(|it| it.distance_to_bounds(spot.center) <= reach).collect()
    }

    fn fits(&self, spot: Spot, near: &[&Obstacle]) -> bool {
        let Walker { height, radius, .. } = *self.walker;
        let capsule = Collider::capsule(radius, (height - 2.0 * radius).max(0.0));
        let lifted = Spot { center: spot.center + spot.up * MAX_BUMP, ..spot };
        !near.iter().any(|obstacle| obstacle.blocks(&capsule, lifted))
    }

    fn has_ground_all_round(&self, spot: Spot, near: &[&Obstacle]) -> bool {
        let (aside, reach) = (spot.up.any_orthonormal_vector(), 0.5 * self.walker.height + MARGIN);
        (0..8_u8).all(|step| {
            let turn =
                Quat::from_axis_angle(spot.up, f32::from(step) * std::f32::consts::FRAC_PI_4);
            let from = spot.center + turn * aside * MARGIN;
            near.iter().any(|obstacle| obstacle.cast_ray(from, -spot.up, reach).is_some())
        })
    }
}

/// Halves a triangle across its longest edge, if that is too long.
fn split(triangle: [Vec3; 3]) -> Option<[[Vec3; 3]; 2]> {
    let turns = [0, 1, 2].map(|first| [0, 1, 2].map(|corner| triangle[(first + corner) % 3]));
    let [a, b, c] = turns.into_iter().max_by_key(|[a, b, _]| FloatOrd(a.distance_squared(*b)))?;
    let middle = a.midpoint(b);
    (a.distance(b) > MAX_EDGE).then_some([[a, middle, c], [middle, b, c]])
}
