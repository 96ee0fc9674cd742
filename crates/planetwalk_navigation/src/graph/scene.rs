//! A copy of everything that a graph is baked from, in its area's local space, and the queries that test an agent
//! against that copy.

use avian3d::prelude::LayerMask;
use bevy::prelude::*;
use planetwalk_collision::{StaticScene, SurfaceHit};
use planetwalk_gravity::{FrozenGravity, SamplePoint};
use planetwalk_movement::{StillQuery, WalkerBody, WalkerPlace};

use crate::{NavArea, NavShape};

/// The number of finest cells along one side of a chunk.
pub(crate) const CELLS_PER_CHUNK: i32 = 8;
/// Half the diagonal of a unit cube, rounded up.
pub(crate) const HALF_DIAGONAL: f32 = 0.87;
/// The side of the finest cell, in agent radii. Agents in neighbouring cells overlap, so no obstacle can stand
/// undetected between them.
const CELL_SIZE: f32 = 5.0 / 3.0;
/// How far open ground may deviate from its node's plane, as a fraction of the agent's height.
const MAX_ROUGHNESS: f32 = 0.25;

/// The substep length of a normal test walk, as a fraction of the longest substep that a real walker takes.
pub(crate) const FULL_SUBSTEP_SCALE: f32 = 1.0;
/// The substep length of a careful test walk, as a fraction of a walker's longest substep. Full-length substeps can
/// skip the narrowest part of a gap, or climb a step that is slightly too high. Substeps this short do neither.
const FINE_SUBSTEP_SCALE: f32 = 0.25;

/// How many times an agent that doesn't fit at a position is moved aside before that position is given up.
const MAX_NUDGES: u8 = 3;
/// How much further than necessary each nudge moves the agent, as a fraction of its radius.
const NUDGE_CLEARANCE: f32 = 0.1;

/// A [`NavCost`](crate::NavCost) in the area's local space, with its entity's scale applied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CostRegion {
    pub shape: NavShape,
    pub pose: Isometry3d,
    /// The factor that goes into the nodes' costs.
    pub factor: f32,
    /// The layers and the factor of a region that forbids, or is for some agents only. Each search applies those for
    /// itself, and `factor` is 1.
    pub unbaked: Option<(LayerMask, f32)>,
}

impl CostRegion {
    /// The distance from `point` to the region's surface: positive inside, and negative outside.
    pub fn depth(&self, point: Vec3) -> f32 {
        self.shape.depth(self.pose.inverse_transform_point(point).into())
    }
}

/// The input of a bake. It borrows nothing from the world, so a bake can span many frames.
pub(crate) struct BakeScene {
    /// The area's settings, with its entity's scale applied to the shape.
    pub area: NavArea,
    /// The body of the agent to bake for, placed at the origin.
    pub body: WalkerBody,
    pub solids: StaticScene,
    pub cost_regions: Vec<CostRegion>,
    /// A copy of the gravity fields, in world space.
    pub gravity: FrozenGravity,
    /// The area's world pose when `gravity` was copied.
    pub pose: Isometry3d,
}

/// The agent, standing on the ground without overlapping anything.
pub(crate) struct StandingPose {
    pub body: WalkerBody,
    /// The ground straight below the body.
    pub ground: SurfaceHit,
}

impl BakeScene {
    /// The side in metres of the finest cell in a graph for `body`.
    pub fn cell_size_for(body: &WalkerBody) -> f32 {
        CELL_SIZE * body.radius()
    }

    /// The side of the finest cell, in metres.
    pub fn cell_size(&self) -> f32 {
        Self::cell_size_for(&self.body)
    }

    /// The side of a chunk, in metres.
    pub fn chunk_size(&self) -> f32 {
        self.cell_size() * CELLS_PER_CHUNK as f32
    }

    pub fn chunk_at(&self, point: Vec3) -> IVec3 {
        (point / self.chunk_size()).floor().as_ivec3()
    }

    pub fn chunk_center(&self, coord: IVec3) -> Vec3 {
        (coord.as_vec3() + 0.5) * self.chunk_size()
    }

    /// How far open ground may deviate from its node's plane, in metres.
    pub fn max_roughness(&self) -> f32 {
        MAX_ROUGHNESS * self.body.height()
    }

    /// The up vector at `point`, or `None` where gravity defines none. Both are in the area's local space.
    pub fn up_at(&self, point: Vec3) -> Option<Dir3> {
        let sample = SamplePoint::at(self.pose * point).with_layers(self.area.layers.memberships);
        Some((self.pose.rotation.inverse() * self.gravity.sample(sample).up()?).fast_renormalize())
    }

    /// Casts a ray down from `range` metres above `point` to as far below it. Returns `None` if the ray starts inside
    /// a collider.
    pub fn ground_near(&self, point: Vec3, up: Dir3, range: f32) -> Option<SurfaceHit> {
        let ray = Ray3d::new(point + up * range, -up);
        self.solids.cast_ray(ray, 2.0 * range).filter(|hit| hit.point != ray.origin)
    }

    /// The height of the agent's origin above ground with this normal. A capsule rests higher on a slope.
    pub fn standing_height(&self, normal: Vec3, up: Dir3) -> f32 {
        0.5 * self.body.height() + self.body.radius() * (normal.dot(*up).max(0.1).recip() - 1.0)
    }

    /// Runs the character controller from a standing `body` until its origin is at `goal`. Returns `None` if it
    /// doesn't get there.
    pub fn walk(&self, body: &WalkerBody, goal: Vec3, substep_scale: f32) -> Option<WalkerPlace> {
        StillQuery(&self.solids).walk_to(body, goal, substep_scale, |point| self.up_at(point))
    }

    /// Like [`walk`](Self::walk), but in short substeps.
    ///
    /// A slow walker rolls off a tall step and falls the last part, so a descent that fails is retried with full-length
    /// substeps. Callers must test the opposite direction too, which finds any obstacle that a long substep skipped.
    pub fn walk_carefully(&self, body: &WalkerBody, goal: Vec3) -> Option<WalkerPlace> {
        let is_descent = (body.position() - goal).dot(body.up()) > 0.25 * body.step_height();
        self.walk(body, goal, FINE_SUBSTEP_SCALE)
            .or_else(|| is_descent.then(|| self.walk(body, goal, FULL_SUBSTEP_SCALE))?)
    }

    /// Stands the agent on `ground`. If it overlaps something there, nudges it sideways until it fits.
    pub fn stand_on(&self, mut ground: SurfaceHit, up: Dir3) -> Option<StandingPose> {
        let (query, step) = (StillQuery(&self.solids), self.body.step_height());
        for _ in 0..=MAX_NUDGES {
            let height = self.standing_height(ground.normal, up);
            let up = self.up_at(ground.point + up * height)?;
            let body = Some(self.body.with_up(up)).filter(|it| it.can_stand_on(ground.normal))?;
            let (clearance, mut depenetration) = (NUDGE_CLEARANCE * body.radius(), Vec3::ZERO);
            // Drop the body from several heights. It may come to rest higher than `height` on a stair beside this
            // ground, or lower where a slope ends.
            for lift in [clearance, 0.5 * step + clearance, step + clearance] {
                let body = body.at(ground.point + up * (height + lift));
                match query.penetration_vector(&body).map(|push| push.reject_from_normalized(*up)) {
                    Some(push) if push.length() > 0.1 * clearance => depenetration = push,
                    Some(_) => {}
                    None => {
                        let max_drop = lift + clearance + height - 0.5 * body.height();
                        match query.footing(&body, max_drop) {
                            Some(rest) => return Some(StandingPose { body: rest.body, ground }),
                            None => break,
                        }
                    }
                }
            }
            let nudge = depenetration + depenetration.try_normalize()? * clearance;
            ground = self.ground_near(ground.point + nudge, up, step.max(nudge.length()))?;
        }
        None
    }
}
