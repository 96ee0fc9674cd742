//! Keys, mouse, gamepads and the cursor.

use bevy::{
    input::gamepad::{GamepadConnection, GamepadConnectionEvent},
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};
use leafwing_input_manager::prelude::*;

use crate::support::harness::*;

pub fn connect_gamepad(sim: &mut Sim) -> Entity {
    let gamepad = sim.spawn(());
    let connection =
        GamepadConnection::Connected { name: "pad".into(), vendor_id: None, product_id: None };
    sim.world_mut().write_message(GamepadConnectionEvent::new(gamepad, connection));
    sim.update();
    gamepad
}

fn tilt(sim: &mut Sim, gamepad: Entity, stick: GamepadStick, value: Vec2) {
    stick.set_axis_pair_as_gamepad(sim.world_mut(), value, Some(gamepad));
}

/// The velocity on the stage once it is steady, from the distance covered.
fn steady_velocity(sim: &mut Sim, walker: Entity) -> Vec3 {
    sim.run(0.5);
    let start = sim.place(walker);
    sim.run(1.0);
    sim.place(walker) - start
}

#[test]
fn keys_move_at_one_speed_in_every_direction() {
    use KeyCode::*;
    let mut sim = Sim::flat(64.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    let cases: [(&[KeyCode], Vec3); 7] = [
        (&[KeyW], Vec3::NEG_Z * 5.0),
        (&[KeyW, KeyD], Vec3::new(1.0, 0.0, -1.0).normalize() * 5.0),
        (&[ArrowDown, ArrowLeft], Vec3::new(-1.0, 0.0, 1.0).normalize() * 5.0),
        (&[KeyW, ArrowUp, KeyA], Vec3::new(-1.0, 0.0, -1.0).normalize() * 5.0),
        (&[KeyW, KeyS], Vec3::ZERO),
        (&[KeyS, ShiftLeft], Vec3::Z * 8.0),
        (&[KeyD, ControlLeft], Vec3::X * 2.5),
    ];
    for (keys, expected) in cases {
        keys.iter().for_each(|&key| sim.press(key));
        assert_near!(steady_velocity(&mut sim, player).distance(expected), 0.0, 0.002, "{keys:?}");
        keys.iter().for_each(|&key| sim.release(key));
    }
}

#[test]
fn a_stick_is_round_and_has_a_rescaled_dead_zone() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    let gamepad = connect_gamepad(&mut sim);
    for (degrees, length, speed) in [
        (90.0, 1.0, 5.0),
        (45.0, 1.0, 5.0),
        (200.0, 1.3, 5.0),
        (90.0, 0.55, 2.5),
        (135.0, 0.55, 2.5),
        (30.0, 0.05, 0.0),
    ] {
        let stick =
            (Vec2::from_angle(f32::to_radians(degrees)) * length).clamp(Vec2::NEG_ONE, Vec2::ONE);
        tilt(&mut sim, gamepad, GamepadStick::LEFT, stick);
        let expected = Vec3::new(stick.x, 0.0, -stick.y).normalize() * speed;
        assert_near!(steady_velocity(&mut sim, player).distance(expected), 0.0, 0.002, "{stick}");
    }
}

#[test]
fn a_gamepad_alone_flies_rolls_and_brakes() {
    let mut sim = Sim::flat(90.0, odd_tilt());
    let pad = Some(connect_gamepad(&mut sim));
    let player = sim.player_with([0.0; 3], Jetpack::default());
    GamepadButton::South.press_as_gamepad(sim.world_mut(), pad);
    sim.run(2.5);
    GamepadButton::South.release_as_gamepad(sim.world_mut(), pad);
    assert!(sim.is_in(player, Jetpack::MODE) && sim.feet(player) > 10.0);
    GamepadButton::West.press_as_gamepad(sim.world_mut(), pad);
    GamepadButton::RightTrigger.press_as_gamepad(sim.world_mut(), pad);
    sim.run(3.0);
    assert_near!(sim.motion(player).world_velocity.length(), 0.0, 0.01);
    assert_near!(sim.get::<JetpackState>(player).roll_rate.to_degrees(), 100.0, 0.1);
}

#[test]
fn two_gamepads_drive_two_walkers() {
    let mut sim = Sim::flat(60.0, odd_tilt());
    let pads = [connect_gamepad(&mut sim), connect_gamepad(&mut sim)];
    let walkers = [(pads[0], -3.0), (pads[1], 3.0)].map(|(pad, x)| {
        let walker = sim.walker(x, 0.0, 0.0);
        sim.insert(walker, WalkAction::gamepad_input_map(pad))
    });
    sim.record::<Jumped>();
    tilt(&mut sim, pads[0], GamepadStick::LEFT, Vec2::Y);
    tilt(&mut sim, pads[1], GamepadStick::RIGHT, Vec2::X);
    sim.run(0.5);
    GamepadButton::South.press_as_gamepad(sim.world_mut(), Some(pads[1]));
    GamepadButton::South.release_as_gamepad(sim.world_mut(), Some(pads[1]));
    tilt(&mut sim, pads[1], GamepadStick::RIGHT, Vec2::ZERO);
    sim.run(0.5);
    assert!(sim.place(walkers[0]).z < -4.5);
    assert_near!(sim.place(walkers[1]).z, 0.0, 0.001);
    assert_near!(sim.get::<Look>(walkers[0]).yaw, 0.0, 0.0);
    assert_near!(sim.get::<Look>(walkers[1]).yaw.to_degrees(), -90.0, 0.01);
    assert_eq!(
        sim.recorded::<Jumped>().iter().map(|jump| jump.entity).collect::<Vec<_>>(),
        [walkers[1]]
    );
}

#[test]
fn every_tap_of_jump_is_one_jump() {
    let taps = sweep(15, 100);
    for fps in [20.0, 64.0, 240.0] {
        let mut sim = Sim::flat(fps, odd_tilt());
        // Strong gravity keeps the jumps short, and the test quick.
        sim.world_mut().resource_mut::<Gravity>().0 *= 30.0;
        let player = sim.player(0.0, 0.0, 0.0);
        sim.run(0.2);
        for held in [0, 1, 5] {
            sim.record::<Jumped>();
            for tap in 0..taps {
                sim.press(KeyCode::Space);
                sim.frames(held);
                sim.release(KeyCode::Space);
                sim.until(1.0, |sim| sim.recorded::<Jumped>().len() > tap && sim.grounded(player));
                sim.frames(tap % 3);
            }
            sim.run(0.5);
            assert_eq!(sim.recorded::<Jumped>().len(), taps, "held for {held} frames at {fps} fps");
        }
    }
}

#[test]
fn the_same_mouse_travel_gives_the_same_turn_at_any_frame_rate() {
    for fps in [20.0, 64.0, 240.0] {
        let mut sim = Sim::flat(fps, odd_tilt());
        let player = sim.player(0.0, 0.0, 0.0);
        sim.watch(1.0, |sim| sim.move_mouse(Vec2::new(600.0, -200.0) / fps as f32));
        sim.run(0.1);
        let look = *sim.get::<Look>(player);
        assert_near!(look.yaw, -1.2, 1e-4);
        assert_near!(look.pitch, 0.4, 1e-4);
    }
}

#[test]
fn a_walker_without_an_input_map_is_never_written_to() {
    let mut sim = Sim::flat(64.0, Quat::IDENTITY);
    let (bot, player) = (sim.walker(5.0, 0.0, 0.0), sim.player(0.0, 0.0, 0.0));
    sim.intent(bot).walk_toward(Vec3::new(3.0, 9.0, 0.0));
    let before = (*sim.get::<WalkIntent>(bot), *sim.get::<Look>(bot));
    sim.press(KeyCode::KeyW);
    sim.press(KeyCode::Space);
    sim.turn_mouse(30.0, 10.0);
    assert_near!(steady_velocity(&mut sim, bot).distance(Vec3::X * 5.0), 0.0, 0.002);
    assert_eq!(before, (*sim.get(bot), *sim.get(bot)));

    sim.remove::<InputMap<WalkAction>>(player);
    assert_near!(steady_velocity(&mut sim, player).length(), 0.0, 0.001);
}

#[test]
fn actions_can_be_rebound_and_disabled() {
    let mut sim = Sim::flat(64.0, Quat::IDENTITY);
    let player = sim.player(0.0, 0.0, 0.0);
    let mut map = sim.edit::<InputMap<WalkAction>>(player);
    map.clear_action(&WalkAction::Jump);
    map.insert(WalkAction::Jump, KeyCode::KeyJ);
    sim.record::<Jumped>();
    let jumps_after_tapping = |sim: &mut Sim, key| {
        sim.press(key);
        sim.release(key);
        sim.run(1.0);
        sim.recorded::<Jumped>().len()
    };
    assert_eq!(jumps_after_tapping(&mut sim, KeyCode::Space), 0);
    assert_eq!(jumps_after_tapping(&mut sim, KeyCode::KeyJ), 1);
    sim.edit::<ActionState<WalkAction>>(player).disable();
    assert_eq!(jumps_after_tapping(&mut sim, KeyCode::KeyJ), 1);
}

#[test]
fn escape_and_screens_free_the_cursor_and_a_click_captures_it() {
    let mut sim = Sim::flat(64.0, Quat::IDENTITY);
    let window = sim.spawn((Window::default(), PrimaryWindow));
    let player = sim.player(0.0, 0.0, 0.0);
    let is_held_and_looks = |sim: &mut Sim| {
        sim.update();
        let before = *sim.get::<Look>(player);
        sim.turn_mouse(5.0, 0.0);
        sim.update();
        let cursor = sim.get::<CursorOptions>(window);
        assert_eq!(cursor.visible, cursor.grab_mode == CursorGrabMode::None);
        (!cursor.visible, before != *sim.get::<Look>(player))
    };
    let click = |sim: &mut Sim| {
        MouseButton::Left.press(sim.world_mut());
        MouseButton::Left.release(sim.world_mut());
    };
    click(&mut sim);
    assert_eq!(is_held_and_looks(&mut sim), (true, true));
    sim.press(KeyCode::Escape);
    assert_eq!(is_held_and_looks(&mut sim), (false, false));
    click(&mut sim);
    assert_eq!(is_held_and_looks(&mut sim), (true, true));

    sim.press(KeyCode::KeyW);
    for (screen, blocks, playing) in
        [("map", true, false), ("chat", true, false), ("map", false, false), ("chat", false, true)]
    {
        sim.world_mut().resource_mut::<InputBlocks>().set(screen, blocks);
        click(&mut sim);
        assert_eq!(is_held_and_looks(&mut sim), (playing, playing));
        assert_eq!(sim.intent(player).movement != Vec2::ZERO, playing);
    }
}

#[test]
fn a_click_that_captures_the_cursor_or_began_on_a_screen_is_no_action() {
    let mut sim = Sim::flat(100.0, odd_tilt());
    sim.spawn((Window::default(), PrimaryWindow));
    sim.player(0.0, 0.0, 0.0);
    // Whether actions are muted as the button goes down, while it is held, and once it is up.
    let click = |sim: &mut Sim| {
        let is_muted = |sim: &mut Sim| {
            sim.update();
            sim.world().resource::<InputBlocks>().mutes_actions()
        };
        MouseButton::Left.press(sim.world_mut());
        let down = is_muted(sim);
        sim.world_mut().resource_mut::<InputBlocks>().set("menu", false);
        let held = is_muted(sim);
        MouseButton::Left.release(sim.world_mut());
        [down, held, is_muted(sim)]
    };
    assert_eq!(click(&mut sim), [false; 3]);
    sim.press(KeyCode::Escape);
    sim.update();
    assert_eq!(click(&mut sim), [true, true, false]);
    assert_eq!(click(&mut sim), [false; 3]);
    sim.world_mut().resource_mut::<InputBlocks>().set("menu", true);
    assert_eq!(click(&mut sim), [true, true, false]);
}

#[test]
fn a_tap_on_a_device_that_is_switched_off_does_nothing() {
    use leafwing_input_manager::user_input::updating::EnabledInput;
    let mut sim = Sim::flat(60.0, odd_tilt());
    let (pad, _) = (connect_gamepad(&mut sim), sim.player(0.0, 0.0, 0.0));
    for is_enabled in [false, true] {
        sim.world_mut().resource_mut::<EnabledInput<GamepadButton>>().is_enabled = is_enabled;
        sim.run(0.2);
        sim.record::<Jumped>();
        GamepadButton::South.press_as_gamepad(sim.world_mut(), Some(pad));
        GamepadButton::South.release_as_gamepad(sim.world_mut(), Some(pad));
        sim.run(0.2);
        assert_eq!(sim.recorded::<Jumped>().len(), usize::from(is_enabled));
    }
}

#[test]
fn an_action_that_is_unbound_while_held_is_let_go() {
    let mut sim = Sim::flat(60.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    sim.press(KeyCode::KeyW);
    sim.press(KeyCode::ControlLeft);
    sim.run(0.2);
    assert!(sim.intent(player).crouch && sim.intent(player).movement != Vec2::ZERO);
    for action in [WalkAction::Move, WalkAction::Crouch] {
        sim.edit::<leafwing_input_manager::prelude::InputMap<WalkAction>>(player)
            .clear_action(&action);
    }
    sim.run(0.2);
    assert!(!sim.intent(player).crouch && sim.intent(player).movement == Vec2::ZERO);
}

#[test]
fn one_movement_key_is_rebound_and_the_others_stay() {
    use KeyCode::*;
    let mut sim = Sim::flat(60.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    let mut map = sim.edit::<InputMap<WalkAction>>(player);
    assert!(
        WalkAction::Move.rebind(&mut map, KeyA, KeyQ)
            && WalkAction::LeanLeft.rebind(&mut map, KeyQ, KeyA)
    );
    assert!(!WalkAction::Jump.rebind(&mut map, KeyW, KeyJ));
    for (key, movement, lean) in [
        (KeyQ, Vec2::NEG_X, 0.0),
        (KeyA, Vec2::ZERO, -1.0),
        (KeyW, Vec2::Y, 0.0),
        (ArrowLeft, Vec2::NEG_X, 0.0),
    ] {
        sim.press(key);
        sim.frames(2);
        assert_eq!((sim.intent(player).movement, sim.intent(player).lean), (movement, lean));
        sim.release(key);
    }
}

#[test]
fn after_a_pause_menu_the_mouse_turns_the_view_at_once() {
    use bevy::ecs::schedule::ScheduleLabel;
    let menu = |keys: Res<ButtonInput<KeyCode>>,
                buttons: Res<ButtonInput<MouseButton>>,
                mut blocks: ResMut<InputBlocks>| {
        let is_open = blocks.any() && !buttons.just_pressed(MouseButton::Left);
        blocks.set("pause", is_open != keys.just_pressed(KeyCode::Escape));
    };
    let closers: [&dyn Buttonlike; 2] = [&KeyCode::Escape, &MouseButton::Left];
    for (schedule, closer) in
        crate::support::scenes::pairs([Update.intern(), PreUpdate.intern()], closers)
    {
        let mut sim = Sim::flat(60.0, odd_tilt());
        let window = sim.spawn((Window::default(), PrimaryWindow));
        let player = sim.player(0.0, 0.0, 0.0);
        sim.add_systems(
            schedule,
            menu.after(bevy::input::InputSystems).before(MovementInputSystems::Read),
        );
        let mut turns_after = |button: &dyn Buttonlike| {
            button.press(sim.world_mut());
            sim.update();
            button.release(sim.world_mut());
            let before = *sim.get::<Look>(player);
            sim.turn_mouse(5.0, 0.0);
            sim.update();
            let answer =
                (before != *sim.get::<Look>(player), !sim.get::<CursorOptions>(window).visible);
            sim.frames(10);
            answer
        };
        assert_eq!(turns_after(&MouseButton::Left), (true, true));
        for _ in 0..2 {
            assert_eq!(turns_after(&KeyCode::Escape), (false, false));
            assert_eq!(turns_after(closer), (true, true));
        }
    }
}
