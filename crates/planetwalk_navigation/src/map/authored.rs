//! Projects a game's [`NavLink`](crate::NavLink)s onto the graphs, and finds out which of them lead along a ladder.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_core::Lineage;
use planetwalk_movement::WalkerQuery;
use planetwalk_moves::Climbable;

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
    pub fn resolve(&self, map: &NavMap, ladders: &Ladders) -> Vec<Link> {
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
                    false if ladders.lead_between(map, from, to) => Traversal::Climb,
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

/// Finds the ladders in the live world.
#[derive(SystemParam)]
pub(crate) struct Ladders<'w, 's> {
    pub walkers: WalkerQuery<'w, 's>,
    marked: Query<'w, 's, (), With<Climbable>>,
    parents: Query<'w, 's, &'static ChildOf, Without<RigidBody>>,
}

impl Ladders<'_, '_> {
    pub fn is_climbable(&self, collider: Entity) -> bool {
        self.parents.lineage(collider).any(|entity| self.marked.contains(entity))
    }

    /// Whether two positions are at the bottom and the top of a ladder.
    fn lead_between(&self, map: &NavMap, from: Location, to: Location) -> bool {
        let scene = &map.graph_set.graph(from.graph).scene;
        let up = map.pose_of(from.graph).rotation * map.graph_set.node(from.key()).up;
        let [from, to] = [from, to].map(|end| map.pose_of(end.graph) * end.at.point);
        let (rise, run) = ((to - from).dot(*up), (to - from).reject_from_normalized(*up).length());
        let body = scene.body.with_up(up).at(from.midpoint(to));
        let reach = LADDER_REACH * body.radius();
        !self.marked.is_empty()
            && rise.abs() > (0.5 * run).max(2.0 * body.step_height())
            && !self.walkers.surfaces(&body, reach, |it| self.is_climbable(it)).is_empty()
    }
}
