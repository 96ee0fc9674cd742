//! Tells the mover about the colliders around a walker: the [`Priority`] of each, which decides what yields in a
//! squeeze, and how each moves relative to the walker's carrier.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{
    BodyMotion, NearbyStatics, SearchBounds, Solid, SolidBatch, Solids, SolidsFilter,
    TELEPORT_SPEED,
};

use crate::{
    Walker, WalkerMotion,
    limp::marker::LimpBody,
    mover::{ColliderInfo, MoverBody, Priority, RelativeMotion, Surroundings},
    platform::attach::Platforms,
    stance::shape::{BodyShape, Stance},
};

/// Debris, which a walker kicks aside and is never blocked by, has at most this fraction of the walker's mass.
pub(crate) const MAX_DEBRIS_MASS_FRACTION: f32 = 0.02;
/// Debris is at most this many of the walker's radii long.
const MAX_DEBRIS_SIZE: f32 = 1.2;
/// The search for movable bodies reaches this many of the walker's radii further, because two walkers that move in the
/// same tick have to share the gap between them.
const MOVABLE_SEARCH_MARGIN: f32 = 0.7;

/// The colliders and bodies that walkers move among.
#[derive(SystemParam)]
pub(crate) struct CollisionWorld<'w, 's> {
    pub solids: Solids<'w, 's>,
    pub platforms: Platforms<'w, 's>,
    pub walkers: Query<'w, 's, &'static WalkerMotion, (With<Walker>, Without<LimpBody>)>,
    locks: Query<'w, 's, &'static LockedAxes>,
}

/// The walker whose surroundings are being gathered.
#[derive(Clone, Copy)]
pub(crate) struct MovingWalker {
    pub origin: Vec3,
    pub radius: f32,
    pub mass: f32,
    pub filter: SolidsFilter,
    /// The body that the walker stands on.
    pub ground: Option<Entity>,
    /// The body that the walker moves with.
    pub carrier: Option<Entity>,
    /// The body that owns the dominant gravity field.
    pub gravity_body: Option<Entity>,
    /// Whether the walker passes through other walkers, and through all dynamic bodies but the three above.
    pub is_ghost: bool,
}

/// The time that a move covers, which decides how other colliders move during it.
#[derive(Clone, Copy)]
pub(crate) enum MoveKind<'c> {
    /// No time passes, and nothing else moves.
    Instant,
    /// The move covers a whole tick.
    Tick(&'c TickCarry),
    /// A correction after avian's step, in which the carrier took the walker further than predicted by this
    /// displacement.
    Correction(Vec3),
}

/// How a walker's carrier moves it over one tick. The isometries are about the walker's origin.
#[derive(Clone, Copy)]
pub(crate) struct TickCarry {
    /// How the game moved the carrier by writing its pose, before this tick.
    pub external: Option<Isometry3d>,
    /// How the carrier is predicted to move in avian's step.
    pub step: Option<Isometry3d>,
    /// The carrier's world-space velocity at the walker.
    pub velocity: Vec3,
    /// The walker's velocity relative to the carrier, if the walker is airborne.
    pub air_velocity: Option<Vec3>,
    /// The carrier, if the walker shares all of its motion.
    pub rigid_carrier: Option<Entity>,
    pub seconds: f32,
}

/// The mover's view of the world, for one move of one walker.
pub(crate) struct WalkerSurroundings<'v, 'a, 'w, 's> {
    pub scene: &'a CollisionWorld<'w, 's>,
    pub subject: MovingWalker,
    pub move_kind: MoveKind<'v>,
    pub solids: &'v mut SolidBatch<'a, 'w, 's>,
    pub cached_statics: Option<&'v mut NearbyStatics>,
}

/// Describes a walker to the mover.
#[inline]
pub(crate) fn mover_body(
    walker: &Walker,
    shape: &BodyShape,
    stance: Stance,
    origin: Vec3,
    up: Vec3,
) -> MoverBody {
    MoverBody {
        origin,
        up: up.normalize_or(Vec3::Y),
        capsule: shape.capsule(stance),
        tallest: stance.capsule.map_or(shape.standing, |own| shape.standing.union(own)),
        step_height: walker.step_height,
        snap_distance: walker.snap_distance,
        max_slope: Rot2::radians(walker.max_slope),
    }
}

impl<'a> Surroundings<'a> for WalkerSurroundings<'_, 'a, '_, '_> {
    fn find(&mut self, center: Vec3, half_size: Vec3, found: &mut Vec<ColliderInfo<'a>>) {
        let bounds = self.subject.search_bounds(&self.move_kind, center, half_size);
        let (scene, subject, move_kind) = (self.scene, &self.subject, &self.move_kind);
        let cached_statics = self.cached_statics.as_deref_mut();
        self.solids.for_each_solid(bounds, &subject.filter, cached_statics, |solid| {
            found.extend(scene.collider_info(*solid, subject, move_kind));
        });
        found.sort_unstable_by_key(|neighbour| neighbour.solid.entity);
    }
}

impl MovingWalker {
    /// The boxes in which to search for colliders that may pass through the box at `center` during a move. `center` is
    /// relative to the walker's origin.
    #[inline]
    pub fn search_bounds(
        &self,
        move_kind: &MoveKind,
        center: Vec3,
        half_size: Vec3,
    ) -> SearchBounds {
        let origin = self.origin;
        let moved = |moved: Isometry3d| {
            let half_size = Mat3::from_quat(moved.rotation).abs() * half_size;
            ColliderAabb::new(origin + moved * center, half_size)
        };
        let (first, second) = match *move_kind {
            MoveKind::Instant => (None, None),
            MoveKind::Tick(carry) => (carry.external_sweep().map(|it| it.inverse()), carry.step),
            MoveKind::Correction(error) => (Some(Isometry3d::from_translation(-error)), None),
        };
        let now = ColliderAabb::new(origin + center, half_size);
        let fixed = first.map_or(now, |it| now.merged(moved(it)));
        let fixed = second.map_or(fixed, |it| fixed.merged(moved(it)));
        let movable = fixed.grow(Vec3::splat(MOVABLE_SEARCH_MARGIN * self.radius));
        SearchBounds { statics: fixed, moving: movable }
    }
}

impl TickCarry {
    /// How the game moved the carrier by writing its pose. Returns `None` for a teleport, which isn't swept for
    /// collisions.
    fn external_sweep(&self) -> Option<Isometry3d> {
        self.external.filter(|moved| moved.translation.length() < TELEPORT_SPEED * self.seconds)
    }

    /// The motion, relative to the carrier, of a body that the walker can't affect. `step` is that body's move in
    /// avian's step, and `inverse_move` undoes what the game did to its pose.
    fn relative_motion(
        &self,
        step: Option<Isometry3d>,
        inverse_move: Option<Isometry3d>,
    ) -> Option<RelativeMotion> {
        let before = self.external.unwrap_or_default() * inverse_move.unwrap_or_default();
        let is_teleport = before.translation.length() >= TELEPORT_SPEED * self.seconds;
        let after = self.step.unwrap_or_default().inverse() * step.unwrap_or_default();
        RelativeMotion::new(if is_teleport { Isometry3d::IDENTITY } else { before }, after)
    }

    /// The assumed motion of a body that may yet be stopped or turned, such as another walker. The body moves at its
    /// `velocity` projected onto `direction`, clamped to between zero and `direction` itself.
    fn motion_along(&self, direction: Vec3, velocity: Vec3) -> Option<RelativeMotion> {
        let fraction =
            (velocity.dot(direction) / direction.length_squared().max(1e-6)).clamp(0.0, 1.0);
        RelativeMotion::new(
            Isometry3d::IDENTITY,
            Isometry3d::from_translation(direction * (fraction * self.seconds)),
        )
    }
}

impl CollisionWorld<'_, '_> {
    /// A quick test for the commonest collider: level geometry or a planet that doesn't move relative to the walker.
    #[inline]
    pub fn is_still_world(
        &self,
        solid: &Solid,
        subject: &MovingWalker,
        move_kind: &MoveKind,
    ) -> bool {
        let is_fixed = solid.is_static && self.platforms.external_moves.is_empty();
        match move_kind {
            MoveKind::Instant => is_fixed,
            MoveKind::Tick(carry) if is_fixed => carry.external.is_none() && carry.step.is_none(),
            MoveKind::Tick(carry) => {
                (carry.rigid_carrier, subject.gravity_body) == (Some(solid.body), Some(solid.body))
                    && !self.walkers.contains(solid.body)
            }
            MoveKind::Correction(_) => false,
        }
    }

    /// Describes one collider to the mover, or returns `None` if the walker ignores it in this move.
    #[inline]
    pub fn collider_info<'a>(
        &self,
        solid: Solid<'a>,
        subject: &MovingWalker,
        move_kind: &MoveKind,
    ) -> Option<ColliderInfo<'a>> {
        let external_moves = &self.platforms.external_moves;
        if self.is_still_world(&solid, subject, move_kind) {
            return Some(ColliderInfo::of_world(solid));
        }
        let body = self.platforms.bodies.get(solid.body)?;
        let walker = self.walkers.get(solid.body).ok();
        if subject.is_ghost
            && (walker.is_some() || body.kind.is_dynamic())
            && ![subject.ground, subject.carrier, subject.gravity_body].contains(&Some(solid.body))
        {
            return None;
        }
        let priority =
            if walker.is_some() { Priority::Walker } else { self.priority(&solid, &body, subject) };
        // A light ball is pushed away, and never climbed as a step.
        let is_steppable = priority != Priority::Light || solid.shape.as_ball().is_none();
        let mut neighbour =
            ColliderInfo { priority, is_steppable, ..ColliderInfo::of_world(solid) };
        let is_carrier = Some(solid.body) == subject.carrier;
        match *move_kind {
            MoveKind::Instant => {}
            MoveKind::Correction(_) if is_carrier => {}
            // Walkers and light bodies are ignored, because they are not in their final positions yet.
            MoveKind::Correction(_) if priority < Priority::Heavy => return None,
            MoveKind::Correction(error) => {
                neighbour.relative_motion =
                    RelativeMotion::new(Isometry3d::from_translation(error), Isometry3d::IDENTITY);
            }
            MoveKind::Tick(carry) if priority >= Priority::Heavy => {
                let step =
                    body.is_moving().then(|| body.motion_about(subject.origin, carry.seconds));
                let inverse_move = match is_carrier {
                    true => carry.external.map(|moved| moved.inverse()),
                    false => external_moves
                        .of_body(solid.body)
                        .map(|it| it.inverse_about(subject.origin)),
                };
                neighbour.relative_motion = carry.relative_motion(step, inverse_move);
                // A body that the game moved by writing its pose passes no speed on to the walker, because that move
                // may have been a teleport.
                neighbour.imparts_velocity = neighbour
                    .relative_motion
                    .is_none_or(|it| it.before.translation.length() < 1e-4);
            }
            MoveKind::Tick(carry) => {
                let body_velocity = body.velocity_at(subject.origin);
                let velocity =
                    walker.map_or(body_velocity, |motion| motion.world_velocity) - carry.velocity;
                let other_carrier_velocity = walker.map(|motion| velocity - motion.velocity);
                let direction =
                    other_carrier_velocity.or(carry.air_velocity).filter(|_| !is_carrier);
                let at_center = walker.map_or(body.velocity - carry.velocity, |_| velocity);
                neighbour.relative_motion =
                    direction.and_then(|direction| carry.motion_along(direction, at_center));
                neighbour.twist = Some((velocity, body.angular_velocity));
                neighbour.imparts_velocity = false;
            }
        }
        Some(neighbour)
    }

    /// Ranks a collider by its body's type, mass and motion.
    fn priority(&self, solid: &Solid, body: &BodyMotion, subject: &MovingWalker) -> Priority {
        let is_debris = || {
            body.mass <= MAX_DEBRIS_MASS_FRACTION * subject.mass
                && Some(solid.body) != subject.ground
                && solid.shape.compute_local_aabb().extents().max_element()
                    <= MAX_DEBRIS_SIZE * subject.radius
                && !self.locks.get(solid.body).is_ok_and(LockedAxes::is_translation_locked)
        };
        match body.kind {
            _ if Some(solid.body) == subject.gravity_body => Priority::World,
            RigidBody::Dynamic if is_debris() => Priority::Debris,
            RigidBody::Dynamic if body.mass < subject.mass => Priority::Light,
            RigidBody::Dynamic => Priority::Heavy,
            _ if body.is_moving()
                || self.platforms.external_moves.of_body(solid.body).is_some() =>
            {
                Priority::Moving
            }
            RigidBody::Kinematic => Priority::KinematicAtRest,
            RigidBody::Static => Priority::World,
        }
    }
}
