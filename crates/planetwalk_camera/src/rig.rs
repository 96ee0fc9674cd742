//! What a camera is doing in this frame.

use bevy::prelude::*;
use planetwalk_movement::EasedPose;

/// What a [`BodyCam`](crate::BodyCam) or a [`ChaseCam`](crate::ChaseCam) is doing in this frame.
/// Either brings it along.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct CameraRig {
    pub(crate) framing: Option<Framing>,
    pub(crate) follower: Option<Follower>,
}

impl CameraRig {
    /// How far the bob has lowered the camera, in metres.
    pub fn bob(&self) -> f32 {
        self.framing.map_or(0.0, |framing| framing.bob)
    }

    /// The vertical field of view before the lens, in radians, once the camera has a walker.
    pub fn fov(&self) -> Option<f32> {
        self.framing.map(|framing| framing.fov)
    }

    pub(crate) fn cut_to(&mut self, framing: Framing) {
        *self = Self { framing: Some(framing), follower: None };
    }
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only the lens reads some of it"))]
pub(crate) struct Framing {
    pub pose: Transform,
    pub walker: EasedPose,
    pub fov: f32,
    pub bob: f32,
    /// The radius round the camera that is free of walls.
    pub clearance: f32,
    /// Yaw and pitch in rad/s.
    pub turn_rate: Vec2,
}

/// What a body camera remembers. Its angles are yaw and pitch in the walker's frame, so being
/// carried, turned over or teleported never makes it swing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Follower {
    pub walker: Entity,
    pub target: Option<Vec2>,
    pub trail: Vec2,
    pub pace: f32,
    /// One over the distance of the focus.
    pub nearness: f32,
    pub clock: f32,
}

/// The radius round a camera that is kept free, small enough to fit inside the walker.
pub(crate) fn clearance(pose: &EasedPose) -> f32 {
    0.65 * pose.radius
}
