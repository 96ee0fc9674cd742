//! Keeps an eye inside its walker's collider, so that whoever can see can be hit.
//!
//! An eye that is outside moves straight toward the nearest point on the capsule's axis, until it is just inside. The
//! collider itself never leans, so a lean changes nothing for the mover, for props or for other walkers.

use avian3d::{parry::query::Ray, prelude::*};
use bevy::prelude::*;

use crate::stance::capsule::Capsule;

/// How far an eye stays below the collider's surface, as a fraction of the walker's radius. A ray aimed at the surface
/// itself could graze past it.
const MARGIN: f32 = 0.05;

/// What a ray can hit of a walker. Points are relative to the walker's origin and heading.
#[derive(Clone, Copy)]
pub(super) struct Hitbox<'a> {
    pub capsule: Capsule,
    /// The walker's collider, unless that is the same shape as `capsule`.
    pub collider: Option<&'a Collider>,
    /// The yaw of the body, and so of its collider, from the heading.
    pub body_yaw: f32,
}

impl Hitbox<'_> {
    /// Returns `point` if it is well inside, and otherwise moves it in.
    #[inline]
    pub fn confine(&self, point: Vec3) -> Vec3 {
        let Self { capsule, collider, body_yaw } = *self;
        let on_axis = Vec3::Y * point.y.min(capsule.top()).max(capsule.bottom());
        if let Some(collider) = collider {
            let to_body = Quat::from_rotation_y(-body_yaw);
            return move_into(collider, to_body * point, on_axis, MARGIN * capsule.radius)
                .map_or(point, |inside| to_body.inverse() * inside);
        }
        let (offset, room) = (point - on_axis, (1.0 - MARGIN) * capsule.radius);
        if offset.length_squared() <= room * room {
            return point;
        }
        on_axis + offset.normalize() * room
    }
}

/// Moves `point` along its line to `on_axis` until it is `margin` inside `collider`. Returns `None` if it is that far
/// inside already.
fn move_into(collider: &Collider, point: Vec3, on_axis: Vec3, margin: f32) -> Option<Vec3> {
    let (shape, outward) = (collider.shape_scaled(), (point - on_axis).normalize_or(Vec3::Y));
    // How far beyond the point to start a ray that comes from outside. A triangle mesh is hollow, and contains no point.
    let lead = if shape.as_trimesh().is_some() {
        shape.compute_local_aabb().extents().length()
    } else if !shape.contains_local_point(point) {
        0.0
    } else if !shape.contains_local_point(point + outward * margin) {
        margin
    } else {
        return None;
    };
    let ray = Ray::new(point + outward * lead, -outward);
    let inside = match shape.cast_local_ray(&ray, f32::MAX, true) {
        Some(distance) if distance + margin <= lead => return None,
        Some(distance) => {
            // The ray may only clip a corner or a thin part, which a whole margin would pass through.
            let depths = [1.0, 0.3, 0.1, 0.01].map(|it| ray.point_at(distance + it * margin));
            depths.into_iter().find(|it| shape.contains_local_point(*it)).unwrap_or(depths[0])
        }
        // The collider lies beside the walker's axis.
        None => {
            let surface = shape.project_local_point(point, true).point;
            surface + (surface - point).normalize_or_zero() * margin
        }
    };
    inside.is_finite().then_some(inside)
}
