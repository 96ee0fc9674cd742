//! [`SolidsFilter`], and the test that applies it to one collider.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, platform::collections::HashSet, prelude::*};

use super::{
    ignored_body::IgnoredBodies, occupied_layers::OccupiedLayers, one_way::PassingThrough,
};
use crate::avian_compat::{ColliderKey, Joints, TreeEntry};

/// Marks a body whose collisions this library resolves, rather than avian's solver.
#[derive(Component, Default)]
pub struct CustomCollision;

/// Describes the body that makes a query, which decides the colliders that the query can hit.
#[derive(Clone, Copy, Debug)]
pub struct SolidsFilter {
    /// The body whose own colliders are skipped.
    pub body: Option<Entity>,
    /// Another body whose colliders are skipped.
    pub ignored: Option<Entity>,
    /// Colliders count only if their layers interact with these, both ways.
    pub layers: CollisionLayers,
    /// The querying body's `CollisionMargin`, which is added to every collider's own.
    pub(crate) margin: f32,
    /// Whether to search the colliders of static, kinematic and dynamic bodies, in that order.
    pub(crate) body_types: [bool; 3],
    /// Whether to skip the one-way platforms that the body is passing through in this tick.
    skips_passed_platforms: bool,
    /// Whether a [`SolidBatch`](crate::SolidBatch) may skip the bodies that its [`OccupiedLayers`] leave out.
    pub(crate) trusts_summary: bool,
    /// A collider close to the query. A tree search that starts from its leaf is faster.
    pub(crate) near: Option<ColliderKey>,
}

impl SolidsFilter {
    /// A filter that skips `body`, if there is one.
    #[inline]
    pub fn new(body: Option<Entity>, layers: CollisionLayers) -> Self {
        Self {
            body,
            ignored: None,
            layers,
            margin: 0.0,
            body_types: [true; 3],
            skips_passed_platforms: true,
            trusts_summary: true,
            near: None,
        }
    }

    /// The filter for `body`, which has avian's default layers unless it has its own.
    #[inline]
    pub fn for_body(body: Entity, layers: Option<&CollisionLayers>) -> Self {
        Self::new(Some(body), layers.copied().unwrap_or_default())
    }

    /// Adds the querying body's `CollisionMargin`.
    #[inline]
    pub fn with_margin(self, margin: Option<&CollisionMargin>) -> Self {
        Self { margin: valid_margin(margin), ..self }
    }

    /// Also skips the colliders of `body`, if there is one.
    #[inline]
    pub fn ignoring(self, body: Option<Entity>) -> Self {
        Self { ignored: body, ..self }
    }

    /// Speeds up queries that are close to `collider`. It changes no result.
    #[inline]
    pub fn near(self, collider: Option<&ColliderKey>) -> Self {
        Self { near: collider.copied().filter(|it| *it != ColliderKey::PLACEHOLDER), ..self }
    }

    /// Adapts the filter to predicting later ticks, in which the body may land on a one-way platform that it is
    /// passing through now.
    pub fn for_prediction(self) -> Self {
        Self { skips_passed_platforms: false, ..self }
    }

    /// Also finds the bodies that a batch's [`OccupiedLayers`] leave out.
    pub(crate) fn exhaustive(self) -> Self {
        Self { trusts_summary: false, ..self }
    }

    /// Skips static colliders.
    pub fn without_statics(self) -> Self {
        Self { body_types: [false, self.body_types[1], self.body_types[2]], ..self }
    }

    /// Skips the kinematic or the dynamic tree if `occupied` shows that nothing in it is on the filter's layers. It
    /// changes no result.
    #[inline]
    pub fn narrowed(self, occupied: &OccupiedLayers) -> Self {
        let [statics, kinematic, dynamic] = self.body_types;
        let has_any = |tree: usize| occupied.0[tree].has_any_on(self.layers.filters);
        Self { body_types: [statics, kinematic && has_any(0), dynamic && has_any(1)], ..self }
    }
}

/// The margin in metres, or zero if it is missing, negative or absurd.
#[inline]
pub(crate) fn valid_margin(margin: Option<&CollisionMargin>) -> f32 {
    margin.map(|margin| margin.0).filter(|margin| (0.0..1e6).contains(margin)).unwrap_or(0.0)
}

/// The pairs of a body and a collider that the game's collision hooks rejected in this tick.
#[derive(Resource, Default)]
pub(crate) struct IgnoredPairs(pub HashSet<(Entity, Entity)>);

/// The rules that decide whether one body can hit one collider.
#[derive(SystemParam)]
pub(crate) struct PairRules<'w> {
    joints: Joints<'w>,
    ignored: Res<'w, IgnoredPairs>,
    ignored_bodies: Res<'w, IgnoredBodies>,
    passing: Res<'w, PassingThrough>,
}

impl PairRules<'_> {
    #[inline]
    pub fn allow(&self, filter: &SolidsFilter, other: &TreeEntry) -> bool {
        filter.layers.interacts_with(other.layers)
            && filter.ignored != Some(other.body)
            && filter.body.is_none_or(|own| {
                let is_passing = || self.passing.0.contains(&(own, other.collider));
                let is_ignored = || {
                    self.ignored.0.contains(&(own, other.collider))
                        || self.ignored_bodies.0.contains(&(own, other.body))
                        || filter.skips_passed_platforms && is_passing()
                };
                own != other.body
                    && !is_ignored()
                    && !self.joints.disable_collision(own, other.body)
            })
    }

    pub fn is_jointed(&self, body: Entity) -> bool {
        self.joints.is_attached(body)
    }
}
