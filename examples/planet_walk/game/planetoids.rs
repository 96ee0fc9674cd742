//! Two tiny worlds in a row beside the moon. The nearest surface rules, so a plain jump crosses each gap.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use fastrand::Rng;
use planetwalk_scenery::{Model, Workshop, palette::*, props};

use super::worlds::{MOON_CENTER, MOON_RADIUS, random_direction, small_world, standing};

/// A jump lifts a walker's middle to 2.1 m, which must be past half of this.
const GAP: f32 = 3.0;

/// Much weaker, and a running jump to the dune would end in an orbit round it.
const GRAVITY: f32 = 28.0;

/// At a right angle to the row. Nothing stands on the equator round this axis.
pub const ACROSS: Vec3 = vec3(0.045, 0.9826, 0.18);

pub struct Planetoid {
    pub name: &'static str,
    pub radius: f32,
    from_moon: f32,
}

pub const GARDEN: Planetoid =
    Planetoid { name: "garden", radius: 4.0, from_moon: MOON_RADIUS + GAP + 4.0 };
pub const DUNE: Planetoid = Planetoid {
    name: "dune",
    radius: 2.5,
    from_moon: GARDEN.from_moon + GARDEN.radius + GAP + 2.5,
};

/// The direction of the row.
pub fn along() -> Vec3 {
    vec3(0.9, 0.0, -0.45).reject_from(ACROSS).normalize()
}

impl Planetoid {
    pub fn center(&self) -> Vec3 {
        MOON_CENTER + along() * self.from_moon
    }

    fn model(&self, [ground, road]: [Color; 2], random: &mut Rng) -> Model {
        let (mut model, size) = (Model::default(), Transform::from_scale(Vec3::splat(self.radius)));
        model.barrier(Collider::sphere(self.radius), Transform::IDENTITY).painted(
            props::gem(7),
            size,
            |up| props::vary(if up.dot(ACROSS).abs() < 0.17 { road } else { ground }, 0.06, random),
        );
        model
    }

    /// Up to `count` places off the road.
    fn plots(&self, count: usize, size: f32, random: &mut Rng) -> Vec<Transform> {
        let ups = (0..count).map(|_| random_direction(random));
        ups.filter(|up| up.dot(ACROSS).abs() > 0.5)
            .map(|up| standing(up * self.radius, up, size))
            .collect()
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn);
}

fn spawn(mut commands: Commands, mut shop: Workshop) {
    let random = &mut Rng::with_seed(4);
    let mut garden = GARDEN.model([GRASS, DIRT], random);
    for plot in GARDEN.plots(26, 0.28, random) {
        garden.place(&props::tree(random), plot);
    }
    for plot in GARDEN.plots(260, 1.0, random) {
        garden.place(&props::tuft(random), plot);
    }
    let mut dune = DUNE.model([SAND, SAND.mix(&ORANGE, 0.5)], random);
    for plot in DUNE.plots(16, 0.5, random) {
        dune.place(&props::crystals(CYAN, random), plot);
    }
    for (world, model) in [(GARDEN, garden), (DUNE, dune)] {
        commands.spawn((
            Name::new(world.name),
            shop.fixed(&model),
            small_world(GravityShape::Point, world.radius, GRAVITY),
            Transform::from_translation(world.center()),
        ));
    }
}
