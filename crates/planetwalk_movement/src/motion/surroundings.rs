//! The convex parts near one walker.

use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_core::{
    Bodies, Hints, MeshPatch, Part, PartHit, PatchLoan, Solids, SolidsFilter, SurfaceHit,
};

use crate::{Walker, shape::Capsule};

/// The gap kept between a walker's collider and everything else, in metres.
pub(super) const SKIN: f32 = 0.004;

/// The world as walkers see it.
#[derive(SystemParam)]
pub(crate) struct Scene<'w, 's> {
    pub solids: Solids<'w, 's>,
    pub bodies: Bodies<'w, 's>,
    walkers: Query<'w, 's, (), With<Walker>>,
}

/// How an obstacle answers to a walker.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Firmness {
    Static,
    /// Kinematic, or at least as heavy as the walker.
    Moving,
    Walker,
    /// Lighter than the walker, which is neither shoved by it nor steps up on it.
    Light,
}

pub(super) struct Obstacle<'a> {
    pub part: Part<'a>,
    pub firmness: Firmness,
    /// Added to the walker's radius against this part.
    padding: f32,
    /// How near it is at least to the axis of the walker as that was gathered for.
    aside: f32,
}

/// An overlap between the walker and an obstacle.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub surface: SurfaceHit,
    pub depth: f32,
}

/// Who is looking, and for what.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    /// Where the walker began. All points are relative to this.
    pub origin: Vec3,
    pub up: Vec3,
    /// Its capsule now, and at its tallest.
    pub capsule: Capsule,
    pub standing: Capsule,
    /// How far above and below the capsule steps are looked for.
    pub step_reach: f32,
    pub filter: SolidsFilter,
    pub mass: f32,
    pub ground: Option<Entity>,
    /// Leave out other walkers and light bodies.
    pub firm_only: bool,
}

/// One value serves all walkers in turn, so that none of them allocates.
pub(super) struct Surroundings<'a, 'w, 's> {
    pub scene: &'a Scene<'w, 's>,
    pub obstacles: Vec<Obstacle<'a>>,
    /// The walker's offset and up when the obstacles were gathered.
    gathered_at: Option<(Vec3, Vec3)>,
    /// How far from that axis an obstacle can touch the walker at its latest offset.
    reach: f32,
    /// On loan from the walker whose turn it is.
    pub patch: MeshPatch,
}

impl<'a, 'w, 's> Surroundings<'a, 'w, 's> {
    pub fn new(scene: &'a Scene<'w, 's>) -> Self {
        Self { scene, obstacles: Vec::new(), gathered_at: None, reach: 0.0, patch: default() }
    }

    pub fn forget(&mut self) {
        self.gathered_at = None;
    }

    /// Makes sure that the obstacles cover a walker at `offset`.
    pub fn gather(&mut self, outlook: &Outlook, offset: Vec3) {
        let Outlook { up, standing, .. } = *outlook;
        let slack = 0.6 * standing.radius;
        let strayed = |(at, then_up): (Vec3, Vec3)| {
            at.distance(offset) + then_up.distance(up) * standing.height
        };
        let strayed = self.gathered_at.map(strayed).filter(|strayed| *strayed <= slack);
        self.reach = standing.radius + 2.0 * SKIN + strayed.unwrap_or(0.0);
        if strayed.is_some() {
            return;
        }
        self.gathered_at = Some((offset, up));
        self.obstacles.clear();

        let center = offset + up * (standing.feet + 0.5 * standing.height);
        let half_length = 0.5 * standing.height - standing.radius + outlook.step_reach;
        let widest = standing.radius + 2.0 * SKIN + slack;
        let (half_size, across) =
            (up.abs() * half_length + widest, up.any_orthonormal_pair().into());
        let scene = self.scene;
        let mut known: Option<(Entity, Firmness)> = None;
        scene.solids.for_each_part(
            outlook.origin,
            center,
            half_size,
            &outlook.filter,
            Hints {
                also: outlook.ground,
                patch: Some(PatchLoan::Following(&mut self.patch)),
                movable_margin: slack,
                tube: Dir3::new(up).ok().map(|up| (up, widest)),
            },
            |part| {
                let aside = part.least_distance_to_line(offset, across, widest);
                // Other walkers are padded by up to the slack again.
                if aside > widest && part.is_static {
                    return;
                }
                let firmness = match known {
                    _ if part.is_static => Firmness::Static,
                    Some((body, firmness)) if body == part.body => firmness,
                    _ => known.insert((part.body, firmness(scene, part.body, outlook.mass))).1,
                };
                let gap =
                    || outlook.nearest(&part, Vec3::ZERO).distance - outlook.capsule.radius - SKIN;
                let padding = match firmness {
                    Firmness::Static | Firmness::Moving => 0.0,
                    _ if outlook.firm_only => return,
                    // Each of two walkers may use half the gap between them, or must clear half their
                    // overlap. So they can't meet in one place, and neither has to move first.
                    Firmness::Walker => (0.5 * gap()).min(slack),
                    Firmness::Light => gap().min(0.0),
                };
                self.obstacles.push(Obstacle { part, firmness, padding, aside });
            },
        );
    }

    /// The obstacles that may touch the walker where it was last gathered for, and their places in
    /// the list.
    pub fn within_reach(&self) -> impl Iterator<Item = (usize, &Obstacle<'a>)> {
        self.obstacles
            .iter()
            .enumerate()
            .filter(|(_, obstacle)| obstacle.aside <= self.reach + obstacle.padding)
    }

    /// The deepest overlap of the walker at `offset` with the obstacles that count.
    pub fn deepest(
        &mut self,
        outlook: &Outlook,
        offset: Vec3,
        counts: fn(Firmness) -> bool,
    ) -> Option<Contact> {
        self.gather(outlook, offset);
        let (bottom, top) = (outlook.capsule.bottom(), outlook.capsule.top());
        let (start, along) = (offset + outlook.up * bottom, outlook.up * (top - bottom));
        let mut deepest: Option<Contact> = None;
        for (_, Obstacle { part, firmness, padding, .. }) in self.within_reach() {
            let gap = part.least_distance_to_segment(start, along);
            if !counts(*firmness)
                || outlook.capsule.radius + SKIN + padding - gap <= 3.0 * part.noise
            {
                continue;
            }
            let nearest = if *firmness == Firmness::Walker {
                outlook.nearest_of_walker(part, offset)
            } else {
                outlook.nearest(part, offset)
            };
            let depth = outlook.capsule.radius + SKIN + padding - nearest.distance;
            if depth > deepest.map_or(0.0, |deepest| deepest.depth).max(3.0 * part.noise) {
                deepest = Some(Contact {
                    surface: part.surface_at(nearest.point, nearest.normal),
                    depth,
                });
            }
        }
        deepest
    }

    /// The first hit of a ray among the gathered obstacles.
    pub fn cast_ray(&self, start: Vec3, direction: Vec3, reach: f32) -> Option<PartHit> {
        let hits = self
            .obstacles
            .iter()
            .filter_map(|obstacle| obstacle.part.cast_ray(start, direction, reach));
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

fn firmness(scene: &Scene, body: Entity, own_mass: f32) -> Firmness {
    match scene.bodies.get(body) {
        _ if scene.walkers.contains(body) => Firmness::Walker,
        Some(motion) if motion.mass < own_mass => Firmness::Light,
        Some(motion) if !motion.kind.is_static() => Firmness::Moving,
        _ => Firmness::Static,
    }
}

impl Outlook {
    fn nearest(&self, part: &Part, offset: Vec3) -> planetwalk_core::Nearest {
        let (bottom, top) = (self.capsule.bottom(), self.capsule.top());
        part.nearest_to_segment(offset + self.up * bottom, self.up, top - bottom)
    }

    /// Two walkers in the very same place would both flee the same way, so each looks from a
    /// little to its own side.
    fn nearest_of_walker(&self, part: &Part, offset: Vec3) -> planetwalk_core::Nearest {
        let nearest = self.nearest(part, offset);
        if nearest.distance > 0.0 {
            return nearest;
        }
        let side = if Some(part.body) < self.filter.body { 1.0 } else { -1.0 };
        self.nearest(
            part,
            offset + self.up.any_orthonormal_vector() * (side * 0.01 * self.capsule.radius),
        )
    }
}
