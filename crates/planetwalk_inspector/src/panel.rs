//! The layout of the settings panel: a Save bar, and a collapsible section for each group of settings types.

use bevy::prelude::*;
use bevy_egui::egui;
use planetwalk_core::settings::{SettingsType, SettingsTypes};
use planetwalk_tuning::{Tuning, TuningError, groups_of};

use crate::{number_format::NumberFormat, tooltip::tooltip, widgets};

/// The error message of the latest edit or save, or `None` if that succeeded.
#[derive(Resource, Default)]
pub(crate) struct LastError(Option<String>);

/// The settings panel, and the hooks with which the code that shows it adds UI of its own.
pub struct Panel {
    /// Draws extra controls beside the Save button.
    pub tools: fn(&mut World, &mut egui::Ui),
    /// Draws extra UI above the settings.
    pub views: fn(&mut World, &mut egui::Ui),
    /// The section that is listed first, and is open by default.
    pub first_section: &'static str,
    /// Returns whether an entity's name goes at the top of each section's list of names. The first name in a list is
    /// selected by default.
    pub comes_first: fn(&World, Entity) -> bool,
}

impl Panel {
    /// Draws the panel into `ui`, and applies the user's edits to `world`.
    pub fn show(&self, world: &mut World, ui: &mut egui::Ui) {
        if !world.contains_resource::<LastError>() {
            ui.label("Add `InspectorPlugin` first.");
            return;
        }
        show_save_bar(world, ui, self);
        ui.separator();
        let kinds = SettingsTypes::of(world);
        let mut sections: Vec<&str> = Vec::new();
        for kind in kinds.iter() {
            if !sections.contains(&kind.section) {
                sections.push(kind.section);
            }
        }
        sections.sort_by_key(|section| *section != self.first_section);
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            (self.views)(world, ui);
            for section in sections {
                let kinds: Vec<_> = kinds.iter().filter(|kind| kind.section == section).collect();
                egui::CollapsingHeader::new(section)
                    .default_open(section == self.first_section)
                    .show(ui, |ui| show_section(world, ui, &kinds, self));
            }
        });
    }
}

/// Stores the error of an edit or a save for the Save bar to show, or clears the previous error on success.
fn record_outcome(world: &mut World, outcome: Result<(), TuningError>) {
    world.resource_mut::<LastError>().0 = outcome.err().map(|error| error.to_string());
}

/// Shows the Save button and the tuning file's name, followed by any errors and warnings.
fn show_save_bar(world: &mut World, ui: &mut egui::Ui, panel: &Panel) {
    ui.horizontal_wrapped(|ui| {
        if ui.button("Save").clicked() {
            let outcome = Tuning::save(world).inspect_err(|error| error!("{error}"));
            record_outcome(world, outcome);
        }
        (panel.tools)(world, ui);
        let tuning = world.resource::<Tuning>();
        let file = tuning.path().file_name().unwrap_or_default().display();
        let state = match (tuning.has_file(), tuning.error(), tuning.is_saved()) {
            (false, _, true) => " (no such file)",
            (false, _, false) => " (no such file, not saved)",
            (true, Some(_), _) => " (not loaded)",
            (true, None, false) => " (not saved)",
            (true, None, true) => "",
        };
        ui.label(format!("{file}{state}")).on_hover_text(tuning.path().display().to_string());
    });
    let load_error = world.resource::<Tuning>().error().map(ToString::to_string);
    for message in load_error.iter().chain(&world.resource::<LastError>().0) {
        show_error(ui, message);
    }
    for warning in world.resource::<Tuning>().warnings() {
        ui.colored_label(ui.visuals().warn_fg_color, &warning.cause);
    }
}

/// Shows an error as large white text in a red box, which is legible in both of egui's themes.
fn show_error(ui: &mut egui::Ui, message: &str) {
    let text = egui::RichText::new(message).size(15.0).color(egui::Color32::WHITE);
    egui::Frame::new()
        .fill(egui::Color32::from_rgb(150, 25, 25))
        .inner_margin(8)
        .corner_radius(4)
        .show(ui, |ui| ui.label(text));
}

/// Shows one section: a combo box of the names of all entities that have settings in the section, and the settings for
/// the selected name.
fn show_section(world: &mut World, ui: &mut egui::Ui, kinds: &[&SettingsType], panel: &Panel) {
    let groups_by_type: Vec<_> = kinds.iter().map(|kind| groups_of(world, kind)).collect();
    let mut names: Vec<_> = groups_by_type.iter().flatten().collect();
    names.sort_by_key(|&(name, &entity)| (!(panel.comes_first)(world, entity), name));
    let mut names: Vec<_> = names.into_iter().map(|(name, _)| name).collect();
    names.dedup();
    let Some(&first) = names.first() else {
        ui.weak("Nothing in the world has these settings.");
        return;
    };
    let id = ui.id().with("name");
    let chosen = ui.data(|data| data.get_temp::<String>(id)).filter(|name| names.contains(&name));
    let chosen = chosen.as_ref().unwrap_or(first);
    egui::ComboBox::from_id_salt(id).selected_text(chosen).show_ui(ui, |ui| {
        for name in names {
            if ui.selectable_label(name == chosen, name).clicked() {
                ui.data_mut(|data| data.insert_temp(id, name.clone()));
            }
        }
    });
    let present = kinds
        .iter()
        .zip(&groups_by_type)
        .filter_map(|(kind, groups)| Some((kind, *groups.get(chosen)?)));
    for (index, (kind, entity)) in present.enumerate() {
        egui::CollapsingHeader::new(kind.name)
            .default_open(index == 0)
            .show(ui, |ui| show_settings_type(world, ui, kind, chosen, entity));
    }
}

/// Shows the Reset and preset buttons and a row for each field of one settings type, with the values of `entity`.
/// Edits and resets go through `Tuning`, and apply to every entity that is tuned under `name`.
fn show_settings_type(
    world: &mut World,
    ui: &mut egui::Ui,
    kind: &SettingsType,
    name: &str,
    entity: Entity,
) {
    let mut edits = Vec::new();
    let mut resets = Vec::new();
    let (Some(current), tuning) = ((kind.get)(world, entity), world.resource::<Tuning>()) else {
        return;
    };
    ui.horizontal_wrapped(|ui| {
        if ui.small_button("Reset").on_hover_text("Back to the game's own values").clicked() {
            resets.push(kind.name);
        }
        for (label, preset) in &kind.presets {
            if ui.small_button(*label).on_hover_text("A preset").clicked() {
                let values = kind.settings.iter().map(|setting| (setting, setting.of(&**preset)));
                edits.extend(
                    values.filter_map(|(setting, value)| {
                        Some((setting, value?.reflect_clone().ok()?))
                    }),
                );
            }
        }
    });
    let types = world.resource::<AppTypeRegistry>().clone();
    egui::Grid::new(kind.name).num_columns(2).show(ui, |ui| {
        for setting in &kind.settings {
            let Some(mut value) = setting.of(current).and_then(|value| value.reflect_clone().ok())
            else {
                continue;
            };
            let mut label = egui::RichText::new(setting.path().replace(['_', '.'], " "));
            if tuning.get(name, &setting.key).is_some() {
                label = label.color(ui.visuals().warn_fg_color);
            }
            let tooltip = tooltip(setting.field.docs()) + "\n\nRight-click to reset.";
            let label = egui::Label::new(label).sense(egui::Sense::click());
            if ui.add(label).on_hover_text(tooltip).secondary_clicked() {
                resets.push(&setting.key);
            }
            let format = NumberFormat::of(setting.field.custom_attributes());
            let edit = |ui: &mut egui::Ui| {
                widgets::edit(ui, value.as_partial_reflect_mut(), &format, &types.read())
            };
            if ui.push_id(&setting.key, edit).inner {
                edits.push((setting, value));
            }
            ui.end_row();
        }
    });
    for key in resets {
        world.resource_mut::<Tuning>().reset(name, key);
    }
    for (setting, value) in edits {
        let outcome = Tuning::set(world, name, &setting.key, value.as_partial_reflect());
        record_outcome(world, outcome);
    }
}
