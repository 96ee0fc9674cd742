//! Saving the state and replaying from it.

use avian3d::physics_transform::PhysicsTransformPlugin;

use crate::support::{harness::*, scenes::*};

type Body = (Position, Rotation, Transform, LinearVelocity);
type Saved =
    (Body, (LocalGravity, Look, WalkIntent), (WalkerState, WalkerMotion, Lean, Gaze, Gait));

fn build(syncs_transforms: bool) -> (Sim, Entity, Entity) {
    let mut physics = PhysicsPlugins::default().build();
    if !syncs_transforms {
        physics =
            physics.disable::<PhysicsTransformPlugin>().disable::<PhysicsInterpolationPlugin>();
    }
    let mut sim = Sim::with(64.0, (physics, PlanetWalkPlugins::default())).tilted(odd_tilt());
    sim.floor();
    sim.stairs(Vec3::NEG_Z * 5.5, 4, 0.2, 0.3, 0.8);
    let disc = sim.solid(Collider::cylinder(2.0, 0.8), Transform::from_xyz(0.0, 0.4, -9.1));
    sim.insert(disc, (RigidBody::Kinematic, AngularVelocity(odd_tilt() * Vec3::Y * 0.4)));
    let slanted = GravityField {
        region: GravityRegion::Sphere { radius: 6.0 },
        ..GravityField::directional(Vec3::new(2.0, -9.0, 0.0))
    };
    sim.spawn((slanted, sim.stage * Transform::from_xyz(0.0, 0.0, -18.0)));
    let walker = sim.walker(0.0, 0.0, 0.0);
    (sim, walker, disc)
}

fn play(
    sim: &mut Sim,
    walker: Entity,
    ticks: std::ops::Range<u16>,
) -> Vec<(Saved, Option<Entity>)> {
    ticks
        .map(|tick| {
            let wave = (f32::from(tick) * 0.05).sin();
            *sim.intent(walker) = WalkIntent {
                movement: Vec2::new(0.1 * wave, 1.0),
                lean: wave,
                jump: tick == 10 || tick == 190,
                ..default()
            };
            sim.edit::<Look>(walker).yaw = 0.1 * wave;
            sim.update();
            (save(sim, walker), sim.motion(walker).ground.map(|ground| ground.body))
        })
        .collect()
}

fn save_body(sim: &Sim, body: Entity) -> Body {
    let (position, rotation) = (*sim.get::<Position>(body), *sim.get::<Rotation>(body));
    (
        position,
        rotation,
        Transform::from_translation(position.0).with_rotation(rotation.0),
        *sim.get(body),
    )
}

fn save(sim: &Sim, walker: Entity) -> Saved {
    (
        save_body(sim, walker),
        (*sim.get(walker), *sim.get(walker), *sim.get(walker)),
        (
            sim.get::<WalkerState>(walker).clone(),
            *sim.get(walker),
            *sim.get(walker),
            *sim.get(walker),
            *sim.get(walker),
        ),
    )
}

#[test]
fn a_fresh_app_restored_in_mid_jump_replays_bit_for_bit() {
    for syncs_transforms in [true, false] {
        let (mut sim, walker, disc) = build(syncs_transforms);
        play(&mut sim, walker, 0..30);
        assert!(sim.motion(walker).air_time > 0.2);
        let saved = (save(&sim, walker), save_body(&sim, disc));
        sim.record::<RulingFieldChanged>();
        let original = play(&mut sim, walker, 30..230);
        assert!(original.iter().any(|(_, ground)| *ground == Some(disc)), "it crossed the disc");
        assert_eq!(sim.recorded::<RulingFieldChanged>().len(), 1, "it entered the field");

        let (mut fresh, walker, disc) = build(syncs_transforms);
        fresh.insert(walker, saved.0);
        fresh.insert(disc, saved.1);
        for (tick, (replayed, original)) in
            play(&mut fresh, walker, 30..230).iter().zip(&original).enumerate()
        {
            assert_eq!(replayed, original, "tick {tick}, syncing {syncs_transforms}");
        }
    }
}

#[test]
fn a_rewind_beside_things_that_move_replays_bit_for_bit() {
    for (syncs_transforms, by_hand) in pairs([true, false], [true, false]) {
        let (mut sim, ..) = build(syncs_transforms);
        let slide = Vec3::X * 1.5;
        let door = sim.platform([3.0, 2.5, 0.2], at(17.0, 1.3, -1.0), Vec3::ZERO);
        if by_hand {
            let shift = sim.staged(slide * TICK);
            sim.add_systems(FixedUpdate, move |mut places: Query<&mut Position>| {
                places.get_mut(door).unwrap().0 += shift;
            });
        } else {
            sim.set_velocity(door, slide);
        }
        // One rubs along the door, one is shoved by its edge, and one runs into the first.
        let walkers =
            [sim.hiker(18.0, 0.0, 0.0), sim.walker(19.4, 0.0, -1.1), sim.hiker(18.1, 0.0, 3.0)];
        let snapshot = |sim: &Sim| (walkers.map(|it| save(sim, it)), save_body(sim, door));
        sim.update();
        for _ in 0..5 {
            let saved = snapshot(&sim);
            let original = sim.watch(24.0 * TICK, |sim| snapshot(sim));
            for (walker, saved) in walkers.into_iter().zip(saved.0) {
                sim.insert(walker, saved);
            }
            sim.insert(door, saved.1);
            for (tick, original) in original.iter().enumerate() {
                sim.update();
                assert_eq!(&snapshot(&sim), original, "{tick}, {syncs_transforms}, {by_hand}");
            }
        }
        assert!(sim.place(walkers[1]).distance(vec3(19.4, STANDING, -1.1)) > 0.2, "it was shoved");
    }
}

#[test]
fn a_rewind_across_sitting_down_and_standing_up_replays_bit_for_bit() {
    let (mut sim, walker, disc) = build(true);
    let seat = Transform::from_xyz(1.0, 1.5, 0.0);
    let play_from = |sim: &mut Sim, first: u16| -> Vec<_> {
        let ticks = (first..40).map(|tick| {
            match tick {
                10 => _ = sim.insert(walker, (Suspended, ChildOf(disc), seat)),
                25 => sim.remove::<Suspended>(walker),
                _ => {}
            }
            play(sim, walker, tick + 20..tick + 21);
            (save(sim, walker), save_body(sim, disc))
        });
        ticks.collect()
    };
    let original = play_from(&mut sim, 0);
    for tick in [15, 5] {
        let (saved, of_disc) = original[usize::from(tick)].clone();
        sim.insert(walker, saved);
        if tick > 10 {
            sim.insert(walker, (Suspended, ChildOf(disc), seat));
        }
        sim.insert(disc, of_disc);
        for (replayed, original) in
            play_from(&mut sim, tick + 1).iter().zip(&original[usize::from(tick) + 1..])
        {
            assert_eq!(replayed.0, original.0, "from tick {tick}");
        }
    }
}

#[test]
fn one_snapshot_rewinds_a_walker_its_seat_a_ball_and_a_games_own_state() {
    #[derive(Component, Clone, Debug, PartialEq)]
    struct Fuel(u16);

    for syncs_transforms in [true, false] {
        let (mut sim, walker, disc) = build(syncs_transforms);
        sim.roll_back::<Fuel>(RollbackRole::Shared);
        let pose = sim.stage * at(20.0, 9.0, 0.0);
        let ball = sim.spawn((Ball::tennis(), pose));
        let play_from = |sim: &mut Sim, first: u16| {
            Vec::from_iter((first..50).map(|tick| {
                match tick {
                    8 => _ = sim.insert(ball, Launch::new(Vec3::X, 20.0, Spin::topspin(90.0))),
                    10 => {
                        _ = sim
                            .insert(walker, (Suspended, ChildOf(disc), at(1.0, 1.5, 0.0), Fuel(3)))
                    }
                    25 => sim.remove::<Suspended>(walker),
                    _ => {}
                }
                play(sim, walker, tick..tick + 1);
                let fuel = sim.world().get::<Fuel>(walker).cloned();
                let seen =
                    (save(sim, walker), save_body(sim, ball), *sim.get::<BallFlight>(ball), fuel);
                (seen, TickSnapshot::capture(sim.world(), [walker, disc, ball]))
            }))
        };
        let original = play_from(&mut sim, 0);
        for tick in [30, 15, 5] {
            original[usize::from(tick)].1.restore(sim.world_mut());
            for (replayed, original) in
                play_from(&mut sim, tick + 1).iter().zip(&original[usize::from(tick) + 1..])
            {
                assert_eq!(replayed.0, original.0, "from tick {tick}, {syncs_transforms}");
            }
        }
    }
}
