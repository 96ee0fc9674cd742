//! One hop, on the ground or in the air, followed by the shortest way out of what it entered.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

use super::{
    footing::{Footing, Stride},
    neighbour::{Contact, Rank},
    planes::{MAX_CONTACTS, Planes},
    walk::{Mover, slope_rise},
};

/// Without snapping, ground that turns away by this many m/s in one hop is left.
const CREST_SPEED: f32 = 0.25;
/// Two contacts of a capsule at rest that differ by less than this, in metres and radians, are one.
const SAME_CONTACT: f32 = 1e-5;
/// An edge is under the feet, if barely, when its normal has this much along up.
const UNDER_FEET: f32 = 0.3;

impl Mover<'_, '_> {
    /// Changes nothing unless there is room. What was in the way is left in `planes`.
    pub(super) fn try_hop(&mut self, hop: Vec3, planes: &mut Planes) -> bool {
        match self.ground {
            Some(ground) => self.hop_on_ground(hop, ground, planes),
            None => self.hop_in_air(hop, planes),
        }
    }

    fn hop_on_ground(&mut self, hop: Vec3, ground: SurfaceHit, planes: &mut Planes) -> bool {
        let (up, start, drift) = (self.body.up, self.offset, self.ground_drift);
        let full = self.stride(ground.point, self.approach);
        // A step may lead under a ceiling, and a drop into a crack.
        let flat = Stride { step_up: 0.0, ..full };
        let strides = [full, flat, Stride { step_down: None, ..flat }];
        let Some((offset, footing)) =
            strides.into_iter().find_map(|stride| self.fit_on_ground(start + hop, stride, planes))
        else {
            return false;
        };
        self.collide(planes);
        let rise_on = |ground: SurfaceHit| slope_rise(self.velocity - drift, ground.normal, up);
        let is_crest = |footing: &Footing| rise_on(ground) - rise_on(footing.ground) > CREST_SPEED;
        let Some(footing) = footing.filter(|footing| self.snaps || !is_crest(footing)) else {
            if !self.snaps {
                self.velocity += up * rise_on(ground);
            }
            (self.offset, self.ground, self.ground_drift) = (offset, None, Vec3::ZERO);
            return true;
        };
        // The contact is measured from the last one, and rounding would keep it from coming to rest.
        let is_same = footing.ground.collider == ground.collider
            && footing.ground.point.abs_diff_eq(ground.point, SAME_CONTACT)
            && footing.ground.normal.abs_diff_eq(ground.normal, SAME_CONTACT);
        if footing.offset == start && is_same {
            return true;
        }
        self.stand_on(footing);
        let moved = self.offset - start;
        let across = moved.reject_from_normalized(up);
        let rise_on = |ground: SurfaceHit| slope_rise(across, ground.normal, up);
        let (before, after) = (rise_on(ground), rise_on(footing.ground));
        let rise = (moved - hop).dot(up);
        self.step_lift += rise - rise.max(before.min(after)).min(before.max(after));
        true
    }

    /// The free place nearest to `target` across up, at the height that the ground gives there.
    /// What was in the way is left in `planes`.
    pub(super) fn fit_on_ground(
        &mut self,
        target: Vec3,
        stride: Stride,
        planes: &mut Planes,
    ) -> Option<(Vec3, Option<Footing>)> {
        let up = self.body.up;
        planes.clear();
        for _ in 0..MAX_CONTACTS {
            let above = target + planes.way_out;
            let footing = self.find_footing(above, stride);
            let place = footing.map_or(above, |footing| footing.offset);
            let Some(contact) = self.deepest(place) else {
                return Some((place, footing));
            };
            // Backing away follows the ground, so a flat ceiling over a ramp is a wall too.
            let normal = contact.surface.normal;
            let floor = footing.map_or(up, |footing| footing.contact_normal);
            let away = (normal - floor * (normal.dot(up) / floor.dot(up).max(0.05)))
                .reject_from_normalized(up);
            if !self.demand(planes, away, contact)
                || planes.way_out.length() > self.longest_way_out()
            {
                return None;
            }
        }
        None
    }

    fn hop_in_air(&mut self, hop: Vec3, planes: &mut Planes) -> bool {
        let target = self.offset + hop;
        let free = self.free_place(target, self.longest_way_out(), planes);
        // Each contact in turn, from where it was met.
        for index in 0..planes.len() {
            let (from, contact) = planes.met(index);
            if from.length() > self.longest_way_out() {
                break;
            }
            let mut walls = Planes::default();
            if let Some(footing) = self.find_landing(target + from, &contact, &mut walls) {
                let normal = footing.ground.normal;
                self.landing_speed = Some((contact.velocity - self.velocity).dot(normal).max(0.0));
                if contact.rank == Rank::Walker {
                    self.record_touch(&contact, normal);
                }
                self.stand_on(footing);
                self.collide(&walls);
                return true;
            }
        }
        self.arrive(free, planes)
    }

    /// Goes to the nearest free place without landing.
    pub(super) fn slide(&mut self, target: Vec3, planes: &mut Planes) -> bool {
        let free = self.free_place(target, self.longest_way_out(), planes);
        self.arrive(free, planes)
    }

    fn arrive(&mut self, free: Option<Vec3>, planes: &Planes) -> bool {
        if let Some(free) = free {
            self.offset = free;
            self.collide(planes);
        }
        free.is_some()
    }

    fn find_landing(
        &mut self,
        place: Vec3,
        contact: &Contact,
        walls: &mut Planes,
    ) -> Option<Footing> {
        let (up, touched) = (self.body.up, contact.surface);
        let velocity = self.velocity - contact.drift;
        // An edge that is barely under the feet holds only a capsule that is moving onto it.
        let onto_edge = touched.normal.dot(up) > UNDER_FEET
            && velocity.reject_from_normalized(up).dot(touched.normal) < 0.0;
        if !self.can_stand || !(self.body.is_walkable(touched.normal) || onto_edge) {
            return None;
        }
        let stride = Stride {
            from: touched.point,
            length: self.approach,
            step_up: 0.0,
            step_down: Some(0.0),
        };
        let before = std::mem::take(&mut self.above_foothold);
        let footing = self.fit_on_ground(place, stride, walls).and_then(|fit| fit.1);
        self.above_foothold = before;
        // The top of something that has got inside the capsule is no place to land.
        let highest = self.approach + self.body.capsule.radius;
        // A straight hop over round ground ends heading away from it, even where the fall does not.
        let bend =
            if self.body.is_walkable(touched.normal) { self.pull_to_come } else { Vec3::ZERO };
        footing.filter(|footing| {
            let normal = footing.ground.normal;
            velocity.dot(normal) + bend.dot(normal).min(0.0) <= 0.0
                && (footing.offset - place).dot(up) <= highest
        })
    }
}
