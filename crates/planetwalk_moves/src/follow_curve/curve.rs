//! A curve to ride, stored as a polyline, and the walker's progress along it.

use bevy::prelude::*;
use planetwalk_core::{
    relocation::{Relocate, Relocation},
    settings::FINITE,
};
use planetwalk_movement::{MoveSave, SavedMove, WalkMode};

use super::settings::CurveSettings;
use crate::mode_priorities;

/// A Bevy `Curve` is turned into a polyline with this many points.
const CURVE_SAMPLES: usize = 256;

/// Moves the walker that it is inserted on along a curve, such as a zip line or a rail, and is removed at the end.
///
/// The curve is the path of the walker's origin, and the walker is pulled onto it from wherever it is. The walker
/// collides and triggers sensors on the way, and keeps its final velocity afterward. [`CurveSettings`] set the speed.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_moves::*};
/// fn zip_line(mut commands: Commands, rider: Entity, ship: Entity) {
///     let line = FollowCurve::through([vec3(0.0, 12.0, 0.0), vec3(0.0, 3.0, -30.0)]).on(ship);
///     commands.entity(rider).insert(line);
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::curve"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(CurveSettings)]
#[doc(alias("zip line", "rail", "spline"))]
pub struct FollowCurve {
    pub(super) points: Vec<Vec3>,
    /// The total length of the polyline, in the curve's space.
    length: f32,
    /// The entity in whose local space the points are. Without one, they are in world space.
    #[entities]
    pub(super) anchor: Option<Entity>,
    /// The anchor's latest known pose, which maps the curve's space to world space.
    pub(super) pose: Transform,
    /// The walker's progress, or `None` before the ride's first tick.
    pub(super) ride: Option<Ride>,
}

/// A walker's progress along a [`FollowCurve`]. Lengths are in the curve's space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Ride {
    /// The index of the point that the walker passed last.
    index: usize,
    /// How far the walker is past the point at `index`.
    along_segment: f32,
    /// How far the walker is from the curve's start, along the curve.
    distance_covered: f32,
    /// The walker's speed along the curve, in m/s.
    pub speed: f32,
    /// The walker's offset from the curve, from before it joined or from an obstacle. It shrinks to zero as the walker is
    /// pulled onto the curve.
    pub offset: Vec3,
}

impl FollowCurve {
    /// The mode of a walker that follows a curve.
    pub const MODE: WalkMode = mode_priorities::FOLLOW_CURVE;

    /// Follows any of Bevy's curves over its domain, which must be bounded.
    pub fn new(curve: impl Curve<Vec3>) -> Self {
        Self::through(curve.samples(CURVE_SAMPLES).into_iter().flatten())
    }

    /// Follows straight lines from each point to the next.
    pub fn through(points: impl IntoIterator<Item = Vec3>) -> Self {
        let is_usable = |point: &Vec3| point.to_array().iter().all(|it| FINITE.contains(it));
        let mut points = Vec::from_iter(points);
        if !points.iter().all(is_usable) {
            points.clear();
        }
        points.dedup();
        let length = points.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        Self { points, length, ..default() }
    }

    /// Puts the points in the local space of `entity`, so that the curve moves with that entity. The ride ends if the
    /// entity is despawned.
    pub fn on(self, entity: Entity) -> Self {
        Self { anchor: Some(entity), ..self }
    }

    /// The fraction of the curve that the walker has covered, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.ride.map_or(0.0, |ride| (ride.distance_covered / self.length.max(1e-6)).min(1.0))
    }

    /// The walker's speed along the curve, in m/s.
    pub fn speed(&self) -> f32 {
        self.ride.map_or(0.0, |ride| ride.speed)
    }

    /// The position that `ride` has reached and the curve's direction there, both in the curve's space. Past its end,
    /// the curve continues in a straight line.
    pub(super) fn position_and_direction(&self, ride: &Ride) -> Option<(Vec3, Vec3)> {
        let from = *self.points.get(ride.index)?;
        let direction = (self.points.get(ride.index + 1)? - from).normalize_or_zero();
        Some((from + direction * ride.along_segment + ride.offset, direction))
    }

    /// Advances `ride` by `distance` metres in world space, and returns whether it has reached the curve's end.
    pub(super) fn advance(&self, ride: &mut Ride, mut distance: f32) -> bool {
        while let Some([from, to, rest @ ..]) = self.points.get(ride.index..) {
            let (direction, length) = (to - from).normalize_and_length();
            let scale = (direction * self.pose.scale).length().max(1e-6);
            let remaining = length - ride.along_segment;
            if distance < remaining * scale || rest.is_empty() {
                ride.along_segment += distance / scale;
                ride.distance_covered += distance / scale;
                return ride.along_segment >= length;
            }
            distance -= remaining * scale;
            (ride.index, ride.along_segment, ride.distance_covered) =
                (ride.index + 1, 0.0, ride.distance_covered + remaining);
        }
        true
    }
}

impl SavedMove for FollowCurve {
    const NAME: &str = "follow curve";

    fn checked(self) -> Option<Self> {
        let is_valid = self.ride.is_none_or(|ride| ride.index < self.points.len().max(1))
            && self.pose.rotation.is_normalized();
        is_valid.then_some(self)
    }

    fn from_version_1(save: &MoveSave) -> Option<Self> {
        let (&[has_begun, index, along_segment, distance_covered, speed, w], rest) =
            save.numbers.split_first_chunk()?;
        let (vectors, []) = rest.as_chunks() else {
            return None;
        };
        let vectors = Vec::from_iter(vectors.iter().copied().map(Vec3::from_array));
        let (&[offset, translation, axis, scale], points) = vectors.split_first_chunk()?;
        let rotation = Quat::from_vec4(axis.extend(w).try_normalize()?);
        let ride = Ride { index: index as usize, along_segment, distance_covered, speed, offset };
        Some(Self {
            anchor: save.entity,
            pose: Transform { translation, rotation, scale },
            ride: (has_begun != 0.0).then_some(ride),
            ..Self::through(points.iter().copied())
        })
    }
}

impl Relocate for FollowCurve {
    fn relocate(&mut self, by: &Relocation) {
        self.pose.relocate(by);
    }

    fn relocate_after_write(&mut self, by: &Relocation) {
        if self.ride.is_some() {
            self.relocate(by);
        }
    }
}
