//! The sizes of planet, and the distances from the origin, that the README promises.

use crate::support::harness::*;

/// Walks for 4 s and jumps. Returns the worst errors in metres of height, distance and jump, and the
/// share of the walk that was spent off the ground.
fn errors(radius: f32, distance: f32) -> [f32; 4] {
    let mut sim = Sim::new();
    let center = vec3(0.48, -0.6, 0.64) * distance;
    sim.planet(center, radius);
    sim.stage = Transform::from_translation(center).with_rotation(odd_tilt());
    let walker = sim.player(0.0, radius + 0.2, 0.0);
    let radial = |sim: &Sim| sim.position(walker).as_dvec3() - center.as_dvec3();
    let height = |sim: &Sim| (radial(sim).length() - f64::from(radius)) as f32 - STANDING;
    sim.run(1.0);
    sim.press(KeyCode::KeyW);
    sim.run(0.5);
    let (mut last, mut covered) = (radial(&sim), 0.0);
    let (mut worst, mut in_air) = (0.0_f32, 0.0);
    for _ in 0..32 {
        sim.watch(0.125, |sim| {
            worst = worst.max(height(sim).abs());
            in_air += f32::from(!sim.grounded(walker)) / 256.0;
        });
        covered += radial(&sim).distance(std::mem::replace(&mut last, radial(&sim))) as f32;
    }
    sim.release(KeyCode::KeyW);
    sim.run(0.5);
    sim.press(KeyCode::Space);
    let jump = sim.watch(1.5, |sim| height(sim)).into_iter().fold(0.0, f32::max);
    [worst, (covered - 20.0).abs(), (jump - 1.2).abs(), in_air]
}

#[test]
fn planets_of_a_quarter_metre_to_100_km_can_be_walked_up_to_100_km_from_the_origin() {
    let sizes = [0.25, 1.0, 1e3, 2e4, 1e5].map(|radius| (radius, 0.0));
    for (radius, distance) in sizes.into_iter().chain([(30.0, 1e4), (30.0, 1e5)]) {
        let found @ [height, covered, jump, in_air] = errors(radius, distance);
        let is_sound = height < 0.01 && covered < 0.2 && jump < 0.01 && in_air == 0.0;
        assert!(is_sound, "radius {radius} at {distance}: {found:?}");
    }
}
