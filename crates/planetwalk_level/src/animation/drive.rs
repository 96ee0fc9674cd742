//! Sets the velocities that take each animated kinematic body to its next pose.
//!
//! 1. Each body is told the `Transform`s with which it starts and ends the tick. Without a clip, those are the same.
//! 2. Parents first, a body that is not where it should start is put there. That is a jump of its clip.
//! 3. Its end pose is found relative to where the body that carries it will be after the step.
//!
//! A body that neither a clip nor its carrier moves is left alone, so a game may also move it by itself.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, math::Affine3A, prelude::*};
use planetwalk_collision::{Bodies, IgnoredBodies, WorldPoses, avian_compat::KeepAwake};
use planetwalk_core::PhysicsStep;

use super::rebase::{Rebase, write_transform};

/// A body counts as in its place within this many metres and radians. Its velocity makes up for the difference.
const POSE_TOLERANCE: f32 = 5e-3;
/// The part of that tolerance that grows with rounding errors, as a fraction of the distance from the origin.
const RELATIVE_TOLERANCE: f32 = 1e-6;

/// A kinematic body that clips move, by itself or with an ancestor.
#[derive(Component)]
pub(crate) struct Driven {
    /// How many ancestors the entity has.
    depth: usize,
    /// The `Transform` that the body should start this tick with, if a clip moves it.
    start: Option<Transform>,
    /// The `Transform` that it should end this tick with.
    end: Transform,
    /// The `Transform` that the latest step left it with. Any other was written by the game, a load or a rollback.
    stepped: Transform,
    /// How far a [`Shielded`] body's parent is stretched at the start and at the end of this tick. `start` and `end` are
    /// without that.
    stretch: [Vec3; 2],
    /// Whether its velocity was set here, and so must be taken back when it stops.
    is_under_way: bool,
}

impl Driven {
    pub fn new(local: Transform, depth: usize) -> Self {
        Self {
            depth,
            start: None,
            end: local,
            stepped: local,
            stretch: [Vec3::ONE; 2],
            is_under_way: false,
        }
    }

    /// The `Transform`s with which the body starts and ends this tick.
    fn poses(&self) -> [Transform; 2] {
        let start = self.start.unwrap_or(self.end);
        [stretched(start, self.stretch[0]), stretched(self.end, self.stretch[1])]
    }

    /// The `Transform` that the body keeps unless a clip moves it.
    pub(super) fn held(&self) -> Transform {
        self.end
    }

    /// Moves the body from one `Transform` to another in this tick.
    pub(super) fn travel(&mut self, start: Transform, end: Transform) {
        if start.is_finite() && end.is_finite() {
            (self.start, self.end) = (Some(start), end);
        }
    }
}

/// The dynamic body, such as a ship, that a driven body's level is in.
#[derive(Component)]
pub(crate) struct Aboard(pub Entity);

/// Keeps a kinematic door from shoving the ship that it is in, which it would do with unlimited force.
pub(super) fn ignore_ships(bodies: Query<(Entity, &Aboard)>, mut ignored: ResMut<IgnoredBodies>) {
    bodies.iter().for_each(|(body, ship)| ignored.insert(body, ship.0));
}

/// On a driven body with unnamed parents that undo the uneven scale of another driven body. That scale may change, so
/// those parents must keep up with it, and pass the change on to this body's own transform.
#[derive(Component)]
pub(crate) struct Shielded {
    /// The body with the uneven scale, and its scale as it was spawned.
    pub by: (Entity, Vec3),
    /// The topmost unnamed parent, and its scale as it was spawned.
    pub shield: (Entity, Vec3),
}

/// Forgets the latest tick's travel, and accepts any pose that a body has been given since.
pub(super) fn start_tick(mut bodies: Query<(&mut Driven, &Transform)>) {
    for (mut driven, transform) in &mut bodies {
        driven.start = None;
        if *transform != driven.stepped {
            driven.end = stretched(*transform, driven.stretch[1].recip());
            // A body that was saved in the middle of a clip has been loaded with that clip's velocity.
            driven.is_under_way = true;
        }
    }
}

/// A scale has no velocity, so it is written.
pub(super) fn set_scales(
    mut bodies: Query<(Entity, &mut Driven, Option<&Shielded>)>,
    mut transforms: Query<&mut Transform>,
) {
    for (entity, mut driven, shielded) in bodies.iter_mut().sort_by_key::<&Driven, _>(|it| it.depth)
    {
        if let Some(Shielded { by, shield }) = shielded
            && let Ok([parent, mut transform]) = transforms.get_many_mut([by.0, shield.0])
        {
            let stretch = parent.scale / by.1;
            driven.stretch = [driven.stretch[1], stretch];
            if stretch != driven.stretch[0] {
                transform.scale = shield.1 / stretch;
                driven.start = driven.start.or(Some(driven.end));
            }
        }
        if let Some(mut transform) = driven.start.and_then(|_| transforms.get_mut(entity).ok()) {
            let scaled = transform.with_scale(driven.poses()[1].scale);
            write_transform(&mut transform, scaled);
        }
    }
}

/// `local` as it is when its parent's scale is multiplied by `stretch`.
fn stretched(local: Transform, stretch: Vec3) -> Transform {
    let before = Affine3A::from_scale(stretch);
    Rebase { before, has_physics: stretch != Vec3::ONE, ..default() }.apply(local)
}

/// Records each body's `Transform` after the step.
pub(crate) fn record_transforms(mut bodies: Query<(&mut Driven, &Transform)>) {
    for (mut driven, transform) in &mut bodies {
        if std::mem::replace(&mut driven.stepped, *transform) != *transform && !driven.is_under_way
        {
            driven.end = stretched(*transform, driven.stretch[1].recip());
        }
    }
}

/// Steps 2 and 3 of this module's overview.
pub(super) fn set_velocities(
    mut bodies: Query<(Entity, &mut Driven, &ChildOf)>,
    mut access: ParamSet<(
        (Bodies, WorldPoses),
        Query<(&mut Position, &mut Rotation, &mut LinearVelocity, &mut AngularVelocity)>,
        KeepAwake,
    )>,
    step: Res<PhysicsStep>,
    // The linear and the angular velocity of each body that has been moved so far.
    mut moved: Local<EntityHashMap<(Vec3, Vec3)>>,
) {
    moved.clear();
    let in_order = bodies.iter_mut().sort_by_key::<&Driven, _>(|it| it.depth);
    for (entity, mut driven, parent) in in_order {
        let (motions, poses) = access.p0();
        let Some(body) = motions.get(entity).filter(|it| it.kind.is_kinematic()) else {
            driven.is_under_way = false;
            continue;
        };
        let (parent_pose, carrier) = poses.get(parent.parent());
        let carrier = carrier.and_then(|entity| {
            let mut motion = motions.get(entity)?;
            let own = moved.get(&entity);
            // A body that has just been set in motion still counts as asleep.
            own.into_iter().for_each(|it| (motion.velocity, motion.angular_velocity) = *it);
            (own.is_some() || motion.is_moving()).then_some(motion)
        });
        let is_moved = driven.start.is_some() || carrier.is_some();
        if !(std::mem::replace(&mut driven.is_under_way, is_moved) || is_moved) {
            continue;
        }

        let locals = driven.poses();
        let [start, mut end] = locals.map(|local| parent_pose * local);
        let tolerance = POSE_TOLERANCE + RELATIVE_TOLERANCE * body.position.length();
        let is_in_place = start.translation.distance(body.position) < tolerance
            && turn_between(body.rotation, start.rotation).length() < POSE_TOLERANCE;
        let (position, rotation) = match is_in_place {
            true => (body.position, body.rotation),
            false => (start.translation, start.rotation.normalize()),
        };
        if let Some(carrier) = carrier {
            end.translation = carrier.advance_point(end.translation, step.seconds);
            end.rotation = carrier.turn(step.seconds) * end.rotation;
        }
        // Avian turns a body about its centre of mass, and a door's is not at its hinge.
        let arm = body.rotation.inverse() * (body.center - body.position);
        let travel = (end.translation - position) + (end.rotation * arm - rotation * arm);
        // Chasing rounding errors would keep a body from ever being at rest.
        let is_still = carrier.is_none() && locals[0] == locals[1];
        let (velocity, spin) = match is_still {
            true => default(),
            false => (travel / step.seconds, turn_between(rotation, end.rotation) / step.seconds),
        };
        if (velocity + spin + position).is_finite()
            && let Ok(mut body) = access.p1().get_mut(entity)
        {
            body.0.set_if_neq(Position(position));
            body.1.set_if_neq(Rotation(rotation));
            body.2.set_if_neq(LinearVelocity(velocity));
            body.3.set_if_neq(AngularVelocity(spin));
            if !(is_still && is_in_place) {
                moved.insert(entity, (velocity, spin));
            }
        }
        access.p2().keep_moving(entity);
    }
}

/// The shortest rotation from one orientation to another, as a scaled axis.
fn turn_between(from: Quat, to: Quat) -> Vec3 {
    let turn = to * from.inverse();
    (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis()
}
