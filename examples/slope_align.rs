//! Three bodies walk round a lumpy planet: one not aligned, one with a single ray, and one with a
//! probe for each foot.

use avian3d::prelude::*;
use bevy::{color::palettes::tailwind::*, mesh::VertexAttributeValues, prelude::*};
use bevy_planetwalk::prelude::*;

const RADIUS: f32 = 14.0;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PlanetWalkPlugins::default()))
        .add_systems(Startup, setup)
        .add_systems(Update, (follow, draw_feet))
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let mut ground = Sphere::new(RADIUS).mesh().uv(96, 48);
    if let Some(VertexAttributeValues::Float32x3(points)) =
        ground.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        for point in points {
            let at = Vec3::from(*point);
            *point = (at
                * (1.0 + 0.03 * (0.9 * at.x).sin() + 0.03 * (0.8 * at.y + 0.4 * at.z).sin()))
            .into();
        }
    }
    let collider = Collider::trimesh_from_mesh(&ground).unwrap_or_default();
    let ground = ground.with_duplicated_vertices().with_computed_flat_normals();
    let mut looks = |mesh: Mesh, color: Srgba| {
        (Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(Color::from(color))))
    };
    commands.spawn((
        RigidBody::Static,
        collider,
        GravityField::planet(RADIUS, 9.81),
        looks(ground, GREEN_700),
    ));

    let body = Mesh::from(Cuboid::new(0.6, 0.4, 1.6)).translated_by(Vec3::Y * 0.3);
    for (z, align, color) in [
        (-1.5, SlopeAlign { weight: 0.0, ..default() }, GRAY_400),
        (0.0, SlopeAlign::default(), SKY_400),
        (1.5, SlopeAlign::quadruped(1.6, 0.6), ORANGE_400),
    ] {
        commands.spawn((
            Walker { height: 0.8, walk_speed: 1.5, ..default() },
            Transform::from_xyz(0.0, RADIUS + 1.2, z).looking_to(Vec3::X, Vec3::Y),
            Visibility::default(),
            // The model's origin is at its feet, half the walker's height down.
            children![(align, Transform::from_xyz(0.0, -0.4, 0.0), looks(body.clone(), color))],
        ));
    }
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((
        Camera3d::default(),
        children![(sun, Transform::from_rotation(Quat::from_rotation_x(-0.6)))],
    ));
}

/// Keeps the walkers going round the Z axis, and the camera beside them.
fn follow(
    mut walkers: Query<(&Position, &mut Look, &WalkerState, &mut WalkIntent, &GlobalTransform)>,
    mut camera: Single<&mut Transform, With<Camera3d>>,
) {
    let mut middle = Vec3::ZERO;
    for (position, mut look, state, mut intent, drawn) in &mut walkers {
        look.face(position.cross(Vec3::Z), state);
        intent.movement = Vec2::Y;
        middle += drawn.translation() / 3.0;
    }
    let up = middle.normalize_or(Vec3::Y);
    **camera =
        Transform::from_translation(middle + up * 2.5 + Vec3::Z * 7.0).looking_at(middle, up);
}

/// The hits are public, so that a game can place feet on them.
fn draw_feet(fits: Query<&SlopeFit>, mut gizmos: Gizmos) {
    for hit in fits.iter().flat_map(|fit| &fit.probes).filter_map(|probe| probe.hit) {
        gizmos.arrow(hit.point, hit.point + hit.normal * 0.4, YELLOW_300);
    }
}
