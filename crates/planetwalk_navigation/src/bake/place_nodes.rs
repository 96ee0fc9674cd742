//! Places the nodes of one chunk by octree subdivision.
//!
//! Starting with the whole chunk as one cell:
//!
//! 1. Skip the cell if it is outside the area, or no surface passes through it.
//! 2. Cast a ray down through its centre to find walkable ground.
//! 3. If that ground is open, add one node whose disc's radius is the cell's side.
//! 4. Otherwise split the cell into eight. In a cell of the finest size, stand the agent on the ground instead, and
//!    add a node without a disc where it fits.

use bevy::prelude::*;
use planetwalk_collision::{QueryRegion, SurfaceHit};

use super::open_ground::is_open_ground;
use crate::{
    area::{MAX_COST_FACTOR, MIN_COST_FACTOR},
    graph::{BakeScene, CELLS_PER_CHUNK, CostRegion, HALF_DIAGONAL, Node, StandingPose},
};

/// A cell of the smallest size gets a node only if its centre is within this many cell sizes of the ground's plane.
/// The value is large enough to leave no hole in the layer of nodes, however the ground is oriented to the grid.
const MAX_GROUND_DISTANCE: f32 = 0.55;
/// The work units that a bake counts for standing the agent on the ground once.
const STANDING_WORK: u64 = 12;

/// A cube on an integer grid, whose side is a power of two.
#[derive(Clone, Copy)]
pub(super) struct OctreeCell {
    /// The corner with the lowest coordinates.
    pub corner: IVec3,
    pub side: i32,
}

impl OctreeCell {
    pub fn children(self) -> impl Iterator<Item = Self> {
        let side = self.side / 2;
        let offsets = (0..8).map(|octant| ivec3(octant & 1, (octant >> 1) & 1, octant >> 2));
        offsets.map(move |offset| Self { corner: self.corner + offset * side, side })
    }
}

/// Whether a collider's surface may pass through the cube with this `center` and side length.
pub(super) fn has_surface(
    scene: &BakeScene,
    center: Vec3,
    size: f32,
    work_units: &mut u64,
) -> bool {
    let half_size = 0.5 * size + 0.1 * scene.cell_size();
    let region = QueryRegion::along(center, Vec3::ZERO, Vec3::ZERO, half_size);
    let (mut has_surface, mut part_count) = (false, 0);
    scene.solids.for_each_part(&region, |part| {
        part_count += 1;
        has_surface =
            has_surface || part.nearest(Vec3::ZERO, Vec3::X).distance.abs() <= HALF_DIAGONAL * size;
    });
    *work_units += 1 + part_count / 32;
    has_surface
}

/// The nodes of the chunk at `coord`, without edges.
pub(super) fn place_chunk_nodes(
    scene: &BakeScene,
    coord: IVec3,
    work_units: &mut u64,
) -> Box<[Node]> {
    let mut nodes = Vec::new();
    let mut cells = vec![OctreeCell { corner: coord * CELLS_PER_CHUNK, side: CELLS_PER_CHUNK }];
    while let Some(cell) = cells.pop() {
        let (size, is_finest) = (cell.side as f32 * scene.cell_size(), cell.side == 1);
        let center = cell.corner.as_vec3() * scene.cell_size() + 0.5 * size;
        if scene.area.shape.depth(center) < -HALF_DIAGONAL * size
            || !is_finest && !has_surface(scene, center, size, work_units)
        {
            continue;
        }
        *work_units += 1;
        let found = find_walkable_ground(scene, center, size, is_finest);
        let can_be_one_disc = |(ground, up): &(SurfaceHit, Dir3)| {
            // A node has one cost factor, so a large disc must not straddle the boundary of a cost region.
            let is_clear_of_boundary = |it: &CostRegion| it.depth(ground.point).abs() > size;
            (is_finest || scene.cost_regions.iter().all(is_clear_of_boundary))
                && is_open_ground(scene, *ground, *up, center, size, work_units)
        };
        if let Some((ground, up)) = found.filter(can_be_one_disc) {
            let height = scene.standing_height(ground.normal, up);
            nodes.push(new_node(scene, ground, up, height, size, true));
        } else if !is_finest {
            cells.extend(cell.children());
        } else if let Some((ground, up)) = found {
            *work_units += STANDING_WORK;
            nodes.extend(scene.stand_on(ground, up).and_then(|StandingPose { body, ground }| {
                let height = (body.position() - ground.point).dot(body.up());
                Some(new_node(scene, ground, Dir3::new(body.up()).ok()?, height, size, false))
            }));
        }
    }
    nodes.into()
}

/// The walkable ground above or below a cell's centre, and the up direction of an agent that stands there.
fn find_walkable_ground(
    scene: &BakeScene,
    center: Vec3,
    size: f32,
    is_finest: bool,
) -> Option<(SurfaceHit, Dir3)> {
    let up = scene.up_at(center)?;
    let ground = scene.ground_near(center, up, HALF_DIAGONAL * size)?;
    let up = scene.up_at(ground.point + up * scene.standing_height(ground.normal, up))?;
    let is_near_center = !is_finest
        || (center - ground.point).dot(ground.normal).abs() <= MAX_GROUND_DISTANCE * size;
    let belongs_to_cell = is_near_center && scene.area.shape.depth(ground.point) >= 0.0;
    (belongs_to_cell && scene.body.with_up(up).can_stand_on(ground.normal)).then_some((ground, up))
}

fn new_node(
    scene: &BakeScene,
    ground: SurfaceHit,
    up: Dir3,
    origin_height: f32,
    cell_size: f32,
    is_open: bool,
) -> Node {
    let regions = scene.cost_regions.iter().filter(|region| region.depth(ground.point) >= 0.0);
    let cost_factor: f32 = regions.map(|region| region.factor).product();
    Node {
        ground: ground.point,
        up,
        normal: ground.normal,
        origin_height,
        cell_size,
        disc_radius: if is_open { cell_size } else { 0.0 },
        cost_factor: cost_factor.clamp(MIN_COST_FACTOR, MAX_COST_FACTOR),
        is_open,
        medium: crate::graph::Medium::Land,
        edge_range: (0, 0),
    }
}
