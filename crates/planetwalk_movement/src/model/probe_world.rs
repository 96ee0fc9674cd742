//! Gives the ground probes access to colliders, gravity and walkers.

use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{
    Solids,
    ground::{GroundContext, ProbeBatch},
};
use planetwalk_gravity::{GravitySampler, SamplePoint};

use crate::Walker;

/// The world that ground probes are cast against.
#[derive(SystemParam)]
pub struct Terrain<'w, 's> {
    solids: Solids<'w, 's>,
    gravity: GravitySampler<'w>,
    walkers: Query<'w, 's, (), With<Walker>>,
}

impl<'w, 's> Terrain<'w, 's> {
    /// Returns a function that creates the scratch space for one batch of a parallel loop over models.
    ///
    /// With `is_crowd`, the occupied collision layers are collected first, so that probes can skip whole kinds of
    /// bodies. That only pays when there are many models.
    pub fn batch_factory<'t>(
        &'t self,
        is_crowd: bool,
    ) -> impl Fn() -> ProbeBatch<'t, 'w, 's> + Clone {
        let occupied = self.solids.layers_occupied_by(is_crowd, |body| !self.is_character(body));
        move || ProbeBatch::new(&self.solids, self, occupied)
    }
}

impl GroundContext for Terrain<'_, '_> {
    fn is_character(&self, body: Entity) -> bool {
        self.walkers.contains(body)
    }

    fn up_at(&self, position: Vec3, field: Option<Entity>) -> Option<Dir3> {
        self.gravity.sample(SamplePoint::at(position).with_previous(field)).up()
    }
}
