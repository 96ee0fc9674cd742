//! Paths are nearly as short as the shortest way, which a visibility graph gives exactly.

use std::f32::consts::FRAC_PI_4;

use super::support::yard;
use crate::support::harness::*;

/// The room that the shortest way keeps to walls: a little more than a walker's radius.
const ROOM: f32 = 0.35;

/// A wall of no thickness, seen from above.
type Wall = Segment2d;

fn distance_between(a: Segment2d, b: Segment2d) -> f32 {
    let straddles = |a: Segment2d, b: Segment2d| {
        let [from, to] = b.vertices.map(|it| a.scaled_direction().perp_dot(it - a.point1()));
        from * to < 0.0
    };
    let from_ends = |a: Segment2d, b: Segment2d| {
        let [from, to] = a.vertices.map(|it| b.closest_point(it).distance(it));
        from.min(to)
    };
    if straddles(a, b) && straddles(b, a) { 0.0 } else { from_ends(a, b).min(from_ends(b, a)) }
}

fn is_free(walls: &[Wall], from: Vec2, to: Vec2, room: f32) -> bool {
    walls.iter().all(|wall| distance_between(*wall, Segment2d::new(from, to)) >= room)
}

/// The length of the shortest way, by Dijkstra's algorithm over octagons around the walls' ends.
fn shortest(walls: &[Wall], from: Vec2, to: Vec2) -> Option<f32> {
    let around = |end: Vec2| {
        (0..8_u8)
            .map(move |it| end + 1.1 * (ROOM + 0.1) * Vec2::from_angle(FRAC_PI_4 * f32::from(it)))
    };
    let corners = walls.iter().flat_map(|wall| wall.vertices).flat_map(around).chain([to]);
    let mut open = Vec::from_iter(corners.map(|it| (it, f32::INFINITY)));
    let (mut at, mut length) = (from, 0.0);
    while at != to {
        for (point, best) in &mut open {
            if length + at.distance(*point) < *best && is_free(walls, at, *point, ROOM + 0.1) {
                *best = length + at.distance(*point);
            }
        }
        open.sort_by(|a, b| b.1.total_cmp(&a.1));
        (at, length) = open.pop()?;
    }
    length.is_finite().then_some(length)
}

#[test]
fn paths_among_walls_are_nearly_the_shortest() {
    let (mut random, mut ratios) = (fastrand::Rng::with_seed(1), Vec::new());
    let mut anywhere = |range: f32| range * (2.0 * vec2(random.f32(), random.f32()) - 1.0);
    let on_floor = |point: Vec2| vec3(point.x, 0.0, point.y);
    for tilt in [Quat::IDENTITY, odd_tilt()] {
        let (mut sim, _) = yard(64.0, tilt);
        let mut walls = Vec::<Wall>::new();
        while walls.len() < 16 {
            let (middle, half) = (anywhere(13.0), anywhere(4.0));
            // A gap is either closed or wide, because the two sides may disagree about a tight one.
            let wall = Wall::new(middle - half, middle + half);
            if walls.iter().all(|it| !(0.01..1.3).contains(&distance_between(*it, wall))) {
                let pose = Transform::from_translation(on_floor(middle))
                    .looking_to(on_floor(half), Vec3::Y);
                let collider = Collider::cuboid(0.2, 6.0, 2.0 * half.length() + 0.2);
                sim.spawn((RigidBody::Static, collider, sim.stage * pose));
                walls.push(wall);
            }
        }
        sim.await_bake();
        for _ in 0..150 {
            let from = anywhere(12.0);
            let to = from + anywhere(7.0);
            let Some(best) = shortest(&walls, from, to).filter(|it| *it > 5.0) else { continue };
            let path = sim.path(on_floor(from), on_floor(to)).unwrap();
            let points = Vec::from_iter(path.points.iter().map(|it| sim.on_stage(*it).xz()));
            assert!(
                points.windows(2).all(|leg| is_free(&walls, leg[0], leg[1], 0.3)),
                "{points:?}"
            );
            ratios.push(path.length / best);
        }
    }
    let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
    let worst = ratios.iter().copied().fold(0.0, f32::max);
    assert!(ratios.len() > 100 && mean < 1.03 && worst < 1.3, "{mean} {worst} {}", ratios.len());
}

#[test]
fn a_path_to_its_own_start_has_two_ends() {
    let (mut sim, _) = yard(64.0, odd_tilt());
    sim.stairs(Vec3::ZERO, 8, 0.18, 0.28, 1.5);
    sim.await_bake();
    let corner = sim.stage * vec3(5.0, 0.0, 5.0);
    let counts = sim.ask(move |nav: NavQuery| {
        let places = (0..3000).filter_map(|seed| nav.random_point(corner, 9.0, seed));
        Vec::from_iter(places.map(|it| nav.path(it, it).unwrap().points.len()))
    });
    assert!(counts.len() > 1000 && counts.iter().all(|count| *count >= 2));
}
