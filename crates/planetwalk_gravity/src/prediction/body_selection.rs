//! Selects the bodies that a prediction must simulate, and chooses a motion model for each.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::{
    Bodies, BodyMotion, CustomCollision, FreeAxes, IgnoredBody, OneWay, avian_compat::AppliedForces,
};

use super::simulated_body::{FreeFall, MotionModel, SimulatedBodies, SimulatedBody};
use crate::{
    LocalGravity,
    bodies::local_gravity::layer_memberships,
    field::field_set::FieldSet,
    gravity_factor,
    orbit::resolve_orbits::{OrbitResolver, OrbitTracks},
};

/// The components that affect how a free body moves.
#[derive(QueryData)]
struct FreeFallQuery {
    gravity_scale: Option<&'static GravityScale>,
    damping: Option<&'static LinearDamping>,
    locked_axes: Option<&'static LockedAxes>,
    max_speed: Option<&'static MaxLinearSpeed>,
    forces: AppliedForces,
}

/// Reads the rigid bodies of the real world for a prediction.
#[derive(SystemParam)]
pub(super) struct BodySelector<'w, 's> {
    pub bodies: Bodies<'w, 's>,
    pub orbits: OrbitResolver<'w, 's>,
    pub colliders: Query<'w, 's, &'static RigidBodyColliders>,
    pub layers: Query<'w, 's, Ref<'static, CollisionLayers>>,
    pub gravities: Query<'w, 's, &'static LocalGravity>,
    pub one_way_platforms: Query<'w, 's, &'static OneWay>,
    ignored: Query<'w, 's, &'static IgnoredBody>,
    free_fall_settings: Query<'w, 's, FreeFallQuery>,
    awake: Query<
        'w,
        's,
        (Entity, &'static RigidBody),
        (With<SleepTimer>, Without<Sleeping>, Without<CustomCollision>),
    >,
    /// The bodies, such as walkers, whose collisions this library handles in place of avian.
    pub custom_collision: Query<'w, 's, (), With<CustomCollision>>,
    contacts: Res<'w, ContactGraph>,
}

/// The working state of [`BodySelector::select`].
struct Selection<'a> {
    selected: SimulatedBodies,
    tracks: &'a OrbitTracks,
    /// The measured acceleration of each body that has a field.
    accelerations: EntityHashMap<Vec3>,
    /// The body whose trajectory is predicted.
    subject: Entity,
    /// The predicted body's initial motion, including any `delta_v` that was passed to `predict_after_burn`.
    subject_motion: BodyMotion,
    /// The bodies that the recursion is still in the middle of adding. Reaching one of them again means that the
    /// bodies depend on each other in a cycle, so the recursion stops there.
    in_progress: Vec<Entity>,
}

impl BodySelector<'_, '_> {
    /// Selects the bodies to simulate in order to predict the trajectory of `subject`.
    ///
    /// The candidates are the bodies with a field, the kinematic bodies that are awake, the `reference_body` that the
    /// path is measured from, and `subject`. A candidate that stays where it is gets left out, unless it is `subject`.
    pub fn select(
        &self,
        subject: Entity,
        subject_motion: BodyMotion,
        reference_body: Option<Entity>,
        fields: &FieldSet,
        tracks: &OrbitTracks,
    ) -> SimulatedBodies {
        let carriers = || fields.list.iter().filter_map(|it| Some((it.state.carrier?, it.state)));
        let mut selection = Selection {
            selected: default(),
            tracks,
            accelerations: carriers().map(|(body, state)| (body, state.acceleration)).collect(),
            subject,
            subject_motion,
            in_progress: Vec::new(),
        };
        let kinematic =
            self.awake.iter().filter(|(_, body)| body.is_kinematic()).map(|(entity, _)| entity);
        let candidates = carriers()
            .map(|(body, _)| body)
            .chain(kinematic)
            .chain(reference_body)
            .chain([subject]);
        candidates.for_each(|body| _ = self.add(body, &mut selection));
        selection.selected
    }

    /// The body that `entity` passes through, and whose fields it doesn't feel.
    pub fn ignored_by(&self, entity: Entity) -> Option<Entity> {
        self.ignored.get(entity).ok()?.0
    }

    /// Adds a body to the selection, after the bodies that its motion depends on. Returns the body's index, or `None`
    /// if the body stays where it is.
    fn add(&self, entity: Entity, selection: &mut Selection) -> Option<usize> {
        let known_index = selection.selected.index_of(entity);
        if known_index.is_some() || selection.in_progress.contains(&entity) {
            return known_index;
        }
        let is_subject = entity == selection.subject;
        let motion = if is_subject { selection.subject_motion } else { self.bodies.get(entity)? };
        selection.in_progress.push(entity);
        let model = self.choose_model(entity, &motion, selection);
        selection.in_progress.pop();

        // The predicted body must be in the list even if it doesn't move.
        let model =
            model.or(is_subject.then_some(MotionModel::ConstantTurn { turn_rate: Vec3::ZERO }))?;
        let acceleration = selection.accelerations.get(&entity).copied().unwrap_or_default();
        let SimulatedBodies { list, indices } = &mut selection.selected;
        let index = list.len();
        list.push(SimulatedBody::new(entity, motion, model, acceleration));
        indices.insert(entity, index);
        Some(index)
    }

    /// Chooses how a body moves, and adds any body that this depends on. Returns `None` if the body stays where it is.
    fn choose_model(
        &self,
        entity: Entity,
        motion: &BodyMotion,
        selection: &mut Selection,
    ) -> Option<MotionModel> {
        if let Some(&track) = selection.tracks.get(entity) {
            let (root_pose, root_body) = self.orbits.poses.get(track.root);
            let root_position = root_pose.translation;
            let root_body = root_body.and_then(|body| self.add(body, selection));
            return Some(MotionModel::OnRails { track, root_position, root_body });
        }
        let is_subject = entity == selection.subject;
        let is_walker = motion.kind.is_kinematic() && self.custom_collision.contains(entity);
        if motion.kind.is_dynamic() || is_walker {
            return match self.find_ground(entity, motion).filter(|_| !is_subject) {
                Some(ground) => {
                    self.add(ground, selection).map(|ground| MotionModel::Resting { ground })
                }
                None if motion.is_asleep && !is_subject => None,
                None => self.free_fall(entity, motion).map(MotionModel::FreeFall),
            };
        }
        let acceleration = selection.accelerations.get(&entity).copied().unwrap_or_default();
        let turn_rate = motion.velocity.cross(acceleration) / motion.velocity.length_squared();
        // A body that spins in place has no linear velocity, so the division above gives NaN. Use a turn rate of
        // zero.
        let turn_rate = if turn_rate.is_finite() { turn_rate } else { Vec3::ZERO };
        motion.is_moving().then_some(MotionModel::ConstantTurn { turn_rate })
    }

    /// Finds a heavier body that `entity` touches, and so is taken to rest on. Static and kinematic bodies have
    /// infinite mass. Bodies with [`CustomCollision`], such as walkers, don't count.
    fn find_ground(&self, entity: Entity, motion: &BodyMotion) -> Option<Entity> {
        let colliders = self.colliders.get(entity).ok()?.iter();
        let pairs = colliders.flat_map(|collider| self.contacts.contact_pairs_with(collider));
        let touching = pairs.filter(|pair| pair.is_touching() && pair.generates_constraints());
        touching.flat_map(|pair| [pair.body1, pair.body2]).flatten().find(|&other| {
            !self.custom_collision.contains(other)
                && self.bodies.get(other).is_some_and(|other| other.mass > motion.mass)
        })
    }

    /// Reads the properties of a body in free fall. Forces and damping count only for a dynamic body.
    fn free_fall(&self, entity: Entity, motion: &BodyMotion) -> Option<FreeFall> {
        let FreeFallQueryItem { gravity_scale, damping, locked_axes, max_speed, forces } =
            self.free_fall_settings.get(entity).ok()?;
        let (own_layers, colliders) =
            (self.layers.get(entity).ok(), self.colliders.get(entity).ok());
        let is_dynamic = motion.kind.is_dynamic();
        Some(FreeFall {
            layers: layer_memberships(own_layers.as_ref(), colliders, &self.layers).0,
            ignored: self.ignored_by(entity),
            dominant_field: self.gravities.get(entity).ok().and_then(|gravity| gravity.field),
            gravity_scale: gravity_factor(gravity_scale),
            applied_acceleration: if is_dynamic {
                forces.acceleration(motion.mass)
            } else {
                Vec3::ZERO
            },
            damping: damping.filter(|_| is_dynamic).map_or(0.0, |damping| damping.0.max(0.0)),
            free_axes: FreeAxes::of(locked_axes).linear,
            max_speed: max_speed
                .map(|speed| speed.0)
                .filter(|speed| *speed >= 0.0)
                .unwrap_or(f32::INFINITY),
        })
    }
}
