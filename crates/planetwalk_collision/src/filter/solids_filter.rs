//! The one filter that decides what walkers, balls, probes and cameras meet.
//!
//! It follows avian. A collider counts if it is on a rigid body, neither of the two is disabled, it is no
//! sensor, its layers and the asker's interact both ways, no joint between the two bodies has
//! `JointCollisionDisabled`, the game's collision hooks have nothing against it, and it is no one-way platform
//! that the asker is passing through.

use avian3d::{dynamics::solver::joint_graph::JointGraph, prelude::*};
use bevy::{ecs::system::SystemParam, platform::collections::HashSet, prelude::*};

use super::one_way::PassingThrough;
use crate::avian_compat::{ColliderKey, Entry};

/// On a body whose collisions are worked out by this library rather than by avian.
#[derive(Component, Default)]
pub struct CustomCollision;

/// Says who is asking, and so which colliders count.
#[derive(Clone, Copy, Debug)]
pub struct SolidsFilter {
    /// The body whose own colliders are skipped.
    pub body: Option<Entity>,
    /// Colliders count only if their layers interact with these, both ways.
    pub layers: CollisionLayers,
    /// The asker's `CollisionMargin`, by which everything is thicker to it.
    pub(crate) margin: f32,
    /// Whether to look among static, kinematic and dynamic colliders.
    pub(crate) kinds: [bool; 3],
    /// Whether it skips the one-way platforms that its body passes in this tick.
    is_for_now: bool,
    /// A collider near which it is asked, from where a search is quicker.
    pub(crate) near: Option<ColliderKey>,
}

impl SolidsFilter {
    /// A filter that skips `body`, if there is one.
    #[inline]
    pub fn new(body: Option<Entity>, layers: CollisionLayers) -> Self {
        Self { body, layers, margin: 0.0, kinds: [true; 3], is_for_now: true, near: None }
    }

    /// The filter for `body`, which has avian's default layers unless it has its own.
    #[inline]
    pub fn of(body: Entity, layers: Option<&CollisionLayers>) -> Self {
        Self::new(Some(body), layers.copied().unwrap_or_default())
    }

    /// The same filter for an asker that has this margin.
    #[inline]
    pub fn with_margin(self, margin: Option<&CollisionMargin>) -> Self {
        Self { margin: thickness(margin), ..self }
    }

    /// The same filter, quicker for questions round this collider.
    #[inline]
    pub fn near(self, collider: Option<&ColliderKey>) -> Self {
        Self { near: collider.copied().filter(|it| *it != ColliderKey::PLACEHOLDER), ..self }
    }

    /// The same filter for later ticks too, in which its body may land on what it passes through now.
    pub fn for_prediction(self) -> Self {
        Self { is_for_now: false, ..self }
    }

    /// The same filter for what can move.
    pub fn without_statics(self) -> Self {
        Self { kinds: [false, self.kinds[1], self.kinds[2]], ..self }
    }

    /// The same filter, quicker where `occupied` rules out a whole kind of body.
    #[inline]
    pub fn narrowed(self, occupied: &OccupiedLayers) -> Self {
        let is_in = |kind: usize| self.kinds[kind] && occupied.0[kind] & self.layers.filters.0 != 0;
        Self { kinds: std::array::from_fn(is_in), ..self }
    }
}

#[inline]
pub(crate) fn thickness(margin: Option<&CollisionMargin>) -> f32 {
    margin.map(|margin| margin.0).filter(|margin| (0.0..1e6).contains(margin)).unwrap_or(0.0)
}

/// The layers that static, kinematic and dynamic colliders are on.
#[derive(Clone, Copy)]
pub struct OccupiedLayers(pub(crate) [u32; 3]);

/// Each body and collider that the game's hooks keep apart in this tick.
#[derive(Resource, Default)]
pub(crate) struct IgnoredPairs(pub HashSet<(Entity, Entity)>);

/// What decides about one pair.
#[derive(SystemParam)]
pub(crate) struct PairRules<'w> {
    joints: Res<'w, JointGraph>,
    kept_apart: Res<'w, IgnoredPairs>,
    passing: Res<'w, PassingThrough>,
}

impl PairRules<'_> {
    #[inline]
    pub fn allow(&self, filter: &SolidsFilter, other: &Entry) -> bool {
        filter.layers.interacts_with(other.layers)
            && filter.body.is_none_or(|own| {
                let is_passing = || self.passing.0.contains(&(own, other.collider));
                let is_excused = || {
                    self.kept_apart.0.contains(&(own, other.collider))
                        || filter.is_for_now && is_passing()
                };
                own != other.body
                    && !is_excused()
                    && !self.joints.joints_between(own, other.body).any(|it| it.collision_disabled)
            })
    }

    pub fn is_jointed(&self, body: Entity) -> bool {
        self.joints.joints_of(body).next().is_some()
    }
}
