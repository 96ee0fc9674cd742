//! One water volume in world space, where depth and velocity are cheap to query.

use bevy::prelude::*;
use planetwalk_collision::BodyMotion;

use super::volume::WaterShape;

/// A pool reaches this many metres past its sides, so that rounding leaves no dry slit between two that touch.
const SIDE_TOLERANCE: f32 = 1e-3;

/// A [`WaterVolume`](crate::WaterVolume) in world space, with its pose and velocity in this tick.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PlacedWater {
    pub entity: Entity,
    /// The rigid body that the water is nested in.
    pub body: Option<Entity>,
    /// The shape, with the entity's scale applied.
    pub(super) shape: WaterShape,
    pub(super) center: Vec3,
    pub(super) rotation: Quat,
    /// The velocity of the water's centre, without the current.
    pub(super) velocity: Vec3,
    pub(super) angular_velocity: Vec3,
    pub(super) current: Vec3,
    pub(super) swirl: Vec3,
    pub density: f32,
    pub drag: f32,
}

impl PlacedWater {
    /// The depth of `point` below the surface, and the surface's normal. Returns `None` beside or below a pool.
    pub fn depth_at(&self, point: Vec3) -> Option<(f32, Vec3)> {
        match self.shape {
            WaterShape::Ocean { radius } => {
                let (up, distance) = (point - self.center).normalize_and_length();
                Some((radius - distance, up))
            }
            WaterShape::Pool { size } => {
                let (local, half) = (self.rotation.inverse() * (point - self.center), 0.5 * size);
                let is_over =
                    local.xz().abs().cmple(half.xz() + SIDE_TOLERANCE).all() && local.y >= -half.y;
                is_over.then(|| (half.y - local.y, self.rotation * Vec3::Y))
            }
        }
    }

    /// Whether a sphere may overlap the water. The test is conservative.
    pub fn is_near(&self, center: Vec3, radius: f32) -> bool {
        let offset = center - self.center;
        let outside = match self.shape {
            WaterShape::Ocean { radius } => offset.length() - radius,
            WaterShape::Pool { size } => {
                ((self.rotation.inverse() * offset).abs() - 0.5 * size).max_element()
            }
        };
        outside < radius
    }

    /// The corners of a pool, at half its depth.
    pub fn corners(&self) -> Option<[Vec3; 4]> {
        let WaterShape::Pool { size } = self.shape else {
            return None;
        };
        let signs = [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)];
        Some(signs.map(|(x, z)| self.center + self.rotation * (size * vec3(x, 0.0, z))))
    }

    /// The water after it has moved with `carrier` for `seconds`.
    pub fn after(&self, seconds: f32, carrier: Option<BodyMotion>) -> Self {
        let Some(carrier) = carrier else {
            return *self;
        };
        let turn = carrier.turn(seconds);
        Self {
            center: carrier.advance_point(self.center, seconds),
            rotation: turn * self.rotation,
            velocity: carrier.velocity + turn * (self.velocity - carrier.velocity),
            angular_velocity: turn * self.angular_velocity,
            current: turn * self.current,
            swirl: turn * self.swirl,
            ..*self
        }
    }

    /// The water's velocity at `point`, including its current and swirl. `up` is the surface's normal there.
    pub fn velocity_at(&self, point: Vec3, up: Vec3) -> Vec3 {
        let current = match self.shape {
            WaterShape::Ocean { .. } => self.current.reject_from_normalized(up),
            WaterShape::Pool { .. } => self.current,
        };
        self.velocity + self.total_angular_velocity().cross(point - self.center) + current
    }

    /// The angular velocity of the water itself: that of its entity, plus the swirl.
    pub fn total_angular_velocity(&self) -> Vec3 {
        self.angular_velocity + self.swirl
    }

    /// The centripetal acceleration that keeps the water at `point` circling. The pressure that causes it also acts on
    /// any body that floats there.
    pub fn centripetal_acceleration(&self, point: Vec3) -> Vec3 {
        let angular_velocity = self.total_angular_velocity();
        angular_velocity.cross(angular_velocity.cross(point - self.center))
    }
}
