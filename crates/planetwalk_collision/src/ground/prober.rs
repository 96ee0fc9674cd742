//! Feels for the ground that an owner could walk onto.
//!
//! A place counts if it is not too steep, and slopes and steps lead there from under the owner. Where its plane
//! is more than a step from that ground, the way between the two is halved until it shows.
//!
//! The rays start from the level pose. Cast from the tilted one, they would move with their own
//! result, and rock a body on a ridge for ever.

use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{
    OccupiedLayers, QueryCylinder, RayBatch, Solid, Solids, SurfaceHit, TriangleCache,
};
use planetwalk_gravity::{GravitySampler, SamplePoint};
use planetwalk_movement::Walker;

use crate::{SlopeProbe, stance::Stance};

/// Probes allow for ground that rises or falls by this much for each metre from the middle.
const STEEPEST: f32 = 1.75;
/// A surface whose normal has less than this along up is a wall to anyone.
const WALL: f32 = 0.2;
/// Ground may be this many radians steeper than the limit, or than the ground under the owner.
const SLOPE_SLACK: f32 = 0.03;
/// How often the way to a doubtful hit is halved in search of a cliff.
const HALVINGS: u8 = 4;
/// A walker that stands may be this share of its radius further from the ground than its slope explains.
const SKIN: f32 = 0.1;
/// Nearly all rays stay within this many times the probes' own extent. Others cost more.
const WIDEST: f32 = 1.06;

/// What probes are cast against.
#[derive(SystemParam)]
pub struct Terrain<'w, 's> {
    solids: Solids<'w, 's>,
    gravity: GravitySampler<'w>,
    walkers: Query<'w, 's, (), With<Walker>>,
}

/// What all models that are probed in turn share.
pub struct ProbeKit<'t, 'w, 's> {
    terrain: &'t Terrain<'w, 's>,
    occupied: OccupiedLayers,
    near: RayBatch<'t, 'w, 's>,
}

impl<'w, 's> Terrain<'w, 's> {
    /// Makes a kit for each batch of a system's models.
    pub fn kits<'t>(&'t self, for_crowd: bool) -> impl Fn() -> ProbeKit<'t, 'w, 's> + Clone {
        let occupied =
            self.solids.layers_occupied_by(for_crowd, |body| !self.walkers.contains(body));
        move || ProbeKit { terrain: self, occupied, near: RayBatch::new(&self.solids) }
    }

    /// Other walkers are no ground, unless the owner stands on one.
    fn is_ground(&self, solid: &Solid, stance: &Stance) -> bool {
        solid.is_static
            || stance.walkers_ground == Some(Some(solid.body))
            || !self.walkers.contains(solid.body)
    }
}

/// A place on the ground, and its normal.
type Ground = (Vec3, Vec3);

/// Casts one model's rays.
pub struct Prober<'p, 't, 'w, 's> {
    terrain: &'p Terrain<'w, 's>,
    near: &'p RayBatch<'t, 'w, 's>,
    pub(crate) stance: Stance,
    pub(crate) up: Dir3,
    /// No ray starts higher above the feet than this.
    pub(crate) ceiling: f32,
    /// The least share of up in the normal of ground.
    flatness: f32,
    /// The ray under the owner's origin.
    pub middle: SlopeProbe,
    /// The ground that the owner stands on.
    pub base: Ground,
    pub(crate) rays: u32,
}

impl<'p, 't, 'w, 's> Prober<'p, 't, 'w, 's> {
    /// Finds the ground under the owner, and the roof over it, for probes up to `furthest` metres out.
    pub fn new(
        kit: &'p mut ProbeKit<'t, 'w, 's>,
        patch: &mut TriangleCache,
        stance: Stance,
        furthest: f32,
    ) -> Self {
        let (up, feet) = ((stance.heading * Dir3::Y).fast_renormalize(), stance.feet);
        let (middle, base) = (SlopeProbe { from: feet, to: feet, hit: None }, (feet, *up));
        // A walker's own body is free, and whatever is above that is a roof.
        let ceiling = stance.walkers_ground.and(stance.size).map_or(f32::INFINITY, |size| size.x);
        patch.prefetch();
        let ProbeKit { terrain, occupied, near } = kit;
        let is_on_walker =
            stance.walkers_ground.flatten().is_some_and(|it| terrain.walkers.contains(it));
        let filter = if is_on_walker { stance.filter } else { stance.filter.narrowed(occupied) };
        let radius = WIDEST * furthest;
        let column = QueryCylinder {
            middle: feet,
            up,
            half_height: WIDEST * stance.reach + STEEPEST * radius,
            radius,
        };
        let is_ground = |solid: &Solid| terrain.is_ground(solid, &stance);
        near.gather(filter, is_ground, column, patch);
        let mut prober =
            Self { terrain, near, stance, up, ceiling, flatness: WALL, middle, base, rays: 0 };
        prober.middle = prober.cast(Vec3::ZERO);
        if let Some(hit) = prober.middle.hit.filter(|hit| prober.holds_up_owner(hit)) {
            prober.base = (hit.point, hit.normal);
        }
        let steepest = stance.max_slope.max(prober.base.1.angle_between(*up)) + SLOPE_SLACK;
        prober.flatness = ops::cos(steepest).max(WALL);
        prober.middle.hit = prober.middle.hit.filter(|hit| prober.can_reach(hit));
        if furthest > 0.0 {
            let above = Ray3d::new(prober.base.0 + up * (0.05 * furthest), up);
            let roof = prober.cast_ray(above, prober.span(furthest));
            prober.ceiling = roof.map_or(f32::INFINITY, |it| 0.95 * (it.point - feet).dot(*up));
        }
        prober
    }

    /// A walker may stand on an edge, with lower ground under its middle.
    fn holds_up_owner(&self, hit: &SurfaceHit) -> bool {
        let (Some(Some(_)), Some(size)) = (self.stance.walkers_ground, self.stance.size) else {
            return true;
        };
        let gap = (self.stance.feet - hit.point).dot(*self.up);
        gap <= size.x * (hit.normal.dot(*self.up).recip() - 1.0 + SKIN)
    }

    /// The ground at `offset` from the feet.
    pub fn find(&mut self, offset: Vec3) -> SlopeProbe {
        let probe = self.cast(offset);
        SlopeProbe { hit: probe.hit.filter(|hit| self.can_reach(hit)), ..probe }
    }

    /// The first surface along a ray. Walkers come and go, so only the one that the owner stands on counts.
    pub fn cast_ray(&mut self, ray: Ray3d, reach: f32) -> Option<SurfaceHit> {
        self.rays += 1;
        self.near.cast(ray, reach, |solid| self.terrain.is_ground(solid, &self.stance))
    }

    /// Whether the owner could stand there. Round the edge of a cube planet, up turns with the ground.
    pub fn is_walkable(&self, hit: &SurfaceHit) -> bool {
        let flatness = hit.normal.dot(*self.up);
        let up_there = || {
            let place = SamplePoint::at(hit.point + hit.normal * self.stance.step_height);
            self.terrain.gravity.sample(place.with_previous(self.stance.field)).up()
        };
        flatness >= self.flatness
            || flatness > WALL && up_there().is_some_and(|up| hit.normal.dot(*up) >= self.flatness)
    }

    fn can_reach(&mut self, hit: &SurfaceHit) -> bool {
        self.is_walkable(hit) && self.connects(self.base, (hit.point, hit.normal), HALVINGS)
    }

    fn span(&self, distance: f32) -> f32 {
        self.stance.reach + STEEPEST * distance
    }

    fn cast(&mut self, offset: Vec3) -> SlopeProbe {
        let below = self.span(offset.length());
        let above = below.min(self.ceiling).max(0.0);
        let ray = Ray3d::new(self.stance.feet + offset + self.up * above, -self.up);
        let hit = self.cast_ray(ray, above + below);
        SlopeProbe {
            from: ray.origin,
            to: ray.get_point(above + below),
            hit: hit.filter(|hit| hit.point != ray.origin && hit.normal.dot(*self.up) > WALL),
        }
    }

    /// Whether slopes and steps lead from one place to the other.
    fn connects(&mut self, from: Ground, to: Ground, halvings: u8) -> bool {
        let [a, b] =
            [from.1, to.1].map(|normal| (to.0 - from.0).dot(normal) / normal.dot(*self.up));
        if a.abs().max(b.abs()) <= self.stance.step_height {
            return true;
        }
        if halvings == 0 {
            // Over a ridge or a valley, the two ends' planes disagree on which end is the higher.
            return a * b <= 0.0 || a.abs().min(b.abs()) <= self.stance.step_height;
        }
        // The middle may happen to be the steep nose of a stair.
        let between = [0.5, 0.35].into_iter().find_map(|share| {
            let offset = from.0.lerp(to.0, share) - self.stance.feet;
            self.cast(offset.reject_from_normalized(*self.up)).hit.filter(|it| self.is_walkable(it))
        });
        between.map(|hit| (hit.point, hit.normal)).is_some_and(|between| {
            self.connects(from, between, halvings - 1) && self.connects(between, to, halvings - 1)
        })
    }
}
