//! One hop, on the ground or in the air, followed by the shortest way out of what it entered.

use bevy::prelude::*;
use planetwalk_core::SurfaceHit;

use super::{
    footing::{Footing, Stride},
    forces::slope_rise,
    mover::{HOP, MAX_CONTACTS, Mover},
    planes::Planes,
};

/// Without snapping, ground that turns away by this many m/s in one hop is left.
const CREST_SPEED: f32 = 0.25;
/// Two contacts of a walker at rest that differ by less than this, in metres and radians, are one.
const SAME_CONTACT: f32 = 1e-5;

impl Mover<'_, '_, '_, '_> {
    pub fn hop_on_ground(&mut self, hop: Vec3, ground: SurfaceHit) {
        let (up, start) = (self.outlook.up, self.offset);
        let full = self.stride(ground.point, hop.length());
        // A step may lead under a ceiling, and a drop into a crack.
        let flat = Stride { step_up: 0.0, ..full };
        let strides = [full, flat, Stride { step_down: None, ..flat }];
        let mut planes = Planes::default();
        let Some((offset, footing)) = strides
            .into_iter()
            .find_map(|stride| self.fit_on_ground(start + hop, stride, &mut planes))
        else {
            return self.stop(start + hop);
        };
        self.collide(&planes);
        let rise_on = |ground: SurfaceHit| slope_rise(self.velocity, ground.normal, up);
        let is_crest = |footing: &Footing| rise_on(ground) - rise_on(footing.ground) > CREST_SPEED;
        let Some(footing) = footing.filter(|footing| self.snapping || !is_crest(footing)) else {
            self.offset = offset;
            self.ground = None;
            if !self.snapping {
                self.velocity += up * slope_rise(self.velocity, ground.normal, up);
            }
            return;
        };
        // The contact is measured from the last one, and rounding would keep it from coming to rest.
        let is_same = footing.ground.collider == ground.collider
            && footing.ground.point.abs_diff_eq(ground.point, SAME_CONTACT)
            && footing.ground.normal.abs_diff_eq(ground.normal, SAME_CONTACT);
        if footing.offset == start && is_same {
            return;
        }
        self.stand_on(footing);
        let moved = self.offset - start;
        let across = moved.reject_from_normalized(up);
        let rise_on = |ground: SurfaceHit| slope_rise(across, ground.normal, up);
        let (before, after) = (rise_on(ground), rise_on(footing.ground));
        self.step_lift += moved.dot(up) - moved.dot(up).clamp(before.min(after), before.max(after));
    }

    /// The free place nearest to `target` across up, at the height that the ground gives there.
    /// What was in the way is left in `planes`.
    pub fn fit_on_ground(
        &mut self,
        target: Vec3,
        stride: Stride,
        planes: &mut Planes,
    ) -> Option<(Vec3, Option<Footing>)> {
        let up = self.outlook.up;
        planes.clear();
        for _ in 0..MAX_CONTACTS {
            let above = target + planes.way_out;
            let footing = self.find_footing(above, stride);
            let place = footing.map_or(above, |footing| footing.offset);
            let Some(contact) = self.around.deepest(&self.outlook, place, |_| true) else {
                return Some((place, footing));
            };
            // Backing away follows the ground, so a flat ceiling over a ramp is a wall too.
            let normal = contact.surface.normal;
            let floor = footing.map_or(up, |footing| footing.contact_normal);
            let away = (normal - floor * (normal.dot(up) / floor.dot(up).max(0.05)))
                .reject_from_normalized(up);
            let gain = Some(away.length()).filter(|&gain| gain > 0.01)?;
            planes.add(away / gain, contact.depth / gain, contact);
            if planes.way_out.length() > stride.length + HOP * self.outlook.capsule.radius {
                return None;
            }
        }
        None
    }

    pub fn hop_in_air(&mut self, hop: Vec3) {
        let target = self.offset + hop;
        let mut planes = Planes::default();
        for _ in 0..MAX_CONTACTS {
            let place = target + planes.way_out;
            let Some(contact) = self.around.deepest(&self.outlook, place, |_| true) else {
                self.offset = place;
                return self.collide(&planes);
            };
            if let Some(footing) = self.find_landing(place, contact.surface, hop.length()) {
                self.landing_velocity = Some(self.velocity);
                self.stand_on(footing);
                self.velocity = self.velocity.reject_from_normalized(self.outlook.up);
                return;
            }
            planes.add(contact.surface.normal, contact.depth, contact);
            if planes.way_out.length() > hop.length() + HOP * self.outlook.capsule.radius {
                break;
            }
        }
        self.stop(target);
        self.wedged = true;
    }

    fn find_landing(&mut self, place: Vec3, touched: SurfaceHit, length: f32) -> Option<Footing> {
        let up = self.outlook.up;
        // An edge that is barely under the feet holds only a walker that is moving onto it.
        let onto_edge = touched.normal.dot(up) > 0.3
            && self.velocity.reject_from_normalized(up).dot(touched.normal) < 0.0;
        if !self.can_stand || !(self.is_walkable(touched.normal) || onto_edge) {
            return None;
        }
        let surface = self.surface_normal(touched.point, touched.normal, touched.point.dot(up))?;
        if self.velocity.dot(surface) > 0.0 {
            return None;
        }
        let stride = Stride { from: touched.point, length, step_up: 0.0, step_down: Some(0.0) };
        self.fit_on_ground(place, stride, &mut default())?.1
    }
}
