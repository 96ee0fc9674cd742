//! Keeps avian's collider trees true between its steps.
//!
//! Avian learns that a body was moved by hand, or rolled back, only when it next steps. Until then a
//! search of its trees misses that body, and what it finds depends on the past. So its box is grown
//! here to hold every pose that matters. Avian shrinks it again.

use avian3d::{
    collider_tree::{ColliderTreeProxyKey, ColliderTrees, MovedProxies},
    collision::collider::EnlargedAabb,
    prelude::*,
    schedule::LastPhysicsTick,
};
use bevy::{
    ecs::system::{SystemChangeTick, SystemParam},
    prelude::*,
};

use super::collider_trees::{ColliderActivated, StaticRevision, Tree};
use crate::{Bodies, BodyMotion};

/// A box reaches as far ahead as its body gets in this many seconds, up to a metre.
const LOOK_AHEAD: f32 = 0.08;

/// Tells a game's writes from those of avian's step.
#[derive(SystemParam)]
pub struct ExternalEdits<'w> {
    last_step: Res<'w, LastPhysicsTick>,
    ticks: SystemChangeTick,
}

impl ExternalEdits<'_> {
    /// Whether `component` was written since the latest step.
    pub fn contains(&self, component: &impl DetectChanges) -> bool {
        component.last_changed().is_newer_than(self.last_step.0, self.ticks.this_run())
    }
}

/// The boxes by which colliders are found.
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
    /// Takes in the static colliders that avian has added. Returns the bodies with a
    /// collider whose shape, or place on the body, has changed.
    pub fn collect_changed_shapes(&mut self) -> Vec<Entity> {
        if self.added.iter().any(|key| key.is_static()) {
            self.revision.0 = self.revision.0.wrapping_add(1);
        }
        let mut bodies: Vec<_> = self.reshaped.iter().map(|of| of.body).collect();
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    /// Makes sure that the colliders of a body are found wherever its motion takes it in `seconds`.
    pub fn expand_for_step(&mut self, entity: Entity, body: &BodyMotion, seconds: f32) {
        let after =
            (body.advance_point(body.position, seconds), body.turn(seconds) * body.rotation);
        self.expand_to_poses(entity, &[(body.position, body.rotation), after]);
    }

    /// Makes sure that the colliders of `body` are found wherever it is on its way through `poses`.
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

/// A system that covers the coming step of each dynamic body whose box doesn't: one that the game has just
/// placed or thrown, or whose speculative margin it has limited.
pub fn expand_launched_aabbs(
    dynamic: Query<
        (Entity, &RigidBody, (Ref<LinearVelocity>, Ref<Position>), Has<SpeculativeMargin>),
        (Or<(Changed<LinearVelocity>, Changed<Position>)>, Without<Sleeping>),
    >,
    (bodies, edits, time): (Bodies, ExternalEdits, Res<Time>),
    (physics, mut boxes): (Res<Time<Physics>>, ColliderAabbs),
) {
    for (entity, kind, (velocity, position), is_limited) in &dynamic {
        if kind.is_dynamic()
            && (is_limited || edits.contains(&velocity) || edits.contains(&position))
            && let Some(body) = bodies.get(entity)
        {
            boxes.expand_for_step(entity, &body, time.delta_secs() * physics.relative_speed());
        }
    }
}

/// Whenever a body leaves its box, avian finds its pairs anew, only for those to be dropped again. Its own
/// boxes last a walker less than a tick.
pub(super) fn stretch_boxes<Marker: Component>(
    mut bodies: Query<(&mut EnlargedAabb, &LinearVelocity), With<Marker>>,
    (mut trees, moved): (ResMut<ColliderTrees>, Res<MovedProxies>),
) {
    for key in moved.proxies() {
        let tree = trees.tree_for_type_mut(key.tree_type());
        let collider = tree.get_proxy(key.id()).map(|proxy| proxy.collider);
        let Some(Ok((mut own, velocity))) = collider.map(|collider| bodies.get_mut(collider))
        else {
            continue;
        };
        let (old, way) = (own.get(), (velocity.0 * LOOK_AHEAD).clamp_length_max(1.0));
        let stretched = old.merged(ColliderAabb::from_min_max(old.min + way, old.max + way));
        if way != Vec3::ZERO && stretched.size().is_finite() {
            *own = EnlargedAabb::new(stretched);
            tree.resize_proxy_aabb(key.id(), stretched.into());
        }
    }
}
