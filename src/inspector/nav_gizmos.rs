//! Debug gizmos for pathfinding: navigation graphs, links and paths.

use bevy::{color::palettes::tailwind::*, prelude::*};
use bevy_egui::egui;
use planetwalk_navigation::{NavGraph, NavLink, NavQuery, NavigationPlugin, NavigatorState};

/// Graph edges are drawn within this many metres of the camera.
const DRAW_DISTANCE: f32 = 45.0;
/// Lines are moved toward the camera by this fraction of their distance, so that the ground doesn't hide them.
const DEPTH_BIAS: f32 = 0.02;

/// Which debug gizmos are drawn for pathfinding, whether or not the panel is open. Default: none.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(alias = "navmesh debug draw")]
pub struct NavGizmos {
    /// Draws the navigation graph near the camera, and every `NavLink`.
    pub graph: bool,
    /// Draws each navigator's current path.
    pub paths: bool,
}

impl NavGizmos {
    pub(super) fn show_checkboxes(&mut self, ui: &mut egui::Ui) {
        ui.checkbox(&mut self.graph, "Navigation graph and links");
        ui.checkbox(&mut self.paths, "Navigators' paths");
    }
}

/// Adds the systems that draw the navigation gizmos, if the game has `NavigationPlugin`.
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
    graphs: Query<(&NavGraph, &GlobalTransform)>,
    links: Query<(&NavLink, &GlobalTransform)>,
    cameras: Query<&GlobalTransform, With<Camera3d>>,
    transforms: Query<&GlobalTransform>,
    mut gizmos: Gizmos,
) {
    let Some(eye) = cameras.iter().next().map(GlobalTransform::translation) else {
        return;
    };
    let biased = |point: Vec3| point.lerp(eye, DEPTH_BIAS);
    for (graph, pose) in &graphs {
        let pose = pose.to_isometry();
        for [from, to] in graph.edges_near(pose.inverse_transform_point(eye).into(), DRAW_DISTANCE)
        {
            gizmos.line(biased(pose * from), biased(pose * to), CYAN_300.with_alpha(0.35));
        }
    }
    for (link, start) in &links {
        if let Ok(end) = transforms.get(link.end) {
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
        // Use twice the bias, so that paths are drawn over the graph's lines.
        gizmos.linestrip(points.map(|point| point.lerp(eye, 2.0 * DEPTH_BIAS)), YELLOW_300);
    }
}
