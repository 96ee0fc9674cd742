//! Counts the heap allocations of the library's stages in a tick, for few bodies and for many.
//!
//! It is a program of its own because counting would slow the timed races.

use std::alloc::System;

use bevy::{
    ecs::{
        error::ErrorHandler,
        schedule::{FixedBitSet, SingleThreadedExecutor, SystemExecutor, SystemSchedule},
    },
    prelude::*,
};
use planetwalk_bench::{race::WARM_UP, scalable_scenes};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[derive(Resource, Default)]
struct InStages(usize);

fn allocations() -> usize {
    HEAP.stats().allocations + HEAP.stats().reallocations
}

/// Runs a stage as usual, and counts. A stage is exclusive, so nothing else allocates meanwhile.
struct Counting(SingleThreadedExecutor);

impl SystemExecutor for Counting {
    fn init(&mut self, schedule: &SystemSchedule) {
        self.0.init(schedule);
    }

    fn run(
        &mut self,
        schedule: &mut SystemSchedule,
        world: &mut World,
        skip: Option<&FixedBitSet>,
        on_error: ErrorHandler,
    ) {
        let before = allocations();
        self.0.run(schedule, world, skip, on_error);
        world.resource_mut::<InStages>().0 += allocations() - before;
    }

    fn set_apply_final_deferred(&mut self, applies: bool) {
        self.0.set_apply_final_deferred(applies);
    }
}

fn main() {
    println!("| Scene | Bodies | Median allocations in a tick: our stages | The whole app |");
    println!("|---|--:|--:|--:|");
    for (name, set_up) in scalable_scenes() {
        for count in [400, 4000] {
            let mut app = set_up(count).app;
            for (label, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
                if format!("{label:?}").starts_with("Stage(") {
                    schedule.set_executor(Counting(SingleThreadedExecutor::new()));
                }
            }
            let tick = |_| {
                app.insert_resource(InStages(0));
                let before = allocations();
                app.update();
                (app.world().resource::<InStages>().0, allocations() - before)
            };
            let (ours, all): (Vec<_>, Vec<_>) = (0..5 * WARM_UP).map(tick).unzip();
            let [ours, all] = [ours, all].map(|mut counts| {
                *counts[4 * WARM_UP as usize..].select_nth_unstable(WARM_UP as usize / 2).1
            });
            println!("| {name} | {count} | {ours} | {all} |");
        }
    }
}
