//! Takes a walker out of the simulation, and puts it back.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_collision::{Bodies, WorldPoses, avian_compat::InterpolationReset};
use planetwalk_core::PhysicsStep;

use crate::{
    WalkIntent, Walker, WalkerMotion, WalkerState,
    requests::usable,
    riding::Frames,
    shape::BodyShape,
    state::{Flight, Placement, SeatPlace, Suspension},
    walker::mass_of,
};

/// Suspends a walker: for a seat, a cutscene or a level that is still loading.
///
/// From the next tick its body and its colliders are disabled, and it goes wherever its `Transform` and
/// its parent put it. It can still look around and lean.
///
/// Remove the marker to resume. The walker leaves its parent, and goes on from its place in the
/// world with the velocity of whatever carried it.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn sit(mut commands: Commands, walker: Entity, car: Entity) {
///     commands.entity(walker).insert((Suspended, ChildOf(car), Transform::from_xyz(0.0, 1.0, 0.0)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Suspended;

/// The transforms of seated walkers, which avian's writeback would work out anew from a step ago. Empty
/// between ticks.
#[derive(Resource, Default)]
pub(crate) struct SeatedPoses(Vec<(Entity, Transform)>);

/// When a loaded walker's components come one by one, avian writes its place in the world to its
/// `Transform` before it has a parent.
pub(crate) fn return_to_seats(
    mut loaded: Query<
        (&WalkerState, &ChildOf, &mut Transform),
        (With<Suspended>, Added<WalkerState>, Allow<Disabled>),
    >,
) {
    for (state, parent, mut transform) in &mut loaded {
        let seat = state.suspension.and_then(|suspension| suspension.seat);
        if let Some(seat) = seat.filter(|seat| seat.parent == parent.parent()) {
            (transform.translation, transform.rotation) = (seat.translation, seat.rotation);
        }
    }
}

pub(crate) fn follow_seats(
    mut walkers: Query<
        (
            (Entity, &Transform, Option<&ChildOf>),
            (&mut WalkerState, &mut WalkerMotion, &mut WalkIntent, InterpolationReset),
        ),
        (With<Walker>, With<Suspended>),
    >,
    mut access: ParamSet<(
        (WorldPoses, Bodies),
        Query<(&mut Position, &mut Rotation, &mut LinearVelocity)>,
    )>,
    step: Res<PhysicsStep>,
    mut seated: ResMut<SeatedPoses>,
) {
    for ((entity, local, parent), (mut state, mut motion, mut intent, mut easing)) in &mut walkers {
        let (poses, bodies) = access.p0();
        let (pose, vehicle) = pose_in_seat(&poses, entity, local, parent);
        let seat = parent.map(|parent| SeatPlace::new(parent.parent(), local));
        let old_seat = state.suspension.replace(Suspension { seat }).and_then(|old| old.seat);
        if let Some(body) = vehicle.and_then(|body| bodies.get(body)).filter(|it| it.is_moving()) {
            state.velocity = body.velocity_at(pose.translation);
        } else if step.seconds > 0.0 {
            // Only a parent's motion is a ride: a walker that is placed by hand has no velocity.
            let rode = seat.is_some() && seat == old_seat;
            state.velocity =
                if rode { (pose.translation - state.position) / step.seconds } else { Vec3::ZERO };
        }
        if seat.map(|seat| seat.parent) != old_seat.map(|seat| seat.parent) {
            easing.reset();
        }
        seated.0.extend(seat.map(|_| (entity, *local)));

        if pose.is_finite() {
            state.position = pose.translation;
            state.frame = (pose.rotation * Quat::from_rotation_y(-state.body_yaw)).normalize();
        }
        if let Ok((mut position, mut rotation, mut velocity)) = access.p1().get_mut(entity) {
            // Marked as changed, they would make avian ignore the game's next write to `Transform`.
            position.bypass_change_detection().0 = state.position;
            rotation.bypass_change_detection().0 = state.body_rotation();
            velocity.set_if_neq(LinearVelocity::ZERO);
        }
        state.placement = Placement::Settled;
        state.lose_touch();
        state.jump_waiting = None;
        (state.achieved_velocity, state.step_lift) = (Vec3::ZERO, 0.0);
        motion.set_if_neq(WalkerMotion {
            world_velocity: state.velocity,
            ..WalkerMotion::of(&state)
        });
        if intent.jump || intent.turn != Vec3::ZERO {
            (intent.jump, intent.turn) = (false, Vec3::ZERO);
        }
    }
}

/// The walker's pose in the world, and the body that it sits in.
fn pose_in_seat(
    poses: &WorldPoses,
    walker: Entity,
    local: &Transform,
    parent: Option<&ChildOf>,
) -> (Transform, Option<Entity>) {
    let seat = parent.map(|parent| poses.get(parent.parent()));
    seat.map_or_else(|| (poses.get(walker).0, None), |(seat, vehicle)| (seat * *local, vehicle))
}

pub(crate) fn keep_seats(mut seated: ResMut<SeatedPoses>, mut transforms: Query<&mut Transform>) {
    for (walker, local) in seated.0.drain(..) {
        if let Ok(mut transform) = transforms.get_mut(walker) {
            transform.set_if_neq(local);
        }
    }
}

pub(crate) fn resume(
    mut walkers: Query<
        (
            Entity,
            (&mut WalkerState, &BodyShape),
            (&Transform, Option<&ChildOf>),
            Option<&Mass>,
            InterpolationReset,
        ),
        Without<Suspended>,
    >,
    poses: WorldPoses,
    frames: Frames,
    mut commands: Commands,
) {
    for (entity, (mut state, shape), (local, parent), mass, mut easing) in &mut walkers {
        let Some(Suspension { seat }) = state.suspension else {
            continue;
        };
        let pose = match seat {
            // Its parent was taken away, and its transform still holds its place in the seat.
            Some(seat) if parent.is_none() && seat == SeatPlace::new(seat.parent, local) => {
                local.with_translation(state.position).with_rotation(state.body_rotation())
            }
            _ => pose_in_seat(&poses, entity, local, parent).0,
        };
        let velocity = usable(state.velocity).unwrap_or_default();
        state.suspension = None;
        state.position = usable(pose.translation).unwrap_or(state.position);
        state.written_velocity = velocity;
        state.velocity = velocity;
        state.flight = if velocity == Vec3::ZERO { Flight::Own } else { Flight::Thrown };
        // Leaving a seat is no teleport: up turns back in its own time.
        match seat {
            Some(seat) => {
                frames.stand_up_in(poses.get(seat.parent).1, &mut state, shape, mass_of(mass))
            }
            None => state.placement = Placement::Arrived { at_rest: true },
        }
        easing.reset();
        commands.entity(entity).remove::<ChildOf>().insert((
            pose.with_translation(state.position),
            Position(state.position),
            Rotation(pose.rotation),
            LinearVelocity(velocity),
        ));
    }
}
