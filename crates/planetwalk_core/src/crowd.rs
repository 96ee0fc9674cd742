//! Spreads work over threads where there is enough of it.

use bevy::{
    ecs::query::{IterQueryData, QueryFilter},
    prelude::*,
    utils::Parallel,
};

/// With fewer entities than this, waking a thread costs more than it saves.
pub const CROWD: usize = 200;

/// Calls `work` on each item, with a scratch value that `prepare` makes for each batch.
pub fn for_each_in_crowd<'s, D: IterQueryData, F: QueryFilter, T>(
    query: &mut Query<'_, 's, D, F>,
    prepare: impl Fn() -> T + Send + Sync + Clone,
    work: impl for<'w> Fn(&mut T, D::Item<'w, 's>) + Send + Sync + Clone,
) {
    if is_crowd(query) {
        let batches = bevy::ecs::batching::BatchingStrategy::new()
            .batches_per_thread(4)
            .min_batch_size(CROWD / 2);
        query.par_iter_mut().batching_strategy(batches).for_each_init(prepare, work);
    } else {
        let mut scratch = prepare();
        query.iter_mut().for_each(|item| work(&mut scratch, item));
    }
}

/// Whether the query has many items.
pub fn is_crowd<D: IterQueryData, F: QueryFilter>(query: &mut Query<D, F>) -> bool {
    query.iter_mut().size_hint().1.is_some_and(|count| count >= CROWD)
}

/// Takes what the threads have noted, in an order that doesn't depend on them.
pub fn in_order<T: Send>(noted: &mut Parallel<Vec<T>>, entity: impl Fn(&T) -> Entity) -> Vec<T> {
    let mut all = Vec::new();
    noted.drain_into(&mut all);
    all.sort_by_key(|note| entity(note).index_u32());
    all
}
