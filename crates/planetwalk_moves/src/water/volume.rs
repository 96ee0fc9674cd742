//! A body of water, and how it moves.

use bevy::prelude::*;
use planetwalk_collision::{WorldPoses, avian_compat::TELEPORT_SPEED};
use planetwalk_core::{
    PhysicsStep,
    math::smoothing_factor,
    settings::{NON_NEGATIVE, ValidRange, slider},
};

const DENSITY: ValidRange = 0.0..=20_000.0;
const FLOW: ValidRange = -1000.0..=1000.0;
/// Water that is moved by hand in frames goes further in some ticks than in others. This many seconds even
/// that out. A move after a longer rest may be a jump, and so gives no speed.
const EVENING: f32 = 0.12;

/// An ocean or a pool. It moves, turns and scales with its entity, and needs no collider.
///
/// Dynamic bodies float or sink in it by their density, and walkers with [`Swim`](crate::Swim) swim. The body
/// that it is nested in does neither.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_moves::*};
/// # let planet = Entity::PLACEHOLDER;
/// let sea = (WaterVolume::ocean(31.5), ChildOf(planet));
/// let river = WaterVolume { current: Vec3::X, ..WaterVolume::pool(vec3(80.0, 3.0, 8.0)) };
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform, WaterMotion)]
pub struct WaterVolume {
    /// Where it is. Default: a pool of one cubic metre.
    pub shape: WaterShape,
    /// Its density in kg/m³. Default: 1000.
    #[reflect(@DENSITY, @slider(3000.0, "kg/m³"))]
    pub density: f32,
    /// How many times as much it slows props and balls as water does. Default: 1.
    #[reflect(@NON_NEGATIVE, @slider(10.0, "×"))]
    pub drag: f32,
    /// The current in m/s along its own axes. In an ocean, the part along the surface flows. Default: none.
    #[reflect(@FLOW, @slider(10.0, "m/s"))]
    pub current: Vec3,
    /// A current round its centre, as an angular velocity in rad/s about its own axes: one that circles a
    /// planet, or a whirlpool. Default: none.
    #[reflect(@FLOW, @slider(2.0, "rad/s"))]
    pub swirl: Vec3,
}

/// The shape of a [`WaterVolume`], centred on its entity. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum WaterShape {
    /// A ball.
    Ocean {
        /// The radius of its surface.
        #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
        radius: f32,
    },
    /// A box, whose +Y face is the surface.
    Pool {
        /// The full lengths of its sides.
        #[reflect(@NON_NEGATIVE, @slider(100.0, "m"))]
        size: Vec3,
    },
}

impl Default for WaterVolume {
    fn default() -> Self {
        Self::pool(Vec3::ONE)
    }
}

impl WaterVolume {
    /// Fresh water round a planet, with its surface at this radius in metres.
    pub fn ocean(radius: f32) -> Self {
        Self { shape: WaterShape::Ocean { radius }, ..default() }
    }

    /// A box of fresh water with sides of these lengths in metres. Its +Y face is the surface.
    pub fn pool(size: Vec3) -> Self {
        let shape = WaterShape::Pool { size };
        Self { shape, density: 1000.0, drag: 1.0, current: Vec3::ZERO, swirl: Vec3::ZERO }
    }
}

/// What a [`WaterVolume`] remembers of being moved by hand, by its own `Transform` or a parent's.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WaterMotion {
    /// Where the latest step left it.
    pose: Option<(Vec3, Quat)>,
    pub(super) velocity: Vec3,
    pub(super) spin: Vec3,
    /// For so many seconds more, a move goes on from the one before.
    under_way: f32,
}

pub(crate) fn note_poses(mut waters: Query<(Entity, &mut WaterMotion)>, poses: WorldPoses) {
    for (water, mut motion) in &mut waters {
        let (pose, _) = poses.get(water);
        let pose = pose.is_finite().then_some((pose.translation, pose.rotation));
        motion.set_if_neq(WaterMotion { pose, ..*motion });
    }
}

pub(crate) fn measure_motion(
    mut waters: Query<(Entity, &mut WaterMotion)>,
    poses: WorldPoses,
    step: Res<PhysicsStep>,
) {
    for (water, mut motion) in waters.iter_mut().filter(|_| step.seconds > 0.0) {
        let (Some((position, rotation)), (now, _)) = (motion.pose, poses.get(water)) else {
            continue;
        };
        let velocity = (now.translation - position) / step.seconds;
        let turn = now.rotation * rotation.inverse();
        let spin = turn.xyz() * (2.0 * turn.w.signum() / step.seconds);
        let has_moved = now.translation != position || now.rotation != rotation;
        let mut next = WaterMotion { pose: motion.pose, ..default() };
        next.under_way =
            if has_moved { EVENING } else { (motion.under_way - step.seconds).max(0.0) };
        if motion.under_way > 0.0 {
            let is_steady = velocity.distance(motion.velocity) < TELEPORT_SPEED && spin.is_finite();
            let (velocity, spin) =
                if is_steady { (velocity, spin) } else { (motion.velocity, motion.spin) };
            let share = smoothing_factor(EVENING, step.seconds);
            (next.velocity, next.spin) =
                (motion.velocity.lerp(velocity, share), motion.spin.lerp(spin, share));
        }
        motion.set_if_neq(next);
    }
}
