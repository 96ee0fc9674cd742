//! Deer that roam the hills, and find their way round trees and each other.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Terrain, Workshop, at, palette::*, rigs};

use super::map;

const RANGE: f32 = 12.0;

#[derive(Component)]
pub struct Deer {
    /// For how many seconds it still grazes.
    grazing: f32,
    random: fastrand::Rng,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_herd).add_systems(FixedUpdate, roam);
}

fn spawn_herd(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let walker = Walker {
        height: 1.1,
        radius: 0.45,
        walk_speed: 1.3,
        facing: Facing::Movement,
        movement_turn_time: 0.5,
        ..default()
    };
    let pasture = NavArea { walker: walker.clone(), ..NavArea::sphere(RANGE) };
    commands.spawn((Name::new("pasture"), pasture, terrain.site(map::PASTURE)));
    for index in 0..7_u8 {
        let place = map::PASTURE + Vec2::from_angle(0.9 * f32::from(index)) * 7.0;
        let deer = commands
            .spawn((
                Name::new("deer"),
                Deer {
                    grazing: 0.3 * f32::from(index),
                    random: fastrand::Rng::with_seed(index.into()),
                },
                (walker.clone(), Navigator::default()),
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
    mut herd: Query<(&mut Deer, &Position, &NavigatorState, &mut Navigator)>,
    nav: NavQuery,
    time: Res<Time>,
) {
    for (mut deer, position, progress, mut navigator) in &mut herd {
        let is_going = matches!(progress.status(), NavStatus::Moving | NavStatus::Planning);
        deer.grazing -= if is_going { 0.0 } else { time.delta_secs() };
        if deer.grazing < 0.0
            && let Some(goal) = nav.random_point(position.0, RANGE, deer.random.u64(..))
        {
            (navigator.goal, deer.grazing) = (NavGoal::Point(goal), 2.0 + 4.0 * deer.random.f32());
        }
    }
}
