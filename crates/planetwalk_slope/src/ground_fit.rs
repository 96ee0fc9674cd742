//! Turns what the probes found into an eased tilt.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_collision::{SurfaceHit, TriangleCache, avian_compat::ColliderActivated};
use planetwalk_core::{
    PhysicsStep, is_large_query,
    math::{angle_of, lag_after},
    par_for_each,
};
use planetwalk_gravity::LocalGravity;
use smallvec::SmallVec;

use crate::{
    SlopeAlign, SlopeFit,
    clearing::find_clearing,
    fit::{Memory, Shown},
    hop::Hop,
    owner::Owners,
    plane,
    probe::{ProbeKit, Prober, Terrain},
    stance::Stance,
};

/// An owner that has moved less than this, in metres and in radians, is at rest.
const STILL: f32 = 2e-4;

/// Models on rigid bodies are fitted `ON_TICKS`, which makes them the same at any frame rate. The
/// others may be moved in any frame, and are fitted in each.
pub(crate) fn fit_slopes<const ON_TICKS: bool>(
    mut models: Query<(Entity, Ref<SlopeAlign>, &mut SlopeFit, &mut TriangleCache)>,
    owners: Owners,
    terrain: Terrain,
    colliders: Query<(&Position, &Rotation), (With<Collider>, Without<ColliderDisabled>)>,
    new_ground: Query<
        (),
        (
            Or<(Changed<Collider>, Changed<CollisionLayers>, ColliderActivated)>,
            Without<LocalGravity>,
        ),
    >,
    time: Res<Time>,
    step: Res<PhysicsStep>,
    mut was_ground_new: Local<bool>,
) {
    // Avian may place a new collider only in its next step.
    let is_ground_new = std::mem::replace(&mut *was_ground_new, !new_ground.is_empty());
    let is_ground_new = is_ground_new || *was_ground_new;
    let seconds = if ON_TICKS { step.seconds } else { time.delta_secs() };
    let kits = terrain.kits(is_large_query(&mut models));
    par_for_each(&mut models, kits, |kit, (model, settings, fit, mut patch)| {
        let (owner, is_body) = owners.of(model);
        if is_body != ON_TICKS {
            return;
        }
        let fit = fit.into_inner();
        let last_field = fit.memory.as_ref().and_then(|memory| memory.stance.field);
        let last_ground = fit.probes.iter().find_map(|probe| Some(probe.hit?.body));
        let Some(stance) = owners.stance(model, owner, &settings, (last_field, last_ground)) else {
            return;
        };
        let is_unmoved = |(collider, position, rotation): &(Entity, Position, Rotation)| {
            colliders.get(*collider).is_ok_and(|pose| pose == (position, rotation))
        };
        let mut old = fit.memory.take();
        let is_current = |old: &mut Memory| {
            !settings.is_changed()
                && !is_ground_new
                && !old.ground.is_empty()
                && old.stance.feet.distance(stance.feet) < STILL
                && angle_of(old.stance.heading * stance.heading.inverse()) < STILL
                && old.hop.is_none()
                && old.stance.is_like(&stance)
                && old.ground.iter().all(is_unmoved)
        };
        let eased = old.as_ref().map(|it| (it.target, it.trail, it.clearing, it.clearing_trail));
        fit.rays = 0;
        let mut memory = old.take_if(is_current).unwrap_or_else(|| {
            let last_turn = old.as_ref().map_or(0.0, |old| old.clearing.z);
            let (mut memory, middle) = fit.probe(kit, &mut patch, &settings, stance, last_turn);
            for hit in middle.into_iter().chain(fit.probes.iter().filter_map(|it| it.hit)) {
                let pose = colliders.get(hit.collider).map(|pose| (hit.collider, *pose.0, *pose.1));
                memory.ground.extend(pose.ok().filter(|pose| !memory.ground.contains(pose)));
            }
            if let Some(old) = old.filter(|_| stance.walkers_ground.is_none()) {
                let left = old.ground.first().and_then(|(ground, position, rotation)| {
                    let (now, turned) = colliders.get(*ground).ok()?;
                    Some(now.0 + turned.0 * rotation.0.inverse() * (old.stance.feet - position.0))
                });
                let moved = stance.feet - left.unwrap_or(stance.feet);
                // Neither climbing a slope nor keeping level over one is a hop.
                let ways = [stance.upright * Vec3::Y, middle.map_or(Vec3::ZERO, |it| it.normal)];
                let [a, b] = ways.map(|way| moved.dot(way));
                let rise = if a.abs() < b.abs() { a } else { b };
                let gap = middle.map(|hit| (stance.feet - hit.point).dot(hit.normal));
                memory.hop =
                    Hop::after(old.hop, gap, rise, seconds).filter(|_| settings.weight > 0.0);
            }
            // In the air it goes with its owner. Let down to the ground, it would land inside that.
            if memory.hop.is_some() || stance.walkers_ground == Some(None) {
                memory.target.z = memory.target.z.max(0.0);
            }
            memory
        });
        if let Some((target, trail, clearing, clearing_trail)) = eased {
            let smoothing = settings.smoothing_time;
            memory.trail = lag_after(trail, memory.target - target, smoothing, seconds);
            memory.clearing_trail =
                lag_after(clearing_trail, memory.clearing - clearing, smoothing, seconds);
        }
        [fit.pitch, fit.roll, fit.lift, fit.weight] = (memory.target + memory.trail).to_array();
        [fit.slide.x, fit.slide.y, fit.turn] = (memory.clearing + memory.clearing_trail).to_array();
        fit.memory = Some(memory);

        let now = fit.move_for(&stance);
        let before = fit.shown.as_ref().filter(|shown| shown.owner == owner);
        fit.shown = Some(Shown {
            owner,
            moves: [before.map_or(now, |shown| shown.moves[1]), now],
            tick: ON_TICKS.then(|| (time.elapsed(), time.delta())),
        });
    });
}

/// Its settings and its ground may change while no system sees it.
pub(crate) fn forget_ground(
    disabled: On<Add, Disabled>,
    mut fits: Query<&mut SlopeFit, Allow<Disabled>>,
) {
    if let Ok(mut fit) = fits.get_mut(disabled.entity) {
        fit.memory = None;
    }
}

impl SlopeFit {
    /// Returns what to tend to, and the ground under the owner's middle.
    fn probe(
        &mut self,
        kit: &mut ProbeKit,
        patch: &mut TriangleCache,
        settings: &SlopeAlign,
        stance: Stance,
        last_turn: f32,
    ) -> (Memory, Option<SurfaceHit>) {
        self.probes.clear();
        self.normal = None;
        let (mut memory, places) = (Memory::level(stance), settings.probes.places());
        let furthest = places.iter().map(|it| (it * stance.scale).length()).reduce(f32::max);
        let Some(furthest) = furthest.filter(|_| settings.weight > 0.0) else {
            return (memory, None);
        };
        let mut prober = Prober::new(kit, patch, stance, furthest);
        let middle = prober.middle;
        let clearing = find_clearing(&mut prober, &settings.probes, last_turn);
        let cleared = stance.cleared(clearing);
        self.probes.extend(places.iter().map(|place| {
            match cleared.feet - stance.feet + cleared.offset(place * stance.scale) {
                Vec3::ZERO => middle,
                offset => prober.find(offset),
            }
        }));
        self.rays = prober.rays;
        memory.target = self.fit_plane(settings, &cleared, middle.hit) * settings.weight;
        memory.clearing = clearing * settings.weight;
        (memory, middle.hit)
    }

    /// The pitch, roll, lift and weight that the probes' hits ask for.
    fn fit_plane(
        &mut self,
        settings: &SlopeAlign,
        stance: &Stance,
        middle: Option<SurfaceHit>,
    ) -> Vec4 {
        let mut hits: SmallVec<[SurfaceHit; 8]> =
            self.probes.iter().filter_map(|probe| probe.hit).collect();
        // With half its feet over a drop, it rests on its middle too.
        let is_hanging = 2 * hits.len() <= self.probes.len();
        hits.extend(middle.filter(|_| is_hanging));
        if hits.is_empty() || (is_hanging && middle.is_none()) {
            return Vec4::ZERO;
        }
        let to_level = stance.heading.inverse();
        let points: SmallVec<[Vec3; 8]> =
            hits.iter().map(|hit| to_level * (hit.point - stance.feet)).collect();
        let prior = to_level * hits.iter().map(|hit| hit.normal).sum::<Vec3>();
        let normal = plane::fit_normal(&points, prior);
        self.normal = Some(stance.heading * normal);

        let limits = vec2(settings.max_pitch, settings.max_roll);
        let angles = plane::angles(normal).clamp(-limits, limits);
        let lift = plane::height(&points, normal);
        vec4(angles.x, angles.y, lift, 1.0)
    }

    fn move_for(&self, stance: &Stance) -> Isometry3d {
        let to_owner = stance.rotation.inverse();
        // An owner that leans by itself, as a box on a slope does, must not be tilted twice.
        let levelling = Quat::IDENTITY.slerp(to_owner * stance.upright, self.weight);
        let heading = to_owner * stance.heading;
        let tilt = Quat::from_rotation_y(self.turn) * plane::rotation(vec2(self.pitch, self.roll));
        let tilt = heading * tilt * heading.inverse();
        let rotation = (tilt * levelling).normalize();
        let feet = levelling * Vec3::Y * (self.lift - stance.feet_depth)
            + to_owner * stance.offset(self.slide);
        Isometry3d::new(feet + rotation * Vec3::Y * stance.feet_depth, rotation)
    }
}
