//! Gives the ground probes access to colliders, gravity and walkers.

use bevy::{
    ecs::{
        query::{IterQueryData, QueryFilter},
        system::SystemParam,
    },
    prelude::*,
};
use planetwalk_collision::{
    Solids,
    ground::{GroundContext, ProbeBatch},
};
use planetwalk_core::{max_item_count, par_for_each};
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
    /// Calls `probe` on each model of a query, in parallel if there are many, with the scratch space for its probes.
    pub fn for_each_model<'q, D: IterQueryData, F: QueryFilter>(
        &self,
        models: &mut Query<'_, 'q, D, F>,
        probe: impl for<'i> Fn(&mut ProbeBatch<'_, 'w, 's>, D::Item<'i, 'q>) + Send + Sync + Clone,
    ) {
        let count = max_item_count(models);
        let occupied = self.solids.layers_occupied_by(count, |body| !self.is_character(body));
        par_for_each(models, || ProbeBatch::new(&self.solids, self, &occupied), probe);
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
