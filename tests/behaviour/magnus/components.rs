//! What avian documents for a dynamic body holds for a ball.

use bevy::ecs::system::RunSystemOnce;

use crate::support::{harness::*, scenes::*};

fn ball(sim: &mut Sim, pose: Transform, velocity: Vec3, extra: impl Bundle) -> Entity {
    let pose = sim.stage * pose;
    let ball = sim.spawn((Ball::football(), pose, extra));
    sim.set_velocity(ball, velocity)
}

#[test]
fn locks_hold_on_a_ball_and_on_what_it_hits() {
    let mut sim = Sim::flat(90.0, Quat::from_rotation_z(0.7));
    let spin = AngularVelocity(sim.staged(Vec3::Y * 60.0));
    let locks = LockedAxes::new().lock_translation_z();
    let curling = ball(&mut sim, at(0.0, 1.0, 0.0), vec3(20.0, 6.0, 0.0), (spin, locks));
    sim.solid(
        Collider::cuboid(0.2, 9.0, 6.0),
        at(22.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(0.6)),
    );
    let sliding = ball(&mut sim, at(0.0, 0.5, 10.0), Vec3::X * 5.0, LockedAxes::ROTATION_LOCKED);
    let plates =
        [LockedAxes::TRANSLATION_LOCKED, LockedAxes::ALL_LOCKED].into_iter().zip([20.0, 30.0]);
    let thrown = plates.map(|(locks, z)| {
        let plate = sim.prop(Collider::cuboid(0.02, 2.0, 2.0), 0.1, at(2.0, 1.5, z));
        sim.insert(plate, locks);
        ball(&mut sim, at(0.0, 1.55, z), Vec3::X * 20.0, ())
    });
    let thrown: Vec<_> = thrown.collect();
    let tracks = sim.track(3.0);
    assert_near!(largest(tracks[&curling].places.iter().map(|place| place.z.abs())), 0.0, 1e-4);
    assert!(largest(tracks[&curling].places.iter().map(|place| place.x)) < 22.0);
    assert_eq!(sim.get::<AngularVelocity>(sliding).0, Vec3::ZERO);
    assert!(thrown.iter().all(|ball| tracks[ball].end().x < 0.0));
}

#[test]
fn dominance_decides_who_gives_way() {
    for mut sim in stages() {
        sim.insert_resource(Gravity::ZERO).insert_resource(Air::VACUUM);
        let cases = [(0.0, 5, 0, 0.1), (10.0, 0, 5, 500.0)].map(|(z, of_box, of_ball, mass)| {
            let body = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), mass, at(2.0, 0.0, z));
            sim.insert(body, Dominance(of_box));
            (body, ball(&mut sim, at(0.0, 0.0, z), Vec3::X * 10.0, Dominance(of_ball)))
        });
        let tracks = sim.track(0.5);
        let speeds = cases
            .map(|(body, ball)| [body, ball].map(|it| tracks[&it].velocities.last().unwrap().x));
        assert!(speeds[0][0] == 0.0 && speeds[0][1] < -5.0, "{speeds:?}");
        assert!(speeds[1][0] > 10.0 && (speeds[1][1] - 10.0).abs() < 0.01, "{speeds:?}");
    }
}

#[test]
fn a_low_centre_swept_ccd_and_speed_limits_do_what_they_say() {
    for mut sim in floors() {
        let weighted =
            ball(&mut sim, at(0.0, 0.6, 0.0), Vec3::ZERO, CenterOfMass(Vec3::NEG_Y * 0.05));
        let rolling = |sim: &mut Sim, z| ball(sim, at(0.0, 0.11, z), Vec3::X * 6.0, ());
        let [plain, linear, turning] = [5.0, 10.0, 15.0].map(|z| rolling(&mut sim, z));
        sim.insert(linear, SweptCcd::LINEAR);
        sim.insert(turning, SweptCcd::NON_LINEAR);
        let limited = ball(&mut sim, at(0.0, 8.0, 20.0), Vec3::ZERO, MaxLinearSpeed(3.0));
        let tracks = sim.track(4.0);
        assert_near!(tracks[&weighted].end().y, 0.11, 0.003);
        for swept in [linear, turning] {
            assert_near!(tracks[&swept].end().x, tracks[&plain].end().x, 0.01);
        }
        assert_eq!(sim.get::<SweptCcd>(linear), &SweptCcd::LINEAR);
        assert_near!(tracks[&limited].top_speed(), 3.0, 0.001);
    }
}

#[test]
fn no_force_presses_a_ball_through_a_wall() {
    for mut sim in floors() {
        sim.block([3.0, 0.0, -20.0], [3.5, 9.0, 20.0]);
        let push = sim.staged(Vec3::X * 3.0 * G);
        let balls = [0.0, 3.0, 6.0, 9.0].map(|z| ball(&mut sim, at(0.0, 1.0, z), Vec3::ZERO, ()));
        sim.insert(balls[0], ConstantForce(push * 0.43));
        sim.insert(balls[1], ConstantLinearAcceleration(push * 10.0));
        sim.insert(
            balls[2],
            (ConstantLocalLinearAcceleration(Vec3::X * 30.0), LockedAxes::ROTATION_LOCKED),
        );
        sim.add_systems(FixedUpdate, move |mut forces: Query<Forces>| {
            forces.get_mut(balls[3]).unwrap().apply_force(push * 0.43);
        });
        let tracks = sim.track(6.0);
        assert_near!(tracks[&balls[0]].velocities[9].x, 3.0 * G * 10.0 * TICK, 0.05);
        for (case, ball) in balls.iter().enumerate() {
            assert_near!(
                largest(tracks[ball].places.iter().map(|place| place.x)),
                2.89,
                0.02,
                "{case}"
            );
            assert_near!(tracks[ball].end().x, 2.89, 0.03, "{case}");
        }
    }
}

#[test]
fn two_new_balls_that_fly_head_on_always_meet() {
    for mut sim in stages() {
        let cases = lanes(3.0, pairs(0..16_u8, [true, false])).into_iter().map(
            |(z, (step, is_launched))| {
                let half = 0.5 + 0.05 * f32::from(step);
                [-1.0, 1.0].map(|side| {
                    let velocity = Vec3::X * -70.0 * side;
                    let launch = Launch::raw(sim.staged(velocity), Vec3::ZERO);
                    match is_launched {
                        true => ball(&mut sim, at(side * half, 0.0, z), Vec3::ZERO, launch),
                        false => ball(&mut sim, at(side * half, 0.0, z), velocity, ()),
                    }
                })
            },
        );
        let cases: Vec<_> = cases.collect();
        sim.run(0.1);
        for (case, [left, right]) in cases.into_iter().enumerate() {
            assert!(sim.place(left).x < sim.place(right).x, "case {case}");
        }
    }
}

#[test]
fn a_sleeping_ball_notices_wind_its_settings_and_hits() {
    for mut sim in floors() {
        let [grown, by_box, by_bat, by_walker, blown] =
            [0.0, 5.0, 10.0, 15.0, 20.0].map(|z| ball(&mut sim, at(0.0, 0.11, z), Vec3::ZERO, ()));
        sim.run(1.5);
        assert!(sim.has::<Sleeping>(grown) && sim.has::<Sleeping>(blown));
        sim.record::<BallImpact>();
        sim.edit::<Ball>(grown).radius = 0.3;
        let body = sim.prop(Collider::cuboid(0.4, 0.4, 0.4), 5.0, at(-0.8, 0.2, 5.0));
        sim.set_velocity(body, Vec3::X * 6.0);
        let bat = sim.platform([0.1, 0.4, 0.4], at(-0.8, 0.25, 10.0), Vec3::X * 6.0);
        let walker = sim.walker(-1.5, 0.0, 15.0);
        sim.walk(walker, Vec3::X);
        sim.run(0.5);
        for (ball, by) in [(by_box, body), (by_bat, bat), (by_walker, walker)] {
            let impacts = sim.recorded::<BallImpact>().into_iter();
            let impacts: Vec<_> =
                impacts.filter(|it| (it.entity, it.hit.body) == (ball, by)).collect();
            assert_eq!(impacts.len(), 1, "{impacts:?}");
            assert!((3.5..6.1).contains(&impacts[0].impact_speed), "{impacts:?}");
            assert!(impacts[0].hit.normal.dot(sim.staged(Vec3::X)) > 0.5, "{impacts:?}");
            assert!(
                impacts[0].velocity_before.length() < 0.01
                    && impacts[0].velocity_after.length() > 1.0
            );
        }
        sim.run(2.5);
        assert_near!(sim.place(grown).y, 0.3, 0.01);
        let wind = sim.staged(Vec3::Z * 20.0);
        sim.world_mut().resource_mut::<Air>().wind = wind;
        sim.run(1.0);
        assert!(sim.place(blown).z > 20.5);
    }
}

#[test]
fn air_moves_with_the_world_that_rules() {
    let mut sim = Sim::new();
    let cases = [Vec3::ZERO, vec3(0.0, 30.0, 40.0)].map(|velocity| {
        let center = Vec3::X * 10.0 * velocity.y;
        let planet = sim.planet(center, 30.0);
        sim.insert(planet, (RigidBody::Kinematic, LinearVelocity(velocity)));
        let start = Transform::from_translation(center + Vec3::Y * 31.0);
        (
            planet,
            sim.spawn((
                Ball::football(),
                start,
                Launch::new(vec3(1.0, 1.0, 0.0), 12.0, Spin::curl_left(30.0)),
            )),
        )
    });
    sim.run(1.2);
    let [still, moving] = cases.map(|(planet, ball)| sim.position_on(planet, ball));
    assert_near!(moving.distance(still), 0.0, 0.01);
}

#[test]
fn aim_sees_a_wall_that_is_one_body_with_the_floor() {
    for mut sim in stages() {
        let floor = (Vec3::NEG_Y * 0.5, Quat::IDENTITY, Collider::cuboid(200.0, 1.0, 200.0));
        let wall = (vec3(0.0, 50.0, -10.0), Quat::IDENTITY, Collider::cuboid(200.0, 100.0, 0.1));
        sim.solid(Collider::compound(vec![floor, wall]), at(0.0, 0.0, 0.0));
        sim.run(0.1);
        let stage = sim.stage;
        let reaches = move |predictor: BallPredictor| {
            let shot = BallShot::new(
                Ball::football(),
                stage * Vec3::Y,
                Launch::new(Vec3::ZERO, 20.0, Spin::NONE),
            );
            [-9.4, -10.2, -10.55]
                .map(|z| predictor.aim(&shot, stage * (Vec3::Z * z), AimArc::Low).is_ok())
        };
        assert_eq!(sim.world_mut().run_system_once(reaches).unwrap(), [true, false, false]);
    }
}
