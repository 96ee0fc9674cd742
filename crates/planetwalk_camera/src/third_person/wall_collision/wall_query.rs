//! Sphere sweeps for the third-person camera, which hit walls and ignore what the camera can look past.
//!
//! The camera looks past walkers, anything thin, and small moving bodies, except for slabs, bodies with several
//! colliders and the body that carries the target. Thinness is tested at the point of contact: an obstacle is thin if a
//! square ring around that point touches nothing. So a pole is thin even as part of a level's mesh, while a wall made
//! of narrow planks or bricks is not.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{Bodies, QueryRegion, SearchBounds, Solid, Solids};
use planetwalk_movement::Walker;

use crate::shared::target::Target;

/// Small moving bodies, such as people and crates, don't block the camera. This is the greatest width of such a body
/// in metres, where the width is the second longest side of its bounding box.
const MAX_SMALL_BODY_WIDTH: f32 = 1.2;
/// A moving body is small enough not to block the camera only if its longest side is at most this many metres.
const MAX_SMALL_BODY_LENGTH: f32 = 2.5;
/// A body that is thinner than this fraction of its width is a slab, such as a door, and blocks the camera even if it
/// is small and moving.
const MIN_SMALL_BODY_DEPTH_RATIO: f32 = 0.25;
/// A dynamic body that is no faster than this relative to the target's ground, in m/s, counts as lying still, and
/// blocks the camera however small it is.
const MIN_PASSING_SPEED: f32 = 0.5;

/// Sweeps that predict future hits widen their search enough to find walls that approach at up to this speed, in m/s.
const MAX_WALL_SPEED: f32 = 8.0;
/// An obstacle counts as thin if a square ring of wire around the hit point touches nothing. This is the wire's
/// radius in metres. A ring with no thickness could lie flat beside a curved wall without touching it.
const RING_WIRE_RADIUS: f32 = 0.08;
/// More thin obstacles than this along one sweep, as in a thicket, block the camera like a wall.
const MAX_THIN_OBSTACLES: usize = 12;

/// Access to the colliders that can block a third-person camera.
#[derive(SystemParam)]
pub(crate) struct WallQuery<'w, 's> {
    solids: Solids<'w, 's>,
    bodies: Bodies<'w, 's>,
    body_kinds: Query<'w, 's, (Has<Walker>, &'static RigidBodyColliders)>,
}

/// The values of one camera that decide what counts as a wall, and how walls move relative to the camera.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WallParams {
    /// Obstacles thinner than this many metres don't block the camera.
    pub ignored_width: f32,
    /// The velocity of the ground that the camera's target stands on, in m/s.
    pub ground_velocity: Vec3,
}

/// The walls around one camera's target. The public methods take rendered positions, not physics positions.
#[derive(Clone, Copy)]
pub(crate) struct Walls<'a, 'w, 's> {
    query: &'a WallQuery<'w, 's>,
    target: &'a Target,
    params: WallParams,
    /// The radius in metres of the sphere that stands for the camera.
    radius: f32,
}

impl<'w, 's> WallQuery<'w, 's> {
    /// Returns the wall queries for the camera that follows `target`.
    pub fn walls<'a>(&'a self, target: &'a Target, params: WallParams) -> Walls<'a, 'w, 's> {
        Walls { query: self, target, params, radius: target.camera_radius }
    }
}

impl Walls<'_, '_, '_> {
    /// Returns these walls for a camera whose radius is multiplied by `scale`.
    pub fn with_radius_scale(self, scale: f32) -> Self {
        Self { radius: self.radius * scale, ..self }
    }

    /// Sweeps the camera's sphere from `start`, and returns the fraction of `displacement` that it covers before it
    /// hits a wall, from 0 to 1.
    pub fn free_fraction(&self, start: Vec3, displacement: Vec3) -> f32 {
        self.free_fraction_after(0.0, start, displacement)
    }

    /// Like [`free_fraction`](Self::free_fraction), but with each wall where its velocity, relative to the target's
    /// ground, will have taken it after `seconds`.
    pub fn free_fraction_after(&self, seconds: f32, start: Vec3, displacement: Vec3) -> f32 {
        let Ok((direction, length)) = Dir3::new_and_length(displacement) else {
            return 1.0;
        };
        let (origin, radius) = (start + self.target.physics_offset, self.radius);
        let tube = Some((direction, radius));
        let region =
            |shift| QueryRegion { tube, ..QueryRegion::along(origin, shift, displacement, radius) };
        let bounds = SearchBounds {
            statics: region(self.params.ground_velocity * seconds).bounds(),
            moving: region(Vec3::ZERO).bounds().grow(Vec3::splat(MAX_WALL_SPEED * seconds)),
        };
        // A wide part of a collider always blocks. Hits on narrow parts are collected, and tested for thinness below.
        let (mut free_distance, mut narrow_hits) = (length, Vec::new());
        self.for_each_wall(bounds, origin, |solid, velocity| {
            // Shifting the sweep backward is the same as moving the wall forward.
            let shift = -velocity * seconds;
            solid.for_each_part(&region(shift), |part| {
                match part.cast_sphere(shift, radius, *direction, free_distance) {
                    Some(hit) if part.width() < self.params.ignored_width => narrow_hits.push(hit),
                    Some(hit) => free_distance = hit.distance,
                    None => {}
                }
            });
        });
        narrow_hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let mut thin_points: Vec<Vec3> = Vec::new();
        for hit in narrow_hits.iter().take_while(|hit| hit.distance < free_distance) {
            // Hits close together, such as those on the triangles of one pole, are one obstacle.
            if thin_points
                .iter()
                .any(|known| known.distance(hit.point) < radius.max(RING_WIRE_RADIUS))
            {
                continue;
            }
            if thin_points.len() == MAX_THIN_OBSTACLES
                || !self.is_thin(origin + hit.point, *direction)
            {
                return hit.distance / length;
            }
            thin_points.push(hit.point);
        }
        free_distance / length
    }

    /// Whether the camera's sphere fits at `point` without overlapping a wall. Thin obstacles count as walls here.
    pub fn is_clear(&self, point: Vec3) -> bool {
        let origin = point + self.target.physics_offset;
        let (region, mut is_clear) =
            (QueryRegion::along(origin, Vec3::ZERO, Vec3::ZERO, self.radius), true);
        self.for_each_wall(region.bounds().into(), origin, |solid, _| {
            solid.for_each_part(&region, |part| {
                is_clear &= part.nearest(Vec3::ZERO, Vec3::X).distance >= self.radius;
            });
        });
        is_clear
    }

    /// Whether the obstacle that a sweep along `direction` has hit at `point` is thin: whether at least one of two
    /// square rings around `point` touches no wall. `point` is a physics position.
    ///
    /// The planes of both rings contain `direction`, one level and one upright. A ring that faced along `direction`
    /// would slip over the corner of a house, and take the house for thin.
    fn is_thin(&self, point: Vec3, direction: Vec3) -> bool {
        let half_side = self.params.ignored_width + RING_WIRE_RADIUS;
        let sideways = direction.cross(self.target.reference_frame * Vec3::Y);
        let sideways = sideways.try_normalize().unwrap_or(direction.any_orthonormal_vector());
        [sideways, sideways.cross(direction)].into_iter().any(|across| {
            let half_size = (direction.abs() + across.abs()) * half_side + RING_WIRE_RADIUS;
            let region = QueryRegion { origin: point, center: Vec3::ZERO, half_size, tube: None };
            let sides = [
                (direction, across),
                (-direction, across),
                (across, direction),
                (-across, direction),
            ];
            let mut is_free = true;
            self.for_each_wall(region.bounds().into(), point, |solid, _| {
                solid.for_each_part(&region, |part| {
                    is_free = is_free
                        && sides.iter().all(|&(outward, along)| {
                            let start = (outward - along) * half_side;
                            part.nearest_to_segment(start, along, 2.0 * half_side).distance
                                > RING_WIRE_RADIUS
                        });
                });
            });
            is_free
        })
    }

    /// Visits each collider in `bounds`, apart from walkers and small moving bodies. `visit` also gets the collider's
    /// velocity at `point`, relative to the target's ground.
    fn for_each_wall(
        &self,
        bounds: SearchBounds,
        point: Vec3,
        mut visit: impl FnMut(&Solid, Vec3),
    ) {
        let WallQuery { solids, bodies, body_kinds } = self.query;
        solids.for_each_solid(bounds, &self.target.filter, |solid| {
            let (is_walker, has_one_collider) = body_kinds
                .get(solid.body)
                .map_or((false, true), |(is_walker, colliders)| (is_walker, colliders.len() == 1));
            // The body that carries the target is a wall however small it is, and is at rest relative to the target.
            if Some(solid.body) == self.target.carrier && !is_walker {
                return visit(&solid, Vec3::ZERO);
            }
            let body = bodies.get(solid.body).filter(|_| !solid.is_static);
            let velocity = body.map_or(Vec3::ZERO, |body| body.velocity_at(point))
                - self.params.ground_velocity;
            let is_passing = body.is_some_and(|body| {
                // The game may move a kinematic body by its `Transform`, which gives it no velocity. So any kinematic
                // body that is awake counts as moving.
                let is_moving = (body.kind.is_kinematic() && !body.is_asleep)
                    || body.velocity.distance(self.params.ground_velocity) > MIN_PASSING_SPEED;
                has_one_collider && is_moving && is_small_and_chunky(&solid)
            });
            if !is_walker && !is_passing {
                visit(&solid, velocity);
            }
        });
    }
}

/// Whether a collider has about the size and proportions of a person or a crate, rather than those of a door or a wall.
fn is_small_and_chunky(solid: &Solid) -> bool {
    let mut sides = solid.shape.compute_local_aabb().extents().to_array();
    sides.sort_by(f32::total_cmp);
    let [depth, width, length] = sides;
    width <= MAX_SMALL_BODY_WIDTH
        && length <= MAX_SMALL_BODY_LENGTH
        && depth >= MIN_SMALL_BODY_DEPTH_RATIO * width
}
