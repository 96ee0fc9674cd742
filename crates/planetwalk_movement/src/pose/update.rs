//! Poses each walker after its move.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{CollisionCache, Solids, SolidsFilter};
use planetwalk_core::{PhysicsStep, TickEvents, is_large_query, par_for_each};

use super::{
    context::PoseContext,
    history::PoseHistory,
    rest::{PoseInputs, SettledPose},
};
use crate::{
    Footstep, Gait, GaitSettings, Gaze, GazeSettings, Lean, LeanSettings, Look, Suspended,
    WalkIntent, Walker, WalkerMotion, WalkerState,
    move_stage::idle_cache::IdleCache,
    stance::shape::BodyShape,
    tick::{end::GroundEvents, report::TickReport},
};

/// The components that posing reads and writes.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct WalkerToPose {
    entity: Entity,
    walker: Ref<'static, Walker>,
    state: &'static WalkerState,
    shape: &'static BodyShape,
    look: &'static Look,
    layers: Option<&'static CollisionLayers>,
    is_suspended: Has<Suspended>,
    report: &'static TickReport,
    intent: &'static WalkIntent,
    motion: &'static WalkerMotion,
    lean_settings: Ref<'static, LeanSettings>,
    gaze_settings: Ref<'static, GazeSettings>,
    gait_settings: Ref<'static, GaitSettings>,
    lean: &'static mut Lean,
    gaze: &'static mut Gaze,
    gait: &'static mut Gait,
    history: &'static mut PoseHistory,
    settled: &'static mut SettledPose,
    idle: &'static mut IdleCache,
    cache: &'static mut CollisionCache,
}

/// Updates each walker's lean, gaze and gait, and records its pose for interpolation.
pub(crate) fn pose_walkers(
    mut walkers: Query<WalkerToPose>,
    solids: Solids,
    all_walkers: Query<(), With<Walker>>,
    step: Res<PhysicsStep>,
    events: Res<TickEvents>,
) {
    let (is_large, seconds) = (is_large_query(&mut walkers), step.seconds);
    let occupied = solids.occupied_layers(is_large);
    let obstacle_layers = solids.layers_occupied_by(is_large, |body| !all_walkers.contains(body));
    par_for_each(
        &mut walkers,
        || (),
        |(), item| {
            let WalkerToPoseItem {
                entity,
                walker,
                state,
                shape,
                look,
                layers,
                is_suspended,
                report,
                intent,
                motion,
                lean_settings,
                gaze_settings,
                gait_settings,
                mut lean,
                mut gaze,
                mut gait,
                mut history,
                mut settled,
                mut idle,
                mut cache,
            } = item;
            let is_at_rest = idle.is_undisturbed && !is_suspended && seconds > 0.0;
            let inputs = is_at_rest
                .then(|| PoseInputs::of(state, *look, intent, report.is_lean_disabled, seconds))
                .flatten();
            let is_edited = || {
                walker.is_changed()
                    || lean_settings.is_changed()
                    || gaze_settings.is_changed()
                    || gait_settings.is_changed()
                    || lean.is_changed()
                    || gaze.is_changed()
                    || gait.is_changed()
                    || history.is_changed()
            };
            if inputs.is_some() && settled.0 == inputs && !is_edited() {
                return;
            }
            let before = inputs.map(|_| (*lean, *gaze, *gait));

            let yaw = walker.facing.heading_yaw(*look, state.orientation.body_yaw);
            let heading = state.orientation.frame * Quat::from_rotation_y(yaw);
            let filter = SolidsFilter::for_body(entity, layers).narrowed(&occupied);
            let context = PoseContext {
                facing: walker.facing,
                walk_speed: walker.walk_speed,
                run_speed: walker.run_speed,
                state,
                shape,
                look,
                yaw,
                heading,
                open_ground: state.ground().filter(|_| report.is_on_open_ground),
                is_suspended,
                is_lean_disabled: report.is_lean_disabled && !is_suspended,
                filter,
                obstacles: filter.narrowed(&obstacle_layers),
                solids: &solids,
                is_walker: &|entity| all_walkers.contains(entity),
                seconds,
            };

            lean.update(&context, &lean_settings, intent, &mut idle, &mut cache);
            gaze.update(&context, &gaze_settings, &lean, lean_settings.spine_share);
            if let Some((foot, ground)) = gait.update(&context, &gait_settings, motion) {
                events.push(GroundEvents, Footstep { entity, foot, ground });
            }
            history.record(state, &gaze, &lean, &gait, shape.standing.feet, seconds);
            settled.0 =
                inputs.filter(|_| before == Some((*lean, *gaze, *gait)) && history.is_still());
        },
    );
}
