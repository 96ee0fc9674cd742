//! The system that finds the dynamic bodies in water, and queues their buoyancy, drag and events.

use avian3d::prelude::*;
use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap, query::QueryData},
    prelude::*,
};
use planetwalk_collision::{Bodies, Solid, Solids, avian_compat::AppliedForces};
use planetwalk_core::{PhysicsStep, TickEvents};
use planetwalk_gravity::{LocalGravity, gravity_factor};

use super::{
    buoyancy::{BuoyantBody, DisplacedWater},
    cells::{Cell, divide_into_cells},
    forces::{WaterForce, WaterForces},
    hull::PlacedHull,
    immersion::Immersion,
    placement::{PlacedWaters, WaterDepth, Waters},
};

/// A prop counts as under water once more than this fraction of its volume is submerged.
const GO_UNDER_FRACTION: f32 = 0.999;
/// A prop that is under water has surfaced once its submerged fraction falls to this.
const SURFACE_FRACTION: f32 = 0.97;
/// A body in water may fall asleep only at or below this speed in m/s. Avian's own threshold would stop a body that
/// drifts in a slow current.
const MAX_SLEEP_SPEED: f32 = 0.01;

/// A rigid body that water may act on.
#[derive(QueryData)]
pub(crate) struct Floater {
    entity: Entity,
    colliders: &'static RigidBodyColliders,
    gravity: &'static LocalGravity,
    gravity_scale: Option<&'static GravityScale>,
    mass: Ref<'static, ComputedMass>,
    inertia: &'static ComputedAngularInertia,
    forces: AppliedForces,
    immersion: Option<&'static Immersion>,
}

/// The cells of each collider that has been near water, with the change tick of the shape that they were made from.
#[derive(Default)]
pub(crate) struct CellCache(EntityHashMap<(Tick, Vec<Cell>)>);

impl CellCache {
    /// The cells of `solid`, which are made again if its shape has changed.
    fn cells_of(&mut self, solid: &Solid) -> &[Cell] {
        let build = || (solid.changed, divide_into_cells(solid.shape));
        let (changed, cells) = self.0.entry(solid.entity).or_insert_with(build);
        if *changed != solid.changed {
            (*changed, *cells) = build();
        }
        cells
    }
}

/// Queues the water's forces on each dynamic body, and updates the body's [`Immersion`]. A sleeping body is skipped
/// unless its mass or the water around it has changed.
pub(crate) fn compute_buoyancy(
    floaters: Query<Floater, Without<RigidBodyDisabled>>,
    bounds: Query<&ColliderAabb, (Without<Sensor>, Without<ColliderDisabled>)>,
    solids: Solids,
    bodies: Bodies,
    step: Res<PhysicsStep>,
    mut placed: ResMut<PlacedWaters>,
    mut forces: ResMut<WaterForces>,
    events: Res<TickEvents>,
    mut cell_cache: Local<CellCache>,
    mut near: Local<Waters>,
    mut commands: Commands,
) {
    cell_cache.0.retain(|collider, _| bounds.contains(*collider));
    let PlacedWaters { current, previous } = &mut *placed;
    let has_water_changed = current != previous;
    for floater in &floaters {
        let (entity, before) = (floater.entity, floater.immersion.copied().unwrap_or_default());
        let Some(body) = bodies.get(entity).filter(|body| body.kind.is_dynamic()) else {
            continue;
        };
        let has_mass_changed = floater.mass.is_changed();
        if body.is_asleep && !has_water_changed && !has_mass_changed {
            continue;
        }
        // Test a sphere around the body's current centre, because its colliders' bounding boxes may be a step old or
        // not yet computed.
        let aabbs = bounds.iter_many(floater.colliders.iter());
        let furthest_corner = |aabb: &ColliderAabb| {
            (aabb.min - body.center).abs().max((aabb.max - body.center).abs()).length()
        };
        let own_hulls = || current.hulls.iter().filter(|hull| hull.body == Some(entity));
        let hull_reach = own_hulls().map(|hull| {
            let (center, radius) = hull.bounding_sphere();
            center.distance(body.center) + radius
        });
        let radius = aabbs.map(furthest_corner).chain(hull_reach).fold(0.0, f32::max);
        near.gather(current, body.center, radius);
        near.volumes.retain(|water| water.body != Some(entity));
        if body.is_asleep {
            let was_in = previous.volumes.iter().find(|water| Some(water.entity) == before.water);
            let was_near =
                |hull: &&PlacedHull| !near.volumes.is_empty() && hull.is_near(body.center, radius);
            let is_disturbed =
                near.volumes.iter().any(|it| has_mass_changed || !previous.volumes.contains(it))
                    || was_in.is_some_and(|water| !current.volumes.contains(water))
                    || !previous.hulls.iter().filter(was_near).eq(&near.hulls);
            if !is_disturbed {
                continue;
            }
        }

        let rotation = Mat3::from_quat(body.rotation);
        let buoyant = BuoyantBody {
            motion: &body,
            inverse_inertia: rotation
                * floater.inertia.inverse_tensor().to_mat3()
                * rotation.transpose(),
            gravity: floater.gravity.gravity * gravity_factor(floater.gravity_scale),
            applied_acceleration: floater.forces.acceleration(body.mass),
        };
        let mut displaced = DisplacedWater::default();
        near.hulls.retain(|hull| hull.body != Some(entity));
        let is_near_water = !near.volumes.is_empty();
        let mut hulls = Vec::from_iter(own_hulls().filter(|_| is_near_water));
        hulls.sort_by(|a, b| b.bounding_sphere().1.total_cmp(&a.bounding_sphere().1));
        // What lies within a larger hull of the same body has been counted with that.
        let mut add = |cells: &[Cell], sealed: f32, pose: Isometry3d, larger: &[&PlacedHull]| {
            let is_new = |cell: &&Cell| larger.iter().all(|it| !it.contains(pose * cell.center));
            displaced.add_cells(cells.iter().filter(is_new), sealed, pose, &near, &buoyant);
        };
        for (index, hull) in hulls.iter().enumerate() {
            hull.cells().for_each(|(cells, sealed)| add(cells, sealed, hull.pose, &hulls[..index]));
        }
        let colliders = floater.colliders.iter().filter(|it| {
            is_near_water
                && bounds.contains(*it)
                && hulls.iter().all(|hull| !hull.colliders.contains(it))
        });
        for solid in colliders.filter_map(|collider| solids.collider(collider, Some(entity))) {
            let pose = Isometry3d::new(solid.position, solid.rotation);
            add(cell_cache.cells_of(&solid), 1.0, pose, &hulls);
        }

        let (mut measured, mut speed) = (Immersion::default(), 0.0);
        if let Some(WaterDepth { water, up, .. }) = displaced.deepest {
            let fraction = displaced.submerged_fraction();
            let is_under =
                fraction > if before.is_under { SURFACE_FRACTION } else { GO_UNDER_FRACTION };
            measured = Immersion { water: Some(water.entity), share: fraction, is_under };
            speed = body.velocity.distance(water.velocity_at(body.center, up));
            let (linear, angular) = displaced.accelerations(&buoyant, water, up, step.seconds);
            let is_moving = body.velocity.length() > MAX_SLEEP_SPEED;
            forces.0.extend(body.is_asleep.then_some((entity, WaterForce::Wake)));
            forces.0.push((entity, WaterForce::Accelerate { linear, angular, is_moving }));
            let reaction = WaterForce::Reaction { force: -linear * body.mass, point: body.center };
            let container =
                water.body.filter(|it| bodies.get(*it).is_some_and(|it| it.kind.is_dynamic()));
            forces.0.extend(container.map(|container| (container, reaction)));
        } else if body.is_asleep && before.share > 0.0 {
            // The water has gone from under a sleeping body, which must wake up to fall.
            forces.0.push((entity, WaterForce::Wake));
        }
        let after = before.transition_to(measured, entity, speed, &events);
        if after != before {
            commands.entity(entity).try_insert(after);
        }
    }
    previous.clone_from(current);
}
