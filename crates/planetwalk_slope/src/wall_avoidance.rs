//! Wall avoidance: slides or turns a model that is longer than its character's collider, to keep it out of walls.
//!
//! 1. Cast rays along the ground, from the character to each point of the model's outline.
//! 2. Treat each wall that a ray hits as a half-plane that the whole outline must stay in. For a model that lies on the
//!    ground, that begins at the wall's foot, which on a sloping cliff is nearer than the hit.
//! 3. Find the smallest slide that satisfies all of them, by projecting onto each half-plane in turn.
//! 4. If no slide is enough, as across a corridor, repeat with ever larger turns to either side.

use std::f32::consts::{FRAC_PI_2, SQRT_2};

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
/// The search for the foot of a cliff allows for a gradient (rise over run) as low as this, however low the character's
/// slope limit is.
const MIN_CLIFF_GRADIENT: f32 = 0.5;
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

/// Where a model's wall-finding rays run.
#[derive(Clone, Copy)]
pub(crate) struct WallRays {
    /// The rays' height above the ground, in metres.
    height: f32,
    /// How far outside the outline the rays end, in metres. At their height, a cliff is up to this far behind its foot.
    overshoot: f32,
    /// The radius of the model's outline, in metres.
    radius: f32,
    /// Whether the model lies on the ground, and so must keep clear of the foot of a wall.
    is_lying: bool,
}

impl WallRays {
    /// The rays for a model whose outline has this `radius`.
    pub fn new(layout: &ProbeLayout, stance: &Stance, radius: f32) -> Self {
        if matches!(layout, ProbeLayout::Quadruped { .. }) {
            let height = stance.size.map_or(HEIGHT_PER_RADIUS * radius, |size| size.y);
            return Self {
                height: STANDING_RAY_HEIGHT * height,
                overshoot: 0.0,
                radius,
                is_lying: false,
            };
        }
        let height = LYING_RAY_HEIGHT * stance.step_height.max(MIN_STEP_PER_RADIUS * radius);
        let gradient = ops::tan(stance.max_slope).abs().max(MIN_CLIFF_GRADIENT);
        Self { height, overshoot: (height / gradient).min(radius), radius, is_lying: true }
    }

    /// How far from the character the rays end at most, in metres, while the model hasn't slid.
    pub fn reach(&self) -> f32 {
        self.radius + SQRT_2 * self.overshoot
    }
}

/// A point of the model's outline, and the end of the ray that looks for a wall there.
#[derive(Clone, Copy)]
struct OutlinePoint {
    point: Vec2,
    ray_end: Vec2,
}

/// Returns the slide to the right (x) and forward (y), and the turn to the left (z), that keep the model out of walls.
/// If none does, returns the one that penetrates least.
///
/// Turns to the side of `last_turn` are tried first, so that the model doesn't flip between two equally good ones.
pub(crate) fn avoid_walls(
    prober: &mut GroundProber,
    layout: &ProbeLayout,
    rays: WallRays,
    last_turn: f32,
) -> Vec3 {
    let rays = WallRays { height: rays.height.min(prober.ceiling), ..rays };
    if prober.is_open_above(rays.height, rays.reach()) {
        return Vec3::ZERO;
    }
    let outline = SmallVec::<[OutlinePoint; 8]>::from_iter(layout.outline().iter().map(|point| {
        let point = point * prober.stance.scale;
        let outward = Vec2::select(point.cmpeq(Vec2::ZERO), Vec2::ZERO, point.signum());
        OutlinePoint { point, ray_end: point + outward * rays.overshoot }
    }));
    let step = if last_turn < 0.0 { -FRAC_PI_2 } else { FRAC_PI_2 } / f32::from(TURN_STEPS);
    let turns = (1..=TURN_STEPS).flat_map(|count| [step, -step].map(|it| it * f32::from(count)));
    let (mut best, mut best_depth) = (Vec3::ZERO, f32::INFINITY);
    for turn in [0.0].into_iter().chain(turns) {
        let rotation = Rot2::radians(turn);
        let points =
            SmallVec::<[OutlinePoint; 8]>::from_iter(outline.iter().map(|it| OutlinePoint {
                point: rotation * it.point,
                ray_end: rotation * it.ray_end,
            }));
        let (slide, depth) = slide_out_of_walls(prober, &points, rays);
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

/// Returns a slide of at most the outline's radius that takes `points` out of walls, and the penetration depth that
/// remains after it.
fn slide_out_of_walls(
    prober: &mut GroundProber,
    points: &[OutlinePoint],
    rays: WallRays,
) -> (Vec2, f32) {
    let (mut slide, mut walls) = (Vec2::ZERO, SmallVec::<[Wall; 8]>::new());
    let depth_in = |wall: &Wall, slide: Vec2| {
        points.iter().map(|it| wall.offset - wall.normal.dot(it.point + slide)).fold(0.0, f32::max)
    };
    for _ in 0..MAX_CAST_PASSES {
        let known_walls = walls.len();
        let found = points.iter().filter_map(|it| find_wall(prober, it.ray_end + slide, rays));
        walls.extend(found.filter(|wall| depth_in(wall, slide) >= PENETRATION_TOLERANCE));
        if walls.len() == known_walls {
            break;
        }
        for wall in walls.iter().cycle().take(SOLVER_ITERATIONS * walls.len()) {
            slide = (slide + wall.normal * depth_in(wall, slide)).clamp_length_max(rays.radius);
        }
    }
    (slide, walls.iter().map(|wall| depth_in(wall, slide)).fold(0.0, f32::max))
}

/// Returns the first obstacle between the character and `point` that the character couldn't walk over.
///
/// The ray runs parallel to the ground. When it hits something that has walkable ground on top,
/// a new ray continues from there.
fn find_wall(prober: &mut GroundProber, point: Vec2, rays: WallRays) -> Option<Wall> {
    let (stance, up) = (prober.stance, *prober.up);
    let (target, mut ground) = (stance.world_offset(point), prober.base);
    let ahead = target.try_normalize()?;
    for _ in 0..MAX_CLIMBS {
        let remaining = (target - (ground.point - stance.feet)).dot(ahead).max(0.0);
        let along_ground = ahead - up * (ahead.dot(ground.normal) / up.dot(ground.normal));
        let (direction, length) = Dir3::new_and_length(along_ground * remaining).ok()?;
        let ray = Ray3d::new(ground.point + up * rays.height, direction);
        let hit = prober.cast_ray(ray, length).filter(|hit| hit.point != ray.origin)?;
        let beyond = (hit.point - stance.feet).reject_from_normalized(up) + ahead * EDGE_OVERSHOOT;
        let on_top = prober.probe(beyond).hit.filter(|top| (top.point - hit.point).dot(up) >= 0.0);
        let Some(top) = on_top else {
            let to_2d = |vector: Vec3| (stance.heading.inverse() * vector).xz() * vec2(1.0, -1.0);
            // Intersect the wall's plane with the ground's. An overhang is nearest at the hit itself.
            let recline = if rays.is_lying { hit.normal.dot(up).max(0.0) } else { 0.0 };
            let normal = to_2d(hit.normal - ground.normal * (recline / ground.normal.dot(up)));
            let offset = normal.dot(to_2d(hit.point - stance.feet)) + recline * rays.height;
            let (normal, length) = Dir2::new_and_length(normal).ok()?;
            return Some(Wall { normal: *normal, offset: offset / length });
        };
        ground = top.into();
    }
    None
}
