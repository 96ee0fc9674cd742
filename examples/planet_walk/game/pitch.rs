//! A goal behind a wall.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Terrain, Workshop, at, palette::*, props};

use super::{map, throwing::Target};

const GOAL_SIZE: Vec2 = vec2(5.6, 2.6);

#[derive(Component, Default)]
pub struct Goal {
    pub scored: u32,
}

#[derive(Component)]
struct Counted;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, build).add_systems(FixedUpdate, count_goals);
}

fn build(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let along = |share: f32| {
        terrain
            .site_facing(map::KICK_SPOT.lerp(map::GOAL, share), map::KICK_SPOT.lerp(map::GOAL, 2.0))
    };
    let wall =
        props::masonry([-1.1, -0.3, -0.2], [1.1, 2.2, 0.2], RED, &mut fastrand::Rng::with_seed(1));
    commands.spawn((shop.fixed(&wall), along(0.55)));
    let mut spot = Model::default();
    spot.shape(Torus { major_radius: 0.9, minor_radius: 0.05 }, Transform::IDENTITY, SNOW);
    commands.spawn((shop.matte(&spot), along(0.0)));
    commands.spawn((
        Goal::default(),
        shop.fixed(&props::goal(GOAL_SIZE.x, GOAL_SIZE.y)),
        Restitution::ZERO.with_combine_rule(CoefficientCombine::Min),
        along(1.0),
        children![(Target, at(-2.0, 1.5, -0.3)), (Target, at(2.0, 1.5, -0.3))],
    ));
}

fn count_goals(
    goal: Single<(&mut Goal, &Transform)>,
    balls: Query<(Entity, &Position), (With<Ball>, Without<Counted>)>,
    mut commands: Commands,
) {
    let (mut goal, pose) = goal.into_inner();
    for (ball, position) in &balls {
        let place = pose.rotation.inverse() * (position.0 - pose.translation);
        if place.x.abs() < 0.5 * GOAL_SIZE.x
            && (-0.3..GOAL_SIZE.y).contains(&place.y)
            && (-1.5..-0.1).contains(&place.z)
        {
            goal.scored += 1;
            commands.entity(ball).try_insert(Counted);
        }
    }
}
