//! Cuts a tick's move into hops.

use bevy::prelude::*;

use super::{
    body::SKIN,
    walk::{Mover, slope_rise},
};

/// Near obstacles this limits the speed, to 2.4 km/s for the default walker at 64 Hz.
const MAX_HOPS: f32 = 256.0;

impl Mover<'_, '_> {
    /// Moves for the whole tick, accelerating by `pull` while in the air. Returns the velocity achieved.
    pub fn travel(&mut self, pull: Vec3) -> Vec3 {
        let (up, seconds) = (self.body.up, self.nearby.seconds);
        // A slope and a turn of up add a little to the way.
        self.nearby.likely_way = 1.25 * self.velocity.length() * seconds + 4.0 * SKIN;
        self.step_out_of_walkers();
        // Half before and half after makes a parabola exact at any tick rate.
        let half_pull = pull * self.free_axes * (0.5 * seconds);
        self.velocity *= self.free_axes;
        if self.ground.is_none() {
            self.velocity += half_pull;
        }
        self.pull_to_come = half_pull;
        let (start, start_velocity) = (self.offset, self.velocity);

        let approach = self.nearby.longest_approach(&self.body, start, self.velocity * seconds);
        let hops = (approach / self.body.longest_hop()).ceil().max(1.0);
        self.approach = approach / hops;
        for hop in 1..=hops.min(MAX_HOPS) as u16 {
            self.nearby.time = f32::from(hop) / hops;
            self.hop(seconds / hops);
            self.escapes = false;
        }
        self.measure_crush();

        // Being squeezed out of a gap is no speed of its own.
        let top_speed = start_velocity.length_squared().max(self.velocity.length_squared()).sqrt();
        let covered = (self.offset - start) / seconds;
        if let Some(ground) = self.ground {
            // Rounding aside, only a wall makes the two differ.
            let moved = if self.wall.is_some() { covered } else { self.velocity };
            let across = moved.reject_from_normalized(up).clamp_length_max(1.001 * top_speed);
            let on_ground = (across - self.ground_drift).reject_from_normalized(up);
            return across
                + up * (slope_rise(on_ground, ground.normal, up) + self.ground_drift.dot(up));
        }
        self.velocity += half_pull;
        self.slide_along_blockers();
        self.velocity
    }
}
