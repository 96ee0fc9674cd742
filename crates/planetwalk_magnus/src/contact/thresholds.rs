//! The speeds and masses that decide whether a ball bounces, rolls or rests.

/// A ball that lands on level ground slower than this, in m/s, rolls instead of bouncing. This ends a series of ever
/// smaller bounces.
pub(crate) const MIN_LANDING_BOUNCE_SPEED: f32 = 0.3;
/// The slowest bounce, in m/s, off something that gravity doesn't press the ball against, such as a wall or another
/// ball. On a slope, the threshold lies between this and [`MIN_LANDING_BOUNCE_SPEED`].
pub(crate) const MIN_WALL_BOUNCE_SPEED: f32 = 0.05;
/// Bounces slower than this, in m/s, are not reported. Otherwise a pile of balls would never stop triggering events.
pub(crate) const MIN_REPORTED_SPEED: f32 = 0.2;
/// A ball that rolls slower than this, in m/s, is stopping, and is allowed to sink slightly into its support.
pub(crate) const STOPPING_SPEED: f32 = 0.05;
/// A ball that rolls slower than this, in m/s, has stopped.
pub(crate) const REST_SPEED: f32 = 0.01;

/// A body with more than this many times the ball's mass counts as ground. Only ground resists rolling and is dug into.
pub(crate) const GROUND_MASS_RATIO: f32 = 1000.0;
/// A body with less than this many times the ball's mass is knocked out of the way by a bounce, and the ball passes
/// through it for the rest of the tick.
pub(crate) const KNOCK_AWAY_MASS_RATIO: f32 = 10.0;
