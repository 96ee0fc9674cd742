//! Saves pictures. Software rendering is slow, so nothing is drawn between them.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
    time::Duration,
};

use bevy::{
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        render_resource::PipelineCache,
        view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk},
    },
    time::TimeUpdateStrategy,
};

use super::Tour;

/// Meshes, fonts and shadow maps take a few frames to arrive.
const SETTLING_FRAMES: u32 = 3;

/// For how many frames no pipeline has been compiling.
#[derive(Resource, Clone, Default)]
struct CalmFrames(Arc<AtomicU32>);

pub(super) fn install(app: &mut App) {
    let calm = CalmFrames::default();
    app.insert_resource(calm.clone());
    let count = move |cache: Res<PipelineCache>| {
        let is_calm = cache.waiting_pipelines().next().is_none();
        calm.0
            .store(if is_calm { calm.0.load(Ordering::Relaxed) + 1 } else { 0 }, Ordering::Relaxed);
    };
    if let Some(render) = app.get_sub_app_mut(RenderApp) {
        render.add_systems(Render, count.in_set(RenderSystems::Cleanup));
    }
}

pub(super) fn set_drawing(world: &mut World, is_drawing: bool) {
    for mut camera in world.query::<&mut Camera>().iter_mut(world) {
        camera.is_active = is_drawing;
    }
}

impl Tour {
    /// Stops the clock, and saves what is on the screen under a number and this name.
    pub fn picture(&mut self, name: &str) -> &mut Self {
        self.pictures += 1;
        if super::is_small() && self.pictures % 5 != 3 {
            return self;
        }
        let path = self.folder.join(format!("{:02}_{name}.png", self.pictures));
        let (mut is_asked, is_saved) = (false, Arc::new(AtomicBool::new(false)));
        self.then(|world| world.resource::<CalmFrames>().0.store(0, Ordering::Relaxed));
        self.until(name, 30.0, move |world| {
            if is_saved.load(Ordering::Relaxed) {
                return true;
            }
            world.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
            set_drawing(world, !is_asked);
            if !is_asked
                && world.resource::<CalmFrames>().0.load(Ordering::Relaxed) >= SETTLING_FRAMES
            {
                is_asked = true;
                let is_saved = is_saved.clone();
                let note = move |_: On<ScreenshotCaptured>| is_saved.store(true, Ordering::Relaxed);
                world
                    .spawn(Screenshot::primary_window())
                    .observe(save_to_disk(path.clone()))
                    .observe(note);
            }
            false
        })
    }
}
