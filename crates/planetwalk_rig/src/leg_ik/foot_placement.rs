//! Foot placement: finds where on the real ground an animated foot goes. Points are in character space.
//!
//! 1. Probe the ground under the foot. Over a drop or in a wall, extend the ground under the character instead.
//! 2. Do the same where a swinging foot will come down, and take it to the height of any step between the two.
//! 3. Cast rays from there toward its toes and its heel, just above the ground. If one hits a step, move the foot onto
//!    the step or away from it.

use bevy::prelude::*;
use planetwalk_collision::{
    WorldPoses,
    ground::{GroundPlane, GroundProber},
};
use planetwalk_core::relocation::{Relocate, Relocation};

/// The height above the ground of the ray that checks for a step in front of a foot, as a fraction of the leg's
/// length.
const TOE_RAY_HEIGHT: f32 = 0.05;
/// The ground is open if nothing rises this many leg lengths above its plane. Feet on that plane then need no checks
/// for steps.
pub(super) const OPEN_HEIGHT: f32 = 0.01;
/// A swinging foot heads for the height of its landing by at most this fraction of the highest step. In full swing, it
/// heads up by the whole of that step.
const MAX_EARLY_STEP: f32 = 0.45;
/// A foot that has been moved onto a step, or back from it, changes its mind only after this fraction of its toes' length.
const HYSTERESIS: f32 = 0.4;
/// A foot that is moved onto a step goes this many metres past the edge.
pub(super) const EDGE_OVERSHOOT: f32 = 0.02;

/// Where the animation puts a foot, before the real ground is taken into account.
#[derive(Clone, Copy, Debug)]
pub(super) struct FootTarget {
    /// The point under the foot on the flat ground that the animation assumes.
    pub position: Vec3,
    /// The horizontal vectors from `position` to the tip of the toes and to the heel.
    pub toes: Vec3,
    pub heel: Vec3,
    /// The horizontal vector from `position` to where the foot will come down. It is zero for a planted foot.
    pub to_landing: Vec3,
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
            toes: self.toes.lerp(later.toes, fraction),
            to_landing: self.to_landing.lerp(later.to_landing, fraction),
            heel: self.heel.lerp(later.heel, fraction),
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
    /// The highest step that a foot goes onto, in metres.
    pub step_height: f32,
    /// Within this many metres, nothing rises above the plane that the character stands on.
    pub open_radius: f32,
}

impl FootProber<'_, '_, '_, '_> {
    /// Finds where on the real ground an animated foot should stand. `old_shift` is that of its previous footprint.
    pub fn place(&mut self, target: FootTarget, old_shift: Vec3) -> Footprint {
        let below = self.ground_or_base(target.position);
        if target.to_landing == Vec3::ZERO {
            return self.fit_shoe(target, below, old_shift);
        }
        let ahead = self.ground_or_base(target.position + target.to_landing);
        let landing = self.fit_shoe(target, ahead, old_shift);
        let point = below.project_vertically(target.position + landing.shift);
        let [max_drop, max_rise] = [MAX_EARLY_STEP, MAX_EARLY_STEP.lerp(1.0, target.swing)]
            .map(|it| it * self.step_height);
        let step = below.step_height_to(&landing).max(-max_drop).min(max_rise);
        Footprint { point: point + Vec3::Y * step, shift: landing.shift, ..below }
    }

    /// Step 1 of the module's overview.
    fn ground_or_base(&mut self, position: Vec3) -> Footprint {
        self.ground_at(position).unwrap_or_else(|| {
            let base = Footprint::from_world(self.physics_root, self.prober.base, None);
            Footprint { point: base.project_vertically(position), ..base }
        })
    }

    /// Step 3, for a shoe that would stand on `footprint`.
    fn fit_shoe(&mut self, target: FootTarget, footprint: Footprint, old_shift: Vec3) -> Footprint {
        if self.is_clear(
            footprint.point + Vec3::Y * (OPEN_HEIGHT * self.leg_length),
            target.toes.length(),
        ) {
            return footprint;
        }
        // A foot can stand on its toes, but not on its heel alone.
        let bias = if old_shift == Vec3::ZERO {
            0.0
        } else {
            HYSTERESIS.copysign(old_shift.dot(target.toes))
        };
        (self.avoid_step(footprint, target.toes, 0.5 + bias))
            .or_else(|| self.avoid_step(footprint, target.heel, 0.0))
            .unwrap_or(footprint)
    }

    /// Whether a `point` is known without a ray to be above all ground within `distance` of it.
    pub fn is_clear(&self, point: Vec3, distance: f32) -> bool {
        let base = self.prober.base;
        point.xz().length() + distance < self.open_radius
            && (self.physics_root * point - base.point).dot(base.normal) > 0.0
    }

    /// If the part of the foot along `reach` would clip into a step, moves the foot away from the step, or onto it if
    /// less than `min_free` of that part is clear of it. Returns `None` if there is no such step beside `below`.
    fn avoid_step(&mut self, below: Footprint, reach: Vec3, min_free: f32) -> Option<Footprint> {
        let (ahead, length) = Dir3::new_and_length(reach).ok()?;
        let along_ground = below.project_vertically(below.point + reach) - below.point;
        let (direction, ray_length) = Dir3::new_and_length(along_ground).ok()?;
        let start = below.point + Vec3::Y * (TOE_RAY_HEIGHT * self.leg_length);
        let ray = Ray3d::new(self.physics_root * start, self.physics_root * direction);
        let hit = self.prober.cast_ray(ray, ray_length).filter(|hit| hit.point != ray.origin)?;
        if self.prober.is_walkable(&hit) {
            return None;
        }
        let free_length = length * hit.point.distance(ray.origin) / ray_length;
        let is_mostly_over_step = free_length < length * min_free;
        let onto_step = ahead * (free_length + EDGE_OVERSHOOT);
        let back_from_step = ahead * (free_length - length);
        let top = is_mostly_over_step.then(|| self.ground_at(below.point + onto_step)).flatten();
        let (footprint, shift) = top.map_or((below, back_from_step), |top| (top, onto_step));
        let point = footprint.project_vertically(below.point + shift);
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

impl Relocate for RenderedBody {
    fn relocate(&mut self, by: &Relocation) {
        self.pose.relocate(by);
    }
}
