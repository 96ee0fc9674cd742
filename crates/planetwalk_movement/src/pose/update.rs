//! Poses each walker after its move.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{
    CollisionCache, SolidBatch, Solids, SolidsFilter, avian_compat::ColliderKey,
};
use planetwalk_core::{PhysicsStep, TickEvents, max_item_count, par_for_each};

use super::{
    context::{PoseContext, PoseProbes},
    history::PoseHistory,
};
use crate::{
    Footstep, Gait, GaitSettings, Gaze, GazeSettings, Lean, LeanSettings, Look, Suspended,
    WalkIntent, Walker, WalkerMotion, WalkerState,
    rest::state::RestInputs,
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
    is_disabled: Has<RigidBodyDisabled>,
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
    rest: Option<&'static mut RestInputs>,
    collider_key: Option<&'static ColliderKey>,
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
    let (count, seconds) = (max_item_count(&mut walkers), step.seconds);
    let occupied = solids.occupied_layers(count);
    let obstacle_layers = solids.layers_occupied_by(count, |body| !all_walkers.contains(body));
    par_for_each(
        &mut walkers,
        || (SolidBatch::new(&solids, &occupied), SolidBatch::new(&solids, &obstacle_layers)),
        |(solids, obstacles), item| {
            let WalkerToPoseItem {
                entity,
                walker,
                state,
                shape,
                look,
                layers,
                is_suspended,
                is_disabled,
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
                rest,
                collider_key,
                mut cache,
            } = item;
            let resting = rest.map(Mut::into_inner).and_then(|rest| {
                let is_undisturbed = rest.is_undisturbed(intent, look, seconds);
                rest.is_pose_settled &= is_undisturbed;
                is_undisturbed.then_some(rest)
            });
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
            if resting.as_ref().is_some_and(|it| it.is_pose_settled) && !is_edited() {
                return;
            }
            let before = resting.is_some().then(|| (*lean, *gaze, *gait));

            let yaw = walker.facing.heading_yaw(*look, state.orientation.body_yaw);
            let heading = state.orientation.frame * Quat::from_rotation_y(yaw);
            let filter = SolidsFilter::for_body(entity, layers).near(collider_key);
            let context = PoseContext {
                facing: walker.facing,
                walk_speed: walker.walk_speed,
                run_speed: walker.run_speed,
                state,
                shape,
                look,
                yaw,
                heading,
                movement: if is_disabled { Vec3::ZERO } else { report.movement },
                open_ground: state.ground().filter(|_| report.took_fast_path),
                is_suspended,
                is_lean_disabled: report.is_lean_disabled && !is_suspended,
                filter,
                is_walker: &|entity| all_walkers.contains(entity),
                seconds,
            };

            let mut probes = PoseProbes { solids, obstacles, cache: &mut cache };
            lean.update(&context, &lean_settings, intent, &mut probes);
            gaze.update(&context, &gaze_settings, &lean, lean_settings.spine_share, &mut probes);
            if let Some((foot, ground)) = gait.update(&context, &gait_settings, motion) {
                events.push(GroundEvents, Footstep { entity, foot, ground });
            }
            history.record(state, &gaze, &lean, &gait, shape.standing.feet, seconds);
            if let Some(resting) = resting {
                resting.is_pose_settled =
                    before == Some((*lean, *gaze, *gait)) && history.is_still();
            }
        },
    );
}
