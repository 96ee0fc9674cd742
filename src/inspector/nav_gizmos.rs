//! Draws navigation graphs and paths.

use bevy::{color::palettes::tailwind::*, prelude::*};
use bevy_egui::egui;
use planetwalk_navigation::{NavGraph, NavLink, NavQuery, NavigationPlugin, NavigatorState};

/// Edges are drawn within this many metres of a camera.
const RANGE: f32 = 45.0;
/// Lines are drawn this share of the way to the camera, or the ground would hide them.
const NEARER: f32 = 0.02;

/// What is drawn of navigation, whether or not the panel is open. Default: nothing.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NavGizmos {
    /// The graph round the camera, and the links.
    pub graph: bool,
    /// Each navigator's path.
    pub paths: bool,
}

impl NavGizmos {
    pub(super) fn toggles(&mut self, ui: &mut egui::Ui) {
        ui.checkbox(&mut self.graph, "Navigation graph and links");
        ui.checkbox(&mut self.paths, "Navigators' paths");
    }
}

pub(super) fn install(app: &mut App) {
    if app.is_plugin_added::<NavigationPlugin>() {
        let draw = (
            draw_graph.run_if(|shown: Res<NavGizmos>| shown.graph),
            draw_paths.run_if(|shown: Res<NavGizmos>| shown.paths),
        );
        app.add_systems(PostUpdate, draw.chain().after(TransformSystems::Propagate));
    }
}

fn draw_graph(
    (graphs, links): (Query<(&NavGraph, &GlobalTransform)>, Query<(&NavLink, &GlobalTransform)>),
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
}

fn draw_paths(
    navigators: Query<(&NavigatorState, &GlobalTransform)>,
    nav: NavQuery,
    cameras: Query<&GlobalTransform, With<Camera3d>>,
    mut gizmos: Gizmos,
) {
    let Some(eye) = cameras.iter().next().map(GlobalTransform::translation) else {
        return;
    };
    for (navigator, pose) in &navigators {
        let points = [pose.translation()].into_iter().chain(nav.path_of(navigator).points);
        // Over the graph's lines.
        gizmos.linestrip(points.map(|point| point.lerp(eye, 2.0 * NEARER)), YELLOW_300);
    }
}
