//! Finds what a body's colliders touch first in one step of a forecast.
//!
//! Each obstacle is tested in its own frame, against its present pose, so avian's trees can find its parts.

use avian3d::{
    parry::{
        math::Pose,
        query::{ShapeCastOptions, cast_shapes},
        shape::{Ball, Shape},
    },
    prelude::*,
};
use bevy::prelude::*;
use planetwalk_collision::{Solid, Solids, SolidsFilter, SurfaceHit};

use super::{
    forecast::{Forecast, Move, Mover},
    movers::MoverFinder,
};

/// What stands in for a body without a collider.
static SPECK: Ball = Ball { radius: 0.001 };

/// One of the asker's colliders, at its present pose.
struct Hull<'h> {
    shape: &'h dyn Shape,
    position: Vec3,
    rotation: Quat,
    margin: f32,
    filter: SolidsFilter,
    /// The radius of a ball round `position` that holds it.
    reach: f32,
}

pub(super) struct Touch {
    /// The share of the step before it.
    pub share: f32,
    pub surface: SurfaceHit,
    pub surface_velocity: Vec3,
}

pub(super) struct Lookout<'l> {
    solids: &'l Solids<'l, 'l>,
    finder: &'l MoverFinder<'l, 'l>,
    asker: usize,
    hulls: Vec<Hull<'l>>,
    /// The radius round each mover's centre that holds its colliders, if it is an obstacle or the asker.
    reaches: Vec<Option<f32>>,
}

fn reach_of(solid: &Solid) -> f32 {
    let ball = solid.shape.compute_local_bounding_sphere();
    ball.center.length() + ball.radius + solid.margin
}

impl<'l> Lookout<'l> {
    pub fn new(
        solids: &'l Solids<'l, 'l>,
        finder: &'l MoverFinder<'l, 'l>,
        forecast: &Forecast,
        asker: usize,
        is_solid: impl Fn(Entity) -> bool,
    ) -> Self {
        let solids_of = |body: Entity| {
            let colliders = finder.colliders.get(body).into_iter().flat_map(|it| it.iter());
            colliders
                .filter(|it| is_solid(*it))
                .filter_map(move |it| solids.collider(it, Some(body)))
        };
        let Mover { entity, present, .. } = forecast.movers[asker];
        let filter = |collider| {
            SolidsFilter::of(entity, finder.layers.get(collider).ok().as_deref()).for_prediction()
        };
        let mut hulls: Vec<_> = solids_of(entity)
            .map(|solid| {
                let Solid { shape, position, rotation, margin, .. } = solid;
                let (filter, reach) = (filter(solid.entity), reach_of(&solid));
                Hull { shape, position, rotation, margin, filter, reach }
            })
            .collect();
        if hulls.is_empty() {
            let (position, rotation, filter) = (present.center, present.rotation, filter(entity));
            let reach = SPECK.radius;
            hulls.push(Hull { shape: &SPECK, position, rotation, margin: 0.0, filter, reach });
        }

        // A ship is not stopped by a shuttle that it carries.
        let is_aboard =
            |body| finder.gravities.get(body).is_ok_and(|it| it.carrier == Some(entity));
        let reach = |mover: &Mover| {
            let parts = solids_of(mover.entity).filter(|_| !is_aboard(mover.entity));
            parts
                .map(|it| it.position.distance(mover.present.center) + reach_of(&it))
                .reduce(f32::max)
        };
        Self { solids, finder, asker, hulls, reaches: forecast.movers.iter().map(reach).collect() }
    }

    /// The first touch in the latest step.
    pub fn first_touch(&self, forecast: &Forecast, seconds: f32) -> Option<Touch> {
        let (asker, mut first) = (&forecast.movers[self.asker], None);
        let is_fixed = |solid: &Solid| {
            let is_parked = || {
                !forecast.places.contains_key(&solid.body)
                    && !self.finder.own_collision.contains(solid.body)
                    && self.finder.bodies.get(solid.body).is_some_and(|body| {
                        !body.kind.is_dynamic() || body.mass > asker.present.mass && body.is_asleep
                    })
            };
            solid.is_static || is_parked()
        };
        self.sweep(asker, None, is_fixed, seconds, &mut first);

        let own_reach = self.reaches[self.asker].unwrap_or(SPECK.radius);
        for (other, reach) in forecast.movers.iter().zip(&self.reaches) {
            let (start, end) = (
                asker.before.center - other.before.center,
                asker.after.center - other.after.center,
            );
            let is_near = |reach| start.length() - start.distance(end) <= reach + own_reach;
            if other.entity != asker.entity && reach.is_some_and(is_near) {
                self.sweep(asker, Some(other), |it| it.body == other.entity, seconds, &mut first);
            }
        }
        first
    }

    fn sweep(
        &self,
        asker: &Mover,
        other: Option<&Mover>,
        counts: impl Fn(&Solid) -> bool,
        seconds: f32,
        first: &mut Option<Touch>,
    ) {
        let moves = |mover: &Mover| [mover.move_to(&mover.before), mover.move_to(&mover.after)];
        let (own, frame) = (moves(asker), other.map_or([Move::default(); 2], moves));
        for hull in &self.hulls {
            let [start, end] = [0, 1].map(|it| frame[it].undo(own[it].apply(hull.position)));
            let rotation = (frame[0].turn.inverse() * own[0].turn * hull.rotation).normalize();
            let bounds =
                ColliderAabb::new(start.midpoint(end), 0.5 * (end - start).abs() + hull.reach);
            self.solids.for_each_solid(bounds, &hull.filter, None, |solid| {
                let limit = first.as_ref().map_or(1.0, |first| first.share);
                let touch =
                    counts(&solid).then(|| cast(&solid, hull, (start, rotation), end, limit));
                let Some((share, point, normal)) = touch.flatten() else {
                    return;
                };
                let [from, to] = frame.map(|frame| frame.apply(point));
                let normal = frame[0].turn.slerp(frame[1].turn, share) * normal;
                let surface =
                    SurfaceHit::new(solid.entity, solid.body, from.lerp(to, share), normal);
                *first = Some(Touch { share, surface, surface_velocity: (to - from) / seconds });
            });
        }
    }
}

/// The share of the way that is free, and the point and the normal on the solid.
fn cast(
    solid: &Solid,
    hull: &Hull,
    (start, rotation): (Vec3, Quat),
    end: Vec3,
    limit: f32,
) -> Option<(f32, Vec3, Vec3)> {
    let options = ShapeCastOptions {
        max_time_of_impact: limit,
        target_distance: solid.margin + hull.margin,
        // So that a ship that takes off is free of its pad.
        stop_at_penetration: false,
        compute_impact_geometry_on_penetration: true,
    };
    let (fixed, moving) = (
        Pose::from_parts(Vec3::ZERO, solid.rotation),
        Pose::from_parts(start - solid.position, rotation),
    );
    let hit =
        cast_shapes(&fixed, Vec3::ZERO, solid.shape, &moving, end - start, hull.shape, options);
    let hit = hit.ok()??;
    let normal = (solid.rotation * hit.normal1).normalize_or((start - end).normalize_or_zero());
    let point = solid.position + solid.rotation * hit.witness1;
    point.is_finite().then_some((hit.time_of_impact, point, normal))
}
