//! The pages, by mouse and by gamepad.

use bevy::{input::mouse::MouseMotion, window::CursorOptions};
use planetwalk_extraction::{net::server::Host, window::Form};

use super::*;

#[test]
fn by_mouse_one_loots_a_crate_gets_out_and_plays_again() {
    let mut game = Game::playing(60.0);
    assert!(game.entities::<lightyear::prelude::Link>().is_empty(), "solo play opens no port");
    assert!(game.find("Open the crate").is_none());
    let chest = game.approach::<Container>();
    assert!(game.find("Open the crate").is_some());
    game.tap(KeyCode::KeyF);
    let stock = game.world().get::<Stock>(chest).unwrap().clone();
    assert_eq!(game.entities::<ImageNode>().len(), stock.items.len());
    for item in &stock.items {
        game.click(&item.name);
    }
    assert_eq!(game.own::<Stock>().value(), stock.value());
    game.click(&stock.items[0].name);
    let value = stock.value() - stock.items[0].value;
    assert_eq!(game.own::<Stock>().value(), value);
    game.click("Close");
    assert_eq!((game.page(), game.own::<Gun>().ammo), (Page::Game, 24));

    game.approach::<Exit>();
    assert!(game.find(&format!("Leave with {value}")).is_some());
    game.tap(KeyCode::KeyF);
    assert!(game.find(&format!("carried out {value}")).is_some());
    game.click("Play again");
    assert_eq!((game.page(), game.own::<Stock>().value()), (Page::Game, 0));
    assert_eq!((game.entities::<Round>().len(), game.entities::<Zombie>().len()), (1, 24));
}

#[test]
fn by_gamepad_one_starts_loots_dies_and_returns_to_the_menu() {
    let mut game = Game::new(30.0);
    game.plug_in_gamepad();
    game.run(0.4);
    game.push(GamepadButton::South);
    game.entities::<Zombie>().into_iter().for_each(|zombie| _ = game.world_mut().despawn(zombie));
    let chest = game.approach::<Container>();
    let second = game.world().get::<Stock>(chest).unwrap().items[1].clone();
    for button in [GamepadButton::West, GamepadButton::DPadRight, GamepadButton::South] {
        game.push(button);
    }
    assert_eq!(game.own::<Stock>().items, [second]);
    for button in [GamepadButton::DPadRight, GamepadButton::DPadRight, GamepadButton::South] {
        game.push(button);
    }
    assert_eq!(game.own::<Stock>().items, []);
    game.push(GamepadButton::East);
    game.push(GamepadButton::RightTrigger2);
    assert_eq!((game.page(), game.own::<Gun>().ammo), (Page::Game, 23));

    let player = game.player();
    game.world_mut().entity_mut(player).insert(Health(0));
    game.run(0.4);
    assert!(game.find("You died").is_some());
    game.push(GamepadButton::DPadDown);
    game.push(GamepadButton::South);
    assert_eq!(game.page(), Page::Menu);
    assert!(game.entities::<Place>().is_empty());
}

#[test]
fn a_page_stops_walking_looking_and_firing_and_shows_the_cursor_but_the_world_goes_on() {
    let mut game = Game::playing(45.0);
    game.approach::<Container>();
    let try_all = |game: &mut Game| {
        let before = (game.own::<Position>(), game.own::<Look>(), game.own::<Gun>().ammo);
        game.world_mut().write_message(MouseMotion { delta: vec2(20.0, 0.0) });
        game.set(KeyCode::KeyS, ButtonState::Pressed);
        game.tap(MouseButton::Left);
        game.set(KeyCode::KeyS, ButtonState::Released);
        game.run(0.4);
        let is_hidden = !game.world().get::<CursorOptions>(game.window).unwrap().visible;
        [
            game.own::<Position>().distance(before.0.0) > 0.001,
            game.own::<Look>() != before.1,
            game.own::<Gun>().ammo != before.2,
            is_hidden,
        ]
    };
    for key in [KeyCode::KeyF, KeyCode::Tab, KeyCode::Escape] {
        game.tap(key);
        assert_eq!(try_all(&mut game), [false; 4], "{key:?}");
        game.tap(key);
        assert_eq!(try_all(&mut game), [true; 4], "{key:?}");
    }
    game.tap(KeyCode::Tab);
    let (place, InRound(round)) = (game.own::<Place>(), game.own());
    // It has backed away from the crate, so there is room in front.
    let ahead = Place { position: place.pose() * Vec3::NEG_Z, heading: -place.heading };
    spawn_zombie(game.world_mut(), round, ahead);
    game.run(1.0);
    assert!(game.own::<Health>().0 < 100 && matches!(game.page(), Page::Inventory(..)));
}

#[test]
fn one_hosts_from_the_menu_and_is_told_what_goes_wrong() {
    let mut game = Game::new(64.0);
    let await_page = |game: &mut Game, is_it: fn(Page) -> bool| {
        let is_there = (0..2000).any(|_| {
            std::thread::sleep(TICK);
            game.update();
            is_it(game.page())
        });
        assert!(is_there, "{:?}", game.page());
        game.frames(2);
    };
    let retype_address = |game: &mut Game, text: &str| {
        let row = game.find("Address").unwrap();
        game.click_at(row + Vec2::X * 330.0);
        (0..20).for_each(|_| game.type_key(Key::Backspace));
        text.chars().for_each(|letter| game.type_key(Key::Character(letter.to_string().into())));
        assert_eq!(game.world().resource::<Form>().address, text);
    };
    retype_address(&mut game, "99999");
    game.click("Host");
    assert!(game.find("is no address").is_some());
    retype_address(&mut game, "127.0.0.1:0");
    game.click("Host");
    await_page(&mut game, |page| matches!(page, Page::Lobby(_)));
    game.click("Create");
    await_page(&mut game, |page| matches!(page, Page::Room(_)));
    game.click("Start");
    await_page(&mut game, |page| page == Page::Game);
    game.tap(KeyCode::Escape);
    game.click("Give up");
    await_page(&mut game, |page| matches!(page, Page::Room(_)));

    game.world_mut().remove_resource::<Host>();
    await_page(&mut game, |page| page == Page::Menu);
    assert!(game.find("The server has stopped").is_some());
    game.click("Play alone");
    let start = game.own::<Position>();
    game.set(KeyCode::KeyW, ButtonState::Pressed);
    game.run(1.0);
    assert!(game.own::<Position>().distance(start.0) > 2.0);
}
