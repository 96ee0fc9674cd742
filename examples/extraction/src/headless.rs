//! Apps without a window.

use std::{thread, time::Instant};

use bevy::{
    ecs::schedule::SingleThreadedExecutor, mesh::MeshPlugin, prelude::*, state::app::StatesPlugin,
    time::TimeUpdateStrategy,
};

use crate::{
    items::Items,
    level::{self, Level},
    rules::{self, RoundPlan, TICK},
};

/// What physics needs of Bevy. Task pools are global, so their size only counts where no app has come before.
pub(crate) fn engine(app: &mut App) {
    let one_thread = TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(1) };
    let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
    app.add_plugins((MinimalPlugins.set(one_thread), TransformPlugin, assets, MeshPlugin));
}

/// An app with the rules and whatever `add` adds, ready to be updated. It keeps real time.
pub fn app(level: Level, add: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins(engine).add_plugins((StatesPlugin, rules::plugin)).insert_resource(level);
    add(&mut app);
    app.finish();
    app.cleanup();
    use_one_thread(&mut app);
    app
}

/// Runs an app's systems one after another. They are many and small, so handing them between threads
/// costs more than they do.
pub fn use_one_thread(app: &mut App) {
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

/// Updates an app once in each tick of real time, until `outcome` has one.
pub fn run_until<T>(app: &mut App, mut outcome: impl FnMut(&mut World) -> Option<T>) -> T {
    let mut due = Instant::now();
    loop {
        app.update();
        if let Some(outcome) = outcome(app.world_mut()) {
            return outcome;
        }
        // After a delay, the fixed clock catches up by itself.
        due = (due + TICK).max(Instant::now());
        thread::sleep(due.saturating_duration_since(Instant::now()));
    }
}

/// Makes each update of `app` last one tick, however long it really takes.
pub fn tick_by_tick(app: &mut App) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK));
}

/// A round on the game's own planet, of which each update is one tick. Returns the players too.
pub fn round(items: &Items, plan: &RoundPlan) -> (App, Vec<Entity>) {
    let mut app = app(Level::ruins(), tick_by_tick);
    level::spawn(app.world_mut());
    let (_, players) = rules::start_round(app.world_mut(), items, plan);
    // The first update has no length.
    app.update();
    (app, players)
}
