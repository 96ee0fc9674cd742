//! The keyframes of a file's clips, sampled as appendix C of the glTF specification says.
//!
//! Bevy's own clips won't do, because a server may be built without them.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use gltf::animation::Interpolation;

/// Two keyframe values count as the same if no component differs by more than this, which is an exporter's rounding.
const SAME_VALUE: f32 = 1e-4;

/// One of a file's animations.
pub(crate) struct Clip {
    pub name: String,
    /// The time of its last keyframe, in seconds.
    pub duration: f32,
    /// The curves of each node that it has any for, by the node's index.
    pub nodes: BTreeMap<usize, Arc<NodeCurves>>,
}

/// What one clip does to one node's transform.
#[derive(Default)]
pub(crate) struct NodeCurves {
    pub translation: Option<Curve>,
    pub rotation: Option<Curve>,
    pub scale: Option<Curve>,
}

/// The keyframes of a translation, a rotation or a scale.
pub(crate) struct Curve {
    pub interpolation: Interpolation,
    pub is_rotation: bool,
    /// At least one time, in ascending order.
    pub times: Vec<f32>,
    /// A value for each time. A cubic spline has three: the in-tangent, the value and the out-tangent.
    pub values: Vec<Vec4>,
}

impl Curve {
    /// The value of the keyframe with this index.
    pub fn key(&self, index: usize) -> Vec4 {
        let is_cubic = self.interpolation == Interpolation::CubicSpline;
        self.values[if is_cubic { 3 * index + 1 } else { index }]
    }

    fn sample(&self, time: f32) -> Vec4 {
        let next = self.times.partition_point(|it| *it <= time);
        if next == 0 || next == self.times.len() {
            return self.key(next.saturating_sub(1));
        }
        let (from, to) = (self.key(next - 1), self.key(next));
        let span = self.times[next] - self.times[next - 1];
        let t = (time - self.times[next - 1]) / span;
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if self.is_rotation => {
                to_rotation(from).slerp(to_rotation(to), t).into()
            }
            Interpolation::Linear => from + (to - from) * t,
            Interpolation::CubicSpline => {
                let (leaving, arriving) = (self.values[3 * next - 1], self.values[3 * next]);
                from + (to - from) * (t * t * (3.0 - 2.0 * t))
                    + (leaving * (1.0 - t) - arriving * t) * (span * t * (1.0 - t))
            }
        }
    }

    fn differ(&self, a: Vec4, b: Vec4) -> bool {
        match self.is_rotation {
            true => {
                let (a, b) = (to_rotation(a), to_rotation(b));
                !a.abs_diff_eq(b, SAME_VALUE) && !a.abs_diff_eq(-b, SAME_VALUE)
            }
            false => !a.abs_diff_eq(b, SAME_VALUE),
        }
    }

    /// Whether the curve ever has another value than `rest`. Exporters write many that don't.
    fn leaves(&self, rest: Vec4) -> bool {
        let has_slope = |key: &[Vec4]| key[0].abs().max(key[2].abs()).max_element() > SAME_VALUE;
        (0..self.times.len()).any(|index| self.differ(self.key(index), rest))
            || self.interpolation == Interpolation::CubicSpline
                && self.values.chunks_exact(3).any(has_slope)
    }
}

impl NodeCurves {
    /// The node's transform at `time`. What has no curve stays as in `rest`.
    pub fn sample(&self, rest: Transform, time: f32) -> Transform {
        let sample = |curve: &Option<Curve>| curve.as_ref().map(|it| it.sample(time));
        Transform {
            translation: sample(&self.translation).map_or(rest.translation, Vec4::truncate),
            rotation: to_rotation(sample(&self.rotation).unwrap_or(rest.rotation.into())),
            scale: sample(&self.scale).map_or(rest.scale, Vec4::truncate),
        }
    }

    /// Whether the node ever has another rotation than in `rest`.
    pub fn turns(&self, rest: Transform) -> bool {
        self.rotation.as_ref().is_some_and(|it| it.leaves(rest.rotation.into()))
    }

    /// Whether the node ever has another scale than in `rest`.
    pub fn scales(&self, rest: Transform) -> bool {
        self.scale.as_ref().is_some_and(|it| it.leaves(rest.scale.extend(0.0)))
    }

    /// Whether the node ever has another transform than `rest`.
    pub fn moves(&self, rest: Transform) -> bool {
        self.turns(rest)
            || self.scales(rest)
            || self.translation.as_ref().is_some_and(|it| it.leaves(rest.translation.extend(0.0)))
    }

    /// Whether the node's pose jumps between two times of a loop of `duration`: at a stepped keyframe, or where a clip
    /// that doesn't end as it began starts over.
    pub fn jumps(&self, from: f32, to: f32, duration: f32) -> bool {
        [&self.translation, &self.rotation].into_iter().flatten().any(|curve| {
            let differs = |a, b| curve.differ(curve.sample(a), curve.sample(b));
            match curve.interpolation {
                Interpolation::Step => differs(from, to),
                _ => to < from && differs(duration, 0.0),
            }
        })
    }
}

fn to_rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}
