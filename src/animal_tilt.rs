//! Tilts a `CharacterModel` with more than two legs to the ground. This is here because the rig and slope alignment
//! don't depend on each other.

use bevy::prelude::*;
use planetwalk_rig::{CharacterModelReady, LocomotionState};
use planetwalk_slope::SlopeAlign;

/// An animal stays nearly upright across a slope, and its legs take up the rest. This is its roll in radians.
const MAX_ROLL: f32 = 0.15;

/// Marks an app that has the observer. `PlanetWalkPlugins` may be added more than once.
#[derive(Resource)]
struct Added;

pub(crate) struct AnimalTiltPlugin;

impl Plugin for AnimalTiltPlugin {
    fn build(&self, app: &mut App) {
        if !app.world().contains_resource::<Added>() {
            app.insert_resource(Added).add_observer(tilt_animal);
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}

fn tilt_animal(
    ready: On<CharacterModelReady>,
    models: Query<&LocomotionState>,
    mut commands: Commands,
) {
    let feet = Vec::from_iter(
        models.get(ready.model).into_iter().flat_map(LocomotionState::standing_feet),
    );
    if feet.len() > 2 {
        let size = feet.iter().copied().fold(Vec3::MIN, Vec3::max)
            - feet.iter().copied().fold(Vec3::MAX, Vec3::min);
        let align = SlopeAlign { max_roll: MAX_ROLL, ..SlopeAlign::quadruped(size.z, size.x) };
        commands.entity(ready.model).try_insert_if_new(align);
    }
}
