//! Keeps a ready-to-sample copy of every field at its physics pose.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    prelude::*,
};
use planetwalk_core::{Bodies, Step, WorldPoses, engine::Sleep};

use crate::{
    CustomGravity, FieldMotion, GravityFalloff, GravityField,
    index::{FieldIndex, Reach},
    mesh::FieldMeshes,
    pull::Attractor,
};

/// Derived from components in every tick, so it needs no saving.
#[derive(Resource, Default)]
pub(crate) struct PlacedFields {
    pub list: Vec<PlacedField>,
    pub index: FieldIndex,
    pub has_dynamic_body: bool,
    pub has_moving_body: bool,
    /// Where each entity is in the list.
    places: EntityHashMap<usize>,
    meshes: FieldMeshes,
}

pub(crate) struct PlacedField {
    pub entity: Entity,
    pub place: Place,
    /// `None` while the field is switched off.
    pub scaled: Option<ScaledField>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Place {
    pub pose: Transform,
    pub carrier: Option<Entity>,
    pub is_dynamic: bool,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub acceleration: Vec3,
}

pub(crate) struct ScaledField {
    /// The settings with every length in world metres.
    pub settings: GravityField,
    pub attractor: Attractor,
    /// The field has no effect further than this from its entity.
    pub extent: f32,
}

impl ScaledField {
    fn new(field: &GravityField, attractor: Attractor, scale: Vec3) -> Self {
        let round = scale.abs().max_element();
        let settings = GravityField {
            surface: field.surface * round,
            fade: field.fade * round,
            region: field.region.scaled(scale.abs()),
            falloff: match field.falloff {
                GravityFalloff::InverseSquare { radius } => {
                    GravityFalloff::InverseSquare { radius: radius * round }
                }
                GravityFalloff::Constant => GravityFalloff::Constant,
            },
            ..field.clone()
        };
        // Past the corner of a box, hysteresis reaches √3 times as far.
        let extent = settings.region.extent(attractor.extent()) + 2.0 * settings.hysteresis;
        Self { settings, attractor, extent }
    }
}

pub(crate) fn measure_motion(
    mut fields: Query<(Entity, &mut FieldMotion)>,
    poses: WorldPoses,
    bodies: Bodies,
    step: Res<Step>,
) {
    for (entity, mut motion) in &mut fields {
        let (pose, carrier) = poses.get(entity);
        let carrier = carrier.and_then(|carrier| bodies.get(carrier));
        let velocity = carrier.map(|body| body.velocity_at(pose.translation));
        let change = velocity.zip(motion.velocity).map(|(now, before)| now - before);
        let acceleration =
            change.filter(|change| change.is_finite()).unwrap_or_default() / step.seconds;
        motion.set_if_neq(FieldMotion { velocity, acceleration });
    }
}

/// A world that turns slowly must not fall asleep.
pub(crate) fn keep_carriers_moving(
    fields: Query<Entity, With<GravityField>>,
    poses: WorldPoses,
    mut sleep: Sleep,
) {
    fields.iter().filter_map(|field| poses.get(field).1).for_each(|body| sleep.keep_moving(body));
}

#[derive(QueryData)]
pub(crate) struct FieldSetup {
    entity: Entity,
    field: Ref<'static, GravityField>,
    motion: &'static FieldMotion,
    collider: Option<&'static Collider>,
    custom: Option<Ref<'static, CustomGravity>>,
}

impl FieldSetupItem<'_, '_> {
    fn place(&self, poses: &WorldPoses, bodies: &Bodies) -> Place {
        let (pose, carrier) = poses.get(self.entity);
        let body = carrier.and_then(|carrier| bodies.get(carrier));
        Place {
            pose,
            carrier,
            is_dynamic: body.is_some_and(|body| body.kind.is_dynamic()),
            velocity: body.map_or(Vec3::ZERO, |body| body.velocity_at(pose.translation)),
            spin: body.map_or(Vec3::ZERO, |body| body.spin),
            acceleration: self.motion.acceleration,
        }
    }

    /// Whether `old` needs nothing but a new place.
    fn is_still(&self, old: &PlacedField, scale: Vec3) -> bool {
        let has_same_shape = |attractor: &Attractor| match (attractor, attractor.collider_shape()) {
            (Attractor::Custom { .. }, _) => {
                self.custom.as_ref().is_some_and(|it| !it.is_changed())
            }
            (_, Some(shape)) => {
                self.collider.is_some_and(|it| Arc::ptr_eq(&it.shape_scaled().0, &shape.0))
            }
            (_, None) => true,
        };
        old.entity == self.entity
            && old.place.pose.scale == scale
            && !self.field.is_changed()
            && old.scaled.as_ref().is_some_and(|scaled| has_same_shape(&scaled.attractor))
    }

    fn placed(&self, place: Place, meshes: &mut FieldMeshes) -> PlacedField {
        let (mut field, scale) = (GravityField::clone(&self.field), place.pose.scale);
        field.repair();
        let attractor = scale.length_squared().is_finite().then(|| {
            Attractor::new(&field.shape, scale, self.collider, self.custom.as_deref(), meshes)
        });
        let scaled =
            attractor.flatten().map(|attractor| ScaledField::new(&field, attractor, scale));
        PlacedField { entity: self.entity, place, scaled }
    }
}

impl PlacedFields {
    fn take_note_of(&mut self, index: usize) {
        let PlacedField { entity, place, .. } = self.list[index];
        self.places.insert(entity, index);
        self.has_dynamic_body |= place.is_dynamic;
        self.has_moving_body |= place.velocity != Vec3::ZERO || place.spin != Vec3::ZERO;
    }
}

pub(crate) fn place_fields(
    mut placed: ResMut<PlacedFields>,
    fields: Query<FieldSetup>,
    (poses, bodies): (WorldPoses, Bodies),
) {
    let PlacedFields { list, meshes, .. } = placed.bypass_change_detection();
    let (mut changed, mut count) = (false, 0);
    for setup in &fields {
        let place = setup.place(&poses, &bodies);
        match list.get_mut(count) {
            Some(old) if setup.is_still(old, place.pose.scale) => {
                changed |= old.place != place;
                old.place = place;
            }
            Some(old) => {
                let new = setup.placed(place, meshes);
                changed |= new.scaled.is_some() || old.scaled.is_some() || new.entity != old.entity;
                *old = new;
            }
            None => {
                list.push(setup.placed(place, meshes));
                changed = true;
            }
        }
        count += 1;
    }
    changed |= list.len() > count;
    list.truncate(count);
    if changed {
        let placed = &mut *placed;
        placed.meshes.forget_unused();
        placed.places.clear();
        (placed.has_dynamic_body, placed.has_moving_body) = (false, false);
        (0..count).for_each(|index| placed.take_note_of(index));
        placed.index.rebuild(placed.list.iter().map(|PlacedField { place, scaled, .. }| {
            let (center, speed) = (place.pose.translation, place.velocity.length());
            Some(Reach { center, extent: scaled.as_ref()?.extent, speed })
        }));
    }
}

type FieldParts = (GravityField, CustomGravity, Collider, Transform, ChildOf);

/// The sampler knows a field as soon as its commands are applied, and doesn't wait for a tick.
pub(crate) fn notice_new_field(
    inserted: On<Insert, FieldParts>,
    fields: Query<(), With<GravityField>>,
    mut commands: Commands,
) {
    if fields.contains(inserted.entity) {
        commands.run_system_cached_with(place_one, inserted.entity);
    }
}

pub(crate) fn notice_lost_field(removed: On<Remove, GravityField>, mut commands: Commands) {
    commands.run_system_cached_with(place_one, removed.entity);
}

fn place_one(
    In(entity): In<Entity>,
    placed: ResMut<PlacedFields>,
    fields: Query<FieldSetup>,
    (poses, bodies): (WorldPoses, Bodies),
) {
    let placed = placed.into_inner();
    // The tree may have the old one in another place, so that is switched off rather than replaced.
    if let Some(old) = placed.places.remove(&entity) {
        placed.list[old].scaled = None;
    }
    if let Ok(setup) = fields.get(entity) {
        let (index, new) =
            (placed.list.len(), setup.placed(setup.place(&poses, &bodies), &mut placed.meshes));
        placed.list.push(new);
        placed.index.add(index);
        placed.take_note_of(index);
    }
}
