//! Gravity fields of any shape for avian. See [`PlanetGravityPlugin`].

mod awake;
mod below;
mod blend;
mod field;
mod freefall;
mod index;
mod influence;
mod local;
mod mesh;
mod mistakes;
mod motion;
mod orbit;
mod path;
mod placement;
mod pull;
mod reaction;
mod region;
mod riders;
mod sample;
mod sampler;
mod seams;
mod slabs;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::add_collision;
use planetwalk_collision::avian_compat::{self, StepSystems};
use planetwalk_core::{
    PhysicsStep, PoseLayers, PreStepSystems, install,
    rollback::{RollbackRole, StateRegistry, register_body_state},
    settings::{RegisterTunable, validate},
    stage,
};

use crate::orbit::{drive, jumps};

pub use field::{CustomGravity, GravityBlend, GravityFalloff, GravityField, GravityShape};
pub use local::{LocalGravity, RulingFieldChanged};
pub use motion::FieldMotion;
pub use orbit::{KeplerOrbit, OrbitClock};
pub use path::{BodyPath, BodyPathHit, BodyPathPoint, BodyPredictor, PathFrame};
pub use region::{CustomRegion, GravityRegion};
pub use sample::{FieldSample, GravitySample, SamplePoint};
#[doc(hidden)]
pub use sampler::FrozenGravity;
pub use sampler::GravitySampler;

/// Makes every [`GravityField`] pull on walkers and dynamic bodies.
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_gravity::*};
/// # let mut app = App::new();
/// app.add_plugins(PlanetGravityPlugin);
/// app.world_mut().spawn((
///     RigidBody::Static,
///     Collider::sphere(30.0),
///     GravityField::planet(30.0, 9.81),
/// ));
/// ```
#[derive(Default)]
pub struct PlanetGravityPlugin;

/// The stages of gravity. All run in avian's schedule, `FixedPostUpdate` by default.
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
    /// After `PhysicsSystems::Prepare`: gives each [`KeplerOrbit`]'s body its velocity for this tick.
    Orbits,
    /// Reads the fields' settings and poses for the [`GravitySampler`].
    PlaceFields,
    /// Next: updates each [`LocalGravity`], and wakes the bodies whose gravity changed.
    Sample,
    /// After `PhysicsSystems::StepSimulation`: moves the fields to where the step took them.
    FollowCarriers,
    /// In `PhysicsSystems::Last`: triggers [`RulingFieldChanged`].
    Events,
}

/// Lists what gravity keeps from tick to tick.
pub fn register_state(registry: &mut impl StateRegistry) {
    registry.state::<LocalGravity>(RollbackRole::Local);
    registry.state::<FieldMotion>(RollbackRole::Local);
    registry.state::<OrbitClock>(RollbackRole::Shared);
}

impl Plugin for PlanetGravityPlugin {
    fn build(&self, app: &mut App) {
        if !app.world().contains_resource::<placement::PlacedFields>() {
            app.add_observer(placement::notice_new_field)
                .add_observer(placement::notice_lost_field)
                .add_observer(jumps::notice_new_orbit);
        }
        app.init_resource::<placement::PlacedFields>()
            .init_resource::<local::FieldChanges>()
            .init_resource::<reaction::Reactions>()
            .init_resource::<placement::OnRails>()
            .init_resource::<drive::Berths>()
            .register_type::<(FieldMotion, LocalGravity, OrbitClock)>()
            .register_tunable::<GravityField>("Gravity")
            .register_tunable::<KeplerOrbit>("Gravity");
        register_body_state(app);
        register_state(app);
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            add_collision(app, schedule);
            let measure = motion::measure_motion.run_if(PhysicsStep::is_taken);
            let has_orbits = || any_with_component::<KeplerOrbit>;
            let are_ticks_fixed = avian_compat::is_fixed_schedule(schedule);
            let stages = (
                stage(
                    app,
                    (
                        validate::<KeplerOrbit>,
                        drive::find_berths,
                        jumps::take_berths.pipe(jumps::restart_fields),
                        drive::set_off.run_if(PhysicsStep::is_taken),
                    ),
                )
                .run_if(has_orbits().or_else(drive::has_leftovers))
                .in_set(GravitySystems::Orbits),
                stage(
                    app,
                    (
                        mistakes::repair_fields,
                        mistakes::warn_of_bodiless_ground,
                        awake::keep_carriers_moving,
                        measure,
                        placement::place_fields,
                        avian_compat::reset_teleported_interpolation,
                    ),
                )
                .in_set(GravitySystems::PlaceFields),
                stage(
                    app,
                    (
                        local::equip_dynamic_bodies,
                        local::sample_local_gravity,
                        reaction::find_reactions,
                        reaction::apply_reactions,
                        riders::ease_riders.run_if(move || are_ticks_fixed),
                    ),
                )
                .in_set(GravitySystems::Sample),
                stage(app, (drive::undo_rounding.run_if(has_orbits()), placement::place_fields))
                    .in_set(GravitySystems::FollowCarriers),
                stage(app, local::announce_changes).in_set(GravitySystems::Events),
            );
            app.configure_sets(
                schedule,
                (
                    (
                        GravitySystems::Orbits,
                        GravitySystems::PlaceFields,
                        GravitySystems::Sample.run_if(PhysicsStep::is_taken),
                    )
                        .chain()
                        .after(PhysicsSystems::Prepare)
                        .before(PreStepSystems::ExpandAabbs),
                    GravitySystems::FollowCarriers
                        .after(PhysicsSystems::StepSimulation)
                        .before(PhysicsSystems::Writeback),
                    GravitySystems::Events.in_set(PhysicsSystems::Last).before(PoseLayers::Ride),
                ),
            )
            .add_systems(schedule, stages)
            // Inside the step, so that a body woken by a contact never feels the wrong gravity.
            .add_systems(
                PhysicsSchedule,
                local::pull_dynamic_bodies.in_set(StepSystems::Begin).ambiguous_with_all(),
            );
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
