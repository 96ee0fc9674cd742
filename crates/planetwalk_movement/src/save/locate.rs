//! Finds where a saved walker belongs in this world: on its seat or its ground, or else over its planet.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{WorldOrigin, WorldPoses};
use planetwalk_core::{
    Lineage,
    saves::{EntityFinder, SavedEntity},
};
use planetwalk_gravity::KeplerOrbit;

use super::format::{NamedEntity, SavedGrip, SavedPose, SavedSupport};
use crate::{WalkerSave, WalkerSaveError};

/// If several entities match the saved ground or seat, the nearest is accepted only if it puts the walker within this
/// many metres of its saved position.
const MAX_MATCH_DISTANCE: f32 = 1.0;
/// A standing walker's origin is within this many metres of its ground.
const MAX_STANDING_DISTANCE: f32 = 3.0;

/// Where a restored walker goes.
pub(super) struct Placement {
    /// Its ground or its seat, if that was found.
    pub support: Option<Entity>,
    /// Its pose in world space.
    pub pose: Transform,
}

impl SavedPose {
    pub(super) fn transform(&self) -> Transform {
        Transform::from_translation(self.position).with_rotation(self.rotation.normalize())
    }
}

impl WalkerSave {
    /// All that the save says about an entity.
    pub(super) fn describe(&self, named: &NamedEntity) -> SavedEntity {
        let known = self.entities.iter().find(|saved| saved.id == named.id).cloned();
        SavedEntity { id: named.id, names: named.names.clone(), ..known.unwrap_or_default() }
    }

    /// The saved pose in world space, measured from this world's origin.
    fn world_pose(&self, world: &World) -> Transform {
        let position = self.origin - WorldOrigin::of(world) + self.pose.position.as_dvec3();
        self.pose.transform().with_translation(position.as_vec3())
    }

    pub(super) fn locate(
        &self,
        world: &mut World,
        walker: Entity,
        finder: &EntityFinder,
    ) -> Result<Placement, WalkerSaveError> {
        let (named, local, is_seat) = match &self.support {
            SavedSupport::Seat { seat, pose } => (seat, pose, true),
            SavedSupport::Ground { body, pose, .. } => (body, pose, false),
            _ => return self.locate_by_anchor(world, finder),
        };
        let mut candidates = finder.candidates(world, &self.describe(named), |entity| {
            world.lineage(entity).all(|ancestor| ancestor != walker)
                && (is_seat || world.get::<RigidBody>(entity).is_some())
        });
        if candidates.is_empty() && self.entities.is_empty() && named.names.is_empty() {
            candidates = self.planets_underfoot(world);
        }
        let name = named.names.first().cloned();
        match self.choose(world, &candidates, local, is_seat) {
            Some(found) => Ok(found),
            None if !is_seat => self.locate_by_anchor(world, finder),
            None if candidates.is_empty() => Err(WalkerSaveError::UnknownSeat(name)),
            None => Err(WalkerSaveError::AmbiguousSeat(name.unwrap_or_default())),
        }
    }

    /// Version 1 says nothing about a ground without a name. But if the walker stood on a planet on rails, its place
    /// on that planet is just above the surface.
    fn planets_underfoot(&self, world: &mut World) -> Vec<Entity> {
        let SavedSupport::Ground { pose, riding, .. } = &self.support else {
            return Vec::new();
        };
        let is_underfoot = |collider: &Collider| {
            let distance =
                collider.distance_to_point(Vec3::ZERO, Quat::IDENTITY, pose.position, true);
            riding.grip == SavedGrip::Whole && distance > 0.0 && distance < MAX_STANDING_DISTANCE
        };
        let mut planets = world.query_filtered::<(Entity, &Collider), With<KeplerOrbit>>();
        planets.iter(world).filter(|(_, it)| is_underfoot(it)).map(|(planet, _)| planet).collect()
    }

    /// Places the walker over its planet, or else in the world. A world pose means nothing if the planet was on rails.
    fn locate_by_anchor(
        &self,
        world: &mut World,
        finder: &EntityFinder,
    ) -> Result<Placement, WalkerSaveError> {
        let in_world = Placement { support: None, pose: self.world_pose(world) };
        let described = |id| self.entities.iter().find(|saved| saved.id == id);
        let Some((anchor, saved)) =
            self.anchor.as_ref().and_then(|it| Some((it, described(it.id)?)))
        else {
            return Ok(in_world);
        };
        let candidates = finder.candidates(world, saved, |it| world.get::<RigidBody>(it).is_some());
        match self.choose(world, &candidates, &anchor.pose, false) {
            Some(found) => Ok(Placement { support: None, ..found }),
            None if anchor.is_on_rails => Err(WalkerSaveError::UnknownPlanet(saved.label())),
            None => Ok(in_world),
        }
    }

    /// Places the walker at its `local` pose on the only one of `candidates`, or on the one that is where it was.
    fn choose(
        &self,
        world: &mut World,
        candidates: &[Entity],
        local: &SavedPose,
        is_scaled: bool,
    ) -> Option<Placement> {
        let saved = self.world_pose(world);
        let places = candidates.iter().zip(poses_of(world, candidates)).map(|(&entity, pose)| {
            let pose = if is_scaled { pose } else { pose.with_scale(Vec3::ONE) };
            Placement { support: Some(entity), pose: pose * local.transform() }
        });
        let distance = |place: &Placement| place.pose.translation.distance(saved.translation);
        let valid = places.filter(|place| distance(place).is_finite() && place.pose.is_finite());
        let mut nearest = valid.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        // On a huge planet the local pose is coarse. If that is all the difference, the planet hasn't moved.
        if distance(&nearest) <= 4.0 * f32::EPSILON * local.position.length() {
            nearest.pose.translation = saved.translation;
        }
        (candidates.len() == 1 || distance(&nearest) < MAX_MATCH_DISTANCE).then_some(nearest)
    }
}

/// The world-space poses of `entities`.
pub(super) fn poses_of(world: &mut World, entities: &[Entity]) -> Vec<Transform> {
    fn poses(InRef(entities): InRef<[Entity]>, poses: WorldPoses) -> Vec<Transform> {
        entities.iter().map(|entity| poses.get(*entity).0).collect()
    }
    world.run_system_cached_with(poses, entities).unwrap_or_default()
}
