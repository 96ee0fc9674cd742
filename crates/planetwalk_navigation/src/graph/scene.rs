//! A copy of everything that a graph is baked from, in its area's local space, and the queries that test an agent
//! against that copy.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashSet, prelude::*};
use planetwalk_collision::{StaticScene, SurfaceHit};
use planetwalk_gravity::{FrozenGravity, GravitySample, SamplePoint};
use planetwalk_movement::{StillQuery, WalkerBody, WalkerPlace};
use planetwalk_moves::FrozenWater;

use crate::{NavArea, NavShape};

/// The number of cells along one side of a chunk.
pub(crate) const CELLS_PER_CHUNK: i32 = 16;
/// The side of a cell, in agent radii. Agents in neighbouring cells overlap, so no obstacle can stand undetected
/// between them.
const CELL_SIZE: f32 = 5.0 / 3.0;
/// The grid starts this many cells before the area's origin. An odd number keeps the floors and walls of a level, which
/// are mostly at round coordinates, off the boundaries of chunks and out of line with the columns.
const GRID_SHIFT: f32 = 2.63;
/// The radius of the widest disc, in cells. Four such discs cover a chunk's floor.
pub(crate) const MAX_DISC_CELLS: f32 = 6.2;
/// How far open ground may deviate from its node's plane, as a fraction of the agent's height.
const MAX_ROUGHNESS: f32 = 0.25;
/// How far a swimmer's feet float below the surface, as a fraction of its height.
pub(crate) const SWIM_DEPTH: f32 = 0.78;

/// The substep length of a test walk, as a fraction of a walker's longest substep. Full-length substeps can skip the
/// narrowest part of a gap, or climb a step that is slightly too high. Substeps this short do neither.
const FINE_SUBSTEP_SCALE: f32 = 0.25;

/// A [`NavCost`](crate::NavCost) in the area's local space, with its entity's scale applied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CostRegion {
    pub shape: NavShape,
    pub pose: Isometry3d,
    /// The factor that goes into the nodes' costs.
    pub factor: f32,
    /// The layers and the factor of a region that forbids, or is for some agents only. Each search applies those for
    /// itself, and `factor` is 1.
    pub unbaked: Option<(LayerMask, f32)>,
}

impl CostRegion {
    /// The distance from `point` to the region's surface: positive inside, and negative outside.
    pub fn depth(&self, point: Vec3) -> f32 {
        self.shape.depth(self.pose.inverse_transform_point(point).into())
    }
}

/// Where a node is in relation to water that is deep enough to swim in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    /// Dry ground or a ford, which every agent can use.
    Land,
    /// The bed of deep water. An agent that swims would float off it.
    Submerged,
    /// The surface of deep water, for agents that swim. The node's `ground` is at a swimmer's feet.
    Surface,
}

/// The volume of a body of water in the area's local space.
#[derive(Clone, Copy)]
pub(crate) struct WaterRegion {
    pub shape: NavShape,
    pub pose: Isometry3d,
}

/// The input of a bake. It borrows nothing from the world, so a bake can span many frames.
pub(crate) struct BakeScene {
    /// The area's settings, with its shape scaled or fitted.
    pub area: NavArea,
    /// The body of the agent to bake for, placed at the origin.
    pub body: WalkerBody,
    pub solids: StaticScene,
    /// The colliders among `solids` that are one-way platforms.
    pub one_way: EntityHashSet,
    /// The climbable colliders, whether solid or sensors.
    pub ladders: StaticScene,
    pub cost_regions: Vec<CostRegion>,
    /// The bodies of water in the area.
    pub waters: Vec<WaterRegion>,
    /// Copies of the gravity fields and of the water, in world space.
    pub gravity: FrozenGravity,
    pub water: FrozenWater,
    /// The area's world pose when those were copied.
    pub pose: Isometry3d,
}

impl BakeScene {
    /// The side in metres of a cell in a graph for `body`.
    pub fn cell_size_for(body: &WalkerBody) -> f32 {
        CELL_SIZE * body.radius()
    }

    /// The side of a cell, in metres.
    pub fn cell_size(&self) -> f32 {
        Self::cell_size_for(&self.body)
    }

    /// The side of a chunk, in metres.
    pub fn chunk_size(&self) -> f32 {
        self.cell_size() * CELLS_PER_CHUNK as f32
    }

    pub fn chunk_at(&self, point: Vec3) -> IVec3 {
        ((point / self.cell_size() + GRID_SHIFT) / CELLS_PER_CHUNK as f32).floor().as_ivec3()
    }

    /// The position of a point of the grid, which is given in cells.
    pub fn grid_point(&self, cells: Vec3) -> Vec3 {
        (cells - GRID_SHIFT) * self.cell_size()
    }

    pub fn chunk_center(&self, coord: IVec3) -> Vec3 {
        self.grid_point((coord.as_vec3() + 0.5) * CELLS_PER_CHUNK as f32)
    }

    /// The radius of the widest disc, in metres.
    pub fn max_disc_radius(&self) -> f32 {
        MAX_DISC_CELLS * self.cell_size()
    }

    /// The height in metres up to which the agent surely steps onto anything.
    pub fn knee_height(&self) -> f32 {
        // Even with no step height, the capsule rolls over whatever it touches at a walkable angle.
        let rolls_over = self.body.radius() * (1.0 - ops::cos(self.area.walker.max_slope));
        0.9 * self.body.step_height().min(0.75 * self.body.height()).max(rolls_over)
    }

    /// The distance between the centres of the capsule's two spheres, in metres.
    pub fn core_length(&self) -> f32 {
        (self.body.height() - 2.0 * self.body.radius()).max(0.0)
    }

    /// The box of everything that can touch or be near an agent whose feet are anywhere in `feet`.
    pub fn body_bounds(&self, feet: ColliderAabb, up: Dir3) -> ColliderAabb {
        let (head, side) = (up * self.body.height(), 2.4 * self.body.radius());
        let reach = side.max(1.5 * self.body.step_height());
        ColliderAabb::from_min_max(
            feet.min + head.min(Vec3::ZERO) - reach,
            feet.max + head.max(Vec3::ZERO) + reach,
        )
    }

    /// How far open ground may deviate from its node's plane, in metres.
    pub fn max_roughness(&self) -> f32 {
        MAX_ROUGHNESS * self.body.height()
    }

    /// The gravity at `point`, in the world's axes.
    fn gravity_at(&self, point: Vec3) -> GravitySample {
        let sample = SamplePoint::at(self.pose * point).with_layers(self.area.layers.memberships);
        self.gravity.sample(sample)
    }

    /// The up vector at `point`, or `None` where gravity defines none. Both are in the area's local space.
    pub fn up_at(&self, point: Vec3) -> Option<Dir3> {
        Some((self.pose.rotation.inverse() * self.gravity_at(point).up()?).fast_renormalize())
    }

    /// The strength of gravity at `point`, in m/s².
    pub fn gravity_strength(&self, point: Vec3) -> f32 {
        self.gravity_at(point).gravity.length()
    }

    /// How far a swimmer's feet float below the surface, in metres.
    pub fn swim_depth(&self) -> f32 {
        SWIM_DEPTH * self.body.height()
    }

    /// Whether a swimmer's feet may float anywhere within `range` metres of `point`.
    pub fn has_water_surface_near(&self, point: Vec3, range: f32) -> bool {
        self.waters.iter().any(|water| {
            let depth = water.shape.depth(water.pose.inverse_transform_point(point).into());
            (-range..=range + self.swim_depth()).contains(&depth)
        })
    }

    fn water_depth(&self, point: Vec3) -> Option<f32> {
        self.water.depth(self.pose * Some(point).filter(|_| !self.waters.is_empty())?)
    }

    /// Where a swimmer's feet float straight above or below `point`, if there is water at that level.
    pub fn swim_level(&self, point: Vec3, up: Vec3) -> Option<Vec3> {
        let rise = |point| Some(self.water_depth(point)? - self.swim_depth());
        // The second sample corrects for a curved surface, and finds a pool that is too shallow.
        let level = point + up * rise(point)?;
        rise(level).filter(|rise| rise.abs() < self.body.radius()).map(|rise| level + up * rise)
    }

    /// Whether the ground at `point` is land, or the bed of deep water.
    pub fn medium_of_ground(&self, point: Vec3) -> Medium {
        match self.water_depth(point) {
            Some(depth) if depth > self.swim_depth() => Medium::Submerged,
            _ => Medium::Land,
        }
    }

    /// Casts a ray down from `range` metres above `point` to as far below it. Returns `None` if the ray starts inside
    /// a collider.
    pub fn ground_near(&self, point: Vec3, up: Dir3, range: f32) -> Option<SurfaceHit> {
        let ray = Ray3d::new(point + up * range, -up);
        self.solids.cast_ray(ray, 2.0 * range).filter(|hit| hit.point != ray.origin)
    }

    /// How far the capsule's lowest point is above ground with this normal.
    pub fn slope_lift(&self, normal: Vec3, up: Dir3) -> f32 {
        self.body.radius() * (normal.dot(*up).max(0.1).recip() - 1.0)
    }

    /// Runs the character controller from a standing `body` until its origin is at `goal`. Returns `None` if it
    /// doesn't get there.
    ///
    /// Callers must test the opposite direction too, and the substeps are short in one of the two. The other, which
    /// `is_return`, may use full-length ones: they are quicker, and a slow walker would roll off a tall step and fall.
    pub fn walk(&self, body: &WalkerBody, goal: Vec3, is_return: bool) -> Option<WalkerPlace> {
        let walk = |substep_scale| {
            StillQuery(&self.solids).walk_to(body, goal, substep_scale, |point| self.up_at(point))
        };
        is_return.then(|| walk(1.0)).flatten().or_else(|| walk(FINE_SUBSTEP_SCALE))
    }
}
