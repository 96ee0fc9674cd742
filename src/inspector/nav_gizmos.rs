//! Draws navigation graphs and paths.

use bevy::{color::palettes::tailwind::*, prelude::*};
use planetwalk_navigation::{NavGraph, NavLink, NavQuery, NavigatorState};

/// Edges are drawn within this many metres of a camera.
const RANGE: f32 = 45.0;
/// Lines are drawn this share of the way to the camera, or the ground would hide them.
const NEARER: f32 = 0.02;

pub(super) fn draw_navigation(
    (graphs, links): (Query<(&NavGraph, &GlobalTransform)>, Query<(&NavLink, &GlobalTransform)>),
    (navigators, nav): (Query<(&NavigatorState, &GlobalTransform)>, NavQuery),
    (cameras, places): (Query<&GlobalTransform, With<Camera3d>>, Query<&GlobalTransform>),
    mut gizmos: Gizmos,
) {
    let Some(eye) = cameras.iter().next().map(GlobalTransform::translation) else {
        return;
    };
    let shown = |point: Vec3| point.lerp(eye, NEARER);
    for (graph, pose) in &graphs {
        let pose = pose.to_isometry();
        for [from, to] in graph.edges_near(pose.inverse_transform_point(eye).into(), RANGE) {
            gizmos.line(shown(pose * from), shown(pose * to), CYAN_300.with_alpha(0.35));
        }
    }
    for (link, start) in &links {
        if let Ok(end) = places.get(link.end) {
            gizmos.arrow(start.translation(), end.translation(), VIOLET_400).with_tip_length(0.5);
        }
    }
    for (navigator, pose) in &navigators {
        let points = [pose.translation()].into_iter().chain(nav.path_of(navigator).points);
        gizmos.linestrip(points.map(|point| shown(shown(point))), YELLOW_300);
    }
}
