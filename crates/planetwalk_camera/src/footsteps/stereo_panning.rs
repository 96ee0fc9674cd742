//! Has a sound come from the side that it is on.
//!
//! Rodio, which mixes Bevy's sound, favours the ear that is further from a source. Only a wide gap between
//! the ears outweighs that, and only nearby. The listener is the game's, which may have mended it for its own
//! sounds. So rodio is asked which ear it would favour, and if that is the wrong one, the sound is played from
//! its mirror image.

use bevy::{
    audio::{ChannelCount, DefaultSpatialScale, SampleRate},
    prelude::*,
};
use planetwalk_collision::WorldPoses;
use rodio::{buffer::SamplesBuffer, source::Spatial};

/// Where in the world a sound really is.
#[derive(Component)]
pub(crate) struct SoundsFrom(pub Vec3);

pub(crate) fn place_sounds(
    listeners: Query<(Entity, &SpatialListener)>,
    mut access: ParamSet<(WorldPoses, Query<(&SoundsFrom, &mut Transform)>)>,
    scale: Option<Res<DefaultSpatialScale>>,
) {
    // Bevy, too, takes the first.
    let Some((head, listener)) = listeners.iter().next() else {
        return;
    };
    let (head, scale) = (access.p0().drawn(head), scale.map_or(Vec3::ONE, |scale| scale.0.0));
    let [left, right] = [listener.left_ear_offset, listener.right_ear_offset].map(|ear| head * ear);
    let is_reversed = listener.left_ear_offset.x > listener.right_ear_offset.x;
    let rightward = (if is_reversed { left - right } else { right - left }).normalize_or_zero();
    for (&SoundsFrom(place), mut pose) in &mut access.p1() {
        let aside = (place - left.midpoint(right)).dot(rightward);
        let is_swapped = balance([place, left, right].map(|point| point * scale)) * aside < 0.0;
        pose.translation = if is_swapped { place - rightward * (2.0 * aside) } else { place };
    }
}

/// How much louder rodio plays a source in the right channel than in the left.
fn balance([source, left, right]: [Vec3; 3]) -> f32 {
    if left == right {
        return 0.0;
    }
    let click = SamplesBuffer::new(ChannelCount::MIN, SampleRate::MIN, [1.0]);
    let mut channels = Spatial::new(click, source.into(), left.into(), right.into());
    channels.next().zip(channels.next()).map_or(0.0, |(left, right)| right - left)
}
