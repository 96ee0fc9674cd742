//! The help overlay, the line about the ball, and a dot to aim with.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use leafwing_input_manager::prelude::*;
use planetwalk_scenery::palette;

use super::{
    controls::{Action, HELP},
    pitch::Goal,
    throwing::Choice,
};

#[derive(Component)]
struct HelpOverlay {
    is_wanted: bool,
}

#[derive(Component)]
struct Status;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_hud).add_systems(Update, (toggle_help, write_status));
}

fn panel(place: Node) -> impl Bundle {
    let node = Node {
        position_type: PositionType::Absolute,
        padding: UiRect::axes(px(10), px(6)),
        border_radius: BorderRadius::all(px(6)),
        ..place
    };
    (node, BackgroundColor(Color::BLACK.with_alpha(0.65)))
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
        HelpOverlay { is_wanted: true },
        panel(Node { left: px(12), bottom: px(12), column_gap: px(12), ..default() }),
        children![column(0, palette::SNOW), column(1, palette::GOLD), column(2, palette::CYAN)],
    ));
    commands.spawn((
        panel(Node { right: px(12), bottom: px(12), ..default() }),
        children![(Status, Text::default(), TextFont::from_font_size(14.0))],
    ));
    let dot = Node {
        width: px(4),
        height: px(4),
        margin: UiRect::all(auto()),
        border_radius: BorderRadius::MAX,
        ..default()
    };
    commands.spawn((dot, BackgroundColor(Color::WHITE.with_alpha(0.7))));
}

fn toggle_help(
    actions: Single<&ActionState<Action>>,
    help: Single<(&mut HelpOverlay, &mut Visibility)>,
    inspector: Res<Inspector>,
) {
    let (mut help, mut visibility) = help.into_inner();
    help.is_wanted ^= actions.just_pressed(&Action::Help);
    visibility.set_if_neq(if help.is_wanted && !inspector.open {
        Visibility::Inherited
    } else {
        Visibility::Hidden
    });
}

fn write_status(
    choice: Single<&Choice>,
    goal: Single<&Goal>,
    mut text: Single<&mut Text, With<Status>>,
) {
    let notches = |count: i32, negative: &str, positive: &str| match count {
        0 => String::new(),
        ..0 => format!(", {negative} {}", -count),
        _ => format!(", {positive} {count}"),
    };
    let spin = notches(choice.spin.x, "curl left", "curl right")
        + &notches(choice.spin.y, "backspin", "topspin");
    let trouble = choice.trouble.map(|trouble| format!("{trouble} | ")).unwrap_or_default();
    text.set_if_neq(Text(format!("{trouble}{}{spin} | goals: {}", choice.ball_name, goal.scored)));
}
