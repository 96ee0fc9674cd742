//! Moves a walker through the world and turns it upright: by the fast path in the open, or else by the mover.

use bevy::prelude::*;
use planetwalk_collision::CollisionCache;
use planetwalk_gravity::{GravitySample, GravitySampler};

use super::{
    run_mover::{MoverRunner, store_move},
    surroundings::{MoveKind, TickCarry},
    walker_data::WalkerDataItem,
};
use crate::{
    WalkPlan, WalkerState,
    dynamics::{
        crushing::detect_crush,
        hits::detect_hit,
        pushing::{PushImpulses, push_bodies},
        state::PendingContacts,
    },
    mover::{Clearance, FastMove, Priority, Reshape, half_of_tick},
    stance::{
        crouch::{crouch_to_fit, update_stance},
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
    /// The stance that the walker takes if it has room.
    pub stance: Stance,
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
    /// Makes the move by the fast path, if the walker simply walks or falls and touches nothing but its ground. Otherwise
    /// returns `None`, and changes nothing but caches.
    #[inline]
    pub fn by_fast_path(
        &self,
        runner: &mut MoverRunner,
        state: &mut WalkerState,
        cache: &mut CollisionCache,
    ) -> Option<MoveResult> {
        let (data, seconds, velocity) = (self.data, runner.seconds, state.velocity);
        if !self.is_plain(state) {
            return None;
        }
        let (body, half_gravity) = (data.mover_body(state), half_of_tick(self.gravity, seconds));
        let fastest = match (state.contacts.ground, velocity + half_gravity) {
            (None, falling) if falling.length_squared() > velocity.length_squared() => falling,
            _ => velocity,
        };
        let region = Clearance::region(&body, fastest, seconds)?;
        if !runner.find_still_solids(data, state, &self.carry, &region, &mut cache.statics) {
            return None;
        }
        let clearance =
            Clearance { region, solids: &runner.still_solids, triangles: &mut cache.triangles };
        let mut moved = match state.contacts.ground {
            Some(ground) => {
                FastMove::walk(body, clearance, ground, velocity, seconds, &mut runner.parts)
            }
            None => FastMove::fall(body, clearance, velocity, half_gravity, seconds),
        }?;

        let (offset, achieved) =
            (moved.offset, data.limit_speed(moved.achieved, self.carry.velocity));
        let (mut orientation, mut stance) = (state.orientation, state.stance);
        let (sample, up_rotation) = self.turn_upright(
            &mut orientation,
            &mut stance,
            &mut moved,
            state.position,
            offset,
            achieved,
        );
        if moved.has_given_up {
            return None;
        }
        state.orientation = orientation;
        store_move(state, offset, moved.ground, None, None, 0.0);
        Some(MoveResult {
            offset,
            velocity: moved.velocity,
            achieved,
            sample,
            up_rotation,
            step_lift: moved.step_lift,
            landing_speed: None,
            is_wedged: false,
            has_touched: false,
        })
    }

    /// Whether nothing about the walker or its plan needs the mover.
    #[inline]
    fn is_plain(&self, state: &WalkerState) -> bool {
        (self.plan.snapping || state.contacts.ground.is_none())
            && !self.plan.base.was_teleported
            && self.plan.base.turn == Vec3::ZERO
            && self.plan.turn.is_none()
            && self.data.locks.is_none()
            && state.stance == self.stance
            && state.contacts.above_foothold == 0.0
            && state.dynamics.pin.is_none()
            // A walker that is sliding along a wall would most likely be turned away after all the work.
            && state.contacts.wall.is_none()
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
        runner.run(data, state, cache, MoveKind::Tick(&self.carry), |mover, state| {
            mover.can_stand &= !self.is_toppled;
            (mover.snaps_to_ground, mover.velocity) = (self.plan.snapping, state.velocity);
            if self.plan.base.was_teleported {
                crouch_to_fit(&mut state.stance, mover, data.shape);
            }
            update_stance(&mut state.stance, mover, data.shape, self.stance);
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
            if let Some(hit) = detect_hit(mover, data, &state.contacts) {
                contacts.hits.push(data.entity, hit);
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
        let TickCarry { step, seconds, .. } = self.carry;
        let end = origin + step.map_or(offset, |step| step * offset);
        let sample = self.sampler.sample(self.data.sample_point(end).with_ahead(seconds));
        let rotation = stand_upright(
            orientation,
            stance,
            capsule,
            self.data,
            &sample,
            step.map_or(Quat::IDENTITY, |step| step.rotation),
            achieved,
            seconds,
        );
        (sample, rotation)
    }
}
