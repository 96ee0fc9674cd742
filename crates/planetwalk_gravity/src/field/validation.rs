//! Warns of bad settings, and of a world that pulls but that nothing can stand on.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_core::{SettingError, Warnings, settings::REPAIRED};

use crate::GravityField;

type DisabledToo<Filter> = (Filter, Allow<Disabled>);

pub(crate) fn repair_fields(
    mut fields: Query<(Entity, &mut GravityField), DisabledToo<Changed<GravityField>>>,
    warnings: Warnings,
) {
    for (entity, mut field) in &mut fields {
        // One bad number, such as a planet's radius, goes into several settings.
        if let Some(fault) = field.bypass_change_detection().repair().into_iter().next() {
            warnings.once::<GravityField>(entity, fault, REPAIRED);
        }
    }
}

pub(crate) fn warn_of_bodiless_ground(
    new_fields: Query<Entity, DisabledToo<Added<GravityField>>>,
    new_colliders: Query<Entity, DisabledToo<(Added<Collider>, Without<ColliderOf>)>>,
    loose: Query<(), DisabledToo<(With<Collider>, Without<ColliderOf>, Without<Sensor>)>>,
    (fields, bodies): (
        Query<(), DisabledToo<With<GravityField>>>,
        Query<(), DisabledToo<With<RigidBody>>>,
    ),
    (parents, children): (Query<&ChildOf, Allow<Disabled>>, Query<&Children, Allow<Disabled>>),
    warnings: Warnings,
) {
    let in_new_fields =
        new_fields.iter().flat_map(|field| children.iter_descendants(field).chain([field]));
    for collider in in_new_fields.chain(&new_colliders).filter(|&entity| loose.contains(entity)) {
        let lineage = || parents.iter_ancestors(collider).chain([collider]);
        if lineage().any(|entity| fields.contains(entity))
            && !lineage().any(|entity| bodies.contains(entity))
        {
            let fault = SettingError::new(
                "",
                "belongs to no rigid body, so things fall through this world",
            );
            let advice =
                "Add `RigidBody::Static`, or `Sensor` if it only shapes the `GravityField`.";
            warnings.once::<Collider>(collider, fault, advice);
        }
    }
}
