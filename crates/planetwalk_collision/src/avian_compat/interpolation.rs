//! Turns on, reads and resets the interpolation of a body's `Transform` between ticks.
//!
//! **Works around:** avian leaves interpolation to `bevy_transform_interpolation`, whose state is spread over several
//! components. While it is on, `Transform` holds the rendered pose and not the latest tick's, and a body that is
//! teleported during a tick is rendered flying to its new position.
//!
//! **Can go when** avian has an API to read a body's tick pose, and to skip interpolation for one tick.

use avian3d::prelude::*;
use bevy::{
    ecs::{
        query::QueryData,
        schedule::{InternedScheduleLabel, ScheduleLabel},
    },
    prelude::*,
};
use bevy_transform_interpolation::{RotationEasingState, TranslationEasingState};
use planetwalk_core::{OriginSystems, PhysicsStep, relocation::Relocation};

use crate::{CustomCollision, TELEPORT_SPEED};

/// A write that changes the pose by less than this, in metres or in radians, is an offset to add. A larger one is a
/// teleport.
pub(super) const MAX_NUDGE: f32 = 0.25;

/// Whether `Transform`s have been written since they were interpolated, by something that moves no body: a shift of the
/// origin, a load, or a second interpolation. Then only their values show what the game has moved.
#[derive(Resource, Default)]
pub(super) struct Rewritten(pub bool);

/// Whether `schedule` runs at the fixed timestep, so that frames are rendered between its ticks.
pub fn is_fixed_schedule(schedule: InternedScheduleLabel) -> bool {
    let (first, last) = (FixedFirst.intern(), FixedLast.intern());
    [first, FixedPreUpdate.intern(), FixedUpdate.intern(), FixedPostUpdate.intern(), last]
        .contains(&schedule)
}

/// The interpolated pose of the latest frame. Comparing `Transform` with it shows what the game has written since.
#[derive(Component)]
pub struct RenderedPose {
    pub(super) translation: Vec3,
    pub(super) rotation: Quat,
}

impl RenderedPose {
    const UNKNOWN: Self = Self { translation: Vec3::NAN, rotation: Quat::NAN };
}

/// A query filter for the bodies on which [`Interpolation`]'s `ensure_interpolated` may have something to add.
pub type IncompleteInterpolation =
    Or<(Without<TranslationEasingState>, Without<RotationEasingState>, Without<RenderedPose>)>;

/// Turns on interpolation for a new body, unless the game has set it up already.
///
/// If this waited for the body's first tick, a whole crowd would move to another archetype at once, and Bevy would
/// never free the memory of the old archetype's table.
pub fn interpolate_from_spawn(body: &mut EntityWorldMut) {
    if !body.contains::<TranslationEasingState>() && !body.contains::<RotationEasingState>() {
        body.insert((RenderedPose::UNKNOWN, TranslationInterpolation, RotationInterpolation));
    }
}

/// Replaces the interpolation that we added at spawn, if the game asks for extrapolation just afterward.
fn switch_to_extrapolation(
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

/// A component that is present on every body whose translation is interpolated or extrapolated.
pub type InterpolatedTranslation = TranslationEasingState;

/// How a body is rendered between ticks.
#[derive(Clone, Copy, PartialEq)]
pub enum InterpolationMode {
    /// Between its last two tick poses, up to a tick behind the simulation.
    Interpolate,
    /// Ahead of its latest tick pose, by its velocity.
    Extrapolate,
}

/// Query data that says how a body's `Transform` is interpolated. In each pair, the first flag is for translation and
/// the second for rotation.
#[derive(QueryData)]
pub struct Interpolation {
    entity: Entity,
    is_interpolated: (Has<TranslationEasingState>, Has<RotationEasingState>),
    is_extrapolated: (Has<TranslationExtrapolation>, Has<RotationExtrapolation>),
    is_disabled: Has<NoTranslationEasing>,
    merges_writes: Has<RenderedPose>,
}

impl InterpolationItem<'_, '_> {
    /// Adds interpolation for whichever of translation and rotation the game hasn't set up.
    ///
    /// With `always_merge_writes`, the game's writes to `Transform` are merged with the interpolation (see
    /// `transform_writes`) even if the game set up all of it.
    pub fn ensure_interpolated(&self, always_merge_writes: bool, commands: &mut Commands) {
        if self.is_interpolated == (true, true) && (self.merges_writes || !always_merge_writes) {
            return;
        }
        let (mut body, is_extrapolated) =
            (commands.entity(self.entity), self.is_extrapolated != (false, false));
        body.try_insert(RenderedPose::UNKNOWN);
        body.try_insert_if(TranslationInterpolation, || {
            !self.is_interpolated.0 && !is_extrapolated
        });
        body.try_insert_if(TranslationExtrapolation, || !self.is_interpolated.0 && is_extrapolated);
        body.try_insert_if(RotationInterpolation, || !self.is_interpolated.1 && !is_extrapolated);
        body.try_insert_if(RotationExtrapolation, || !self.is_interpolated.1 && is_extrapolated);
    }

    /// How the body's translation is rendered between ticks, or `None` if it just jumps to each tick's pose.
    pub fn kind(&self) -> Option<InterpolationMode> {
        let kind = if self.is_extrapolated.0 {
            InterpolationMode::Extrapolate
        } else {
            InterpolationMode::Interpolate
        };
        (self.is_interpolated.0 && !self.is_disabled).then_some(kind)
    }

    /// Turns on interpolation for a body that has none, starting from the pose that it has `before` the coming step.
    pub fn start(&self, kind: InterpolationMode, before: &Transform, commands: &mut Commands) {
        let mut body = commands.entity(self.entity);
        let translation = TranslationEasingState { start: Some(before.translation), end: None };
        let rotation = RotationEasingState { start: Some(before.rotation), end: None };
        let needs_rotation = || !self.is_interpolated.1;
        body.try_insert((RenderedPose::UNKNOWN, translation))
            .try_insert_if(rotation, needs_rotation);
        match kind {
            InterpolationMode::Interpolate => body
                .try_insert(TranslationInterpolation)
                .try_insert_if(RotationInterpolation, needs_rotation),
            InterpolationMode::Extrapolate => body
                .try_insert(TranslationExtrapolation)
                .try_insert_if(RotationExtrapolation, needs_rotation),
        };
    }

    /// Where the body is rendered, from 0 at its pose before the latest tick to 1 at its pose after it. Extrapolation
    /// gives more than 1.
    pub fn fraction(&self, overstep: f32) -> f32 {
        if self.is_disabled { 1.0 } else { overstep + f32::from(self.is_extrapolated.0) }
    }
}

/// Query data for skipping a body's interpolation in a tick that teleports it.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct InterpolationReset {
    translation: Option<&'static mut TranslationEasingState>,
    rotation: Option<&'static mut RotationEasingState>,
}

impl InterpolationResetItem<'_, '_> {
    /// Renders the body at its new pose at once, with no interpolation from the old one.
    pub fn reset(&mut self) {
        self.translation.iter_mut().for_each(|state| state.start = None);
        self.rotation.iter_mut().for_each(|state| state.start = None);
    }

    /// Relocates both ends of the interpolation of a body without a parent, so that it goes on smoothly.
    pub fn relocate(&mut self, by: &Relocation) {
        if let Some(state) = &mut self.translation {
            [state.start, state.end] = [state.start, state.end].map(|end| Some(by.point(end?)));
        }
        if let Some(state) = &mut self.rotation {
            [state.start, state.end] = [state.start, state.end].map(|end| Some(by.rotation(end?)));
        }
    }
}

/// A system that runs before avian's step, and skips interpolation for a body that was teleported in this tick. A
/// body whose interpolation the game set up is left alone.
pub fn reset_teleported_interpolation(
    mut interpolated: Query<
        (&Position, &mut TranslationEasingState),
        (With<RigidBody>, With<RenderedPose>, Without<ChildOf>),
    >,
    step: Res<PhysicsStep>,
) {
    let distance = (TELEPORT_SPEED * step.seconds).max(MAX_NUDGE);
    for (position, mut state) in &mut interpolated {
        if state.start.is_some_and(|start| position.distance_squared(start) > distance * distance) {
            state.start = Some(position.0);
        }
    }
}

/// An entity's `Transform` as the latest tick left it, without interpolation.
pub fn tick_transform(entity: EntityRef) -> Option<Transform> {
    fn latest<T>(start: Option<T>, end: Option<T>, is_extrapolated: bool) -> Option<T> {
        start.zip(end).map(|(start, end)| if is_extrapolated { start } else { end })
    }
    let mut transform = *entity.get::<Transform>()?;
    if let Some(state) = entity.get::<TranslationEasingState>() {
        let is_extrapolated = entity.contains::<TranslationExtrapolation>();
        transform.translation =
            latest(state.start, state.end, is_extrapolated).unwrap_or(transform.translation);
    }
    if let Some(state) = entity.get::<RotationEasingState>() {
        let is_extrapolated = entity.contains::<RotationExtrapolation>();
        transform.rotation =
            latest(state.start, state.end, is_extrapolated).unwrap_or(transform.rotation);
    }
    Some(transform)
}

/// Sets an entity's `Transform` as if a tick had left it there, and clears its interpolation.
pub fn set_tick_transform(entity: &mut EntityWorldMut, transform: Transform) {
    if let Some(mut state) = entity.get_mut::<TranslationEasingState>() {
        *state = default();
    }
    if let Some(mut state) = entity.get_mut::<RotationEasingState>() {
        *state = default();
    }
    if let Some(mut rendered) = entity.get_mut::<RenderedPose>() {
        *rendered =
            RenderedPose { translation: transform.translation, rotation: transform.rotation };
    }
    entity.get_resource_mut::<Rewritten>().into_iter().for_each(|mut it| it.0 = true);
    entity.insert(transform);
}

pub(super) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    // Interpolation records its end points in `FixedFirst` and `FixedLast`. If physics runs in one of those too,
    // avian doesn't say which comes first.
    if schedule == FixedFirst.intern() {
        app.configure_sets(
            schedule,
            (OriginSystems, PhysicsSystems::First).after(TransformEasingSystems::UpdateStart),
        );
    } else if schedule == FixedLast.intern() {
        app.configure_sets(
            schedule,
            PhysicsSystems::Last.before(TransformEasingSystems::UpdateEnd),
        );
    }
    app.add_observer(switch_to_extrapolation).add_systems(
        FixedLast,
        skip_interpolation_at_rest
            .run_if(any_with_component::<RenderedPose>)
            .after(TransformEasingSystems::UpdateEnd)
            .ambiguous_with_all(),
    );
}

/// Clears the interpolation of each body that didn't move in this tick. Interpolating between equal poses would mark
/// its `Transform` as changed in every frame, and Bevy would propagate that through its whole hierarchy.
fn skip_interpolation_at_rest(
    mut bodies: Query<
        (&mut TranslationEasingState, &mut RotationEasingState),
        (With<RenderedPose>, With<TranslationInterpolation>, With<RotationInterpolation>),
    >,
) {
    for (mut translation, mut rotation) in &mut bodies {
        if translation.start == translation.end && rotation.start == rotation.end {
            (*translation, *rotation) = default();
        }
    }
}
