//! Builds a mover from a walker's components, and writes its result back to the walker's state.

use bevy::prelude::*;
use planetwalk_collision::{
    CollisionCache, ConvexPart, FreeAxes, OccupiedLayers, Solid, SurfaceHit,
};

use super::{
    surroundings::{CollisionWorld, MoveKind, MovingWalker, WalkerSurroundings},
    walker_data::WalkerDataItem,
};
use crate::{
    WalkTravel, WalkerState,
    mover::{Mover, MoverScratch, NearbyGeometry},
};

/// What all the walkers that one thread moves have in common, including the mover's reusable buffers.
pub(crate) struct MoverRunner<'a, 'w, 's> {
    pub scene: &'a CollisionWorld<'w, 's>,
    pub occupied: OccupiedLayers,
    pub seconds: f32,
    pub scratch: MoverScratch<'a>,
    /// A buffer for the ground collider's convex parts, which the open-ground fast path uses.
    pub ground_parts: Vec<ConvexPart<'a>>,
    /// The ground collider of the latest move on the open-ground fast path.
    pub latest_ground: Option<Solid<'a>>,
}

impl<'a, 'w, 's> MoverRunner<'a, 'w, 's> {
    pub fn new(scene: &'a CollisionWorld<'w, 's>, occupied: OccupiedLayers, seconds: f32) -> Self {
        let (ground_parts, latest_ground) = (Vec::new(), None);
        Self { scene, occupied, seconds, scratch: default(), ground_parts, latest_ground }
    }

    /// Describes a walker for the search of its surroundings.
    #[inline]
    pub fn subject(&self, data: &WalkerDataItem, state: &WalkerState) -> MovingWalker {
        MovingWalker {
            origin: state.position,
            radius: data.shape.standing.radius,
            mass: data.mass(),
            filter: data.filter().narrowed(&self.occupied),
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
        mover.free_axes = FreeAxes::of(data.locks).linear;
        mover.can_stand = data.plan.travel == WalkTravel::OnGround;
        mover.can_escape = state.dynamics.pin.is_none();
        (mover.ground, mover.above_foothold) =
            (state.contacts.ground, state.contacts.above_foothold);

        let result = work(&mut mover, state);

        let above_foothold = if mover.ground.is_some() { mover.above_foothold } else { 0.0 };
        store_move(state, mover.offset, [mover.ground, mover.wall, mover.ceiling], above_foothold);
        result
    }
}

/// Moves the walker by `offset`, and stores its ground, wall and ceiling `contacts`, whose points are relative to where
/// it began.
#[inline]
pub(crate) fn store_move(
    state: &mut WalkerState,
    offset: Vec3,
    contacts: [Option<SurfaceHit>; 3],
    above_foothold: f32,
) {
    state.displace(offset);
    state.contacts.above_foothold = above_foothold;
    [state.contacts.ground, state.contacts.wall, state.contacts.ceiling] =
        contacts.map(|contact| {
            contact.map(|mut contact| {
                contact.point -= offset;
                contact
            })
        });
}
