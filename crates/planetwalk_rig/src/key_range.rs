//! The part of a clip that has keys.
//!
//! A glTF clip runs from time zero to its last key of any object. An action that was cut from a longer timeline starts
//! late, and one that also moves a flag may end late. Played whole, either would stall once in each cycle.

use bevy::{animation::VariableCurve, prelude::*};

use crate::skeleton::Bone;

/// The shortest range, in seconds. A clip that holds a single pose is given this duration.
const MIN_DURATION: f32 = 0.01;
/// A first key up to this many seconds in is on frame 1. The time before it is the step that closes the loop.
const MAX_LOOP_GAP: f32 = 0.05;

/// The part of a clip that is played, in seconds.
#[derive(Clone, Copy)]
pub(crate) struct KeyRange {
    pub start: f32,
    pub duration: f32,
    /// The duration of the whole clip.
    pub clip_duration: f32,
}

impl KeyRange {
    /// From the clip's first key to its end.
    pub fn of_clip(clip: &AnimationClip) -> Self {
        let start = bounds(clip.curves().values().flatten()).map_or(0.0, |(start, _)| start);
        Self::between(clip, start, clip.duration())
    }

    /// From the first key of these `bones` to their last.
    pub fn of_bones<'a>(clip: &AnimationClip, bones: impl Iterator<Item = &'a Bone>) -> Self {
        let curves = bones.filter_map(|bone| clip.curves_for_target(bone.target?)).flatten();
        let (Some((start, end)), Some((_, last_key))) =
            (bounds(curves), bounds(clip.curves().values().flatten()))
        else {
            return Self::of_clip(clip);
        };
        // A clip that lasts beyond all of its keys was made so on purpose.
        Self::between(clip, start, if clip.duration() > last_key { clip.duration() } else { end })
    }

    fn between(clip: &AnimationClip, start: f32, end: f32) -> Self {
        let end = end.min(clip.duration());
        let start = if start > MAX_LOOP_GAP && start < end { start } else { 0.0 };
        let duration = (end - start).max(MIN_DURATION);
        Self { start, duration, clip_duration: clip.duration().max(start + duration) }
    }

    /// The clip's time at `fraction` of the range.
    pub fn at(self, fraction: f32) -> f32 {
        self.start + self.duration * fraction
    }
}

/// The times of the first key and the last. A curve of one key has no time.
fn bounds<'a>(curves: impl Iterator<Item = &'a VariableCurve>) -> Option<(f32, f32)> {
    let domains = curves.map(|curve| curve.0.domain()).filter(|domain| domain.is_bounded());
    domains.map(|it| (it.start(), it.end())).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
