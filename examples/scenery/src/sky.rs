//! A sun, stars, a distant planet, and the glow of the air round the origin.

use bevy::{
    light::{CascadeShadowConfigBuilder, NotShadowCaster},
    prelude::*,
};

use crate::{Model, Workshop, at, palette::*, props, terrain::fade};

/// Just inside a camera's default far plane.
const DISTANCE: f32 = 850.0;

/// WebGL2 has one directional light, with one cascade of shadows.
const IS_WEB: bool = cfg!(target_arch = "wasm32");

/// Stays round the camera, and so seems infinitely far.
#[derive(Component)]
pub(crate) struct Firmament;

#[derive(Component)]
pub(crate) struct Daylight {
    sun: Vec3,
    radius: f32,
}

fn heavens(sun: Option<Vec3>) -> Model {
    let (mut model, mut random) = (Model::default(), fastrand::Rng::with_seed(7));
    for star in 0..4000 {
        let mut direction = vec3(random.f32(), random.f32(), random.f32()) - 0.5;
        // Two in five lie in a band.
        direction.z *= if star % 5 < 2 { 0.15 } else { 1.0 };
        let direction = Quat::from_rotation_y(0.9) * direction.normalize_or(Vec3::Y);
        let size = 0.6 + 1.5 * random.f32().powi(6);
        let color = SNOW.mix(&[CYAN, GOLD, PINK][star % 3], 0.35 * random.f32());
        let pose = Transform::from_translation(direction * DISTANCE).looking_to(direction, Vec3::Y);
        model.shape(RegularPolygon::new(size, 4), pose, color);
    }
    if let Some(sun) = sun {
        let pose = Transform::from_translation(sun * 0.98 * DISTANCE).looking_to(sun, Vec3::Y);
        model.shape(Circle::new(28.0), pose, LinearRgba::rgb(14.0, 11.0, 6.0).into());
    }

    let giant = at(-520.0, 330.0, 330.0).with_rotation(Quat::from_rotation_z(0.5));
    let lit = giant.rotation.inverse() * sun.unwrap_or(Vec3::NEG_Y);
    let shaded =
        |color: Color, light: f32| Color::from((color.to_linear() * light).with_alpha(1.0));
    model.painted(Sphere::new(95.0).mesh().uv(48, 32), giant, |middle| {
        let band = SAND.mix(&ORANGE, 0.5 + 0.5 * (middle.y * 0.13).sin());
        shaded(band, 0.06 + (middle.normalize().dot(lit) + 0.2).max(0.0))
    });
    for (inner, outer, color) in [(125.0, 150.0, SAND), (156.0, 185.0, STONE)] {
        for side in [1.0, -1.0] {
            let flat =
                Transform::from_rotation(Quat::from_rotation_x(side * std::f32::consts::FRAC_PI_2));
            model.shape(
                Annulus::new(inner, outer).mesh().resolution(64),
                giant * flat,
                shaded(color, 0.7),
            );
        }
    }
    model
}

/// Bright at the horizon and deep blue overhead.
fn glow() -> Mesh {
    let dome = props::gem(12);
    let points = dome.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|points| points.as_float3());
    let color = |point: &[f32; 3]| {
        let haze = (-3.2 * (point[1] + 0.22).max(0.0)).exp();
        LinearRgba::rgb(0.002, 0.03, 0.24)
            .mix(&LinearRgba::rgb(0.36, 0.95, 1.8), haze)
            .to_f32_array()
    };
    let colors: Vec<_> = points.unwrap_or_default().iter().map(color).collect();
    dome.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .scaled_by(Vec3::splat(0.5 * DISTANCE))
}

/// Spawns the sky and its lights. `sun` is the direction to the sun, and the air lies over a planet
/// of this `radius`.
pub fn spawn(commands: &mut Commands, shop: &mut Workshop, sun: Vec3, radius: f32) {
    let sun = sun.normalize();
    commands.insert_resource(ClearColor(Color::srgb(0.015, 0.018, 0.05)));
    commands.insert_resource(GlobalAmbientLight {
        color: Color::srgb(0.7, 0.8, 1.0),
        brightness: 700.0,
        ..default()
    });
    commands.spawn((
        DirectionalLight {
            color: Color::srgb(1.0, 0.95, 0.84),
            illuminance: 5600.0,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: if IS_WEB { 1 } else { 3 },
            first_cascade_far_bound: 12.0,
            maximum_distance: if IS_WEB { 30.0 } else { 130.0 },
            ..default()
        }
        .build(),
        Transform::default().looking_to(-sun, Vec3::Y),
    ));
    // Starlight, so that the night side can be played on.
    if !IS_WEB {
        commands.spawn((
            DirectionalLight {
                color: Color::srgb(0.45, 0.55, 1.0),
                illuminance: 1100.0,
                ..default()
            },
            Transform::default().looking_to(sun, Vec3::Y),
        ));
    }
    spawn_stars(commands, shop, Some(sun));
    let air =
        StandardMaterial { unlit: true, alpha_mode: AlphaMode::Add, cull_mode: None, ..default() };
    let looks = (Mesh3d(shop.meshes.add(glow())), MeshMaterial3d(shop.materials.add(air)));
    commands.spawn((Firmament, Daylight { sun, radius }, looks, NotShadowCaster));
}

/// Spawns the stars, a distant planet, and the sun's disc if it has a direction. They give no light.
/// Scale their entity to put them further off.
pub fn spawn_stars(commands: &mut Commands, shop: &mut Workshop, sun: Option<Vec3>) -> Entity {
    commands.spawn((Firmament, shop.glowing(&heavens(sun)), NotShadowCaster)).id()
}

pub(crate) fn follow_camera(
    cameras: Query<&GlobalTransform, With<Camera3d>>,
    mut skies: Query<
        (&mut Transform, Option<&Daylight>, &MeshMaterial3d<StandardMaterial>),
        With<Firmament>,
    >,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let Some(eye) = cameras.iter().next().map(GlobalTransform::translation) else {
        return;
    };
    for (mut pose, daylight, material) in &mut skies {
        pose.translation = eye;
        let Some((daylight, mut material)) =
            daylight.and_then(|daylight| Some((daylight, materials.get_mut(material)?)))
        else {
            continue;
        };
        let up = eye.normalize_or(Vec3::Y);
        pose.rotation = Quat::from_rotation_arc(Vec3::Y, up);

        let sunward = up.dot(daylight.sun);
        let tint = (LinearRgba::rgb(0.07, 0.04, 0.1)
            .mix(&LinearRgba::rgb(2.6, 0.35, 0.14), fade(sunward, -0.45, -0.05)))
        .mix(&LinearRgba::WHITE, fade(sunward, -0.05, 0.35));
        material.base_color =
            (tint * fade(eye.length() - daylight.radius, 40.0, 8.0)).with_alpha(1.0).into();
    }
}
