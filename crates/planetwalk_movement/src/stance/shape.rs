//! A walker's size, in each way that it can hold itself.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::capsule::Capsule;

/// How a walker holds itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Stance {
    pub crouching: bool,
    /// From 0 to 1: how far it has curled into a ball, to turn over where there is no room.
    pub curl: f32,
}

impl Stance {
    #[inline]
    fn applied_to(self, standing: Capsule, crouching: Capsule) -> Capsule {
        let straight = if self.crouching { crouching } else { standing };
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

/// The walker's size in world metres, derived from its settings or its collider.
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct BodyShape {
    pub standing: Capsule,
    pub crouching: Capsule,
    /// The stance that the collider is for.
    pub fitted: Stance,
    /// The collider that was made for it, to tell that from one of the game's own.
    made: Option<Capsule>,
    /// The game's own collider, while a smaller one stands in for it.
    set_aside: Option<Box<Collider>>,
}

impl BodyShape {
    #[inline]
    pub fn capsule(&self, stance: Stance) -> Capsule {
        stance.applied_to(self.standing, self.crouching)
    }

    /// Whether `collider` is like the one that it made, at full scale.
    pub fn has_made(&self, collider: &Collider) -> bool {
        collider.scale() == Vec3::ONE && self.made.is_some_and(|made| made.is(collider))
    }

    /// Takes the size from a collider of the game's own, or else from `set`, the capsule of the
    /// settings. Returns the collider to insert, if there is none or it doesn't suit the stance.
    pub fn fit(
        &mut self,
        (set, crouch_height): (Capsule, f32),
        stance: Stance,
        collider: Option<&Collider>,
        is_awaited: bool,
    ) -> Option<Collider> {
        // A walker that was copied or loaded has our collider, but doesn't remember making it.
        let from_settings = stance.applied_to(set, set.with_height(crouch_height));
        let is_made = |collider: &&Collider| {
            from_settings.is(collider) || self.made.is_some_and(|made| made.is(collider))
        };
        let worn = collider.filter(|collider| !is_made(collider));
        let set_aside = self.set_aside.take().filter(|_| collider.is_some());
        let own = worn.or(set_aside.as_deref());
        let unscaled = own.map_or(set, |own| {
            let bounds = own.shape().compute_local_aabb();
            Capsule::new(
                bounds.half_extents().xz().max_element(),
                bounds.mins.y,
                bounds.extents().y,
            )
        });
        let scale = collider.map_or(Vec3::ONE, |collider| collider.scale().abs());
        let Capsule { radius, feet, height } = unscaled;
        self.standing =
            Capsule::new(radius * scale.xz().max_element(), feet * scale.y, height * scale.y);
        self.crouching = self.standing.with_height(crouch_height * scale.y);
        self.fitted = stance;

        let wanted = stance.applied_to(unscaled, unscaled.with_height(crouch_height));
        if own.is_none() && is_awaited {
            return None;
        }
        if let Some(own) = own.filter(|_| wanted == unscaled) {
            self.made = None;
            return worn.is_none().then(|| own.clone());
        }
        self.set_aside = own.cloned().map(Box::new);
        self.made = Some(wanted);
        collider.is_none_or(|collider| !wanted.is(collider)).then(|| wanted.collider())
    }
}
