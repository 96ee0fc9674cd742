//! The `solar_system` example, played without a window.

#[path = "../../../examples/solar_system/game/mod.rs"]
mod game;

use bevy::gizmos::GizmoPlugin;
use game::{
    pilot::keys_to_land,
    player::SEAT,
    ship::{Cargo, Ship, THRUST_KEYS},
    worlds::{MOON_RADIUS, Worlds},
};

use crate::support::harness::*;

fn only<C: Component>(sim: &mut Sim) -> Entity {
    sim.world_mut().query_filtered::<Entity, With<C>>().single(sim.world()).unwrap()
}

#[test]
fn a_player_walks_into_the_ship_flies_to_the_moon_and_walks_out_while_the_crate_stays() {
    for fps in [20.0, 70.0] {
        let assets = |app: &mut App| _ = app.init_asset::<StandardMaterial>();
        let ours = (PhysicsPlugins::default(), PlanetWalkPlugins::default(), game::plugin);
        let mut sim = Sim::with(fps, (assets, GizmoPlugin, ours));
        let (ship, cargo, player) =
            (only::<Ship>(&mut sim), only::<Cargo>(&mut sim), only::<Walker>(&mut sim));
        let moon = sim.world().resource::<Worlds>().moon;
        sim.run(1.0);
        let stowed = sim.position_on(ship, cargo);

        sim.press(KeyCode::KeyW);
        sim.until(8.0, |sim| sim.position_on(ship, player).z < SEAT.z + 0.5);
        sim.release(KeyCode::KeyW);
        sim.tap(KeyCode::KeyF);
        assert!(sim.has::<Suspended>(player));
        sim.press(KeyCode::Space);
        sim.run(4.0);
        sim.release(KeyCode::Space);

        sim.run(1.5);
        let absolute = |sim: &Sim, point| sim.world().resource::<WorldOrigin>().to_absolute(point);
        let path =
            sim.ask(move |it: BodyPredictor| it.predict(ship, PathFrame::World, 5.0)).unwrap();
        let began = sim.world().resource::<Time<Fixed>>().elapsed_secs();
        let old_origin = absolute(&sim, Vec3::ZERO);
        sim.tap(KeyCode::F5);
        sim.run(4.0);
        let ticks = (sim.world().resource::<Time<Fixed>>().elapsed_secs() - began) / TICK;
        let (start, end) = (path.points[0].position, path.points[ticks.round() as usize].position);
        let center = sim.position(ship)
            + sim.get::<Rotation>(ship).0 * sim.get::<ComputedCenterOfMass>(ship).0;
        let center = (absolute(&sim, center) - old_origin).as_vec3();
        assert_near!(center.distance(end), 0.0, 0.01 * start.distance(end));

        sim.until(90.0, |sim| {
            for (key, is_held) in keys_to_land(sim.world_mut(), moon, MOON_RADIUS) {
                if is_held { sim.press(key) } else { sim.release(key) }
            }
            sim.gap(ship, moon) < MOON_RADIUS + 0.25
        });
        THRUST_KEYS.as_flattened().iter().for_each(|key| sim.release(*key));
        sim.run(3.0);
        sim.tap(KeyCode::KeyF);
        sim.run(1.0);
        let parked = sim.position_on(moon, ship);
        sim.press(KeyCode::KeyS);
        sim.until(10.0, |sim| sim.motion(player).ground.is_some_and(|ground| ground.body == moon));
        sim.release(KeyCode::KeyS);
        sim.run(3.0);
        assert_eq!(sim.get::<LocalGravity>(player).field, Some(moon));
        assert_near!(sim.position_on(ship, cargo).distance(stowed), 0.0, 0.1);
        assert_near!(sim.position_on(moon, ship).distance(parked), 0.0, 0.5);

        sim.tap(KeyCode::F9);
        sim.run(1.0);
        assert!(sim.has::<Suspended>(player) && sim.gap(ship, moon) > 100.0);
        assert_near!(sim.position_on(ship, cargo).distance(stowed), 0.0, 0.1);
        assert!(
            sim.position(player).length() < 500.0 && absolute(&sim, Vec3::ZERO).length() > 3000.0
        );
        assert_eq!(take_warnings(), [""; 0]);
    }
}
