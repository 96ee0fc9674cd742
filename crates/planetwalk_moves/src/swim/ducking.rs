//! Gets a swimmer through a gap that is too low for it upright.

use bevy::prelude::*;
use planetwalk_movement::{WalkerBody, WalkerQuery};

/// A swimmer looks for a gap this many of its radii ahead.
pub(super) const LOOK_AHEAD_RADII: f32 = 2.5;
/// The heights at which a gap is looked for are at most this many of the swimmer's radii apart.
const SAMPLE_SPACING_RADII: f32 = 0.15;

/// If only a crouch gets the swimmer on along the horizontal `direction`, returns how many metres it must rise for that.
/// The gap may be anywhere between its feet and its head.
pub(super) fn find_gap(query: &WalkerQuery, body: &WalkerBody, direction: Vec3) -> Option<f32> {
    let (upright, crouched) = (body.with_crouch(false), body.with_crouch(true));
    let travel = direction.try_normalize()? * (LOOK_AHEAD_RADII * body.radius());
    let obstacle = |body: &WalkerBody, rise: f32| {
        query.sweep(&body.at(body.position() + body.up() * rise), travel).obstacle
    };
    // What floats loose is pushed aside or climbed.
    obstacle(&upright, 0.0).filter(|it| query.is_firm(body, it.body))?;
    let spare = upright.height() - crouched.height();
    let samples = (spare / (SAMPLE_SPACING_RADII * body.radius())).ceil().clamp(1.0, 32.0);
    let mut rises = (0..=samples as u8).map(|sample| spare * f32::from(sample) / samples);
    // Rising is enough to get over a rock or up a beach.
    rises
        .find(|rise| obstacle(&crouched, *rise).is_none())
        .filter(|rise| obstacle(&upright, *rise).is_some())
}
