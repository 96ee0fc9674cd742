//! Spreads work over threads where there is enough of it.

use bevy::{
    ecs::{
        batching::BatchingStrategy,
        query::{IterQueryData, QueryFilter},
    },
    prelude::*,
    tasks::ComputeTaskPool,
    utils::Parallel,
};

/// With fewer entities than this, waking a thread costs more than it saves.
pub const CROWD: usize = 200;
/// The same for work that is little more than a copy.
const THRONG: usize = 2000;

/// Calls `work` on each item, with a scratch value that `prepare` makes for each batch.
pub fn par_for_each<'s, D: IterQueryData, F: QueryFilter, T>(
    query: &mut Query<'_, 's, D, F>,
    prepare: impl Fn() -> T + Send + Sync + Clone,
    work: impl for<'w> Fn(&mut T, D::Item<'w, 's>) + Send + Sync + Clone,
) {
    spread(CROWD, query, prepare, work);
}

/// The same for work that takes a tenth of the time of a move, or less.
pub fn par_for_each_cheap<'s, D: IterQueryData, F: QueryFilter, T>(
    query: &mut Query<'_, 's, D, F>,
    prepare: impl Fn() -> T + Send + Sync + Clone,
    work: impl for<'w> Fn(&mut T, D::Item<'w, 's>) + Send + Sync + Clone,
) {
    spread(THRONG, query, prepare, work);
}

fn spread<'s, D: IterQueryData, F: QueryFilter, T>(
    least: usize,
    query: &mut Query<'_, 's, D, F>,
    prepare: impl Fn() -> T + Send + Sync + Clone,
    work: impl for<'w> Fn(&mut T, D::Item<'w, 's>) + Send + Sync + Clone,
) {
    let has_threads = ComputeTaskPool::try_get().is_some_and(|pool| pool.thread_num() > 1);
    if has_threads && query.iter_mut().size_hint().1.is_some_and(|count| count >= least) {
        // With many batches, a thread that wakes late holds up nobody.
        let batches = BatchingStrategy::new().batches_per_thread(16).min_batch_size(least / 4);
        query.par_iter_mut().batching_strategy(batches).for_each_init(prepare, work);
    } else {
        let mut scratch = prepare();
        query.iter_mut().for_each(|item| work(&mut scratch, item));
    }
}

/// Whether the query has many items.
pub fn is_large_query<D: IterQueryData, F: QueryFilter>(query: &mut Query<D, F>) -> bool {
    query.iter_mut().size_hint().1.is_some_and(|count| count >= CROWD)
}

/// Collects what threads note about entities, to be acted on afterward.
pub struct ParallelQueue<T: Send> {
    noted: Parallel<Vec<(Entity, T)>>,
    /// Each note under its rank. It is kept, so that a tick need not allocate.
    ranked: Vec<((u32, usize), T)>,
}

impl<T: Send> Default for ParallelQueue<T> {
    fn default() -> Self {
        Self { noted: default(), ranked: Vec::new() }
    }
}

impl<T: Send> ParallelQueue<T> {
    /// Adds a note. All of one entity's must come from one thread.
    pub fn push(&self, entity: Entity, note: T) {
        self.noted.borrow_local_mut().push((entity, note));
    }

    /// Takes the notes, in an order that doesn't depend on the threads.
    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        let all = self.noted.iter_mut().flat_map(|notes| notes.drain(..)).enumerate();
        self.ranked.extend(all.map(|(place, (entity, note))| ((entity.index_u32(), place), note)));
        self.ranked.sort_unstable_by_key(|(rank, _)| *rank);
        self.ranked.drain(..).map(|(_, note)| note)
    }
}
