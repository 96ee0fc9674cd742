//! Decides whether a crowd's run counts: everyone stays over the ground, walks and jumps.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::{
    TICK,
    controllers::SPEED,
    course::Course,
    ground::Ground,
    planet_motion::Floor,
    race::{TIMED, TURN, WARM_UP},
    route::{JUMP_INTERVAL, Route},
    walkers::Doing,
};

/// Where a character's centre may be above the ground, in metres. A jump downhill gets high, and a dynamic
/// character that a rock flings upward gets higher still.
const HEIGHTS: std::ops::Range<f32> = 0.5..15.0;
/// A character has jumped once it is this far above its standing height. The stairs are lower.
const JUMPED: f32 = 0.8;

struct Progress {
    /// The latest position, in the ground's local space.
    position: Vec3,
    /// Metres along the direction that the character was steered in.
    covered: f32,
    has_jumped: bool,
}

pub(crate) struct Referee {
    course: Course,
    doing: Doing,
    standing_height: f32,
    characters: EntityHashMap<Progress>,
}

impl Referee {
    pub fn new(course: Course, doing: Doing, standing_height: f32) -> Self {
        Self { course, doing, standing_height, characters: default() }
    }

    /// Looks only between turns, so that it evicts nothing from the cache between timed ticks.
    pub fn inspect(&mut self, world: &mut World, tick: u32) -> Result<(), String> {
        if tick + 1 < WARM_UP || !(tick + 1).is_multiple_of(TURN) {
            return Ok(());
        }
        let mut floors = world.query_filtered::<(&Position, &Rotation), With<Floor>>();
        let (center, rotation) = floors.single(world).map_err(|error| error.to_string())?;
        let (center, to_local) = (center.0, rotation.0.inverse());
        for (entity, route, position) in world.query::<(Entity, &Route, &Position)>().iter(world) {
            let position = to_local * (position.0 - center);
            let up = self.course.ground.up(position);
            let height = (position - self.course.under(position).0).dot(up);
            if !HEIGHTS.contains(&height) {
                return Err(format!("a character is {height:.2} m over the ground"));
            }
            let first = Progress { position, covered: 0.0, has_jumped: false };
            let progress = self.characters.entry(entity).or_insert(first);
            progress.covered += (position - progress.position).dot(to_local * route.forward);
            progress.position = position;
            progress.has_jumped |= height > self.standing_height + JUMPED;
        }
        if tick + 1 == WARM_UP + TIMED { self.judge() } else { Ok(()) }
    }

    fn judge(&self) -> Result<(), String> {
        let full_distance = SPEED * TICK.as_secs_f32() * TIMED as f32;
        let fractions = || self.characters.values().map(|it| it.covered / full_distance);
        if self.doing == Doing::Idle {
            let has_drifted = fractions().any(|fraction| fraction.abs() > 0.05);
            return if has_drifted { Err("an idle character has moved".into()) } else { Ok(()) };
        }
        let count = self.characters.len() as f32;
        let mean = fractions().sum::<f32>() / count;
        let stuck = fractions().filter(|fraction| *fraction < 0.25).count() as f32 / count;
        let jumpers = self.characters.values().filter(|it| it.has_jumped).count() as f32;
        // A jump uphill may stay too close to the ground to be seen, so half of these are enough.
        let expected_jumpers = count * TIMED as f32 / JUMP_INTERVAL as f32;
        // Nobody steers around an obstacle, so walls hold characters up, and a few stay stuck.
        let (min_mean, max_stuck) = match self.course.ground {
            Ground::Town => (0.6, 0.1),
            Ground::Terrain => (0.9, 0.01),
            Ground::Hills | Ground::Flat => (0.95, 0.01),
            _ => (0.95, 0.0),
        };
        if !(min_mean..1.05).contains(&mean) {
            Err(format!("they covered {mean:.2} of the distance"))
        } else if stuck > max_stuck {
            Err(format!("{:.1} % of them are stuck", 100.0 * stuck))
        } else if jumpers < (0.5 * expected_jumpers).floor() {
            Err(format!("only {jumpers} of them jumped"))
        } else {
            Ok(())
        }
    }
}
