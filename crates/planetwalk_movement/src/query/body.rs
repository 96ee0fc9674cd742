//! The body that a query is about, and the results of queries.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{SolidsFilter, SurfaceHit};
use planetwalk_core::settings::repair;

use crate::{
    Walker,
    move_stage::surroundings::mover_body,
    mover::{Mover, MoverBody},
    stance::{
        capsule::Capsule,
        shape::{BodyShape, Stance},
    },
    walker::settings::{mass_of, slope_limit},
};

/// A walker's body at some position, to ask a [`WalkerQuery`](crate::WalkerQuery) about. It needs no entity.
#[derive(Clone, Copy, Debug)]
pub struct WalkerBody {
    pub(crate) body: MoverBody,
    pub(super) crouching: Capsule,
    pub(super) mass: f32,
    pub(super) filter: SolidsFilter,
}

impl WalkerBody {
    /// A standing walker with these settings, with its origin at `position`.
    pub fn new(walker: &Walker, position: Vec3, up: Dir3) -> Self {
        let (mut walker, mut shape) = (walker.clone(), BodyShape::default());
        repair(&mut walker);
        shape.fit(walker.size(), Stance::default(), None, true);
        Self {
            body: mover_body(&walker, &shape, Stance::default(), position, *up),
            crouching: shape.crouching,
            mass: mass_of(None),
            filter: SolidsFilter::new(None, CollisionLayers::default()),
        }
    }

    /// The body's origin in world space.
    pub fn position(&self) -> Vec3 {
        self.body.origin
    }

    /// The body's lowest point in world space.
    pub fn feet(&self) -> Vec3 {
        self.body.origin + self.body.up * self.body.capsule.feet
    }

    /// The body's up, a unit vector.
    pub fn up(&self) -> Vec3 {
        self.body.up
    }

    /// The body's radius in metres.
    pub fn radius(&self) -> f32 {
        self.body.capsule.radius
    }

    /// The body's height in metres, in its current stance.
    pub fn height(&self) -> f32 {
        self.body.capsule.height
    }

    /// The highest step that the body climbs, in metres.
    pub fn step_height(&self) -> f32 {
        self.body.max_step_up()
    }

    /// Whether the body can stand on ground with this normal.
    pub fn can_stand_on(&self, normal: Vec3) -> bool {
        self.body.is_walkable(normal)
    }

    /// Whether the body is shorter than when it stands.
    pub fn is_crouching(&self) -> bool {
        self.body.capsule != self.body.tallest
    }

    /// Returns this body with its origin at `position`.
    pub fn at(mut self, position: Vec3) -> Self {
        self.body.origin = position;
        self
    }

    /// Returns this body with another up.
    pub fn with_up(mut self, up: Dir3) -> Self {
        self.body.up = up.normalize_or(self.body.up);
        self
    }

    /// Returns this body crouching, or standing.
    pub fn with_crouch(mut self, crouch: bool) -> Self {
        self.body.capsule = if crouch { self.crouching } else { self.body.tallest };
        self
    }

    /// Returns this body shortened to `height` metres, but to no less than its width. Its feet stay where they are.
    pub fn with_height(mut self, height: f32) -> Self {
        self.body.capsule = self.body.tallest.with_height(height);
        self
    }

    /// Returns this body with another `max_slope`, in radians.
    pub fn with_max_slope(mut self, slope: f32) -> Self {
        self.body.max_slope = slope_limit(slope).unwrap_or(self.body.max_slope);
        self
    }

    /// Returns this body with another `snap_distance`, in metres.
    pub fn with_snap_distance(mut self, distance: f32) -> Self {
        self.body.snap_distance = distance.max(0.0);
        self
    }

    /// Returns this body such that it also collides with the one-way platforms that its walker is passing through.
    pub fn with_solid_platforms(mut self) -> Self {
        self.filter = self.filter.for_prediction();
        self
    }

    /// Returns this body on other collision layers.
    pub fn with_layers(mut self, layers: CollisionLayers) -> Self {
        self.filter.layers = layers;
        self
    }

    /// The result of `mover`, which began as this body.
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

/// Where a [`WalkerQuery`](crate::WalkerQuery) has moved a body to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WalkerPlace {
    /// The body at its new position.
    pub body: WalkerBody,
    /// The ground that the body stands on.
    pub ground: Option<SurfaceHit>,
    /// The surface that stopped or deflected the body.
    pub obstacle: Option<SurfaceHit>,
    /// For a [ledge](crate::WalkerQuery::ledge): how far the body had to rise to get over the edge, in metres.
    pub clearance: f32,
}

/// The point on a collider, or on one part of it, that is closest to a [`WalkerBody`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NearSurface {
    /// The closest point. Its normal points at the body, also on an edge.
    pub hit: SurfaceHit,
    /// How far the body can move toward that point, in metres. The gap is negative where the two overlap.
    pub gap: f32,
    /// Whether the collider is a `Sensor`, and so stops nothing.
    pub is_sensor: bool,
}
