//! Crouching, and standing up again where there is headroom.

use super::{
    capsule::Capsule,
    shape::{BodyShape, Stance},
};
use crate::mover::{Mover, SKIN};

/// A teleport may leave a walker inside its floor by up to this fraction of its radius.
const MAX_FLOOR_OVERLAP: f32 = 0.5;

/// Crouches a walker that was teleported to where only a crouch fits. Depenetration would otherwise push it out through
/// the ceiling.
pub(crate) fn crouch_to_fit(stance: &mut Stance, mover: &mut Mover, shape: &BodyShape) {
    let (current, crouched_stance) = (mover.body.capsule, Stance { crouching: true, ..*stance });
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

/// Crouches or stands up as `crouch` asks, if there is room.
#[inline]
pub(crate) fn update_crouch(
    stance: &mut Stance,
    mover: &mut Mover,
    shape: &BodyShape,
    crouch: bool,
) {
    let wanted = Stance { crouching: crouch, ..*stance };
    // A crouch lies inside the standing capsule, and so needs no check for room. That isn't true while partly curled.
    let is_smaller = crouch && wanted.curl == 0.0;
    if wanted != *stance && (is_smaller || mover.has_room_for(shape.capsule(wanted))) {
        *stance = wanted;
        mover.body.capsule = shape.capsule(wanted);
    }
}
