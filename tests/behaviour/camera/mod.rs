//! The first-person and third-person cameras, and the lens.

mod aiming;
mod body_cam;
mod chase_cam;
mod chase_walls;
mod hittable_eye;
mod lens;
mod pictures;
mod safety;
