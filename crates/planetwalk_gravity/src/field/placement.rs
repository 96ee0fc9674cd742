//! Keeps the snapshot of the gravity fields in step with their components.
//!
//! [`place_fields`] updates all fields before and after each physics step. Between those runs, observers update a
//! single field as soon as it is inserted or removed.

use std::{cell::LazyCell, sync::Arc};

use avian3d::prelude::*;
use bevy::{
    ecs::{
        entity::EntityHashMap, entity_disabling::Disabled, query::QueryData, system::SystemParam,
    },
    prelude::*,
};
use planetwalk_collision::{Bodies, WorldPoses};
use planetwalk_core::relocation::Relocations;

use super::{
    field_set::FieldSet,
    placed_field::{FieldState, PlacedField, ScaledField},
    shape::{
        attractor::{Attractor, CompoundPart},
        child_colliders::ChildColliders,
        mesh::FieldMeshCache,
    },
};
use crate::{CustomGravity, CustomRegion, FieldMotion, GravityField, GravityRegion, GravityShape};

/// The present snapshot of all fields. It is derived from components in every tick, so it needs no saving or rollback.
#[derive(Resource, Default)]
pub(crate) struct PlacedFields {
    pub set: FieldSet,
    /// Whether any field is on a body that moves or rotates.
    pub has_moving_carrier: bool,
    /// The index of each field's entity in `set.list`.
    indices: EntityHashMap<usize>,
    meshes: FieldMeshCache,
}

impl PlacedFields {
    /// The snapshot of the field on `entity`.
    pub fn get(&self, entity: Entity) -> Option<&PlacedField> {
        self.set.list.get(*self.indices.get(&entity)?)
    }

    /// After a shift of the origin, places the fields again, so that they can be sampled before the next tick.
    pub fn relocate(world: &mut World, relocations: &Relocations) {
        if matches!(relocations, Relocations::Everything { .. }) {
            _ = world.run_system_cached(place_fields);
        }
    }

    /// Adds the field at `index` in `set.list` to the lookup tables, except for the spatial index.
    fn add_to_lookups(&mut self, index: usize) {
        let PlacedField { entity, state, .. } = self.set.list[index];
        self.indices.insert(entity, index);
        if let Some(body) = state.carrier.filter(|_| state.dynamic_mass.is_some()) {
            self.set.by_dynamic_body.entry(body).or_default().push(index);
        }
        self.has_moving_carrier |=
            state.velocity != Vec3::ZERO || state.angular_velocity != Vec3::ZERO;
    }
}

/// Maps each body that is on rails to the body at the root of its chain of orbits, if that root is dynamic. The orbit
/// systems fill this map at the start of each tick.
#[derive(Resource, Default)]
pub(crate) struct BodiesOnRails(pub EntityHashMap<Option<Entity>>);

/// The data from other entities that is needed to build a gravity field's snapshot.
#[derive(SystemParam)]
pub(crate) struct PlacementContext<'w, 's> {
    poses: WorldPoses<'w, 's>,
    bodies: Bodies<'w, 's>,
    on_rails: Res<'w, BodiesOnRails>,
    child_colliders: ChildColliders<'w, 's>,
}

/// The components that define one gravity field.
#[derive(QueryData)]
pub(crate) struct FieldQuery {
    entity: Entity,
    field: Ref<'static, GravityField>,
    motion: &'static FieldMotion,
    collider: Option<&'static Collider>,
    custom_shape: Option<Ref<'static, CustomGravity>>,
    custom_region: Option<Ref<'static, CustomRegion>>,
}

impl FieldQueryItem<'_, '_> {
    /// Reads the field's present pose and motion.
    fn state(&self, context: &PlacementContext) -> FieldState {
        let (pose, carrier) = context.poses.get(self.entity);
        let body = carrier.and_then(|carrier| context.bodies.get(carrier));
        let orbit = carrier.and_then(|carrier| context.on_rails.0.get(&carrier).copied());
        FieldState {
            pose,
            carrier,
            dynamic_mass: body.filter(|body| body.kind.is_dynamic()).map(|body| body.mass),
            is_on_rails: orbit.is_some(),
            dynamic_orbit_root: orbit.flatten(),
            velocity: body.map_or(Vec3::ZERO, |body| body.velocity_at(pose.translation)),
            angular_velocity: body.map_or(Vec3::ZERO, |body| body.angular_velocity),
            acceleration: self.motion.acceleration,
        }
    }

    /// Whether `old` is a snapshot of this field with the same settings, shape, region and scale. If so, only its
    /// [`FieldState`] needs updating. `have_parts_changed` tells whether a shape that was built from the colliders
    /// below this field is out of date.
    fn can_reuse(
        &self,
        old: &PlacedField,
        scale: Vec3,
        have_parts_changed: impl Fn(&[CompoundPart]) -> bool,
    ) -> bool {
        let has_same_shape = |attractor: &Attractor| match (attractor, attractor.collider_shape()) {
            (Attractor::Custom { .. }, _) => {
                self.custom_shape.as_ref().is_some_and(|it| !it.is_changed())
            }
            (Attractor::Compound(parts), _) => {
                self.collider.is_none() && !have_parts_changed(parts)
            }
            (_, Some(shape)) => {
                self.collider.is_some_and(|it| Arc::ptr_eq(&it.shape_scaled().0, &shape.0))
            }
            (_, None) => true,
        };
        old.entity == self.entity
            && old.state.pose.scale == scale
            && !self.field.is_changed()
            && (self.field.region != GravityRegion::Custom
                || self.custom_region.as_ref().is_some_and(|region| !region.is_changed()))
            && old.scaled.as_ref().is_some_and(|scaled| has_same_shape(&scaled.attractor))
    }

    /// Builds a new snapshot of the field.
    fn build(
        &self,
        state: FieldState,
        context: &PlacementContext,
        meshes: &mut FieldMeshCache,
    ) -> PlacedField {
        let scaled = self.build_scaled(state.pose.scale, context, meshes).map(Arc::new);
        PlacedField { entity: self.entity, state, scaled }
    }

    /// Builds the field's scaled settings and shapes. Returns `None` if the scale isn't finite, or if a collider or
    /// component that the field needs is missing.
    fn build_scaled(
        &self,
        scale: Vec3,
        context: &PlacementContext,
        meshes: &mut FieldMeshCache,
    ) -> Option<ScaledField> {
        let mut field =
            scale.length_squared().is_finite().then(|| GravityField::clone(&self.field))?;
        // An observer can place a new field before `repair_fields` has seen it.
        field.repair();
        let attractor = match (&field.shape, self.collider) {
            (GravityShape::Collider, None) => {
                context.child_colliders.build_compound(self.entity, &context.poses, meshes)?
            }
            (shape, collider) => {
                Attractor::new(shape, scale, collider, self.custom_shape.as_deref(), meshes)?
            }
        };
        let mut to_part = |(pose, collider): &(Isometry3d, Collider)| {
            Some(CompoundPart::new(*pose, Attractor::from_collider(collider, meshes)?, None))
        };
        let region_parts = match field.region {
            GravityRegion::Custom => {
                Some(self.custom_region.as_ref()?.0.iter().filter_map(&mut to_part).collect())
            }
            _ => None,
        };
        Some(ScaledField::new(&field, attractor, region_parts.map(Attractor::Compound), scale))
    }
}

/// Whether there is a field, or a snapshot of a removed one to clear.
///
/// A disabled field counts because its settings are still validated. The [`FieldMotion`] that a removed field leaves
/// behind counts too, because its stored velocity must be cleared. If the field came back, that stale velocity would
/// be measured as a huge acceleration.
pub(crate) fn has_fields(
    fields: Query<(), (Or<(With<GravityField>, With<FieldMotion>)>, Allow<Disabled>)>,
    placed: Res<PlacedFields>,
) -> bool {
    !placed.set.list.is_empty() || !fields.is_empty()
}

/// Updates the snapshot of every field. [`PlacedFields`] is marked as changed only if a field has changed, which lets
/// sleeping bodies skip sampling.
pub(crate) fn place_fields(
    mut placed: ResMut<PlacedFields>,
    fields: Query<FieldQuery>,
    context: PlacementContext,
) {
    let PlacedFields { set: FieldSet { list, .. }, meshes, .. } = placed.bypass_change_detection();
    let (mut changed, mut count) = (false, 0);
    let ancestors_of_changed = LazyCell::new(|| context.child_colliders.ancestors_of_changed());
    for field in &fields {
        let state = field.state(&context);
        let have_parts_changed = |parts: &[CompoundPart]| {
            ancestors_of_changed.contains(&field.entity)
                || context.child_colliders.is_any_removed(parts)
        };
        match list.get_mut(count) {
            Some(old) if field.can_reuse(old, state.pose.scale, have_parts_changed) => {
                changed |= old.state != state;
                old.state = state;
            }
            Some(old) => {
                let new = field.build(state, &context, meshes);
                // An inactive field (`scaled` is `None`) is rebuilt each time this system runs. Don't report that as
                // a change if the same field was inactive before and still is.
                changed |= new.scaled.is_some() || old.scaled.is_some() || new.entity != old.entity;
                *old = new;
            }
            None => {
                list.push(field.build(state, &context, meshes));
                changed = true;
            }
        }
        count += 1;
    }
    changed |= list.len() > count;
    list.truncate(count);
    if changed {
        let placed = &mut *placed;
        placed.meshes.remove_unused();
        placed.indices.clear();
        placed.set.by_dynamic_body.clear();
        placed.has_moving_carrier = false;
        (0..count).for_each(|index| placed.add_to_lookups(index));
        placed.set.build_index(|_| false);
    }
}

/// The components whose insertion can change a field's shape, region or pose.
type FieldComponents = (GravityField, CustomGravity, CustomRegion, Collider, Transform, ChildOf);

/// Places a field as soon as its commands are applied, so that a game can sample it without waiting for a tick.
pub(crate) fn on_field_inserted(
    inserted: On<Insert, FieldComponents>,
    fields: Query<(), With<GravityField>>,
    mut commands: Commands,
) {
    if fields.contains(inserted.entity) {
        commands.run_system_cached_with(place_one_field, inserted.entity);
    }
}

/// Takes a removed field out of the snapshot without waiting for a tick.
pub(crate) fn on_field_removed(removed: On<Remove, GravityField>, mut commands: Commands) {
    commands.run_system_cached_with(place_one_field, removed.entity);
}

/// Replaces the snapshot of one entity's field, or deactivates it if the entity has no field any more.
pub(crate) fn place_one_field(
    In(entity): In<Entity>,
    placed: ResMut<PlacedFields>,
    fields: Query<FieldQuery>,
    context: PlacementContext,
) {
    let placed = placed.into_inner();
    // The spatial index may hold the old entry under its old bounds. So deactivate that entry and append a new one,
    // rather than overwrite it.
    if let Some(old) = placed.indices.remove(&entity) {
        placed.set.list[old].scaled = None;
    }
    if let Ok(field) = fields.get(entity) {
        let index = placed.set.list.len();
        let new = field.build(field.state(&context), &context, &mut placed.meshes);
        placed.set.list.push(new);
        placed.set.index.add(index);
        placed.add_to_lookups(index);
    }
}
