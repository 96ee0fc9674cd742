//! Moves a walker through the world and turns it upright: by the fast path on open ground, or else by the mover.

use bevy::prelude::*;
use planetwalk_collision::{CollisionCache, SurfaceHit};
use planetwalk_gravity::{GravitySample, GravitySampler};

use super::{
    run_mover::{MoverRunner, store_move},
    surroundings::{MoveKind, TickCarry},
    walker_data::WalkerDataItem,
};
use crate::{
    WalkPlan, WalkTravel, WalkerState,
    dynamics::{
        crushing::detect_crush,
        pushing::{PushImpulses, push_bodies},
        state::PendingContacts,
    },
    mover::{OpenGround, Priority, Reshape},
    stance::{
        crouch::{crouch_to_fit, update_crouch},
        orientation::Orientation,
        shape::Stance,
        upright::stand_upright,
    },
};

/// One walker's move in one tick, once its velocity has been decided.
pub(super) struct MoveRequest<'r, 'w, 's> {
    pub data: &'r WalkerDataItem<'w, 's>,
    pub plan: &'r WalkPlan,
    pub sampler: &'r GravitySampler<'r>,
    pub carry: TickCarry,
    /// The walker's acceleration while it is airborne.
    pub gravity: Vec3,
    pub crouch: bool,
    /// Whether the walker is too far from upright to stand.
    pub is_toppled: bool,
}

/// What came of a move, beyond the position and the contacts that it stored in the walker's state.
pub(super) struct MoveResult {
    pub offset: Vec3,
    pub velocity: Vec3,
    /// The velocity that the walker really moved at.
    pub achieved: Vec3,
    /// The gravity where the move ends.
    pub sample: GravitySample,
    /// The rotation that turned the walker toward its target up vector at the end of the move.
    pub up_rotation: Quat,
    pub step_lift: f32,
    pub landing_speed: Option<f32>,
    pub is_wedged: bool,
    /// Whether the walker touched anything but its ground.
    pub has_touched: bool,
}

impl MoveRequest<'_, '_, '_> {
    /// Makes the move by the fast path, if the walker is simply walking and its ground is the only collider within
    /// reach. Otherwise returns `None`, and changes nothing but caches.
    #[inline]
    pub fn on_open_ground(
        &self,
        runner: &mut MoverRunner,
        state: &mut WalkerState,
        cache: &mut CollisionCache,
    ) -> Option<MoveResult> {
        let (data, seconds) = (self.data, runner.seconds);
        let old_ground = self.plain_ground(state)?;
        let body = data.mover_body(state);
        let region = OpenGround::region(&body, state.velocity, seconds)?;

        let (subject, move_kind) = (runner.subject(data, state), MoveKind::Tick(self.carry));
        let bounds = subject.search_bounds(&move_kind, region.center, region.half_size);
        let solid = runner.scene.solids.only_solid(
            old_ground.collider,
            bounds,
            &subject.filter,
            &mut cache.statics,
            &mut runner.latest_ground,
        )?;
        // The ground must stand still in the carrier's frame of reference, as a spinning planet does.
        runner
            .scene
            .collider_info(solid, &subject, &move_kind)
            .filter(|it| it.priority >= Priority::Heavy && it.relative_motion.is_none())?;

        let (triangles, parts) = (&mut cache.triangles, &mut runner.ground_parts);
        let mut walk = OpenGround::walk(
            body,
            old_ground,
            state.velocity,
            seconds,
            &solid,
            &region,
            triangles,
            parts,
        )?;
        let (offset, achieved) =
            (walk.offset, data.limit_speed(walk.achieved, self.carry.velocity));
        let (mut orientation, mut stance) = (state.orientation, state.stance);
        let (sample, up_rotation) = self.turn_upright(
            &mut orientation,
            &mut stance,
            &mut walk,
            state.position,
            offset,
            achieved,
        );
        if walk.has_given_up {
            return None;
        }
        state.orientation = orientation;
        store_move(state, offset, [Some(walk.ground), None, None], 0.0);
        Some(MoveResult {
            offset,
            velocity: walk.velocity,
            achieved,
            sample,
            up_rotation,
            step_lift: walk.step_lift,
            landing_speed: None,
            is_wedged: false,
            has_touched: false,
        })
    }

    /// The walker's ground, if it has a foothold there and nothing else about its move needs the mover.
    #[inline]
    fn plain_ground(&self, state: &WalkerState) -> Option<SurfaceHit> {
        let is_plain = self.plan.travel == WalkTravel::OnGround
            && self.plan.snapping
            && !self.plan.base.was_teleported
            && self.plan.base.turn == Vec3::ZERO
            && self.plan.turn.is_none()
            && self.data.locks.is_none()
            && state.stance == Stance { crouching: self.crouch, curl: 0.0 }
            && state.contacts.above_foothold == 0.0
            && state.dynamics.pin.is_none();
        state.contacts.ground.filter(|_| is_plain)
    }

    /// Makes any move: crouches, collides and slides, pushes dynamic bodies, and records bumps and crushes.
    #[inline(never)]
    pub fn with_mover(
        &self,
        runner: &mut MoverRunner,
        state: &mut WalkerState,
        cache: &mut CollisionCache,
        impulses: &PushImpulses,
        contacts: &PendingContacts,
    ) -> MoveResult {
        let (data, scene, seconds) = (self.data, runner.scene, runner.seconds);
        runner.run(data, state, cache, MoveKind::Tick(self.carry), |mover, state| {
            mover.can_stand &= !self.is_toppled;
            (mover.snaps_to_ground, mover.velocity) = (self.plan.snapping, state.velocity);
            if self.plan.base.was_teleported {
                crouch_to_fit(&mut state.stance, mover, &data.shape);
            }
            update_crouch(&mut state.stance, mover, &data.shape, self.crouch);
            let achieved =
                data.limit_speed(mover.move_and_slide(self.gravity), self.carry.velocity);
            let (origin, offset) = (state.position, mover.offset);
            let (sample, up_rotation) = self.turn_upright(
                &mut state.orientation,
                &mut state.stance,
                mover,
                origin,
                offset,
                achieved,
            );

            let has_kicked = !data.is_ghost()
                && push_bodies(mover, data, state, &scene.platforms.bodies, impulses, seconds);
            for touch in mover.touches.iter().filter(|touch| touch.priority == Priority::Walker) {
                contacts.touches.push(data.entity, (data.entity, *touch));
            }
            let radius = data.shape.standing.radius;
            if let Some(crushed) = detect_crush(&mut state.dynamics.pin, mover, data.entity, radius)
            {
                contacts.crushes.push(data.entity, crushed);
            }
            MoveResult {
                offset: mover.offset,
                velocity: mover.velocity,
                achieved,
                sample,
                up_rotation,
                step_lift: mover.step_lift,
                landing_speed: mover.landing_speed,
                is_wedged: mover.is_wedged,
                has_touched: has_kicked || !mover.touches.is_empty(),
            }
        })
    }

    /// Samples gravity where a move by `offset` from `origin` ends, and turns the walker toward its up there. Returns the
    /// sample and the rotation.
    #[inline]
    fn turn_upright(
        &self,
        orientation: &mut Orientation,
        stance: &mut Stance,
        capsule: &mut impl Reshape,
        origin: Vec3,
        offset: Vec3,
        achieved: Vec3,
    ) -> (GravitySample, Quat) {
        let (step, seconds) = (self.carry.step.unwrap_or_default(), self.carry.seconds);
        let sample =
            self.sampler.sample(self.data.sample_point(origin + step * offset).with_ahead(seconds));
        let rotation = stand_upright(
            orientation,
            stance,
            capsule,
            self.data,
            &sample,
            step.rotation,
            achieved,
            seconds,
        );
        (sample, rotation)
    }
}
