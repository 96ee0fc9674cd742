//! Marks the colliders of each one-way platform with the side from which they are solid.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{OneWay, WorldPoses};

use super::components::OneWayPlatform;

/// A collider's `OneWay` is rewritten only if a component of its up vector has changed by more than this. Otherwise
/// rounding errors would cause a rewrite in every tick.
const UP_TOLERANCE: f32 = 1e-3;

/// Gives each collider of a platform a [`OneWay`] that holds the platform's +Y in the collider's own space.
pub(crate) fn mark_colliders(
    platforms: Query<Entity, With<OneWayPlatform>>,
    children: Query<&Children>,
    colliders: Query<(Option<&OneWay>, Option<&ColliderOf>), With<Collider>>,
    poses: WorldPoses,
    mut commands: Commands,
) {
    for platform in &platforms {
        if let Ok((None, _)) = colliders.get(platform) {
            commands.entity(platform).try_insert(OneWay(Vec3::Y));
        }
        for descendant in children.iter_descendants(platform).filter(|it| !platforms.contains(*it))
        {
            let Ok((old, body)) = colliders.get(descendant) else {
                continue;
            };
            let ((collider_pose, _), (platform_pose, platform_body)) =
                (poses.get(descendant), poses.get(platform));
            let up = collider_pose.rotation.inverse() * (platform_pose.rotation * Vec3::Y);
            // A separate rigid body that is only parented to the platform, such as a crate, isn't part of it.
            let is_part = platform_body.is_none() || body.map(|it| it.body) == platform_body;
            if is_part && old.is_none_or(|old| !old.0.abs_diff_eq(up, UP_TOLERANCE)) {
                commands.entity(descendant).try_insert(OneWay(up));
            }
        }
    }
}

/// Makes a platform's colliders solid again when its [`OneWayPlatform`] is removed. Any that also belong to another
/// platform are marked again before the next step.
pub(crate) fn unmark_colliders(
    removed: On<Remove, OneWayPlatform>,
    children: Query<&Children>,
    mut commands: Commands,
) {
    for collider in children.iter_descendants(removed.entity).chain([removed.entity]) {
        commands.entity(collider).try_remove::<OneWay>();
    }
}
