//! Finds climbable surfaces.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::OneWay;
use planetwalk_core::Lineage;
use planetwalk_movement::{NearSurface, WalkerBody, WalkerQuery};

use super::components::Climbable;

/// A walker grabs a climbable surface that is within this many metres.
pub(super) const GRAB_DISTANCE: f32 = 0.08;
/// A climber keeps hold of a surface that is within this many metres, or within its radius if that is more.
const HOLD_DISTANCE: f32 = 0.3;
/// A ladder's far side is looked for at up to this many of the walker's radii from where the walker touches it.
pub(super) const MAX_THICKNESS_RADII: u8 = 6;

/// A surface is a ceiling, and can't be climbed, if its normal's up component is below this.
const CEILING_NORMAL_UP: f32 = -0.6;
/// A climber's feet are rounding the top edge if the contact normal's up component is above this.
pub(super) const TOP_EDGE_NORMAL_UP: f32 = 0.2;
/// A surface is too flat to grab by walking into it if its normal's up component is above this.
pub(super) const FLOOR_NORMAL_UP: f32 = 0.6;

/// How far from a surface a climber with this body keeps hold of it, in metres.
pub(super) fn hold_distance(body: &WalkerBody) -> f32 {
    HOLD_DISTANCE.max(body.radius())
}

/// Queries for [`Climbable`] surfaces.
#[derive(SystemParam)]
pub struct ClimbableSurfaces<'w, 's> {
    /// Queries for surfaces of any kind.
    pub query: WalkerQuery<'w, 's>,
    marked: Query<'w, 's, (), With<Climbable>>,
    pub(super) one_way: Query<'w, 's, (), With<OneWay>>,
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
    pub fn is_climbable(&self, collider: Entity) -> bool {
        self.lineage(collider).any(|entity| self.marked.contains(entity))
    }

    /// Whether nothing in the world is climbable.
    pub fn is_empty(&self) -> bool {
        self.marked.is_empty()
    }

    /// The nearest climbable surface that `body` could hold if it were moved by `offset`.
    pub(super) fn nearest_at(
        &self,
        body: &WalkerBody,
        up: Vec3,
        offset: Vec3,
    ) -> Option<NearSurface> {
        self.nearest(&body.at(body.position() + offset), up, hold_distance(body))
    }

    /// The nearest climbable surface within `max_distance` metres. A wall wins over a floor that is about as near, and
    /// a ceiling never counts.
    pub(super) fn nearest(
        &self,
        body: &WalkerBody,
        up: Vec3,
        max_distance: f32,
    ) -> Option<NearSurface> {
        if self.is_empty() {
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
}
