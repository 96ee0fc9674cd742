//! The game's sounds, which are synthesised when it starts.

use std::f32::consts::TAU;

use bevy::{audio::SpatialScale, prelude::*};
use planetwalk_scenery::sounds::{SAMPLE_RATE, footstep, wav};

use super::effects::Fleeting;

const LONGEST: f32 = 1.2;

#[derive(Resource)]
pub(super) struct Sounds {
    pub steps: Vec<Handle<AudioSource>>,
    pub shot: Handle<AudioSource>,
    pub thud: Handle<AudioSource>,
    pub clatter: Handle<AudioSource>,
    pub growl: Handle<AudioSource>,
}

/// `sample` gets the time, and noise that is duller for a smaller `brightness`.
fn synthesise(seconds: f32, brightness: f32, sample: impl Fn(f32, f32) -> f32) -> AudioSource {
    let (mut random, mut noise) = (fastrand::Rng::with_seed(1), 0.0);
    wav((0..(seconds * SAMPLE_RATE as f32) as u32).map(|index| {
        let time = index as f32 / SAMPLE_RATE as f32;
        noise += (2.0 * random.f32() - 1.0 - noise) * brightness;
        // The fade keeps the end from clicking.
        sample(time, noise).tanh() * (1.0 - time / seconds).min(0.1) * 8.0
    }))
}

impl FromWorld for Sounds {
    fn from_world(world: &mut World) -> Self {
        let tone = |hertz: f32, time: f32| (TAU * hertz * time).sin();
        let decay = |rate: f32, time: f32| (-rate * time).exp();
        Self {
            steps: (0..4).map(|seed| world.add_asset(footstep(seed))).collect(),
            shot: world.add_asset(synthesise(0.6, 0.5, |time, noise| {
                noise * (3.0 * decay(35.0, time) + 0.3 * decay(6.0, time))
                    + tone(75.0, time) * decay(20.0, time)
            })),
            thud: world.add_asset(synthesise(0.3, 0.1, |time, noise| {
                (2.0 * noise + tone(55.0, time)) * decay(18.0, time)
            })),
            clatter: world.add_asset(synthesise(0.39, 0.7, |time, noise| {
                (noise + tone(900.0, time)) * decay(70.0, time % 0.13) * decay(5.0, time)
            })),
            growl: world.add_asset(synthesise(LONGEST, 0.15, |time, noise| {
                let throat = 2.0 * (time * (85.0 - 14.0 * time)).fract() - 1.0;
                (throat + 2.0 * noise) * (0.7 + 0.3 * tone(23.0, time)) * tone(0.5 / LONGEST, time)
            })),
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Sounds>();
}

/// Plays a sound at a place, or else in the player's ears.
pub(super) fn voice(sound: &Handle<AudioSource>, at: Option<Vec3>) -> impl Bundle {
    let playback = PlaybackSettings::ONCE
        .with_spatial(at.is_some())
        .with_spatial_scale(SpatialScale::new(0.15));
    let place = Transform::from_translation(at.unwrap_or_default());
    (AudioPlayer(sound.clone()), playback, place, Fleeting(LONGEST + 0.3))
}
