//! Where navigation runs, and what it registers.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    PhysicsStep, PreStepSystems, ReplayingTicks, install, require_plugin,
    rollback::{RollbackRole, StateRegistry},
    settings::{RegisterTunable, validate},
    stage,
};
use planetwalk_gravity::GravitySystems;
use planetwalk_movement::{WalkerPlugin, WalkerSystems};

use crate::{maps::Maps, *};

/// Bakes each [`NavArea`], and walks each [`Navigator`] to its goal. Brings the walker plugin.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_navigation::*};
/// # let mut app = App::new();
/// app.add_plugins(NavigationPlugin);
/// app.world_mut().spawn(NavArea::sphere(45.0));
/// app.world_mut().spawn((Navigator::to(vec3(0.0, -30.0, 0.0)), Transform::from_xyz(0.0, 31.0, 0.0)));
/// ```
#[derive(Default)]
pub struct NavigationPlugin;

/// The stages of navigation.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_navigation::*};
/// # let mut app = App::new();
/// fn run_when_far(mut walkers: Query<(&NavigatorState, &mut WalkIntent)>) { /* … */ }
/// let before_the_walker = run_when_far.after(NavigationSystems::Steer).before(WalkerSystems::Plan);
/// app.add_systems(FixedPostUpdate, before_the_walker);
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NavigationSystems {
    /// In `PreUpdate`: does a frame's share of the bakes.
    Bake,
    /// In avian's schedule, before `WalkerSystems::Plan`: searches, writes intents and triggers events.
    Steer,
}

/// Lists what a navigator keeps from tick to tick.
pub fn register_state(registry: &mut impl StateRegistry) {
    registry.state::<Navigator>(RollbackRole::Shared);
    registry.state::<NavigatorState>(RollbackRole::Shared);
}

fn has_areas(areas: Query<(), With<NavArea>>, maps: Res<Maps>) -> bool {
    !areas.is_empty() || !maps.frames.is_empty()
}

impl Plugin for NavigationPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, WalkerPlugin);
        if !app.world().contains_resource::<Maps>() {
            app.init_resource::<Maps>()
                .init_resource::<NavBudget>()
                .add_observer(bake::forget_area)
                .add_observer(steer::anchor_anew)
                .add_observer(steer::stop_walking);
        }
        register_state(app);
        app.register_type::<(NavArea, NavAreaStatus, NavCost, NavLink, Navigator, NavigatorState)>(
        )
        .register_tunable::<NavigatorSettings>("Walker");
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            let steering =
                (validate::<NavigatorSettings>, steer::read_goals, steer::plan_ways, steer::steer);
            let steering = steering.chain().run_if(any_with_component::<Navigator>);
            let surveying = (bake::hire_bakers, bake::survey_areas)
                .chain()
                .run_if(not(resource_exists::<ReplayingTicks>));
            let stages = (
                stage(app, (maps::refresh_maps.run_if(has_areas), steering))
                    .run_if(
                        PhysicsStep::is_taken
                            .and_then(has_areas.or_else(any_with_component::<Navigator>)),
                    )
                    .in_set(NavigationSystems::Steer)
                    .in_set(PreStepSystems::Characters)
                    .after(GravitySystems::Sample)
                    .before(WalkerSystems::Plan),
                // Again after the step, so that a game's questions are answered where the areas now are.
                stage(app, (surveying, maps::refresh_maps))
                    .run_if(has_areas)
                    .after(WalkerSystems::Pose)
                    .before(PhysicsSystems::Writeback),
            );
            let baking = bake::advance_bakes.run_if(any_with_component::<NavArea>);
            app.add_systems(schedule, stages.ambiguous_with_all()).add_systems(
                PreUpdate,
                baking.in_set(NavigationSystems::Bake).ambiguous_with_all(),
            );
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
