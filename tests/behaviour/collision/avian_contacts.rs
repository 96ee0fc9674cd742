//! Avian's collision events, hooks, margins and limits, on walkers and balls.

use bevy::ecs::system::SystemParam;

use crate::support::{harness::*, scenes::*};

fn touches(sim: &Sim, watcher: Entity, other: Entity) -> bool {
    sim.get::<CollidingEntities>(watcher).contains(&other)
}

#[test]
fn a_plate_holds_a_walker_for_as_long_as_it_stands_there() {
    for mut sim in stages() {
        let plates =
            [(RigidBody::Static, true), (RigidBody::Static, false), (RigidBody::Kinematic, false)];
        let cases = lanes(5.0, plates).into_iter().map(|(x, (kind, is_late))| {
            let plate = sim.block([x - 1.0, -0.1, -1.0], [x + 1.0, 0.0, 1.0]);
            sim.insert(plate, kind);
            if !is_late {
                sim.insert(plate, CollidingEntities::default());
            }
            (plate, sim.walker(x, 0.3, 0.0), is_late)
        });
        let cases: Vec<_> = cases.collect();
        sim.run(0.4);
        cases
            .iter()
            .filter(|case| case.2)
            .for_each(|case| _ = sim.insert(case.0, CollidingEntities::default()));
        sim.run(0.1);
        sim.watch(2.0, |sim| {
            cases.iter().for_each(|case| assert!(touches(sim, case.0, case.1), "{case:?}"));
        });
        cases.iter().for_each(|case| sim.intent(case.1).jump = true);
        sim.run(0.3);
        assert!(cases.iter().all(|case| !touches(&sim, case.0, case.1)));
    }
}

#[test]
fn every_walker_that_walks_into_a_wall_or_another_starts_one_collision() {
    for mut sim in floors() {
        sim.record::<CollisionStart>();
        let cases = lanes(2.0, 0..40_u8).into_iter().map(|(x, lane)| {
            let other = match lane % 4 {
                0 => sim.walker(x, 0.0, -2.0),
                _ => sim.block([x - 0.5, 0.0, -3.0], [x + 0.5, 3.0, -2.0]),
            };
            let pose = sim.stage * at(x, STANDING, 0.0037 * f32::from(lane));
            let walker = sim.spawn((Walker::default(), CollisionEventsEnabled, pose));
            (sim.walk(walker, Vec3::NEG_Z), other)
        });
        let cases: Vec<_> = cases.collect();
        sim.run(0.7);
        for (walker, other) in cases {
            let starts = sim.recorded::<CollisionStart>().into_iter();
            assert_eq!(
                starts.filter(|it| (it.collider1, it.collider2) == (walker, other)).count(),
                1
            );
        }
    }
}

#[derive(Component)]
struct Friendly;

/// Friends pass through each other, and contacts hold only from above.
#[derive(SystemParam)]
struct Hooks<'w, 's> {
    friends: Query<'w, 's, (), With<Friendly>>,
    bodies: Query<'w, 's, &'static ActiveCollisionHooks>,
    gravity: Res<'w, Gravity>,
}

impl CollisionHooks for Hooks<'_, '_> {
    fn filter_pairs(&self, a: Entity, b: Entity, _: &mut Commands) -> bool {
        self.friends.get_many([a, b]).is_err()
    }

    fn modify_contacts(&self, pair: &mut ContactPair, _: &mut Commands) -> bool {
        let up = self.gravity.0.normalize()
            * if self.bodies.contains(pair.collider1) { -1.0 } else { 1.0 };
        let is_shallow =
            |manifold: &ContactManifold| manifold.points.iter().all(|it| it.penetration < 0.03);
        pair.manifolds.iter().all(|manifold| manifold.normal.dot(up) > 0.5 && is_shallow(manifold))
    }
}

#[test]
fn the_games_hooks_hold_for_walkers_and_balls_as_for_a_plain_body() {
    let physics = PhysicsPlugins::default().with_collision_hooks::<Hooks>();
    let plugins = (physics, PlanetWalkPlugins::default(), PlanetWalkHooks::<Hooks>::default());
    let mut sim = Sim::with(90.0, plugins).tilted(odd_tilt());
    sim.floor();
    let curtain = sim.block([-20.0, 0.0, -3.2], [20.0, 5.0, -3.0]);
    sim.insert(curtain, (Friendly, ActiveCollisionHooks::FILTER_PAIRS));
    let pose = sim.stage * at(0.0, 2.05, 12.0);
    let shelf = (RigidBody::Static, Collider::cuboid(40.0, 0.1, 4.0), pose);
    sim.spawn((shelf, ActiveCollisionHooks::MODIFY_CONTACTS));
    let trio = |sim: &mut Sim, x: f32, z: f32, velocity: Vec3| {
        let pose = sim.stage * at(x + 2.0, 0.5, z);
        let ball = sim.spawn((Ball::golf(), pose));
        let plain = sim.prop(Collider::sphere(0.2), 1.0, at(x + 4.0, 0.5, z));
        [sim.walker(x, 0.1, z), ball, plain].map(|body| sim.set_velocity(body, velocity))
    };
    let [friends, foes] = [-10.0, 0.0].map(|x| trio(&mut sim, x, 0.0, vec3(0.0, 3.0, -15.0)));
    friends.iter().for_each(|body| _ = sim.insert(*body, Friendly));
    let risers = trio(&mut sim, 0.0, 12.0, Vec3::Y * 8.0);
    sim.run(2.5);
    assert_eq!(friends.map(|body| sim.place(body).z < -3.2), [true; 3]);
    assert_eq!(foes.map(|body| sim.place(body).z > -3.0), [true; 3]);
    assert_eq!(risers.map(|body| sim.place(body).y > 2.1), [true; 3]);
}

#[test]
fn margins_hold_walkers_and_balls_off_as_they_do_a_plain_body() {
    for mut sim in stages() {
        let grounds = [Collider::cuboid(8.0, 0.0, 8.0), grid_mesh(Vec2::splat(8.0), 1.0)];
        let cases = lanes(10.0, pairs(grounds, [(0.1, 0.0), (0.0, 0.1), (0.03, 0.07)])).into_iter();
        let cases = cases.map(|(x, (collider, (of_floor, own)))| {
            let floor = sim.solid(collider, at(x, 0.0, 0.0));
            sim.insert(floor, CollisionMargin(of_floor));
            let pose = sim.stage * at(x + 1.3, 0.6, 0.3);
            let plain = sim.prop(Collider::sphere(0.11), 1.0, at(x - 1.3, 0.6, 0.3));
            let bodies = [sim.walker(x, 0.5, 0.0), sim.spawn((Ball::football(), pose)), plain];
            bodies.map(|body| sim.insert(body, CollisionMargin(own)))
        });
        let cases: Vec<_> = cases.collect();
        sim.run(3.5);
        let tracks = sim.track(0.3);
        for (case, bodies) in cases.into_iter().enumerate() {
            for (body, height) in bodies.into_iter().zip([STANDING, 0.11, 0.11]) {
                assert_near!(tracks[&body].highest(), height + 0.1, 0.003, "case {case}");
            }
        }
    }
}

#[test]
fn a_walker_keeps_to_its_locks_and_its_top_speed() {
    let mut sim = Sim::flat(90.0, Quat::from_rotation_z(0.7));
    let slanted = at(3.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(0.6));
    sim.solid(Collider::cuboid(0.2, 2.0, 6.0), slanted);
    let [locked, limited] = [0.0, 20.0].map(|z| sim.walker(0.0, 0.0, z));
    sim.insert(locked, LockedAxes::new().lock_translation_z());
    sim.insert(limited, MaxLinearSpeed(2.0));
    [locked, limited].into_iter().for_each(|walker| _ = sim.walk(walker, vec3(1.0, 0.0, 0.5)));
    let tracks = sim.track(2.0);
    assert_near!(largest(tracks[&locked].places.iter().map(|place| place.z.abs())), 0.0, 1e-4);
    assert_near!(tracks[&locked].end().x, 3.0 - 0.404 / 0.6_f32.cos(), 0.005);
    assert_near!(tracks[&limited].top_speed(), 2.0, 0.001);
}
