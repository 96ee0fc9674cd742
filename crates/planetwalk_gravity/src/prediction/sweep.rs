//! Finds the first obstacle that the predicted body hits in one step, by shape casts.
//!
//! Avian's broad phase only knows where colliders are in the present. So for each moving obstacle, the predicted body's
//! path is transformed into that obstacle's frame of reference, and is then cast against the obstacle's present pose.

use avian3d::{parry::shape::Ball, prelude::*};
use bevy::{ecs::change_detection::Tick, prelude::*};
use planetwalk_collision::{CastHit, Solid, Solids, SolidsFilter, SurfaceHit};

use super::{
    body_selection::BodySelector,
    simulated_body::{PoseDelta, SimulatedBodies, SimulatedBody},
};

/// The tiny sphere that is swept for a body that has no solid collider.
static POINT_SHAPE: Ball = Ball { radius: 0.001 };

/// One of the predicted body's colliders, at its present pose in the world.
struct SweptShape<'a> {
    solid: Solid<'a>,
    filter: SolidsFilter,
    /// The radius of a sphere around the collider's position that contains the shape and its margin.
    bounding_radius: f32,
}

/// The predicted body's first contact in a step.
pub(super) struct SweepHit {
    /// The fraction of the step that passes before the contact.
    pub fraction: f32,
    /// The surface that is hit, at its pose at the time of the contact.
    pub surface: SurfaceHit,
    /// The velocity of the surface at the contact point, in m/s.
    pub surface_velocity: Vec3,
}

/// Sweeps the colliders of the predicted body through the steps of one prediction.
pub(super) struct Sweeper<'a> {
    solids: &'a Solids<'a, 'a>,
    selector: &'a BodySelector<'a, 'a>,
    /// The index of the predicted body in [`SimulatedBodies::list`].
    subject: usize,
    shapes: Vec<SweptShape<'a>>,
    /// For each simulated body, the radius of a sphere around its centre of mass that contains its colliders. `None`
    /// for a body that has no solid collider, or that the predicted body carries.
    bounding_radii: Vec<Option<f32>>,
}

impl<'a> Sweeper<'a> {
    /// Gathers the colliders of the body at index `subject`. Colliders for which `is_solid` is false are left out.
    pub fn new(
        solids: &'a Solids<'a, 'a>,
        selector: &'a BodySelector<'a, 'a>,
        bodies: &SimulatedBodies,
        subject: usize,
        is_solid: impl Fn(Entity) -> bool,
    ) -> Self {
        let solids_of = |body: Entity| {
            let colliders = selector.colliders.get(body).into_iter().flat_map(|it| it.iter());
            colliders
                .filter(|it| is_solid(*it))
                .filter_map(move |it| solids.collider(it, Some(body)))
        };
        let SimulatedBody { entity, initial, .. } = bodies.list[subject];
        let filter_for = |collider| {
            SolidsFilter::for_body(entity, selector.layers.get(collider).ok().as_deref())
                .ignoring(selector.ignored_by(entity))
                .for_prediction()
        };
        let mut own_solids = Vec::from_iter(solids_of(entity));
        if own_solids.is_empty() {
            own_solids.push(Solid {
                entity,
                body: entity,
                is_static: false,
                shape: &POINT_SHAPE,
                changed: Tick::default(),
                position: initial.center,
                rotation: initial.rotation,
                margin: 0.0,
            });
        }
        let shapes = Vec::from_iter(own_solids.into_iter().map(|solid| SweptShape {
            solid,
            filter: filter_for(solid.entity),
            bounding_radius: bounding_radius(&solid),
        }));

        // A body that the predicted body carries is no obstacle: a ship doesn't hit the shuttle in its own hold.
        let is_carried =
            |body| selector.gravities.get(body).is_ok_and(|it| it.carrier == Some(entity));
        let body_radius = |body: &SimulatedBody| {
            let colliders = solids_of(body.entity).filter(|_| !is_carried(body.entity));
            colliders
                .map(|it| it.position.distance(body.initial.center) + bounding_radius(&it))
                .reduce(f32::max)
        };
        let bounding_radii = bodies.list.iter().map(body_radius).collect();
        Self { solids, selector, subject, shapes, bounding_radii }
    }

    /// The predicted body's first hit in the latest step, which was `seconds` long.
    pub fn first_hit(&self, bodies: &SimulatedBodies, seconds: f32) -> Option<SweepHit> {
        let (subject, mut first) = (&bodies.list[self.subject], None);
        // A body that isn't simulated is a stationary obstacle if it isn't dynamic, or if it is asleep and heavier than
        // the predicted body. Walkers are never obstacles here.
        let is_stationary_obstacle = |solid: &Solid| {
            let is_at_rest = || {
                bodies.index_of(solid.body).is_none()
                    && !self.selector.custom_collision.contains(solid.body)
                    && self.selector.bodies.get(solid.body).is_some_and(|body| {
                        !body.kind.is_dynamic()
                            || body.mass > subject.initial.mass && body.is_asleep
                    })
            };
            solid.is_static || is_at_rest()
        };
        self.sweep(subject, None, is_stationary_obstacle, seconds, &mut first);

        let own_radius = self.bounding_radii[self.subject].unwrap_or(POINT_SHAPE.radius);
        for (other, radius) in bodies.list.iter().zip(&self.bounding_radii) {
            let start = subject.step_start.center - other.step_start.center;
            let end = subject.step_end.center - other.step_end.center;
            let can_touch = |radius| start.length() - start.distance(end) <= radius + own_radius;
            if other.entity != subject.entity && radius.is_some_and(can_touch) {
                self.sweep(subject, Some(other), |it| it.body == other.entity, seconds, &mut first);
            }
        }
        first
    }

    /// Casts the predicted body's shapes against the colliders that `is_obstacle` accepts, and replaces `first` with
    /// any earlier hit. Those colliders move with `obstacle_body`, or are stationary if that is `None`.
    fn sweep(
        &self,
        subject: &SimulatedBody,
        obstacle_body: Option<&SimulatedBody>,
        is_obstacle: impl Fn(&Solid) -> bool,
        seconds: f32,
        first: &mut Option<SweepHit>,
    ) {
        // `deltas` gives two rigid transforms for a body: from its present pose to its predicted pose at the start of
        // the step, and to its predicted pose at the end of the step.
        let deltas = |body: &SimulatedBody| [body.delta_to_step_start(), body.delta_to_step_end()];
        let own = deltas(subject);
        let obstacle = obstacle_body.map_or([PoseDelta::default(); 2], deltas);
        // A collider at the start of the step, and its travel, in the obstacle's frame of reference.
        let place = |shape: &SweptShape<'a>| {
            let Solid { position, rotation, .. } = shape.solid;
            let [start, end] = [0, 1].map(|index| {
                obstacle[index].inverse_transform_point(own[index].transform_point(position))
            });
            let rotation =
                (obstacle[0].rotation.inverse() * own[0].rotation * rotation).normalize();
            (Solid { position: start, rotation, ..shape.solid }, end - start)
        };
        // As in a real tick, the body's closest collider decides whether all of it passes through a one-way platform.
        let passes_through = |solid: &Solid| {
            self.selector.one_way_platforms.get(solid.entity).is_ok_and(|one_way| {
                let placed = self.shapes.iter().map(place);
                let all =
                    placed.filter_map(|(own, travel)| one_way.measure(solid, &own, travel, false));
                all.min_by(|a, b| a.gap.total_cmp(&b.gap)).is_some_and(|it| !it.is_above)
            })
        };
        for shape in &self.shapes {
            let (moving, travel) = place(shape);
            let half_size = 0.5 * travel.abs() + shape.bounding_radius;
            let bounds = ColliderAabb::new(moving.position + 0.5 * travel, half_size);
            self.solids.for_each_solid(bounds, &shape.filter, |solid| {
                let travel_left = travel * first.as_ref().map_or(1.0, |first| first.fraction);
                let hit =
                    is_obstacle(&solid).then(|| solid.cast_solid(&moving, travel_left, |_| true));
                let Some(CastHit { distance, point, normal }) =
                    hit.flatten().filter(|_| !passes_through(&solid))
                else {
                    return;
                };
                let fraction = distance / travel.length();
                let [from, to] = obstacle.map(|delta| delta.transform_point(point));
                let normal = obstacle[0].rotation.slerp(obstacle[1].rotation, fraction) * normal;
                let surface =
                    SurfaceHit::new(solid.entity, solid.body, from.lerp(to, fraction), normal);
                let surface_velocity = (to - from) / seconds;
                *first = Some(SweepHit { fraction, surface, surface_velocity });
            });
        }
    }
}

/// The radius of a sphere around a collider's position that contains its shape and its margin.
fn bounding_radius(solid: &Solid) -> f32 {
    let sphere = solid.shape.compute_local_bounding_sphere();
    sphere.center.length() + sphere.radius + solid.margin
}
