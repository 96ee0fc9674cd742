//! The player, and the two cameras.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use leafwing_input_manager::prelude::*;
use planetwalk_scenery::{Terrain, Workshop, at, palette, rigs, sounds};

use super::{
    controls::{self, Action},
    hull, map,
    throwing::Thrower,
};

#[derive(Component)]
pub struct Player;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_player).add_systems(Update, (switch_camera, cycle_comfort));
}

fn spawn_player(
    mut commands: Commands,
    mut shop: Workshop,
    mut audio: ResMut<Assets<AudioSource>>,
    terrain: Res<Terrain>,
) {
    let sounds = (0..5).map(|seed| audio.add(sounds::footstep(seed))).collect();
    let player = commands
        .spawn((
            Name::new("player"),
            (
                Walker { facing: Facing::Movement, ..default() },
                // Up a little, to the other worlds.
                Look { yaw: 0.0, pitch: 0.1 },
                Swim::default(),
                Climb::default(),
                Mantle::default(),
                hull::boots(),
                super::crates::hands(),
            ),
            controls::bindings(),
            FootstepSounds { sounds, volume: 0.5, ..default() },
            Thrower::default(),
            terrain.site(map::START) * at(0.0, 0.9, 0.0),
            Visibility::default(),
        ))
        .id();
    let figure = commands.spawn((at(0.0, -0.9, 0.0), Visibility::default(), ChildOf(player))).id();
    let spine = rigs::biped(&mut commands, &mut shop, figure, palette::ORANGE);
    commands.entity(player).insert((Player, SpineBone(spine)));
    commands.spawn((
        Name::new("camera"),
        Camera3d::default(),
        (BodyCam::default(), chase_camera()),
        // Less washed out than a real body camera, to show the place off.
        Lens { saturation: 0.95, contrast: 0.95, grain: 0.02, ..default() },
        CameraOf(player),
    ));
}

fn chase_camera() -> ChaseCam {
    ChaseCam { offset: vec2(0.5, 0.4), ..default() }
}

fn switch_camera(
    player: Single<(&mut Walker, &ActionState<Action>), With<Player>>,
    camera: Single<(Entity, Has<ChaseCam>), With<BodyCam>>,
    mut commands: Commands,
) {
    let (mut walker, actions) = player.into_inner();
    let (camera, is_chasing) = *camera;
    if !actions.just_pressed(&Action::SwitchCamera) {
        return;
    }
    if is_chasing {
        walker.facing = Facing::View;
        let overlay = RecordingOverlay { label: "PLANETWALK 01".into(), ..default() };
        commands.entity(camera).remove::<ChaseCam>().insert(overlay);
    } else {
        walker.facing = Facing::Movement;
        commands.entity(camera).insert(chase_camera()).remove::<RecordingOverlay>();
    }
}

fn cycle_comfort(actions: Single<&ActionState<Action>>, mut comfort: Single<&mut Comfort>) {
    if actions.just_pressed(&Action::NextComfort) {
        **comfort = match **comfort {
            now if now == Comfort::FULL => Comfort::GENTLE,
            now if now == Comfort::GENTLE => Comfort::REDUCED_MOTION,
            _ => Comfort::FULL,
        };
    }
}
