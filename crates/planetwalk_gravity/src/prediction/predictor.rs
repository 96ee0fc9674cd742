//! Follows one body through a forecast.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{BodyMotion, Solids};

use super::{
    body_path::{BodyPath, BodyPathHit, BodyPathPoint, PathFrame},
    forecast::{Forecast, Move, Mover},
    hits::Lookout,
    movers::MoverFinder,
};
use crate::GravitySampler;

/// No prediction looks further ahead than this many seconds.
const LONGEST: f32 = 3600.0;
/// A path of more ticks than this is taken in this many longer steps.
const MOST_STEPS: f32 = 16384.0;

/// Predicts the path of any rigid body through the fields as they will move: a ship, a crate, a moon on
/// rails or a walker in the air.
///
/// The body keeps its spin, its damping and its constant forces in the world's axes. It meets static and
/// kinematic bodies and those with a field, but no walker, no light prop and no air.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*};
/// fn warn_pilot(In((ship, moon)): In<(Entity, Entity)>, predictor: BodyPredictor) {
///     let Some(path) = predictor.predict(ship, PathFrame::Around(moon), 60.0) else { return };
///     match path.hit {
///         Some(hit) => info!("Impact in {:.0} s at {:.0} m/s", hit.time, hit.speed),
///         None => info!("{:.0} to {:.0} m", path.nearest.distance, path.furthest.distance),
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct BodyPredictor<'w, 's> {
    sampler: GravitySampler<'w>,
    finder: MoverFinder<'w, 's>,
    solids: Solids<'w, 's>,
    ghosts: Query<'w, 's, (), Or<(With<Sensor>, With<ColliderDisabled>)>>,
    placed: Query<'w, 's, (), With<Transform>>,
    clocks: (Res<'w, Time<Fixed>>, Res<'w, SubstepCount>),
}

impl BodyPredictor<'_, '_> {
    /// The path of `body` for at most `seconds`, up to an hour. `None` if it is no rigid body at a finite
    /// place, or if the frame's entity has no `Transform`.
    pub fn predict(&self, body: Entity, frame: PathFrame, seconds: f32) -> Option<BodyPath> {
        self.predict_after_burn(body, Vec3::ZERO, frame, seconds)
    }

    /// The same if `change` were added to its velocity now, in m/s.
    pub fn predict_after_burn(
        &self,
        body: Entity,
        change: Vec3,
        frame: PathFrame,
        seconds: f32,
    ) -> Option<BodyPath> {
        let present = self.finder.bodies.get(body)?;
        let velocity =
            Some(present.velocity + change).filter(|it| it.length_squared().is_finite())?;
        let present = BodyMotion { velocity, ..present };
        let anchor = self.anchor(body, frame)?;

        let (fields, rails) = (&self.sampler.fields.set, self.finder.orbits.all());
        let list = self.finder.find((body, present), anchor.body, (fields, &rails));
        let asker = *list.places.get(&body)?;
        let anchor_mover = anchor.body.and_then(|body| list.places.get(&body).copied());
        let tick = self.clocks.0.timestep().as_secs_f32().max(1e-3);
        let mut forecast = Forecast::new(
            (list.movers, list.places),
            &rails,
            (fields, self.sampler.beneath.0),
            (tick, self.clocks.1.0),
        );
        let is_solid = |collider| !self.ghosts.contains(collider);
        let lookout = Lookout::new(&self.solids, &self.finder, &forecast, asker, is_solid);

        let point_in = |forecast: &Forecast| {
            let moved = anchor_mover.map(|it| &forecast.movers[it]).map(|it| it.move_to(&it.after));
            anchor.point(&forecast.movers[asker], moved.unwrap_or_default(), forecast.time as f32)
        };
        let mut last = point_in(&forecast);
        let mut path = BodyPath::starting_at(last);
        let until = if seconds > 0.0 { seconds.min(LONGEST) } else { 0.0 };
        let step = tick.max(until / MOST_STEPS);
        while until - last.time > 0.01 * step {
            let seconds = step.min(until - last.time);
            forecast.step(seconds);
            let point = point_in(&forecast);
            if !(point.position.length_squared() + point.distance).is_finite() {
                break;
            }
            if let Some(touch) = lookout.first_touch(&forecast, seconds) {
                let end = between(last, point, touch.share);
                let speed = end.velocity.distance(touch.surface_velocity);
                path.hit = Some(BodyPathHit { time: end.time, surface: touch.surface, speed });
                path.push(end);
                break;
            }
            path.push(point);
            last = point;
        }
        Some(path)
    }

    fn anchor(&self, body: Entity, frame: PathFrame) -> Option<Anchor> {
        let entity = match frame {
            PathFrame::World => self.finder.gravities.get(body).ok().and_then(|it| it.field),
            PathFrame::Around(entity) | PathFrame::Over(entity) => {
                Some(self.placed.contains(entity).then_some(entity)?)
            }
        };
        let poses = &self.finder.orbits.poses;
        let (present, body) = entity.map(|entity| poses.get(entity)).unwrap_or_default();
        let drawn = entity.map(|entity| poses.drawn(entity)).unwrap_or_default();
        Some(Anchor { frame, body, present, drawn })
    }
}

/// The entity that a path is measured from.
struct Anchor {
    frame: PathFrame,
    body: Option<Entity>,
    present: Transform,
    drawn: Transform,
}

impl Anchor {
    fn point(&self, asker: &Mover, moved: Move, time: f32) -> BodyPathPoint {
        let BodyMotion { center: position, velocity, .. } = asker.after;
        let offset = position - moved.apply(self.present.translation);
        let in_frame = match self.frame {
            PathFrame::World => position,
            PathFrame::Around(_) => self.drawn.translation + offset,
            PathFrame::Over(_) => {
                let local = (moved.turn * self.present.rotation).inverse() * offset;
                self.drawn.translation + self.drawn.rotation * local
            }
        };
        BodyPathPoint { time, position, velocity, in_frame, distance: offset.length() }
    }
}

fn between(from: BodyPathPoint, to: BodyPathPoint, share: f32) -> BodyPathPoint {
    BodyPathPoint {
        time: from.time.lerp(to.time, share),
        position: from.position.lerp(to.position, share),
        velocity: from.velocity.lerp(to.velocity, share),
        in_frame: from.in_frame.lerp(to.in_frame, share),
        distance: from.distance.lerp(to.distance, share),
    }
}
