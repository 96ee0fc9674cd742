//! Iterates over queries in parallel when they are large enough to gain from it, with deterministic results.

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
const MIN_PARALLEL: usize = 200;
/// The fewest entities for which a loop runs in parallel, if the work for each is little more than a copy.
const MIN_PARALLEL_CHEAP: usize = 2000;

/// Calls `work` on each item, in parallel if there are many. `prepare` makes a scratch value for each batch.
pub fn par_for_each<'s, D: IterQueryData, F: QueryFilter, T>(
    query: &mut Query<'_, 's, D, F>,
    prepare: impl Fn() -> T + Send + Sync + Clone,
    work: impl for<'w> Fn(&mut T, D::Item<'w, 's>) + Send + Sync + Clone,
) {
    par_for_each_from(MIN_PARALLEL, query, prepare, work);
}

/// Like [`par_for_each`], for work that takes under about 100 ns for each item. It needs many more items to go
/// parallel.
pub fn par_for_each_cheap<'s, D: IterQueryData, F: QueryFilter, T>(
    query: &mut Query<'_, 's, D, F>,
    prepare: impl Fn() -> T + Send + Sync + Clone,
    work: impl for<'w> Fn(&mut T, D::Item<'w, 's>) + Send + Sync + Clone,
) {
    par_for_each_from(MIN_PARALLEL_CHEAP, query, prepare, work);
}

fn par_for_each_from<'s, D: IterQueryData, F: QueryFilter, T>(
    min_count: usize,
    query: &mut Query<'_, 's, D, F>,
    prepare: impl Fn() -> T + Send + Sync + Clone,
    work: impl for<'w> Fn(&mut T, D::Item<'w, 's>) + Send + Sync + Clone,
) {
    let has_threads = ComputeTaskPool::try_get().is_some_and(|pool| pool.thread_num() > 1);
    if has_threads && max_item_count(query) >= min_count {
        // With many small batches, a thread that wakes late doesn't hold up the others.
        let batches = BatchingStrategy::new().batches_per_thread(16).min_batch_size(min_count / 4);
        query.par_iter_mut().batching_strategy(batches).for_each_init(prepare, work);
    } else {
        let mut scratch = prepare();
        query.iter_mut().for_each(|item| work(&mut scratch, item));
    }
}

/// An upper bound on the number of items in a query, which costs next to nothing to get.
pub fn max_item_count<D: IterQueryData, F: QueryFilter>(query: &mut Query<D, F>) -> usize {
    query.iter_mut().size_hint().1.unwrap_or_default()
}

/// Collects items about entities from a parallel loop, to be handled afterward in a deterministic order.
pub struct ParallelQueue<T: Send> {
    threads: Parallel<Vec<(Entity, T)>>,
    /// Each item with its sort key. Kept between ticks, so that draining need not allocate.
    sorted: Vec<((u32, usize), T)>,
}

impl<T: Send> Default for ParallelQueue<T> {
    fn default() -> Self {
        Self { threads: default(), sorted: Vec::new() }
    }
}

impl<T: Send> ParallelQueue<T> {
    /// Adds an item. All of one entity's items must be pushed from one thread, or their order is undefined.
    pub fn push(&self, entity: Entity, item: T) {
        self.threads.borrow_local_mut().push((entity, item));
    }

    /// Takes all the items, sorted by entity and then in the order in which they were pushed.
    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        let all = self.threads.iter_mut().flat_map(|items| items.drain(..)).enumerate();
        self.sorted.extend(all.map(|(order, (entity, item))| ((entity.index_u32(), order), item)));
        self.sorted.sort_unstable_by_key(|(rank, _)| *rank);
        self.sorted.drain(..).map(|(_, item)| item)
    }
}
