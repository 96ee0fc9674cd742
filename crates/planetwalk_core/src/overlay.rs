//! Lays a tilt or a lean over a transform that something else owns.

use avian3d::prelude::*;
use bevy::{app::AnimationSystems, prelude::*};

/// The order in `PostUpdate` in which poses are laid over one another.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PoseLayers {
    /// Walkers keep to where their ground is drawn.
    Ride,
    /// Models are tilted to the ground.
    Ground,
    /// Spines lean, and cameras follow.
    Body,
}

/// Remembers the owner's transform, which is put back when the next frame starts. So the owner never
/// sees the overlay, physics never feels it, and it can't build up.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Overlay {
    /// The owner's transform, and what was written over it.
    applied: Option<(Transform, Transform)>,
}

impl Overlay {
    /// Replaces `transform` for the rest of this frame.
    pub fn apply(&mut self, transform: &mut Transform, shown: Transform) {
        let owners = self.applied.map_or(*transform, |(owners, _)| owners);
        self.applied = Some((owners, shown));
        *transform = shown;
    }
}

#[derive(Resource)]
struct LayersAdded;

/// Orders the [`PoseLayers`] and has overlays lifted again, once however often it is called.
pub fn add_pose_layers(app: &mut App) {
    if app.world().contains_resource::<LayersAdded>() {
        return;
    }
    app.insert_resource(LayersAdded).add_systems(First, lift_overlays).configure_sets(
        PostUpdate,
        (PoseLayers::Ride, PoseLayers::Ground, PoseLayers::Body)
            .chain()
            .after(AnimationSystems)
            .after(PhysicsSystems::Writeback)
            .before(TransformSystems::Propagate),
    );
}

fn lift_overlays(mut overlaid: Query<(&mut Overlay, &mut Transform)>) {
    for (mut overlay, mut transform) in &mut overlaid {
        let Some((owners, shown)) = overlay.applied.take() else {
            continue;
        };
        // What the owner has written since then stays.
        if transform.translation == shown.translation {
            transform.translation = owners.translation;
        }
        if transform.rotation == shown.rotation {
            transform.rotation = owners.rotation;
        }
    }
}
