//! Counts a bake's work, and pauses the bake when a frame's budget is spent.

use std::{
    future::poll_fn,
    sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
    task::Poll,
};

/// Counts work in steps that take about as long as one closest-point query. Time can't serve, because a bake must end
/// in the same frame on any computer.
///
/// A bake runs on one thread at a time. The fields are atomic only so that a paused one can be kept in a component.
#[derive(Default)]
pub(crate) struct Work {
    steps: AtomicU64,
    /// The bake pauses once `steps` has reached this.
    limit: AtomicU64,
    /// The bits of the fraction of the bake that is done.
    progress: AtomicU32,
}

impl Work {
    /// The steps in one unit of [`NavBudget::bake`](crate::NavBudget::bake).
    const STEPS_PER_UNIT: u64 = 40;

    pub fn add(&self, steps: usize) {
        self.steps.store(self.steps.load(Relaxed) + steps as u64, Relaxed);
    }

    /// The units of work so far.
    pub fn units(&self) -> u64 {
        self.steps.load(Relaxed) / Self::STEPS_PER_UNIT
    }

    /// Lets the bake do this many more units.
    pub fn allow(&self, units: u64) {
        let steps = units.saturating_mul(Self::STEPS_PER_UNIT);
        self.limit.store(self.steps.load(Relaxed).saturating_add(steps), Relaxed);
    }

    /// Waits until more work is allowed, if the limit has been reached.
    pub fn pause_if_spent(&self) -> impl Future<Output = ()> {
        poll_fn(|_| match self.steps.load(Relaxed) < self.limit.load(Relaxed) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
    }

    pub fn progress(&self) -> f32 {
        f32::from_bits(self.progress.load(Relaxed))
    }

    pub fn set_progress(&self, fraction: f32) {
        self.progress.store(fraction.to_bits(), Relaxed);
    }
}
