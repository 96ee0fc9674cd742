//! Slides or turns a model that is longer than its owner clear of walls.
//!
//! Rays run over the ground from the owner to each place on the model's outline. Each wall that one meets is a
//! line that the whole outline must stay behind. The model slides by the least that does so. Where no slide will
//! do, as across a corridor, it tries ever greater turns.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{ProbeLayout, probe::Prober};

/// A lying body meets what is higher than this share of a step.
const LYING: f32 = 0.25;
/// Legs stand beside what is lower than this share of their owner's height.
const STANDING: f32 = 0.95;
/// An owner without colliders is taken to be this many times as high as its furthest foot is from it.
const HEIGHT_BY_REACH: f32 = 1.5;
/// A ray goes over at most this many steps and slopes.
const MOST_RISES: usize = 6;
/// How far past a face the ground on top of it is looked for, in metres.
const PAST_THE_EDGE: f32 = 0.03;
/// A slide may show new walls, so the rays are cast up to this often.
const LOOKS: usize = 3;
/// How often the slide is corrected for each wall in turn.
const ROUNDS: usize = 12;
/// An outline that is less than this many metres in a wall is clear.
const CLEAR: f32 = 0.005;
/// The number of turns that are tried to each side, up to a right angle.
const TURNS: u8 = 12;

/// Points with more than `offset` along `normal` are free. Both are to the right (x) and forward (y).
#[derive(Clone, Copy)]
struct Wall {
    normal: Vec2,
    offset: f32,
}

/// The slide to the right (x) and forward (y), and the turn to the left (z), that clear the model. Of two turns
/// it tries first the one on the side of `last_turn`.
pub(crate) fn find_clearing(prober: &mut Prober, layout: &ProbeLayout, last_turn: f32) -> Vec3 {
    let stance = prober.stance;
    let outline =
        SmallVec::<[Vec2; 8]>::from_iter(layout.outline().iter().map(|it| it * stance.scale));
    let furthest = outline.iter().map(|place| place.length()).fold(0.0, f32::max);
    let height = if matches!(layout, ProbeLayout::Quadruped { .. }) {
        STANDING * stance.size.map_or(HEIGHT_BY_REACH * furthest, |size| size.y)
    } else {
        LYING * stance.step_height.max(0.1 * furthest)
    };
    let height = height.min(prober.ceiling);
    let side = if last_turn < 0.0 { -FRAC_PI_2 } else { FRAC_PI_2 } / f32::from(TURNS);
    let turns = (1..=TURNS).flat_map(|count| [side, -side].map(|it| it * f32::from(count)));
    let mut best = (Vec3::ZERO, f32::INFINITY);
    for turn in [0.0].into_iter().chain(turns) {
        let rotation = Rot2::radians(turn);
        let places = SmallVec::<[Vec2; 8]>::from_iter(outline.iter().map(|it| rotation * *it));
        let (slide, depth) = slide_clear(prober, &places, height, furthest);
        if depth < best.1 - CLEAR {
            best = (slide.extend(turn), depth);
        }
        if depth < CLEAR {
            return slide.extend(turn);
        }
    }
    best.0
}

/// The slide, which is at most `furthest` long, and how deep in a wall the places are after it.
fn slide_clear(prober: &mut Prober, places: &[Vec2], height: f32, furthest: f32) -> (Vec2, f32) {
    let (mut slide, mut walls) = (Vec2::ZERO, SmallVec::<[Wall; 8]>::new());
    let depth_in = |wall: &Wall, slide: Vec2| {
        places.iter().map(|it| wall.offset - wall.normal.dot(it + slide)).fold(0.0, f32::max)
    };
    for _ in 0..LOOKS {
        let known = walls.len();
        let found = places.iter().filter_map(|place| wall_before(prober, place + slide, height));
        walls.extend(found.filter(|wall| depth_in(wall, slide) >= CLEAR));
        if walls.len() == known {
            break;
        }
        for wall in walls.iter().cycle().take(ROUNDS * walls.len()) {
            slide = (slide + wall.normal * depth_in(wall, slide)).clamp_length_max(furthest);
        }
    }
    (slide, walls.iter().map(|wall| depth_in(wall, slide)).fold(0.0, f32::max))
}

/// The first thing between the owner and `place` that the owner couldn't walk over.
fn wall_before(prober: &mut Prober, place: Vec2, height: f32) -> Option<Wall> {
    let (stance, up) = (prober.stance, *prober.up);
    let (goal, (mut ground, mut normal)) = (stance.offset(place), prober.base);
    let ahead = goal.try_normalize()?;
    for _ in 0..MOST_RISES {
        let left = (goal - (ground - stance.feet)).dot(ahead).max(0.0);
        let way = (ahead - up * (ahead.dot(normal) / up.dot(normal))) * left;
        let (direction, length) = Dir3::new_and_length(way).ok()?;
        let ray = Ray3d::new(ground + up * height, direction);
        let hit = prober.cast_ray(ray, length).filter(|hit| hit.point != ray.origin)?;
        let beyond = (hit.point - stance.feet).reject_from_normalized(up) + ahead * PAST_THE_EDGE;
        let on_top = prober.find(beyond).hit.filter(|top| (top.point - hit.point).dot(up) >= 0.0);
        let Some(top) = on_top else {
            let level = |vector: Vec3| (stance.heading.inverse() * vector).xz() * vec2(1.0, -1.0);
            let normal = level(hit.normal).try_normalize()?;
            return Some(Wall { normal, offset: normal.dot(level(hit.point - stance.feet)) });
        };
        (ground, normal) = (top.point, top.normal);
    }
    None
}
