//! Gathers the convex parts around the capsule at one moment of the tick, and runs overlap tests and ray casts on them.
//!
//! The parts come from one broad-phase query with a margin. They are reused until the capsule leaves that margin or,
//! if any collider is moving, until the next substep.

use bevy::prelude::*;
use planetwalk_collision::{
    CacheAccess, CastHit, ClosestPoint, ConvexPart, QueryRegion, SurfaceHit, TriangleCache,
};
use smallvec::SmallVec;

use super::{
    body::MoverBody,
    collider_info::{ColliderInfo, Contact, Priority, Surroundings},
    tolerances::{GATHER_MARGIN_FRACTION, SAME_SIDE_COSINE, SKIN},
};

/// Parts are gathered within this multiple of the radius from the capsule's axis, because the ray that looks for a
/// tread behind an edge starts a little outside the capsule.
const TREAD_PROBE_RADIUS: f32 = 1.05;
/// [`closest_point_on`] searches within this multiple of the radius from the capsule's core.
const CLOSEST_POINT_RANGE: f32 = 2.5;

/// A move is expected to be up to this many times as long as its velocity suggests, because following a slope and
/// rotating to a new up both add a little.
const EXPECTED_DISTANCE_FACTOR: f32 = 1.25;

/// How far a capsule at `velocity` is likely to move in `seconds`, in metres.
#[inline]
pub(super) fn expected_distance(velocity: Vec3, seconds: f32) -> f32 {
    EXPECTED_DISTANCE_FACTOR * velocity.length() * seconds + 4.0 * SKIN
}

/// The cylinder that holds everything that the capsule can touch or step onto within `margin` of `offset`, and its
/// radius.
#[inline]
pub(super) fn gather_region(body: &MoverBody, offset: Vec3, margin: f32) -> (QueryRegion, f32) {
    let MoverBody { origin, up, tallest, .. } = *body;
    let center = offset + up * tallest.middle();
    let half_length = 0.5 * tallest.height - tallest.radius + body.ground_search_range();
    let radius = TREAD_PROBE_RADIUS * tallest.radius + 2.0 * SKIN + margin;
    let half_size = up.abs() * half_length + radius;
    (
        QueryRegion { origin, center, half_size, tube: Some((Dir3::new_unchecked(up), radius)) },
        radius,
    )
}

/// One convex part of a neighbouring collider, such as a box or a triangle.
pub(super) struct Obstacle<'a> {
    pub part: ConvexPart<'a>,
    /// The index of the part's collider in [`NearbyGeometry::neighbours`].
    pub neighbour: usize,
    priority: Priority,
    /// Metres added to the capsule's radius in tests against this part. See [`padding_against`].
    pub padding: f32,
    /// A lower bound on the part's distance from the capsule's axis, at the position where it was gathered.
    axis_distance: f32,
}

/// Buffers that all capsules reuse in turn, so that moving one doesn't allocate.
#[derive(Default)]
pub(crate) struct MoverScratch<'a> {
    neighbours: Vec<ColliderInfo<'a>>,
    obstacles: Vec<Obstacle<'a>>,
    /// The broad-phase results of a cast that may leave the gathered region.
    cast_candidates: Vec<ColliderInfo<'a>>,
}

/// The capsule's pose and the moment for which the obstacles were gathered.
#[derive(Clone, Copy)]
struct GatherPose {
    offset: Vec3,
    up: Vec3,
    tick_fraction: f32,
}

/// The collision geometry around one capsule.
pub(crate) struct NearbyGeometry<'m, 'a> {
    surroundings: &'m mut dyn Surroundings<'a>,
    scratch: &'m mut MoverScratch<'a>,
    triangle_cache: Option<&'m mut TriangleCache>,
    /// The length of the tick in seconds.
    pub(super) tick_seconds: f32,
    /// How much of the tick has passed, from 0 to 1. Moving colliders are posed for this moment.
    pub(super) tick_fraction: f32,
    /// The capsule's offset when its own move began, after any separation or escape.
    pub(super) start: Vec3,
    /// How far the capsule is likely to move in this tick, in metres. It limits the gather margin.
    pub(super) expected_distance: f32,
    /// Whether light bodies and walkers get [`Obstacle::padding`].
    uses_padding: bool,
    /// The capsule's up when the move began, once that is known.
    start_up: Option<Vec3>,
    /// The capsule passes through colliders with a lower priority than this.
    pub(super) min_priority: Priority,
    /// The sides of colliders that may overlap the capsule for the rest of this tick.
    pub(super) allowed_overlaps: SmallVec<[SurfaceHit; 2]>,
    gathered_at: Option<GatherPose>,
    /// Whether any gathered collider moves during the tick.
    has_moving_colliders: bool,
    /// An obstacle whose `axis_distance` exceeds this can't touch the capsule at its latest offset.
    max_axis_distance: f32,
    /// The index of the obstacle that is nearest to the capsule's axis, and so most likely the ground.
    likely_ground: usize,
}

impl<'m, 'a> NearbyGeometry<'m, 'a> {
    /// Creates the geometry for a move that lasts a tick of `tick_seconds`.
    #[inline]
    pub fn new(
        surroundings: &'m mut dyn Surroundings<'a>,
        scratch: &'m mut MoverScratch<'a>,
        triangle_cache: Option<&'m mut TriangleCache>,
        tick_seconds: f32,
    ) -> Self {
        Self {
            surroundings,
            scratch,
            triangle_cache,
            tick_seconds,
            tick_fraction: 0.0,
            start: Vec3::ZERO,
            expected_distance: f32::INFINITY,
            uses_padding: true,
            start_up: None,
            min_priority: Priority::Light,
            allowed_overlaps: SmallVec::new(),
            gathered_at: None,
            has_moving_colliders: false,
            max_axis_distance: 0.0,
            likely_ground: 0,
        }
    }

    /// Creates the geometry for a spatial query. Nothing else moves during a query, so light bodies and walkers get
    /// no padding, and the capsule keeps the same distance from every collider.
    pub fn for_query(
        surroundings: &'m mut dyn Surroundings<'a>,
        scratch: &'m mut MoverScratch<'a>,
    ) -> Self {
        Self { uses_padding: false, ..Self::new(surroundings, scratch, None, 1.0) }
    }

    /// Makes the next [`gather`](Self::gather) query the broad phase again.
    pub(super) fn invalidate(&mut self) {
        self.gathered_at = None;
    }

    /// The colliders that the latest gather found, including debris.
    pub(super) fn neighbours(&self) -> &[ColliderInfo<'a>] {
        &self.scratch.neighbours
    }

    pub(super) fn obstacle(&self, index: usize) -> &Obstacle<'a> {
        &self.scratch.obstacles[index]
    }

    /// Makes sure that the gathered obstacles include everything that the capsule can touch at `offset`.
    #[inline]
    pub(super) fn gather(&mut self, body: &MoverBody, offset: Vec3) {
        let MoverBody { up, tallest, .. } = *body;
        let margin = self.expected_distance.min(GATHER_MARGIN_FRACTION * tallest.radius);
        let distance = |old: Vec3, new: Vec3| if old == new { 0.0 } else { old.distance(new) };
        // How far any point of the capsule has moved since the last gather, if that gather is still valid.
        let moved = self
            .gathered_at
            .filter(|old| old.tick_fraction == self.tick_fraction || !self.has_moving_colliders)
            .map(|old| distance(old.offset, offset) + distance(old.up, up) * tallest.height)
            .filter(|moved| *moved <= margin);
        self.max_axis_distance = tallest.radius + 2.0 * SKIN + moved.unwrap_or(0.0);
        if moved.is_none() {
            self.rebuild(body, offset, margin);
        }
    }

    /// Queries the broad phase, and keeps the convex parts that are within a cylinder around the capsule's axis.
    fn rebuild(&mut self, body: &MoverBody, offset: Vec3, margin: f32) {
        let (up, tick_fraction) = (body.up, self.tick_fraction);
        self.gathered_at = Some(GatherPose { offset, up, tick_fraction });
        // An overlap that the capsule's own turn makes must not count as one that was there already.
        let start_up = *self.start_up.get_or_insert(up);
        let (region, radius) = gather_region(body, offset, margin);
        let horizontal_axes = up.any_orthonormal_pair().into();
        let MoverScratch { neighbours, obstacles, .. } = &mut *self.scratch;
        neighbours.clear();
        obstacles.clear();
        self.surroundings.find(region.center, region.half_size, neighbours);
        self.has_moving_colliders = neighbours.iter().any(|it| it.relative_motion.is_some());
        for (index, neighbour) in neighbours.iter().enumerate() {
            let priority = neighbour.priority;
            let padding = match priority {
                Priority::Debris => continue,
                Priority::Light | Priority::Walker if self.uses_padding => {
                    padding_against(&MoverBody { up: start_up, ..*body }, neighbour, self.start)
                }
                _ => 0.0,
            };
            let cache = self.triangle_cache.as_deref_mut().map(CacheAccess::Primary);
            let transform = neighbour.transform_at(tick_fraction);
            neighbour.solid.split(&region, transform, cache, &mut |part| {
                let axis_distance = part.least_distance_to_line(offset, horizontal_axes, radius);
                if axis_distance <= radius {
                    let nearest = obstacles.get(self.likely_ground);
                    if nearest.is_none_or(|nearest| axis_distance < nearest.axis_distance) {
                        self.likely_ground = obstacles.len();
                    }
                    obstacles.push(Obstacle {
                        part,
                        neighbour: index,
                        priority,
                        padding,
                        axis_distance,
                    });
                }
            });
        }
    }

    /// The obstacles that may touch the capsule at the offset last given to [`gather`](Self::gather), with their
    /// indices.
    pub(super) fn candidates(&self) -> impl Iterator<Item = (usize, &Obstacle<'a>)> {
        let all = self.scratch.obstacles.iter().enumerate();
        all.filter(|(_, obstacle)| self.is_candidate(obstacle))
    }

    /// Like [`candidates`](Self::candidates), but begins with the obstacle that is most likely the ground. An early
    /// hit shortens the ground casts against all the others.
    pub(super) fn candidates_ground_first(&self) -> impl Iterator<Item = (usize, &Obstacle<'a>)> {
        let obstacles = &self.scratch.obstacles;
        let swapped = |index| match index {
            0 => self.likely_ground,
            _ if index == self.likely_ground => 0,
            _ => index,
        };
        let all = (0..obstacles.len()).map(swapped).map(|index| (index, &obstacles[index]));
        all.filter(|(_, obstacle)| self.is_candidate(obstacle))
    }

    fn is_candidate(&self, obstacle: &Obstacle) -> bool {
        obstacle.axis_distance <= self.max_axis_distance && obstacle.priority >= self.min_priority
    }

    /// Whether the side of `collider` that faces along `normal` may overlap the capsule in this tick.
    pub(super) fn may_overlap(&self, collider: Entity, normal: Vec3) -> bool {
        self.allowed_overlaps
            .iter()
            .any(|side| side.collider == collider && side.normal.dot(normal) > SAME_SIDE_COSINE)
    }

    /// The deepest overlap of the capsule at `offset`, ignoring surfaces that were allowed to overlap the capsule.
    pub(super) fn deepest_overlap(&mut self, body: &MoverBody, offset: Vec3) -> Option<Contact> {
        self.find_deepest(body, offset, false)
    }

    /// The deepest overlap of the capsule at `offset` with a surface that was allowed to overlap the capsule. Only
    /// colliders that can push the capsule count: [`Priority::Heavy`] and above.
    pub(super) fn deepest_allowed_overlap(
        &mut self,
        body: &MoverBody,
        offset: Vec3,
    ) -> Option<Contact> {
        if self.allowed_overlaps.is_empty() { None } else { self.find_deepest(body, offset, true) }
    }

    /// The deepest overlap among the surfaces that were allowed to overlap the capsule if `is_allowed` is true, or else
    /// among the others.
    fn find_deepest(
        &mut self,
        body: &MoverBody,
        offset: Vec3,
        is_allowed: bool,
    ) -> Option<Contact> {
        self.gather(body, offset);
        let (mut max_depth, mut deepest) = (0.0_f32, None);
        for (index, Obstacle { part, priority, padding, .. }) in self.candidates() {
            if let Some((closest, depth)) = body.overlap_with(part, offset, *padding)
                && depth > max_depth
                && self.may_overlap(part.collider, closest.normal) == is_allowed
                && (!is_allowed || *priority >= Priority::Heavy)
            {
                (max_depth, deepest) = (depth, Some((index, closest)));
            }
        }
        deepest.map(|(index, it)| self.contact(index, it.point, it.normal, max_depth))
    }

    /// Builds the contact with the obstacle at index `obstacle`, including the collider's velocity at `point`.
    #[inline]
    pub(super) fn contact(
        &self,
        obstacle: usize,
        point: Vec3,
        normal: Vec3,
        depth: f32,
    ) -> Contact {
        let Obstacle { part, neighbour, .. } = self.obstacle(obstacle);
        let ColliderInfo { priority, relative_motion, twist, imparts_velocity, .. } =
            self.neighbours()[*neighbour];
        let displacement = relative_motion
            .map_or(Vec3::ZERO, |motion| motion.displacement_at(point, self.tick_fraction));
        let swept_velocity = displacement / self.tick_seconds;
        let velocity =
            twist.map_or(swept_velocity, |(linear, angular)| linear + angular.cross(point));
        Contact {
            surface: part.surface_at(point, normal),
            depth,
            priority,
            velocity,
            swept_velocity,
            imparts_velocity,
        }
    }

    /// The first hit of a ray on the gathered obstacles. The ray must stay right beside the capsule.
    pub(super) fn cast_short_ray(
        &self,
        start: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<CastHit> {
        let obstacles = self.scratch.obstacles.iter().filter(|it| it.priority >= self.min_priority);
        let hits = obstacles.filter_map(|it| it.part.cast_ray(start, direction, max_distance));
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// The first hit of a ray on the colliders that pass `filter`. This makes its own broad-phase query, so the ray
    /// may go anywhere.
    pub(super) fn cast_ray(
        &mut self,
        body: &MoverBody,
        start: Vec3,
        direction: Vec3,
        max_distance: f32,
        filter: impl Fn(&ColliderInfo) -> bool,
    ) -> Option<CastHit> {
        let region = QueryRegion::along(body.origin, start, direction * max_distance, SKIN);
        let candidates = &mut self.scratch.cast_candidates;
        candidates.clear();
        self.surroundings.find(region.center, region.half_size, candidates);
        let mut first: Option<CastHit> = None;
        for neighbour in
            candidates.iter().filter(|it| it.priority >= self.min_priority && filter(it))
        {
            let cache = self.triangle_cache.as_deref_mut().map(CacheAccess::Secondary);
            let transform = neighbour.transform_at(self.tick_fraction);
            neighbour.solid.split(&region, transform, cache, &mut |part| {
                let max_distance = first.map_or(max_distance, |first| first.distance);
                first = part.cast_ray(start, direction, max_distance).or(first);
            });
        }
        first
    }

    /// The furthest that the capsule moves relative to any collider that it may hit, if it moves by `displacement`
    /// from `offset` in this tick. This distance decides the number of substeps, so a fast move through empty space
    /// takes only one.
    pub(super) fn max_relative_distance(
        &mut self,
        body: &MoverBody,
        offset: Vec3,
        displacement: Vec3,
    ) -> f32 {
        self.gather(body, offset);
        if !self.has_moving_colliders && displacement.length() <= body.max_substep_length() {
            return displacement.length();
        }
        // Sweep a sphere that bounds the capsule and its ground search.
        let center = offset + body.up * body.tallest.middle();
        let radius = 0.5 * body.tallest.height + body.ground_search_range() + body.tallest.radius;
        let swept = QueryRegion::along(body.origin, center, displacement, radius);
        let candidates = &mut self.scratch.cast_candidates;
        candidates.clear();
        self.surroundings.find(swept.center, swept.half_size, candidates);
        let mut longest = displacement.length().min(body.max_substep_length());
        for neighbour in candidates.iter().filter(|it| it.priority >= self.min_priority) {
            // The sphere's path as seen from the collider, and the extra distance that the collider's rotation adds.
            let (from, path, rotation_distance) =
                neighbour.relative_motion.map_or((center, displacement, 0.0), |motion| {
                    let from = Vec3::from(motion.before.inverse_transform_point(center));
                    let to =
                        Vec3::from(motion.after.inverse_transform_point(center + displacement));
                    let rotation = motion.after.rotation * motion.before.rotation.inverse();
                    (from, to - from, 2.0 * rotation.xyz().length() * radius)
                });
            let (direction, length) = path.normalize_and_length();
            let distance = length + rotation_distance;
            if distance > longest {
                let region = QueryRegion::along(body.origin, from, path, radius);
                neighbour.solid.for_each_part(&region, |part| {
                    if distance > longest
                        && (part.nearest(from, direction).distance <= radius
                            || part.cast_sphere(from, radius, direction, length).is_some())
                    {
                        longest = distance;
                    }
                });
            }
        }
        longest
    }
}

/// The point on `neighbour` that is closest to the core of the capsule at `offset`, when `tick_fraction` of the tick
/// has passed. Returns `None` if no part of the collider is near.
pub(super) fn closest_point_on(
    body: &MoverBody,
    neighbour: &ColliderInfo,
    offset: Vec3,
    tick_fraction: f32,
) -> Option<ClosestPoint> {
    let MoverBody { origin, up, capsule, .. } = *body;
    let core = up * (capsule.top() - capsule.bottom());
    let range = CLOSEST_POINT_RANGE * capsule.radius;
    let region = QueryRegion::along(origin, offset + up * capsule.bottom(), core, range);
    let mut closest: Option<ClosestPoint> = None;
    neighbour.solid.split(&region, neighbour.transform_at(tick_fraction), None, &mut |part| {
        let new = body.closest_point(&part, offset);
        closest = closest.filter(|old| old.distance <= new.distance).or(Some(new));
    });
    closest
}

/// How many metres to add to the capsule's radius against a light body or another walker, when the move begins at
/// `start`.
///
/// Neither may push the capsule. So if one already overlaps it, the padding is negative and allows that overlap to
/// stay. A collider that the capsule can stand on gets no padding.
fn padding_against(body: &MoverBody, neighbour: &ColliderInfo, start: Vec3) -> f32 {
    let Some(closest) = closest_point_on(body, neighbour, start, 0.0) else {
        return 0.0;
    };
    let gap = closest.distance - body.capsule.radius - SKIN;
    match neighbour.priority {
        _ if body.is_walkable(closest.normal) => 0.0,
        // Each of two walkers may use half the gap between them. So they can't both move into the same space, and it
        // doesn't matter which moves first.
        Priority::Walker if gap > 0.0 => {
            (0.5 * gap).min(GATHER_MARGIN_FRACTION * body.capsule.radius)
        }
        _ => gap.min(0.0),
    }
}
