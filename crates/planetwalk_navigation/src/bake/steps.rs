//! The steps of a bake, in order, from its scene to its graph.

use std::{ops::Range, sync::Arc};

use avian3d::prelude::*;
use bevy::{platform::collections::HashSet, prelude::*};

use super::{
    connect_nodes::Connection,
    cube::Cube,
    error::NavBakeError,
    islands::label_islands,
    links::{LinkFinder, link_range},
    place_nodes::{MAX_MARGIN, Placement},
    share_edges::{share_edges, with_edges},
    survey::will_exceed,
};
use crate::graph::{BakeScene, CELLS_PER_CHUNK, Chunk, Chunks, Graph, Work};

/// The most nodes, and also the most chunks, that a graph may have.
const MAX_NODES: usize = 2_000_000;
const TOO_MANY_NODES: NavBakeError = NavBakeError::TooManyNodes { limit: MAX_NODES };
/// The side of the blocks that the search for ground finds first, in cells.
const BLOCK_SIDE: i32 = 8 * CELLS_PER_CHUNK;
/// An area with no more blocks than this needs no survey.
const MAX_UNSURVEYED_BLOCKS: usize = 64;

// The part of the reported progress that each step takes.
const PLACING: Range<f32> = 0.05..0.7;
const CONNECTING: Range<f32> = 0.7..0.95;
const SHARING: Range<f32> = 0.95..0.97;
const LINKING: Range<f32> = 0.97..0.99;

/// Rebakes the previous graph's `chunks` around `changed_regions`. With no regions, bakes everything.
pub(super) async fn bake(
    scene: BakeScene,
    chunks: Chunks,
    mut changed_regions: Vec<ColliderAabb>,
    work: &Work,
) -> Result<Graph, NavBakeError> {
    // A change matters to every agent whose body is near it.
    for region in &mut changed_regions {
        let up =
            scene.up_at(region.center()).filter(|_| region.size().length() < scene.chunk_size());
        *region = match up {
            Some(up) => scene.body_bounds(*region, -up).grow(Vec3::splat(scene.body.radius())),
            None => region.grow(Vec3::splat(scene.body.height() + 2.0 * scene.cell_size())),
        };
    }
    let scene = Arc::new(scene);
    let (chunk_offsets, islands) = default();
    let graph = Graph { scene: scene.clone(), chunks, chunk_offsets, islands, changed_regions };
    let mut bake = Bake { scene: &scene, work, graph, placed: Vec::new() };
    bake.find_chunks().await?;
    bake.place_nodes().await?;
    bake.connect_nodes().await;
    label_islands(&mut bake.graph, work).await;
    bake.find_links().await;
    Ok(bake.graph)
}

struct Bake<'a> {
    scene: &'a BakeScene,
    work: &'a Work,
    graph: Graph,
    /// The coordinates of the chunks that get new nodes.
    placed: Vec<IVec3>,
}

impl Bake<'_> {
    /// Whether anything that the nodes in `cube` depend on may have changed.
    fn is_changed(&self, cube: Cube) -> bool {
        self.graph.has_changed_in(cube.bounds(self.scene, MAX_MARGIN))
    }

    /// Reports that `done` of the `count` items of a step are done, and pauses if the budget is spent.
    async fn report(&self, step: Range<f32>, done: usize, count: usize) {
        self.work.set_progress(step.start.lerp(step.end, done as f32 / count as f32));
        self.work.pause_if_spent().await;
    }

    /// The changed cubes within `cubes` that may have ground, and whose side is at most `side` cells.
    async fn descend(&self, mut cubes: Vec<Cube>, side: i32) -> Result<Vec<Cube>, NavBakeError> {
        let mut found = Vec::new();
        while let Some(cube) = cubes.pop() {
            self.work.pause_if_spent().await;
            match self.is_changed(cube) && cube.may_have_ground(self.scene, self.work) {
                true if cube.side > side => cubes.extend(cube.children()),
                true if found.len() == MAX_NODES => return Err(TOO_MANY_NODES),
                true => found.push(cube),
                false => {}
            }
        }
        Ok(found)
    }

    async fn find_chunks(&mut self) -> Result<(), NavBakeError> {
        let bounds = self.scene.area.shape.bounds(default());
        let [min, max] = [bounds.min, bounds.max].map(|corner| self.scene.chunk_at(corner));
        let side = ((max - min).max_element() as u32 + 1).next_power_of_two() as i32;
        let root = Cube { corner: min * CELLS_PER_CHUNK, side: side * CELLS_PER_CHUNK };
        let blocks = self.descend(vec![root], BLOCK_SIDE).await?;
        if blocks.len() > MAX_UNSURVEYED_BLOCKS
            && will_exceed(self.scene, &blocks, MAX_NODES, self.work).await
        {
            return Err(TOO_MANY_NODES);
        }
        let found = self.descend(blocks, CELLS_PER_CHUNK).await?;
        // A chunk that has lost its ground must be emptied, and the descent doesn't find it.
        let chunks = &self.graph.chunks;
        let existing =
            chunks.list.iter().map(|it| it.coord).filter(|it| self.is_changed(Cube::of_chunk(*it)));
        let new = found
            .iter()
            .map(|it| it.corner / CELLS_PER_CHUNK)
            .filter(|it| !chunks.indices.contains_key(it));
        self.placed = existing.chain(new).collect();
        Ok(())
    }

    async fn place_nodes(&mut self) -> Result<(), NavBakeError> {
        let mut node_count: usize = self.graph.chunks.list.iter().map(|it| it.nodes.len()).sum();
        for (done, &coord) in self.placed.iter().enumerate() {
            self.report(PLACING, done, self.placed.len()).await;
            let Placement { nodes, ledges } =
                Placement::of_chunk(self.scene, coord, self.work).await;
            node_count += nodes.len();
            let up = self.scene.up_at(self.scene.chunk_center(coord));
            let chunk = Arc::new(Chunk {
                coord,
                up,
                nodes: nodes.into(),
                edges: default(),
                ledges: ledges.into(),
            });
            let chunks = &mut self.graph.chunks;
            let index = *chunks.indices.entry(coord).or_insert(chunks.list.len() as u32) as usize;
            match chunks.list.get_mut(index) {
                Some(old) => node_count -= std::mem::replace(old, chunk).nodes.len(),
                None => chunks.list.push(chunk),
            }
            if node_count > MAX_NODES {
                return Err(TOO_MANY_NODES);
            }
        }
        Ok(())
    }

    async fn connect_nodes(&mut self) {
        // The neighbours of a replaced chunk have edges to its old nodes.
        let queue = self.chunks_near_placed(1);
        for (done, &index) in queue.iter().enumerate() {
            self.report(CONNECTING, done, queue.len()).await;
            let mut connection = Connection::new(self.scene, &self.graph.chunks, index, self.work);
            connection.test_pairs(self.scene, self.work).await;
            let chunk = &mut self.graph.chunks.list[index as usize];
            *chunk = Arc::new(with_edges(chunk, connection.edges()));
        }
        let queue = self.chunks_near_placed(2);
        for (done, &index) in queue.iter().enumerate() {
            self.report(SHARING, done, queue.len()).await;
            let chunk = share_edges(self.scene, &self.graph.chunks, index, self.work);
            self.graph.chunks.list[index as usize] = Arc::new(chunk);
        }
    }

    async fn find_links(&mut self) {
        let (scene, work) = (self.scene, self.work);
        let mut queue =
            self.chunks_near_placed((link_range(scene) / scene.chunk_size()).ceil() as i32);
        let placed = HashSet::<u32>::from_iter(self.chunks_near_placed(0));
        let mut links = std::mem::take(&mut self.graph.chunks.links);
        // A long ladder can lead to a replaced node from further away.
        let stale = links
            .iter()
            .filter(|it| placed.contains(&it.from.chunk) || placed.contains(&it.to.chunk));
        queue.extend(stale.map(|link| link.owner));
        queue.sort_unstable();
        queue.dedup();
        links.retain(|link| queue.binary_search(&link.owner).is_err());
        for (done, &chunk) in queue.iter().enumerate() {
            self.report(LINKING, done, queue.len()).await;
            let mut finder =
                LinkFinder { scene, graph: &self.graph, chunk, work, links: &mut links };
            finder.search().await;
        }
        links.sort_by_key(|link| link.from);
        work.add(2 * links.len());
        self.graph.chunks.links = links;
    }

    /// The indices of the chunks that are at most `range` chunks from one that has new nodes.
    fn chunks_near_placed(&self, range: i32) -> Vec<u32> {
        let chunks = &self.graph.chunks;
        if self.placed.len() == chunks.list.len() {
            return (0..chunks.list.len() as u32).collect();
        }
        let near = self.placed.iter().flat_map(|it| chunks.in_box(it - range, it + range));
        let mut near = Vec::from_iter(near);
        near.sort_unstable();
        near.dedup();
        near
    }
}
