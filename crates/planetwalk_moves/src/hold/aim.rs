//! The direction in which a walker holds and throws props.

use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::math::upright_rotation;
use planetwalk_movement::{Facing, Look, WalkIntent, Walker, WalkerState};

/// In a side view, a body whose forward is within this many radians of the depth axis counts as facing right.
const SIDE_TOLERANCE: f32 = 0.01;

/// What decides where a holder's hands point.
#[derive(QueryData)]
pub(crate) struct Aim {
    walker: &'static Walker,
    state: &'static WalkerState,
    look: &'static Look,
    intent: &'static WalkIntent,
}

impl AimItem<'_, '_> {
    /// The upright rotation that a prop turns with.
    pub fn heading(&self) -> Quat {
        if self.walker.facing == Facing::View {
            return self.state.frame() * Quat::from_rotation_y(self.look.normalized().yaw);
        }
        let (body, up) = (self.state.body_rotation(), self.state.up());
        // A body turns round through the depth of a side view, where a prop would be lost.
        let in_plane = self.intent.frame.depth_axis(up).and_then(|depth| {
            let right = up.cross(*depth);
            upright_rotation(right * (right.dot(body * Vec3::NEG_Z) + SIDE_TOLERANCE).signum(), up)
        });
        in_plane.unwrap_or(body)
    }

    /// The rotation whose −Z leads to the prop. In third person the look is the camera's, and its pitch doesn't count.
    pub fn rotation(&self) -> Quat {
        match self.walker.facing {
            Facing::View => self.state.frame() * self.look.rotation(),
            _ => self.heading(),
        }
    }
}
