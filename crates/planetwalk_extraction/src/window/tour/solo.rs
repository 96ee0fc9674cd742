//! The tour's round alone. The bot does the long walks.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::tour::{Tour, player};

use super::{await_page, own};
use crate::{bot::Bot, level::Level, rules::*, window::Page};

/// The zombie that the tour has brought on.
#[derive(Component)]
struct Star;

fn travel(
    tour: &mut Tour,
    name: &str,
    mut is_there: impl FnMut(&mut World) -> bool + Send + Sync + 'static,
) {
    tour.until(name, 180.0, move |world| {
        let (Some(player), is_there) = (player(world), is_there(world)) else {
            return false;
        };
        let mut player = world.entity_mut(player);
        if is_there {
            player.remove::<Bot>().insert(Gun::default());
        } else {
            // The pictures can't depend on luck.
            player.insert_if_new(Bot::default()).insert(Health::default());
        }
        is_there
    });
}

fn is_at<C: Component>(world: &mut World) -> bool {
    own::<Prompt>(world).and_then(|prompt| world.get::<C>(prompt.0?)).is_some()
}

fn star(world: &mut World, height: f32) -> Vec3 {
    let place = world.query_filtered::<&Place, With<Star>>().single(world);
    place.map_or(Vec3::ZERO, |place| place.position + place.up() * height)
}

fn eye(world: &mut World) -> Vec3 {
    own::<Gaze>(world).map_or(Vec3::ZERO, |gaze| gaze.eye)
}

/// Leaves just one zombie, on the far side of the nearest ruin's fire.
fn stage_chase(world: &mut World) {
    let zombies: Vec<_> = world.query_filtered::<Entity, With<Zombie>>().iter(world).collect();
    zombies.into_iter().for_each(|zombie| _ = world.despawn(zombie));
    let (eye, level) = (eye(world), world.resource::<Level>().clone());
    let ruins = level.layout.ruins.iter().map(|ruin| ruin.translation);
    let middle = ruins.min_by(|a, b| a.distance(eye).total_cmp(&b.distance(eye))).unwrap_or(eye);
    let across = (middle - eye).reject_from(middle).normalize_or_zero();
    if let (Some(InRound(round)), Some(position)) =
        (own(world), level.nav.free_place(middle + 4.0 * across))
    {
        let zombie = spawn_zombie(world, round, Place { position, heading: -across });
        world.entity_mut(zombie).insert(Star);
    }
}

pub(super) fn plan(tour: &mut Tour) {
    tour.wait(0.2).picture("menu").tap(KeyCode::Enter);
    await_page(tour, "start alone", |page| *page == Page::Game);
    travel(tour, "see a ruin", |world| {
        let eye = eye(world);
        world
            .resource::<Level>()
            .layout
            .ruins
            .iter()
            .any(|ruin| ruin.translation.distance(eye) < 14.0)
    });
    tour.picture("night");

    travel(tour, "find a crate", is_at::<Container>);
    tour.wait(0.4).picture("prompt").tap(KeyCode::KeyF);
    await_page(tour, "open the crate", |page| matches!(page, Page::Inventory(_, Some(_))));
    tour.tap(KeyCode::Enter);
    await_page(
        tour,
        "take an item",
        |page| matches!(page, Page::Inventory(pack, _) if !pack.items.is_empty()),
    );
    tour.picture("inventory").tap(KeyCode::Escape);

    tour.then(stage_chase).look_for(|world| star(world, 1.2));
    tour.until("be chased", 10.0, |world| star(world, 1.2).distance(eye(world)) < 3.0)
        .picture("chase");
    tour.until("be attacked", 10.0, |world| star(world, 1.2).distance(eye(world)) < 1.6);
    tour.look_for(|world| star(world, 1.15)).hold(MouseButton::Left);
    let health = |world: &mut World| {
        world.query_filtered::<&Health, With<Star>>().single(world).map_or(100, |health| health.0)
    };
    tour.until("hit it", 3.0, move |world| health(world) < 100).wait(0.03).picture("hit");
    tour.until("kill it", 5.0, move |world| health(world) == 0).release(MouseButton::Left);
    tour.look_for(|world| star(world, 0.2)).wait(1.0).picture("dead");

    travel(tour, "see the exit", |world| {
        let eye = eye(world);
        let mut exit = world.query_filtered::<&Usable, With<Exit>>();
        own::<Stock>(world).is_some_and(|pack| pack.is_full())
            && exit.iter(world).any(|exit| exit.at.distance(eye) < 9.0)
    });
    tour.hold(MouseButton::Right)
        .tap(KeyCode::KeyC)
        .tap(KeyCode::KeyC)
        .wait(0.3)
        .picture("stone_and_exit");
    tour.release(MouseButton::Right).tap(KeyCode::Escape).picture("controls").tap(KeyCode::Escape);
    travel(tour, "get out", |world| own::<Fate>(world).is_some_and(|fate| fate != Fate::Alive));
    await_page(tour, "see the results", |page| {
        matches!(page, Page::Results(Fate::Extracted(_), _))
    });
    tour.picture("results").tap(KeyCode::ArrowDown).tap(KeyCode::Enter);
    await_page(tour, "return to the menu", |page| *page == Page::Menu);
}
