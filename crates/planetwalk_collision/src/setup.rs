//! Adds what collision queries need to an app.

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};
use planetwalk_core::{PreStepSystems, relocation::add_relocator, stage};

use crate::{
    CharacterImpacts, CustomCollision, PassingThrough, avian_compat,
    filter::{IgnoredPairs, ignored_body},
    moves::{MoveRecord, relocate_start_poses},
    origin,
};

/// Adds the resources and systems behind collision queries, once however often it is called.
pub fn add_collision(app: &mut App, schedule: InternedScheduleLabel) {
    if app.world().contains_resource::<IgnoredPairs>() {
        return;
    }
    let expand_aabbs = stage(app, avian_compat::expand_launched_aabbs);
    app.init_resource::<IgnoredPairs>()
        .init_resource::<MoveRecord>()
        .init_resource::<PassingThrough>()
        .init_resource::<CharacterImpacts>()
        .add_systems(
            schedule,
            expand_aabbs
                .run_if(any_with_component::<CustomCollision>)
                .in_set(PreStepSystems::ExpandAabbs)
                .ambiguous_with_all(),
        );
    add_relocator::<MoveRecord>(app, relocate_start_poses);
    ignored_body::install(app, schedule);
    origin::install(app, schedule);
    avian_compat::install(app, schedule);
}
