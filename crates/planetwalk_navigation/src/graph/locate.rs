//! Finds where on a graph a point is.

use std::cell::LazyCell;

use bevy::{math::FloatPow, prelude::*};
use smallvec::SmallVec;

use super::{
    nodes::{Graph, Node, NodeId},
    site::Stand,
};

/// A point is let down to the ground from up to this many of the walker's heights.
const DROP: f32 = 2.0;
/// No more nodes than this are looked at from a point that is on none's disc.
const MOST_LOOKS: usize = 48;

/// A place where a walker can stand, and the node that it gets onto the graph by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    pub node: NodeId,
    pub point: Vec3,
    /// How far that is from what was asked for.
    pub gap: f32,
}

impl Graph {
    /// The nearest spot within `reach` on each island, the nearest first. Those behind a wall don't count, unless
    /// the point is inside something.
    pub fn locate(&self, point: Vec3, reach: f32) -> SmallVec<[Spot; 2]> {
        let (site, mut spots) = (&self.site, SmallVec::<[Spot; 2]>::new());
        let Some(up) = site.up_at(point).filter(|_| point.is_finite()) else {
            return spots;
        };
        let knee = site.body.step_height() + 0.3 * site.body.radius();
        let ray = Ray3d::new(point + up * (0.5 * knee), -up);
        let under = site.solids.cast_ray(ray, DROP * site.body.height());
        let is_buried = under.is_some_and(|hit| hit.point == ray.origin);
        let point = under.filter(|_| !is_buried).map_or(point, |hit| hit.point);

        let beside = |node: &Node| (node.flat_to(point).length() - node.room).max(0.0);
        let gap = |node: &Node| {
            let slack = if node.is_open { site.roughness() } else { 0.0 };
            vec2(beside(node), (node.height_of(point).abs() - slack).max(0.0)).length()
        };
        let is_near = |node: &Node| {
            node.ground.distance_squared(point) <= (reach + 1.5 * node.room).squared()
        };
        let near =
            self.nodes_near(point, reach.max(site.chunk_side())).filter(|(_, node)| is_near(node));
        let near = near.map(|(id, node)| (gap(node), node.ground.distance_squared(point), id));
        let mut near = Vec::from_iter(near.filter(|(gap, ..)| *gap <= reach));
        near.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));

        let stand = LazyCell::new(|| site.stand_on(under.filter(|_| !is_buried)?, up));
        let (mut looks, mut only_seen) = (0, SmallVec::<[Spot; 2]>::new());
        let is_known =
            |spots: &[Spot], id| spots.iter().any(|it| self.island(it.node) == self.island(id));
        for (gap, _, id) in near {
            let node = &self.chunks[id];
            let edge = if node.is_open {
                node.flat_to(point).clamp_length_max(node.room)
            } else {
                Vec3::ZERO
            };
            let on_disc = node.on_plane(node.ground + edge);
            let spot = |gap| Spot { node: id, point: self.on_ground(on_disc, node.up), gap };
            if looks == MOST_LOOKS || is_known(&spots, id) {
                continue;
            } else if is_buried || node.is_open && beside(node) == 0.0 {
                spots.push(spot(gap));
                continue;
            }
            looks += 1;
            if !self.sees(point + up * knee, on_disc + node.up * knee) {
                continue;
            }
            // It may be seen through a gap that is too narrow to pass.
            match stand
                .as_ref()
                .filter(|stand| gap < 2.0 * site.cell() && self.can_walk(stand, node))
            {
                Some(stand) => spots.push(Spot { node: id, point: stand.ground.point, gap }),
                None if !is_known(&only_seen, id) => {
                    only_seen.push(spot(gap + node.room.min(site.cell())))
                }
                None => {}
            }
        }
        only_seen.retain(|spot| !is_known(&spots, spot.node));
        spots.extend(only_seen);
        spots.sort_by(|a, b| a.gap.total_cmp(&b.gap));
        spots
    }

    /// Whether a walker gets from where it stands to a node, and back.
    fn can_walk(&self, stand: &Stand, node: &Node) -> bool {
        let ends = [stand.body, self.site.body.with_up(node.up).at(node.origin())];
        [(0, 1), (1, 0)]
            .iter()
            .all(|&(from, to)| self.site.walk_carefully(&ends[from], ends[to].position()).is_some())
    }

    /// A point on a node's plane, moved to the real ground.
    pub fn on_ground(&self, point: Vec3, up: Dir3) -> Vec3 {
        self.site.ground_near(point, up, 1.5 * self.site.roughness()).map_or(point, |hit| hit.point)
    }

    /// Whether the graph has room for a walker whose feet are at `point`.
    pub fn has_room_at(&self, point: Vec3) -> bool {
        let (cell, slack) =
            (self.site.cell(), self.site.roughness() + self.site.body.step_height());
        let holds = |(_, node): (NodeId, &Node)| {
            node.flat_to(point).length_squared() <= node.room.max(0.4 * cell).squared()
                && node.height_of(point).abs() <= slack
        };
        self.nodes_near(point, 0.0).any(holds)
            || self.nodes_near(point, 0.5 * self.site.chunk_side()).any(holds)
    }

    fn sees(&self, from: Vec3, to: Vec3) -> bool {
        Dir3::new_and_length(to - from).map_or(true, |(way, length)| {
            self.site.solids.cast_ray(Ray3d::new(from, way), length).is_none()
        })
    }
}
