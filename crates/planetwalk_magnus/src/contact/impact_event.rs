//! The event that reports a bounce to the game.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

use crate::BallFlight;

/// Triggered on a ball each time that it bounces. When two balls collide, each gets an event.
///
/// A landing under 0.3 m/s starts a roll rather than a bounce, and other hits under 0.2 m/s are not reported.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// # let mut app = App::new();
/// app.add_observer(|impact: On<BallImpact>| {
///     info!("It hit {} at {} m/s", impact.hit.body, impact.impact_speed);
/// });
/// ```
#[doc(alias = "bounce")]
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BallImpact {
    /// The ball in the impact.
    pub entity: Entity,
    /// What the ball hit, and where.
    pub hit: SurfaceHit,
    /// How fast the ball approached the surface along its normal, in m/s.
    pub impact_speed: f32,
    /// The ball's world-space velocity just before the impact, in m/s.
    pub velocity_before: Vec3,
    /// The ball's world-space velocity just after the impact, in m/s.
    pub velocity_after: Vec3,
}

impl BallImpact {
    /// Triggers this event on its ball. If the body that was hit is a ball too, triggers a matching event on that ball.
    pub(crate) fn trigger_on_both_balls(self, commands: &mut Commands) {
        commands.trigger(self);
        commands.queue(move |world: &mut World| trigger_on_struck_ball(world, self));
    }
}

/// If the body that was hit is a ball, counts the impact in its flight and triggers `impact` again from its point of
/// view. Its change of velocity follows from the conservation of momentum.
fn trigger_on_struck_ball(world: &mut World, impact: BallImpact) {
    let struck = impact.hit.body;
    let mass = |entity| world.get::<ComputedMass>(entity).map(|mass| mass.value());
    let (Some(velocity), Some(struck_mass), Some(striker_mass), Some(mut flight)) = (
        world.get::<LinearVelocity>(struck).map(|velocity| velocity.0),
        mass(struck).filter(|mass| *mass > 0.0),
        mass(impact.entity),
        world.get_mut::<BallFlight>(struck),
    ) else {
        return;
    };
    flight.record_hit_by_ball();
    let mut hit = impact.hit;
    (hit.collider, hit.body, hit.normal) = (impact.entity, impact.entity, -hit.normal);
    let velocity_change =
        (impact.velocity_before - impact.velocity_after) * (striker_mass / struck_mass);
    world.trigger(BallImpact {
        entity: struck,
        hit,
        velocity_before: velocity,
        velocity_after: velocity + velocity_change,
        ..impact
    });
}
