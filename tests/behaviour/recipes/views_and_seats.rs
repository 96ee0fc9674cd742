//! Aiming down sights, 2.5D and a vehicle's seat.

use leafwing_input_manager::prelude::Buttonlike;

use super::{
    code::{
        aim_down_sights::{self, Aiming},
        side_scroller::{self, SideCamera},
        vehicle_seat::{self, Seat},
    },
    stage::*,
};
use crate::support::{harness::*, scenes::*};

#[test]
fn aiming_doubles_the_magnification_and_halves_the_turn_and_the_walk() {
    for mut sim in floors_with(aim_down_sights::plugin) {
        let player = sim.player_with([0.0; 3], Aiming::default());
        let camera = sim.camera(player);
        let half_height = |sim: &Sim| match sim.get::<Projection>(camera) {
            Projection::Perspective(lens) => (0.5 * lens.fov).tan(),
            _ => unreachable!(),
        };
        sim.run(0.5);
        let wide = half_height(&sim);
        MouseButton::Right.press(sim.world_mut());
        sim.run(0.7);
        assert_near!(wide / half_height(&sim), 2.0, 0.01);
        sim.turn_mouse(20.0, 0.0);
        sim.press(KeyCode::KeyW);
        sim.press(KeyCode::ShiftLeft);
        sim.run(0.5);
        assert_near!(sim.get::<Look>(player).yaw.to_degrees(), -10.0, 0.05);
        assert_near!(sim.motion(player).velocity.length(), 2.5, 0.01);

        MouseButton::Right.release(sim.world_mut());
        sim.run(0.7);
        assert_near!(sim.get::<CameraOffset>(camera).zoom, 1.0, 0.01);
        assert_near!(sim.motion(player).velocity.length(), 8.0, 0.01);
    }
}

#[test]
fn a_side_scroller_runs_round_a_planet_upright_in_the_middle_of_the_picture() {
    for (mut sim, planet) in planets_with(side_scroller::plugin, 4.0) {
        let player = sim.player(0.0, 0.0, 0.0);
        let offset = sim.staged(Vec3::Z * 12.0);
        let camera = sim.spawn((Camera3d::default(), SideCamera { player, offset }));
        sim.press(KeyCode::KeyD);
        sim.run(0.5);
        let places = sim.watch(6.5, |sim| {
            let view = *sim.get::<GlobalTransform>(camera);
            let seen = sim.get::<GlobalTransform>(player).reparented_to(&view).translation;
            assert_near!(seen.distance(Vec3::NEG_Z * 12.0), 0.0, 0.01);
            let up = sim.get::<GlobalTransform>(player).translation() - sim.position(planet);
            assert_near!(degrees_between(*view.up(), up), 0.0, 1.0);
            assert!(sim.motion(player).velocity.dot(*view.right()) > 4.9);
            assert_near!(sim.place(player).z, 0.0, 0.005);
            sim.place(player)
        });
        assert!(smallest(places.iter().map(|it| it.y)) < -8.8, "it passes the underside");
    }
}

#[test]
fn a_driver_gets_in_rides_along_and_gets_out_where_there_is_room() {
    for mut sim in floors_with(vehicle_seat::plugin) {
        let seat = Seat { position: vec3(-0.3, 0.6, 0.0), exit: vec3(-1.5, 0.4, 0.0) };
        let (position, exit) = (seat.position, seat.exit);
        let car = sim.platform([1.6, 1.0, 4.0], at(0.0, 0.6, 0.0), Vec3::ZERO);
        sim.insert(car, seat);
        let player = sim.player(-4.0, 0.0, 0.0);
        sim.run(0.2);
        sim.tap(KeyCode::KeyF);
        assert!(!sim.has::<Suspended>(player), "the seat is out of reach");
        sim.press(KeyCode::KeyD);
        sim.run(1.0);
        sim.tap(KeyCode::KeyF);
        sim.set_velocity(car, Vec3::NEG_Z * 20.0);
        sim.block([-1.2, 0.0, -15.0], [-3.0, 3.0, -30.0]);
        sim.run(1.0);
        assert_eq!(sim.get::<WalkIntent>(player).movement, Vec2::X, "the car can read this");
        sim.release(KeyCode::KeyD);
        sim.tap(KeyCode::KeyF);
        sim.run(1.0);
        assert!(sim.has::<Suspended>(player), "a wall was in the way");
        assert_near!(sim.drawn(player).translation.distance(sim.drawn(car) * position), 0.0, 0.01);

        sim.press(KeyCode::KeyF);
        sim.until(0.1, |sim| !sim.has::<ChildOf>(player));
        assert_near!(sim.position_on(car, player).distance(exit), 0.0, 0.05);
        assert_near!(sim.motion(player).world_velocity.length(), 20.0, 0.1);
        sim.run(1.5);
        assert!(sim.grounded(player));
    }
}
