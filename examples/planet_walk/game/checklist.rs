//! Shows the things to try, points the way to each, and chimes when one is done.

use std::f32::consts::FRAC_PI_4;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{palette::*, sounds};

use super::{
    hud::{Overlay, ShownIn, panel, visible_if},
    player::Player,
    tasks::{Task, TaskDone, Tasks},
};

/// Within this many metres of a task's place, the hint is that task's.
const NEAR: f32 = 11.0;

/// A part of the row of the task with this index.
#[derive(Component, Clone, Copy)]
enum Part {
    Title(usize),
    Arrow(usize),
    Tick(usize),
}

#[derive(Component)]
struct Hint;

#[derive(Resource)]
pub struct Chime(pub Handle<AudioSource>);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_list)
        .add_systems(PostUpdate, (draw_rows, write_hint).in_set(BodyCamSystems::Markers))
        .add_observer(chime);
}

fn spawn_list(mut commands: Commands, tasks: Res<Tasks>, mut audio: ResMut<Assets<AudioSource>>) {
    commands.insert_resource(Chime(audio.add(sounds::chime())));
    let place = Node {
        left: px(12),
        bottom: px(12),
        width: px(310),
        flex_direction: FlexDirection::Column,
        row_gap: px(2),
        ..default()
    };
    let font = TextFont::from_font_size(13.0);
    let shown = ShownIn(&[Overlay::Usual, Overlay::Help]);
    commands.spawn((panel(place), shown)).with_children(|list| {
        list.spawn((Text::new("Things to try"), font.clone(), TextColor(GOLD)));
        for (index, task) in tasks.0.iter().enumerate() {
            let title = (Part::Title(index), Text::new(task.title), font.clone(), TextColor(SNOW));
            let row = Node {
                align_items: AlignItems::Center,
                padding: UiRect::left(px(22)),
                ..default()
            };
            list.spawn((
                row,
                children![title, (Part::Arrow(index), arrow()), (Part::Tick(index), tick())],
            ));
        }
        let room = Node { margin: UiRect::top(px(4)), min_height: px(30), ..default() };
        list.spawn((Hint, Text::default(), TextFont::from_font_size(12.0), TextColor(CYAN), room));
    });
}

/// A box whose left and top sides are drawn.
fn corner([left, top, width, height]: [f32; 4], angle: f32, color: Color) -> impl Bundle {
    let border = UiRect { left: px(2), top: px(2), ..default() };
    let node = Node { border, ..placed([left, top, width, height]) };
    (node, UiTransform::from_rotation(Rot2::radians(angle)), BorderColor::all(color))
}

fn placed(sides: [f32; 4]) -> Node {
    let [left, top, width, height] = sides.map(px);
    Node { position_type: PositionType::Absolute, left, top, width, height, ..default() }
}

fn arrow() -> impl Bundle {
    let shaft = (placed([6.0, 1.0, 2.0, 12.0]), BackgroundColor(GOLD));
    (
        placed([0.0, 1.0, 14.0, 14.0]),
        children![shaft, corner([4.0, 1.0, 6.0, 6.0], FRAC_PI_4, GOLD)],
    )
}

fn tick() -> impl Bundle {
    let disc = Node { border_radius: BorderRadius::MAX, ..placed([0.0, 1.0, 14.0, 14.0]) };
    (disc, BackgroundColor(LEAF), children![corner([4.5, 2.0, 5.0, 8.0], 5.0 * FRAC_PI_4, SNOW)])
}

fn way_to(task: &Task, from: Vec3) -> Option<Vec3> {
    task.places.iter().map(|place| place - from).min_by(|a, b| a.length().total_cmp(&b.length()))
}

fn draw_rows(
    tasks: Res<Tasks>,
    player: Single<(&Position, &Gaze, &WalkerState), With<Player>>,
    mut parts: Query<(&Part, &mut Visibility, &mut UiTransform, Option<&mut TextColor>)>,
) {
    let (position, gaze, state) = *player;
    let right = gaze.rotation * Vec3::X;
    let bearing = |way: Vec3| ops::atan2(way.dot(right), way.dot(state.up().cross(right)));
    for (&part, mut visibility, mut pose, color) in &mut parts {
        match (part, color) {
            (Part::Title(index), Some(mut color)) if tasks.0[index].is_done => {
                color.set_if_neq(TextColor(ROCK.lighter(0.15)));
            }
            (Part::Title(_), _) => {}
            (Part::Tick(index), _) => _ = visibility.set_if_neq(visible_if(tasks.0[index].is_done)),
            (Part::Arrow(index), _) => {
                let way = way_to(&tasks.0[index], position.0).filter(|_| !tasks.0[index].is_done);
                visibility.set_if_neq(visible_if(way.is_some()));
                pose.set_if_neq(UiTransform::from_rotation(Rot2::radians(
                    way.map_or(0.0, bearing),
                )));
            }
        }
    }
}

fn write_hint(
    tasks: Res<Tasks>,
    position: Single<&Position, With<Player>>,
    mut text: Single<&mut Text, With<Hint>>,
) {
    let distance = |task: &Task| way_to(task, position.0).map_or(NEAR, Vec3::length).min(NEAR);
    let open = tasks.0.iter().filter(|task| !task.is_done);
    let hint = open
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .map_or("All done. The cube, the torus and the night side are still out there.", |task| {
            task.hint
        });
    if text.0 != hint {
        text.0 = hint.into();
    }
}

fn chime(
    _: On<TaskDone>,
    sound: Res<Chime>,
    mut commands: Commands,
    mut last: Local<Option<Entity>>,
) {
    let playing = commands.spawn(AudioPlayer(sound.0.clone())).id();
    if let Some(earlier) = last.replace(playing) {
        commands.entity(earlier).despawn();
    }
}
