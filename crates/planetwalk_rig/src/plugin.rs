//! The rig plugin.

use avian3d::prelude::*;
use bevy::{app::AnimationSystems, prelude::*};
use planetwalk_collision::avian_compat;
use planetwalk_core::{
    PhysicsStep, PoseLayers, ReplayingTicks, add_pose_layers, install,
    relocation::RegisterRelocate,
    require_plugin,
    settings::{RegisterTunable, validate},
    stage,
};
use planetwalk_movement::{WalkerPlugin, WalkerSystems};

use crate::{clock::FixedTicks, leg_ik::LegState, *};

/// Adds character animation: plays the clips of each `Locomotion`, runs inverse kinematics for each [`LegIk`], and
/// leans each [`SpineBone`].
///
/// These change only the rendered pose and the timing of a walker's footsteps. This plugin also adds the walker plugin.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_rig::*};
/// # let mut app = App::new();
/// app.add_plugins(RigPlugin);
/// let model = (LegIk::feet(["foot.L", "foot.R"]), Transform::from_xyz(0.0, -0.9, 0.0));
/// app.world_mut().spawn((Walker::default(), children![model]));
/// ```
#[derive(Default)]
pub struct RigPlugin;

impl Plugin for RigPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, WalkerPlugin);
        app.relocate_with_bodies::<LegState>()
            .register_type::<SpineBone>()
            .register_tunable::<LegIk>("Rigs");
        #[cfg(feature = "animation")]
        app.register_tunable::<Locomotion>("Rigs");
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            add_pose_layers(app);
            let has_legs = any_with_component::<leg_ik::LegState>;
            let has_spines = any_with_component::<spine::SpineState>;
            app.insert_resource(FixedTicks(avian_compat::is_fixed_schedule(schedule)))
                .configure_sets(
                    PostUpdate,
                    (
                        RigSystems::Clips
                            .run_if(has_legs)
                            .after(PhysicsSystems::Last)
                            .before(AnimationSystems)
                            .before(PoseLayers::Ride),
                        RigSystems::Legs.run_if(has_legs).in_set(PoseLayers::Legs),
                        RigSystems::Spine.run_if(has_spines).in_set(PoseLayers::Spine),
                    ),
                );
            leg_ik::count_hierarchy_edits(app);
            #[cfg(feature = "gltf")]
            let set_models_back = (spine::measure_heads, spine::set_models_back).chain();
            #[cfg(not(feature = "gltf"))]
            let set_models_back = spine::set_models_back;
            let in_frame = (
                stage(app, (validate::<LegIk>, leg_ik::find_legs))
                    .in_set(RigSystems::Clips)
                    .in_set(BeforeLocomotion),
                stage(app, (set_models_back, leg_ik::pose_legs)).in_set(RigSystems::Legs),
                stage(app, spine::lean_spines).in_set(RigSystems::Spine),
            );
            let in_tick = stage(app, leg_ik::queue_takeoffs_and_landings)
                .run_if(has_legs.and_then(PhysicsStep::is_taken))
                .run_if(not(resource_exists::<ReplayingTicks>))
                .in_set(BeforeLocomotion)
                .after(WalkerSystems::Carry)
                .before(WalkerSystems::Pose);
            app.add_systems(PostUpdate, in_frame.ambiguous_with_all())
                .add_systems(schedule, in_tick.ambiguous_with_all());
            #[cfg(feature = "animation")]
            install_locomotion(app, schedule);
            #[cfg(all(feature = "animation", feature = "gltf"))]
            character_model::install(app);
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}

/// What leg IK does before locomotion, in a frame and in a tick.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct BeforeLocomotion;

/// Adds the locomotion systems, or only a warning if the app doesn't have Bevy's `AnimationPlugin`.
#[cfg(feature = "animation")]
fn install_locomotion(app: &mut App, schedule: bevy::ecs::schedule::InternedScheduleLabel) {
    use locomotion::*;
    let has_clips = any_with_component::<Locomotion>;
    if !app.world().contains_resource::<Assets<AnimationGraph>>() {
        app.add_systems(PostUpdate, warn_of_missing_animation_plugin.in_set(RigSystems::Clips));
        return;
    }
    let in_frame = (
        stage(app, (validate::<Locomotion>, bind_clips, update_actions, play_clips))
            .run_if(has_clips)
            .after(BeforeLocomotion)
            .in_set(RigSystems::Clips),
        stage(app, (withdraw_clips, orient_models)).run_if(has_clips).in_set(PoseLayers::Facing),
    );
    let in_tick = stage(app, blend_clips)
        .run_if(has_clips)
        .after(BeforeLocomotion)
        .before(WalkerSystems::Pose);
    app.init_resource::<BakeCache>()
        .add_observer(unbind_clips)
        .add_systems(PostUpdate, in_frame.ambiguous_with_all())
        .add_systems(schedule, in_tick.ambiguous_with_all());
}
