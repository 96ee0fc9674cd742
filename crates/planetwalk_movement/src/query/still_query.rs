//! The questions of a `WalkerQuery`, put to a copy of the colliders.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{StaticScene, SurfaceHit};

use crate::{
    WalkerBody, WalkerPlace,
    mover::{Mover, Nearby, Neighbour, SKIN, Scratch, Surroundings},
};

/// Asks the code that moves walkers about colliders that stand still. Places must be finite.
#[derive(Clone, Copy)]
pub struct StillQuery<'a>(pub &'a StaticScene);

struct View<'a> {
    solids: &'a StaticScene,
    origin: Vec3,
}

impl<'a> Surroundings<'a> for View<'a> {
    fn find(&mut self, center: Vec3, half_size: Vec3, found: &mut Vec<Neighbour<'a>>) {
        let bounds = ColliderAabb::new(self.origin + center, half_size);
        self.solids.for_each_solid(bounds, |solid| found.push(Neighbour::fixed(solid)));
        found.sort_unstable_by_key(|neighbour| neighbour.solid.entity);
    }
}

impl StillQuery<'_> {
    /// The shortest way out of what the body is deepest inside, unless it fits.
    pub fn way_out(&self, body: &WalkerBody) -> Option<Vec3> {
        self.ask(body, |mover| mover.way_out())
    }

    /// Where a body that fits stands if it is let down by up to `reach` metres.
    pub fn footing(&self, body: &WalkerBody, reach: f32) -> Option<WalkerPlace> {
        self.ask(body, |mover| {
            mover.let_down(-body.up() * (reach + SKIN));
            mover.ground.map(|_| body.moved_by(mover))
        })
    }

    /// Walks a body that stands on the ground toward `goal`, turning it to each up on the way. Returns where it ends,
    /// if its origin gets there. At a `pace` of 1 it takes the longest hops that a walker does.
    pub fn walk_to(
        &self,
        body: &WalkerBody,
        goal: Vec3,
        pace: f32,
        up_at: impl Fn(Vec3) -> Option<Dir3>,
    ) -> Option<WalkerPlace> {
        let (origin, nobody) = (body.position(), Entity::PLACEHOLDER);
        self.ask(body, |mover| {
            mover.ground = Some(SurfaceHit::new(nobody, nobody, body.feet() - origin, body.up()));
            mover
                .walk_to(goal - origin, pace, |offset| up_at(origin + offset))
                .then(|| body.moved_by(mover))
        })
    }

    fn ask<T>(&self, body: &WalkerBody, work: impl FnOnce(&mut Mover) -> T) -> T {
        let (mut view, mut scratch) =
            (View { solids: self.0, origin: body.position() }, Scratch::default());
        work(&mut Mover::new(body.body, Nearby::at_one_instant(&mut view, &mut scratch)))
    }
}
