//! Wall avoidance: slides or turns a model that is longer than its character's collider, to keep it out of walls.
//!
//! 1. Cast rays along the ground, from the character to each point of the model's outline.
//! 2. Treat each wall that a ray hits as a half-plane that the whole outline must stay in.
//! 3. Find the smallest slide that satisfies all of them, by projecting onto each half-plane in turn.
//! 4. If no slide is enough, as across a corridor, repeat with ever larger turns to either side.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use planetwalk_collision::ground::{GroundProber, Stance};
use smallvec::SmallVec;

use crate::ProbeLayout;

/// A model that lies on the ground (any layout but a quadruped) casts its wall-finding rays at this fraction of its
/// step height.
const LYING_RAY_HEIGHT: f32 = 0.25;
/// When `LYING_RAY_HEIGHT` is applied, the step height counts as at least this fraction of the radius of the model's
/// outline.
const MIN_STEP_PER_RADIUS: f32 = 0.1;
/// A quadruped looks for walls at this fraction of its character's height. Its legs can stand beside anything lower.
const STANDING_RAY_HEIGHT: f32 = 0.95;
/// The height assumed for a character without colliders, as a multiple of the outline's radius.
const HEIGHT_PER_RADIUS: f32 = 1.5;
/// The search for a wall climbs over at most this many steps and slopes.
const MAX_CLIMBS: usize = 6;
/// When a wall-finding ray hits a surface, a downward probe checks for walkable ground on top of the obstacle. The
/// probe is cast this many metres beyond the hit.
const EDGE_OVERSHOOT: f32 = 0.03;
/// The most times that the wall-finding rays are cast for each yaw angle that is tried. Sliding the model out of one
/// wall can bring it up against another.
const MAX_CAST_PASSES: usize = 3;
/// How many times the slide is projected onto each wall's half-plane.
const SOLVER_ITERATIONS: usize = 12;
/// An outline that is less than this many metres inside a wall counts as clear.
const PENETRATION_TOLERANCE: f32 = 0.005;
/// How many yaw angles are tried to each side to fit the model between walls, evenly spaced up to a right angle.
const TURN_STEPS: u8 = 12;

/// A wall as a half-plane in the horizontal plane, with x to the right and y forward. A point is free if its component
/// along `normal` is more than `offset`.
#[derive(Clone, Copy)]
struct Wall {
    normal: Vec2,
    offset: f32,
}

/// Returns the slide to the right (x) and forward (y), and the turn to the left (z), that keep the model out of walls.
/// If none does, returns the one that penetrates least.
///
/// Turns to the side of `last_turn` are tried first, so that the model doesn't flip between two equally good ones.
pub(crate) fn avoid_walls(prober: &mut GroundProber, layout: &ProbeLayout, last_turn: f32) -> Vec3 {
    let stance = prober.stance;
    let outline =
        SmallVec::<[Vec2; 8]>::from_iter(layout.outline().iter().map(|it| it * stance.scale));
    let radius = outline.iter().map(|point| point.length()).fold(0.0, f32::max);
    let ray_height = if matches!(layout, ProbeLayout::Quadruped { .. }) {
        STANDING_RAY_HEIGHT * stance.size.map_or(HEIGHT_PER_RADIUS * radius, |size| size.y)
    } else {
        LYING_RAY_HEIGHT * stance.step_height.max(MIN_STEP_PER_RADIUS * radius)
    };
    let ray_height = ray_height.min(prober.ceiling);
    if prober.is_open_above(ray_height, radius) {
        return Vec3::ZERO;
    }
    let step = if last_turn < 0.0 { -FRAC_PI_2 } else { FRAC_PI_2 } / f32::from(TURN_STEPS);
    let turns = (1..=TURN_STEPS).flat_map(|count| [step, -step].map(|it| it * f32::from(count)));
    let (mut best, mut best_depth) = (Vec3::ZERO, f32::INFINITY);
    for turn in [0.0].into_iter().chain(turns) {
        let rotation = Rot2::radians(turn);
        let points = SmallVec::<[Vec2; 8]>::from_iter(outline.iter().map(|it| rotation * *it));
        let (slide, depth) = slide_out_of_walls(prober, &points, ray_height, radius);
        if depth < best_depth - PENETRATION_TOLERANCE {
            (best, best_depth) = (slide.extend(turn), depth);
        }
        if depth < PENETRATION_TOLERANCE {
            return slide.extend(turn);
        }
    }
    best
}

/// Returns `stance` after the slide and the turn that [`avoid_walls`] found.
pub(crate) fn apply_avoidance(stance: Stance, avoidance: Vec3) -> Stance {
    let feet = stance.feet + stance.world_offset(avoidance.xy());
    Stance { feet, heading: stance.heading * Quat::from_rotation_y(avoidance.z), ..stance }
}

/// Returns a slide of at most `max_slide` metres that takes `points` out of walls, and the penetration depth that
/// remains after it.
fn slide_out_of_walls(
    prober: &mut GroundProber,
    points: &[Vec2],
    ray_height: f32,
    max_slide: f32,
) -> (Vec2, f32) {
    let (mut slide, mut walls) = (Vec2::ZERO, SmallVec::<[Wall; 8]>::new());
    let depth_in = |wall: &Wall, slide: Vec2| {
        points.iter().map(|it| wall.offset - wall.normal.dot(it + slide)).fold(0.0, f32::max)
    };
    for _ in 0..MAX_CAST_PASSES {
        let known_walls = walls.len();
        let found = points.iter().filter_map(|point| find_wall(prober, point + slide, ray_height));
        walls.extend(found.filter(|wall| depth_in(wall, slide) >= PENETRATION_TOLERANCE));
        if walls.len() == known_walls {
            break;
        }
        for wall in walls.iter().cycle().take(SOLVER_ITERATIONS * walls.len()) {
            slide = (slide + wall.normal * depth_in(wall, slide)).clamp_length_max(max_slide);
        }
    }
    (slide, walls.iter().map(|wall| depth_in(wall, slide)).fold(0.0, f32::max))
}

/// Returns the first obstacle between the character and `point` that the character couldn't walk over.
///
/// The ray runs parallel to the ground, `ray_height` metres above it. When it hits something that has walkable ground
/// on top, a new ray continues from there.
fn find_wall(prober: &mut GroundProber, point: Vec2, ray_height: f32) -> Option<Wall> {
    let (stance, up) = (prober.stance, *prober.up);
    let (target, mut ground) = (stance.world_offset(point), prober.base);
    let ahead = target.try_normalize()?;
    for _ in 0..MAX_CLIMBS {
        let remaining = (target - (ground.point - stance.feet)).dot(ahead).max(0.0);
        let along_ground = ahead - up * (ahead.dot(ground.normal) / up.dot(ground.normal));
        let (direction, length) = Dir3::new_and_length(along_ground * remaining).ok()?;
        let ray = Ray3d::new(ground.point + up * ray_height, direction);
        let hit = prober.cast_ray(ray, length).filter(|hit| hit.point != ray.origin)?;
        let beyond = (hit.point - stance.feet).reject_from_normalized(up) + ahead * EDGE_OVERSHOOT;
        let on_top = prober.probe(beyond).hit.filter(|top| (top.point - hit.point).dot(up) >= 0.0);
        let Some(top) = on_top else {
            let to_2d = |vector: Vec3| (stance.heading.inverse() * vector).xz() * vec2(1.0, -1.0);
            let normal = to_2d(hit.normal).try_normalize()?;
            return Some(Wall { normal, offset: normal.dot(to_2d(hit.point - stance.feet)) });
        };
        ground = top.into();
    }
    None
}
