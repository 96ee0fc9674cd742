//! Sliding down walls, and jumping off them.

use crate::support::{harness::*, scenes::*};

#[test]
fn pushing_into_a_wall_slows_a_fall_against_that_wall() {
    for mut sim in odd_stages() {
        let cases = [(0.0, 0.0), (10.0, 3.0)].map(|(x, rising)| {
            sim.platform([4.0, 200.0, 1.0], at(x, 0.0, -0.85), Vec3::Y * rising);
            (sim.player_with([x, 0.0, 0.0], WallSlide::default()), rising)
        });
        sim.run(0.8);
        assert!(cases.iter().all(|(walker, _)| sim.motion(*walker).world_velocity.length() > 7.0));
        sim.press(KeyCode::KeyW);
        sim.run(1.0);
        for (walker, rising) in cases {
            let motion = sim.motion(walker);
            assert!(sim.is_in(walker, WallSlide::MODE) && motion.wall.is_some());
            assert_near!(motion.world_velocity.dot(sim.staged(Vec3::Y)), rising - 2.0, 0.01);
        }
        sim.release(KeyCode::KeyW);
        sim.run(0.2);
        assert!(cases.iter().all(|(walker, _)| sim.motion(*walker).mode.is_none()));
    }
}

#[test]
fn wall_jumps_lead_up_a_chimney_but_not_up_one_wall() {
    for mut sim in odd_floors() {
        sim.block([-5.0, 0.0, -1.0], [15.0, 30.0, -2.0]);
        sim.block([-5.0, 0.0, 1.5], [5.0, 30.0, 2.0]);
        let [in_chimney, at_wall] =
            [0.0, 10.0].map(|x| sim.player_with([x, 0.0, 0.0], WallJump::default()));
        sim.record::<WallJumped>();
        sim.press(KeyCode::KeyW);
        sim.run(0.4);
        let mut highest = 0.0_f32;
        for _ in 0..6 {
            sim.press(KeyCode::Space);
            highest = largest(sim.watch(0.45, |sim| sim.feet(at_wall))).max(highest);
            sim.release(KeyCode::Space);
            sim.frames(2);
            // Toward the other wall, unless it has only just left the floor.
            if sim.recorded::<WallJumped>().iter().any(|it| it.entity == in_chimney) {
                sim.release(KeyCode::KeyW);
            }
        }
        let jumps = Vec::from_iter(
            sim.recorded::<WallJumped>().into_iter().filter(|it| it.entity == in_chimney),
        );
        assert_eq!(jumps.len(), 5);
        assert!(jumps.windows(2).all(|it| it[0].wall.normal.dot(it[1].wall.normal) < -0.99));
        assert!(sim.feet(in_chimney) > 6.0 && highest < 2.5, "{} {highest}", sim.feet(in_chimney));
    }
}

#[test]
fn one_wall_is_not_climbed_under_any_gravity_or_air_control() {
    for mut sim in odd_floors() {
        sim.block([-40.0, 0.0, -0.35], [40.0, 60.0, -2.0]);
        let cases = lanes(3.0, pairs(pairs([0.165, 0.38, 1.0], [0.25, 1.0]), [false, true]));
        let cases =
            Vec::from_iter(cases.into_iter().map(|(x, case @ ((gravity, control), cuts))| {
                let walker = sim.hiker(x, 0.0, 0.0);
                sim.insert(
                    walker,
                    (WallJump::default(), WallSlide::default(), GravityScale(gravity)),
                );
                sim.edit::<Walker>(walker).air_control = control;
                sim.intent(walker).cut_jump = cuts;
                (walker, case)
            }));
        sim.record::<WallJumped>();
        let tracks = sim.track_with(12.0, |sim, tick| {
            cases.iter().for_each(|it| sim.intent(it.0).jump = tick > 12);
        });
        for (walker, case) in cases {
            assert!(
                tracks[&walker].highest() < STANDING + 2.45,
                "{case:?}: {}",
                tracks[&walker].highest()
            );
            assert!(sim.recorded::<WallJumped>().iter().any(|it| it.entity == walker));
        }
    }
}
