//! Tells the mover what is round a walker: how each thing ranks, and how it moves against its frame.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{
    BodyMotion, NearbyStatics, SearchBounds, Solid, Solids, SolidsFilter,
    avian_compat::TELEPORT_SPEED,
};

use crate::{
    Walker, WalkerMotion,
    mover::{Body, Neighbour, Passage, Rank, Surroundings},
    riding::Frames,
    shape::{BodyShape, Stance},
};

/// Litter has at most this share of the walker's mass, and is at most this many of its radii long.
pub(crate) const LITTER_MASS: f32 = 0.02;
const LITTER_SIZE: f32 = 1.2;
/// Bodies that can move are searched this many radii further out: walkers share the gap between them.
const MOVABLE_MARGIN: f32 = 0.7;

/// The world as walkers see it.
#[derive(SystemParam)]
pub(crate) struct Level<'w, 's> {
    pub solids: Solids<'w, 's>,
    pub frames: Frames<'w, 's>,
    pub walkers: Query<'w, 's, &'static WalkerMotion, With<Walker>>,
    locks: Query<'w, 's, &'static LockedAxes>,
}

/// Who is looking.
#[derive(Clone, Copy)]
pub(crate) struct Viewer {
    pub origin: Vec3,
    pub radius: f32,
    pub mass: f32,
    pub filter: SolidsFilter,
    /// The bodies that it stands on, rides in, and is ruled by.
    pub ground: Option<Entity>,
    pub carrier: Option<Entity>,
    pub world: Option<Entity>,
    /// It meets no walkers, and of dynamic bodies only those three.
    pub is_ghost: bool,
}

/// How the viewer's frame moves while it looks.
#[derive(Clone, Copy)]
pub(crate) enum Viewing {
    /// Nothing moves.
    Instant,
    /// Through a whole tick.
    Tick(FrameMotion),
    /// After the step, the frame has gone this much further than was foreseen.
    Correction(Vec3),
}

#[derive(Clone, Copy)]
pub(crate) struct FrameMotion {
    /// How it was moved by hand, and how it will move in the step.
    pub by_hand: Option<Isometry3d>,
    pub step: Option<Isometry3d>,
    pub velocity: Vec3,
    /// The viewer's velocity in the frame, if it is in the air.
    pub flying: Option<Vec3>,
    pub seconds: f32,
}

pub(crate) struct View<'v, 'a, 'w, 's> {
    pub level: &'a Level<'w, 's>,
    pub viewer: Viewer,
    pub viewing: Viewing,
    pub known: Option<&'v mut NearbyStatics>,
}

/// The mover's body for a walker.
#[inline]
pub(crate) fn body_of(
    walker: &Walker,
    shape: &BodyShape,
    stance: Stance,
    origin: Vec3,
    up: Vec3,
) -> Body {
    Body {
        origin,
        up: up.normalize_or(Vec3::Y),
        capsule: shape.capsule(stance),
        tallest: shape.standing,
        step_height: walker.step_height,
        snap_distance: walker.snap_distance,
        slope: Rot2::radians(walker.max_slope),
    }
}

impl<'a> Surroundings<'a> for View<'_, 'a, '_, '_> {
    fn find(&mut self, center: Vec3, half_size: Vec3, found: &mut Vec<Neighbour<'a>>) {
        let origin = self.viewer.origin;
        let moved = |moved: Isometry3d| {
            let half_size = Mat3::from_quat(moved.rotation).abs() * half_size;
            ColliderAabb::new(origin + moved * center, half_size)
        };
        let ends = match self.viewing {
            Viewing::Instant => [None, None],
            Viewing::Tick(frame) => [frame.hand_sweep().map(|it| it.inverse()), frame.step],
            Viewing::Correction(error) => [Some(Isometry3d::from_translation(-error)), None],
        };
        let now = ColliderAabb::new(origin + center, half_size);
        let fixed = ends.into_iter().flatten().map(moved).fold(now, ColliderAabb::merged);
        let movable = fixed.grow(Vec3::splat(MOVABLE_MARGIN * self.viewer.radius));
        let (level, viewer, viewing) = (self.level, &self.viewer, &self.viewing);
        let known = self.known.as_deref_mut();
        level.solids.for_each_solid(
            SearchBounds { statics: fixed, moving: movable },
            &viewer.filter,
            known,
            |solid| {
                found.extend(level.neighbour(solid, viewer, viewing));
            },
        );
        found.sort_unstable_by_key(|neighbour| neighbour.solid.entity);
    }
}

impl FrameMotion {
    fn hand_sweep(&self) -> Option<Isometry3d> {
        self.by_hand.filter(|moved| moved.translation.length() < TELEPORT_SPEED * self.seconds)
    }

    /// The passage of a body that nothing about the walker affects. `undoing` takes back its own move
    /// by hand.
    fn passage(&self, step: Option<Isometry3d>, undoing: Option<Isometry3d>) -> Option<Passage> {
        let before = self.by_hand.unwrap_or_default() * undoing.unwrap_or_default();
        let is_jump = before.translation.length() >= TELEPORT_SPEED * self.seconds;
        let after = self.step.unwrap_or_default().inverse() * step.unwrap_or_default();
        Passage::new(if is_jump { Isometry3d::IDENTITY } else { before }, after)
    }

    /// The passage of something that may change its mind. It is taken to go along `way` only as far as
    /// its `velocity` does, and no faster than that.
    fn passage_along(&self, way: Vec3, velocity: Vec3) -> Option<Passage> {
        let share = (velocity.dot(way) / way.length_squared().max(1e-6)).clamp(0.0, 1.0);
        Passage::new(
            Isometry3d::IDENTITY,
            Isometry3d::from_translation(way * (share * self.seconds)),
        )
    }
}

impl Level<'_, '_> {
    fn neighbour<'a>(
        &self,
        solid: Solid<'a>,
        viewer: &Viewer,
        viewing: &Viewing,
    ) -> Option<Neighbour<'a>> {
        let hand_moves = &self.frames.hand_moves;
        let is_still = match viewing {
            Viewing::Instant => true,
            Viewing::Tick(frame) => frame.by_hand.is_none() && frame.step.is_none(),
            Viewing::Correction(_) => false,
        };
        if solid.is_static && is_still && hand_moves.is_empty() {
            return Some(Neighbour::fixed(solid));
        }
        let body = self.frames.bodies.get(solid.body)?;
        let walker = self.walkers.get(solid.body).ok();
        if viewer.is_ghost
            && (walker.is_some() || body.kind.is_dynamic())
            && ![viewer.ground, viewer.carrier, viewer.world].contains(&Some(solid.body))
        {
            return None;
        }
        let rank = if walker.is_some() { Rank::Walker } else { self.rank(&solid, &body, viewer) };
        // Nobody steps up on a ball.
        let is_step = rank != Rank::Loose || solid.shape.as_ball().is_none();
        let mut neighbour = Neighbour { rank, is_step, ..Neighbour::fixed(solid) };
        let is_carrier = Some(solid.body) == viewer.carrier;
        match *viewing {
            Viewing::Instant => {}
            Viewing::Correction(_) if is_carrier => {}
            // They are not yet in their final places.
            Viewing::Correction(_) if rank < Rank::Heavy => return None,
            Viewing::Correction(error) => {
                neighbour.passage =
                    Passage::new(Isometry3d::from_translation(error), Isometry3d::IDENTITY);
            }
            Viewing::Tick(frame) if rank >= Rank::Heavy => {
                let step =
                    body.is_moving().then(|| body.motion_about(viewer.origin, frame.seconds));
                let undoing = match is_carrier {
                    true => frame.by_hand.map(|moved| moved.inverse()),
                    false => hand_moves.undoing(
                        solid.body,
                        (body.position, body.rotation),
                        viewer.origin,
                    ),
                };
                neighbour.passage = frame.passage(step, undoing);
                // A pose tells no speed for certain, since it may have jumped.
                neighbour.gives_speed =
                    neighbour.passage.is_none_or(|it| it.before.translation.length() < 1e-4);
            }
            Viewing::Tick(frame) => {
                let own = body.velocity_at(viewer.origin);
                let velocity = walker.map_or(own, |motion| motion.world_velocity) - frame.velocity;
                let its_frame = walker.map(|motion| velocity - motion.velocity);
                let way = its_frame.or(frame.flying).filter(|_| !is_carrier);
                let at_center = walker.map_or(body.velocity - frame.velocity, |_| velocity);
                neighbour.passage = way.and_then(|way| frame.passage_along(way, at_center));
                neighbour.twist = Some((velocity, body.spin));
                neighbour.gives_speed = false;
            }
        }
        Some(neighbour)
    }

    fn rank(&self, solid: &Solid, body: &BodyMotion, viewer: &Viewer) -> Rank {
        let is_litter = || {
            body.mass <= LITTER_MASS * viewer.mass
                && Some(solid.body) != viewer.ground
                && solid.shape.compute_local_aabb().extents().max_element()
                    <= LITTER_SIZE * viewer.radius
                && !self.locks.get(solid.body).is_ok_and(LockedAxes::is_translation_locked)
        };
        match body.kind {
            _ if Some(solid.body) == viewer.world => Rank::Fixed,
            RigidBody::Dynamic if is_litter() => Rank::Litter,
            RigidBody::Dynamic if body.mass < viewer.mass => Rank::Loose,
            RigidBody::Dynamic => Rank::Heavy,
            _ if body.is_moving() || self.frames.hand_moves.contains(solid.body) => Rank::Moving,
            RigidBody::Kinematic => Rank::Parked,
            RigidBody::Static => Rank::Fixed,
        }
    }
}
