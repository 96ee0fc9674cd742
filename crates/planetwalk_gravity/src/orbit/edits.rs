//! Notices what the game has done to orbits since the previous tick.
//!
//! A new time on a clock is a skip. A new radius, period, field or spin changes a rate that has applied since time zero,
//! and so would move the body by more the later it is. We change `phase` or `attitude` to make up for that.

use std::f64::consts::TAU;

use avian3d::prelude::*;
use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap, system::SystemChangeTick},
    prelude::*,
};
use planetwalk_collision::avian_compat::ExternalEdits;

use super::{
    kepler::rotation_from_scaled_axis,
    resolve_orbits::OrbitTracks,
    settings::{KeplerOrbit, OrbitClock},
};

/// One orbit as the previous tick left it.
struct KnownOrbit {
    seconds: f64,
    mean_motion: Option<f64>,
    spin: Vec3,
    /// The `phase` and the `attitude` that we left.
    start: (f32, Quat),
    /// Those that the game last gave. A game that inserts a whole orbit in each frame gives the same ones again.
    given_start: (f32, Quat),
}

/// What the game has done to orbits.
#[derive(Resource, Default)]
pub(crate) struct OrbitEdits {
    known: EntityHashMap<KnownOrbit>,
    /// The seconds by which each edited clock has jumped in this tick.
    pub skips: EntityHashMap<f64>,
    /// Skips that were saved before a tick had applied them, and that the next tick is to apply.
    loaded_skips: EntityHashMap<f64>,
    /// Whether a `phase` or an `attitude` was changed in this tick, so that the targets are out of date.
    pub has_rephased: bool,
    /// In a tick with a skip, the position of each body before avian reads `Transform`s, or `None` if the game has
    /// written its `Position`.
    old_positions: EntityHashMap<Option<Vec3>>,
    /// When the latest tick had written its poses. During a pause, that is later than avian's latest step.
    pub settled_at: Tick,
}

impl OrbitEdits {
    /// Records that the body's clock has advanced to `seconds`.
    pub fn advance(&mut self, body: Entity, seconds: f64) {
        self.known.entry(body).and_modify(|known| known.seconds = seconds);
    }

    /// Takes the body's next clock and orbit as they are, except that the last `skip` seconds are still to be skipped.
    pub fn load(&mut self, body: Entity, skip: f64) {
        self.known.remove(&body);
        self.loaded_skips.remove(&body);
        self.loaded_skips.extend((skip != 0.0).then_some((body, skip)));
    }

    /// How many of the `seconds` on the body's clock no tick has applied yet.
    pub fn pending_skip(&self, body: Entity, seconds: f64) -> f64 {
        let written = self.known.get(&body).map(|known| seconds - known.seconds);
        written.or(self.loaded_skips.get(&body).copied()).unwrap_or(0.0)
    }

    /// Whether the game has placed a body along with setting a clock. That is a load, and the pose is meant for the
    /// new time.
    pub fn is_loaded(&self, body: Entity, position: Vec3) -> bool {
        // A child's position goes through its parent's transform in each tick, which rounds it.
        let rounding = 1e-3 + 1e-6 * position.length();
        let old = self.old_positions.get(&body);
        old.is_some_and(|old| old.is_none_or(|old| old.distance(position) > rounding))
    }
}

/// Fills [`OrbitEdits::old_positions`] if a clock has been set.
pub(crate) fn record_positions_before_skip(
    clocks: Query<(Entity, &OrbitClock)>,
    bodies: Query<(Entity, Ref<Position>), With<RigidBody>>,
    (writes, ticks): (ExternalEdits, SystemChangeTick),
    edits: ResMut<OrbitEdits>,
) {
    let OrbitEdits { known, old_positions, settled_at, .. } = edits.into_inner();
    old_positions.clear();
    if clocks.iter().all(|(body, now)| known.get(&body).is_none_or(|it| it.seconds == now.seconds))
    {
        return;
    }
    old_positions.extend(bodies.iter().map(|(body, position)| {
        let is_written = position.is_changed()
            && writes.contains(&position)
            && position.last_changed().is_newer_than(*settled_at, ticks.this_run());
        (body, (!is_written).then_some(position.0))
    }));
}

/// Finds this tick's skips, and keeps each body whose rates have changed at the same point of its orbit and its spin.
pub(crate) fn read_orbit_edits(
    tracks: Res<OrbitTracks>,
    mut orbits: Query<&mut KeplerOrbit>,
    edits: ResMut<OrbitEdits>,
) {
    let OrbitEdits { known, skips, loaded_skips, has_rephased, .. } = edits.into_inner();
    *skips = std::mem::take(loaded_skips);
    *has_rephased = false;
    known.retain(|body, _| tracks.get(*body).is_some());
    for (track, mean_motion) in tracks.with_mean_motions() {
        let Ok(mut orbit) = orbits.get_mut(track.body) else {
            continue;
        };
        let (seconds, spin, written) = (track.seconds, orbit.spin, (orbit.phase, orbit.attitude));
        let mut now =
            KnownOrbit { seconds, mean_motion, spin, start: written, given_start: written };
        if let Some(old) = known.get(&track.body) {
            if written == old.start {
                now.given_start = old.given_start;
            }
            if seconds != old.seconds {
                skips.insert(track.body, seconds - old.seconds);
            } else if written == old.start || written == old.given_start {
                now.start = old.start_for(&now);
            }
        }
        if now.start != written && now.start.0.is_finite() && now.start.1.is_finite() {
            (orbit.phase, orbit.attitude) = now.start;
            *has_rephased = true;
        }
        known.insert(track.body, now);
    }
}

impl KnownOrbit {
    /// The `phase` and the `attitude` that leave the body as it is now, at the rates of `new`.
    fn start_for(&self, new: &Self) -> (f32, Quat) {
        let (mut phase, mut attitude) = self.start;
        if let Some((old, new)) = self.mean_motion.zip(new.mean_motion).filter(|(a, b)| a != b) {
            phase = (f64::from(phase) + (old - new) * self.seconds).rem_euclid(TAU) as f32;
        }
        if self.spin != new.spin {
            let turned = |spin: Vec3| rotation_from_scaled_axis(spin.as_dvec3() * self.seconds);
            let exact = turned(new.spin).inverse() * turned(self.spin) * attitude.as_dquat();
            attitude = exact.as_quat().normalize();
        }
        (phase, attitude)
    }
}
