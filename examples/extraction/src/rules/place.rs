//! What others see of a zombie, a player or a stone. It is all that a client gets of their motion.

use std::f32::consts::TAU;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Controls, InRound, Stone};

/// Where something is. Its up is away from the origin.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "PackedPlace", into = "PackedPlace")]
pub struct Place {
    /// A walker's feet, or a stone's middle.
    pub position: Vec3,
    /// The direction that it faces.
    pub heading: Vec3,
}

impl Place {
    /// Its unit up.
    pub fn up(&self) -> Vec3 {
        self.position.normalize_or(Vec3::Y)
    }

    /// The upright pose there.
    pub fn pose(&self) -> Transform {
        let forward = self.heading.reject_from_normalized(self.up());
        let forward = forward.try_normalize().unwrap_or(self.up().any_orthonormal_vector());
        Transform::from_translation(self.position).looking_to(forward, self.up())
    }

    /// A place between this one and another.
    pub fn between(self, other: Self, share: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, share),
            heading: self.heading.lerp(other.heading, share),
        }
    }
}

/// Nine bytes: steps of 2 mm out to 65 m, and about half a degree.
#[derive(Serialize, Deserialize)]
struct PackedPlace([[u8; 2]; 3], [i8; 3]);

const STEPS_PER_METRE: f32 = 500.0;

impl From<Place> for PackedPlace {
    fn from(place: Place) -> Self {
        let position = (place.position * STEPS_PER_METRE).round().as_i16vec3();
        Self(position.to_array().map(i16::to_le_bytes), (place.heading * 127.0).as_i8vec3().into())
    }
}

impl From<PackedPlace> for Place {
    fn from(PackedPlace(position, heading): PackedPlace) -> Self {
        let position = position.map(|steps| f32::from(i16::from_le_bytes(steps)));
        Self {
            position: Vec3::from(position) / STEPS_PER_METRE,
            heading: Vec3::from(heading.map(f32::from)).normalize_or_zero(),
        }
    }
}

/// How a player holds themselves. Angles are in radians.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Posture {
    /// How far up they look.
    pub pitch: f32,
    /// How far they lean to the right.
    pub lean: f32,
    /// The height of their eye over their feet, in metres.
    pub eye_height: f32,
    /// From 0 to 1 over two steps.
    pub stride: f32,
    /// Their velocity to the right and forward, in m/s.
    pub velocity: Vec2,
    /// Whether their flashlight is on.
    pub flashlight: bool,
}

impl Posture {
    /// A posture between this one and a later one.
    pub fn between(self, later: Self, share: f32) -> Self {
        let step = Rot2::turn_fraction(later.stride - self.stride).as_radians() / TAU;
        Self {
            pitch: self.pitch.lerp(later.pitch, share),
            lean: self.lean.lerp(later.lean, share),
            eye_height: self.eye_height.lerp(later.eye_height, share),
            stride: (self.stride + step * share).rem_euclid(1.0),
            velocity: self.velocity.lerp(later.velocity, share),
            flashlight: self.flashlight,
        }
    }
}

pub(super) fn publish_walkers(
    mut walkers: Query<
        (&Walker, &WalkerState, &WalkerMotion, &Position, &Look, &mut Place),
        With<InRound>,
    >,
) {
    for (walker, state, motion, position, look, mut place) in &mut walkers {
        let heading = match walker.facing {
            Facing::View => state.frame() * Quat::from_rotation_y(look.yaw) * Vec3::NEG_Z,
            _ => motion.forward,
        };
        place
            .set_if_neq(Place { position: position.0 - state.up() * 0.5 * walker.height, heading });
    }
}

pub(super) fn publish_postures(
    mut players: Query<
        (&Place, &Controls, &Walker, (&Look, &Lean, &Gaze, &Gait, &WalkerMotion), &mut Posture),
        With<InRound>,
    >,
) {
    for (place, controls, walker, (look, lean, gaze, gait, motion), mut posture) in &mut players {
        let pose = place.pose();
        posture.set_if_neq(Posture {
            pitch: look.pitch,
            lean: lean.total(),
            eye_height: 0.5 * walker.height + gaze.smoothed_height(),
            stride: 0.5 * (gait.phase + f32::from(gait.foot == Foot::Right)),
            velocity: [pose.right(), pose.forward()].map(|axis| axis.dot(motion.velocity)).into(),
            flashlight: controls.flashlight,
        });
    }
}

pub(super) fn publish_stones(mut stones: Query<(&Position, &mut Place), With<Stone>>) {
    for (position, place) in &mut stones {
        place.map_unchanged(|place| &mut place.position).set_if_neq(position.0);
    }
}
