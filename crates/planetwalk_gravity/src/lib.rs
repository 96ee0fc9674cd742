//! Gravity fields of any shape for avian. See [`PlanetGravityPlugin`].

mod field;
mod index;
mod local;
mod mesh;
mod mistakes;
mod motion;
mod placement;
mod pull;
mod reaction;
mod region;
mod sample;
mod sampler;
mod slabs;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    Movers, PoseLayers, Step,
    engine::StepSystems,
    install,
    register::{RegisterTunable, RollbackList, RollbackRole, list_body_state},
    stage,
};

pub use field::{CustomGravity, GravityBlend, GravityFalloff, GravityField, GravityShape};
pub use local::{LocalGravity, RulingFieldChanged};
pub use motion::FieldMotion;
pub use region::GravityRegion;
pub use sample::{FieldSample, GravitySample, SamplePoint};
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
    /// After `PhysicsSystems::Prepare`: reads the fields' settings and poses for the
    /// [`GravitySampler`].
    PlaceFields,
    /// Next: updates each [`LocalGravity`], and wakes the bodies whose gravity changed.
    Sample,
    /// After `PhysicsSystems::StepSimulation`: moves the fields to where the step took them.
    FollowCarriers,
    /// In `PhysicsSystems::Last`: triggers [`RulingFieldChanged`].
    Events,
}

/// Lists what gravity keeps from tick to tick.
pub fn list_state(list: &mut impl RollbackList) {
    list.roll_back::<LocalGravity>(RollbackRole::Local);
    list.roll_back::<FieldMotion>(RollbackRole::Local);
}

impl Plugin for PlanetGravityPlugin {
    fn build(&self, app: &mut App) {
        if !app.world().contains_resource::<placement::PlacedFields>() {
            app.add_observer(placement::notice_new_field)
                .add_observer(placement::notice_lost_field);
        }
        app.init_resource::<placement::PlacedFields>()
            .init_resource::<local::FieldChanges>()
            .init_resource::<reaction::Reactions>()
            .register_type::<(FieldMotion, LocalGravity)>()
            .register_tunable::<GravityField>("Gravity");
        list_body_state(app);
        list_state(app);
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            let measure = placement::measure_motion.run_if(Step::is_taken);
            let stages = (
                stage(
                    app,
                    (
                        mistakes::repair_fields,
                        mistakes::warn_of_bodiless_ground,
                        placement::keep_carriers_moving,
                        measure,
                        placement::place_fields,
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
                    ),
                )
                .in_set(GravitySystems::Sample),
                stage(app, placement::place_fields).in_set(GravitySystems::FollowCarriers),
                stage(app, local::announce_changes).in_set(GravitySystems::Events),
            );
            app.configure_sets(
                schedule,
                (
                    (GravitySystems::PlaceFields, GravitySystems::Sample.run_if(Step::is_taken))
                        .chain()
                        .after(PhysicsSystems::Prepare)
                        .before(Movers::Filter),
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
