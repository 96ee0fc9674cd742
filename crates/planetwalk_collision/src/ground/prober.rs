//! Ground probing: finds the ground near a model that its owner could walk onto.
//!
//! 1. Gather the colliders in an upright cylinder around the feet, once for all of the model's rays.
//! 2. Cast down through the owner's origin to find the ground that it stands on, and up to find a ceiling.
//! 3. For each probe, cast down from below that ceiling, and reject a hit that is too steep.
//! 4. Reject a hit that slopes and steps don't connect to the ground under the owner. If the two surfaces are more
//!    than a step apart, bisect the path between them until it shows either a cliff or continuous ground.
//!
//! The rays start from the model's level pose. If they started from the tilted pose, they would move with their own
//! result, and a model on a ridge would rock for ever.

use bevy::prelude::*;

use super::stance::{Stance, Support};
use crate::{
    CollisionCache, OccupiedLayers, QueryCylinder, RayBatch, Solid, SolidBatch, Solids, SurfaceHit,
};

/// Probe rays reach this many metres further up and down for each metre of horizontal distance from the owner. So
/// this is the steepest gradient (rise over run) that they are long enough for.
const MAX_GRADIENT: f32 = 1.75;
/// A surface is a wall, whatever the owner's slope limit, if the dot product of its normal and the up vector is below
/// this.
const MIN_GROUND_COSINE: f32 = 0.2;
/// Ground may be this many radians steeper than the slope limit, or than the ground under the owner.
const SLOPE_TOLERANCE: f32 = 0.03;
/// When a hit is more than a step above or below the owner's ground, the path to it is bisected up to this many
/// times, to tell a cliff from continuous ground.
const MAX_BISECTIONS: u8 = 4;
/// Where a path is bisected, as fractions of its length. The second is tried if the first finds no walkable ground,
/// because the exact middle may happen to be the steep nose of a stair.
const BISECTION_FRACTIONS: [f32; 2] = [0.5, 0.35];
/// The tolerance for the gap between a grounded character's feet and the ground under its centre, as a fraction of
/// its radius. It is added to the gap that a capsule naturally has on a slope.
const GROUND_GAP_TOLERANCE: f32 = 0.1;
/// Colliders are gathered in a cylinder that is this many times as large as the probes' reach, so that nearly all
/// rays stay inside it. A ray that leaves the cylinder still works, but costs more.
const GATHER_MARGIN: f32 = 1.06;
/// The upward ray that looks for a ceiling starts this fraction of the probe radius above the ground, so that it
/// doesn't hit the ground itself.
const CEILING_RAY_OFFSET: f32 = 0.05;
/// Probes start no higher than this fraction of a ceiling's height, so that they don't start inside it.
const CEILING_CLEARANCE: f32 = 0.95;

/// Tells the ground probes about characters and gravity, which this crate doesn't know.
pub trait GroundContext {
    /// Whether the rigid body is a character. Probes pass through characters, except one that the owner stands on.
    fn is_character(&self, body: Entity) -> bool;

    /// The up direction at a world position, for an owner whose dominant gravity field is `field`.
    fn up_at(&self, position: Vec3, field: Option<Entity>) -> Option<Dir3>;
}

/// Scratch space that is shared by all the models that one thread probes in turn.
pub struct ProbeBatch<'t, 'w, 's> {
    context: &'t dyn GroundContext,
    rays: RayBatch<'t, 'w, 's>,
}

impl<'t, 'w, 's> ProbeBatch<'t, 'w, 's> {
    /// Creates an empty batch. `occupied` summarises the bodies that are not characters.
    pub fn new(
        solids: &'t Solids<'w, 's>,
        context: &'t dyn GroundContext,
        occupied: &'t OccupiedLayers,
    ) -> Self {
        Self { context, rays: RayBatch::new(SolidBatch::new(solids, occupied)) }
    }
}

/// Whether a collider can be ground. Characters come and go, so only the one that the owner stands on counts.
fn is_ground(context: &dyn GroundContext, solid: &Solid, stance: &Stance) -> bool {
    solid.is_static
        || stance.support == Support::On(solid.body)
        || !context.is_character(solid.body)
}

/// One downward ray and its result, in world space.
#[derive(Clone, Copy, Debug)]
pub struct GroundProbe {
    /// Where the ray starts.
    pub from: Vec3,
    /// Where the ray ends if it hits nothing.
    pub to: Vec3,
    /// The ground that the ray found.
    pub hit: Option<SurfaceHit>,
}

/// The tangent plane of the ground at one point, in world space.
#[derive(Clone, Copy, Debug)]
pub struct GroundPlane {
    /// The point on the ground.
    pub point: Vec3,
    /// The ground's unit normal at that point.
    pub normal: Vec3,
}

impl From<SurfaceHit> for GroundPlane {
    fn from(hit: SurfaceHit) -> Self {
        Self { point: hit.point, normal: hit.normal }
    }
}

/// Casts the ground probes of one model.
pub struct GroundProber<'p, 't, 'w, 's> {
    context: &'p dyn GroundContext,
    rays: &'p RayBatch<'t, 'w, 's>,
    /// Where the model's owner stands.
    pub stance: Stance,
    /// The owner's up direction. Probes are cast in the opposite direction.
    pub up: Dir3,
    /// No probe starts more than this many metres above the feet.
    pub ceiling: f32,
    /// The cosine of the steepest slope that counts as walkable.
    min_cosine: f32,
    /// The probe through the owner's origin.
    pub centre: GroundProbe,
    /// The ground that the owner stands on, or a level plane through its feet if the centre probe didn't find that.
    pub base: GroundPlane,
    /// How many rays have been cast so far.
    pub ray_count: u32,
}

impl<'p, 't, 'w, 's> GroundProber<'p, 't, 'w, 's> {
    /// Finds the ground under the owner and the ceiling over it, for probes up to `probe_radius` metres from its feet.
    pub fn new(
        batch: &'p mut ProbeBatch<'t, 'w, 's>,
        cache: &mut CollisionCache,
        stance: Stance,
        probe_radius: f32,
    ) -> Self {
        let (up, feet) = ((stance.heading * Dir3::Y).fast_renormalize(), stance.feet);
        // Until the real ceiling is found, a character's ray starts at most one radius above its feet. That is inside
        // its collider, where space is known to be free. A ray from higher up might start above a roof.
        let character_size = stance.size.filter(|_| stance.support.is_character());
        let ceiling = character_size.map_or(f32::INFINITY, |size| size.x);
        cache.triangles.prefetch();
        let ProbeBatch { context, rays } = batch;
        let context = *context;
        let is_on_character = stance.support.body().is_some_and(|body| context.is_character(body));
        let filter = if is_on_character { stance.filter.exhaustive() } else { stance.filter };
        let radius = GATHER_MARGIN * probe_radius;
        let cylinder = QueryCylinder {
            center: feet,
            up,
            half_height: GATHER_MARGIN * stance.max_distance + MAX_GRADIENT * radius,
            radius,
        };
        rays.gather(filter, |solid: &Solid| is_ground(context, solid, &stance), cylinder, cache);
        let mut prober = Self {
            context,
            rays,
            stance,
            up,
            ceiling,
            min_cosine: MIN_GROUND_COSINE,
            centre: GroundProbe { from: feet, to: feet, hit: None },
            base: GroundPlane { point: feet, normal: *up },
            ray_count: 0,
        };
        prober.centre = prober.cast_down(Vec3::ZERO);
        if let Some(hit) = prober.centre.hit.filter(|hit| prober.supports_owner(hit)) {
            prober.base = hit.into();
        }
        let max_slope =
            stance.max_slope.max(ops::acos(prober.base.normal.dot(*up).min(1.0))) + SLOPE_TOLERANCE;
        prober.min_cosine = ops::cos(max_slope).max(MIN_GROUND_COSINE);
        prober.centre.hit = prober.centre.hit.filter(|hit| prober.is_reachable(hit));
        if probe_radius > 0.0 {
            let ray = Ray3d::new(prober.base.point + up * (CEILING_RAY_OFFSET * probe_radius), up);
            let roof = prober.cast_ray(ray, prober.vertical_range(probe_radius));
            prober.ceiling =
                roof.map_or(f32::INFINITY, |hit| CEILING_CLEARANCE * (hit.point - feet).dot(*up));
        }
        prober
    }

    /// Whether the hit under the owner's origin is what the owner stands on. It is not when a character stands on an
    /// edge, with lower ground under its centre.
    fn supports_owner(&self, hit: &SurfaceHit) -> bool {
        let (Support::On(_), Some(size)) = (self.stance.support, self.stance.size) else {
            return true;
        };
        // On a slope, the lowest point of a capsule is `radius * (1 / cos(slope) - 1)` above the ground.
        let gap = (self.stance.feet - hit.point).dot(*self.up);
        gap <= size.x * (hit.normal.dot(*self.up).recip() - 1.0 + GROUND_GAP_TOLERANCE)
    }

    /// Probes for ground that the owner could walk onto, at a horizontal world-space `offset` from its feet.
    pub fn probe(&mut self, offset: Vec3) -> GroundProbe {
        let probe = self.cast_down(offset);
        GroundProbe { hit: probe.hit.filter(|hit| self.is_reachable(hit)), ..probe }
    }

    /// Returns the first surface along a ray. It passes through characters, except one that the owner stands on.
    pub fn cast_ray(&mut self, ray: Ray3d, max_distance: f32) -> Option<SurfaceHit> {
        self.ray_count += 1;
        self.rays.cast(ray, max_distance, |solid| is_ground(self.context, solid, &self.stance))
    }

    /// Whether it is known without a cast that a ray would hit nothing if it started `height` metres above
    /// [`base`](Self::base), and ran parallel to that plane to any point within a horizontal `radius` of the feet.
    pub fn is_open_above(&self, height: f32, radius: f32) -> bool {
        let GroundPlane { point, normal } = self.base;
        self.rays.is_disc_clear(point + self.up * height, normal, radius)
    }

    /// Whether the surface is level enough for the owner to stand on.
    ///
    /// A surface that is too steep relative to the owner's up vector is tested again with the up vector at the
    /// surface itself. The two differ where gravity changes direction, as around the edge of a cube planet.
    pub fn is_walkable(&self, hit: &SurfaceHit) -> bool {
        let cosine = hit.normal.dot(*self.up);
        let up_at_hit = || {
            self.context.up_at(hit.point + hit.normal * self.stance.step_height, self.stance.field)
        };
        cosine >= self.min_cosine
            || cosine > MIN_GROUND_COSINE
                && up_at_hit().is_some_and(|up| hit.normal.dot(*up) >= self.min_cosine)
    }

    /// Whether the owner could walk from where it stands onto the surface.
    fn is_reachable(&mut self, hit: &SurfaceHit) -> bool {
        self.is_walkable(hit) && self.is_connected(self.base, (*hit).into(), MAX_BISECTIONS)
    }

    /// How far above or below the feet ground may be, at a horizontal `distance` from them.
    fn vertical_range(&self, distance: f32) -> f32 {
        self.stance.max_distance + MAX_GRADIENT * distance
    }

    /// Casts a ray down at `offset` from the feet. A ray that starts inside a collider or hits a wall is a miss.
    fn cast_down(&mut self, offset: Vec3) -> GroundProbe {
        let below = self.vertical_range(offset.length());
        let above = below.min(self.ceiling).max(0.0);
        let ray = Ray3d::new(self.stance.feet + offset + self.up * above, -self.up);
        let hit = self.cast_ray(ray, above + below);
        GroundProbe {
            from: ray.origin,
            to: ray.get_point(above + below),
            hit: hit.filter(|hit| {
                hit.point != ray.origin && hit.normal.dot(*self.up) > MIN_GROUND_COSINE
            }),
        }
    }

    /// Whether walkable slopes and steps lead from one point on the ground to the other.
    fn is_connected(&mut self, from: GroundPlane, to: GroundPlane, bisections: u8) -> bool {
        // The height of the step between the two points, as measured against the plane at each end.
        let [a, b] = [from.normal, to.normal]
            .map(|normal| (to.point - from.point).dot(normal) / normal.dot(*self.up));
        if a.abs().max(b.abs()) <= self.stance.step_height {
            return true;
        }
        if bisections == 0 {
            // Over a ridge or a valley, the two ends' planes disagree on which end is the higher. That is no cliff.
            return a * b <= 0.0 || a.abs().min(b.abs()) <= self.stance.step_height;
        }
        let between = BISECTION_FRACTIONS.into_iter().find_map(|fraction| {
            let offset = from.point.lerp(to.point, fraction) - self.stance.feet;
            let probe = self.cast_down(offset.reject_from_normalized(*self.up));
            probe.hit.filter(|hit| self.is_walkable(hit))
        });
        between.map(GroundPlane::from).is_some_and(|between| {
            self.is_connected(from, between, bisections - 1)
                && self.is_connected(between, to, bisections - 1)
        })
    }
}
