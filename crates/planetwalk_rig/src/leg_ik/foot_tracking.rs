//! Foot locking and smoothing: follows one foot from footprint to footprint. Points are in character space.
//!
//! 1. While the foot is planted, its target is locked where it came down.
//! 2. The foot follows a continuous slope exactly, with no lag.
//! 3. A sudden change goes into a critically damped spring, which then decays. Such changes are an edge, a take-off, a
//!    landing and the release of a lock.
//! 4. When the foot crosses an edge, the frame is bisected to find the moment of crossing. So the spring is in the same
//!    state at any frame rate.

use bevy::prelude::*;
use planetwalk_core::{
    math::damped_spring,
    relocation::{Relocate, Relocation},
};

use super::foot_placement::{FootProber, FootTarget, Footprint, RenderedBody};

/// The most times that a frame's time span is halved to find the moment at which a foot crosses an edge in the
/// ground.
const MAX_BISECTIONS: u8 = 4;
/// A step in the ground counts as an edge if it is higher than this, in metres. The frame is then bisected to find
/// the moment at which the foot crossed it.
const MIN_EDGE_HEIGHT: f32 = 0.01;
/// A foot has also crossed an edge if the old and new unit normals of the ground under it are further apart than
/// this.
const MIN_NORMAL_CHANGE: f32 = 0.15;
/// The frame is bisected only if the foot's target has moved more than this many metres. A foot at rest has crossed
/// no edge by its own motion, so bisecting would find none.
const MIN_TARGET_MOTION: f32 = 1e-3;
/// A locked foot is dragged along once it is this fraction of the leg's length from its animated position.
const MAX_LOCK_DISTANCE: f32 = 0.5;

/// The state of a critically damped spring that rests at zero.
#[derive(Clone, Copy, Debug, Default)]
struct Spring {
    offset: Vec3,
    velocity: Vec3,
}

/// The state of one foot.
#[derive(Clone, Copy, Debug)]
pub(super) struct FootTracker {
    /// Where the animation last put the foot.
    pub target: FootTarget,
    /// Where the foot is locked, while it is planted.
    pub lock: Option<FootTarget>,
    /// Whether the character is in the air, in which case the foot ignores the ground.
    pub is_airborne: bool,
    footprint: Footprint,
    /// The body that the foot moves with from one frame to the next.
    pub ground: Option<RenderedBody>,
    /// How far the smoothed point is from the footprint's point.
    point_lag: Spring,
    /// How far the smoothed normal is from the footprint's normal.
    normal_lag: Spring,
}

impl FootTracker {
    /// Starts tracking an unlocked foot, with no smoothing in progress.
    pub fn new(prober: &mut FootProber, target: FootTarget, is_airborne: bool) -> Self {
        Self {
            target,
            lock: None,
            is_airborne,
            footprint: if is_airborne {
                target.as_animated()
            } else {
                prober.place(target, Vec3::ZERO)
            },
            ground: None,
            point_lag: default(),
            normal_lag: default(),
        }
    }

    /// The smoothed point on the ground that the foot is rendered over.
    pub fn smoothed_point(&self) -> Vec3 {
        self.footprint.point + self.point_lag.offset
    }

    /// The smoothed unit normal of the ground under the foot.
    pub fn smoothed_normal(&self) -> Vec3 {
        (self.footprint.normal + self.normal_lag.offset).normalize_or(Vec3::Y)
    }

    /// The rigid body under the foot.
    pub fn body(&self) -> Option<Entity> {
        self.footprint.body
    }

    /// Converts all state from the previous frame's character space into this frame's.
    pub fn change_space(&mut self, old_to_new: Isometry3d) {
        for target in [&mut self.target].into_iter().chain(&mut self.lock) {
            target.position = old_to_new * target.position;
            for vector in [&mut target.toes, &mut target.heel, &mut target.to_landing] {
                *vector = (old_to_new.rotation * *vector).with_y(0.0);
            }
        }
        let Self { footprint, point_lag, normal_lag, .. } = self;
        let rotation = Mat3::from_quat(old_to_new.rotation);
        footprint.point = old_to_new * footprint.point;
        for vector in [
            &mut footprint.normal,
            &mut footprint.shift,
            &mut point_lag.offset,
            &mut point_lag.velocity,
            &mut normal_lag.offset,
            &mut normal_lag.velocity,
        ] {
            *vector = rotation * *vector;
        }
    }

    /// Advances by `seconds`, in which the animated foot moves steadily to `target`.
    pub fn move_to(
        &mut self,
        prober: &mut FootProber,
        target: FootTarget,
        smoothing_time: f32,
        seconds: f32,
    ) {
        let from = self.lock.unwrap_or(self.target);
        if let Some(lock) = &mut self.lock {
            let stretch = (lock.position - target.position).with_y(0.0);
            lock.position =
                target.position + stretch.clamp_length_max(MAX_LOCK_DISTANCE * prober.leg_length);
        }
        self.target = target;
        let (to, footprint) = (self.lock.unwrap_or(target), self.find_footprint(prober));
        if self.is_airborne {
            self.footprint = footprint;
            self.advance_springs(smoothing_time, seconds);
        } else {
            self.cross_ground(prober, from, to, footprint, smoothing_time, seconds, MAX_BISECTIONS);
        }
        // A foot passes at most two steps that are as high as its leg, so a larger offset has some other cause.
        self.point_lag.offset = self.point_lag.offset.clamp_length_max(2.0 * prober.leg_length);
    }

    /// Locks or releases the foot, and sets whether it is airborne. Any resulting jump in the foot's position on the
    /// ground is added to the smoothing springs, so the rendered foot doesn't pop.
    pub fn set_contact(
        &mut self,
        prober: &mut FootProber,
        lock: Option<FootTarget>,
        is_airborne: bool,
    ) {
        (self.lock, self.is_airborne) = (lock, is_airborne);
        let footprint = self.find_footprint(prober);
        self.point_lag.offset += self.footprint.point - footprint.point;
        self.normal_lag.offset += self.footprint.normal - footprint.normal;
        self.footprint = footprint;
    }

    fn find_footprint(&self, prober: &mut FootProber) -> Footprint {
        if self.is_airborne {
            self.target.as_animated()
        } else {
            prober.place(self.lock.unwrap_or(self.target), self.footprint.shift)
        }
    }

    /// Moves the foot over the ground between two targets in `seconds`, ending on `footprint`. If there is an edge
    /// between them, each half of the path is crossed separately, up to `bisections` levels deep.
    fn cross_ground(
        &mut self,
        prober: &mut FootProber,
        from: FootTarget,
        to: FootTarget,
        footprint: Footprint,
        smoothing_time: f32,
        seconds: f32,
        bisections: u8,
    ) {
        let step = self.footprint.step_height_to(&footprint);
        let is_edge = step.abs() > MIN_EDGE_HEIGHT
            || self.footprint.normal.distance(footprint.normal) > MIN_NORMAL_CHANGE;
        let motion = (to.position - from.position).xz().length()
            + to.toes.distance(from.toes)
            + to.to_landing.distance(from.to_landing);
        let has_ground = self.footprint.body.or(footprint.body).is_some();
        let half = 0.5 * seconds;
        if bisections > 0 && is_edge && motion > MIN_TARGET_MOTION && has_ground {
            let middle = from.lerp(to, 0.5);
            let between = prober.place(middle, self.footprint.shift);
            self.cross_ground(prober, from, middle, between, smoothing_time, half, bisections - 1);
            self.cross_ground(prober, middle, to, footprint, smoothing_time, half, bisections - 1);
            return;
        }
        // Assume that the ground under the foot changed halfway through this interval: advance the springs by half of
        // it, add the sudden change to them, and advance them by the other half.
        self.advance_springs(smoothing_time, half);
        self.point_lag.offset -= Vec3::Y * step + (footprint.shift - self.footprint.shift);
        self.normal_lag.offset -= footprint.normal - self.footprint.normal;
        self.footprint = footprint;
        self.advance_springs(smoothing_time, half);
    }

    fn advance_springs(&mut self, smoothing_time: f32, seconds: f32) {
        for Spring { offset, velocity } in [&mut self.point_lag, &mut self.normal_lag] {
            (*offset, *velocity) = damped_spring(*offset, *velocity, smoothing_time, seconds);
        }
    }
}

impl Relocate for FootTracker {
    fn relocate(&mut self, by: &Relocation) {
        // The rest is relative to the character's root.
        self.ground.relocate(by);
    }
}
