//! Probes the ground under each model, and turns the hits into a smoothed tilt.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    prelude::*,
};
use planetwalk_collision::{
    CollisionCache, SurfaceHit,
    avian_compat::ColliderActivated,
    ground::{GroundProber, ProbeBatch, Stance, Support},
};
use planetwalk_core::{
    PhysicsStep,
    math::{angle_of, lag_after},
};
use planetwalk_gravity::LocalGravity;
use planetwalk_movement::model::{
    GroundAlignment, InterpolatedTilt, ModelOwners, StanceHistory, Terrain, TickSpan,
};
use smallvec::SmallVec;

use crate::{
    SlopeAlign, SlopeFit, SlopeProbe,
    airborne::Airborne,
    plane_fit,
    state::{FitState, GroundCollider, Smoothing},
    wall_avoidance::{WallRays, apply_avoidance, avoid_walls},
};

/// A character that has moved less than this since its probes were cast, in metres and in radians, is at rest.
const REST_TOLERANCE: f32 = 2e-4;

/// The poses of all enabled colliders.
type ColliderPoses<'w, 's> = Query<
    'w,
    's,
    (&'static Position, &'static Rotation),
    (With<Collider>, Without<ColliderDisabled>),
>;

/// Matches a collider that has changed or been activated, and so may have become the ground under a resting model.
/// Bodies that are affected by gravity are left out.
type ChangedGround =
    (Or<(Changed<Collider>, Changed<CollisionLayers>, ColliderActivated)>, Without<LocalGravity>);

/// The components of a slope-aligned model.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct AlignedModel {
    entity: Entity,
    settings: Ref<'static, SlopeAlign>,
    fit: &'static mut SlopeFit,
    alignment: &'static mut GroundAlignment,
    cache: &'static mut CollisionCache,
}

/// Updates the [`SlopeFit`] and the [`GroundAlignment`] of each model.
///
/// With `ON_TICKS` this system handles the models on rigid bodies, once per tick, so that their tilt is the same at any
/// frame rate. Without it, it handles the other models once per frame, since a game may move those in any frame.
pub(crate) fn fit_slopes<const ON_TICKS: bool>(
    mut models: Query<AlignedModel>,
    owners: ModelOwners,
    terrain: Terrain,
    colliders: ColliderPoses,
    changed_ground: Query<(), ChangedGround>,
    time: Res<Time>,
    step: Res<PhysicsStep>,
    mut ground_changed_last_run: Local<bool>,
) {
    // Treat the ground as changed in this run of the system and in the next, because avian may not position a new
    // collider until its next step.
    let changed_now = !changed_ground.is_empty();
    let ground_changed =
        std::mem::replace(&mut *ground_changed_last_run, changed_now) || changed_now;
    let seconds = if ON_TICKS { step.seconds } else { time.delta_secs() };
    terrain.for_each_model(&mut models, |batch, model| {
        let AlignedModelItem { entity, settings, fit, mut alignment, mut cache } = model;
        let owner = owners.owner_of(entity);
        if owner.is_rigid_body != ON_TICKS {
            return;
        }
        let fit = fit.into_inner();
        let history = StanceHistory {
            field: fit.state.as_ref().and_then(|state| state.stance.field),
            ground: fit.probes.iter().find_map(|probe| Some(probe.hit?.body)),
        };
        let Some(stance) =
            owners.stance(entity, owner.entity, &settings.stance_settings(), history)
        else {
            return;
        };

        // Reuse the last result if nothing has changed, and otherwise cast the probes.
        let mut previous = fit.state.take();
        let previous_smoothing = previous.as_ref().map(|state| state.smoothing);
        let is_reusable = |previous: &mut FitState| {
            !settings.is_changed() && !ground_changed && previous.is_at_rest(&stance, &colliders)
        };
        fit.rays = 0;
        let mut state = previous.take_if(is_reusable).unwrap_or_else(|| {
            let last_turn = previous_smoothing.map_or(0.0, |it| it.avoidance_target.z);
            let (mut state, centre_hit) =
                fit.cast_probes(batch, &mut cache, &settings, stance, last_turn);
            let hits = centre_hit.into_iter().chain(fit.probes.iter().filter_map(|it| it.hit));
            state.record_ground(hits, &colliders);
            if let Some(previous) = previous.filter(|_| !stance.support.is_character()) {
                state.airborne = previous
                    .next_airborne(&stance, centre_hit, &colliders, seconds)
                    .filter(|_| settings.weight > 0.0);
            }
            // An airborne model rises with its character. If it were lowered toward the ground, the smoothing would
            // leave it inside the ground on landing.
            if state.airborne.is_some() || stance.support == Support::Airborne {
                let lift = &mut state.smoothing.tilt_target.z;
                *lift = lift.max(0.0);
            }
            state
        });

        let smoothing = &mut state.smoothing;
        if let Some(previous) = previous_smoothing {
            smoothing.advance_from(&previous, settings.smoothing_time, seconds);
        }
        [fit.pitch, fit.roll, fit.lift, fit.weight] =
            (smoothing.tilt_target + smoothing.tilt_lag).to_array();
        [fit.slide.x, fit.slide.y, fit.turn] =
            (smoothing.avoidance_target + smoothing.avoidance_lag).to_array();
        fit.state = Some(state);

        // If the model has moved to another character, the old tilt is in the wrong axes, so don't interpolate from it.
        let current = fit.tilt_in_owner_space(&stance);
        let last_tilt = alignment.tilt.filter(|tilt| tilt.owner == owner.entity);
        alignment.pitch = fit.pitch;
        alignment.tilt = Some(InterpolatedTilt {
            owner: owner.entity,
            previous: last_tilt.map_or(current, |tilt| tilt.current),
            current,
            tick: ON_TICKS.then(|| TickSpan { start: time.elapsed(), length: time.delta() }),
        });
    });
}

/// Drops a model's cached result when it is disabled. Its settings and its ground may change while no system sees it.
pub(crate) fn reset_when_disabled(
    disabled: On<Add, Disabled>,
    mut fits: Query<&mut SlopeFit, Allow<Disabled>>,
) {
    if let Ok(mut fit) = fits.get_mut(disabled.entity) {
        fit.state = None;
    }
}

impl FitState {
    /// Whether the character still stands where this state's probes were cast, on ground that hasn't moved.
    fn is_at_rest(&self, stance: &Stance, colliders: &ColliderPoses) -> bool {
        let is_unmoved = |ground: &GroundCollider| {
            let old_pose = (&ground.position, &ground.rotation);
            colliders.get(ground.entity).is_ok_and(|pose| pose == old_pose)
        };
        !self.ground.is_empty()
            && self.stance.feet.distance(stance.feet) < REST_TOLERANCE
            && angle_of(self.stance.heading * stance.heading.inverse()) < REST_TOLERANCE
            && self.airborne.is_none()
            && self.stance.probes_like(stance)
            && self.ground.iter().all(is_unmoved)
    }

    /// Remembers the current pose of each collider that was hit.
    fn record_ground(&mut self, hits: impl Iterator<Item = SurfaceHit>, colliders: &ColliderPoses) {
        for SurfaceHit { collider: entity, .. } in hits {
            if self.ground.iter().any(|known| known.entity == entity) {
                continue;
            }
            let ground = colliders.get(entity).map(|(&position, &rotation)| GroundCollider {
                entity,
                position,
                rotation,
            });
            self.ground.extend(ground.ok());
        }
    }

    /// Decides whether a character that is not a walker is airborne, from how it has moved relative to the ground in
    /// the `seconds` between this state and the new `stance`.
    fn next_airborne(
        &self,
        stance: &Stance,
        centre_hit: Option<SurfaceHit>,
        colliders: &ColliderPoses,
        seconds: f32,
    ) -> Option<Airborne> {
        // Where the feet would be if they had only moved with the ground.
        let carried_feet = self.ground.first().and_then(|old| {
            let (position, rotation) = colliders.get(old.entity).ok()?;
            let offset = self.stance.feet - old.position.0;
            Some(position.0 + rotation.0 * old.rotation.0.inverse() * offset)
        });
        let displacement = stance.feet - carried_feet.unwrap_or(stance.feet);
        // Climbing a slope moves the character along the up vector, and moving horizontally above a slope moves it
        // along the slope's normal. A take-off moves it along both, so use the smaller of the two components.
        let along_up = displacement.dot(stance.upright * Vec3::Y);
        let along_normal = displacement.dot(centre_hit.map_or(Vec3::ZERO, |hit| hit.normal));
        let rise = if along_up.abs() < along_normal.abs() { along_up } else { along_normal };
        let height = centre_hit.map(|hit| (stance.feet - hit.point).dot(hit.normal));
        Airborne::update(self.airborne, height, rise, seconds)
    }
}

impl Smoothing {
    /// Advances the smoothing by `seconds`: updates how far each value lags behind its target, assuming that the
    /// targets have moved at a steady rate from those of `previous`.
    fn advance_from(&mut self, previous: &Self, smoothing_time: f32, seconds: f32) {
        let tilt_change = self.tilt_target - previous.tilt_target;
        let avoidance_change = self.avoidance_target - previous.avoidance_target;
        self.tilt_lag = lag_after(previous.tilt_lag, tilt_change, smoothing_time, seconds);
        self.avoidance_lag =
            lag_after(previous.avoidance_lag, avoidance_change, smoothing_time, seconds);
    }
}

impl SlopeFit {
    /// Casts the model's rays. Returns a state with the new targets, and the hit under the character's origin.
    fn cast_probes(
        &mut self,
        batch: &mut ProbeBatch,
        cache: &mut CollisionCache,
        settings: &SlopeAlign,
        stance: Stance,
        last_turn: f32,
    ) -> (FitState, Option<SurfaceHit>) {
        self.probes.clear();
        self.normal = None;
        let (mut state, points) = (FitState::level(stance), settings.probes.points());
        let radius = points.iter().map(|it| (it * stance.scale).length()).reduce(f32::max);
        let Some(radius) = radius.filter(|_| settings.weight > 0.0) else {
            return (state, None);
        };
        let wall_rays = WallRays::new(&settings.probes, &stance, radius);
        let mut prober = GroundProber::new(batch, cache, stance, wall_rays.reach());
        let centre = prober.centre;
        let avoidance = avoid_walls(&mut prober, &settings.probes, wall_rays, last_turn);
        let moved = apply_avoidance(stance, avoidance);
        self.probes.extend(points.iter().map(|point| {
            let offset = moved.feet - stance.feet + moved.world_offset(point * stance.scale);
            SlopeProbe::new(if offset == Vec3::ZERO { centre } else { prober.probe(offset) })
        }));
        self.rays = prober.ray_count;
        state.smoothing.tilt_target =
            self.fit_plane(settings, &moved, centre.hit) * settings.weight;
        state.smoothing.avoidance_target = avoidance * settings.weight;
        (state, centre.hit)
    }

    /// Fits a plane through the probes' hits, stores its normal, and returns the target pitch, roll, lift and weight.
    fn fit_plane(
        &mut self,
        settings: &SlopeAlign,
        stance: &Stance,
        centre_hit: Option<SurfaceHit>,
    ) -> Vec4 {
        let mut hits: SmallVec<[SurfaceHit; 8]> =
            self.probes.iter().filter_map(|probe| probe.hit).collect();
        // With at least half of its probes over a drop, the model also rests on the ground under its centre.
        let is_overhanging = 2 * hits.len() <= self.probes.len();
        hits.extend(centre_hit.filter(|_| is_overhanging));
        if hits.is_empty() || (is_overhanging && centre_hit.is_none()) {
            return Vec4::ZERO;
        }
        let to_level = Mat3::from_quat(stance.heading.inverse());
        let points: SmallVec<[Vec3; 8]> =
            hits.iter().map(|hit| to_level * (hit.point - stance.feet)).collect();
        let prior = to_level * hits.iter().map(|hit| hit.normal).sum::<Vec3>();
        let normal = plane_fit::fit_normal(&points, prior);
        self.normal = Some(stance.heading * normal);

        let limits = vec2(settings.max_pitch, settings.max_roll);
        let angles = plane_fit::pitch_and_roll(normal).clamp(-limits, limits);
        let lift = plane_fit::height_at_origin(&points, normal);
        vec4(angles.x, angles.y, lift, 1.0)
    }

    /// Combines the smoothed values into one rigid transform along the character's axes, which pivots about the feet.
    fn tilt_in_owner_space(&self, stance: &Stance) -> Isometry3d {
        let to_owner = stance.rotation.inverse();
        // Undo the character's own lean first. Otherwise a box that already lies on a slope would be tilted twice.
        let levelling = if stance.upright == stance.rotation {
            Quat::IDENTITY
        } else {
            Quat::IDENTITY.slerp(to_owner * stance.upright, self.weight)
        };
        let heading = to_owner * stance.heading;
        let tilt = Quat::from_rotation_y(self.turn)
            * plane_fit::tilt_rotation(vec2(self.pitch, self.roll));
        let tilt = heading * tilt * heading.inverse();
        let rotation = (tilt * levelling).normalize();
        let feet = levelling * Vec3::Y * (self.lift - stance.feet_depth)
            + to_owner * stance.world_offset(self.slide);
        Isometry3d::new(feet + rotation * Vec3::Y * stance.feet_depth, rotation)
    }
}
