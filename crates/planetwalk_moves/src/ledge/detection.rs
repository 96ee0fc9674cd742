//! Ledge detection: finds the top of an obstacle, and checks that the path onto it is free.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use planetwalk_movement::{WalkerBody, WalkerPlace, WalkerQuery};

use crate::planned_walker::PlannedWalkerItem;

/// The pull-up path passes this many metres above where the walker will stand, so that the walker doesn't scrape the
/// top of the ledge.
const TOP_CLEARANCE: f32 = 0.003;
/// The top of an obstacle counts as a ledge only if it is at least this many metres above the walker's feet.
const MIN_HEIGHT: f32 = 0.02;
/// How far ahead of the walker to look for the top of a low ledge (one no higher than a step), in walker radii.
const LOW_LEDGE_PROBE_RADII: f32 = 1.5;

/// A ledge that a walker has room to get onto, by rising straight up and then moving forward.
pub(crate) struct Ledge {
    /// The ground that the walker will stand on.
    pub(crate) ground: SurfaceHit,
    /// The walker as it will stand there.
    top: WalkerPlace,
    /// The horizontal direction over the ledge, in the walker's local frame of reference.
    pub(super) direction: Vec3,
    /// How far the walker must rise, in metres.
    pub(super) rise: f32,
    /// How far the walker must move forward, in metres.
    pub(super) run: f32,
    /// The radius in metres of the arc that rounds the corner between rising and moving forward.
    pub(super) corner_radius: f32,
    /// Whether the path is free only for a crouching walker.
    pub(super) needs_crouch: bool,
}

impl Ledge {
    /// Finds the ledge at the top of the wall with this `normal`, if it is at most `max_height` metres above the feet.
    pub fn find(
        walker: &PlannedWalkerItem,
        query: &WalkerQuery,
        body: &WalkerBody,
        normal: Vec3,
        max_height: f32,
    ) -> Option<Self> {
        let (up, start) = (body.up(), body.position());
        // In a side view the path crosses a slanted edge within the walker's plane.
        let normal =
            walker.plan.depth_axis().map_or(normal, |it| normal.reject_from_normalized(*it));
        let forward = Dir3::new(-normal.reject_from_normalized(up)).ok()?;
        // `WalkerQuery::ledge` ignores ledges that are lower than a step. A climber or a swimmer can't simply step
        // onto those, so look for them separately.
        let low_ledge = || {
            let raised = query.sweep(body, up * body.step_height().min(max_height.max(0.0)));
            let over = query.sweep(&raised.body, forward * (LOW_LEDGE_PROBE_RADII * body.radius()));
            let mut top = query.footing(&over.body, body.step_height())?;
            top.clearance = (raised.body.position() - start).dot(up);
            over.obstacle.is_none().then_some(top)
        };
        let top = query.ledge(body, forward, max_height).or_else(low_ledge)?;
        // Another walker's head is never a ledge.
        let ground = top.ground.filter(|ground| query.body(ground.body).is_none())?;
        let offset = top.body.position() - start;
        let (height, run) = (offset.dot(up), offset.dot(*forward));
        if height < MIN_HEIGHT || run <= 0.0 {
            return None;
        }
        let is_path_free = |body: WalkerBody, rise: f32| {
            let risen = query.sweep(&body, up * rise);
            risen.obstacle.is_none() && query.sweep(&risen.body, forward * run).obstacle.is_none()
        };
        // Normally the walker rises only to the height at which it will stand. If a raised rim blocks that path, it
        // rises far enough to clear the rim.
        let rise =
            Some(height + TOP_CLEARANCE).filter(|rise| is_path_free(body.with_crouch(true), *rise));
        let rise = rise.unwrap_or(top.clearance.max(height));
        Some(Self {
            ground,
            top,
            direction: (walker.state.frame().inverse() * forward).with_y(0.0),
            rise,
            run,
            corner_radius: body.radius().min(rise).min(run),
            needs_crouch: !is_path_free(body.with_crouch(false), rise),
        })
    }

    /// Like [`find`](Self::find), for a wall that may be up to `reach` metres away along the horizontal `direction`.
    pub fn find_ahead(
        walker: &PlannedWalkerItem,
        query: &WalkerQuery,
        body: &WalkerBody,
        direction: Vec3,
        reach: f32,
        max_height: f32,
    ) -> Option<Self> {
        let at_wall = query.sweep(body, direction * reach);
        at_wall.obstacle?;
        let ledge = Self::find(walker, query, &at_wall.body, -direction, max_height)?;
        Some(Self { run: ledge.run + at_wall.body.position().distance(body.position()), ..ledge })
    }

    /// Finds a floor up to `reach` metres along the horizontal `direction` that is at most `max_drop` metres below the
    /// feet, and that the walker gets over without rising.
    pub fn find_below(
        walker: &PlannedWalkerItem,
        query: &WalkerQuery,
        body: &WalkerBody,
        direction: Vec3,
        reach: f32,
        max_drop: f32,
    ) -> Option<Self> {
        let radius = body.radius();
        let free = query.sweep(body, direction * reach).body.position().distance(body.position());
        (1..=(free / radius).round() as u8).find_map(|radii| {
            let run = (f32::from(radii) * radius).min(free);
            let below = query.footing(&body.at(body.position() + direction * run), max_drop)?;
            Some(Self {
                ground: below.ground.filter(|ground| query.body(ground.body).is_none())?,
                top: below,
                direction: (walker.state.frame().inverse() * direction).with_y(0.0),
                rise: 0.0,
                // The first footing is on the floor's very edge.
                run: run + 0.5 * radius,
                corner_radius: 0.0,
                needs_crouch: body.is_crouching(),
            })
        })
    }

    /// Finds a one-way floor that the walker is passing through, at most `max_height` metres above its feet. The path
    /// goes straight up, and then `run` metres along the horizontal `direction`.
    pub fn find_overhead(
        walker: &PlannedWalkerItem,
        query: &WalkerQuery,
        body: &WalkerBody,
        direction: Vec3,
        run: f32,
        max_height: f32,
    ) -> Option<Self> {
        let raised = query.sweep(body, body.up() * max_height).body;
        let top = query.footing(&raised.with_solid_platforms(), max_height)?;
        let height = (top.body.position() - body.position()).dot(body.up());
        let rise = height + TOP_CLEARANCE;
        (height > MIN_HEIGHT).then_some(Self {
            ground: top.ground?,
            top,
            direction: (walker.state.frame().inverse() * direction).with_y(0.0),
            rise,
            run,
            corner_radius: 0.0,
            needs_crouch: body.is_crouching(),
        })
    }

    /// Whether the walker can simply walk up to this ledge from the ground below it, as on stairs.
    pub fn is_walkable(&self, walker: &PlannedWalkerItem, query: &WalkerQuery) -> bool {
        let (forward, top) = (walker.state.frame() * self.direction, self.top.body);
        let travel = forward * (self.run + top.radius());
        let is_at = |place: &WalkerPlace, goal: Vec3| {
            let miss = (place.body.position() - goal).dot(forward).abs();
            place.ground.is_some() && miss < 0.5 * top.radius()
        };
        let mut start = self.top;
        start.body = top.with_snap_distance(top.height());
        // A body that is lowered onto steep stairs finds no footing, so get to their foot from the top.
        let foot = query.walk_on(&start, -travel);
        is_at(&foot, top.position() - travel)
            && is_at(&query.walk_on(&foot, travel), top.position())
    }
}
