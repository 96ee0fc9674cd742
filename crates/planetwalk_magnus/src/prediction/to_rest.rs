//! Goes on with an imagined flight through its bounces and its roll, by the code of a real ball's tick.

use bevy::prelude::*;

use crate::{
    BallPath, PathBounce,
    bounce::{Kicks, Materials},
    course::ImaginedFlight,
    flight::TickFlight,
    resting::is_at_rest,
};

/// A ball that stays within this many metres for this many seconds is wedged, and so at rest too.
const WEDGED: (f32, f32) = (0.001, 0.5);

impl ImaginedFlight<'_> {
    /// `rolls` says whether it is on the ground as it starts.
    pub fn path_to_rest(mut self, until: f32, materials: &Materials, mut rolls: bool) -> BallPath {
        let mut path = BallPath::default();
        if !self.motion.is_usable() {
            return path;
        }
        path.points.push(self.point());
        let (motion_of, mut inside) = (self.imagined_bodies(), Vec::new());
        let (mut knocked, mut stay) = (default(), (self.over_ground().0, self.time));
        while let Some(seconds) = self.next_stretch(until) {
            let mut medium =
                self.scene.medium(&mut self.projectile, &self.motion, self.time, seconds);
            medium.is_rolling = rolls;
            let kicks = &mut Kicks::default();
            let world = (self.scene, materials, &motion_of as _, kicks);
            let mut flight = TickFlight::new(
                Entity::PLACEHOLDER,
                self.projectile,
                (medium, self.motion),
                self.time,
                world,
            );
            flight.passed = knocked;
            flight.fly(self.time + seconds, true);
            if !flight.motion.is_usable() {
                break;
            }

            flight.legs.iter().for_each(|leg| self.note_sensors(*leg, &mut inside, &mut path));
            for bounce in &flight.bounces {
                (self.motion, self.time) = (bounce.after, bounce.time);
                path.points.push(self.point());
                let (hit, impact_speed) = (bounce.impact.hit, bounce.impact.impact_speed);
                path.bounces.push(PathBounce { time: bounce.time, hit, impact_speed });
            }
            path.hit = path.hit.or(flight.first_touch);
            (self.motion, self.time, rolls) =
                (flight.motion, flight.time, !flight.supports.is_empty());
            self.projectile.keep(&flight.medium);
            path.points.push(self.point());

            let place = self.over_ground().0;
            if !rolls || place.distance(stay.0) > WEDGED.0 {
                stay = (place, self.time);
            }
            let holds =
                |ground| is_at_rest(&ground, (&self.projectile, &self.motion), &medium, self.tick);
            if self.time - stay.1 > WEDGED.1
                || flight.supports.iter().filter_map(|it| flight.obstacle(it)).any(holds)
            {
                path.rest = Some(place);
                break;
            }
            knocked = flight.passed;
        }
        path
    }
}
