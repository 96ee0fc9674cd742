//! The system sets that a game orders its own systems against.

use bevy::prelude::*;

/// The stages of gravity in a tick, in order. All run in avian's schedule, `FixedPostUpdate` by default.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*};
/// # let mut app = App::new();
/// fn tumble(bodies: Query<&LocalGravity>) { /* … */ }
/// app.add_systems(FixedPostUpdate, tumble.after(GravitySystems::Sample));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GravitySystems {
    /// Gives the body of each [`KeplerOrbit`](crate::KeplerOrbit) its velocity for this tick. Runs after
    /// `PhysicsSystems::Prepare`.
    Orbits,
    /// Reads the fields' settings and poses for the [`GravitySampler`](crate::GravitySampler).
    PlaceFields,
    /// Updates each [`LocalGravity`](crate::LocalGravity), and wakes the bodies whose gravity changed.
    Sample,
    /// Moves the fields to where the physics step took their rigid bodies. Runs after
    /// `PhysicsSystems::StepSimulation`.
    FollowCarriers,
    /// Triggers [`RulingFieldChanged`](crate::RulingFieldChanged). Runs in `PhysicsSystems::Last`.
    Events,
}
