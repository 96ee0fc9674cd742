//! Shifts that the game makes: by a call, or by adding one vector to the `Transform` of every entity without a parent.
//!
//! For the second kind, a marker entity sits at the origin, and is moved with the rest. That tells the exact vector however small it is, and
//! no other movement can be mistaken for a shift.

use bevy::{math::DVec3, prelude::*};

use super::shift::{MadeByHand, OriginMarker, WorldOrigin, apply_shift};

pub(super) fn spawn_marker(world: &mut World) {
    let marker = world.spawn(Transform::IDENTITY).id();
    world.insert_resource(OriginMarker(marker));
}

/// A run condition: whether [`finish_shift_by_hand`] has anything to do.
pub(super) fn is_pending(marker: Res<OriginMarker>, transforms: Query<&Transform>) -> bool {
    !transforms.get(marker.0).is_ok_and(|marker| marker.translation == Vec3::ZERO)
}

/// If the game has shifted the root `Transform`s, shifts everything else too.
pub fn finish_shift_by_hand(world: &mut World) {
    let Some(&OriginMarker(marker)) = world.get_resource() else {
        return;
    };
    let parts = world.get_entity_mut(marker).ok().and_then(|marker| {
        marker.into_components_mut::<(&mut Transform, &mut GlobalTransform)>().ok()
    });
    let Some((mut local, mut global)) = parts else {
        // A game may despawn everything between two levels.
        return spawn_marker(world);
    };
    if local.translation == Vec3::ZERO {
        return;
    }
    let (shift, made) = (
        local.translation,
        MadeByHand { at: local.last_changed(), propagated: global.translation() },
    );
    (*local, *global) = default();
    if shift.is_finite() {
        apply_shift(world, shift.as_dvec3(), Some(made));
    }
}

impl WorldOrigin {
    /// Adds `shift` to the position of everything, at once. A shift that is not finite is ignored.
    pub fn shift(world: &mut World, shift: DVec3) {
        finish_shift_by_hand(world);
        if shift != DVec3::ZERO && shift.as_vec3().is_finite() && world.contains_resource::<Self>()
        {
            apply_shift(world, shift, None);
        }
    }

    /// Shifts the world so that the origin is at this absolute position.
    pub fn move_to(world: &mut World, offset: DVec3) {
        finish_shift_by_hand(world);
        Self::shift(world, Self::of(world) - offset);
    }
}
