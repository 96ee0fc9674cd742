//! Shows the things to try, points the way to each, and chimes when one is done.

use std::f32::consts::FRAC_PI_4;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{palette::*, sounds};

use super::{
    hud::{Shown, panel},
    player::Player,
    tasks::{Task, TaskDone, Tasks},
};

/// Within this many metres of a task's place, the hint is that task's.
const NEAR: f32 = 11.0;

/// On the parts of a task's row, with its index.
#[derive(Component)]
struct Title(usize);

#[derive(Component)]
struct Mark(usize);

#[derive(Component)]
struct Hint;

#[derive(Resource)]
struct Chime(Handle<AudioSource>);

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
    commands.spawn((panel(place), Shown::Usually)).with_children(|list| {
        list.spawn((Text::new("Things to try"), font.clone(), TextColor(GOLD)));
        for (index, task) in tasks.0.iter().enumerate() {
            list.spawn((
                Node { align_items: AlignItems::Center, column_gap: px(8), ..default() },
                children![
                    (Mark(index), Node::default()),
                    (Title(index), Text::new(task.title), font.clone()),
                ],
            ));
        }
        let room = Node { margin: UiRect::top(px(4)), min_height: px(30), ..default() };
        list.spawn((Hint, Text::default(), TextFont::from_font_size(12.0), TextColor(CYAN), room));
    });
}

fn way_to(task: &Task, from: Vec3) -> Option<Vec3> {
    task.places.iter().map(|place| place - from).min_by(|a, b| a.length().total_cmp(&b.length()))
}

/// A mark is two sides of a box. Turned, that is an arrow, and if it is narrow a tick.
fn draw_rows(
    tasks: Res<Tasks>,
    player: Single<(&Position, &Gaze, &WalkerState), With<Player>>,
    mut marks: Query<(&Mark, &mut Node, &mut UiTransform, &mut BorderColor)>,
    mut titles: Query<(&Title, &mut TextColor)>,
) {
    let (position, gaze, state) = *player;
    let right = gaze.rotation * Vec3::X;
    for (mark, mut node, mut turn, mut color) in &mut marks {
        let task = &tasks.0[mark.0];
        let bearing = way_to(task, position.0)
            .map(|way| ops::atan2(way.dot(right), way.dot(state.up().cross(right))));
        let (size, angle, paint) = match bearing {
            _ if task.is_done => (vec2(12.0, 6.0), 5.0 * FRAC_PI_4, LEAF.lighter(0.2)),
            Some(bearing) => (Vec2::splat(8.0), bearing + FRAC_PI_4, GOLD),
            None => (Vec2::splat(3.0), 0.0, GOLD),
        };
        let (width, height) = (px(size.y), px(size.x));
        let border = UiRect { left: px(2), top: px(2), ..default() };
        let margin = UiRect::horizontal(px(5.0 - 0.5 * size.y));
        node.set_if_neq(Node { width, height, border, margin, ..default() });
        turn.set_if_neq(UiTransform::from_rotation(Rot2::radians(angle)));
        color.set_if_neq(BorderColor::all(paint));
    }
    for (title, mut color) in &mut titles {
        color.set_if_neq(TextColor(if tasks.0[title.0].is_done {
            ROCK.lighter(0.1)
        } else {
            SNOW
        }));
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
