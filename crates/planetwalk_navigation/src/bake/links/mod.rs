//! Finds off-mesh links at the ledges of one chunk.
//!
//! - `drops`: straight down from a ledge or through a one-way platform, and back up by a jump or out of water.
//! - `gaps`: jumps from one ledge to another.
//! - `ladders`: climbs between a ledge and the ground at the foot of a ladder.
//!
//! A long ledge gets a link about every three metres, and one wherever the ground below it changes height.

mod drops;
mod gaps;
mod ladders;

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::graph::{
    BakeScene, BakedLink, Graph, Medium, Node, NodeId, Overlap, Patch, Traversal, WALL_NORMAL_UP,
    Work, bounds_of,
};

/// The distance between similar links, in cells.
const LINK_SPACING: f32 = 6.0;
/// The part of a walker's jump height that links rely on.
const JUMP_HEIGHT_FRACTION: f32 = 0.9;
/// A link's end must be within this many cells of a node's disc. No wall fits between two agents that are so near.
const MAX_NODE_DISTANCE: f32 = 1.1;
/// The capsule may graze things by this fraction of its radius on its way.
const MAX_GRAZE_DEPTH: f32 = 0.1;

/// A ledge, with its node.
#[derive(Clone, Copy)]
struct Site {
    id: NodeId,
    island: u32,
    /// A copy of the node, moved to the ledge.
    node: Node,
    /// See [`Ledge::outward`](crate::graph::Ledge::outward).
    outward: Vec3,
}

/// One end of a link.
#[derive(Clone, Copy)]
struct End {
    node: NodeId,
    point: Vec3,
}

impl Site {
    fn end(&self) -> End {
        End { node: self.id, point: self.node.ground }
    }

    /// Whether a link from `other` would be much the same as one from here.
    fn is_like(&self, other: &Self, scene: &BakeScene) -> bool {
        self.is_within(LINK_SPACING, other, scene)
    }

    /// Whether `other` is on the same ledge, and less than so many `cells` away.
    fn is_within(&self, cells: f32, other: &Self, scene: &BakeScene) -> bool {
        let spacing = 0.95 * cells * scene.cell_size();
        self.island == other.island
            && self.node.ground.distance_squared(other.node.ground) < spacing * spacing
            && self.outward.distance_squared(other.outward) < 0.5
            && self.node.height_of(other.node.ground).abs() <= scene.body.step_height()
    }
}

/// The search for the links of one chunk.
pub(super) struct LinkFinder<'g> {
    pub scene: &'g BakeScene,
    pub graph: &'g Graph,
    pub chunk: u32,
    pub work: &'g Work,
    pub links: &'g mut Vec<BakedLink>,
}

/// How far a link can reach from its ledge, in metres, unless it is a climb.
pub(super) fn link_range(scene: &BakeScene) -> f32 {
    scene.chunk_size().max(scene.area.max_drop + scene.max_disc_radius())
}

impl<'g> LinkFinder<'g> {
    /// Adds the links from the chunk's ledges. Each eighth of the chunk shares its patches.
    pub async fn search(&mut self) {
        let center = self.scene.chunk_center(self.graph.chunks.list[self.chunk as usize].coord);
        let mut octants: [Vec<Site>; 8] = default();
        for site in self.sites_in(self.chunk, ColliderAabb::from_min_max(Vec3::MIN, Vec3::MAX)) {
            octants[site.node.ground.cmpgt(center).bitmask() as usize].push(site);
            self.work.add(2);
        }
        for sites in &octants {
            if !sites.is_empty() {
                let depths = self.find_drops(sites).await;
                self.find_gap_jumps(sites, &depths).await;
                self.find_climbs(sites);
            }
        }
    }

    /// The sites of a chunk that are in `bounds`.
    fn sites_in(&self, chunk: u32, bounds: ColliderAabb) -> impl Iterator<Item = Site> + use<'g> {
        let (graph, ledges) = (self.graph, self.graph.chunks.list[chunk as usize].ledges.iter());
        ledges.filter(move |it| it.ground.clamp(bounds.min, bounds.max) == it.ground).map(
            move |ledge| {
                let id = NodeId { chunk, node: ledge.node };
                Site {
                    id,
                    node: Node { ground: ledge.ground, ..graph.chunks[id] },
                    island: graph.island(id),
                    outward: ledge.outward,
                }
            },
        )
    }

    /// The chunks that reach into `bounds`.
    fn chunks_in(&self, bounds: ColliderAabb) -> impl Iterator<Item = u32> + use<'g> {
        self.graph.chunks.in_box(self.scene.chunk_at(bounds.min), self.scene.chunk_at(bounds.max))
    }

    /// The patch for an agent whose feet are within `margin` metres of the box around `points`.
    fn patch_at(&self, points: impl IntoIterator<Item = Vec3>, margin: f32, up: Dir3) -> Patch<'g> {
        Patch::around(self.scene, self.work, bounds_of(points, margin), up).aligned_to_walls()
    }

    /// The end of a link at a `point` where the agent stands or floats.
    fn end_at(&self, point: Vec3, is_afloat: bool) -> Option<End> {
        let (scene, max_distance) = (self.scene, MAX_NODE_DISTANCE * self.scene.cell_size());
        let max_height = scene.max_roughness().max(scene.body.step_height());
        let chunks = self.chunks_in(bounds_of([point], scene.max_disc_radius()));
        let mut best = (max_distance, None);
        for (id, node) in chunks.flat_map(|chunk| self.graph.chunks.nodes_of(chunk)) {
            let reach = 1.5 * (node.free_radius + max_distance);
            if node.ground.distance_squared(point) > reach * reach
                || (node.medium == Medium::Surface) != is_afloat
            {
                continue;
            }
            let distance = node.horizontal_offset(point).length() - node.free_radius;
            if distance < best.0 && node.height_of(point).abs() <= max_height {
                best = (distance, Some(id));
            }
        }
        self.work.add(24);
        Some(End { node: best.1?, point })
    }

    /// Adds a link. Each kind costs a few agent heights more than its length, so that agents walk where they can.
    fn add(&mut self, from: End, to: End, traversal: Traversal) {
        let (length, height) = (from.point.distance(to.point), self.scene.body.height());
        let cost = match traversal {
            Traversal::Walk | Traversal::DropThrough => length + 1.5 * height,
            Traversal::Jump | Traversal::Mantle => length + 2.5 * height,
            Traversal::Climb => 2.0 * length + height,
        };
        self.links.push(BakedLink {
            from: from.node,
            to: to.node,
            start: from.point,
            end: to.point,
            traversal,
            owner: self.chunk,
            cost,
        });
    }
}

impl Patch<'_> {
    /// Whether the capsule's lowest point can follow `path`. It may clip the edges that it rolls over.
    fn is_free_along(&self, path: &[Vec3], up: Vec3) -> bool {
        let is_harmless = |it: &Overlap| {
            it.depth <= if it.normal.dot(up) > WALL_NORMAL_UP { 3.0 } else { 1.0 } * MAX_GRAZE_DEPTH
        };
        path.windows(2).all(|leg| self.sweep(leg[0], leg[1], up).iter().all(is_harmless))
    }
}
