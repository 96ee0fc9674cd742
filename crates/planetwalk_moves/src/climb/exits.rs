//! The ways off a ladder, other than jumping: over its top, onto a floor at its side, and at its bottom.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use planetwalk_movement::{NearSurface, WalkerPlace};

use super::{
    motion::Climber,
    surfaces::{FLOOR_NORMAL_UP, GRAB_DISTANCE, MAX_THICKNESS_RADII, TOP_EDGE_NORMAL_UP},
};
use crate::{ledge::Ledge, planned_walker::PlannedWalkerItem};

/// A climber gets off onto ground that is up to this fraction of its height above or below its feet.
const MAX_LEDGE_FRACTION: f32 = 0.7;
/// A climber gets up onto a one-way floor that is up to this fraction of its height above its feet.
const ONE_WAY_FLOOR_FRACTION: f32 = 0.4;
/// A climber gets off onto a floor that is up to this many of its radii to the side.
const SIDE_REACH_RADII: f32 = 2.0;
/// Two points are on one flat face if the cosine between their normals is above this.
const FLAT_COSINE: f32 = 0.995;
/// The way to the side is checked this many metres out from the surface, which clears a ladder's rails.
const SIDE_CLEARANCE: f32 = 0.05;

impl Climber<'_, '_, '_> {
    /// The ledge that this climb `input` leads onto, at the top or at the side.
    pub(super) fn find_ledge(&self, walker: &PlannedWalkerItem, input: Vec2) -> Option<Ledge> {
        match input.x.abs() > input.y.abs() {
            true => self.find_side_ledge(walker, input.x),
            false => (input.y > 0.0).then(|| self.find_top_ledge(walker))?,
        }
    }

    fn find_top_ledge(&self, walker: &PlannedWalkerItem) -> Option<Ledge> {
        let Self { climbables, body, up, surface, .. } = *self;
        let (query, max_height) = (&climbables.query, MAX_LEDGE_FRACTION * body.height());
        let is_top = |it: NearSurface| it.hit.normal.dot(up) > TOP_EDGE_NORMAL_UP;
        let near_top = match surface.is_sensor {
            true => climbables.nearest_at(&body, up, up * body.radius()),
            false => Some(surface),
        };
        near_top.filter(|it| is_top(*it))?;
        let (across, reach) = (-self.away(), f32::from(MAX_THICKNESS_RADII) * body.radius());
        self.find_one_way_floor(walker, across, 0.0).or_else(|| match surface.is_sensor {
            // A sensor has no top to stand on, so the climber goes through it to the floor behind.
            true => Ledge::find_ahead(walker, query, &body, across, reach, max_height)
                .or_else(|| Ledge::find_below(walker, query, &body, across, reach, body.height())),
            false => Ledge::find(walker, query, &body, surface.hit.normal, max_height),
        })
    }

    /// The one-way floor that the climber's legs are passing through, to leave along `direction` for `run` metres.
    fn find_one_way_floor(
        &self,
        walker: &PlannedWalkerItem,
        direction: Vec3,
        run: f32,
    ) -> Option<Ledge> {
        let Self { climbables, body, .. } = *self;
        let max_height = ONE_WAY_FLOOR_FRACTION * body.height();
        let find =
            || Ledge::find_overhead(walker, &climbables.query, &body, direction, run, max_height);
        (!climbables.one_way.is_empty())
            .then(find)?
            .filter(|it| climbables.one_way.contains(it.ground.collider))
    }

    /// The floor on the right if `sideways` is positive, or else on the left.
    fn find_side_ledge(&self, walker: &PlannedWalkerItem, sideways: f32) -> Option<Ledge> {
        let (Self { climbables, body, up, .. }, normal) = (*self, self.surface.hit.normal);
        let (query, max_height) = (&climbables.query, MAX_LEDGE_FRACTION * body.height());
        let reach = SIDE_REACH_RADII * body.radius();
        let side = (up.cross(normal) * sideways).try_normalize()?;
        // Along a wide wall, the climber passes over floors that are further down than a step.
        let beside = climbables.nearest_at(&body, up, side * (2.0 * body.radius()));
        let goes_on = beside.is_some_and(|it| it.gap < GRAB_DISTANCE);
        let max_drop = if goes_on { body.step_height() } else { max_height };
        // Over solid ground, sideways leads round the corner. A one-way floor is a landing.
        let is_solid = |it: SurfaceHit| {
            !climbables.is_climbable(it.collider)
                && (goes_on || !climbables.one_way.contains(it.collider))
        };
        let is_over_ground =
            query.footing(&body, max_drop).and_then(|it| it.ground).is_some_and(is_solid);
        if let Some(floor) =
            (!goes_on).then(|| self.find_one_way_floor(walker, side, reach)).flatten()
        {
            return Some(floor);
        }
        let clear = body.at(body.position() + self.away() * SIDE_CLEARANCE);
        // After rounding a ladder's edge, `side` points at the wall behind it. The input still points at the floor.
        [side, walker.plan.movement().normalize_or(side)].into_iter().find_map(|direction| {
            Ledge::find_ahead(walker, query, &clear, direction, reach, max_height).or_else(|| {
                (!is_over_ground)
                    .then(|| Ledge::find_below(walker, query, &clear, direction, reach, max_drop))?
            })
        })
    }

    /// The ground that the climber reaches by climbing down `distance` metres.
    pub(super) fn ground_within(&self, distance: f32) -> Option<WalkerPlace> {
        let Self { climbables, body, up, surface, .. } = *self;
        // A leaning ladder faces upward as its top edge does, but faces the same way further up.
        let normal = surface.hit.normal;
        let is_leaning = || {
            let above = climbables.nearest_at(&body, up, up * body.radius());
            normal.dot(up) < FLOOR_NORMAL_UP
                && above.is_some_and(|it| it.hit.normal.dot(normal) > FLAT_COSINE)
        };
        let is_on_wall = normal.dot(up) < TOP_EDGE_NORMAL_UP || is_leaning();
        let place = is_on_wall.then(|| climbables.query.footing(&body, distance))??;
        // The edge of the roof or the hatch that the climber has come from is not the bottom.
        let (ground, feet_center) = (place.ground?, place.body.feet() + up * body.radius());
        let contact_normal = (feet_center - ground.point).normalize_or(up);
        let tilt = contact_normal - ground.normal;
        let past_edge = if self.latch.is_some() { tilt.length() } else { tilt.dot(self.away()) };
        (past_edge < TOP_EDGE_NORMAL_UP).then_some(place)
    }

    /// Whether the climbable surface goes on for a body's height below the feet.
    pub(super) fn continues_below(&self) -> bool {
        let drop = self.body.height() + self.body.radius();
        self.climbables.nearest_at(&self.body, self.up, -self.up * drop).is_some()
    }
}
