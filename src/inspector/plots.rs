//! Draws the inspector's plots: a walker's lean, head bob and speed, and the trajectory of the latest ball.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};
use egui_plot::{Line, LineStyle, Plot, PlotPoints, Points};
use planetwalk_movement::Lean;

use super::plot_data::{HISTORY_DURATION, PlotData, WalkerSample};

/// The colours of a plot's lines, in order.
const COLORS: [Color32; 4] = [
    Color32::from_rgb(110, 190, 255),
    Color32::from_rgb(255, 175, 80),
    Color32::from_rgb(130, 220, 130),
    Color32::from_rgb(235, 135, 220),
];

/// Shows a heading with the name of each line in its colour, and returns a plot whose Y axis covers at least `span`.
fn plot<'a>(ui: &mut egui::Ui, title: &'static str, lines: &[&str], span: [f64; 2]) -> Plot<'a> {
    ui.horizontal_wrapped(|ui| {
        ui.strong(title);
        for (name, color) in lines.iter().zip(COLORS) {
            ui.colored_label(color, *name);
        }
    });
    Plot::new(title)
        .height(92.0)
        .include_y(span[0])
        .include_y(span[1])
        .y_axis_min_width(24.0)
        .y_grid_spacer(egui_plot::log_grid_spacer(5))
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
}

/// Draws all the plots, one below the other.
pub(crate) fn show(data: &PlotData, ui: &mut egui::Ui) {
    let now = data.samples.back().map_or(0.0, |sample| sample.time);
    let series = |value: &dyn Fn(&WalkerSample) -> Option<f32>| -> PlotPoints {
        let point = |sample: &WalkerSample| Some([sample.time - now, value(sample)?.into()]);
        data.samples.iter().filter_map(point).collect()
    };
    let over_time = |ui: &mut egui::Ui, title, lines: &[&str], span| {
        plot(ui, title, lines, span)
            .include_x(-HISTORY_DURATION)
            .include_x(0.0)
            .show_axes([false, true])
    };

    let names = ["manual", "strafe", "obstacle", "turn"];
    let leans = |lean: &Lean| [lean.manual, lean.strafe, lean.obstacle, lean.turn];
    over_time(ui, "Lean, °", &names, [-16.0, 16.0]).show(ui, |plot| {
        for (index, name) in names.into_iter().enumerate() {
            let points = series(&|sample| Some(leans(&sample.lean)[index].to_degrees()));
            plot.line(Line::new(name, points).color(COLORS[index]));
        }
    });
    over_time(ui, "Bob, cm", &["camera", "footsteps"], [-5.0, 0.0]).show(ui, |plot| {
        plot.line(
            Line::new("camera", series(&|sample| Some(-100.0 * sample.bob))).color(COLORS[0]),
        );
        let steps = series(&|sample| sample.has_footstep.then_some(-100.0 * sample.bob));
        plot.points(Points::new("footsteps", steps).color(COLORS[1]).radius(2.5));
    });
    over_time(ui, "Speed, m/s", &[], [0.0, 8.0]).show(ui, |plot| {
        plot.line(Line::new("speed", series(&|sample| Some(sample.speed))).color(COLORS[0]));
    });

    let views = [("Last ball from above, m", Vec3::NEG_X), ("From the side, m", Vec3::Y)];
    for (title, vertical_axis) in views {
        let flatten = |path: &[Vec3]| -> PlotPoints {
            path.iter()
                .map(|point| [f64::from(-point.z), f64::from(point.dot(vertical_axis))])
                .collect()
        };
        plot(ui, title, &["flown", "no spin"], [-1.0, 1.0]).show(ui, |plot| {
            if let Some(trajectory) = &data.trajectory {
                plot.line(Line::new("flown", flatten(&trajectory.path)).color(COLORS[0]));
                let without_spin = Line::new("no spin", flatten(&trajectory.without_spin));
                plot.line(without_spin.color(COLORS[1]).style(LineStyle::dashed_dense()));
            }
        });
    }
}
