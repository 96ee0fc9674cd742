//! Stride analysis: works out from the paths of a clip's feet when each foot is planted, and how far the clip travels.
//!
//! 1. A foot is planted while it is near the lowest point of its path.
//! 2. The clip's authored speed is the median speed at which planted feet move backward.
//! 3. Few clips hold that speed all through a step. So each planted foot gets the correction that would make it do so,
//!    which is centred on the middle of the step and blended away during the swing.
//! 4. The footfalls are the moments at which the two foremost feet become planted.

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

use super::stride::{FootKey, STEP_COUNT_PERIOD, SWING_CONTACT, Stride};

/// A foot is planted only within this height of its lowest point, in leg lengths.
const MAX_CONTACT_HEIGHT: f32 = 0.06;
/// A foot counts as planted only while its height is in this lowest fraction of the range of heights that it covers.
/// This matters for a shuffling walk, in which the feet barely lift.
const MAX_CONTACT_RANGE: f32 = 0.3;
/// A foot is always planted within this height of its lowest point, in leg lengths, even if it never lifts.
const MIN_CONTACT_HEIGHT: f32 = 0.005;
/// A clip that holds a foot still more often than this has step interpolation. Any clip may do so before its first key
/// and after its last.
const MAX_SMOOTH_HOLDS: usize = 2;
/// With step interpolation, a foot's velocity is measured from at most this many samples, over at most this fraction of
/// its longest time on the ground.
const MAX_VELOCITY_SAMPLES: usize = 200;
const MAX_VELOCITY_LAG: f32 = 0.4;
/// The value of `FootKey::contact` for a foot that is near the ground but not planted. Only positive values mean
/// planted.
const SKIMMING_CONTACT: f32 = -0.01;
/// A walk or run clip whose feet imply less travel than this per cycle, in leg lengths, is treated as not travelling.
const MIN_CYCLE_DISTANCE: f32 = 0.1;
/// The furthest that a foot is moved from its animated position to keep it from sliding, in leg lengths.
const MAX_CORRECTION: f32 = 0.3;
/// In a clip that is not a walk or a run, a foot counts as planted only while it moves more slowly than this, in leg
/// lengths per second.
const MAX_PLANTED_SPEED: f32 = 1.0;
/// The shortest time from one footfall to the next, as a fraction of the clip's duration.
const MIN_STEP_PHASE: f32 = 0.01;
/// The longest time from one footfall to the next, as a fraction of the clip's duration. It applies when a clip with
/// irregular footfalls is treated as one right step and one left step.
const MAX_STEP_PHASE: f32 = 0.99;

/// A run of consecutive samples in which a foot is planted. It may wrap around the clip's end.
#[derive(Clone, Copy)]
struct ContactRun {
    first: usize,
    count: usize,
}

/// The sampled paths of a clip's feet. The last sample of each is a whole cycle after the first.
pub(super) struct FootPaths {
    /// For each foot, its position at each sample.
    paths: Vec<Vec<Vec3>>,
    /// For each foot, its contact value at each sample: 1 at its lowest, and positive while it is planted.
    contacts: Vec<Vec<f32>>,
    leg_length: f32,
}

impl FootPaths {
    /// Derives each foot's contact values from its heights.
    pub fn new(paths: Vec<Vec<Vec3>>, leg_length: f32) -> Self {
        let contacts_of = |path: &Vec<Vec3>| {
            let heights = || path.iter().map(|position| position.y);
            let (low, high) =
                (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
            let contact_height = (MAX_CONTACT_HEIGHT * leg_length)
                .min(MAX_CONTACT_RANGE * (high - low))
                .max(MIN_CONTACT_HEIGHT * leg_length);
            heights()
                .map(|height| (1.0 - (height - low) / contact_height).max(SWING_CONTACT))
                .collect()
        };
        Self { contacts: paths.iter().map(contacts_of).collect(), paths, leg_length }
    }

    /// Measurements of the velocity of planted feet, in metres per cycle.
    ///
    /// Step interpolation holds a foot still and then jumps it, so the velocity from one sample to the next says
    /// nothing. Such a foot is measured between all pairs of nearby samples, whose median is the Theil–Sen estimate.
    fn planted_velocities(&self) -> Vec<Vec3> {
        let mut velocities = Vec::new();
        for (path, contacts) in self.paths.iter().zip(&self.contacts) {
            let intervals = path.len() - 1;
            let is_planted = |index: &usize| contacts[index % intervals] > 0.0;
            let holds = path.windows(3).filter(|it| it[0] == it[1] && it[1] != it[2]).count();
            let (mut spacing, mut max_lag) = (1, 1);
            if holds > MAX_SMOOTH_HOLDS {
                let longest = contact_runs(contacts).iter().map(|run| run.count).max().unwrap_or(1);
                spacing = intervals.div_ceil(MAX_VELOCITY_SAMPLES);
                max_lag = (MAX_VELOCITY_LAG * longest as f32).ceil() as usize;
            }
            for from in (0..intervals).step_by(spacing).filter(is_planted) {
                for to in (from + 1..=from + max_lag).take_while(is_planted) {
                    let moved = path[to % intervals] - path[from];
                    velocities.push(moved * (intervals as f32 / (to - from) as f32));
                }
            }
        }
        velocities.retain(|velocity| velocity.xz() != Vec2::ZERO);
        velocities
    }

    /// The horizontal direction in which an in-place gait travels, if it travels at all. The vector is not normalised.
    pub fn travel_direction(&self) -> Option<Vec3> {
        // A foot may be low in its swing too, but it is planted for longer.
        let velocities = self.planted_velocities();
        let along = |axis: usize| median(velocities.iter().map(|velocity| velocity[axis]));
        let direction = -vec3(along(0)?, 0.0, along(2)?);
        (direction.length() > MIN_CYCLE_DISTANCE * self.leg_length).then_some(direction)
    }

    /// How many metres forward an in-place gait travels in one cycle, if it travels at all.
    pub fn cycle_distance(&self) -> Option<f32> {
        let backward =
            self.planted_velocities().into_iter().map(|velocity| velocity.z).filter(|it| *it > 0.0);
        median(backward).filter(|distance| *distance > MIN_CYCLE_DISTANCE * self.leg_length)
    }

    /// Builds the stride of an in-place gait that represents `distance` metres of travel in each cycle.
    pub fn into_gait_stride(mut self, distance: f32) -> Stride {
        for (path, contacts) in self.paths.iter().zip(&mut self.contacts) {
            let intervals = path.len() - 1;
            for ContactRun { first, count } in contact_runs(contacts) {
                // A low foot doesn't count as planted if it doesn't move backward, because it is then skimming the
                // ground in mid-swing. Nor does it count if it is low for the whole cycle, because it then takes no
                // step.
                if count == intervals || path[(first + count - 1) % intervals].z <= path[first].z {
                    (first..first + count)
                        .for_each(|index| contacts[index % intervals] = SKIMMING_CONTACT);
                }
            }
            contacts[intervals] = contacts[0];
        }
        let max_correction = MAX_CORRECTION * self.leg_length;
        let corrections = self.paths.iter().zip(&self.contacts).map(|(path, contacts)| {
            slide_corrections(path, &contact_runs(contacts), distance)
                .iter()
                .map(|it| it.clamp_length_max(max_correction))
                .collect()
        });
        self.to_stride(corrections.collect())
    }

    /// Builds the stride of a clip that is not a gait, and is `duration` seconds long. Its foot paths include its root
    /// motion, so a planted foot is one that is low and nearly still.
    pub fn into_action_stride(mut self, duration: f32) -> Stride {
        for (path, contacts) in self.paths.iter().zip(&mut self.contacts) {
            let max_moved =
                MAX_PLANTED_SPEED * self.leg_length * duration / (path.len() - 1) as f32;
            for (index, contact) in contacts.iter_mut().enumerate() {
                let later = (index + 1).min(path.len() - 1);
                let moved = (path[later] - path[later - 1]).xz().length();
                *contact = contact.min(1.0 - moved / max_moved).max(SWING_CONTACT);
            }
        }
        self.to_stride(self.paths.iter().map(|path| vec![Vec3::ZERO; path.len()]).collect())
    }

    /// Combines the paths and the contacts with each foot's `corrections`.
    fn to_stride(&self, corrections: Vec<Vec<Vec3>>) -> Stride {
        let keys = |foot: usize| {
            let keys = self.contacts[foot].iter().zip(&self.paths[foot]).zip(&corrections[foot]);
            keys.map(|((&contact, &position), &correction)| FootKey {
                contact,
                position,
                correction,
            })
            .collect()
        };
        let footfalls = self.find_footfalls();
        Stride {
            feet: (0..self.paths.len()).map(keys).collect(),
            has_footfalls: footfalls.is_some(),
            footfalls: footfalls.unwrap_or(vec![0.0, 0.5, 1.0]),
        }
    }

    /// Returns the phases of the footfalls of the two foremost feet, in the form of [`Stride::footfalls`].
    fn find_footfalls(&self) -> Option<Vec<f32>> {
        let position_sum = |foot: usize| self.paths[foot].iter().sum::<Vec3>();
        let mut feet = Vec::from_iter(0..self.paths.len());
        feet.sort_by(|a, b| position_sum(*a).z.total_cmp(&position_sum(*b).z));
        let &[a, b] = feet.first_chunk()?;
        let [right, left] = if position_sum(a).x > position_sum(b).x { [a, b] } else { [b, a] }
            .map(|foot| {
                let contacts = &self.contacts[foot];
                let intervals = (contacts.len() - 1) as f32;
                // Interpolate between two samples for the moment at which the contact value crosses zero.
                let touchdown_phase = |ContactRun { first, .. }: &ContactRun| {
                    let before = contacts[first.checked_sub(1).unwrap_or(contacts.len() - 2)];
                    (*first as f32 - contacts[*first] / (contacts[*first] - before).max(1e-6))
                        / intervals
                };
                Vec::from_iter(
                    contact_runs(contacts)
                        .iter()
                        .filter(|run| run.count < contacts.len() - 1)
                        .map(touchdown_phase),
                )
            });
        let start = *right.first()?;
        let mut left =
            Vec::from_iter(left.iter().map(|phase| start + (phase - start).rem_euclid(1.0)));
        left.sort_by(f32::total_cmp);
        let all =
            right.iter().zip(&left).flat_map(|(right, left)| [*right, *left]).chain([start + 1.0]);
        let all = Vec::from_iter(all);
        let feet_alternate =
            right.len() == left.len() && all.is_sorted_by(|a, b| b - a > MIN_STEP_PHASE);
        if feet_alternate && STEP_COUNT_PERIOD % (all.len() - 1) as f32 == 0.0 {
            return Some(all);
        }
        // The footfalls are irregular, so treat the cycle as one right step and one left step.
        Some(vec![
            start,
            left.first()?.clamp(start + MIN_STEP_PHASE, start + MAX_STEP_PHASE),
            start + 1.0,
        ])
    }
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}

/// Finds the runs of samples in which a foot is planted, from its contact values over one cycle.
fn contact_runs(contacts: &[f32]) -> Vec<ContactRun> {
    let intervals = contacts.len() - 1;
    let is_planted = |index: usize| contacts[index % intervals] > 0.0;
    if (0..intervals).all(is_planted) {
        return vec![ContactRun { first: 0, count: intervals }];
    }
    let firsts =
        (0..intervals).filter(|index| is_planted(*index) && !is_planted(index + intervals - 1));
    firsts
        .map(|first| ContactRun {
            first,
            count: (first..).take_while(|index| is_planted(*index)).count(),
        })
        .collect()
}

/// Returns, for each sample of a foot's in-place `path`, the offset that keeps the foot still on the ground during its
/// contact `runs`, while the body moves steadily by `distance` metres in each cycle.
fn slide_corrections(path: &[Vec3], runs: &[ContactRun], distance: f32) -> Vec<Vec3> {
    let intervals = path.len() - 1;
    let mut corrections = vec![Vec3::ZERO; path.len()];
    for &ContactRun { first, count } in runs {
        let on_ground = |index: usize| {
            path[index % intervals].with_y(0.0)
                + Vec3::NEG_Z * (distance * index as f32 / intervals as f32)
        };
        let positions = || (first..first + count).map(on_ground);
        let middle =
            positions().fold(Vec3::MAX, Vec3::min).midpoint(positions().fold(Vec3::MIN, Vec3::max));
        (first..first + count)
            .for_each(|index| corrections[index % intervals] = middle - on_ground(index));
    }
    // During each swing, blend from the correction at lift-off to the one at the next touchdown.
    for (&ContactRun { first, count }, next) in runs.iter().zip(runs.iter().cycle().skip(1)) {
        let last = first + count - 1;
        let swing = (next.first + 2 * intervals - last - 1) % intervals + 1;
        let (from, to) = (corrections[last % intervals], corrections[next.first]);
        for step in 1..swing {
            corrections[(last + step) % intervals] =
                from.lerp(to, smooth_step(step as f32 / swing as f32));
        }
    }
    corrections[intervals] = corrections[0];
    corrections
}
