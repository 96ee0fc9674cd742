//! A walker's size in each stance.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::capsule::Capsule;

/// Whether a walker is standing, crouching or curled up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Stance {
    pub crouching: bool,
    /// From 0 to 1: how far the walker has curled into a ball, to turn over where there is no room.
    pub curl: f32,
    /// A capsule in world metres that takes the place of the standing or crouching one: that of the plan's `height`, or
    /// the one that the walker keeps while it has no room to grow.
    pub capsule: Option<Capsule>,
}

impl Stance {
    /// The capsule for this stance.
    #[inline]
    fn applied_to(self, standing: Capsule, crouching: Capsule) -> Capsule {
        let straight = self.capsule.unwrap_or(if self.crouching { crouching } else { standing });
        if self.curl == 0.0 {
            return straight;
        }
        Capsule {
            feet: straight.feet.lerp(standing.middle() - standing.radius, self.curl),
            height: straight.height.lerp(2.0 * standing.radius, self.curl),
            ..straight
        }
    }
}

/// The size that a walker's settings ask for, before scaling.
#[derive(Clone, Copy)]
pub(crate) struct ConfiguredSize {
    pub standing: Capsule,
    pub crouch_height: f32,
}

/// The walker's size in world metres, derived from its settings or its collider.
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct BodyShape {
    pub standing: Capsule,
    pub crouching: Capsule,
    /// The stance that the current collider was made for.
    pub fitted: Stance,
    /// Whether the collider is known to be the very capsule that the walker moves as.
    pub is_capsule: bool,
    /// The capsule of the collider that the library generated, to tell that from one of the game's own.
    generated: Option<Capsule>,
    /// The game's own collider, while a smaller capsule stands in for it.
    stashed_collider: Option<Box<Collider>>,
}

impl BodyShape {
    #[inline]
    pub fn capsule(&self, stance: Stance) -> Capsule {
        stance.applied_to(self.standing, self.crouching)
    }

    /// Whether `collider` is the same as the generated one, and is unscaled.
    pub fn has_generated(&self, collider: &Collider) -> bool {
        collider.scale() == Vec3::ONE
            && self.generated.is_some_and(|generated| generated.is(collider))
    }

    /// Takes the size from a collider of the game's own, or else from `configured`. Returns the collider to insert, if
    /// the walker has none or its collider doesn't suit the stance.
    ///
    /// No collider is generated while `is_collider_pending` is true, which means that the game's own collider is
    /// still being built, as by a `ColliderConstructor`.
    pub fn fit(
        &mut self,
        configured: ConfiguredSize,
        stance: Stance,
        collider: Option<&Collider>,
        is_collider_pending: bool,
    ) -> Option<Collider> {
        let ConfiguredSize { standing, crouch_height } = configured;
        let scale = collider.map_or(Vec3::ONE, |collider| collider.scale().abs());
        self.fitted = stance;
        let to_unscaled =
            Vec3::splat(scale.xz().max_element()).with_y(scale.y).max(Vec3::splat(1e-6)).recip();
        let stance = Stance { capsule: stance.capsule.map(|it| it.scaled(to_unscaled)), ..stance };
        // A walker that was cloned or loaded has a generated collider, but no record of generating it.
        let from_settings = stance.applied_to(standing, standing.with_height(crouch_height));
        let is_generated = |collider: &&Collider| {
            from_settings.is(collider)
                || self.generated.is_some_and(|generated| generated.is(collider))
        };
        let current_custom = collider.filter(|collider| !is_generated(collider));
        let stashed_collider = self.stashed_collider.take().filter(|_| collider.is_some());
        let custom = current_custom.or(stashed_collider.as_deref());
        let unscaled = custom.map_or(standing, |custom| {
            let bounds = custom.shape().compute_local_aabb();
            Capsule::new(
                bounds.half_extents().xz().max_element(),
                bounds.mins.y,
                bounds.extents().y,
            )
        });
        self.standing = unscaled.scaled(scale);
        self.crouching = self.standing.with_height(crouch_height * scale.y);
        self.is_capsule = false;

        let wanted = stance.applied_to(unscaled, unscaled.with_height(crouch_height));
        if custom.is_none() && is_collider_pending {
            return None;
        }
        if let Some(custom) = custom.filter(|_| wanted == unscaled) {
            self.generated = None;
            return current_custom.is_none().then(|| custom.clone());
        }
        self.stashed_collider = custom.cloned().map(Box::new);
        self.generated = Some(wanted);
        self.is_capsule = scale == Vec3::splat(scale.x);
        collider.is_none_or(|collider| !wanted.is(collider)).then(|| wanted.collider())
    }
}
