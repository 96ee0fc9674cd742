//! A throw to predict or aim.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::settings::repair;

use crate::{Ball, IgnoredBody, Launch};

/// A throw that has not been made yet, for the [`BallPredictor`](crate::BallPredictor).
#[derive(Clone, Debug, PartialEq)]
pub struct BallShot {
    /// The ball. If you give it a mass or a collider of your own, put its mass and radius here.
    /// Default: a football.
    pub ball: Ball,
    /// Where the ball's centre starts, in world space. Default: the origin.
    pub from: Vec3,
    /// How the ball is thrown. Default: it is dropped.
    pub launch: Launch,
    /// The ball's collision layers. Default: avian's.
    pub layers: CollisionLayers,
    /// The ball's `GravityScale`. Default: 1.
    pub gravity_scale: f32,
    /// A rigid body to pass through, such as the thrower, or the real ball that is waiting to be thrown. That body's
    /// gravity fields are ignored too. The thrown ball keeps this as its [`IgnoredBody`]. Default: none.
    pub ignore: Option<Entity>,
    /// How many seconds of flight to predict, up to 600. Default: 20.
    pub max_time: f32,
}

impl Default for BallShot {
    fn default() -> Self {
        Self::new(Ball::default(), Vec3::ZERO, Launch::default())
    }
}

impl BallShot {
    /// A throw of `ball` with its centre at `from`.
    pub fn new(ball: Ball, from: Vec3, launch: Launch) -> Self {
        Self {
            ball,
            from,
            launch,
            layers: default(),
            gravity_scale: 1.0,
            ignore: None,
            max_time: 20.0,
        }
    }

    /// The ball to spawn in order to make this throw.
    pub fn bundle(&self) -> impl Bundle + use<> {
        let pose = Transform::from_translation(self.from);
        let (scale, ignored) = (GravityScale(self.gravity_scale), IgnoredBody(self.ignore));
        (self.ball.clone(), self.launch, self.layers, scale, ignored, pose)
    }

    /// The shot with each invalid setting repaired, as it would be on a real ball.
    pub(crate) fn repaired(&self) -> Self {
        let mut shot = self.clone();
        repair(&mut shot.ball);
        repair(&mut shot.launch);
        shot
    }
}
