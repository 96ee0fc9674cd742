//! The aiming dot, the prompt, and how the player and the team are doing.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use super::{Page, widgets::*};
use crate::{
    rules::*,
    window::{Own, hands::Hands, shown},
};

/// How far ahead the aiming dot is at most, in metres.
const DOT_DISTANCE: f32 = 30.0;

/// Shows while no page is open.
#[derive(Component)]
pub(super) struct Hud;

#[derive(Component)]
struct Dot;

/// Reddens the picture with a blow, by this much.
#[derive(Component, Default)]
struct Pain(f32);

#[derive(Component, Clone, Copy)]
enum Readout {
    Prompt,
    Health,
    Load,
    Team,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreStartup, spawn)
        .add_systems(Update, (show, write, redden))
        .add_systems(PostUpdate, place_dot.in_set(BodyCamSystems::Markers));
}

fn spawn(mut commands: Commands) {
    let free = Node { position_type: PositionType::Absolute, ..default() };
    let screen = Node { width: percent(100), height: percent(100), ..free.clone() };
    let readout = |readout: Readout, size: f32, justify: Justify, node: Node| {
        let shadow = TextShadow { offset: Vec2::ONE, color: Color::BLACK };
        (readout, label("", size, INK), shadow, TextLayout::justify(justify), node)
    };
    let dot = Node { width: px(4), height: px(4), margin: UiRect::all(px(-2)), ..free.clone() };
    commands.spawn((
        Pain::default(),
        screen.clone(),
        BackgroundColor(Color::NONE),
        Pickable::IGNORE,
    ));
    commands.spawn((
        Hud,
        screen,
        Pickable::IGNORE,
        children![
            (Dot, dot, BackgroundColor(INK.with_alpha(0.8))),
            readout(
                Readout::Prompt,
                22.0,
                Justify::Center,
                Node { top: percent(58), width: percent(100), ..free.clone() }
            ),
            readout(
                Readout::Health,
                22.0,
                Justify::Left,
                Node { left: px(28), bottom: px(24), ..free.clone() }
            ),
            readout(
                Readout::Load,
                18.0,
                Justify::Right,
                Node { right: px(28), bottom: px(24), ..free.clone() }
            ),
            readout(Readout::Team, 16.0, Justify::Left, Node { left: px(28), top: px(70), ..free }),
        ],
    ));
}

fn show(mut hud: Single<&mut Visibility, With<Hud>>, page: Res<Page>) {
    hud.set_if_neq(shown(*page == Page::Game));
}

fn curl_name(curl: i8) -> String {
    let side = if curl < 0 { "left" } else { "right" };
    match curl.abs() {
        0 => "straight".into(),
        1 => format!("curls {side}"),
        _ => format!("curls hard {side}"),
    }
}

fn team(roster: &Roster) -> String {
    let line = |score: &Score| match score.fate {
        Fate::Alive => format!("{}\n", score.name),
        Fate::Dead => format!("{} (dead)\n", score.name),
        Fate::Extracted(value) => format!("{} (out with {value})\n", score.name),
        Fate::Left => format!("{} (left)\n", score.name),
    };
    if roster.0.len() > 1 { roster.0.iter().map(line).collect() } else { "Esc: controls".into() }
}

fn write(
    player: Single<(&Prompt, &Health, &Gun, &Stock), With<Own>>,
    (roster, containers): (Single<&Roster>, Query<(&Container, &Stock)>),
    (hands, gamepads): (Res<Hands>, Query<(), With<Gamepad>>),
    mut readouts: Query<(&Readout, &mut Text, &mut TextColor)>,
) {
    let (prompt, health, gun, pack) = *player;
    let key = if gamepads.is_empty() { "[F]" } else { "[F or X]" };
    for (readout, mut text, mut color) in &mut readouts {
        text.set_if_neq(Text(match readout {
            Readout::Prompt if hands.holds_stone => {
                format!("Stone: {}  [C]", curl_name(hands.curl))
            }
            Readout::Prompt => match prompt.0.map(|usable| containers.get(usable)) {
                None => String::new(),
                Some(Err(_)) => format!("{key} Leave with {}", pack.value()),
                Some(Ok((container, stock))) => {
                    let empty = if stock.items.is_empty() { "empty " } else { "" };
                    format!(
                        "{key} Open the {empty}{}",
                        if container.is_bag { "bag" } else { "crate" }
                    )
                }
            },
            Readout::Health => {
                color.set_if_neq(TextColor(if health.0 > 40 { INK } else { DANGER }));
                format!("Health {}", health.0)
            }
            Readout::Load => {
                let (count, capacity) = (pack.items.len(), pack.capacity);
                format!("Shots {}\nPack {count}/{capacity}, worth {}", gun.ammo, pack.value())
            }
            Readout::Team => team(&roster),
        }));
    }
}

/// The camera trails the gaze, so the dot is where a shot would go, and not always in the middle.
fn place_dot(
    player: Single<(&Gaze, &GazeFocus), With<Own>>,
    camera: Single<(&Camera, &LensView, &GlobalTransform)>,
    mut dot: Single<&mut Node, With<Dot>>,
) {
    let ((gaze, focus), (camera, lens, pose)) = (*player, *camera);
    let aim = gaze.eye.move_towards(focus.point, DOT_DISTANCE);
    if let Some(point) = lens.world_to_viewport(camera, pose, aim) {
        (dot.left, dot.top) = (px(point.x), px(point.y));
    }
}

fn redden(
    mut effects: MessageReader<Happened>,
    own: Query<&Player, With<Own>>,
    veil: Single<(&mut Pain, &mut BackgroundColor)>,
    time: Res<Time>,
) {
    let (mut pain, mut color) = veil.into_inner();
    pain.0 = (pain.0 - 0.4 * time.delta_secs()).max(0.0);
    for happened in effects.read() {
        if own.iter().any(|&Player { seat }| happened.effect == Effect::Hurt { seat }) {
            pain.0 = 0.25;
        }
    }
    color.set_if_neq(BackgroundColor(Color::srgba(0.6, 0.0, 0.0, pain.0)));
}
