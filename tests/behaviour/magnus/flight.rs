//! Balls in the air.

use std::f64::consts::PI;

use bevy::math::DVec3;

use crate::{app::bad_input::*, movement::platforms::travelling_planet, support::harness::*};

pub const TEST_AIR: Air = Air { density: 1.194, wind: Vec3::ZERO };

/// Uniform gravity, air and no ground, all turned by `tilt`.
pub fn open_air(fps: f64, tilt: Quat) -> Sim {
    let mut sim = Sim::at_fps(fps).tilted(tilt);
    sim.insert_resource(TEST_AIR);
    sim
}

impl Sim {
    /// A ball with its place, velocity and spin given on the stage.
    pub fn throw(&mut self, ball: Ball, from: Vec3, velocity: Vec3, spin: Vec3) -> Entity {
        let stage = self.stage;
        let motion =
            (LinearVelocity(stage.rotation * velocity), AngularVelocity(stage.rotation * spin));
        self.spawn((ball, stage * Transform::from_translation(from), motion))
    }

    pub fn velocity(&self, body: Entity) -> Vec3 {
        self.stage.rotation.inverse() * self.get::<LinearVelocity>(body).0
    }

    pub fn spin(&self, body: Entity) -> Vec3 {
        self.stage.rotation.inverse() * self.get::<AngularVelocity>(body).0
    }
}

/// Runge–Kutta in double precision, with steps of a quarter millisecond. `coefficients` gives drag and
/// lift from the speed, and the spin factors across the path and in all.
fn fine_flight(
    ball: &Ball,
    (velocity, spin): (Vec3, Vec3),
    seconds: f64,
    coefficients: impl Fn(f64, f64, f64) -> (f64, f64),
) -> Vec3 {
    let (radius, step) = (f64::from(ball.radius), 2.5e-4);
    let (mut position, mut velocity, mut spin) =
        (DVec3::ZERO, velocity.as_dvec3(), spin.as_dvec3());
    for _ in 0..(seconds / step).round() as u32 {
        let acceleration = |velocity: DVec3| {
            let (speed, across) = (velocity.length(), spin.cross(velocity.normalize()));
            let (drag, lift) = coefficients(
                speed,
                radius * across.length() / speed,
                radius * spin.length() / speed,
            );
            let scale = 1.194 * PI * radius * radius / (2.0 * f64::from(ball.mass)) * speed * speed;
            DVec3::NEG_Y * f64::from(G)
                + scale * (lift * across.normalize() - drag * velocity.normalize())
        };
        let a = acceleration(velocity);
        let b = acceleration(velocity + a * step / 2.0);
        let c = acceleration(velocity + b * step / 2.0);
        let d = acceleration(velocity + c * step);
        position += (velocity + (a + b + c) * step / 6.0) * step;
        velocity += (a + 2.0 * (b + c) + d) * step / 6.0;
        spin *= 1.0 - f64::from(ball.aerodynamics.spin_decay) * velocity.length() / radius * step;
    }
    position.as_vec3()
}

#[test]
fn a_pitch_is_within_two_millimetres_of_a_fine_integration() {
    let (velocity, spin) = (vec3(2.0, -1.0, 43.0), vec3(-170.0, -100.0, 90.0));
    let expected = fine_flight(&Ball::baseball(), (velocity, spin), 0.5, |_, across, whole| {
        (0.337, 0.468 * across / (0.276 + whole))
    });
    for (fps, tilt) in [(64.0, Quat::IDENTITY), (20.0, odd_tilt()), (240.0, odd_tilt())] {
        let mut sim = open_air(fps, tilt);
        let ball = sim.throw(Ball::baseball(), Vec3::ZERO, velocity, spin);
        sim.run(0.5);
        assert_near!(sim.place(ball).distance(expected), 0.0, 0.002);
    }
}

#[test]
fn a_drive_is_within_two_centimetres_of_a_fine_integration() {
    let (velocity, spin) = (Quat::from_rotation_x(0.18) * Vec3::NEG_Z * 76.0, Vec3::X * 270.0);
    let expected = fine_flight(&Ball::golf(), (velocity, spin), 6.0, |speed, factor, _| {
        let fast = ((speed - 12.0) / 18.0).clamp(0.0, 1.0);
        let crisis = 0.298 * (1.0 - fast * fast * (3.0 - 2.0 * fast));
        (
            0.192 + 0.182 / (1.0 + (0.182 / factor).powi(2)) + crisis,
            0.498 * factor / (0.198 + factor),
        )
    });
    for tilt in [Quat::IDENTITY, odd_tilt()] {
        let mut sim = open_air(64.0, tilt);
        let ball = sim.throw(Ball::golf(), Vec3::ZERO, velocity, spin);
        sim.run(6.0);
        assert_near!(sim.place(ball).distance(expected), 0.0, 0.02);
    }
}

#[test]
fn lift_alone_keeps_the_speed() {
    let mut sim = Sim::new();
    let balls =
        [Ball::baseball(), Ball::football(), Ball::table_tennis()].into_iter().flat_map(|ball| {
            let aerodynamics =
                Aerodynamics { drag_scale: 0.0, lift_scale: 3.0, ..ball.aerodynamics.clone() };
            let model = FlightModel::Arcade { force: 200.0 * ball.mass };
            [Ball { aerodynamics, ..ball.clone() }, Ball { model, ..ball }]
        });
    let balls: Vec<_> = (balls.zip(0_u8..))
        .map(|(ball, row)| {
            sim.throw(ball, Vec3::Y * f32::from(row), Vec3::NEG_Z * 40.0, Vec3::Y * 200.0)
        })
        .collect();
    sim.run(0.25);
    assert!(balls.iter().all(|ball| sim.velocity(*ball).x < -1.0));
    sim.run(1.75);
    for ball in balls {
        assert_near!(sim.velocity(ball).length(), 40.0, 0.04);
    }
}

#[test]
fn spin_said_as_a_player_would_bends_that_way_under_any_up() {
    let locked = Ball { model: FlightModel::ArcadeLocked { force: 3.0 }, ..default() };
    let arcade = Ball { model: FlightModel::Arcade { force: 3.0 }, ..default() };
    for ball in [Ball::tennis(), Ball::golf(), arcade, locked] {
        let mut sim = open_air(64.0, odd_tilt());
        let spins = [
            Spin::NONE,
            Spin::curl_left(100.0),
            Spin::curl_right(100.0),
            Spin::topspin(100.0),
            Spin::backspin(100.0),
            Spin { rifle: 100.0, ..Spin::NONE },
        ];
        let forward = odd_tilt() * Vec3::NEG_Z;
        let balls = spins.map(|spin| {
            sim.spawn((ball.clone(), Launch::new(forward * 7.0, 30.0, spin), CollisionLayers::NONE))
        });
        sim.update();
        assert_near!(sim.spin(balls[1]).distance(Vec3::Y * 100.0), 0.0, 0.1);
        assert_near!(sim.spin(balls[5]).distance(Vec3::NEG_Z * 100.0), 0.0, 0.1);
        sim.run(0.5);
        let [plain, left, right, top, back, rifled] = balls.map(|ball| sim.place(ball));
        assert!(left.x < -0.1 && top.y < plain.y - 0.1 && back.y > plain.y + 0.1, "{ball:?}");
        assert_near!(left.distance(right * vec3(-1.0, 1.0, 1.0)), 0.0, 1e-3);
        assert!(plain.x.abs() < 1e-4 && rifled.x.abs() < 0.2 * right.x);
    }
}

#[test]
fn a_launch_straight_up_curls_and_can_be_repeated() {
    let mut sim = open_air(64.0, odd_tilt());
    let launch = Launch::new(odd_tilt() * Vec3::Y, 20.0, Spin::curl_right(60.0));
    let ball = sim.spawn((Ball::football(), launch));
    sim.run(1.0);
    assert!(sim.place(ball).y > 8.0 && sim.place(ball).xz().length() > 0.5);
    sim.insert(ball, launch);
    sim.update();
    assert_near!(sim.velocity(ball).y, 20.0, 0.4);
    assert_near!(sim.get::<BallFlight>(ball).time, TICK, 1e-6);
}

#[test]
fn on_a_lob_the_arcade_curve_reverses_and_the_locked_one_does_not() {
    let mut sim = open_air(64.0, odd_tilt());
    let direction = odd_tilt() * Quat::from_rotation_x(70.0_f32.to_radians()) * Vec3::NEG_Z;
    let launch = Launch::new(direction, 25.0, Spin::curl_left(10.0));
    let balls = [FlightModel::Arcade { force: 0.86 }, FlightModel::ArcadeLocked { force: 0.86 }]
        .map(|model| sim.spawn((Ball { model, ..default() }, launch, CollisionLayers::NONE)));
    let speeds = sim.watch(4.5, |sim| balls.map(|ball| sim.velocity(ball).x));
    let pulls =
        |ball: usize| speeds.windows(2).map(move |pair| (pair[1][ball] - pair[0][ball]) / TICK);
    assert!(pulls(0).any(|pull| pull < -1.9) && pulls(0).any(|pull| pull > 1.0));
    assert!(pulls(1).all(|pull| (pull + 2.0).abs() < 0.01));
}

#[test]
fn nothing_curves_in_a_vacuum_and_wind_carries_a_ball() {
    let mut sim = open_air(64.0, odd_tilt());
    sim.insert_resource(Air::VACUUM);
    let models = [
        FlightModel::Aerodynamic,
        FlightModel::Arcade { force: 5.0 },
        FlightModel::ArcadeLocked { force: 5.0 },
    ];
    for model in models {
        let ball = sim.throw(
            Ball { model, ..Ball::golf() },
            Vec3::ZERO,
            Vec3::NEG_Z * 30.0,
            Vec3::Y * 300.0,
        );
        sim.run(1.0);
        assert_near!(sim.place(ball).distance(vec3(0.0, -0.5 * G, -30.0)), 0.0, 1e-3);
        assert_near!(sim.spin(ball).y, 300.0, 1e-3);
    }
    sim.insert_resource(Air { wind: odd_tilt() * Vec3::X * 8.0, ..default() });
    let ball = sim.throw(Ball::table_tennis(), Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
    sim.run(5.0);
    assert_near!(sim.velocity(ball).x, 8.0, 0.1);
}

#[test]
fn an_atmosphere_thins_with_height_and_travels_with_its_planet() {
    let flights = [false, true].map(|travels| {
        let mut sim = Sim::new();
        let planet = travelling_planet(&mut sim, false, Vec3::ZERO);
        if !travels {
            sim.insert(planet, LinearVelocity::ZERO);
        }
        sim.insert_resource(Air::VACUUM);
        sim.insert(
            planet,
            PlanetAtmosphere { scale_height: 5.0, wind: Vec3::X * 3.0, ..default() },
        );
        let launch = Launch::new(odd_tilt() * vec3(0.0, 0.2, -1.0), 15.0, Spin::curl_left(80.0));
        let [low, high] = [22.0, 32.0].map(|height| {
            sim.spawn((Ball::football(), launch, sim.stage * Transform::from_xyz(0.0, height, 0.0)))
        });
        sim.update();
        let drag = |ball| sim.get::<BallFlight>(ball).drag.length();
        assert_near!(drag(high) / drag(low), (-2.0_f32).exp(), 0.005);
        sim.run(1.0);
        sim.position_on(planet, low)
    });
    assert!((odd_tilt().inverse() * flights[0]).x < -0.3);
    assert_near!(flights[0].distance(flights[1]), 0.0, 0.005);
}

#[test]
fn curves_of_ones_own_and_the_games_forces_act() {
    let mut sim = Sim::new();
    let coefficients = AeroCoefficients::Curves {
        drag: vec![vec2(0.0, 0.5)],
        spin_drag: Vec::new(),
        lift: Vec::new(),
    };
    let ball = Ball { aerodynamics: coefficients.into(), ..default() };
    let dragged = sim.throw(ball, Vec3::ZERO, Vec3::X * 20.0, Vec3::Y * 50.0);
    let pushed = sim.throw(
        Ball { model: FlightModel::Arcade { force: 0.0 }, ..default() },
        Vec3::Y,
        Vec3::ZERO,
        Vec3::ZERO,
    );
    sim.insert(pushed, ConstantForce(Vec3::Z * 0.86));
    sim.run(1.0);
    let slowing = 0.5 * 1.225 * PI as f32 * 0.11 * 0.11 / 0.86;
    assert_near!(
        sim.velocity(dragged).distance(Vec3::X * 20.0 / (1.0 + 20.0 * slowing)),
        0.0,
        1e-3
    );
    assert_near!(sim.velocity(pushed).z, 2.0, 1e-3);
}

#[test]
fn the_body_follows_the_settings_unless_the_game_has_its_own() {
    let mut sim = Sim::new();
    let plain = sim.spawn(Ball::golf());
    let own = sim.spawn((
        Ball::golf(),
        Mass(2.0),
        Collider::sphere(0.5),
        Transform::from_xyz(5.0, 0.0, 0.0),
    ));
    for ball in [Ball::golf(), Ball::tennis()] {
        *sim.edit(plain) = ball.clone();
        *sim.edit(own) = ball.clone();
        sim.frames(2);
        for (entity, mass, radius) in [(plain, ball.mass, ball.radius), (own, 2.0, 0.5)] {
            assert_near!(sim.get::<ComputedMass>(entity).value(), mass, 1e-6);
            assert_eq!(sim.get::<Collider>(entity).shape().as_ball().unwrap().radius, radius);
            let inertia = sim.get::<ComputedAngularInertia>(entity).tensor().diagonal().x;
            assert_near!(inertia / (mass * radius * radius), ball.inertia_factor, 1e-4);
        }
    }
}

#[test]
fn a_lifetime_runs_on_physics_time() {
    let mut sim = Sim::at_fps(100.0);
    sim.physics_time().set_relative_speed(0.5);
    let ball = sim.spawn((Ball::golf(), BallLifetime(0.5)));
    sim.run(0.97);
    assert!(sim.has::<Ball>(ball));
    sim.run(0.06);
    assert!(sim.world().get_entity(ball).is_err());
}

#[test]
fn odd_throws_and_bad_settings_give_no_nan() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let feather = Ball { mass: 1e-6, radius: 2.0, ..Ball::tennis() };
    let arcade = Ball { model: FlightModel::Arcade { force: 1e9 }, ..default() };
    for ball in [Ball::baseball(), Ball::golf(), Ball::football(), Ball::tennis(), feather, arcade]
    {
        for (velocity, spin) in [(0.0, 0.0), (0.0, 500.0), (30.0, 0.0), (30.0, 500.0), (1e5, 1e6)] {
            let thrown =
                sim.throw(ball.clone(), Vec3::Y * 3.0, Vec3::NEG_Y * velocity, Vec3::Y * spin);
            sim.run(0.2);
            assert_all_finite(&mut sim);
            sim.despawn(thrown);
        }
    }
    assert_eq!(take_warnings(), [""; 0]);

    for bad in [0.0, -1.0, f32::NAN] {
        for (ball, name) in [
            (Ball { mass: bad, ..Ball::golf() }, "Ball::mass"),
            (Ball { radius: bad, ..Ball::golf() }, "Ball::radius"),
        ] {
            let thrown = sim.throw(ball, Vec3::Y, Vec3::X, Vec3::Y);
            sim.run(0.1);
            assert_one_warning(thrown, name);
        }
    }
    let thrown = sim.spawn((Ball::golf(), Launch::new(Vec3::NAN, 3.0, Spin::NONE)));
    sim.run(0.1);
    assert_one_warning(thrown, "Launch::direction");
    for density in [f32::NAN, -1.0] {
        sim.insert_resource(Air { density, ..default() });
        sim.run(0.1);
    }
    assert!(matches!(&take_warnings()[..], [only] if only.contains("Air::density")));
    assert_all_finite(&mut sim);
}

#[test]
fn without_its_ball_component_a_body_is_plain_again() {
    let mut sim = open_air(64.0, odd_tilt());
    let [former, _] =
        [0.0, 5.0].map(|x| sim.throw(Ball::tennis(), Vec3::X * x, Vec3::Z * 30.0, Vec3::Y * 200.0));
    sim.run(0.25);
    sim.remove::<Ball>(former);
    let before = sim.velocity(former);
    sim.run(1.0);
    assert_near!(sim.velocity(former).distance(before + Vec3::NEG_Y * G), 0.0, 1e-3);
}
