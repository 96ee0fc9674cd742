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

fn nearest_ruin(world: &mut World) -> Transform {
    let eye = eye(world);
    let ruins = world.resource::<Level>().layout.ruins.iter().copied();
    ruins.min_by_key(|ruin| ruin.translation.distance(eye) as u32).unwrap_or_default()
}

fn exit(world: &mut World) -> Vec3 {
    world.query_filtered::<&Usable, With<Exit>>().single(world).map_or(Vec3::ZERO, |exit| exit.at)
}

fn put_player(world: &mut World, near: Vec3) {
    let ground = world.resource::<Level>().free_place(near).unwrap_or(near);
    if let Some(mut state) = player(world).and_then(|player| world.get_mut::<WalkerState>(player)) {
        state.teleport(ground + ground.normalize_or_zero());
    }
}

fn skip_to_exit(world: &mut World) {
    let exit = Place { position: exit(world), heading: Vec3::X }.pose();
    put_player(world, exit * vec3(0.0, 0.0, 8.0));
}

/// Puts the player in the first ruin, and leaves just one zombie: at its far gate.
fn stage_chase(world: &mut World) {
    let zombies: Vec<_> = world.query_filtered::<Entity, With<Zombie>>().iter(world).collect();
    zombies.into_iter().for_each(|zombie| _ = world.despawn(zombie));
    let level = world.resource::<Level>().clone();
    let yard = level.layout.ruins[0];
    put_player(world, yard * vec3(-4.0, 0.0, -0.4));
    if let (Some(InRound(round)), Some(position)) =
        (own(world), level.free_place(yard * vec3(7.0, 0.0, -0.4)))
    {
        let zombie = spawn_zombie(world, round, Place { position, heading: *yard.left() });
        world.entity_mut(zombie).insert(Star);
    }
}

pub(super) fn plan(tour: &mut Tour) {
    tour.wait(0.2).picture("menu").tap(KeyCode::Enter);
    await_page(tour, "start alone", |page| *page == Page::Game);
    tour.wait(0.5).look_for(|world| nearest_ruin(world) * vec3(0.0, 6.0, 0.0));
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

    tour.then(stage_chase).wait(0.1).look_for(|world| star(world, 1.2));
    tour.until("be seen", 10.0, |world| star(world, 1.2).distance(eye(world)) < 5.0);
    tour.look_for(|world| star(world, 0.9));
    tour.until("be chased", 10.0, |world| star(world, 1.2).distance(eye(world)) < 3.0)
        .picture("chase");
    tour.hold(MouseButton::Left);
    let health = |world: &mut World| {
        world.query_filtered::<&Health, With<Star>>().single(world).map_or(100, |health| health.0)
    };
    tour.until("hit it", 3.0, move |world| health(world) < 100).picture("hit");
    tour.until("kill it", 5.0, move |world| health(world) == 0).release(MouseButton::Left);
    tour.look_for(|world| star(world, 0.2)).wait(1.0).picture("dead");

    tour.then(skip_to_exit).wait(1.0).look_for(exit);
    tour.hold(MouseButton::Right).tap(KeyCode::KeyC).tap(KeyCode::KeyC).picture("stone_and_exit");
    tour.release(MouseButton::Right).tap(KeyCode::Escape).picture("controls").tap(KeyCode::Escape);
    tour.look_for(exit).hold(KeyCode::KeyW).until("get to the exit", 10.0, is_at::<Exit>);
    tour.release(KeyCode::KeyW).tap(KeyCode::KeyF);
    await_page(tour, "see the results", |page| {
        matches!(page, Page::Results(Fate::Extracted(_), _))
    });
    tour.picture("results").tap(KeyCode::ArrowDown).tap(KeyCode::Enter);
    await_page(tour, "return to the menu", |page| *page == Page::Menu);
}
