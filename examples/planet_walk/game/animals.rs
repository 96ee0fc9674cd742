//! Deer that roam the hills. Code drives them through the same intent as a player.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Terrain, Workshop, at, palette::*, rigs};

use super::map;

const RANGE: f32 = 11.0;

#[derive(Component)]
pub struct Deer {
    /// Where it is going, or `None` while it grazes.
    goal: Option<Vec3>,
    seconds_left: f32,
    random: fastrand::Rng,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_herd).add_systems(FixedUpdate, roam);
}

fn spawn_herd(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    for index in 0..7_u8 {
        let place = map::PASTURE + Vec2::from_angle(0.9 * f32::from(index)) * 7.0;
        let deer = commands
            .spawn((
                Name::new("deer"),
                Deer {
                    goal: None,
                    seconds_left: 0.0,
                    random: fastrand::Rng::with_seed(index.into()),
                },
                Walker {
                    height: 1.1,
                    radius: 0.45,
                    walk_speed: 1.3,
                    facing: Facing::Movement,
                    movement_turn_time: 0.5,
                    ..default()
                },
                terrain.site(place) * at(0.0, 0.8, 0.0),
                Visibility::default(),
            ))
            .id();
        let align = rigs::deer_alignment();
        let model =
            commands.spawn((align, at(0.0, -0.55, 0.0), Visibility::default(), ChildOf(deer))).id();
        rigs::quadruped(&mut commands, &mut shop, model, WOOD.mix(&BARK, 0.1 * f32::from(index)));
    }
}

fn roam(
    mut herd: Query<(&mut Deer, &Position, &WalkerMotion, &mut WalkIntent)>,
    terrain: Res<Terrain>,
    time: Res<Time>,
) {
    for (mut deer, position, motion, mut intent) in &mut herd {
        let Deer { goal, seconds_left, random } = &mut *deer;
        // Up against something, it soon thinks of somewhere else to go.
        *seconds_left -= time.delta_secs() * if motion.wall.is_some() { 8.0 } else { 1.0 };
        if *seconds_left < 0.0 || goal.is_some_and(|goal| goal.distance(position.0) < 1.5) {
            let place =
                map::PASTURE + Vec2::from_angle(7.0 * random.f32()) * RANGE * random.f32().sqrt();
            *goal = goal.is_none().then(|| terrain.site(place).translation);
            *seconds_left = if goal.is_some() { 12.0 } else { 2.0 + 4.0 * random.f32() };
        }
        intent.walk_toward(goal.map_or(Vec3::ZERO, |goal| goal - position.0));
    }
}
