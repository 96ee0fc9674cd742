//! What a camera shows, as it is drawn: a walker, or any other entity.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{SolidsFilter, WorldPoses};
use planetwalk_gravity::{GravitySampler, SamplePoint};
use planetwalk_movement::{EasedPose, EasedPoses, Look};

/// The share of a body's radius that is kept free round a camera, so that it fits wherever the body does.
const CLEARANCE: f32 = 0.65;
/// The radius in metres that something without a collider is taken to have, for that purpose.
const USUAL_RADIUS: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub entity: Entity,
    pub position: Vec3,
    /// The rotation that its look is measured in.
    pub frame: Quat,
    /// `None` if it has no `Look`.
    pub look: Option<Look>,
    /// Its body is a capsule round this axis. A chase camera orbits the first end.
    pub axis: [Vec3; 2],
    pub radius: f32,
    /// The radius round a camera that is kept free of walls.
    pub clearance: f32,
    /// The body that it moves with.
    pub carrier: Option<Entity>,
    /// Add this to a drawn point before casting from it.
    pub physics_offset: Vec3,
    pub filter: SolidsFilter,
    pub kind: TargetKind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TargetKind {
    Walker(EasedPose),
    Other {
        /// Gravity's up, unless it is weightless.
        up: Option<Vec3>,
        rolls: bool,
        carriers_pose: Isometry3d,
    },
}

impl Target {
    pub fn of_walker(entity: Entity, pose: EasedPose, layers: Option<&CollisionLayers>) -> Self {
        Self {
            entity,
            position: pose.position,
            frame: pose.frame,
            look: Some(pose.look),
            axis: [pose.shoulders, pose.shins],
            radius: pose.radius,
            clearance: CLEARANCE * pose.radius,
            carrier: pose.carrier(),
            physics_offset: pose.physics_offset,
            filter: SolidsFilter::of(entity, layers),
            kind: TargetKind::Walker(pose),
        }
    }

    pub fn walker(&self) -> Option<&EasedPose> {
        match &self.kind {
            TargetKind::Walker(pose) => Some(pose),
            TargetKind::Other { .. } => None,
        }
    }

    /// How far `point` is outside its body.
    pub fn gap_to(&self, point: Vec3) -> f32 {
        let [top, bottom] = self.axis;
        let (along, from_top) = (bottom - top, point - top);
        let share = (from_top.dot(along) / along.length_squared().max(1e-9)).clamp(0.0, 1.0);
        from_top.distance(along * share) - self.radius
    }
}

/// How a target's ground has moved it since an earlier frame.
#[derive(Clone, Copy)]
pub(crate) struct Carry {
    /// Where the target was then.
    from: Vec3,
    pub shift: Vec3,
    pub turn: Quat,
}

impl Carry {
    pub fn of(&self, point: Vec3) -> Vec3 {
        self.from + self.shift + self.turn * (point - self.from)
    }
}

#[derive(SystemParam)]
pub(crate) struct Targets<'w, 's> {
    walkers: EasedPoses<'w, 's>,
    poses: WorldPoses<'w, 's>,
    looks: Query<'w, 's, Option<&'static Look>, With<Transform>>,
    bodies: Query<
        'w,
        's,
        (Option<&'static RigidBody>, Option<&'static Collider>, Option<&'static CollisionLayers>),
    >,
    gravity: GravitySampler<'w>,
}

impl Targets<'_, '_> {
    pub fn get(&self, entity: Entity) -> Option<Target> {
        if let Some(pose) = self.walkers.get(entity) {
            return Some(Target::of_walker(entity, pose, self.bodies.get(entity).ok()?.2));
        }
        let look = self.looks.get(entity).ok()?.map(|look| look.normalized());
        let (drawn, body) = (self.poses.drawn(entity), self.poses.get(entity).1.unwrap_or(entity));
        let position = Some(drawn.translation).filter(|it| it.length_squared().is_finite())?;
        let (kind, collider, layers) = self.bodies.get(body).ok()?;
        let shape = collider.filter(|_| body == entity).map(Collider::shape_scaled);
        let radius = shape.map(|shape| shape.compute_local_aabb().half_extents().min_element());
        let radius = radius.filter(|radius| (0.0..1e6).contains(radius));

        let filter = SolidsFilter::of(body, layers);
        let asked = SamplePoint::at(position).with_layers(filter.layers.memberships);
        let gravity = self.gravity.sample(asked.with_body(body));
        let carriers_pose = self.drawn_pose(gravity.carrier);
        let ahead = gravity.carrier.map(|carrier| self.poses.get(carrier).0.to_isometry());
        let on_carrier = carriers_pose.inverse_transform_point(position);
        Some(Target {
            entity,
            position,
            frame: Quat::from_vec4(Vec4::from(drawn.rotation).try_normalize()?),
            look,
            axis: [position; 2],
            radius: radius.unwrap_or(0.0),
            clearance: CLEARANCE * radius.unwrap_or(USUAL_RADIUS).clamp(0.02, USUAL_RADIUS),
            carrier: gravity.carrier,
            physics_offset: ahead.map_or(Vec3::ZERO, |it| Vec3::from(it * on_carrier) - position),
            filter,
            kind: TargetKind::Other {
                up: gravity.up().map(Vec3::from),
                rolls: kind.is_some_and(RigidBody::is_dynamic)
                    && shape.is_some_and(|shape| shape.as_ball().is_some()),
                carriers_pose,
            },
        })
    }

    fn drawn_pose(&self, body: Option<Entity>) -> Isometry3d {
        body.map_or(Isometry3d::IDENTITY, |body| self.poses.drawn(body).to_isometry())
    }

    pub fn carried_since(&self, earlier: &Target) -> Carry {
        let from = earlier.position;
        let (shift, turn) = match &earlier.kind {
            TargetKind::Walker(pose) => self.walkers.carried_since(pose),
            TargetKind::Other { carriers_pose: then, .. } => {
                let carrier = earlier.carrier.filter(|it| self.bodies.contains(*it));
                let now = carrier.map_or(*then, |it| self.drawn_pose(Some(it)));
                let turn = (now.rotation * then.rotation.inverse()).normalize();
                let arm = from - Vec3::from(then.translation);
                (Vec3::from(now.translation - then.translation) + (turn * arm - arm), turn)
            }
        };
        let is_usable = shift.is_finite() && turn.is_finite();
        let (shift, turn) = if is_usable { (shift, turn) } else { default() };
        Carry { from, shift, turn }
    }
}
