//! Runs one bake in pieces that are small enough to spread over rendered frames.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{platform::collections::HashSet, prelude::*};

use super::{
    connect_nodes::Connection,
    cube::Cube,
    error::NavBakeError,
    islands::IslandFill,
    links::{LinkFinder, link_range},
    place_nodes::{MAX_MARGIN, Placement},
    share_edges::{share_edges, with_edges},
    survey::Survey,
};
use crate::{
    NavArea,
    graph::{BakeScene, CELLS_PER_CHUNK, Chunk, Chunks, Graph, Work},
};

/// The most nodes, and also the most chunks, that a graph may have. That many nodes take about 400 MiB.
const MAX_NODES: usize = 2_000_000;
/// The side of the blocks that the search for ground finds first, in cells.
const BLOCK_SIDE: i32 = 8 * CELLS_PER_CHUNK;
/// An area with no more blocks than this needs no survey.
const MAX_UNSURVEYED_BLOCKS: usize = 64;

/// The stages of a bake, in order. Those with a number work through a list, and are at that index of it.
enum Stage {
    /// Descend the octree to the blocks that have ground. Holds the cubes that are still to be searched.
    FindBlocks(Vec<Cube>),
    Survey(Survey),
    /// Descend from the blocks to the chunks that have ground.
    FindChunks,
    Place(usize, Option<Placement>),
    Connect(usize, Option<Connection>),
    Share(usize),
    /// Counts eight pieces for each chunk.
    Link(usize),
    LabelIslands(IslandFill),
    Finished,
}

/// A bake in progress.
pub(super) struct BakeJob {
    graph: Graph,
    stage: Stage,
    blocks: Vec<Cube>,
    /// The coordinates of the chunks to place nodes in.
    to_place: Vec<IVec3>,
    /// The indices of the chunks that the current stage works on.
    queue: Vec<u32>,
    node_count: usize,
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
        // A change matters to every agent whose body is near it.
        for region in &mut changed_regions {
            let up = scene
                .up_at(region.center())
                .filter(|_| region.size().length() < scene.chunk_size());
            *region = match up {
                Some(up) => scene.body_bounds(*region, -up).grow(Vec3::splat(scene.body.radius())),
                None => region.grow(Vec3::splat(scene.body.height() + 2.0 * scene.cell_size())),
            };
        }
        let bounds = scene.area.shape.bounds(default());
        let [min, max] = [bounds.min, bounds.max].map(|corner| scene.chunk_at(corner));
        let side = ((max - min).max_element() as u32 + 2).next_power_of_two() as i32;
        let root = Cube { corner: min * CELLS_PER_CHUNK, side: side * CELLS_PER_CHUNK };
        let mut job = Self {
            node_count: chunks.list.iter().map(|chunk| chunk.nodes.len()).sum(),
            graph: Graph {
                scene: Arc::new(scene),
                chunks,
                chunk_offsets: Vec::new(),
                islands: Vec::new(),
                changed_regions,
            },
            stage: Stage::FindBlocks(vec![root]),
            blocks: Vec::new(),
            to_place: Vec::new(),
            queue: Vec::new(),
            work_units: 0,
        };
        // Queue the existing chunks in the changed regions here. One that has lost its ground must be emptied, and
        // the search for ground would not find it.
        let existing = job.graph.chunks.list.iter().map(|chunk| chunk.coord);
        job.to_place = existing.filter(|it| job.is_changed(Cube::of_chunk(*it))).collect();
        job
    }

    pub fn area(&self) -> &NavArea {
        &self.graph.scene.area
    }

    /// An estimate of the fraction of the bake that is done.
    pub fn progress(&self) -> f32 {
        let of_queue = |done: usize| done as f32 / self.queue.len().max(1) as f32;
        match self.stage {
            Stage::FindBlocks(_) | Stage::Survey(_) | Stage::FindChunks => 0.0,
            Stage::Place(done, _) => {
                0.05.lerp(0.65, done as f32 / self.to_place.len().max(1) as f32)
            }
            Stage::Connect(done, _) => 0.65.lerp(0.85, of_queue(done)),
            Stage::Share(done) => 0.85.lerp(0.9, of_queue(done)),
            Stage::Link(done) => 0.9.lerp(0.98, of_queue(done / 8)),
            Stage::LabelIslands(_) | Stage::Finished => 0.98,
        }
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.stage, Stage::Finished)
    }

    /// The baked graph, which is only usable if the job has finished.
    pub fn into_graph(self) -> Graph {
        self.graph
    }

    /// Works until the bake has finished, or at least `budget` more work units have been spent.
    pub fn advance(&mut self, budget: u64) -> Result<(), NavBakeError> {
        let work = Work::default();
        while work.units() < budget && !self.is_finished() {
            if self.node_count.max(self.to_place.len()) > MAX_NODES {
                return Err(NavBakeError::TooManyNodes { limit: MAX_NODES });
            }
            let stage = std::mem::replace(&mut self.stage, Stage::Finished);
            self.stage = self.do_piece(stage, &work, budget)?;
        }
        self.work_units += work.units();
        Ok(())
    }

    /// Does one piece of the work of `stage`, and returns the stage to go on with.
    fn do_piece(&mut self, stage: Stage, work: &Work, budget: u64) -> Result<Stage, NavBakeError> {
        let scene = &self.graph.scene.clone();
        Ok(match stage {
            Stage::FindBlocks(mut cubes) => match cubes.pop() {
                Some(cube) => {
                    match self.is_changed(cube) && cube.may_have_ground(scene, work) {
                        true if cube.side > BLOCK_SIDE => cubes.extend(cube.children()),
                        true => self.blocks.push(cube),
                        false => {}
                    }
                    Stage::FindBlocks(cubes)
                }
                None if self.blocks.len() > MAX_UNSURVEYED_BLOCKS => Stage::Survey(default()),
                None => Stage::FindChunks,
            },
            Stage::Survey(survey) if survey.min_node_count() > MAX_NODES => {
                return Err(NavBakeError::TooManyNodes { limit: MAX_NODES });
            }
            Stage::Survey(mut survey) if !survey.is_finished() => {
                survey.advance(scene, &self.blocks, work);
                Stage::Survey(survey)
            }
            Stage::Survey(_) => Stage::FindChunks,
            Stage::FindChunks => self.find_chunks(work),
            Stage::Place(done, placement) => self.place(done, placement, work),
            Stage::Connect(done, connection) => self.connect(done, connection, work, budget),
            Stage::Share(done) => match self.queue.get(done) {
                Some(&index) => {
                    let chunk = share_edges(scene, &self.graph.chunks, index, work);
                    self.graph.chunks.list[index as usize] = Arc::new(chunk);
                    Stage::Share(done + 1)
                }
                None => self.start_linking(),
            },
            Stage::Link(done) => self.link(done, work),
            Stage::LabelIslands(mut fill) => match fill.advance(&mut self.graph, work) {
                true => Stage::Finished,
                false => Stage::LabelIslands(fill),
            },
            Stage::Finished => Stage::Finished,
        })
    }

    /// Whether anything that the nodes in `cube` depend on may have changed.
    fn is_changed(&self, cube: Cube) -> bool {
        self.graph.has_changed_in(cube.bounds(&self.graph.scene, MAX_MARGIN))
    }

    fn find_chunks(&mut self, work: &Work) -> Stage {
        let Some(block) = self.blocks.pop() else {
            return Stage::Place(0, None);
        };
        for cube in block.children() {
            let coord = cube.corner / CELLS_PER_CHUNK;
            if !self.is_changed(cube) || !cube.may_have_ground(&self.graph.scene, work) {
                continue;
            } else if cube.side > CELLS_PER_CHUNK {
                self.blocks.push(cube);
            } else if !self.graph.chunks.indices.contains_key(&coord) {
                self.to_place.push(coord);
            }
        }
        Stage::FindChunks
    }

    fn place(&mut self, done: usize, placement: Option<Placement>, work: &Work) -> Stage {
        let Some(&coord) = self.to_place.get(done) else {
            // The neighbours of a replaced chunk have edges to its old nodes.
            self.queue = self.chunks_near_placed(1);
            return Stage::Connect(0, None);
        };
        let Graph { scene, chunks, .. } = &mut self.graph;
        let mut placement = placement.unwrap_or_else(|| Placement::new(coord));
        placement.advance(scene, work);
        if !placement.is_finished() {
            return Stage::Place(done, Some(placement));
        }
        self.node_count += placement.nodes.len();
        let chunk = Arc::new(Chunk {
            coord,
            up: scene.up_at(scene.chunk_center(coord)),
            nodes: placement.nodes.into(),
            edges: default(),
            ledges: placement.ledges.into(),
        });
        let index = *chunks.indices.entry(coord).or_insert(chunks.list.len() as u32) as usize;
        match chunks.list.get_mut(index) {
            Some(old) => self.node_count -= std::mem::replace(old, chunk).nodes.len(),
            None => chunks.list.push(chunk),
        }
        Stage::Place(done + 1, None)
    }

    fn connect(
        &mut self,
        done: usize,
        connection: Option<Connection>,
        work: &Work,
        budget: u64,
    ) -> Stage {
        let Some(&index) = self.queue.get(done) else {
            self.queue = self.chunks_near_placed(2);
            return Stage::Share(0);
        };
        let Graph { scene, chunks, .. } = &mut self.graph;
        let mut connection =
            connection.unwrap_or_else(|| Connection::new(scene, chunks, index, work));
        if !connection.advance(scene, work, budget) {
            return Stage::Connect(done, Some(connection));
        }
        let chunk = &mut chunks.list[index as usize];
        *chunk = Arc::new(with_edges(chunk, connection.edges()));
        Stage::Connect(done + 1, None)
    }

    /// Queues the chunks whose links may have changed, and removes those links.
    fn start_linking(&mut self) -> Stage {
        let scene = &self.graph.scene;
        self.queue =
            self.chunks_near_placed((link_range(scene) / scene.chunk_size()).ceil() as i32);
        let (placed, chunks) =
            (HashSet::<u32>::from_iter(self.chunks_near_placed(0)), &mut self.graph.chunks);
        // A long ladder can lead to a replaced node from further away.
        let stale = chunks
            .links
            .iter()
            .filter(|it| placed.contains(&it.from.chunk) || placed.contains(&it.to.chunk));
        self.queue.extend(stale.map(|link| link.owner));
        self.queue.sort_unstable();
        self.queue.dedup();
        chunks.links.retain(|link| self.queue.binary_search(&link.owner).is_err());
        self.queue.retain(|index| !chunks.list[*index as usize].ledges.is_empty());
        Stage::Link(0)
    }

    fn link(&mut self, done: usize, work: &Work) -> Stage {
        let Graph { scene, chunks, .. } = &mut self.graph;
        let Some(&chunk) = self.queue.get(done / 8) else {
            chunks.links.sort_by_key(|link| link.from);
            work.add(2 * chunks.links.len());
            return Stage::LabelIslands(default());
        };
        let mut links = std::mem::take(&mut chunks.links);
        LinkFinder { scene, chunks, chunk, work, links: &mut links }.search_octant(done as u32 % 8);
        chunks.links = links;
        Stage::Link(done + 1)
    }

    /// The indices of the chunks that are at most `range` chunks from one whose nodes this job has placed.
    fn chunks_near_placed(&self, range: i32) -> Vec<u32> {
        let chunks = &self.graph.chunks;
        if self.to_place.len() == chunks.list.len() {
            return (0..chunks.list.len() as u32).collect();
        }
        let near = self.to_place.iter().flat_map(|it| chunks.in_box(it - range, it + range));
        let mut near = Vec::from_iter(near);
        near.sort_unstable();
        near.dedup();
        near
    }
}
