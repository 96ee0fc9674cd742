//! What the own player holds: the gun, the flashlight, and a stone's predicted path.

use bevy::{
    animation::AnimatedBy, animation::AnimationTargetId, light::NotShadowCaster, prelude::*,
};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Workshop, at, palette::*, props::gem};

use super::{Own, figure, hands::Hands, shown};
use crate::rules::{Clip, Controls, Fate, Gun, MUZZLE, stone_shot};

const GUN_METAL: Color = Color::srgb(0.2, 0.21, 0.23);
/// The gun is drawn this much smaller and nearer, which looks the same and keeps it out of walls.
const SHRINK: f32 = 0.4;

#[derive(Component)]
struct Gear;

#[derive(Component)]
struct Flashlight;

#[derive(Component)]
struct Recoil(AnimationNodeIndex);

/// Where the own gun's flash goes.
#[derive(Component)]
pub(super) struct Muzzle;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, equip).add_systems(Update, (show_gear, show_throw));
}

/// A pistol in a glove, with its muzzle at the origin.
pub(super) fn pistol() -> Model {
    let mut model = Model::default();
    let grip = at(0.0, -0.075, 0.185).with_rotation(Quat::from_rotation_x(-0.25));
    model
        .slab([-0.017, -0.017, 0.0], [0.017, 0.02, 0.21], GUN_METAL)
        .slab([-0.014, -0.036, 0.02], [0.014, -0.017, 0.2], SLATE)
        .slab([-0.003, 0.02, 0.008], [0.003, 0.029, 0.02], ORANGE)
        .slab([-0.013, 0.02, 0.195], [-0.004, 0.028, 0.205], SLATE)
        .slab([0.004, 0.02, 0.195], [0.013, 0.028, 0.205], SLATE)
        .shape(Cuboid::new(0.03, 0.12, 0.05), grip, SLATE)
        .shape(gem(1), grip.with_scale(vec3(0.036, 0.052, 0.058)), BARK);
    model
}

pub(super) fn beam() -> SpotLight {
    SpotLight {
        color: Color::srgb(1.0, 0.96, 0.85),
        intensity: 650_000.0,
        range: 32.0,
        inner_angle: 0.12,
        outer_angle: 0.55,
        ..default()
    }
}

fn firing(target: AnimationTargetId) -> AnimationClip {
    let shot = Clip::Fire.marker().map_or(0.0, |(_, time)| time);
    let mut clip = AnimationClip::default();
    figure::record(&mut clip, target, Clip::Fire, |time| {
        let back = (time - shot) / (Clip::Fire.seconds() - shot);
        let kick = if back < 0.0 { 0.0 } else { (back * 10.0).min(1.0) * (1.0 - back).powi(2) };
        Transform::from_translation(MUZZLE + vec3(0.0, 0.06, 0.07) * kick)
            .with_rotation(Quat::from_rotation_x(0.3 * kick))
    });
    clip
}

fn equip(
    camera: Single<Entity, With<BodyCam>>,
    mut shop: Workshop,
    mut clips: ResMut<Assets<AnimationClip>>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
    mut commands: Commands,
) {
    let target = AnimationTargetId::from_name(&Name::new("Gun"));
    let (graph, node) = AnimationGraph::from_clip(clips.add(firing(target)));
    let mut model = pistol();
    let (wrist, elbow) = (vec3(0.008, -0.1, 0.22), vec3(0.17, -0.3, 0.55));
    let along = Quat::from_rotation_arc(Vec3::Y, (wrist - elbow).normalize());
    let sleeve =
        ConicalFrustum { radius_top: 0.033, radius_bottom: 0.055, height: wrist.distance(elbow) };
    let pose = Transform::from_translation(wrist.midpoint(elbow)).with_rotation(along);
    model.shape(sleeve.mesh().resolution(8), pose, ROCK.darker(0.15));

    let gear = commands.spawn((Gear, RigAnchor::Gaze, ChildOf(*camera))).id();
    let flashlight = SpotLight { shadow_maps_enabled: true, ..beam() };
    commands.spawn((Flashlight, flashlight, at(-0.12, -0.14, -0.1), ChildOf(gear)));
    // Just enough to see the gun by.
    let glow = PointLight { intensity: 220.0, range: 0.6, ..default() };
    commands.spawn((glow, at(-0.05, 0.1, -0.05), ChildOf(gear)));
    let near = (Transform::from_scale(Vec3::splat(SHRINK)), Visibility::default(), ChildOf(gear));
    let near = commands.spawn(near).id();
    let mut gun = commands.spawn((Muzzle, shop.matte(&model), NotShadowCaster, ChildOf(near)));
    let player = (AnimationPlayer::default(), AnimationGraphHandle(graphs.add(graph)));
    gun.insert((player, Recoil(node), target, AnimatedBy(gun.id())));
}

fn show_gear(
    player: Option<Single<(&Gun, &Fate, &Controls), With<Own>>>,
    mut gear: Single<&mut Visibility, With<Gear>>,
    mut flashlight: Single<&mut Visibility, (With<Flashlight>, Without<Gear>)>,
    gun: Single<(&Recoil, &mut AnimationPlayer)>,
) {
    let player = player.map(Single::into_inner).filter(|player| *player.1 == Fate::Alive);
    gear.set_if_neq(shown(player.is_some()));
    if let Some((Gun { playing, .. }, _, controls)) = player {
        flashlight.set_if_neq(shown(controls.flashlight));
        let (recoil, mut animation) = gun.into_inner();
        animation.play(recoil.0).pause().set_seek_time(playing.time);
    }
}

fn show_throw(
    gaze: Single<&Gaze, With<Own>>,
    hands: Res<Hands>,
    predictor: BallPredictor,
    mut gizmos: Gizmos,
) {
    if hands.holds_stone {
        let path = predictor.predict(&stone_shot(gaze.eye, gaze.rotation, hands.curl));
        let points: Vec<Vec3> = path.line().collect();
        gizmos
            .linestrip(points.iter().copied().filter(|point| point.distance(gaze.eye) > 0.6), GOLD);
        if let Some(&end) = points.last() {
            gizmos.circle(
                Isometry3d::new(end, Quat::from_rotation_arc(Vec3::Z, end.normalize_or(Vec3::Z))),
                0.35,
                GOLD,
            );
        }
    }
}
