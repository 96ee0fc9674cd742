//! Picks the surface that magnetic boots stick to, and the up vector that the walker should rotate toward.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::SurfaceHit;
use planetwalk_core::math::{angle_between, smoothing_factor};
use planetwalk_movement::{WalkerBody, WalkerQuery};

use super::components::WallWalk;
use crate::planned_walker::PlannedWalkerItem;

/// The smoothing time in seconds with which the walker's up vector follows the surface's normal.
const UP_SMOOTHING_TIME: f32 = 0.08;
/// In one tick, a grounded walker's up vector rotates at most this fraction of the way to its target. On an edge,
/// tilting the walker rotates the contact normal three times as far the other way, so a larger value would oscillate.
const MAX_TURN_FRACTION: f32 = 0.18;

/// The distance from a wall at which the walker starts to tilt back, as a fraction of the walker's height.
const LOOK_AHEAD_FRACTION: f32 = 0.4;
/// The probe sphere starts this many metres above the ground, so that it doesn't begin in an overlap.
const PROBE_LIFT: f32 = 0.005;
/// The probe hits a wall head-on if the cosine of the angle between its direction and the wall's normal is below this.
const HEAD_ON_COSINE: f32 = -0.7;
/// In an inside corner, the walker tilts half way from the floor's normal to the wall's, plus this many radians. Its
/// slope limit gets the same margin.
const TILT_MARGIN: f32 = 0.08;
/// The largest angle in radians between the walker's up vector and the contact normal at its feet, while it rounds an
/// outside corner. At a larger angle the walker would slip off.
const MAX_CONTACT_LEAD: f32 = 0.6;
/// Corners never slow the walker to less than this fraction of its wanted speed.
const MIN_SPEED_FRACTION: f32 = 0.1;

/// An airborne walker counts as touching a surface that is within this many metres.
const TOUCH_DISTANCE: f32 = 0.1;
/// An airborne walker can push toward a surface only if the normal's up component is smaller than this in magnitude.
const MAX_WALL_NORMAL_UP: f32 = 0.9;
/// An airborne walker prefers a surface under its feet. When distances are compared, this many walker heights are
/// added for a surface directly overhead.
const OVERHEAD_PENALTY_HEIGHTS: f32 = 1.6;
/// The boots don't catch a surface that the walker is moving away from faster than this, in m/s.
const MAX_SEPARATION_SPEED: f32 = 0.2;

/// Queries for the surfaces that boots can stick to.
#[derive(SystemParam)]
pub(crate) struct BootSurfaces<'w, 's> {
    pub(super) query: WalkerQuery<'w, 's>,
    layers: Query<'w, 's, &'static CollisionLayers>,
}

/// One walker's magnetic boots in this tick.
pub(super) struct Boots<'b, 'w, 's> {
    pub surfaces: &'b BootSurfaces<'w, 's>,
    pub settings: &'b WallWalk,
    pub body: WalkerBody,
}

/// How the boots attach the walker to a surface in one tick.
pub(super) struct Attachment {
    pub surface: SurfaceHit,
    /// The direction that the walker's up vector should rotate toward.
    pub target_up: Vec3,
    /// The fraction of the angle to `target_up` to rotate through in this tick.
    pub turn_fraction: f32,
    /// The slope limit that the walker needs in order to keep standing, in radians.
    pub max_slope: f32,
    /// The walker's speed limit, in m/s.
    pub max_speed: f32,
}

impl Attachment {
    /// An attachment that rotates the walker's up vector toward the normal of `surface`, and leaves its slope limit
    /// and speed alone.
    fn aligned_with(surface: SurfaceHit, turn_fraction: f32) -> Self {
        Self {
            surface,
            target_up: surface.normal,
            turn_fraction,
            max_slope: 0.0,
            max_speed: f32::INFINITY,
        }
    }
}

impl Boots<'_, '_, '_> {
    /// Whether `surface` is on the boots' collision layers, and belongs to a body that the walker can't push.
    pub fn can_stick_to(&self, surface: &SurfaceHit) -> bool {
        let layers = self.surfaces.layers.get(surface.collider).copied().unwrap_or_default();
        layers.memberships & self.settings.layers != LayerMask::NONE
            && self.surfaces.query.is_firm(&self.body, surface.body)
    }

    /// Computes the attachment for a walker that stands on `ground`. If there is a corner ahead, the walker starts to
    /// tilt or slow down for it.
    pub fn attach_on_ground(&self, walker: &PlannedWalkerItem, ground: SurfaceHit) -> Attachment {
        let (body, normal, seconds) = (self.body, ground.normal, walker.plan.seconds);
        let (up, radius, height) = (body.up(), body.radius(), body.with_crouch(false).height());
        let (speed, tilt) = (walker.plan.wanted_velocity.length(), angle_between(up, normal));
        let turn_fraction = smoothing_factor(UP_SMOOTHING_TIME, seconds).min(MAX_TURN_FRACTION);
        let mut attachment = Attachment::aligned_with(ground, turn_fraction);
        attachment.max_slope = tilt + 2.0 * TILT_MARGIN;
        // Walking speed is measured perpendicular to the up vector, so a walker that is tilted relative to the ground
        // would move along it too fast. Reduce the speed to compensate.
        attachment.max_speed = speed * ops::cos(tilt);
        let direction = walker.plan.movement().reject_from_normalized(normal).try_normalize();
        let (Some(direction), Ok(surface_up)) = (direction, Dir3::new(normal)) else {
            return Attachment { max_speed: f32::INFINITY, ..attachment };
        };

        let probe = body.with_height(0.0).with_up(surface_up);
        let probe =
            probe.at(ground.point + (probe.position() - probe.feet()) + normal * PROBE_LIFT);
        let look_ahead = LOOK_AHEAD_FRACTION * height;
        let ahead = self.surfaces.query.walk(&probe, direction * (look_ahead + speed * seconds));
        let feet_center = body.feet() + up * radius;
        let wall = ahead.obstacle.filter(|wall| {
            self.can_stick_to(wall)
                && (walker.pushes_toward(wall.normal)
                    || wall.normal.dot(direction) < HEAD_ON_COSINE)
        });
        if let Some(wall) = wall {
            // An inside corner: tilt toward the wall's normal. The tilt grows as the wall gets closer.
            let gap = ((feet_center - wall.point).dot(wall.normal) - radius).max(0.0);
            let full_tilt = 0.5 * angle_between(normal, wall.normal) + TILT_MARGIN;
            let closeness = (1.0 - (gap - speed * seconds).max(0.0) / look_ahead).max(0.0);
            attachment.target_up = normal.rotate_towards(wall.normal, full_tilt * closeness);
            attachment.turn_fraction = 1.0;
            attachment.max_slope = attachment.max_slope.max(full_tilt);
        } else if ahead.ground.is_none() || (normal - up).dot(direction) > TILT_MARGIN {
            // An outside corner: rotate the up vector to follow the contact normal around the edge, and slow down so
            // that the rotation can keep pace.
            let contact_normal = (feet_center - ground.point).normalize_or(normal);
            let lead = angle_between(up, contact_normal);
            attachment.target_up = contact_normal;
            attachment.max_slope = lead + MAX_CONTACT_LEAD;
            let swing_speed = walker.settings.up_turn_rate * 0.5 * height;
            attachment.max_speed = swing_speed.min(radius * (MAX_CONTACT_LEAD - lead) / seconds);
        }
        Attachment { max_speed: attachment.max_speed.max(MIN_SPEED_FRACTION * speed), ..attachment }
    }

    /// Computes the attachment for a walker that is airborne, or on ground that the boots can't stick to. Returns
    /// `None` if no nearby surface attracts it.
    ///
    /// A wall that the walker touches and pushes toward is chosen first. Otherwise the nearest surface is chosen,
    /// with a preference for those under the feet.
    pub fn attach_in_air(&self, walker: &PlannedWalkerItem) -> Option<Attachment> {
        let (body, query) = (self.body, &self.surfaces.query);
        let was_attached = walker.was_in(WallWalk::MODE);
        let max_distance = match (was_attached, walker.gravity_up()) {
            (true, _) => self.settings.reach + walker.settings.jump_height,
            (false, None) => self.settings.reach,
            (false, Some(_)) => TOUCH_DISTANCE,
        };
        let near = query.surfaces(&body, max_distance, |_| true).into_iter();
        let scored =
            near.filter(|it| !it.is_sensor && self.can_stick_to(&it.hit)).filter_map(|near| {
                let normal_up = near.hit.normal.dot(body.up());
                let is_pushed_toward = near.gap < TOUCH_DISTANCE
                    && normal_up.abs() < MAX_WALL_NORMAL_UP
                    && walker.pushes_toward(near.hit.normal);
                let separation_speed =
                    walker.velocity_relative_to(&near.hit, query).dot(near.hit.normal);
                let attracts = separation_speed < MAX_SEPARATION_SPEED
                    && (walker.gravity_up().is_none() || body.can_stand_on(near.hit.normal));
                let distance =
                    near.gap + 0.5 * (1.0 - normal_up) * OVERHEAD_PENALTY_HEIGHTS * body.height();
                let cost = if is_pushed_toward { normal_up - 1.0 } else { distance };
                (is_pushed_toward || was_attached || attracts).then_some((cost, near.hit))
            });
        let (_, surface) = scored.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Attachment::aligned_with(
            surface,
            smoothing_factor(UP_SMOOTHING_TIME, walker.plan.seconds),
        ))
    }
}
