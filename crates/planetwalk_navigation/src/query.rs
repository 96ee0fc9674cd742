//! Questions that a game can ask of the graphs.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, math::FloatPow, prelude::*};
use pathfinding::prelude::dijkstra_reach;
use planetwalk_collision::WorldPoses;

use crate::{
    NavGraph, NavPath, NavigatorState,
    atlas::{Atlas, Place},
    graph::NodeId,
    maps::Maps,
    path::{Leg, Waypoint},
    search::{Found, Search},
};

/// No ground is looked for further away than this many chunks: 64 m for a default walker.
const FURTHEST: f32 = 16.0;

/// Asks all [`NavGraph`]s, with their links. Points are in the world, as of the latest tick, and on or near the
/// ground. Each answer comes at once, however long that takes. Where areas for several sizes overlap, the smallest
/// answers.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_navigation::*};
/// fn wander(nav: NavQuery, mut herd: Query<(&Transform, &mut Navigator, &NavigatorState)>, time: Res<Time>) {
///     for (pose, mut navigator, state) in &mut herd {
///         let seed = time.elapsed().as_micros() as u64;
///         if state.status() != NavStatus::Moving
///             && let Some(goal) = nav.random_point(pose.translation, 20.0, seed)
///         {
///             navigator.goal = NavGoal::Point(goal);
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(wander);
/// ```
#[derive(SystemParam)]
pub struct NavQuery<'w, 's> {
    maps: Res<'w, Maps>,
    poses: WorldPoses<'w, 's>,
}

/// The path between the first two places that are joined.
fn find_way(atlas: &Arc<Atlas>, starts: &[Place], goals: &[Place]) -> Option<Vec<Leg>> {
    let (from, to) = atlas.first_joined(starts, goals)?;
    match Search::new(atlas.clone(), from, to, Vec::new()).advance(u32::MAX) {
        Found::Way(legs) => Some(legs),
        _ => None,
    }
}

fn on_ground(atlas: &Atlas, area: Entity, point: &Waypoint) -> Vec3 {
    let graph = atlas.graphs.iter().find(|(entity, _)| *entity == area);
    graph
        .zip(Dir3::new(point.up).ok())
        .map_or(point.ground, |((_, graph), up)| graph.0.on_ground(point.ground, up))
}

impl NavQuery<'_, '_> {
    fn pose(&self, area: Entity) -> Isometry3d {
        self.poses.get(area).0.to_isometry()
    }

    /// A path from one point to the other, if there is one.
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<NavPath> {
        let [starts, goals] = [from, to].map(|point| self.maps.locate(point, 0.0));
        let legs = find_way(&self.maps.atlas, &starts, &goals)?;
        Some(NavPath::along(&legs, |area, point| {
            self.pose(area) * on_ground(&self.maps.atlas, area, point)
        }))
    }

    /// The nearest place to stand, within `reach` metres and at most about 60.
    pub fn nearest(&self, point: Vec3, reach: f32) -> Option<Vec3> {
        let found = self.maps.atlas.graphs.iter().filter_map(|(area, graph)| {
            let pose = self.pose(*area);
            Some(pose * graph.nearest(pose.inverse_transform_point(point).into(), reach)?)
        });
        found.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
    }

    /// A place that is about `reach` metres' walk from a point or less, without links. The same `seed` gives the same.
    pub fn random_point(&self, from: Vec3, reach: f32, seed: u64) -> Option<Vec3> {
        let place = *self.maps.locate(from, 0.0).first()?;
        let (area, graph) = &self.maps.atlas.graphs[place.graph];
        Some(self.pose(*area) * graph.random_point(place.spot.point, reach, seed)?)
    }

    /// What is left of a navigator's path.
    pub fn path_of(&self, navigator: &NavigatorState) -> NavPath {
        let path = NavPath::along(&navigator.legs_left(), |area, it| {
            self.pose(area) * on_ground(&self.maps.atlas, area, it)
        });
        NavPath { length: navigator.remaining().unwrap_or(0.0), ..path }
    }
}

/// The same questions for one graph, in its own frame and without links.
impl NavGraph {
    /// See [`NavQuery::path`].
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<NavPath> {
        let atlas =
            Arc::new(Atlas { graphs: vec![(Entity::PLACEHOLDER, self.clone())], ..default() });
        let [starts, goals] = [from, to].map(|point| Vec::from_iter(atlas.locate(0, point)));
        Some(NavPath::along(&find_way(&atlas, &starts, &goals)?, |area, point| {
            on_ground(&atlas, area, point)
        }))
    }

    /// See [`NavQuery::nearest`].
    pub fn nearest(&self, point: Vec3, reach: f32) -> Option<Vec3> {
        let reach = reach.min(FURTHEST * self.0.site.chunk_side());
        self.0.locate(point, reach).first().map(|spot| spot.point)
    }

    /// The nearest place to `point`, within `reach` metres, that can be walked to `from` another.
    pub fn nearest_reachable(&self, from: Vec3, point: Vec3, reach: f32) -> Option<Vec3> {
        let (graph, reach) = (&self.0, reach.min(FURTHEST * self.0.site.chunk_side()));
        let island = graph.island(graph.locate(from, graph.site.body.height()).first()?.node);
        graph
            .locate(point, reach)
            .iter()
            .find(|spot| graph.island(spot.node) == island)
            .map(|spot| spot.point)
    }

    /// See [`NavQuery::random_point`].
    pub fn random_point(&self, from: Vec3, reach: f32, seed: u64) -> Option<Vec3> {
        let (graph, mut random) = (&self.0, fastrand::Rng::with_seed(seed));
        let start = *graph.locate(from, graph.site.body.height()).first()?;
        let millimetres = |metres: f32| (1000.0 * metres) as u64;
        let onward = |id: &NodeId| {
            let (from, edges) = (graph.chunks[*id].ground, graph.chunks.edges(*id).iter());
            edges.map(move |edge| {
                (edge.to, millimetres(from.distance(graph.chunks[edge.to].ground)))
            })
        };
        // Each node is chosen by the area of its cell.
        let (mut area, mut chosen) = (0.0, start.node);
        for reached in
            dijkstra_reach(&start.node, onward).take_while(|it| it.total_cost <= millimetres(reach))
        {
            let own = graph.chunks[reached.node].size.squared();
            area += own;
            chosen = if random.f32() * area <= own { reached.node } else { chosen };
        }
        let (node, (right, ahead)) =
            (&graph.chunks[chosen], graph.chunks[chosen].up.any_orthonormal_pair());
        let out = Vec2::from_angle(std::f32::consts::TAU * random.f32())
            * random.f32().sqrt()
            * 0.5
            * node.room;
        let point = node.ground + right * out.x + ahead * out.y;
        let way = (point - start.point).reject_from_normalized(*node.up);
        // A short reach may end on the first disc.
        let point = if chosen == start.node {
            start.point + way.clamp_length_max(reach.max(0.0))
        } else {
            point
        };
        Some(graph.on_ground(node.on_plane(point), node.up))
    }
}
