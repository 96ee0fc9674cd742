//! Tells the player what went wrong.

use bevy::prelude::*;

use super::{Page, widgets::*};
use crate::{
    net::client::{Connection, Matchmaking},
    rules::{Effect, Happened},
    window::shown,
};

/// During a round a notice shows for this many seconds. In the menus it stays until the next choice.
const BRIEFLY: f32 = 3.0;

#[derive(Resource, Default)]
pub(super) struct Notice {
    text: String,
    age: f32,
}

impl Notice {
    pub fn show(&mut self, text: impl ToString) {
        *self = Self { text: text.to_string(), age: 0.0 };
    }
}

#[derive(Component)]
struct Banner;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Notice>()
        .add_systems(Startup, spawn)
        .add_systems(Update, (collect, show).chain());
}

fn spawn(mut commands: Commands) {
    let strip = Node {
        position_type: PositionType::Absolute,
        bottom: px(18),
        width: percent(100),
        justify_content: JustifyContent::Center,
        ..default()
    };
    let banner = Node { padding: UiRect::axes(px(18), px(10)), ..default() };
    let banner = (banner, BackgroundColor(PANEL), children![(Banner, label("", 19.0, DANGER))]);
    commands.spawn((strip, GlobalZIndex(2), Pickable::IGNORE, children![banner]));
}

fn collect(
    mut effects: MessageReader<Happened>,
    mut connection: ResMut<Connection>,
    matchmaking: Option<Res<Matchmaking>>,
    mut notice: ResMut<Notice>,
) {
    for happened in effects.read() {
        if let Effect::Denied { denial, .. } = happened.effect {
            notice.show(denial);
        }
    }
    // Matchmaking gets round some refusals by itself.
    if matchmaking.is_none()
        && let Some(refusal) = connection.refusal.take()
    {
        notice.show(refusal);
    }
}

fn show(
    banner: Single<(&mut Text, &ChildOf), With<Banner>>,
    mut frames: Query<&mut Visibility>,
    mut notice: ResMut<Notice>,
    (page, time): (Res<Page>, Res<Time>),
) {
    notice.age += time.delta_secs();
    if notice.age > BRIEFLY && matches!(*page, Page::Game | Page::Inventory(..)) {
        notice.text.clear();
    }
    let (text, frame) = banner.into_inner();
    text.map_unchanged(|text| &mut text.0).clone_from_if_neq(notice.text.as_str());
    if let Ok(mut frame) = frames.get_mut(frame.parent()) {
        frame.set_if_neq(shown(!notice.text.is_empty()));
    }
}
