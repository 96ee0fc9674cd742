//! Tests the plugins through a real app, real avian bodies and real input events.

mod bad_input;
mod body_cam;
mod camera_safety;
mod carriers;
mod chase_cam;
mod collisions;
mod custom_moves;
mod devices;
mod fields;
mod gait;
mod ground;
mod harness;
mod jumping;
mod laps;
mod lean;
mod lens;
mod plugins;
mod props;
mod random_play;
mod replay;
mod suspension;
mod turning;
mod worlds;
