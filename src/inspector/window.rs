//! Shows the settings panel and the plots in egui windows.

use bevy::{
    prelude::*,
    window::{CursorOptions, PrimaryWindow},
};
use bevy_egui::{EguiContext, PrimaryEguiContext, egui};
use planetwalk_camera::Cameras;
use planetwalk_inspector::Panel;

use super::{
    gizmos::InspectorGizmos, input_focus, plot_data::PlotData, plots, settings::Inspector,
};

/// The widths that the two windows open with, in points.
const PANEL_WIDTH: f32 = 370.0;
const PLOTS_WIDTH: f32 = 300.0;

/// The room that a window's title bar and frame take, in points.
const WINDOW_FRAME: egui::Vec2 = egui::vec2(16.0, 50.0);

/// Shows the "Inspector" and "Plots" windows while the inspector is open.
pub(super) fn show(world: &mut World) {
    let mut inspector = world.resource::<Inspector>().clone();
    if !inspector.open {
        return;
    }
    let mut contexts = world.query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>();
    let Ok(context) = contexts.single_mut(world).map(|mut context| context.get_mut().clone())
    else {
        return;
    };
    let mut cursors = world.query_filtered::<&CursorOptions, With<PrimaryWindow>>();
    // While the cursor is captured for mouse look, the windows stay visible but take no clicks or typing.
    let is_playing = cursors.iter(world).any(input_focus::is_cursor_captured);
    if is_playing {
        context.memory_mut(egui::Memory::stop_text_input);
    }
    let screen = context.content_rect().shrink(8.0);
    // Where the windows don't fit side by side, the plots go below the panel.
    let is_stacked = screen.width() < PANEL_WIDTH + PLOTS_WIDTH + 2.0 * WINDOW_FRAME.x;
    let (panel_area, plots_area) = if is_stacked && inspector.plots {
        screen.split_top_bottom_at_fraction(0.65)
    } else {
        (screen, screen)
    };
    egui::Window::new("Inspector")
        .open(&mut inspector.open)
        .interactable(!is_playing)
        .default_pos(panel_area.left_top())
        .default_size([PANEL_WIDTH, panel_area.height() - WINDOW_FRAME.y])
        .show(&context, |ui| inspector_ui(world, ui));
    // The panel's "Plots" checkbox writes to the resource, so read that value back into the copy.
    inspector.plots = world.resource::<Inspector>().plots;
    egui::Window::new("Plots")
        .open(&mut inspector.plots)
        .interactable(!is_playing)
        .pivot(egui::Align2::RIGHT_TOP)
        .default_pos(plots_area.right_top())
        .default_size([PLOTS_WIDTH, plots_area.height() - WINDOW_FRAME.y])
        .vscroll(true)
        .show(&context, |ui| plots::show(world.resource::<PlotData>(), ui));
    world.resource_mut::<Inspector>().set_if_neq(inspector);
}

/// Draws the settings panel's contents into `ui`, for a game that wants them in an egui window of its own.
pub fn inspector_ui(world: &mut World, ui: &mut egui::Ui) {
    let panel = Panel {
        tools: |world, ui| _ = ui.checkbox(&mut world.resource_mut::<Inspector>().plots, "Plots"),
        views: |world, ui| {
            ui.collapsing("Gizmos", |ui| {
                world.resource_mut::<InspectorGizmos>().show_checkboxes(ui);
                #[cfg(feature = "navigation")]
                world.resource_mut::<super::nav_gizmos::NavGizmos>().show_checkboxes(ui);
            });
        },
        first_section: "Walker",
        comes_first: |world, entity| world.get::<Cameras>(entity).is_some(),
    };
    panel.show(world, ui);
}
