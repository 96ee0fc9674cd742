//! Tests the plugins through a real app, real avian bodies and real input events.

mod aiming;
mod bad_input;
mod ball_aiming;
mod ball_contact;
mod ball_flight;
mod ball_ground;
mod ball_measured;
mod ball_whole_shots;
mod body_cam;
mod camera_safety;
mod carriers;
mod chase_cam;
mod chase_walls;
mod collisions;
mod controls;
mod custom_moves;
mod demo;
mod devices;
mod fields;
mod gait;
mod ground;
mod harness;
mod inspector;
mod jumping;
mod laps;
mod lean;
mod lens;
/// `scripts/stranger` runs these. Here they are only compiled.
#[expect(dead_code)]
#[path = "../outside"]
mod outside {
    mod golf;
    mod server;
}
mod bad_components;
mod ball_components;
mod climbing;
mod contacts;
mod curves;
mod easing;
mod engine;
mod field_meshes;
mod floating;
mod flying;
mod game_edits;
mod mantling;
mod mixed_moves;
mod modes;
mod one_way;
mod pictures;
mod plugins;
mod props;
mod questions;
mod random_levels;
mod random_play;
mod ranges;
mod replay;
mod saves;
mod scenes;
mod shapes;
mod slopes;
mod speed;
mod squeezing;
mod steps;
mod suspension;
mod swimming;
mod switched_off;
mod tuning_edits;
mod tuning_files;
mod turning;
mod wall_jumps;
mod wall_walking;
mod weight;
mod worlds;
