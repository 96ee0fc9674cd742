//! Transforms that are written between ticks, other schedules, and every kind of easing.

use bevy::ecs::schedule::ScheduleLabel;

use crate::support::{harness::*, scenes::*};

fn in_each_frame(
    sim: &mut Sim,
    body: Entity,
    edit: impl Fn(&mut Transform, f32) + Send + Sync + 'static,
) {
    sim.add_systems(Update, move |mut poses: Query<&mut Transform>, time: Res<Time>| {
        edit(&mut poses.get_mut(body).unwrap(), time.delta_secs());
    });
}

fn drawn_on(sim: &Sim, body: Entity, entity: Entity) -> Vec3 {
    sim.get::<GlobalTransform>(entity).reparented_to(sim.get(body)).translation
}

#[test]
fn a_write_to_a_transform_between_ticks_changes_only_what_it_touches() {
    for fps in [30.0, 60.0, 144.0] {
        let mut sim = Sim::flat(fps, odd_tilt());
        let [plain, turned, scaled, touched, nudged] =
            [0.0, 3.0, 6.0, 9.0, 12.0].map(|x| sim.hiker(x, 0.0, 0.0));
        let (ahead, up, right) =
            (sim.staged(Vec3::NEG_Z), sim.staged(Vec3::Y), sim.staged(Vec3::X));
        in_each_frame(&mut sim, turned, move |pose, _| pose.look_to(ahead, up));
        in_each_frame(&mut sim, scaled, |pose, seconds| pose.scale.x -= 0.01 * seconds);
        in_each_frame(&mut sim, touched, |_, _| {});
        in_each_frame(&mut sim, nudged, move |pose, seconds| pose.translation += right * seconds);
        let deck = sim.platform([4.0, 0.2, 4.0], at(-10.0, 1.0, 0.0), Vec3::NEG_Z * 2.0);
        let rider = sim.walker(-9.0, 1.1, 0.0);
        in_each_frame(&mut sim, deck, |pose, seconds| pose.rotate_local_y(0.5 * seconds));
        sim.run(3.0);
        for walker in [turned, scaled, touched, nudged] {
            assert_near!(sim.place(walker).z, sim.place(plain).z, 0.01, "at {fps} fps");
        }
        assert_near!(sim.place(nudged).x, 15.0, 0.05, "at {fps} fps");
        assert_near!(sim.place(deck).z, -6.0, 0.05, "at {fps} fps");
        assert_near!(sim.position_on(deck, rider).xz().length(), 1.0, 0.07, "at {fps} fps");
    }
}

#[test]
fn ground_that_is_moved_in_frames_carries_its_rider_smoothly() {
    for fps in [30.0, 60.0, 144.0] {
        let mut sim = Sim::at_fps(fps).tilted(odd_tilt());
        let deck = sim.platform([8.0, 0.2, 40.0], at(0.0, -0.1, 0.0), Vec3::ZERO);
        let velocity = sim.staged(vec3(4.0, 0.5, 0.0));
        in_each_frame(&mut sim, deck, move |pose, seconds| pose.translation += velocity * seconds);
        let [rider, jumper, hiker] =
            [sim.walker(0.0, 0.0, 0.0), sim.walker(2.0, 0.0, 0.0), sim.hiker(-2.0, 0.0, 0.0)];
        let camera = sim.camera(rider);
        sim.insert(camera, Comfort::REDUCED_MOTION);
        sim.run(1.0);
        sim.intent(jumper).jump = true;
        let frames = sim.watch(1.5, |sim| {
            let speed = sim.motion(rider).world_velocity.distance(velocity);
            assert_near!(speed, 0.0, 0.05, "at {fps} fps");
            [rider, camera, jumper, hiker].map(|entity| drawn_on(sim, deck, entity))
        });
        for pair in frames.windows(2) {
            let moves = [0, 1, 2, 3].map(|index| pair[1][index] - pair[0][index]);
            assert_near!(moves[0].length().max(moves[1].length()), 0.0, 0.002, "at {fps} fps");
            assert_near!(moves[2].xz().length(), 0.0, 0.002, "at {fps} fps");
            assert_near!(
                moves[3].distance(Vec3::NEG_Z * 5.0 / fps as f32),
                0.0,
                0.002,
                "at {fps} fps"
            );
        }
    }
}

#[test]
fn it_walks_alike_in_every_fixed_schedule() {
    fn check(schedule: impl ScheduleLabel + Clone) {
        let plugins =
            (PhysicsPlugins::new(schedule.clone()), PlanetWalkPlugins::new(schedule.clone()));
        let mut sim = Sim::with(144.0, plugins).tilted(odd_tilt());
        sim.floor();
        let walker = sim.hiker(0.0, 0.0, 0.0);
        sim.run(0.5);
        for pair in sim.watch(0.5, |sim| sim.drawn(walker).translation.z).windows(2) {
            assert_near!((pair[0] - pair[1]) * 144.0, 5.0, 0.05, "in {schedule:?}");
        }
    }
    check(FixedFirst);
    check(FixedPreUpdate);
    check(FixedUpdate);
    check(FixedLast);
}

#[test]
fn the_eye_keeps_its_height_over_the_drawn_ground_under_every_easing() {
    let settings = [
        PhysicsInterpolationPlugin::default as fn() -> PhysicsInterpolationPlugin,
        PhysicsInterpolationPlugin::interpolate_all,
        PhysicsInterpolationPlugin::extrapolate_all,
        PhysicsInterpolationPlugin::extrapolate_rotation_all,
    ];
    for (setting, easing) in settings.into_iter().enumerate() {
        let plugins = (PhysicsPlugins::default().set(easing()), PlanetWalkPlugins::default());
        let mut sim = Sim::with(100.0, plugins);
        let own: [fn(&mut Sim, Entity) -> Entity; 4] = [
            |_, planet| planet,
            |sim, planet| sim.insert(planet, NoTransformEasing),
            |sim, planet| sim.insert(planet, TransformExtrapolation),
            |sim, planet| sim.insert(planet, (TransformInterpolation, TransformHermiteEasing)),
        ];
        let up = odd_tilt() * Vec3::Y;
        let cases =
            lanes(200.0, &own[..if setting == 0 { 4 } else { 2 }]).into_iter().map(|(x, own)| {
                let planet = sim.planet(Vec3::X * x, 30.0);
                let motion = (LinearVelocity(up * 100.0), AngularVelocity(Vec3::X * 0.3));
                sim.insert(planet, (RigidBody::Kinematic, motion));
                own(&mut sim, planet);
                let walker = sim.spawn((
                    Walker::default(),
                    Transform::from_translation(Vec3::X * x + up * 30.95),
                ));
                sim.intent(walker).movement = Vec2::Y;
                let camera = sim.camera(walker);
                (x, planet, walker, sim.insert(camera, Comfort::REDUCED_MOTION))
            });
        let cases: Vec<_> = cases.collect();
        sim.run(0.7);
        sim.watch(0.5, |sim| {
            for &(x, planet, walker, camera) in &cases {
                assert_near!(
                    drawn_on(sim, planet, camera).length(),
                    31.654,
                    0.01,
                    "{setting}, {x}"
                );
                assert_near!(
                    drawn_on(sim, planet, walker).length(),
                    30.904,
                    0.01,
                    "{setting}, {x}"
                );
            }
        });
    }
}

#[test]
fn slow_bodies_that_carry_fields_or_walkers_keep_moving() {
    let mut sim = Sim::at_fps(90.0).tilted(odd_tilt());
    let planet = sim.planet(Vec3::X * 500.0, 50.0);
    sim.insert(planet, (RigidBody::Kinematic, AngularVelocity(Vec3::Z * 0.05)));
    let lift = sim.platform([2.0, 0.2, 2.0], at(0.0, -0.1, 0.0), Vec3::Y * 0.1);
    let rider = sim.walker(0.0, 0.0, 0.0);
    sim.run(3.0);
    assert_near!(
        degrees_apart(sim.get::<Rotation>(planet).0, Quat::from_rotation_z(0.15)),
        0.0,
        0.1
    );
    assert_near!(sim.place(lift).y, 0.2, 0.005);
    assert_near!(sim.motion(rider).world_velocity.length(), 0.1, 1e-4);

    let start = at(500.0, 50.2, 0.0);
    let ball = sim.spawn((Ball::golf(), start, Launch::new(Vec3::Y, 20.0, Spin::NONE)));
    sim.tick();
    let from = sim.position_on(planet, ball);
    sim.until(5.0, |sim| sim.get::<BallFlight>(ball).impacts > 0);
    // The Coriolis force leaves it 4/3 × 0.05 × 20³ / 9.81² = 5.5 m behind without air.
    assert!(sim.position_on(planet, ball).distance(from) < 4.0);
}

#[test]
fn a_plain_transform_lies_right_on_a_moving_planet() {
    for kind in [RigidBody::Kinematic, RigidBody::Dynamic] {
        let mut sim = Sim::at_fps(100.0);
        let planet = sim.planet(Vec3::ZERO, 20.0);
        sim.insert(planet, (kind, LinearVelocity(vec3(40.0, 60.0, 0.0)), TransformInterpolation));
        let on_top = at(0.0, 20.0, 0.0);
        let [child, loose] = [sim.spawn((on_top, ChildOf(planet))), sim.spawn(on_top)];
        sim.add_systems(Update, move |mut poses: Query<&mut Transform>| {
            let pose = *poses.get(planet).unwrap() * on_top;
            *poses.get_mut(loose).unwrap() = pose;
        });
        let models =
            [child, loose].map(|it| sim.spawn((SlopeAlign::quadruped(1.0, 0.5), ChildOf(it))));
        sim.run(1.0);
        sim.watch(0.3, |sim| {
            for model in models {
                let fit = sim.get::<SlopeFit>(model);
                assert_near!(fit.weight, 1.0, 0.01, "{kind:?}");
                assert_near!(
                    fit.pitch.abs().max(fit.roll.abs()).to_degrees(),
                    0.0,
                    0.1,
                    "{kind:?}"
                );
                assert_near!(
                    drawn_on(sim, planet, model).distance(on_top.translation),
                    0.0,
                    0.02,
                    "{kind:?}"
                );
            }
        });
    }
}
