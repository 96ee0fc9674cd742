//! Crouching and other changes of size. A body grows only where it has room.

use super::{
    capsule::Capsule,
    shape::{BodyShape, Stance},
};
use crate::mover::{Mover, Reshape, SKIN};

/// A teleport may leave a walker inside its floor by up to this fraction of its radius.
const MAX_FLOOR_OVERLAP: f32 = 0.5;

/// Crouches a walker that was teleported to where only a crouch fits. Depenetration would otherwise push it out through
/// the ceiling.
pub(crate) fn crouch_to_fit(stance: &mut Stance, mover: &mut Mover, shape: &BodyShape) {
    let (current, crouched_stance) =
        (mover.body.capsule, Stance { crouching: true, capsule: None, ..*stance });
    let crouched = shape.capsule(crouched_stance);
    let overlap = mover.penetration_depth(crouched);
    // Crouch only if there is a floor just below. Without one, what seems to be a ceiling is really ground that the
    // walker is buried in, and the walker should be pushed up out of it.
    let floor_probe = Capsule { feet: crouched.feet + crouched.height - current.height, ..current };
    if overlap < MAX_FLOOR_OVERLAP * current.radius
        && overlap + SKIN < mover.penetration_depth(current)
        && mover.penetration_depth(floor_probe) > 0.0
    {
        (*stance, mover.body.capsule) = (crouched_stance, crouched);
    }
}

/// Takes the `wanted` stance, apart from its curl, if there is room. A walker that has no room to get up from lower than a
/// crouch gets as far as that.
#[inline]
pub(crate) fn update_stance(
    stance: &mut Stance,
    mover: &mut Mover,
    shape: &BodyShape,
    wanted: Stance,
) {
    let wanted = Stance { curl: stance.curl, ..wanted };
    if wanted == *stance || try_stance(stance, mover, shape, wanted) || stance.capsule.is_none() {
        return;
    }
    let is_low = mover.body.capsule.height < shape.crouching.height;
    if is_low && wanted.capsule.is_none() {
        stance.crouching = true;
        try_stance(stance, mover, shape, Stance { capsule: None, ..*stance });
    }
}

/// Changes to `wanted` if there is room, and returns whether there was.
fn try_stance(stance: &mut Stance, mover: &mut Mover, shape: &BodyShape, wanted: Stance) -> bool {
    let (old, new) = (mover.body.capsule, shape.capsule(wanted));
    // A body that only grows upward stays where it is. One that grows down or outward has to move for that.
    let has_room = match new.radius <= old.radius && (new.feet >= old.feet || stance.curl > 0.0) {
        true => old.contains(new) || mover.has_room_for(new),
        false => mover.try_resize(new),
    };
    if has_room {
        (*stance, mover.body.capsule) = (wanted, new);
    }
    has_room
}
