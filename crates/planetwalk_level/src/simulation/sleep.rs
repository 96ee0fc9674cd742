//! Keeps a mill or a barge going, however slow it is. Avian would put it to sleep below 0.15 m/s and 0.15 rad/s.

use bevy::prelude::*;
use planetwalk_collision::avian_compat::KeepAwake;

/// Names bodies that may sleep only once they have come to a stop.
#[derive(Component)]
pub(crate) struct KeepsMoving(pub Vec<Entity>);

pub(super) fn keep_moving(lists: Query<&KeepsMoving>, mut sleep: KeepAwake) {
    lists.iter().flat_map(|list| &list.0).for_each(|body| sleep.keep_moving(*body));
}
