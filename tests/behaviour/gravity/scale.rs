//! Absurd values of `GravityScale`.

use crate::support::{harness::*, scenes::*};

const ABSURD: [f32; 6] = [f32::MAX, f32::MIN, 1e20, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];

/// A walker, a prop and a ball above each place, and what is predicted of them, stay finite.
fn assert_all_stay_finite(mut sim: Sim, places: &[Vec3], scale: f32) {
    let mut bodies = Vec::new();
    for &Vec3 { x, y, z } in places {
        let pose = sim.stage * at(x - 1.5, y + 1.0, z);
        bodies.extend([
            sim.player_with([x, y, z], all_moves()),
            sim.prop(Collider::cuboid(0.5, 0.5, 0.5), 20.0, at(x + 1.5, y + 1.0, z)),
            sim.spawn((Ball::football(), pose)),
        ]);
    }
    sim.tick();
    for &body in &bodies {
        sim.insert(body, GravityScale(scale));
        let path = sim.ask(move |it: BodyPredictor| it.predict(body, PathFrame::World, 0.5));
        let path = path.unwrap();
        assert!(path.points.len() > 1 && path.line().all(Vec3::is_finite), "{scale}");
    }
    let from = sim.staged(places[0] + Vec3::Y * 5.0);
    let shot = BallShot { from, gravity_scale: scale, max_time: 0.5, ..default() };
    bodies.push(sim.spawn(shot.bundle()));
    let path = sim.ask(move |it: BallPredictor| it.predict_to_rest(&shot));
    assert!(path.points.len() > 1 && path.line().all(Vec3::is_finite), "{scale}");
    sim.press(KeyCode::KeyW);
    sim.press(KeyCode::Space);
    let tracks = sim.track(1.0);
    for (index, body) in bodies.iter().enumerate() {
        let mut all = tracks[body].places.iter().chain(&tracks[body].velocities);
        assert!(all.all(|it| it.length().is_finite()), "body {index} with {scale}");
        assert!(
            sim.get::<GlobalTransform>(*body).affine().is_finite(),
            "body {index} with {scale}"
        );
    }
}

#[test]
fn no_scale_gives_nan_on_the_ground_in_the_air_or_in_water() {
    for scale in ABSURD {
        for mut sim in odd_floors() {
            sim.pool([-5.0, 0.0, 15.0], [5.0, 4.0, 25.0]);
            assert_all_stay_finite(
                sim,
                &[Vec3::ZERO, vec3(0.0, 9.0, -9.0), vec3(0.0, 1.0, 20.0)],
                scale,
            );
        }
    }
}

#[test]
fn no_scale_gives_nan_on_a_planet_a_ship_or_in_long_steps() {
    for (scale, speed) in pairs(ABSURD, [1.0, 16.0]) {
        let mut sim = spaces().next().unwrap();
        sim.globe(RigidBody::Static, 30.0, G, Vec3::NEG_Y * 30.0);
        let ship = sim.ship(RigidBody::Dynamic, 1e4, at(0.0, 200.0, 0.0));
        sim.insert(ship, GravityScale(0.0));
        sim.physics_time().set_relative_speed(speed);
        assert_all_stay_finite(sim, &[Vec3::ZERO, Vec3::Y * 20.0, Vec3::Y * 200.0], scale);
    }
}
