//! Finds whose model an entity is, and how that owner stands.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{SolidsFilter, WorldPoses};
use planetwalk_core::math::{shortest_arc, upright_rotation};
use planetwalk_gravity::{GravitySampler, LocalGravity, SamplePoint};
use planetwalk_movement::{Walker, WalkerMotion};

use crate::{SlopeAlign, stance::Stance};

/// An owner that is no walker is taken to walk up slopes of this many radians.
const MAX_SLOPE: f32 = 60.0_f32.to_radians();

/// Looks up owners.
#[derive(SystemParam)]
pub struct Owners<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    bodies: Query<
        'w,
        's,
        (
            Option<&'static LocalGravity>,
            Option<&'static RigidBodyColliders>,
            Option<&'static GravityScale>,
        ),
        With<RigidBody>,
    >,
    colliders: Query<'w, 's, (&'static Collider, &'static ColliderTransform, Has<Sensor>)>,
    layers: Query<'w, 's, &'static CollisionLayers>,
    walkers: Query<'w, 's, (&'static Walker, &'static WalkerMotion)>,
    poses: WorldPoses<'w, 's>,
    gravity: GravitySampler<'w>,
}

impl Owners<'_, '_> {
    /// The owner of `model`, and whether it is a rigid body.
    pub fn of(&self, model: Entity) -> (Entity, bool) {
        let parent = self.parents.get(model).map_or(model, ChildOf::parent);
        if self.bodies.contains(parent) {
            return (parent, true);
        }
        // The parent merely stands on a body that feels no gravity, or whose gravity it is under.
        let body = self.parents.iter_ancestors(parent).find(|&above| self.bodies.contains(above));
        let is_owner = |body: &Entity| {
            self.bodies.get(*body).is_ok_and(|body| body.0.is_some())
                && self.gravity.sample(self.poses.get(parent).0.translation).carrier != Some(*body)
        };
        body.filter(is_owner).map_or((parent, false), |body| (body, true))
    }

    /// The owner's pose among the colliders. One that is in no body is where it is drawn, on ground that is
    /// drawn up to a tick away from its colliders.
    fn pose(&self, owner: Entity, last_ground: Option<Entity>) -> Transform {
        let (pose, body) = self.poses.get(owner);
        let ground = || last_ground.or_else(|| self.gravity.sample(pose.translation).carrier);
        let Some(ground) = body.is_none().then(ground).flatten() else {
            return pose;
        };
        let (drawn, real) = (self.poses.drawn(ground), self.poses.get(ground).0);
        if drawn == real {
            return pose;
        }
        let turn = real.rotation * drawn.rotation.inverse();
        let translation = real.translation + turn * (pose.translation - drawn.translation);
        Transform { translation, rotation: turn * pose.rotation, ..pose }
    }

    /// `None` if the owner's pose is not finite.
    pub fn stance(
        &self,
        model: Entity,
        owner: Entity,
        settings: &SlopeAlign,
        (last_field, last_ground): (Option<Entity>, Option<Entity>),
    ) -> Option<Stance> {
        let pose = self.pose(owner, last_ground);
        let rotation = Quat::from_vec4(Vec4::from(pose.rotation).try_normalize()?);
        let (local_gravity, colliders, gravity_scale) = self.bodies.get(owner).unwrap_or_default();
        let mut filter = SolidsFilter::of(owner, self.layers.get(owner).ok());
        filter.layers.filters &= settings.layers;
        let (walker, mut field) =
            (self.walkers.get(owner).ok(), local_gravity.map_or(last_field, |local| local.field));
        // A walker knows its up, which on a wall is not gravity's.
        let up = walker.is_none().then(|| {
            // `LocalGravity` is from before the step, and on a moving planet would lean.
            let sample = self.gravity.sample(
                SamplePoint::at(pose.translation)
                    .with_layers(filter.layers.memberships)
                    .with_body(owner)
                    .with_previous(field),
            );
            field = sample.field;
            let sign = if gravity_scale.is_some_and(|scale| scale.0 < 0.0) { -1.0 } else { 1.0 };
            sample.up().map(|up| up * sign)
        });
        let up = up.flatten().unwrap_or(rotation * Vec3::Y);
        let level = upright_rotation(rotation * Vec3::NEG_Z, up)
            .unwrap_or(shortest_arc(rotation * Vec3::Y, up) * rotation);
        let own_forward = settings.own_heading.then(|| {
            let [owner, own] = [owner, model].map(|entity| self.poses.get(entity).0.rotation);
            rotation * owner.inverse() * own * Vec3::NEG_Z
        });
        let bounds = colliders.and_then(|colliders| self.bounds(colliders));
        let feet_depth = settings.feet_depth.or(bounds.map(|it| -it.min.y)).unwrap_or(0.0);
        let own_step = walker.map_or(f32::INFINITY, |(walker, _)| walker.step_height);
        let stance = Stance {
            rotation,
            upright: level,
            heading: own_forward.and_then(|forward| upright_rotation(forward, up)).unwrap_or(level),
            feet: pose.translation - up * feet_depth,
            feet_depth,
            scale: pose.scale.xz().abs(),
            size: bounds.map(|it| vec2(0.5 * it.size().xz().max_element(), it.max.y + feet_depth)),
            filter,
            field,
            walkers_ground: walker.map(|(_, motion)| motion.ground.map(|ground| ground.body)),
            reach: settings.reach,
            step_height: settings.step_height.min(own_step),
            max_slope: walker.map_or(MAX_SLOPE, |(walker, _)| walker.max_slope),
        };
        (stance.feet.length_squared() + stance.scale.length_squared()).is_finite().then_some(stance)
    }

    /// Sensors count only on a body that has nothing else, such as a corpse to walk through.
    fn bounds(&self, colliders: &RigidBodyColliders) -> Option<ColliderAabb> {
        let bounds_of = |sensors: bool| {
            let all = self.colliders.iter_many(colliders.iter()).filter(|own| own.2 == sensors);
            all.map(|(collider, at, _)| collider.aabb(at.translation, at.rotation))
                .reduce(ColliderAabb::merged)
        };
        bounds_of(false).or_else(|| bounds_of(true))
    }
}
