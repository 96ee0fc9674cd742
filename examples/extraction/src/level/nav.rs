//! A graph over the whole sphere. It is a subdivided icosahedron, so it has no poles and no seams.

use avian3d::prelude::*;
use bevy::prelude::*;
use pathfinding::prelude::{astar, bfs_reach};
use planetwalk_scenery::props::gem;

use super::{Route, ground_distance};

/// About how far apart the nodes are, in metres.
const SPACING: f32 = 1.0;
/// Obstacles are felt for this high above the ground.
const WAIST: f32 = 0.6;
/// Routes keep this far from obstacles: a walker's radius, and room to turn.
const MARGIN: f32 = 0.5;
/// Near an end that is itself closer to an obstacle, they keep at least this far.
const LEAST_MARGIN: f32 = 0.2;
/// A straight way is tested in steps no longer than this near obstacles.
const STEP: f32 = 0.25;
/// Ground whose normal has less than this along up is too steep.
const STEEPEST: f32 = 0.77;

struct Node {
    up: Vec3,
    /// The ground's distance from the planet's centre.
    height: f32,
    /// The distance from its waist to the nearest obstacle.
    clearance: f32,
    is_steep: bool,
    neighbours: Vec<usize>,
    /// The neighbours that one can walk to. None, unless the node is connected to most others.
    ways: Vec<usize>,
}

impl Node {
    fn ground(&self) -> Vec3 {
        self.up * self.height
    }

    fn waist(&self) -> Vec3 {
        self.up * (self.height + WAIST)
    }
}

/// Finds routes round obstacles. Points may be at any height: only their direction counts.
pub struct NavGraph {
    nodes: Vec<Node>,
    obstacles: Option<Collider>,
}

impl NavGraph {
    pub(super) fn new(radius: f32, ground: &Collider, obstacles: Option<Collider>) -> Self {
        let mut graph = Self { nodes: Vec::new(), obstacles };
        let sphere = gem((1.1 * radius / SPACING) as u32);
        // Rays straight through the corners of the ground's own icosahedron could slip between faces.
        let askew = Quat::from_scaled_axis(vec3(0.3, 0.2, 0.1));
        let points = sphere.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|all| all.as_float3());
        for &point in points.unwrap_or_default() {
            let (up, above) = ((askew * Vec3::from(point)).normalize(), 1.5 * radius);
            let hit = ground.cast_ray(Vec3::ZERO, Quat::IDENTITY, up * above, -up, radius, true);
            let (height, normal) = hit.map_or((radius, up), |hit| (above - hit.0, hit.1));
            graph.nodes.push(Node {
                up,
                height,
                clearance: graph.clearance(up * (height + WAIST)),
                is_steep: normal.dot(up) < STEEPEST,
                neighbours: Vec::new(),
                ways: Vec::new(),
            });
        }
        let corners: Vec<usize> = sphere.indices().into_iter().flat_map(|all| all.iter()).collect();
        for face in corners.chunks_exact(3) {
            for side in 0..3 {
                graph.nodes[face[side]].neighbours.push(face[(side + 1) % 3]);
            }
        }
        graph.connect();
        graph
    }

    fn connect(&mut self) {
        let is_free = |node: &Node| node.clearance >= MARGIN && !node.is_steep;
        let ways_from = |from: &Node| {
            let is_way = |&to: &usize| {
                let to = &self.nodes[to];
                let middle = from.waist().midpoint(to.waist());
                is_free(from)
                    && is_free(to)
                    && (from.clearance > MARGIN + SPACING || self.clearance(middle) >= MARGIN)
            };
            from.neighbours.iter().copied().filter(is_way).collect::<Vec<_>>()
        };
        let ways: Vec<_> = self.nodes.iter().map(ways_from).collect();
        // A search for a walled-in goal would cover the whole planet, so such places are left out.
        let mainland = (0..ways.len())
            .step_by(97)
            .map(|start| bfs_reach(start, |&node| ways[node].iter().copied()).collect::<Vec<_>>())
            .find(|reached| 2 * reached.len() > ways.len());
        for node in mainland.unwrap_or_default() {
            self.nodes[node].ways.clone_from(&ways[node]);
        }
    }

    fn clearance(&self, point: Vec3) -> f32 {
        self.obstacles.as_ref().map_or(f32::MAX, |obstacles| {
            obstacles.distance_to_point(Vec3::ZERO, Quat::IDENTITY, point, true)
        })
    }

    /// Walks from `start` to ever nearer neighbours.
    fn nearest(&self, point: Vec3, mut start: usize) -> usize {
        let up = point.normalize_or(Vec3::Y);
        let gap = |node: usize| self.nodes[node].up.distance_squared(up);
        while let Some(&nearer) =
            self.nodes[start].neighbours.iter().find(|&&next| gap(next) < gap(start))
        {
            start = nearer;
        }
        start
    }

    fn waist_at(&self, point: Vec3, node: usize) -> Vec3 {
        point.normalize_or(Vec3::Y) * (self.nodes[node].height + WAIST)
    }

    /// The node by which a walker at `point` gets onto the graph.
    fn entrance(&self, point: Vec3) -> Option<usize> {
        let nearest = self.nearest(point, 0);
        let waist = self.waist_at(point, nearest);
        // Inside, rounding can still leave a little distance.
        let is_inside = self.clearance(waist) < 0.001;
        let is_in_view = |node: &Node| {
            let (direction, distance) = (node.waist() - waist).normalize_and_length();
            !self.obstacles.as_ref().is_some_and(|obstacles| {
                obstacles.intersects_ray(Vec3::ZERO, Quat::IDENTITY, waist, direction, distance)
            })
        };
        bfs_reach(nearest, |&node| self.nodes[node].neighbours.iter().copied())
            .take(60)
            .filter(|&node| !self.nodes[node].ways.is_empty())
            .find(|&node| is_inside || is_in_view(&self.nodes[node]))
    }

    /// A place on the ground near `point` that can be walked to.
    pub fn free_place(&self, point: Vec3) -> Option<Vec3> {
        self.entrance(point).map(|node| self.nodes[node].ground())
    }

    /// Whether the great circle from one point to the other is free.
    fn is_straight(&self, from: Vec3, to: Vec3) -> bool {
        let mut node = self.nearest(from, 0);
        let (start, end) = (self.waist_at(from, node), self.waist_at(to, self.nearest(to, node)));
        let length = ground_distance(start, end);
        let Some(axis) = start.cross(end).try_normalize() else {
            return length < STEP;
        };
        let mut covered = 0.0;
        while covered < length {
            let point = Quat::from_axis_angle(axis, covered / start.length()) * start;
            node = self.nearest(point, node);
            let (waist, nearest) = (self.waist_at(point, node), &self.nodes[node]);
            let spare = nearest.clearance - nearest.waist().distance(waist) - MARGIN;
            let margin = || {
                let near_ends = [(start, covered), (end, length - covered)];
                let near_ends = near_ends.into_iter().filter(|(_, distance)| *distance < SPACING);
                near_ends.map(|(end, _)| self.clearance(end)).fold(MARGIN, f32::min)
            };
            if nearest.is_steep
                || (spare < 0.0 && self.clearance(waist) < (margin() - 0.05).max(LEAST_MARGIN))
            {
                return false;
            }
            covered += spare.clamp(STEP, SPACING);
        }
        true
    }

    /// A smoothed route, unless one of the two points is walled in.
    pub fn route(&self, from: Vec3, to: Vec3) -> Option<Route> {
        if self.is_straight(from, to) {
            return Some(Route::new(vec![to]));
        }
        let (start, goal) = (self.entrance(from)?, self.entrance(to)?);
        let millimetres = |from: usize, to: usize| {
            (1000.0 * self.nodes[from].ground().distance(self.nodes[to].ground())) as u32
        };
        let (nodes, _) = astar(
            &start,
            |&node| self.nodes[node].ways.iter().map(move |&next| (next, millimetres(node, next))),
            // A path along edges is up to an eighth longer than the straight line.
            |&node| millimetres(node, goal) * 9 / 8,
            |&node| node == goal,
        )?;

        // Keeps only the points past which the way is no longer straight.
        let points = nodes.iter().map(|&node| self.nodes[node].ground()).chain([to]);
        let (mut points, mut corners) = (points.peekable(), Vec::new());
        while let Some(point) = points.next() {
            let corner = corners.last().copied().unwrap_or(from);
            if !points.peek().is_some_and(|&next| self.is_straight(corner, next)) {
                corners.push(point);
            }
        }
        Some(Route::new(corners))
    }
}
