//! What `WalkerQuery` answers.

use bevy::ecs::system::RunSystemOnce;

use crate::support::{harness::*, scenes::*};

/// Asks about a default body with its feet at a place on the stage.
fn ask<T: 'static>(
    sim: &mut Sim,
    feet: Vec3,
    question: impl Fn(&WalkerQuery, WalkerBody) -> T + Send + Sync + 'static,
) -> T {
    let (origin, up) = (sim.stage * (feet + Vec3::Y * STANDING), sim.stage.rotation * Dir3::Y);
    let body = WalkerBody::new(&Walker::default(), origin, up);
    sim.world_mut().run_system_once(move |query: WalkerQuery| question(&query, body)).unwrap()
}

fn feet(sim: &Sim, place: WalkerPlace) -> Vec3 {
    sim.on_stage(place.body.position()) - Vec3::Y * STANDING
}

#[test]
fn it_tells_where_a_body_fits_how_far_it_gets_and_where_it_stands() {
    for mut sim in floors() {
        let wall = sim.block([-2.0, 0.0, -5.02], [2.0, 3.0, -5.0]);
        sim.block([8.0, 1.3, -2.0], [12.0, 2.0, 2.0]);
        sim.ramp(vec3(20.0, 0.0, 0.0), 60.0, 10.0);
        let walker = sim.walker(-10.0, 0.0, 0.0);
        sim.run(0.1);

        for (x, fits) in [(0.0, [true, true]), (10.0, [false, true]), (-10.0, [false, false])] {
            let both = |query: &WalkerQuery, body: WalkerBody| {
                [false, true].map(|crouch| query.fits(&body.with_crouch(crouch)))
            };
            assert_eq!(ask(&mut sim, Vec3::X * x, both), fits, "at {x}");
        }
        assert!(ask(&mut sim, Vec3::ZERO, move |query, _| query.fits(&query.body(walker).unwrap())));

        let ahead = sim.staged(Vec3::NEG_Z * 50.0);
        let swept = ask(&mut sim, Vec3::ZERO, move |query, body| query.sweep(&body, ahead));
        assert_near!(feet(&sim, swept).distance(Vec3::NEG_Z * 4.696), 0.0, 0.002);
        assert_eq!(swept.obstacle.map(|hit| hit.body), Some(wall));

        let mut footing =
            |from, reach| ask(&mut sim, from, move |it, body| it.footing(&body, reach));
        assert!(footing(Vec3::Y * 2.0, 1.9).is_none(), "out of reach");
        assert!(footing(vec3(20.0, 9.0, -2.0), 20.0).is_none(), "too steep");
        let found = footing(Vec3::Y * 2.0, 2.1).unwrap();
        assert_near!(feet(&sim, found).length(), 0.0, 0.002);
    }
}

#[test]
fn a_trial_walk_ends_where_the_walker_does() {
    for mut sim in floors() {
        sim.stairs(Vec3::NEG_Z, 5, 0.2, 0.3, 4.0);
        sim.block([-2.0, 0.0, -5.2], [2.0, 5.0, -5.0]);
        sim.run(0.1);
        let ahead = sim.staged(Vec3::NEG_Z * 10.0);
        let trial = ask(&mut sim, Vec3::ZERO, move |query, body| query.walk(&body, ahead));
        let walker = sim.hiker(0.0, 0.0, 0.0);
        sim.run(2.0);
        assert_near!(sim.place(walker).y, 1.0 + STANDING, 0.002);
        assert_near!(trial.body.position().distance(sim.position(walker)), 0.0, 0.005);
    }
}

#[test]
fn a_ledge_is_found_if_it_is_low_enough_and_has_room() {
    for mut sim in floors() {
        // Its height, the room above it, and whether the body there crouches.
        let cases = [
            (1.5, 9.0, Some(false)),
            (1.95, 1.3, Some(true)),
            (1.5, 0.9, None),
            (2.2, 9.0, None),
            (0.2, 9.0, None),
        ];
        for (x, (height, room, _)) in lanes(10.0, cases) {
            sim.block([x - 2.0, 0.0, -3.0], [x + 2.0, height, -0.5]);
            sim.block([x - 2.0, height + room, -3.0], [x + 2.0, height + room + 5.0, -0.5]);
        }
        sim.run(0.1);
        let ahead = sim.stage.rotation * Dir3::NEG_Z;
        for (x, (height, _, crouches)) in lanes(10.0, cases) {
            let ledge =
                ask(&mut sim, Vec3::X * x, move |query, body| query.ledge(&body, ahead, 2.0));
            assert_eq!(ledge.map(|place| place.body.is_crouching()), crouches, "{height}");
            if let Some(ledge) = ledge {
                assert_near!(feet(&sim, ledge).y, height, 0.002);
            }
        }
    }
}

#[test]
fn bad_numbers_get_a_plain_answer() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.run(0.1);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX] {
        ask(&mut sim, Vec3::Y, move |query, body| {
            let lost = body.at(Vec3::splat(bad));
            assert!(!query.fits(&lost) && query.footing(&lost, 1.0).is_none());
            assert!(query.ledge(&body, Dir3::X, bad).is_none());
            assert!(query.footing(&body, bad).is_none_or(|it| it.body.position().is_finite()));
            for place in [query.sweep(&body, Vec3::X * bad), query.walk(&body, Vec3::X * bad)] {
                assert_eq!(place.body.position(), body.position());
            }
        });
    }
}
