//! Finds the small, light bodies that the capsule has waded into, so that the caller can kick them aside.

use planetwalk_collision::ClosestPoint;

use super::{
    collider_info::Priority,
    nearby_geometry::closest_point_on,
    state::{Mover, Touch},
    tolerances::SKIN,
};

impl Mover<'_, '_> {
    /// Each [`Priority::Debris`] collider that the capsule overlaps at the end of its move, with the penetration depth
    /// in metres. The mover itself does nothing to debris: the speeds in each touch are for the caller to use.
    pub fn overlapping_debris(&mut self) -> impl Iterator<Item = (Touch, f32)> {
        self.nearby.gather(&self.body, self.offset);
        let (body, up) = (self.body, self.body.up);
        let debris = self.nearby.neighbours().iter().filter(|it| it.priority == Priority::Debris);
        let (start, end, velocity) = (self.nearby.start, self.offset, self.velocity);
        debris.filter_map(move |debris| {
            let ClosestPoint { point, normal, distance } =
                closest_point_on(&body, debris, end, 1.0)?;
            let depth = Some(body.capsule.radius + SKIN - distance).filter(|depth| *depth > 0.0)?;
            // Take the normal from where both began the tick, since the capsule may have passed the debris by now.
            let away = closest_point_on(&body, debris, start, 0.0).map_or(normal, |it| it.normal);
            // Flatten a normal that points up, so that the debris is never kicked into the floor.
            let away = if away.dot(up) > 0.0 { away.reject_from_normalized(up) } else { away };
            let away = away.normalize_or(up.any_orthonormal_vector());
            let (linear, angular) = debris.twist.unwrap_or_default();
            let debris_velocity = linear + angular.cross(debris.solid.position - body.origin);
            let touch = Touch {
                surface: debris.solid.surface_at(point, normal),
                priority: Priority::Debris,
                normal: away,
                own_speed: -velocity.dot(away),
                other_speed: debris_velocity.dot(away),
            };
            Some((touch, depth))
        })
    }
}
