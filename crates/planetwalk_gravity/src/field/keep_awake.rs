//! Keeps the rigid bodies that fields are on awake while they move.

use bevy::prelude::*;
use planetwalk_collision::{WorldPoses, avian_compat::KeepAwake};

use crate::GravityField;

/// Keeps each field's rigid body awake while it moves. Avian would put a slowly rotating planet to sleep, and stop it.
pub(crate) fn keep_carriers_awake(
    fields: Query<Entity, With<GravityField>>,
    poses: WorldPoses,
    mut sleep: KeepAwake,
) {
    fields.iter().filter_map(|field| poses.get(field).1).for_each(|body| sleep.keep_moving(body));
}
