//! Finds where on the ground a foot goes. Points are in the level frame.

use bevy::prelude::*;
use planetwalk_collision::{SurfaceHit, WorldPoses};
use planetwalk_slope::Prober;

/// Toes feel for a step at this share of the leg's length over the ground.
const TOE_HEIGHT: f32 = 0.05;
/// A foot that is moved onto a step is this many metres past its edge.
const PAST_THE_EDGE: f32 = 0.02;

/// Where a foot's animation has it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    /// Its place on the ground that the animation takes to be there.
    pub at: Vec3,
    /// The level way from there that must be free: to its toes, or in a swing to where it will soon be.
    pub ahead: Vec3,
    /// 0 while it is planted, and 1 in full swing.
    pub lift: f32,
    /// The normal of that ground.
    pub normal: Vec3,
}

impl Aim {
    pub fn lerp(self, later: Self, share: f32) -> Self {
        Self {
            at: self.at.lerp(later.at, share),
            ahead: self.ahead.lerp(later.ahead, share),
            lift: self.lift.lerp(later.lift, share),
            normal: later.normal,
        }
    }

    /// Its print in the air.
    pub fn as_animated(self) -> Print {
        Print { point: self.at, normal: self.normal, shift: Vec3::ZERO, body: None }
    }
}

/// A foot's place on the real ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Print {
    pub point: Vec3,
    pub normal: Vec3,
    /// How far that is across up from where it was aimed.
    pub shift: Vec3,
    /// It is `None` over a drop and in a wall, where the ground under the owner is taken to go on.
    pub body: Option<Entity>,
}

impl Print {
    /// The point on its plane that is over or under `place`.
    fn on_plane(&self, place: Vec3) -> Vec3 {
        place + Vec3::Y * ((self.point - place).dot(self.normal) / self.normal.y)
    }

    /// How much higher `later` is than the slopes of the two explain.
    pub fn step_to(&self, later: &Self) -> f32 {
        let [a, b] =
            [self, later].map(|it| (later.point - self.point).dot(it.normal) / it.normal.y);
        if a * b <= 0.0 { 0.0 } else { a.abs().min(b.abs()).copysign(a) }
    }
}

/// The pose in which an entity is drawn.
pub(super) fn drawn(poses: &WorldPoses, entity: Entity) -> Isometry3d {
    poses.drawn(entity).to_isometry()
}

/// `frame`, which is drawn on `body`, among the colliders. Those are up to a tick ahead of what is drawn.
pub(super) fn among_colliders(poses: &WorldPoses, body: Entity, frame: Isometry3d) -> Isometry3d {
    let (drawn, real) = (drawn(poses, body), poses.get(body).0.to_isometry());
    if drawn == real { frame } else { real * drawn.inverse_mul(frame) }
}

pub(super) struct FootGround<'a, 't, 'w, 's> {
    pub prober: Prober<'a, 't, 'w, 's>,
    pub poses: &'a WorldPoses<'a, 'a>,
    /// The level frame as it is drawn, and among the colliders of the body that the owner moves with.
    pub level: Isometry3d,
    pub real: Isometry3d,
    pub carrier: Option<Entity>,
    pub leg_length: f32,
}

impl FootGround<'_, '_, '_, '_> {
    pub fn print(&mut self, aim: Aim) -> Print {
        let own = self.under(aim.at).unwrap_or_else(|| {
            let (point, normal) = self.prober.base;
            let base = in_frame(self.real, point, normal, None);
            Print { point: base.on_plane(aim.at), ..base }
        });
        self.clear_of_steps(aim, own).unwrap_or(own)
    }

    /// A foot that would stick in a step goes onto it or back from it, whichever is nearer. One in full swing
    /// only rises.
    fn clear_of_steps(&mut self, aim: Aim, own: Print) -> Option<Print> {
        let (ahead, length) = Dir3::new_and_length(aim.ahead).ok()?;
        let (way, reach) =
            Dir3::new_and_length(own.on_plane(own.point + aim.ahead) - own.point).ok()?;
        let start = own.point + Vec3::Y * (TOE_HEIGHT * self.leg_length);
        let ray = Ray3d::new(self.real * start, self.real * way);
        let hit = self.prober.cast_ray(ray, reach).filter(|hit| hit.point != ray.origin)?;
        if self.prober.is_walkable(&hit) {
            return None;
        }
        let free = length * hit.point.distance(ray.origin) / reach;
        let is_mostly_over = free < length * 0.5_f32.lerp(1.0, aim.lift);
        let onto = ahead * (free + PAST_THE_EDGE);
        let top = is_mostly_over.then(|| self.under(aim.at + onto)).flatten();
        let (print, shift) = top.map_or((own, ahead * (free - length)), |top| (top, onto));
        let shift = shift * (1.0 - aim.lift);
        Some(Print { point: print.on_plane(aim.at + shift), shift, ..print })
    }

    fn under(&mut self, place: Vec3) -> Option<Print> {
        let SurfaceHit { body, point, normal, .. } =
            self.prober.find(self.real.rotation * place.with_y(0.0)).hit?;
        let is_carrier = Some(body) == self.carrier;
        let frame =
            if is_carrier { self.real } else { among_colliders(self.poses, body, self.level) };
        let print = in_frame(frame, point, normal, Some(body));
        Some(Print { point: print.on_plane(place), ..print })
    }
}

fn in_frame(frame: Isometry3d, point: Vec3, normal: Vec3, body: Option<Entity>) -> Print {
    let (point, normal) = (frame.inverse_transform_point(point), frame.rotation.inverse() * normal);
    Print { point: point.into(), normal, shift: Vec3::ZERO, body }
}
