//! Plays a sound at each footstep.

use bevy::{audio::Volume, prelude::*};
use planetwalk_core::settings::{NON_NEGATIVE, slider};
use planetwalk_movement::Footstep;

use crate::ears::SoundsFrom;

/// Put on a walker, this plays one of several sounds at each footstep, and never the same one
/// twice running. It needs the `audio` feature.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*, planetwalk_movement::*};
/// fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
///     let sounds = vec![assets.load("step_1.ogg"), assets.load("step_2.ogg")];
///     commands.spawn((Walker::default(), FootstepSounds { sounds, ..default() }));
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default)]
#[require(Voices)]
pub struct FootstepSounds {
    /// The sounds to choose from. Default: none.
    #[reflect(ignore)]
    pub sounds: Vec<Handle<AudioSource>>,
    /// A linear factor on their loudness. Default: 1.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "×"))]
    pub volume: f32,
    /// Play them where the foot lands, for a `SpatialListener`. The nearer ear is the louder, whatever the
    /// listener's gap. Default: false.
    pub spatial: bool,
}

impl Default for FootstepSounds {
    fn default() -> Self {
        Self { sounds: Vec::new(), volume: 1.0, spatial: false }
    }
}

#[derive(Component, Default)]
pub(crate) struct Voices {
    last: Option<usize>,
    /// Without an audio device a sound never ends, so the oldest is removed by hand.
    playing: [Option<Entity>; 4],
}

pub(crate) fn play_footstep(
    step: On<Footstep>,
    mut walkers: Query<(&FootstepSounds, &mut Voices)>,
    mut commands: Commands,
) {
    let Ok((settings, mut voices)) = walkers.get_mut(step.entity) else {
        return;
    };
    let choice = match (settings.sounds.len(), voices.last) {
        (0, _) => return,
        (count @ 2.., Some(last)) => (last + fastrand::usize(1..count)) % count,
        (count, _) => fastrand::usize(..count),
    };
    voices.last = Some(choice);

    let playback = PlaybackSettings::DESPAWN
        .with_volume(Volume::Linear(settings.volume.max(0.0)))
        .with_spatial(settings.spatial);
    let place = Transform::from_translation(step.ground.point);
    let voice =
        commands.spawn((AudioPlayer(settings.sounds[choice].clone()), playback, place)).id();
    if settings.spatial {
        commands.entity(voice).insert(SoundsFrom(step.ground.point));
    }
    voices.playing.rotate_left(1);
    if let Some(oldest) = voices.playing[3].replace(voice) {
        commands.entity(oldest).try_despawn();
    }
}
