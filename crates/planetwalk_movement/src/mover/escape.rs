//! Frees a capsule that begins the tick stuck inside a collider, as after a spawn or a teleport.
//!
//! 1. Depenetrate it, with no limit on the distance.
//! 2. If that fails and the capsule is buried, search straight up for a free position.
//! 3. Reject the result if the path there crosses any collider that the capsule wasn't already inside.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    collider_info::{ColliderInfo, Priority},
    state::Mover,
    tolerances::{SKIN, STUCK_DEPTH},
};

/// How far above a buried capsule a free position is searched for, as a multiple of the capsule's height.
const BURIED_SEARCH_HEIGHTS: f32 = 4.0;

impl Mover<'_, '_> {
    /// Moves the capsule out of the colliders that it began the tick inside, and returns whether it did. Light bodies
    /// and other walkers are ignored.
    pub(super) fn try_escape(&mut self) -> bool {
        let saved = (self.nearby.tick_fraction, self.nearby.min_priority);
        (self.nearby.tick_fraction, self.nearby.min_priority) = (0.0, Priority::Heavy);
        let free = self.find_escape();
        (self.nearby.tick_fraction, self.nearby.min_priority) = saved;
        if let Some(free) = free {
            (self.offset, self.nearby.start, self.ground) = (free, free, None);
            self.nearby.invalidate();
        }
        free.is_some()
    }

    /// The free position to escape to, or `None` if the capsule isn't stuck or can't get out.
    fn find_escape(&mut self) -> Option<Vec3> {
        let (start, body) = (self.offset, self.body);
        let depth =
            Some(self.deepest_overlap(start)?.depth).filter(|depth| *depth > STUCK_DEPTH)?;
        let is_inside =
            |part| body.closest_point(part, start).distance < body.capsule.radius - SKIN;
        let parts = self.nearby.candidates().map(|(_, obstacle)| &obstacle.part);
        let stuck_in: SmallVec<[Entity; 4]> =
            parts.filter(|part| is_inside(part)).map(|part| part.collider).collect();

        let free = self.depenetrate(start, f32::INFINITY, &mut default()).or_else(|| {
            // Depenetration fails among tiles or voxels, where the shortest push out of one leads into the next.
            let heights = if depth > body.capsule.radius { BURIED_SEARCH_HEIGHTS } else { 0.0 };
            let spacing = body.max_substep_length();
            let samples = (heights * body.capsule.height / spacing).min(u8::MAX.into());
            let mut above =
                (1..=samples as u8).map(|sample| start + body.up * (f32::from(sample) * spacing));
            above.find(|offset| self.deepest_overlap(*offset).is_none())
        })?;
        let (direction, distance) = (free - start).normalize_and_length();
        let center = start + body.up * body.capsule.middle();
        let is_other = |it: &ColliderInfo| !stuck_in.contains(&it.solid.entity);
        let crossed = self.nearby.cast_ray(&body, center, direction, distance, is_other);
        crossed.is_none().then_some(free)
    }
}
