//! Projects a point onto a graph, like a navmesh's nearest-point query.
//!
//! 1. Drop the point to the ground below it, and also to the level at which a swimmer floats.
//! 2. Sort the nodes in range by the distance from the point to their discs.
//! 3. For each island, take the first node that the point can use. It can if it lies on the node's open disc, or if it
//!    has a line of sight to the node and a test walk gets there and back.
//! 4. On an island with no such node, fall back to the first node that is merely in sight.

use std::cell::LazyCell;

use avian3d::prelude::*;
use bevy::{math::FloatPow, prelude::*};
use planetwalk_collision::SurfaceHit;
use planetwalk_movement::WalkerBody;
use smallvec::SmallVec;

use super::{
    nodes::{Graph, Node, NodeId},
    patch::{Ground, Patch},
    scene::Medium,
    work::Work,
};

/// How far below a queried point to look for the ground, in agent heights.
const MAX_DROP: f32 = 2.0;
/// The most nodes that one query tests for line of sight. This bounds the cost for a point that is on no disc.
const MAX_SIGHT_TESTS: usize = 48;

/// A position where the agent can stand, and the node through which it enters the graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GraphPoint {
    pub node: NodeId,
    pub point: Vec3,
    /// Roughly how far the queried point is from the node's disc, in metres.
    pub distance: f32,
}

/// Where a queried point is, once it has been dropped.
#[derive(Clone, Copy)]
enum Spot {
    On(SurfaceHit),
    /// In the air, or afloat.
    Free(Vec3),
    /// Inside a collider.
    Buried(Vec3),
}

/// A node in range of the queried point.
struct Candidate {
    id: NodeId,
    disc_distance: f32,
    /// Breaks ties between discs that all contain the point.
    center_distance_squared: f32,
}

impl Graph {
    /// The nearest position within `range` metres of `point` on each island, nearest first. Positions behind a wall
    /// don't count, unless `point` is inside a collider. Only the nodes that `allows` accepts are used.
    pub fn locate(
        &self,
        point: Vec3,
        range: f32,
        allows: impl Fn(&Node) -> bool,
    ) -> SmallVec<[GraphPoint; 2]> {
        let scene = &self.scene;
        let Some(up) = scene.up_at(point).filter(|_| point.is_finite()) else {
            return default();
        };
        let (ray, max_drop) = (
            Ray3d::new(point + up * (0.5 * self.sight_height()), -up),
            MAX_DROP * scene.body.height(),
        );
        let below = scene.solids.cast_ray(ray, max_drop);
        let is_afloat = |node: &Node| node.medium == Medium::Surface;
        let spot = match below {
            Some(hit) if hit.point == ray.origin => Spot::Buried(point),
            Some(hit) => Spot::On(hit),
            None => Spot::Free(point),
        };
        let mut found = self.locate_spot(spot, up, range, |node| !is_afloat(node) && allows(node));
        let is_above_ground = |level: &Vec3| {
            (ray.origin - *level).dot(*up)
                < below.map_or(max_drop, |hit| hit.point.distance(ray.origin))
        };
        let afloat = scene.swim_level(point, *up).filter(is_above_ground).map_or(spot, Spot::Free);
        if !scene.waters.is_empty() {
            found.extend(
                self.locate_spot(afloat, up, range, |node| is_afloat(node) && allows(node)),
            );
            found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        }
        found
    }

    /// Lines of sight run at this height in metres, so that they clear any step that the agent can climb.
    fn sight_height(&self) -> f32 {
        self.scene.body.step_height() + 0.3 * self.scene.body.radius()
    }

    fn locate_spot(
        &self,
        spot: Spot,
        up: Dir3,
        range: f32,
        allows: impl Fn(&Node) -> bool,
    ) -> SmallVec<[GraphPoint; 2]> {
        let (scene, knee_height, mut found) =
            (&self.scene, self.sight_height(), SmallVec::<[GraphPoint; 2]>::new());
        let (point, below, is_buried) = match spot {
            Spot::On(hit) => (hit.point, Some(hit), false),
            Spot::Free(point) => (point, None, false),
            Spot::Buried(point) => (point, None, true),
        };
        let outside_disc =
            |node: &Node| (node.horizontal_offset(point).length() - node.disc_radius).max(0.0);
        let disc_distance = |node: &Node| {
            let tolerance = if node.is_open { scene.max_roughness() } else { 0.0 };
            vec2(outside_disc(node), (node.height_of(point).abs() - tolerance).max(0.0)).length()
        };
        let is_near = |node: &Node| {
            node.ground.distance_squared(point) <= (range + 1.5 * node.disc_radius).squared()
        };
        let mut candidates: Vec<_> = self
            .nodes_near(point, range + scene.max_disc_radius())
            .filter(|(_, node)| is_near(node) && allows(node))
            .map(|(id, node)| Candidate {
                id,
                disc_distance: disc_distance(node),
                center_distance_squared: node.ground.distance_squared(point),
            })
            .filter(|candidate| candidate.disc_distance <= range)
            .collect();
        candidates.sort_by(|a, b| {
            let by_center = a.center_distance_squared.total_cmp(&b.center_distance_squared);
            a.disc_distance.total_cmp(&b.disc_distance).then(by_center)
        });

        let standing = LazyCell::new(|| self.stand_on(below?, up));
        let (mut sight_tests, mut only_in_sight) = (0, SmallVec::<[GraphPoint; 2]>::new());
        let has_island_of = |points: &[GraphPoint], id| {
            points.iter().any(|it| self.island(it.node) == self.island(id))
        };
        for Candidate { id, disc_distance: distance, .. } in candidates {
            let node = &self.chunks[id];
            let offset = if node.is_open {
                node.horizontal_offset(point).clamp_length_max(node.disc_radius)
            } else {
                Vec3::ZERO
            };
            let on_disc = node.project_to_plane(node.ground + offset);
            let point_on_disc = |distance| GraphPoint {
                node: id,
                point: if node.medium == Medium::Surface {
                    on_disc
                } else {
                    self.snap_to_ground(on_disc, node.up)
                },
                distance,
            };
            if sight_tests == MAX_SIGHT_TESTS || has_island_of(&found, id) {
                continue;
            } else if is_buried || node.is_open && outside_disc(node) == 0.0 {
                found.push(point_on_disc(distance));
                continue;
            }
            sight_tests += 1;
            if !self.has_line_of_sight(point + up * knee_height, on_disc + node.up * knee_height) {
                continue;
            }
            // The node may be visible through a gap that is too narrow to pass, so confirm with a test walk.
            match standing.filter(|(body, _)| {
                distance < 2.0 * scene.cell_size() && self.can_walk_both_ways(*body, node)
            }) {
                Some((_, point)) => found.push(GraphPoint { node: id, point, distance }),
                None if !has_island_of(&only_in_sight, id) => {
                    let penalty = node.disc_radius.min(scene.cell_size());
                    only_in_sight.push(point_on_disc(distance + penalty))
                }
                None => {}
            }
        }
        only_in_sight.retain(|fallback| !has_island_of(&found, fallback.node));
        found.extend(only_in_sight);
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        found
    }

    /// Stands the agent on or beside a point of the ground. Returns its body, and the ground below that.
    fn stand_on(&self, hit: SurfaceHit, up: Dir3) -> Option<(WalkerBody, Vec3)> {
        let (scene, work) = (&self.scene, Work::default());
        let feet = ColliderAabb::new(hit.point, Vec3::splat(scene.cell_size()));
        let patch = Patch::around(scene, &work, feet, up);
        let stance = patch.stand(Ground { point: Vec3::ZERO, normal: hit.normal }, up, false)?;
        let origin = patch.origin + stance.feet() + stance.up * (0.5 * scene.body.height());
        Some((scene.body.with_up(stance.up).at(origin), patch.origin + stance.ground.point))
    }

    /// Whether the agent can walk from where it stands to `node`, and back.
    fn can_walk_both_ways(&self, standing: WalkerBody, node: &Node) -> bool {
        let mut ends = [standing, self.scene.body.with_up(node.up).at(node.origin())];
        if node.height_of(standing.feet()) > 0.0 {
            ends.reverse();
        }
        let [low, high] = &ends;
        self.scene.walk(low, high.position(), false).is_some()
            && self.scene.walk(high, low.position(), true).is_some()
    }

    /// Moves a point on a node's plane vertically onto the real ground, if there is any near it.
    pub fn snap_to_ground(&self, point: Vec3, up: Dir3) -> Vec3 {
        let range = 1.5 * self.scene.max_roughness();
        self.scene.ground_near(point, up, range).map_or(point, |hit| hit.point)
    }

    /// Whether an agent whose feet are at `point` is on a node's disc, or close to a node that has none. This casts no
    /// rays.
    pub fn is_walkable_at(&self, point: Vec3) -> bool {
        let min_radius = 0.4 * self.scene.cell_size();
        let tolerance = self.scene.max_roughness() + self.scene.body.step_height();
        let contains_point = |(_, node): (NodeId, &Node)| {
            let radius = node.disc_radius.max(min_radius);
            node.horizontal_offset(point).length_squared() <= radius.squared()
                && node.height_of(point).abs() <= tolerance
        };
        // The point's own chunk usually has the answer, so try that before the neighbours.
        self.nodes_near(point, 0.0).any(contains_point)
            || self.nodes_near(point, self.scene.max_disc_radius()).any(contains_point)
    }

    fn has_line_of_sight(&self, from: Vec3, to: Vec3) -> bool {
        Dir3::new_and_length(to - from).map_or(true, |(direction, length)| {
            self.scene.solids.cast_ray(Ray3d::new(from, direction), length).is_none()
        })
    }
}
