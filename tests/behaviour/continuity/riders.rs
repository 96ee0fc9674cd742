//! What rides something stays with it.

use super::scene::*;
use crate::support::{harness::*, scenes::*};

#[test]
fn a_crate_in_a_parked_ship_does_not_creep() {
    for fps in [41.0, 75.0] {
        let mut sim = Setting::Orbit.build(fps, 0);
        let (ship, cargo) = (sim.named("parked ship"), sim.named("parked cargo"));
        sim.run(1.0);
        let stowed = sim.position_on(ship, cargo);
        sim.watch(10.0, |sim| {
            assert_near!(sim.position_on(ship, cargo).distance(stowed), 0.0, 0.02)
        });
    }
    for mut sim in spaces() {
        // So tight an orbit gives the planet an acceleration of 5 m/s².
        let sun = sim.globe(RigidBody::Static, 50.0, G, Vec3::ZERO);
        let orbit = KeplerOrbit {
            spin: Vec3::Y * 0.05,
            period: Some(60.0),
            ..KeplerOrbit::new(sun, 500.0)
        };
        let planet = sim.orbiting(orbit, 50.0, G);
        sim.stage.translation = sim.position(planet);
        let ship = sim.ship(RigidBody::Dynamic, 2000.0, at(0.0, 50.25, 0.0));
        sim.edit::<GravityField>(ship).priority = 1;
        let cargo = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 40.0, at(1.0, 50.75, 0.5));
        let spin = sim.get::<AngularVelocity>(planet).cross(sim.staged(Vec3::Y * 50.0));
        let velocity = LinearVelocity(sim.world_velocity(planet) + spin);
        [ship, cargo].into_iter().for_each(|body| _ = sim.insert(body, velocity));
        sim.run(2.0);
        let stowed = sim.position_on(ship, cargo);
        sim.watch(10.0, |sim| {
            assert_near!(sim.position_on(ship, cargo).distance(stowed), 0.0, 0.02)
        });
    }
}

#[test]
fn the_trembling_of_a_parked_hull_is_not_passed_on_to_its_cargo() {
    for mut sim in odd_floors() {
        let ship = sim.ship(RigidBody::Dynamic, 2000.0, at(0.0, 0.2, 0.0));
        let cargo = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 40.0, at(1.0, 0.7, 0.5));
        sim.insert(ship, Friction::new(0.1));
        let mut shake = sim.staged(Vec3::X * 0.04);
        sim.add_systems(FixedUpdate, move |mut all: Query<&mut LinearVelocity>| {
            shake = -shake;
            all.get_mut(ship).unwrap().0 += shake;
        });
        sim.run(1.0);
        let stowed = sim.position_on(ship, cargo);
        sim.watch(10.0, |sim| {
            assert_eq!(sim.get::<LocalGravity>(cargo).carrier_acceleration, Vec3::ZERO);
            assert_near!(sim.position_on(ship, cargo).distance(stowed), 0.0, 0.02);
        });
    }
}

#[test]
fn a_jump_over_a_loose_crate_keeps_up_with_a_ship_that_gains_speed() {
    for stage in 0..2 {
        let [plain, over_crate] = [false, true].map(|has_crate| {
            let mut sim = odd_stages().nth(stage).unwrap();
            let ship = sim.platform([30.0, 1.0, 30.0], at(0.0, -0.5, 0.0), Vec3::ZERO);
            if has_crate {
                let cargo = sim.prop(Collider::cuboid(1.0, 0.3, 1.0), 20.0, at(0.0, 0.15, -2.8));
                sim.insert(cargo, Friction::new(2.0));
            }
            let player = sim.player(0.0, 0.0, 0.0);
            let gain = sim.staged(Vec3::X * 3.0);
            sim.run(0.3);
            sim.add_systems(
                FixedUpdate,
                move |mut all: Query<&mut LinearVelocity>, time: Res<Time>| {
                    all.get_mut(ship).unwrap().0 += gain * time.delta_secs();
                },
            );
            sim.run(1.0);
            sim.press(KeyCode::KeyW);
            sim.run(0.3);
            sim.press(KeyCode::Space);
            sim.run(1.3);
            assert!(sim.grounded(player) && sim.position_on(ship, player).z < -4.0);
            sim.position_on(ship, player)
        });
        assert_near!(plain.distance(over_crate), 0.0, 0.05);
    }
}
