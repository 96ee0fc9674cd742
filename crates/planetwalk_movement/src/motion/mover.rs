//! Moves one walker in short hops, each followed by the shortest way out of what it entered.

use avian3d::character_controller::move_and_slide::project_velocity;
use bevy::prelude::*;
use planetwalk_core::{Census, SurfaceHit};
use smallvec::SmallVec;

use super::{
    SubjectItem,
    footing::{Footing, Stride},
    forces::slope_rise,
    planes::Planes,
    surroundings::{Contact, Firmness, Outlook, SKIN, Surroundings},
};
use crate::{Walker, WalkerState, shape::Capsule};

/// A hop is at most this share of the radius, so nothing can get through to the capsule's core.
const HOP: f32 = 0.5;
/// Near obstacles this limits the speed, to 2.4 km/s for the default walker at 64 Hz.
const MAX_HOPS: f32 = 256.0;
/// How many overlaps are taken on in one hop before it is given up.
const MAX_CONTACTS: usize = 8;
/// Without snapping, ground that turns away by this many m/s in one hop is left.
const CREST_SPEED: f32 = 0.25;
/// Two contacts of a walker at rest that differ by less than this, in metres and radians, are one.
const SAME_CONTACT: f32 = 1e-5;

/// One walker's move. Places are offsets from where it began, in its carrier's frame.
pub(super) struct Mover<'m, 'a, 'w, 's> {
    pub(super) around: &'m mut Surroundings<'a, 'w, 's>,
    pub(super) outlook: Outlook,
    pub(super) walker: &'m Walker,
    /// The steepest slope that it stands on.
    pub(super) slope: Rot2,
    frame_velocity: Vec3,
    pub can_stand: bool,
    pub snapping: bool,
    pub offset: Vec3,
    pub velocity: Vec3,
    ground: Option<SurfaceHit>,
    wall: Option<SurfaceHit>,
    ceiling: Option<SurfaceHit>,
    /// The velocity with which it came down, if it did.
    pub landing_velocity: Option<Vec3>,
    /// Held up by slopes that are each too steep to stand on.
    pub wedged: bool,
    pub step_lift: f32,
    /// The impulse given to each body that it pushes.
    pushed: SmallVec<[(Entity, Vec3); 2]>,
    push_limit: f32,
    /// What stopped the latest hop.
    blockers: SmallVec<[Dir3; 8]>,
}

impl<'m, 'a, 'w, 's> Mover<'m, 'a, 'w, 's> {
    /// `after_step` is for the correction after being carried, when other walkers are not yet in
    /// their final places.
    pub fn new(
        around: &'m mut Surroundings<'a, 'w, 's>,
        subject: &'m SubjectItem<'_, '_>,
        state: &WalkerState,
        census: &Census,
        after_step: bool,
    ) -> Self {
        around.forget();
        let walker = subject.walker;
        let (standing, slope) = (subject.shape.standing, Rot2::radians(walker.max_slope));
        let outlook = Outlook {
            origin: state.position,
            up: state.up(),
            capsule: subject.shape.capsule(state.crouching),
            standing,
            step_reach: walker
                .step_height
                .max(walker.snap_distance)
                .max(HOP * standing.radius * slope.sin / slope.cos),
            filter: subject.filter().narrowed(census),
            mass: subject.mass(),
            ground: state.ground.map(|ground| ground.collider),
            firm_only: after_step,
        };
        Self {
            around,
            outlook,
            walker,
            slope,
            frame_velocity: state.carrier.map_or(Vec3::ZERO, |carrier| carrier.velocity),
            can_stand: true,
            snapping: true,
            offset: Vec3::ZERO,
            velocity: state.velocity,
            ground: state.ground,
            wall: state.wall.filter(|_| after_step),
            ceiling: state.ceiling.filter(|_| after_step),
            landing_velocity: None,
            wedged: false,
            step_lift: 0.0,
            pushed: SmallVec::new(),
            push_limit: 0.0,
            blockers: SmallVec::new(),
        }
    }

    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    pub fn pushes(&self) -> impl Iterator<Item = (Entity, Vec3)> {
        self.pushed.iter().copied()
    }

    pub fn set_capsule(&mut self, capsule: Capsule) {
        self.outlook.capsule = capsule;
    }

    pub fn has_room_for(&mut self, capsule: Capsule) -> bool {
        self.around.gather(&self.outlook, self.offset);
        let outlook = Outlook { capsule, ..self.outlook };
        self.around
            .deepest(&outlook, self.offset, |_| true)
            .is_none_or(|contact| contact.depth < SKIN)
    }

    /// Hands the walker's new place and contacts to its state.
    pub fn write_place(&self, state: &mut WalkerState) {
        state.displace(self.offset);
        [state.ground, state.wall, state.ceiling] = [self.ground, self.wall, self.ceiling];
        for contact in
            [&mut state.ground, &mut state.wall, &mut state.ceiling].into_iter().flatten()
        {
            contact.point -= self.offset;
        }
    }

    /// Leaves whatever the walker is inside. Crushed, it stays out of static things at least.
    pub fn get_free(&mut self) {
        if !self.try_to_get_free() {
            self.offset = self.escape(|_| true).0;
            self.offset = self.escape(|firmness| firmness == Firmness::Static).0;
        }
    }

    /// Changes nothing unless it succeeds.
    fn try_to_get_free(&mut self) -> bool {
        if self.around.deepest(&self.outlook, self.offset, |_| true).is_none() {
            return true;
        }
        if let Some(ground) = self.ground
            && let Some((_, Some(footing))) =
                self.fit_on_ground(self.offset, self.stride(ground.point, 0.0), &mut default())
        {
            self.stand_on(footing);
            return true;
        }
        let (offset, is_free) = self.escape(|_| true);
        if is_free {
            self.offset = offset;
        }
        is_free
    }

    /// The nearest free place, or the best one found and `false`.
    fn escape(&mut self, counts: fn(Firmness) -> bool) -> (Vec3, bool) {
        let mut planes = Planes::default();
        let mut best = (f32::INFINITY, self.offset);
        for _ in 0..2 * MAX_CONTACTS {
            let place = self.offset + planes.way_out;
            let Some(contact) = self.around.deepest(&self.outlook, place, counts) else {
                return (place, true);
            };
            if contact.depth < best.0 {
                best = (contact.depth, place);
            }
            planes.add(contact.surface.normal, contact.depth, contact);
        }
        (best.1, best.0 < SKIN)
    }

    /// Swings the capsule about its origin to a new up, unless there is no room for that.
    pub fn turn_to(&mut self, up: Vec3) -> bool {
        let before = std::mem::replace(&mut self.outlook.up, up);
        let swing = before.distance(up) * 0.5 * self.outlook.standing.height;
        let (offset, ground) = (self.offset, self.ground);
        let fits = swing < SKIN
            || (self.try_to_get_free()
                && self.offset.distance(offset) <= 2.0 * swing + HOP * self.outlook.capsule.radius);
        if !fits {
            (self.outlook.up, self.offset, self.ground) = (before, offset, ground);
        }
        fits
    }

    /// Moves for `seconds`, accelerating by `pull` while in the air. Returns the velocity achieved.
    pub fn travel(&mut self, pull: Vec3, seconds: f32) -> Vec3 {
        self.push_limit = self.walker.push_force * seconds;
        let start = self.offset;
        // Half before and half after makes a parabola exact at any tick rate.
        let half_pull = pull * (0.5 * seconds);
        if self.ground.is_none() {
            self.velocity += half_pull;
        }

        let path = self.velocity * seconds;
        let hops = (path.length() / (HOP * self.outlook.capsule.radius)).ceil().max(1.0);
        if hops > 2.0 && self.ground.is_none() && self.is_clear(path) {
            self.offset += path;
        } else {
            for _ in 0..hops.min(MAX_HOPS) as u32 {
                let hop = self.velocity * (seconds / hops);
                match self.ground {
                    Some(ground) => self.hop_on_ground(hop, ground),
                    None => self.hop_in_air(hop),
                }
            }
        }

        let up = self.outlook.up;
        let covered = (self.offset - start) / seconds;
        if let Some(ground) = self.ground {
            // Rounding aside, only a wall makes the two differ.
            let across = if self.wall.is_some() {
                covered.reject_from_normalized(up)
            } else {
                self.velocity
            };
            return across + up * slope_rise(across, ground.normal, up);
        }
        self.velocity = project_velocity(self.velocity + half_pull, &self.blockers);
        if self.blockers.len() > 1 {
            self.wedged = project_velocity(-up, &self.blockers).length() < self.slope.sin;
        }
        if self.pushed.is_empty() { self.velocity } else { covered }
    }

    fn is_clear(&self, path: Vec3) -> bool {
        let Outlook { origin, standing, filter, .. } = self.outlook;
        let half_size = 0.5 * path.abs() + standing.height + standing.feet.abs();
        let mut is_clear = true;
        let solids = &self.around.scene.solids;
        solids.for_each_part(
            origin,
            self.offset + 0.5 * path,
            half_size,
            &filter,
            default(),
            |_| is_clear = false,
        );
        is_clear
    }

    fn stride(&self, from: Vec3, length: f32) -> Stride {
        let step_down = self.snapping.then_some(self.walker.snap_distance);
        Stride { from, length, step_up: self.walker.step_height, step_down }
    }

    fn stand_on(&mut self, footing: Footing) {
        self.offset = footing.offset;
        self.ground = Some(footing.ground);
        self.outlook.ground = Some(footing.ground.collider);
    }

    fn hop_on_ground(&mut self, hop: Vec3, ground: SurfaceHit) {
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
    fn fit_on_ground(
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

    fn hop_in_air(&mut self, hop: Vec3) {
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

    /// Gives up a hop to `target` for which no free place was found.
    fn stop(&mut self, target: Vec3) {
        if let Some(contact) = self.around.deepest(&self.outlook, target, |_| true) {
            self.note(contact.surface);
            self.wall.get_or_insert(contact.surface);
        }
        self.velocity = Vec3::ZERO;
        self.blockers.clear();
    }

    fn note(&mut self, surface: SurfaceHit) {
        let is_overhead = surface.normal.dot(self.outlook.up) < -0.5;
        *if is_overhead { &mut self.ceiling } else { &mut self.wall } = Some(surface);
    }

    /// Takes from the velocity what the planes don't allow.
    fn collide(&mut self, planes: &Planes) {
        let up = self.outlook.up;
        self.blockers.clear();
        for (normal, contact) in planes.active() {
            self.note(contact.surface);
            if self.ground.is_some() {
                self.wall.get_or_insert(contact.surface);
            }
            let giving_way = self.push(normal, contact);
            if giving_way > 0.0 {
                self.velocity += normal * (-self.velocity.dot(normal) - giving_way).max(0.0);
                continue;
            }
            self.blockers.extend(Dir3::new(normal));
            // Running into steep ground must not throw the walker up it.
            if self.can_stand
                && normal.dot(up) > 0.0
                && let Some(away) = normal.reject_from_normalized(up).try_normalize()
            {
                self.velocity -= away * self.velocity.dot(away).min(0.0);
            }
        }
        if !self.blockers.is_empty() {
            self.velocity = project_velocity(self.velocity, &self.blockers);
        }
    }

    /// Pushes the contact's body if it is dynamic, and returns how fast it then gives way.
    fn push(&mut self, normal: Vec3, contact: &Contact) -> f32 {
        let entity = contact.surface.body;
        let Some(body) = self.around.scene.bodies.get(entity) else {
            return 0.0;
        };
        let point = self.outlook.origin + contact.surface.point;
        // Spin counts only along the surface's own normal: a rolling ball is no faster for it.
        let spinning = (body.velocity_at(point) - body.velocity).dot(contact.surface.normal);
        let retreat = (self.frame_velocity - body.velocity).dot(normal) - spinning;
        if !body.mass.is_finite() {
            // Ground that spins differs a little in velocity from point to point.
            return if retreat > 0.5 { retreat } else { 0.0 };
        }
        let given = self
            .pushed
            .iter()
            .find(|(pushed, _)| *pushed == entity)
            .map(|(_, impulse)| impulse.length());
        let impulse = given.unwrap_or_else(|| {
            let impulse =
                (body.mass * (-self.velocity.dot(normal) - retreat)).clamp(0.0, self.push_limit);
            self.pushed.push((entity, -normal * impulse));
            impulse
        });
        retreat + impulse / body.mass
    }
}
