//! A walker outside avian's solver is still a kinematic body to everything else.

use planetwalk_collision::avian_compat::OutsideSolver;

use crate::support::{harness::*, scenes::*};

fn is_outside(sim: &Sim, walker: Entity) -> bool {
    sim.has::<OutsideSolver>(walker)
}

#[test]
fn a_walker_is_in_the_solver_only_while_a_dynamic_body_is_near() {
    for mut sim in floors() {
        let walker = sim.hiker(0.0, 0.0, 0.0);
        let prop = sim.prop(Collider::cuboid(0.5, 0.5, 0.5), 10.0, at(0.65, 0.25, -6.0));
        let mut phases = sim.watch(3.0, |sim| is_outside(sim, walker));
        phases.dedup();
        assert_eq!(phases, [true, false, true]);
        assert!(sim.has::<Sleeping>(prop));
    }
}

#[test]
fn sensors_and_rays_find_a_walker_outside_the_solver_and_inside_it() {
    for mut sim in floors() {
        // The second walker has a prop beside its sensor, and so passes that in the solver.
        let cases = [0.0, 10.0].map(|x| {
            let sensor = (Collider::cuboid(1.0, 1.0, 1.0), Sensor, CollisionEventsEnabled);
            let pose = sim.stage * at(x, 1.0, -6.0);
            (sim.hiker(x, 0.0, 0.0), sim.spawn((sensor, CollidingEntities::default(), pose)))
        });
        sim.prop(Collider::cuboid(0.5, 0.4, 4.0), 10.0, at(10.62, 0.2, -6.0));
        sim.record::<CollisionStart>();
        sim.record::<CollisionEnd>();
        let down = Dir3::new(sim.staged(Vec3::NEG_Y)).unwrap();
        sim.track_with(2.5, |sim, _| {
            for (index, (walker, sensor)) in cases.into_iter().enumerate() {
                let above = sim.position(walker) - down * 3.0;
                let hit = sim.ask(move |query: SpatialQuery| {
                    query.cast_ray(above, down, 2.2, true, &default()).map(|hit| hit.entity)
                });
                assert!(hit == Some(walker) || sim.place(walker).z > -0.01);
                let from_sensor = (sim.place(walker).z + 6.0).abs();
                let is_sensed = sim.get::<CollidingEntities>(sensor).contains(&walker);
                if from_sensor < 0.6 {
                    assert!(is_sensed && is_outside(sim, walker) == (index == 0));
                }
                assert!(from_sensor < 1.0 || !is_sensed);
            }
        });
        assert_eq!(sim.recorded::<CollisionStart>().len(), 2);
        assert_eq!(sim.recorded::<CollisionEnd>().len(), 2);
    }
}

#[test]
fn a_body_that_arrives_fast_bounces_off_a_walker_that_was_outside_the_solver() {
    for mut sim in floors() {
        let cases = lanes(10.0, pairs([20.0, 100.0], [false, true])).into_iter();
        let cases = Vec::from_iter(cases.map(|(x, case)| (x, case, sim.walker(x, 0.0, 0.0))));
        sim.run(1.0);
        let shots = Vec::from_iter(cases.into_iter().map(|(x, (speed, is_swept), walker)| {
            assert!(is_outside(&sim, walker));
            let shot = sim.prop(Collider::sphere(0.2), 5.0, at(x, 1.2, -5.0));
            sim.insert(shot, GravityScale(0.0));
            if is_swept {
                sim.insert(shot, SweptCcd::default());
            }
            (sim.set_velocity(shot, Vec3::Z * speed), speed)
        }));
        let tracks = sim.track(0.5);
        for (shot, speed) in shots {
            let furthest = largest(tracks[&shot].places.iter().map(|place| place.z));
            assert!((-1.0..-0.3).contains(&furthest), "{speed} m/s: {furthest}");
        }
    }
}

#[test]
fn a_joint_tows_a_body_from_afar_and_the_walker_leaves_the_solver_without_it() {
    for mut sim in floors() {
        let walker = sim.hiker(0.0, 0.0, 0.0);
        let sledge = sim.prop(Collider::cuboid(0.5, 0.5, 0.5), 10.0, at(0.0, 0.25, 6.0));
        sim.run(0.2);
        assert!(is_outside(&sim, walker));
        let rope = sim.spawn(DistanceJoint::new(walker, sledge).with_limits(0.0, 7.5));
        sim.run(2.0);
        assert_near!(sim.gap(walker, sledge), 7.5, 0.1);
        assert!(!is_outside(&sim, walker));
        sim.despawn(rope);
        sim.run(0.2);
        assert!(is_outside(&sim, walker));
    }
}

#[test]
fn a_body_that_stops_being_a_walker_moves_and_sleeps_as_any_other() {
    for mut sim in floors() {
        let [ragdoll, sleepless, glider] = [0.0, 5.0, 10.0].map(|x| sim.walker(x, 0.0, 0.0));
        let restless =
            sim.spawn((Walker::default(), SleepingDisabled, sim.stage * at(15.0, 1.0, 0.0)));
        sim.run(1.0);
        for body in [ragdoll, sleepless, glider, restless] {
            sim.remove::<Walker>(body);
        }
        sim.insert(ragdoll, (RigidBody::Dynamic, LockedAxes::ROTATION_LOCKED));
        sim.set_velocity(glider, Vec3::NEG_Z * 2.0);
        sim.run(2.0);
        assert_near!(sim.place(glider).z, -4.0, 0.1);
        assert_near!(sim.place(ragdoll).y, 0.9, 0.02);
        let sleeps = [ragdoll, sleepless, restless].map(|body| sim.has::<Sleeping>(body));
        assert_eq!(sleeps, [true, true, false]);
    }
}

#[test]
fn a_rollback_across_entering_and_leaving_the_solver_replays_bit_for_bit() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let walker = sim.hiker(0.0, 0.0, 0.0);
    let prop = sim.prop(Collider::cuboid(0.5, 0.5, 0.5), 10.0, at(0.65, 0.25, -6.0));
    let play = |sim: &mut Sim| {
        (
            sim.position(walker),
            is_outside(sim, walker),
            TickSnapshot::capture(sim.world(), [walker, prop]),
        )
    };
    let original = sim.watch(2.5, play);
    let inside = original.iter().position(|tick| !tick.1).unwrap();
    for tick in [inside - 5, inside + 5] {
        original[tick].2.restore(sim.world_mut());
        for (replayed, original) in sim.watch(1.0, play).iter().zip(&original[tick + 1..]) {
            assert_eq!(replayed.0, original.0);
        }
    }
}

#[test]
fn a_walker_at_rest_leaves_its_transform_unchanged_and_obeys_a_write_to_it() {
    for mut sim in floors() {
        let walker = sim.walker(0.0, 0.0, 0.0);
        sim.run(1.0);
        let changed_at =
            |sim: &Sim| sim.world().entity(walker).get_ref::<Transform>().unwrap().last_changed();
        let before = changed_at(&sim);
        sim.run(0.5);
        assert_eq!(changed_at(&sim), before);

        // Turning on the spot changes the pose in every tick without any velocity.
        sim.watch(0.3, |sim| sim.edit::<Look>(walker).yaw += 0.02);
        let target = sim.stage * vec3(5.0, STANDING, 0.0);
        sim.edit::<Transform>(walker).translation = target;
        sim.run(0.2);
        assert_near!(sim.position(walker).distance(target), 0.0, 0.01);
    }
}

#[test]
fn a_rotated_walkers_capsule_never_becomes_a_hull() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let mut random = fastrand::Rng::with_seed(1);
    let walkers = Vec::from_iter(lanes(2.0, 0..16).into_iter().map(|(x, _)| {
        let pose =
            sim.stage * at(x, 1.0, 0.0).with_rotation(Quat::from_rotation_y(6.0 * random.f32()));
        sim.spawn((Walker::default(), pose))
    }));
    for tick in 0..20 {
        for &walker in &walkers {
            assert!(
                sim.get::<Collider>(walker).shape_scaled().as_capsule().is_some(),
                "tick {tick}"
            );
            sim.intent(walker).crouch = tick > 10;
        }
        sim.tick();
    }
}

#[test]
fn a_walkers_pair_with_its_moving_planet_is_kept_only_for_a_game_that_watches_it() {
    let mut sim = Sim::new();
    let planet = sim.globe(RigidBody::Kinematic, 20.0, G, Vec3::ZERO);
    sim.insert(planet, AngularVelocity(odd_tilt() * Vec3::Y * 0.1));
    let [plain, watched] = [Vec3::X, Vec3::Z].map(|up| sim.player_on(planet, 20.0, up));
    sim.run(0.5);
    sim.insert(watched, CollidingEntities::default());
    sim.run(0.1);
    let touches = sim.ask(move |collisions: Collisions| {
        [plain, watched].map(|it| collisions.contains(it, planet))
    });
    assert_eq!(touches, [false, true]);
}

#[test]
fn the_sleeping_disabled_that_a_game_gives_a_lone_walker_is_kept_until_it_removes_it() {
    for mut sim in floors() {
        let [sleepless, forgiven, ragdoll] = [0.0, 5.0, 10.0].map(|x| sim.walker(x, 0.0, 0.0));
        sim.run(0.2);
        sim.remove::<Walker>(ragdoll);
        sim.insert(ragdoll, RigidBody::Dynamic);
        for body in [sleepless, forgiven, ragdoll] {
            sim.insert(body, SleepingDisabled);
        }
        sim.run(0.2);
        sim.remove::<SleepingDisabled>(forgiven);
        sim.run(1.0);
        assert!(is_outside(&sim, forgiven) && !sim.has::<Sleeping>(forgiven));
        for x in [0.0, 5.0] {
            sim.prop(Collider::cuboid(0.5, 0.5, 0.5), 5.0, at(x + 0.56, 0.25, 0.0));
        }
        sim.run(0.2);
        assert!(!is_outside(&sim, sleepless) && !is_outside(&sim, forgiven));
        let is_kept = [sleepless, forgiven, ragdoll].map(|body| sim.has::<SleepingDisabled>(body));
        assert_eq!(is_kept, [true, false, true]);
    }
}

#[test]
fn a_ghost_that_becomes_solid_again_is_found_where_it_stands() {
    for mut sim in floors() {
        let walker = sim.hiker(0.0, 0.0, 0.0);
        sim.run(0.1);
        sim.insert(walker, ColliderDisabled);
        sim.run(1.0);
        sim.intent(walker).movement = Vec2::ZERO;
        sim.run(1.0);
        sim.remove::<ColliderDisabled>(walker);
        sim.run(0.1);
        let centre = sim.position(walker);
        let found =
            sim.ask(move |query: SpatialQuery| query.point_intersections(centre, &default()));
        assert_eq!(found, [walker]);
    }
}

#[test]
fn a_prop_asleep_on_a_walkers_head_drops_when_it_crouches() {
    for mut sim in floors() {
        let walker = sim.walker(0.0, 0.0, 0.0);
        let hat = sim.prop(Collider::cuboid(0.5, 0.5, 0.5), 5.0, at(0.0, 2.07, 0.0));
        sim.insert(hat, LockedAxes::ROTATION_LOCKED);
        sim.run(2.0);
        assert!(sim.has::<Sleeping>(hat));
        sim.intent(walker).crouch = true;
        sim.run(1.0);
        assert_near!(sim.place(hat).y, 1.35, 0.05);
    }
}
