//! Questions about where a walker can be, answered by the code that moves it.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{QueryRegion, Solid, SolidsFilter, SurfaceHit};
use planetwalk_core::settings::repair;

use crate::{
    Walker,
    capsule::Capsule,
    carrier::Grip,
    mover::{Body, Mover, Nearby, SKIN, Scratch},
    requests::usable,
    shape::{BodyShape, Stance},
    surroundings::{Level, View, Viewer, Viewing, body_of},
    walker::{mass_of, slope_limit},
};

/// No question reaches further than this, in metres.
const FURTHEST: f32 = 1000.0;

/// A walker's body at some place, to ask a [`WalkerQuery`] about. It needs no entity.
#[derive(Clone, Copy, Debug)]
pub struct WalkerBody {
    pub(crate) body: Body,
    crouching: Capsule,
    mass: f32,
    filter: SolidsFilter,
}

impl WalkerBody {
    /// A standing walker with these settings, with its origin at `position`.
    pub fn new(walker: &Walker, position: Vec3, up: Dir3) -> Self {
        let (mut walker, mut shape) = (walker.clone(), BodyShape::default());
        repair(&mut walker);
        shape.fit(walker.size(), Stance::default(), None, true);
        Self {
            body: body_of(&walker, &shape, Stance::default(), position, *up),
            crouching: shape.crouching,
            mass: mass_of(None),
            filter: SolidsFilter::new(None, CollisionLayers::default()),
        }
    }

    /// Its origin in the world.
    pub fn position(&self) -> Vec3 {
        self.body.origin
    }

    /// Its lowest point in the world.
    pub fn feet(&self) -> Vec3 {
        self.body.origin + self.body.up * self.body.capsule.feet
    }

    /// Its up, a unit vector.
    pub fn up(&self) -> Vec3 {
        self.body.up
    }

    /// Its radius in metres.
    pub fn radius(&self) -> f32 {
        self.body.capsule.radius
    }

    /// Its height in metres, as it holds itself.
    pub fn height(&self) -> f32 {
        self.body.capsule.height
    }

    /// The highest step that it takes, in metres.
    pub fn step_height(&self) -> f32 {
        self.body.step_up()
    }

    /// Whether it can stand on ground with this normal.
    pub fn can_stand_on(&self, normal: Vec3) -> bool {
        self.body.is_walkable(normal)
    }

    /// Whether it is shorter than when it stands.
    pub fn is_crouching(&self) -> bool {
        self.body.capsule != self.body.tallest
    }

    /// The same body with its origin somewhere else.
    pub fn at(mut self, position: Vec3) -> Self {
        self.body.origin = position;
        self
    }

    /// The same body with another up.
    pub fn with_up(mut self, up: Dir3) -> Self {
        self.body.up = up.normalize_or(self.body.up);
        self
    }

    /// The same body crouching, or standing.
    pub fn with_crouch(mut self, crouch: bool) -> Self {
        self.body.capsule = if crouch { self.crouching } else { self.body.tallest };
        self
    }

    /// The same body cut down to a height in metres, though no less than its width. Its feet stay.
    pub fn with_height(mut self, height: f32) -> Self {
        self.body.capsule = self.body.tallest.with_height(height);
        self
    }

    /// The same body with another `max_slope`, in radians.
    pub fn with_max_slope(mut self, slope: f32) -> Self {
        self.body.slope = slope_limit(slope).unwrap_or(self.body.slope);
        self
    }

    /// The same body on other collision layers.
    pub fn with_layers(mut self, layers: CollisionLayers) -> Self {
        self.filter.layers = layers;
        self
    }

    /// Where a mover that began as this body has got to.
    pub(crate) fn moved_by(&self, mover: &Mover) -> WalkerPlace {
        let origin = self.position();
        let [ground, obstacle] = [mover.ground, mover.wall.or(mover.ceiling)].map(|hit| {
            hit.map(|mut hit| {
                hit.point += origin;
                hit
            })
        });
        WalkerPlace { body: self.at(origin + mover.offset), ground, obstacle, clearance: 0.0 }
    }
}

/// Where a [`WalkerQuery`] has taken a body.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WalkerPlace {
    /// The body there.
    pub body: WalkerBody,
    /// What it stands on.
    pub ground: Option<SurfaceHit>,
    /// What stopped it or turned it aside on the way.
    pub obstacle: Option<SurfaceHit>,
    /// For a [ledge](WalkerQuery::ledge): how far it had to rise to get over the edge, in metres.
    pub clearance: f32,
}

/// The place on a collider, or on one piece of it, that is nearest to a [`WalkerBody`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NearSurface {
    /// That place. Its normal points at the body, also on an edge.
    pub hit: SurfaceHit,
    /// How far the body can go toward it, in metres. It is negative where the two overlap.
    pub gap: f32,
    /// Whether the collider is a `Sensor`, and so stops nothing.
    pub is_sensor: bool,
}

/// Asks where a walker fits, how far it gets, and where it can stand. The answers come from the code
/// that moves walkers, so they agree with what a walker then does.
///
/// It changes and remembers nothing, and takes everything to stand still where the latest tick left it.
/// A body at a place that is not finite fits nowhere. No question reaches further than a kilometre.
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
    level: Level<'w, 's>,
    walkers: Query<
        'w,
        's,
        (
            (&'static Walker, &'static BodyShape),
            (&'static Position, &'static Rotation),
            (
                Option<&'static CollisionLayers>,
                Option<&'static Mass>,
                Option<&'static CollisionMargin>,
            ),
        ),
    >,
}

impl WalkerQuery<'_, '_> {
    /// The body of `walker` as it is now. It never meets its own colliders.
    pub fn body(&self, walker: Entity) -> Option<WalkerBody> {
        let ((settings, shape), (position, rotation), (layers, mass, margin)) =
            self.walkers.get(walker).ok()?;
        Some(WalkerBody {
            body: body_of(settings, shape, shape.fitted, position.0, rotation.0 * Vec3::Y),
            crouching: shape.crouching,
            mass: mass_of(mass),
            filter: SolidsFilter::of(walker, layers).with_margin(margin),
        })
    }

    /// Whether the body is clear of everything that a walker can't wade through.
    pub fn fits(&self, body: &WalkerBody) -> bool {
        usable(body.position()).is_some() && self.ask(body, |mover| mover.is_clear())
    }

    /// Moves the body straight along `travel`, until it touches something.
    pub fn sweep(&self, body: &WalkerBody, travel: Vec3) -> WalkerPlace {
        let travel = within_reach(travel);
        self.go(body, |mover| mover.offset = travel * mover.sweep(travel))
    }

    /// Where the body stands if it is let down by up to `reach` metres. That is `None` over a drop or
    /// ground that is too steep, and for a body that doesn't fit where it is.
    pub fn footing(&self, body: &WalkerBody, reach: f32) -> Option<WalkerPlace> {
        let drop = within_reach(-body.body.up * (reach.clamp(0.0, FURTHEST) + SKIN));
        let place = self.fits(body).then(|| self.go(body, |mover| mover.let_down(drop)))?;
        place.ground.is_some().then_some(WalkerPlace { obstacle: None, ..place })
    }

    /// Walks a body that stands on the ground along `travel`, which is flattened across its up. It
    /// takes steps and slopes and slides along walls, and stops where it would begin to fall.
    pub fn walk(&self, body: &WalkerBody, travel: Vec3) -> WalkerPlace {
        let travel = within_reach(travel).reject_from_normalized(body.body.up);
        self.go(body, |mover| {
            mover.let_down(-body.body.up * (2.0 * SKIN));
            mover.offset = if mover.ground.is_some() { mover.offset } else { Vec3::ZERO };
            mover.walk_along(travel);
        })
    }

    /// The place on top of what is within a body's width along `direction`, if that is higher than a
    /// step and at most `highest` metres above the feet. There must be room to rise straight up and
    /// to move over the edge. The body there crouches if it has to.
    pub fn ledge(&self, body: &WalkerBody, direction: Dir3, highest: f32) -> Option<WalkerPlace> {
        let Body { up, capsule, .. } = body.body;
        let ahead = direction.reject_from_normalized(up).try_normalize()?;
        let at_wall = self.sweep(body, ahead * (2.0 * capsule.radius));
        at_wall.obstacle?;
        let (start, over) = (at_wall.body.with_crouch(true), ahead * (2.0 * capsule.radius));
        let top = self.sweep(&start, up * (highest.clamp(0.0, FURTHEST) + 2.0 * SKIN)).body;
        let rise = (top.position() - start.position()).dot(up);
        // From the lowest up, since a shelf or a window may have something above it.
        let stops = (rise / (0.25 * capsule.radius)).ceil().min(u16::MAX.into());
        (1..=stops as u16).find_map(|stop| {
            let height = rise * f32::from(stop) / stops;
            let across = self.sweep(&start.at(start.position() + up * height), over);
            let mut place =
                across.obstacle.is_none().then(|| self.footing(&across.body, height))??;
            let standing = place.body.with_crouch(false);
            place.body = if self.fits(&standing) { standing } else { place.body };
            let gain = (place.body.position() - body.position()).dot(up);
            (gain > body.body.step_up()).then_some(WalkerPlace {
                obstacle: at_wall.obstacle,
                clearance: height,
                ..place
            })
        })
    }

    /// What is within `reach` metres of the body, the nearest first, of the colliders and sensors that
    /// `count`. A mesh gives a place for each of its triangles.
    pub fn surfaces(
        &self,
        body: &WalkerBody,
        reach: f32,
        counts: impl Fn(Entity) -> bool,
    ) -> Vec<NearSurface> {
        let (Body { origin, up, capsule, .. }, mut found) = (body.body, Vec::new());
        if usable(origin).is_none() || reach.is_nan() {
            return found;
        }
        let (touching, reach) = (capsule.radius + SKIN, reach.clamp(0.0, FURTHEST));
        let core = up * (capsule.top() - capsule.bottom());
        let region = QueryRegion::along(origin, up * capsule.bottom(), core, touching + reach);
        let mut visit = |solid: Solid, is_sensor| {
            if !counts(solid.entity) {
                return;
            }
            solid.for_each_part(&region, |part| {
                let near = body.body.nearest(&part, Vec3::ZERO);
                let (hit, gap) =
                    (part.surface_at(origin + near.point, near.normal), near.distance - touching);
                found.extend((gap <= reach).then_some(NearSurface { hit, gap, is_sensor }));
            });
        };
        let bounds = region.bounds();
        self.level.solids.for_each_solid(bounds, &body.filter, None, |solid| visit(solid, false));
        self.level.solids.for_each_sensor(bounds, &body.filter, |solid| visit(solid, true));
        found.sort_by(|a, b| a.gap.total_cmp(&b.gap).then(a.hit.collider.cmp(&b.hit.collider)));
        found
    }

    /// Whether the rigid body `other` is one that this body can't noticeably move, and no walker.
    pub fn is_firm(&self, body: &WalkerBody, other: Entity) -> bool {
        let frames = &self.level.frames;
        frames
            .bodies
            .get(other)
            .is_some_and(|it| frames.grip_on(other, &it, body.mass, None) == Grip::Upright)
    }

    /// The velocity in the world of a rigid body's material at `point`, or without one of its centre of
    /// mass. It is zero for what is no body.
    pub fn velocity_of(&self, other: Entity, point: Option<Vec3>) -> Vec3 {
        let body = self.level.frames.bodies.get(other);
        body.map_or(Vec3::ZERO, |body| body.velocity_at(point.unwrap_or(body.center)))
    }

    fn go(&self, body: &WalkerBody, work: impl FnOnce(&mut Mover)) -> WalkerPlace {
        let origin = body.position();
        if usable(origin).is_none() {
            return WalkerPlace { body: *body, ground: None, obstacle: None, clearance: 0.0 };
        }
        self.ask(body, |mover| {
            work(mover);
            body.moved_by(mover)
        })
    }

    fn ask<T>(&self, body: &WalkerBody, work: impl FnOnce(&mut Mover) -> T) -> T {
        let WalkerBody { body, mass, filter, .. } = *body;
        let (origin, radius) = (body.origin, body.tallest.radius);
        let viewer = Viewer {
            origin,
            radius,
            mass,
            filter,
            ground: None,
            carrier: None,
            world: None,
            is_ghost: false,
        };
        let mut view = View { level: &self.level, viewer, viewing: Viewing::Instant, known: None };
        let mut scratch = Scratch::default();
        work(&mut Mover::new(body, Nearby::at_one_instant(&mut view, &mut scratch)))
    }
}

fn within_reach(travel: Vec3) -> Vec3 {
    usable(travel).unwrap_or_default().clamp_length_max(FURTHEST)
}
