//! One ordinary game's frame: a player with a chase camera, and 30 navigating characters with clips and leg IK.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{FRAME_RATE, Outcome, character::Character, headless, time_frame};

const NAVIGATORS: u8 = 30;
/// The side of the level, in metres and in cells.
const SIDE: u8 = 80;
/// The apps take turns of this many frames, so that a busy moment of the machine hits them all.
const TURN: usize = 36;
const WARM_UP_TURNS: usize = 8;
const TIMED_TURNS: usize = 40;

/// What the characters have besides their walkers.
#[derive(Clone, Copy, PartialEq)]
enum Models {
    Rigged,
    /// Skeletons that Bevy animates with one clip, which shows how much of the frame is not ours.
    Looping,
    None,
}

fn height(x: f32, z: f32) -> f32 {
    1.5 * ops::sin(0.13 * x) * ops::cos(0.11 * z) + 0.3 * ops::sin(0.5 * x + 0.4 * z)
}

fn random_ground_point(random: &mut fastrand::Rng) -> Vec3 {
    let [x, z] = [(); 2].map(|()| (random.f32() - 0.5) * 0.8 * f32::from(SIDE));
    vec3(x, height(x, z), z)
}

/// Spawns hills with crates on them, and bakes their navigation.
fn spawn_level(app: &mut App, random: &mut fastrand::Rng) -> Outcome<()> {
    let (world, side) = (app.world_mut(), f32::from(SIDE));
    let coordinates = || (0..=SIDE).map(|cell| f32::from(cell) - 0.5 * side);
    let heights = coordinates().map(|x| coordinates().map(|z| height(x, z)).collect()).collect();
    world.spawn((RigidBody::Static, Collider::heightfield(heights, vec3(side, 1.0, side))));
    for _ in 0..40 {
        let pose = Transform::from_translation(random_ground_point(random));
        world.spawn((RigidBody::Static, Collider::cuboid(1.5, 3.0, 1.5), pose));
    }
    app.update();
    let world = app.world_mut();
    let area = world.spawn(NavArea::sphere(0.7 * side)).id();
    let graph = NavGraph::bake(world, area)?;
    world.entity_mut(area).insert(graph);
    Ok(())
}

fn game(models: Models) -> Outcome<App> {
    let (mut app, mut random) = (headless(default()), fastrand::Rng::with_seed(1));
    spawn_level(&mut app, &mut random)?;
    let world = app.world_mut();
    let character = Character::new(world)?;
    for index in 0..=NAVIGATORS {
        let pose = Transform::from_translation(random_ground_point(&mut random) + Vec3::Y * 2.5);
        let walker = world.spawn((Walker::default(), pose)).id();
        if index == 0 {
            world.entity_mut(walker).insert(WalkIntent { movement: Vec2::Y, ..default() });
            world.spawn((ChaseCam::default(), CameraOf(walker)));
        } else {
            world.entity_mut(walker).insert(Navigator::default());
        }
        if models != Models::None {
            character.spawn(world, walker, models == Models::Rigged);
        }
    }
    let circle = |mut player: Single<&mut Look, Without<Navigator>>| {
        player.turn(1.0 / FRAME_RATE as f32, 0.0)
    };
    let wander = move |mut all: Query<(&NavigatorState, &mut Navigator)>| {
        for (state, mut navigator) in &mut all {
            if !matches!(state.status(), NavStatus::Moving | NavStatus::Planning) {
                navigator.goal = NavGoal::Point(random_ground_point(&mut random));
            }
        }
    };
    app.add_systems(Update, (circle, wander));
    Ok(app)
}

/// A run counts only if most characters are walking, and every rig has found its clips.
fn check(world: &mut World) -> Outcome<()> {
    let mut motions = world.query::<&WalkerMotion>();
    let walking = motions.iter(world).filter(|it| it.is_grounded() && it.velocity.length() > 2.0);
    if 3 * walking.count() < 2 * usize::from(NAVIGATORS) {
        return Err("too few characters are walking".into());
    }
    if world.query::<&AnimationPlayer>().iter(world).any(|it| it.playing_animations().count() == 0)
    {
        return Err("a model plays no clip".into());
    }
    Ok(())
}

pub fn print_table() -> Outcome<()> {
    let mut runs = [
        ("With `Locomotion` and `LegIk`", game(Models::Rigged)?, Vec::new()),
        ("With one clip that Bevy loops", game(Models::Looping)?, Vec::new()),
        ("Without models", game(Models::None)?, Vec::new()),
    ];
    for _ in 0..WARM_UP_TURNS + TIMED_TURNS {
        for (_, app, times) in &mut runs {
            times.extend((0..TURN).map(|_| time_frame(app)));
        }
    }
    println!("| A game's frame at {FRAME_RATE} fps | Mean, ms | 99th percentile, ms |");
    println!("|---|--:|--:|");
    for (name, app, times) in &mut runs {
        check(app.world_mut())?;
        let times = &mut times[WARM_UP_TURNS * TURN..];
        times.sort_by(f64::total_cmp);
        // The median would hide the ticks, which come in fewer than half of the frames.
        let mean = times.iter().sum::<f64>() / times.len() as f64;
        println!("| {name} | {mean:.2} | {:.2} |", times[times.len() * 99 / 100]);
    }
    Ok(())
}
