//! The plugin, and the order of gravity's systems in a tick.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{
    FloatingOrigin, add_collision,
    avian_compat::{self, InterpolatedTranslation, StepSystems},
};
use planetwalk_core::{
    PhysicsStep, PoseLayers, PreStepSystems, install,
    relocation::add_relocator,
    rollback::{RollbackRole, StateRegistry, register_body_state},
    saves::{SavedType, add_describer},
    settings::{RegisterTunable, validate},
    stage, trigger_events,
};

use crate::{
    FieldMotion, GravityField, GravitySystems, KeplerOrbit, LocalGravity, OrbitClock,
    bodies::{
        acceleration, carrier_motion, gravity_scale, interpolation, local_gravity,
        long_steps::{self, LongSteps},
        reaction,
        stowed_cargo::{self, StowedCargo},
    },
    field::{keep_awake, placement, validation},
    orbit::{edits, move_bodies, resolve_orbits, spawn, target_poses, teleport},
};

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

/// Registers the components in which gravity keeps state from one tick to the next.
pub fn register_state(registry: &mut impl StateRegistry) {
    registry
        .state::<LocalGravity>(RollbackRole::Local)
        .relocated()
        .saved(SavedType::required("gravity"));
    registry
        .state::<FieldMotion>(RollbackRole::Local)
        .relocated()
        .saved(SavedType::required("field motion"));
    registry.state::<OrbitClock>(RollbackRole::Shared);
}

impl Plugin for PlanetGravityPlugin {
    fn build(&self, app: &mut App) {
        // The plugin may be added more than once, and each observer must run only once.
        if !app.world().contains_resource::<placement::PlacedFields>() {
            app.add_observer(placement::on_field_inserted)
                .add_observer(placement::on_field_removed)
                .add_observer(spawn::on_orbit_added);
        }
        app.init_resource::<placement::PlacedFields>()
            .init_resource::<resolve_orbits::OrbitTracks>()
            .init_resource::<edits::OrbitEdits>()
            .init_resource::<reaction::Reactions>()
            .init_resource::<LongSteps>()
            .init_resource::<StowedCargo>()
            .init_resource::<placement::BodiesOnRails>()
            .init_resource::<target_poses::OrbitTargets>()
            .register_tunable::<GravityField>("Gravity")
            .register_tunable::<KeplerOrbit>("Gravity")
            .register_tunable::<FloatingOrigin>("Gravity");
        add_relocator::<placement::PlacedFields>(app, placement::PlacedFields::relocate);
        add_describer(app, |it: &KeplerOrbit| {
            [
                ("orbit radius", it.radius),
                ("orbit eccentricity", it.eccentricity),
                ("orbit phase", it.phase),
                ("orbit tilt", it.axis.angle_between(Vec3::Y)),
            ]
        });
        add_describer(app, |it: &GravityField| {
            [("field strength", it.strength), ("field surface", it.surface)]
        });
        register_body_state(app);
        register_state(app);
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            add_collision(app, schedule);
            avian_compat::add_pair_suppression(app);
            let has_orbits = || any_with_component::<KeplerOrbit>;
            let is_fixed_schedule = avian_compat::is_fixed_schedule(schedule);
            let stages = (
                edits::record_positions_before_skip
                    .run_if(has_orbits())
                    .in_set(PhysicsSystems::First)
                    .ambiguous_with_all(),
                stage(
                    app,
                    (
                        validate::<KeplerOrbit>,
                        target_poses::find_orbit_targets,
                        edits::read_orbit_edits,
                        target_poses::find_orbit_targets
                            .run_if(|edits: Res<edits::OrbitEdits>| edits.has_rephased),
                        teleport::find_teleports.pipe(teleport::apply_teleports),
                        move_bodies::set_orbit_velocities.run_if(PhysicsStep::is_taken),
                    ),
                )
                .run_if(has_orbits().or_else(target_poses::has_targets))
                .in_set(GravitySystems::Orbits),
                stage(
                    app,
                    (
                        (
                            validation::repair_fields,
                            validation::warn_of_colliders_without_body,
                            keep_awake::keep_carriers_awake,
                            carrier_motion::measure_field_motion.run_if(PhysicsStep::is_taken),
                            placement::place_fields,
                        )
                            .chain()
                            .run_if(placement::has_fields),
                        avian_compat::reset_teleported_interpolation,
                    ),
                )
                .run_if(
                    any_with_component::<InterpolatedTranslation>.or_else(placement::has_fields),
                )
                .in_set(GravitySystems::PlaceFields),
                stage(
                    app,
                    (
                        local_gravity::insert_local_gravity,
                        local_gravity::sample_local_gravity,
                        (reaction::find_reactions, reaction::apply_reactions)
                            .chain()
                            .run_if(reaction::has_dynamic_sources),
                        interpolation::spread_interpolation.run_if(move || is_fixed_schedule),
                    ),
                )
                .run_if(local_gravity::has_receivers.or_else(has_orbits()))
                .in_set(GravitySystems::Sample),
                stage(
                    app,
                    (
                        stowed_cargo::follow_ships.run_if(StowedCargo::exists),
                        move_bodies::snap_to_orbits.run_if(has_orbits()),
                        placement::place_fields,
                    ),
                )
                .run_if(placement::has_fields.or_else(has_orbits()))
                .in_set(GravitySystems::FollowCarriers),
                trigger_events(GravitySystems::Events),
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
            // Gravity is applied inside avian's step, so that a body woken by a contact never feels the wrong gravity.
            .add_systems(
                PhysicsSchedule,
                (
                    gravity_scale::repair_gravity_scales.run_if(any_with_component::<GravityScale>),
                    acceleration::apply_gravity.run_if(any_with_component::<LocalGravity>),
                )
                    .in_set(StepSystems::Begin)
                    .ambiguous_with_all(),
            )
            .add_systems(
                PhysicsSchedule,
                (
                    (long_steps::plan_long_steps, long_steps::suppress_expected_pairs)
                        .chain()
                        .in_set(NarrowPhaseSystems::First),
                    (long_steps::begin_long_steps, stowed_cargo::stow).in_set(StepSystems::Begin),
                    long_steps::end_long_steps.in_set(StepSystems::End),
                )
                    .run_if(LongSteps::is_long)
                    .ambiguous_with_all(),
            );
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
