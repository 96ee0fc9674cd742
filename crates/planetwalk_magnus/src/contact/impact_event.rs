//! Tells a game of bounces.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

use crate::BallFlight;

/// Triggered on a ball each time that it bounces. Of two balls that meet, each gets one.
///
/// A landing under 0.3 m/s is no bounce, and other hits under 0.2 m/s are not reported.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// # let mut app = App::new();
/// app.add_observer(|impact: On<BallImpact>| {
///     info!("It hit {} at {} m/s", impact.hit.body, impact.impact_speed);
/// });
/// ```
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BallImpact {
    /// The ball.
    pub entity: Entity,
    /// What it hit, and where.
    pub hit: SurfaceHit,
    /// How fast it closed on that surface, in m/s.
    pub impact_speed: f32,
    /// Its velocity in the world just before, in m/s.
    pub velocity_before: Vec3,
    /// Its velocity in the world just after, in m/s.
    pub velocity_after: Vec3,
}

impl BallImpact {
    /// Triggers it on its ball, and its mirror image on the thing that was hit if that is a ball too.
    pub(crate) fn report(self, commands: &mut Commands) {
        commands.trigger(self);
        commands.queue(move |world: &mut World| report_to_struck_ball(world, self));
    }
}

fn report_to_struck_ball(world: &mut World, impact: BallImpact) {
    let struck = impact.hit.body;
    let mass = |entity| world.get::<ComputedMass>(entity).map(|mass| mass.value());
    let (true, Some(velocity), Some(own_mass), Some(other_mass)) = (
        world.get::<BallFlight>(struck).is_some(),
        world.get::<LinearVelocity>(struck).map(|velocity| velocity.0),
        mass(struck).filter(|mass| *mass > 0.0),
        mass(impact.entity),
    ) else {
        return;
    };
    let mut hit = impact.hit;
    (hit.collider, hit.body, hit.normal) = (impact.entity, impact.entity, -hit.normal);
    let change = (impact.velocity_before - impact.velocity_after) * (other_mass / own_mass);
    world.trigger(BallImpact {
        entity: struck,
        hit,
        velocity_before: velocity,
        velocity_after: velocity + change,
        ..impact
    });
}
