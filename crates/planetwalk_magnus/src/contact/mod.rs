//! What happens when a ball touches something: it bounces, rolls or rests.
//!
//! Contacts are solved with impulses, one at a time, after Cross's model of a bounce. For each hit that the
//! [`mover`](crate::flight::mover) finds:
//!
//! 1. **Describe the contact** ([`lookup`], [`point`]): the other body's velocity and inverse mass, and the
//!    [`material`] that results from the ball and the [`surface`].
//! 2. **Choose between bouncing and rolling**, by the closing speed and the slope ([`thresholds`]).
//! 3. **Bounce** ([`bounce`]). A ball that lands on soft ground is first braked by its crater. A normal impulse then
//!    makes it rebound, and a friction impulse trades speed for spin.
//! 4. **Or roll** ([`rolling`]). The same two impulses act without any rebound, and rolling resistance slows the ball.
//! 5. **Push the other body** with the opposite impulse, if it is dynamic ([`impulses`]).
//! 6. **Report a bounce** ([`impact_event`]).
//!
//! A ball that has stopped, or lies in a heap, is left to avian's solver ([`resting`]). Hits that avian solves, and
//! hits by walkers, are reported by [`external_impacts`].

pub(crate) mod bounce;
pub(crate) mod external_impacts;
pub(crate) mod impact_event;
pub(crate) mod impulses;
pub(crate) mod lookup;
mod material;
pub(crate) mod point;
pub(crate) mod resting;
mod rolling;
pub(crate) mod surface;
pub(crate) mod thresholds;
