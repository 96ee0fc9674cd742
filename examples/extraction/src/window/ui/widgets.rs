//! Labels, buttons and text fields.

use bevy::{
    picking::hover::Hovered,
    prelude::*,
    text::{EditableText, TextCursorStyle},
    ui::auto_directional_navigation::AutoDirectionalNavigation,
    ui_widgets::Button,
};

use super::choices::Choice;
use crate::net::{DEFAULT_PORT, client::random_name};

pub const INK: Color = Color::srgb(0.92, 0.93, 0.9);
pub const FAINT: Color = Color::srgb(0.62, 0.65, 0.68);
pub const ACCENT: Color = Color::srgb(1.0, 0.78, 0.3);
pub const DANGER: Color = Color::srgb(1.0, 0.35, 0.28);
pub const PANEL: Color = Color::srgba(0.03, 0.04, 0.06, 0.985);

/// What is typed in the menus' fields.
#[derive(Resource, Clone, Debug)]
pub struct Form {
    /// The player's name.
    pub name: String,
    /// Where to host or to join.
    pub address: String,
    /// The server's secret, or nothing.
    pub secret: String,
    /// The room to create or to join.
    pub room: String,
}

impl Default for Form {
    fn default() -> Self {
        let address = format!("127.0.0.1:{DEFAULT_PORT}");
        Self { name: random_name(), address, secret: String::new(), room: "Ruins".into() }
    }
}

/// The part of the form that a text field edits.
#[derive(Component, Clone, Copy)]
pub struct Field(pub fn(&mut Form) -> &mut String);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Form>().add_systems(Last, read_fields);
}

fn read_fields(
    fields: Query<(&Field, &EditableText), Changed<EditableText>>,
    mut form: ResMut<Form>,
) {
    for (field, text) in &fields {
        *(field.0)(&mut form) = text.value().to_string();
    }
}

pub fn label(text: impl Into<String>, size: f32, color: Color) -> impl Bundle {
    (Text::new(text), TextFont::from_font_size(size), TextColor(color), Pickable::IGNORE)
}

pub fn column(gap: f32) -> Node {
    Node { flex_direction: FlexDirection::Column, row_gap: px(gap), ..default() }
}

pub fn row(gap: f32) -> Node {
    Node { column_gap: px(gap), align_items: AlignItems::Center, ..default() }
}

/// Two labels, at the two ends of a line.
pub fn spread(left: impl Bundle, right: impl Bundle) -> impl Bundle {
    (Node { justify_content: JustifyContent::SpaceBetween, ..row(24.0) }, children![left, right])
}

/// Something that the mouse, the arrows and a gamepad can get to.
fn control(node: Node) -> impl Bundle {
    let node = Node { border: UiRect::all(px(2)), border_radius: BorderRadius::all(px(4)), ..node };
    (node, BorderColor::default(), Hovered::default(), AutoDirectionalNavigation::default())
}

pub fn blank_button(node: Node, choice: Choice) -> impl Bundle {
    (control(node), Button, choice, BackgroundColor(Color::srgb(0.13, 0.15, 0.19)))
}

pub fn button(text: impl Into<String>, choice: Choice) -> impl Bundle {
    let padding = UiRect::axes(px(16), px(9));
    let node =
        Node { padding, flex_grow: 1.0, justify_content: JustifyContent::Center, ..default() };
    (blank_button(node, choice), children![label(text, 18.0, INK)])
}

pub fn field(name: &'static str, field: Field, form: &mut Form) -> impl Bundle + use<> {
    let node = Node { width: px(270), padding: UiRect::axes(px(8), px(5)), ..default() };
    let text =
        EditableText { max_characters: Some(260), ..EditableText::new((field.0)(form).as_str()) };
    let cursor = TextCursorStyle { color: ACCENT, ..default() };
    let style = (TextFont::from_font_size(17.0), TextColor(INK), TextLayout::no_wrap(), cursor);
    let editor = (control(node), BackgroundColor(Color::BLACK), field, text, style);
    spread(label(name, 16.0, FAINT), editor)
}
