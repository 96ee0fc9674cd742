//! What a walker's gaze rests on.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{Solids, SolidsFilter, SurfaceHit};

use crate::{Gaze, GazeSettings};

/// Where a walker's [gaze ray](Gaze::ray) ends, in the latest tick.
///
/// A long ray costs more than the rest of a walker, so only those with a camera or an input map get
/// this by themselves. Insert it on any other that needs it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct GazeFocus {
    /// The end of the ray in the world: on a surface, or at its [reach](GazeSettings::reach).
    pub point: Vec3,
    /// The surface that the gaze rests on.
    #[entities]
    pub hit: Option<SurfaceHit>,
}

pub(crate) fn update_focuses(
    mut walkers: Query<(Entity, &Gaze, &GazeSettings, Option<&CollisionLayers>, &mut GazeFocus)>,
    solids: Solids,
) {
    for (entity, gaze, settings, layers, mut focus) in &mut walkers {
        let ray = gaze.ray();
        focus.hit = solids.cast_ray(ray, settings.reach, &SolidsFilter::of(entity, layers));
        focus.point = focus.hit.map_or(ray.get_point(settings.reach), |hit| hit.point);
    }
}
