//! Which schedule the plugins run in, how they add their systems to it, and how long a tick is.

use std::any::TypeId;

use avian3d::prelude::*;
use bevy::{
    ecs::{
        schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor},
        system::ScheduleSystem,
    },
    platform::collections::HashSet,
    prelude::*,
};

use crate::{TickEvents, settings::warnings::Warned};

/// The schedule that the simulation runs in. It must be the one given to avian's
/// `PhysicsPlugins`, and without this resource it is avian's default, `FixedPostUpdate`.
///
/// `PlanetWalkPlugins::new` inserts it. Insert it yourself if you add plugins one by one. It is read
/// once, when the app starts.
///
/// ```no_run
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_core::PlanetWalkSchedule};
/// # let mut app = App::new();
/// app.add_plugins(PhysicsPlugins::new(PostUpdate));
/// app.insert_resource(PlanetWalkSchedule::new(PostUpdate));
/// ```
#[derive(Resource, Clone, Copy, Debug)]
pub struct PlanetWalkSchedule(InternedScheduleLabel);

impl PlanetWalkSchedule {
    /// Runs the simulation in `schedule`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self(schedule.intern())
    }
}

impl Default for PlanetWalkSchedule {
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

/// Insert this resource while you run past ticks again, as in a rollback, and remove it afterward.
///
/// Events such as `Footstep` and `Landed` are triggered again, since your rules may need them. But
/// footstep sounds and the camera's shake ignore them, and your own effects can do the same.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_core::ReplayingTicks};
/// # let mut app = App::new();
/// fn puff_dust() { /* … */ }
/// app.add_systems(FixedUpdate, puff_dust.run_if(not(resource_exists::<ReplayingTicks>)));
/// ```
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct ReplayingTicks;

/// The length of this tick's physics step.
#[derive(Resource, Default, Debug)]
pub struct PhysicsStep {
    /// The length in seconds. It follows the speed of `Time<Physics>`, and is zero while that is paused.
    pub seconds: f32,
}

impl PhysicsStep {
    /// A run condition: whether avian steps in this tick.
    pub fn is_taken(step: Res<Self>) -> bool {
        step.seconds > 0.0
    }
}

/// The order in which bodies are moved or pushed before avian's step.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PreStepSystems {
    /// Bounding boxes are expanded to cover the coming step, so that the queries after this find every body.
    ExpandAabbs,
    /// The game's collision hooks choose the pairs that don't collide in this tick.
    Hooks,
    /// One-way colliders choose what passes through them.
    OneWay,
    /// Kinematic characters move, and push what is in their way.
    Characters,
    /// Forces are applied to dynamic bodies.
    Forces,
    /// Bodies that sweep their own path move last, so that they feel all the pushes above.
    Projectiles,
}

/// Where the origin is shifted, or a game's own shift is noticed: first in each tick, before the fixed ticks of a frame,
/// and before poses are drawn.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OriginSystems;

#[derive(Resource, Default)]
struct Installed(HashSet<TypeId>);

/// Adds a plugin that another one depends on, unless the app has it already.
pub fn require_plugin<P: Plugin>(app: &mut App, plugin: P) {
    if !app.is_plugin_added::<P>() {
        app.add_plugins(plugin);
    }
}

/// Calls `add_systems` with the simulation's schedule, once however often the plugin `P` was added. If avian is
/// missing or runs in another schedule, logs an error instead.
///
/// Plugins call this from `finish`, so that the order in which they were added doesn't matter.
pub fn install<P: Plugin>(
    app: &mut App,
    add_systems: impl FnOnce(&mut App, InternedScheduleLabel),
) {
    let world = app.world_mut();
    if !world.get_resource_or_init::<Installed>().0.insert(TypeId::of::<P>()) {
        return;
    }
    let plugin = ShortName::of::<P>();
    if !world.contains_resource::<Time<Physics>>() {
        error!("{plugin} does nothing without physics: add avian's `PhysicsPlugins::default()`");
        return;
    }
    let schedule = world.get_resource_or_init::<PlanetWalkSchedule>().0;
    if !world.contains_resource::<PhysicsStep>() {
        let graph = world.resource::<Schedules>().get(schedule).map(Schedule::graph);
        if !graph.is_some_and(|graph| graph.system_sets.contains(PhysicsSystems::StepSimulation)) {
            error!(
                "{plugin} does nothing, because avian doesn't step in {schedule:?}: give the schedule \
                 of `PhysicsPlugins::new` to `PlanetWalkPlugins::new` or `PlanetWalkSchedule::new`"
            );
            return;
        }
        let measure = stage(app, measure_step).ambiguous_with_all();
        app.init_resource::<PhysicsStep>()
            .init_resource::<Warned>()
            .init_resource::<TickEvents>()
            .configure_sets(
                schedule,
                (
                    PreStepSystems::ExpandAabbs,
                    PreStepSystems::Hooks,
                    PreStepSystems::OneWay,
                    PreStepSystems::Characters,
                    PreStepSystems::Forces,
                    PreStepSystems::Projectiles,
                )
                    .chain()
                    .after(PhysicsSystems::Prepare)
                    .before(PhysicsSystems::StepSimulation),
            )
            .add_systems(schedule, measure.in_set(PhysicsSystems::First));
    }
    add_systems(app, schedule);
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Stage(usize);

/// Bundles systems that must run one after another into one exclusive system.
///
/// Bevy's multithreaded executor would hand each of them, and each sync point between them, from thread to thread.
/// That costs more than most of these systems do.
pub fn stage<M, S: IntoScheduleConfigs<ScheduleSystem, M>>(
    app: &mut App,
    systems: S,
) -> impl FnMut(&mut World) + use<M, S> {
    let label = Stage(app.world().resource::<Schedules>().iter().count()).intern();
    let mut schedule = Schedule::new(label);
    schedule.set_executor(SingleThreadedExecutor::new()).add_systems(systems.chain());
    app.add_schedule(schedule);
    move |world: &mut World| world.run_schedule(label)
}

fn measure_step(mut step: ResMut<PhysicsStep>, time: Res<Time>, physics: Res<Time<Physics>>) {
    // While paused, avian still steps by whatever the game last advanced its clock by, which is how single-stepping
    // works.
    let length = if physics.is_paused() {
        physics.delta()
    } else {
        time.delta().mul_f64(physics.relative_speed_f64())
    };
    step.seconds = length.as_secs_f32();
}
