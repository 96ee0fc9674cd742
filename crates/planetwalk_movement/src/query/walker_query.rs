//! [`WalkerQuery`]: queries about where a walker can be in the live world.

use avian3d::prelude::*;
use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::{QueryRegion, Solid, SolidBatch, SolidsFilter};

use crate::{
    NearSurface, Walker, WalkerBody, WalkerPlace,
    move_stage::surroundings::{
        CollisionWorld, MoveKind, MovingWalker, WalkerSurroundings, mover_body,
    },
    mover::{Mover, MoverBody, MoverScratch, NearbyGeometry, SKIN},
    platform::coupling::Coupling,
    stance::shape::BodyShape,
    validity::if_finite,
    walker::settings::mass_of,
};

/// No query reaches further than this, in metres.
const MAX_QUERY_DISTANCE: f32 = 1000.0;

/// An obstacle overhangs if its normal points down by more than this.
const OVERHANG_NORMAL: f32 = 0.01;
/// A body rises past a wall that leans over it by less than this, in radians.
const MAX_WALL_LEAN: f32 = 0.1;
/// The top of a narrow obstacle is looked for at these fractions of a body's width past where the body touches it.
const NARROW_TOP_FRACTIONS: [f32; 3] = [0.25, 0.5, 0.75];

/// The components that a [`WalkerBody`] is made from.
#[derive(QueryData)]
struct BodySource {
    settings: &'static Walker,
    shape: &'static BodyShape,
    position: &'static Position,
    rotation: &'static Rotation,
    layers: Option<&'static CollisionLayers>,
    mass: Option<&'static Mass>,
    margin: Option<&'static CollisionMargin>,
}

/// Shape casts and overlap tests for a walker: where it fits, how far it gets, and where it can stand. The answers come
/// from the code that moves walkers, so they agree with what a walker then does.
///
/// A query changes and remembers nothing, and treats everything as standing still where the latest tick left it. A body
/// at a position that is not finite fits nowhere. No query reaches further than a kilometre.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn stop_at_cliffs(query: WalkerQuery, mut walkers: Query<(Entity, &WalkerMotion, &mut WalkIntent)>) {
///     for (walker, motion, mut intent) in &mut walkers {
///         let Some(body) = query.body(walker) else { continue };
///         let ahead = query.sweep(&body, motion.forward).body;
///         if query.footing(&ahead, 2.0).is_none() {
///             intent.movement = Vec2::ZERO;
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(stop_at_cliffs);
/// ```
#[derive(SystemParam)]
pub struct WalkerQuery<'w, 's> {
    scene: CollisionWorld<'w, 's>,
    walkers: Query<'w, 's, BodySource>,
}

impl WalkerQuery<'_, '_> {
    /// The body of `walker` as it is now. Queries with that body ignore the walker's own colliders.
    pub fn body(&self, walker: Entity) -> Option<WalkerBody> {
        let BodySourceItem { settings, shape, position, rotation, layers, mass, margin } =
            self.walkers.get(walker).ok()?;
        Some(WalkerBody {
            body: mover_body(settings, shape, shape.fitted, position.0, rotation.0 * Vec3::Y),
            crouching: shape.crouching,
            mass: mass_of(mass),
            filter: SolidsFilter::for_body(walker, layers).with_margin(margin),
        })
    }

    /// Whether the body is clear of everything that a walker can't wade through.
    pub fn fits(&self, body: &WalkerBody) -> bool {
        if_finite(body.position()).is_some() && self.with_mover(body, |mover| mover.is_clear())
    }

    /// Moves the body straight along `travel`, until it touches something.
    pub fn sweep(&self, body: &WalkerBody, travel: Vec3) -> WalkerPlace {
        let travel = clamp_travel(travel);
        self.trial_move(body, |mover| mover.offset = travel * mover.sweep(travel))
    }

    /// Where the body stands if it is lowered by up to `reach` metres. Returns `None` over a drop or over ground that
    /// is too steep, and for a body that doesn't fit where it is.
    pub fn footing(&self, body: &WalkerBody, reach: f32) -> Option<WalkerPlace> {
        let drop = clamp_travel(-body.body.up * (reach.clamp(0.0, MAX_QUERY_DISTANCE) + SKIN));
        let place =
            self.fits(body).then(|| self.trial_move(body, |mover| mover.drop_to_ground(drop)))?;
        place.ground.is_some().then_some(WalkerPlace { obstacle: None, ..place })
    }

    /// Walks a body that stands on the ground along the horizontal part of `travel`. The body takes steps and slopes,
    /// slides along walls, and stops where it would begin to fall.
    pub fn walk(&self, body: &WalkerBody, travel: Vec3) -> WalkerPlace {
        let travel = clamp_travel(travel).reject_from_normalized(body.body.up);
        self.trial_move(body, |mover| {
            mover.drop_to_ground(-body.body.up * (2.0 * SKIN));
            mover.offset = if mover.ground.is_some() { mover.offset } else { Vec3::ZERO };
            mover.walk_along(travel);
        })
    }

    /// Like [`walk`](Self::walk), from where an earlier query ended. That may be half-way over the edge of a step, where
    /// a body that is only lowered finds no footing.
    pub fn walk_on(&self, from: &WalkerPlace, travel: Vec3) -> WalkerPlace {
        let travel = clamp_travel(travel).reject_from_normalized(from.body.up());
        self.trial_move(&from.body, |mover| {
            mover.ground = from.ground.map(|mut ground| {
                ground.point -= from.body.position();
                ground
            });
            mover.walk_along(travel);
        })
    }

    /// Finds a ledge to climb: the top of an obstacle within a body's width along `direction`, if that is higher than a
    /// step and at most `highest` metres above the feet. There must be room to rise straight up and to move over the
    /// edge. The top may be as narrow as a fence's. The returned body crouches if it has to.
    pub fn ledge(&self, body: &WalkerBody, direction: Dir3, highest: f32) -> Option<WalkerPlace> {
        let MoverBody { up, capsule, .. } = body.body;
        let ahead = direction.reject_from_normalized(up).try_normalize()?;
        let at_wall = self.sweep(body, ahead * (2.0 * capsule.radius));
        let wall = at_wall.obstacle?;
        // The head's curve lets the body get a little under an overhang, from where it couldn't rise.
        let to_wall = (wall.point - at_wall.body.position()).dot(ahead);
        let overhang = if wall.normal.dot(up) < -OVERHANG_NORMAL {
            capsule.radius + SKIN - to_wall
        } else {
            0.0
        };
        let start =
            at_wall.body.with_crouch(true).at(at_wall.body.position() - ahead * overhang.max(0.0));
        let over = ahead * (2.0 * capsule.radius);
        let climb = highest.clamp(0.0, MAX_QUERY_DISTANCE) + 2.0 * SKIN;
        let (mut start, mut top, mut setback) = (start, self.sweep(&start, up * climb), Vec3::ZERO);
        // The side of a boat is never quite vertical, and the least lean would stop a body that rises right against it.
        if let Some(lean) =
            top.obstacle.map(|it| it.normal.dot(up).abs()).filter(|it| *it < MAX_WALL_LEAN)
        {
            let back = self.sweep(&start, -ahead * (lean * climb + SKIN).min(capsule.radius)).body;
            setback = start.position() - back.position();
            (start, top) = (back, self.sweep(&back, up * climb));
        }
        let rise = (top.body.position() - start.position()).dot(up);
        // Try the lowest height first, since a shelf or a window may have something above it.
        let samples = (rise / (0.25 * capsule.radius)).ceil().min(u16::MAX.into());
        let gain = |place: &WalkerPlace| (place.body.position() - body.position()).dot(up);
        let mut was_blocked = true;
        (1..=samples as u16).find_map(|sample| {
            let height = rise * f32::from(sample) / samples;
            let raised = start.position() + up * height;
            let is_blocked = self.sweep(&start.at(raised), setback + over).obstacle.is_some();
            let has_just_cleared = std::mem::replace(&mut was_blocked, is_blocked);
            if is_blocked {
                return None;
            }
            let footing_at = |fraction: f32| {
                let place = self.footing(&start.at(raised + setback + over * fraction), height);
                place.filter(|place| gain(place) > body.body.max_step_up())
            };
            // A whole width is past the top of a fence.
            let on_narrow_top = || {
                let places = NARROW_TOP_FRACTIONS.into_iter().filter_map(footing_at);
                places.max_by(|a, b| gain(a).total_cmp(&gain(b)))
            };
            let mut place = footing_at(1.0).or_else(|| has_just_cleared.then(on_narrow_top)?)?;
            let standing = place.body.with_crouch(false);
            place.body = if self.fits(&standing) { standing } else { place.body };
            Some(WalkerPlace { obstacle: at_wall.obstacle, clearance: height, ..place })
        })
    }

    /// The surfaces within `reach` metres of the body, nearest first, of the colliders and sensors that `include`
    /// accepts. A mesh gives one result for each of its triangles.
    pub fn surfaces(
        &self,
        body: &WalkerBody,
        reach: f32,
        include: impl Fn(Entity) -> bool,
    ) -> Vec<NearSurface> {
        let (MoverBody { origin, up, capsule, .. }, mut found) = (body.body, Vec::new());
        if if_finite(origin).is_none() || reach.is_nan() {
            return found;
        }
        let (touching, reach) = (capsule.radius + SKIN, reach.clamp(0.0, MAX_QUERY_DISTANCE));
        let segment = up * (capsule.top() - capsule.bottom());
        let region = QueryRegion::along(origin, up * capsule.bottom(), segment, touching + reach);
        let mut visit = |solid: Solid, is_sensor| {
            if !include(solid.entity) {
                return;
            }
            solid.for_each_part(&region, |part| {
                let near = body.body.closest_point(&part, Vec3::ZERO);
                let (hit, gap) =
                    (part.surface_at(origin + near.point, near.normal), near.distance - touching);
                found.extend((gap <= reach).then_some(NearSurface { hit, gap, is_sensor }));
            });
        };
        let bounds = region.bounds();
        self.scene.solids.for_each_solid(bounds, &body.filter, |solid| visit(solid, false));
        self.scene.solids.for_each_sensor(bounds, &body.filter, |solid| visit(solid, true));
        found.sort_by(|a, b| a.gap.total_cmp(&b.gap).then(a.hit.collider.cmp(&b.hit.collider)));
        found
    }

    /// Whether the rigid body `other` is too heavy for this body to move noticeably, and is not a walker.
    pub fn is_firm(&self, body: &WalkerBody, other: Entity) -> bool {
        let platforms = &self.scene.platforms;
        platforms.bodies.get(other).is_some_and(|it| {
            platforms.coupling_with(other, &it, body.mass, None) == Coupling::Upright
        })
    }

    /// The world-space velocity of the rigid body `other` at `point`, or at its centre of mass if that is `None`.
    /// Returns zero for an entity that is not a rigid body.
    pub fn velocity_of(&self, other: Entity, point: Option<Vec3>) -> Vec3 {
        let body = self.scene.platforms.bodies.get(other);
        body.map_or(Vec3::ZERO, |body| body.velocity_at(point.unwrap_or(body.center)))
    }

    /// Lets `work` move a copy of the body, and returns where that ends.
    fn trial_move(&self, body: &WalkerBody, work: impl FnOnce(&mut Mover)) -> WalkerPlace {
        let origin = body.position();
        if if_finite(origin).is_none() {
            return WalkerPlace { body: *body, ground: None, obstacle: None, clearance: 0.0 };
        }
        self.with_mover(body, |mover| {
            work(mover);
            body.moved_by(mover)
        })
    }

    /// Calls `work` with a mover for the body, in a world where no time passes.
    fn with_mover<T>(&self, body: &WalkerBody, work: impl FnOnce(&mut Mover) -> T) -> T {
        let WalkerBody { body, mass, filter, .. } = *body;
        let (origin, radius) = (body.origin, body.tallest.radius);
        let subject = MovingWalker {
            origin,
            radius,
            mass,
            filter,
            ground: None,
            carrier: None,
            gravity_body: None,
            is_ghost: false,
        };
        let occupied = self.scene.solids.occupied_layers(0);
        let mut solids = SolidBatch::new(&self.scene.solids, &occupied);
        let mut surroundings = WalkerSurroundings {
            scene: &self.scene,
            subject,
            move_kind: MoveKind::Instant,
            solids: &mut solids,
            cached_statics: None,
        };
        let mut scratch = MoverScratch::default();
        work(&mut Mover::new(body, NearbyGeometry::for_query(&mut surroundings, &mut scratch)))
    }
}

/// Limits `travel` to the longest query. A vector that is not finite becomes zero.
fn clamp_travel(travel: Vec3) -> Vec3 {
    if_finite(travel).unwrap_or_default().clamp_length_max(MAX_QUERY_DISTANCE)
}
