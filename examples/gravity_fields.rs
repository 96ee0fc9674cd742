//! Boxes rain on a planet, a ring and a capsule, and hang in a weightless zone between them.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PlanetGravityPlugin))
        // What is left outside every field.
        .insert_resource(Gravity::ZERO)
        .add_systems(Startup, setup)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let ring = Mesh::from(Torus { major_radius: 4.0, minor_radius: 1.5 });
    let wire = GravityShape::Polyline(vec![Vec3::Y * 3.0, Vec3::Y * -3.0]);
    let worlds = [
        (-13.0, Sphere::new(4.0).into(), Collider::sphere(4.0), GravityField::planet(4.0, 9.81)),
        (
            0.0,
            ring.clone(),
            Collider::trimesh_from_mesh(&ring).unwrap_or_default(),
            GravityField::around(GravityShape::Ring { radius: 4.0 }, 1.5, 9.81, 8.0),
        ),
        (
            13.0,
            Capsule3d::new(2.0, 6.0).into(),
            Collider::capsule(2.0, 6.0),
            GravityField::around(wire, 2.0, 9.81, 8.0),
        ),
    ];
    let ground = MeshMaterial3d(materials.add(Color::srgb(0.3, 0.55, 0.4)));
    for (x, mesh, collider, field) in worlds {
        let pose = Transform::from_xyz(x, 0.0, 0.0).with_rotation(Quat::from_rotation_x(0.7));
        commands.spawn((
            RigidBody::Static,
            collider,
            field,
            pose,
            Mesh3d(meshes.add(mesh)),
            ground.clone(),
        ));
    }
    // A higher priority overrides the fields beneath it.
    let region = GravityRegion::Cuboid { size: Vec3::new(8.0, 4.0, 12.0) };
    let weightless = GravityField { region, priority: 1, ..GravityField::directional(Vec3::ZERO) };
    commands.spawn((weightless, Transform::from_xyz(0.0, 7.0, 0.0)));

    let looks = (
        Mesh3d(meshes.add(Cuboid::from_length(0.7))),
        MeshMaterial3d(materials.add(Color::srgb(0.95, 0.6, 0.2))),
    );
    for index in (0..150_u8).map(f32::from) {
        let place = (Vec2::from_angle(2.4 * index) * 6.5).extend(index / 5.0 - 15.0).zyx();
        commands.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(0.7, 0.7, 0.7),
            Transform::from_translation(place),
            looks.clone(),
        ));
    }

    commands.spawn((
        DirectionalLight::default(),
        Transform::default().looking_to(Vec3::new(-1.0, -1.0, -2.0), Vec3::Y),
    ));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 32.0)));
}
