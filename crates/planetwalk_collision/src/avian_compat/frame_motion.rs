//! Finds the static and kinematic bodies that the game moves in `Update` rather than in ticks.
//!
//! **Works around:** avian gives a body that is moved by `Transform` no velocity. To work one out we need the time
//! that its move took, and for a body that moves once a frame that is the frames' length, not the tick's.
//!
//! **Can go when** avian derives a kinematic body's velocity from its change of pose.

use avian3d::prelude::*;
use bevy::{
    ecs::{
        change_detection::Tick, entity::EntityHashMap, schedule::InternedScheduleLabel,
        system::SystemChangeTick,
    },
    prelude::*,
};
use bevy_transform_interpolation::reset_easing_states_on_transform_change;
use planetwalk_core::OriginSystems;

use super::interpolation::{RenderedPose, Rewritten};
use crate::CustomCollision;

/// What the game did to `Transform`s between ticks.
#[derive(Resource, Default)]
pub(crate) struct FrameMotion {
    /// When interpolation last wrote `Transform`s. Any later write is the game's.
    rendered_at: Tick,
    /// How far the latest rendered frame was past the latest tick, as a fraction of a tick.
    pub(super) overstep: f32,
    seconds: EntityHashMap<f32>,
}

impl FrameMotion {
    /// The total length of the frames in which the game moved `body` since the previous tick. `None` if the game
    /// doesn't move it in frames.
    pub fn seconds(&self, body: Entity) -> Option<f32> {
        self.seconds.get(&body).copied()
    }

    /// Whether the game has written `transform` since interpolation did.
    pub(super) fn is_written_by_game(
        &self,
        transform: &impl DetectChanges,
        ticks: &SystemChangeTick,
    ) -> bool {
        transform.last_changed().is_newer_than(self.rendered_at, ticks.this_run())
    }

    /// Call when interpolation has written this frame's `Transform`s.
    pub(super) fn mark_rendered(&mut self, now: Tick, overstep: f32) {
        (self.rendered_at, self.overstep) = (now, overstep);
    }
}

pub(super) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    let has_moves = |motion: Res<FrameMotion>| !motion.seconds.is_empty();
    app.add_systems(
        RunFixedMainLoop,
        record_frame_motion
            .after(OriginSystems)
            .before(RunFixedMainLoopSystems::FixedMainLoop)
            .before(reset_easing_states_on_transform_change),
    )
    .add_systems(schedule, reset_frame_times.run_if(has_moves).in_set(PhysicsSystems::Writeback));
}

/// Adds the previous frame's duration to the recorded time of each static or kinematic body that the game moved in
/// that frame. The times of all other bodies are forgotten.
pub(super) fn record_frame_motion(
    bodies: Query<
        (Entity, &RigidBody, Ref<Transform>, (&Position, &Rotation), Option<&RenderedPose>),
        (Changed<Transform>, Without<CustomCollision>),
    >,
    time: Res<Time<Virtual>>,
    rewritten: Res<Rewritten>,
    ticks: SystemChangeTick,
    mut motion: ResMut<FrameMotion>,
    mut previous_frame: Local<f32>,
    mut before: Local<EntityHashMap<f32>>,
) {
    let frame = std::mem::replace(&mut *previous_frame, time.delta_secs());
    std::mem::swap(&mut motion.seconds, &mut *before);
    for (body, kind, transform, (position, rotation), rendered) in &bodies {
        let known = rendered.map_or((position.0, rotation.0), |it| (it.translation, it.rotation));
        let is_in_place = rewritten.0 && known == (transform.translation, transform.rotation);
        if !kind.is_dynamic()
            && !is_in_place
            && !transform.is_added()
            && motion.is_written_by_game(&transform, &ticks)
        {
            motion.seconds.insert(body, before.get(&body).unwrap_or(&0.0) + frame);
        }
    }
    before.clear();
}

/// Zeroes the recorded times after each tick, so that a second tick in the same frame doesn't count them again.
fn reset_frame_times(mut motion: ResMut<FrameMotion>) {
    motion.seconds.values_mut().for_each(|seconds| *seconds = 0.0);
}
