//! Poses each walker after its move.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{
    CollisionCache, SolidBatch, Solids, SolidsFilter, avian_compat::ColliderKey,
};
use planetwalk_core::{ParallelQueue, PhysicsStep, TickEvents, max_item_count, par_for_each};

use super::{
    context::{PoseContext, PoseProbes},
    history::PoseHistory,
};
use crate::{
    Footstep, Gait, GaitSettings, Gaze, GazeSettings, Lean, LeanSettings, Look, Suspended,
    WalkIntent, Walker, WalkerMotion, WalkerState,
    limp::components::Fallen,
    rest::state::{PoseSettled, RestInputs},
    stance::shape::BodyShape,
    tick::{end::GroundEvents, report::TickReport},
};

/// The components that posing reads and writes.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct WalkerToPose {
    entity: Entity,
    walker: &'static Walker,
    state: &'static WalkerState,
    shape: &'static BodyShape,
    collider: Option<&'static Collider>,
    look: &'static Look,
    layers: Option<&'static CollisionLayers>,
    is_suspended: Has<Suspended>,
    is_disabled: Has<RigidBodyDisabled>,
    report: &'static TickReport,
    intent: &'static WalkIntent,
    motion: &'static WalkerMotion,
    lean_settings: &'static LeanSettings,
    gaze_settings: &'static GazeSettings,
    gait_settings: &'static GaitSettings,
    lean: &'static mut Lean,
    gaze: &'static mut Gaze,
    gait: &'static mut Gait,
    history: &'static mut PoseHistory,
    fallen: Option<&'static Fallen>,
    rest: Option<&'static RestInputs>,
    collider_key: Option<&'static ColliderKey>,
    cache: &'static mut CollisionCache,
}

/// Updates each walker's lean, gaze and gait, and records its pose for interpolation.
pub(crate) fn pose_walkers(
    mut walkers: Query<WalkerToPose, Without<PoseSettled>>,
    solids: Solids,
    all_walkers: Query<(), With<Walker>>,
    step: Res<PhysicsStep>,
    events: Res<TickEvents>,
    mut settled: Local<ParallelQueue<Entity>>,
    mut commands: Commands,
) {
    let (count, seconds) = (max_item_count(&mut walkers), step.seconds);
    let occupied = solids.occupied_layers(count);
    let obstacle_layers = solids.layers_occupied_by(count, |body| !all_walkers.contains(body));
    let (is_walker, queue) = (|entity| all_walkers.contains(entity), &*settled);
    let all_solids = &solids;
    par_for_each(
        &mut walkers,
        || (SolidBatch::new(&solids, &occupied), SolidBatch::new(&solids, &obstacle_layers)),
        |(solids, obstacles), mut item| {
            let context = item.context(&is_walker, seconds);
            let may_settle =
                item.rest.is_some_and(|rest| rest.is_undisturbed(item.intent, item.look, seconds));
            let (lean, gaze) =
                (item.lean.bypass_change_detection(), item.gaze.bypass_change_detection());
            let (gait, history) =
                (item.gait.bypass_change_detection(), item.history.bypass_change_detection());
            let before = may_settle.then_some((*lean, *gaze, *gait));

            let mut probes = PoseProbes { solids, obstacles, cache: &mut item.cache };
            lean.update(&context, item.lean_settings, item.intent, &mut probes);
            gaze.update(
                &context,
                item.gaze_settings,
                lean,
                item.lean_settings.spine_share,
                &mut probes,
            );
            if let Some((foot, ground)) = gait.update(&context, item.gait_settings, item.motion) {
                let solid = all_solids.collider(ground.collider, Some(ground.body));
                let triangle = solid.and_then(|solid| solid.nearest_triangle(ground.point));
                events.push(GroundEvents, Footstep { entity: item.entity, foot, ground, triangle });
            }
            history.record(
                item.state,
                item.fallen,
                gaze,
                lean,
                gait,
                item.shape.standing.feet,
                seconds,
            );

            // A settled pose is left unmarked, so that any later mark shows an edit.
            if before.is_some_and(|before| before == (*lean, *gaze, *gait)) && history.is_still() {
                queue.push(item.entity, item.entity);
            } else {
                item.lean.set_changed();
                item.gaze.set_changed();
                item.gait.set_changed();
                item.history.set_changed();
            }
        },
    );
    settled.drain().for_each(|walker| _ = commands.entity(walker).try_insert(PoseSettled));
}

impl<'w> WalkerToPoseItem<'w, '_> {
    #[inline]
    fn context<'p>(
        &self,
        is_walker: &'p (dyn Fn(Entity) -> bool + Sync),
        seconds: f32,
    ) -> PoseContext<'p>
    where
        'w: 'p,
    {
        let Self { walker, state, shape, look, report, is_suspended, .. } = *self;
        let yaw = walker.facing.heading_yaw(*look, state.orientation.body_yaw);
        PoseContext {
            facing: walker.facing,
            walk_speed: walker.walk_speed,
            run_speed: walker.run_speed,
            state,
            shape,
            collider: self.collider,
            look,
            up: state.up(),
            yaw,
            heading: state.orientation.frame * Quat::from_rotation_y(yaw),
            movement: if self.is_disabled { Vec3::ZERO } else { report.movement },
            open_ground: state.ground().filter(|_| report.took_fast_path),
            is_suspended,
            is_lean_disabled: report.is_lean_disabled && !is_suspended,
            is_gait_silent: report.is_gait_silent,
            filter: SolidsFilter::for_body(self.entity, self.layers).near(self.collider_key),
            is_walker,
            seconds,
        }
    }
}
