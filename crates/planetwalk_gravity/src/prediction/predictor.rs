//! The system parameter that predicts one body's trajectory. The [parent module](super) lists the steps.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{BodyMotion, Solids};

use super::{
    body_path::{BodyPath, BodyPathHit, BodyPathPoint, PathFrame},
    body_selection::BodySelector,
    simulated_body::{PoseDelta, SimulatedBody},
    simulation::Simulation,
    sweep::Sweeper,
};
use crate::GravitySampler;

/// No prediction looks further ahead than this many seconds.
const MAX_SECONDS: f32 = 3600.0;
/// A prediction takes one step for each tick, up to this many steps. A longer prediction takes longer steps.
const MAX_STEPS: f32 = 16384.0;
/// The shortest tick that a prediction assumes, in seconds, however short the fixed timestep is.
const MIN_TICK_SECONDS: f32 = 1e-3;
/// A prediction ends when no more than this fraction of a step is left, so that rounding can't add a tiny last step.
const MIN_STEP_FRACTION: f32 = 0.01;

/// A system parameter that predicts the trajectory of any rigid body, such as a ship, a crate, a moon on rails or an
/// airborne walker. The prediction allows for the motion of the gravity fields, and doesn't change the world.
///
/// The body keeps its angular velocity, its damping, and those constant forces that are given in world space. It can
/// hit static bodies, kinematic bodies and bodies with a field, and a one-way platform from above. Walkers, light
/// props and air drag are ignored.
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
#[doc(alias("trajectory prediction", "orbit prediction"))]
#[derive(SystemParam)]
pub struct BodyPredictor<'w, 's> {
    sampler: GravitySampler<'w>,
    selector: BodySelector<'w, 's>,
    solids: Solids<'w, 's>,
    non_solid: Query<'w, 's, (), Or<(With<Sensor>, With<ColliderDisabled>)>>,
    with_transform: Query<'w, 's, (), With<Transform>>,
    time: Res<'w, Time<Fixed>>,
    substeps: Res<'w, SubstepCount>,
}

impl BodyPredictor<'_, '_> {
    /// Predicts the trajectory of `body` for at most `seconds`, which is limited to an hour.
    ///
    /// Returns `None` if `body` isn't a rigid body at a finite position, or if the entity in `frame` has no
    /// `Transform`.
    pub fn predict(&self, body: Entity, frame: PathFrame, seconds: f32) -> Option<BodyPath> {
        self.predict_after_burn(body, Vec3::ZERO, frame, seconds)
    }

    /// Like [`predict`](Self::predict), but first adds `delta_v`, in m/s, to the velocity that the body starts with.
    #[doc(alias("delta-v", "maneuver node"))]
    pub fn predict_after_burn(
        &self,
        body: Entity,
        delta_v: Vec3,
        frame: PathFrame,
        seconds: f32,
    ) -> Option<BodyPath> {
        let motion = self.selector.bodies.get(body)?;
        let velocity =
            Some(motion.velocity + delta_v).filter(|it| it.length_squared().is_finite())?;
        let motion = BodyMotion { velocity, ..motion };
        let reference = self.reference_frame(body, frame)?;

        let (fields, tracks) = (&self.sampler.fields.set, self.selector.orbits.resolve_all());
        let bodies = self.selector.select(body, motion, reference.body, fields, &tracks);
        let subject = bodies.index_of(body)?;
        let reference_index = reference.body.and_then(|body| bodies.index_of(body));
        let is_solid = |collider| !self.non_solid.contains(collider);
        let sweeper = Sweeper::new(&self.solids, &self.selector, &bodies, subject, is_solid);
        let tick = self.time.timestep().as_secs_f32().max(MIN_TICK_SECONDS);
        let global_gravity = self.sampler.global_gravity.0;
        let mut simulation =
            Simulation::new(bodies, &tracks, fields, global_gravity, tick, self.substeps.0);

        let latest_point = |simulation: &Simulation| {
            let bodies = &simulation.bodies.list;
            let delta = reference_index.map(|index| bodies[index].delta_to_step_end());
            reference.path_point(
                &bodies[subject],
                delta.unwrap_or_default(),
                simulation.time as f32,
            )
        };
        let mut previous = latest_point(&simulation);
        let mut path = BodyPath::starting_at(previous);
        let duration = if seconds > 0.0 { seconds.min(MAX_SECONDS) } else { 0.0 };
        let step = tick.max(duration / MAX_STEPS);
        while duration - previous.time > MIN_STEP_FRACTION * step {
            let seconds = step.min(duration - previous.time);
            simulation.step(seconds);
            let point = latest_point(&simulation);
            // If the simulation overflows, end the path at its last finite point.
            if !(point.position.length_squared() + point.distance).is_finite() {
                break;
            }
            if let Some(hit) = sweeper.first_hit(&simulation.bodies, seconds) {
                let end = lerp_points(previous, point, hit.fraction);
                let speed = end.velocity.distance(hit.surface_velocity);
                path.hit = Some(BodyPathHit { time: end.time, surface: hit.surface, speed });
                path.push(end);
                break;
            }
            path.push(point);
            previous = point;
        }
        Some(path)
    }

    /// Looks up the entity that the path of `body` is measured from. Returns `None` if `frame` names an entity that has
    /// no `Transform`.
    fn reference_frame(&self, body: Entity, frame: PathFrame) -> Option<ReferenceFrame> {
        let entity = match frame {
            PathFrame::World => self.selector.gravities.get(body).ok().and_then(|it| it.field),
            PathFrame::Around(entity) | PathFrame::Over(entity) => {
                Some(self.with_transform.contains(entity).then_some(entity)?)
            }
        };
        let poses = &self.selector.orbits.poses;
        let (physics_pose, body) = entity.map(|entity| poses.get(entity)).unwrap_or_default();
        let rendered_pose = entity.map(|entity| poses.drawn(entity)).unwrap_or_default();
        Some(ReferenceFrame { kind: frame, body, physics_pose, rendered_pose })
    }
}

/// A path's frame of reference, with the present poses of the entity that the path is measured from.
struct ReferenceFrame {
    kind: PathFrame,
    /// The rigid body that the entity is, or is nested in.
    body: Option<Entity>,
    physics_pose: Transform,
    /// The entity's interpolated pose. The path is drawn relative to this pose, so that the two don't jitter apart.
    rendered_pose: Transform,
}

impl ReferenceFrame {
    /// The path's point for `subject` at the end of the latest step. `delta` is how this frame of reference has moved
    /// from the start of the prediction until then.
    fn path_point(&self, subject: &SimulatedBody, delta: PoseDelta, time: f32) -> BodyPathPoint {
        let BodyMotion { center: position, velocity, .. } = subject.step_end;
        let offset = position - delta.transform_point(self.physics_pose.translation);
        let in_frame = match self.kind {
            PathFrame::World => position,
            PathFrame::Around(_) => self.rendered_pose.translation + offset,
            PathFrame::Over(_) => {
                let local = (delta.rotation * self.physics_pose.rotation).inverse() * offset;
                self.rendered_pose.translation + self.rendered_pose.rotation * local
            }
        };
        BodyPathPoint { time, position, velocity, in_frame, distance: offset.length() }
    }
}

/// Interpolates linearly between two points of a path.
fn lerp_points(from: BodyPathPoint, to: BodyPathPoint, fraction: f32) -> BodyPathPoint {
    BodyPathPoint {
        time: from.time.lerp(to.time, fraction),
        position: from.position.lerp(to.position, fraction),
        velocity: from.velocity.lerp(to.velocity, fraction),
        in_frame: from.in_frame.lerp(to.in_frame, fraction),
        distance: from.distance.lerp(to.distance, fraction),
    }
}
