//! The colours of the scenery.
#![expect(missing_docs, reason = "the names say it all")]

use bevy::prelude::*;

pub const GRASS: Color = Color::srgb(0.36, 0.62, 0.2);
pub const UPLAND: Color = Color::srgb(0.62, 0.66, 0.24);
pub const SAND: Color = Color::srgb(0.85, 0.74, 0.48);
pub const DIRT: Color = Color::srgb(0.7, 0.53, 0.32);
pub const ICE: Color = Color::srgb(0.3, 0.66, 0.88);
pub const SEABED: Color = Color::srgb(0.05, 0.45, 0.58);
pub const SNOW: Color = Color::srgb(0.93, 0.95, 0.98);
pub const ROCK: Color = Color::srgb(0.5, 0.47, 0.46);
pub const STONE: Color = Color::srgb(0.78, 0.7, 0.58);
pub const WOOD: Color = Color::srgb(0.66, 0.43, 0.2);
pub const BARK: Color = Color::srgb(0.34, 0.21, 0.12);
pub const PINE: Color = Color::srgb(0.1, 0.42, 0.25);
pub const LEAF: Color = Color::srgb(0.3, 0.6, 0.14);
pub const ORANGE: Color = Color::srgb(0.96, 0.48, 0.12);
pub const RED: Color = Color::srgb(0.82, 0.2, 0.15);
pub const GOLD: Color = Color::srgb(1.0, 0.82, 0.25);
pub const CYAN: Color = Color::srgb(0.25, 0.9, 0.95);
pub const PINK: Color = Color::srgb(0.96, 0.42, 0.66);
pub const VIOLET: Color = Color::srgb(0.55, 0.4, 0.9);
pub const SLATE: Color = Color::srgb(0.14, 0.17, 0.24);
