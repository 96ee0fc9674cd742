//! Runs one bake a little at a time.
//!
//! The bake is written as an `async` function only so that it can pause anywhere, with its local variables intact. No
//! executor or thread is involved: each frame polls it once, and it returns when that frame's budget is spent.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use avian3d::prelude::*;
use bevy::platform::cell::SyncCell;

use super::{error::NavBakeError, steps::bake};
use crate::{
    NavArea,
    graph::{BakeScene, Chunks, Graph, Work},
};

type BakeResult = Result<Graph, NavBakeError>;

/// A bake in progress.
pub(super) struct BakeJob {
    /// The settings that are being baked.
    pub area: NavArea,
    pub work: Arc<Work>,
    future: SyncCell<Pin<Box<dyn Future<Output = BakeResult> + Send>>>,
}

impl BakeJob {
    /// Starts to bake the whole scene.
    pub fn full(scene: BakeScene) -> Self {
        Self::partial(scene, Chunks::default(), Vec::new())
    }

    /// Starts to rebake the previous graph's `chunks` around `changed_regions`. With no regions, bakes everything.
    pub fn partial(scene: BakeScene, chunks: Chunks, changed_regions: Vec<ColliderAabb>) -> Self {
        let (area, work) = (scene.area.clone(), Arc::new(Work::default()));
        let shared = work.clone();
        let future = async move { bake(scene, chunks, changed_regions, &shared).await };
        Self { area, work, future: SyncCell::new(Box::pin(future)) }
    }

    /// Works until the bake has ended, or `budget` more units are spent. A job that has ended must be dropped.
    pub fn advance(&mut self, budget: u64) -> Poll<BakeResult> {
        self.work.allow(budget);
        self.future.get().as_mut().poll(&mut Context::from_waker(Waker::noop()))
    }
}
