//! Moving platforms: how a lift, a vehicle or a planet carries a walker.
//!
//! The body that a walker moves with is its *carrier*. The walker's position is stored in the carrier's local space, so
//! it follows exactly, however that body is moved. The walker's velocity is relative to the carrier, whose own velocity
//! is added when the walker leaves.
//!
//! A body can move by its velocity, in avian's step, or because the game writes its `Transform` or `Position`. The
//! second is called an *external move*. In each tick:
//!
//! 1. **Follow external moves.** The walker is moved and turned with its carrier's new pose, and a velocity is
//!    estimated from that move ([`follow`]).
//! 2. **Read the carrier's velocity.** A walker that isn't locked to the carrier, as in a jump, follows steady
//!    acceleration but is left behind by a sudden change ([`Carrier::read_velocity`](carrier::Carrier::read_velocity)).
//! 3. **Predict the step.** The walker makes its own move in the carrier's frame of reference, in which other colliders
//!    sweep past by the predicted motion ([`Carrier::predict_step`](carrier::Carrier::predict_step)).
//! 4. **Carry.** After avian's step, the walker follows what the carrier really did. Any difference from the prediction
//!    is swept for collisions too ([`carry_walkers`](carry_walker::carry_walkers)).
//! 5. **Choose the next carrier**: what a mode holds on to, or else the ground, or else a platform that the walker
//!    jumped from or is parented to, while that is below it, or else the planet. A switch keeps the walker's
//!    world-space velocity.
//!
//! Anything can be stood on or held, but only a *firm* body, which is static, kinematic or at least five times as heavy as the
//! walker, holds the walker through any acceleration and carries it during a jump.
//!
//! - [`carry_walker`]: the system for step 4.
//! - [`choose_carrier`]: step 5.
//! - [`attach`]: attaches a walker to a body, and detaches it.
//! - [`follow`]: moves and turns a walker's state with its carrier.
//! - [`carrier`]: what a walker stores about its carrier: its anchor, and the carrier's velocity.
//! - [`coupling`]: how much of a carrier's rotation a walker shares.

pub(crate) mod attach;
pub(crate) mod carrier;
pub(crate) mod carry_walker;
pub(crate) mod choose_carrier;
pub(crate) mod coupling;
pub(crate) mod follow;
