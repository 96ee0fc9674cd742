//! Balls against measured flights. The data has no open licence, so these tests are ignored unless
//! `scripts/test` finds its folder named in `PLANETWALK_FLIGHT_DATA`.

use crate::{ball_flight::open_air, harness::*};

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

/// Where a path first passes through zero from above, by `measure`.
fn crossing(path: impl Iterator<Item = Vec3> + Clone, measure: impl Fn(Vec3) -> f32) -> Vec3 {
    let mut pairs = path.clone().zip(path.skip(1));
    let (from, to) = pairs.find(|&(from, to)| measure(from) > 0.0 && measure(to) <= 0.0).unwrap();
    from.lerp(to, measure(from) / (measure(from) - measure(to)))
}

fn percentiles(mut values: Vec<f32>) -> (f32, f32) {
    values.sort_by(f32::total_cmp);
    (values[values.len() / 2], values[values.len() * 9 / 10])
}

#[test]
#[ignore = "needs measured data: see docs/balls.md"]
fn pitches_cross_the_plate_where_they_were_measured_to() {
    let pitches = rows("statcast_pitches.csv");
    assert_eq!(pitches.len(), 600);
    let misses = |lift_scale: f32, kind: &str| {
        let mut sim = open_air(64.0, odd_tilt());
        let mut ball = Ball::baseball();
        ball.aerodynamics.lift_scale = lift_scale;
        let thrown: Vec<_> = (pitches.iter().filter(|(own, _)| own.starts_with(kind)))
            .map(|(_, numbers)| {
                let [from, velocity, spin, plate] =
                    [0, 3, 6, 9].map(|at| Vec3::from_slice(&numbers[at..]));
                let entity = sim.throw(ball.clone(), from, velocity, spin);
                (sim.insert(entity, CollisionLayers::NONE), plate)
            })
            .collect();
        let frames = sim
            .watch(0.9, |sim| thrown.iter().map(|(ball, _)| sim.place(*ball)).collect::<Vec<_>>());
        let miss = |(index, &(_, plate)): (usize, &(Entity, Vec3))| {
            crossing(frames.iter().map(|frame| frame[index]), |point| plate.z - point.z)
                .distance(plate)
        };
        percentiles(thrown.iter().enumerate().map(miss).collect())
    };
    let [fastballs, all, unlifted] = [misses(1.0, "FF"), misses(1.0, ""), misses(0.0, "FF")];
    println!(
        "median and 90th percentile: fastballs {fastballs:?}, all {all:?}, no lift {unlifted:?}"
    );
    assert!(fastballs.0 <= 0.08 && fastballs.1 <= 0.18);
    assert!(all.0 <= 0.17 && all.1 <= 0.30);
    assert_near!(unlifted.0, 0.46, 0.01);
}

#[test]
#[ignore = "needs measured data: see docs/balls.md"]
fn golf_shots_carry_as_far_as_tour_averages() {
    let mut sim = open_air(64.0, odd_tilt());
    let shots: Vec<_> = (rows("trackman_tour_averages.csv").into_iter())
        .map(|(_, numbers)| {
            let [speed, angle, spin, apex, _, carry] = *numbers.last_chunk().unwrap();
            let velocity = Quat::from_rotation_x(angle) * Vec3::NEG_Z * speed;
            let ball = sim.throw(Ball::golf(), Vec3::ZERO, velocity, Vec3::X * spin);
            (sim.insert(ball, CollisionLayers::NONE), apex, carry)
        })
        .collect();
    assert_eq!(shots.len(), 23);
    let frames =
        sim.watch(9.0, |sim| shots.iter().map(|shot| sim.place(shot.0)).collect::<Vec<_>>());
    let (mut mean, mut worst) = (Vec2::ZERO, 0.0_f32);
    for (index, (_, apex, carry)) in shots.into_iter().enumerate() {
        let path = frames.iter().map(|frame| frame[index]);
        let highest = path.clone().map(|point| point.y).fold(0.0, f32::max);
        let error = (crossing(path, |point| point.y).length() / carry - 1.0).abs();
        mean += vec2(error, (highest - apex).abs()) / 23.0;
        worst = worst.max(error);
    }
    println!("mean carry and apex error {mean}, worst carry error {worst}");
    assert!(mean.x <= 0.025 && worst <= 0.055 && mean.y <= 2.0);
}
