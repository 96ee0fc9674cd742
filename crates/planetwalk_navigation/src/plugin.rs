//! Registers navigation's types and schedules its systems.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    PhysicsStep, PreStepSystems, ReplayingTicks, install,
    relocation::add_relocator,
    require_plugin,
    rollback::{RollbackRole, StateRegistry},
    saves::{SavedType, add_describer},
    settings::{RegisterTunable, validate},
    stage, trigger_events,
};
use planetwalk_gravity::GravitySystems;
use planetwalk_movement::{WalkerPlugin, WalkerSystems};

use crate::{
    NavArea, NavAreaStatus, NavBudget, NavCost, NavLink, NavigationSystems, Navigator,
    NavigatorSettings, NavigatorState, bake,
    map::{NavMap, update_nav_map},
    steering,
};

/// Adds pathfinding: bakes a navigation graph for each [`NavArea`], and steers each [`Navigator`] agent to its goal.
/// Adds the walker plugin if that is missing.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_navigation::*};
/// # let mut app = App::new();
/// app.add_plugins(NavigationPlugin);
/// app.world_mut().spawn(NavArea::sphere(45.0));
/// app.world_mut().spawn((Navigator::to(vec3(0.0, -30.0, 0.0)), Transform::from_xyz(0.0, 31.0, 0.0)));
/// ```
#[derive(Default)]
#[doc(alias("pathfinding", "navmesh"))]
pub struct NavigationPlugin;

/// Registers the components that a navigator keeps from tick to tick, for reflection and rollback.
pub fn register_state(registry: &mut impl StateRegistry) {
    registry
        .state::<Navigator>(RollbackRole::Shared)
        .relocated()
        .saved(SavedType::optional("navigator"));
    registry.state::<NavigatorState>(RollbackRole::Shared).relocated().saved(SavedType {
        checked: NavigatorState::loaded,
        ..SavedType::required("navigator state")
    });
}

/// A run condition: an area exists, or the map still lists one that has been removed.
fn has_areas(areas: Query<(), With<NavArea>>, map: Res<NavMap>) -> bool {
    !areas.is_empty() || !map.areas.is_empty()
}

impl Plugin for NavigationPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, WalkerPlugin);
        // The plugin may be added more than once, but its observers must not be.
        if !app.world().contains_resource::<NavMap>() {
            app.init_resource::<NavMap>()
                .init_resource::<NavBudget>()
                .add_observer(bake::clean_up_removed_area)
                .add_observer(steering::reset_target_on_insert)
                .add_observer(steering::stop_on_remove);
        }
        add_describer(app, |it: &NavArea| {
            [("navigation area", it.shape.depth(Vec3::ZERO)), ("agent radius", it.walker.radius)]
        });
        register_state(app);
        add_relocator::<NavMap>(app, NavMap::relocate);
        app.register_type::<(NavArea, NavAreaStatus, NavCost, NavLink)>()
            .register_tunable::<NavigatorSettings>("Walker");
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            let navigate = (
                validate::<NavigatorSettings>,
                steering::update_goals,
                steering::process_path_requests,
                steering::steer_navigators,
            )
                .chain()
                .run_if(any_with_component::<Navigator>);
            let before_step = (
                update_nav_map.run_if(has_areas),
                navigate,
                trigger_events(NavigationSystems::Steer),
            );
            let start_bakes = (bake::insert_bake_state, bake::start_bakes)
                .chain()
                .run_if(not(resource_exists::<ReplayingTicks>));
            let stages = (
                stage(app, before_step)
                    .run_if(
                        PhysicsStep::is_taken
                            .and_then(has_areas.or_else(any_with_component::<Navigator>)),
                    )
                    .in_set(NavigationSystems::Steer)
                    .in_set(PreStepSystems::Characters)
                    .after(GravitySystems::Sample)
                    .before(WalkerSystems::Plan),
                // The map is updated again after the physics step, so that `NavQuery` sees the areas' new poses.
                stage(app, (start_bakes, update_nav_map))
                    .run_if(has_areas)
                    .after(WalkerSystems::Pose)
                    .before(PhysicsSystems::Writeback),
            );
            let advance_bakes = bake::advance_bakes.run_if(any_with_component::<NavArea>);
            app.add_systems(schedule, stages.ambiguous_with_all()).add_systems(
                PreUpdate,
                advance_bakes.in_set(NavigationSystems::Bake).ambiguous_with_all(),
            );
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
