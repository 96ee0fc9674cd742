use std::{fs, path::PathBuf};

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_planetwalk::prelude::*;

#[derive(Resource)]
pub struct SaveFile(pub PathBuf);

pub fn plugin(app: &mut App) {
    app.insert_resource(SaveFile("save.ron".into()))
        .add_systems(Update, save.pipe(report).run_if(input_just_pressed(KeyCode::F5)))
        .add_systems(Update, load.pipe(report).run_if(input_just_pressed(KeyCode::F9)));
}

fn save(world: &World) -> Result {
    let text = ron::to_string(&SimulationSave::capture(world)?)?;
    Ok(fs::write(&world.resource::<SaveFile>().0, text)?)
}

fn load(world: &mut World) -> Result {
    let text = fs::read_to_string(&world.resource::<SaveFile>().0)?;
    Ok(ron::from_str::<SimulationSave>(&text)?.restore(world)?)
}

/// Bevy panics when a system returns an error, and a missing save is no reason to.
fn report(In(result): In<Result>) {
    if let Err(error) = result {
        warn!("Could not save or load: {error}");
    }
}
