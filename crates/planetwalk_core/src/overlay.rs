//! Lays a tilt or a lean over a transform that something else owns.

use avian3d::prelude::*;
use bevy::{app::AnimationSystems, ecs::system::SystemParam, math::Affine3A, prelude::*};

/// The order in `PostUpdate` in which poses are laid over one another.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PoseLayers {
    /// Walkers keep to where their ground is drawn.
    Ride,
    /// Models face the way that they walk.
    Facing,
    /// Models are tilted to the ground.
    Ground,
    /// Feet are put on it.
    Legs,
    /// Spines lean.
    Spine,
    /// Cameras are placed on the finished pose.
    Camera,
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

/// Lays poses over the transforms of any entities.
#[derive(SystemParam)]
pub struct Overlays<'w, 's> {
    transforms: Query<'w, 's, (&'static mut Transform, Option<&'static mut Overlay>)>,
    commands: Commands<'w, 's>,
}

impl Overlays<'_, '_> {
    /// Replaces the transform of `entity` for the rest of this frame. One that is not finite is dropped.
    pub fn show(&mut self, entity: Entity, shown: impl FnOnce(Transform) -> Transform) {
        let Ok((mut transform, overlay)) = self.transforms.get_mut(entity) else {
            return;
        };
        let shown = shown(*transform);
        if !shown.is_finite() || shown == *transform {
            return;
        }
        let mut new = Overlay::default();
        let is_new = overlay.is_none();
        overlay.map_or(&mut new, Mut::into_inner).apply(&mut transform, shown);
        if is_new {
            self.commands.entity(entity).try_insert_if_new(new);
        }
    }
}

/// A turn that is given in some outer space, as a turn in the space that `to_inner` maps that to.
pub fn rotation_in_space(to_inner: Mat3A, turn: Quat) -> Quat {
    // A mirrored space turns the other way about a mirrored axis.
    let axis = (to_inner * turn.xyz()).normalize_or_zero() * to_inner.determinant().signum();
    Quat::from_vec4((axis * turn.xyz().length()).extend(turn.w))
}

/// `local` after a move in the outer space that its `parent` is placed in.
pub fn moved_in_parent_space(parent: Affine3A, local: Transform, by: Isometry3d) -> Transform {
    let (to_parent, arm) = (parent.matrix3.inverse(), parent.transform_point3(local.translation));
    let shift = by.rotation * arm - arm + Vec3::from(by.translation);
    Transform {
        translation: local.translation + to_parent * shift,
        rotation: rotation_in_space(to_parent, by.rotation) * local.rotation,
        ..local
    }
}

#[derive(Resource)]
struct LayersAdded;

/// Orders the [`PoseLayers`] and has overlays lifted again, once however often it is called.
pub fn add_pose_layers(app: &mut App) {
    use PoseLayers::*;
    if app.world().contains_resource::<LayersAdded>() {
        return;
    }
    app.insert_resource(LayersAdded)
        .add_systems(First, lift_overlays.run_if(any_with_component::<Overlay>))
        .configure_sets(
            PostUpdate,
            (Ride, Facing, Ground, Legs, Spine, Camera)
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
