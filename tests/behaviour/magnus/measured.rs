//! Balls against measured flights and bounces. The data has no open licence, so these tests are ignored
//! unless `scripts/test` finds its folder named in `PLANETWALK_FLIGHT_DATA`.

use super::flight::open_air;
use crate::support::harness::*;

/// Each row's first cell, and those of its cells that are numbers.
fn rows(file: &str) -> Vec<(String, Vec<f32>)> {
    let folder = std::env::var_os("PLANETWALK_FLIGHT_DATA").expect("set PLANETWALK_FLIGHT_DATA");
    let text = std::fs::read_to_string(std::path::Path::new(&folder).join(file)).unwrap();
    let row = |line: &str| {
        let numbers = line.split(',').filter_map(|cell| cell.parse().ok()).collect();
        (line.split(',').next().unwrap().to_owned(), numbers)
    };
    text.lines().skip(1).map(row).collect()
}

fn vectors<const N: usize>(numbers: &[f32]) -> [Vec3; N] {
    std::array::from_fn(|index| Vec3::from_slice(&numbers[3 * index..]))
}

fn still_air() -> Sim {
    let mut sim = open_air(64.0, odd_tilt());
    sim.insert_resource(Gravity(odd_tilt() * Vec3::NEG_Y * 9.80665));
    sim
}

/// A ball that meets nothing but the ground.
fn throw(sim: &mut Sim, ball: Ball, [from, velocity, spin]: [Vec3; 3]) -> Entity {
    let ball = sim.throw(ball, from, velocity, spin);
    sim.insert(ball, CollisionLayers::new(2, 1))
}

/// Each ball's place and velocity, at the start and after each tick.
fn fly(sim: &mut Sim, balls: &[Entity], seconds: f32) -> Vec<Vec<[Vec3; 2]>> {
    let now =
        |sim: &mut Sim| Vec::from_iter(balls.iter().map(|&it| [sim.place(it), sim.velocity(it)]));
    let frames = [vec![now(sim)], sim.watch(seconds, now)].concat();
    (0..balls.len()).map(|index| frames.iter().map(|frame| frame[index]).collect()).collect()
}

/// Where a path first passes through zero from above, by `measure` of its tick and its state.
fn crossing(path: &[[Vec3; 2]], measure: impl Fn(f32, [Vec3; 2]) -> f32) -> [Vec3; 2] {
    let measured =
        Vec::from_iter(path.iter().zip(0_u16..).map(|(it, tick)| (measure(tick.into(), *it), it)));
    let pair = measured.windows(2).find(|pair| pair[0].0 > 0.0 && pair[1].0 <= 0.0).unwrap();
    [0, 1].map(|part| pair[0].1[part].lerp(pair[1].1[part], pair[0].0 / (pair[0].0 - pair[1].0)))
}

fn percentile(share: f32, errors: impl IntoIterator<Item = f32>) -> f32 {
    let mut errors = Vec::from_iter(errors.into_iter().map(f32::abs));
    errors.sort_by(f32::total_cmp);
    errors[(share * errors.len() as f32) as usize]
}

#[track_caller]
fn assert_within(figures: &[(&str, f32, f32)]) {
    figures.iter().for_each(|(name, error, limit)| println!("{name}: {error:.3}, at most {limit}"));
    assert!(figures.iter().all(|(_, error, limit)| error <= limit));
}

#[test]
#[ignore = "needs measured data: see docs/ball_accuracy.md"]
fn pitches_cross_the_plate_where_they_were_measured_to() {
    let pitches = rows("statcast_pitches.csv");
    for (has_wake, limits) in [(true, [0.11, 0.21, 0.08]), (false, [0.146, 0.27, 0.091])] {
        let mut sim = still_air();
        let balls = Vec::from_iter(pitches.iter().map(|(_, numbers)| {
            let ball = throw(&mut sim, Ball::baseball(), vectors(numbers));
            if has_wake { sim.insert(ball, SeamWake(numbers[13])) } else { ball }
        }));
        let paths = fly(&mut sim, &balls, 0.9);
        let misses = |kind: &str| {
            let of_kind = pitches.iter().zip(&paths).filter(|((own, _), _)| own.starts_with(kind));
            Vec::from_iter(of_kind.map(|((_, numbers), path)| {
                let [.., plate] = vectors::<4>(numbers);
                crossing(path, |_, [place, _]| plate.z - place.z)[0].distance(plate)
            }))
        };
        assert_within(&[
            (
                if has_wake { "with wake: median" } else { "no wake: median" },
                percentile(0.5, misses("")),
                limits[0],
            ),
            ("90th percentile", percentile(0.9, misses("")), limits[1]),
            ("four-seam median", percentile(0.5, misses("FF")), limits[2]),
        ]);
    }
}

/// Each shot's errors in carry as a percentage, apex, landing angle in degrees, and side.
fn golf_errors(shots: impl Iterator<Item = ([Vec3; 2], [f32; 4])>) -> Vec<Vec4> {
    let mut sim = still_air();
    let (balls, measured): (Vec<_>, Vec<_>) = shots
        .map(|([velocity, spin], it)| {
            (throw(&mut sim, Ball::golf(), [Vec3::ZERO, velocity, spin]), it)
        })
        .unzip();
    let errors = fly(&mut sim, &balls, 10.0).into_iter().zip(measured).map(
        |(path, [carry, apex, angle, side])| {
            let [end, velocity] = crossing(&path, |_, [place, _]| place.y);
            let highest = crossing(&path, |_, [_, velocity]| velocity.y)[0].y;
            let steepness = (-velocity.y).atan2(velocity.xz().length());
            vec4(
                100.0 * (end.length() / carry - 1.0),
                highest - apex,
                (steepness - angle).to_degrees(),
                end.x - side,
            )
            .abs()
        },
    );
    errors.collect()
}

#[test]
#[ignore = "needs measured data: see docs/ball_accuracy.md"]
fn golf_shots_fly_and_land_as_measured() {
    let clubs = golf_errors(rows("trackman_tour_averages.csv").into_iter().map(|(_, numbers)| {
        let [speed, angle, spin, apex, landing, carry] = *numbers.last_chunk().unwrap();
        (
            [Quat::from_rotation_x(angle) * Vec3::NEG_Z * speed, Vec3::X * spin],
            [carry, apex, landing, 0.0],
        )
    }));
    let shots =
        golf_errors(rows("golf_shots.csv").into_iter().map(|(_, numbers)| {
            (vectors(&numbers[1..]), [7, 9, 10, 8].map(|column| numbers[column]))
        }));
    let mean = clubs.iter().sum::<Vec4>() / clubs.len() as f32;
    let median = |part: usize| percentile(0.5, shots.iter().map(|errors| errors[part]));
    assert_within(&[
        ("averages: carry", mean.x, 2.0),
        ("averages: apex", mean.y, 1.5),
        ("averages: landing angle", mean.z, 3.2),
        ("shots: carry", median(0), 2.8),
        ("shots: apex", median(1), 0.9),
        ("shots: landing angle", median(2), 2.5),
        ("shots: side", median(3), 2.3),
    ]);
}

#[test]
#[ignore = "needs measured data: see docs/ball_accuracy.md"]
fn table_tennis_balls_fly_and_bounce_as_measured() {
    let (flights, mut sim) = (rows("table_tennis_flights.csv"), still_air());
    let balls = Vec::from_iter(
        flights.iter().map(|(_, row)| throw(&mut sim, Ball::table_tennis(), vectors(row))),
    );
    let misses =
        Vec::from_iter(fly(&mut sim, &balls, 1.25).iter().zip(&flights).map(|(path, (_, row))| {
            crossing(path, |tick, _| row[9] - tick * TICK)[0].distance(Vec3::from_slice(&row[10..]))
        }));
    assert_within(&[
        ("flight: median", percentile(0.5, misses.clone()), 0.042),
        ("flight: 90th percentile", percentile(0.9, misses), 0.095),
    ]);

    for surface in [Some(BallSurface::table()), None] {
        let (bounces, mut sim) = (rows("table_tennis_bounces.csv"), still_air());
        let table = sim.floor();
        surface.map(|surface| sim.insert(table, surface));
        sim.record::<BallImpact>();
        let balls = Vec::from_iter(bounces.iter().map(|(_, row)| {
            let [velocity, spin] = vectors(row);
            throw(&mut sim, Ball::table_tennis(), [Vec3::Y * 0.0201, velocity, spin])
        }));
        sim.update();
        let impacts = sim.recorded::<BallImpact>();
        let errors = Vec::from_iter(balls.iter().zip(&bounces).map(|(&ball, (_, row))| {
            let [.., velocity, spin] = vectors::<4>(row);
            let after =
                impacts.iter().find(|impact| impact.entity == ball).map(|it| it.velocity_after);
            (
                sim.on_stage(after.unwrap_or_default()).distance(velocity),
                sim.spin(ball).distance(spin),
            )
        }));
        assert_within(&[
            ("bounce: velocity", percentile(0.5, errors.iter().map(|it| it.0)), 0.2),
            ("bounce: spin", percentile(0.5, errors.iter().map(|it| it.1)), 23.0),
        ]);
    }
}

#[test]
#[ignore = "needs measured data: see docs/ball_accuracy.md"]
fn tennis_balls_rebound_as_measured() {
    for (name, surface, limits) in [
        ("hard", Some(BallSurface::hard_court()), [0.11, 0.35]),
        ("hard", None, [0.11, 0.35]),
        ("clay", Some(BallSurface::clay()), [0.135, 0.45]),
    ] {
        let mut sim = still_air();
        let court = sim.floor();
        surface.map(|surface| sim.insert(court, surface));
        let strokes = rows("tennis_rebounds.csv").into_iter().filter(|(own, _)| own == name);
        let strokes: Vec<[f32; 5]> = strokes.map(|(_, row)| *row.last_chunk().unwrap()).collect();
        let from = Vec3::Y * 0.0331;
        let balls = Vec::from_iter(strokes.iter().map(|&[forward, down, topspin, ..]| {
            throw(
                &mut sim,
                Ball::tennis(),
                [from, vec3(0.0, -down, -forward), Vec3::NEG_X * topspin],
            )
        }));
        let errors = Vec::from_iter(fly(&mut sim, &balls, 1.2).iter().zip(strokes).map(
            |(path, [.., height, distance])| {
                crossing(path, |_, [_, velocity]| velocity.y)[0]
                    - from
                    - vec3(0.0, height, -distance)
            },
        ));
        assert_within(&[
            (name, percentile(0.5, errors.iter().map(|it| it.y)), limits[0]),
            ("distance", percentile(0.5, errors.iter().map(|it| it.z)), limits[1]),
        ]);
    }
}
