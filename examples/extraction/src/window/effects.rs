//! Flashes, blood, sparks and their sounds.

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Looks, Model, Workshop, at, palette::*, props::gem};

use super::{
    Own, bright,
    gear::Muzzle,
    sounds::{Sounds, voice},
};
use crate::rules::{Effect, Fired, Happened, Player};

/// Is despawned after this many seconds, but is drawn at least once.
#[derive(Component)]
pub(super) struct Fleeting(pub f32);

/// Falls freely from this velocity.
#[derive(Component)]
struct Speck(Vec3);

#[derive(Resource)]
struct Kit {
    flash: Looks,
    blood: Looks,
    spark: Looks,
    hole: Looks,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, make_kit)
        .add_systems(Update, (show_effects, move_specks))
        .add_systems(First, fade)
        .add_observer(show_own_shot.run_if(not(resource_exists::<ReplayingTicks>)));
}

fn make_kit(mut shop: Workshop, mut commands: Commands) {
    let mut flash = Model::default();
    for spike in 0..7_u8 {
        let turn = Quat::from_rotation_z(0.9 * f32::from(spike)) * Quat::from_rotation_x(-0.6);
        let length = 0.08 + 0.05 * f32::from(spike % 2);
        let pose = Transform::from_rotation(turn) * at(0.0, 0.5 * length, 0.0);
        flash.shape(Cone::new(0.018, length).mesh().resolution(4), pose, bright(ORANGE, 14.0));
    }
    let flash = shop.glowing(&flash);
    let mut blob = |size: Vec3, color: Color| {
        shop.glowing(Model::default().shape(gem(0), Transform::from_scale(size), color))
    };
    commands.insert_resource(Kit {
        flash,
        blood: blob(Vec3::splat(0.012), Color::srgb(0.55, 0.01, 0.01)),
        spark: blob(Vec3::splat(0.008), bright(GOLD, 6.0)),
        hole: blob(vec3(0.04, 0.04, 0.015), Color::BLACK),
    });
}

impl Kit {
    fn flash(&self) -> impl Bundle {
        let light = PointLight { color: GOLD, intensity: 40_000.0, range: 12.0, ..default() };
        (
            self.flash.clone(),
            NotShadowCaster,
            Fleeting(0.05),
            children![(light, at(0.0, 0.0, -0.6))],
        )
    }
}

fn show_own_shot(
    fired: On<Fired>,
    own: Query<(), With<Own>>,
    muzzle: Single<Entity, With<Muzzle>>,
    mut shake: Single<&mut CameraShake>,
    (kit, sounds): (Res<Kit>, Res<Sounds>),
    mut commands: Commands,
) {
    if own.contains(fired.entity) {
        commands.spawn((kit.flash(), ChildOf(*muzzle)));
        commands.spawn(voice(&sounds.shot, None));
        shake.kick(vec3(0.045, 0.02 * (fastrand::f32() - 0.5), 0.0), Vec3::Z * 0.03);
    }
}

fn spray(commands: &mut Commands, looks: &Looks, from: Vec3, velocity: Vec3, count: usize) {
    for _ in 0..count {
        let scatter = Vec3::from([(); 3].map(|()| 2.0 * fastrand::f32() - 1.0));
        let pose = Transform::from_translation(from + 0.1 * scatter)
            .with_scale(Vec3::splat(0.4 + fastrand::f32()));
        let flight = (Speck(velocity + 2.2 * scatter), Fleeting(0.3 + 0.4 * fastrand::f32()));
        commands.spawn((looks.clone(), NotShadowCaster, pose, flight));
    }
}

fn show_effects(
    mut effects: MessageReader<Happened>,
    own: Option<Single<&Player, With<Own>>>,
    mut shake: Single<&mut CameraShake>,
    (kit, sounds): (Res<Kit>, Res<Sounds>),
    mut commands: Commands,
) {
    let is_own = |seat: u8| own.as_ref().is_some_and(|own| own.seat == seat);
    for happened in effects.read() {
        let (sound, place) = match happened.effect {
            Effect::Shot { seat, muzzle } if !is_own(seat) => {
                commands.spawn((kit.flash(), Transform::from_translation(muzzle)));
                (&sounds.shot, Some(muzzle))
            }
            Effect::Blood { at, direction } => {
                spray(&mut commands, &kit.blood, at, at.normalize_or_zero() - direction, 70);
                (&sounds.thud, Some(at))
            }
            Effect::Impact { at, normal } => {
                spray(&mut commands, &kit.spark, at, 2.0 * normal, 12);
                let pose = Transform::from_translation(at).looking_to(normal, at);
                commands.spawn((kit.hole.clone(), NotShadowCaster, pose, Fleeting(20.0)));
                continue;
            }
            Effect::Clatter { at } => (&sounds.clatter, Some(at)),
            Effect::Growl { at } => (&sounds.growl, Some(at)),
            Effect::Hurt { seat } if is_own(seat) => {
                shake.kick(vec3(-0.05, 0.04, 0.12), Vec3::Z * 0.06);
                (&sounds.thud, None)
            }
            Effect::Shot { .. } | Effect::Hurt { .. } | Effect::Denied { .. } => continue,
        };
        commands.spawn(voice(sound, place));
    }
}

fn move_specks(mut specks: Query<(&mut Speck, &mut Transform)>, time: Res<Time>) {
    for (mut speck, mut pose) in &mut specks {
        speck.0 -= pose.translation.normalize_or_zero() * 9.81 * time.delta_secs();
        pose.translation += speck.0 * time.delta_secs();
    }
}

fn fade(
    mut things: Query<(Entity, &mut Fleeting)>,
    time: Res<Time<Virtual>>,
    mut commands: Commands,
) {
    for (entity, mut left) in &mut things {
        left.0 -= time.delta_secs();
        if left.0 < 0.0 {
            commands.entity(entity).try_despawn();
        }
    }
}
