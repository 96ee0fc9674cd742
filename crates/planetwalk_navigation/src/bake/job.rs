//! One bake, in steps that are small enough to spread over frames.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{platform::collections::HashSet, prelude::*};

use super::{
    cells::{has_surface, place_nodes},
    edges::join_nodes,
};
use crate::{
    NavArea,
    graph::{Chunk, Chunks, Graph, NodeId, Site},
};

/// No graph has more nodes or chunks than this. They would take about 550 MiB.
pub(super) const MOST_NODES: usize = 2_000_000;
/// In a block of more chunks than this along a side, looking at all triangles would take too long for one step.
const LARGEST_LOOK: i32 = 8;
/// A change matters to chunks that are up to this many chunks away, and the walker's height.
const INFLUENCE: f32 = 1.6;
/// The share of a bake that is done at the end of its first three stages.
const PROGRESS: [f32; 3] = [0.05, 0.5, 0.97];
const NO_ISLAND: u32 = u32::MAX;

pub(super) struct Job {
    graph: Graph,
    /// Blocks of chunks to look into: a corner and a side.
    blocks: Vec<(IVec3, i32)>,
    /// The chunks to place nodes in and to join, and how many of each are done.
    to_place: (Vec<IVec3>, usize),
    to_join: (Vec<u32>, usize),
    is_to_join: HashSet<u32>,
    /// The chunk from which the next island is looked for, and the nodes at the edge of the present one.
    flood: (u32, Vec<NodeId>),
    nodes: usize,
    pub effort: u64,
}

pub(super) enum Outcome {
    Unfinished,
    Finished,
    TooLarge,
}

impl Job {
    /// Bakes round `changes` in the `old` chunks, or without those all of the site.
    pub fn new(site: Arc<Site>, old: Option<(Chunks, Vec<ColliderAabb>)>) -> Self {
        let (chunks, mut changes) = old.unwrap_or_default();
        let margin = Vec3::splat(INFLUENCE * site.chunk_side() + site.body.height());
        changes.iter_mut().for_each(|change| *change = change.grow(margin));
        let half = (site.area.shape.half_size().max_element() / site.chunk_side()).ceil() as u32;
        let half = half.next_power_of_two() as i32;
        let mut job = Self {
            nodes: chunks.list.iter().map(|chunk| chunk.nodes.len()).sum(),
            graph: Graph { site, chunks, firsts: Vec::new(), islands: Vec::new(), changes },
            blocks: vec![(IVec3::splat(-half), 2 * half)],
            to_place: default(),
            to_join: default(),
            is_to_join: default(),
            flood: default(),
            effort: 0,
        };
        // These may have lost their surface, and then nothing else would find them.
        let known = job.graph.chunks.list.iter().map(|chunk| chunk.key);
        job.to_place.0 =
            known.filter(|key| job.graph.has_changed_in(job.bounds(*key, 1))).collect();
        job
    }

    pub fn area(&self) -> &NavArea {
        &self.graph.site.area
    }

    pub fn progress(&self) -> f32 {
        let share = |(all, done): (usize, usize)| done as f32 / all.max(1) as f32;
        match (self.blocks.is_empty(), self.to_place.1 == self.to_place.0.len()) {
            (false, _) => 0.0,
            (_, false) => {
                PROGRESS[0].lerp(PROGRESS[1], share((self.to_place.0.len(), self.to_place.1)))
            }
            _ => PROGRESS[1].lerp(PROGRESS[2], share((self.to_join.0.len(), self.to_join.1))),
        }
    }

    pub fn finish(self) -> Graph {
        self.graph
    }

    /// Works until it has spent `effort` more.
    pub fn advance(&mut self, effort: u64) -> Outcome {
        let end = self.effort.saturating_add(effort);
        while self.effort < end {
            if self.nodes.max(self.to_place.0.len()) > MOST_NODES {
                return Outcome::TooLarge;
            } else if let Some(block) = self.blocks.pop() {
                self.look_into(block);
            } else if let Some(&key) = self.to_place.0.get(self.to_place.1) {
                self.to_place.1 += 1;
                self.place(key);
            } else if let Some(&chunk) = self.to_join.0.get(self.to_join.1) {
                self.to_join.1 += 1;
                let joined =
                    join_nodes(&self.graph.site, &self.graph.chunks, chunk, &mut self.effort);
                self.graph.chunks.list[chunk as usize] = Arc::new(joined);
            } else if !self.number_islands() {
                return Outcome::Finished;
            }
        }
        Outcome::Unfinished
    }

    fn bounds(&self, corner: IVec3, side: i32) -> ColliderAabb {
        let [min, max] =
            [corner, corner + side].map(|it| it.as_vec3() * self.graph.site.chunk_side());
        ColliderAabb::from_min_max(min, max)
    }

    fn look_into(&mut self, (corner, side): (IVec3, i32)) {
        let (site, bounds) = (&self.graph.site, self.bounds(corner, side));
        let (middle, size) = (bounds.center(), bounds.size().x);
        self.effort += 1;
        if site.area.shape.depth(middle) < -size || !self.graph.has_changed_in(bounds) {
            return;
        }
        let mut has_ground = false;
        if side > LARGEST_LOOK {
            site.solids.for_each_solid(bounds, |_| has_ground = true);
        } else {
            has_ground = has_surface(site, middle, size, &mut self.effort);
        }
        if has_ground && side > 1 {
            let halves = (0..8).map(|half| ivec3(half & 1, (half >> 1) & 1, half >> 2));
            self.blocks.extend(halves.map(|half| (corner + half * (side / 2), side / 2)));
        } else if has_ground && !self.graph.chunks.places.contains_key(&corner) {
            self.to_place.0.push(corner);
        }
    }

    fn place(&mut self, key: IVec3) {
        let Graph { site, chunks, changes, .. } = &mut self.graph;
        let nodes = place_nodes(site, key, &mut self.effort);
        self.nodes += nodes.len();
        let chunk =
            Arc::new(Chunk { key, up: site.up_at(site.middle_of(key)), nodes, edges: default() });
        let place = *chunks.places.entry(key).or_insert(chunks.list.len() as u32) as usize;
        match chunks.list.get_mut(place) {
            Some(old) => self.nodes -= std::mem::replace(old, chunk).nodes.len(),
            None => chunks.list.push(chunk),
        }
        // In a whole bake, each neighbour comes here in its own turn.
        let reach = i32::from(!changes.is_empty());
        let touched = chunks.between(key - reach, key + reach);
        self.to_join.0.extend(touched.filter(|chunk| self.is_to_join.insert(*chunk)));
    }

    /// Floods a little further. Returns whether there was anything left to do.
    fn number_islands(&mut self) -> bool {
        let (Graph { chunks, firsts, islands, .. }, (chunk, edge)) =
            (&mut self.graph, &mut self.flood);
        if firsts.len() < chunks.list.len() {
            let mut count = 0;
            firsts.extend(chunks.list.iter().map(|it| {
                count += it.nodes.len() as u32;
                count - it.nodes.len() as u32
            }));
            *islands = vec![NO_ISLAND; count as usize];
        }
        let number = |id: NodeId| firsts[id.chunk as usize] as usize + usize::from(id.node);
        self.effort += 1;
        for _ in 0..16 {
            if let Some(id) = edge.pop() {
                for next in chunks.edges(id).iter().map(|edge| edge.to) {
                    if islands[number(next)] == NO_ISLAND {
                        islands[number(next)] = islands[number(id)];
                        edge.push(next);
                    }
                }
            } else if *chunk as usize == chunks.list.len() {
                return false;
            } else if let Some((id, _)) =
                chunks.nodes_of(*chunk).find(|(id, _)| islands[number(*id)] == NO_ISLAND)
            {
                islands[number(id)] = number(id) as u32;
                edge.push(id);
            } else {
                *chunk += 1;
            }
        }
        true
    }
}
