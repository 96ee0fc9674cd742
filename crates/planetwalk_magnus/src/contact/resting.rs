//! Decides when a ball on the ground is left to avian's solver.
//!
//! Avian can hold a pile and put it to sleep, but it doesn't bounce what is slow, and knows no
//! `BallSurface`. So it gets a ball only when that lies still or leans on something, and never in a tick in
//! which that ball is hit.

use bevy::prelude::*;
use planetwalk_collision::QueryRegion;

use crate::{
    bounce::{GROUND, Materials, StruckSurface},
    flight::{CREEPING, HEARD_SPEED, SETTLING_SPEED},
    integrate::Medium,
    leg::Leg,
    motion::Motion,
    sweep::{BallWorld, Projectile},
};

/// A ball this near to a surface, in metres, still lies on it.
const RESTING_GAP: f32 = 0.005;
/// Avian's contacts hold only while a ball rolls less than this many radians in a tick.
const RESTING_TURN: f32 = 0.4;
/// Slower than this, in m/s, a ball has stopped.
const STOPPED: f32 = 0.01;
/// A hit is looked for this many ticks ahead, so that avian never sees one first.
const FORESIGHT: f32 = 1.25;
/// Two surfaces whose normals have less than this cosine between them form a corner.
const CORNER: f32 = 0.95;

/// One ball as a tick of `seconds` begins.
#[derive(Clone, Copy)]
pub(crate) struct Lying<'l, 'w, 's> {
    pub scene: &'l BallWorld<'w, 's>,
    pub materials: &'l Materials<'w, 's>,
    pub projectile: Projectile<'l>,
    pub motion: Motion,
    pub seconds: f32,
}

impl Lying<'_, '_, '_> {
    /// What it lies on, if avian is to have it. With `needs_solver` avian has it whenever it can.
    pub fn support(&self, needs_solver: bool) -> Option<StruckSurface> {
        let Self { scene, projectile, motion, seconds, .. } = *self;
        let reach = projectile.build.radius + RESTING_GAP;
        let (surface, part) = scene.nearest(motion.position, reach, &projectile.filter)?;
        let body = scene.bodies.get(surface.body)?;
        let support = self.materials.obstacle(&projectile.build, &surface, &body, None, 0.0);
        let is_lying = support.approach(&motion).abs() < SETTLING_SPEED
            && turns_slowly(&support, &projectile, &motion, seconds)
            && part.has_stable_avian_contacts();
        if needs_solver || !is_lying {
            return is_lying.then_some(support);
        }
        let medium = || scene.medium(&mut { projectile }, &motion, 0.0, seconds);
        let speed = motion.velocity.distance(support.surface_velocity());
        // Avian makes no contact across a gap for a body at rest, and would let it fall for a tick.
        let is_seated = surface.point.distance(motion.position) < projectile.build.radius;
        let is_slow = speed < SETTLING_SPEED;
        let stays = support.outweighs(&projectile.build) < GROUND
            || (is_seated
                && is_slow
                && is_at_rest(&support, (&projectile, &motion), &medium(), seconds))
            || self.leans(&support, is_seated && speed < CREEPING);
        (stays && !self.is_hit(Some(&support))).then_some(support)
    }

    /// Whether it touches a second thing that can move, or with `counts_level` any second thing.
    fn leans(&self, support: &StruckSurface, counts_level: bool) -> bool {
        let reach = self.projectile.build.radius + RESTING_GAP;
        let region = QueryRegion::along(self.motion.position, Vec3::ZERO, Vec3::ZERO, reach);
        let (bounds, mut leans) = (region.bounds(), false);
        self.scene.solids.for_each_solid(bounds, &self.projectile.filter, None, |solid| {
            if counts_level || !solid.is_static {
                solid.for_each_part(&region, |part| {
                    let place = part.nearest(Vec3::ZERO, support.normal);
                    leans |= place.distance < reach && place.normal.dot(support.normal) < CORNER;
                });
            }
        });
        leans
    }

    /// Whether anything but its ground meets it in this tick. Walkers see to their own kicks.
    pub fn is_hit(&self, ground: Option<&StruckSurface>) -> bool {
        let Self { scene, materials, projectile, motion, .. } = *self;
        let seconds = FORESIGHT * self.seconds;
        let leg =
            Leg { start: motion.position, travel: motion.velocity * seconds, from: 0.0, seconds };
        let motion_of = |entity| {
            let body = scene.bodies.get(entity).filter(|_| !materials.is_walker(entity))?;
            let own = motion.velocity - body.velocity_at(motion.position);
            let is_ground = ground.is_some_and(|ground| ground.body == entity);
            (own.length() > HEARD_SPEED && !is_ground).then_some(body)
        };
        scene.first_touch(&projectile, leg, motion_of).is_some_and(|touch| {
            let struck =
                |body| materials.obstacle(&projectile.build, &touch.surface, &body, None, 0.0);
            scene
                .bodies
                .get(touch.surface.body)
                .map(struck)
                .is_some_and(|it| it.approach(&motion) > HEARD_SPEED)
        })
    }
}

fn turns_slowly(ground: &StruckSurface, ball: &Projectile, motion: &Motion, seconds: f32) -> bool {
    let rolling = motion.velocity.distance(ground.surface_velocity()) / ball.build.radius;
    rolling.max(motion.spin.distance(ground.spin)) * seconds < RESTING_TURN
}

/// Whether a ball has stopped on this ground, and neither slope nor wind will start it again.
pub(crate) fn is_at_rest(
    ground: &StruckSurface,
    (ball, motion): (&Projectile, &Motion),
    medium: &Medium,
    seconds: f32,
) -> bool {
    let pull = medium.gravity + medium.forces(&ball.build, motion.velocity, motion.spin).drag;
    let turning = (motion.spin - ground.spin).cross(ground.normal).length() * ball.build.radius;
    let rolling = (motion.velocity - ground.surface_velocity()).cross(ground.normal).length();
    let braked = ground.pairing.rolling_resistance * pull.length() * seconds;
    rolling.max(turning) < STOPPED.max(braked)
        && turns_slowly(ground, ball, motion, seconds)
        && ground.holds(&ball.build, pull)
}
