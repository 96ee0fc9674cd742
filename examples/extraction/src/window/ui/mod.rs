//! The HUD, and the pages that open over the game.

mod choices;
mod compass;
mod focus;
mod hud;
mod layouts;
mod notice;
mod page;
mod widgets;

use bevy::prelude::*;

pub use page::Page;
pub use widgets::Form;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((page::plugin, choices::plugin, focus::plugin, widgets::plugin))
        .add_plugins((hud::plugin, compass::plugin, notice::plugin))
        .add_systems(Startup, layouts::load_icons)
        .add_systems(
            Update,
            (page::open_and_close, page::turn, layouts::build.run_if(resource_changed::<Page>))
                .chain(),
        );
}
