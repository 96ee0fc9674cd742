//! Finds the owner of a model, and where that owner stands.

use avian3d::prelude::*;
use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::{
    SolidsFilter, WorldPoses,
    ground::{Stance, Support},
};
use planetwalk_core::{
    Lineage,
    math::{shortest_arc, upright_rotation, y_axis},
};
use planetwalk_gravity::{GravitySampler, LocalGravity, SamplePoint, gravity_factor};

use crate::{Walker, WalkerMotion, stance::shape::BodyShape};

/// The slope limit of an owner that is not a walker, in radians.
const DEFAULT_MAX_SLOPE: f32 = 60.0_f32.to_radians();

/// The settings of a model that affect its owner's [`Stance`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StanceSettings {
    /// How far ground may be above or below the feet, in metres.
    pub max_distance: f32,
    /// The highest step that leads to ground, in metres. A walker's own step height is used if it is lower.
    pub step_height: f32,
    /// How far the feet are below the owner's origin, in metres. `None` measures that from its colliders.
    pub feet_depth: Option<f32>,
    /// Whether the heading is the model's own −Z rather than the owner's.
    pub own_heading: bool,
    /// The layers that count as ground, of those that the owner collides with.
    pub layers: LayerMask,
}

impl Default for StanceSettings {
    fn default() -> Self {
        Self {
            max_distance: 0.5,
            step_height: 0.35,
            feet_depth: None,
            own_heading: false,
            layers: LayerMask::ALL,
        }
    }
}

/// What a model found in its previous update. An owner that is not a rigid body keeps no such record itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct StanceHistory {
    /// The gravity field that was dominant.
    pub field: Option<Entity>,
    /// The rigid body that was under the model.
    pub ground: Option<Entity>,
}

/// The entity that a model is attached to.
#[derive(Clone, Copy, Debug)]
pub struct ModelOwner {
    /// The owner itself.
    pub entity: Entity,
    /// Whether the owner is a rigid body, which moves in ticks, rather than a plain transform.
    pub is_rigid_body: bool,
}

/// The components of a rigid body that its stance depends on.
#[derive(QueryData)]
struct OwnerBody {
    local_gravity: Option<&'static LocalGravity>,
    colliders: Option<&'static RigidBodyColliders>,
    gravity_scale: Option<&'static GravityScale>,
}

/// Looks up the owners of models, and where they stand.
#[derive(SystemParam)]
pub struct ModelOwners<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    bodies: Query<'w, 's, OwnerBody, With<RigidBody>>,
    colliders: Query<'w, 's, (&'static Collider, &'static ColliderTransform, Has<Sensor>)>,
    layers: Query<'w, 's, &'static CollisionLayers>,
    walkers: Query<'w, 's, (&'static Walker, &'static WalkerMotion, &'static BodyShape)>,
    poses: WorldPoses<'w, 's>,
    gravity: GravitySampler<'w>,
}

impl ModelOwners<'_, '_> {
    /// Returns the owner of `model`: its parent, or the walker or dynamic body that the parent is a part of. A model
    /// without a parent owns itself.
    pub fn owner_of(&self, model: Entity) -> ModelOwner {
        let parent = self.parents.get(model).map_or(model, ChildOf::parent);
        if self.bodies.contains(parent) {
            return ModelOwner { entity: parent, is_rigid_body: true };
        }
        // A body further up is not the owner if it feels no gravity, or if the parent is in that body's own gravity
        // field. The parent then merely stands on the body, as on a planet or a ship.
        let body = self.parents.lineage(parent).skip(1).find(|&above| self.bodies.contains(above));
        let is_owner = |body: &Entity| {
            self.bodies.get(*body).is_ok_and(|body| body.local_gravity.is_some())
                && self.gravity.sample(self.poses.get(parent).0.translation).carrier != Some(*body)
        };
        let body = body.filter(is_owner);
        ModelOwner { entity: body.unwrap_or(parent), is_rigid_body: body.is_some() }
    }

    /// Returns the owner's pose relative to the colliders.
    ///
    /// An owner outside any rigid body has only a rendered pose, and moving ground is rendered up to a tick behind
    /// its colliders. Such an owner is moved by that difference.
    fn physics_pose(&self, owner: Entity, last_ground: Option<Entity>) -> Transform {
        let (pose, body) = self.poses.get(owner);
        let ground = || last_ground.or_else(|| self.gravity.sample(pose.translation).carrier);
        let Some(ground) = body.is_none().then(ground).flatten() else {
            return pose;
        };
        let (rendered, physics) = (self.poses.drawn(ground), self.poses.get(ground).0);
        if rendered == physics {
            return pose;
        }
        let rotation = physics.rotation * rendered.rotation.inverse();
        let translation =
            physics.translation + rotation * (pose.translation - rendered.translation);
        Transform { translation, rotation: rotation * pose.rotation, ..pose }
    }

    /// Describes where the `owner` of `model` stands. Returns `None` if the owner's pose is not finite.
    pub fn stance(
        &self,
        model: Entity,
        owner: Entity,
        settings: &StanceSettings,
        history: StanceHistory,
    ) -> Option<Stance> {
        let pose = self.physics_pose(owner, history.ground);
        let rotation = Quat::from_vec4(Vec4::from(pose.rotation).try_normalize()?);
        let (local_gravity, colliders, gravity_scale) = match self.bodies.get(owner) {
            Ok(body) => (body.local_gravity, body.colliders, body.gravity_scale),
            Err(_) => (None, None, None),
        };
        let mut filter = SolidsFilter::for_body(owner, self.layers.get(owner).ok());
        filter.layers.filters &= settings.layers;
        let walker = self.walkers.get(owner).ok();
        let mut field = local_gravity.map_or(history.field, |local| local.field);
        // A walker's up is its own +Y, which differs from gravity's up when it walks on a wall.
        let up = walker.is_none().then(|| {
            // Sample gravity afresh. `LocalGravity` is from before the physics step, so on a moving planet its
            // direction would be tilted.
            let sample = self.gravity.sample(
                SamplePoint::at(pose.translation)
                    .with_layers(filter.layers.memberships)
                    .with_body(owner)
                    .with_previous(field),
            );
            field = sample.field;
            let sign = if gravity_factor(gravity_scale) < 0.0 { -1.0 } else { 1.0 };
            sample.up().map(|up| up * sign)
        });
        let upright = up.flatten().map_or(rotation, |up| {
            upright_rotation(rotation * Vec3::NEG_Z, up)
                .unwrap_or_else(|| shortest_arc(y_axis(rotation), up) * rotation)
        });
        let up = up.flatten().unwrap_or_else(|| y_axis(rotation));
        let own_forward = settings.own_heading.then(|| {
            let [owner, own] = [owner, model].map(|entity| self.poses.get(entity).0.rotation);
            rotation * owner.inverse() * own * Vec3::NEG_Z
        });
        let heading =
            own_forward.and_then(|forward| upright_rotation(forward, up)).unwrap_or(upright);
        let bounds = match walker {
            Some((.., shape)) => Some(shape.capsule(shape.fitted).local_bounds()),
            None => colliders.and_then(|colliders| self.local_bounds(colliders)),
        };
        let feet_depth = settings.feet_depth.or(bounds.map(|it| -it.min.y)).unwrap_or(0.0);
        let walker_step_height = walker.map_or(f32::INFINITY, |(walker, ..)| walker.step_height);
        let stance = Stance {
            rotation,
            upright,
            heading,
            feet: pose.translation - up * feet_depth,
            feet_depth,
            scale: pose.scale.xz().abs(),
            size: bounds.map(|it| vec2(0.5 * it.size().xz().max_element(), it.max.y + feet_depth)),
            filter,
            field,
            support: walker.map_or(Support::NotCharacter, |(_, motion, _)| {
                motion.ground.map_or(Support::Airborne, |ground| Support::On(ground.body))
            }),
            max_distance: settings.max_distance,
            step_height: settings.step_height.min(walker_step_height),
            max_slope: walker.map_or(DEFAULT_MAX_SLOPE, |(walker, ..)| walker.max_slope),
        };
        (stance.feet.length_squared() + stance.scale.length_squared()).is_finite().then_some(stance)
    }

    /// Returns the bounding box of a body's colliders along the body's own axes. Sensors count only if the body has no
    /// other colliders, like a corpse that characters walk through.
    fn local_bounds(&self, colliders: &RigidBodyColliders) -> Option<ColliderAabb> {
        let bounds_of = |sensors: bool| {
            self.colliders
                .iter_many(colliders.iter())
                .filter(|(.., is_sensor)| *is_sensor == sensors)
                .map(|(collider, pose, _)| collider.aabb(pose.translation, pose.rotation))
                .reduce(ColliderAabb::merged)
        };
        bounds_of(false).or_else(|| bounds_of(true))
    }
}
