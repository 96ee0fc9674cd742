//! Holds bodies still that would otherwise fall through a level that has not loaded yet.
//!
//! These are each walker that is spawned while a level loads, each dynamic body that is spawned along with a level, and
//! every walker when one level replaces another. They keep their places over a planet that moves.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::Bodies;
use planetwalk_core::{
    PhysicsStep,
    relocation::{Relocate, Relocation},
};
use planetwalk_gravity::{GravitySampler, SamplePoint};
use planetwalk_movement::{Suspended, Walker, WalkerState};

use crate::{GltfLevel, GltfLevelStatus};

/// Marks a body that is disabled until no level is loading.
#[derive(Component)]
pub(crate) struct Waiting {
    /// The body's `Transform` at the start of the tick.
    local: Transform,
    /// The body that it rides, with the pose and the velocity that that body was to end the latest tick with.
    carrier: Option<(Entity, (Vec3, Quat), Vec3)>,
    /// For a body that was spawned at the origin: where it is now, unless the game has moved it since.
    pub(super) unplaced_at: Option<Vec3>,
}

impl Relocate for Waiting {
    fn relocate(&mut self, by: &Relocation) {
        self.unplaced_at = self.unplaced_at.map(|point| by.point(point));
        self.carrier = self.carrier.map(|(body, (position, rotation), velocity)| {
            (body, (by.point(position), by.rotation(rotation)), by.velocity(velocity))
        });
    }
}

/// Disables the bodies that must wait for a level that is loading.
pub(crate) fn hold_bodies(
    levels: Query<(&GltfLevelStatus, Ref<GltfLevel>)>,
    mut removed_levels: RemovedComponents<GltfLevel>,
    bodies: Query<
        (Entity, Ref<RigidBody>, &Transform, Has<Walker>),
        (Without<RigidBodyDisabled>, Without<Suspended>),
    >,
    parents: Query<&ChildOf>,
    statuses: Query<&GltfLevelStatus>,
    mut commands: Commands,
) {
    let is_swap = removed_levels.read().count() > 0;
    let loading = || levels.iter().filter(|(status, _)| **status == GltfLevelStatus::Loading);
    if loading().next().is_none() {
        return;
    }
    let is_level_new = loading().any(|(_, level)| level.is_added());
    for (body, kind, transform, is_walker) in &bodies {
        let belongs_to_a_level =
            || parents.iter_ancestors(body).any(|ancestor| statuses.contains(ancestor));
        let must_wait = match is_walker {
            true => kind.is_added() || is_swap && is_level_new,
            false => kind.is_added() && kind.is_dynamic() && is_level_new && !belongs_to_a_level(),
        };
        if must_wait {
            let unplaced_at = Some(transform.translation).filter(|it| *it == Vec3::ZERO);
            commands.entity(body).try_insert((
                RigidBodyDisabled,
                Waiting { local: *transform, carrier: None, unplaced_at },
            ));
        }
    }
}

/// Enables the waiting bodies again once no level is loading.
pub(crate) fn release_bodies(
    levels: Query<&GltfLevelStatus, With<GltfLevel>>,
    waiting: Query<Entity, With<Waiting>>,
    mut commands: Commands,
) {
    if levels.iter().all(|status| *status != GltfLevelStatus::Loading) {
        waiting
            .iter()
            .for_each(|it| _ = commands.entity(it).try_remove::<(RigidBodyDisabled, Waiting)>());
    }
}

/// Saves each waiting body's `Transform` before the physics step, for [`restore_transforms`].
pub(crate) fn save_transforms(mut waiting: Query<(&mut Waiting, &Transform)>) {
    waiting.iter_mut().for_each(|(mut waiting, local)| waiting.local = *local);
}

/// Restores the `Transform` of each waiting body that has a parent. Avian would leave a disabled body behind when its
/// parent moves.
pub(crate) fn restore_transforms(mut waiting: Query<(&Waiting, &mut Transform), With<ChildOf>>) {
    waiting.iter_mut().for_each(|(waiting, mut local)| _ = local.set_if_neq(waiting.local));
}

/// Moves each waiting body to where its planet's coming step would carry it. One with a parent follows that instead.
pub(crate) fn ride_planets(
    mut access: ParamSet<(
        Bodies,
        Query<(&mut Position, &mut Rotation, &mut LinearVelocity, Option<&mut WalkerState>)>,
    )>,
    mut waiting: Query<(Entity, &mut Waiting), Without<ChildOf>>,
    gravity: GravitySampler,
    step: Res<PhysicsStep>,
) {
    for (entity, mut waiting) in &mut waiting {
        let bodies = access.p0();
        let point = bodies.get(entity).map(|own| SamplePoint::at(own.position).with_body(entity));
        let carrier = point.and_then(|point| gravity.sample(point).carrier);
        let old = waiting.carrier.take().filter(|(old, ..)| Some(*old) == carrier);
        let Some((carrier, body)) = carrier.and_then(|it| Some((it, bodies.get(it)?))) else {
            continue;
        };
        let from = old.unwrap_or((carrier, (body.position, body.rotation), body.velocity));
        let to = (
            body.advance_point(body.position, step.seconds),
            body.turn(step.seconds) * body.rotation,
        );
        let by = Relocation::between(from.1, to).with_velocities(from.2, body.velocity);
        waiting.relocate(&by);
        waiting.carrier = Some((carrier, to, body.velocity));
        if from.1 != to
            && let Ok((mut position, mut rotation, mut velocity, state)) =
                access.p1().get_mut(entity)
        {
            (position.0, rotation.0) = (by.point(position.0), by.rotation(rotation.0));
            // A walker that is spawned without a velocity starts at rest on its planet.
            if velocity.0 != Vec3::ZERO {
                velocity.0 = by.velocity(velocity.0);
            }
            state.into_iter().for_each(|mut state| state.relocate(&by));
        }
    }
}
