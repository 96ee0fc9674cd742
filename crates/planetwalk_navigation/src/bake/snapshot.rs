//! Copies what keeps still in an area's frame, and finds where that differs from an earlier copy.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    platform::collections::HashMap,
    prelude::*,
};
use planetwalk_collision::{
    Bodies, Solid, Solids, SolidsFilter, StaticScene, StaticSolid, WorldPoses,
};
use planetwalk_core::{SettingError, Warnings, math::angle_of, settings::repair};
use planetwalk_gravity::GravitySampler;
use planetwalk_movement::{Walker, WalkerBody};

use crate::{
    NavArea, NavCost,
    graph::{CHUNK_CELLS, CostRegion, Graph, Site},
};

/// No side of an area is longer than this many chunks.
const WIDEST: f32 = 512.0;
/// What moves less than this, in m/s or rad/s, keeps still.
const STILL: f32 = 0.05;
/// What has moved less than this many metres since it was copied is where it was.
const SAME_PLACE: f32 = 0.02;
/// A walker pushes aside a dynamic body that is lighter than itself, in kilograms.
const HEAVY: f32 = 80.0;
/// With more changes than this, all is baked again.
const MOST_CHANGES: usize = 64;
/// Gravity is checked in this many chunks at a time, and has changed if up has turned past this cosine.
const GRAVITY_PROBES: usize = 64;
const SAME_UP: f32 = 0.99;

#[derive(SystemParam)]
pub(crate) struct Surveyor<'w, 's> {
    solids: Solids<'w, 's>,
    bodies: Bodies<'w, 's>,
    poses: WorldPoses<'w, 's>,
    gravity: GravitySampler<'w>,
    colliders: Query<'w, 's, &'static Collider>,
    hierarchy: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
    walkers: Query<'w, 's, (), With<Walker>>,
    costs: Query<'w, 's, (Entity, &'static NavCost)>,
    pub warnings: Warnings<'w, 's>,
}

/// Where each collider that might move was in the last survey. That tells of what is moved by hand.
pub(super) type Sightings = EntityHashMap<Isometry3d>;

fn is_same_pose(a: Isometry3d, b: Isometry3d, size: f32) -> bool {
    a.translation.distance(b.translation) + angle_of(a.rotation * b.rotation.inverse()) * size
        < SAME_PLACE
}

impl Surveyor<'_, '_> {
    /// The site of an area, or why it is refused.
    pub(super) fn survey(
        &self,
        entity: Entity,
        area: &NavArea,
        seen: &mut Sightings,
    ) -> Result<Site, String> {
        let ((pose, carrier), mut area) = (self.poses.get(entity), area.clone());
        area.shape = area.shape.scaled(pose.scale);
        repair(&mut area.walker);
        let body = WalkerBody::new(&area.walker, Vec3::ZERO, Dir3::Y);
        let (width, widest) = (
            2.0 * area.shape.half_size().max_element(),
            WIDEST * CHUNK_CELLS as f32 * Site::cell_of(&body),
        );
        if !area.shape.is_usable() || !pose.is_finite() {
            return Err("needs a size above zero, and a finite pose".into());
        } else if width > widest {
            return Err(format!(
                "is {width:.0} m across, and for its walker the limit is {widest:.0} m"
            ));
        }
        let pose = pose.to_isometry();
        let reach = Vec3::splat(2.0 * CHUNK_CELLS as f32 * Site::cell_of(&body));
        let (bounds, own_bounds) =
            (area.shape.bounds(pose).grow(reach), area.shape.bounds(default()).grow(reach));
        let (before, mut copies) = (std::mem::take(seen), Vec::new());
        self.solids.for_each_solid(bounds, &SolidsFilter::new(None, area.layers), None, |solid| {
            let fixed = carrier.and_then(|carrier| self.fixed_to(carrier, solid.entity, entity));
            let Some(local) =
                fixed.filter(|_| solid.is_static || Some(solid.body) == carrier).or_else(|| {
                    let local = pose.inverse_mul(Isometry3d::new(solid.position, solid.rotation));
                    self.keeps_still(&solid, carrier).then_some(())?;
                    seen.insert(solid.entity, local);
                    before
                        .get(&solid.entity)
                        .is_none_or(|old| is_same_pose(*old, local, 1.0))
                        .then_some(local)
                })
            else {
                return;
            };
            let shape = self.colliders.get(solid.entity).map(|it| it.shape_scaled().clone());
            copies.extend(
                shape.ok().and_then(|shape| StaticSolid::new(&solid, shape, local, own_bounds)),
            );
        });
        copies.sort_by_key(|copy| copy.entity);
        let costs = self.costs_in(pose, own_bounds);
        Ok(Site {
            area,
            body,
            solids: StaticScene::new(copies),
            costs,
            gravity: self.gravity.frozen(),
            pose,
        })
    }

    /// The pose of `entity` in the frame of `area`, if both hang from `body`. It is exact wherever that has gone.
    fn fixed_to(&self, body: Entity, entity: Entity, area: Entity) -> Option<Isometry3d> {
        let scale = Transform::from_scale(self.poses.get(body).0.scale);
        let [entity, area] = [entity, area].map(|mut below| {
            let mut pose = Transform::IDENTITY;
            while below != body {
                let (local, parent) = self.hierarchy.get(below).ok()?;
                (pose, below) = (*local * pose, parent?.parent());
            }
            Some((scale * pose).to_isometry())
        });
        Some(area?.inverse_mul(entity?))
    }

    fn keeps_still(&self, solid: &Solid, carrier: Option<Entity>) -> bool {
        let Some(body) = self.bodies.get(solid.body).filter(|_| !self.walkers.contains(solid.body))
        else {
            return false;
        };
        let frame = carrier.and_then(|carrier| self.bodies.get(carrier));
        let (velocity, spin) = frame.map_or(default(), |it| (it.velocity_at(body.center), it.spin));
        body.mass >= HEAVY
            && body.velocity.distance(velocity) < STILL
            && body.spin.distance(spin) < STILL
    }

    fn costs_in(&self, frame: Isometry3d, bounds: ColliderAabb) -> Vec<CostRegion> {
        let mut costs = Vec::from_iter(self.costs.iter().filter_map(|(entity, cost)| {
            let pose = self.poses.get(entity).0;
            let (shape, pose) =
                (cost.shape.scaled(pose.scale), frame.inverse_mul(pose.to_isometry()));
            if !shape.is_usable() || cost.factor.is_nan() {
                let fault =
                    SettingError::new("", "needs a size above zero, and a factor that is a number");
                self.warnings.once::<NavCost>(entity, fault, "It is ignored.");
                return None;
            }
            let region = CostRegion { shape, pose, factor: cost.factor.clamp(0.1, 1000.0) };
            shape.bounds(pose).intersects(&bounds).then_some((entity, region))
        }));
        costs.sort_by_key(|(entity, _)| *entity);
        costs.into_iter().map(|(_, region)| region).collect()
    }
}

/// Where `site` differs from the one that `graph` was baked from, or `None` if all must be baked again. Each `round`
/// checks the gravity in other chunks.
pub(super) fn changes(graph: &Graph, site: &Site, round: usize) -> Option<Vec<ColliderAabb>> {
    let old = &graph.site;
    if old.area != site.area {
        return None;
    }
    // A shape is known by its address, so that a graph can be taken to another world with the same colliders.
    let key = |copy: &StaticSolid| {
        (Arc::as_ptr(&copy.shape.0).addr(), copy.pose.translation.round().as_ivec3())
    };
    let mut unmatched = HashMap::<_, Vec<&StaticSolid>>::new();
    old.solids.copies().iter().for_each(|copy| unmatched.entry(key(copy)).or_default().push(copy));
    let mut changes = Vec::new();
    for copy in site.solids.copies() {
        let size = 0.5 * copy.bounds.size().length();
        let is_same = |old: &&StaticSolid| {
            old.margin == copy.margin && is_same_pose(old.pose, copy.pose, size)
        };
        match unmatched
            .get_mut(&key(copy))
            .and_then(|twins| Some((twins.iter().position(is_same)?, twins)))
        {
            Some((index, twins)) => _ = twins.swap_remove(index),
            None => changes.push(copy.bounds),
        }
    }
    changes.extend(unmatched.values().flatten().map(|copy| copy.bounds));
    for (these, those) in [(&old.costs, &site.costs), (&site.costs, &old.costs)] {
        let is_in_both = |a: &CostRegion| {
            let size = a.shape.half_size().length();
            those.iter().any(|b| {
                (a.shape, a.factor) == (b.shape, b.factor) && is_same_pose(a.pose, b.pose, size)
            })
        };
        changes
            .extend(these.iter().filter(|it| !is_in_both(it)).map(|it| it.shape.bounds(it.pose)));
    }

    let turned = |step: usize| {
        let chunks = graph.chunks.list.iter().skip(round % step).step_by(step);
        let middles = chunks.map(|chunk| (chunk.up, site.middle_of(chunk.key)));
        middles.filter(|(up, middle)| match (up, site.up_at(*middle)) {
            (Some(old), Some(new)) => old.dot(*new) < SAME_UP,
            (old, new) => old.is_some() != new.is_some(),
        })
    };
    if turned(1 + graph.chunks.list.len() / GRAVITY_PROBES).next().is_some() {
        changes.extend(
            turned(1)
                .take(MOST_CHANGES + 1)
                .map(|(_, middle)| ColliderAabb::new(middle, Vec3::ZERO)),
        );
    }
    (changes.len() <= MOST_CHANGES).then_some(changes)
}
