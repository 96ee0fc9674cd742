//! Finds the sleeping balls that a moving body may hit in this tick, so that the others need no sweep.

use avian3d::{parry::math::Pose, prelude::*};
use bevy::{
    ecs::{entity::EntityHashSet, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::{BodyMotion, CustomCollision, SolidsFilter};

use crate::flight::scene::BallScene;

/// To find the sleeping balls that a moving body may hit, its bounding box is grown by the distance that it travels
/// in this many ticks. That is twice `HIT_LOOKAHEAD_TICKS`, because a ball just outside a rotating body's box moves
/// faster relative to the body than the box's corners do.
const SEARCH_TICKS: f32 = 2.5;

/// The awake bodies that can hit a sleeping ball without noticing it. Balls and walkers are left out, because they
/// apply their own impulses to what they run into.
#[derive(SystemParam)]
pub(crate) struct AwakeBodies<'w, 's> {
    bodies: Query<
        'w,
        's,
        (Entity, &'static RigidBodyColliders),
        (With<SleepTimer>, Without<Sleeping>, Without<CustomCollision>),
    >,
}

impl AwakeBodies<'_, '_> {
    pub fn contains(&self, body: Entity) -> bool {
        self.bodies.contains(body)
    }

    /// Fills `reachable` with those of the `sleepers` that a moving body may reach in a tick of `seconds`. It may add
    /// other entities too.
    pub fn find_reachable(
        &self,
        sleepers: impl Iterator<Item = Entity> + Clone,
        scene: &BallScene,
        seconds: f32,
        reachable: &mut EntityHashSet,
    ) {
        reachable.clear();
        let Some(last_sleeper) = sleepers.clone().count().checked_sub(1) else {
            return;
        };
        let moving = || {
            self.bodies.iter().filter_map(|(body, colliders)| {
                Some((body, colliders, scene.bodies.get(body).filter(BodyMotion::is_moving)?))
            })
        };
        // With at least as many moving bodies as sleepers, it is cheaper to sweep every sleeper.
        if moving().nth(last_sleeper).is_some() {
            return reachable.extend(sleepers);
        }
        let filter = SolidsFilter::new(None, CollisionLayers::ALL).without_statics();
        for (body, colliders, motion) in moving() {
            let solids = colliders.iter().filter_map(|it| scene.solids.collider(it, Some(body)));
            let boxes = solids.map(|solid| {
                let aabb =
                    solid.shape.compute_aabb(&Pose::from_parts(solid.position, solid.rotation));
                ColliderAabb::from_min_max(aabb.mins, aabb.maxs).grow(Vec3::splat(solid.margin))
            });
            let Some(bounds) = boxes.reduce(ColliderAabb::merged) else {
                continue;
            };
            let furthest_corner = (bounds.max - motion.center).max(motion.center - bounds.min);
            let max_speed = motion.velocity.length()
                + motion.angular_velocity.length() * furthest_corner.length();
            // A half-space's bounding box is so large that `max_speed` can be NaN. `min` turns that NaN into
            // `f32::MAX`.
            let travel = (max_speed * SEARCH_TICKS * seconds).min(f32::MAX);
            let bounds = bounds.grow(Vec3::splat(travel));
            scene.solids.for_each_solid(bounds, &filter, |it| _ = reachable.insert(it.body));
        }
    }
}
