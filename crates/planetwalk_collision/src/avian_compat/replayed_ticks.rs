//! Lets a game run `FixedMain` by itself, as a rollback does, at any point of a frame.
//!
//! **Works around:** avian steps by the generic `Time`, which is the frame's clock outside Bevy's fixed loop. And
//! interpolation takes any `Transform` that changes after that loop for a write by the game.
//!
//! **Can go when** Bevy has an API for running fixed ticks on demand.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_transform_interpolation::{RotationEasingState, TranslationEasingState};
use planetwalk_core::{OriginSystems, PoseLayers, ReplayingTicks};

use super::{
    interpolation::{RenderedPose, Rewritten},
    transform_writes::record_rendered_poses,
};

#[derive(Resource, Default)]
struct Replay {
    /// Whether Bevy's own fixed loop is running.
    is_in_main_loop: bool,
    /// Whether a tick has run since this frame's `Transform`s were interpolated.
    needs_easing: bool,
    /// The generic clock from before a replayed tick.
    frame_time: Option<Time>,
}

pub(super) fn install(app: &mut App) {
    use RunFixedMainLoopSystems::*;
    let set_flag = |is_in_main_loop| {
        move |mut replay: ResMut<Replay>| *replay = Replay { is_in_main_loop, ..default() }
    };
    let is_outside = |replay: Res<Replay>| !replay.is_in_main_loop;
    app.init_resource::<Replay>()
        .add_systems(
            RunFixedMainLoop,
            (
                set_flag(true).after(BeforeFixedMainLoop).before(FixedMainLoop),
                set_flag(false).after(FixedMainLoop).before(AfterFixedMainLoop),
            )
                .ambiguous_with_all(),
        )
        .add_systems(
            FixedFirst,
            use_fixed_clock
                .run_if(is_outside.and_then(resource_exists::<ReplayingTicks>))
                .before(PhysicsSystems::First)
                .ambiguous_with_all(),
        )
        .add_systems(
            FixedLast,
            (record_rendered_poses, end_tick)
                .run_if(is_outside)
                .after(TransformEasingSystems::UpdateEnd)
                .ambiguous_with_all(),
        )
        .add_systems(
            PostUpdate,
            ease_again
                .run_if(|replay: Res<Replay>| replay.needs_easing)
                .after(OriginSystems)
                .before(PoseLayers::Ride)
                .ambiguous_with_all(),
        );
}

fn use_fixed_clock(mut replay: ResMut<Replay>, mut time: ResMut<Time>, fixed: Res<Time<Fixed>>) {
    replay.frame_time = Some(std::mem::replace(&mut time, fixed.as_generic()));
}

fn end_tick(mut replay: ResMut<Replay>, mut time: ResMut<Time>) {
    replay.needs_easing = true;
    *time = replay.frame_time.take().unwrap_or(*time);
}

/// Interpolates the `Transform`s that replayed ticks have left at their tick poses, so that this frame doesn't jump
/// ahead of its neighbours.
fn ease_again(
    mut bodies: Query<
        (
            &mut Transform,
            (Option<&TranslationEasingState>, Has<NoTranslationEasing>),
            (Option<&RotationEasingState>, Has<NoRotationEasing>),
            Option<&mut RenderedPose>,
        ),
        Or<(With<TranslationEasingState>, With<RotationEasingState>)>,
    >,
    time: Res<Time<Fixed>>,
    mut replay: ResMut<Replay>,
    mut rewritten: ResMut<Rewritten>,
) {
    replay.needs_easing = false;
    rewritten.0 = true;
    let overstep = time.overstep_fraction();
    for (
        mut transform,
        (translation, skips_translation),
        (rotation, skips_rotation),
        mut rendered,
    ) in &mut bodies
    {
        if let Some((start, end)) = translation.and_then(|it| it.start.zip(it.end))
            && !skips_translation
            && [start, end].contains(&transform.translation)
        {
            transform.translation = start.lerp(end, overstep);
            rendered.iter_mut().for_each(|it| it.translation = transform.translation);
        }
        if let Some((start, end)) = rotation.and_then(|it| it.start.zip(it.end))
            && !skips_rotation
            && [start, end].contains(&transform.rotation)
        {
            transform.rotation = start.slerp(end, overstep);
            rendered.iter_mut().for_each(|it| it.rotation = transform.rotation);
        }
    }
}
