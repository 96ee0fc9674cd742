//! Runs one bake in pieces that are small enough to spread over rendered frames.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{platform::collections::HashSet, prelude::*};

use super::{
    connect_nodes::connect_chunk,
    error::NavBakeError,
    islands::IslandFill,
    place_nodes::{OctreeCell, has_surface, place_chunk_nodes},
};
use crate::{
    NavArea,
    graph::{BakeScene, Chunk, Chunks, Graph},
};

/// The most nodes, and also the most chunks, that a graph may have. That many nodes take about 550 MiB.
const MAX_NODES: usize = 2_000_000;
/// The widest octree block, in chunks, that is tested for surfaces triangle by triangle. That test would take too
/// long for one piece of work on a wider block, so there only the colliders' bounding boxes are tested.
const MAX_EXACT_BLOCK_SIDE: i32 = 8;
/// Chunks within this distance of a changed region are rebaked. The distance is in chunk widths, and the agent's
/// height is added to it.
const CHANGE_MARGIN: f32 = 1.6;

// The progress that is reported at the end of each step.
const PROGRESS_CHUNKS_FOUND: f32 = 0.05;
const PROGRESS_NODES_PLACED: f32 = 0.5;
const PROGRESS_NODES_CONNECTED: f32 = 0.97;

/// A first-in, first-out queue that keeps its finished items, so that it can report progress.
#[derive(Default)]
struct WorkQueue<T> {
    items: Vec<T>,
    done: usize,
}

impl<T: Copy> WorkQueue<T> {
    fn pop(&mut self) -> Option<T> {
        let item = *self.items.get(self.done)?;
        self.done += 1;
        Some(item)
    }

    fn is_done(&self) -> bool {
        self.done == self.items.len()
    }

    fn fraction_done(&self) -> f32 {
        self.done as f32 / self.items.len().max(1) as f32
    }
}

/// A bake in progress. Each step has a queue of work, and starts once the queues of the earlier steps are empty.
pub(super) struct BakeJob {
    graph: Graph,
    /// The blocks that are still to be searched for surfaces, in units of chunks.
    blocks: Vec<OctreeCell>,
    /// The coordinates of the chunks to place nodes in.
    to_place: WorkQueue<IVec3>,
    /// The indices of the chunks whose nodes are to be connected.
    to_connect: WorkQueue<u32>,
    /// The contents of `to_connect`, so that no chunk is queued twice.
    queued_to_connect: HashSet<u32>,
    island_fill: IslandFill,
    node_count: usize,
    is_finished: bool,
    /// The work done so far, in the units of [`NavBudget::bake`](crate::NavBudget::bake).
    pub work_units: u64,
}

impl BakeJob {
    /// Starts to bake the whole scene.
    pub fn full(scene: BakeScene) -> Self {
        Self::partial(scene, Chunks::default(), Vec::new())
    }

    /// Starts to rebake the previous graph's `chunks` around `changed_regions`. With no regions, bakes everything.
    pub fn partial(
        scene: BakeScene,
        chunks: Chunks,
        mut changed_regions: Vec<ColliderAabb>,
    ) -> Self {
        let margin = Vec3::splat(CHANGE_MARGIN * scene.chunk_size() + scene.body.height());
        changed_regions.iter_mut().for_each(|region| *region = region.grow(margin));
        let half_side = (scene.area.shape.half_size().max_element() / scene.chunk_size()).ceil();
        let half_side = (half_side as u32).next_power_of_two() as i32;
        let mut job = Self {
            node_count: chunks.list.iter().map(|chunk| chunk.nodes.len()).sum(),
            graph: Graph {
                scene: Arc::new(scene),
                chunks,
                chunk_offsets: Vec::new(),
                islands: Vec::new(),
                changed_regions,
            },
            blocks: vec![OctreeCell { corner: IVec3::splat(-half_side), side: 2 * half_side }],
            to_place: default(),
            to_connect: default(),
            queued_to_connect: default(),
            island_fill: default(),
            is_finished: false,
            work_units: 0,
        };
        // Queue the existing chunks in the changed regions here. One that has lost its surface must be emptied, and
        // the search for surfaces would not find it.
        let existing = job.graph.chunks.list.iter().map(|chunk| chunk.coord);
        job.to_place.items = existing
            .filter(|&corner| job.graph.has_changed_in(job.bounds(OctreeCell { corner, side: 1 })))
            .collect();
        job
    }

    pub fn area(&self) -> &NavArea {
        &self.graph.scene.area
    }

    /// An estimate of the fraction of the bake that is done.
    pub fn progress(&self) -> f32 {
        if !self.blocks.is_empty() {
            0.0
        } else if !self.to_place.is_done() {
            PROGRESS_CHUNKS_FOUND.lerp(PROGRESS_NODES_PLACED, self.to_place.fraction_done())
        } else {
            PROGRESS_NODES_PLACED.lerp(PROGRESS_NODES_CONNECTED, self.to_connect.fraction_done())
        }
    }

    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// The baked graph, which is only usable if the job has finished.
    pub fn into_graph(self) -> Graph {
        self.graph
    }

    /// Works until the bake has finished, or at least `budget` more work units have been spent.
    pub fn advance(&mut self, budget: u64) -> Result<(), NavBakeError> {
        let work_limit = self.work_units.saturating_add(budget);
        while self.work_units < work_limit && !self.is_finished {
            if self.node_count.max(self.to_place.items.len()) > MAX_NODES {
                return Err(NavBakeError::TooManyNodes { limit: MAX_NODES });
            } else if let Some(block) = self.blocks.pop() {
                self.search_block(block);
            } else if let Some(coord) = self.to_place.pop() {
                self.rebuild_chunk(coord);
            } else if let Some(index) = self.to_connect.pop() {
                let Graph { scene, chunks, .. } = &mut self.graph;
                let connected = connect_chunk(scene, chunks, index, &mut self.work_units);
                chunks.list[index as usize] = Arc::new(connected);
            } else {
                self.work_units += 1;
                self.is_finished = self.island_fill.advance(&mut self.graph);
            }
        }
        Ok(())
    }

    fn bounds(&self, block: OctreeCell) -> ColliderAabb {
        let [min, max] = [block.corner, block.corner + block.side]
            .map(|coord| coord.as_vec3() * self.graph.scene.chunk_size());
        ColliderAabb::from_min_max(min, max)
    }

    /// If a surface may pass through `block`, subdivides the block, or queues it once it is a single new chunk.
    fn search_block(&mut self, block: OctreeCell) {
        let (scene, bounds) = (&self.graph.scene, self.bounds(block));
        let (center, size) = (bounds.center(), bounds.size().x);
        self.work_units += 1;
        if scene.area.shape.depth(center) < -size || !self.graph.has_changed_in(bounds) {
            return;
        }
        let mut may_have_ground = false;
        if block.side > MAX_EXACT_BLOCK_SIDE {
            scene.solids.for_each_solid(bounds, |_| may_have_ground = true);
        } else {
            may_have_ground = has_surface(scene, center, size, &mut self.work_units);
        }
        if may_have_ground && block.side > 1 {
            self.blocks.extend(block.children());
        } else if may_have_ground && !self.graph.chunks.indices.contains_key(&block.corner) {
            self.to_place.items.push(block.corner);
        }
    }

    /// Replaces or adds the chunk at `coord` with newly placed nodes, and queues the chunks that then need new edges.
    fn rebuild_chunk(&mut self, coord: IVec3) {
        let Graph { scene, chunks, changed_regions, .. } = &mut self.graph;
        let nodes = place_chunk_nodes(scene, coord, &mut self.work_units);
        self.node_count += nodes.len();
        let up = scene.up_at(scene.chunk_center(coord));
        let chunk = Arc::new(Chunk { coord, up, nodes, edges: default(), links: default() });
        let index = *chunks.indices.entry(coord).or_insert(chunks.list.len() as u32) as usize;
        match chunks.list.get_mut(index) {
            Some(old) => self.node_count -= std::mem::replace(old, chunk).nodes.len(),
            None => chunks.list.push(chunk),
        }
        // In a partial bake, the neighbouring chunks have edges to the replaced nodes, and must be reconnected too.
        // In a full bake, every chunk queues itself.
        let range = i32::from(!changed_regions.is_empty());
        let affected = chunks.in_box(coord - range, coord + range);
        self.to_connect.items.extend(affected.filter(|it| self.queued_to_connect.insert(*it)));
    }
}
