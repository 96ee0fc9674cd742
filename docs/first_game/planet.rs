use {avian3d::prelude::*, bevy::prelude::*, bevy_planetwalk::prelude::*};

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn);
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let sphere = Sphere::new(20.0).mesh().uv(64, 32).with_duplicated_vertices();
    commands.spawn((
        (RigidBody::Static, Collider::sphere(20.0), GravityField::planet(20.0, 9.81)),
        Mesh3d(assets.add(sphere.with_computed_flat_normals())),
        MeshMaterial3d(assets.add(StandardMaterial::from(Color::srgb(0.3, 0.6, 0.3)))),
    ));

    let cube = Mesh3d(assets.add(Cuboid::from_length(1.2).into()));
    let wood = MeshMaterial3d(assets.add(StandardMaterial::from(Color::srgb(0.9, 0.6, 0.2))));
    for number in 1..150 {
        // A spiral from pole to pole, 6 m above the ground.
        let tilt = (1.0 - number as f32 / 75.0).acos();
        let turn = Quat::from_rotation_y(2.4 * number as f32) * Quat::from_rotation_x(tilt);
        commands.spawn((
            (RigidBody::Dynamic, Collider::cuboid(1.2, 1.2, 1.2), Mass(20.0)),
            Transform::from_translation(turn * Vec3::Y * 26.0).with_rotation(turn),
            (cube.clone(), wood.clone(), TransformInterpolation),
        ));
    }
}
