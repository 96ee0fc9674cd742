//! Predicts a ball's path through its bounces and its roll, with the same [`BallMover`] that moves real balls.

use bevy::prelude::*;

use crate::{
    BallPath, PathBounce,
    contact::{impulses::PendingImpulses, lookup::ContactLookup, resting::is_at_rest},
    flight::mover::BallMover,
    prediction::trajectory::PredictedFlight,
};

/// A ball that stays within this many metres for [`WEDGED_SECONDS`] is wedged or afloat, and counts as at rest.
const WEDGED_DISTANCE: f32 = 0.001;
const WEDGED_SECONDS: f32 = 0.5;

impl PredictedFlight<'_> {
    /// Predicts the path until the ball comes to rest, or until `end_time`. `is_rolling` says whether the ball starts
    /// on the ground.
    pub fn path_to_rest(
        mut self,
        end_time: f32,
        contacts: &ContactLookup,
        mut is_rolling: bool,
    ) -> BallPath {
        let mut path = BallPath::default();
        if !self.motion.is_valid() {
            return path;
        }
        path.points.push(self.path_point());
        let motion_of = self.assumed_body_motion();
        let mut overlapped_sensors = Vec::new();
        let mut knocked_bodies = default();
        // Where and when the ball was last seen to move, for detecting that it is wedged.
        let (mut last_moved_position, mut last_moved_time) =
            (self.over_ground().position, self.time);
        while let Some(seconds) = self.next_step_seconds(end_time) {
            let mut conditions = self.scene.sample_conditions(
                &mut self.projectile,
                &self.motion,
                self.time,
                seconds,
            );
            conditions.is_rolling = is_rolling;
            let water_spin = self.add_water(&mut conditions, seconds);
            // A prediction moves no other body, so these impulses are thrown away after each tick.
            let mut impulses = PendingImpulses::default();
            let mut mover = BallMover::new(
                Entity::PLACEHOLDER,
                self.projectile,
                conditions,
                self.motion,
                self.time,
                self.scene,
                contacts,
                &motion_of,
                &mut impulses,
            );
            mover.knocked_bodies = knocked_bodies;
            mover.move_until(self.time + seconds, true);
            if !mover.motion.is_valid() {
                break;
            }

            for segment in &mover.segments {
                self.record_sensors(*segment, &mut overlapped_sensors, &mut path);
            }
            for bounce in &mover.bounces {
                (self.motion, self.time) = (bounce.motion_after, bounce.time);
                path.points.push(self.path_point());
                let (hit, impact_speed) = (bounce.impact.hit, bounce.impact.impact_speed);
                path.bounces.push(PathBounce { time: bounce.time, hit, impact_speed });
            }
            path.hit = path.hit.or(mover.first_hit);
            (self.motion, self.time) = (mover.motion, mover.time);
            self.motion.spin += water_spin.unwrap_or_default();
            is_rolling = !mover.supports.is_empty();
            self.projectile.copy_throw_effects(&mover.conditions);
            path.points.push(self.path_point());

            let position = self.over_ground().position;
            let is_airborne = !is_rolling && water_spin.is_none();
            if is_airborne || position.distance(last_moved_position) > WEDGED_DISTANCE {
                (last_moved_position, last_moved_time) = (position, self.time);
            }
            let ball = &self.projectile.properties;
            let rests_on =
                |ground| is_at_rest(&ground, ball, &self.motion, &conditions, self.tick_seconds);
            if self.time - last_moved_time > WEDGED_SECONDS
                || mover.supports.iter().filter_map(|it| mover.contact_at(it)).any(rests_on)
            {
                path.rest = Some(position);
                break;
            }
            knocked_bodies = mover.knocked_bodies;
        }
        path
    }
}
