//! The extraction game's zombies, against plain walkers on the same planet.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_extraction::{
    bot::Bot,
    headless,
    items::{Items, find_assets},
    level::{self, Level},
    rules::{Clip, Health, Place, Playing, RoundPlan},
};

use crate::{Entry, random_vector};

/// Wandering starts after a pause of up to 7 s.
const SETTLING_TICKS: u32 = 8 * 64;

pub(crate) fn items() -> Items {
    Items::load(&find_assets()).expect("the game's own items are sound")
}

/// A round with four bots, which can't die, so that some zombies are always on a chase.
pub(crate) fn horde(zombies: usize) -> Entry {
    let plan = RoundPlan { zombies, players: vec!["Bot".into(); 4], ..RoundPlan::solo(1) };
    let (mut app, players) = headless::round(&items(), &plan);
    for &player in &players {
        app.world_mut().entity_mut(player).insert(Bot::default());
    }
    app.add_systems(Last, |mut players: Query<&mut Health, With<Bot>>| {
        players.iter_mut().for_each(|mut health| *health = Health::default());
    });
    (0..SETTLING_TICKS).for_each(|_| app.update());
    let inspect = move |world: &mut World, _| {
        let mut clips = world.query::<&Playing>();
        let moving =
            clips.iter(world).filter(|playing| matches!(playing.clip, Clip::Walk | Clip::Run));
        match moving.count() {
            moving if 3 * moving < zombies => Err(format!("only {moving} zombies move")),
            _ => Ok(()),
        }
    };
    Entry { app, inspect: Box::new(inspect) }
}

/// Walkers that go straight ahead at a zombie's pace, with none of the game's rules.
pub(crate) fn plain_walkers(count: usize) -> Entry {
    let (level, random) = (Level::ruins(), &mut fastrand::Rng::with_seed(1));
    let mut game = headless::app(level.clone(), |_| {});
    let parts = level::spawn(game.world_mut());
    game.world_mut().flush();

    let mut app = crate::headless(|app| _ = app.add_plugins(WalkerPlugin));
    headless::use_one_thread(&mut app);
    for part in parts.map(|part| game.world().entity(part)) {
        let mut copy = app.world_mut().spawn((RigidBody::Static, Transform::IDENTITY));
        part.get::<Collider>().map(|collider| copy.insert(collider.clone()));
        part.get::<GravityField>().map(|field| copy.insert(field.clone()));
    }
    let places = std::iter::repeat_with(|| {
        let position = level.free_place(random_vector(random))?;
        Some(Place { position, heading: random_vector(random) })
    });
    for place in places.flatten().take(count) {
        let walker = Walker {
            walk_speed: Clip::Walk.root(Clip::Walk.seconds()) / Clip::Walk.seconds(),
            ..default()
        };
        let intent = WalkIntent { movement: Vec2::Y, ..default() };
        let pose = place.pose() * Transform::from_xyz(0.0, 0.92, 0.0);
        app.world_mut().spawn((
            walker,
            intent,
            pose,
            CollisionLayers::new(LayerMask(2), level::LAYER),
        ));
    }
    Entry { app, inspect: Box::new(|_, _| Ok(())) }
}
