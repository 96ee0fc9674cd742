//! The forces from a ball's seams: the steady seam-shifted wake of a baseball pitch, and the erratic swerve of a
//! knuckleball.

use std::f32::consts::TAU;

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

/// The seam force's coefficient at a [`SeamWake`] of 0. Fitted to measured pitches.
const WAKE_BASE_COEFFICIENT: f32 = -0.022;
/// What each unit of [`SeamWake`] adds to the seam force's coefficient. Fitted to measured pitches.
const WAKE_COEFFICIENT_PER_UNIT: f32 = 0.102;
/// The largest magnitude of [`SeamWake`] that has an effect.
const MAX_WAKE: f32 = 100.0;

/// One sine wave of the knuckleball force.
struct KnuckleWave {
    /// The distance flown in one period, in ball diameters.
    wavelength: f32,
    /// The peak force coefficient.
    amplitude: f32,
}

/// The waves that are summed to give the knuckleball force along each axis.
const KNUCKLE_WAVES: [KnuckleWave; 2] = [
    KnuckleWave { wavelength: 110.0, amplitude: 0.12 },
    KnuckleWave { wavelength: 65.0, amplitude: 0.08 },
];
/// The spin factors between which the knuckleball force fades out, because spin averages out the seams' effect.
const KNUCKLE_FADE_START: f32 = 0.02;
const KNUCKLE_FADE_END: f32 = 0.08;

/// The seam-shifted wake of one baseball pitch, which pushes the ball along its spin axis. Use 1 for a sinker, a
/// changeup, a splitter or a sweeper, and 0 for any other pitch. Without this component there is no seam force, which
/// is the best guess for a pitch of unknown kind.
///
/// Like spin, the wake belongs to one throw. The component is removed at that throw's first bounce, or when the ball is
/// thrown again without a new one. [`Launch::seam_wake`](crate::Launch::seam_wake) inserts it too, and is how you pass
/// it to the prediction of a shot.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// let spin = Spin { curl: 170.0, top: -130.0, rifle: 90.0 };
/// let sinker = (Ball::baseball(), Launch::new(Vec3::NEG_Z, 42.0, spin), SeamWake(1.0));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::seams"]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SeamWake(pub f32);

impl SeamWake {
    /// The seam force's coefficient when the spin axis is at 45° to the ball's path, where the force peaks.
    pub(crate) fn coefficient(self) -> f32 {
        if self.0.is_finite() {
            WAKE_BASE_COEFFICIENT + WAKE_COEFFICIENT_PER_UNIT * self.0.clamp(-MAX_WAKE, MAX_WAKE)
        } else {
            0.0
        }
    }
}

/// The knuckleball effect: a ball with little spin swerves from side to side, as a football does. The value is a random
/// seed, and the same seed gives the same flight, in a replay too. [`Launch::knuckle`](crate::Launch::knuckle) inserts
/// this component as well, and is how you pass it to the prediction of a shot.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// let kick = (Ball::football(), Launch::new(Vec3::new(0.0, 0.3, -1.0), 28.0, Spin::NONE), Knuckle(7));
/// ```
#[doc(alias = "knuckleball")]
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_magnus::seams"]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Knuckle(pub u32);

impl Knuckle {
    /// The knuckleball force's coefficient along each world axis, after a flight of this many ball diameters.
    pub(crate) fn coefficient(self, diameters: f32) -> Vec3 {
        let mut random = fastrand::Rng::with_seed(self.0.into());
        // The seed gives each wave on each axis a phase, and varies its frequency by up to 20 %.
        let mut sample_wave = |wave: KnuckleWave| {
            let (phase, frequency_scale) = (random.f32(), 0.8 + 0.4 * random.f32());
            wave.amplitude * ops::sin(TAU * (phase + frequency_scale * diameters / wave.wavelength))
        };
        Vec3::from_array([(); 3].map(|()| KNUCKLE_WAVES.map(&mut sample_wave).iter().sum()))
    }
}

/// The fraction of the knuckleball force that remains at this spin factor.
pub(crate) fn knuckle_strength(spin_factor: f32) -> f32 {
    smooth_step(f32::inverse_lerp(KNUCKLE_FADE_END, KNUCKLE_FADE_START, spin_factor))
}
