//! The character mover: collide and slide for a kinematic capsule, by substepping and depenetration.
//!
//! The mover knows only collision. It reads no settings, applies no force but the gravity that it is given, and never
//! touches the ECS world.
//!
//! All positions are offsets from where the capsule began, and all velocities are relative to the capsule's frame of
//! reference, such as the platform that it rides. Any collider that moves in that frame has a [`RelativeMotion`], so
//! it doesn't matter which of the two really moves. "Horizontal" means perpendicular to the capsule's up, and the
//! capsule's "core" is the line segment between the centres of its two spheres.
//!
//! # One tick
//!
//! [`Mover::move_and_slide`] does the following.
//!
//! 1. Push the capsule out of other walkers that it overlaps ([`walker_separation`]).
//! 2. Divide the tick into substeps so short that nothing can tunnel through to the core ([`move_and_slide`]). An
//!    airborne capsule gains half of the tick's gravity before the substeps and half after them. A move that needs more
//!    than `MAX_SUBSTEPS` is cut short.
//! 3. In each substep, move the capsule by its velocity and then repair the result ([`substep`]):
//!    1. On the ground, set its height by a downward sphere cast ([`ground_snapping`]). The same cast lifts it onto
//!       stairs ([`step_climbing`]).
//!    2. Push it out of whatever it overlaps ([`depenetration`]), by the shortest displacement that satisfies all
//!       contact planes together ([`plane_solver`]).
//!    3. In the air, check whether one of those contacts is ground to land on ([`landing`]).
//!    4. Remove the part of its velocity that points into the contact planes ([`sliding`]).
//! 4. If a substep finds no free position, then either the capsule began inside something and is moved out
//!    ([`escape`]), or it is blocked or squeezed. In a squeeze the obstacle with the lowest [`Priority`] is allowed to
//!    overlap it, which is how being crushed is detected ([`crush`]).
//!
//! # The other files
//!
//! - [`fast_path`]: makes most moves without setting up a mover, among the colliders of a [`clearance`].
//! - [`ground_cast`]: the downward sphere cast that both share.
//! - [`state`]: the [`Mover`] itself, with its inputs and results.
//! - [`body`]: the capsule, with its step and slope limits.
//! - [`collider_info`]: what the caller tells the mover about each collider.
//! - [`nearby_geometry`]: gathers the convex parts around the capsule, and answers overlap tests and ray casts.
//! - [`freedom`]: the directions that locked axes and a side view leave free.
//! - [`tolerances`]: the skin width and every other tolerance.
//! - [`resize_and_rotate`]: changes the capsule's height or up, if there is room.
//! - [`debris`]: finds the small, light bodies that the capsule wades through.
//! - [`sweeps`]: sweeps and trial walks, for spatial queries and navigation baking.

mod body;
mod clearance;
mod collider_info;
mod crush;
mod debris;
mod depenetration;
mod escape;
mod fast_path;
mod freedom;
mod ground_cast;
mod ground_snapping;
mod landing;
mod move_and_slide;
mod nearby_geometry;
mod plane_solver;
mod resize_and_rotate;
mod sliding;
mod state;
mod step_climbing;
mod substep;
mod sweeps;
#[cfg(test)]
mod tests;
mod tolerances;
mod walker_separation;

pub(crate) use body::{MoverBody, slope_rise};
pub(crate) use clearance::Clearance;
pub(crate) use collider_info::{ColliderInfo, Priority, RelativeMotion, Surroundings};
pub(crate) use fast_path::FastMove;
pub(crate) use freedom::Freedom;
pub(crate) use move_and_slide::half_of_tick;
pub(crate) use nearby_geometry::{MoverScratch, NearbyGeometry};
pub(crate) use resize_and_rotate::Reshape;
pub(crate) use state::{Crush, Mover, Touch};
pub(crate) use tolerances::SKIN;
