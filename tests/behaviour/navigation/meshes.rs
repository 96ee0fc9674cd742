//! Ground and walls that only triangle meshes have: sheets without thickness, and facets far smaller than a walker.

use super::walkable_ground::walked_yard;
use crate::support::{harness::*, scenes::*};

/// One mesh of parallelograms, each given by a corner and its two edges.
fn sheets(quads: impl IntoIterator<Item = [Vec3; 3]>) -> Collider {
    let corners = |[at, a, b]: [Vec3; 3]| [at, at + a, at + a + b, at + b];
    let vertices = Vec::from_iter(quads.into_iter().flat_map(corners));
    let firsts = (0..vertices.len() as u32).step_by(4);
    let triangles = firsts.flat_map(|it| [[it, it + 1, it + 2], [it, it + 2, it + 3]]).collect();
    Collider::trimesh(vertices, triangles)
}

/// Builds two towers, and returns a place on each. A bridge joins them at a height of 3 m, from Z = −3 to 3.
fn towers(sim: &mut Sim, x: f32) -> [Vec3; 2] {
    sim.block([x - 1.0, 0.0, 3.0], [x + 1.0, 3.0, 5.0]);
    sim.block([x - 1.0, 0.0, -5.0], [x + 1.0, 3.0, -3.0]);
    [vec3(x, 3.0, 4.0), vec3(x, 3.0, -4.0)]
}

#[test]
fn a_corrugated_bridge_is_a_path_and_a_finely_divided_cliff_is_not() {
    for (fps, tilt) in [(30.0, Quat::IDENTITY), (64.0, odd_tilt())] {
        let (mut sim, mut navigators) = (walked_yard(fps, tilt), Vec::new());
        for (x, (pitch, height)) in lanes(4.1, [(0.03, 0.02), (0.1, 0.06), (0.1, 0.1)]) {
            let ridges = (0..(6.0 / pitch) as u8)
                .map(|it| vec3(-1.0, 0.0, pitch * (f32::from(it) + 0.5) - 3.0));
            let facets = pairs(ridges, [-0.5, 0.5]).into_iter();
            let facets = facets
                .map(|(ridge, side)| [ridge, 2.0 * Vec3::X, vec3(0.0, -height, side * pitch)]);
            sim.solid(sheets(facets), at(x, 3.0, 0.0));
            let [from, to] = towers(&mut sim, x);
            navigators.push(sim.lone_navigator(from, Vec3::Y, to));
        }
        let ([top, _], strip) = (towers(&mut sim, -8.0), vec3(0.0, -0.03, 0.022));
        let strips = (0..100_u8).map(|it| [strip * f32::from(it), 2.0 * Vec3::X, strip]);
        sim.solid(sheets(strips), at(-9.0, 3.0, 5.0));
        sim.arrive(15.0, &navigators);
        assert_eq!(sim.path(vec3(-8.0, 0.0, 9.0), top), None);
    }
}

#[test]
fn a_thin_beam_with_a_collision_margin_is_a_path() {
    for (fps, tilt) in [(30.0, Quat::IDENTITY), (64.0, odd_tilt())] {
        let (mut sim, mut navigators) = (walked_yard(fps, tilt), Vec::new());
        for (x, width) in lanes(4.1, [0.03, 0.05, 0.1]) {
            let top = [vec3(-0.5 * width, 0.0, -3.0), width * Vec3::X, 6.0 * Vec3::Z];
            let beam = sim.solid(sheets([top]), at(x, 2.96, 0.0));
            sim.insert(beam, CollisionMargin(0.04));
            let [from, to] = towers(&mut sim, x);
            navigators.push(sim.lone_navigator(from, Vec3::Y, to));
        }
        sim.arrive(15.0, &navigators);
    }
}

#[test]
fn no_path_leads_through_a_fence_whose_gaps_are_just_too_narrow() {
    for (gap, lane) in pairs([0.5, 0.55, 0.58], 0..4_u8) {
        let mut sim = walked_yard(64.0, Quat::from_rotation_y(0.26 * f32::from(lane / 2 * 3)));
        let strips = (0..85_u8)
            .map(|it| [Vec3::X * (gap + 0.005) * f32::from(it), 0.005 * Vec3::X, 3.0 * Vec3::Y]);
        sim.solid(sheets(strips), at(-21.0, 0.0, 0.23 * f32::from(lane)));
        sim.await_bake();
        assert_eq!(sim.path(vec3(0.0, 0.0, -3.0), vec3(0.0, 0.0, 3.0)), None, "{gap} {lane}");
    }
}
