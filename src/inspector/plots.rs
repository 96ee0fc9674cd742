//! Draws the plots.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};
use egui_plot::{Line, LineStyle, Plot, PlotPoints, Points};
use planetwalk_movement::Lean;

use super::record::{Frame, Recording, WINDOW};

const COLORS: [Color32; 4] = [
    Color32::from_rgb(110, 190, 255),
    Color32::from_rgb(255, 175, 80),
    Color32::from_rgb(130, 220, 130),
    Color32::from_rgb(235, 135, 220),
];

/// A heading with the names of the lines in their colours, and a plot that spans at least `span`.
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

pub(crate) fn show(recording: &Recording, ui: &mut egui::Ui) {
    let now = recording.frames.back().map_or(0.0, |frame| frame.time);
    let series = |value: &dyn Fn(&Frame) -> Option<f32>| -> PlotPoints {
        let point = |frame: &Frame| Some([frame.time - now, value(frame)?.into()]);
        recording.frames.iter().filter_map(point).collect()
    };
    let over_time = |ui: &mut egui::Ui, title, lines: &[&str], span| {
        plot(ui, title, lines, span).include_x(-WINDOW).include_x(0.0).show_axes([false, true])
    };

    let names = ["manual", "strafe", "obstacle", "turn"];
    let leans = |lean: &Lean| [lean.manual, lean.strafe, lean.obstacle, lean.turn];
    over_time(ui, "Lean, °", &names, [-16.0, 16.0]).show(ui, |plot| {
        for (index, name) in names.into_iter().enumerate() {
            let points = series(&|frame| Some(leans(&frame.lean)[index].to_degrees()));
            plot.line(Line::new(name, points).color(COLORS[index]));
        }
    });
    over_time(ui, "Bob, cm", &["camera", "footsteps"], [-5.0, 0.0]).show(ui, |plot| {
        plot.line(Line::new("camera", series(&|frame| Some(-100.0 * frame.bob))).color(COLORS[0]));
        let steps = series(&|frame| frame.stepped.then_some(-100.0 * frame.bob));
        plot.points(Points::new("footsteps", steps).color(COLORS[1]).radius(2.5));
    });
    over_time(ui, "Speed, m/s", &[], [0.0, 8.0]).show(ui, |plot| {
        plot.line(Line::new("speed", series(&|frame| Some(frame.speed))).color(COLORS[0]));
    });

    let views = [("Last ball from above, m", Vec3::NEG_X), ("From the side, m", Vec3::Y)];
    for (title, across) in views {
        let flatten = |path: &[Vec3]| -> PlotPoints {
            path.iter().map(|point| [f64::from(-point.z), f64::from(point.dot(across))]).collect()
        };
        plot(ui, title, &["flown", "no spin"], [-1.0, 1.0]).show(ui, |plot| {
            if let Some(throw) = &recording.throw {
                plot.line(Line::new("flown", flatten(&throw.path)).color(COLORS[0]));
                let plain = Line::new("no spin", flatten(&throw.without_spin));
                plot.line(plain.color(COLORS[1]).style(LineStyle::dashed_dense()));
            }
        });
    }
}
