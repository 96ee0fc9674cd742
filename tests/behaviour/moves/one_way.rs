//! Platforms that are solid from above alone.

use bevy::ecs::system::RunSystemOnce;

use crate::support::{harness::*, scenes::*};

/// With its top at `top`.
fn platform(sim: &mut Sim, x: f32, top: f32) -> Entity {
    let platform = sim.block([x - 2.0, top - 0.1, -2.0], [x + 2.0, top, 2.0]);
    sim.insert(platform, OneWayPlatform)
}

#[test]
fn a_walker_stands_through_a_platform_jumps_onto_it_and_drops_off_it() {
    for mut sim in odd_floors() {
        let walkers = Vec::from_iter(lanes(8.0, 0..5).into_iter().map(|(x, case)| {
            let (platform, walker) = (platform(&mut sim, x, 1.0), sim.player(x, 0.0, 0.0));
            let mesh = Collider::trimesh_from_mesh(&Cuboid::new(4.0, 0.1, 4.0).into()).unwrap();
            match case {
                1 => _ = sim.insert(platform, mesh),
                2 => {
                    _ = sim.insert(
                        platform,
                        (grid_mesh(Vec2::splat(4.0), 0.5), sim.stage * at(x, 1.0, 0.0)),
                    )
                }
                3 => {
                    sim.remove::<Collider>(platform);
                    let on_edge = Transform::from_rotation(Quat::from_rotation_z(
                        std::f32::consts::FRAC_PI_2,
                    ));
                    sim.spawn((Collider::cuboid(0.1, 4.0, 4.0), on_edge, ChildOf(platform)));
                }
                4 => _ = sim.insert(walker, all_moves()),
                _ => {}
            }
            (walker, x)
        }));
        let check = |sim: &Sim, height: f32| {
            for (walker, x) in &walkers {
                assert_near!(
                    sim.place(*walker).distance(vec3(*x, height + STANDING, 0.0)),
                    0.0,
                    0.01,
                    "{x} {height}"
                );
            }
        };
        sim.run(1.0);
        check(&sim, 0.0);
        sim.press(KeyCode::Space);
        sim.run(0.36);
        sim.release(KeyCode::Space);
        sim.run(1.2);
        check(&sim, 1.0);
        sim.record::<Jumped>();
        sim.press(KeyCode::ControlLeft);
        sim.run(0.3);
        check(&sim, 1.0);
        sim.tap(KeyCode::Space);
        sim.release(KeyCode::ControlLeft);
        sim.run(1.0);
        check(&sim, 0.0);
        assert!(sim.recorded::<Jumped>().is_empty() && !sim.motion(walkers[0].0).crouching);
        // Out through its side, and in again.
        for key in [KeyCode::KeyW, KeyCode::KeyS] {
            sim.press(key);
            sim.run(1.0);
            assert!(walkers.iter().all(|it| sim.motion(it.0).velocity.length() > 4.9));
            sim.release(key);
        }
    }
}

#[test]
fn balls_and_props_pass_from_below_rest_on_top_and_drop_one_storey() {
    for mut sim in odd_floors() {
        let bodies = Vec::from_iter(lanes(8.0, 0..5).into_iter().map(|(x, case)| {
            for top in [1.5, 3.0] {
                platform(&mut sim, x, top);
            }
            let pose = at(x, 0.5, 0.0);
            let (body, half) = match case {
                0 => (sim.prop(Collider::cuboid(0.6, 0.6, 0.6), 20.0, pose), 0.3),
                1 => (sim.prop(Collider::cuboid(0.08, 0.08, 0.08), 0.3, pose), 0.04),
                2 => (sim.prop(Collider::sphere(0.3), 20.0, pose), 0.3),
                3 => (sim.spawn((Ball::football(), sim.stage * pose)), 0.11),
                _ => (sim.spawn((Ball::baseball(), sim.stage * pose)), 0.037),
            };
            (sim.set_velocity(body, Vec3::Y * 9.0), half)
        }));
        for height in [3.0, 1.5, 0.0] {
            sim.until(12.0, |sim| {
                bodies.iter().all(|it| sim.has::<Sleeping>(it.0) && !sim.has::<DropThrough>(it.0))
            });
            for (body, half) in &bodies {
                assert_near!(sim.place(*body).y, height + half, 0.01);
                sim.insert(*body, DropThrough);
            }
        }
    }
}

#[test]
fn a_predicted_ball_passes_and_lands_as_the_real_one_does() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let platform = platform(&mut sim, 0.0, 2.0);
    let ball = sim.spawn((Ball::football(), sim.stage * at(0.0, 0.5, 0.0)));
    sim.set_velocity(ball, vec3(0.5, 8.0, 0.0));
    sim.record::<BallImpact>();
    sim.frames(2);
    let predict =
        move |predictor: BallPredictor| predictor.predict_flight(ball, 3.0).unwrap().hit.unwrap();
    let hit = sim.world_mut().run_system_once(predict).unwrap();
    sim.run(1.6);
    assert_eq!(hit.collider, platform);
    assert_near!(sim.recorded::<BallImpact>()[0].hit.point.distance(hit.point), 0.0, 0.01);
}

#[test]
fn a_rising_platform_picks_up_what_is_above_it_and_one_that_is_no_longer_one_way_is_solid() {
    for mut sim in odd_floors() {
        let riders = [0.0, 10.0].map(|x| {
            let lift = sim.platform(
                [4.0, 0.1, 4.0],
                at(x, -0.6, 0.0),
                Vec3::Y * if x == 0.0 { 3.0 } else { 0.0 },
            );
            sim.insert(lift, OneWayPlatform);
            if x > 0.0 {
                sim.move_by_hand(lift, Vec3::Y * 1.5);
            }
            (
                lift,
                [
                    sim.player(x - 1.0, 0.0, 0.0),
                    sim.prop(Collider::cuboid(0.8, 0.8, 0.8), 20.0, at(x + 1.0, 0.4, 0.0)),
                ],
            )
        });
        let roof = platform(&mut sim, 20.0, 2.2);
        let under = sim.player(20.0, 0.0, 0.0);
        sim.run(2.0);
        for (lift, [walker, prop]) in riders {
            assert_near!(sim.position_on(lift, walker).y, 0.05 + STANDING, 0.01);
            assert_near!(sim.position_on(lift, prop).y, 0.45, 0.15);
        }
        sim.remove::<OneWayPlatform>(roof);
        sim.press(KeyCode::Space);
        assert_near!(largest(sim.watch(0.6, |sim| sim.feet(under))), 0.3, 0.02);
    }
}

#[test]
fn a_prop_thrown_from_far_below_passes_through_a_mesh_and_lands_on_it() {
    for mut sim in odd_floors() {
        let mesh = sim.solid(grid_mesh(Vec2::splat(8.0), 0.5), at(0.0, 4.0, 0.0));
        sim.insert(mesh, OneWayPlatform);
        let prop = sim.prop(Collider::sphere(0.3), 20.0, at(0.1, 0.5, 0.2));
        sim.set_velocity(prop, Vec3::Y * 11.0);
        sim.run(2.5);
        assert_near!(sim.place(prop).y, 4.3, 0.02);
    }
}
