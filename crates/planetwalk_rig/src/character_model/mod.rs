//! Sets up a downloaded glTF character on a walker.
//!
//! 1. Load the files, and spawn the character's scene, hidden, as the walker's child (`loading`).
//! 2. Prepare the character, once for all walkers that have the same settings (`preparation`):
//!    - list the clips of all files (`library`), and give each role the one whose name fits best (`clip_names`);
//!    - retarget the clips of other files to the character's skeleton (`retargeting`, `bone_matching`, `skeleton_fit`);
//!    - stand up a rest pose that is a frame of some clip (`rest_pose`);
//!    - measure how tall the character is, and where it stands (`measuring`).
//! 3. Scale and place the model, and give it `Locomotion` and `LegIk`. Once those play, show it and log what was found
//!    (`setup`).
//!
//! `settings` holds what a game sets, and `state` what it can read.

mod bone_matching;
mod clip_names;
mod library;
mod loading;
mod measuring;
mod preparation;
mod prepared;
mod recipe;
mod rest_pose;
mod retargeting;
mod settings;
mod setup;
mod skeleton_fit;
mod state;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::stage;
pub use settings::CharacterModel;
pub use state::{CharacterModelError, CharacterModelReady, CharacterModelState};

use crate::RigSystems;

/// Adds the systems, or only an error for each character if the app can't load and animate glTF files.
pub(crate) fn install(app: &mut App) {
    let world = app.world();
    let is_able = world.contains_resource::<Assets<Gltf>>()
        && world.contains_resource::<Assets<AnimationGraph>>()
        && world.contains_resource::<Assets<WorldAsset>>();
    if !is_able {
        app.add_observer(loading::fail_without_plugins);
        return;
    }
    let systems =
        (loading::load_models, setup::set_up_models, setup::fit_models, setup::find_action_clips);
    let systems = stage(app, systems)
        .run_if(any_with_component::<CharacterModel>)
        .after(PhysicsSystems::Last)
        .before(RigSystems::Clips)
        .ambiguous_with_all();
    app.init_resource::<preparation::PreparedCharacters>()
        .add_observer(loading::note_spawned_scene)
        .add_observer(loading::despawn_model)
        .add_systems(PostUpdate, systems);
}
