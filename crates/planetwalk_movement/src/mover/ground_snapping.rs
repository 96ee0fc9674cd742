//! Finds the ground under the capsule.
//!
//! Its lower sphere is let down from step height onto each nearby part, and the highest place that
//! can be stood on sets its height. Everything else is a wall.
//!
//! A contact that is too steep to stand on is a step if the obstacle ends below step height and leaves
//! room for a foot: a stair, but also a strip, a log or a ridge. Heights count from the last place
//! that had a tread, so no run of such obstacles leads up a cliff.

use bevy::prelude::*;
use planetwalk_collision::{CastHit, SurfaceHit};
use smallvec::SmallVec;

use super::{
    body::SKIN,
    neighbour::{Neighbour, Rank},
    walk::Mover,
};

/// Slack on step heights, in metres, so that a step of exactly the set height is taken.
const STEP_SLACK: f32 = 0.006;
/// The least depth of a tread in metres, and as a share of the step height for small walkers.
const TREAD_DEPTH: f32 = 0.19;
const TREAD_SHARE: f32 = 0.55;
/// A tread is looked for this share of the radius behind an edge.
const INSET: f32 = 0.05;

/// Where the capsule rests.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    /// The capsule's offset when it stands here.
    pub offset: Vec3,
    /// The touching point, with the normal of the surface that is stood on.
    pub ground: SurfaceHit,
    /// From that point to the sphere's centre. On an edge this is not the surface's normal.
    pub contact_normal: Vec3,
    above_foothold: f32,
    drift: Vec3,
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

/// What a sphere that touches a part stands on.
enum Tread {
    /// A surface with this normal.
    Foothold(Vec3),
    /// The side of something low, which it is passing over.
    Hurdle,
}

impl Mover<'_, '_> {
    pub(super) fn stride(&self, from: Vec3, length: f32) -> Stride {
        let step_up = (self.body.step_up() - self.above_foothold).max(0.0);
        Stride { from, length, step_up, step_down: self.snaps.then_some(self.body.step_down()) }
    }

    pub(super) fn stand_on(&mut self, footing: Footing) {
        let up = self.body.up;
        self.offset = footing.offset;
        self.ground = Some(footing.ground);
        self.above_foothold = footing.above_foothold;
        self.ground_drift = footing.drift;
        self.velocity = self.velocity.reject_from_normalized(up) + up * footing.drift.dot(up);
    }

    /// The footing of the capsule straight above or below `offset`.
    pub(super) fn find_footing(&mut self, offset: Vec3, stride: Stride) -> Option<Footing> {
        self.nearby.gather(&self.body, offset);
        self.search_footing(offset, stride, false)
    }

    /// Unless it `is_thorough`, it looks no lower than plain ground that it has found.
    fn search_footing(
        &mut self,
        offset: Vec3,
        stride: Stride,
        is_thorough: bool,
    ) -> Option<Footing> {
        let (body, up) = (self.body, self.body.up);
        let radius = body.capsule.radius + SKIN;
        let on_slope = body.rise_over(stride.length) + radius * (1.0 - body.slope.cos) + STEP_SLACK;
        let step_up = stride.step_up + STEP_SLACK;

        // All heights are above the point last stood on.
        let center = offset + up * body.capsule.bottom();
        let center_height = (center - stride.from).dot(up);
        let start_height = step_up.max(on_slope) + radius;
        let start = center + up * (start_height - center_height);
        let lowest = stride
            .step_down
            .map_or(center_height - radius - SKIN, |down| -(down + STEP_SLACK).max(on_slope));
        let full_reach =
            start_height - if stride.step_down.is_some() { lowest } else { lowest + radius };

        let stood_on = self.ground.map(|ground| ground.collider);
        let mut hits: SmallVec<[(f32, CastHit, usize); 16]> = SmallVec::new();
        let mut to_plain = f32::INFINITY;
        for (index, obstacle) in self.nearby.ground_first().filter(|it| it.1.padding <= 0.0) {
            let part = &obstacle.part;
            let reach = full_reach.min(to_plain + 2.0 * part.noise);
            let Some(hit) = part.cast_sphere(start, radius, -up, reach) else {
                continue;
            };
            let is_stood_on = Some(part.collider) == stood_on;
            let is_step = is_stood_on || self.nearby.neighbours()[obstacle.neighbour].is_step;
            let highest = match (body.is_walkable(hit.normal), is_step) {
                (true, true) => step_up.max(on_slope),
                (true, false) => on_slope,
                (false, true) => step_up,
                (false, false) => STEP_SLACK,
            };
            if hit.distance > 0.0
                && (lowest..=highest).contains(&(hit.point - stride.from).dot(up))
                && !self.nearby.is_waived(part.collider, hit.normal)
            {
                // Where two floors are flush, stay on the same one.
                hits.push((hit.distance - if is_stood_on { part.noise } else { 0.0 }, hit, index));
                if !is_thorough && body.is_walkable(hit.normal) {
                    to_plain = to_plain.min(hit.distance);
                }
            }
        }
        hits.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.2.cmp(&b.2)));

        let mut standable = hits.iter().filter_map(|&(_, hit, index)| {
            let height = (hit.point - stride.from).dot(up);
            let (normal, above_foothold) = match self.tread(&hit, index, step_up - height)? {
                Tread::Foothold(normal) => (normal, 0.0),
                Tread::Hurdle => (up, (self.above_foothold + height).max(0.0)),
            };
            let drop = center_height - (start_height - hit.distance);
            let contact = self.nearby.contact(index, hit.point, normal, 0.0);
            // Rounding must not make a capsule at rest tremble.
            let is_off = drop.abs() > self.nearby.obstacle(index).part.noise;
            Some(Footing {
                offset: if is_off { offset - up * drop } else { offset },
                ground: contact.surface,
                contact_normal: hit.normal,
                above_foothold,
                drift: contact.drift,
            })
        });
        let footing = standable.next()?;

        // Rolling down round an edge is for stairs and gaps. Off a cliff, the capsule just falls.
        let is_rolling_off =
            !body.is_walkable(footing.contact_normal) && (footing.offset - offset).dot(up) < -1e-3;
        let outward = footing.contact_normal.reject_from_normalized(up);
        let is_next = |next: Footing| {
            (footing.ground.point - next.ground.point).dot(up) > 0.02
                || next.contact_normal.dot(outward) < 0.0
        };
        if !is_rolling_off || standable.any(is_next) {
            return Some(footing);
        }
        to_plain.is_finite().then(|| self.search_footing(offset, stride, true))?
    }

    /// What a sphere stands on at `hit`, if anything. A step may rise `headroom` above that.
    fn tread(&mut self, hit: &CastHit, obstacle: usize, headroom: f32) -> Option<Tread> {
        let (body, up, CastHit { point, normal, .. }) = (self.body, self.body.up, *hit);
        let obstacle = self.nearby.obstacle(obstacle);
        let is_walkable = body.is_walkable(normal);
        if self.nearby.neighbours()[obstacle.neighbour].rank == Rank::Walker {
            // A head is no slope, though its collider is round.
            return is_walkable.then_some(Tread::Foothold(up));
        }
        let outward = normal.reject_from_normalized(up);
        if outward.length() < 0.02 || (is_walkable && obstacle.part.is_face_normal(normal)) {
            return is_walkable.then_some(Tread::Foothold(normal));
        }

        let (inward, inset) = (-outward.normalize(), INSET * body.capsule.radius);
        let level = |hit: CastHit| {
            (hit.distance > 0.0 && body.is_walkable(hit.normal)).then_some(hit.normal)
        };
        let rise = body.rise_over(inset) + STEP_SLACK;
        let above_edge = point + inward * inset + up * rise;
        let behind_edge = self.nearby.cast_short_ray(above_edge, -up, 2.0 * rise).and_then(level);
        if is_walkable {
            let flatter = behind_edge.filter(|tread| (*tread - normal).dot(up) > 0.01);
            return Some(Tread::Foothold(flatter.unwrap_or(normal)));
        }

        // How far in the surface would reach step height, if it went on as steeply.
        let headroom = headroom.max(0.0);
        let run = behind_edge.map_or(headroom * normal.dot(up) / outward.length(), |_| 0.0);
        let depth = (TREAD_SHARE * body.step_up()).min(TREAD_DEPTH).max(run + 2.0 * inset);
        let top = point + up * headroom;
        let is_solid = |it: &Neighbour| it.rank != Rank::Walker;
        let beyond = self.nearby.cast_ray(&body, (top, inward, depth), is_solid);
        if beyond.is_some_and(|hit| level(hit).is_none()) {
            return None;
        }
        let behind_bevel = || {
            let down = (top + inward * (inset + run), -up, headroom);
            self.nearby.cast_ray(&body, down, is_solid).and_then(level)
        };
        Some(behind_edge.or_else(behind_bevel).map_or(Tread::Hurdle, Tread::Foothold))
    }
}
