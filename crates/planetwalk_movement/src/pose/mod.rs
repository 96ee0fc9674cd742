//! How a walker holds its body: lean, gaze and gait. These are simulation, and need no camera.

mod eased;
mod focus;
mod gait;
mod gaze;
mod history;
mod lean;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{Notes, Solids, SolidsFilter, Step, for_each_in_crowd, is_crowd};

pub use eased::{EasedPose, EasedPoses};
pub use focus::GazeFocus;
pub(crate) use focus::update_focuses;
pub use gait::{Foot, Footstep, Gait, GaitSettings};
pub use gaze::{Gaze, GazeSettings};
pub(crate) use history::{Easing, PoseHistory, ease_transforms};
pub use lean::{Lean, LeanSettings};

use crate::{
    Look, Suspended, WalkIntent, Walker, WalkerMotion, WalkerState, motion::Cache, shape::BodyShape,
};

/// A walker that has made its move.
#[derive(Clone, Copy)]
struct Posed<'p, 'w, 's> {
    walker: &'p Walker,
    state: &'p WalkerState,
    shape: &'p BodyShape,
    look: &'p Look,
    /// The yaw in its frame that its left and right are taken from, and that as a world rotation.
    yaw: f32,
    heading: Quat,
    is_suspended: bool,
    filter: SolidsFilter,
    solids: &'p Solids<'w, 's>,
    seconds: f32,
}

pub(crate) fn pose_walkers(
    mut walkers: Query<(
        (
            Entity,
            &Walker,
            &WalkerState,
            &BodyShape,
            &Look,
            Option<&CollisionLayers>,
            Has<Suspended>,
        ),
        (&WalkIntent, &WalkerMotion, &LeanSettings, &GazeSettings, &GaitSettings),
        (&mut Lean, &mut Gaze, &mut Gait, &mut PoseHistory, &mut Cache),
    )>,
    solids: Solids,
    step: Res<Step>,
    mut footsteps: Local<Notes<Footstep>>,
    mut commands: Commands,
) {
    let (census, seconds, noted) =
        (solids.census(is_crowd(&mut walkers)), step.seconds, &*footsteps);
    for_each_in_crowd(
        &mut walkers,
        || (),
        |(), (body, inputs, outputs)| {
            let (entity, walker, state, shape, look, layers, is_suspended) = body;
            let (intent, motion, lean_settings, gaze_settings, gait_settings) = inputs;
            let (mut lean, mut gaze, mut gait, mut history, mut cache) = outputs;
            let yaw = walker.facing.heading_yaw(*look, state.body_yaw);
            let heading = state.frame * Quat::from_rotation_y(yaw);
            let filter = SolidsFilter::of(entity, layers).narrowed(&census);
            let body = Posed {
                walker,
                state,
                shape,
                look,
                yaw,
                heading,
                is_suspended,
                filter,
                solids: &solids,
                seconds,
            };

            lean.update(&body, lean_settings, intent, &mut cache);
            gaze.update(&body, gaze_settings, &lean, lean_settings.spine_share);
            if let Some((foot, ground)) = gait.update(&body, gait_settings, motion) {
                noted.push(entity, Footstep { entity, foot, ground });
            }
            history.record(state, &gaze, &lean, &gait, seconds);
        },
    );
    for footstep in footsteps.drain() {
        commands.trigger(footstep);
    }
}
