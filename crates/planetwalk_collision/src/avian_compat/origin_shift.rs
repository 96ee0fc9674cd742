//! Keeps interpolation right when the game shifts the world's origin, by moving every root entity by the same vector.
//!
//! **Works around:** two faults of transform interpolation. A shift between ticks teleports an interpolated body to
//! its rendered pose, up to a tick behind the bodies that aren't interpolated. A shift during a tick renders the body
//! flying across the whole distance.
//!
//! **Can go when** avian supports a floating origin.

use avian3d::prelude::*;
use bevy::{
    ecs::{query::QueryData, system::SystemChangeTick},
    prelude::*,
};
use bevy_transform_interpolation::{RotationEasingState, TranslationEasingState};

use super::{
    external_edits::ExternalEdits, frame_motion::FrameMotion, interpolation::RenderedPose,
    transform_writes::MAX_NUDGE,
};
use planetwalk_core::PhysicsStep;

/// A body that the game moves faster than this, in m/s, counts as teleported: it collides with nothing along the way,
/// and gives its riders no speed.
pub const TELEPORT_SPEED: f32 = 100.0;

type IsRoot = (With<RigidBody>, Without<ChildOf>);

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Root {
    transform: &'static mut Transform,
    position: Ref<'static, Position>,
    translation_state: Option<&'static mut TranslationEasingState>,
    rotation_state: Option<&'static RotationEasingState>,
    rendered: Option<&'static mut RenderedPose>,
    is_extrapolated: (Has<TranslationExtrapolation>, Has<RotationExtrapolation>),
}

impl RootReadOnlyItem<'_, '_> {
    /// How far the game has moved this body's `Transform`. `None` if its earlier position is lost, because the game
    /// wrote `Position` too.
    fn shift(&self, overstep: f32, edits: &ExternalEdits) -> Option<Vec3> {
        let ends = self.translation_state.and_then(|state| state.start.zip(state.end));
        let rendered = self
            .rendered
            .map(|rendered| rendered.translation)
            .filter(|rendered| rendered.is_finite());
        let rendered = rendered.or(ends.map(|(start, end)| start.lerp(end, overstep)));
        let before = rendered.or((!edits.contains(&self.position)).then_some(self.position.0))?;
        Some(self.transform.translation - before)
    }
}

/// Detects an origin shift made between ticks, and applies it to each interpolated body's tick pose and to both ends
/// of its interpolation.
pub(super) fn apply_origin_shift(
    mut roots: Query<Root, IsRoot>,
    motion: Res<FrameMotion>,
    ticks: SystemChangeTick,
    edits: ExternalEdits,
) {
    let mut common: Option<Vec3> = None;
    let agrees = |root: RootReadOnlyItem| {
        let rounding = 1e-3 + 1e-6 * root.position.length();
        root.shift(motion.overstep, &edits).is_none_or(|own| {
            own.distance(*common.get_or_insert(own)) < rounding + 1e-6 * own.length()
        })
    };
    let is_shift = roots.iter_mut().all(|root| motion.is_written_by_game(&root.transform, &ticks))
        && roots.iter().nth(1).is_some()
        && roots.iter().all(agrees);
    let Some(shift) = common.filter(|shift| is_shift && shift.length() > MAX_NUDGE) else {
        return;
    };
    for mut root in &mut roots {
        let Some(translation_state) = &mut root.translation_state else {
            continue;
        };
        let Some((start, end)) = translation_state.start.zip(translation_state.end) else {
            continue;
        };
        (translation_state.start, translation_state.end) = (Some(start + shift), Some(end + shift));
        root.transform.translation = if root.is_extrapolated.0 { start } else { end } + shift;
        if let Some(rendered) = &mut root.rendered {
            rendered.translation = root.transform.translation;
        } else if let Some((start, end)) = root.rotation_state.and_then(|it| it.start.zip(it.end)) {
            root.transform.rotation = if root.is_extrapolated.1 { start } else { end };
        }
    }
}

/// A system that runs before avian's step, and skips interpolation for a body that was teleported in this tick. A
/// body whose interpolation the game set up is left alone, unless every root was moved.
pub fn reset_teleported_interpolation(
    mut interpolated: Query<(&Position, &mut TranslationEasingState, Has<RenderedPose>), IsRoot>,
    roots: Query<Ref<Position>, IsRoot>,
    edits: ExternalEdits,
    step: Res<PhysicsStep>,
) {
    let (teleport_distance, mut is_shift) = ((TELEPORT_SPEED * step.seconds).max(MAX_NUDGE), None);
    let all_were_moved = || roots.iter().all(|position| edits.contains(&position));
    for (position, mut translation_state, is_ours) in &mut interpolated {
        if translation_state.start.is_some_and(|start| {
            position.distance_squared(start) > teleport_distance * teleport_distance
        }) && (is_ours || *is_shift.get_or_insert_with(all_were_moved))
        {
            translation_state.start = Some(position.0);
        }
    }
}
