//! Describes a camera's target as it is rendered in this frame. The target is a walker or any other entity.

use avian3d::prelude::*;
use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::{SolidsFilter, WorldPoses};
use planetwalk_core::relocation::{Relocate, Relocation};
use planetwalk_gravity::{GravitySampler, SamplePoint};
use planetwalk_movement::{EasedPose, EasedPoses, Look};

/// The camera's collision radius as a fraction of its target's radius. Below 1, so that the camera fits wherever the
/// target does.
const CAMERA_RADIUS_FRACTION: f32 = 0.65;
/// The lower limit, in metres, on the target radius that the camera's collision radius is computed from. It applies
/// only to targets that aren't walkers.
const MIN_TARGET_RADIUS: f32 = 0.02;
/// The upper limit, in metres, on the target radius that the camera's collision radius is computed from. It applies
/// only to targets that aren't walkers, and is also the radius assumed for a target with no collider.
const MAX_TARGET_RADIUS: f32 = 0.3;
/// A collider with this radius in metres or more, such as a half-space, is treated as having no size.
const UNBOUNDED_RADIUS: f32 = 1e6;

/// The entity that a camera shows. Positions are in world space, and interpolated as they are rendered.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub entity: Entity,
    pub position: Vec3,
    /// The rotation that the yaw and pitch of `look` are relative to. For a walker, its +Y is the walker's up vector.
    pub reference_frame: Quat,
    /// The target's yaw and pitch, or `None` if the target has no `Look` component.
    pub look: Option<Look>,
    /// The top and bottom ends of the axis of a capsule that stands for the target's body.
    pub capsule_axis: [Vec3; 2],
    /// The radius of the capsule around `capsule_axis` in metres, or zero for a target with no collider of its own.
    pub radius: f32,
    /// The radius in metres of the sphere around the camera that is kept out of walls.
    pub camera_radius: f32,
    /// The body that the target moves with, such as a moving platform or a planet.
    pub carrier: Option<Entity>,
    /// The offset from rendered positions to physics positions. Add it to a rendered position before a ray or shape
    /// cast. On moving ground, colliders are where the latest tick left them, which is ahead of where they are
    /// rendered.
    pub physics_offset: Vec3,
    /// Selects the colliders that can block the camera: those that the target itself collides with.
    pub filter: SolidsFilter,
    pub kind: TargetKind,
}

/// Whether a [`Target`] is a walker or some other entity, with the data that only that kind of target has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TargetKind {
    Walker(EasedPose),
    Other {
        /// The direction opposite to gravity at the target, or `None` where there is no gravity.
        up: Option<Vec3>,
        /// Whether the target is a dynamic sphere. A ball spins as it rolls, so by default the camera ignores its
        /// rotation.
        rolls: bool,
        /// The rendered pose of [`Target::carrier`], or the identity if there is no carrier.
        carrier_pose: Isometry3d,
    },
}

impl Target {
    pub fn from_walker(entity: Entity, pose: EasedPose, layers: Option<&CollisionLayers>) -> Self {
        Self {
            entity,
            position: pose.position,
            reference_frame: pose.frame,
            look: Some(pose.look),
            capsule_axis: [pose.shoulders, pose.capsule_bottom],
            radius: pose.radius,
            camera_radius: CAMERA_RADIUS_FRACTION * pose.radius,
            carrier: pose.carrier(),
            physics_offset: pose.physics_offset,
            filter: SolidsFilter::for_body(entity, layers),
            kind: TargetKind::Walker(pose),
        }
    }

    /// The target's interpolated walker pose, or `None` if the target isn't a walker.
    pub fn walker(&self) -> Option<&EasedPose> {
        match &self.kind {
            TargetKind::Walker(pose) => Some(pose),
            TargetKind::Other { .. } => None,
        }
    }

    /// The point that a third-person camera orbits: a walker's shoulders, or any other target's origin.
    pub fn pivot(&self) -> Vec3 {
        self.capsule_axis[0]
    }

    /// The signed distance in metres from the target's capsule to `point`, negative inside the capsule.
    pub fn distance_to_surface(&self, point: Vec3) -> f32 {
        let [top, bottom] = self.capsule_axis;
        let (axis, from_top) = (bottom - top, point - top);
        let fraction = (from_top.dot(axis) / axis.length_squared().max(1e-9)).clamp(0.0, 1.0);
        from_top.distance(axis * fraction) - self.radius
    }
}

/// How a target's carrier (its moving platform or planet) has moved since an earlier frame.
#[derive(Clone, Copy)]
pub(crate) struct CarrierMotion {
    /// The target's position in the earlier frame, which is the centre of `rotation`.
    origin: Vec3,
    /// How far the carrier has moved the point at `origin`.
    pub translation: Vec3,
    pub rotation: Quat,
}

impl CarrierMotion {
    /// Where a point from the earlier frame is now, if it has moved rigidly with the carrier.
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.origin + self.translation + self.rotation * (point - self.origin)
    }
}

/// Builds the [`Target`] for any entity.
#[derive(SystemParam)]
pub(crate) struct Targets<'w, 's> {
    walkers: EasedPoses<'w, 's>,
    poses: WorldPoses<'w, 's>,
    looks: Query<'w, 's, Option<&'static Look>, With<Transform>>,
    bodies: Query<'w, 's, TargetBody>,
    gravity: GravitySampler<'w>,
}

/// The physics components of a target, or of the rigid body that the target is nested in.
#[derive(QueryData)]
struct TargetBody {
    kind: Option<&'static RigidBody>,
    collider: Option<&'static Collider>,
    layers: Option<&'static CollisionLayers>,
}

impl Targets<'_, '_> {
    /// Describes `entity` as a target. Returns `None` if it has no `Transform`, or if its pose isn't finite.
    pub fn get(&self, entity: Entity) -> Option<Target> {
        if let Some(pose) = self.walkers.get(entity) {
            let target = Target::from_walker(entity, pose, self.bodies.get(entity).ok()?.layers);
            // A third-person camera doesn't tumble with a limp walker.
            return Some(Target { reference_frame: pose.upright_frame, ..target });
        }
        let look = self.looks.get(entity).ok()?.map(|look| look.normalized());
        let rendered = self.poses.drawn(entity);
        // The target may be a child of a rigid body, such as a seat in a ship.
        let body = self.poses.get(entity).1.unwrap_or(entity);
        let position = Some(rendered.translation).filter(|it| it.length_squared().is_finite())?;
        let TargetBodyItem { kind, collider, layers } = self.bodies.get(body).ok()?;
        let shape = collider.filter(|_| body == entity).map(Collider::shape_scaled);
        let radius = shape.map(|shape| shape.compute_local_aabb().half_extents().min_element());
        let radius = radius.filter(|radius| (0.0..UNBOUNDED_RADIUS).contains(radius));

        let filter = SolidsFilter::for_body(body, layers);
        let sample_point = SamplePoint::at(position).with_layers(filter.layers.memberships);
        let gravity = self.gravity.sample(sample_point.with_body(body));
        let carrier_pose = self.rendered_pose(gravity.carrier);
        let carrier_physics_pose = gravity.carrier.map(|it| self.poses.get(it).0.to_isometry());
        let on_carrier = carrier_pose.inverse_transform_point(position);
        Some(Target {
            entity,
            position,
            reference_frame: Quat::from_vec4(Vec4::from(rendered.rotation).try_normalize()?),
            look,
            capsule_axis: [position; 2],
            radius: radius.unwrap_or(0.0),
            camera_radius: CAMERA_RADIUS_FRACTION
                * radius.unwrap_or(MAX_TARGET_RADIUS).clamp(MIN_TARGET_RADIUS, MAX_TARGET_RADIUS),
            carrier: gravity.carrier,
            physics_offset: carrier_physics_pose
                .map_or(Vec3::ZERO, |pose| Vec3::from(pose * on_carrier) - position),
            filter,
            kind: TargetKind::Other {
                up: gravity.up().map(Vec3::from),
                rolls: kind.is_some_and(RigidBody::is_dynamic)
                    && shape.is_some_and(|shape| shape.as_ball().is_some()),
                carrier_pose,
            },
        })
    }

    fn rendered_pose(&self, body: Option<Entity>) -> Isometry3d {
        body.map_or(Isometry3d::IDENTITY, |body| self.poses.drawn(body).to_isometry())
    }

    /// How the target's carrier (its moving platform or planet) has moved since the snapshot `earlier` was taken. A
    /// carrier that has been despawned, or whose pose isn't finite, counts as not having moved.
    pub fn carrier_motion_since(&self, earlier: &Target) -> CarrierMotion {
        let origin = earlier.position;
        let (translation, rotation) = match &earlier.kind {
            TargetKind::Walker(pose) => self.walkers.carried_since(pose),
            TargetKind::Other { carrier_pose: then, .. } => {
                let carrier = earlier.carrier.filter(|it| self.bodies.contains(*it));
                let now = carrier.map_or(*then, |it| self.rendered_pose(Some(it)));
                let rotation = (now.rotation * then.rotation.inverse()).normalize();
                let arm = origin - Vec3::from(then.translation);
                (Vec3::from(now.translation - then.translation) + (rotation * arm - arm), rotation)
            }
        };
        let is_finite = translation.is_finite() && rotation.is_finite();
        let (translation, rotation) = if is_finite { (translation, rotation) } else { default() };
        CarrierMotion { origin, translation, rotation }
    }
}

impl Relocate for Target {
    fn relocate(&mut self, by: &Relocation) {
        self.position = by.point(self.position);
        self.reference_frame = by.rotation(self.reference_frame);
        self.capsule_axis = self.capsule_axis.map(|end| by.point(end));
        self.physics_offset = by.direction(self.physics_offset);
        match &mut self.kind {
            TargetKind::Walker(pose) => pose.relocate(by),
            TargetKind::Other { up, carrier_pose, .. } => {
                *up = up.map(|up| by.direction(up));
                if self.carrier.is_some() {
                    carrier_pose.relocate(by);
                }
            }
        }
    }
}
