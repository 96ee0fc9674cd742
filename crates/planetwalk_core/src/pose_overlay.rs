//! Pose overlays: tilts, leans and IK that are applied to a `Transform` for rendering only.
//!
//! An overlay is written in `PostUpdate` and removed again in `First`. So whatever owns the transform (the game,
//! physics or animation) never sees it, and it can't accumulate from frame to frame.

use avian3d::prelude::*;
use bevy::{
    app::AnimationSystems,
    ecs::{entity_disabling::Disabled, system::SystemParam},
    math::Affine3A,
    prelude::*,
};

/// The order in `PostUpdate` in which overlays are applied, after animation and before transform propagation.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PoseLayers {
    /// Characters are moved to match the interpolated pose of the platform that they ride.
    Ride,
    /// Models are turned to face their direction of travel.
    Facing,
    /// Models are tilted to the ground.
    Ground,
    /// Leg IK puts feet on the ground.
    Legs,
    /// Spines lean.
    Spine,
    /// Cameras are placed on the finished pose.
    Camera,
}

/// Stores an entity's original `Transform` while an overlay replaces it, so that it can be restored when the next
/// frame starts.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Overlay {
    /// The original transform, and what was written over it.
    applied: Option<(Transform, Transform)>,
}

impl Overlay {
    /// Replaces `transform` for the rest of this frame.
    #[inline]
    pub fn apply(&mut self, transform: &mut Transform, shown: Transform) {
        let original = self.applied.map_or(*transform, |(original, _)| original);
        self.applied = Some((original, shown));
        *transform = shown;
    }
}

/// Applies overlays to any entities.
#[derive(SystemParam)]
pub struct Overlays<'w, 's> {
    transforms: Query<'w, 's, (&'static mut Transform, Option<&'static mut Overlay>)>,
    commands: Commands<'w, 's>,
}

impl Overlays<'_, '_> {
    /// Replaces the `Transform` of `entity` for the rest of this frame. A result that is not finite is ignored.
    pub fn apply(&mut self, entity: Entity, shown: impl FnOnce(Transform) -> Transform) {
        let Ok((mut transform, overlay)) = self.transforms.get_mut(entity) else {
            return;
        };
        let shown = shown(*transform);
        if !shown.is_finite() || shown == *transform {
            return;
        }
        if let Some(mut overlay) = overlay {
            overlay.apply(&mut transform, shown);
        } else {
            let mut overlay = Overlay::default();
            overlay.apply(&mut transform, shown);
            self.commands.entity(entity).try_insert_if_new(overlay);
        }
    }
}

/// Converts a rotation into another coordinate space. `to_inner` maps vectors into that space, and may scale or
/// mirror them.
#[inline]
pub fn rotation_in_space(to_inner: Mat3A, rotation: Quat) -> Quat {
    // Mirroring reverses the sense of a rotation, so the axis is flipped.
    let axis = Vec3A::from_vec4(rotation.into());
    let mapped = to_inner * axis;
    let scale = (axis.length_squared() / mapped.length_squared()).sqrt();
    let scale = if scale.is_finite() { scale * to_inner.determinant().signum() } else { 0.0 };
    Quat::from_vec4((mapped * scale).extend(rotation.w))
}

/// Moves a child by the rigid motion `by`, and returns the child's new local transform. `by` is given in the space
/// that the `parent` transform maps into.
pub fn moved_in_parent_space(parent: Affine3A, local: Transform, by: Isometry3d) -> Transform {
    let (to_parent, position) =
        (parent.matrix3.inverse(), parent.transform_point3(local.translation));
    let shift = by.rotation * position - position + Vec3::from(by.translation);
    Transform {
        translation: local.translation + to_parent * shift,
        rotation: rotation_in_space(to_parent, by.rotation) * local.rotation,
        ..local
    }
}

#[derive(Resource)]
struct LayersAdded;

/// Orders the [`PoseLayers`] and adds the system that removes overlays, once however often it is called.
pub fn add_pose_layers(app: &mut App) {
    use PoseLayers::*;
    if app.world().contains_resource::<LayersAdded>() {
        return;
    }
    app.insert_resource(LayersAdded)
        .add_systems(First, remove_overlays.run_if(any_with_component::<Overlay>))
        .configure_sets(
            PostUpdate,
            (Ride, Facing, Ground, Legs, Spine, Camera)
                .chain()
                .after(AnimationSystems)
                .after(PhysicsSystems::Writeback)
                .before(TransformSystems::Propagate),
        );
}

fn remove_overlays(
    mut overlaid: Query<(&mut Overlay, &mut Transform), (Changed<Overlay>, Allow<Disabled>)>,
) {
    for (mut overlay, mut transform) in &mut overlaid {
        let Some((original, shown)) = overlay.applied.take() else {
            continue;
        };
        // Keep whatever the transform's owner has written since the overlay was applied.
        if transform.translation == shown.translation {
            transform.translation = original.translation;
        }
        if transform.rotation == shown.rotation {
            transform.rotation = original.rotation;
        }
    }
}
