//! The planet at night, drawn from the level's layout.

use bevy::{light::NotShadowCaster, prelude::*};
use fastrand::Rng;
use planetwalk_scenery::{Model, Workshop, at, palette::*, props, sky};

use super::bright;
use crate::level::{
    Level,
    layout::{self, CRATE_SIZE, FOUNDATION, MAST_HEIGHT, Shape},
};

const FIRE_LUMENS: f32 = 240_000.0;
const RUIN_STONE: Color = Color::srgb(0.52, 0.5, 0.46);

/// A fire's phase in seconds.
#[derive(Component)]
struct Flame(f32);

pub(super) fn plugin(app: &mut App) {
    let ambient = Color::srgb(0.5, 0.62, 1.0);
    app.insert_resource(ClearColor(Color::srgb(0.015, 0.02, 0.05)))
        .insert_resource(GlobalAmbientLight { color: ambient, brightness: 110.0, ..default() })
        .add_systems(Startup, build)
        .add_systems(Update, flicker);
}

fn dead_tree(random: &mut Rng) -> Model {
    let mut model = Model::default();
    model.column(Vec3::NEG_Y * FOUNDATION, 0.2, 3.0 + FOUNDATION, BARK);
    for branch in 0..7_u8 {
        let (height, length) = (1.9 + 0.17 * f32::from(branch), 1.2 + random.f32());
        let tilt = 1.15 - 0.17 * f32::from(branch);
        let turn = Quat::from_euler(EulerRot::YXZ, 2.4 * f32::from(branch), tilt, 0.0);
        let pose = at(0.0, height, 0.0).with_rotation(turn) * at(0.0, 0.5 * length, 0.0);
        model.shape(Cone::new(0.11, length).mesh().resolution(5), pose, BARK);
    }
    model
}

fn model_of(shape: Shape, random: &mut Rng) -> Model {
    let (mut model, foot) = (Model::default(), Vec3::NEG_Y * FOUNDATION);
    match shape {
        Shape::Wall(Vec3 { x, y, z }) => {
            let (from, to) = ([-0.5 * x, -FOUNDATION, -0.5 * z], [0.5 * x, y, 0.5 * z]);
            model.place(&props::masonry(from, to, RUIN_STONE, random), Transform::IDENTITY)
        }
        Shape::Column(height) => model
            .column(foot, 0.32, height + FOUNDATION, RUIN_STONE)
            .column(foot, 0.38, FOUNDATION + 0.25, ROCK)
            .column(Vec3::Y * (height - 0.19), 0.38, 0.2, ROCK),
        Shape::Brazier => model.column(foot, 0.26, 1.1 + FOUNDATION, RUIN_STONE).column(
            Vec3::Y * 1.1,
            0.34,
            0.2,
            SLATE,
        ),
        Shape::Mast => model
            .column(foot, 0.2, MAST_HEIGHT + FOUNDATION, ROCK)
            .column(Vec3::Y * (MAST_HEIGHT - 0.5), 0.27, 0.3, SLATE)
            .column(foot, 1.6, FOUNDATION + 0.02, SLATE),
        Shape::Tree(scale) => {
            model.place(&dead_tree(random), Transform::from_scale(Vec3::splat(scale)))
        }
        Shape::Boulder(radius) => {
            let pose = at(0.0, 0.5 * radius, 0.0).with_scale(Vec3::splat(1.04 * radius));
            model.painted(props::gem(1), pose, |_| props::vary(ROCK, 0.1, random))
        }
        Shape::Crate => {
            let pose =
                at(0.0, 0.5 * CRATE_SIZE.y - 0.03, 0.0).with_scale(CRATE_SIZE + Vec3::Y * 0.06);
            model.place(&props::wooden_crate(), pose)
        }
    };
    model
}

fn build(level: Res<Level>, mut shop: Workshop, mut commands: Commands) {
    let (terrain, random) = (layout::terrain(), &mut Rng::with_seed(2));
    commands.spawn(shop.matte(terrain.build(layout::SUBDIVISIONS).0.tint(0.45, 0.5)));
    for piece in &level.layout.pieces {
        commands.spawn((shop.matte(&model_of(piece.shape, random)), piece.pose));
    }
    let mut grass = Model::default();
    for pose in terrain.scatter(5000, false, random) {
        grass.place(&props::tuft(random), pose);
    }
    commands.spawn((shop.matte(grass.tint(0.45, 0.6)), NotShadowCaster));

    let mut flame = Model::default();
    for (x, z, height, color) in [
        (0.0, 0.0, 0.6, GOLD),
        (0.13, 0.05, 0.4, ORANGE),
        (-0.1, -0.1, 0.45, ORANGE),
        (-0.06, 0.13, 0.3, ORANGE),
    ] {
        let tongue = Cone::new(0.14, height).mesh().resolution(5);
        flame.shape(tongue, at(x, 0.5 * height, z), bright(color, 4.0));
    }
    let flame = shop.glowing(&flame);
    let color = Color::srgb(1.0, 0.58, 0.26);
    let light = PointLight { color, intensity: FIRE_LUMENS, range: 13.0, ..default() };
    for pose in level.layout.all(Shape::Brazier) {
        let fire = (Flame(9.0 * random.f32()), flame.clone(), NotShadowCaster);
        commands.spawn((fire, pose * at(0.0, 1.3, 0.0), children![(light, at(0.0, 0.7, 0.0))]));
    }

    sky::spawn_stars(&mut commands, &mut shop, None);
    for side in [1.0, -1.0] {
        let color = Color::srgb(0.45, 0.58, 1.0);
        let pose = Transform::default().looking_to(vec3(0.6, -0.5, -0.4) * side, Vec3::Y);
        commands.spawn((DirectionalLight { color, illuminance: 280.0, ..default() }, pose));
    }
}

fn flicker(
    mut flames: Query<(&Flame, &Children, &mut Transform)>,
    mut lights: Query<&mut PointLight>,
    time: Res<Time>,
) {
    for (Flame(phase), children, mut pose) in &mut flames {
        let time = time.elapsed_secs_wrapped() + phase;
        let strength = 1.0 + 0.1 * (11.0 * time).sin() + 0.07 * (17.3 * time).sin();
        pose.scale.y = strength;
        if let Some(mut light) = lights.iter_many_mut(children).fetch_next() {
            light.intensity = FIRE_LUMENS * strength;
        }
    }
}
