//! What a ball's seams add to its flight: a pitch's steady wake, and a knuckling ball's wandering one.

use std::f32::consts::TAU;

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

/// The coefficient of the seam force at a [`SeamWake`] of 0, and what each unit adds. Fitted to pitches.
const WAKE: (f32, f32) = (-0.022, 0.102);
/// The two waves of a knuckling wake: each one's length in diameters of the ball, and its coefficient.
const WAVES: [(f32, f32); 2] = [(110.0, 0.12), (65.0, 0.08)];
/// Between these spin factors, spin averages the seams out and the knuckling fades.
const STEADYING_SPIN: [f32; 2] = [0.02, 0.08];

/// How the seams of one pitch shift its wake, which pushes it along its spin axis: 1 for a sinker, a
/// changeup, a splitter or a sweeper, and 0 for any other. Without it the seams push nowhere, which is
/// the best guess for a pitch of unknown kind.
///
/// Like spin it belongs to one throw. It is removed at that throw's first bounce, or when the ball is
/// thrown again without a new one. [`Launch::seam_wake`](crate::Launch::seam_wake) sets it too, and is
/// how a prediction knows it.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// let spin = Spin { curl: 170.0, top: -130.0, rifle: 90.0 };
/// let sinker = (Ball::baseball(), Launch::new(Vec3::NEG_Z, 42.0, spin), SeamWake(1.0));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SeamWake(pub f32);

impl SeamWake {
    /// The force's coefficient when the spin is half across the path and half along it.
    pub(crate) fn coefficient(self) -> f32 {
        if self.0.is_finite() { WAKE.0 + WAKE.1 * self.0.clamp(-100.0, 100.0) } else { 0.0 }
    }
}

/// Makes a ball with little spin swerve to and fro, as a football does. The same seed gives the same
/// flight, in a replay too. [`Launch::knuckle`](crate::Launch::knuckle) sets it as well, and is how a
/// prediction knows it.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// let kick = (Ball::football(), Launch::new(Vec3::new(0.0, 0.3, -1.0), 28.0, Spin::NONE), Knuckle(7));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Knuckle(pub u32);

impl Knuckle {
    /// The force's coefficient along each axis of the world, after this many diameters of flight.
    pub(crate) fn coefficient(self, diameters: f32) -> Vec3 {
        let mut random = fastrand::Rng::with_seed(self.0.into());
        let mut wave = |(length, strength): (f32, f32)| {
            let (phase, pace) = (random.f32(), 0.8 + 0.4 * random.f32());
            strength * ops::sin(TAU * (phase + pace * diameters / length))
        };
        Vec3::from_array([(); 3].map(|()| WAVES.map(&mut wave).iter().sum()))
    }
}

/// How much of its knuckling a ball keeps at this spin factor.
pub(crate) fn knuckling_at(spin_factor: f32) -> f32 {
    smooth_step(f32::inverse_lerp(STEADYING_SPIN[1], STEADYING_SPIN[0], spin_factor))
}
