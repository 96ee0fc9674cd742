//! The third-person camera.

mod boom;
mod chasing;
mod detour;
mod dodge;
mod follow;
mod region;
mod settings;
mod swing;

use bevy::prelude::*;
use planetwalk_movement::Look;

use chasing::{Chasing, Shot};
pub use region::ChaseRegion;
use region::Regions;
pub use settings::{ChaseCam, ChaseUp};

use crate::{
    CameraOf, CameraOffset, CameraRig, CameraShake, Comfort,
    rig::{Framing, Viewpoint},
    target::Targets,
    walls::Surroundings,
};

/// What a chase camera remembers, once it has had a frame.
#[derive(Component, Default)]
pub(crate) struct ChaseMemory(Option<Chasing>);

pub(crate) fn pose_chase_cams(
    mut cameras: Query<(
        (Ref<ChaseCam>, &CameraOf, &CameraOffset),
        (&CameraShake, Option<&Comfort>),
        (&mut ChaseMemory, &mut CameraRig),
    )>,
    mut access: ParamSet<(Targets, Query<&mut Look>)>,
    (regions, surroundings): (Regions, Surroundings),
    (game_time, real_time): (Res<Time<Virtual>>, Res<Time<Real>>),
) {
    for ((settings, &CameraOf(entity), offset), (shake, comfort), (mut memory, mut rig)) in
        &mut cameras
    {
        let targets = access.p0();
        let Some(target) = targets.get(entity) else {
            continue;
        };
        let shot = Shot {
            settings: &settings,
            target: &target,
            region: regions.at(target.position),
            surroundings: &surroundings,
            fov: offset.zoomed(settings.fov),
            elapsed: game_time.delta_secs(),
            real_elapsed: real_time.delta_secs(),
        };
        let kept = memory.0.filter(|_| !settings.is_added());
        let kept = kept.filter(|it| it.goes_on_with(&shot, &targets.carried_since(&it.target)));
        let chasing = memory.0.insert(kept.unwrap_or_else(|| Chasing::new(&shot)));
        let (mut pose, look) = chasing.advance(&shot, &targets.carried_since(&chasing.target));
        if let (Some(look), Ok(mut own)) = (look, access.p1().get_mut(entity)) {
            own.yaw = look.yaw;
        }

        let (turn, shift) = shake.scaled(comfort.map_or(1.0, |comfort| comfort.shake));
        let shift = pose.rotation * shift;
        let walls = surroundings.walls(&target, chasing.sight);
        pose.translation += shift * walls.free_fraction(pose.translation, shift);
        pose.rotation *= Quat::from_scaled_axis(turn);
        rig.follower = None;
        rig.wanted = Some(Framing {
            pose,
            target,
            viewpoint: Viewpoint::Chase { blend_time: settings.blend_time, sight: chasing.sight },
            fov: shot.fov,
            bob: 0.0,
            lens: 0.0,
            turn_rate: Vec2::ZERO,
        });
    }
}
