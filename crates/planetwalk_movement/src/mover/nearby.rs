//! The convex parts near the capsule, at one moment of the tick.

use bevy::prelude::*;
use planetwalk_collision::{
    CacheAccess, CastHit, ClosestPoint, ConvexPart, QueryRegion, SurfaceHit, TriangleCache,
};
use smallvec::SmallVec;

use super::{
    body::{Body, SKIN},
    neighbour::{Contact, Neighbour, Rank, Surroundings},
};

/// Parts are gathered further out than they are needed, by at most this share of the radius, so that one
/// search serves a whole tick's walk. Two walkers share a gap of up to twice that.
const SLACK: f32 = 0.6;
/// Contacts with one collider whose normals agree by this cosine are on the same side of it.
const SAME_SIDE: f32 = 0.5;

pub(super) struct Obstacle<'a> {
    pub part: ConvexPart<'a>,
    pub neighbour: usize,
    rank: Rank,
    /// Added to the capsule's radius against this part.
    pub padding: f32,
    /// How near it is at least to the axis of the capsule as that was gathered for.
    aside: f32,
}

/// One value serves all capsules in turn, so that none of them allocates.
#[derive(Default)]
pub(crate) struct Scratch<'a> {
    neighbours: Vec<Neighbour<'a>>,
    obstacles: Vec<Obstacle<'a>>,
    further: Vec<Neighbour<'a>>,
}

pub(crate) struct Nearby<'m, 'a> {
    surroundings: &'m mut dyn Surroundings<'a>,
    scratch: &'m mut Scratch<'a>,
    patch: Option<&'m mut TriangleCache>,
    /// The length of the tick, and the share of it that has passed.
    pub(super) seconds: f32,
    pub(super) time: f32,
    /// Where the capsule was when its own move began.
    pub(super) start: Vec3,
    /// How far it is likely to get from there.
    pub(super) likely_way: f32,
    pads: bool,
    /// Neighbours below this rank are passed through.
    pub(super) lowest: Rank,
    /// The sides of colliders that have given up their claim in this tick.
    pub(super) waived: SmallVec<[SurfaceHit; 2]>,
    /// The capsule's offset and up, and the time, when the obstacles were gathered.
    gathered_at: Option<(Vec3, Vec3, f32)>,
    pub(super) has_motion: bool,
    /// How far from that axis an obstacle can touch the capsule at its latest offset.
    reach: f32,
    /// The obstacle that is nearest to that axis, and so most likely the ground.
    central: usize,
}

impl<'m, 'a> Nearby<'m, 'a> {
    #[inline]
    pub fn new(
        surroundings: &'m mut dyn Surroundings<'a>,
        scratch: &'m mut Scratch<'a>,
        patch: Option<&'m mut TriangleCache>,
        seconds: f32,
    ) -> Self {
        Self {
            surroundings,
            scratch,
            patch,
            seconds,
            time: 0.0,
            start: Vec3::ZERO,
            likely_way: f32::INFINITY,
            pads: true,
            lowest: Rank::Loose,
            waived: SmallVec::new(),
            gathered_at: None,
            has_motion: false,
            reach: 0.0,
            central: 0,
        }
    }

    /// For trial moves. Nothing else moves meanwhile, so the capsule keeps clear of all alike.
    pub fn at_one_instant(
        surroundings: &'m mut dyn Surroundings<'a>,
        scratch: &'m mut Scratch<'a>,
    ) -> Self {
        Self { pads: false, ..Self::new(surroundings, scratch, None, 1.0) }
    }

    pub(super) fn forget(&mut self) {
        self.gathered_at = None;
    }

    pub(super) fn neighbours(&self) -> &[Neighbour<'a>] {
        &self.scratch.neighbours
    }

    pub(super) fn obstacle(&self, index: usize) -> &Obstacle<'a> {
        &self.scratch.obstacles[index]
    }

    /// Makes sure that the obstacles cover the capsule at `offset`.
    #[inline]
    pub(super) fn gather(&mut self, body: &Body, offset: Vec3) {
        let Body { up, tallest, .. } = *body;
        let slack = self.likely_way.min(SLACK * tallest.radius);
        let apart = |then: Vec3, now: Vec3| if then == now { 0.0 } else { then.distance(now) };
        let strayed = self
            .gathered_at
            .filter(|(.., time)| *time == self.time || !self.has_motion)
            .map(|(at, then_up, _)| apart(at, offset) + apart(then_up, up) * tallest.height)
            .filter(|strayed| *strayed <= slack);
        self.reach = tallest.radius + 2.0 * SKIN + strayed.unwrap_or(0.0);
        if strayed.is_none() {
            self.gather_anew(body, offset, slack);
        }
    }

    fn gather_anew(&mut self, body: &Body, offset: Vec3, slack: f32) {
        let Body { origin, up, tallest, .. } = *body;
        self.gathered_at = Some((offset, up, self.time));
        let center = offset + up * tallest.middle();
        let half_length = 0.5 * tallest.height - tallest.radius + body.step_reach();
        // The look behind an edge reaches a little past the capsule.
        let widest = 1.05 * tallest.radius + 2.0 * SKIN + slack;
        let (half_size, across) =
            (up.abs() * half_length + widest, up.any_orthonormal_pair().into());
        let tube = Some((Dir3::new_unchecked(up), widest));
        let Scratch { neighbours, obstacles, .. } = &mut *self.scratch;
        neighbours.clear();
        obstacles.clear();
        self.surroundings.find(center, half_size, neighbours);
        self.has_motion = neighbours.iter().any(|neighbour| neighbour.passage.is_some());
        for (index, neighbour) in neighbours.iter().enumerate() {
            let rank = neighbour.rank;
            let padding = match rank {
                Rank::Litter => continue,
                Rank::Loose | Rank::Walker if self.pads => padding(body, neighbour, self.start),
                _ => 0.0,
            };
            let region = QueryRegion { origin, center, half_size, tube };
            let patch = self.patch.as_deref_mut().map(CacheAccess::Primary);
            neighbour.solid.split(&region, neighbour.pose_at(self.time), patch, &mut |part| {
                let aside = part.least_distance_to_line(offset, across, widest);
                if aside <= widest {
                    if obstacles.get(self.central).is_none_or(|central| aside < central.aside) {
                        self.central = obstacles.len();
                    }
                    obstacles.push(Obstacle { part, neighbour: index, rank, padding, aside });
                }
            });
        }
    }

    /// The obstacles that may touch the capsule where it was last gathered for, and their places in
    /// the list.
    pub(super) fn within_reach(&self) -> impl Iterator<Item = (usize, &Obstacle<'a>)> {
        let all = self.scratch.obstacles.iter().enumerate();
        all.filter(|(_, obstacle)| self.is_within_reach(obstacle))
    }

    /// The same, beginning with the one that is most likely the ground.
    pub(super) fn ground_first(&self) -> impl Iterator<Item = (usize, &Obstacle<'a>)> {
        let obstacles = &self.scratch.obstacles;
        let swapped = |place| match place {
            0 => self.central,
            _ if place == self.central => 0,
            _ => place,
        };
        let all = (0..obstacles.len()).map(swapped).map(|index| (index, &obstacles[index]));
        all.filter(|(_, obstacle)| self.is_within_reach(obstacle))
    }

    fn is_within_reach(&self, obstacle: &Obstacle) -> bool {
        obstacle.aside <= self.reach && obstacle.rank >= self.lowest
    }

    pub(super) fn is_waived(&self, collider: Entity, normal: Vec3) -> bool {
        self.waived
            .iter()
            .any(|side| side.collider == collider && side.normal.dot(normal) > SAME_SIDE)
    }

    /// The deepest overlap of the capsule at `offset` with what has a claim.
    pub(super) fn deepest(&mut self, body: &Body, offset: Vec3) -> Option<Contact> {
        self.deepest_among(body, offset, false)
    }

    /// The same among the firm things that have given up their claim.
    pub(super) fn deepest_waived(&mut self, body: &Body, offset: Vec3) -> Option<Contact> {
        if self.waived.is_empty() { None } else { self.deepest_among(body, offset, true) }
    }

    fn deepest_among(&mut self, body: &Body, offset: Vec3, waived: bool) -> Option<Contact> {
        self.gather(body, offset);
        let (bottom, top) = (body.capsule.bottom(), body.capsule.top());
        let (start, along) = (offset + body.up * bottom, body.up * (top - bottom));
        let mut deepest: Option<(f32, usize, ClosestPoint)> = None;
        for (index, Obstacle { part, rank, padding, .. }) in self.within_reach() {
            let clearance = body.capsule.radius + SKIN + padding;
            if clearance - part.least_distance_to_segment(start, along) <= 3.0 * part.noise {
                continue;
            }
            let nearest = body.nearest(part, offset);
            let depth = clearance - nearest.distance;
            if depth > deepest.map_or(0.0, |deepest| deepest.0).max(3.0 * part.noise)
                && self.is_waived(part.collider, nearest.normal) == waived
                && (!waived || *rank >= Rank::Heavy)
            {
                deepest = Some((depth, index, nearest));
            }
        }
        deepest.map(|(depth, index, near)| self.contact(index, near.point, near.normal, depth))
    }

    #[inline]
    pub(super) fn contact(
        &self,
        obstacle: usize,
        point: Vec3,
        normal: Vec3,
        depth: f32,
    ) -> Contact {
        let Obstacle { part, neighbour, .. } = self.obstacle(obstacle);
        let Neighbour { rank, passage, twist, gives_speed, .. } = self.neighbours()[*neighbour];
        let drift = passage.map_or(Vec3::ZERO, |passage| passage.travel_at(point, self.time));
        let drift = drift / self.seconds;
        let velocity = twist.map_or(drift, |(velocity, spin)| velocity + spin.cross(point));
        Contact {
            surface: part.surface_at(point, normal),
            depth,
            rank,
            velocity,
            drift,
            gives_speed,
        }
    }

    /// The first hit of a ray that stays beside the capsule.
    pub(super) fn cast_short_ray(
        &self,
        start: Vec3,
        direction: Vec3,
        reach: f32,
    ) -> Option<CastHit> {
        let parts = self.scratch.obstacles.iter().filter(|obstacle| obstacle.rank >= self.lowest);
        let hits = parts.filter_map(|obstacle| obstacle.part.cast_ray(start, direction, reach));
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// The first hit of any ray on the colliders that `count`.
    pub(super) fn cast_ray(
        &mut self,
        body: &Body,
        (start, direction, reach): (Vec3, Vec3, f32),
        count: impl Fn(&Neighbour) -> bool,
    ) -> Option<CastHit> {
        let region = QueryRegion::along(body.origin, start, direction * reach, SKIN);
        let further = &mut self.scratch.further;
        further.clear();
        self.surroundings.find(region.center, region.half_size, further);
        let mut first: Option<CastHit> = None;
        for neighbour in further.iter().filter(|it| it.rank >= self.lowest && count(it)) {
            let patch = self.patch.as_deref_mut().map(CacheAccess::Secondary);
            neighbour.solid.split(&region, neighbour.pose_at(self.time), patch, &mut |part| {
                let reach = first.map_or(reach, |first| first.distance);
                first = part.cast_ray(start, direction, reach).or(first);
            });
        }
        first
    }

    /// The furthest that the capsule goes against anything that it may meet, if it leaves `offset`
    /// along `path` in this tick.
    pub(super) fn longest_approach(&mut self, body: &Body, offset: Vec3, path: Vec3) -> f32 {
        self.gather(body, offset);
        if !self.has_motion && path.length() <= body.longest_hop() {
            return path.length();
        }
        let center = offset + body.up * body.tallest.middle();
        let bound = 0.5 * body.tallest.height + body.step_reach() + body.tallest.radius;
        let swept = QueryRegion::along(body.origin, center, path, bound);
        let further = &mut self.scratch.further;
        further.clear();
        self.surroundings.find(swept.center, swept.half_size, further);
        let mut longest = path.length().min(body.longest_hop());
        for Neighbour { solid, passage, .. } in further.iter().filter(|it| it.rank >= self.lowest) {
            // The capsule's way as the neighbour sees it, and how far a turn bends that way.
            let (from, travel, bend) = passage.map_or((center, path, 0.0), |passage| {
                let from = Vec3::from(passage.before.inverse_transform_point(center));
                let to = Vec3::from(passage.after.inverse_transform_point(center + path));
                let turn = passage.after.rotation * passage.before.rotation.inverse();
                (from, to - from, 2.0 * turn.xyz().length() * bound)
            });
            let (direction, length) = travel.normalize_and_length();
            if length + bend > longest {
                solid.for_each_part(
                    &QueryRegion::along(body.origin, from, travel, bound),
                    |part| {
                        if length + bend > longest
                            && (part.nearest(from, direction).distance <= bound
                                || part.cast_sphere(from, bound, direction, length).is_some())
                        {
                            longest = length + bend;
                        }
                    },
                );
            }
        }
        longest
    }
}

/// The place on a neighbour that is nearest to the capsule at `offset`, if any is close.
pub(super) fn nearest_place(
    body: &Body,
    neighbour: &Neighbour,
    offset: Vec3,
    time: f32,
) -> Option<ClosestPoint> {
    let Body { origin, up, capsule, .. } = *body;
    let core = up * (capsule.top() - capsule.bottom());
    let region =
        QueryRegion::along(origin, offset + up * capsule.bottom(), core, 2.5 * capsule.radius);
    let mut nearest: Option<ClosestPoint> = None;
    neighbour.solid.split(&region, neighbour.pose_at(time), None, &mut |part| {
        let place = body.nearest(&part, offset);
        nearest = nearest.filter(|old| old.distance <= place.distance).or(Some(place));
    });
    nearest
}

/// What can't shove the capsule is allowed the overlap that it began with.
fn padding(body: &Body, neighbour: &Neighbour, start: Vec3) -> f32 {
    let Some(nearest) = nearest_place(body, neighbour, start, 0.0) else {
        return 0.0;
    };
    let gap = nearest.distance - body.capsule.radius - SKIN;
    match neighbour.rank {
        _ if body.is_walkable(nearest.normal) => 0.0,
        // Each of two walkers may use half the gap between them. So they can't meet in one place,
        // and neither has to move first.
        Rank::Walker if gap > 0.0 => (0.5 * gap).min(SLACK * body.capsule.radius),
        _ => gap.min(0.0),
    }
}
