//! Terrain, props, rigs, sounds and a screenshot tour for the examples of `bevy_planetwalk`.
//! Everything is generated, so they need no asset files.

mod lettering;
mod model;
pub mod palette;
pub mod props;
pub mod rigs;
pub mod sky;
pub mod sounds;
mod terrain;
pub mod tour;

use bevy::prelude::*;

pub use model::{Model, Workshop, at};
pub use terrain::Terrain;

/// Makes the [`Workshop`] usable, and animates rigs and the sky.
pub struct SceneryPlugin;

impl Plugin for SceneryPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<model::Paints>()
            .add_systems(Update, (rigs::move_joints, sky::follow_camera));
    }
}
