//! Takes a walker out of the simulation, and puts it back.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{Bodies, Step, WorldPoses};

use crate::{
    WalkIntent, Walker, WalkerMotion, WalkerState,
    requests::usable,
    riding::Frames,
    shape::BodyShape,
    state::{Flight, Placement},
    walker::mass_of,
};

/// Suspends a walker: for a seat, a cutscene or a level that is still loading.
///
/// From the next tick it has no rigid body and no collider, and goes wherever its `Transform` and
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

/// What a suspended walker needs in order to resume.
#[derive(Component, Clone, Debug)]
pub(crate) struct Parked {
    collider: Option<Collider>,
    /// Its parent and its transform there, as last seen.
    seat: Option<(Entity, Transform)>,
}

type Easing = (NoTranslationEasing, NoRotationEasing);

pub(crate) fn suspend(
    walkers: Query<(Entity, Option<&Collider>), (With<Walker>, With<Suspended>, Without<Parked>)>,
    mut commands: Commands,
) {
    for (entity, collider) in &walkers {
        // Avian would leave a nested body behind, and add a bare collider to the parent's body.
        commands
            .entity(entity)
            .remove::<(Collider, ColliderMassProperties)>()
            .remove::<RigidBody>()
            .insert((Parked { collider: collider.cloned(), seat: None }, Easing::default()));
    }
}

pub(crate) fn follow_seats(
    mut walkers: Query<
        (
            Entity,
            &mut Parked,
            &mut WalkerState,
            &mut WalkerMotion,
            &mut WalkIntent,
            &Transform,
            Option<&ChildOf>,
        ),
        With<Walker>,
    >,
    poses: WorldPoses,
    bodies: Bodies,
    step: Res<Step>,
) {
    for (entity, mut parked, mut state, mut motion, mut intent, local, parent) in &mut walkers {
        let (pose, body) = poses.get(entity);
        let seat = parent.map(|parent| (parent.parent(), *local));
        let body = body.and_then(|body| bodies.get(body)).filter(|body| body.is_moving());
        if let Some(body) = body {
            state.velocity = body.velocity_at(pose.translation);
        } else if step.seconds > 0.0 {
            // Only a parent's motion is a ride: a walker that is placed by hand has no velocity.
            let rode = seat.is_some() && seat == parked.seat;
            state.velocity =
                if rode { (pose.translation - state.position) / step.seconds } else { Vec3::ZERO };
        }
        parked.seat = seat;

        if pose.is_finite() {
            state.position = pose.translation;
            state.frame = (pose.rotation * Quat::from_rotation_y(-state.body_yaw)).normalize();
        }
        state.placement = Placement::Settled;
        state.lose_touch();
        (state.jump_waiting, state.mode) = (None, None);
        (state.achieved_velocity, state.step_lift) = (Vec3::ZERO, 0.0);
        motion.set_if_neq(WalkerMotion {
            world_velocity: state.velocity,
            ..WalkerMotion::of(&state)
        });
        if intent.jump {
            intent.jump = false;
        }
    }
}

pub(crate) fn resume(
    mut walkers: Query<
        (Entity, &Parked, (&mut WalkerState, &BodyShape), &Transform, Has<ChildOf>, Option<&Mass>),
        Without<Suspended>,
    >,
    poses: WorldPoses,
    frames: Frames,
    mut commands: Commands,
) {
    for (entity, parked, (mut state, shape), local, has_parent, mass) in &mut walkers {
        let pose = match parked.seat {
            // Its parent was taken away, and its transform still holds its place in the seat.
            Some((_, seated)) if !has_parent && seated == *local => {
                local.with_translation(state.position).with_rotation(state.body_rotation())
            }
            _ => poses.get(entity).0,
        };
        let velocity = usable(state.velocity).unwrap_or_default();
        state.position = usable(pose.translation).unwrap_or(state.position);
        state.written_velocity = velocity;
        state.velocity = velocity;
        state.flight = if velocity == Vec3::ZERO { Flight::Own } else { Flight::Thrown };
        // Leaving a seat is no teleport: up turns back in its own time.
        match parked.seat {
            Some((seat, _)) => {
                frames.stand_up_in(poses.get(seat).1, &mut state, shape, mass_of(mass))
            }
            None => state.placement = Placement::Arrived { at_rest: true },
        }

        let mut walker = commands.entity(entity);
        walker.remove::<(ChildOf, Parked, Easing)>().insert((
            pose.with_translation(state.position),
            Position(state.position),
            Rotation(pose.rotation),
            LinearVelocity(velocity),
        ));
        walker.insert_if_new(RigidBody::Kinematic);
        if let Some(collider) = &parked.collider {
            walker.insert_if_new(collider.clone());
        }
    }
}
