//! A strip with the bearings of the exit, the nearest ruins and the team. On so small a planet all
//! of them are mostly below the horizon.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use super::{hud::Hud, widgets::*};
use crate::{
    level::{Level, ground_distance},
    net::ROOM_SIZE,
    rules::{Exit, Fate, Place, Player, Usable},
    window::{Own, figure::SUITS, props::EXIT_COLOR},
};

const RUINS_SHOWN: usize = 4;
/// The ruin that one stands in has no bearing.
const RUIN_RADIUS: f32 = 8.0;
const HALF_WIDTH: f32 = 300.0;
const MARK_WIDTH: f32 = 120.0;

#[derive(Component)]
struct Mark;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, point);
}

fn spawn(hud: Single<Entity, With<Hud>>, mut commands: Commands) {
    let free = Node { position_type: PositionType::Absolute, ..default() };
    let strip = Node {
        top: px(38),
        left: percent(50),
        width: px(2.0 * HALF_WIDTH),
        height: px(1),
        margin: UiRect::left(px(-HALF_WIDTH)),
        ..free.clone()
    };
    commands.spawn((strip, BackgroundColor(INK.with_alpha(0.25)), ChildOf(*hud))).with_children(
        |strip| {
            for _ in 0..RUINS_SHOWN + ROOM_SIZE {
                let node = Node { width: px(MARK_WIDTH), ..free.clone() };
                strip.spawn((
                    Mark,
                    label("", 15.0, INK),
                    TextLayout::justify(Justify::Center),
                    node,
                ));
            }
        },
    );
}

fn point(
    gaze: Single<&Gaze, With<Own>>,
    exits: Query<&Usable, With<Exit>>,
    teammates: Query<(&Player, &Place, &Fate), Without<Own>>,
    level: Res<Level>,
    mut marks: Query<(&mut Text, &mut TextColor, &mut Node), With<Mark>>,
) {
    let (eye, up) = (gaze.eye, gaze.eye.normalize_or(Vec3::Y));
    let right = gaze.rotation * Vec3::X;
    // From −1 at the left to 1 at the right. More than that is behind.
    let bearing =
        |at: Vec3| at.dot(right.reject_from(up)).atan2(at.dot(up.cross(right))) / FRAC_PI_2;
    let mut ruins: Vec<Vec3> = level.layout.ruins.iter().map(|ruin| ruin.translation).collect();
    ruins.retain(|ruin| ruin.distance(eye) > RUIN_RADIUS);
    ruins.sort_by(|a, b| a.distance(eye).total_cmp(&b.distance(eye)));

    // Each mark's bearing, text, colour and height.
    let mut targets: Vec<(f32, String, Color, f32)> = Vec::new();
    for bearing in ruins.into_iter().take(RUINS_SHOWN).map(bearing) {
        let is_free = targets.iter().all(|nearer| (nearer.0 - bearing).abs() > 0.15);
        if is_free && bearing.abs() < 1.0 {
            targets.push((bearing, "ruin".into(), ACCENT.with_alpha(0.7), 3.0));
        }
    }
    for exit in &exits {
        let name = format!("EXIT {:.0} m", ground_distance(exit.at, eye));
        targets.push((bearing(exit.at), name, EXIT_COLOR, -20.0));
    }
    for (player, place, _) in teammates.iter().filter(|(.., fate)| **fate == Fate::Alive) {
        let suit = SUITS[usize::from(player.seat) % SUITS.len()];
        targets.push((bearing(place.position), "^".into(), suit, 20.0));
    }
    for (mut text, mut tint, mut node) in &mut marks {
        let (bearing, name, color, top) = targets.pop().unwrap_or_default();
        let share = bearing.clamp(-1.0, 1.0);
        text.set_if_neq(Text(name));
        tint.set_if_neq(TextColor(color));
        (node.left, node.top) = (px((1.0 + share) * HALF_WIDTH - 0.5 * MARK_WIDTH), px(top));
    }
}
