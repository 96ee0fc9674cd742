//! The things that come with a round: its exit's beacon, bags and stones.

use bevy::{light::NotShadowCaster, prelude::*};
use planetwalk_scenery::{Model, Workshop, at, palette::*, props::gem};

use super::{
    bright,
    view::{ShownBy, Shows},
};
use crate::rules::{Container, Exit, Place, Stone, Usable};

pub(super) const EXIT_COLOR: Color = Color::srgb(0.35, 1.0, 0.5);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (show_exits, show_bags, show_stones));
}

fn upright(usable: &Usable) -> Transform {
    Place { position: usable.at, heading: Vec3::X }.pose()
}

fn show_exits(
    exits: Query<(Entity, &Usable), (With<Exit>, Without<ShownBy>)>,
    mut shop: Workshop,
    mut commands: Commands,
) {
    for (exit, usable) in &exits {
        let mut beacon = Model::default();
        beacon.column(Vec3::Y * 0.4, 0.07, 70.0, bright(EXIT_COLOR, 5.0));
        beacon.column(Vec3::ZERO, 0.28, 0.08, bright(EXIT_COLOR, 2.0));
        let light =
            PointLight { color: EXIT_COLOR, intensity: 150_000.0, range: 14.0, ..default() };
        let looks = (shop.glowing(&beacon), NotShadowCaster, children![(light, at(0.0, 1.6, 0.0))]);
        commands.spawn((Shows(exit), upright(usable), looks));
    }
}

fn show_bags(
    containers: Query<(Entity, &Container, &Usable), Added<Container>>,
    mut shop: Workshop,
    mut commands: Commands,
) {
    for (bag, _, usable) in containers.iter().filter(|(_, container, _)| container.is_bag) {
        let mut model = Model::default();
        model.shape(gem(1), Transform::from_scale(vec3(0.3, 0.27, 0.22)), ORANGE);
        model.column(Vec3::Y * 0.2, 0.07, 0.14, BARK);
        let light = PointLight { color: CYAN, intensity: 6_000.0, range: 4.0, ..default() };
        let looks = (shop.matte(&model), children![(light, at(0.0, 0.7, 0.0))]);
        commands.spawn((Shows(bag), upright(usable), looks));
    }
}

fn show_stones(
    stones: Query<Entity, (With<Stone>, With<Place>, Without<ShownBy>)>,
    mut shop: Workshop,
    mut commands: Commands,
) {
    for stone in &stones {
        let mut model = Model::default();
        model.shape(gem(0), Transform::from_scale(Vec3::splat(0.045)), STONE);
        commands.spawn((Shows(stone), shop.glowing(&model)));
    }
}
