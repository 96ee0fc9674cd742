//! Tests the plugins through a real app, real avian bodies and real input events.
//!
//! Each folder is one subject. They share one binary, because linking Bevy is slow.

mod app;
mod camera;
mod collision;
mod continuity;
mod examples;
mod gravity;
mod level;
mod magnus;
mod movement;
mod moves;
mod navigation;
mod recipes;
mod rig;
mod slope;
mod support;
mod tuning;
mod tutorial;

/// `scripts/stranger` runs these. Here they are only compiled.
#[expect(dead_code)]
#[path = "../outside"]
mod outside {
    mod golf;
    mod server;
}
