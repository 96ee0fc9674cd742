//! Foot contact detection: finds when a foot is planted, and how far it slips meanwhile.
//!
//! A real foot rolls from its heel to its toes, so its ankle is never still, and a foot in mid-swing may pass within a
//! centimetre of the ground. So a foot is planted while *any* point of its sole is both low and at rest on the ground.

use bevy::prelude::*;

use super::knee_limit::LegShape;

/// A point is low only within this height of its lowest, in leg lengths.
const MAX_CONTACT_HEIGHT: f32 = 0.046;
/// A point is low only in this lowest fraction of the range of heights that it covers. This matters for a shuffling
/// walk, in which the feet barely lift.
const MAX_CONTACT_RANGE: f32 = 0.25;
/// A point is always low within this height of its lowest, in leg lengths, even if it never lifts.
const MIN_CONTACT_HEIGHT: f32 = 0.005;
/// A clip that holds a foot still more often than this has step interpolation. Any clip may do so before its first key
/// and after its last.
const MAX_SMOOTH_HOLDS: usize = 2;
/// A hold that is longer than this fraction of its clip is a foot that stands, and no gap between two keys.
const MAX_KEY_SPACING: f32 = 0.25;
/// A gap in a contact is closed if the foot stays low and the gap is shorter than this fraction of the longest contact.
const MAX_CONTACT_GAP: f32 = 1.0;
/// A contact that is shorter than this fraction of the foot's longest is a scuff, and no step.
const MIN_CONTACT_FRACTION: f32 = 0.4;

/// The sampled path of one foot. The last sample is at the clip's end, which in a loop is its start again.
pub(super) struct FootPath {
    /// The positions of the ankle, and then of each point of the sole.
    points: Vec<Vec<Vec3>>,
    /// The leg at each sample.
    pub shapes: Vec<LegShape>,
    /// Where the top of the leg is at rest, which tells left from right and fore from hind.
    pub hip: Vec3,
}

/// A run of consecutive intervals between samples. It may wrap around the clip's end.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub first: usize,
    pub count: usize,
}

impl FootPath {
    /// `points` has the positions of the ankle, and then of each point of the sole.
    pub fn new(mut points: Vec<Vec<Vec3>>, shapes: Vec<LegShape>, hip: Vec3) -> Self {
        points.iter_mut().for_each(|path| smooth_held_keys(path));
        Self { points, shapes, hip }
    }

    pub fn ankle(&self) -> &[Vec3] {
        &self.points[0]
    }

    /// The number of intervals between the samples.
    pub fn intervals(&self) -> usize {
        self.ankle().len() - 1
    }

    /// Removes a steady `travel` over the whole clip, so that the foot walks on the spot.
    pub fn remove_travel(&mut self, travel: Vec3) {
        let step = travel / self.intervals() as f32;
        for path in &mut self.points {
            path.iter_mut()
                .zip(0_u16..)
                .for_each(|(position, index)| *position -= step * f32::from(index));
        }
    }

    /// For each interval, the horizontal velocities of the points that are low in it, in metres per cycle.
    pub fn low_velocities(&self, leg_length: f32) -> Vec<Vec<Vec3>> {
        let intervals = self.intervals();
        let mut velocities = vec![Vec::new(); intervals];
        for path in &self.points {
            let heights = || path.iter().map(|position| position.y);
            let (low, high) =
                (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
            let margin = (MAX_CONTACT_HEIGHT * leg_length)
                .min(MAX_CONTACT_RANGE * (high - low))
                .max(MIN_CONTACT_HEIGHT * leg_length);
            for (ends, velocities) in path.windows(2).zip(&mut velocities) {
                if ends[0].y.midpoint(ends[1].y) < low + margin {
                    velocities.push((ends[1] - ends[0]).with_y(0.0) * intervals as f32);
                }
            }
        }
        velocities
    }

    /// Finds the foot's contacts with ground that passes at the velocity `ground`, in metres per cycle. A point rests on
    /// that ground while it slips at less than `max_slip`.
    pub fn contacts(&self, ground: Vec3, max_slip: f32, leg_length: f32) -> Contacts {
        let least_slip = |velocities: Vec<Vec3>| {
            let slips = velocities.into_iter().map(|velocity| velocity - ground);
            slips.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        };
        let slips = Vec::from_iter(self.low_velocities(leg_length).into_iter().map(least_slip));
        let mut is_planted =
            Vec::from_iter(slips.iter().map(|it| it.is_some_and(|it| it.length() < max_slip)));
        let intervals = is_planted.len();
        let longest = |runs: &[Run]| runs.iter().map(|run| run.count).max().unwrap_or(0) as f32;
        let max_gap = MAX_CONTACT_GAP * longest(&find_runs(&is_planted, true));
        for gap in find_runs(&is_planted, false) {
            // A foot that swings overtakes the ground.
            let stays = |index: usize| {
                slips[index].is_some_and(|slip| slip.dot(ground) >= -ground.length_squared())
            };
            if ground != Vec3::ZERO
                && (gap.count as f32) < max_gap
                && gap.indices(intervals).all(stays)
            {
                gap.indices(intervals).for_each(|index| is_planted[index] = true);
            }
        }
        let mut runs = find_runs(&is_planted, true);
        let min_count =
            if ground == Vec3::ZERO { 0.0 } else { MIN_CONTACT_FRACTION * longest(&runs) };
        runs.retain(|run| run.count as f32 >= min_count);
        Contacts { runs, slips: slips.into_iter().map(Option::unwrap_or_default).collect() }
    }
}

/// When one foot is planted.
pub(super) struct Contacts {
    pub runs: Vec<Run>,
    /// For each interval of a run, the velocity over the ground of the point that the foot stands on.
    pub slips: Vec<Vec3>,
}

impl Contacts {
    /// Lengthens each run at both ends for as long as its foot stays low, and slips no further than `max_drag`.
    pub fn include_drags(&mut self, max_drag: f32) {
        let intervals = self.slips.len();
        for index in 0..self.runs.len() {
            let count = self.runs.len();
            let [before, run, after] = [count - 1, 0, 1].map(|it| self.runs[(index + it) % count]);
            let gap = |from: Run, to: Run| {
                (to.first + 2 * intervals - from.first - from.count) % intervals
            };
            let dragged = |gap: usize, interval_at: &dyn Fn(usize) -> usize| {
                let mut drag = Vec3::ZERO;
                // The middle of a swing is never planted.
                let is_dragged = |step: &usize| {
                    let slip = self.slips[interval_at(*step) % intervals];
                    drag += slip / intervals as f32;
                    slip != Vec3::ZERO && drag.length() < max_drag
                };
                (0..gap * 2 / 5).take_while(is_dragged).count()
            };
            let early = dragged(gap(before, run), &|step| run.first + intervals - 1 - step);
            let late = dragged(gap(run, after), &|step| run.first + run.count + step);
            self.runs[index] = Run {
                first: (run.first + intervals - early) % intervals,
                count: run.count + early + late,
            };
        }
        self.runs.sort_by_key(|run| run.first);
    }
}

impl Run {
    /// The indices of the run's intervals, in a clip that has this many.
    pub fn indices(self, intervals: usize) -> impl Iterator<Item = usize> {
        (self.first..self.first + self.count).map(move |index| index % intervals)
    }
}

/// Finds the runs of intervals whose flag has this `value`, over one cycle.
fn find_runs(flags: &[bool], value: bool) -> Vec<Run> {
    let intervals = flags.len();
    let matches = |index: usize| flags[index % intervals] == value;
    if (0..intervals).all(matches) {
        return vec![Run { first: 0, count: intervals }];
    }
    let firsts = (0..intervals).filter(|index| matches(*index) && !matches(index + intervals - 1));
    firsts
        .map(|first| Run { first, count: (first..).take_while(|index| matches(*index)).count() })
        .collect()
}

/// Step interpolation holds a foot still and then jumps it, so the velocity from one sample to the next says nothing.
/// This joins the keys of such a path by straight lines.
fn smooth_held_keys(path: &mut [Vec3]) {
    let last = path.len() - 1;
    let keys =
        Vec::from_iter((0..=last).filter(|&it| it == 0 || it == last || path[it] != path[it - 1]));
    let spacings = || keys.windows(2).map(|ends| ends[1] - ends[0]);
    let is_stepped = spacings().filter(|spacing| *spacing > 1).count() > MAX_SMOOTH_HOLDS
        && spacings().all(|spacing| (spacing as f32) < MAX_KEY_SPACING * last as f32);
    for ends in keys.windows(2).filter(|_| is_stepped) {
        let (from, to) = (ends[0], ends[1]);
        for index in from + 1..to {
            path[index] = path[from].lerp(path[to], (index - from) as f32 / (to - from) as f32);
        }
    }
}
