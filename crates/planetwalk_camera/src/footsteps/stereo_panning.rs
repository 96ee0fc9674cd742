//! Makes a spatial footstep louder in the nearer ear.
//!
//! Rodio, which mixes Bevy's audio, pans a source toward the ear that is further from it. Only a wide gap between the
//! ears outweighs that, and only for nearby sources. The listener belongs to the game, which may already have worked
//! around this for its own sounds, so we can't change the listener or assume that the panning is wrong. Instead we
//! measure which ear rodio would favour. If that is the wrong ear, the sound is played from its mirror image on the
//! other side of the listener's head.

use bevy::{
    audio::{ChannelCount, DefaultSpatialScale, SampleRate},
    prelude::*,
};
use planetwalk_collision::WorldPoses;
use rodio::{buffer::SamplesBuffer, source::Spatial};

/// The world position that a sound should seem to come from. Its `Transform` may hold the mirror image of this.
#[derive(Component)]
pub(crate) struct TrueSoundPosition(pub Vec3);

/// Moves each spatial footstep to its true position, or to the mirror image if rodio would pan it to the wrong ear.
pub(crate) fn correct_panning(
    listeners: Query<(Entity, &SpatialListener)>,
    mut access: ParamSet<(WorldPoses, Query<(&TrueSoundPosition, &mut Transform)>)>,
    scale: Option<Res<DefaultSpatialScale>>,
) {
    // If there are several listeners, use the first, as Bevy does.
    let Some((head, listener)) = listeners.iter().next() else {
        return;
    };
    let (head, scale) = (access.p0().drawn(head), scale.map_or(Vec3::ONE, |scale| scale.0.0));
    let [left, right] = [listener.left_ear_offset, listener.right_ear_offset].map(|ear| head * ear);
    // A game may already have worked around rodio's reversed panning by giving its listener a negative gap between
    // the ears, which swaps them. Detect that, to find the head's true right side.
    let is_reversed = listener.left_ear_offset.x > listener.right_ear_offset.x;
    let rightward = (if is_reversed { left - right } else { right - left }).normalize_or_zero();
    for (&TrueSoundPosition(position), mut transform) in &mut access.p1() {
        let lateral_offset = (position - left.midpoint(right)).dot(rightward);
        let is_swapped =
            stereo_balance(position * scale, left * scale, right * scale) * lateral_offset < 0.0;
        transform.translation =
            if is_swapped { position - rightward * (2.0 * lateral_offset) } else { position };
    }
}

/// How much louder rodio plays a source in the right channel than in the left, measured by mixing a single sample.
fn stereo_balance(source: Vec3, left_ear: Vec3, right_ear: Vec3) -> f32 {
    if left_ear == right_ear {
        return 0.0;
    }
    let click = SamplesBuffer::new(ChannelCount::MIN, SampleRate::MIN, [1.0]);
    let mut channels = Spatial::new(click, source.into(), left_ear.into(), right_ear.into());
    channels.next().zip(channels.next()).map_or(0.0, |(left, right)| right - left)
}
