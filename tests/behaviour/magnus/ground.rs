//! Balls on the ground: surfaces, slow bounces, running out, and sensors.

use super::flight::open_air;
use crate::support::{harness::*, scenes::*};

impl Sim {
    /// A ball that rolls without slipping, on ground that is at the height of zero.
    pub fn roll(&mut self, ball: Ball, x: f32, z: f32, velocity: Vec3) -> Entity {
        let spin = Vec3::Y.cross(velocity) / ball.radius;
        let from = vec3(x, ball.radius, z);
        self.throw(ball, from, velocity, spin)
    }

    /// A strip of ground along the stage's Z, 4 m wide.
    pub fn strip(&mut self, x: f32, surface: Option<BallSurface>) -> Entity {
        let strip = self.block([x - 2.0, -1.0, -400.0], [x + 2.0, 0.0, 5.0]);
        surface.map_or(strip, |surface| self.insert(strip, surface))
    }
}

#[test]
fn the_presets_meet_the_standards_of_their_sports() {
    for (hertz, air) in [(64.0, 1.194), (64.0, 1.225), (240.0, 1.194)] {
        let mut sim = open_air(hertz, odd_tilt());
        sim.set_tick_rate(hertz);
        sim.insert_resource(Air { density: air, ..default() });
        let drops = [
            (Ball::tennis(), None, 2.54, 1.35..1.47),
            (Ball::tennis(), Some(BallSurface::hard_court()), 2.54, 1.35..1.47),
            (Ball::table_tennis(), None, 0.305, 0.24..0.265),
            (Ball::table_tennis(), Some(BallSurface::concrete()), 0.305, 0.24..0.265),
            (Ball::table_tennis(), Some(BallSurface::table()), 0.3, 0.22..0.24),
            (Ball::football(), Some(BallSurface::turf()), 2.0, 0.65..0.85),
            (Ball::football(), Some(BallSurface::concrete()), 2.0, 1.3..1.4),
        ];
        let drops = Vec::from_iter(lanes(5.0, drops).into_iter().map(
            |(x, (ball, surface, height, band))| {
                sim.strip(x, surface);
                let from = vec3(x, height + ball.radius, 0.0);
                (ball.radius, sim.throw(ball, from, Vec3::ZERO, Vec3::ZERO), band)
            },
        ));
        let rolls = [
            (30.0, Ball::football(), BallSurface::turf(), 3.4, 4.0..8.0),
            (35.0, Ball::golf(), BallSurface::green(), 1.83, 1.37..2.59),
        ];
        let rolls = rolls.map(|(x, ball, surface, speed, band)| {
            sim.strip(x, Some(surface));
            (sim.roll(ball, x, 0.0, Vec3::NEG_Z * speed), band)
        });
        sim.strip(40.0, None);
        let pitched =
            sim.throw(Ball::baseball(), vec3(40.0, 0.1, 0.0), Vec3::NEG_Y * 25.9, Vec3::ZERO);
        sim.record::<BallImpact>();
        let tracks = sim.track(5.0);
        for (radius, ball, band) in drops {
            let track = &tracks[&ball];
            let rising = track.velocities.iter().position(|velocity| velocity.y > 0.0).unwrap();
            let rebound = largest(track.places[rising..].iter().map(|place| place.y)) - radius;
            assert!(band.contains(&rebound), "{rebound} is not in {band:?} at {hertz} Hz");
        }
        for (ball, band) in rolls {
            assert!(
                band.contains(&-sim.place(ball).z) && sim.has::<Sleeping>(ball),
                "{}",
                sim.place(ball)
            );
        }
        let hit = sim.recorded::<BallImpact>().into_iter().find(|it| it.entity == pitched).unwrap();
        assert!((0.514..0.578).contains(&(hit.velocity_after.length() / hit.impact_speed)));
    }
}

#[test]
fn a_surface_wins_over_its_colliders_materials_and_softer_ones_stop_a_ball_sooner() {
    let mut sim = open_air(90.0, odd_tilt());
    let surfaces = [
        BallSurface::concrete,
        BallSurface::green,
        BallSurface::fairway,
        BallSurface::rough,
        BallSurface::sand,
    ];
    let ice = || {
        let friction = Friction::ZERO.with_combine_rule(CoefficientCombine::Min);
        (friction, Restitution::new(1.0).with_combine_rule(CoefficientCombine::Max))
    };
    let balls = Vec::from_iter(lanes(5.0, pairs(surfaces, [false, true])).into_iter().map(
        |(x, (surface, is_icy))| {
            let ground = sim.strip(x, Some(surface()));
            is_icy.then(|| sim.insert(ground, ice()));
            sim.throw(Ball::golf(), vec3(x, 0.5, 0.0), vec3(0.0, -3.0, -4.0), Vec3::ZERO)
        },
    ));
    // The surface is on the body, and the slope is one that it holds a ball on.
    let slope = sim.stage * at(60.0, 0.0, 0.0).with_rotation(Quat::from_rotation_x(0.3));
    sim.spawn((
        RigidBody::Static,
        BallSurface::rough(),
        slope,
        children![(Collider::cuboid(9.0, 0.2, 9.0), ice())],
    ));
    let lying = sim.spawn((Ball::golf(), slope * at(0.0, 0.13, 0.0)));
    sim.run(6.0);
    let runs = Vec::from_iter(balls.iter().map(|ball| -sim.place(*ball).z));
    assert!(runs.chunks(2).all(|pair| (pair[0] - pair[1]).abs() < 0.002), "{runs:?}");
    assert!(runs.windows(3).all(|three| three[0] > 1.1 * three[2]), "{runs:?}");
    assert!(sim.has::<Sleeping>(lying) && sim.position(lying).distance(slope.translation) < 0.13);
}

#[test]
fn a_slow_ball_bounces_off_a_wall_a_ball_and_a_bat_at_any_rate() {
    for hertz in [64.0, 240.0, 50.0, 30.0] {
        let mut sim = Sim::flat(hertz, odd_tilt());
        sim.set_tick_rate(hertz);
        let speeds = [0.3, 0.7, 2.3, 3.0, 10.0];
        let ball = || Ball { rolling_resistance: 0.0, ..default() };
        let targets = Vec::from_iter(speeds.into_iter().zip(1_u8..).map(|(_, lane)| {
            [10.0, 20.0].map(|x| sim.roll(ball(), x + f32::from(lane), 0.0, Vec3::ZERO))
        }));
        sim.run(1.0);
        assert!(targets.iter().flatten().all(|ball| sim.has::<Sleeping>(*ball)));
        let wall = sim.block([0.0, 0.0, 0.0], [8.0, 2.0, -1.0]);
        let cases = Vec::from_iter(speeds.into_iter().zip(1_u8..).map(|(speed, lane)| {
            let (x, run_up, velocity) = (f32::from(lane), 0.2 * speed, Vec3::NEG_Z * speed);
            let bat = sim.platform([0.5, 0.5, 0.2], at(20.0 + x, 0.3, run_up + 0.21), velocity);
            (
                sim.roll(ball(), x, run_up + 0.11, velocity),
                sim.roll(ball(), 10.0 + x, run_up + 0.22, velocity),
                bat,
            )
        }));
        sim.record::<BallImpact>();
        let tracks = sim.track(0.4);
        let impacts = sim.recorded::<BallImpact>();
        for ((speed, (rolled, cue, bat)), [object, batted]) in
            speeds.into_iter().zip(cases).zip(targets)
        {
            for (ball, by, way, share) in
                [(rolled, wall, 1.0, 0.75), (object, cue, -1.0, 0.875), (batted, bat, -1.0, 1.75)]
            {
                let case = format!("{share} at {speed} m/s and {hertz} Hz");
                let impact =
                    impacts.iter().find(|it| (it.entity, it.hit.body) == (ball, by)).expect(&case);
                assert_near!(impact.impact_speed, speed, 0.05 * speed, "{case}");
                assert_near!(
                    way * sim.on_stage(impact.velocity_after).z / impact.impact_speed,
                    share,
                    0.01,
                    "{case}"
                );
            }
            let fastest = largest(tracks[&rolled].velocities.iter().map(|it| it.z));
            // In a longer tick the ground has time to brake the ball, which still spins toward the wall.
            if hertz > 30.0 {
                assert_near!(fastest / speed, 0.75, 0.1, "at {speed} m/s and {hertz} Hz");
            }
        }
    }
}

#[test]
fn golf_shots_run_out_as_far_as_golfers_expect() {
    let mut sim = open_air(32.0, odd_tilt());
    let shots = [
        (45.6, 24.2, 975.0, 10.0),
        (76.4, 10.4, 266.0, 50.0),
        (64.0, 12.6, 262.0, 50.0),
        (75.0, 9.0, 220.0, 50.0),
    ];
    let shots = lanes(5.0, pairs(shots, [None, Some(BallSurface::fairway())]));
    let balls = Vec::from_iter(shots.iter().map(|&(x, ((speed, degrees, spin, _), surface))| {
        sim.strip(x, surface);
        let velocity = Quat::from_rotation_x(f32::to_radians(degrees)) * Vec3::NEG_Z * speed;
        sim.throw(Ball::golf(), vec3(x, 0.03, 0.0), velocity, Vec3::X * spin)
    }));
    sim.record::<BallImpact>();
    sim.until(30.0, |sim| balls.iter().all(|ball| sim.has::<Sleeping>(*ball)));
    for (ball, (_, (shot, _))) in balls.into_iter().zip(shots) {
        let landing =
            sim.recorded::<BallImpact>().into_iter().find(|it| it.entity == ball).unwrap();
        let run = sim.on_stage(landing.hit.point).z - sim.place(ball).z;
        assert!(run.abs() < shot.3 && (shot.3 == 10.0 || run > 10.0), "{shot:?} runs {run} m");
    }
}

#[test]
fn a_sensor_or_a_post_hears_only_of_a_ball_that_really_meets_it() {
    for mut sim in floors() {
        // How far the ball's side passes outside the thing's, and whether that has a body or is solid.
        let cases =
            pairs(pairs([0.07, 0.004, -0.004, -0.07], [1.5, 8.0, 40.0]), pairs([0, 1, 2], 0..3_u8));
        let cases = lanes(1.0, cases);
        let things = Vec::from_iter(cases.iter().map(|&(x, ((gap, speed), (kind, phase)))| {
            let pose = sim.stage * at(x, 0.0, 0.0);
            let thing = sim.spawn((
                Collider::cylinder(0.054, 0.2),
                CollisionEventsEnabled,
                CollidingEntities::default(),
                pose,
            ));
            (kind > 0).then(|| sim.insert(thing, RigidBody::Static));
            (kind < 2).then(|| sim.insert(thing, Sensor));
            let start = 0.1 + speed * TICK * (4.0 + f32::from(phase) / 3.0);
            sim.roll(
                Ball::golf(),
                x + 0.054 + Ball::golf().radius + gap,
                start,
                Vec3::NEG_Z * speed,
            );
            thing
        }));
        sim.record::<CollisionStart>();
        sim.run(0.6);
        let starts = sim.recorded::<CollisionStart>();
        for (thing, (_, case)) in things.into_iter().zip(cases) {
            let heard = starts
                .iter()
                .filter(|it| it.collider1 == thing && sim.has::<Ball>(it.collider2))
                .count();
            assert_eq!(heard, usize::from(case.0.0 < 0.0), "{case:?}");
            assert!(sim.get::<CollidingEntities>(thing).iter().all(|it| !sim.has::<Ball>(*it)));
        }
        sim.run(1.0);
        let graph = sim.world().resource::<ContactGraph>();
        assert!(graph.active_pairs().iter().all(|pair| sim.has::<Collider>(pair.collider2)));
    }
}

#[test]
fn a_heap_of_balls_in_a_box_comes_to_rest() {
    let mut random = fastrand::Rng::with_seed(4);
    for mut sim in floors() {
        for side in [-0.5, 0.4] {
            sim.block([side, 0.0, -0.5], [side + 0.1, 9.0, 0.5]);
            sim.block([-0.5, 0.0, side], [0.5, 9.0, side + 0.1]);
        }
        let balls = Vec::from_iter((0..24_u8).map(|index| {
            let from = (random_vector(&mut random) * 0.25).with_y(0.2 + 0.23 * f32::from(index));
            sim.throw(Ball::football(), from, Vec3::ZERO, Vec3::ZERO)
        }));
        sim.until(20.0, |sim| balls.iter().all(|ball| sim.has::<Sleeping>(*ball)));
        for (a, b) in pairs(balls.clone(), balls).into_iter().filter(|(a, b)| a != b) {
            assert!(sim.place(a).distance(sim.place(b)) > 0.21 && sim.place(a).y > 0.1);
        }
    }
}

#[test]
fn a_gentle_break_passes_through_a_rack_and_the_balls_stay_on_their_table() {
    for mut sim in stages() {
        let table = sim.block([-0.7, -0.1, -1.3], [0.7, 0.0, 1.3]);
        sim.insert(table, BallSurface { rolling_resistance: 0.012, ..BallSurface::table() });
        for side in [-1.0, 1.0] {
            sim.block([0.6 * side, 0.0, -1.3], [0.7 * side, 0.3, 1.3]);
            sim.block([-0.7, 0.0, 1.2 * side], [0.7, 0.3, 1.3 * side]);
        }
        let pool = Ball {
            mass: 0.17,
            radius: 0.0286,
            restitution: 0.95,
            friction: 0.1,
            rolling_resistance: 0.0,
            ..Ball::baseball()
        };
        let rack = Vec::from_iter(
            pairs(0..4_u8, 0..4_u8).into_iter().filter(|(row, seat)| seat <= row).map(
                |(row, seat)| {
                    let (row, seat) = (f32::from(row), f32::from(seat));
                    sim.roll(
                        pool.clone(),
                        0.0573 * (seat - 0.5 * row),
                        -0.5 - 0.0497 * row,
                        Vec3::ZERO,
                    )
                },
            ),
        );
        sim.until(3.0, |sim| rack.iter().all(|ball| sim.has::<Sleeping>(*ball)));
        let racked = Vec::from_iter(rack.iter().map(|ball| sim.place(*ball)));
        let cue = sim.roll(pool, 0.002, -0.3, Vec3::NEG_Z * 0.9);
        let all = [rack.clone(), vec![cue]].concat();
        sim.until(20.0, |sim| {
            assert!(all.iter().map(|it| sim.velocity(*it).length_squared()).sum::<f32>() < 0.82);
            all.iter().all(|ball| sim.has::<Sleeping>(*ball))
        });
        for corner in [6, 9] {
            assert!(sim.place(rack[corner]).distance(racked[corner]) > 0.1, "a back corner stayed");
        }
        for (a, b) in pairs(all.clone(), all).into_iter().filter(|(a, b)| a != b) {
            assert!(sim.place(a).distance(sim.place(b)) > 0.056);
            assert_near!(sim.place(a).y, 0.0286, 0.001);
        }
    }
}
