//! A throw, said as a player would say it.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{Bodies, FreeAxes};
use planetwalk_core::settings::{NON_NEGATIVE, ValidRange};
use planetwalk_gravity::{GravitySampler, SamplePoint};

use crate::{BallFlight, Knuckle, SeamWake, motion::Motion};

const SPIN: ValidRange = -1e6..=1e6;

/// Spin relative to the launch direction and the local up. All rates are in rad/s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Spin {
    /// Sidespin that curls the ball to the right, or if negative to the left. Default: 0.
    #[reflect(@SPIN)]
    pub curl: f32,
    /// Topspin, which makes it dip. If negative, backspin. Default: 0.
    #[reflect(@SPIN)]
    pub top: f32,
    /// Spin about the launch direction, clockwise as seen by the thrower. Default: 0.
    #[reflect(@SPIN)]
    pub rifle: f32,
}

impl Spin {
    /// No spin.
    pub const NONE: Self = Self { curl: 0.0, top: 0.0, rifle: 0.0 };

    /// Sidespin that curls to the left.
    pub fn curl_left(rate: f32) -> Self {
        Self { curl: -rate, ..Self::NONE }
    }

    /// Sidespin that curls to the right.
    pub fn curl_right(rate: f32) -> Self {
        Self { curl: rate, ..Self::NONE }
    }

    /// Spin that makes the ball dip.
    pub fn topspin(rate: f32) -> Self {
        Self { top: rate, ..Self::NONE }
    }

    /// Spin that holds the ball up.
    pub fn backspin(rate: f32) -> Self {
        Self { top: -rate, ..Self::NONE }
    }

    /// The angular velocity in the world for a launch along `direction`. Straight up or down,
    /// where there is no right, some direction across `up` stands in for it.
    pub fn angular_velocity(self, direction: Dir3, up: Dir3) -> Vec3 {
        let right = direction.cross(*up);
        let right = if right.length_squared() > 1e-10 {
            right.normalize()
        } else {
            direction.any_orthonormal_vector()
        };
        direction.cross(right) * self.curl - right * self.top + direction * self.rifle
    }
}

/// Insert this on a [`Ball`](crate::Ball) to throw it from where it is. The next tick sets the
/// ball's velocities and removes the component.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// let hook = Launch::new(Vec3::new(0.0, 0.2, -1.0), 70.0, Spin { curl: -80.0, top: -260.0, rifle: 0.0 });
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Launch {
    /// The direction in the world, of any length. Zero drops the ball. Default: zero.
    pub direction: Vec3,
    /// The speed in m/s. Default: 0.
    #[reflect(@NON_NEGATIVE)]
    pub speed: f32,
    /// The spin relative to the direction and the local up. Default: none.
    pub spin: Spin,
    /// More spin, along the world's axes, in rad/s. Default: none.
    #[reflect(@SPIN)]
    pub angular_velocity: Vec3,
    /// The thrower's velocity in the world in m/s, which is added. Default: `None`, for a thrower who
    /// stands still on the local world, however that moves.
    pub base_velocity: Option<Vec3>,
    /// The [`SeamWake`] to give the ball. Default: none.
    pub seam_wake: Option<f32>,
    /// The seed of a [`Knuckle`] to give the ball. Default: none.
    pub knuckle: Option<u32>,
}

impl Launch {
    /// A throw along `direction` at `speed` in m/s.
    pub fn new(direction: Vec3, speed: f32, spin: Spin) -> Self {
        Self { direction, speed, spin, ..default() }
    }

    /// A throw with exactly these velocities in the world, in m/s and rad/s.
    pub fn raw(velocity: Vec3, angular_velocity: Vec3) -> Self {
        Self {
            angular_velocity,
            base_velocity: Some(Vec3::ZERO),
            ..Self::new(velocity, velocity.length(), Spin::NONE)
        }
    }

    /// The ball's motion as it leaves that point.
    pub(crate) fn motion(
        &self,
        asked: SamplePoint,
        gravity: &GravitySampler,
        bodies: &Bodies,
    ) -> Motion {
        let sample = gravity.sample(asked);
        let world = sample.carrier.and_then(|carrier| bodies.get(carrier));
        let base = self.base_velocity.or(world.map(|world| world.velocity_at(asked.position)));
        let mut motion = Motion {
            position: asked.position,
            velocity: base.unwrap_or_default(),
            spin: self.angular_velocity,
        };
        if let Ok(direction) = Dir3::new(self.direction) {
            // Without an up, every direction counts as straight up.
            motion.spin += self.spin.angular_velocity(direction, sample.up().unwrap_or(direction));
            motion.velocity += direction * self.speed;
        }
        motion
    }
}

pub(crate) fn launch_balls(
    mut launches: Query<(
        Entity,
        &Launch,
        (Option<&CollisionLayers>, Option<&LockedAxes>),
        &mut BallFlight,
    )>,
    mut access: ParamSet<(Bodies, Query<(&mut LinearVelocity, &mut AngularVelocity)>)>,
    gravity: GravitySampler,
    mut commands: Commands,
) {
    for (ball, launch, (layers, locks), mut flight) in &mut launches {
        let bodies = access.p0();
        let Some(body) = bodies.get(ball) else {
            continue;
        };
        let layers = layers.copied().unwrap_or_default().memberships;
        let asked = SamplePoint::at(body.center).with_layers(layers).with_body(ball);
        let motion = launch.motion(asked, &gravity, &bodies);
        if let Ok((mut velocity, mut spin)) = access.p1().get_mut(ball) {
            let free = FreeAxes::of(locks);
            (velocity.0, spin.0) = (motion.velocity * free.linear, motion.spin * free.angular);
        }
        *flight = BallFlight::default();
        let mut thrown = commands.entity(ball);
        thrown.try_remove::<Launch>();
        if let Some(wake) = launch.seam_wake {
            thrown.try_insert(SeamWake(wake));
        }
        if let Some(seed) = launch.knuckle {
            thrown.try_insert(Knuckle(seed));
        }
        commands.queue_silenced(WakeBody(ball));
    }
}
