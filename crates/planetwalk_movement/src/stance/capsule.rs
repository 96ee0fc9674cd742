//! The shape that a walker moves as.

use avian3d::prelude::*;
use bevy::prelude::*;

/// An upright capsule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Capsule {
    pub radius: f32,
    /// The height of the capsule's lowest point above the walker's origin. It is usually negative.
    pub feet: f32,
    /// The whole height, including both hemispheres.
    pub height: f32,
}

impl Capsule {
    /// Makes a capsule, with a size that is clamped so that it is never degenerate.
    pub fn new(radius: f32, feet: f32, height: f32) -> Self {
        let height = height.max(0.01);
        Self { radius: radius.max(0.005).min(0.5 * height), feet, height }
    }

    /// This capsule shortened to `height`, but to no less than its width. Its feet stay where they are.
    pub fn with_height(self, height: f32) -> Self {
        Self { height: height.min(self.height).max(2.0 * self.radius), ..self }
    }

    /// The smallest capsule that contains this one and `other`.
    pub fn union(self, other: Self) -> Self {
        let (feet, head) = (self.feet.min(other.feet), self.head().max(other.head()));
        Self::new(self.radius.max(other.radius), feet, head - feet)
    }

    /// A capsule that lies inside both this one and `other`.
    pub fn intersection(self, other: Self) -> Self {
        let (feet, head) = (self.feet.max(other.feet), self.head().min(other.head()));
        Self::new(self.radius.min(other.radius), feet, head - feet)
    }

    /// Whether `other` is no wider than this capsule, and reaches neither higher nor lower.
    pub fn contains(self, other: Self) -> bool {
        other.radius <= self.radius && other.feet >= self.feet && other.head() <= self.head()
    }

    /// This capsule on an entity with a positive `scale`.
    pub fn scaled(self, scale: Vec3) -> Self {
        Self::new(
            self.radius * scale.xz().max_element(),
            self.feet * scale.y,
            self.height * scale.y,
        )
    }

    fn head(self) -> f32 {
        self.feet + self.height
    }

    /// The height above the origin of the lower sphere's centre.
    pub fn bottom(self) -> f32 {
        self.feet + self.radius
    }

    /// The height above the origin of the upper sphere's centre.
    pub fn top(self) -> f32 {
        self.feet + self.height - self.radius
    }

    /// The height above the origin of the capsule's middle.
    pub fn middle(self) -> f32 {
        self.feet + 0.5 * self.height
    }

    /// The capsule's bounding box, relative to the walker's origin and along its axes.
    pub fn local_bounds(self) -> ColliderAabb {
        let Self { radius, feet, height } = self;
        ColliderAabb::from_min_max(
            vec3(-radius, feet, -radius),
            vec3(radius, feet + height, radius),
        )
    }

    pub fn collider(self) -> Collider {
        Collider::capsule_endpoints(self.radius, Vec3::Y * self.bottom(), Vec3::Y * self.top())
    }

    /// Whether `collider` is exactly this capsule, before scaling.
    pub fn is(self, collider: &Collider) -> bool {
        collider.shape().as_capsule().is_some_and(|capsule| {
            capsule.radius == self.radius
                && capsule.segment.a == Vec3::Y * self.bottom()
                && capsule.segment.b == Vec3::Y * self.top()
        })
    }
}
