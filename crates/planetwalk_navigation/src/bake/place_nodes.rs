//! Places the nodes of one cube.
//!
//! 1. Split the cube if up turns too much across it for parallel columns, or if it has too many triangles to gather at
//!    once. Otherwise sample it (`columns`), and find the obstacles (`clearance`) and the `borders` of its floors.
//! 2. Cover the floors with `discs`, widest first.
//! 3. Stand the agent on each floor that is left, beside a wall or on stairs, and add a node without a disc there.
//! 4. Do the same on ground that is too narrow for the columns to find (`narrow_ground`).

use std::f32::consts::PI;

use bevy::prelude::*;
use planetwalk_core::math::angle_between;

use super::{
    columns::{Columns, SIDES, Sample},
    cube::{Cube, has_more_triangles},
    discs::COVER_MARGIN,
};
use crate::{
    area::{MAX_COST_FACTOR, MIN_COST_FACTOR},
    graph::{BakeScene, CostRegion, Ground, Ledge, Medium, Node, Patch, Stance, WALL_GAP, Work},
};

/// The most cells by which the columns extend beyond their cube, so that discs can overlap those of the next.
pub(super) const MAX_MARGIN: f32 = 3.0;
/// A cube is split if up differs from that at its middle by more than this, in radians.
const MAX_UP_SPREAD: f32 = 0.3;
/// In a single cell where up differs by more than this, as on the edge of a cube planet, the columns show nothing but
/// where the floors are.
const MAX_MEASURED_UP_SPREAD: f32 = 0.6;
/// A cube is split if it has more mesh triangles than this, unless its side is down to [`MIN_DENSE_SIDE`] cells. A smaller cube
/// would be nearly all margin.
const MAX_TRIANGLES: usize = 16_000;
const MIN_DENSE_SIDE: i32 = 4;
/// The passes that place discs: every how many columns one is tried, and the least radius in cells that is accepted.
const DISC_PASSES: [(i32, f32); 5] = [(8, 3.5), (4, 2.0), (2, 1.4), (1, 1.0), (1, 0.2)];
/// No node without a disc is added within this many cells of another node.
const MIN_SPACING: f32 = 0.4;
/// The most nodes in one chunk. Their edges must fit a 16-bit index.
const MAX_CHUNK_NODES: usize = 4000;

/// The nodes of one chunk, without their edges.
#[derive(Default)]
pub(super) struct Placement {
    pub nodes: Vec<Node>,
    pub ledges: Vec<Ledge>,
}

impl Placement {
    pub async fn of_chunk(scene: &BakeScene, coord: IVec3, work: &Work) -> Self {
        let (mut placement, mut cubes) = (Self::default(), vec![Cube::of_chunk(coord)]);
        while let Some(cube) = cubes.pop() {
            work.pause_if_spent().await;
            let margin = (0.5 * cube.side as f32).clamp(1.0, MAX_MARGIN);
            let bounds = cube.bounds(scene, margin);
            let Some((up, spread)) =
                up_and_spread(scene, bounds.center(), 0.5 * bounds.size(), work)
            else {
                continue;
            };
            let is_dense =
                || has_more_triangles(scene, scene.body_bounds(bounds, up), MAX_TRIANGLES, work);
            if cube.side > 1 && spread > MAX_UP_SPREAD || cube.side > MIN_DENSE_SIDE && is_dense() {
                cubes.extend(cube.children().filter(|it| it.may_have_ground(scene, work)));
            } else {
                let patch = Patch::around(scene, work, bounds, up);
                placement.place(Columns::new(patch, cube, margin, up, spread).await).await;
            }
        }
        placement
    }

    async fn place(&mut self, mut columns: Columns<'_>) {
        let samples = columns.samples.iter().enumerate();
        let mut owned =
            Vec::from_iter(samples.filter(|(_, it)| it.is_owned).map(|(index, _)| index));
        let is_measured = columns.up_spread <= MAX_MEASURED_UP_SPREAD;
        let narrow = if is_measured { columns.narrow_ground().await } else { Vec::new() };
        if is_measured && !owned.is_empty() {
            columns.measure_clearance().await;
            columns.find_borders();
            for (ground, _) in &narrow {
                columns.note_way_on(columns.patch.to_upright * ground.point);
            }
            self.place_discs(&mut columns, &mut owned);
            for floor in columns.samples.iter().filter(|it| it.is_owned && it.ledges != 0) {
                let ground = columns.patch.origin + columns.ground(floor).point;
                floor.node.inspect(|node| self.add_ledges(&columns, *node, ground, floor.ledges));
            }
        }
        // Floors with more room go first, so that nodes are moved as little as possible.
        owned.sort_by(|a, b| {
            columns.samples[*b].clearance.total_cmp(&columns.samples[*a].clearance)
        });
        for index in owned {
            self.place_without_disc(&mut columns, index);
            columns.patch.work.pause_if_spent().await;
        }
        self.place_on_narrow_ground(&columns, narrow).await;
    }

    /// Covers floors with discs, and removes those floors from `owned`.
    fn place_discs(&mut self, columns: &mut Columns, owned: &mut Vec<usize>) {
        let Patch { scene, origin, .. } = columns.patch;
        let cell = scene.cell_size();
        let is_near = |region: &&CostRegion| region.depth(origin).abs() < 2.0 * scene.chunk_size();
        let boundaries = Vec::from_iter(scene.cost_regions.iter().filter(is_near));
        for (stride, min_cells) in DISC_PASSES {
            for &index in owned.iter() {
                let floor = &columns.samples[index];
                // In a whole chunk on level ground, the first pass tries the middles of its four quarters.
                let is_tried = (floor.column + 1) & (stride - 1) == IVec2::ZERO;
                if !is_tried || floor.node.is_some() || !floor.is_owned || floor.is_border {
                    continue;
                }
                let (floor, ground) = (*floor, columns.ground(floor));
                // A node has one cost factor, so a wide disc must not straddle the boundary of a cost region.
                let max = boundaries
                    .iter()
                    .map(|region| region.depth(origin + ground.point).abs().max(0.8 * cell))
                    .fold(scene.max_disc_radius(), f32::min);
                let radius = columns.free_radius(&floor, min_cells * cell, max);
                if radius >= min_cells * cell
                    && let Some(up) = columns.up_above(ground.point)
                {
                    let stance = columns.plain_stance(&floor, up, radius);
                    let node = self.add_at_floor(columns, &floor, stance, radius);
                    node.inspect(|it| columns.cover(&floor, radius, *it));
                }
            }
            owned.retain(|it| columns.samples[*it].node.is_none() && columns.samples[*it].is_owned);
        }
    }

    fn place_without_disc(&mut self, columns: &mut Columns, index: usize) {
        let (floor, scene) = (columns.samples[index], columns.patch.scene);
        // Most floors beside a wall would be moved onto a disc, which shows without standing the agent there.
        let nudge = ((1.0 + WALL_GAP) * scene.body.radius() - floor.clearance).max(0.0);
        let expected = floor.point - (floor.to_obstacle * nudge).extend(0.0).xzy();
        let is_redundant = |point: Vec3| floor.ledges == 0 && self.covers(columns, &floor, point);
        if is_redundant(expected) {
            return;
        }
        let is_afloat = floor.medium == Some(Medium::Surface);
        let ground = columns.ground(&floor);
        let stance = match columns.up_above(ground.point) {
            Some(up) if floor.ledges != 0 && floor.clearance.is_infinite() => {
                Some(columns.plain_stance(&floor, up, 0.0))
            }
            _ => columns.patch.stand(ground, columns.up, is_afloat),
        };
        if let Some(stance) =
            stance.filter(|it| !is_redundant(columns.patch.to_upright * it.ground.point))
        {
            columns.samples[index].node = self.add_at_floor(columns, &floor, stance, 0.0);
        }
    }

    async fn place_on_narrow_ground(&mut self, columns: &Columns<'_>, narrow: Vec<(Ground, bool)>) {
        let Patch { scene, origin, .. } = columns.patch;
        let (first, spacing) = (self.nodes.len(), 0.6 * scene.cell_size());
        for (ground, is_one_way) in narrow {
            columns.patch.work.pause_if_spent().await;
            columns.patch.work.add((self.nodes.len() - first) / 16);
            let is_near = |node: &Node| node.ground.distance(origin + ground.point) < spacing;
            if !columns.owns(ground.point) || self.nodes[first..].iter().any(is_near) {
                continue;
            }
            let medium = scene.medium_of_ground(origin + ground.point);
            let stance = columns.patch.stand(ground, columns.up, false);
            if let Some(node) = stance.and_then(|it| self.add(columns, it, medium, 0.0)) {
                self.add_exits(columns, node, 0b1111, is_one_way);
            }
        }
    }

    /// Whether a node already stands for an upright `point` on the same level as `floor`.
    fn covers(&self, columns: &Columns, floor: &Sample, point: Vec3) -> bool {
        let (scene, cell) = (columns.patch.scene, columns.patch.scene.cell_size());
        let in_area = columns.patch.origin + columns.patch.axes * point;
        let near = columns.between(point.xz() - cell, point.xz() + cell);
        columns.patch.work.add(3);
        near.flat_map(|column| columns.column(column)).any(|other| {
            other.node.map(|node| &self.nodes[usize::from(node)]).is_some_and(|node| {
                let reach = (node.free_radius - COVER_MARGIN * cell).max(MIN_SPACING * cell);
                other.medium == floor.medium
                    && other.height_of(point).abs() <= scene.knee_height()
                    && node.horizontal_offset(in_area).length() <= reach
            })
        })
    }

    fn add_at_floor(
        &mut self,
        columns: &Columns,
        floor: &Sample,
        stance: Stance,
        radius: f32,
    ) -> Option<u16> {
        let node = self.add(columns, stance, floor.medium?, radius)?;
        let is_one_way = floor.part.is_some_and(|it| columns.patch.parts[it as usize].is_one_way);
        self.add_exits(columns, node, floor.ledges, is_one_way);
        Some(node)
    }

    /// Adds a node and returns its index, unless the chunk is full.
    fn add(
        &mut self,
        columns: &Columns,
        stance: Stance,
        medium: Medium,
        radius: f32,
    ) -> Option<u16> {
        let (scene, ground) = (columns.patch.scene, columns.patch.origin + stance.ground.point);
        let index = Some(self.nodes.len()).filter(|count| *count < MAX_CHUNK_NODES)?;
        let regions = scene.cost_regions.iter().filter(|region| region.depth(ground) >= 0.0);
        let cost_factor: f32 = regions.map(|region| region.factor).product();
        self.nodes.push(Node {
            ground,
            up: stance.up,
            normal: stance.ground.normal,
            origin_height: 0.5 * scene.body.height() + stance.lift,
            clearance: stance.clearance,
            free_radius: radius,
            disc_radius: radius,
            cost_factor: cost_factor.clamp(MIN_COST_FACTOR, MAX_COST_FACTOR),
            is_open: radius >= scene.cell_size(),
            medium,
            edge_range: (0, 0),
        });
        Some(index as u16)
    }

    /// Records the places where the agent may leave the ground at a node: ledges, and a one-way platform.
    fn add_exits(&mut self, columns: &Columns, node: u16, sides: u8, is_one_way: bool) {
        let ground = self.nodes[usize::from(node)].ground;
        self.add_ledges(columns, node, ground, sides);
        self.ledges.extend(is_one_way.then_some(Ledge { ground, node, outward: Vec3::ZERO }));
    }

    /// Records a ledge for each bit of `sides`.
    fn add_ledges(&mut self, columns: &Columns, node: u16, ground: Vec3, sides: u8) {
        let sides = SIDES.into_iter().enumerate().filter(|(side, _)| sides & (1 << side) != 0);
        let directions = sides.map(|(_, it)| columns.patch.axes * it.as_vec2().extend(0.0).xzy());
        self.ledges.extend(directions.map(|outward| Ledge { ground, node, outward }));
    }
}

impl Columns<'_> {
    /// The agent on a `floor` that the columns show to have room for it, and for a disc of `radius` metres.
    fn plain_stance(&self, floor: &Sample, up: Dir3, radius: f32) -> Stance {
        let (scene, ground) = (self.patch.scene, self.ground(floor));
        let known = floor.clearance.min(self.obstacle_range()).max(radius + scene.body.radius());
        let clearance = if floor.max_step < scene.knee_height() { 0.0 } else { known };
        Stance { ground, up, lift: scene.slope_lift(ground.normal, up), clearance }
    }
}

/// The up direction of agents in a box, and the greatest angle from that to the up at any of 27 points across the box.
/// `None` if there is no up anywhere.
fn up_and_spread(
    scene: &BakeScene,
    center: Vec3,
    half_size: Vec3,
    work: &Work,
) -> Option<(Dir3, f32)> {
    work.add(40);
    let offsets = (0..27).map(|it| ivec3(it % 3, it / 3 % 3, it / 9).as_vec3() - 1.0);
    let ups_around =
        |center: Vec3| offsets.clone().map(move |it| scene.up_at(center + it * half_size));
    let rough_up = scene.up_at(center).or_else(|| ups_around(center).flatten().next())?;
    // Gravity acts on an agent's middle, not on its feet.
    let waist = center + rough_up * (0.5 * scene.body.height());
    let up = scene.up_at(waist).unwrap_or(rough_up);
    let furthest = ups_around(waist).try_fold(up, |furthest, other| {
        other.map(
            |other| if other.distance(*up) > furthest.distance(*up) { other } else { furthest },
        )
    });
    Some((up, furthest.map_or(PI, |furthest| angle_between(*furthest, *up))))
}
