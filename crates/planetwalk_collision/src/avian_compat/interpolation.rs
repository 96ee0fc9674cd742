//! Avian's easing of transforms between ticks, and what games write to them meanwhile.
//!
//! Avian takes any write to an eased `Transform` as a teleport to the eased place, which loses part of
//! the latest tick's move. For the bodies that are eased here, a write changes only what it touched.

use avian3d::prelude::*;
use bevy::{
    ecs::{
        change_detection::Tick,
        entity::EntityHashMap,
        query::QueryData,
        schedule::{InternedScheduleLabel, ScheduleLabel},
        system::{ScheduleSystem, SystemChangeTick},
    },
    prelude::*,
};
use bevy_transform_interpolation::{
    RotationEasingState, TranslationEasingState, reset_easing_states_on_transform_change,
};

use crate::CustomCollision;
use planetwalk_core::math::angle_of;

/// A write that changes less than this, in metres or in radians, adds to the pose. A larger one sets it.
pub(super) const NUDGE: f32 = 0.25;

/// Whether `schedule` runs in fixed ticks, between which frames fall.
pub fn is_fixed_schedule(schedule: InternedScheduleLabel) -> bool {
    let (first, last) = (FixedFirst.intern(), FixedLast.intern());
    [first, FixedPreUpdate.intern(), FixedUpdate.intern(), FixedPostUpdate.intern(), last]
        .contains(&schedule)
}

/// The eased pose that the game has been shown.
#[derive(Component)]
pub struct RenderedPose(pub(super) Vec3, Quat);

impl RenderedPose {
    const NOT_YET: Self = Self(Vec3::NAN, Quat::NAN);
}

/// A query filter for the bodies whose [`Interpolation`] may have to be completed.
pub type IncompleteInterpolation =
    Or<(Without<TranslationEasingState>, Without<RotationEasingState>, Without<RenderedPose>)>;

/// Has a new body eased unless the game sees to it. Left to its first tick, that would move a whole crowd to
/// another table, and Bevy never frees the one that it leaves.
pub fn interpolate_from_spawn(body: &mut EntityWorldMut) {
    if !body.contains::<TranslationEasingState>() && !body.contains::<RotationEasingState>() {
        body.insert((RenderedPose::NOT_YET, TranslationInterpolation, RotationInterpolation));
    }
}

/// A game may ask for extrapolation just after the spawn.
fn give_way(
    added: On<Add, (TranslationExtrapolation, RotationExtrapolation)>,
    ours: Query<(), (With<RenderedPose>, With<CustomCollision>)>,
    mut commands: Commands,
) {
    if ours.contains(added.entity) {
        commands.entity(added.entity).queue_silenced(|mut body: EntityWorldMut| {
            body.remove::<(TranslationInterpolation, RotationInterpolation)>();
            body.insert_if_new((TranslationExtrapolation, RotationExtrapolation));
        });
    }
}

/// What every body has whose place is eased.
pub type InterpolatedTranslation = TranslationEasingState;

/// Which way from its latest tick a body is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum InterpolationMode {
    /// Interpolated.
    Interpolate,
    /// Extrapolated.
    Extrapolate,
}

/// How a body's transform is eased.
#[derive(QueryData)]
pub struct Interpolation {
    entity: Entity,
    is_eased: (Has<TranslationEasingState>, Has<RotationEasingState>),
    is_ahead: (Has<TranslationExtrapolation>, Has<RotationExtrapolation>),
    is_off: Has<NoTranslationEasing>,
    is_mended: Has<RenderedPose>,
}

impl InterpolationItem<'_, '_> {
    /// Has the body eased in whatever way the game hasn't seen to. With `always_mends`, writes are
    /// taken in properly even if all the easing is the game's.
    pub fn complete(&self, always_mends: bool, commands: &mut Commands) {
        if self.is_eased == (true, true) && (self.is_mended || !always_mends) {
            return;
        }
        let (mut body, is_ahead) = (commands.entity(self.entity), self.is_ahead != (false, false));
        body.try_insert(RenderedPose::NOT_YET);
        body.try_insert_if(TranslationInterpolation, || !self.is_eased.0 && !is_ahead);
        body.try_insert_if(TranslationExtrapolation, || !self.is_eased.0 && is_ahead);
        body.try_insert_if(RotationInterpolation, || !self.is_eased.1 && !is_ahead);
        body.try_insert_if(RotationExtrapolation, || !self.is_eased.1 && is_ahead);
    }

    /// How its place is eased, if it is.
    pub fn kind(&self) -> Option<InterpolationMode> {
        let kind = if self.is_ahead.0 {
            InterpolationMode::Extrapolate
        } else {
            InterpolationMode::Interpolate
        };
        (self.is_eased.0 && !self.is_off).then_some(kind)
    }

    /// Has a body whose place is not eased drawn in this way, already from its pose before the coming step.
    pub fn start(&self, kind: InterpolationMode, before: &Transform, commands: &mut Commands) {
        let mut body = commands.entity(self.entity);
        let moving = TranslationEasingState { start: Some(before.translation), end: None };
        let turning = RotationEasingState { start: Some(before.rotation), end: None };
        let is_turn_new = || !self.is_eased.1;
        body.try_insert((RenderedPose::NOT_YET, moving)).try_insert_if(turning, is_turn_new);
        match kind {
            InterpolationMode::Interpolate => body
                .try_insert(TranslationInterpolation)
                .try_insert_if(RotationInterpolation, is_turn_new),
            InterpolationMode::Extrapolate => body
                .try_insert(TranslationExtrapolation)
                .try_insert_if(RotationExtrapolation, is_turn_new),
        };
    }

    /// Where it is drawn, from 0 at its pose before the latest tick to 1 at its pose after it.
    pub fn fraction(&self, overstep: f32) -> f32 {
        if self.is_off { 1.0 } else { overstep + f32::from(self.is_ahead.0) }
    }
}

/// Keeps a body that is put somewhere else during a tick from being eased there.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct InterpolationReset {
    translation: Option<&'static mut TranslationEasingState>,
    rotation: Option<&'static mut RotationEasingState>,
}

impl InterpolationResetItem<'_, '_> {
    /// Does so.
    pub fn reset(&mut self) {
        self.translation.iter_mut().for_each(|state| state.start = None);
        self.rotation.iter_mut().for_each(|state| state.start = None);
    }
}

/// An entity's `Transform` as the latest tick left it.
pub fn tick_transform(entity: EntityRef) -> Option<Transform> {
    fn latest<T>(start: Option<T>, end: Option<T>, is_ahead: bool) -> Option<T> {
        start.zip(end).map(|(start, end)| if is_ahead { start } else { end })
    }
    let mut transform = *entity.get::<Transform>()?;
    if let Some(state) = entity.get::<TranslationEasingState>() {
        let is_ahead = entity.contains::<TranslationExtrapolation>();
        transform.translation =
            latest(state.start, state.end, is_ahead).unwrap_or(transform.translation);
    }
    if let Some(state) = entity.get::<RotationEasingState>() {
        let is_ahead = entity.contains::<RotationExtrapolation>();
        transform.rotation = latest(state.start, state.end, is_ahead).unwrap_or(transform.rotation);
    }
    Some(transform)
}

/// Sets an entity's `Transform` as if a tick had left it there.
pub fn set_tick_transform(entity: &mut EntityWorldMut, transform: Transform) {
    if let Some(mut state) = entity.get_mut::<TranslationEasingState>() {
        *state = default();
    }
    if let Some(mut state) = entity.get_mut::<RotationEasingState>() {
        *state = default();
    }
    entity.insert(transform);
}

/// The bodies that the game moves in frames rather than in ticks.
#[derive(Resource, Default)]
pub struct FrameMotion {
    shown_at: Tick,
    /// How far between two ticks that frame was.
    pub(super) overstep: f32,
    seconds: EntityHashMap<f32>,
}

impl FrameMotion {
    /// The length of the frames in which `body` was moved since the tick before, if it is such a body.
    pub fn seconds(&self, body: Entity) -> Option<f32> {
        self.seconds.get(&body).copied()
    }

    pub(super) fn is_games(
        &self,
        transform: &impl DetectChanges,
        ticks: &SystemChangeTick,
    ) -> bool {
        transform.last_changed().is_newer_than(self.shown_at, ticks.this_run())
    }
}

/// `before_writes` runs before the game's writes are taken in one by one.
pub(super) fn install<M>(
    app: &mut App,
    schedule: InternedScheduleLabel,
    before_writes: impl IntoScheduleConfigs<ScheduleSystem, M>,
) {
    app.init_resource::<FrameMotion>();
    if !is_fixed_schedule(schedule) {
        return;
    }
    // Avian leaves the order open where physics shares a schedule with the ends of the easing.
    if schedule == FixedFirst.intern() {
        app.configure_sets(
            schedule,
            PhysicsSystems::First.after(TransformEasingSystems::UpdateStart),
        );
    } else if schedule == FixedLast.intern() {
        app.configure_sets(
            schedule,
            PhysicsSystems::Last.before(TransformEasingSystems::UpdateEnd),
        );
    }
    let has_moves = |moves: Res<FrameMotion>| !moves.seconds.is_empty();
    app.add_observer(give_way)
        .add_systems(
            RunFixedMainLoop,
            (
                (note_frame_moves, before_writes, take_in_writes)
                    .chain()
                    .after(RunFixedMainLoopSystems::BeforeFixedMainLoop)
                    .before(RunFixedMainLoopSystems::FixedMainLoop)
                    .before(reset_easing_states_on_transform_change),
                note_shown_poses
                    .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop)
                    .after(TransformEasingSystems::Ease),
            ),
        )
        .add_systems(
            schedule,
            use_up_frame_moves.run_if(has_moves).in_set(PhysicsSystems::Writeback),
        );
}

fn note_shown_poses(
    mut bodies: Query<(&Transform, &mut RenderedPose)>,
    mut moves: ResMut<FrameMotion>,
    (ticks, time): (SystemChangeTick, Res<Time<Fixed>>),
) {
    (moves.shown_at, moves.overstep) = (ticks.this_run(), time.overstep_fraction());
    for (transform, mut shown) in &mut bodies {
        *shown = RenderedPose(transform.translation, transform.rotation);
    }
}

fn note_frame_moves(
    bodies: Query<
        (Entity, &RigidBody, Ref<Transform>),
        (Changed<Transform>, Without<CustomCollision>),
    >,
    (time, ticks): (Res<Time<Virtual>>, SystemChangeTick),
    mut moves: ResMut<FrameMotion>,
    (mut last_frame, mut before): (Local<f32>, Local<EntityHashMap<f32>>),
) {
    let frame = std::mem::replace(&mut *last_frame, time.delta_secs());
    std::mem::swap(&mut moves.seconds, &mut *before);
    for (body, kind, transform) in &bodies {
        if !kind.is_dynamic() && !transform.is_added() && moves.is_games(&transform, &ticks) {
            moves.seconds.insert(body, before.get(&body).unwrap_or(&0.0) + frame);
        }
    }
    before.clear();
}

fn use_up_frame_moves(mut moves: ResMut<FrameMotion>) {
    moves.seconds.values_mut().for_each(|seconds| *seconds = 0.0);
}

fn take_in_writes(
    mut bodies: Query<(
        (&mut Transform, &RenderedPose),
        (&mut TranslationEasingState, &mut RotationEasingState),
        (Has<TranslationExtrapolation>, Has<RotationExtrapolation>),
        (Option<Ref<ChildOf>>, Has<RigidBodyDisabled>),
    )>,
    (moves, ticks): (Res<FrameMotion>, SystemChangeTick),
) {
    for ((mut pose, shown), (mut moving, mut turning), is_ahead, (parent, is_off)) in &mut bodies {
        if !moves.is_games(&pose, &ticks) {
            continue;
        }
        let is_placed = is_off || parent.is_some_and(|parent| parent.is_changed());
        let nudge = if is_placed { 0.0 } else { NUDGE };

        let shift = pose.translation - shown.0;
        let ends =
            moving.start.zip(moving.end).filter(|ends| ends.0 != ends.1 && shift.length() <= nudge);
        let ends = ends.map(|(start, end)| (start + shift, end + shift));
        (moving.start, moving.end) = ends.unzip();
        pose.translation = ends.map_or(pose.translation, |it| if is_ahead.0 { it.0 } else { it.1 });

        let turn = (pose.rotation != shown.1).then(|| pose.rotation * shown.1.inverse());
        let is_nudge = turn.is_none_or(|turn| angle_of(turn) <= nudge);
        let turned = |end: Quat| turn.map_or(end, |turn| (turn * end).normalize());
        let ends = turning.start.zip(turning.end).filter(|ends| ends.0 != ends.1 && is_nudge);
        let ends = ends.map(|(start, end)| (turned(start), turned(end)));
        (turning.start, turning.end) = ends.unzip();
        pose.rotation = ends.map_or(pose.rotation, |it| if is_ahead.1 { it.0 } else { it.1 });
    }
}
