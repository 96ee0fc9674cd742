//! Plays a sound at each footstep.

use bevy::{audio::Volume, platform::collections::HashMap, prelude::*};
use planetwalk_core::settings::{NON_NEGATIVE, slider};
use planetwalk_movement::{Footstep, WalkSurfaces};

use super::stereo_panning::TrueSoundPosition;

/// The most footstep sounds that one walker plays at the same time.
const MAX_VOICES: usize = 4;

/// Plays a random sound at each footstep of the walker that has this component, and never the same sound twice in a
/// row. Needs the `audio` feature and `BodyCamPlugin`.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*, planetwalk_movement::*};
/// fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
///     let sounds = vec![assets.load("step_1.ogg"), assets.load("step_2.ogg")];
///     commands.spawn((Walker::default(), FootstepSounds { sounds, ..default() }));
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[type_path = "planetwalk_camera::footsteps"]
#[reflect(Component, Default)]
#[require(FootstepVoices)]
pub struct FootstepSounds {
    /// The sounds to choose from. Default: none.
    #[reflect(ignore)]
    pub sounds: Vec<Handle<AudioSource>>,
    /// Other sounds for ground whose `WalkSurface` has one of these names. Default: none.
    #[reflect(ignore)]
    pub by_surface: HashMap<String, Vec<Handle<AudioSource>>>,
    /// A linear factor on the volume of the footsteps. Default: 1.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "×"))]
    pub volume: f32,
    /// Whether to play each sound where the foot lands, for a `SpatialListener`. The sound is louder in the nearer ear,
    /// whatever the gap between the listener's ears. Default: false.
    pub spatial: bool,
}

impl Default for FootstepSounds {
    fn default() -> Self {
        Self { sounds: Vec::new(), by_surface: default(), volume: 1.0, spatial: false }
    }
}

impl FootstepSounds {
    /// Plays these sounds on ground whose `WalkSurface` has this name. With no sounds, that ground is silent.
    pub fn on_surface(
        mut self,
        name: impl Into<String>,
        sounds: impl IntoIterator<Item = Handle<AudioSource>>,
    ) -> Self {
        self.by_surface.insert(name.into(), sounds.into_iter().collect());
        self
    }
}

/// The footstep sounds that one walker has started.
#[derive(Component, Default)]
pub(crate) struct FootstepVoices {
    /// The index of the sound that was played last, in its list.
    last_sound: Option<usize>,
    /// The entities of the latest sounds, oldest first. Without an audio device a sound never ends and Bevy never
    /// despawns it, so each new sound despawns the oldest.
    playing: [Option<Entity>; MAX_VOICES],
}

/// Plays one of the walker's [`FootstepSounds`] when its foot lands.
pub(crate) fn play_footstep(
    step: On<Footstep>,
    mut walkers: Query<(&FootstepSounds, &mut FootstepVoices)>,
    surfaces: WalkSurfaces,
    mut commands: Commands,
) {
    let Ok((settings, mut voices)) = walkers.get_mut(step.entity) else {
        return;
    };
    let own = surfaces.of(&step.ground).and_then(|surface| settings.by_surface.get(&surface.name));
    let sounds = own.unwrap_or(&settings.sounds);
    let choice = match (sounds.len(), voices.last_sound) {
        (0, _) => return,
        // Adding a random offset of 1 to `count - 1` to the previous index picks any sound but the previous one.
        (count @ 2.., Some(last)) => (last + fastrand::usize(1..count)) % count,
        (count, _) => fastrand::usize(..count),
    };
    voices.last_sound = Some(choice);

    let playback = PlaybackSettings::DESPAWN
        .with_volume(Volume::Linear(settings.volume.max(0.0)))
        .with_spatial(settings.spatial);
    let transform = Transform::from_translation(step.ground.point);
    let voice = commands.spawn((AudioPlayer(sounds[choice].clone()), playback, transform)).id();
    if settings.spatial {
        commands.entity(voice).insert(TrueSoundPosition(step.ground.point));
    }
    voices.playing.rotate_left(1);
    if let Some(oldest) = voices.playing[MAX_VOICES - 1].replace(voice) {
        commands.entity(oldest).try_despawn();
    }
}
