//! Builds a mover from a walker's components, and writes its result back to the walker's state.

use planetwalk_collision::{CollisionCache, FreeAxes, OccupiedLayers};

use super::{
    surroundings::{CollisionWorld, MoveKind, MovingWalker, WalkerSurroundings, mover_body},
    walker_data::WalkerDataItem,
};
use crate::{
    WalkTravel, WalkerState,
    mover::{Mover, MoverScratch, NearbyGeometry},
    walker::settings::slope_limit,
};

/// What all the walkers that one thread moves have in common, including the mover's reusable buffers.
pub(crate) struct MoverRunner<'a, 'w, 's> {
    pub scene: &'a CollisionWorld<'w, 's>,
    pub occupied: OccupiedLayers,
    pub seconds: f32,
    pub scratch: MoverScratch<'a>,
}

impl<'a> MoverRunner<'a, '_, '_> {
    /// Lets `work` move the walker with a mover, and then stores the new position and contacts in `state`.
    pub fn run<T>(
        &mut self,
        data: &WalkerDataItem,
        state: &mut WalkerState,
        cache: &mut CollisionCache,
        move_kind: MoveKind,
        work: impl FnOnce(&mut Mover<'_, 'a>, &mut WalkerState) -> T,
    ) -> T {
        let subject = MovingWalker {
            origin: state.position,
            radius: data.shape.standing.radius,
            mass: data.mass(),
            filter: data.filter().narrowed(&self.occupied),
            ground: state.contacts.ground.map(|ground| ground.body),
            carrier: state.carrier.as_ref().map(|carrier| carrier.body),
            gravity_body: data.gravity.carrier,
            is_ghost: data.is_ghost(),
        };
        let CollisionCache { statics, triangles: patch } = cache;
        let mut surroundings = WalkerSurroundings {
            scene: self.scene,
            subject,
            move_kind,
            cached_statics: Some(statics),
        };
        let nearby =
            NearbyGeometry::new(&mut surroundings, &mut self.scratch, Some(patch), self.seconds);
        let mut body =
            mover_body(&data.walker, &data.shape, state.stance, state.position, state.up());
        body.max_slope = data.plan.max_slope.and_then(slope_limit).unwrap_or(body.max_slope);
        let mut mover = Mover::new(body, nearby);
        mover.own_entity = data.entity;
        mover.free_axes = FreeAxes::of(data.locks).linear;
        mover.can_stand = data.plan.travel == WalkTravel::OnGround;
        mover.can_escape = state.dynamics.pin.is_none();
        (mover.ground, mover.above_foothold) =
            (state.contacts.ground, state.contacts.above_foothold);

        let result = work(&mut mover, state);

        state.displace(mover.offset);
        state.contacts.above_foothold =
            if mover.ground.is_some() { mover.above_foothold } else { 0.0 };
        [state.contacts.ground, state.contacts.wall, state.contacts.ceiling] =
            [mover.ground, mover.wall, mover.ceiling].map(|contact| {
                contact.map(|mut contact| {
                    contact.point -= mover.offset;
                    contact
                })
            });
        result
    }
}
