//! A move that ends leaves nothing behind.

use crate::support::{harness::*, scenes::*};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Removed,
    Seated,
    Disabled,
    NoWalker,
    HoldDespawned,
}

/// Starts one move in a lane, and returns the walker, what it holds and its mode.
fn start(sim: &mut Sim, x: f32, case: usize) -> (Entity, Entity, WalkMode) {
    let wall =
        sim.block([x - 1.5, 0.0, -0.32], [x + 1.5, if case == 0 { 2.0 } else { 30.0 }, -9.0]);
    let walker = sim.hiker(x, if case == 0 { 0.01 } else { 2.0 }, 0.0);
    let mut held = wall;
    let mode = match case {
        0 => {
            sim.insert(walker, Mantle { speed: 1.0, ..default() });
            Mantle::MODE
        }
        1 => {
            sim.insert(wall, Climbable);
            sim.insert(walker, Climb::default());
            Climb::MODE
        }
        2 => {
            held = sim.pool([x - 1.5, 0.0, -0.3], [x + 1.5, 3.5, 5.0]);
            sim.insert(walker, Swim::default());
            Swim::MODE
        }
        3 => {
            sim.insert(walker, WallWalk::default());
            WallWalk::MODE
        }
        4 => {
            sim.insert(walker, Jetpack::default());
            sim.intent(walker).rise = 1.0;
            Jetpack::MODE
        }
        _ => {
            let line = FollowCurve::through([vec3(0.0, -12.0, 5.0), vec3(0.0, -12.0, 90.0)]);
            sim.insert(walker, (line.on(wall), CurveSettings { speed: 2.0, ..default() }));
            FollowCurve::MODE
        }
    };
    (walker, held, mode)
}

#[test]
fn however_a_move_ends_its_state_is_cleared_and_it_does_not_go_on() {
    use Ending::*;
    for mut sim in odd_floors() {
        let cases = pairs([Removed, Seated, Disabled, NoWalker, HoldDespawned], 0..6).into_iter();
        let cases = lanes(5.0, cases.filter(|case| *case != (HoldDespawned, 4))).into_iter();
        let cases =
            Vec::from_iter(cases.map(|(x, (ending, case))| (start(&mut sim, x, case), ending)));
        sim.record::<CurveEnded>();
        sim.run(0.4);
        for &((walker, held, mode), ending) in &cases {
            assert!(sim.is_in(walker, mode), "{mode:?}");
            match ending {
                Removed => {
                    sim.remove::<(Mantle, Climb, Swim, WallWalk, Jetpack, FollowCurve)>(walker)
                }
                Seated => _ = sim.insert(walker, Suspended),
                Disabled => _ = sim.insert(walker, RigidBodyDisabled),
                NoWalker => sim.remove::<Walker>(walker),
                HoldDespawned => sim.despawn(held),
            }
        }
        sim.tick();
        for &((walker, _, mode), ending) in &cases {
            let (case, own) = (format!("{mode:?} {ending:?}"), sim.world().entity(walker));
            assert_eq!(sim.motion(walker).mode, None, "{case}");
            assert!(own.get::<JetpackState>().is_none_or(|it| *it == default()), "{case}");
            assert!(own.get::<SwimState>().is_none_or(|it| *it == default()), "{case}");
            assert!(own.get::<ClimbState>().is_none_or(|it| it.on.is_none()), "{case}");
            assert!(own.get::<WallWalkState>().is_none_or(|it| it.on.is_none()), "{case}");
            assert!(own.get::<PullUp>().is_none_or(|it| it.progress() == 0.0), "{case}");
            assert!(!own.contains::<FollowCurve>(), "{case}");
        }
        assert_eq!(sim.recorded::<CurveEnded>().len(), 4);
    }
}

#[test]
fn a_brake_whose_target_is_gone_matches_the_planet() {
    for mut sim in spaces() {
        let planet = sim.globe(RigidBody::Kinematic, 30.0, 3.0, Vec3::ZERO);
        sim.set_velocity(planet, Vec3::X * 10.0);
        let ship = sim.platform([1.0; 3], at(0.0, 90.0, 0.0), Vec3::X * 12.0);
        let flier = sim.walker(0.0, 60.0, 0.0);
        sim.insert(flier, (Jetpack::default(), BrakeTarget(ship)));
        sim.intent(flier).brake = true;
        sim.run(1.0);
        sim.despawn(ship);
        sim.run(1.5);
        assert_near!(
            sim.motion(flier).world_velocity.distance(sim.world_velocity(planet)),
            0.0,
            0.05
        );
    }
}

#[test]
fn a_lunge_does_not_go_on_after_a_seat() {
    for mut sim in odd_floors() {
        let walker = sim.walker(0.0, 0.0, 0.0);
        sim.run(0.2);
        let curve = RootCurve::forward(1.0, [0.0, 4.0]);
        sim.insert(walker, RootMotion::new(WalkMode::new("lunge", 10), curve));
        sim.run(0.25);
        sim.insert(walker, Suspended);
        sim.run(0.2);
        sim.remove::<Suspended>(walker);
        sim.run(1.0);
        assert_near!(sim.place(walker).z, -1.0, 0.15);
    }
}
