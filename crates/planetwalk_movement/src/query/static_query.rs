//! The queries of a `WalkerQuery`, against a static copy of the colliders.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{StaticScene, SurfaceHit};

use crate::{
    WalkerBody, WalkerPlace,
    mover::{ColliderInfo, Mover, MoverScratch, NearbyGeometry, Surroundings},
};

/// Runs the code that moves walkers against colliders that stand still. All positions must be finite.
#[derive(Clone, Copy)]
pub struct StillQuery<'a>(pub &'a StaticScene);

/// The mover's view of a static scene.
struct StaticSurroundings<'a> {
    solids: &'a StaticScene,
    origin: Vec3,
}

impl<'a> Surroundings<'a> for StaticSurroundings<'a> {
    fn find(&mut self, center: Vec3, half_size: Vec3, found: &mut Vec<ColliderInfo<'a>>) {
        let bounds = ColliderAabb::new(self.origin + center, half_size);
        self.solids.for_each_solid(bounds, |solid| found.push(ColliderInfo::of_world(solid)));
        found.sort_unstable_by_key(|neighbour| neighbour.solid.entity);
    }
}

impl StillQuery<'_> {
    /// Walks a body that stands on the ground toward `goal`, and turns it to `up_at` each position on the path. Returns
    /// where the body ends, if its origin gets there. At a `substep_scale` of 1, its substeps are as long as a walker's
    /// longest.
    pub fn walk_to(
        &self,
        body: &WalkerBody,
        goal: Vec3,
        substep_scale: f32,
        up_at: impl Fn(Vec3) -> Option<Dir3>,
    ) -> Option<WalkerPlace> {
        let (origin, placeholder) = (body.position(), Entity::PLACEHOLDER);
        self.with_mover(body, |mover| {
            mover.ground =
                Some(SurfaceHit::new(placeholder, placeholder, body.feet() - origin, body.up()));
            mover
                .walk_to(goal - origin, substep_scale, |offset| up_at(origin + offset))
                .then(|| body.moved_by(mover))
        })
    }

    fn with_mover<T>(&self, body: &WalkerBody, work: impl FnOnce(&mut Mover) -> T) -> T {
        let (mut surroundings, mut scratch) = (
            StaticSurroundings { solids: self.0, origin: body.position() },
            MoverScratch::default(),
        );
        work(&mut Mover::new(body.body, NearbyGeometry::for_query(&mut surroundings, &mut scratch)))
    }
}
