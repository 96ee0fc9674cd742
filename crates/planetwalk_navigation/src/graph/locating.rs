//! Finds where on a graph a point is.

use bevy::{math::FloatPow, prelude::*};
use smallvec::SmallVec;

use super::nodes::{Graph, Node, NodeId};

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

        let mut looks = 0;
        for (gap, _, id) in near {
            if looks == MOST_LOOKS || spots.iter().any(|it| self.island(it.node) == self.island(id))
            {
                continue;
            }
            let node = &self.chunks[id];
            let mut on_disc =
                node.on_plane(node.ground + node.flat_to(point).clamp_length_max(node.room));
            if !(is_buried || node.is_open && beside(node) == 0.0) {
                looks += 1;
                if !self.sees(point + up * knee, on_disc + node.up * knee) {
                    continue;
                }
                // Between the nodes beside a wall there may be room that is nearer still.
                let stand =
                    under.filter(|_| gap < site.cell()).and_then(|it| site.stand_on(it, up));
                on_disc = stand.map_or(on_disc, |stand| stand.ground.point);
            }
            let is_own = gap == 0.0 && under.is_some() && !is_buried;
            spots.push(Spot {
                node: id,
                point: if is_own { point } else { self.on_ground(on_disc, node.up) },
                gap,
            });
        }
        spots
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
