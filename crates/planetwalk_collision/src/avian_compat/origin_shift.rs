//! A shift of the world's origin: the game moves every root by the same vector.
//!
//! Interpolation spoils that in two ways. A write between ticks puts an eased body at its drawn place, and so
//! up to a tick behind what isn't eased. A write in a tick has it drawn flying across the whole shift.

use avian3d::prelude::*;
use bevy::{
    ecs::{query::QueryData, system::SystemChangeTick},
    prelude::*,
};
use bevy_transform_interpolation::{RotationEasingState, TranslationEasingState};

use super::{
    aabbs::ExternalEdits,
    interpolation::{FrameMotion, NUDGE, RenderedPose},
};
use planetwalk_core::PhysicsStep;

/// Faster than this, in m/s, a body that is moved by hand is put somewhere else, and passes nothing
/// on its way.
pub const TELEPORT_SPEED: f32 = 100.0;

type IsRoot = (With<RigidBody>, Without<ChildOf>);

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Root {
    transform: &'static mut Transform,
    position: Ref<'static, Position>,
    moving: Option<&'static mut TranslationEasingState>,
    turning: Option<&'static RotationEasingState>,
    shown: Option<&'static mut RenderedPose>,
    is_ahead: (Has<TranslationExtrapolation>, Has<RotationExtrapolation>),
}

impl RootReadOnlyItem<'_, '_> {
    /// How far the game has moved its `Transform`, if that can still be told.
    fn shift(&self, overstep: f32, edits: &ExternalEdits) -> Option<Vec3> {
        let ends = self.moving.and_then(|state| state.start.zip(state.end));
        let shown = self.shown.map(|shown| shown.0).filter(|shown| shown.is_finite());
        let shown = shown.or(ends.map(|(start, end)| start.lerp(end, overstep)));
        let before = shown.or((!edits.contains(&self.position)).then_some(self.position.0))?;
        Some(self.transform.translation - before)
    }
}

/// Adds a shift between ticks to each eased body's true place.
pub(super) fn take_in_shift(
    mut roots: Query<Root, IsRoot>,
    (moves, ticks, edits): (Res<FrameMotion>, SystemChangeTick, ExternalEdits),
) {
    let mut common: Option<Vec3> = None;
    let agrees = |root: RootReadOnlyItem| {
        let rounding = 1e-3 + 1e-6 * root.position.length();
        root.shift(moves.overstep, &edits).is_none_or(|own| {
            own.distance(*common.get_or_insert(own)) < rounding + 1e-6 * own.length()
        })
    };
    let is_shift = roots.iter_mut().all(|root| moves.is_games(&root.transform, &ticks))
        && roots.iter().nth(1).is_some()
        && roots.iter().all(agrees);
    let Some(shift) = common.filter(|shift| is_shift && shift.length() > NUDGE) else {
        return;
    };
    for mut root in &mut roots {
        let Some(moving) = &mut root.moving else {
            continue;
        };
        let Some((start, end)) = moving.start.zip(moving.end) else {
            continue;
        };
        (moving.start, moving.end) = (Some(start + shift), Some(end + shift));
        root.transform.translation = if root.is_ahead.0 { start } else { end } + shift;
        if let Some(shown) = &mut root.shown {
            shown.0 = root.transform.translation;
        } else if let Some((start, end)) = root.turning.and_then(|it| it.start.zip(it.end)) {
            root.transform.rotation = if root.is_ahead.1 { start } else { end };
        }
    }
}

/// A system for before the step. Has a body that was put far away in this tick drawn on from there, if it is
/// eased here or if all were moved.
pub fn reset_teleported_interpolation(
    mut eased: Query<(&Position, &mut TranslationEasingState, Has<RenderedPose>), IsRoot>,
    roots: Query<Ref<Position>, IsRoot>,
    (edits, step): (ExternalEdits, Res<PhysicsStep>),
) {
    let (far, mut is_shift) = ((TELEPORT_SPEED * step.seconds).max(NUDGE), None);
    let all_were_moved = || roots.iter().all(|position| edits.contains(&position));
    for (position, mut moving, is_ours) in &mut eased {
        if moving.start.is_some_and(|start| position.distance_squared(start) > far * far)
            && (is_ours || *is_shift.get_or_insert_with(all_were_moved))
        {
            moving.start = Some(position.0);
        }
    }
}
