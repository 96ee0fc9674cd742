//! The home planet, and the three worlds in its sky.

use avian3d::prelude::*;
use bevy::{light::NotShadowCaster, prelude::*};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Terrain, Workshop, at, halo, palette::*, props, sky};

use super::{
    hull, map,
    pads::{self, Pad},
};

const SUN: Vec3 = vec3(0.33, 0.58, 0.74);
pub const MOON_CENTER: Vec3 = vec3(-40.0, 98.0, -68.0);
pub const MOON_RADIUS: f32 = 9.0;
const CUBE_SIDE: f32 = 15.0;
const TORUS: Torus = Torus { major_radius: 10.0, minor_radius: 4.0 };

/// A small world, turned so that its +Y points to where its pad lands at home.
#[derive(Clone, Copy)]
pub struct Satellite {
    pub name: &'static str,
    center: Vec3,
    /// The pad at home that leads to it.
    pub pad_at_home: Vec2,
    /// In its own space: where you land, and where its pad is.
    arrival: Vec3,
    pub pad: Vec3,
}

pub const SATELLITES: [Satellite; 3] = [
    Satellite {
        name: "moon",
        center: MOON_CENTER,
        pad_at_home: map::MOON_PAD,
        arrival: vec3(5.4, 7.2, 0.0),
        pad: vec3(0.0, MOON_RADIUS, 0.0),
    },
    Satellite {
        name: "cube",
        center: vec3(4.0, 103.0, -82.0),
        pad_at_home: map::CUBE_PAD,
        arrival: vec3(3.0, 7.5, 3.0),
        pad: vec3(-3.0, 7.5, -3.0),
    },
    Satellite {
        name: "torus",
        center: vec3(48.0, 97.0, -66.0),
        pad_at_home: map::TORUS_PAD,
        arrival: vec3(7.1, 4.0, 7.1),
        pad: vec3(10.0, 4.0, 0.0),
    },
];

impl Satellite {
    pub fn pose(&self) -> Transform {
        // The cube is turned a little further, to show more than one face.
        let askew = if self.name == "cube" {
            Quat::from_euler(EulerRot::XYZ, 0.45, 0.6, 0.25)
        } else {
            Quat::IDENTITY
        };
        let to_home = (self.landing_at_home() - self.center).normalize();
        Transform::from_translation(self.center)
            .with_rotation(Quat::from_rotation_arc(Vec3::Y, to_home) * askew)
    }

    fn landing_at_home(&self) -> Vec3 {
        map::terrain().site(vec2(0.0, -5.0)).translation
    }
}

pub(super) fn plugin(app: &mut App) {
    // Between the worlds there is neither gravity nor air.
    app.insert_resource(Gravity::ZERO)
        .insert_resource(Air::VACUUM)
        .add_plugins(halo::plugin(SUN, map::terrain().radius))
        .add_systems(Startup, (spawn_home, spawn_clouds, spawn_satellites));
}

fn spawn_home(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let (ground, collider) = terrain.build(55);
    commands.spawn((
        Name::new("home"),
        (RigidBody::Static, collider, shop.matte(&ground)),
        GravityField::planet(terrain.radius, 9.81),
        PlanetAtmosphere::default(),
    ));
    sky::spawn(&mut commands, &mut shop, SUN, terrain.radius);

    let random = &mut fastrand::Rng::with_seed(3);
    let mut strew = |count,
                     in_woods,
                     make: fn(&mut fastrand::Rng) -> Model,
                     keep: &dyn Fn(&Transform) -> bool| {
        let mut all = Model::default();
        for pose in terrain.scatter(count, in_woods, random).into_iter().filter(|pose| keep(pose)) {
            all.place(&make(random), pose);
        }
        all
    };
    let at_night = |pose: &Transform| pose.up().dot(SUN) < 0.0;
    let on_near_side = |pose: &Transform| {
        let is_clear_of = |place| terrain.distance(*pose.up(), place) > 8.4;
        pose.up().y > 0.6 && is_clear_of(map::RUINS) && is_clear_of(map::YARD)
    };
    let crystals =
        |random: &mut fastrand::Rng| props::crystals([CYAN, PINK, GOLD][random.usize(..3)], random);
    commands.spawn(shop.fixed(&strew(700, true, props::tree, &|_| true)));
    commands.spawn(shop.fixed(&strew(260, true, props::rock, &|_| true)));
    commands.spawn((shop.glowing(&strew(1400, false, crystals, &at_night)), NotShadowCaster));
    commands
        .spawn((shop.matte(&strew(14_000, false, props::tuft, &on_near_side)), NotShadowCaster));
}

fn spawn_clouds(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let (mut clouds, random) = (Model::default(), &mut fastrand::Rng::with_seed(5));
    for _ in 0..70 {
        let up = random_direction(random);
        // None is over the start, where it would hide the other worlds, or near the hull.
        if up.y < 0.72 && up.angle_between(hull::center()) > 0.45 {
            let color = cloud_color(up.dot(SUN));
            let turn = Quat::from_rotation_y(7.0 * random.f32());
            let height = at(0.0, 14.0 + 4.0 * random.f32(), 0.0).with_rotation(turn);
            clouds.place(
                &props::cloud(color, random),
                standing(up * terrain.radius, up, 1.0) * height,
            );
        }
    }
    commands.spawn((shop.glowing(&clouds), NotShadowCaster));
}

/// Dark blue at night, rosy at dusk and white by day. A grey one would look like a rock.
fn cloud_color(sunward: f32) -> Color {
    let (night, dusk) = (SLATE.mix(&VIOLET, 0.15), PINK.mix(&SAND, 0.5));
    let past = |from: f32| ((sunward - from) / 0.3).clamp(0.0, 1.0);
    night.mix(&dusk, past(-0.45)).mix(&SNOW, past(-0.1))
}

fn spawn_satellites(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let random = &mut fastrand::Rng::with_seed(8);
    let torus_mesh = TORUS.mesh().major_resolution(48).minor_resolution(24).build();
    let torus_collider = Collider::trimesh_from_mesh(&torus_mesh).unwrap_or_default();
    let kinds = [
        (
            moon(random),
            Collider::sphere(MOON_RADIUS),
            small_world(GravityShape::Point, MOON_RADIUS, 2.5),
        ),
        (
            cube(random),
            Collider::from(Cuboid::from_length(CUBE_SIDE)),
            small_world(GravityShape::Collider, 0.0, 8.0),
        ),
        (
            torus(torus_mesh, random),
            torus_collider,
            small_world(GravityShape::Ring { radius: TORUS.major_radius }, TORUS.minor_radius, 8.0),
        ),
    ];
    for (satellite, (model, collider, field)) in SATELLITES.into_iter().zip(kinds) {
        let pose = satellite.pose();
        let mut world = commands.spawn((
            Name::new(satellite.name),
            RigidBody::Static,
            collider,
            field,
            shop.matte(&model),
            pose,
        ));
        if satellite.name == "moon" {
            world.insert((
                RigidBody::Kinematic,
                AngularVelocity(pose.up() * 0.12),
                PlanetAtmosphere::VACUUM,
                TransformInterpolation,
            ));
        } else {
            world.insert(PlanetAtmosphere { scale_height: 8.0, ..default() });
        }
        let world = world.id();

        let back = Pad::To(satellite.landing_at_home());
        let pad = pads::spawn(
            &mut commands,
            &mut shop,
            "Home",
            back,
            Transform::from_translation(satellite.pad),
        );
        commands.entity(pad).insert(ChildOf(world));
        let there = Pad::To(pose * satellite.arrival);
        let pad = pads::spawn(
            &mut commands,
            &mut shop,
            satellite.name,
            there,
            terrain.site(satellite.pad_at_home),
        );
        commands.entity(pad).insert(RigidBody::Static);
    }
}

/// Its field, which outranks the home planet's, and a chase camera that stands back to show its curve.
pub(super) fn small_world(shape: GravityShape, surface: f32, strength: f32) -> impl Bundle {
    let field =
        GravityField { priority: 1, ..GravityField::around(shape, surface, strength, 14.0) };
    let shape = GravityRegion::Sphere { radius: 18.0 };
    (field, ChaseRegion { shape, distance: Some(8.0), ..default() })
}

pub(super) fn random_direction(random: &mut fastrand::Rng) -> Vec3 {
    (vec3(random.f32(), random.f32(), random.f32()) - 0.5).normalize_or(Vec3::Y)
}

pub(super) fn standing(point: Vec3, up: Vec3, size: f32) -> Transform {
    Transform {
        translation: point,
        rotation: Quat::from_rotation_arc(Vec3::Y, up),
        scale: Vec3::splat(size),
    }
}

fn moon(random: &mut fastrand::Rng) -> Model {
    let craters: Vec<_> =
        (0..26).map(|_| (random_direction(random), 0.1 + 0.17 * random.f32())).collect();
    let mut model = Model::default();
    model.painted(props::gem(15), Transform::from_scale(Vec3::splat(MOON_RADIUS)), |middle| {
        let is_crater = craters.iter().any(|(center, radius)| center.distance(middle) < *radius);
        props::vary(if is_crater { ROCK } else { SNOW.mix(&ROCK, 0.35) }, 0.05, random)
    });
    for _ in 0..70 {
        let up = random_direction(random);
        model.place(
            &props::rock(random),
            standing(up * MOON_RADIUS, up, 0.08 + 0.14 * random.f32()),
        );
    }
    model
}

fn cube(random: &mut fastrand::Rng) -> Model {
    let mut model = Model::default();
    let faces = [Vec3::Y, Vec3::NEG_Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
    for (up, color) in faces.into_iter().zip([CYAN, ICE, GOLD, RED, ORANGE, VIOLET]) {
        let face = standing(up * 0.5 * CUBE_SIDE, up, 1.0);
        let tiles = Plane3d::default().mesh().size(CUBE_SIDE, CUBE_SIDE).subdivisions(9);
        model.painted(tiles, face, |middle| {
            let is_light = (middle.xz() / 1.5).floor().element_sum() % 2.0 == 0.0;
            color.mix(&SNOW, if is_light { 0.25 } else { 0.0 })
        });
        for corner in [vec3(5.2, 0.0, -5.2), vec3(-5.2, 0.0, 5.2)] {
            model.place(&props::crystals(SNOW, random), face * standing(corner, Vec3::Y, 1.5));
        }
    }
    model
}

fn torus(mesh: Mesh, random: &mut fastrand::Rng) -> Model {
    let mut model = Model::default();
    model.painted(mesh, Transform::IDENTITY, |middle| {
        let is_stripe =
            (middle.xz().to_angle() / std::f32::consts::TAU * 16.0).floor() % 2.0 == 0.0;
        props::vary(if is_stripe { PINK } else { VIOLET }, 0.04, random)
    });
    for _ in 0..60 {
        let core = random_direction(random).with_y(0.0).normalize_or(Vec3::X);
        let around = Vec2::from_angle(7.0 * random.f32());
        let up = core * around.x + Vec3::Y * around.y;
        let foot = core * TORUS.major_radius + up * TORUS.minor_radius;
        if foot.distance(SATELLITES[2].pad) > 3.0 {
            model.place(
                &props::crystals([GOLD, CYAN][random.usize(..2)], random),
                standing(foot, up, 0.6),
            );
        }
    }
    model
}
