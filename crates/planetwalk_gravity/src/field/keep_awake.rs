//! Keeps the bodies that carry fields awake.

use bevy::prelude::*;
use planetwalk_collision::{WorldPoses, avian_compat::KeepAwake};

use crate::GravityField;

/// A world that turns slowly must not fall asleep.
pub(crate) fn keep_carriers_moving(
    fields: Query<Entity, With<GravityField>>,
    poses: WorldPoses,
    mut sleep: KeepAwake,
) {
    fields.iter().filter_map(|field| poses.get(field).1).for_each(|body| sleep.keep_moving(body));
}
