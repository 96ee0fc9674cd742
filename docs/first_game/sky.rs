use bevy::prelude::*;

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.05, 0.07, 0.16)))
        // Bright enough to play on the night side.
        .insert_resource(GlobalAmbientLight { brightness: 600.0, ..default() })
        .add_systems(Startup, spawn);
}

pub fn spawn(mut commands: Commands) {
    commands.spawn((
        DirectionalLight { illuminance: 5000.0, shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(vec3(-0.5, -1.0, -0.6), Vec3::Y),
    ));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 65.0)));
}
