//! The snapshot of all gravity fields at one moment.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use smallvec::SmallVec;

use super::{
    placed_field::{FieldState, PlacedField},
    spatial_index::{FieldBounds, FieldIndex},
};

/// All gravity fields at one moment: either the present, or a step of a trajectory prediction.
#[derive(Default)]
pub(crate) struct FieldSet {
    pub list: Vec<PlacedField>,
    pub index: FieldIndex,
    /// For each dynamic body that has fields, the indices of those fields in `list`.
    pub by_dynamic_body: EntityHashMap<SmallVec<[usize; 2]>>,
}

impl FieldSet {
    /// The fields that are on `body`. There are none unless `body` is dynamic.
    pub fn on_dynamic_body(&self, body: Option<Entity>) -> impl Iterator<Item = &PlacedField> {
        let indices = body.and_then(|body| self.by_dynamic_body.get(&body));
        indices.into_iter().flatten().map(|&index| &self.list[index])
    }

    /// Rebuilds the spatial index. A field for which `is_unbounded` is true is tested at every point, so the caller
    /// may move that field afterward without another rebuild.
    pub fn build_index(&mut self, is_unbounded: impl Fn(&FieldState) -> bool) {
        self.index.rebuild(self.list.iter().map(|PlacedField { state, scaled, .. }| {
            let (center, speed) = (state.pose.translation, state.velocity.length());
            let radius = scaled.as_ref()?.bounding_radius;
            let radius = if is_unbounded(state) { f32::INFINITY } else { radius };
            Some(FieldBounds { center, radius, speed })
        }));
    }
}
