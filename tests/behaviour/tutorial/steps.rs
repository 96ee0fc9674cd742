//! The game as it is after each step of the tutorial, and what a player of it needs to know.

use super::game::{ball::Throw, enemies::Enemy, player::Player, *};
use crate::support::harness::*;

pub const LAST_STEP: usize = 8;
pub const TUNING: &str = include_str!("../../../docs/first_game/tuning.ron");

/// The plugins that the reader's `main` has after this step.
pub fn game_after(step: usize) -> impl Fn(&mut App) + Send + Sync + 'static {
    let plugins: [(_, fn(&mut App)); _] = [
        (1..=LAST_STEP, sky::plugin),
        (1..=3, planet::plugin),
        (2..=LAST_STEP, player::plugin),
        (3..=LAST_STEP, character::plugin),
        (4..=LAST_STEP, level::plugin),
        (5..=LAST_STEP, enemies::plugin),
        (6..=LAST_STEP, ball::plugin),
        (6..=LAST_STEP, score::plugin),
        (7..=LAST_STEP, tuning::plugin),
        (8..=LAST_STEP, save::plugin),
    ];
    move |app| plugins.iter().filter(|(steps, _)| steps.contains(&step)).for_each(|it| it.1(app))
}

pub fn the_player(world: &mut World) -> Entity {
    world.query_filtered::<Entity, With<Player>>().single(world).unwrap()
}

pub fn score(world: &mut World) -> String {
    world.query_filtered::<&Text, With<score::Score>>().single(world).unwrap().0.clone()
}

/// Whether the level and the models have loaded.
pub fn is_loaded(world: &mut World) -> bool {
    world.query::<&GltfLevelStatus>().iter(world).all(|it| matches!(it, GltfLevelStatus::Ready))
        && world.query::<&CharacterModel>().iter(world).count()
            == world.query::<&LocomotionState>().iter(world).filter(|it| it.is_ready()).count()
}

/// Where the nearest enemy on its feet will be when a ball gets there, and its distance from the player now.
pub fn nearest_enemy(world: &mut World) -> Option<(Vec3, f32)> {
    let player = the_player(world);
    let player = world.get::<Position>(player)?.0;
    let mut enemies =
        world.query_filtered::<(&Position, &WalkerMotion), (With<Enemy>, Without<Limp>)>();
    let speed = world.get_resource::<Throw>().map_or(f32::INFINITY, |it| it.speed);
    let lead = |(place, motion): (&Position, &WalkerMotion)| {
        let distance = place.distance(player);
        (place.0 + motion.velocity * distance / speed, distance)
    };
    enemies.iter(world).map(lead).min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Moves the mouse so that the drawn arc passes through `target`, as a player does by eye. Returns the angle that was
/// left to turn.
pub fn aim_at(world: &mut World, target: Vec3) -> f32 {
    let turn = |In(target): In<Vec3>,
                player: Single<(Entity, &Gaze, &Look, &WalkerState), With<Player>>,
                throw: Res<Throw>,
                predictor: BallPredictor| {
        let (player, gaze, look, state) = *player;
        let shot = ball::shot(player, gaze, &throw);
        let aimed = predictor.aim(&shot, target, AimArc::Low).ok()?;
        let (mut now, mut wanted) = (*look, *look);
        now.face(shot.launch.direction, state);
        wanted.face(aimed.direction, state);
        Some(vec2(Rot2::radians(wanted.yaw - now.yaw).as_radians(), wanted.pitch - now.pitch))
    };
    let Some(turn) = world.run_system_cached_with(turn, target).unwrap() else {
        return f32::INFINITY;
    };
    let delta = -0.5 * turn / InputSettings::default().mouse_sensitivity;
    world.write_message(bevy::input::mouse::MouseMotion { delta });
    turn.length()
}
