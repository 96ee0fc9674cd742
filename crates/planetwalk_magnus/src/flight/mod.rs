//! A ball's tick: numerical integration with continuous collision detection, carried out through avian's step.
//!
//! Avian alone is not accurate enough for a fast ball. One air force for each tick puts a golf drive 60 cm off, and
//! speculative contacts deflect near misses. So this crate computes each ball's path through the tick itself, and gives
//! avian the velocity that takes the ball to the end of that path. A ball that is moved in this way is called *swept*.
//!
//! Before avian's step:
//!
//! 1. **Launch.** Launches become velocities ([`launch`](crate::ball::launch)), and sleeping balls that the wind can
//!    move are woken ([`wake_in_wind`]).
//! 2. **Fly freely**, all balls in parallel ([`tick`]). Read the ball's components ([`ball_query`], [`projectile`]),
//!    sample gravity and air for the middle of the tick ([`scene`]), and [`integrate`] the motion. Then [`sweep`] a
//!    sphere along the straight [`segment`] from start to end. If it hits nothing, the ball is done.
//! 3. **Resolve contacts**, one ball at a time, because a ball can push other bodies ([`contact_pass`]). The [`mover`]
//!    advances the ball to its first hit, bounces it or starts it rolling ([`contact`](crate::contact)), and repeats
//!    for the rest of the tick. Each bounce triggers a [`BallImpact`](crate::BallImpact).
//! 4. **Handle resting and sleeping balls** last, so that one that was hit in step 3 flies off in the same tick. The
//!    others are left to avian's solver ([`resting`](crate::contact::resting)). A sleeping ball is swept only if a
//!    moving body is near ([`sleeping_balls`]).
//! 5. **Push the bodies that were hit** ([`avian_sync`]), and end finished throws ([`ignored_body_expiry`]).
//!
//! Steps 2 to 4 leave a [`step_plan`] on each ball. Inside avian's step:
//!
//! 6. **Suppress collision events** between a swept ball and what it only passes near ([`near_misses`]).
//! 7. **Apply the plan** ([`avian_sync`]). Give the ball the velocity that leads straight to the end of its path,
//!    cancel avian's gravity and contacts for it, and afterwards give it the velocity that it has at the end.
//!
//! After avian's step:
//!
//! 8. **Report hits** by walkers and hits that avian solved ([`external_impacts`](crate::contact::external_impacts)).
//!
//! A ball with a joint, an off-centre mass or a force in its local axes is never swept. Avian moves it, and this crate
//! adds only air forces and rolling resistance.

pub(crate) mod avian_sync;
pub(crate) mod ball_query;
mod contact_pass;
pub(crate) mod ignored_body_expiry;
mod integrate;
pub(crate) mod mover;
pub(crate) mod near_misses;
pub(crate) mod projectile;
pub(crate) mod scene;
pub(crate) mod segment;
mod sleeping_balls;
pub(crate) mod step_plan;
pub(crate) mod sweep;
pub(crate) mod tick;
pub(crate) mod wake_in_wind;
