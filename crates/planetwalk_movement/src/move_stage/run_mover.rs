//! Builds a mover from a walker's components, and writes its result back to the walker's state.

use bevy::prelude::*;
use planetwalk_collision::{
    BodyMotion, CollisionCache, ConvexPart, NearbyStatics, OccupiedLayers, QueryRegion, Solid,
    SolidBatch, SurfaceHit,
};

use super::{
    surroundings::{CollisionWorld, MoveKind, MovingWalker, TickCarry, WalkerSurroundings},
    walker_data::WalkerDataItem,
};
use crate::{
    WalkTravel, WalkerState,
    mover::{Mover, MoverScratch, NearbyGeometry, Priority},
    platform::attach::LatestBody,
};

/// What all the walkers that one thread moves have in common, including the mover's reusable buffers.
pub(crate) struct MoverRunner<'a, 'w, 's> {
    pub scene: &'a CollisionWorld<'w, 's>,
    pub solids: SolidBatch<'a, 'w, 's>,
    pub seconds: f32,
    scratch: MoverScratch<'a>,
    /// What [`find_still_solids`](Self::find_still_solids) found.
    pub still_solids: Vec<Solid<'a>>,
    latest_body: LatestBody,
    /// Scratch space for the fast path.
    pub parts: Vec<ConvexPart<'a>>,
}

impl<'a, 'w, 's> MoverRunner<'a, 'w, 's> {
    pub fn new(
        scene: &'a CollisionWorld<'w, 's>,
        occupied: &'a OccupiedLayers,
        seconds: f32,
    ) -> Self {
        let solids = SolidBatch::new(&scene.solids, occupied);
        Self {
            scene,
            solids,
            seconds,
            scratch: default(),
            still_solids: default(),
            latest_body: default(),
            parts: default(),
        }
    }

    /// Looks up a body, faster if it is the same as the last time.
    #[inline]
    pub fn body(&mut self, entity: Entity) -> Option<BodyMotion> {
        self.latest_body.get(&self.scene.platforms.bodies, entity)
    }

    /// Finds the colliders in `region` for the fast path. Returns whether all of them are firm, and stand still in the
    /// carrier's frame of reference, as the ground of a spinning planet does.
    #[inline]
    pub fn find_still_solids(
        &mut self,
        data: &WalkerDataItem,
        state: &WalkerState,
        carry: &TickCarry,
        region: &QueryRegion,
        statics: &mut NearbyStatics,
    ) -> bool {
        let (subject, move_kind) = (self.subject(data, state), MoveKind::Tick(carry));
        let bounds = subject.search_bounds(&move_kind, region.center, region.half_size);
        let (scene, found, mut are_all_still) = (self.scene, &mut self.still_solids, true);
        found.clear();
        self.solids.for_each_solid(bounds, &subject.filter, Some(statics), |solid| {
            if scene.is_still_world(solid, &subject, &move_kind) {
                found.push(*solid);
            } else if are_all_still
                && let Some(info) = scene.collider_info(*solid, &subject, &move_kind)
            {
                are_all_still = info.priority >= Priority::Heavy && info.relative_motion.is_none();
                found.push(*solid);
            }
        });
        are_all_still
    }

    /// Describes a walker for the search of its surroundings.
    #[inline]
    fn subject(&self, data: &WalkerDataItem, state: &WalkerState) -> MovingWalker {
        MovingWalker {
            origin: state.position,
            radius: data.shape.standing.radius,
            mass: data.mass(),
            filter: data.filter(),
            ground: state.contacts.ground.map(|ground| ground.body),
            carrier: state.carrier.as_ref().map(|carrier| carrier.body),
            gravity_body: data.gravity.carrier,
            is_ghost: data.is_ghost(),
        }
    }

    /// Lets `work` move the walker with a mover, and then stores the new position and contacts in `state`.
    pub fn run<T>(
        &mut self,
        data: &WalkerDataItem,
        state: &mut WalkerState,
        cache: &mut CollisionCache,
        move_kind: MoveKind,
        work: impl FnOnce(&mut Mover<'_, 'a>, &mut WalkerState) -> T,
    ) -> T {
        let subject = self.subject(data, state);
        let CollisionCache { statics, triangles } = cache;
        let mut surroundings = WalkerSurroundings {
            scene: self.scene,
            subject,
            move_kind,
            solids: &mut self.solids,
            cached_statics: Some(statics),
        };
        let nearby = NearbyGeometry::new(
            &mut surroundings,
            &mut self.scratch,
            Some(triangles),
            self.seconds,
        );
        let mut mover = Mover::new(data.mover_body(state), nearby);
        mover.own_entity = data.entity;
        mover.freedom = data.freedom();
        mover.can_stand = data.plan.travel == WalkTravel::OnGround;
        mover.can_escape = state.dynamics.pin.is_none();
        (mover.ground, mover.above_foothold) =
            (state.contacts.ground, state.contacts.above_foothold);

        let result = work(&mut mover, state);

        let above_foothold = if mover.ground.is_some() { mover.above_foothold } else { 0.0 };
        store_move(state, mover.offset, mover.ground, mover.wall, mover.ceiling, above_foothold);
        result
    }
}

/// Moves the walker by `offset`, and stores its contacts, whose points are relative to where
/// it began.
#[inline]
pub(crate) fn store_move(
    state: &mut WalkerState,
    offset: Vec3,
    ground: Option<SurfaceHit>,
    wall: Option<SurfaceHit>,
    ceiling: Option<SurfaceHit>,
    above_foothold: f32,
) {
    state.displace(offset);
    state.contacts.above_foothold = above_foothold;
    let shifted = |mut contact: SurfaceHit| {
        contact.point -= offset;
        contact
    };
    state.contacts.ground = ground.map(shifted);
    state.contacts.wall = wall.map(shifted);
    state.contacts.ceiling = ceiling.map(shifted);
}
