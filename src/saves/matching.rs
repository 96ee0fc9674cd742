//! Pairs each saved body with one in the world.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashSet, platform::collections::HashMap, prelude::*};
use planetwalk_core::saves::{EntityFinder, SavedEntity};
use planetwalk_gravity::KeplerOrbit;
use planetwalk_magnus::Ball;
use planetwalk_movement::Walker;

use super::{
    SimulationSave, SimulationSaveError,
    format::{SavedBody, SavedKind},
};

impl SavedKind {
    /// Whether `entity` is of this kind.
    fn fits(&self, world: &World, entity: Entity) -> bool {
        let Ok(entity) = world.get_entity(entity) else {
            return false;
        };
        match self {
            Self::Orbit { .. } => entity.contains::<KeplerOrbit>(),
            Self::Walker(_) => entity.contains::<Walker>(),
            Self::Body { ball, .. } => {
                entity.contains::<RigidBody>()
                    && !entity.contains::<Walker>()
                    && entity.contains::<Ball>() == ball.is_some()
            }
        }
    }
}

impl SimulationSave {
    /// The entity for each of `bodies`, or `None` for one that is missing. All are added to `finder`.
    pub(super) fn match_bodies(
        &self,
        world: &World,
        finder: &mut EntityFinder,
    ) -> Result<Vec<Option<Entity>>, SimulationSaveError> {
        let described = |body: &SavedBody| self.entity(body.id);
        let sure =
            |body| finder.sure(world, described(body)?).filter(|it| body.kind.fits(world, *it));
        let mut matches = Vec::from_iter(self.bodies.iter().map(sure));
        let mut taken = EntityHashSet::from_iter(matches.iter().flatten().copied());
        // Balls that are alike can take each other's places, so each such group is searched for once.
        let mut alike_balls = HashMap::<String, Vec<Entity>>::new();
        for (body, found) in self.bodies.iter().zip(&mut matches).filter(|it| it.1.is_none()) {
            let Some(saved) = described(body) else {
                continue;
            };
            let search = || {
                finder.candidates(world, saved, |it| {
                    !taken.contains(&it) && body.kind.fits(world, it)
                })
            };
            *found = if matches!(body.kind, SavedKind::Body { ball: Some(_), .. }) {
                let group = alike_balls.entry(format!("{:?}", (&saved.names, &saved.traits)));
                let is_alike = |ball: &Entity| {
                    !saved.names.is_empty() || SavedEntity::of(world, *ball).traits == saved.traits
                };
                group.or_insert_with(|| search().into_iter().filter(is_alike).collect()).pop()
            } else {
                match search()[..] {
                    [] => None,
                    [only] => Some(only),
                    _ => return Err(SimulationSaveError::Ambiguous(saved.label())),
                }
            };
            *found = found.filter(|entity| taken.insert(*entity));
        }
        let pairs = self.bodies.iter().zip(&matches);
        finder
            .known
            .extend(pairs.filter_map(|(body, found)| Entity::try_from_bits(body.id).zip(*found)));
        Ok(matches)
    }

    /// The only entity that matches the saved one with this id.
    pub(super) fn find(&self, world: &World, finder: &EntityFinder, id: u64) -> Option<Entity> {
        let [only] = finder.candidates(world, self.entity(id)?, |_| true)[..] else {
            return None;
        };
        Some(only)
    }
}
