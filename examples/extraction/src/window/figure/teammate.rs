//! Poses the other players from what the server tells of them.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use lightyear::prelude::Interpolated;
use planetwalk_scenery::{Workshop, at};

use super::{
    models, poses,
    skeleton::{self, PerBone, Pose, SIDES},
    zombie::{lay_down, on_the_ground},
};
use crate::{
    rules::{Clip, Fate, Place, Player, Posture},
    window::{
        gear::beam,
        shown,
        view::{ShownBy, Shows},
    },
};

#[derive(Component)]
struct Teammate {
    player: Entity,
    bones: PerBone<Entity>,
    flashlight: Entity,
    dead_for: f32,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, dress)
        .add_systems(PostUpdate, pose.before(bevy::app::AnimationSystems));
}

fn dress(
    players: Query<
        (Entity, &Player),
        (With<Interpolated>, With<Place>, With<Posture>, Without<ShownBy>),
    >,
    mut shop: Workshop,
    mut commands: Commands,
) {
    for (player, &Player { seat }) in &players {
        let view = commands.spawn(Shows(player)).id();
        let root = commands.spawn((on_the_ground(), Visibility::default(), ChildOf(view))).id();
        let bones = skeleton::spawn(&mut commands, root, &models::scout(seat, &mut shop));
        let flashlight = commands.spawn((beam(), at(0.0, 0.14, -0.2), ChildOf(bones[2]))).id();
        commands.entity(root).insert(Teammate { player, bones, flashlight, dead_for: 0.0 });
    }
}

fn pose_of(posture: &Posture) -> Pose {
    let Posture { pitch, lean, eye_height, stride, velocity, .. } = *posture;
    let crouch = (1.62 - eye_height).clamp(0.0, 0.7);
    let step = vec3(velocity.x, 0.0, -velocity.y).clamp_length_max(3.0) * 0.13;
    let soles = SIDES.map(|side| {
        let (swing, ahead) = (TAU * stride).sin_cos();
        vec3(0.13 * side, (0.5 * step.length() * swing * side).max(0.0), 0.0) - step * ahead * side
    });
    // The spine bends from the hips, so it has to bend further to get the head to the eye.
    let (stoop, roll) = (0.9 * crouch, 1.2 * lean);
    let hips = vec3(0.25 * lean, 0.92 - 0.8 * crouch - 0.25 * step.length(), 0.25 * crouch);
    Pose {
        hips: Transform::from_translation(hips),
        chest: Quat::from_rotation_z(-roll) * Quat::from_rotation_x(0.2 * pitch - stoop),
        head: Quat::from_rotation_x(0.8 * pitch + stoop),
        arms: [(-0.55, 0.35), (-0.25, 0.2)]
            .map(|(out, bend)| vec3(FRAC_PI_2 + 0.8 * pitch + stoop - bend - 0.15, out, bend)),
        soles,
        toes: 0.0,
    }
}

fn pose(
    mut teammates: Query<(&mut Teammate, &mut SlopeAlign, &mut LegIk, &mut Visibility)>,
    players: Query<(&Posture, &Fate)>,
    mut parts: Query<(&mut Transform, &mut Visibility), Without<Teammate>>,
    time: Res<Time>,
) {
    for (mut teammate, mut align, mut legs, mut visibility) in &mut teammates {
        let Ok((posture, &fate)) = players.get(teammate.player) else {
            continue;
        };
        let mut pose = pose_of(posture);
        if fate == Fate::Dead {
            teammate.dead_for += time.delta_secs();
            pose = poses::fallen(pose, (teammate.dead_for / Clip::Die.seconds()).min(1.0));
            lay_down(&mut align, &mut legs);
        }
        visibility.set_if_neq(shown(matches!(fate, Fate::Alive | Fate::Dead)));
        for (bone, placed) in teammate.bones.into_iter().zip(pose.bones()) {
            if let Ok((mut transform, _)) = parts.get_mut(bone) {
                *transform = placed;
            }
        }
        if let Ok((_, mut light)) = parts.get_mut(teammate.flashlight) {
            light.set_if_neq(shown(posture.flashlight && fate == Fate::Alive));
        }
    }
}
