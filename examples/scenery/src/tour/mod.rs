//! Plays a scripted route through the real input path on a fixed time step, and saves pictures.

mod devices;
mod film;
mod picture;

use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use bevy::{
    app::PluginGroupBuilder,
    log::{Level, LogPlugin, tracing, tracing_subscriber},
    prelude::*,
    time::{TimeSystems, TimeUpdateStrategy},
    window::{PresentMode, WindowResolution},
    winit::WinitSettings,
};

pub use devices::{Control, player};

const FRAME: Duration = Duration::from_micros(31_250);

/// A small tour checks every stop, but draws only one picture in five, and that at half the width.
fn is_small() -> bool {
    std::env::var_os("PLANETWALK_SMALL_TOUR").is_some()
}

/// Called once in each frame until it returns true.
type Action = Box<dyn FnMut(&mut World) -> bool + Send + Sync>;

struct Step {
    name: String,
    /// The game's seconds that it may still take.
    patience: f32,
    action: Action,
}

/// A route for the walker that has an input map. The app exits at its end, and fails if a step
/// was not completed in time or an error was logged.
#[derive(Resource)]
pub struct Tour {
    folder: PathBuf,
    steps: VecDeque<Step>,
    pictures: usize,
}

impl Tour {
    /// An empty route, whose pictures go to `folder`.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, steps: VecDeque::new(), pictures: 0 }
    }

    /// Bevy's plugins, set up for a tour.
    pub fn default_plugins() -> PluginGroupBuilder {
        let (width, height, scale) = if is_small() { (640, 360, 0.5) } else { (1280, 720, 1.0) };
        let window = Window {
            resolution: WindowResolution::new(width, height).with_scale_factor_override(scale),
            present_mode: PresentMode::AutoNoVsync,
            ..default()
        };
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: Some(window), ..default() })
            .set(LogPlugin { custom_layer: |_| Some(Box::new(ErrorWatch)), ..default() })
            .set(AssetPlugin { watch_for_changes_override: Some(false), ..default() });
        #[cfg(not(target_arch = "wasm32"))]
        let plugins =
            plugins.disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
        plugins
    }

    /// Has the app play the route.
    pub fn install(self, app: &mut App) {
        app.insert_resource(self).insert_resource(WinitSettings::continuous()).add_systems(
            First,
            (play, film::shoot.run_if(resource_exists::<film::Reel>)).chain().before(TimeSystems),
        );
        picture::install(app);
    }

    /// Goes on once `done` holds, which must be within `seconds`.
    pub fn until(
        &mut self,
        name: &str,
        seconds: f32,
        done: impl FnMut(&mut World) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.steps.push_back(Step {
            name: name.to_owned(),
            patience: seconds,
            action: Box::new(done),
        });
        self
    }

    /// Does something at once.
    pub fn then(&mut self, mut act: impl FnMut(&mut World) + Send + Sync + 'static) -> &mut Self {
        self.until("act", 0.0, move |world| {
            act(world);
            true
        })
    }

    /// Lets the game run.
    pub fn wait(&mut self, seconds: f32) -> &mut Self {
        let mut frames = (seconds / FRAME.as_secs_f32()).ceil() as i32;
        self.until("wait", f32::INFINITY, move |_| {
            frames -= 1;
            frames < 0
        })
    }
}

fn play(world: &mut World) {
    world.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    picture::set_drawing(world, false);
    world.resource_scope(|world, mut tour: Mut<Tour>| {
        while let Some(step) = tour.steps.front_mut() {
            if ERROR_LOGGED.load(Ordering::Relaxed) {
                break;
            }
            if (step.action)(world) {
                tour.steps.pop_front();
                continue;
            }
            step.patience -= FRAME.as_secs_f32();
            if step.patience < 0.0 {
                let place = player(world)
                    .and_then(|player| world.get::<Transform>(player))
                    .map(|pose| pose.translation);
                error!("The tour is stuck at {place:?}, and did not get to: {}", step.name);
            }
            return;
        }
        world.write_message(if ERROR_LOGGED.load(Ordering::Relaxed) {
            AppExit::from_code(1)
        } else {
            AppExit::Success
        });
    });
}

static ERROR_LOGGED: AtomicBool = AtomicBool::new(false);

struct ErrorWatch;

impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for ErrorWatch {
    fn on_event(&self, event: &tracing::Event<'_>, _: tracing_subscriber::layer::Context<'_, S>) {
        ERROR_LOGGED.fetch_or(*event.metadata().level() == Level::ERROR, Ordering::Relaxed);
    }
}
