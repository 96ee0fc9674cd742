//! A sea with a shore, and things that float in it or lie on its bed.

use avian3d::prelude::*;
use bevy::{light::NotShadowCaster, prelude::*};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Terrain, Workshop, at, palette::*, props, water};

use super::{map, player::Player};

/// The radius of its surface. That is just under the frozen lakes, so all other land is dry.
const LEVEL: f32 = 67.6;
const DEEP: Color = Color::srgb(0.03, 0.3, 0.5);

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(water::plugin)
        .add_systems(Startup, (fill, strew))
        .add_systems(Update, stir)
        .add_systems(PostUpdate, cloud_the_view.in_set(BodyCamSystems::Markers));
}

/// The point on the surface that is this far from its middle on the map.
pub fn surface(offset: Vec2) -> Vec3 {
    map::terrain().turn_to(map::SEA + offset) * Vec3::Y * LEVEL
}

fn fill(
    mut commands: Commands,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<water::Water>>),
    terrain: Res<Terrain>,
) {
    let middle = surface(Vec2::ZERO);
    let depth = |point: Vec3| LEVEL - terrain.ground(point.normalize()).length();
    let globe = props::gem(55).scaled_by(Vec3::splat(LEVEL));
    let faces = globe.triangles().into_iter().flatten();
    let wet = faces
        .filter(|face| middle.distance(face.centroid()) < 22.0 && depth(face.centroid()) > -0.8);
    let sheet = water::surface(wet.flat_map(|face| face.vertices).collect(), depth);
    commands.spawn((
        Name::new("sea"),
        WaterVolume::ocean(LEVEL),
        (Mesh3d(meshes.add(sheet)), MeshMaterial3d(materials.add(water::material()))),
        NotShadowCaster,
    ));
}

/// Rings spread from a player who is half in the water.
fn stir(
    player: Single<(&Transform, &Immersion), With<Player>>,
    sea: Single<&MeshMaterial3d<water::Water>>,
    mut materials: ResMut<Assets<water::Water>>,
    time: Res<Time>,
    mut strength: Local<f32>,
) {
    let (pose, wet) = *player;
    let is_stirring = wet.share > 0.0 && !wet.is_under;
    if (is_stirring || *strength > 0.01)
        && let Some(mut water) = materials.get_mut(*sea)
    {
        strength.smooth_nudge(&is_stirring.into(), 4.0, time.delta_secs());
        water.extension.wake = (pose.translation.normalize_or_zero() * LEVEL).extend(*strength);
    }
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
