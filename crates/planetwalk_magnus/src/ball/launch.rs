//! Throws a ball with a direction, a speed and a spin.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{Bodies, FreeAxes};
use planetwalk_core::{
    relocation::{Relocate, Relocation},
    settings::NON_NEGATIVE,
};
use planetwalk_gravity::{GravitySampler, SamplePoint};

use crate::{
    BallFlight, Knuckle, SeamWake, Spin,
    ball::{motion::BallMotion, spin::SPIN_RANGE},
};

/// Insert this on a [`Ball`](crate::Ball) to throw it from where it is. The next tick sets the
/// ball's velocities and removes the component.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// let hook = Launch::new(Vec3::new(0.0, 0.2, -1.0), 70.0, Spin { curl: -80.0, top: -260.0, rifle: 0.0 });
/// ```
#[doc(alias("throw", "kick", "shoot"))]
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::launch"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Launch {
    /// The direction in world space, of any length. Zero drops the ball. Default: zero.
    pub direction: Vec3,
    /// The speed in m/s. Default: 0.
    #[reflect(@NON_NEGATIVE)]
    pub speed: f32,
    /// The ball's spin, relative to the launch direction and the local up direction. Default: none.
    pub spin: Spin,
    /// Extra spin, about the world's axes, in rad/s. Default: none.
    #[reflect(@SPIN_RANGE)]
    pub angular_velocity: Vec3,
    /// The thrower's world-space velocity in m/s, which is added to the throw. Default: `None`, for a thrower who
    /// stands still on the local planet, however that planet moves.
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

    /// A throw with exactly these world-space velocities, in m/s and rad/s.
    pub fn raw(velocity: Vec3, angular_velocity: Vec3) -> Self {
        Self {
            angular_velocity,
            base_velocity: Some(Vec3::ZERO),
            ..Self::new(velocity, velocity.length(), Spin::NONE)
        }
    }

    /// The ball's initial motion when it is launched from `origin`.
    pub(crate) fn initial_motion(
        &self,
        origin: SamplePoint,
        gravity: &GravitySampler,
        bodies: &Bodies,
    ) -> BallMotion {
        let sample = gravity.sample(origin);
        let carrier = sample.carrier.and_then(|carrier| bodies.get(carrier));
        let base_velocity =
            self.base_velocity.or(carrier.map(|carrier| carrier.velocity_at(origin.position)));
        let mut motion = BallMotion {
            position: origin.position,
            velocity: base_velocity.unwrap_or_default(),
            spin: self.angular_velocity,
        };
        if let Ok(direction) = Dir3::new(self.direction) {
            // Without gravity there is no up vector to orient the spin by, so use the launch direction as the up
            // vector, as for a vertical launch.
            motion.spin += self.spin.angular_velocity(direction, sample.up().unwrap_or(direction));
            motion.velocity += direction * self.speed;
        }
        motion
    }
}

/// Turns each [`Launch`] into its ball's velocities, starts a new flight, and removes the component.
pub(crate) fn launch_balls(
    mut launches: Query<(
        Entity,
        &Launch,
        Option<&CollisionLayers>,
        Option<&LockedAxes>,
        &mut BallFlight,
    )>,
    mut access: ParamSet<(Bodies, Query<(&mut LinearVelocity, &mut AngularVelocity)>)>,
    gravity: GravitySampler,
    mut commands: Commands,
) {
    for (ball, launch, layers, locks, mut flight) in &mut launches {
        let bodies = access.p0();
        let Some(body) = bodies.get(ball) else {
            continue;
        };
        let layers = layers.copied().unwrap_or_default().memberships;
        let origin = SamplePoint::at(body.center).with_layers(layers).with_body(ball);
        let motion = launch.initial_motion(origin, &gravity, &bodies);
        if let Ok((mut velocity, mut spin)) = access.p1().get_mut(ball) {
            let free = FreeAxes::of(locks);
            (velocity.0, spin.0) = (motion.velocity * free.linear, motion.spin * free.angular);
        }
        *flight = BallFlight::default();
        let mut ball_commands = commands.entity(ball);
        ball_commands.try_remove::<Launch>();
        if let Some(wake) = launch.seam_wake {
            ball_commands.try_insert(SeamWake(wake));
        }
        if let Some(seed) = launch.knuckle {
            ball_commands.try_insert(Knuckle(seed));
        }
        commands.queue_silenced(WakeBody(ball));
    }
}

impl Relocate for Launch {
    fn relocate(&mut self, by: &Relocation) {
        (self.direction, self.angular_velocity) =
            (by.direction(self.direction), by.direction(self.angular_velocity));
        self.base_velocity = self.base_velocity.map(|velocity| by.velocity(velocity));
    }
}
