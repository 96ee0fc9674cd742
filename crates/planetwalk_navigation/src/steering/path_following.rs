//! Finds where along its leg a walker is, and which way that leads on. All is in the area's frame.

use bevy::prelude::*;

use crate::path::Waypoint;

/// It heads for a point this many radii further along, and on open ground for one as far as it goes in this many
/// seconds. It has passed a point within the third number of radii.
const LOOK_AHEAD: f32 = 1.3;
const LOOK_TIME: f32 = 0.15;
const PASSED: f32 = 0.5;
/// It is off its path at this many radii to the side, in a tight place and in the open.
const ASTRAY: [f32; 2] = [3.0, 8.0];
/// A bend of more than this cosine within the second number of radii is sharp.
const SHARP: (f32, f32) = (0.8, 4.0);
/// A corner of more than this cosine is not cut at all.
const HAIRPIN: f32 = 0.3;

/// A walker in an area's frame.
pub(super) struct Pose {
    pub feet: Vec3,
    pub up: Vec3,
    pub radius: f32,
    pub height: f32,
    pub speed: f32,
    /// It has been held up, and so cuts no corner in a tight place.
    pub is_wary: bool,
}

pub(super) struct Bearing {
    /// A unit vector across up, or zero.
    pub way: Vec3,
    /// The metres to the end of the leg, and of the whole path.
    pub leg_left: f32,
    pub left: f32,
    pub is_astray: bool,
    /// There is a sharp bend in a tight place just ahead.
    pub needs_care: bool,
}

/// Moves `next` past the points that the walker has passed.
pub(super) fn follow(points: &[Waypoint], next: &mut usize, pose: &Pose) -> Bearing {
    // Round the edge of a cube planet the feet hardly move, so it is the middle of the body that is steered.
    let lifted = |point: &Waypoint| point.ground + point.up * (0.5 * pose.height);
    let (middle, last) = (pose.feet + pose.up * (0.5 * pose.height), points.len() - 1);
    let flat = |vector: Vec3| vector.reject_from_normalized(pose.up);
    let share_of = |index: usize| {
        let (from, to) = (lifted(&points[index - 1]), lifted(&points[index]));
        let along = flat(to - from);
        if along.length_squared() < 1e-6 {
            1.0
        } else {
            (middle - from).dot(along) / along.length_squared()
        }
    };
    let aside_of = |index: usize| {
        let nearest = lifted(&points[index - 1])
            .lerp(lifted(&points[index]), share_of(index).clamp(0.0, 1.0));
        flat(middle - nearest).length()
    };
    let has_passed = |index: usize| {
        let gap = flat(lifted(&points[index]) - middle).length();
        if pose.is_wary && points[index].is_tight {
            return gap < 0.5 * PASSED * pose.radius
                || gap < LOOK_AHEAD * pose.radius && share_of(index) >= 1.0;
        }
        let has_cut_corner =
            gap < LOOK_AHEAD * pose.radius && aside_of(index + 1) < aside_of(index);
        share_of(index) >= 1.0 || gap < PASSED * pose.radius || has_cut_corner
    };
    *next = ((*next).clamp(1, last)..last).find(|index| !has_passed(*index)).unwrap_or(last);
    let (from, to) = (&points[*next - 1], &points[*next]);
    let nearest = lifted(from).lerp(lifted(to), share_of(*next).clamp(0.0, 1.0));
    let (aside, above) = (flat(middle - nearest).length(), (middle - nearest).dot(pose.up).abs());
    let is_tight = from.is_tight || to.is_tight;

    let is_hairpin = |index: usize| {
        let [from, corner, to] =
            [index - 1, index, (index + 1).min(last)].map(|it| lifted(&points[it]));
        flat(corner - from).normalize_or_zero().dot(flat(to - corner).normalize_or_zero()) < HAIRPIN
    };
    // The place so far along the way, or a hairpin before that, and whether it is tight there.
    let ahead = |mut distance: f32| {
        let mut place = nearest;
        for (point, index) in points[*next..].iter().zip(*next..) {
            let gap = place.distance(lifted(point));
            if gap >= distance || is_hairpin(index) || pose.is_wary && point.is_tight {
                let is_hairpin = gap < distance && index < last;
                return (place.move_towards(lifted(point), distance), point.is_tight, is_hairpin);
            }
            // A corner beside something is rounded no more than a tight way is.
            let most = if point.is_tight { LOOK_AHEAD * pose.radius } else { f32::MAX };
            (place, distance) = (lifted(point), (distance - gap).min(most));
        }
        (place, false, false)
    };
    let look = if is_tight { 0.0 } else { LOOK_TIME * pose.speed + aside };
    let way = flat(ahead(look.max(LOOK_AHEAD * pose.radius)).0 - middle).normalize_or_zero();
    let (further, is_tight_ahead, has_hairpin) = ahead(SHARP.1 * pose.radius);
    let is_sharp = flat(further - middle).normalize_or(way).dot(way) < SHARP.0;
    let left = to.left + flat(to.ground - pose.feet).length();
    Bearing {
        way,
        leg_left: left - points[last].left,
        left,
        is_astray: aside > ASTRAY[usize::from(!is_tight)] * pose.radius
            || above > 0.75 * pose.height,
        needs_care: has_hairpin || (is_tight || is_tight_ahead) && is_sharp,
    }
}
