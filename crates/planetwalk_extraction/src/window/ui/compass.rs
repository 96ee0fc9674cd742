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
    let mut ruins: Vec<Vec3> = level.layout.ruins.iter().map(|ruin| ruin.translation).collect();
    ruins.sort_by(|a, b| a.distance(eye).total_cmp(&b.distance(eye)));

    // The exit is over the line, and the rest under it.
    let exits = exits.iter().map(|exit| {
        (exit.at, format!("EXIT {:.0} m", ground_distance(exit.at, eye)), EXIT_COLOR, -20.0)
    });
    let ruins = ruins
        .into_iter()
        .take(RUINS_SHOWN)
        .map(|ruin| (ruin, "ruin".into(), ACCENT.with_alpha(0.7), 3.0));
    let alive = teammates.iter().filter(|(.., fate)| **fate == Fate::Alive);
    let team = alive.map(|(player, place, _)| {
        (place.position, "^".into(), SUITS[usize::from(player.seat) % SUITS.len()], 20.0)
    });
    let mut targets = exits.chain(ruins).chain(team).filter_map(|(at, name, color, top)| {
        let share = at.dot(right.reject_from(up)).atan2(at.dot(up.cross(right))) / FRAC_PI_2;
        // What matters most stays at the strip's end when it is behind.
        (share.abs() < 1.0 || name != "ruin").then(|| (share.clamp(-1.0, 1.0), name, color, top))
    });
    for (mut text, mut tint, mut node) in &mut marks {
        let (share, name, color, top) = targets.next().unwrap_or_default();
        text.set_if_neq(Text(name));
        tint.set_if_neq(TextColor(color));
        (node.left, node.top) = (px((1.0 + share) * HALF_WIDTH - 0.5 * MARK_WIDTH), px(top));
    }
}
