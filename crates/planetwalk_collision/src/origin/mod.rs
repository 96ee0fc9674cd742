//! The floating origin. A shift adds one vector to the position of everything, and changes nothing else.
//!
//! - [`floating`]: the component that asks for shifts.
//! - [`by_hand`]: notices a shift that the game has made itself.
//! - [`shift`]: carries out either kind, and keeps the total.

mod by_hand;
mod floating;
mod shift;

use avian3d::prelude::*;
use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};
use planetwalk_core::{OriginSystems, PoseLayers, add_pose_layers, stage};

pub use by_hand::finish_shift_by_hand;
pub use floating::FloatingOrigin;
pub use shift::{OriginShifted, WorldOrigin};

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    add_pose_layers(app);
    app.init_resource::<WorldOrigin>();
    by_hand::spawn_marker(app.world_mut());
    let checkpoint = || {
        finish_shift_by_hand.run_if(by_hand::is_pending).in_set(OriginSystems).ambiguous_with_all()
    };
    let in_tick = stage(app, (finish_shift_by_hand, floating::follow))
        .run_if(by_hand::is_pending.or_eager(any_with_component::<FloatingOrigin>))
        .in_set(OriginSystems);
    app.add_systems(schedule, in_tick.before(PhysicsSystems::First).ambiguous_with_all())
        .add_systems(
            RunFixedMainLoop,
            checkpoint()
                .after(RunFixedMainLoopSystems::BeforeFixedMainLoop)
                .before(RunFixedMainLoopSystems::FixedMainLoop),
        );
    if schedule != PostUpdate.intern() {
        app.add_systems(PostUpdate, checkpoint().before(PoseLayers::Ride));
    }
}
