//! Merges what a game writes to an interpolated `Transform` between ticks with the interpolation.
//!
//! **Works around:** avian treats any such write as a teleport to the interpolated pose, which is up to a tick behind.
//! So a game that only turns a body in `Update` loses part of each tick's movement. Here a small write is added to both
//! ends of the interpolation instead, and changes only what it touched.
//!
//! **Can go when** `bevy_transform_interpolation` keeps the rendered pose apart from `Transform`.

use avian3d::prelude::*;
use bevy::{
    ecs::{query::QueryData, system::SystemChangeTick},
    prelude::*,
};
use bevy_transform_interpolation::{
    RotationEasingState, TranslationEasingState, reset_easing_states_on_transform_change,
};
use planetwalk_core::{OriginSystems, math::angle_of};

use super::{
    frame_motion::{FrameMotion, record_frame_motion},
    interpolation::{MAX_NUDGE, RenderedPose, Rewritten},
};

/// How much rounding a position may have, in metres, from where it was before a shift of the origin.
const SHIFT_ROUNDING: f32 = 1e-3;

/// Adds the systems that merge the game's `Transform` writes with the interpolation.
pub(super) fn install(app: &mut App) {
    let is_rewritten = |rewritten: Res<Rewritten>| rewritten.0;
    app.add_systems(
        RunFixedMainLoop,
        (
            (
                restore_tick_poses
                    .run_if(is_rewritten)
                    .after(OriginSystems)
                    .before(record_frame_motion),
                merge_writes.after(record_frame_motion),
            )
                .before(RunFixedMainLoopSystems::FixedMainLoop)
                .before(reset_easing_states_on_transform_change),
            record_rendered_poses
                .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop)
                .after(TransformEasingSystems::Ease),
        ),
    );
}

/// Where the game has set up interpolation by itself, puts each `Transform` that is still at its interpolated pose back
/// at its tick pose. Otherwise a shift of the origin would count as a teleport to that interpolated pose.
fn restore_tick_poses(
    mut bodies: Query<
        (
            &mut Transform,
            AnyOf<(&TranslationEasingState, &RotationEasingState)>,
            (Has<TranslationExtrapolation>, Has<RotationExtrapolation>),
        ),
        Without<RenderedPose>,
    >,
    motion: Res<FrameMotion>,
) {
    for (mut transform, (translation, rotation), is_extrapolated) in &mut bodies {
        if let Some((start, end)) = translation.and_then(|it| it.start.zip(it.end))
            && transform.translation.distance(start.lerp(end, motion.overstep))
                < SHIFT_ROUNDING + 1e-6 * end.length()
        {
            transform.translation = if is_extrapolated.0 { start } else { end };
        }
        if let Some((start, end)) = rotation.and_then(|it| it.start.zip(it.end))
            && transform.rotation == start.slerp(end, motion.overstep)
        {
            transform.rotation = if is_extrapolated.1 { start } else { end };
        }
    }
}

pub(super) fn record_rendered_poses(
    mut bodies: Query<
        (&Transform, &mut RenderedPose),
        Or<(Changed<Transform>, Changed<RenderedPose>)>,
    >,
    mut motion: ResMut<FrameMotion>,
    ticks: SystemChangeTick,
    time: Res<Time<Fixed>>,
    mut rewritten: ResMut<Rewritten>,
) {
    rewritten.0 = false;
    motion.mark_rendered(ticks.this_run(), time.overstep_fraction());
    for (transform, mut rendered) in &mut bodies {
        *rendered =
            RenderedPose { translation: transform.translation, rotation: transform.rotation };
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
struct InterpolatedBody {
    transform: &'static mut Transform,
    rendered: &'static RenderedPose,
    translation: &'static mut TranslationEasingState,
    rotation: &'static mut RotationEasingState,
    extrapolates_translation: Has<TranslationExtrapolation>,
    extrapolates_rotation: Has<RotationExtrapolation>,
    parent: Option<Ref<'static, ChildOf>>,
    is_disabled: Has<RigidBodyDisabled>,
}

impl InterpolatedBodyItem<'_, '_> {
    fn merge_translation(&mut self, max_nudge: f32) {
        let (state, offset) =
            (&mut self.translation, self.transform.translation - self.rendered.translation);
        let ends = state
            .start
            .zip(state.end)
            .filter(|(start, end)| start != end && offset.length() <= max_nudge);
        let ends = ends.map(|(start, end)| (start + offset, end + offset));
        (state.start, state.end) = ends.unzip();
        // Put `Transform` back at the latest tick's position. That is the start point of an extrapolation, but the
        // end point of an interpolation.
        self.transform.translation = match ends {
            Some((start, _)) if self.extrapolates_translation => start,
            Some((_, end)) => end,
            None => self.transform.translation,
        };
    }

    fn merge_rotation(&mut self, max_nudge: f32) {
        let (state, written, rendered) =
            (&mut self.rotation, self.transform.rotation, self.rendered.rotation);
        let offset = (written != rendered).then(|| written * rendered.inverse());
        let is_nudge = offset.is_none_or(|offset| angle_of(offset) <= max_nudge);
        let rotated = |end: Quat| offset.map_or(end, |offset| (offset * end).normalize());
        let ends = state.start.zip(state.end).filter(|(start, end)| start != end && is_nudge);
        let ends = ends.map(|(start, end)| (rotated(start), rotated(end)));
        (state.start, state.end) = ends.unzip();
        self.transform.rotation = match ends {
            Some((start, _)) if self.extrapolates_rotation => start,
            Some((_, end)) => end,
            None => written,
        };
    }
}

fn merge_writes(
    mut bodies: Query<InterpolatedBody>,
    motion: Res<FrameMotion>,
    ticks: SystemChangeTick,
) {
    for mut body in &mut bodies {
        if !motion.is_written_by_game(&body.transform, &ticks) {
            continue;
        }
        // A disabled or newly parented body is being put in an exact place, however small the change is.
        let is_placed = body.is_disabled || body.parent.as_ref().is_some_and(Ref::is_changed);
        let max_nudge = if is_placed { 0.0 } else { MAX_NUDGE };
        body.merge_translation(max_nudge);
        body.merge_rotation(max_nudge);
    }
}
