//! Synthesised sounds.

use std::f32::consts::TAU;

use bevy::prelude::*;

/// Samples in a second.
pub const SAMPLE_RATE: u32 = 22_050;

/// A footstep on grass: a low thud under a short rustle. Each seed gives another.
pub fn footstep(seed: u64) -> AudioSource {
    let mut random = fastrand::Rng::with_seed(seed);
    let (pitch, brightness) = (60.0 + 30.0 * random.f32(), 0.15 + 0.2 * random.f32());
    let mut rustle = 0.0;
    wav((0..SAMPLE_RATE / 5).map(|index| {
        let time = index as f32 / SAMPLE_RATE as f32;
        rustle += (2.0 * random.f32() - 1.0 - rustle) * brightness;
        let thud = (TAU * pitch * time).sin() * (-45.0 * time).exp();
        (0.5 * thud + 0.6 * rustle * (-28.0 * time).exp()) * (time * 400.0).min(1.0)
    }))
}

/// Two rising notes.
pub fn chime() -> AudioSource {
    let note = |pitch: f32, time: f32| {
        (TAU * pitch * time).sin() * (-7.0 * time.abs()).exp() * (time * 300.0).clamp(0.0, 1.0)
    };
    let times = (0..SAMPLE_RATE).map(|index| index as f32 / SAMPLE_RATE as f32);
    wav(times.map(|time| 0.18 * (note(784.0, time) + note(1175.0, time - 0.11))))
}

/// A mono sound from samples between −1 and 1.
pub fn wav(samples: impl Iterator<Item = f32>) -> AudioSource {
    let data: Vec<u8> =
        samples.flat_map(|sample| ((sample * 32_767.0) as i16).to_le_bytes()).collect();
    let number = u32::to_le_bytes;
    let header = [
        *b"RIFF",
        number(36 + data.len() as u32),
        *b"WAVE",
        *b"fmt ",
        number(16),
        [1, 0, 1, 0],
        number(SAMPLE_RATE),
        number(2 * SAMPLE_RATE),
        [2, 0, 16, 0],
        *b"data",
        number(data.len() as u32),
    ];
    AudioSource { bytes: [header.as_flattened(), &data].concat().into() }
}

#[cfg(test)]
mod tests {
    use bevy::audio::Decodable;

    use super::*;

    #[test]
    fn a_footstep_decodes_to_a_sound_that_dies_away() {
        let samples: Vec<f32> = footstep(1).decoder().map(f32::abs).collect();
        assert_eq!(samples.len(), 4410);
        assert!(
            samples[..400].iter().any(|level| *level > 0.2)
                && samples[4000..].iter().all(|level| *level < 0.01)
        );
    }
}
