//! Feels for the ground.
//!
//! The rays start from the level pose. Cast from the tilted one, they would move with their own
//! result, and rock a body on a ridge for ever.

use bevy::prelude::*;
use planetwalk_core::{Solids, SurfaceHit};

use crate::{SlopeAlign, SlopeProbe, stance::Stance};

/// Probes allow for ground that rises or falls by this much for each metre from the middle.
const STEEPEST: f32 = 1.75;
/// A surface whose normal has less than this along up is a wall.
const WALL: f32 = 0.2;
/// How often the way to a doubtful hit is halved in search of a cliff.
const HALVINGS: u8 = 3;

pub(crate) struct Prober<'p, 'w, 's> {
    solids: &'p Solids<'w, 's>,
    settings: &'p SlopeAlign,
    stance: &'p Stance,
    up: Dir3,
    /// No ray starts higher above the feet than this.
    ceiling: f32,
    pub rays: u32,
}

/// A place on the ground, and its normal.
type Ground = (Vec3, Vec3);

impl<'p, 'w, 's> Prober<'p, 'w, 's> {
    pub fn new(solids: &'p Solids<'w, 's>, settings: &'p SlopeAlign, stance: &'p Stance) -> Self {
        let up = (stance.heading * Dir3::Y).fast_renormalize();
        Self { solids, settings, stance, up, ceiling: f32::INFINITY, rays: 0 }
    }

    /// Casts the model's probes. Returns the ground under its middle, which tells a slope from a
    /// cliff.
    pub fn probe(&mut self, probes: &mut Vec<SlopeProbe>) -> Option<SurfaceHit> {
        let Stance { heading, scale, feet, .. } = *self.stance;
        let places = self.settings.probes.places();
        let offset = |place: &Vec2| heading * vec3(place.x * scale.x, 0.0, -place.y * scale.y);
        let furthest = places.iter().map(|place| offset(place).length()).reduce(f32::max)?;
        let middle = self.cast(Vec3::ZERO);
        let anchor = middle.hit.map_or((feet, *self.up), |hit| (hit.point, hit.normal));
        if furthest > 0.0 {
            let above = Ray3d::new(anchor.0 + self.up * (0.05 * furthest), self.up);
            let roof = self.cast_ray(above, self.span(furthest));
            self.ceiling =
                roof.map_or(f32::INFINITY, |roof| 0.95 * (roof.point - feet).dot(*self.up));
        }
        for place in &places {
            let mut probe = if *place == Vec2::ZERO { middle } else { self.cast(offset(place)) };
            probe.hit =
                probe.hit.filter(|hit| self.connects(anchor, (hit.point, hit.normal), HALVINGS));
            probes.push(probe);
        }
        middle.hit
    }

    fn span(&self, distance: f32) -> f32 {
        self.settings.reach + STEEPEST * distance
    }

    fn cast_ray(&mut self, ray: Ray3d, reach: f32) -> Option<SurfaceHit> {
        self.rays += 1;
        self.solids.cast_ray(ray, reach, &self.stance.filter)
    }

    fn cast(&mut self, offset: Vec3) -> SlopeProbe {
        let below = self.span(offset.length());
        let above = below.min(self.ceiling).max(0.0);
        let ray = Ray3d::new(self.stance.feet + offset + self.up * above, -self.up);
        let hit = self.cast_ray(ray, above + below);
        SlopeProbe {
            from: ray.origin,
            to: ray.get_point(above + below),
            hit: hit.filter(|hit| hit.point != ray.origin && hit.normal.dot(*self.up) > WALL),
        }
    }

    /// Whether slopes and steps lead from one place to the other.
    fn connects(&mut self, from: Ground, to: Ground, halvings: u8) -> bool {
        // Over a ridge or a valley, the two ends' planes disagree on which end is the higher.
        let [a, b] =
            [from.1, to.1].map(|normal| (to.0 - from.0).dot(normal) / normal.dot(*self.up));
        if a * b <= 0.0 || a.abs().min(b.abs()) <= self.settings.step_height {
            return true;
        }
        let offset = (from.0.midpoint(to.0) - self.stance.feet).reject_from_normalized(*self.up);
        let Some(between) = (halvings > 0).then(|| self.cast(offset).hit).flatten() else {
            return false;
        };
        let between = (between.point, between.normal);
        self.connects(from, between, halvings - 1) && self.connects(between, to, halvings - 1)
    }
}
