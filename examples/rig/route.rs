//! The route of `--tour`: close pictures of standing and walking on the hill and the stairs.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::tour::{Tour, player};

use crate::course::{HILL_SLOPE, HILL_X, STAIR};

/// Puts the player's feet at a place, and any other walker's `apart` from there.
fn stand_at(feet: Vec3, facing: Vec3, apart: Vec3) -> impl Fn(&mut World) {
    move |world| {
        let mut walkers = world.query::<(&Walker, &mut WalkerState, Has<InputSettings>)>();
        for (walker, mut state, is_player) in walkers.iter_mut(world) {
            let place = feet + Vec3::Y * (0.5 * walker.height + 0.15);
            state.teleport_facing(if is_player { place } else { place + apart }, facing);
        }
    }
}

/// Has all but the player walk this way.
fn send_others(way: Vec3) -> impl Fn(&mut World) {
    move |world| {
        let mut others = world.query_filtered::<&mut WalkIntent, Without<InputSettings>>();
        others.iter_mut(world).for_each(|mut intent| intent.walk_toward(way));
    }
}

/// Looks at the walkers from this side.
fn view_from(side: Vec3) -> impl Fn(&mut World) {
    move |world| {
        let places = Vec::from_iter(
            world.query_filtered::<&Transform, With<Walker>>().iter(world).map(|it| it.translation),
        );
        let middle = places.iter().sum::<Vec3>() / places.len() as f32;
        for camera in Vec::from_iter(world.query_filtered::<Entity, With<Camera>>().iter(world)) {
            let pose = Transform::from_translation(middle + side).looking_at(middle, Vec3::Y);
            world.entity_mut(camera).remove::<(Lens, BodyCam, ChaseCam, CameraOf)>().insert(pose);
        }
    }
}

fn motion(world: &mut World) -> WalkerMotion {
    player(world).and_then(|player| world.get(player)).copied().unwrap_or_default()
}

pub fn plan(folder: PathBuf) -> Tour {
    let mut tour = Tour::new(folder);
    tour.until("load the model", 600.0, |world| {
        world.query::<&CharacterModelState>().iter(world).any(CharacterModelState::is_ready)
    });
    tour.tap(KeyCode::KeyV)
        .wait(1.0)
        .picture("first_person")
        .pitch_to(-0.8)
        .wait(0.5)
        .picture("looking_down");
    tour.pitch_to(-1.4).wait(0.5).picture("looking_at_the_feet");
    tour.hold(KeyCode::KeyW).wait(0.7).picture("walking_in_first_person").release(KeyCode::KeyW);
    tour.pitch_to(0.0).tap(KeyCode::KeyV).wait(0.5);
    let (side, forward) = (view_from(vec3(3.6, 0.3, 0.3)), Vec3::NEG_Z);
    let hill = |z: f32| vec3(HILL_X + 2.0, -z * HILL_SLOPE.tan(), z);
    tour.then(stand_at(hill(-2.0), Vec3::X, vec3(0.0, 0.55, -1.0))).wait(1.0);
    tour.then(side).picture("across_the_hill");
    tour.tap(KeyCode::KeyL).wait(0.5).picture("without_legs").tap(KeyCode::KeyL);

    let flights = [
        ("hill", hill(-0.3), vec3(0.0, 0.85, -1.6)),
        ("stairs", vec3(1.0, STAIR.x, -0.3), vec3(0.0, 5.0 * STAIR.x, -5.0 * STAIR.y)),
    ];
    for (name, start, apart) in flights {
        let side = || view_from(vec3(3.8, 0.4, 0.3));
        tour.then(stand_at(start, forward, apart))
            .wait(1.0)
            .then(side())
            .picture(&format!("on_the_{name}"));
        tour.then(send_others(forward)).hold(KeyCode::KeyW).wait(0.4);
        for _ in 0..3 {
            tour.wait(0.18).then(side()).picture(&format!("up_the_{name}"));
        }
        tour.release(KeyCode::KeyW).then(send_others(Vec3::ZERO));
    }

    let side = || view_from(vec3(4.5, 0.3, 0.0));
    tour.then(stand_at(vec3(10.0, 0.0, 20.0), forward, vec3(0.0, 0.0, 1.6))).wait(0.5);
    tour.hold(KeyCode::ShiftLeft).hold(KeyCode::KeyW).then(send_others(forward)).wait(0.35);
    tour.then(side()).picture("running").tap(KeyCode::Space);
    tour.until("jump", 0.5, |world| !motion(world).is_grounded()).release(KeyCode::KeyW);
    tour.wait(0.1).then(side()).picture("jumping").wait(1.0);
    tour.release(KeyCode::ShiftLeft)
        .then(stand_at(vec3(10.0, 0.0, 20.0), forward, Vec3::Z * 1.6))
        .wait(0.5);
    tour.tap(KeyCode::KeyR).wait(0.25).then(side()).picture("rolling").wait(1.0);
    tour.hold(KeyCode::KeyW).tap(KeyCode::KeyF).wait(0.7);
    tour.then(view_from(vec3(2.0, 0.3, -4.0))).picture("waving");
    tour
}
