//! Assembles the stretches that a search has found into the sections of a path.

use bevy::prelude::*;

use super::{
    heuristic::convert,
    path::{PathSection, Waypoint},
};
use crate::{
    graph::Traversal,
    map::{GraphSet, Link, LinkKind},
};

/// Of two waypoints that are nearer than this many metres at a join, the second is left out.
const MIN_JOIN_LENGTH: f32 = 0.1;

/// A part of a path within one graph, and the link that follows it.
pub(super) struct Stretch {
    pub graph: usize,
    pub points: Vec<Waypoint>,
    pub link: Option<Link>,
}

/// Makes a section of each stretch, and fills in the remaining distances. A stretch that follows a join goes on in the
/// same section, so that an agent walks across without noticing.
pub(super) fn build_sections(
    graph_set: &GraphSet,
    poses: &[Isometry3d],
    stretches: Vec<Stretch>,
) -> Vec<PathSection> {
    let mut merged: Vec<(Stretch, bool)> = Vec::new();
    for stretch in stretches {
        match merged
            .last_mut()
            .filter(|(it, _)| it.link.is_some_and(|it| it.kind == LinkKind::Join))
        {
            Some((last, is_joined)) => {
                let turn = poses[last.graph].rotation.inverse() * poses[stretch.graph].rotation;
                for point in stretch.points {
                    let ground = convert(poses, point.ground, stretch.graph, last.graph);
                    if last
                        .points
                        .last()
                        .is_none_or(|it| it.ground.distance(ground) > MIN_JOIN_LENGTH)
                    {
                        last.points.push(Waypoint { ground, up: turn * point.up, ..point });
                    }
                }
                (last.link, *is_joined) = (stretch.link, true);
            }
            None => merged.push((stretch, false)),
        }
    }
    let mut remaining = 0.0;
    for (stretch, _) in merged.iter_mut().rev() {
        let mut next = None;
        remaining += stretch.link.map_or(0.0, |link| link.cost);
        for point in stretch.points.iter_mut().rev() {
            remaining += next.replace(point.ground).map_or(0.0, |next| point.ground.distance(next));
            point.remaining = remaining;
        }
    }
    Vec::from_iter(merged.into_iter().map(|(Stretch { graph, points, link }, is_joined)| {
        PathSection {
            area: graph_set.graphs[graph].area,
            points,
            link: link.and_then(|link| link.entity()),
            traversal: link.map_or(Traversal::Walk, |link| link.traversal),
            is_joined,
        }
    }))
}
