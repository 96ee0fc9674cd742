//! The order in which a rig is posed.

use avian3d::prelude::*;
use bevy::{app::AnimationSystems, prelude::*};
use planetwalk_collision::avian_compat;
use planetwalk_core::{
    PhysicsStep, PoseLayers, ReplayingTicks, add_pose_layers, install, require_plugin,
    settings::{RegisterTunable, validate},
};
use planetwalk_movement::{WalkerPlugin, WalkerSystems};

use crate::{clock::FixedTicks, *};

/// Plays each `Locomotion`, puts the feet of each [`LegIk`] on the ground, and leans each [`SpineBone`]. It
/// changes only what is drawn, and when a walker's footsteps fall. Brings the walker plugin.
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

/// The stages of a rig, in order. All run in `PostUpdate`, before cameras are placed and transforms are propagated.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_rig::*};
/// # let mut app = App::new();
/// fn reach_for_handle(mut bones: Query<&mut Transform>) { /* … */ }
/// let arms = reach_for_handle.after(RigSystems::Spine).before(TransformSystems::Propagate);
/// app.add_systems(PostUpdate, arms);
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RigSystems {
    /// Before animation: finds the bones of new rigs, and sets the times and weights of their clips.
    Clips,
    /// After animation and slope alignment: lowers hips and bends legs.
    Legs,
    /// Leans spines.
    Spine,
}

impl Plugin for RigPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, WalkerPlugin);
        app.register_type::<SpineBone>().register_tunable::<LegIk>("Rigs");
        #[cfg(feature = "animation")]
        app.register_tunable::<Locomotion>("Rigs");
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            add_pose_layers(app);
            let has_legs = any_with_component::<legs::Legs>;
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
                )
                .add_systems(
                    PostUpdate,
                    (
                        (validate::<LegIk>, legs::find_legs)
                            .chain()
                            .run_if(any_with_component::<legs::Legs>)
                            .in_set(RigSystems::Clips),
                        legs::pose_legs.in_set(RigSystems::Legs),
                        spine::lean_spines.in_set(RigSystems::Spine),
                    ),
                )
                .add_systems(
                    schedule,
                    legs::note_takeoffs
                        .run_if(has_legs.and_then(PhysicsStep::is_taken))
                        .run_if(not(resource_exists::<ReplayingTicks>))
                        .after(WalkerSystems::Carry)
                        .before(WalkerSystems::Pose),
                );
            #[cfg(feature = "animation")]
            install_locomotion(app, schedule);
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}

#[cfg(feature = "animation")]
fn install_locomotion(app: &mut App, schedule: bevy::ecs::schedule::InternedScheduleLabel) {
    use locomotion::*;
    let has_clips = any_with_component::<Locomotion>;
    if !app.world().contains_resource::<Assets<AnimationGraph>>() {
        app.add_systems(PostUpdate, ask_for_animation.in_set(RigSystems::Clips));
        return;
    }
    let clips = (validate::<Locomotion>, bind_clips, play_clips).chain().run_if(has_clips);
    app.init_resource::<Bakes>()
        .add_observer(stop_clips)
        .add_systems(
            PostUpdate,
            (
                clips.after(legs::find_legs).in_set(RigSystems::Clips),
                face_the_way.run_if(has_clips).in_set(PoseLayers::Facing),
            ),
        )
        .add_systems(
            schedule,
            mix_clips.run_if(has_clips).after(legs::note_takeoffs).before(WalkerSystems::Pose),
        );
}
