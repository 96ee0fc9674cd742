//! Tells a game's writes to a physics component from avian's own.
//!
//! **Works around:** avian's step marks every moving body's `Position` and velocity as changed, so `Changed` can't
//! show that the game wrote one. Only a change after `LastPhysicsTick` is the game's.
//!
//! **Can go when** avian reports teleports and velocity writes itself.

use avian3d::schedule::LastPhysicsTick;
use bevy::{
    ecs::{
        change_detection::Tick,
        system::{SystemChangeTick, SystemParam},
    },
    prelude::*,
};

/// The writes to components that were made since avian's latest step.
#[derive(SystemParam)]
pub struct ExternalEdits<'w> {
    last_step: Res<'w, LastPhysicsTick>,
    ticks: SystemChangeTick,
}

impl ExternalEdits<'_> {
    /// Whether `component` was written since avian's latest step.
    pub fn contains(&self, component: &impl DetectChanges) -> bool {
        component.last_changed().is_newer_than(self.last_step.0, self.ticks.this_run())
    }

    /// Sets `component` as if avian's latest step had written it, so that neither avian nor this library mistakes the
    /// change for an edit by the game.
    ///
    /// This matters for `Position`: if that looked edited, avian would ignore what the game writes to `Transform`
    /// before the next step.
    #[inline]
    pub fn set_as_stepped<T: PartialEq>(&self, mut component: Mut<T>, value: T) {
        if *component != value {
            *component.bypass_change_detection() = value;
            component.set_last_changed(self.last_step.0);
        }
    }
}

/// The change tick of avian's latest step, for code that has the whole world.
pub fn last_step(world: &World) -> Tick {
    world.get_resource::<LastPhysicsTick>().map_or(Tick::new(0), |tick| tick.0)
}
