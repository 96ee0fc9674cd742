//! Teleports a body back onto its orbit when its clock, its settings or its root have been changed.
//!
//! The dynamic bodies that it carries are teleported too, and keep their pose and their velocity relative to its
//! ground. Walkers need no help here, because they follow any carrier by themselves.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    prelude::*,
};
use planetwalk_collision::{
    Bodies, WorldPoses,
    avian_compat::{ExternalEdits, InterpolationReset},
};
use planetwalk_core::math::angle_of;

use super::{
    settings::{KeplerOrbit, OrbitClock},
    target_poses::{OrbitTarget, OrbitTargets},
};
use crate::{FieldMotion, LocalGravity};

// A body within these tolerances of its target is left alone. If they were too tight, the rounding of an ordinary step
// would teleport a planet and all that it carries.
/// A body is teleported if it is further than this from its target, in metres.
const POSITION_TOLERANCE: f32 = 1e-3;
/// A body is teleported if its rotation differs from its target's by more than this, in radians.
const ROTATION_TOLERANCE: f32 = 3e-3;
/// The position tolerance grows by this much for each metre from the world's origin, where `f32` gets coarser.
const RELATIVE_POSITION_TOLERANCE: f32 = 8.0 * f32::EPSILON;

/// A teleport over more than this many metres resets transform interpolation, so it isn't rendered as a fast move.
const MAX_INTERPOLATED_DISTANCE: f32 = 2.0;
/// A teleport through more than this many radians resets transform interpolation, so it isn't rendered as a fast turn.
const MAX_INTERPOLATED_ANGLE: f32 = 0.05;

/// How many nested carriers are searched for one that was teleported. A crate in a ship on a moon is two carriers deep.
/// The limit also ends the search if carriers form a cycle.
const MAX_CARRIER_DEPTH: usize = 8;

/// The teleport of one body on rails, which the bodies that it carries must follow.
struct Teleport {
    old_position: Vec3,
    old_velocity: Vec3,
    /// The change of rotation, in world space.
    delta_rotation: Quat,
    target: OrbitTarget,
    resets_interpolation: bool,
}

/// The pose and the velocities of a rigid body.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct BodyState {
    position: &'static mut Position,
    rotation: &'static mut Rotation,
    velocity: &'static mut LinearVelocity,
    angular_velocity: &'static mut AngularVelocity,
}

impl BodyStateItem<'_, '_> {
    /// Puts the body at `target`, with the velocities that it would have if it had arrived along its orbit.
    pub fn teleport_to(&mut self, target: &OrbitTarget) {
        self.position.0 = target.position;
        self.rotation.0 = target.rotation;
        self.velocity.0 = target.previous_velocity;
        self.angular_velocity.0 = target.angular_velocity;
    }

    /// Applies a carrier's teleport to a body that it carries.
    fn follow(&mut self, teleport: &Teleport) {
        let Teleport { old_position, old_velocity, delta_rotation, target, .. } = *teleport;
        self.position.0 = target.position + delta_rotation * (self.position.0 - old_position);
        self.rotation.0 = (delta_rotation * self.rotation.0).normalize();
        self.velocity.0 =
            target.previous_velocity + delta_rotation * (self.velocity.0 - old_velocity);
        self.angular_velocity.0 = delta_rotation * self.angular_velocity.0;
    }
}

/// Teleports each body on rails that isn't at its target, and the dynamic bodies that it carries. Returns all the
/// bodies that were moved.
pub(crate) fn teleport_to_targets(
    targets: Res<OrbitTargets>,
    mut bodies: Query<(BodyState, InterpolationReset)>,
    orbits: Query<(Ref<KeplerOrbit>, Ref<OrbitClock>)>,
    gravities: Query<(Entity, &LocalGravity, &RigidBody)>,
    edits: ExternalEdits,
) -> Vec<Entity> {
    let any_orbit_edited =
        orbits.iter().any(|(orbit, clock)| edits.contains(&orbit) || edits.contains(&clock));
    let (mut teleports, mut moved) = (EntityHashMap::new(), Vec::new());
    for target in &targets.0 {
        let Ok((mut body, mut interpolation)) = bodies.get_mut(target.body) else {
            continue;
        };
        let delta_rotation = target.rotation * body.rotation.0.inverse();
        let rounding = RELATIVE_POSITION_TOLERANCE * target.position.length();
        let distance = body.position.distance(target.position) - rounding;
        let angle = angle_of(delta_rotation);
        if distance <= POSITION_TOLERANCE && angle <= ROTATION_TOLERANCE {
            continue;
        }
        let resets_interpolation =
            distance > MAX_INTERPOLATED_DISTANCE || angle > MAX_INTERPOLATED_ANGLE;
        // If the game wrote to this body's pose and edited no orbit, the bodies that it carries are still where the
        // orbit wants them. So put this body back on its orbit without teleporting them.
        let was_moved_off_orbit =
            !any_orbit_edited && (edits.contains(&body.position) || edits.contains(&body.rotation));
        if !was_moved_off_orbit && (distance + angle + body.velocity.length()).is_finite() {
            let teleport = Teleport {
                old_position: body.position.0,
                old_velocity: body.velocity.0,
                delta_rotation,
                target: *target,
                resets_interpolation,
            };
            teleports.insert(target.body, teleport);
        }
        body.teleport_to(target);
        if resets_interpolation {
            interpolation.reset();
        }
        moved.push(target.body);
    }
    if teleports.is_empty() {
        return moved;
    }

    let carrier_of = |body: &Entity| gravities.get(*body).ok()?.1.carrier;
    for (rider, ..) in gravities.iter().filter(|(.., body)| body.is_dynamic()) {
        let carriers =
            std::iter::successors(carrier_of(&rider), carrier_of).take(MAX_CARRIER_DEPTH);
        let teleport = carriers.filter_map(|carrier| teleports.get(&carrier)).next();
        let (Some(teleport), Ok((mut body, mut interpolation))) = (teleport, bodies.get_mut(rider))
        else {
            continue;
        };
        body.follow(teleport);
        if teleport.resets_interpolation {
            interpolation.reset();
        }
        moved.push(rider);
    }
    moved
}

/// Updates the stored velocity of each field on a teleported body. Otherwise the teleport's change of velocity would be
/// measured as a huge acceleration, and passed on to all that the field carries.
pub(crate) fn reset_field_motion(
    In(mut moved): In<Vec<Entity>>,
    mut fields: Query<(Entity, &mut FieldMotion)>,
    poses: WorldPoses,
    bodies: Bodies,
) {
    if moved.is_empty() {
        return;
    }
    moved.sort_unstable();
    for (field, mut motion) in &mut fields {
        let (pose, carrier) = poses.get(field);
        if let Some(body) = carrier.filter(|body| moved.binary_search(body).is_ok()) {
            motion.velocity = bodies.get(body).map(|body| body.velocity_at(pose.translation));
        }
    }
}
