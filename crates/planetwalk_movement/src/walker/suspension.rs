//! Takes a walker out of the simulation, for a seat or a cutscene, and puts it back.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_collision::{Bodies, WorldPoses, avian_compat::InterpolationReset};
use planetwalk_core::PhysicsStep;

use super::{
    seat::{SeatPose, Suspension},
    settings::mass_of,
};
use crate::{
    WalkIntent, Walker, WalkerMotion, WalkerState, avian_sync::state::Placement,
    jump::state::FlightPath, platform::attach::Platforms, stance::shape::BodyShape,
    validity::if_finite,
};

/// Suspends a walker: for a vehicle's seat, a cutscene or a level that is still loading.
///
/// From the next tick the walker's body and colliders are disabled, and it goes wherever its `Transform` and its parent
/// put it. It can still look around and lean.
///
/// Remove the marker to resume. The walker leaves its parent, and goes on from its position in the world with the
/// velocity of whatever carried it.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn sit(mut commands: Commands, walker: Entity, car: Entity) {
///     commands.entity(walker).insert((Suspended, ChildOf(car), Transform::from_xyz(0.0, 1.0, 0.0)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::suspend"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Suspended;

/// The local transforms of seated walkers, set aside during avian's writeback, which would recompute them from poses
/// that are one step old. Empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct SeatedPoses(Vec<(Entity, Transform)>);

/// Puts a walker that was loaded from a saved world back in its seat. When its components are inserted one by one,
/// avian writes its world position to its `Transform` before it has a parent.
pub(crate) fn restore_loaded_seat_poses(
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

/// Copies each suspended walker's pose from its `Transform` and parent into its state, and tracks the velocity that it
/// would resume with.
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
    for ((entity, local, parent), (mut state, mut motion, mut intent, mut interpolation)) in
        &mut walkers
    {
        let (poses, bodies) = access.p0();
        let (pose, vehicle) = pose_in_seat(&poses, entity, local, parent);
        let seat = parent.map(|parent| SeatPose::new(parent.parent(), local));
        let old_seat = state.suspension.replace(Suspension { seat }).and_then(|old| old.seat);
        if let Some(body) = vehicle.and_then(|body| bodies.get(body)).filter(|it| it.is_moving()) {
            state.velocity = body.velocity_at(pose.translation);
        } else if step.seconds > 0.0 {
            // Only a parent's motion gives a velocity. A walker whose own `Transform` was moved has none.
            let stayed_in_seat = seat.is_some() && seat == old_seat;
            state.velocity = if stayed_in_seat {
                (pose.translation - state.position) / step.seconds
            } else {
                Vec3::ZERO
            };
        }
        if seat.map(|seat| seat.parent) != old_seat.map(|seat| seat.parent) {
            interpolation.reset();
        }
        seated.0.extend(seat.map(|_| (entity, *local)));

        if pose.is_finite() {
            state.position = pose.translation;
            state.orientation.frame =
                (pose.rotation * Quat::from_rotation_y(-state.orientation.body_yaw)).normalize();
        }
        if let Ok((mut position, mut rotation, mut velocity)) = access.p1().get_mut(entity) {
            // Bypass change detection: if `Position` and `Rotation` were marked as changed, avian would ignore the
            // game's next write to `Transform`.
            position.bypass_change_detection().0 = state.position;
            rotation.bypass_change_detection().0 = state.body_rotation();
            velocity.set_if_neq(LinearVelocity::ZERO);
        }
        state.sync.placement = Placement::Placed;
        state.clear_contacts();
        state.jump.buffered_press_age = None;
        (state.achieved_velocity, state.contacts.step_lift) = (Vec3::ZERO, 0.0);
        motion.set_if_neq(WalkerMotion {
            world_velocity: state.velocity,
            ..WalkerMotion::of(&state)
        });
        if intent.jump || intent.turn != Vec3::ZERO {
            (intent.jump, intent.turn) = (false, Vec3::ZERO);
        }
    }
}

/// Returns the walker's pose in world space, and the rigid body that it sits in.
fn pose_in_seat(
    poses: &WorldPoses,
    walker: Entity,
    local: &Transform,
    parent: Option<&ChildOf>,
) -> (Transform, Option<Entity>) {
    let seat = parent.map(|parent| poses.get(parent.parent()));
    seat.map_or_else(|| (poses.get(walker).0, None), |(seat, vehicle)| (seat * *local, vehicle))
}

/// Undoes what avian's writeback did to the transforms of seated walkers.
pub(crate) fn restore_seated_transforms(
    mut seated: ResMut<SeatedPoses>,
    mut transforms: Query<&mut Transform>,
) {
    for (walker, local) in seated.0.drain(..) {
        if let Ok(mut transform) = transforms.get_mut(walker) {
            transform.set_if_neq(local);
        }
    }
}

/// A run condition: whether [`resume_walkers`] has anything to do.
pub(crate) fn any_is_resuming(walkers: Query<&WalkerState, Without<Suspended>>) -> bool {
    walkers.iter().any(|state| state.suspension.is_some())
}

/// Returns walkers that have lost their [`Suspended`] marker to the simulation.
pub(crate) fn resume_walkers(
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
    platforms: Platforms,
    mut commands: Commands,
) {
    for (entity, (mut state, shape), (local, parent), mass, mut interpolation) in &mut walkers {
        let Some(Suspension { seat }) = state.suspension else {
            continue;
        };
        let pose = match seat {
            // The game removed the parent, so the transform still holds the pose relative to the seat.
            Some(seat) if parent.is_none() && seat == SeatPose::new(seat.parent, local) => {
                local.with_translation(state.position).with_rotation(state.body_rotation())
            }
            _ => pose_in_seat(&poses, entity, local, parent).0,
        };
        let velocity = if_finite(state.velocity).unwrap_or_default();
        state.suspension = None;
        state.position = if_finite(pose.translation).unwrap_or(state.position);
        state.sync.written_velocity = velocity;
        state.velocity = velocity;
        state.flight.path =
            if velocity == Vec3::ZERO { FlightPath::Curved } else { FlightPath::Ballistic };
        // Leaving a seat is not a teleport: the walker turns upright gradually.
        match seat {
            Some(seat) => platforms.attach_to_vehicle(
                poses.get(seat.parent).1,
                &mut state,
                shape,
                mass_of(mass),
            ),
            None => state.sync.placement = Placement::Teleported { at_rest: true },
        }
        interpolation.reset();
        commands.entity(entity).remove::<ChildOf>().insert((
            pose.with_translation(state.position),
            Position(state.position),
            Rotation(pose.rotation),
            LinearVelocity(velocity),
        ));
    }
}
