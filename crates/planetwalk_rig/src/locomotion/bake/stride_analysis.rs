//! Stride analysis: works out from the paths of a clip's feet how far it travels, and where its footprints are.
//!
//! 1. The ground passes at the median velocity of the points that are low.
//! 2. A foot is planted while it keeps up with that ground (`contacts`). The estimate of step 1 is then refined, so that
//!    planted feet slip as much forward as backward.
//! 3. Each contact gets one footprint. A foot that slips further than can be overlooked gets a correction, which is
//!    centred on the middle of the contact and blended away during the swing. It never visibly bends a biped's knee
//!    (`knee_limit`).
//! 4. The footfalls are the moments at which the two foremost feet become planted.

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

use super::{
    contacts::{Contacts, FootPath, Run},
    knee_limit::KneeLimit,
    stride::{FootKey, FootTrack, SWING_CONTACT, Stride, ToLanding},
};

/// A walk or run clip whose feet imply less travel than this per cycle, in leg lengths, is treated as not travelling.
const MIN_CYCLE_DISTANCE: f32 = 0.1;
/// In a walk or run clip, a foot is planted only while it slips at less than this fraction of the ground's speed.
const MAX_GAIT_SLIP: f32 = 0.6;
/// In any other clip, a foot is planted only while it slips at less than this, in leg lengths per second.
const MAX_ACTION_SLIP: f32 = 1.0;
/// A foot may slip this far to either side of its footprint without a correction, in leg lengths. Nobody sees that, but
/// correcting it would visibly bend a straight knee.
const SLIP_TOLERANCE: f32 = 0.008;
/// The furthest that a foot is moved from its animated position to keep it from sliding, in leg lengths.
const MAX_CORRECTION: f32 = 0.3;
/// A foot is in full swing after this fraction of its time in the air, and until as long before it comes down.
const SWING_RAMP: f32 = 0.35;
/// When a clip's pace is refined, the ends of a contact are left out where their slip is this many times as far from the
/// median as is typical.
const OUTLIER_FACTOR: f32 = 3.0;
/// The shortest time from one footfall to the next, as a fraction of the clip's duration.
const MIN_STEP_PHASE: f32 = 0.01;

/// The sampled paths of a clip's feet.
pub(super) struct FootPaths {
    pub paths: Vec<FootPath>,
    pub leg_length: f32,
}

impl FootPaths {
    /// How far and in which direction an in-place gait travels in one cycle, if it travels at all.
    pub fn travel(&self) -> Option<Vec3> {
        let velocities = self.paths.iter().flat_map(|path| path.low_velocities(self.leg_length));
        let mut velocities = Vec::from_iter(velocities.flatten().filter(|it| *it != Vec3::ZERO));
        let median_of = |velocities: &[Vec3]| {
            let along = |axis: usize| median(velocities.iter().map(|velocity| velocity[axis]));
            Some(vec3(along(0)?, 0.0, along(2)?))
        };
        // A foot may be low in its swing too, but it is planted for longer.
        let backward = median_of(&velocities)?;
        velocities.retain(|velocity| velocity.dot(backward) > 0.0);
        let ground = median_of(&velocities)?;
        let mut runs = Vec::new();
        for path in &self.paths {
            let contacts = self.gait_contacts(path, ground);
            let slips_in = |run: &Run| {
                Vec::from_iter(run.indices(path.intervals()).map(|it| contacts.slips[it]))
            };
            runs.extend(contacts.runs.iter().map(slips_in));
        }
        // The mean gives the least sliding, but a foot that is landing or lifting would bias it.
        let middle = median_of(&runs.concat()).unwrap_or_default();
        let spread =
            median(runs.iter().flatten().map(|slip| slip.distance(middle))).unwrap_or_default();
        let is_typical = |slip: &Vec3| slip.distance(middle) <= OUTLIER_FACTOR * spread;
        let trimmed = runs.iter().filter_map(|run| {
            Some(&run[run.iter().position(is_typical)?..=run.iter().rposition(is_typical)?])
        });
        let slips = Vec::from_iter(trimmed.flatten().copied());
        let ground = ground + slips.iter().sum::<Vec3>() / slips.len().max(1) as f32;
        (backward.length().min(ground.length()) > MIN_CYCLE_DISTANCE * self.leg_length)
            .then_some(-ground)
    }

    fn gait_contacts(&self, path: &FootPath, ground: Vec3) -> Contacts {
        let mut contacts = path.contacts(ground, MAX_GAIT_SLIP * ground.length(), self.leg_length);
        // A foot that never lifts takes no step.
        contacts.runs.retain(|run| run.count < path.intervals());
        contacts
    }

    /// Builds the stride of an in-place gait that is played so that it covers `travel` in each cycle. Its feet may
    /// disagree with that.
    pub fn gait_stride(&self, travel: Vec3) -> Stride {
        let own_travel = self.travel().unwrap_or(travel);
        let tracks = self.paths.iter().map(|path| {
            let mut contacts = self.gait_contacts(path, -own_travel);
            // Hand-keyed animals often drag their paws. On a biped, that is the roll of its foot.
            if self.paths.len() > 2 {
                contacts.include_drags(2.0 * MAX_CORRECTION * self.leg_length);
            }
            contacts.slips.iter_mut().for_each(|slip| *slip += travel - own_travel);
            (self.track(path, &contacts, travel), contacts.runs)
        });
        into_stride(tracks.collect())
    }

    /// Builds the stride of a clip that is not a gait, and is `duration` seconds long. Its foot paths include its root
    /// motion, so the ground is still. It needn't loop, so its feet are left as they are.
    pub fn action_stride(&self, duration: f32) -> Stride {
        let max_slip = MAX_ACTION_SLIP * self.leg_length * duration;
        let tracks = self.paths.iter().map(|path| {
            let runs = path.contacts(Vec3::ZERO, max_slip, self.leg_length).runs;
            let keys = contact_values(&runs, path.intervals()).into_iter().zip(path.ankle());
            let keys =
                keys.map(|(contact, &footprint)| FootKey { contact, footprint, ..default() });
            (
                FootTrack {
                    keys: keys.collect(),
                    hip: path.hip,
                    centre: path.ankle()[0],
                    reach: 0.0,
                },
                runs,
            )
        });
        into_stride(tracks.collect())
    }

    /// Step 3 of the module's overview, for one foot.
    fn track(&self, path: &FootPath, contacts: &Contacts, travel: Vec3) -> FootTrack {
        let (ankle, intervals) = (path.ankle(), path.intervals());
        let limit = if self.paths.len() > 2 { KneeLimit::ANIMAL } else { KneeLimit::BIPED };
        // For each sample, the vectors from the ankle to the footprint and to the corrected ankle.
        let mut offsets = vec![[Vec3::ZERO; 2]; intervals];
        let (mut centre, mut reach) = (Vec3::ZERO, 0.0_f32);
        for &run in &contacts.runs {
            let samples = || run.first..=run.first + run.count;
            let travelled = |index: usize| travel * (index as f32 / intervals as f32);
            let on_ground = |index: usize| ankle[index % intervals].with_y(0.0) + travelled(index);
            let mut slipped = vec![Vec3::ZERO];
            for index in run.indices(intervals) {
                slipped.push(slipped[slipped.len() - 1] + contacts.slips[index] / intervals as f32);
            }
            let middle = slipped
                .iter()
                .copied()
                .fold(Vec3::MAX, Vec3::min)
                .midpoint(slipped.iter().copied().fold(Vec3::MIN, Vec3::max));
            let corrections = Vec::from_iter(slipped.iter().map(|slipped| {
                let excess = middle
                    - slipped
                    - (middle - slipped).clamp_length_max(SLIP_TOLERANCE * self.leg_length);
                excess.clamp_length_max(MAX_CORRECTION * self.leg_length)
            }));
            // The foot is flat when its ankle is lowest.
            let height = |index: &usize| ankle[index % intervals].y;
            let flat =
                samples().min_by(|a, b| height(a).total_cmp(&height(b))).unwrap_or(run.first);
            let footprint = on_ground(flat) + corrections[flat - run.first];
            for (index, correction) in samples().zip(corrections) {
                offsets[index % intervals] = [footprint - on_ground(index), correction];
            }
            let [first, last] =
                [run.first, run.first + run.count].map(|index| footprint - travelled(index));
            centre += first.midpoint(last) / contacts.runs.len() as f32;
            reach = reach.max(0.5 * first.distance(last));
        }
        // During each swing, blend from the offsets at lift-off to those at the next touchdown.
        for (lift_off, length) in swings(&contacts.runs, intervals) {
            let (from, to) =
                (offsets[lift_off % intervals], offsets[(lift_off + length) % intervals]);
            for step in 1..length {
                let fraction = smooth_step(step as f32 / length as f32);
                offsets[(lift_off + step) % intervals] =
                    [0, 1].map(|it| from[it].lerp(to[it], fraction));
            }
        }
        let footprints =
            Vec::from_iter(ankle.iter().zip(&offsets).map(|(ankle, [offset, _])| ankle + offset));
        let to_landings = ways_to_landings(&footprints, &contacts.runs, travel);
        let keys = contact_values(&contacts.runs, intervals).into_iter().enumerate().map(
            |(index, contact)| {
                let [to_footprint, correction] = offsets[index % intervals];
                let correction = path.shapes[index].limit(correction, limit);
                FootKey {
                    contact,
                    footprint: ankle[index] + to_footprint,
                    to_footprint,
                    roll: correction - to_footprint,
                    to_landing: to_landings[index % intervals],
                }
            },
        );
        if contacts.runs.is_empty() {
            centre = ankle.iter().sum::<Vec3>() / ankle.len() as f32;
        }
        FootTrack { keys: keys.collect(), hip: path.hip, centre, reach }
    }
}

/// The value of [`FootKey::to_landing`] at each sample but the last. It switches to the next contact in the middle of
/// each, where the foot is locked and nothing shows.
fn ways_to_landings(footprints: &[Vec3], runs: &[Run], travel: Vec3) -> Vec<[ToLanding; 2]> {
    let intervals = footprints.len();
    let mut ways = vec![[ToLanding::default(); 2]; intervals];
    let next_runs = runs.iter().cycle().skip(1);
    for ((lift_off, length), (before, after)) in
        swings(runs, intervals).zip(runs.iter().zip(next_runs))
    {
        let (start, end) = (lift_off + intervals, lift_off + intervals + length);
        for (way, samples, landing) in
            [(0, start - before.count / 2..end, end), (1, start + 1..end + after.count / 2, start)]
        {
            for index in samples {
                let by_leg = footprints[landing % intervals] - footprints[index % intervals];
                ways[index % intervals][way] = ToLanding {
                    by_leg: by_leg.dot(travel.normalize_or_zero()),
                    by_body: travel.length() * (landing as f32 - index as f32) / intervals as f32,
                };
            }
        }
    }
    ways
}

/// The sample at which each swing begins, and its length in intervals.
fn swings(runs: &[Run], intervals: usize) -> impl Iterator<Item = (usize, usize)> {
    runs.iter().zip(runs.iter().cycle().skip(1)).map(move |(run, next)| {
        let lift_off = run.first + run.count;
        (lift_off, (next.first + 2 * intervals - lift_off) % intervals)
    })
}

/// The value of [`FootKey::contact`] at each sample.
fn contact_values(runs: &[Run], intervals: usize) -> Vec<f32> {
    let mut values = vec![if runs.is_empty() { SWING_CONTACT } else { 1.0 }; intervals];
    for ((lift_off, swing), run) in
        swings(runs, intervals).zip(runs).filter(|((_, swing), _)| *swing > 0)
    {
        let ramp = SWING_RAMP * swing as f32;
        for step in 0..=run.count {
            values[(run.first + step) % intervals] =
                (step.min(run.count - step) as f32 / ramp).min(1.0);
        }
        for step in 1..swing {
            values[(lift_off + step) % intervals] =
                (-(step.min(swing - step) as f32) / ramp).max(SWING_CONTACT);
        }
    }
    values.push(values[0]);
    values
}

/// Adds the footfalls to each foot's track and contacts.
fn into_stride(feet: Vec<(FootTrack, Vec<Run>)>) -> Stride {
    let footfalls = find_footfalls(&feet);
    Stride {
        feet: feet.into_iter().map(|(track, _)| track).collect(),
        has_footfalls: footfalls.is_some(),
        footfalls: footfalls.unwrap_or(vec![0.0, 0.5, 1.0]),
    }
}

/// Returns the phases of the footfalls of the two foremost feet, in the form of [`Stride::footfalls`].
fn find_footfalls(feet: &[(FootTrack, Vec<Run>)]) -> Option<Vec<f32>> {
    let mut feet = Vec::from_iter(feet);
    feet.sort_by(|a, b| a.0.hip.z.total_cmp(&b.0.hip.z));
    let &[a, b] = feet.first_chunk()?;
    let [right, mut left] =
        if a.0.hip.x > b.0.hip.x { [a, b] } else { [b, a] }.map(|(track, runs)| {
            let intervals = track.keys.len() - 1;
            let steps = runs.iter().filter(|run| run.count < intervals);
            Vec::from_iter(steps.map(|run| run.first as f32 / intervals as f32))
        });
    let start = *right.first()?;
    left.iter_mut().for_each(|phase| *phase = start + (*phase - start).rem_euclid(1.0));
    left.sort_by(f32::total_cmp);
    let all =
        right.iter().zip(&left).flat_map(|(right, left)| [*right, *left]).chain([start + 1.0]);
    let all = Vec::from_iter(all);
    if right.len() == left.len() && all.is_sorted_by(|a, b| b - a > MIN_STEP_PHASE) {
        return Some(all);
    }
    // The footfalls are irregular, so treat the cycle as one right step and one left step.
    let middle = left.first()?.clamp(start + MIN_STEP_PHASE, start + 1.0 - MIN_STEP_PHASE);
    Some(vec![start, middle, start + 1.0])
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
