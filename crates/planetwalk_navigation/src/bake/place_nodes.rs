//! Places the nodes of one chunk.

use bevy::prelude::*;
use planetwalk_collision::{QueryRegion, SurfaceHit};

use super::open::is_open;
use crate::graph::{CHUNK_CELLS, CostRegion, Node, Site, Stand};

/// Half the diagonal of a cube, in its sides.
const HALF_DIAGONAL: f32 = 0.87;
/// The finest cell has a node if the ground is within this many sides of its middle. That leaves no gap in the
/// layer of nodes, however it lies to the cells.
const LAYER: f32 = 0.55;
/// The work of standing the walker on the ground.
const STANDING_EFFORT: u64 = 12;

/// Whether a surface may pass through the cube of this side.
pub(super) fn has_surface(site: &Site, middle: Vec3, size: f32, effort: &mut u64) -> bool {
    let (region, mut parts) =
        (QueryRegion::along(middle, Vec3::ZERO, Vec3::ZERO, 0.5 * size + 0.1 * site.cell()), 0);
    let mut has_surface = false;
    site.solids.for_each_part(&region, |part| {
        parts += 1;
        has_surface =
            has_surface || part.nearest(Vec3::ZERO, Vec3::X).distance.abs() <= HALF_DIAGONAL * size;
    });
    *effort += 1 + parts / 32;
    has_surface
}

pub(super) fn place_nodes(site: &Site, chunk: IVec3, effort: &mut u64) -> Box<[Node]> {
    let (mut nodes, mut cells) = (Vec::new(), vec![(chunk * CHUNK_CELLS, CHUNK_CELLS)]);
    while let Some((corner, side)) = cells.pop() {
        let size = side as f32 * site.cell();
        let middle = corner.as_vec3() * site.cell() + 0.5 * size;
        if site.area.shape.depth(middle) < -HALF_DIAGONAL * size
            || side > 1 && !has_surface(site, middle, size, effort)
        {
            continue;
        }
        *effort += 1;
        let found = ground_in(site, middle, size, side == 1);
        let fits = |(ground, up): &(SurfaceHit, Dir3)| {
            let is_even = |it: &CostRegion| it.depth(ground.point).abs() > size;
            (side == 1 || site.costs.iter().all(is_even))
                && is_open(site, *ground, *up, (middle, size), effort)
        };
        if let Some((ground, up)) = found.filter(fits) {
            nodes.push(node(site, ground, up, site.standing_height(ground.normal, up), size, true));
        } else if side > 1 {
            let halves = (0..8).map(|half| ivec3(half & 1, (half >> 1) & 1, half >> 2));
            cells.extend(halves.map(|half| (corner + half * (side / 2), side / 2)));
        } else if let Some((ground, up)) = found {
            *effort += STANDING_EFFORT;
            nodes.extend(site.stand_on(ground, up).and_then(|Stand { body, ground }| {
                let height = (body.position() - ground.point).dot(body.up());
                Some(node(site, ground, Dir3::new(body.up()).ok()?, height, size, false))
            }));
        }
    }
    nodes.into()
}

/// The walkable ground over or under a cell's middle, and the up of a walker there.
fn ground_in(site: &Site, middle: Vec3, size: f32, is_finest: bool) -> Option<(SurfaceHit, Dir3)> {
    let up = site.up_at(middle)?;
    let ground = site.ground_near(middle, up, HALF_DIAGONAL * size)?;
    let up = site.up_at(ground.point + up * site.standing_height(ground.normal, up))?;
    let is_in_layer =
        !is_finest || (middle - ground.point).dot(ground.normal).abs() <= LAYER * size;
    let counts = is_in_layer && site.area.shape.depth(ground.point) >= 0.0;
    (counts && site.body.with_up(up).can_stand_on(ground.normal)).then_some((ground, up))
}

fn node(site: &Site, ground: SurfaceHit, up: Dir3, height: f32, size: f32, is_open: bool) -> Node {
    let costs = site.costs.iter().filter(|region| region.depth(ground.point) >= 0.0);
    Node {
        ground: ground.point,
        up,
        normal: ground.normal,
        height,
        size,
        room: if is_open { size } else { 0.0 },
        cost: costs.map(|region| region.factor).product::<f32>().clamp(0.1, 1000.0),
        is_open,
        edges: (0, 0),
    }
}
