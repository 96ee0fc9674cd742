//! Pulls each held prop to the point before its holder's eye, and drops it if it is stuck.

use avian3d::prelude::*;
use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::{
    Bodies, BodyMotion, Solids, SolidsFilter, SurfaceHit,
    avian_compat::{AppliedForces, InterpolationReset},
};
use planetwalk_core::{PhysicsStep, TickEvents};
use planetwalk_gravity::{LocalGravity, gravity_factor};
use planetwalk_movement::{Gaze, WalkPlan, WalkerMotion, WalkerQuery, WalkerState};

use super::{
    aim::Aim,
    components::{DropCause, Grip, HoldSettings, HoldState},
    servo::Servo,
    update::drop_prop,
};

/// The highest speed of a held prop relative to its holder, in m/s. It limits how far a flick of the view flings one.
const MAX_SPEED: f32 = 12.0;
/// The highest angular speed of a held prop, in rad/s.
const MAX_SPIN: f32 = 15.0;
/// The lever, in metres, that turns the holder's force into its greatest torque.
const LEVER: f32 = 0.25;
/// A prop that nears its place more slowly than this, in m/s, is not catching up.
const MIN_CLOSING_SPEED: f32 = 0.25;
/// A prop that gets this many metres further from its holder in one tick, beyond what its speed explains, has been put
/// somewhere else, or its holder has.
const MAX_JUMP: f32 = 2.0;
/// A wall brings a prop no nearer than this fraction of its usual distance, which keeps it out of the holder's eye.
const MIN_DISTANCE_FRACTION: f32 = 0.5;
/// A prop presses on a surface by at most this fraction of the distance that it has to slide along it. Pressing harder,
/// it would jam on its own friction, as on a shelf above the point where it is held.
const MAX_PRESS_FRACTION: f32 = 0.5;
/// A prop may always press this many metres into what it touches, so that it can shove loose things head on.
const MIN_PRESS_DEPTH: f32 = 0.05;

/// A walker that holds a prop, after its move has been planned.
#[derive(QueryData)]
struct Holder {
    entity: Entity,
    settings: &'static HoldSettings,
    state: &'static WalkerState,
    motion: &'static WalkerMotion,
    plan: &'static WalkPlan,
    aim: Aim,
    gaze: &'static Gaze,
    position: &'static Position,
    velocity: &'static LinearVelocity,
    is_disabled: Has<RigidBodyDisabled>,
}

impl HolderItem<'_, '_> {
    /// The holder's velocity in world space. A seated walker has no plan.
    fn world_velocity(&self) -> Vec3 {
        match self.is_disabled {
            true => self.motion.world_velocity,
            false => self.plan.frame_velocity() + self.motion.velocity,
        }
    }
}

/// A held body.
#[derive(QueryData)]
struct Prop {
    colliders: Option<&'static RigidBodyColliders>,
    layers: Option<&'static CollisionLayers>,
    gravity: Option<&'static LocalGravity>,
    gravity_scale: Option<&'static GravityScale>,
    inertia: &'static ComputedAngularInertia,
    forces: AppliedForces,
}

/// What a hold does to its prop in one tick.
enum Pull {
    Accelerate { linear: Vec3, angular: Vec3, force: Vec3, ground: Option<SurfaceHit> },
    Teleport { position: Vec3, rotation: Quat, velocity: Vec3 },
    Drop,
}

/// All that decides a [`Pull`].
#[derive(SystemParam)]
pub(crate) struct HoldScene<'w, 's> {
    holders: Query<'w, 's, Holder>,
    props: Query<'w, 's, Prop>,
    shapes: Query<'w, 's, (&'static Collider, &'static ColliderTransform), Without<Sensor>>,
    bodies: Bodies<'w, 's>,
    solids: Solids<'w, 's>,
    walkers: WalkerQuery<'w, 's>,
    contacts: Res<'w, ContactGraph>,
}

impl HoldScene<'_, '_> {
    /// Where the centre of mass of the prop `entity` belongs, as the tick begins. A wall, a floor or a body too
    /// heavy to shove brings that point nearer, to no less than `min_fraction` of its distance.
    fn hold_point(
        &self,
        entity: Entity,
        prop: &PropItem,
        holder: &HolderItem,
        min_fraction: f32,
    ) -> Vec3 {
        let colliders = prop.colliders.into_iter().flat_map(RigidBodyColliders::iter);
        let bounds = self.shapes.iter_many(colliders);
        let bounds = bounds.map(|(shape, pose)| shape.aabb(pose.translation, pose.rotation));
        let half_size =
            bounds.reduce(ColliderAabb::merged).map_or(Vec3::ZERO, |it| 0.5 * it.size());

        let eye = holder.position.0 + holder.state.up() * holder.gaze.smoothed_height();
        let ahead = holder.settings.distance + half_size.max_element();
        let view = holder.aim.rotation();
        let Ok((direction, distance)) =
            Dir3::new_and_length(view * vec3(0.0, -holder.settings.below_sight, -ahead))
        else {
            return eye;
        };
        let (ray, margin) = (Ray3d::new(eye, direction), half_size.min_element());
        let filter = SolidsFilter::for_body(entity, prop.layers);
        let wall = self.solids.cast_ray_among(ray, distance + margin, &filter, |solid| {
            let other = self.bodies.get(solid.body).filter(|it| it.kind.is_dynamic());
            let is_firm = |body| self.walkers.is_firm(&body, solid.body);
            other.is_none()
                || Some(solid.body) == holder.state.carrier()
                || self.walkers.body(holder.entity).is_some_and(is_firm)
        });
        let free = wall.map_or(distance, |hit| hit.point.distance(eye) - margin);
        ray.get_point(free.max(min_fraction * distance))
    }

    /// Bends `error`, which leads from a prop to its place, along the surfaces that the prop touches.
    fn slide(&self, prop: &PropItem, holder: Entity, mut error: Vec3) -> Vec3 {
        for collider in prop.colliders.into_iter().flat_map(RigidBodyColliders::iter) {
            for pair in self.contacts.contact_pairs_with(collider) {
                let is_solid = pair.generates_constraints()
                    && ![pair.body1, pair.body2].contains(&Some(holder));
                let sign = if pair.collider1 == collider { 1.0 } else { -1.0 };
                for manifold in pair.manifolds.iter().filter(|_| is_solid && pair.is_touching()) {
                    let inward = sign * manifold.normal;
                    let along = error.reject_from_normalized(inward).length();
                    let allowed = (MAX_PRESS_FRACTION * along).max(MIN_PRESS_DEPTH);
                    error -= inward * (error.dot(inward) - allowed).max(0.0);
                }
            }
        }
        error
    }

    /// Decides what the hold on the prop `entity` does in a tick of `seconds`, and updates its `grip`.
    fn pull(&self, entity: Entity, holder: Entity, grip: &mut Grip, seconds: f32) -> Option<Pull> {
        let (body, prop) = (self.bodies.get(entity)?, self.props.get(entity).ok()?);
        let holder = self.holders.get(holder).ok()?;
        let settings = holder.settings;
        let rotation = (holder.aim.heading() * grip.rotation).normalize();
        if !holder.is_disabled && holder.plan.was_teleported() {
            let center = self.hold_point(entity, &prop, &holder, 0.0);
            let to_center = rotation * body.rotation.inverse() * (body.center - body.position);
            (grip.separation, grip.stuck_time) = (center.distance(holder.position.0), 0.0);
            let (position, velocity) = (center - to_center, holder.velocity.0);
            return Some(Pull::Teleport { position, rotation, velocity });
        }

        let error = self.hold_point(entity, &prop, &holder, MIN_DISTANCE_FRACTION) - body.center;
        let velocity = body.velocity - holder.world_velocity();
        let separation = body.center.distance(holder.position.0);
        let growth = separation - std::mem::replace(&mut grip.separation, separation);
        let is_stuck = error.length() > settings.stuck_distance
            && velocity.dot(error) < MIN_CLOSING_SPEED * error.length();
        grip.stuck_time = if is_stuck { grip.stuck_time + seconds } else { 0.0 };
        if grip.stuck_time > settings.stuck_time || growth > MAX_JUMP + velocity.length() * seconds
        {
            return Some(Pull::Drop);
        }

        let gravity = prop.gravity.map_or(Vec3::ZERO, |it| {
            it.gravity * gravity_factor(prop.gravity_scale) + it.carrier_acceleration
        });
        let servo = Servo {
            follow_time: settings.follow_time,
            max_speed: MAX_SPEED,
            max_acceleration: settings.max_force / body.mass,
        };
        let others = gravity + prop.forces.acceleration(body.mass);
        let linear =
            servo.acceleration(self.slide(&prop, holder.entity, error), velocity, others, seconds);
        let angular = turn_toward(rotation, &body, prop.inertia, settings, seconds);
        let (force, ground) = (linear * body.mass, holder.state.ground());
        (force + angular).is_finite().then_some(Pull::Accelerate { linear, angular, force, ground })
    }
}

/// The angular acceleration that turns `body` to `rotation`.
fn turn_toward(
    rotation: Quat,
    body: &BodyMotion,
    inertia: &ComputedAngularInertia,
    settings: &HoldSettings,
    seconds: f32,
) -> Vec3 {
    let tensor = inertia.inverse_tensor();
    let inverse_inertia = (tensor.m00 + tensor.m11 + tensor.m22) / 3.0;
    let servo = Servo {
        follow_time: settings.follow_time,
        max_speed: MAX_SPIN,
        max_acceleration: settings.max_force * LEVER * inverse_inertia,
    };
    let turn = rotation * body.rotation.inverse();
    let error = (turn * turn.w.signum()).normalize().to_scaled_axis();
    servo.acceleration(error, body.angular_velocity, Vec3::ZERO, seconds)
}

/// Applies each hold's force to its prop, and the opposite force to the holder's ground.
pub(crate) fn pull_held_props(
    mut holds: Query<(Entity, &mut HoldState)>,
    mut access: ParamSet<(
        HoldScene,
        Query<Forces>,
        Query<(&mut Position, &mut Rotation, &mut LinearVelocity, InterpolationReset)>,
        Query<&mut SleepTimer>,
    )>,
    step: Res<PhysicsStep>,
    events: Res<TickEvents>,
    mut commands: Commands,
) {
    for (prop, mut state) in &mut holds {
        let (holder, scene) = (state.holder, access.p0());
        let pull = state.grip.as_mut().and_then(|it| scene.pull(prop, holder, it, step.seconds));
        match pull {
            None => {}
            Some(Pull::Drop) => {
                state.grip = None;
                drop_prop(prop, holder, DropCause::Stuck, &events, &mut commands);
            }
            Some(Pull::Teleport { position, rotation, velocity }) => {
                if let Ok(mut body) = access.p2().get_mut(prop) {
                    (body.0.0, body.1.0, body.2.0) = (position, rotation, velocity);
                    body.3.reset();
                }
            }
            Some(Pull::Accelerate { linear, angular, force, ground }) => {
                // A force on a sleeping body would pile up until it woke.
                let is_loose = |it: BodyMotion| it.kind.is_dynamic() && !it.is_asleep;
                let ground = ground.filter(|it| scene.bodies.get(it.body).is_some_and(is_loose));
                let mut bodies = access.p1();
                if let Ok(mut forces) = bodies.get_mut(prop) {
                    forces.non_waking().apply_linear_acceleration(linear);
                    forces.non_waking().apply_angular_acceleration(angular);
                }
                if let Some(ground) = ground
                    && let Ok(mut forces) = bodies.get_mut(ground.body)
                {
                    forces.non_waking().apply_force_at_point(-force, ground.point);
                }
            }
        }
        // A prop that fell asleep in the hands would stay in the air when it is dropped.
        if let Some(mut timer) = access.p3().get_mut(prop).ok().filter(|_| state.grip.is_some()) {
            timer.0 = 0.0;
        }
    }
}
