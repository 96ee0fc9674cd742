//! The controls, the line about the ball, and a dot to aim with.

use bevy::{prelude::*, window::PrimaryWindow};
use bevy_planetwalk::prelude::*;
use leafwing_input_manager::prelude::*;
use planetwalk_scenery::palette;

use super::{
    controls::{Action, HELP},
    pitch::Goal,
    throwing::Choice,
};

/// For how many seconds the line about the ball stays after it has changed.
const STATUS_SECONDS: f32 = 5.0;

/// The pixels that the checklist takes at the left, with a margin on each side.
const CHECKLIST_WIDTH: f32 = 334.0;

/// The smallest window in which the controls fit beside the checklist, and the smallest in which they fit above it.
const SIDE_BY_SIDE: Vec2 = vec2(620.0, 340.0);
const STACKED: Vec2 = vec2(CHECKLIST_WIDTH, 580.0);

/// How much of the overlay is shown. H goes through these in turn.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Overlay {
    #[default]
    Usual,
    Help,
    Off,
}

/// Which overlays a part belongs to.
#[derive(Component)]
pub(super) struct ShownIn(pub &'static [Overlay]);

#[derive(Component)]
struct Status;

/// A panel that lists controls. [`fit_to_window`] places it.
#[derive(Component)]
struct Controls;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_hud)
        .add_systems(Update, (toggle_help, write_status, fit_to_window));
}

pub(super) fn panel(place: Node) -> impl Bundle {
    let node = Node {
        position_type: PositionType::Absolute,
        padding: UiRect::axes(px(10), px(6)),
        border_radius: BorderRadius::all(px(6)),
        ..place
    };
    (node, BackgroundColor(Color::BLACK.with_alpha(0.85)))
}

fn spawn_hud(mut commands: Commands) {
    let column = |index: usize, color| {
        (
            Text(HELP.map(|row| row[index]).join("\n")),
            TextFont::from_font_size(12.0),
            TextColor(color),
        )
    };
    commands.spawn((
        Controls,
        ShownIn(&[Overlay::Help]),
        panel(Node { right: px(12), bottom: px(12), column_gap: px(12), ..default() }),
        children![column(0, palette::SNOW), column(1, palette::GOLD), column(2, palette::CYAN)],
    ));
    commands.spawn((
        Controls,
        ShownIn(&[Overlay::Usual]),
        panel(Node { right: px(12), bottom: px(12), ..default() }),
        children![(
            Text::new("V: camera   T: pick up   Click: throw   H: all controls"),
            TextFont::from_font_size(13.0)
        )],
    ));
    commands.spawn((
        panel(Node { left: px(12), top: px(12), ..default() }),
        children![(Status, Text::default(), TextFont::from_font_size(14.0))],
    ));
    let dot = Node {
        width: px(4),
        height: px(4),
        margin: UiRect::all(auto()),
        border_radius: BorderRadius::MAX,
        ..default()
    };
    let shown = ShownIn(&[Overlay::Usual, Overlay::Help]);
    commands.spawn((shown, dot, BackgroundColor(Color::WHITE.with_alpha(0.7))));
}

/// Keeps the panels apart in a small window. The controls go beside the checklist or above it, whichever has more room,
/// and everything shrinks where neither has enough.
fn fit_to_window(
    window: Single<&Window, (With<PrimaryWindow>, Changed<Window>)>,
    mut controls: Query<&mut Node, With<Controls>>,
    mut ui_scale: If<ResMut<UiScale>>,
) {
    let [beside, above] = [SIDE_BY_SIDE, STACKED]
        .map(|needed| (window.size() / needed).min_element().clamp(0.1, 1.0));
    let scale = beside.max(above);
    if ui_scale.0.0 != scale {
        ui_scale.0.0 = scale;
    }
    let width = window.width() / scale - 12.0;
    let (top, bottom, max_width) = if beside >= above {
        (auto(), px(12), px(width - CHECKLIST_WIDTH))
    } else {
        // Below the line about the ball, which may wrap once.
        (px(66), auto(), px(width - 12.0))
    };
    for mut node in &mut controls {
        let placed = Node { top, bottom, max_width, ..node.clone() };
        node.set_if_neq(placed);
    }
}

fn toggle_help(
    actions: Single<&ActionState<Action>>,
    mut parts: Query<(&ShownIn, &mut Visibility)>,
    inspector: Res<Inspector>,
    mut overlay: Local<Overlay>,
) {
    if actions.just_pressed(&Action::Help) {
        *overlay = match *overlay {
            Overlay::Usual => Overlay::Help,
            Overlay::Help => Overlay::Off,
            Overlay::Off => Overlay::Usual,
        };
    }
    for (shown, mut visibility) in &mut parts {
        visibility.set_if_neq(visible_if(shown.0.contains(&overlay) && !inspector.open));
    }
}

pub(super) fn visible_if(is_shown: bool) -> Visibility {
    if is_shown { Visibility::Inherited } else { Visibility::Hidden }
}

fn write_status(
    choice: Single<&Choice>,
    goal: Single<&Goal>,
    status: Single<(&mut Text, &ChildOf), With<Status>>,
    mut panels: Query<&mut Visibility>,
    time: Res<Time>,
    mut seconds_left: Local<f32>,
) {
    let notches = |count: i32, negative: &str, positive: &str| match count {
        0 => String::new(),
        ..0 => format!(", {negative} {}", -count),
        _ => format!(", {positive} {count}"),
    };
    let spin = notches(choice.spin.x, "curl left", "curl right")
        + &notches(choice.spin.y, "backspin", "topspin");
    let trouble = choice.trouble.map(|trouble| format!("{trouble} | ")).unwrap_or_default();
    let (mut text, panel) = status.into_inner();
    let line = format!("{trouble}{}{spin} | goals: {}", choice.ball_name, goal.scored);
    // The first frames only fill it in.
    let is_news = text.set_if_neq(Text(line)) && time.elapsed_secs() > 0.5;
    *seconds_left = if is_news { STATUS_SECONDS } else { *seconds_left - time.delta_secs() };
    if let Ok(mut panel) = panels.get_mut(panel.parent()) {
        panel.set_if_neq(visible_if(*seconds_left > 0.0 || choice.trouble.is_some()));
    }
}
