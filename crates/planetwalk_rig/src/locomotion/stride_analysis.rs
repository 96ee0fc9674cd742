//! Reads from the paths of a clip's feet when each is planted, and how far the clip goes.
//!
//! A foot is planted while it is near its lowest. The clip's pace is the median speed at which planted feet go
//! back. Few clips keep to that speed all through a step, so each foot also gets the shift that would make it do
//! so, which is spread evenly about the step's middle and undone in the swing.

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

/// A foot is planted within this share of a leg's length of its lowest, and within the second share of its lift.
const PLANTED: (f32, f32) = (0.06, 0.3);
/// No foot is shifted by more than this share of a leg's length.
const MOST_CORRECTION: f32 = 0.3;
/// In a clip that is no gait, a foot that goes faster than this many leg lengths a second is skidding.
const SKID: f32 = 1.0;
/// The contact of a foot in full swing.
pub(super) const LIFTED: f32 = -2.0;
/// Counts of steps start again here. Each number of footfalls that a clip may have divides it.
pub(super) const STEP_CYCLE: f32 = 24.0;

/// One foot at one time.
#[derive(Clone, Copy, Debug)]
pub(super) struct FootKey {
    /// Above zero while it is planted.
    pub contact: f32,
    pub place: Vec3,
    pub correction: Vec3,
}

impl FootKey {
    pub const LIFTED: Self = Self { contact: LIFTED, place: Vec3::ZERO, correction: Vec3::ZERO };
}

#[derive(Debug)]
pub(super) struct Stride {
    /// For each foot, at the ends of equal spans.
    feet: Vec<Vec<FootKey>>,
    /// The phases of the right and the left footfalls by turns, rising, and of the first again a cycle later.
    falls: Vec<f32>,
    /// Whether those were found in the clip.
    pub has_falls: bool,
}

/// A run of samples in which a foot is low: its first, and how many it has. It may wrap round the clip's end.
type Contact = (usize, usize);

/// The paths of a clip's feet, with the last sample a whole cycle after the first.
pub(super) struct Footpaths {
    paths: Vec<Vec<Vec3>>,
    contacts: Vec<Vec<f32>>,
    leg_length: f32,
}

impl Footpaths {
    pub fn new(paths: Vec<Vec<Vec3>>, leg_length: f32) -> Self {
        let contacts_of = |path: &Vec<Vec3>| {
            let heights = || path.iter().map(|place| place.y);
            let (low, high) =
                (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
            let band =
                (PLANTED.0 * leg_length).min(PLANTED.1 * (high - low)).max(0.005 * leg_length);
            heights().map(|height| (1.0 - (height - low) / band).max(LIFTED)).collect()
        };
        Self { contacts: paths.iter().map(contacts_of).collect(), paths, leg_length }
    }

    /// How each low foot moves in each span, scaled to a whole cycle.
    fn slips(&self) -> impl Iterator<Item = Vec3> {
        self.paths.iter().zip(&self.contacts).flat_map(|(path, contacts)| {
            let spans =
                path.windows(2).zip(contacts.windows(2)).filter(|(_, it)| it[0].min(it[1]) > 0.0);
            spans.map(|(ends, _)| (ends[1] - ends[0]) * (path.len() - 1) as f32)
        })
    }

    /// The way that a gait on the spot goes, if it goes anywhere.
    pub fn heading(&self) -> Option<Vec3> {
        let mean = -self.slips().sum::<Vec3>().with_y(0.0) / self.slips().count().max(1) as f32;
        (mean.length() > 0.1 * self.leg_length).then_some(mean)
    }

    /// How many metres forward a gait on the spot goes in one cycle.
    pub fn distance(&self) -> Option<f32> {
        let mut slips = Vec::from_iter(self.slips().map(|slip| slip.z).filter(|slip| *slip > 0.0));
        slips.sort_by(f32::total_cmp);
        slips.get(slips.len() / 2).copied().filter(|distance| *distance > 0.1 * self.leg_length)
    }

    /// The stride of a gait on the spot that stands for `distance` metres.
    pub fn of_gait(mut self, distance: f32) -> Stride {
        for (path, contacts) in self.paths.iter().zip(&mut self.contacts) {
            let spans = path.len() - 1;
            for (first, count) in runs(contacts) {
                // A foot may skim the ground on its way forward.
                if count == spans || path[(first + count - 1) % spans].z <= path[first].z {
                    (first..first + count).for_each(|index| contacts[index % spans] = -0.01);
                }
            }
            contacts[spans] = contacts[0];
        }
        let most = MOST_CORRECTION * self.leg_length;
        let corrections = self.paths.iter().zip(&self.contacts).map(|(path, contacts)| {
            corrections(path, &runs(contacts), distance)
                .iter()
                .map(|it| it.clamp_length_max(most))
                .collect()
        });
        self.with(corrections.collect())
    }

    /// The stride of a clip of `seconds` whose feet are where they would be on the ground.
    pub fn of_action(mut self, seconds: f32) -> Stride {
        for (path, contacts) in self.paths.iter().zip(&mut self.contacts) {
            let skid = SKID * self.leg_length * seconds / (path.len() - 1) as f32;
            for (index, contact) in contacts.iter_mut().enumerate() {
                let later = (index + 1).min(path.len() - 1);
                let slip = (path[later] - path[later - 1]).xz().length();
                *contact = contact.min(1.0 - slip / skid).max(LIFTED);
            }
        }
        self.with(self.paths.iter().map(|path| vec![Vec3::ZERO; path.len()]).collect())
    }

    fn with(&self, corrections: Vec<Vec<Vec3>>) -> Stride {
        let keys = |foot: usize| {
            let keys = self.contacts[foot].iter().zip(&self.paths[foot]).zip(&corrections[foot]);
            keys.map(|((&contact, &place), &correction)| FootKey { contact, place, correction })
                .collect()
        };
        let falls = self.falls();
        Stride {
            feet: (0..self.paths.len()).map(keys).collect(),
            has_falls: falls.is_some(),
            falls: falls.unwrap_or(vec![0.0, 0.5, 1.0]),
        }
    }

    /// The footfalls of the two foremost feet.
    fn falls(&self) -> Option<Vec<f32>> {
        let middle = |foot: usize| self.paths[foot].iter().sum::<Vec3>();
        let mut feet = Vec::from_iter(0..self.paths.len());
        feet.sort_by(|a, b| middle(*a).z.total_cmp(&middle(*b).z));
        let &[a, b] = feet.first_chunk()?;
        let [right, left] = if middle(a).x > middle(b).x { [a, b] } else { [b, a] }.map(|foot| {
            let contacts = &self.contacts[foot];
            let spans = (contacts.len() - 1) as f32;
            let moment = |(first, _): &Contact| {
                let before = contacts[first.checked_sub(1).unwrap_or(contacts.len() - 2)];
                (*first as f32 - contacts[*first] / (contacts[*first] - before).max(1e-6)) / spans
            };
            Vec::from_iter(
                runs(contacts).iter().filter(|run| run.1 < contacts.len() - 1).map(moment),
            )
        });
        let start = *right.first()?;
        let mut left =
            Vec::from_iter(left.iter().map(|fall| start + (fall - start).rem_euclid(1.0)));
        left.sort_by(f32::total_cmp);
        let all =
            right.iter().zip(&left).flat_map(|(right, left)| [*right, *left]).chain([start + 1.0]);
        let all = Vec::from_iter(all);
        let take_turns = right.len() == left.len() && all.is_sorted_by(|a, b| b - a > 0.01);
        if take_turns && STEP_CYCLE % (all.len() - 1) as f32 == 0.0 {
            return Some(all);
        }
        Some(vec![start, left.first()?.clamp(start + 0.01, start + 0.99), start + 1.0])
    }
}

fn runs(contacts: &[f32]) -> Vec<Contact> {
    let spans = contacts.len() - 1;
    let is_low = |index: usize| contacts[index % spans] > 0.0;
    if (0..spans).all(is_low) {
        return vec![(0, spans)];
    }
    let firsts = (0..spans).filter(|index| is_low(*index) && !is_low(index + spans - 1));
    firsts.map(|first| (first, (first..).take_while(|index| is_low(*index)).count())).collect()
}

fn corrections(path: &[Vec3], runs: &[Contact], distance: f32) -> Vec<Vec3> {
    let spans = path.len() - 1;
    let mut shifts = vec![Vec3::ZERO; path.len()];
    for &(first, count) in runs {
        let on_ground = |index: usize| {
            path[index % spans].with_y(0.0) + Vec3::NEG_Z * (distance * index as f32 / spans as f32)
        };
        let places = || (first..first + count).map(on_ground);
        let middle =
            places().fold(Vec3::MAX, Vec3::min).midpoint(places().fold(Vec3::MIN, Vec3::max));
        (first..first + count).for_each(|index| shifts[index % spans] = middle - on_ground(index));
    }
    for (&(first, count), &(next, _)) in runs.iter().zip(runs.iter().cycle().skip(1)) {
        let last = first + count - 1;
        let swing = (next + 2 * spans - last - 1) % spans + 1;
        let (from, to) = (shifts[last % spans], shifts[next]);
        for step in 1..swing {
            shifts[(last + step) % spans] = from.lerp(to, smooth_step(step as f32 / swing as f32));
        }
    }
    shifts[spans] = shifts[0];
    shifts
}

impl Stride {
    /// One foot at a phase from 0 to 1.
    pub fn foot(&self, foot: usize, phase: f32) -> FootKey {
        let Some(keys) = self.feet.get(foot) else {
            return FootKey::LIFTED;
        };
        let place = phase * (keys.len() - 1) as f32;
        let index = (place as usize).min(keys.len() - 2);
        let (from, to, share) = (keys[index], keys[index + 1], place - index as f32);
        FootKey {
            contact: from.contact.lerp(to.contact, share),
            place: from.place.lerp(to.place, share),
            correction: from.correction.lerp(to.correction, share),
        }
    }

    /// The phases at which the step that `steps` is in begins and ends.
    pub fn step(&self, steps: f32) -> (f32, f32) {
        let index = steps.floor().rem_euclid((self.falls.len() - 1) as f32) as usize;
        (self.falls[index], self.falls[index + 1])
    }

    /// The phase at a count of steps, at whose even numbers the right foot comes down.
    pub fn phase(&self, steps: f32) -> f32 {
        let (from, to) = self.step(steps);
        from.lerp(to, steps - steps.floor()).rem_euclid(1.0)
    }

    /// The count of steps at a phase.
    pub fn steps(&self, phase: f32) -> f32 {
        let phase = self.falls[0] + (phase - self.falls[0]).rem_euclid(1.0);
        let index =
            self.falls.partition_point(|fall| *fall <= phase).clamp(1, self.falls.len() - 1) - 1;
        index as f32 + f32::inverse_lerp(self.falls[index], self.falls[index + 1], phase)
    }
}
