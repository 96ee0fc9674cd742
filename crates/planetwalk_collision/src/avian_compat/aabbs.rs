//! Keeps the bounding boxes (AABBs) in avian's collider trees valid between its steps.
//!
//! **Works around:** avian learns that a body was moved by `Transform` or `Position`, or rolled back, only when it
//! next steps. Until then a query of its trees misses that body, so results would depend on where the body used to
//! be. We expand the AABB to hold every pose that matters in this tick, and avian shrinks it again.
//!
//! **Can go when** avian updates its trees before the step, and covers the motion of a body that was just launched.

use avian3d::{
    collider_tree::{ColliderTreeProxyKey, ColliderTrees, MovedProxies},
    collision::collider::EnlargedAabb,
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};

use super::collider_trees::{ColliderActivated, StaticRevision, Tree};
use super::external_edits::ExternalEdits;
use super::solver_bypass::{OutsideSolver, swept};
use crate::{Bodies, BodyMotion};

/// A body's AABB is stretched along its velocity, to cover where the body will be in this many seconds.
const LOOK_AHEAD_TIME: f32 = 0.08;
/// A fast body's AABB is stretched by at most this many metres, since a longer one overlaps too many others.
const MAX_LOOK_AHEAD: f32 = 1.0;

/// Write access to the AABBs in avian's collider trees.
#[derive(SystemParam)]
pub struct ColliderAabbs<'w, 's> {
    trees: ResMut<'w, ColliderTrees>,
    revision: ResMut<'w, StaticRevision>,
    bodies: Query<'w, 's, &'static RigidBodyColliders>,
    colliders: Query<
        'w,
        's,
        (&'static Collider, &'static ColliderTreeProxyKey, Option<&'static ColliderTransform>),
    >,
    added: Query<'w, 's, &'static ColliderTreeProxyKey, ColliderActivated>,
    reshaped: Query<
        'w,
        's,
        &'static ColliderOf,
        Or<(Changed<Collider>, (Changed<ColliderTransform>, Without<RigidBody>))>,
    >,
}

impl ColliderAabbs<'_, '_> {
    /// Returns the bodies with a collider whose shape, or offset on the body, has changed. Also invalidates the
    /// collision caches if avian has added a static collider.
    pub fn collect_changed_shapes(&mut self) -> Vec<Entity> {
        if self.added.iter().any(|key| key.is_static()) {
            self.revision.0 = self.revision.0.wrapping_add(1);
        }
        let mut bodies: Vec<_> = self.reshaped.iter().map(|of| of.body).collect();
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    /// Expands the AABBs of a body's colliders to cover its motion over the next `seconds`.
    pub fn expand_for_step(&mut self, entity: Entity, body: &BodyMotion, seconds: f32) {
        let after =
            (body.advance_point(body.position, seconds), body.turn(seconds) * body.rotation);
        self.expand_to_poses(entity, &[(body.position, body.rotation), after]);
    }

    /// Expands the AABBs of `body`'s colliders to contain them at each of `poses`.
    pub fn expand_to_poses(&mut self, body: Entity, poses: &[(Vec3, Quat)]) {
        for entity in self.bodies.get(body).into_iter().flat_map(RigidBodyColliders::iter) {
            let Ok((collider, &key, offset)) = self.colliders.get(entity) else {
                continue;
            };
            let offset = offset.filter(|_| entity != body).copied().unwrap_or_default();
            let finite = poses.iter().filter(|pose| pose.0.is_finite() && pose.1.is_finite());
            let boxes = finite.map(|&(position, rotation)| {
                collider
                    .aabb(position + rotation * offset.translation, rotation * offset.rotation.0)
            });
            let wanted = boxes.reduce(ColliderAabb::merged);
            if key == ColliderTreeProxyKey::PLACEHOLDER {
                continue;
            }
            let tree = self.trees.tree_for_type_mut(key.tree_type());
            let (Some(wanted), Some(old)) = (wanted, Tree(tree).bounds(key.id())) else {
                continue;
            };
            if wanted.size().is_finite() && !old.contains(&wanted) {
                tree.resize_proxy_aabb(key.id(), old.merged(wanted).into());
            }
            self.revision.0 = self.revision.0.wrapping_add(key.is_static().into());
        }
    }
}

/// Expands the AABBs of dynamic bodies to cover their motion in the coming step, where avian's AABBs don't.
///
/// That applies to a body that the game has just teleported or launched, or whose `SpeculativeMargin` the game has
/// limited.
pub fn expand_launched_aabbs(
    dynamic: Query<
        (Entity, &RigidBody, (Ref<LinearVelocity>, Ref<Position>), Has<SpeculativeMargin>),
        (
            Or<(Changed<LinearVelocity>, Changed<Position>)>,
            Without<Sleeping>,
            Without<OutsideSolver>,
        ),
    >,
    bodies: Bodies,
    edits: ExternalEdits,
    time: Res<Time>,
    physics: Res<Time<Physics>>,
    mut boxes: ColliderAabbs,
) {
    for (entity, kind, (velocity, position), has_limited_margin) in &dynamic {
        if kind.is_dynamic()
            && (has_limited_margin || edits.contains(&velocity) || edits.contains(&position))
            && let Some(body) = bodies.get(entity)
        {
            boxes.expand_for_step(entity, &body, time.delta_secs() * physics.relative_speed());
        }
    }
}

/// Stretches the enlarged AABB of each `Marker` body in the solver along its velocity, to save broad-phase work.
///
/// Whenever a body leaves its enlarged AABB, avian looks for its contact pairs again. With avian's own small margin,
/// a walking character does that in every tick.
pub(super) fn stretch_aabbs_ahead<Marker: Component>(
    mut bodies: Query<(&mut EnlargedAabb, &LinearVelocity), (With<Marker>, Without<OutsideSolver>)>,
    mut trees: ResMut<ColliderTrees>,
    moved: Res<MovedProxies>,
) {
    for key in moved.proxies() {
        let tree = trees.tree_for_type_mut(key.tree_type());
        let collider = tree.get_proxy(key.id()).map(|proxy| proxy.collider);
        let Some(Ok((mut own, velocity))) = collider.map(|collider| bodies.get_mut(collider))
        else {
            continue;
        };
        let (old, ahead) =
            (own.get(), (velocity.0 * LOOK_AHEAD_TIME).clamp_length_max(MAX_LOOK_AHEAD));
        let stretched = swept(old, ahead);
        if ahead != Vec3::ZERO && stretched.size().is_finite() {
            *own = EnlargedAabb::new(stretched);
            tree.resize_proxy_aabb(key.id(), stretched.into());
        }
    }
}
