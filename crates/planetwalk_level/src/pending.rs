//! The result of work that runs on another thread.

use std::sync::{Arc, OnceLock};

use bevy::tasks::{ConditionalSendFuture, TaskPool};

/// Empty until its task has finished. Unlike a `Task`, it can be shared and read many times.
pub(crate) type Pending<T> = Arc<OnceLock<T>>;

/// Starts `work` on `pool`.
pub(crate) fn start<T: Send + Sync + 'static>(
    pool: &TaskPool,
    work: impl ConditionalSendFuture<Output = T> + 'static,
) -> Pending<T> {
    let pending = Pending::default();
    let result = pending.clone();
    pool.spawn(async move { _ = result.set(work.await) }).detach();
    pending
}
