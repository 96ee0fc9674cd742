//! A stone that can be curled round a corner, to lure zombies with its noise.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Controls, Effect, Fate, Happened, InRound, Place, effects::Noise, player::GHOST};

/// The most notches of curl to either side.
pub const MOST_CURL: i8 = 2;
/// The seconds between two throws.
const PAUSE: f32 = 1.5;
/// How far its first impact is heard, in metres.
const NOISE: f32 = 15.0;

/// A thrown stone.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stone;

/// A stone that has not come down yet.
#[derive(Component)]
pub(super) struct InFlight;

/// The seconds until a player can throw again.
#[derive(Component, Default)]
pub(super) struct Arm(f32);

/// The throw of a player whose eye is at `eye` and turned by `view`.
pub fn stone_shot(eye: Vec3, view: Quat, curl: i8) -> BallShot {
    let mut ball = Ball { restitution: 0.25, rolling_resistance: 0.6, ..Ball::baseball() };
    // A real stone would hardly bend within a few metres.
    ball.aerodynamics.lift_scale = 9.0;
    let spin = Spin::curl_right(60.0 * f32::from(curl.clamp(-MOST_CURL, MOST_CURL)));
    let launch = Launch::new(view * vec3(0.0, 0.3, -1.0), 11.0, spin);
    // The hand is inside the thrower's capsule, and so never in a wall.
    let hand = eye + view * vec3(-0.06, -0.04, 0.0);
    BallShot { layers: GHOST, max_time: 5.0, ..BallShot::new(ball, hand, launch) }
}

pub(super) fn throw_stones(
    mut players: Query<(&Controls, &Fate, &Gaze, &InRound, &mut Arm)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (controls, fate, gaze, &round, mut arm) in &mut players {
        arm.0 = (arm.0 - time.delta_secs()).max(0.0);
        if let Some(curl) = controls.throw.filter(|_| arm.0 == 0.0 && *fate == Fate::Alive) {
            arm.0 = PAUSE;
            let shot = stone_shot(gaze.eye, gaze.rotation, curl);
            let place = Place { position: shot.from, heading: Vec3::X };
            let body = (shot.bundle(), Position(shot.from), BallLifetime(8.0));
            commands.spawn((Stone, InFlight, body, place, round));
        }
    }
}

pub(super) fn clatter(
    impact: On<BallImpact>,
    stones: Query<&InRound, With<InFlight>>,
    mut effects: MessageWriter<Happened>,
    mut commands: Commands,
) {
    if let Ok(&InRound(round)) = stones.get(impact.entity) {
        // Off the surface, so that zombies come to this side of a wall.
        let at = impact.hit.point + impact.hit.normal * 0.5;
        effects.write(Effect::Clatter { at }.in_round(round));
        commands.entity(impact.entity).try_remove::<InFlight>();
        commands.trigger(Noise { round, at, range: NOISE });
    }
}
