//! A copy of all that a graph is baked from, in its area's frame.

use bevy::prelude::*;
use planetwalk_collision::{StaticScene, SurfaceHit};
use planetwalk_gravity::{FrozenGravity, SamplePoint};
use planetwalk_movement::{StillQuery, WalkerBody, WalkerPlace};

use crate::{NavArea, NavShape};

/// The side of a chunk, in the finest cells.
pub(crate) const CHUNK_CELLS: i32 = 8;
/// The side of the finest cell, in the walker's radii. Two walkers in neighbouring cells overlap, so nothing can
/// stand unseen between them.
const CELL: f32 = 5.0 / 3.0;
/// Open ground strays from its plane by at most this share of the walker's height.
const ROUGHNESS: f32 = 0.25;
/// A long hop may skip the narrowest part of a gap, or catch a step that is just too high. This pace does neither.
const SLOW: f32 = 0.25;
/// A body that doesn't fit is moved aside this often, and this share of its radius further than it must.
const NUDGES: u8 = 3;
const ELBOW_ROOM: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CostRegion {
    pub shape: NavShape,
    pub pose: Isometry3d,
    pub factor: f32,
}

impl CostRegion {
    pub fn depth(&self, point: Vec3) -> f32 {
        self.shape.depth(self.pose.inverse_transform_point(point).into())
    }
}

pub(crate) struct Site {
    /// With its entity's scale.
    pub area: NavArea,
    /// The area's walker, at the origin.
    pub body: WalkerBody,
    pub solids: StaticScene,
    pub costs: Vec<CostRegion>,
    /// The fields, and the area's pose among them.
    pub gravity: FrozenGravity,
    pub pose: Isometry3d,
}

/// Where the area's walker stands.
pub(crate) struct Stand {
    pub body: WalkerBody,
    /// Straight under it.
    pub ground: SurfaceHit,
}

impl Site {
    pub fn cell_of(body: &WalkerBody) -> f32 {
        CELL * body.radius()
    }

    pub fn cell(&self) -> f32 {
        Self::cell_of(&self.body)
    }

    pub fn chunk_side(&self) -> f32 {
        self.cell() * CHUNK_CELLS as f32
    }

    pub fn chunk_at(&self, point: Vec3) -> IVec3 {
        (point / self.chunk_side()).floor().as_ivec3()
    }

    pub fn middle_of(&self, chunk: IVec3) -> Vec3 {
        (chunk.as_vec3() + 0.5) * self.chunk_side()
    }

    pub fn roughness(&self) -> f32 {
        ROUGHNESS * self.body.height()
    }

    pub fn up_at(&self, point: Vec3) -> Option<Dir3> {
        let asked = SamplePoint::at(self.pose * point).with_layers(self.area.layers.memberships);
        Some((self.pose.rotation.inverse() * self.gravity.sample(asked).up()?).fast_renormalize())
    }

    /// The first surface from `reach` above `point` to as far below it, unless that is inside something.
    pub fn ground_near(&self, point: Vec3, up: Dir3, reach: f32) -> Option<SurfaceHit> {
        let ray = Ray3d::new(point + up * reach, -up);
        self.solids.cast_ray(ray, 2.0 * reach).filter(|hit| hit.point != ray.origin)
    }

    /// How high the walker's origin is over ground with this normal.
    pub fn standing_height(&self, normal: Vec3, up: Dir3) -> f32 {
        0.5 * self.body.height() + self.body.radius() * (normal.dot(*up).max(0.1).recip() - 1.0)
    }

    /// Walks a standing body until its origin is at `goal`, if it can.
    pub fn walk(&self, body: &WalkerBody, goal: Vec3, pace: f32) -> Option<WalkerPlace> {
        StillQuery(&self.solids).walk_to(body, goal, pace, |point| self.up_at(point))
    }

    /// Slowly, a walker rolls off a tall step and falls the last bit, so a way down may be taken at full pace.
    /// Ask for the way back too, which then finds what a long hop skips.
    pub fn walk_carefully(&self, body: &WalkerBody, goal: Vec3) -> Option<WalkerPlace> {
        let is_down = (body.position() - goal).dot(body.up()) > 0.25 * body.step_height();
        self.walk(body, goal, SLOW).or_else(|| is_down.then(|| self.walk(body, goal, 1.0))?)
    }

    /// Stands the walker on `ground`, or as near to it as it fits.
    pub fn stand_on(&self, mut ground: SurfaceHit, up: Dir3) -> Option<Stand> {
        let (query, step) = (StillQuery(&self.solids), self.body.step_height());
        for _ in 0..=NUDGES {
            let height = self.standing_height(ground.normal, up);
            let up = self.up_at(ground.point + up * height)?;
            let body = Some(self.body.with_up(up)).filter(|it| it.can_stand_on(ground.normal))?;
            let (spare, mut way_out) = (ELBOW_ROOM * body.radius(), Vec3::ZERO);
            // It may rest higher on a stair beside that ground, or lower where a slope ends.
            for lift in [spare, 0.5 * step + spare, step + spare] {
                let body = body.at(ground.point + up * (height + lift));
                match query.way_out(&body).map(|way| way.reject_from_normalized(*up)) {
                    Some(way) if way.length() > 0.1 * spare => way_out = way,
                    Some(_) => {}
                    None => match query.footing(&body, lift + spare + height - 0.5 * body.height())
                    {
                        Some(place) => return Some(Stand { body: place.body, ground }),
                        None => break,
                    },
                }
            }
            let aside = way_out + way_out.try_normalize()? * spare;
            ground = self.ground_near(ground.point + aside, up, step.max(aside.length()))?;
        }
        None
    }
}
