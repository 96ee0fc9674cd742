//! Following a curve: a launch star, a zip line, a rail.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::WorldPoses;
use planetwalk_core::{
    SettingError, Warnings,
    math::{move_toward, smoothing_factor},
    settings::{FINITE, NON_NEGATIVE, POSITIVE, slider},
};
use planetwalk_movement::{MoveSave, SavedMove, WalkMode, WalkTravel};

use crate::{
    announce::TickEvents,
    modes,
    walkers::{Active, Planned, PlannedItem},
};

/// A `Curve` is followed through this many points.
const SAMPLES: usize = 256;
/// A walker that something holds back by this many of its heights lets go.
const HELD_BACK: f32 = 0.75;

/// Takes the walker that it is inserted on along a curve, and is removed at the end.
///
/// The curve is the way of the walker's origin, and it is drawn onto it from wherever it is. It collides and
/// sets off sensors on the way, and flies on with the speed that it ends with. [`CurveSettings`] say how fast.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_moves::*};
/// fn zip_line(mut commands: Commands, rider: Entity, ship: Entity) {
///     let line = FollowCurve::through([vec3(0.0, 12.0, 0.0), vec3(0.0, 3.0, -30.0)]).on(ship);
///     commands.entity(rider).insert(line);
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(CurveSettings)]
pub struct FollowCurve {
    points: Vec<Vec3>,
    length: f32,
    /// The points are in this entity's space, which was last seen in this pose.
    #[entities]
    anchor: Option<Entity>,
    pose: Transform,
    ride: Option<Ride>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Ride {
    /// The point that it passed last, and how far beyond that it is. Lengths are in the curve's space.
    index: usize,
    beyond: f32,
    covered: f32,
    /// In m/s.
    speed: f32,
    /// How far it still is from the curve.
    offset: Vec3,
}

/// How a walker rides a [`FollowCurve`], which brings these along. Insert both together for a ride of its own pace.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct CurveSettings {
    /// Its speed along the curve, in m/s. Default: 15.
    #[reflect(@POSITIVE, @slider(80.0, "m/s"))]
    pub speed: f32,
    /// How fast it gets to that speed, in m/s². Default: 40.
    #[reflect(@POSITIVE, @slider(200.0, "m/s²"))]
    pub acceleration: f32,
    /// The smoothing time in seconds with which it is drawn onto the curve. Default: 0.1.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub join_time: f32,
    /// Whether jump lets go. Default: true.
    pub can_jump_off: bool,
}

impl Default for CurveSettings {
    fn default() -> Self {
        Self { speed: 15.0, acceleration: 40.0, join_time: 0.1, can_jump_off: true }
    }
}

/// Triggered on a walker when its [`FollowCurve`] has been removed.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurveEnded {
    /// The walker.
    pub entity: Entity,
    /// Whether it got to the end. If not, it jumped off, was blocked, or was knocked or put somewhere else.
    pub has_arrived: bool,
}

impl FollowCurve {
    /// The mode of a walker that follows a curve.
    pub const MODE: WalkMode = modes::FOLLOW_CURVE;

    /// Follows any of Bevy's curves over its domain, which must be bounded.
    pub fn new(curve: impl Curve<Vec3>) -> Self {
        Self::through(curve.samples(SAMPLES).into_iter().flatten())
    }

    /// Goes straight from each point to the next.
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

    /// Takes the points to be in the space of `entity`, so that the curve moves with it.
    pub fn on(self, entity: Entity) -> Self {
        Self { anchor: Some(entity), ..self }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        self.ride.map_or(0.0, |ride| (ride.covered / self.length.max(1e-6)).min(1.0))
    }

    /// Its speed along the curve, in m/s.
    pub fn speed(&self) -> f32 {
        self.ride.map_or(0.0, |ride| ride.speed)
    }

    /// The place and the direction in the curve's space. Past the end it goes straight on.
    fn place(&self, ride: &Ride) -> Option<(Vec3, Vec3)> {
        let from = *self.points.get(ride.index)?;
        let direction = (self.points.get(ride.index + 1)? - from).normalize_or_zero();
        Some((from + direction * ride.beyond + ride.offset, direction))
    }

    /// Goes on by `distance` metres in the world, and returns whether that is past the end.
    fn advance(&self, ride: &mut Ride, mut distance: f32) -> bool {
        while let Some([from, to, rest @ ..]) = self.points.get(ride.index..) {
            let (direction, length) = (to - from).normalize_and_length();
            let scale = (direction * self.pose.scale).length().max(1e-6);
            let left = length - ride.beyond;
            if distance < left * scale || rest.is_empty() {
                ride.beyond += distance / scale;
                ride.covered += distance / scale;
                return ride.beyond >= length;
            }
            distance -= left * scale;
            (ride.index, ride.beyond, ride.covered) = (ride.index + 1, 0.0, ride.covered + left);
        }
        true
    }

    /// Plans one tick. Returns whether it has arrived, if the ride is over.
    fn ride(
        &mut self,
        walker: &mut PlannedItem,
        settings: &CurveSettings,
        position: Vec3,
        carrier: Option<Entity>,
    ) -> Option<bool> {
        let (seconds, is_new) = (walker.plan.seconds, self.ride.is_none());
        let mut ride = self.ride.unwrap_or_default();
        let Some((start, direction)) = self.place(&ride) else {
            return Some(false);
        };
        if is_new {
            let to_curve = self.pose.compute_affine().inverse();
            let offset = to_curve.transform_point3(position) - start;
            ride.offset = if offset.is_finite() { offset } else { Vec3::ZERO };
            ride.speed = walker.plan.coasting().dot(self.pose.rotation * direction).max(0.0);
        } else if !walker.still_holds(Self::MODE)
            || position.distance(self.pose * start) > HELD_BACK * walker.walker.height
        {
            return Some(false);
        }
        if !walker.plan.claim(Self::MODE) {
            return Some(false);
        }
        if settings.can_jump_off && walker.plan.jump_pressed && !is_new {
            walker.plan.jump = true;
            return Some(false);
        }
        ride.speed = move_toward(ride.speed, settings.speed, settings.acceleration * seconds);
        ride.offset *= 1.0 - smoothing_factor(settings.join_time, seconds);
        let distance = ride.speed * seconds;
        let has_arrived = self.advance(&mut ride, distance);
        let (goal, direction) = self.place(&ride)?;
        self.ride = Some(ride);

        let plan = &mut *walker.plan;
        plan.velocity = (self.pose * goal - position) / seconds;
        plan.carrier = carrier;
        if carrier.is_none() {
            plan.velocity -= plan.frame_velocity();
        }
        (plan.travel, plan.gravity, plan.leaning) = (WalkTravel::Free, false, false);
        plan.inertia = carrier.is_none() || has_arrived;
        plan.facing = Dir3::new(self.pose.rotation * direction).ok();
        plan.consume_jump();
        has_arrived.then_some(true)
    }
}

pub(crate) fn follow_curves(
    mut walkers: Query<(Planned, &mut FollowCurve, &CurveSettings, &Position), Active>,
    (poses, anchors): (WorldPoses, Query<(), With<Transform>>),
    (mut events, warnings): (ResMut<TickEvents>, Warnings),
    mut commands: Commands,
) {
    for (mut walker, mut curve, settings, position) in &mut walkers {
        let entity = walker.entity;
        if curve.points.len() < 2 {
            let fault =
                SettingError::new("", "needs a bounded curve, or two different points, all finite");
            warnings.once::<FollowCurve>(entity, fault, "It ends at once.");
        }
        // A curve whose entity is gone stays where it was.
        let anchor = curve.anchor.filter(|anchor| anchors.contains(*anchor));
        let placed = anchor.map(|anchor| poses.get(anchor)).filter(|(pose, _)| pose.is_finite());
        curve.pose = placed.map_or(curve.pose, |(pose, _)| pose);
        let carrier = placed.and_then(|(_, body)| body);
        if let Some(has_arrived) = curve.ride(&mut walker, settings, position.0, carrier) {
            commands.entity(entity).try_remove::<FollowCurve>();
            events.push(CurveEnded { entity, has_arrived });
        }
    }
}

impl SavedMove for FollowCurve {
    const NAME: &str = "follow curve";

    fn save(&self) -> MoveSave {
        let Ride { index, beyond, covered, speed, offset } = self.ride.unwrap_or_default();
        let Transform { translation, rotation, scale } = self.pose;
        let mut numbers =
            vec![self.ride.is_some().into(), index as f32, beyond, covered, speed, rotation.w];
        let vectors = [offset, translation, rotation.xyz(), scale];
        numbers.extend(vectors.iter().chain(&self.points).flat_map(Vec3::to_array));
        MoveSave { numbers, entity: self.anchor }
    }

    fn restore(save: &MoveSave) -> Option<Self> {
        let (&[has_begun, index, beyond, covered, speed, w], rest) =
            save.numbers.split_first_chunk()?;
        let (vectors, []) = rest.as_chunks() else {
            return None;
        };
        let vectors = Vec::from_iter(vectors.iter().copied().map(Vec3::from_array));
        let (&[offset, translation, axis, scale], points) = vectors.split_first_chunk()?;
        let rotation = Quat::from_vec4(axis.extend(w).try_normalize()?);
        let ride = Ride { index: index as usize, beyond, covered, speed, offset };
        Some(Self {
            anchor: save.entity,
            pose: Transform { translation, rotation, scale },
            ride: (has_begun != 0.0).then_some(ride),
            ..Self::through(points.iter().copied())
        })
    }
}
