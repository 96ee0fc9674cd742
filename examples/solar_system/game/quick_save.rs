//! F5 saves the game, and F9 loads it.

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_planetwalk::prelude::*;

/// A real game would write this to a file, with any serde format.
#[derive(Resource)]
struct QuickSave(SimulationSave);

pub fn plugin(app: &mut App) {
    let can_load = input_just_pressed(KeyCode::F9).and_then(resource_exists::<QuickSave>);
    let systems = (save.run_if(input_just_pressed(KeyCode::F5)), load.run_if(can_load));
    app.add_systems(Update, systems.before(super::player::switch_camera));
}

fn save(world: &mut World) -> Result {
    let save = SimulationSave::capture(world)?;
    world.insert_resource(QuickSave(save));
    Ok(())
}

fn load(world: &mut World) -> Result {
    Ok(world.resource_scope(|world, save: Mut<QuickSave>| save.0.restore(world))?)
}
