//! Teleports a body back onto its orbit when its clock, its settings or its root have been changed.
//!
//! That is a relocation of the body and of all that rides it, so riders keep their pose and their velocity relative to
//! its ground. A body in a free orbit doesn't turn with the ground, and moves on along that orbit instead.

use avian3d::prelude::*;
use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        query::QueryData,
    },
    prelude::*,
};
use planetwalk_collision::{
    Bodies, RelocationLook, WorldPoses,
    avian_compat::{ExternalEdits, InterpolationReset},
    relocate_bodies,
};
use planetwalk_core::{math::angle_of, relocation::Relocation};

use super::{
    edits::OrbitEdits,
    free_orbit::CentralField,
    resolve_orbits::OrbitTracks,
    settings::KeplerOrbit,
    target_poses::{OrbitTarget, OrbitTargets},
};
use crate::{
    FieldMotion, GravityField, GravityRegion, GravityShape, LocalGravity, Ride,
    field::placement::PlacedFields, find_rides, gravity_factor,
};

// A body within these tolerances of its target is left alone. If they were too tight, the rounding of an ordinary step
// would teleport a planet and all that it carries.
/// A body is teleported if it is further than this from its target, in metres.
const POSITION_TOLERANCE: f32 = 1e-3;
/// A body is teleported if its rotation differs from its target's by more than this, in radians.
const ROTATION_TOLERANCE: f32 = 3e-3;
/// The position tolerance grows by this much for each metre from the world's origin, where `f32` gets coarser.
const RELATIVE_POSITION_TOLERANCE: f32 = 8.0 * f32::EPSILON;

/// A teleport over more than this many metres is drawn as a cut, and not as a fast move.
const MAX_INTERPOLATED_DISTANCE: f32 = 2.0;
/// A teleport through more than this many radians is drawn as a cut, and not as a fast turn.
const MAX_INTERPOLATED_ANGLE: f32 = 0.05;

/// The teleport of one body on rails.
pub(crate) struct Teleport {
    target: OrbitTarget,
    /// How its riders are relocated, or `None` if they stay where they are.
    by: Option<Relocation>,
    /// The time that was skipped, in seconds.
    skipped: f64,
    /// Whether the teleport is a small step after the root of the orbit, which the game is moving by hand. Walkers
    /// follow such a move by themselves, and take a velocity from it.
    is_following_root: bool,
    is_cut: bool,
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
}

/// Finds each body on rails that isn't at its target, or whose clock has been set.
pub(crate) fn find_teleports(
    targets: Res<OrbitTargets>,
    bodies: Query<(Ref<Position>, Ref<Rotation>, &LinearVelocity)>,
    orbits: Query<(), Changed<KeplerOrbit>>,
    edits: Res<OrbitEdits>,
    writes: ExternalEdits,
) -> Vec<Teleport> {
    let is_any_edited = !orbits.is_empty() || !edits.skips.is_empty();
    let teleport = |&target: &OrbitTarget| {
        let (position, rotation, velocity) = bodies.get(target.body).ok()?;
        let rounding = RELATIVE_POSITION_TOLERANCE * target.position.length();
        let distance = position.distance(target.position) - rounding;
        let angle = angle_of(target.rotation * rotation.0.inverse());
        let skipped = edits.skips.get(&target.body).copied();
        let is_on_target = distance <= POSITION_TOLERANCE && angle <= ROTATION_TOLERANCE;
        // A body that is on target after a load needs nothing more, except for its fields.
        if is_on_target && (skipped.is_none() || edits.is_loaded(target.body, position.0)) {
            let (is_following_root, is_cut) = (false, false);
            return skipped.map(|skipped| Teleport {
                target,
                by: None,
                skipped,
                is_following_root,
                is_cut,
            });
        }
        // If the game wrote this body's pose and edited no orbit, its riders are still where the orbit wants them.
        let was_moved_off_orbit =
            !is_any_edited && (writes.contains(&position) || writes.contains(&rotation));
        let by = Relocation::between((position.0, rotation.0), (target.position, target.rotation))
            .with_velocities(velocity.0, target.previous_velocity);
        let is_cut = distance > MAX_INTERPOLATED_DISTANCE || angle > MAX_INTERPOLATED_ANGLE;
        Some(Teleport {
            target,
            by: (!was_moved_off_orbit && (distance + angle + velocity.length()).is_finite())
                .then_some(by),
            skipped: skipped.unwrap_or(0.0),
            is_following_root: !is_any_edited && !is_cut,
            is_cut,
        })
    };
    targets.0.iter().filter_map(teleport).collect()
}

/// Carries out the teleports, with all that rides the bodies.
pub(crate) fn apply_teleports(In(teleports): In<Vec<Teleport>>, world: &mut World) {
    if teleports.is_empty() {
        return;
    }
    let relocations = find_relocations(world, &teleports);
    let is_cut = teleports.iter().any(|teleport| teleport.is_cut);
    let look = if is_cut { RelocationLook::Cut } else { RelocationLook::Glide };
    // A rollback restores the fields' motion together with the clocks, and that must stand.
    let targets = Vec::from_iter(teleports.iter().map(|it| it.target));
    let motions = world.run_system_cached_with(find_stale_fields, targets).unwrap_or_default();
    relocate_bodies(world, relocations, look);
    let mut bodies = world.query::<(BodyState, InterpolationReset)>();
    for Teleport { target, by, is_cut, .. } in &teleports {
        if let Ok((mut body, mut interpolation)) = bodies.get_mut(world, target.body) {
            body.teleport_to(target);
            if *is_cut && by.is_none() {
                interpolation.reset();
            }
        }
    }
    _ = world.run_system_cached_with(reset_field_motion, motions);
}

/// The relocation of each teleported body, and of each body that rides one.
fn find_relocations(world: &World, teleports: &[Teleport]) -> EntityHashMap<Relocation> {
    let suns = skipped_roots(world.resource(), teleports);
    let mut moved = EntityHashMap::from_iter(
        teleports.iter().chain(&suns).filter_map(|it| Some((it.target.body, (it.by?, it)))),
    );
    let is_sun = |body: Entity| suns.iter().any(|sun| sun.target.body == body);
    if moved.is_empty() {
        return default();
    }
    let edits = world.resource::<OrbitEdits>();
    for ride in find_rides(world) {
        let (Some(&(by, teleport)), Some(position)) =
            (moved.get(&ride.carrier), world.get::<Position>(ride.body))
        else {
            continue;
        };
        if edits.is_loaded(ride.body, position.0) {
            continue;
        }
        let own =
            Some(ride).filter(|ride| ride.is_in_flight && ride.carrier == teleport.target.body);
        let own = own.and_then(|ride| along_free_orbit(world, &ride, &by, teleport.skipped));
        if own.is_some() || !is_sun(ride.carrier) {
            moved.insert(ride.body, (own.unwrap_or(by.without_carrier(false)), teleport));
        }
    }
    moved.retain(|body, _| !is_sun(*body));
    let is_dynamic = |body| world.get(body).is_some_and(RigidBody::is_dynamic);
    let relocated =
        moved.into_iter().filter(|(body, (_, it))| !it.is_following_root || is_dynamic(*body));
    relocated.map(|(body, (by, _))| (body, by)).collect()
}

/// A teleport that goes nowhere, for each root whose planets have all skipped the same time. That time has then passed
/// for the root's free satellites too.
fn skipped_roots(tracks: &OrbitTracks, teleports: &[Teleport]) -> Vec<Teleport> {
    let by_body = EntityHashMap::from_iter(teleports.iter().map(|it| (it.target.body, it)));
    let mut roots = EntityHashMap::<Option<&Teleport>>::new();
    for track in &tracks.list {
        let own =
            by_body.get(&track.body).copied().filter(|it| it.by.is_some() && it.skipped != 0.0);
        let common = roots.entry(track.root).or_insert(own);
        *common = common
            .filter(|common| own.is_some_and(|own| (own.skipped - common.skipped).abs() < 1e-3));
    }
    let standing = |(body, like): (Entity, Option<&Teleport>)| {
        let (target, by) = (OrbitTarget { body, ..like?.target }, Relocation::shift(default()));
        Some(Teleport { target, by: Some(by), ..*like? })
    };
    roots.into_iter().filter_map(standing).collect()
}

/// The relocation of a body that orbits its carrier freely, when the carrier is relocated `by` and `seconds` pass.
/// `None` if the body would land or leave.
fn along_free_orbit(
    world: &World,
    ride: &Ride,
    by: &Relocation,
    seconds: f64,
) -> Option<Relocation> {
    let body = world.get_entity(ride.body).ok().filter(|it| !it.contains::<RigidBodyDisabled>())?;
    let (kind, gravity, position, rotation, velocity) = body
        .get_components::<(&RigidBody, &LocalGravity, &Position, &Rotation, &LinearVelocity)>()
        .ok()?;
    let (settings, placed) =
        (world.get::<GravityField>(gravity.field?)?, world.resource::<PlacedFields>());
    let state = placed.get(gravity.field?).filter(|_| settings.shape == GravityShape::Point)?.state;
    let scale = state.pose.scale.abs().max_element();
    let pull = gravity_factor(body.get());
    let field = CentralField {
        strength: |distance: f64| f64::from(pull * settings.strength_at(distance as f32 / scale)),
        ground: f64::from(settings.surface * scale),
        reach: match settings.region {
            GravityRegion::Sphere { radius } => f64::from(radius * scale),
            _ => f64::INFINITY,
        },
    };
    let (center, center_velocity) = (state.pose.translation, state.velocity);
    let to_mass = body.get::<ComputedCenterOfMass>().map_or(Vec3::ZERO, |it| rotation.0 * it.0);
    let (offset, relative) = (position.0 + to_mass - center, velocity.0 - center_velocity);
    let (new_offset, relative) = field.advance(offset.as_dvec3(), relative.as_dvec3(), seconds)?;
    let (new_offset, relative) = (new_offset.as_vec3(), relative.as_vec3());
    // A walker stays upright, and any other body keeps its attitude.
    let turn = match kind {
        RigidBody::Dynamic => Quat::IDENTITY,
        _ => Quat::from_rotation_arc(offset.normalize(), new_offset.normalize()),
    };
    let poses = ((center + offset, Quat::IDENTITY), (by.point(center) + new_offset, turn));
    let own = Relocation::between(poses.0, poses.1);
    Some(
        own.with_velocities(velocity.0, by.velocity(center_velocity) + relative)
            .without_carrier(true),
    )
}

/// The fields on the bodies of `targets` whose stored velocity is from before the teleport.
fn find_stale_fields(
    In(targets): In<Vec<OrbitTarget>>,
    fields: Query<(Entity, Ref<FieldMotion>)>,
    poses: WorldPoses,
    writes: ExternalEdits,
) -> Vec<Entity> {
    let bodies = EntityHashSet::from_iter(targets.iter().map(|target| target.body));
    let stale = fields.iter().filter(|(field, motion)| {
        !writes.contains(motion) && poses.get(*field).1.is_some_and(|body| bodies.contains(&body))
    });
    stale.map(|(field, _)| field).collect()
}

/// Updates the stored velocity of each of `fields`. Otherwise the teleport's change of velocity would be measured as a
/// huge acceleration, and passed on to all that the field carries.
fn reset_field_motion(
    In(fields): In<Vec<Entity>>,
    mut motions: Query<&mut FieldMotion>,
    poses: WorldPoses,
    bodies: Bodies,
) {
    for field in fields {
        let (pose, carrier) = poses.get(field);
        if let Ok(mut motion) = motions.get_mut(field) {
            let body = carrier.and_then(|body| bodies.get(body));
            motion.velocity = body.map(|body| body.velocity_at(pose.translation));
        }
    }
}
