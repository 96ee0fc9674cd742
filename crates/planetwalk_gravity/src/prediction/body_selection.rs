//! Decides how each body that matters to a path is taken to move.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::{
    Bodies, BodyMotion, CustomCollision, FreeAxes, avian_compat::AppliedForces,
};

use super::forecast::{Course, Fall, Mover};
use crate::{
    LocalGravity,
    local::memberships,
    orbit::rails::{Orbits, Rails},
    placement::FieldSet,
};

#[derive(SystemParam)]
pub(super) struct MoverFinder<'w, 's> {
    pub bodies: Bodies<'w, 's>,
    pub orbits: Orbits<'w, 's>,
    pub colliders: Query<'w, 's, &'static RigidBodyColliders>,
    pub layers: Query<'w, 's, Ref<'static, CollisionLayers>>,
    pub gravities: Query<'w, 's, &'static LocalGravity>,
    settings: Query<
        'w,
        's,
        (
            (Option<&'static GravityScale>, Option<&'static LinearDamping>),
            (Option<&'static LockedAxes>, Option<&'static MaxLinearSpeed>),
            AppliedForces,
        ),
    >,
    awake: Query<
        'w,
        's,
        (Entity, &'static RigidBody),
        (With<SleepTimer>, Without<Sleeping>, Without<CustomCollision>),
    >,
    pub own_collision: Query<'w, 's, (), With<CustomCollision>>,
    contacts: Res<'w, ContactGraph>,
}

/// Movers, each after those that it depends on, and where each entity is among them.
pub(super) struct MoverList<'l> {
    pub movers: Vec<Mover>,
    pub places: EntityHashMap<usize>,
    rails: &'l Rails,
    /// The acceleration of each body with a field.
    accelerations: EntityHashMap<Vec3>,
    asker: (Entity, BodyMotion),
    /// Those that are being added, so that a circle of dependence ends.
    pending: Vec<Entity>,
}

impl MoverFinder<'_, '_> {
    /// The asker, the body of its frame, all that has a field, and all that moves by itself.
    pub fn find<'l>(
        &self,
        asker: (Entity, BodyMotion),
        frame: Option<Entity>,
        (fields, rails): (&FieldSet, &'l Rails),
    ) -> MoverList<'l> {
        let sources = || fields.list.iter().filter_map(|it| Some((it.place.carrier?, it.place)));
        let accelerations = sources().map(|(body, place)| (body, place.acceleration)).collect();
        let (movers, places, pending) = default();
        let mut list = MoverList { movers, places, rails, accelerations, asker, pending };
        let kinematic = self.awake.iter().filter(|it| it.1.is_kinematic()).map(|it| it.0);
        let bodies = sources().map(|it| it.0).chain(kinematic).chain(frame).chain([asker.0]);
        bodies.for_each(|body| _ = self.add(body, &mut list));
        list
    }

    /// The body's place in the list, unless it stays where it is.
    fn add(&self, entity: Entity, list: &mut MoverList) -> Option<usize> {
        if list.places.contains_key(&entity) || list.pending.contains(&entity) {
            return list.places.get(&entity).copied();
        }
        let is_asker = entity == list.asker.0;
        let body = if is_asker { list.asker.1 } else { self.bodies.get(entity)? };
        list.pending.push(entity);
        let course = self.course(entity, &body, list);
        list.pending.pop();

        let course = course.or(is_asker.then_some(Course::Steered { bend: Vec3::ZERO }))?;
        let acceleration = list.accelerations.get(&entity).copied().unwrap_or_default();
        list.movers.push(Mover { acceleration, ..Mover::new(entity, body, course) });
        list.places.insert(entity, list.movers.len() - 1);
        Some(list.movers.len() - 1)
    }

    fn course(&self, entity: Entity, body: &BodyMotion, list: &mut MoverList) -> Option<Course> {
        if let Some(&track) = list.rails.track_of(entity) {
            let (hub, hub_body) = self.orbits.poses.get(track.hub);
            let hub_mover = hub_body.and_then(|body| self.add(body, list));
            return Some(Course::Railed { track, hub: hub.translation, hub_mover });
        }
        let is_asker = entity == list.asker.0;
        let is_walker = body.kind.is_kinematic() && self.own_collision.contains(entity);
        if body.kind.is_dynamic() || is_walker {
            return match self.ground_of(entity, body).filter(|_| !is_asker) {
                Some(ground) => self.add(ground, list).map(|on| Course::Lying { on }),
                None if body.is_asleep && !is_asker => None,
                None => self.fall(entity, body).map(Course::Falling),
            };
        }
        let acceleration = list.accelerations.get(&entity).copied().unwrap_or_default();
        let bend = body.velocity.cross(acceleration) / body.velocity.length_squared();
        let bend = if bend.is_finite() { bend } else { Vec3::ZERO };
        body.is_moving().then_some(Course::Steered { bend })
    }

    /// A heavier body that it touches.
    fn ground_of(&self, entity: Entity, body: &BodyMotion) -> Option<Entity> {
        let colliders = self.colliders.get(entity).ok()?.iter();
        let pairs = colliders.flat_map(|collider| self.contacts.contact_pairs_with(collider));
        let touching = pairs.filter(|pair| pair.is_touching() && pair.generates_constraints());
        touching.flat_map(|pair| [pair.body1, pair.body2]).flatten().find(|&other| {
            !self.own_collision.contains(other)
                && self.bodies.get(other).is_some_and(|other| other.mass > body.mass)
        })
    }

    fn fall(&self, entity: Entity, body: &BodyMotion) -> Option<Fall> {
        let ((scale, damping), (locks, top_speed), forces) = self.settings.get(entity).ok()?;
        let (own_layers, colliders) =
            (self.layers.get(entity).ok(), self.colliders.get(entity).ok());
        let is_dynamic = body.kind.is_dynamic();
        Some(Fall {
            layers: memberships(own_layers.as_ref(), colliders, &self.layers).0,
            field: self.gravities.get(entity).ok().and_then(|gravity| gravity.field),
            scale: scale.map_or(1.0, |scale| scale.0),
            applied: if is_dynamic { forces.acceleration(body.mass) } else { Vec3::ZERO },
            damping: damping.filter(|_| is_dynamic).map_or(0.0, |damping| damping.0.max(0.0)),
            free_axes: FreeAxes::of(locks).linear,
            top_speed: top_speed
                .map(|top| top.0)
                .filter(|top| *top >= 0.0)
                .unwrap_or(f32::INFINITY),
        })
    }
}
