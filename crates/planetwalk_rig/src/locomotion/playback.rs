//! Shows each rig's mix in a frame.

use bevy::prelude::*;
use planetwalk_core::{Overlays, moved_in_parent_space};

use super::{Locomotion, LocomotionState, mix::Playing};
use crate::{bones::Bones, clock::Clock, legs::Cues};

pub(crate) fn play_clips(
    mut models: Query<(&mut LocomotionState, &mut Cues)>,
    mut players: Query<&mut AnimationPlayer>,
    clock: Clock,
) {
    let (share, seconds) = (clock.share(), clock.seconds());
    for (mut state, mut cues) in &mut models {
        cues.steps.clear();
        let Some(bound) = &mut state.bound else {
            continue;
        };
        let Ok(mut player) = players.get_mut(bound.player) else {
            continue;
        };
        let (mut travel, mut turn) = (Vec3A::ZERO, 0.0);
        for (Playing { clip, weight, time, .. }, node) in
            bound.mix.playing(&bound.baked, share).zip(&bound.nodes)
        {
            if weight <= 0.0 {
                player.stop(*node);
                continue;
            }
            let before = player.animation(*node).map_or(time, |active| active.seek_time());
            let active = player.play(*node).repeat().set_weight(weight).set_seek_time(before);
            // Bevy triggers a clip's events only if it moves the clip on itself.
            let laps = if clip.is_looped { ((time - before) / clip.seconds).round() } else { 0.0 };
            let added = time - before - laps * clip.seconds;
            if seconds > 0.0 && (clip.is_looped || added >= 0.0) {
                active.set_speed(added / seconds);
            } else {
                active.set_speed(0.0).set_seek_time(time);
            }
            let key = clip.travel.at(time);
            travel += key.isometry().translation * (weight * bound.mix.growth);
            turn += key.turn * weight;
        }
        bound.travel = Isometry3d::new(travel, Quat::from_rotation_y(turn));

        let feet = 0..bound.mix.contacts.len();
        cues.steps.extend(feet.map(|foot| bound.mix.foot(&bound.baked, foot, share).0));
    }
}

/// Turns each model to its front, takes its clips' travel out, and turns it to the way that it goes.
pub(crate) fn face_the_way(
    models: Query<(Entity, &Locomotion, &LocomotionState)>,
    mut access: ParamSet<(Bones, Overlays)>,
    clock: Clock,
) {
    for (model, settings, state) in &models {
        let Some(bound) = &state.bound else {
            continue;
        };
        let turn = bound.mix.turn.0.lerp(bound.mix.turn.1, clock.share());
        let mut move_by = |bone: Entity, by: &dyn Fn(Vec3) -> Isometry3d| {
            let bones = access.p0();
            if let Some(parent) =
                bones.parent(bone).and_then(|it| bones.upright_in(bound.walker, it))
            {
                let origin = parent.transform_point3(bones.local(bone).translation);
                access.p1().show(bone, |local| moved_in_parent_space(parent, local, by(origin)));
            }
        };
        let about = |origin: Vec3, turn: Quat| Isometry3d::new(origin - turn * origin, turn);
        let sideways = Isometry3d::from_rotation(Quat::from_rotation_y(turn));
        move_by(model, &|origin| {
            sideways * bound.travel.inverse() * about(origin, bound.baked.facing)
        });
        for bone in bound.upper_body.iter().filter(|_| turn.abs() > 1e-4) {
            move_by(*bone, &|origin| about(origin, Quat::from_rotation_y(-turn * settings.twist)));
        }
    }
}
