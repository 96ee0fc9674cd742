//! Projects a game's [`NavLink`](crate::NavLink)s onto the graphs, and finds out which of them lead along a ladder.

use bevy::prelude::*;
use planetwalk_moves::ClimbableSurfaces;

use super::{
    links::{Link, LinkKind, LinkSource},
    location::Location,
    nav_map::NavMap,
};
use crate::graph::{Medium, Node, Traversal};

/// The upper limit of a link's finite cost, in metres.
const MAX_LINK_COST: f32 = 1e6;
/// A link leads along a ladder if its middle is within this many agent radii of one.
const LADDER_REACH: f32 = 3.0;

impl LinkSource {
    /// Projects the link onto the map's graphs, once for each direction and for each agent size at its start.
    pub fn resolve(&self, map: &NavMap, ladders: &ClimbableSurfaces) -> Vec<Link> {
        let (Self { entity, link, .. }, mut links) = (*self, Vec::new());
        let [Some(start), Some(end)] = self.ends else { return links };
        let [Some(from), Some(to)] = [start, end].map(|it| map.to_world(it)) else { return links };
        let cost = link.cost.filter(|cost| *cost >= 0.0).unwrap_or(from.distance(to));
        if cost == f32::INFINITY {
            return links;
        }
        let (cost, kind) =
            (cost.min(MAX_LINK_COST), LinkKind::Authored { entity, layers: link.layers });
        let mut radii = Vec::from_iter(map.areas_at(from).map(|area| area.agent_radius));
        radii.sort_by(f32::total_cmp);
        radii.dedup();
        for radius in radii {
            let mut previous = None;
            // An end in deep water is at the surface for swimmers, and on the bed for the others.
            for shunned in [Medium::Surface, Medium::Submerged] {
                let allows = |_: usize, node: &Node| node.medium != shunned;
                let ends = [start, end].map(|it| map.locate(it, radius, allows).first().copied());
                let [Some(from), Some(to)] = ends else { continue };
                if previous.replace(ends) == Some(ends) {
                    continue;
                }
                let traversal = match link.jump {
                    true => Traversal::Jump,
                    false if is_along_ladder(ladders, map, from, to) => Traversal::Climb,
                    false => Traversal::Walk,
                };
                let forward = Link { kind, from, to, traversal, cost };
                links.push(forward);
                links.extend(link.is_two_way.then_some(Link { from: to, to: from, ..forward }));
            }
        }
        links
    }
}

/// Whether two positions are at the bottom and the top of a ladder.
fn is_along_ladder(
    ladders: &ClimbableSurfaces,
    map: &NavMap,
    from: Location,
    to: Location,
) -> bool {
    let scene = &map.graph_set.graph(from.graph).scene;
    let up = map.pose_of(from.graph).rotation * map.graph_set.node(from.key()).up;
    let [from, to] = [from, to].map(|end| map.pose_of(end.graph) * end.at.point);
    let (rise, run) = ((to - from).dot(*up), (to - from).reject_from_normalized(*up).length());
    let body = scene.body.with_up(up).at(from.midpoint(to));
    let reach = LADDER_REACH * body.radius();
    !ladders.is_empty()
        && rise.abs() > (0.5 * run).max(2.0 * body.step_height())
        && !ladders.query.surfaces(&body, reach, |it| ladders.is_climbable(it)).is_empty()
}
