//! Moves the focus with the arrows and a gamepad, and shows where it is.

use bevy::{
    input_focus::{
        FocusCause, InputFocus,
        directional_navigation::{AutoNavigationConfig, DirectionalNavigationPlugin},
    },
    math::CompassOctant,
    picking::hover::Hovered,
    prelude::*,
    ui::auto_directional_navigation::{AutoDirectionalNavigation, AutoDirectionalNavigator},
    ui_widgets::Activate,
};

use super::{
    Page, layouts,
    widgets::{ACCENT, FAINT, Field},
};
use crate::window::hands::{Binding, Devices};

const STEPS: [(Binding, CompassOctant); 4] = [
    (Binding::Key(KeyCode::ArrowUp, GamepadButton::DPadUp), CompassOctant::North),
    (Binding::Key(KeyCode::ArrowDown, GamepadButton::DPadDown), CompassOctant::South),
    (Binding::Key(KeyCode::ArrowLeft, GamepadButton::DPadLeft), CompassOctant::West),
    (Binding::Key(KeyCode::ArrowRight, GamepadButton::DPadRight), CompassOctant::East),
];
/// A page that has just opened ignores the gamepad's button for this many seconds, since that is also
/// the one to jump with.
const GRACE: f32 = 0.3;

/// Which of the page's controls has the focus, counted in their order.
#[derive(Resource, Default)]
struct Bookmark {
    page: Option<std::mem::Discriminant<Page>>,
    control: usize,
    age: f32,
}

pub(super) fn plugin(app: &mut App) {
    // Otherwise a step to the right could go to a wider control in the next row.
    let in_line = AutoNavigationConfig { min_alignment_factor: 0.1, ..default() };
    app.add_plugins(DirectionalNavigationPlugin)
        .insert_resource(in_line)
        .init_resource::<Bookmark>()
        .add_systems(
            Update,
            (keep_focus, navigate, press, highlight).chain().after(layouts::build),
        );
}

/// A page is built anew whenever what it shows changes.
fn keep_focus(
    sheet: Single<Entity, With<layouts::Sheet>>,
    (tree, controls): (Query<&Children>, Query<(), With<AutoDirectionalNavigation>>),
    (page, time): (Res<Page>, Res<Time<Real>>),
    (mut bookmark, mut focus): (ResMut<Bookmark>, ResMut<InputFocus>),
) {
    let kind = Some(std::mem::discriminant(&*page));
    if bookmark.page != kind {
        *bookmark = Bookmark { page: kind, ..default() };
    }
    bookmark.age += time.delta_secs();
    let all = || tree.iter_descendants_depth_first(*sheet).filter(|&node| controls.contains(node));
    if let Some(index) = all().position(|control| Some(control) == focus.get()) {
        bookmark.control = index;
    } else if let Some(control) = all().take(bookmark.control + 1).last() {
        focus.set(control, FocusCause::Navigated);
    }
}

fn navigate(
    _: Single<(), With<layouts::Sheet>>,
    devices: Devices,
    fields: Query<(), With<Field>>,
    mut navigator: AutoDirectionalNavigator,
    mut is_tilted: Local<bool>,
) {
    let stick: Vec2 = devices.gamepads.iter().map(Gamepad::left_stick).sum();
    let was_tilted = std::mem::replace(&mut *is_tilted, stick.length() > 0.6);
    let is_typing = navigator.input_focus().is_some_and(|focus| fields.contains(focus));
    for (binding, way) in STEPS {
        let is_flicked =
            *is_tilted && !was_tilted && stick.normalize().dot(*Dir2::from(way)) > 0.71;
        let moves_cursor = is_typing && matches!(way, CompassOctant::West | CompassOctant::East);
        if (is_flicked || devices.just_pressed(binding)) && !moves_cursor {
            // At the page's edge it stays.
            navigator.navigate(way).ok();
        }
    }
}

fn press(
    _: Single<(), With<layouts::Sheet>>,
    gamepads: Query<&Gamepad>,
    (focus, bookmark): (Res<InputFocus>, Res<Bookmark>),
    mut commands: Commands,
) {
    if let Some(entity) = focus.get()
        && bookmark.age > GRACE
        && gamepads.iter().any(|gamepad| gamepad.just_pressed(GamepadButton::South))
    {
        commands.trigger(Activate { entity });
    }
}

fn highlight(mut controls: Query<(Entity, &Hovered, &mut BorderColor)>, focus: Res<InputFocus>) {
    for (control, hovered, mut border) in &mut controls {
        let resting = if hovered.get() { FAINT } else { Color::srgb(0.2, 0.23, 0.28) };
        border.set_if_neq(BorderColor::all(if focus.get() == Some(control) {
            ACCENT
        } else {
            resting
        }));
    }
}
