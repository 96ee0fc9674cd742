//! Warns of a field's bad settings, and of a planet that has gravity but that nothing can stand on.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_core::{Lineage, SettingError, Warnings, settings::REPAIRED};

use crate::GravityField;

/// A query filter that also matches disabled entities.
type IncludingDisabled<Filter> = (Filter, Allow<Disabled>);

/// Repairs the settings of each new or changed field, and warns of the first bad one.
pub(crate) fn repair_fields(
    mut fields: Query<(Entity, &mut GravityField), IncludingDisabled<Changed<GravityField>>>,
    warnings: Warnings,
) {
    for (entity, mut field) in &mut fields {
        // Report only the first error, because one bad number, such as a planet's radius, spoils several settings.
        if let Some(error) = field.bypass_change_detection().repair().into_iter().next() {
            warnings.once::<GravityField>(entity, error, REPAIRED);
        }
    }
}

/// Warns of each solid collider on or below a field that belongs to no rigid body. Bodies fall through such a collider.
pub(crate) fn warn_of_colliders_without_body(
    new_fields: Query<Entity, IncludingDisabled<Added<GravityField>>>,
    new_colliders: Query<Entity, IncludingDisabled<(Added<Collider>, Without<ColliderOf>)>>,
    unattached: Query<
        (),
        IncludingDisabled<(With<Collider>, Without<ColliderOf>, Without<Sensor>)>,
    >,
    fields: Query<(), IncludingDisabled<With<GravityField>>>,
    bodies: Query<(), IncludingDisabled<With<RigidBody>>>,
    parents: Query<&ChildOf, Allow<Disabled>>,
    children: Query<&Children, Allow<Disabled>>,
    warnings: Warnings,
) {
    let in_new_fields =
        new_fields.iter().flat_map(|field| children.iter_descendants(field).chain([field]));
    let candidates = in_new_fields.chain(&new_colliders);
    for collider in candidates.filter(|&entity| unattached.contains(entity)) {
        if parents.lineage(collider).any(|entity| fields.contains(entity))
            && !parents.lineage(collider).any(|entity| bodies.contains(entity))
        {
            let error = SettingError::new(
                "",
                "belongs to no rigid body, so things fall through this world",
            );
            let advice =
                "Add `RigidBody::Static`, or `Sensor` if it only shapes the `GravityField`.";
            warnings.once::<Collider>(collider, error, advice);
        }
    }
}
