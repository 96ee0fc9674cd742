//! Finds the ground under a walker's feet.
//!
//! The capsule's lower sphere is let down from step height onto each nearby part, and the highest
//! place that can be stood on sets the walker's height. Everything else is a wall.

use bevy::prelude::*;
use planetwalk_core::{PartHit, SurfaceHit};
use smallvec::SmallVec;

use super::{
    mover::Mover,
    surroundings::{Firmness, SKIN},
};

/// Slack on step heights, in metres, so that a step of exactly the set height is taken.
const STEP_SLACK: f32 = 0.006;
/// Slack on the slope limit, in radians.
const SLOPE_SLACK: f32 = 0.002;

/// Where the walker rests.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    /// The walker's offset when it stands here.
    pub offset: Vec3,
    /// The touching point, with the normal of the surface that is stood on.
    pub ground: SurfaceHit,
    /// From that point to the sphere's centre. On an edge this is not the surface's normal.
    pub contact_normal: Vec3,
}

/// What counts as ground in one short move.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    /// The point that was last stood on. Steps are measured from it.
    pub from: Vec3,
    /// The length of the move.
    pub length: f32,
    pub step_up: f32,
    /// `None` to leave ground that falls away at all.
    pub step_down: Option<f32>,
}

impl Mover<'_, '_, '_, '_> {
    pub(super) fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.outlook.up)
            >= self.slope.cos - SLOPE_SLACK * (self.slope.sin + 0.5 * SLOPE_SLACK)
    }

    /// The footing of a walker straight above or below `offset`.
    pub(super) fn find_footing(&mut self, offset: Vec3, stride: Stride) -> Option<Footing> {
        self.around.gather(&self.outlook, offset);
        let (up, capsule) = (self.outlook.up, self.outlook.capsule);
        let radius = capsule.radius + SKIN;
        let on_slope = stride.length * self.slope.sin / self.slope.cos
            + radius * (1.0 - self.slope.cos)
            + STEP_SLACK;
        let step_up = stride.step_up + STEP_SLACK;

        // All heights are above the point last stood on.
        let center = offset + up * capsule.bottom();
        let center_height = (center - stride.from).dot(up);
        let start_height = step_up.max(on_slope) + radius;
        let start = center + up * (start_height - center_height);
        let lowest = stride
            .step_down
            .map_or(center_height - radius - SKIN, |down| -(down + STEP_SLACK).max(on_slope));
        let reach =
            start_height - if stride.step_down.is_some() { lowest } else { lowest + radius };

        let mut hits: SmallVec<[(PartHit, usize); 32]> = SmallVec::new();
        for (index, obstacle) in self.around.within_reach() {
            let Some(hit) = obstacle.part.cast_sphere(start, radius, -up, reach) else {
                continue;
            };
            let is_new_prop = obstacle.firmness == Firmness::Light
                && Some(obstacle.part.collider) != self.outlook.ground;
            let highest = match (self.is_walkable(hit.normal), is_new_prop) {
                (true, false) => step_up.max(on_slope),
                (true, true) => on_slope,
                (false, false) => step_up,
                (false, true) => STEP_SLACK,
            };
            if hit.distance > 0.0 && (lowest..=highest).contains(&(hit.point - stride.from).dot(up))
            {
                hits.push((hit, index));
            }
        }
        // Where two floors are flush, stay on the same one.
        let rank = |&(hit, index): &(PartHit, usize)| {
            let part = &self.around.obstacles[index].part;
            (
                hit.distance
                    - if Some(part.collider) == self.outlook.ground { part.noise } else { 0.0 },
                part.collider,
            )
        };
        hits.sort_unstable_by(|a, b| {
            rank(a).0.total_cmp(&rank(b).0).then(rank(a).1.cmp(&rank(b).1))
        });

        let tread_limit = stride.from.dot(up) + step_up;
        let mut standable = hits.iter().filter_map(|&(hit, index)| {
            let part = &self.around.obstacles[index].part;
            let surface = if self.is_walkable(hit.normal) && part.is_face_normal(hit.normal) {
                hit.normal
            } else {
                self.surface_normal(hit.point, hit.normal, tread_limit)?
            };
            let drop = center_height - (start_height - hit.distance);
            Some(Footing {
                // Rounding must not make a walker at rest tremble.
                offset: if drop.abs() > part.noise { offset - up * drop } else { offset },
                ground: part.surface_at(hit.point, surface),
                contact_normal: hit.normal,
            })
        });
        let footing = standable.next()?;

        // Rolling down round an edge is for stairs and gaps. Off a cliff, the walker just falls.
        let is_rolling_off =
            !self.is_walkable(footing.contact_normal) && (footing.offset - offset).dot(up) < -1e-3;
        let outward = footing.contact_normal.reject_from_normalized(up);
        let is_next = |next: Footing| {
            (footing.ground.point - next.ground.point).dot(up) > 0.02
                || next.contact_normal.dot(outward) < 0.0
        };
        (!is_rolling_off || standable.any(is_next)).then_some(footing)
    }

    /// The normal of the surface that a sphere touching `point` would stand on, if any: the face
    /// itself, or a tread behind an edge or a bevel that is no higher along up than `tread_limit`.
    pub(super) fn surface_normal(
        &self,
        point: Vec3,
        normal: Vec3,
        tread_limit: f32,
    ) -> Option<Vec3> {
        let up = self.outlook.up;
        let face = self.is_walkable(normal).then_some(normal);
        let outward = normal.reject_from_normalized(up);
        if outward.length() < 0.02 {
            return face;
        }
        let inset = 0.05 * self.outlook.capsule.radius;
        let headroom = (tread_limit - point.dot(up)).max(0.0);
        let tread = |inward: f32, above: f32, below: f32| {
            let start = point - outward.normalize() * inward + up * above;
            let hit = self.around.cast_ray(start, -up, above + below)?;
            (hit.distance > 0.0 && self.is_walkable(hit.normal)).then_some(hit.normal)
        };
        let slope_rise = inset * self.slope.sin / self.slope.cos + STEP_SLACK;
        let behind_edge = tread(inset, slope_rise, slope_rise);
        match face {
            Some(face) => behind_edge.filter(|tread| (*tread - face).dot(up) > 0.01).or(Some(face)),
            None => behind_edge.or_else(|| {
                let run = headroom * normal.dot(up) / outward.length();
                tread(inset + run, headroom, 0.0)
            }),
        }
    }
}
