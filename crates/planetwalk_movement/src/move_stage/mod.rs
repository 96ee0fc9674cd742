//! The move stage: carries out each walker's plan. This is the glue between the ECS and [`mover`](crate::mover), which
//! knows only collision.
//!
//! - [`execute_plan`]: the system that moves each walker, step by step.
//! - [`forces`]: applies braking, the jump and gravity to the planned velocity.
//! - [`collide`]: moves the walker through the world, by the fast path in the open or else by the mover.
//! - [`gravity`]: a walker's gravity, with its `GravityScale`.
//! - [`walker_data`]: the components that a move reads.
//! - [`run_mover`]: builds a mover for a walker, and writes its result back.
//! - [`surroundings`]: tells the mover about nearby colliders, and how they move.
//! - [`contacts`]: the ground, wall and ceiling that a move leaves the walker touching.

mod collide;
pub(crate) mod contacts;
pub(crate) mod execute_plan;
pub(crate) mod forces;
pub(crate) mod gravity;
pub(crate) mod run_mover;
pub(crate) mod surroundings;
pub(crate) mod walker_data;
