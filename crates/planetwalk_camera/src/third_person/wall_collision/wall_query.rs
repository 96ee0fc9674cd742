//! Tells the walls that a camera must stay before from the things that it can look past.
//!
//! It looks past walkers, small bodies that pass by, and whatever is thin. A thing is thin where a ring
//! round the place of contact touches nothing. So a pole is thin even as part of a level's mesh, and a
//! wall of planks or bricks is not.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{Bodies, QueryRegion, SearchBounds, Solid, Solids};
use planetwalk_movement::Walker;

use crate::target::Target;

/// A body up to this wide and long, in metres, passes by rather than blocks: a person, a crate.
const PASSER_SIZE: [f32; 2] = [1.2, 2.5];
/// Unless it is thinner than this share of its width, as a door is.
const SLAB: f32 = 0.25;
/// A loose body that is slower than this, in m/s, is lying there.
const PASSING_SPEED: f32 = 0.5;
/// Walls that move up to this fast, in m/s, are seen coming.
const FASTEST_WALL: f32 = 8.0;
/// The radius of the ring's own wire, in metres. It keeps a ring from lying flat beside a curved wall.
const WIRE: f32 = 0.08;
/// More thin things than this along one line are a thicket, which is as good as a wall.
const MOST_THIN_THINGS: usize = 12;

#[derive(SystemParam)]
pub(crate) struct Surroundings<'w, 's> {
    solids: Solids<'w, 's>,
    bodies: Bodies<'w, 's>,
    kinds: Query<'w, 's, (Has<Walker>, &'static RigidBodyColliders)>,
}

/// How one camera sees its surroundings.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sight {
    pub ignored_width: f32,
    /// The velocity of the target's ground, in m/s.
    pub ground_velocity: Vec3,
}

/// The walls round one target. All points are as they are drawn.
#[derive(Clone, Copy)]
pub(crate) struct Walls<'a, 'w, 's> {
    world: &'a Surroundings<'w, 's>,
    target: &'a Target,
    sight: Sight,
    /// The radius that is kept free.
    radius: f32,
}

impl<'w, 's> Surroundings<'w, 's> {
    pub fn walls<'a>(&'a self, target: &'a Target, sight: Sight) -> Walls<'a, 'w, 's> {
        Walls { world: self, target, sight, radius: target.clearance }
    }
}

impl Walls<'_, '_, '_> {
    /// The same walls for a camera that needs only this share of the room.
    pub fn squeezed(self, share: f32) -> Self {
        Self { radius: self.radius * share, ..self }
    }

    /// How much of `travel` the camera can cover from `start`, from 0 to 1.
    pub fn free_fraction(&self, start: Vec3, travel: Vec3) -> f32 {
        self.free_fraction_after(0.0, start, travel)
    }

    /// The same once the walls have moved on for `seconds`.
    pub fn free_fraction_after(&self, seconds: f32, start: Vec3, travel: Vec3) -> f32 {
        let Ok((direction, length)) = Dir3::new_and_length(travel) else {
            return 1.0;
        };
        let (origin, radius) = (start + self.target.physics_offset, self.radius);
        let tube = Some((direction, radius));
        let region =
            |shift| QueryRegion { tube, ..QueryRegion::along(origin, shift, travel, radius) };
        let bounds = SearchBounds {
            statics: region(self.sight.ground_velocity * seconds).bounds(),
            moving: region(Vec3::ZERO).bounds().grow(Vec3::splat(FASTEST_WALL * seconds)),
        };
        let (mut free, mut slender) = (length, Vec::new());
        self.for_each_wall(bounds, origin, |solid, velocity| {
            let shift = -velocity * seconds;
            solid.for_each_part(&region(shift), |part| {
                match part.cast_sphere(shift, radius, *direction, free) {
                    Some(hit) if part.width() < self.sight.ignored_width => slender.push(hit),
                    Some(hit) => free = hit.distance,
                    None => {}
                }
            });
        });
        slender.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let mut thin: Vec<Vec3> = Vec::new();
        for hit in slender.iter().take_while(|hit| hit.distance < free) {
            if thin.iter().any(|known| known.distance(hit.point) < radius.max(WIRE)) {
                continue;
            }
            if thin.len() == MOST_THIN_THINGS || !self.is_thin(origin + hit.point, *direction) {
                return hit.distance / length;
            }
            thin.push(hit.point);
        }
        free / length
    }

    /// Whether the camera has its room at `point`.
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

    /// Both rings lie along the line of sight, one level and one upright. A ring across that line would
    /// slip over the corner of a house.
    fn is_thin(&self, point: Vec3, sight: Vec3) -> bool {
        let half_side = self.sight.ignored_width + WIRE;
        let sideways = sight.cross(self.target.frame * Vec3::Y);
        let sideways = sideways.try_normalize().unwrap_or(sight.any_orthonormal_vector());
        [sideways, sideways.cross(sight)].into_iter().any(|across| {
            let half_size = (sight.abs() + across.abs()) * half_side + WIRE;
            let region = QueryRegion { origin: point, center: Vec3::ZERO, half_size, tube: None };
            let sides = [(sight, across), (-sight, across), (across, sight), (-across, sight)];
            let mut is_free = true;
            self.for_each_wall(region.bounds().into(), point, |solid, _| {
                solid.for_each_part(&region, |part| {
                    is_free = is_free
                        && sides.iter().all(|&(out, along)| {
                            let start = (out - along) * half_side;
                            part.nearest_to_segment(start, along, 2.0 * half_side).distance > WIRE
                        });
                });
            });
            is_free
        })
    }

    /// Visits what doesn't pass by, with its velocity at `near` relative to the target's ground.
    fn for_each_wall(&self, bounds: SearchBounds, near: Vec3, mut visit: impl FnMut(&Solid, Vec3)) {
        let Surroundings { solids, bodies, kinds } = self.world;
        solids.for_each_solid(bounds, &self.target.filter, None, |solid| {
            let (is_walker, is_one_piece) =
                kinds.get(solid.body).map_or((false, true), |(is, all)| (is, all.len() == 1));
            if Some(solid.body) == self.target.carrier && !is_walker {
                return visit(&solid, Vec3::ZERO);
            }
            let body = bodies.get(solid.body).filter(|_| !solid.is_static);
            let velocity =
                body.map_or(Vec3::ZERO, |body| body.velocity_at(near)) - self.sight.ground_velocity;
            let is_passing = body.is_some_and(|body| {
                // A kinematic body may be moved by hand, with no velocity to show for it.
                let moves = (body.kind.is_kinematic() && !body.is_asleep)
                    || body.velocity.distance(self.sight.ground_velocity) > PASSING_SPEED;
                is_one_piece && moves && has_passers_shape(&solid)
            });
            if !is_walker && !is_passing {
                visit(&solid, velocity);
            }
        });
    }
}

fn has_passers_shape(solid: &Solid) -> bool {
    let mut sides = solid.shape.compute_local_aabb().extents().to_array();
    sides.sort_by(f32::total_cmp);
    let [depth, width, length] = sides;
    width <= PASSER_SIZE[0] && length <= PASSER_SIZE[1] && depth >= SLAB * width
}
