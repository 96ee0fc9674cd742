//! Times contenders in turns, so that a busy moment of the machine hits them all.

use std::time::Instant;

use crate::{Entry, Race};

/// Ticks in which everything lands, speeds up or falls asleep. They are not timed.
pub const WARM_UP: u32 = 64;
/// Ticks that are timed.
pub const TIMED: u32 = 256;
/// Ticks that one contender runs before the next has its turn.
pub(crate) const TURN: u32 = 16;

/// Seconds, from least to most.
pub struct Timings(Vec<f64>);

impl Timings {
    /// Sorts the samples.
    pub fn new(mut seconds: Vec<f64>) -> Self {
        seconds.sort_by(f64::total_cmp);
        Self(seconds)
    }

    /// The time that this percentage of the samples stays within.
    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() - 1) * percent / 100]
    }
}

/// Each contender's tick times, or why its run doesn't count.
pub fn run(race: &Race) -> Vec<Result<Timings, String>> {
    let mut runs: Vec<(Entry, Result<Vec<f64>, String>)> =
        race.contenders.iter().map(|(_, set_up)| (set_up(), Ok(Vec::new()))).collect();
    for first in (0..WARM_UP + TIMED).step_by(TURN as usize) {
        for (entry, outcome) in &mut runs {
            for tick in first..first + TURN {
                let Ok(seconds) = outcome else {
                    break;
                };
                let start = Instant::now();
                entry.app.update();
                seconds.extend((tick >= WARM_UP).then(|| start.elapsed().as_secs_f64()));
                if let Err(fault) = (entry.inspect)(entry.app.world_mut(), tick) {
                    *outcome = Err(fault);
                }
            }
        }
    }
    runs.into_iter().map(|(_, outcome)| outcome.map(Timings::new)).collect()
}
