//! What is on each page.

use bevy::{platform::collections::HashMap, prelude::*};

use super::{Page, choices::Choice, widgets::*};
use crate::{
    items::Items,
    net::{
        LobbyRequest, ROOM_SIZE, RoomSummary, RoomView,
        client::Connection,
        server::{Host, command_to_join},
    },
    rules::{Container, Fate, Item, Request, Roster, Stock},
    window::{figure::SUITS, props::EXIT_COLOR},
};

const CONTROLS: [[&str; 3]; 10] = [
    ["Walk, look", "WASD, mouse", "sticks"],
    ["Run", "Shift", "left stick click"],
    ["Crouch, jump", "Ctrl, Space", "B, A"],
    ["Lean", "Q, E", "bumpers"],
    ["Fire", "left button", "right trigger"],
    ["Aim a stone, throw", "right button", "left trigger"],
    ["Curl the stone", "C", "right stick click"],
    ["Flashlight", "T", "Y"],
    ["Use", "F", "X"],
    ["Pack", "Tab", "Select"],
];

/// The root of the open page.
#[derive(Component)]
pub(super) struct Sheet;

/// Each kind of item's image, by its id.
#[derive(Resource)]
pub(super) struct Icons(HashMap<String, Handle<Image>>);

type Spawner<'a> = ChildSpawnerCommands<'a>;

pub(super) fn load_icons(items: Res<Items>, assets: Res<AssetServer>, mut commands: Commands) {
    // As a path, so that a `#` in a file's name is not taken for a label.
    let load = |image: &str| assets.load(std::path::PathBuf::from(image));
    commands.insert_resource(Icons(
        items.iter().map(|kind| (kind.id.clone(), load(&kind.image))).collect(),
    ));
}

pub(super) fn build(
    old: Query<Entity, With<Sheet>>,
    (page, icons, connection): (Res<Page>, Res<Icons>, Res<Connection>),
    host: Option<Res<Host>>,
    mut form: ResMut<Form>,
    mut commands: Commands,
) {
    old.iter().for_each(|sheet| commands.entity(sheet).despawn());
    let is_backdrop_shown = match *page {
        Page::Game => return,
        Page::Menu | Page::Connecting | Page::Lobby(_) | Page::Room(_) => true,
        Page::Pause | Page::Inventory(..) | Page::Results(..) => false,
    };
    let screen = Node {
        width: percent(100),
        height: percent(100),
        padding: UiRect::horizontal(percent(6)),
        justify_content: if is_backdrop_shown {
            JustifyContent::Start
        } else {
            JustifyContent::Center
        },
        ..row(0.0)
    };
    let panel = Node {
        min_width: px(440),
        padding: UiRect::all(px(24)),
        border_radius: BorderRadius::all(px(8)),
        ..column(10.0)
    };
    let sheet = commands.spawn((Sheet, screen, GlobalZIndex(1))).id();
    let is_online = connection.is_open();
    commands.spawn((panel, BackgroundColor(PANEL), ChildOf(sheet))).with_children(
        |ui| match &*page {
            Page::Game => {}
            Page::Menu => menu(ui, &mut form),
            Page::Connecting => {
                ui.spawn(label("Connecting...", 28.0, INK));
                ui.spawn(button("Cancel", Choice::ToMenu));
            }
            Page::Lobby(rooms) => lobby(ui, rooms, host.as_deref(), &mut form),
            Page::Room(view) => room(ui, view, host.as_deref()),
            Page::Pause => pause(ui, is_online),
            Page::Inventory(pack, open) => inventory(ui, pack, open.as_ref(), &icons),
            Page::Results(fate, roster) => results(ui, *fate, roster, is_online),
        },
    );
}

fn menu(ui: &mut Spawner, form: &mut Form) {
    ui.spawn(label("EXTRACTION", 46.0, ACCENT));
    ui.spawn(label(
        "Loot the ruins. Reach the green beacon.\nDie, and you lose it all.",
        16.0,
        FAINT,
    ));
    ui.spawn(button("Play alone", Choice::Solo));
    ui.spawn((label("With friends", 20.0, INK), Node { margin: UiRect::top(px(14)), ..default() }));
    ui.spawn(field("Your name", Field(|form| &mut form.name), form));
    ui.spawn(field("Address", Field(|form| &mut form.address), form));
    ui.spawn(field("Secret", Field(|form| &mut form.secret), form));
    ui.spawn((row(10.0), children![button("Host", Choice::Host), button("Join", Choice::Join)]));
    ui.spawn(button("Quit", Choice::Quit));
}

/// Tells a host what their friends need.
fn invitation(ui: &mut Spawner, host: Option<&Host>) {
    let Some(Host { address, made_up_secret, .. }) = host else {
        return;
    };
    ui.spawn(label(format!("You host at {address}."), 16.0, FAINT));
    if let Some(secret) = made_up_secret {
        ui.spawn(label(format!("The secret is {secret}"), 16.0, INK));
        ui.spawn(label(command_to_join(*address, secret), 13.0, FAINT));
    }
}

fn lobby(ui: &mut Spawner, rooms: &[RoomSummary], host: Option<&Host>, form: &mut Form) {
    ui.spawn(label("Rooms", 32.0, ACCENT));
    invitation(ui, host);
    ui.spawn((
        row(10.0),
        children![button("Create", Choice::CreateRoom), button("Join by name", Choice::JoinRoom)],
    ));
    ui.spawn(field("Room name", Field(|form| &mut form.room), form));
    if rooms.is_empty() {
        ui.spawn(label("There is no room yet.", 16.0, FAINT));
    }
    let grid = Node {
        display: Display::Grid,
        grid_template_columns: RepeatedGridTrack::auto(rooms.len().div_ceil(10).max(1) as u16),
        column_gap: px(4),
        ..column(4.0)
    };
    ui.spawn(grid).with_children(|ui| {
        for RoomSummary { name, members, is_playing } in rooms {
            let state =
                format!("{}{members}/{ROOM_SIZE}", if *is_playing { "playing  " } else { "" });
            let line = Node { padding: UiRect::axes(px(10), px(6)), ..column(0.0) };
            let join = Choice::Lobby(LobbyRequest::Join(name.clone()));
            ui.spawn((
                blank_button(line, join),
                children![spread(label(name, 17.0, INK), label(state, 15.0, FAINT))],
            ));
        }
    });
    ui.spawn(button(if host.is_some() { "Stop hosting" } else { "Disconnect" }, Choice::ToMenu));
}

fn room(ui: &mut Spawner, view: &RoomView, host: Option<&Host>) {
    ui.spawn(label(&view.name, 32.0, ACCENT));
    invitation(ui, host);
    for (seat, suit) in SUITS.into_iter().enumerate() {
        let (name, color) =
            view.members.get(seat).map_or(("free", FAINT.darker(0.2)), |name| (name, suit));
        ui.spawn(spread(
            label(name, 20.0, color),
            label(if seat == 0 { "owner" } else { "" }, 15.0, FAINT),
        ));
    }
    if view.is_playing {
        ui.spawn(label("The round is under way.", 16.0, FAINT));
    } else if view.is_owner {
        ui.spawn(button("Start", Choice::Lobby(LobbyRequest::Start)));
    } else {
        ui.spawn(label("Waiting for the owner to start.", 16.0, FAINT));
    }
    ui.spawn(button("Leave", Choice::Lobby(LobbyRequest::Leave)));
}

fn way_out(is_online: bool) -> Choice {
    if is_online { Choice::Lobby(LobbyRequest::Return) } else { Choice::ToMenu }
}

fn pause(ui: &mut Spawner, is_online: bool) {
    ui.spawn(label("The game goes on", 28.0, ACCENT));
    ui.spawn(row(28.0)).with_children(|ui| {
        for (index, color) in [INK, FAINT, FAINT].into_iter().enumerate() {
            ui.spawn(label(CONTROLS.map(|line| line[index]).join("\n"), 17.0, color));
        }
    });
    ui.spawn(button("Go on", Choice::Close));
    ui.spawn(button("Give up the round", way_out(is_online)));
}

fn slots(
    ui: &mut Spawner,
    title: &str,
    stock: &Stock,
    icons: &Icons,
    choice: impl Fn(&Item) -> Choice,
) {
    let summary = format!("{}/{}, worth {}", stock.items.len(), stock.capacity, stock.value());
    let grid = Node {
        display: Display::Grid,
        grid_template_columns: RepeatedGridTrack::px(3, 128.0),
        grid_auto_rows: GridTrack::px(128.0),
        column_gap: px(6),
        ..column(6.0)
    };
    let slot = Node {
        align_items: AlignItems::Center,
        justify_content: JustifyContent::Center,
        overflow: Overflow::clip(),
        ..column(2.0)
    };
    ui.spawn(column(10.0)).with_children(|ui| {
        let color = if stock.is_full() { DANGER } else { FAINT };
        ui.spawn(spread(label(title, 24.0, ACCENT), label(summary, 16.0, color)));
        ui.spawn(grid).with_children(|ui| {
            for item in (0..stock.capacity).map(|index| stock.items.get(index)) {
                let mut button =
                    ui.spawn(blank_button(slot.clone(), item.map_or(Choice::Nothing, &choice)));
                let Some(item) = item else {
                    continue;
                };
                // A server may have kinds that this game's database lacks.
                if let Some(icon) = icons.0.get(&item.kind) {
                    let size = Node { width: px(72), height: px(72), ..default() };
                    button.with_child((ImageNode::new(icon.clone()), size, Pickable::IGNORE));
                }
                button.with_child((
                    label(&item.name, 13.0, INK),
                    TextLayout::justify(Justify::Center),
                ));
                button.with_child(label(item.value.to_string(), 16.0, ACCENT));
            }
        });
    });
}

fn inventory(ui: &mut Spawner, pack: &Stock, open: Option<&(Container, Stock)>, icons: &Icons) {
    ui.spawn(Node { align_items: AlignItems::Start, ..row(36.0) }).with_children(|ui| {
        if let Some((Container { id, is_bag }, stock)) = open {
            let take =
                |item: &Item| Choice::Play(Request::Take { container: *id, item: item.serial });
            slots(ui, if *is_bag { "Bag" } else { "Crate" }, stock, icons, take);
        }
        slots(ui, "Your pack", pack, icons, |item| {
            let put =
                |(open, _): &(Container, _)| Request::Put { container: open.id, item: item.serial };
            open.map(put).map_or(Choice::Nothing, Choice::Play)
        });
    });
    if open.is_some() {
        ui.spawn(label(
            "Click an item, or press Enter or A on it, to move it across.",
            15.0,
            FAINT,
        ));
    }
    ui.spawn(button("Close", Choice::Close));
}

fn results(ui: &mut Spawner, fate: Fate, roster: &Roster, is_online: bool) {
    let (title, color) =
        if fate == Fate::Dead { ("You died", DANGER) } else { ("You got out", EXIT_COLOR) };
    ui.spawn(label(title, 42.0, color));
    for score in &roster.0 {
        let outcome = match score.fate {
            Fate::Alive => "still out there".into(),
            Fate::Dead => "died, and lost it all".into(),
            Fate::Extracted(value) => format!("carried out {value}"),
            Fate::Left => "left".into(),
        };
        ui.spawn(spread(label(&score.name, 19.0, INK), label(outcome, 19.0, FAINT)));
    }
    let total = if roster.is_over() { "Total" } else { "Total so far" };
    ui.spawn(spread(label(total, 28.0, INK), label(roster.total().to_string(), 28.0, ACCENT)));
    if !is_online {
        ui.spawn(button("Play again", Choice::Solo));
    }
    ui.spawn(button(if is_online { "Back to the room" } else { "Menu" }, way_out(is_online)));
}
