//! Foot placement: finds where on the real ground an animated foot goes. Points are in character space.
//!
//! 1. Probe the ground under the foot. Over a drop or in a wall, extend the ground under the character instead.
//! 2. Cast a ray from the foot toward its toes, just above that ground.
//! 3. If that ray hits a step, move the foot onto the step or back from it, whichever is nearer.

use bevy::prelude::*;
use planetwalk_collision::{
    WorldPoses,
    ground::{GroundPlane, GroundProber},
};

/// The height above the ground of the ray that checks for a step in front of a foot, as a fraction of the leg's
/// length.
const TOE_RAY_HEIGHT: f32 = 0.05;
/// A foot that is moved onto a step goes this many metres past the edge.
const EDGE_OVERSHOOT: f32 = 0.02;

/// Where the animation puts a foot, before the real ground is taken into account.
#[derive(Clone, Copy, Debug)]
pub(super) struct FootTarget {
    /// The point under the foot on the flat ground that the animation assumes.
    pub position: Vec3,
    /// The horizontal vector from `position` along which to check for steps. It reaches to the toes. While the foot
    /// swings, it extends further, to where the toes will soon be.
    pub lookahead: Vec3,
    /// 0 while the foot is planted, and 1 in full swing.
    pub swing: f32,
    /// The normal of the ground that the animation assumes.
    pub normal: Vec3,
}

impl FootTarget {
    /// Interpolates toward `later`. The normal is not interpolated, but taken from `later`.
    pub fn lerp(self, later: Self, fraction: f32) -> Self {
        Self {
            position: self.position.lerp(later.position, fraction),
            lookahead: self.lookahead.lerp(later.lookahead, fraction),
            swing: self.swing.lerp(later.swing, fraction),
            normal: later.normal,
        }
    }

    /// The footprint that leaves the foot as it is animated, for use while the character is airborne.
    pub fn as_animated(self) -> Footprint {
        Footprint { point: self.position, normal: self.normal, shift: Vec3::ZERO, body: None }
    }
}

/// A foot's position on the real ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    pub point: Vec3,
    pub normal: Vec3,
    /// How far the footprint was moved horizontally from its target, to clear a step.
    pub shift: Vec3,
    /// The rigid body under the foot. It is `None` in the air, and also over a drop and in a wall, where the ground
    /// under the character is taken to continue.
    pub body: Option<Entity>,
}

impl Footprint {
    /// Converts a plane in world space into a footprint in the space whose world pose is `space`.
    fn from_world(space: Isometry3d, plane: GroundPlane, body: Option<Entity>) -> Self {
        let point = space.inverse_transform_point(plane.point).into();
        Self { point, normal: space.rotation.inverse() * plane.normal, shift: Vec3::ZERO, body }
    }

    /// Returns the point on the footprint's plane that is straight above or below `position`.
    fn project_vertically(&self, position: Vec3) -> Vec3 {
        position + Vec3::Y * ((self.point - position).dot(self.normal) / self.normal.y)
    }

    /// The height of the step from this footprint up to `later`, in metres: the part of their difference in height
    /// that the slope of neither footprint accounts for.
    pub fn step_height_to(&self, later: &Self) -> f32 {
        let [a, b] =
            [self, later].map(|it| (later.point - self.point).dot(it.normal) / it.normal.y);
        // If the two planes disagree on which point is the higher, they meet in a ridge or a valley, with no step.
        if a * b <= 0.0 { 0.0 } else { a.abs().min(b.abs()).copysign(a) }
    }
}

/// A rigid body, and the world pose in which it was rendered in some frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RenderedBody {
    pub entity: Entity,
    pub pose: Isometry3d,
}

/// The world pose in which an entity is rendered in this frame.
pub(super) fn rendered_pose(poses: &WorldPoses, entity: Entity) -> Isometry3d {
    poses.drawn(entity).to_isometry()
}

/// Where an entity is rendered, and where its colliders are. Because of interpolation, they are up to a tick ahead.
#[derive(Clone, Copy)]
pub(super) struct BodyPoses {
    pub rendered: RenderedBody,
    physics: Isometry3d,
    /// Whether the entity still exists, and is or belongs to a rigid body.
    pub is_on_body: bool,
}

impl BodyPoses {
    pub fn of(poses: &WorldPoses, entity: Entity) -> Self {
        let (physics, body) = poses.get(entity);
        let rendered = RenderedBody { entity, pose: rendered_pose(poses, entity) };
        Self { rendered, physics: physics.to_isometry(), is_on_body: body.is_some() }
    }

    /// Converts a `pose` that is rendered on the body into the matching pose on the body's colliders.
    pub fn to_physics(self, pose: Isometry3d) -> Isometry3d {
        let rendered = self.rendered.pose;
        if rendered == self.physics { pose } else { self.physics * rendered.inverse_mul(pose) }
    }
}

/// Probes the ground for the feet of one model, and converts between character space and the colliders' world space.
pub(super) struct FootProber<'a, 't, 'w, 's> {
    pub prober: GroundProber<'a, 't, 'w, 's>,
    pub poses: &'a WorldPoses<'a, 'a>,
    /// The rendered world pose of the character's root: upright, and at its feet.
    pub rendered_root: Isometry3d,
    /// `rendered_root`, moved from the rendered pose of `carrier` onto its physics pose. Rays are cast from this
    /// world pose, so that they line up with the colliders.
    pub physics_root: Isometry3d,
    /// The body that the character moves with.
    pub carrier: Option<Entity>,
    /// The length of the model's longest leg, in metres.
    pub leg_length: f32,
}

impl FootProber<'_, '_, '_, '_> {
    /// Finds where on the real ground an animated foot should stand.
    pub fn place(&mut self, target: FootTarget) -> Footprint {
        let below = self.ground_at(target.position).unwrap_or_else(|| {
            let base = Footprint::from_world(self.physics_root, self.prober.base, None);
            Footprint { point: base.project_vertically(target.position), ..base }
        });
        self.avoid_step(target, below).unwrap_or(below)
    }

    /// If the foot would clip into a step, moves it onto the step or back from it, whichever is nearer. A foot in
    /// full swing is only raised. Returns `None` if there is no step ahead of `below`, the footprint under the
    /// target.
    fn avoid_step(&mut self, target: FootTarget, below: Footprint) -> Option<Footprint> {
        let (ahead, length) = Dir3::new_and_length(target.lookahead).ok()?;
        let along_ground = below.project_vertically(below.point + target.lookahead) - below.point;
        let (direction, ray_length) = Dir3::new_and_length(along_ground).ok()?;
        let start = below.point + Vec3::Y * (TOE_RAY_HEIGHT * self.leg_length);
        let ray = Ray3d::new(self.physics_root * start, self.physics_root * direction);
        let hit = self.prober.cast_ray(ray, ray_length).filter(|hit| hit.point != ray.origin)?;
        if self.prober.is_walkable(&hit) {
            return None;
        }
        let free_length = length * hit.point.distance(ray.origin) / ray_length;
        let is_mostly_over_step = free_length < length * 0.5_f32.lerp(1.0, target.swing);
        let onto_step = ahead * (free_length + EDGE_OVERSHOOT);
        let back_from_step = ahead * (free_length - length);
        let top =
            is_mostly_over_step.then(|| self.ground_at(target.position + onto_step)).flatten();
        let (footprint, shift) = top.map_or((below, back_from_step), |top| (top, onto_step));
        let shift = shift * (1.0 - target.swing);
        let point = footprint.project_vertically(target.position + shift);
        Some(Footprint { point, shift, ..footprint })
    }

    /// Returns the ground straight above or below `position`, if the character could walk onto it.
    fn ground_at(&mut self, position: Vec3) -> Option<Footprint> {
        let hit = self.prober.probe(self.physics_root.rotation * position.with_y(0.0)).hit?;
        // Interpolation offsets each moving body's rendered pose from its colliders differently, so convert the hit
        // to character space with the offset of the body that was hit.
        let space = if Some(hit.body) == self.carrier {
            self.physics_root
        } else {
            BodyPoses::of(self.poses, hit.body).to_physics(self.rendered_root)
        };
        let footprint = Footprint::from_world(space, hit.into(), Some(hit.body));
        Some(Footprint { point: footprint.project_vertically(position), ..footprint })
    }
}
