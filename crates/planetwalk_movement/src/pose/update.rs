//! Poses each walker after its move.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{CollisionCache, Solids, SolidsFilter};
use planetwalk_core::{PhysicsStep, is_large_query, par_for_each};

use super::{history::PoseHistory, posed::Posed};
use crate::{
    Footstep, Gait, GaitSettings, Gaze, GazeSettings, Lean, LeanSettings, Look, Suspended,
    WalkIntent, Walker, WalkerMotion, WalkerState,
    announce::{Announcement, Announcements},
    report::TickReport,
    rest::Rest,
    shape::BodyShape,
};

pub(crate) fn pose_walkers(
    mut walkers: Query<(
        (
            Entity,
            &Walker,
            &WalkerState,
            &BodyShape,
            &Look,
            Option<&CollisionLayers>,
            (Has<Suspended>, &TickReport),
        ),
        (&WalkIntent, &WalkerMotion, &LeanSettings, &GazeSettings, &GaitSettings),
        (&mut Lean, &mut Gaze, &mut Gait, &mut PoseHistory, &mut Rest, &mut CollisionCache),
    )>,
    (solids, others): (Solids, Query<(), With<Walker>>),
    step: Res<PhysicsStep>,
    announcements: Res<Announcements>,
) {
    let (is_crowd, seconds) = (is_large_query(&mut walkers), step.seconds);
    let occupied = solids.occupied_layers(is_crowd);
    let by_obstacles = solids.layers_occupied_by(is_crowd, |body| !others.contains(body));
    par_for_each(
        &mut walkers,
        || (),
        |(), (body, inputs, outputs)| {
            let (entity, walker, state, shape, look, layers, (is_suspended, report)) = body;
            let (intent, motion, lean_settings, gaze_settings, gait_settings) = inputs;
            let (mut lean, mut gaze, mut gait, mut history, mut rest, mut around) = outputs;
            let yaw = walker.facing.heading_yaw(*look, state.body_yaw);
            let heading = state.frame * Quat::from_rotation_y(yaw);
            let filter = SolidsFilter::of(entity, layers).narrowed(&occupied);
            let body = Posed {
                facing: walker.facing,
                walk_speed: walker.walk_speed,
                run_speed: walker.run_speed,
                state,
                shape,
                look,
                yaw,
                heading,
                is_suspended,
                holds_spine: report.holds_spine && !is_suspended,
                filter,
                obstacles: filter.narrowed(&by_obstacles),
                solids: &solids,
                is_walker: &|entity| others.contains(entity),
                seconds,
            };

            lean.update(&body, lean_settings, intent, &mut rest, &mut around);
            gaze.update(&body, gaze_settings, &lean, lean_settings.spine_share);
            if let Some((foot, ground)) = gait.update(&body, gait_settings, motion) {
                announcements
                    .0
                    .push(entity, Announcement::Footstep(Footstep { entity, foot, ground }));
            }
            history.record(state, &gaze, &lean, &gait, shape.standing.feet, seconds);
        },
    );
}
