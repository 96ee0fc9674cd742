//! A sea with a shore, and things that float in it or lie on its bed.

use avian3d::prelude::*;
use bevy::{light::NotShadowCaster, prelude::*};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Terrain, Workshop, at, palette::*, props};

use super::map;

/// The radius of its surface. That is just under the frozen lakes, so all other land is dry.
const LEVEL: f32 = 67.6;
const DEEP: Color = Color::srgb(0.03, 0.3, 0.5);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, (fill, strew))
        .add_systems(PostUpdate, cloud_the_view.in_set(BodyCamSystems::Markers));
}

/// The point on the surface that is this far from its middle on the map.
pub fn surface(offset: Vec2) -> Vec3 {
    map::terrain().turn_to(map::SEA + offset) * Vec3::Y * LEVEL
}

fn fill(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let (mut sheet, random) = (Model::default(), &mut fastrand::Rng::with_seed(2));
    let middle = surface(Vec2::ZERO);
    for face in props::gem(55).triangles().into_iter().flatten() {
        let up = face.centroid().normalize();
        let depth = LEVEL - terrain.ground(up).length();
        if depth > -0.8 && middle.distance(up * LEVEL) < 22.0 {
            let shallows =
                CYAN.with_alpha(0.45).mix(&DEEP.with_alpha(0.85), (depth / 3.0).clamp(0.0, 1.0));
            sheet.triangle(
                face.vertices.map(|corner| corner * LEVEL),
                props::vary(shallows, 0.06, random),
            );
        }
    }
    commands.spawn((
        Name::new("sea"),
        WaterVolume::ocean(LEVEL),
        shop.liquid(&sheet),
        NotShadowCaster,
    ));
}

fn strew(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let afloat = |offset: Vec2| {
        Transform::from_translation(surface(offset))
            .with_rotation(terrain.turn_to(map::SEA + offset))
    };
    let mut raft = Model::default();
    for plank in (-3..3_i8).map(f32::from) {
        raft.slab([0.5 * plank + 0.02, -0.2, -1.5], [0.5 * plank + 0.48, 0.2, 1.5], WOOD);
    }
    raft.barrier(Collider::cuboid(3.0, 0.4, 3.0), Transform::IDENTITY);
    let mut barrel = Model::default();
    barrel.column(Vec3::NEG_Y * 0.5, 0.35, 1.0, RED);
    let mut wooden_crate = props::wooden_crate();
    wooden_crate.barrier(Collider::cuboid(1.0, 1.0, 1.0), Transform::IDENTITY);
    for (model, density, offset) in [
        (&raft, 400.0, vec2(-5.0, -1.0)),
        (&wooden_crate, 250.0, vec2(1.0, -2.0)),
        (&barrel, 500.0, vec2(-1.5, 3.0)),
        (&wooden_crate, 1800.0, vec2(-1.0, 0.0)),
    ] {
        let pose = afloat(offset) * Transform::from_rotation(Quat::from_rotation_z(0.3));
        let body = (RigidBody::Dynamic, model.collider(), ColliderDensity(density));
        commands.spawn((body, shop.matte(model), pose, TransformInterpolation));
    }
    let ball = Ball::football();
    let looks = shop.matte(&props::patched_ball(ball.radius, SNOW));
    commands.spawn((ball, looks, afloat(vec2(2.5, 2.0)), TransformInterpolation));

    let (mut reef, random) = (Model::default(), &mut fastrand::Rng::with_seed(6));
    for index in 0..24_u8 {
        let place = Vec2::from_angle(2.4 * f32::from(index)) * 1.6 * f32::from(index + 1).sqrt();
        let color = [PINK, GOLD, ORANGE][usize::from(index % 3)];
        reef.place(
            &props::crystals(color, random),
            terrain.site(map::SEA + place) * at(0.0, -0.05, 0.0),
        );
    }
    commands.spawn(shop.matte(&reef));
}

fn cloud_the_view(
    camera: Single<(Entity, &CameraRig, Option<&mut DistanceFog>)>,
    waters: WaterSampler,
    mut commands: Commands,
) {
    let (camera, rig, fog) = camera.into_inner();
    let is_under = rig.crosshair().is_some_and(|ray| waters.sample(ray.origin).is_some());
    // Clear fog stays on the camera, so that no shader has to be made at the first dive.
    let color = DEEP.with_alpha(is_under.into());
    match fog {
        Some(fog) => _ = fog.map_unchanged(|fog| &mut fog.color).set_if_neq(color),
        None => {
            let falloff = FogFalloff::Exponential { density: 0.16 };
            commands.entity(camera).insert(DistanceFog { color, falloff, ..default() });
        }
    }
}
