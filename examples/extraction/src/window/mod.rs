//! All that a player sees and hears. It shows what the rules decide, and changes the game only
//! through [`Controls`](crate::rules::Controls) and requests.

mod effects;
mod figure;
mod gear;
mod hands;
mod props;
mod scene;
mod session;
mod sounds;
pub mod tour;
mod ui;
mod view;

use std::path::Path;

use bevy::{app::PluginGroupBuilder, prelude::*};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::SceneryPlugin;

pub use session::{Own, SoloSettings, start_solo};
pub use ui::{Form, Page};

use crate::{items::Items, level::Level, net::client, rules};

/// The game on top of `engine`, which is Bevy's `DefaultPlugins`. It starts at the menu.
pub fn app(engine: PluginGroupBuilder, assets: &Path, items: Items) -> App {
    // Bevy would look for a relative path beside the program.
    let assets = std::path::absolute(assets).unwrap_or_else(|_| assets.to_owned());
    let assets = AssetPlugin {
        file_path: assets.to_string_lossy().into_owned(),
        watch_for_changes_override: Some(false),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(engine.set(assets))
        .insert_resource(items)
        .insert_resource(Level::ruins())
        .add_plugins((rules::plugin, client::plugin))
        .add_plugins((MovementInputPlugin, BodyCamPlugin, SlopeAlignPlugin, SceneryPlugin))
        .add_plugins((session::plugin, hands::plugin, ui::plugin, sounds::plugin, scene::plugin))
        .add_plugins((view::plugin, figure::plugin, props::plugin, gear::plugin, effects::plugin));
    app
}

/// The colour, this many times as bright: over 1 for things that glow.
fn bright(color: Color, factor: f32) -> Color {
    (color.to_linear() * factor).with_alpha(1.0).into()
}

fn shown(is_shown: bool) -> Visibility {
    if is_shown { Visibility::Inherited } else { Visibility::Hidden }
}
