//! The sun, the planets, the moon and a satellite.

use avian3d::prelude::*;
use bevy::{light::NotShadowCaster, prelude::*};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Workshop, at, palette::*, props, sky};

pub const HOME_RADIUS: f32 = 50.0;
pub const MOON_RADIUS: f32 = 18.0;
/// Where on the home planet the ship stands: on the day side, with the moon in view.
pub const PAD: Vec3 = vec3(-0.6, 0.8, 0.0);

#[derive(Resource, Clone, Copy)]
pub struct Worlds {
    pub home: Entity,
    pub moon: Entity,
}

#[derive(Component)]
pub struct Satellite;

pub fn spawn(mut commands: Commands, mut shop: Workshop) {
    let mut random = fastrand::Rng::with_seed(3);
    let mut glow = Model::default();
    glow.shape(Sphere::new(200.0), at(0.0, 0.0, 0.0), LinearRgba::rgb(14.0, 9.0, 3.0).into());
    let sun = commands
        .spawn((
            (Name::new("the sun"), GravityField::inverse_square(200.0, 20.0)),
            (RigidBody::Static, Collider::sphere(200.0)),
            (shop.glowing(&glow), NotShadowCaster),
        ))
        .id();

    let mut world = |name, orbit: KeplerOrbit, radius: f32, gravity, [low, high]: [Color; 2]| {
        let mut ground = Model::default();
        ground.painted(props::gem(24), Transform::from_scale(Vec3::splat(radius)), |up| {
            let patches = (up * 4.0 + (up.yzx() * 7.0).map(f32::sin)).map(f32::sin).element_sum();
            props::vary(if patches > 0.6 { high } else { low }, 0.05, &mut random)
        });
        let body = (orbit, Collider::sphere(radius), GravityField::inverse_square(radius, gravity));
        commands.spawn((Name::new(name), body, shop.matte(&ground))).id()
    };
    let orbit = KeplerOrbit { spin: Vec3::Y * 0.01, ..KeplerOrbit::new(sun, 4000.0) };
    let home = world("home", orbit, HOME_RADIUS, 9.81, [GRASS, UPLAND]);
    let orbit = KeplerOrbit {
        axis: vec3(0.5, 1.0, 0.0),
        phase: 1.9,
        spin: Vec3::Y * 0.02,
        ..KeplerOrbit::new(home, 300.0)
    };
    let moon = world("the moon", orbit, MOON_RADIUS, 2.5, [STONE, ROCK]);
    let orbit = KeplerOrbit {
        eccentricity: 0.3,
        phase: 0.2,
        spin: Vec3::Z * 0.05,
        ..KeplerOrbit::new(sun, 2500.0)
    };
    world("the red planet", orbit, 70.0, 6.0, [RED, ORANGE]);
    commands.insert_resource(Worlds { home, moon });

    let mut woods = Model::default();
    for _ in 0..260 {
        let up = (vec3(random.f32(), random.f32(), random.f32()) - 0.5).normalize();
        let thing = if random.bool() { props::tree(&mut random) } else { props::rock(&mut random) };
        let upright = Transform::from_rotation(Quat::from_rotation_arc(Vec3::Y, up));
        if up.distance(PAD) > 0.35 {
            woods.place(&thing, upright * at(0.0, HOME_RADIUS, 0.0));
        }
    }
    commands.spawn((shop.matte(&woods), woods.collider(), ChildOf(home)));

    let stars = sky::spawn_stars(&mut commands, &mut shop, None);
    commands.entity(stars).insert(Transform::from_scale(Vec3::splat(20.0)));
    commands.spawn(DirectionalLight {
        illuminance: 5600.0,
        shadow_maps_enabled: true,
        ..default()
    });
    commands.insert_resource(GlobalAmbientLight { brightness: 450.0, ..default() });
    commands.insert_resource(ClearColor(Color::srgb(0.015, 0.018, 0.05)));
    commands.insert_resource(Gravity::ZERO);
}

/// It is on no rails, and keeps its orbit by gravity alone.
pub fn launch_satellite(
    worlds: Res<Worlds>,
    (sampler, poses): (GravitySampler, WorldPoses),
    mut commands: Commands,
    mut shop: Workshop,
) {
    let place = poses.get(worlds.home).0.translation + Vec3::Z * 80.0;
    let velocity = sampler.circular_orbit(worlds.home, place, Vec3::X).unwrap_or_default();
    let mut model = Model::default();
    model.block([-0.6; 3], [0.6; 3], GOLD).slab([-3.0, -0.05, -0.7], [3.0, 0.05, 0.7], ICE);
    commands.spawn((
        (Satellite, RigidBody::Dynamic, model.collider(), LinearVelocity(velocity)),
        (Name::new("the satellite"), Transform::from_translation(place), shop.matte(&model)),
    ));
}

/// The sun is at the absolute origin, and too far off for a point light's shadows.
pub fn aim_sunlight(
    camera: Single<&GlobalTransform, With<Camera3d>>,
    mut light: Single<&mut Transform, With<DirectionalLight>>,
    origin: Res<WorldOrigin>,
) {
    light.look_to(origin.to_absolute(camera.translation()).as_vec3(), Vec3::Y);
}

pub fn skip_time(keys: Res<ButtonInput<KeyCode>>, mut clocks: Query<&mut OrbitClock>) {
    if keys.just_pressed(KeyCode::KeyT) {
        clocks.iter_mut().for_each(|mut clock| clock.seconds += 60.0);
    }
}
