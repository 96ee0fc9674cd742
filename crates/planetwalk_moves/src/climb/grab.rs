//! Finds climbable surfaces, and decides when a walker grabs one.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_core::Lineage;
use planetwalk_movement::{MovementFrame, NearSurface, WalkerBody, WalkerMotion, WalkerQuery};

use super::components::Climbable;
use crate::planned_walker::PlannedWalkerItem;

/// A walker grabs a climbable surface that is within this many metres.
pub(super) const GRAB_DISTANCE: f32 = 0.08;
/// A climber keeps hold of a surface that is within this many metres.
pub(super) const HOLD_DISTANCE: f32 = 0.3;

/// A surface is a ceiling, and can't be climbed, if its normal's up component is below this.
const CEILING_NORMAL_UP: f32 = -0.6;
/// A climber's feet are rounding the top edge if the contact normal's up component is above this.
pub(super) const TOP_EDGE_NORMAL_UP: f32 = 0.2;
/// A surface is too flat to grab by walking into it if its normal's up component is above this.
pub(super) const FLOOR_NORMAL_UP: f32 = 0.6;

/// A walker that backs over an edge can grab the ladder below for this many seconds after it leaves the ground.
const BACK_OVER_TIME: f32 = 0.12;

/// Queries for [`Climbable`] surfaces.
#[derive(SystemParam)]
pub(crate) struct ClimbableSurfaces<'w, 's> {
    pub(super) query: WalkerQuery<'w, 's>,
    marked: Query<'w, 's, (), With<Climbable>>,
    parents: Query<'w, 's, &'static ChildOf, Without<RigidBody>>,
}

/// Searches through a collider's ancestors stop at the first rigid body, so a crate that is parented to a climbable
/// wall isn't climbable itself.
impl Lineage for ClimbableSurfaces<'_, '_> {
    fn parent_of(&self, entity: Entity) -> Option<Entity> {
        self.parents.get(entity).ok().map(ChildOf::parent)
    }
}

impl ClimbableSurfaces<'_, '_> {
    /// Whether `collider`, or an ancestor up to its rigid body, is [`Climbable`].
    pub(super) fn is_climbable(&self, collider: Entity) -> bool {
        self.lineage(collider).any(|entity| self.marked.contains(entity))
    }

    /// The nearest climbable surface within `max_distance` metres. A wall wins over a floor that is about as near, and
    /// a ceiling never counts.
    pub(super) fn nearest(
        &self,
        body: &WalkerBody,
        up: Vec3,
        max_distance: f32,
    ) -> Option<NearSurface> {
        if self.marked.is_empty() {
            return None;
        }
        let near = self.query.surfaces(body, max_distance, |collider| self.is_climbable(collider));
        let first = *near.first()?;
        let as_near =
            near.into_iter().take_while(|it| it.gap <= first.gap.max(0.0) + GRAB_DISTANCE);
        let mut walls = as_near
            .filter(|it| (CEILING_NORMAL_UP..FLOOR_NORMAL_UP).contains(&it.hit.normal.dot(up)));
        walls.next().or(Some(first).filter(|first| first.hit.normal.dot(up) > CEILING_NORMAL_UP))
    }

    /// The surface that a walker grabs if it isn't climbing yet: one that it walks into, or one whose top edge it has
    /// just backed over.
    pub(super) fn find_grab(
        &self,
        walker: &PlannedWalkerItem,
        motion: &WalkerMotion,
        body: &WalkerBody,
        up: Vec3,
    ) -> Option<NearSurface> {
        let has_stepped_off = !walker.is_grounded()
            && motion.air_time < BACK_OVER_TIME
            && walker.plan.coasting().dot(up) <= 0.0;
        let max_distance = if has_stepped_off { HOLD_DISTANCE } else { GRAB_DISTANCE };
        let surface = self.nearest(body, up, max_distance)?;
        let (normal, normal_up) = (surface.hit.normal, surface.hit.normal.dot(up));
        let upward_input = climb_input(walker, normal, up).y;
        let walks_in = walker.pushes_toward(normal)
            && upward_input > 0.0
            && surface.gap <= GRAB_DISTANCE
            && normal_up < FLOOR_NORMAL_UP;
        let backs_over = has_stepped_off
            && walker.pushes_toward(-normal)
            && upward_input < 0.0
            && normal_up > TOP_EDGE_NORMAL_UP;
        (walks_in || backs_over).then_some(surface)
    }
}

/// Maps the walker's movement input onto a wall with this `normal`: x is to the right, and y is upward.
pub(super) fn climb_input(walker: &PlannedWalkerItem, normal: Vec3, up: Vec3) -> Vec2 {
    let (movement, stick) = (walker.plan.movement(), walker.intent.movement);
    if walker.intent.frame == MovementFrame::Look {
        return stick.normalize_or_zero() * movement.length();
    }
    let right = up.cross(normal).normalize_or_zero();
    let input = vec2(movement.dot(right), movement.dot(up.cross(right)));
    // Snap mostly vertical input to the vertical. Players never aim squarely at a ladder, and would drift off its side.
    if input.x.abs() < input.y.abs() { Vec2::Y * input.length().copysign(input.y) } else { input }
}
