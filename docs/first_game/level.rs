use {bevy::prelude::*, bevy_planetwalk::prelude::*};

pub fn plugin(app: &mut App) {
    app.add_plugins(GltfLevelPlugin).add_systems(Startup, spawn).add_observer(teach_moves);
}

fn spawn(mut commands: Commands) {
    // `NavArea` is for the next step: it finds where enemies can walk.
    commands.spawn((GltfLevel::new("levels/planet.glb"), NavArea::default()));
}

/// Lets every walker use the level's ladder and its pool.
fn teach_moves(walker: On<Add, Walker>, mut commands: Commands) {
    commands.entity(walker.entity).insert((Climb::default(), Swim::default(), Mantle::default()));
}
