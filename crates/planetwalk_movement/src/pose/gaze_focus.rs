//! What a walker's line of sight hits.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{Solids, SolidsFilter, SurfaceHit};
use planetwalk_core::relocation::{Relocate, Relocation};

use crate::{Gaze, GazeSettings};

/// Where a walker's [gaze ray](Gaze::ray) ends, in the latest tick: the surface under its crosshair.
///
/// A long ray cast costs more than the rest of a walker's tick, so only walkers with a camera or an input map get this
/// component automatically. Insert it on any other that needs it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::pose::focus"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct GazeFocus {
    /// The end of the ray in world space: on a surface, or at the gaze's [reach](GazeSettings::reach).
    pub point: Vec3,
    /// The surface that the ray hits.
    #[entities]
    pub hit: Option<SurfaceHit>,
}

/// Casts the gaze ray of each walker that has a [`GazeFocus`].
pub(crate) fn update_focuses(
    mut walkers: Query<(Entity, &Gaze, &GazeSettings, Option<&CollisionLayers>, &mut GazeFocus)>,
    solids: Solids,
) {
    for (entity, gaze, settings, layers, mut focus) in &mut walkers {
        let ray = gaze.ray();
        focus.hit = solids.cast_ray(ray, settings.reach, &SolidsFilter::for_body(entity, layers));
        focus.point = focus.hit.map_or(ray.get_point(settings.reach), |hit| hit.point);
    }
}

impl Relocate for GazeFocus {
    fn relocate(&mut self, by: &Relocation) {
        self.point = by.point(self.point);
        self.hit.relocate(by);
    }
}
