//! What the stages of a tick read of one walker, and how they hand it to the mover.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{
    CollisionCache, FreeAxes, OccupiedLayers, SolidsFilter, avian_compat::ColliderKey,
};
use planetwalk_gravity::{LocalGravity, SamplePoint};

use crate::{
    Look, WalkPlan, WalkTravel, Walker, WalkerState,
    mover::{Mover, Nearby, Scratch},
    shape::BodyShape,
    surroundings::{Level, View, Viewer, Viewing, body_of},
    walker::{mass_of, slope_limit},
};

#[derive(QueryData)]
pub(crate) struct WalkerSetup {
    pub entity: Entity,
    pub walker: Ref<'static, Walker>,
    pub shape: Ref<'static, BodyShape>,
    pub plan: &'static WalkPlan,
    pub look: &'static Look,
    pub gravity: &'static LocalGravity,
    pub gravity_scale: Option<&'static GravityScale>,
    layers: Option<&'static CollisionLayers>,
    mass: Option<&'static Mass>,
    margin: Option<&'static CollisionMargin>,
    tree_place: Option<&'static ColliderKey>,
    locks: Option<&'static LockedAxes>,
    top_speed: Option<&'static MaxLinearSpeed>,
    without_response: (Has<Sensor>, Has<ColliderDisabled>),
}

impl WalkerSetupItem<'_, '_> {
    #[inline]
    pub fn filter(&self) -> SolidsFilter {
        SolidsFilter::of(self.entity, self.layers).with_margin(self.margin).near(self.tree_place)
    }

    /// Whether it passes through props and walkers, and has no weight.
    pub fn is_ghost(&self) -> bool {
        self.without_response != (false, false)
    }

    /// `velocity` in a frame that moves with `frame_velocity`, kept to avian's `MaxLinearSpeed`.
    #[inline]
    pub fn within_top_speed(&self, velocity: Vec3, frame_velocity: Vec3) -> Vec3 {
        match self
            .top_speed
            .filter(|top| (0.0..(velocity + frame_velocity).length()).contains(&top.0))
        {
            Some(top) => (velocity + frame_velocity).clamp_length_max(top.0) - frame_velocity,
            None => velocity,
        }
    }

    #[inline]
    pub fn mass(&self) -> f32 {
        mass_of(self.mass)
    }

    #[inline]
    pub fn sample_point(&self, point: Vec3) -> SamplePoint {
        let asked = SamplePoint::at(point)
            .with_layers(self.layers.copied().unwrap_or_default().memberships);
        asked.with_body(self.entity).with_previous(self.gravity.field)
    }
}

/// What all walkers that are moved in turn share.
pub(crate) struct MoverKit<'a, 'w, 's> {
    pub level: &'a Level<'w, 's>,
    pub occupied: OccupiedLayers,
    pub seconds: f32,
    pub scratch: Scratch<'a>,
}

impl<'a> MoverKit<'a, '_, '_> {
    /// Lets `work` move the walker, and then hands its new place and contacts to its state.
    pub fn run<T>(
        &mut self,
        (setup, state, around): (&WalkerSetupItem, &mut WalkerState, &mut CollisionCache),
        viewing: Viewing,
        work: impl FnOnce(&mut Mover<'_, 'a>, &mut WalkerState) -> T,
    ) -> T {
        let viewer = Viewer {
            origin: state.position,
            radius: setup.shape.standing.radius,
            mass: setup.mass(),
            filter: setup.filter().narrowed(&self.occupied),
            ground: state.ground.map(|ground| ground.body),
            carrier: state.carrier.as_ref().map(|carrier| carrier.body),
            world: setup.gravity.carrier,
            is_ghost: setup.is_ghost(),
        };
        let CollisionCache { statics, patch } = around;
        let mut view = View { level: self.level, viewer, viewing, known: Some(statics) };
        let nearby = Nearby::new(&mut view, &mut self.scratch, Some(patch), self.seconds);
        let mut body =
            body_of(&setup.walker, &setup.shape, state.stance, state.position, state.up());
        body.slope = setup.plan.max_slope.and_then(slope_limit).unwrap_or(body.slope);
        let mut mover = Mover::new(body, nearby);
        mover.identity = setup.entity;
        mover.free_axes = FreeAxes::of(setup.locks).linear;
        mover.can_stand = setup.plan.travel == WalkTravel::OnGround;
        mover.escapes = state.pin.is_none();
        (mover.ground, mover.above_foothold) = (state.ground, state.above_foothold);

        let result = work(&mut mover, state);

        state.displace(mover.offset);
        state.above_foothold = if mover.ground.is_some() { mover.above_foothold } else { 0.0 };
        [state.ground, state.wall, state.ceiling] =
            [mover.ground, mover.wall, mover.ceiling].map(|contact| {
                contact.map(|mut contact| {
                    contact.point -= mover.offset;
                    contact
                })
            });
        result
    }
}
