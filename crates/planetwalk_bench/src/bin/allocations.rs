//! Counts heap allocations in a tick, apart from avian's step, for few bodies and for many.
//!
//! It is a program of its own because counting would slow the timed races.

use std::alloc::System;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_bench::{race::WARM_UP, scalable_scenes};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[derive(Resource, Default)]
struct InAvian(i64);

fn allocations() -> i64 {
    (HEAP.stats().allocations + HEAP.stats().reallocations) as i64
}

fn main() {
    println!("| Scene | Bodies | Median allocations in a tick |\n|---|--:|--:|");
    for (name, set_up) in scalable_scenes() {
        for count in [400, 4000] {
            let mut app = set_up(count).app;
            let enter = |mut count: ResMut<InAvian>| count.0 = allocations();
            let leave = |mut count: ResMut<InAvian>| count.0 = allocations() - count.0;
            app.init_resource::<InAvian>().add_systems(
                PhysicsSchedule,
                (enter.before(PhysicsStepSystems::First), leave.after(PhysicsStepSystems::Last))
                    .ambiguous_with_all(),
            );
            let tick = |_| {
                let before = allocations();
                app.update();
                allocations() - before - app.world().resource::<InAvian>().0
            };
            let mut counts =
                (0..2 * WARM_UP).map(tick).collect::<Vec<_>>().split_off(WARM_UP as usize);
            counts.sort_unstable();
            println!("| {name} | {count} | {} |", counts[counts.len() / 2]);
        }
    }
}
