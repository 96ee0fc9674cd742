//! Finds the edges that one chunk owns: those among its nodes, and those to the chunks that follow it in grid order.
//!
//! 1. Find the pairs of neighbouring nodes by sweep and prune.
//! 2. Where two discs overlap on one floor, add an edge without further tests.
//! 3. Judge the other pairs by their geometry (`edge_test`), shortest first. Skip a pair that other nodes already
//!    join almost as directly.
//! 4. Where the geometry leaves a doubt, and no short detour exists, ask the character controller.

use avian3d::prelude::*;
use bevy::prelude::*;
use pathfinding::prelude::dijkstra_reach;
use smallvec::SmallVec;

use super::edge_test::{Passage, is_plainly_clear, rim_toward};
use crate::graph::{BakeScene, Chunks, Edge, Medium, Node, NodeId, Patch, Work, bounds_of};

/// The widest gap between the discs of two neighbours, in cells. It spans one column that has no node.
const MAX_GAP: f32 = 2.1;
/// A pair needs no edge if the way through other nodes is at most this many times as long. Smoothing makes up for that
/// where there are discs. Stairs have none, unless a node has edges in all eight directions.
const MAX_STRETCH: f32 = 1.6;
const MAX_STRETCH_ON_STAIRS: f32 = 1.25;
/// A node with less clearance than this many agent radii may be on stairs.
const CRAMPED_CLEARANCE: f32 = 1.9;
/// The most by which stairs that a walker can climb rise in a metre.
const MAX_STAIR_GRADIENT: f32 = 1.8;
/// The widest gap that gets a test walk if it climbs, in cells.
const MAX_WALKED_GAP: f32 = 1.75;
/// A doubtful pair needs no test walk if there is a way around that is at most this many cells longer.
const MAX_DETOUR: f32 = 5.0;
const MAX_DETOUR_ON_STAIRS: f32 = 1.0;
/// An edge's cost is multiplied by this if either of its nodes isn't on open ground, as beside a wall or a drop.
const TIGHT_COST_FACTOR: f32 = 1.3;
/// The cost factor of an edge along which the agent slides on a wall.
const SLIDING_COST_FACTOR: f32 = 2.5;

/// Two neighbours, by their indices in [`Connection::nodes`].
#[derive(Clone, Copy)]
struct Pair {
    ends: [usize; 2],
    length: f32,
    /// The horizontal distance between the two discs, in metres.
    gap: f32,
    /// The eighth of the chunk that the pair is in. The pairs of one octant share a [`Patch`].
    octant: u32,
}

/// An edge from one of [`Connection::nodes`] to another.
#[derive(Clone, Copy)]
struct LocalEdge {
    to: u32,
    length: f32,
    cost: f32,
}

/// The search for one chunk's edges.
pub(super) struct Connection {
    /// The chunk's own nodes, and then those of the following chunks that are near them.
    nodes: Vec<(NodeId, Node)>,
    own_count: usize,
    /// The most by which the ground can rise in a metre.
    max_gradient: f32,
    edges: Vec<SmallVec<[LocalEdge; 8]>>,
    /// The pairs to judge, in reverse order.
    pairs: Vec<Pair>,
}

/// Whether the chunk at `a` owns the edges between its nodes and those of the chunk at `b`.
pub(super) fn owns_edges(a: IVec3, b: IVec3) -> bool {
    a.to_array() <= b.to_array()
}

impl Connection {
    pub fn new(scene: &BakeScene, chunks: &Chunks, index: u32, work: &Work) -> Self {
        let (coord, gap) = (chunks.list[index as usize].coord, MAX_GAP * scene.cell_size());
        // A bounding sphere of everything that a node can be joined to, less the other node's own.
        let reach = |node: &Node| {
            (node.free_radius + 0.5 * gap) / node.normal.dot(*node.up).max(0.5) + 0.3 * gap
        };
        let bounds = |node: &Node| ColliderAabb::new(node.ground, Vec3::splat(reach(node)));
        let mut nodes = Vec::from_iter(chunks.nodes_of(index).map(|(id, node)| (id, *node)));
        let own_count = nodes.len();
        if let Some(own) = nodes.iter().map(|(_, node)| bounds(node)).reduce(ColliderAabb::merged) {
            let follows =
                |it: &u32| *it != index && owns_edges(coord, chunks.list[*it as usize].coord);
            let others = chunks.around(index, 1).filter(follows).flat_map(|it| chunks.nodes_of(it));
            let near = others.filter(|(_, node)| bounds(node).intersects(&own));
            nodes.extend(near.map(|(id, node)| (id, *node)));
        }
        let edges = vec![SmallVec::new(); nodes.len()];
        let max_gradient = ops::tan(scene.area.walker.max_slope).max(1.0);
        let mut this = Self { nodes, own_count, max_gradient, edges, pairs: Vec::new() };

        // The axis is horizontal, and lines up with no wall.
        let up = this.nodes.first().map_or(Vec3::Y, |(_, node)| *node.up);
        let axis = up.cross(vec3(0.61, 0.53, 0.59)).normalize_or(Vec3::X);
        let spheres = this.nodes.iter().map(|(_, node)| (Vec3A::from(node.ground), reach(node)));
        let mut spheres = Vec::from_iter(spheres.enumerate().map(|(index, (center, radius))| {
            (center.dot(axis.into()) - radius, radius, center, index)
        }));
        spheres.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.3.cmp(&b.3)));
        let (center, mut test_count) = (scene.chunk_center(coord), 0);
        for (position, &(start, radius, point, a)) in spheres.iter().enumerate() {
            let later =
                spheres[position + 1..].iter().take_while(|it| it.0 <= start + 2.0 * radius);
            for &(_, other_radius, other_point, b) in later {
                let max_distance = radius + other_radius;
                test_count += 1;
                if point.distance_squared(other_point) <= max_distance * max_distance
                    && a.min(b) < own_count
                {
                    test_count += 8;
                    this.consider(scene, [a.min(b), a.max(b)], center);
                }
            }
        }
        work.add(40 + 4 * this.nodes.len() + test_count / 8 + 2 * this.pairs.len());
        this.pairs.sort_unstable_by_key(|it| {
            std::cmp::Reverse((it.octant, it.length.to_bits(), it.ends))
        });
        this
    }

    /// Joins two nodes whose discs overlap, or queues them if they are neighbours.
    fn consider(&mut self, scene: &BakeScene, ends: [usize; 2], chunk_center: Vec3) {
        let [a, b] = ends.map(|it| &self.nodes[it].1);
        let (offset, up) = (b.ground - a.ground, (*a.up + *b.up).normalize_or(*a.up));
        let radii = a.free_radius + b.free_radius;
        let gap = offset.reject_from_normalized(up).length() - radii;
        let is_usable =
            a.medium == b.medium || a.medium == Medium::Land || b.medium == Medium::Land;
        if gap > MAX_GAP * scene.cell_size() || !is_usable {
            return;
        }
        let meeting =
            a.ground.lerp(b.ground, if radii > 0.0 { a.free_radius / radii } else { 0.5 });
        let mismatch = (a.height_of(meeting) - b.height_of(meeting)).abs();
        let octant = meeting.cmpgt(chunk_center).bitmask();
        let pair = Pair { ends, length: edge_length(a, b), gap, octant };
        if gap < 0.0 {
            if mismatch <= 2.0 * scene.max_roughness() {
                self.join(pair, Passage::Clear);
            }
            return;
        }
        // A capsule that rests on the edge of a step may be on stairs, which can be steeper than any slope.
        let is_on_edge = |it: &Node| {
            it.stance(scene, Vec3::ZERO).lift
                > scene.slope_lift(it.normal, it.up) + 0.1 * scene.body.radius()
        };
        let gradient = match mismatch > gap && (is_on_edge(a) || is_on_edge(b)) {
            true => self.max_gradient.max(MAX_STAIR_GRADIENT),
            false => self.max_gradient,
        };
        if mismatch <= scene.body.step_height() + gap * gradient + radii.min(scene.max_roughness())
        {
            self.pairs.push(pair);
        }
    }

    fn join(&mut self, pair: Pair, passage: Passage) {
        let [a, b] = pair.ends.map(|it| &self.nodes[it].1);
        let penalty = match passage {
            Passage::Blocked => return,
            Passage::Sliding => SLIDING_COST_FACTOR,
            Passage::Clear if a.is_open && b.is_open => 1.0,
            Passage::Clear => TIGHT_COST_FACTOR,
        };
        let cost = pair.length * penalty * a.cost_factor.midpoint(b.cost_factor);
        for [from, to] in [pair.ends, [pair.ends[1], pair.ends[0]]] {
            self.edges[from].push(LocalEdge { to: to as u32, length: pair.length, cost });
        }
    }

    /// The edges from a node to those that every agent can use which can use both ends of `pair`.
    fn usable_edges(&self, from: usize, pair: Pair) -> impl Iterator<Item = &LocalEdge> {
        self.edges[from].iter().filter(move |edge| {
            let via = &self.nodes[edge.to as usize].1;
            let ends = pair.ends.map(|it| &self.nodes[it].1);
            (via.medium == Medium::Land || ends.iter().any(|end| end.medium == via.medium))
                && ends.iter().any(|end| end.cost_factor >= via.cost_factor)
        })
    }

    /// Whether a way through one or two other nodes is almost as direct. This is a quick form of [`Self::has_detour`].
    fn is_nearly_joined(&self, scene: &BakeScene, pair: Pair) -> bool {
        let is_cramped =
            |it: usize| self.nodes[it].1.clearance < CRAMPED_CLEARANCE * scene.body.radius();
        let [a, b] = pair.ends;
        let stretch =
            if is_cramped(a) && is_cramped(b) { MAX_STRETCH_ON_STAIRS } else { MAX_STRETCH };
        let max_length = stretch * pair.length;
        let leads_to_end = |via: u32, so_far: f32| {
            self.edges[b].iter().any(|it| it.to == via && so_far + it.length <= max_length)
        };
        // A wide gap is worth a look at ways through two other nodes too.
        self.usable_edges(a, pair).any(|first| leads_to_end(first.to, first.length))
            || pair.gap > 1.5 * scene.cell_size()
                && is_cramped(a) == is_cramped(b)
                && self.usable_edges(a, pair).filter(|first| first.length < max_length).any(
                    |first| {
                        let mut seconds = self.usable_edges(first.to as usize, pair);
                        seconds.any(|it| {
                            first.length + it.length < max_length
                                && leads_to_end(it.to, first.length + it.length)
                        })
                    },
                )
    }

    fn has_detour(&self, pair: Pair, max_length: f32, work: &Work) -> bool {
        let [start, goal] = pair.ends;
        let to_goal = |node: usize| self.nodes[node].1.ground.distance(self.nodes[goal].1.ground);
        let millimetres = |metres: f32| (1000.0 * metres) as u32;
        // Each edge's cost includes the change in the distance to the goal, which makes this A*.
        let neighbours = |&node: &usize| {
            work.add(12);
            self.usable_edges(node, pair).map(move |edge| {
                let next = edge.to as usize;
                (next, millimetres(edge.length + to_goal(next) - to_goal(node)))
            })
        };
        dijkstra_reach(&start, neighbours)
            .take_while(|it| it.total_cost <= millimetres(max_length - to_goal(start)))
            .any(|it| it.node == goal)
    }

    /// Judges the pairs, and then walks those that are in doubt.
    pub async fn test_pairs(&mut self, scene: &BakeScene, work: &Work) {
        let (mut patch, mut doubts) = (None::<(u32, Patch)>, Vec::new());
        while let Some(pair) = self.pairs.pop() {
            work.add(2);
            work.pause_if_spent().await;
            if self.is_nearly_joined(scene, pair) {
                continue;
            }
            let [a, b] = pair.ends.map(|it| &self.nodes[it].1);
            if is_plainly_clear(scene, a, b) {
                self.join(pair, Passage::Clear);
                continue;
            }
            let (_, patch) = match &mut patch {
                Some(current) if current.0 == pair.octant => current,
                other => other.insert((pair.octant, self.patch_for(scene, work, pair))),
            };
            match patch.judge(a, b) {
                Ok(passage) => self.join(pair, passage),
                Err(doubt)
                    if pair.gap <= MAX_WALKED_GAP * scene.cell_size() || doubt.is_level(scene) =>
                {
                    doubts.push((pair, doubt))
                }
                Err(_) => {}
            }
        }
        doubts.sort_by(|(a, _), (b, _)| a.length.total_cmp(&b.length));
        let mut failed = Vec::new();
        for (pair, doubt) in doubts {
            work.pause_if_spent().await;
            let detour = if doubt.is_level(scene) { MAX_DETOUR } else { MAX_DETOUR_ON_STAIRS };
            if !failed.iter().any(|other| doubt.is_same_climb(other, scene))
                && !self.has_detour(pair, pair.length + detour * scene.cell_size(), work)
            {
                match doubt.walk(scene, work) {
                    Passage::Blocked => failed.push(doubt),
                    passage => self.join(pair, passage),
                }
            }
        }
    }

    /// The patch for `first` and for the other pairs of its octant that are still to be judged.
    fn patch_for<'s>(&self, scene: &'s BakeScene, work: &'s Work, first: Pair) -> Patch<'s> {
        let rest = self.pairs.iter().rev().take_while(|it| it.octant == first.octant);
        let rims = rest.chain([&first]).flat_map(|pair| {
            let [a, b] = pair.ends.map(|it| &self.nodes[it].1);
            [rim_toward(scene, a, b), rim_toward(scene, b, a)]
        });
        let up = self.nodes[first.ends[0]].1.up;
        Patch::around(scene, work, bounds_of(rims, 0.0), up).aligned_to_walls()
    }

    /// The edges that the chunk owns, for each of its nodes.
    pub fn edges(&self) -> impl Iterator<Item = impl Iterator<Item = Edge>> {
        self.edges[..self.own_count].iter().map(|edges| {
            edges.iter().map(|edge| Edge { to: self.nodes[edge.to as usize].0, cost: edge.cost })
        })
    }
}

/// When an agent rounds the edge of a cube planet, its feet hardly move but its body swings over. So the body's
/// movement counts too.
fn edge_length(a: &Node, b: &Node) -> f32 {
    a.ground.distance(b.ground).max(0.5 * a.origin().distance(b.origin()))
}
