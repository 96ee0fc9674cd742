//! The jointed figure, as a zombie and as a teammate. It faces −Z, with its feet at the origin.

mod models;
mod poses;
mod skeleton;
mod teammate;
mod zombie;

use bevy::{
    animation::{AnimationTargetId, animated_field},
    prelude::*,
};

pub(super) use models::SUITS;

use crate::rules::Clip;

const KEYS_PER_SECOND: f32 = 64.0;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((zombie::plugin, teammate::plugin));
}

/// Adds the keys of one target to `animation`, which is as long as `clip`.
pub(super) fn record(
    animation: &mut AnimationClip,
    target: AnimationTargetId,
    clip: Clip,
    pose_at: impl Fn(f32) -> Transform,
) {
    let times =
        (0..=(clip.seconds() * KEYS_PER_SECOND) as u16).map(|key| f32::from(key) / KEYS_PER_SECOND);
    let keys: Vec<_> = times.map(|time| (time, pose_at(time))).collect();
    let shifts =
        AnimatableKeyframeCurve::new(keys.iter().map(|(time, pose)| (*time, pose.translation)));
    let turns =
        AnimatableKeyframeCurve::new(keys.iter().map(|(time, pose)| (*time, pose.rotation)));
    if let (Ok(shifts), Ok(turns)) = (shifts, turns) {
        animation.add_curve_to_target(
            target,
            AnimatableCurve::new(animated_field!(Transform::translation), shifts),
        );
        animation.add_curve_to_target(
            target,
            AnimatableCurve::new(animated_field!(Transform::rotation), turns),
        );
    }
}
